//! The sliced engine, which scores a block of 512 rows at once by working on bitmasks of rows.
//!
//! A *plane* is such a bitmask: one cache line, with one bit for each row. Row `r` is bit `r / 16`
//! of word `r % 16`. With that layout, converting between planes and per-row numbers never moves
//! data between vector lanes.
//!
//! First the input columns are converted to planes ([`numbers`], [`levels`]). Then each [`tree`]
//! applies all its splits to all rows, and adds its [`leaves`] to the rows' sums.

mod build;
mod leaves;
mod levels;
mod numbers;
mod planes;
mod totals;
mod tree;

pub use build::build;
use leaves::{Leaves, Queues};
use levels::{Category, Questions};
use numbers::Ladder;
use planes::{BLOCK_ROWS, Numbers, ONES};
use totals::Totals;
use tree::SlicedTree;

use super::kernel::Tables;
use super::simd::{Job, Lanes, Line, Supported, WORDS};
use scoredata_model::Forest;

/// A run of consecutive trees, with their categorical splits. Each stage overwrites the previous
/// stage's planes for those splits, so that the planes stay in cache.
#[derive(Debug)]
struct Stage {
    questions: Box<[Questions]>,
    trees: Box<[SlicedTree]>,
}

/// A forest, compiled for blocks of rows.
#[derive(Debug)]
pub struct Sliced {
    ladders: Box<[Ladder]>,
    categories: Box<[Category]>,
    stages: Box<[Stage]>,
    plane_count: usize,
    most_exits: usize,
    /// Whether any tree is walked below its sliced top.
    walks: bool,
    bytes: usize,
}

/// The working memory of one thread.
#[derive(Debug, Default)]
pub struct Scratch {
    /// The bitmasks that the splits read. The first has all bits set.
    planes: Vec<Line>,
    /// Each category's bins.
    bins: Vec<Numbers>,
    /// The bitmask of the rows at each exit of a tree.
    reach: Vec<Line>,
    /// Each row's keys, for walks.
    keys: Vec<u32>,
    totals: Totals,
    work: Option<Box<Work>>,
}

#[derive(Debug, Default)]
struct Work {
    numbers: [Numbers; 3],
    queues: Queues,
}

/// At most [`BLOCK_ROWS`] rows, stored as one column per slot.
#[derive(Clone, Copy)]
struct Block<'a> {
    /// From the block's first row on.
    slots: &'a [f64],
    stride: usize,
    rows: usize,
}

impl<'a> Block<'a> {
    #[inline(always)]
    fn column(self, slot: usize) -> &'a [f64] {
        &self.slots[slot * self.stride..][..self.rows]
    }

    /// The number of cache lines that one 32-bit number per row takes.
    #[inline(always)]
    fn lines(self) -> usize {
        self.rows.div_ceil(WORDS)
    }
}

impl Sliced {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Scores a batch. `slots` holds one column per slot, and `sums` receives one column per sum.
    pub fn sum_rows(
        &self,
        instructions: Supported,
        (forest, tables): (&Forest, &Tables),
        slots: &[f64],
        scratch: &mut Scratch,
        sums: &mut [f64],
    ) {
        // A model's forests share the scratch, so it only grows.
        scratch.planes.resize(self.plane_count.max(scratch.planes.len()), ONES);
        scratch.bins.resize(self.categories.len().max(scratch.bins.len()), Numbers::default());
        scratch.reach.resize(self.most_exits.max(scratch.reach.len()), Line::default());
        let stride = sums.len() / forest.sums().len();
        for first in (0..stride).step_by(BLOCK_ROWS) {
            let rows = BLOCK_ROWS.min(stride - first);
            let block = Block { slots: &slots[first..], stride, rows };
            scratch.totals.start(forest);
            instructions.run(ReadColumns { sliced: self, block, scratch });
            if self.walks {
                tables.key_rows(instructions, block.slots, stride, rows, &mut scratch.keys);
            }
            for stage in &self.stages {
                instructions.run(Answer { stage, block, scratch });
                instructions.run(AddTrees { stage, forest, tables, block, scratch });
            }
            for (sum, column) in sums.chunks_exact_mut(stride).enumerate() {
                scratch.totals.copy(sum, &mut column[first..][..rows]);
            }
        }
    }
}

struct ReadColumns<'a> {
    sliced: &'a Sliced,
    block: Block<'a>,
    scratch: &'a mut Scratch,
}

impl Job for ReadColumns<'_> {
    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let Self { sliced, block, scratch } = self;
        let work = &mut scratch.work.get_or_insert_default().numbers;
        for (position, ladder) in sliced.ladders.iter().enumerate() {
            let ahead =
                sliced.ladders.get(position + 1).map_or(&[][..], |it| block.column(it.slot));
            ladder.write_planes(lanes, block.column(ladder.slot), ahead, work, &mut scratch.planes);
        }
        for (category, bins) in sliced.categories.iter().zip(&mut scratch.bins) {
            category.write_bins(block.column(category.slot), bins);
        }
    }
}

struct Answer<'a> {
    stage: &'a Stage,
    block: Block<'a>,
    scratch: &'a mut Scratch,
}

impl Job for Answer<'_> {
    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let Self { stage, block, scratch } = self;
        for questions in &stage.questions {
            let bins = &scratch.bins[questions.category][..block.lines()];
            questions.answer(lanes, bins, &mut scratch.planes);
        }
    }
}

struct AddTrees<'a> {
    stage: &'a Stage,
    forest: &'a Forest,
    tables: &'a Tables,
    block: Block<'a>,
    scratch: &'a mut Scratch,
}

impl Job for AddTrees<'_> {
    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        self.add(lanes);
    }
}

impl AddTrees<'_> {
    #[inline(always)]
    fn add<L: Lanes>(self, lanes: L) {
        let Self { stage, forest, tables, block, scratch } = self;
        let Scratch { planes, reach, keys, totals, work, .. } = scratch;
        let Work { numbers: [picks, ..], queues } = &mut **work.get_or_insert_default();
        for (position, tree) in stage.trees.iter().enumerate() {
            let (low, high) = tree.find_exits(lanes, planes, reach);
            match &tree.leaves {
                Leaves::Few(few) if tree.leaves.are_queued::<L>() => {
                    let joins = |it: &SlicedTree| it.sum == tree.sum && it.leaves.are_queued::<L>();
                    let is_last = !stage.trees.get(position + 1).is_some_and(joins);
                    few.queue(tree.sum, &low, is_last, queues, totals);
                }
                Leaves::Few(few) => few.add(lanes, tree.sum, &low, totals),
                Leaves::Many(many) => {
                    planes::join(lanes, &low, &planes::to_bytes(lanes, high), picks);
                    let picks = &mut Line::words_mut(picks)[..block.rows];
                    if let Some(below) = &tree.below {
                        below.descend(tables, keys, picks);
                    }
                    many.add(forest, tree.sum, picks, totals);
                }
            }
        }
    }
}
