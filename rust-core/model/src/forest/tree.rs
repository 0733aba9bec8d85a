//! One decision tree, and the simple walk that defines its result.

use super::level_set::LevelSet;

/// A reference to a split or a leaf of the same tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Child(u32);

impl Child {
    const LEAF: u32 = 1 << 31;

    /// The split at this position.
    pub fn of_split(position: usize) -> Self {
        Self(position as u32)
    }

    /// The leaf at this position.
    pub fn of_leaf(position: usize) -> Self {
        Self(position as u32 | Self::LEAF)
    }

    /// Whether this is a leaf.
    #[inline]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    /// The position among the tree's leaves, or among its splits.
    #[inline]
    pub fn position(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

/// Which values that are not missing go left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    /// Those that are at most this, compared in float64. NaN sends none left.
    AtMost(f64),
    /// Those in the set at this position of [`Tree::level_sets`].
    Levels(u32),
}

/// An inner node.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The position among the forest's columns of what is tested.
    pub column: u32,
    /// Which values go left.
    pub test: Test,
    /// Whether a missing value goes left.
    pub missing_left: bool,
    /// The left child, then the right one.
    pub children: [Child; 2],
}

/// A leaf whose value is a linear function of the row.
#[derive(Clone, Debug)]
pub struct LinearLeaf {
    /// The first term of the sum.
    pub constant: f64,
    /// Slots with their coefficients, in the order of summing.
    pub terms: Vec<(usize, f64)>,
}

/// A tree. Splits are in preorder, so that a child follows its parent; leaves run left to right.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub(crate) splits: Vec<Split>,
    pub(crate) level_sets: Vec<LevelSet>,
    pub(crate) values: Vec<f64>,
    pub(crate) numbers: Vec<i32>,
    pub(crate) linear: Vec<LinearLeaf>,
    pub(crate) split_weights: Vec<f64>,
    pub(crate) leaf_weights: Vec<f64>,
    pub(crate) sum: usize,
    pub(crate) width: usize,
    pub(crate) round: usize,
    pub(crate) depth: usize,
}

impl Tree {
    /// The root, which is a leaf in a tree without splits.
    #[inline]
    pub fn root(&self) -> Child {
        if self.splits.is_empty() { Child::of_leaf(0) } else { Child::of_split(0) }
    }

    /// The inner nodes.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// The sets that [`Test::Levels`] refers to.
    pub fn level_sets(&self) -> &[LevelSet] {
        &self.level_sets
    }

    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        self.numbers.len()
    }

    /// The number of splits on the longest path.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The boosting round that grew the tree, from 0.
    pub fn round(&self) -> usize {
        self.round
    }

    /// The position among the forest's sums of the first sum that the tree adds to.
    pub fn sum(&self) -> usize {
        self.sum
    }

    /// The number of values in a leaf, which go to consecutive sums.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether leaves are linear functions of the row.
    pub fn is_linear(&self) -> bool {
        !self.linear.is_empty()
    }

    /// The values of a leaf. A linear leaf takes its value when a feature of its own is missing.
    #[inline]
    pub fn leaf_values(&self, leaf: usize) -> &[f64] {
        &self.values[leaf * self.width..][..self.width]
    }

    /// The trainer's own number for a leaf.
    pub fn leaf_number(&self, leaf: usize) -> i32 {
        self.numbers[leaf]
    }

    /// How much of the training data reached a node, if the file stores that.
    #[inline]
    pub fn weight(&self, node: Child) -> Option<f64> {
        let weights = if node.is_leaf() { &self.leaf_weights } else { &self.split_weights };
        weights.get(node.position()).copied()
    }

    /// Whether `value` goes to the left child of one of this tree's splits.
    #[inline]
    pub fn goes_left(&self, split: &Split, value: f64) -> bool {
        match split.test {
            _ if value.is_nan() => split.missing_left,
            Test::AtMost(threshold) => value <= threshold,
            Test::Levels(set) => self.level_sets[set as usize].contains(value as u32),
        }
    }

    /// The leaf that a row reaches, given the value that each split reads.
    #[inline]
    pub(crate) fn walk(&self, value: impl Fn(&Split) -> f64) -> usize {
        let mut node = self.root();
        while !node.is_leaf() {
            let split = &self.splits[node.position()];
            node = split.children[usize::from(!self.goes_left(split, value(split)))];
        }
        node.position()
    }
}

impl LinearLeaf {
    pub(super) fn value(&self, slots: &[f64]) -> Option<f64> {
        self.terms.iter().try_fold(self.constant, |total, &(feature, coefficient)| {
            (!slots[feature].is_nan()).then(|| total + slots[feature] * coefficient)
        })
    }
}
