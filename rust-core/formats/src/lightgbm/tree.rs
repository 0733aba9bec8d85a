//! One LightGBM tree. A child is a split's position, or the complement of a leaf's.

use std::ops::Range;

use super::section::Section;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Leaf, LeafValue, LevelSet, LinearLeaf, Node, Rule};

/// LightGBM reads every number of at most this magnitude as zero.
pub(super) const ZERO: f64 = 1e-35_f32 as f64;

const CATEGORICAL: u8 = 1;
const DEFAULT_LEFT: u8 = 2;
const MISSING_MODE: u8 = 12;
const NOTHING_IS_MISSING: u8 = 0;
const ZERO_IS_MISSING: u8 = 4;

pub(super) struct Nodes {
    features: Vec<u32>,
    /// A threshold, or the position of a category split's bits.
    thresholds: Vec<f64>,
    decisions: Vec<u8>,
    left: Vec<i32>,
    right: Vec<i32>,
    values: Vec<f64>,
    split_counts: Vec<f64>,
    leaf_counts: Vec<f64>,
    bounds: Vec<usize>,
    bits: Vec<u32>,
    linear: Option<Linear>,
}

struct Linear {
    constants: Vec<f64>,
    /// Where each leaf's terms end.
    ends: Vec<usize>,
    terms: Vec<(usize, f64)>,
}

/// The number of nodes that a tree declares.
pub(super) fn count_nodes(tree: &Section<'_>) -> Result<usize> {
    Ok((2 * limits::NODES.check(tree.count("num_leaves")?)?).saturating_sub(1))
}

impl Nodes {
    pub fn decode(tree: &Section<'_>) -> Result<Self> {
        let splits = count_nodes(tree)? / 2;
        let counts = |key, len| tree.list(key, len).unwrap_or_default();
        let bounds: Vec<usize> = match tree.count("num_cat")?.min(splits) {
            0 => Vec::new(),
            sets => tree.list("cat_boundaries", sets + 1)?,
        };
        let is_linear = tree.get("is_linear").is_some_and(|flag| flag != "0");
        let nodes = Self {
            features: tree.list("split_feature", splits)?,
            thresholds: tree.list("threshold", splits)?,
            decisions: tree.list("decision_type", splits)?,
            left: tree.list("left_child", splits)?,
            right: tree.list("right_child", splits)?,
            values: tree.list("leaf_value", splits + 1)?,
            split_counts: counts("internal_count", splits),
            leaf_counts: counts("leaf_count", splits + 1),
            bits: tree.list("cat_threshold", bounds.last().copied().unwrap_or(0))?,
            bounds,
            linear: is_linear.then(|| Linear::decode(tree, splits + 1)).transpose()?,
        };
        nodes.check_sets()?;
        Ok(nodes)
    }

    pub fn root(&self) -> i32 {
        if self.left.is_empty() { !0 } else { 0 }
    }

    pub fn len(&self) -> usize {
        self.left.len() + self.values.len()
    }

