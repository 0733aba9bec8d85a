//! Passes all rows of a block through one tree, without branching on the outcome of any split.

use super::leaves::Leaves;
use super::planes::{self, BLOCK_ROWS, Bytes};
use crate::kernel::Tables;
use crate::simd::{Forks, Lanes, Line, Question};
use crate::walk::{Waiting, Walk};

/// The number of exits whose bitmasks are combined in one step.
pub const OCTET: usize = 8;
/// The most exits of a tree.
pub const MOST_EXITS: usize = OCTET.pow(4);

/// How a row's exit is found.
#[derive(Debug)]
pub enum Top {
    Forks(Forks),
    /// The tree is symmetric, so each split gives one bit of the exit's number, lowest first.
    Bits(Box<[Question]>),
}

/// What lies below the exits of a tree that is too large to slice whole.
#[derive(Debug)]
pub struct Below {
    pub walk: Walk,
    /// Whether each exit is a split.
    pub is_inner: Box<[bool]>,
}

impl Below {
    /// Moves each row's pick from its exit to its leaf.
    pub fn descend(&self, tables: &Tables, keys: &[u32], picks: &mut [u32]) {
        let mut rows = [Waiting::default(); BLOCK_ROWS];
        let mut count = 0;
        for (row, &exit) in (0..).zip(&*picks) {
            rows[count] = Waiting::new(row, exit);
            count += usize::from(self.is_inner[exit as usize]);
        }
        self.walk.finish_rows(&tables.split_bits, keys, &mut rows[..count], picks);
    }
}

#[derive(Debug)]
pub struct SlicedTree {
    pub sum: usize,
    pub top: Top,
    pub below: Option<Below>,
    pub leaves: Leaves,
}

impl SlicedTree {
    pub fn bytes(&self) -> usize {
        let top = match &self.top {
            Top::Forks(forks) => forks.bytes(),
            Top::Bits(bits) => size_of_val(&**bits),
        };
        let below = self.below.as_ref().map_or(0, |it| it.walk.bytes() + it.is_inner.len());
        size_of::<Self>() + top + below + self.leaves.bytes()
    }

    /// Finds each row's exit. Returns the low byte of its number, and one plane for each of the
    /// four higher bits. `reach` is working memory, and must have eight spare lines.
    #[inline(always)]
    pub fn find_exits<L: Lanes>(
        &self,
        lanes: L,
        planes: &[Line],
        reach: &mut [Line],
    ) -> (Bytes, [L::Words; 8]) {
        let none = lanes.splat(0);
        let (mut low, mut high) = ([none; 8], [none; 8]);
        match &self.top {
            Top::Bits(questions) => {
                for (place, bit) in low.iter_mut().enumerate() {
                    if let Some(question) = questions.get(place) {
                        *bit = question.rows(lanes, planes);
                    }
                }
            }
            Top::Forks(forks) => {
                forks.follow(lanes, planes, reach);
                let mut count = forks.exit_count();
                [low[0], low[1], low[2]] = last_digit(lanes, reach, &mut count);
                [low[3], low[4], low[5]] = last_digit(lanes, reach, &mut count);
                [low[6], low[7], high[0]] = last_digit(lanes, reach, &mut count);
                [high[1], high[2], high[3]] = last_digit(lanes, reach, &mut count);
            }
        }
        (planes::to_bytes(lanes, low), high)
    }
}

/// Each row is in one of the first `count` bitmasks of `reach`. Returns the lowest three bits of
/// that bitmask's index, as planes. Then merges every eight bitmasks into one, so that the next
/// call returns the next three bits.
#[inline(always)]
fn last_digit<L: Lanes>(lanes: L, reach: &mut [Line], count: &mut usize) -> [L::Words; 3] {
    let mut bits = [lanes.splat(0); 3];
    if *count == 1 {
        return bits;
    }
    for line in &mut reach[*count..][..OCTET - 1] {
        *line = lanes.store(lanes.splat(0));
    }
    *count = count.div_ceil(OCTET);
    for octet in 0..*count {
        let mut at = [lanes.splat(0); OCTET];
        for (at, line) in at.iter_mut().zip(&reach.as_chunks::<OCTET>().0[octet]) {
            *at = lanes.load(*line);
        }
        let odd = lanes.or(lanes.or(at[1], at[3]), lanes.or(at[5], at[7]));
        let (second, fourth) = (lanes.or(at[2], at[3]), lanes.or(at[6], at[7]));
        let upper = lanes.or(lanes.or(at[4], at[5]), fourth);
        bits[0] = lanes.or(bits[0], odd);
        bits[1] = lanes.or(bits[1], lanes.or(second, fourth));
        bits[2] = lanes.or(bits[2], upper);
        reach[octet] = lanes.store(lanes.or(lanes.or(at[0], at[1]), lanes.or(second, upper)));
    }
    bits
}
