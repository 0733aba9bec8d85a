//! The running sums for a block of rows. Each row is summed in its own vector lane, so the
//! additions keep the training library's order and precision, and still run in parallel.
//!
//! The loops here load leaves one at a time. They are never inlined, because the compiler might
//! then use gather instructions.

use super::planes::{BITS, BLOCK_ROWS, Bytes, Numbers};
use crate::simd::{Doubles, Line};
use scoredata_model::{Forest, Precision, Tree};

/// The leaves that a byte can number.
pub const BYTE_LEAVES: usize = 256;
/// The trees whose leaves are added to a total while it is in a register.
const QUEUED_TREES: usize = 4;

/// Whether a forest's float32 sums are kept as such. A vector leaf spans sums of either precision.
pub fn keeps_singles(forest: &Forest) -> bool {
    forest.trees().iter().all(|tree| tree.width() == 1)
}

/// A float64, or the bits of a float32.
pub trait Term: Copy + Default {
    fn plus(self, other: Self) -> Self;
}

impl Term for u32 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        (f32::from_bits(self) + f32::from_bits(other)).to_bits()
    }
}

impl Term for f64 {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

/// Each sum of each row.
#[derive(Debug, Default)]
pub struct Totals {
    /// Only one of a sum's two columns is in use.
    singles: Vec<Option<Box<Numbers>>>,
    doubles: Vec<[Doubles; BITS]>,
    /// The address of the forest that the columns suit. A model's forests use them in turn.
    owner: usize,
}

impl Totals {
    pub fn start(&mut self, forest: &Forest) {
        if std::mem::replace(&mut self.owner, std::ptr::from_ref(forest).addr()) != self.owner {
            self.singles.clear();
            let keeps_singles = keeps_singles(forest);
            let are_single = forest.sums().iter().map(|sum| sum.precision == Precision::Single);
            self.singles.extend(are_single.map(|it| (it && keeps_singles).then(Box::default)));
            self.doubles.resize(forest.sums().len(), Default::default());
        }
        for ((sum, singles), doubles) in
            forest.sums().iter().zip(&mut self.singles).zip(&mut self.doubles)
        {
            match singles {
                Some(singles) => singles.fill(Line::splat((sum.start as f32).to_bits())),
                None => Doubles::values_mut(doubles).fill(sum.start),
            }
        }
    }

    #[inline(always)]
    pub fn singles(&mut self, sum: usize) -> &mut Numbers {
        self.singles[sum].as_mut().expect("the sum is kept in float32")
    }

    #[inline(always)]
    pub fn doubles(&mut self, sum: usize) -> &mut [Doubles; BITS] {
        &mut self.doubles[sum]
    }

    /// Copies the first rows of a sum.
    pub fn copy(&self, sum: usize, out: &mut [f64]) {
        let Some(singles) = &self.singles[sum] else {
            return out.copy_from_slice(&Doubles::values(&self.doubles[sum])[..out.len()]);
        };
        for (out, &bits) in out.iter_mut().zip(Line::words(&**singles)) {
            *out = f32::from_bits(bits).into();
        }
    }

    /// Adds a tree's own values. Each row picks a position in `leaves`.
    #[inline(never)]
    pub fn add_vectors(&mut self, forest: &Forest, tree: &Tree, leaves: &[u32], picks: &[u32]) {
        let mut reached: [&[f64]; BLOCK_ROWS] = [&[]; BLOCK_ROWS];
        for (reached, &pick) in reached.iter_mut().zip(picks) {
            *reached = tree.leaf_values(leaves[pick as usize] as usize);
        }
        let precision = forest.sums()[tree.sum()].precision;
        for (part, totals) in self.doubles[tree.sum()..][..tree.width()].iter_mut().enumerate() {
            for (total, values) in
                Doubles::values_mut(totals).iter_mut().zip(&reached[..picks.len()])
            {
                *total = precision.round(*total + values[part]);
            }
        }
    }
}

#[inline(never)]
pub fn add_picked<T: Term>(values: &[T], picks: &[u32], totals: &mut [T]) {
    for (total, &pick) in totals.iter_mut().zip(picks) {
        *total = total.plus(values[pick as usize]);
    }
}

/// Small trees of one sum whose leaves are found, but not yet added.
#[derive(Debug)]
pub struct Queue<T> {
    picks: [Bytes; QUEUED_TREES],
    values: [[T; BYTE_LEAVES]; QUEUED_TREES],
    count: usize,
}

impl<T: Term> Default for Queue<T> {
    fn default() -> Self {
        Self {
            picks: Default::default(),
            values: [[T::default(); BYTE_LEAVES]; QUEUED_TREES],
            count: 0,
        }
    }
}

impl<T: Term> Queue<T> {
    /// Queues a tree. With `is_last`, or once the queue is full, all that wait are added.
    #[inline(always)]
    pub fn push(
        &mut self,
        picks: &Bytes,
        values: impl Iterator<Item = T>,
        is_last: bool,
        totals: &mut [T],
    ) {
        self.picks[self.count] = *picks;
        for (to, value) in self.values[self.count].iter_mut().zip(values) {
            *to = value;
        }
        self.count += 1;
        let totals = &mut totals.as_chunks_mut().0[0];
        if self.count == QUEUED_TREES {
            add_trees(&self.picks, &self.values, totals);
        } else if is_last {
            for (picks, values) in self.picks.iter().zip(&self.values).take(self.count) {
                add_trees(std::array::from_ref(picks), std::array::from_ref(values), totals);
            }
        } else {
            return;
        }
        self.count = 0;
    }
}

#[inline(never)]
fn add_trees<T: Term, const TREES: usize>(
    picks: &[Bytes; TREES],
    values: &[[T; BYTE_LEAVES]; TREES],
    totals: &mut [T; BLOCK_ROWS],
) {
    const QUARTER: usize = BLOCK_ROWS / 4;
    for row in 0..QUARTER {
        let mut four: [T; 4] = std::array::from_fn(|place| totals[row + place * QUARTER]);
        for (picks, values) in picks.iter().zip(values) {
            let bytes = Line::words(picks)[row].to_le_bytes();
            for (total, pick) in four.iter_mut().zip(bytes) {
                *total = total.plus(values[usize::from(pick)]);
            }
        }
        for (place, total) in four.into_iter().enumerate() {
            totals[row + place * QUARTER] = total;
        }
    }
}
