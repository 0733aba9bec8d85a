//! The *crown* of a tree: the top part, whose splits are evaluated together with one 32-bit mask.
//!
//! Each node just below the crown is an *exit*, and has one bit of the mask. Each split clears the
//! bits of the exits on the side that the row does not take, so after all splits only one bit is
//! left. If a tree has at most 32 leaves, its exits are its leaves.
//!
//! This follows QuickScorer (Lucchese and others, SIGIR 2015). QuickScorer clears only left sides,
//! so it must number the exits from the left. We number them by how many rows reach them, so that
//! the most likely leaves of neighbouring trees share cache lines.

use scoredata_model::{Child, Tree};

/// The most exits of a crown.
pub const MOST_EXITS: usize = u32::BITS as usize;

#[derive(Clone, Copy, Debug)]
struct Exit {
    node: Child,
    /// The share of rows that reach it.
    share: f64,
    /// One bit for each split at which the path to this exit goes left, and the same for right.
    turns: [u32; 2],
}

/// The splits that one mask evaluates, and the exits that they lead to.
#[derive(Debug)]
pub struct Crown {
    /// The splits' positions in the tree.
    splits: Vec<usize>,
    /// The exits, with the most likely one first.
    exits: Vec<Exit>,
    /// How many of the crown's splits an average row meets.
    pub steps: f64,
}

impl Crown {
    /// Grows a crown of at most `most_exits` exits, taking first the splits that most rows meet.
    pub fn new(tree: &Tree, most_exits: usize) -> Self {
        let mut exits = vec![Exit { node: tree.root(), share: 1.0, turns: [0; 2] }];
        let (mut splits, mut steps) = (Vec::new(), 0.0);
        while exits.len() < most_exits {
            let Some(first) = exits.iter().position(|exit| !exit.node.is_leaf()) else { break };
            let Exit { node, share, turns } = exits.remove(first);
            let children = tree.splits()[node.position()].children;
            let left = left_share(tree, children);
            for (side, part) in [left, 1.0 - left].into_iter().enumerate() {
                let mut exit = Exit { node: children[side], share: share * part, turns };
                exit.turns[side] |= 1 << splits.len();
                exits.insert(exits.partition_point(|it| it.share >= exit.share), exit);
            }
            splits.push(node.position());
            steps += share;
        }
        Self { splits, exits, steps }
    }

    /// The exits, in the order of their bits.
    pub fn exits(&self) -> Vec<Child> {
        self.exits.iter().map(|exit| exit.node).collect()
    }

    /// Each split's position in the tree, with the bits that it clears if the row goes left, and if
    /// it goes right. Both include the bits that belong to no exit.
    pub fn splits(&self) -> impl Iterator<Item = (usize, [u32; 2])> {
        let spare = !self.bits(|_| true);
        self.splits.iter().enumerate().map(move |(split, &position)| {
            let on = |side: usize| self.bits(|exit| exit.turns[side] >> split & 1 == 1);
            (position, [on(1) | spare, on(0) | spare])
        })
    }

    /// The exits that are splits.
    pub fn inner_exits(&self) -> u32 {
        self.bits(|exit| !exit.node.is_leaf())
    }

    fn bits(&self, is_set: impl Fn(&Exit) -> bool) -> u32 {
        self.exits.iter().rev().fold(0, |bits, exit| bits << 1 | u32::from(is_set(exit)))
    }
}

/// The share of a split's rows that go left: as in training, or half if the file does not say.
pub fn left_share(tree: &Tree, children: [Child; 2]) -> f64 {
    let [left, right] = children.map(|child| tree.weight(child).unwrap_or(1.0));
    if left + right > 0.0 { left / (left + right) } else { 0.5 }
}
