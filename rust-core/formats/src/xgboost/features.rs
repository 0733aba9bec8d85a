//! The features of an XGBoost model, and the names of their levels.

use std::collections::HashSet;

use super::document::{Forest, Learner, StoredLevels, count};
use super::tree::Nodes;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Feature, FeatureKind};

/// Before this release the offsets of names from pandas count characters, but index bytes. The
/// damage can look like valid text, so no name beyond ASCII is trusted.
const BYTE_OFFSETS_SINCE: [u32; 3] = [3, 4, 0];

pub(super) fn read(
    learner: &Learner<'_>,
    forest: &Forest<'_>,
    version: [u32; 3],
) -> Result<Vec<Feature>> {
    let total = count("num_feature", &learner.learner_model_param.num_feature)?;
    limits::FEATURES.check(total)?;
    let (names, types, stored) = (&learner.feature_names, &learner.feature_types, &forest.cats.enc);
    if [names.len(), types.len(), stored.len()].iter().any(|len| ![0, total].contains(len)) {
        return Err(Error::malformed("its lists of features differ in length"));
    }
    limits::LEVEL_NAMES.check(stored.iter().map(StoredLevels::count).sum())?;
    let proven = proven_level_counts(forest, total, version)?;
    let unnamed = |count, count_is_exact| FeatureKind::Unnamed {
        count,
        count_is_exact,
        alike_from: Nodes::alike_from(count, version),
    };
    let kind = |feature: usize| {
        let is_declared = types.get(feature).is_some_and(|kind| kind == "c");
        Ok(match (stored.get(feature).filter(|levels| levels.count() > 0), proven[feature]) {
            (Some(levels), _) => match levels.names(version)? {
                Some(names) => FeatureKind::Levels(names),
                None => unnamed(levels.count(), true),
            },
            (None, None) if !is_declared => FeatureKind::Numeric,
            (None, count) => unnamed(count.unwrap_or(0), false),
        })
    };
    let name = |feature| names.get(feature).cloned().unwrap_or_else(|| format!("f{feature}"));
    (0..total).map(|feature| Ok(Feature::new(name(feature), kind(feature)?))).collect()
}

/// For each feature that has a category split, one more than the highest level that one names.
fn proven_level_counts(
    forest: &Forest<'_>,
    features: usize,
    version: [u32; 3],
) -> Result<Vec<Option<usize>>> {
    let mut counts = vec![None; features];
    for (position, tree) in forest.trees.iter().enumerate() {
        if tree.categories_nodes.len == 0 {
            continue;
        }
        let nodes =
            Nodes::decode(tree, version).map_err(|it| it.at(format_args!("tree {position}")))?;
        for (feature, count) in nodes.level_counts() {
            if let Some(known) = counts.get_mut(feature) {
                *known = Some(count).max(*known);
            }
        }
    }
    Ok(counts)
}

impl StoredLevels<'_> {
    fn count(&self) -> usize {
        match self.number_type {
            Some(_) => self.values.len,
            None => self.offsets.len.saturating_sub(1),
        }
    }

    /// The names, unless they are damaged.
    fn names(&self, version: [u32; 3]) -> Result<Option<Vec<String>>> {
        // UBJSON has no wide unsigned types, so their bits are stored as signed numbers.
        let numbers = |mask: i64| -> Result<Vec<String>> {
            Ok(self.values.integers::<i64>()?.iter().map(|it| (it & mask).to_string()).collect())
        };
        let names = match self.number_type {
            None => self.texts(version)?,
            Some(9..=11 | 13 | 15 | 16) => Some(numbers(-1)?),
            Some(12) => Some(numbers(u16::MAX.into())?),
            Some(14) => Some(numbers(u32::MAX.into())?),
            Some(_) => None,
        };
        Ok(names.filter(|names| names.iter().collect::<HashSet<_>>().len() == names.len()))
    }

    fn texts(&self, version: [u32; 3]) -> Result<Option<Vec<String>>> {
        let offsets: Vec<usize> = self.offsets.integers()?;
        let bytes: Vec<u8> = self.values.integers::<i16>()?.iter().map(|&it| it as u8).collect();
        if (version < BYTE_OFFSETS_SINCE && !bytes.is_ascii()) || !offsets.is_sorted() {
            return Ok(None);
        }
        let text = |ends: &[usize]| String::from_utf8(bytes.get(ends[0]..ends[1])?.to_vec()).ok();
        Ok(offsets.windows(2).map(text).collect())
    }
}
