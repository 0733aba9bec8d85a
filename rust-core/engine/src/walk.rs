//! Walks a row from the exits of the crowns down to the leaves.
//!
//! In each pass, all unfinished trees of a group descend one step. The code never branches on the
//! outcome of a split, so there are no mispredictions, and the cache misses overlap.

use super::bins::Binner;
use super::crown::left_share;
use super::leaves::{Entry, Picks};
use super::simd::Line;
use super::split_bits::{Probe, SplitBits, SplitBitsBuilder};
use scoredata_model::{Child, Forest, Tree};

/// Before a block walks a tree, it reads the tree's nodes sequentially if they take at most this
/// many cache lines per row. Sequential reads are several times faster than random ones.
const STREAMED_LINES_A_ROW: usize = 8;

/// A split. A child is stored as twice its index, plus one if that index refers to the nodes and
/// not to the entries.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    probe: Probe,
    children: [u32; 2],
}

/// The splits below the crowns of one group.
#[derive(Debug, Default)]
pub struct Walk {
    /// An exit that is a split has the same position here as among the entries.
    nodes: Box<[Node]>,
    has_categories: bool,
}

impl Walk {
    /// Lays out what lies below the `entries`, which are the exits, and appends the leaves there.
    pub fn new<'a>(
        forest: &'a Forest,
        binner: &Binner,
        split_bits: &mut SplitBitsBuilder<'a>,
        entries: &mut Vec<Entry<'a>>,
    ) -> Option<Self> {
        let exits = entries.iter().enumerate().rev();
        let mut pending: Vec<(&Tree, Child, Link)> = (exits.filter(|(_, it)| !it.node.is_leaf()))
            .map(|(position, entry)| (entry.tree, entry.node, Link::Exit(position)))
            .collect();
        let mut nodes = vec![Node::default(); if pending.is_empty() { 0 } else { entries.len() }];
        let mut has_categories = false;
        while let Some((tree, node, link)) = pending.pop() {
            let position = match link {
                Link::Exit(position) => position,
                Link::Child(parent, side) if node.is_leaf() => {
                    nodes[parent].children[side] = 2 * entries.len() as u32;
                    entries.push(Entry { tree, node });
                    continue;
                }
                Link::Child(parent, side) => {
                    nodes[parent].children[side] = 2 * nodes.len() as u32 + 1;
                    nodes.push(Node::default());
                    nodes.len() - 1
                }
            };
            let split = &tree.splits()[node.position()];
            let condition = binner.condition(forest, tree, split);
            has_categories |= binner.is_category(condition.place);
            nodes[position].probe = split_bits.add(condition)?;
            // The likelier child comes next, and so tends to share its parent's cache line.
            let likelier = usize::from(left_share(tree, split.children) < 0.5);
            for side in [1 - likelier, likelier] {
                pending.push((tree, split.children[side], Link::Child(position, side)));
            }
        }
        Some(Self { nodes: nodes.into(), has_categories })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Moves the picks of the trees whose bits are set in `unfinished` from splits to leaves.
    #[inline(always)]
    pub fn finish(
        &self,
        split_bits: &SplitBits,
        cursors: &[u32],
        unfinished: u64,
        picks: &mut Picks,
    ) {
        if self.has_categories {
            self.descend::<true>(split_bits, cursors, unfinished, picks);
        } else {
            self.descend::<false>(split_bits, cursors, unfinished, picks);
        }
    }

    #[inline(always)]
    fn descend<const CATEGORIES: bool>(
        &self,
        split_bits: &SplitBits,
        cursors: &[u32],
        mut unfinished: u64,
        picks: &mut Picks,
    ) {
        while unfinished != 0 {
            let mut waiting = std::mem::take(&mut unfinished);
            while waiting != 0 {
                let tree = waiting.trailing_zeros() as usize;
                waiting &= waiting - 1;
                let node = &self.nodes[picks.0[tree] as usize];
                let side = split_bits.goes_right::<CATEGORIES>(node.probe, cursors);
                let child = node.children[usize::from(side)];
                picks.0[tree] = child / 2;
                unfinished |= u64::from(child % 2) << tree;
            }
        }
    }

    /// Moves the picks of the waiting rows, which are in one tree, from splits to leaves. The rows'
    /// cursors lie end to end.
    pub fn finish_rows(
        &self,
        split_bits: &SplitBits,
        cursors: &[u32],
        waiting: &mut [Waiting],
        picks: &mut [u32],
    ) {
        let step = size_of::<Line>() / size_of::<Node>();
        if self.nodes.len() / step <= waiting.len() * STREAMED_LINES_A_ROW {
            let probes = self.nodes.iter().step_by(step).map(|node| node.children[0]);
            std::hint::black_box(probes.fold(0, |all, word| all | word));
        }
        if self.has_categories {
            self.descend_rows::<true>(split_bits, cursors, waiting, picks);
        } else {
            self.descend_rows::<false>(split_bits, cursors, waiting, picks);
        }
    }

    /// Fetching a node, fetching its answer and dropping the finished rows each have their own loop,
    /// so that no cache miss waits for another.
    #[inline(never)]
    fn descend_rows<const CATEGORIES: bool>(
        &self,
        split_bits: &SplitBits,
        cursors: &[u32],
        mut waiting: &mut [Waiting],
        picks: &mut [u32],
    ) {
        let (nodes, width) = (&*self.nodes, split_bits.cursor_count());
        while !waiting.is_empty() {
            for it in &mut *waiting {
                let node = &nodes[it.node as usize];
                it.bit = split_bits.bit_of(node.probe, &cursors[it.row as usize * width..]);
            }
            for it in &mut *waiting {
                let side = split_bits.is_set::<CATEGORIES>(it.bit);
                it.node = nodes[it.node as usize].children[usize::from(side)];
            }
            let mut unfinished = 0;
            for position in 0..waiting.len() {
                let Waiting { row, node: child, .. } = waiting[position];
                picks[row as usize] = child / 2;
                waiting[unfinished] = Waiting::new(row, child / 2);
                unfinished += child as usize % 2;
            }
            waiting = &mut waiting[..unfinished];
        }
    }
}

/// A row of a block that has not reached its leaf.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waiting {
    row: u32,
    node: u32,
    bit: u32,
}

impl Waiting {
    #[inline(always)]
    pub fn new(row: u32, node: u32) -> Self {
        Self { row, node, bit: 0 }
    }
}

/// What refers to a node that is yet to be laid out.
#[derive(Clone, Copy)]
enum Link {
    Exit(usize),
    /// A parent's position, and the side.
    Child(usize, usize),
}