    /// Each category split's feature, with the number of codes that it proves.
    pub fn code_counts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.category_splits().map(|split| {
            let words = &self.bits[self.set_of(split).unwrap_or_default()];
            let last = words.iter().rposition(|&word| word != 0);
            let count = last.map_or(0, |last| 32 * last + words[last].ilog2() as usize + 1);
            (self.features[split] as usize, count)
        })
    }

    /// The features of the splits that take zero for missing.
    pub fn features_without_zero(&self) -> impl Iterator<Item = usize> {
        let splits = self.decisions.iter().zip(&self.features);
        splits
            .filter(|(decision, _)| *decision & (CATEGORICAL | MISSING_MODE) == ZERO_IS_MISSING)
            .map(|(_, &feature)| feature as usize)
    }

    /// `without_zero` holds each feature's column in which zero is missing, if a split needs it.
    pub fn describe(&self, key: i32, without_zero: &[Option<usize>]) -> Result<Node<i32>> {
        let absent = |what| Error::malformed(format!("a split's {what} does not exist"));
        let Ok(split) = usize::try_from(key) else {
            return self.leaf(!key).map(Node::Leaf).ok_or_else(|| absent("child"));
        };
        let feature = *self.features.get(split).ok_or_else(|| absent("child"))? as usize;
        let without_zero = without_zero.get(feature).ok_or_else(|| absent("feature"))?;
        let decision = self.decisions[split];
        let (column, rule, missing_left) = if decision & CATEGORICAL != 0 {
            let words = &self.bits[self.set_of(split).unwrap_or_default()];
            (feature, Rule::Levels(set_of_words(words)), false)
        } else {
            let threshold = self.thresholds[split];
            let mode = decision & MISSING_MODE;
            let missing_left = match mode {
                NOTHING_IS_MISSING => 0.0 <= threshold,
                _ => decision & DEFAULT_LEFT != 0,
            };
            let column = without_zero.filter(|_| mode == ZERO_IS_MISSING).unwrap_or(feature);
            (column, Rule::AtMost(around_zero(threshold)), missing_left)
        };
        let children = [self.left[split], self.right[split]];
        let weight = self.split_counts.get(split).copied();
        Ok(Node::Split { column, rule, missing_left, children, weight })
    }

    fn leaf(&self, number: i32) -> Option<Leaf> {
        let leaf = number as usize;
        let value = *self.values.get(leaf)?;
        let value = match &self.linear {
            Some(linear) => LeafValue::Linear(linear.leaf(leaf), value),
            None => LeafValue::One(value),
        };
        // A tree of one leaf may have no count, and needs none to be explained.
        let weight = self.leaf_counts.get(leaf).copied().or(self.left.is_empty().then_some(1.0));
        Some(Leaf { number, value, weight })
    }

    fn category_splits(&self) -> impl Iterator<Item = usize> {
        (0..self.decisions.len()).filter(|&split| self.decisions[split] & CATEGORICAL != 0)
    }

    fn set_of(&self, split: usize) -> Option<Range<usize>> {
        let set = self.thresholds[split] as usize;
        Some(*self.bounds.get(set)?..*self.bounds.get(set.checked_add(1)?)?)
    }

    /// Each split has a set of its own, so that reading them all is linear in the file's size.
    fn check_sets(&self) -> Result<()> {
        let words: Option<usize> =
            self.category_splits().map(|split| Some(self.set_of(split)?.len())).sum();
        if !self.bounds.is_sorted() || words.is_none_or(|words| words > self.bits.len()) {
            return Err(Error::malformed("its category splits do not match their sets"));
        }
        Ok(())
    }
}

impl Linear {
    fn decode(tree: &Section<'_>, leaves: usize) -> Result<Self> {
        let sizes: Vec<u32> = tree.list("num_features", leaves)?;
        let mut total = 0;
        let ends = sizes.iter().map(|&size| {
            total += size as usize;
            total
        });
        let ends = ends.collect();
        let features: Vec<usize> = tree.list("leaf_features", limits::NODES.check(total)?)?;
        let terms = features.into_iter().zip(tree.list("leaf_coeff", total)?).collect();
        Ok(Self { constants: tree.list("leaf_const", leaves)?, ends, terms })
    }

    fn leaf(&self, leaf: usize) -> LinearLeaf {
        let start = leaf.checked_sub(1).map_or(0, |before| self.ends[before]);
        let terms = self.terms[start..self.ends[leaf]].to_vec();
        LinearLeaf { constant: self.constants[leaf], terms }
    }
}

/// Moves a threshold so that all the numbers that are read as zero lie on zero's side of it.
fn around_zero(threshold: f64) -> f64 {
    match threshold {
        0.0..ZERO => ZERO,
        _ if (-ZERO..0.0).contains(&threshold) => (-ZERO).next_down(),
        _ => threshold,
    }
}

fn set_of_words(halves: &[u32]) -> LevelSet {
    let join = |pair: &[u32]| pair.iter().rfold(0, |word, &half| word << 32 | u64::from(half));
    LevelSet::from_words(&halves.chunks(2).map(join).collect::<Vec<_>>())
}
