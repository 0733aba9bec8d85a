//! A forest: a list of trees that add their leaves to running sums. The differences between
//! training libraries are stored here as data, so that the engines need no special cases.
//!
//! A forest's inputs are called *slots*, and each is one operand of its node. A batch is stored as
//! one column per slot. Each [`Tree`] adds a leaf to a [`Sum`], in the order of the trees and in
//! the precision of the sum.

mod level_set;
mod reshape;
mod rule;
mod training;
mod tree;

use foldhash::HashMap;

pub use self::level_set::LevelSet;
pub use self::rule::Rule;
pub use self::training::{Cuts, OffsetRule, Rounds, Stopping, Training, Zeros};
pub use self::tree::{Child, LinearLeaf, Split, Test, Tree};
use crate::lane::{Precision, Type};

/// The splits whose thresholds count as evidence. More would add no certainty.
const MOST_TELLING_SPLITS: usize = 200_000;

/// What a slot holds, when it is not missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    /// Any number.
    Number,
    /// A whole number in `0..count`.
    Level {
        /// The number of positions.
        count: usize,
    },
    /// Anything: no tree reads it.
    Unread,
}

impl From<Type> for SlotKind {
    fn from(of: Type) -> Self {
        if let Type::Code(count) = of { Self::Level { count } } else { Self::Number }
    }
}

/// A column as the trees saw it in training.
///
/// A library that encodes a category as several columns computes a SHAP value for each of them. We
/// convert their splits to sets of levels on the category's one slot, so that scoring needs no
/// encoding step. Each column is kept, so that it still gets its own SHAP value.
#[derive(Clone, Copy, Debug)]
pub struct TreeColumn {
    /// The slot that splits on this column read.
    pub slot: usize,
    /// The SHAP player that they count towards.
    pub player: usize,
}

/// One running total of leaves: a forest has one, or one per class.
#[derive(Clone, Copy, Debug)]
pub struct Sum {
    /// The total before the first tree.
    pub start: f64,
    /// Each addition is rounded to this.
    pub precision: Precision,
}

/// A validated forest, which a [`ForestBuilder`](crate::ForestBuilder) makes.
#[derive(Clone, Debug, Default)]
pub struct Forest {
    pub(crate) slots: Vec<SlotKind>,
    pub(crate) columns: Vec<TreeColumn>,
    pub(crate) players: usize,
    pub(crate) sums: Vec<Sum>,
    pub(crate) trees: Vec<Tree>,
    /// Its boosting rounds.
    pub rounds: Rounds,
    /// What is known of its training.
    pub training: Training,
}

impl Forest {
    /// The number of slots.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// What a slot holds.
    pub fn slot_kind(&self, slot: usize) -> SlotKind {
        self.slots[slot]
    }

    /// The slot that a split reads.
    #[inline]
    pub fn slot_of(&self, split: &Split) -> usize {
        self.columns[split.column as usize].slot
    }

    /// The SHAP player that a split counts towards.
    #[inline]
    pub fn player_of(&self, split: &Split) -> usize {
        self.columns[split.column as usize].player
    }

    /// The number of SHAP players.
    pub fn player_count(&self) -> usize {
        self.players
    }

    /// The running totals that trees add to.
    #[inline]
    pub fn sums(&self) -> &[Sum] {
        &self.sums
    }

    /// The trees that count, in the trainer's order.
    #[inline]
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// The number of splits and leaves.
    pub fn node_count(&self) -> usize {
        self.trees.iter().map(|tree| 2 * tree.splits().len() + 1).sum()
    }

    /// Whether every split says how the training data divided there.
    pub fn has_weights(&self) -> bool {
        self.trees.iter().all(|tree| tree.splits().is_empty() || tree.weight(tree.root()).is_some())
    }

    /// Whether some leaves are linear functions of the row.
    pub fn has_linear_leaves(&self) -> bool {
        self.trees.iter().any(Tree::is_linear)
    }

    /// The leaf of one of the trees that a row of slots reaches.
    pub fn find_leaf(&self, tree: &Tree, slots: &[f64]) -> usize {
        tree.walk(|split| slots[self.slot_of(split)])
    }

    /// Adds a leaf of one of the trees to the totals, as the trainer would.
    #[inline]
    pub fn add_leaf(&self, tree: &Tree, leaf: usize, slots: &[f64], totals: &mut [f64]) {
        let precision = self.sums[tree.sum].precision;
        let linear = tree.linear.get(leaf).and_then(|linear| linear.value(slots));
        for (total, &value) in totals[tree.sum..].iter_mut().zip(tree.leaf_values(leaf)) {
            *total = precision.round(*total + linear.unwrap_or(value));
        }
    }

    /// For each slot, the thresholds on it, those that part the most training rows first.
    pub fn thresholds(&self) -> Vec<Vec<f64>> {
        let mut weights = vec![HashMap::<u64, f64>::default(); self.slots.len()];
        let splits = self.trees.iter().flat_map(|tree| {
            let weights = tree.split_weights.iter().copied().chain(std::iter::repeat(1.0));
            tree.splits.iter().zip(weights)
        });
        for (split, weight) in splits.take(MOST_TELLING_SPLITS) {
            if let Test::AtMost(threshold) = split.test
                && threshold.abs() < 1e38
            {
                let most = weights[self.slot_of(split)].entry(threshold.to_bits()).or_default();
                *most = most.max(weight);
            }
        }
        let ranked = |weights: HashMap<u64, f64>| {
            let mut all: Vec<_> = weights.into_iter().collect();
            all.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            all.into_iter().map(|(bits, _)| f64::from_bits(bits)).collect()
        };
        weights.into_iter().map(ranked).collect()
    }
}
