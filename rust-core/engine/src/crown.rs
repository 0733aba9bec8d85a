//! The top of a tree, as far as one 32-bit mask can stand for it.
//!
//! The nodes just below the crown are its *exits*, one bit each. A split rules out the exits on the
//! side that a row does not take, so that all splits together leave one bit. A tree of up to 32
//! leaves is all crown. This follows QuickScorer (Lucchese and others, SIGIR 2015), which rules out
//! left sides only and so must number the exits from the left. Here they are ranked by how many
//! rows take them, which lets the likeliest leaves of neighbouring trees share cache lines.

use scoredata_model::{Child, Tree};

/// The most exits of a crown.
pub const MOST_EXITS: usize = u32::BITS as usize;

#[derive(Clone, Copy, Debug)]
struct Exit {
    node: Child,
    /// The share of rows that reach it.
    share: f64,
    /// The splits, one bit each, at which the way to it turns left, and those where it turns right.
    turns: [u32; 2],
}

/// The splits that a mask answers, and where they lead.
#[derive(Debug)]
pub struct Crown {
    /// The splits' positions in the tree.
    splits: Vec<usize>,
    /// The likeliest comes first.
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

    /// Each split's position in the tree, with the bits that it clears by going left, and by going
    /// right. Those that stand for no exit are among both.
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
