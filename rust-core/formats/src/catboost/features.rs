//! The features of a CatBoost model, and the numbered tests that its trees choose from.

use std::collections::{HashMap, HashSet};

use super::document::{self, Features, Split};
use super::known;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{
    Column, Counter, Derived, Feature, FeatureKind, LevelSet, ModelBuilder, Node, Rule,
};

const NO_NULL: &str = "CatBoost takes no missing category, and the model has no level 'nan' for it";

fn hash(text: &[u8]) -> u32 {
    ch_cityhash102::cityhash64(text) as u32
}

impl document::Feature<'_> {
    pub fn missing_is_above(&self) -> bool {
        self.has_nans && self.nan_value_treatment == Some("AsTrue")
    }

    fn one_hot_hashes(&self) -> Result<Vec<u32>> {
        Ok(self.values.integers::<i64>()?.into_iter().map(|hash| hash as u32).collect())
    }
}

/// The features, in the order of the training data.
pub(super) fn read(stored: &Features<'_>, counters: &[Counter]) -> Result<(Vec<Feature>, bool)> {
    if stored.text_features.or(stored.embedding_features).is_some() {
        let what = "a CatBoost model with text or embedding features";
        return Err(Error::unsupported(what, "train with numbers and categories only"));
    }
    let borders = stored.float_features.iter().map(|feature| feature.borders);
    let values = stored.categorical_features.iter().map(|feature| feature.values);
    let lists = borders.chain(values).chain(stored.ctrs.iter().map(|ctr| ctr.borders));
    limits::BORDERS.check(lists.map(|list| list.len()).sum())?;

    let mut known = HashMap::new();
    for category in &stored.categorical_features {
        known.insert(category.flat_feature_index, category.one_hot_hashes()?);
    }
    known::add_counted(&mut known, counters);
    let counted: HashSet<usize> = counters.iter().flat_map(Counter::features).collect();
    let mut features = Vec::new();
    for number in &stored.float_features {
        features.push((number, FeatureKind::Numeric));
    }
    for category in &stored.categorical_features {
        let mut known = known.remove(&category.flat_feature_index).unwrap_or_default();
        known.sort_unstable();
        known.dedup();
        features.push((category, FeatureKind::Hashed { hash, known }));
    }
    features.sort_by_key(|(feature, _)| feature.flat_feature_index);
    let mut has_names = false;
    let named = |(position, (feature, kind)): (usize, (&document::Feature<'_>, _))| {
        if feature.flat_feature_index != position {
            return Err(Error::malformed("its features are not numbered in sequence"));
        }
        let mut names = feature.feature_name.iter().chain(&feature.feature_id);
        let name = names.find(|name| !name.is_empty()).cloned();
        has_names |= name.is_some();
        let is_read = feature.values.len() > 0 || counted.contains(&position);
        let is_category = matches!(kind, FeatureKind::Hashed { .. });
        Ok(Feature {
            refuses_null: (is_category && is_read).then_some(NO_NULL),
            ..Feature::new(name.unwrap_or_else(|| format!("f{position}")), kind)
        })
    };
    let features = features.into_iter().enumerate().map(named).collect::<Result<_>>()?;
    Ok((features, has_names))
}

#[derive(Clone, Copy)]
enum Condition {
    Above { border: f32, if_missing: bool },
    IsLevel(u32),
}

/// Every test of the model, with its column, by `split_index`. A row that passes one goes right.
pub(super) struct Tests(Vec<(u32, Condition)>);

impl Tests {
    /// Adds the columns that one-hot values and counters need.
    pub fn new(
        builder: &mut ModelBuilder,
        stored: &Features<'_>,
        counters: Vec<Counter>,
    ) -> Result<Self> {
        let mut tests = Self(Vec::new());
        for number in &stored.float_features {
            let column = number.flat_feature_index;
            tests.add_borders(column, number.borders.floats()?, number.missing_is_above());
        }
        for category in stored.categorical_features.iter().filter(|it| it.values.len() > 0) {
            let (feature, values) = (category.flat_feature_index, category.one_hot_hashes()?);
            let mut hashes = values.clone();
            hashes.sort_unstable();
            let level = |value| Condition::IsLevel(hashes.partition_point(|&it| it < value) as u32);
            let conditions: Vec<Condition> = values.into_iter().map(level).collect();
            let slot = builder.add_derived(Derived::HashPosition { feature, hashes })?;
            let column = builder.add_column(Column { slot, player: feature })? as u32;
            tests.0.extend(conditions.into_iter().map(|condition| (column, condition)));
        }
        let mut players = HashMap::new();
        for (ctr, counter) in stored.ctrs.iter().zip(counters) {
            // CatBoost's SHAP credits a counter to its categories alone, all of them as one player.
            let player = match counter.tallies.categories() {
                only if only.len() == 1 => only[0],
                several if players.contains_key(&several) => players[&several],
                several => *players.entry(several.clone()).or_insert(builder.add_player(several)?),
            };
            let slot = builder.add_derived(Derived::Counter(counter))?;
            let column = builder.add_column(Column { slot, player })?;
            tests.add_borders(column, ctr.borders.floats()?, false);
        }
        Ok(tests)
    }

    fn add_borders(&mut self, column: usize, borders: Vec<f32>, if_missing: bool) {
        let test = |border| (column as u32, Condition::Above { border, if_missing });
        self.0.extend(borders.into_iter().map(test));
    }

    pub fn node<Key>(
        &self,
        split: Split,
        children: [Key; 2],
        weight: Option<f64>,
    ) -> Result<Node<Key>> {
        let (column, rule, missing_left) = match (self.0.get(split.split_index), split.border) {
            (Some(&(column, Condition::IsLevel(level))), None) => {
                (column, Rule::Levels(LevelSet::of(&[level]).inverted()), true)
            }
            (Some(&(column, Condition::Above { border, if_missing })), stated)
                if stated == Some(border) || split.is_bare =>
            {
                (column, Rule::at_most_f32(border), !if_missing)
            }
            _ => return Err(Error::malformed("a split does not match the model's features")),
        };
        Ok(Node::Split { column: column as usize, rule, missing_left, children, weight })
    }
}
