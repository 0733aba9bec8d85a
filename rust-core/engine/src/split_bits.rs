//! One table of bits that evaluates both numeric and categorical splits, so that a walk does not
//! have to branch on the kind of split.
//!
//! Each row gets a *cursor* into the table for each feature, and each split has an *offset*. The
//! row goes right if the bit at cursor + offset is set.
//!
//! - For a category, the cursor points to that category's row of bits, and the offset selects the
//!   split's column in it.
//! - All numeric features share one run of ones followed by zeros. The cursor is `bin` bits before
//!   the first zero, and the offset is the split's cut. So the bit is set if `bin > cut`.
//!
//! Each feature also has a second cursor, for numeric splits that send missing values right. It
//! differs from the first only for a missing value.

use foldhash::HashMap;

use super::bins::{Binner, Condition, Right};

/// A split packed into one word: the index of its cursor, and its offset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Probe(u32);

/// The finished table.
#[derive(Debug, Default)]
pub struct SplitBits {
    /// The low bits of a [`Probe`] that hold the offset.
    offset_bits: u32,
    ones: u32,
    /// For each feature, the cursor of bin 0, and the wrapping distance from one bin's to the next.
    origins: Box<[u32]>,
    strides: Box<[u32]>,
    bits: Box<[u32]>,
}

impl SplitBits {
    /// The number of cursors a row.
    #[inline(always)]
    pub fn cursor_count(&self) -> usize {
        2 * self.origins.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.bits) + 2 * size_of_val(&*self.origins)
    }

    #[inline(always)]
    pub fn place_cursors(&self, bins: &[u32], cursors: &mut [u32]) {
        let (first, second) = cursors.split_at_mut(self.origins.len());
        let steps = self.origins.iter().zip(&self.strides).zip(bins);
        for ((first, second), ((origin, stride), &bin)) in first.iter_mut().zip(second).zip(steps) {
            *first = origin.wrapping_add(bin.wrapping_mul(*stride));
            *second = if bin == 0 { 0 } else { *first };
        }
    }

    /// Whether a split goes right. Without `CATEGORIES` the split must be numeric.
    #[inline(always)]
    pub fn goes_right<const CATEGORIES: bool>(&self, probe: Probe, cursors: &[u32]) -> bool {
        self.is_set::<CATEGORIES>(self.bit_of(probe, cursors))
    }

    /// The position of a split's answer.
    #[inline(always)]
    pub fn bit_of(&self, probe: Probe, cursors: &[u32]) -> u32 {
        let offset = probe.0 & ((1 << self.offset_bits) - 1);
        cursors[(probe.0 >> self.offset_bits) as usize] + offset
    }

    #[inline(always)]
    pub fn is_set<const CATEGORIES: bool>(&self, bit: u32) -> bool {
        if CATEGORIES {
            self.bits[bit as usize / 32] >> (bit % 32) & 1 == 1
        } else {
            bit < self.ones
        }
    }
}

/// Collects the splits that the walks evaluate.
pub struct SplitBitsBuilder<'a> {
    binner: &'a Binner,
    offset_bits: u32,
    ones: usize,
    is_used: bool,
    offsets: HashMap<Condition<'a>, u32>,
    /// The number of distinct questions to each category.
    counts: Vec<u32>,
    category_bits: usize,
}

impl<'a> SplitBitsBuilder<'a> {
    pub fn new(binner: &'a Binner) -> Self {
        let numbers = (0..binner.width()).filter(|&place| !binner.is_category(place));
        let most_bins = numbers.map(|place| binner.bin_count(place)).max().unwrap_or(0);
        Self {
            binner,
            offset_bits: (2 * binner.width() as u32 + 1).leading_zeros(),
            ones: most_bins.next_multiple_of(32),
            is_used: false,
            offsets: HashMap::default(),
            counts: vec![0; binner.width()],
            category_bits: 0,
        }
    }

    /// The size that the table has reached.
    pub fn bytes(&self) -> usize {
        (2 * self.ones + self.category_bits).div_ceil(32) * 4 + 2 * size_of_val(&*self.counts)
    }

    /// The probe for a condition, unless its offset does not fit.
    pub fn add(&mut self, condition: Condition<'a>) -> Option<Probe> {
        let place = condition.place;
        let (cursor, offset) = match condition.right {
            Right::Above(cut) if condition.missing_left => (place, cut),
            Right::Above(cut) => (self.binner.width() + place, cut),
            Right::Outside(_) => {
                let offset = self.offsets.entry(condition).or_insert_with(|| {
                    self.category_bits += self.binner.bin_count(place);
                    self.counts[place] += 1;
                    self.counts[place] - 1
                });
                (place, *offset)
            }
        };
        self.is_used = true;
        (offset >> self.offset_bits == 0)
            .then(|| Probe((cursor as u32) << self.offset_bits | offset))
    }

    pub fn finish(self) -> SplitBits {
        if !self.is_used {
            return SplitBits::default();
        }
        let (mut origins, mut strides, mut end) = (Vec::new(), Vec::new(), 2 * self.ones);
        for (place, &count) in self.counts.iter().enumerate() {
            let is_category = self.binner.is_category(place);
            origins.push(if is_category { end } else { self.ones } as u32);
            strides.push(if is_category { count } else { 1_u32.wrapping_neg() });
            end += count as usize * self.binner.bin_count(place);
        }
        let mut bits = vec![0; end.div_ceil(32)];
        bits[..self.ones / 32].fill(u32::MAX);
        // In order, so that neighbouring questions write to the same cache lines.
        let mut conditions: Vec<_> = self.offsets.into_iter().collect();
        conditions.sort_unstable_by_key(|(condition, offset)| (condition.place, *offset));
        for (condition, offset) in conditions {
            for bin in 0..self.binner.bin_count(condition.place) as u32 {
                let bit = origins[condition.place] + bin * strides[condition.place] + offset;
                bits[bit as usize / 32] |= u32::from(condition.goes_right(bin)) << (bit % 32);
            }
        }
        SplitBits {
            offset_bits: self.offset_bits,
            ones: self.ones as u32,
            origins: origins.into(),
            strides: strides.into(),
            bits: bits.into(),
        }
    }
}
