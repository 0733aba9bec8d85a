//! A pickled dict or list of models that make one: by their mean, or each for a segment of the rows.

use scoredata_model::combine::{self, Member};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{GAP, Model, NumberType, Size};

use super::beside::Beside;
use super::containers::contents;
use super::estimators::labels;
use super::parts::{self, may_be_fitted};
use super::typing::Declared;
use super::{Part, read_parts, wrappers};
use crate::pickle::{Object, Scalar};

/// The type of the table's column for each feature, where that is known.
type Types = [Option<NumberType>];

/// Reads one model under what is declared of its columns' types.
pub(crate) type Read<'r> = dyn Fn(&Declared) -> Result<Model> + 'r;

/// What the options ask of a file of models.
#[derive(Clone, Copy)]
pub(crate) struct Grouping<'r> {
    /// The column that picks a model.
    pub segment: Option<&'r str>,
    /// Whether the models, or those of each segment, are averaged.
    pub takes_mean: bool,
    /// The option `steps`. It names parts of the file, or else parts of each model's own dict.
    pub keys: &'r [String],
    /// Reads a model for a table, and puts the steps of other files before it.
    pub member: &'r dyn Fn(&Types, &Read<'_>) -> Result<Model>,
}

/// A model's key or position, whether that is text, and the model.
type Entry<'a> = (String, bool, Object<'a>);

/// The parts that run before each model and after it.
type Around<'p, 'a> = [&'p [Part<'a>]; 2];

