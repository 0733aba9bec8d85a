//! Evaluates 32 splits on a categorical slot at a time. Each row looks up one word, which holds the
//! outcomes of all 32 for its category. Transposing those words gives one bitmask per split.

use super::planes::{self, BITS, Numbers};
use crate::simd::{Lanes, Line, look_up, table_lines, table_of};
use scoredata_model::LevelSet;

/// A categorical slot.
#[derive(Clone, Copy, Debug)]
pub struct Category {
    pub slot: usize,
    pub levels: usize,
}

impl Category {
    /// Bin 0 is missing, and a level's is one more than its position.
    #[inline(always)]
    pub fn write_bins(&self, column: &[f64], bins: &mut Numbers) {
        /// Adding this leaves a small whole number, plus one, in the last bits.
        const SHIFT: f64 = (1_u64 << (f64::MANTISSA_DIGITS - 1)) as f64 + 1.0;
        let last = self.levels as f64 - 1.0;
        for (bin, &level) in Line::words_mut(bins).iter_mut().zip(column) {
            let level = if level > -1.0 { level } else { -1.0 };
            *bin = (if level < last { level } else { last } + SHIFT).to_bits() as u32;
        }
    }

    /// The size of one [`Questions`] to it.
    pub fn question_bytes(&self) -> usize {
        size_of::<Questions>() + table_lines(self.levels + 1) * size_of::<Line>()
    }
}

/// The levels that go left, and whether a missing one does.
pub type LeftSide<'a> = (&'a LevelSet, bool);

/// Up to 32 splits on one category.
#[derive(Debug)]
pub struct Questions {
    /// The position among the categories.
    pub category: usize,
    count: usize,
    /// For each bin, the splits that send it right.
    answers: Box<[Line]>,
    first_plane: usize,
}

impl Questions {
    pub fn new(category: usize, levels: usize, sides: &[LeftSide<'_>], first_plane: usize) -> Self {
        let mut answers = vec![0; levels + 1];
        for (bit, (left, missing_left)) in sides.iter().enumerate() {
            answers[0] |= u32::from(!missing_left) << bit;
            for (level, answer) in (0..).zip(&mut answers[1..]) {
                *answer |= u32::from(!left.contains(level)) << bit;
            }
        }
        Self { category, count: sides.len(), answers: table_of(answers.into_iter()), first_plane }
    }

    /// Overwrites 32 planes.
    #[inline(always)]
    pub fn answer(&self, lanes: impl Lanes, bins: &[Line], planes: &mut [Line]) {
        let own = &mut planes[self.first_plane..][..BITS].as_chunks_mut().0[0];
        look_up(lanes, &self.answers, bins, own);
        planes::transpose(lanes, own, self.count);
    }
}
