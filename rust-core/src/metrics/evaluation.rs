//! The sums of one or two models, for all rows and for each group.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::measures::{Group, Grouped};
use super::state::{Metrics, Observation};
use crate::error::{Error, Result, quote};
use crate::input::Value;

/// A year of days fits. Each group can take a few megabytes.
const MOST_GROUPS: usize = 500;
const MOST_NAME_BYTES: usize = 256;
/// A merge passes over all scores so far, so the rows of small batches are first gathered to so many.
const MERGED_ROWS: u64 = 1024;

/// What some rows add up to. Its size is bounded, whatever their number.
#[derive(Debug)]
pub struct Evaluation {
    /// The sums of no rows, for each model.
    empty: Vec<Metrics>,
    by: Option<String>,
    all: Sums,
    named: BTreeMap<String, Sums>,
    /// Those of the rows whose group is NULL.
    unnamed: Option<Sums>,
}

/// The sums of each model, in two parts.
#[derive(Debug)]
struct Sums {
    earlier: Vec<Metrics>,
    recent: Vec<Metrics>,
}

impl Sums {
    fn new(empty: &[Metrics]) -> Self {
        Self { earlier: empty.to_vec(), recent: empty.to_vec() }
    }

    fn add(&mut self, row: Option<(&[Observation], f64)>) {
        for (model, sums) in self.recent.iter_mut().enumerate() {
            sums.add(row.map(|(seen, weight)| (seen[model].clone(), weight)));
        }
    }

    fn merge(&mut self, other: Self) {
        let own = self.earlier.iter_mut().zip(&mut self.recent);
        for ((earlier, recent), more) in own.zip(other.finish()) {
            recent.merge(more);
            if recent.rows >= MERGED_ROWS {
                earlier.merge(std::mem::take(recent));
            }
        }
    }

    fn finish(mut self) -> Vec<Metrics> {
        self.earlier.iter_mut().zip(self.recent).for_each(|(earlier, more)| earlier.merge(more));
        self.earlier
    }
}

impl Evaluation {
    /// `classes` are the names of each model's classes.
    pub(super) fn new(classes: Vec<Vec<String>>, by: Option<String>) -> Self {
        let empty: Vec<_> =
            classes.into_iter().map(|names| Metrics { names, ..Metrics::default() }).collect();
        Self { all: Sums::new(&empty), empty, by, named: BTreeMap::new(), unnamed: None }
    }

    /// Adds what each model made of a row, or skips the row.
    pub(super) fn add(
        &mut self,
        group: Option<Value<'_>>,
        row: Option<(&[Observation], f64)>,
    ) -> Result<()> {
        self.all.add(row);
        group.map_or(Ok(()), |value| self.group(name_of(value).as_deref()).map(|it| it.add(row)))
    }

    /// Adds the rows of another evaluation by the same evaluator. It fails at too many groups.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.all.merge(other.all);
        let named = other.named.into_iter().map(|(name, sums)| (Some(name), sums));
        for (name, sums) in named.chain(other.unnamed.map(|sums| (None, sums))) {
            self.group(name.as_deref())?.merge(sums);
        }
        Ok(())
    }

    /// Sorts the scores, on the thread that added them.
    pub(super) fn settle(&mut self) {
        let all = self.named.values_mut().chain(&mut self.unnamed).chain([&mut self.all]);
        all.flat_map(|sums| &mut sums.recent).for_each(Metrics::settle);
    }

    fn group(&mut self, name: Option<&str>) -> Result<&mut Sums> {
        let Some(name) = name else {
            return Ok(self.unnamed.get_or_insert_with(|| Sums::new(&self.empty)));
        };
        if !self.named.contains_key(name) {
            let by = quote(self.by.as_deref().unwrap_or_default());
            if self.named.len() == MOST_GROUPS {
                return Err(Error::Value(format!(
                    "the column {by} has more than {MOST_GROUPS} different values, too many for \
                     groups; put them in bands first, or use GROUP BY in SQL"
                )));
            } else if name.len() > MOST_NAME_BYTES {
                return Err(Error::Value(format!(
                    "the column {by} holds {}, which is longer than a group's {MOST_NAME_BYTES} bytes",
                    quote(name)
                )));
            }
            self.named.insert(name.to_owned(), Sums::new(&self.empty));
        }
        Ok(self.named.get_mut(name).expect("the group is there"))
    }

    /// What `measure` makes of the models' sums. Groups that are numbers come first, and NULL last.
    pub(super) fn report<T>(self, measure: impl Fn(&[Metrics]) -> T) -> Grouped<T> {
        let mut named: Vec<_> = self.named.into_iter().collect();
        named.sort_by(|a, b| match [&a.0, &b.0].map(|it| it.parse::<f64>().ok()) {
            [Some(a), Some(b)] => a.total_cmp(&b),
            [Some(_), None] => Ordering::Less,
            [None, Some(_)] => Ordering::Greater,
            [None, None] => Ordering::Equal,
        });
        let named = named.into_iter().map(|(name, sums)| (Some(name), sums));
        let groups = named.chain(self.unnamed.map(|sums| (None, sums)));
        let groups = groups.map(|(group, sums)| Group { group, own: measure(&sums.finish()) });
        let groups = self.by.is_some().then(|| groups.collect());
        Grouped { all: measure(&self.all.finish()), by: self.by, groups }
    }
}

/// A whole number has one name in every type, since a gap turns pandas' integers into floats.
fn name_of(value: Value<'_>) -> Option<Cow<'_, str>> {
    let is_whole = |number: f64| number.fract() == 0.0 && number.abs() < 1e15;
    match value {
        Value::Null | Value::Field([]) => None,
        Value::Float(_) | Value::Double(_) if value.is_nan() => None,
        Value::Float(number) if is_whole(number.into()) => Some((number as i64).to_string().into()),
        Value::Double(number) if is_whole(number) => Some((number as i64).to_string().into()),
        _ => Some(value.to_text()),
    }
}