impl Grouping<'_> {
    /// The model that a file's models make.
    pub fn read(self, file: Object<'_>, table: &Types) -> Result<Model> {
        let all = self.entries(file)?;
        let fitted: Vec<_> = all.iter().filter(|entry| may_be_fitted(entry.2)).collect();
        let has_keys = |entry: &&Entry<'_>| {
            let own = contents(entry.2).ok().flatten().unwrap_or_default();
            self.keys.iter().all(|key| own.iter().any(|part| part.0 == *key))
        };
        // The positions in a lone list are more likely those of the file's parts.
        let is_plain =
            fitted.len() > 1 || self.keys.iter().all(|key| key.parse::<usize>().is_err());
        if self.keys.is_empty() || is_plain && fitted.iter().all(has_keys) {
            return self.read_container(file, [&[]; 2], table);
        }
        let (mut parts, beside) = parts::choose(file, self.keys)?;
        let after = Vec::from_iter(parts.pop_if(|last| parts::is_label_encoder(last.1)));
        let is_model = |part: &Part<'_>| wrappers::predicts(part.1);
        let (inner, count) = (Self { keys: &[], ..self }, parts.len());
        let first = count - parts.iter().rev().take_while(|part| is_model(part)).count();
        beside.apply(match parts.split_last() {
            Some((last, before)) if first == count => inner
                .read_container(last.1, [before, &after], table)
                .map_err(|it| it.at(&last.0))?,
            _ => {
                let named = |key: &String| all.iter().find(|entry| entry.0 == *key).cloned();
                let entries = self.keys[first..count].iter().map(named).collect::<Option<Vec<_>>>();
                let by_position = || {
                    Error::Option("the option steps must name these models by their keys".into())
                };
                inner.read_entries(
                    &entries.ok_or_else(by_position)?,
                    [&parts[..first], &after],
                    table,
                )?
            }
        })
    }

    /// Reads the models of a dict or list, and gives them what its plain data says.
    fn read_container<'a>(
        self,
        container: Object<'a>,
        around: Around<'_, 'a>,
        table: &Types,
    ) -> Result<Model> {
        let (fitted, plain): (Vec<_>, Vec<_>) =
            self.entries(container)?.into_iter().partition(|entry| may_be_fitted(entry.2));
        let keys: Vec<&str> = fitted.iter().map(|entry| &*entry.0).collect();
        let plain = plain.into_iter().map(|(key, _, part)| (key, part)).collect();
        let beside = Beside::of(plain, Some(&keys.join(",")))?;
        beside.apply(match &fitted[..] {
            [(key, _, only)] if self.holds_the_models(*only)? => {
                self.read_container(*only, around, table).map_err(|error| error.at(place(key)))?
            }
            _ => self.read_entries(&fitted, around, table)?,
        })
    }

    /// Whether the one fitted part of a container is the list or dict of models that is meant.
    fn holds_the_models(self, part: Object<'_>) -> Result<bool> {
        let parts = contents(part)?.filter(|_| self.keys.is_empty()).unwrap_or_default();
        let count = parts.into_iter().filter(|it| may_be_fitted(it.1)).count();
        Ok(count > 1 && (self.segment.is_none() || part.is_dict()))
    }

    fn read_entries<'a>(
        self,
        entries: &[Entry<'a>],
        around: Around<'_, 'a>,
        table: &Types,
    ) -> Result<Model> {
        if limits::MEMBERS.check(entries.len())? == 0 {
            return Err(Error::unsupported("a dict or list without a model", super::ADVICE));
        }
        let mut members = self.members(entries, around, |_| Vec::new())?;
        // Which of the table's columns a model takes is known only once all have been read.
        if table.iter().any(Option::is_some) {
            let places = combine::places(&std::mem::take(&mut members))?;
            let own = |member: usize| places[member].iter().map(|&it| *table.get(it)?).collect();
            members = self.members(entries, around, own)?;
        }
        let Some(column) = self.segment else { return combine::mean(members) };
        let mut met = foldhash::HashSet::default();
        if let Some((key, ..)) = entries.iter().find(|entry| !met.insert(&entry.0)) {
            let what = format_args!("a dict with two models for the segment {}", quote(key));
            return Err(Error::unsupported(what, "give all keys one type"));
        }
        combine::segments(column, members, entries.iter().all(|entry| !entry.1))
    }

    /// `table` gives the types of the columns that the model at a position takes.
    fn members<'a>(
        self,
        entries: &[Entry<'a>],
        around: Around<'_, 'a>,
        table: impl Fn(usize) -> Vec<Option<NumberType>>,
    ) -> Result<Vec<Member>> {
        let (mut members, mut size) = (Vec::new(), Size::default());
        for (position, (name, _, object)) in entries.iter().enumerate() {
            let model = self.read_member(*object, around, &table(position));
            let model = model.map_err(|error| error.at(place(name)))?;
            size.add(model.graph().size())?;
            members.push(Member { name: name.clone(), model });
        }
        Ok(members)
    }

    fn read_member<'a>(
        self,
        object: Object<'a>,
        around: Around<'_, 'a>,
        table: &Types,
    ) -> Result<Model> {
        if self.segment.is_some() && self.takes_mean && contents(object)?.is_some() {
            return Self { segment: None, ..self }.read_container(object, around, table);
        }
        (self.member)(table, &|declared| {
            let (own, beside) = parts::choose(object, self.keys)?;
            beside.apply(read_parts(object, [around[0], &own, around[1]].concat(), declared)?)
        })
    }

    /// The parts of a dict by their keys, or those of a list or tuple by their positions.
    fn entries<'a>(self, container: Object<'a>) -> Result<Vec<Entry<'a>>> {
        let Some(parts) = contents(container)? else {
            let option = if self.segment.is_some() { "segment" } else { "combine" };
            let held = container.describe();
            return Err(Error::Option(format!(
                "the option {option} takes a dict or list of models, but the file holds just {held}"
            )));
        };
        if !container.is_dict() || self.segment.is_none() {
            return Ok(parts
                .into_iter()
                .map(|(key, part)| (key, container.is_dict(), part))
                .collect());
        }
        let entry = |(key, part): (Object<'a>, Object<'a>)| {
            let refusal = || {
                let what = format_args!("the key {} of a segment", key.describe());
                Error::unsupported(what, "key each model by the text or number of one column")
            };
            Ok(match key.scalars().map_err(|_| refusal())?[..] {
                [Scalar::None] => (GAP.to_owned(), false, part),
                [only] => (labels(key)?.swap_remove(0), matches!(only, Scalar::Text(_)), part),
                _ => return Err(refusal()),
            })
        };
        container.entries()?.into_iter().map(entry).collect()
    }
}

fn place(key: &str) -> String {
    format!("part {}", quote(key))
}
