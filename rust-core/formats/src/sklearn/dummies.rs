//! The indicators that `pandas.get_dummies` made, which only their names tie to a raw column.

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;
use scoredata_model::{Feature, FeatureKind, Model, NumberType};

use super::frame::{Column, Reader};
use super::table::key;

/// The option `dummies`, and the indicators that a reading has met.
#[derive(Default)]
pub(super) struct Dummies {
    /// Each raw column, with a level that the option names.
    declared: Vec<(String, Option<String>)>,
    /// The features that are no indicators, whatever their names.
    excluded: HashSet<String>,
    met: Vec<Indicator>,
    /// The names that have been met, of any kind.
    names: usize,
}

struct Indicator {
    name: String,
    raw: String,
    /// Its position among the names that have been met.
    position: usize,
    /// Whether the option names its level.
    is_declared: bool,
    /// Whether the splits on it are those of an indicator, if there are any.
    fits_splits: Option<bool>,
}

impl<'a> Reader<'a> {
    /// Takes the words of the option `dummies`.
    pub fn declare_dummies(&mut self, words: &[String]) {
        for word in words {
            match (word.strip_prefix('-'), word.split_once(':')) {
                (Some(feature), _) => _ = self.dummies.excluded.insert(key(feature)),
                (_, Some((raw, level))) => {
                    self.dummies.declared.push((raw.into(), Some(level.into())))
                }
                _ => self.dummies.declared.push((word.clone(), None)),
            }
        }
    }

    /// The column of a name that is a declared raw column's, with a level after it.
    pub fn meet_indicator(&mut self, name: &str) -> Result<Option<Column<'a>>> {
        let Dummies { declared, excluded, names, .. } = &mut self.dummies;
        *names += 1;
        let is_owner = |raw: &&String| key(name).starts_with(&format!("{}_", key(raw)));
        let owner = declared.iter().map(|it| &it.0).filter(is_owner).max_by_key(|it| it.len());
        let Some(raw) = owner.filter(|_| !excluded.contains(&key(name))).cloned() else {
            return Ok(None);
        };
        let level = &name[raw.len() + 1..];
        let is_declared = declared.iter().any(|it| it.0 == raw && it.1.as_deref() == Some(level));
        let (position, val) = (*names, self.add_raw(&raw)?);
        self.dummies.met.push(Indicator {
            name: name.into(),
            raw,
            position,
            is_declared,
            fits_splits: None,
        });
        let (position, missing) = (self.add_level(val, level)?, f64::from(level == "nan"));
        let mut indicator = self.graph.map(val, [Unary::indicator(position, missing)])?;
        // LightGBM writes each space in a feature's name as an underscore.
        if level.contains('_') && self.graph.origin_mut().format.name.starts_with("lightgbm") {
            let spaced = self.add_level(val, &level.replace('_', " "))?;
            let spaced = self.graph.map(val, [Unary::indicator(spaced, 0.0)])?;
            indicator = self.graph.add(indicator, spaced)?;
        }
        let raw = Column::raw(val, name.into(), NumberType::Bool);
        Ok(Some(raw.coded(indicator, NumberType::Bool)))
    }

    /// Notes whether a model that takes the indicators as they are splits them between 0 and 1.
    pub fn weigh_indicators(&mut self, model: &Model, columns: &[Column<'a>]) {
        if self.dummies.met.is_empty() {
            return;
        }
        let mut thresholds = vec![Vec::new(); columns.len()];
        for (forest, features) in model.forests_with_features() {
            let known = features.into_iter().zip(forest.thresholds());
            known.for_each(|(it, own)| it.into_iter().for_each(|it| thresholds[it].extend(&own)));
        }
        let plain = columns.iter().zip(thresholds);
        let plain =
            plain.filter(|(column, all)| column.number_type == NumberType::Bool && !all.is_empty());
        // XGBoost parts present values from missing ones just above 2.
        let fits = |&it: &f64| (-1e-4..1.0).contains(&it) || (2.0..2.0001).contains(&it);
        let verdicts: HashMap<_, _> =
            plain.map(|(column, all)| (&*column.name, all.iter().all(fits))).collect();
        self.dummies
            .met
            .iter_mut()
            .for_each(|it| it.fits_splits = verdicts.get(&*it.name).copied());
    }

    /// Adds the levels that `drop_first` dropped, once every indicator is known.
    pub fn finish_dummies(&mut self) -> Result<()> {
        let Dummies { declared, met, .. } = std::mem::take(&mut self.dummies);
        for (name, dropped) in declared {
            check_indicators(&Vec::from_iter(met.iter().filter(|it| it.raw == name)))?;
            let val = self.raw_val(&name);
            let feature = val.and_then(|val| self.graph.feature_mut(val));
            let (Some(val), Some(Feature { kind: FeatureKind::Levels(_), .. })) = (val, feature)
            else {
                let (name, like) = (quote(&name), quote(format!("{name}_LEVEL")));
                return Err(Error::Option(format!(
                    "the option dummies names {name}, but the model has no feature like {like}"
                )));
            };
            dropped.map(|level| self.add_level(val, &level)).transpose()?;
            if let Some(Feature {
                kind: FeatureKind::Levels(levels),
                has_typed_levels,
                unseen_apart,
                ..
            }) = self.graph.feature_mut(val)
            {
                let is_typed =
                    |it: &String| it.parse::<f64>().is_ok() || it == "True" || it == "False";
                (*has_typed_levels, *unseen_apart) = (levels.iter().all(is_typed), true);
            }
        }
        let guessed = met.into_iter().filter(|it| !it.is_declared);
        self.graph.schema_mut().indicators = guessed.map(|it| (it.name, it.raw)).collect();
        Ok(())
    }
}

/// Refuses a supposed indicator of one raw column that is more likely a column of its own.
///
/// pandas puts a column's indicators side by side after the plain columns, and sorts those of text.
/// So where no split tells, the first one is in doubt if it alone is apart or out of order.
fn check_indicators(all: &[&Indicator]) -> Result<()> {
    let is_run = |all: &[&Indicator]| all.windows(2).all(|it| it[0].position + 1 == it[1].position);
    let is_sorted = |all: &[&Indicator]| all.is_sorted_by_key(|it| &it.name);
    let stray = match all {
        [first, rest @ ..] if first.fits_splits.is_none() && !rest.is_empty() && is_run(rest) => {
            let is_unsorted = rest.len() > 1 && is_sorted(rest) && !is_sorted(all);
            let is_number = first.name[first.raw.len() + 1..].parse::<f64>().is_ok();
            Some(first).filter(|_| !is_run(all) || is_unsorted && !is_number)
        }
        _ => None,
    };
    let unfit = all.iter().filter(|it| it.fits_splits == Some(false));
    let Some(Indicator { name, raw, .. }) = unfit.chain(stray).find(|it| !it.is_declared) else {
        return Ok(());
    };
    Err(Error::Option(format!(
        "the feature {} is named like an indicator of {}, but may be a column of its own; add {} \
         to the option dummies if it is, or {} if it is an indicator",
        quote(name),
        quote(raw),
        quote(format!("-{name}")),
        quote(format!("{raw}:{}", &name[raw.len() + 1..])),
    )))
}
