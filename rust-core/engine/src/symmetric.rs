//! Symmetric trees, such as CatBoost's, which use the same split for all nodes at one depth. The
//! outcomes of the splits are the bits of the leaf's number, so a tree needs one byte of a table.

use scoredata_model::{Child, Forest, Split, Test, Tree};

/// The greatest depth whose outcomes fit into a byte.
pub const MOST_LEVELS: usize = u8::BITS as usize;

/// A symmetric tree. A bit is set if the row takes the less common side at that depth. That gives
/// the most likely leaves of neighbouring trees similar numbers, so they share cache lines.
#[derive(Debug)]
pub struct Levels<'a> {
    /// One split of each level, from the bottom up.
    splits: Vec<&'a Split>,
    /// The levels, one bit each, at which most rows go right.
    mostly_right: usize,
}

/// Whether every tree of the forest is symmetric and fits a byte.
pub fn suits(forest: &Forest) -> bool {
    forest.trees().iter().all(|tree| Levels::of(forest, tree).is_some())
}

impl<'a> Levels<'a> {
    /// The tree's levels, if it is symmetric and fits a byte.
    pub fn of(forest: &Forest, tree: &'a Tree) -> Option<Self> {
        if tree.depth() > MOST_LEVELS || tree.leaf_count() != 1 << tree.depth() {
            return None;
        }
        let (mut firsts, mut mostly_right, mut level) = (Vec::new(), 0, vec![tree.root()]);
        for _ in 0..tree.depth() {
            let splits = level.iter().map(|node| &tree.splits()[node.position()]);
            let first = &tree.splits()[level[0].position()];
            if !splits.clone().all(|split| are_alike(forest, tree, first, split)) {
                return None;
            }
            let weight = |side: usize| -> f64 {
                splits.clone().filter_map(|split| tree.weight(split.children[side])).sum()
            };
            mostly_right = mostly_right << 1 | usize::from(weight(1) > weight(0));
            firsts.insert(0, first);
            level = splits.flat_map(|split| split.children).collect();
        }
        Some(Self { splits: firsts, mostly_right })
    }

    /// The leaves, in the order of their numbers.
    pub fn leaves(&self) -> Vec<Child> {
        (0..1 << self.splits.len()).map(|it| Child::of_leaf(it ^ self.mostly_right)).collect()
    }

    /// Each level's split, with the bits that it clears by going left, and by going right.
    pub fn splits(&self) -> impl Iterator<Item = (&'a Split, [u32; 2])> {
        self.splits.iter().enumerate().map(move |(level, &split)| {
            let mut clears = [0; 2];
            clears[self.mostly_right >> level & 1] = 1 << level;
            (split, clears)
        })
    }
}

fn are_alike(forest: &Forest, tree: &Tree, a: &Split, b: &Split) -> bool {
    let have_one_test = match (a.test, b.test) {
        (Test::AtMost(a), Test::AtMost(b)) => a.to_bits() == b.to_bits(),
        (Test::Levels(a), Test::Levels(b)) => {
            tree.level_sets()[a as usize] == tree.level_sets()[b as usize]
        }
        _ => false,
    };
    have_one_test && a.missing_left == b.missing_left && forest.slot_of(a) == forest.slot_of(b)
}
