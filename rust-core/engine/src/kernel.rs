//! The inner loops that score rows with the compiled groups of trees.
//!
//! These functions and everything they call are `inline(always)`, so that they are compiled
//! separately for each instruction set in [`simd`](super::simd).

use super::bins::Binner;
use super::group::Group;
use super::leaves::Picks;
use super::simd::{Job, Lanes, Portable, Supported};
use super::split_bits::SplitBits;
use scoredata_model::Forest;

/// The number of rows that are summed at the same time, so that their additions overlap.
const ROWS_AT_ONCE: usize = 4;

/// Everything that was compiled for a forest.
#[derive(Debug, Default)]
pub struct Tables {
    pub binner: Binner,
    pub split_bits: SplitBits,
    pub groups: Vec<Group>,
}

impl Tables {
    pub fn bytes(&self) -> usize {
        let groups: usize = self.groups.iter().map(Group::bytes).sum();
        self.binner.bytes() + self.split_bits.bytes() + groups
    }

    /// The length of a row's keys: its bins, then its cursors.
    #[inline(always)]
    pub fn key_count(&self) -> usize {
        self.binner.width() + self.split_bits.cursor_count()
    }

    #[inline(always)]
    fn write_keys(&self, lanes: impl Lanes, slots: &[f64], stride: usize, keys: &mut [u32]) {
        let (bins, cursors) = keys.split_at_mut(self.binner.width());
        self.binner.bin_row(lanes, slots, stride, bins);
        self.split_bits.place_cursors(bins, cursors);
    }

    /// Sets `cursors` to those of the first `rows` rows, end to end. Columns lie `stride` apart.
    pub fn key_rows(
        &self,
        instructions: Supported,
        slots: &[f64],
        stride: usize,
        rows: usize,
        cursors: &mut Vec<u32>,
    ) {
        cursors.resize(rows * self.split_bits.cursor_count(), 0);
        instructions.run(PlaceCursors { tables: self, slots, stride, cursors });
    }

    /// Calls `visit` with each tree's position and that of the leaf reached.
    pub fn find_leaves(
        &self,
        slots: &[f64],
        keys: &mut [u32],
        mut visit: impl FnMut(usize, usize),
    ) {
        self.write_keys(Portable, slots, 1, keys);
        let mut picks = Picks::default();
        for group in &self.groups {
            group.pick(Portable, &self.split_bits, keys, &mut picks);
            group.leaves.picked(&picks).for_each(|(tree, leaf)| visit(tree, leaf));
        }
    }
}

struct PlaceCursors<'a> {
    tables: &'a Tables,
    slots: &'a [f64],
    stride: usize,
    cursors: &'a mut [u32],
}

impl Job for PlaceCursors<'_> {
    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let Self { tables: Tables { binner, split_bits, .. }, slots, stride, cursors } = self;
        let mut bins = vec![0; binner.width()];
        for (row, cursors) in cursors.chunks_exact_mut(split_bits.cursor_count()).enumerate() {
            binner.bin_row(lanes, &slots[row..], stride, &mut bins);
            split_bits.place_cursors(&bins, cursors);
        }
    }
}

/// Adds the leaves that `slots` reach to `sums`: of one row, or with `BATCH` of several.
pub struct AddLeaves<'a, const BATCH: bool> {
    pub tables: &'a Tables,
    pub forest: &'a Forest,
    pub slots: &'a [f64],
    pub keys: &'a mut [u32],
    pub sums: &'a mut [f64],
}

impl Job for AddLeaves<'_, false> {
    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let Self { tables, forest, slots, keys, sums } = self;
        tables.write_keys(lanes, slots, 1, keys);
        let mut picks = [Picks::default()];
        for group in &tables.groups {
            group.pick(lanes, &tables.split_bits, keys, &mut picks[0]);
            group.leaves.add(forest, &picks, slots, sums);
        }
    }
}

impl Job for AddLeaves<'_, true> {
    /// Finishes one group for all rows before it starts the next, so that its tables stay in cache.
    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let Self { tables, forest, slots, keys, sums } = self;
        let (width, key_count, sum_count) =
            (forest.slot_count(), tables.key_count(), forest.sums().len());
        let rows = slots.len() / width;
        for row in 0..rows {
            tables.write_keys(
                lanes,
                &slots[row * width..],
                1,
                &mut keys[row * key_count..][..key_count],
            );
        }
        let mut picks = [Picks::default(); ROWS_AT_ONCE];
        for group in &tables.groups {
            for first in (0..rows).step_by(ROWS_AT_ONCE) {
                let count = ROWS_AT_ONCE.min(rows - first);
                for (row, picks) in (first..first + count).zip(&mut picks) {
                    group.pick(
                        lanes,
                        &tables.split_bits,
                        &keys[row * key_count..][..key_count],
                        picks,
                    );
                }
                let slots = &slots[first * width..];
                let sums = &mut sums[first * sum_count..][..count * sum_count];
                if count == ROWS_AT_ONCE {
                    group.leaves.add(forest, &picks, slots, sums);
                    continue;
                }
                for (row, sums) in sums.chunks_exact_mut(sum_count).enumerate() {
                    group.leaves.add(forest, &[picks[row]], &slots[row * width..], sums);
                }
            }
        }
    }
}
