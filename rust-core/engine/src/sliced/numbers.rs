//! Converts a numeric column into bitmasks of rows, from which any split on it can be evaluated.
//!
//! A row's *rank* is the number of thresholds below its value, or 0 if the value is missing. One
//! bitmask per threshold would not fit in cache. So we write the rank as two digits, high and low,
//! and keep a bitmask of the rows with "digit >= d" for each value d of each digit.
//!
//! For example, in base 16, rank >= 0x25 means high >= 2 and either high >= 3 or low >= 5. That
//! takes three bitmasks.

use super::planes::{self, BITS, Numbers, ONES};
use crate::simd::{Lanes, Line, Question, WORDS, look_up, table_of};

/// The number of initial search steps that choose among at most eight thresholds.
const SHORT_STEPS: usize = 4;

/// The thresholds of one slot.
#[derive(Debug)]
pub struct Ladder {
    pub slot: usize,
    thresholds: Box<[f64]>,
    /// For each step of a binary search, the thresholds that it may meet, rounded to float32.
    steps: Box<[Box<[Line]>]>,
    /// Whether values on both sides of a threshold round to the same float32.
    has_ties: bool,
    /// Whether some split sends missing values right. Those read a second copy of the high digit.
    lifts_missing: bool,
    first_plane: usize,
}

impl Ladder {
    /// No threshold may be NaN.
    pub fn new(slot: usize, mut thresholds: Vec<f64>, lifts_missing: bool, at: usize) -> Self {
        thresholds.sort_unstable_by(f64::total_cmp);
        thresholds.dedup();
        let bits = thresholds.len().ilog2() + 1;
        let key = |rank: usize| thresholds.get(rank).map_or(f32::INFINITY, |&it| it as f32);
        let step = |step: u32| {
            let middle = |path: usize| ((2 * path + 1) << (bits - 1 - step)) - 1;
            table_of((0..1 << step).map(|path| key(middle(path)).to_bits()))
        };
        let steps = (0..bits).map(step).collect();
        let has_ties =
            thresholds.iter().any(|&it| it < f64::INFINITY && it.next_up() as f32 == it as f32);
        Self {
            slot,
            thresholds: thresholds.into(),
            steps,
            has_ties,
            lifts_missing,
            first_plane: at,
        }
    }

    pub fn bytes(&self) -> usize {
        let steps = self.steps.iter().map(|step| size_of_val(step) + size_of_val(&**step));
        size_of::<Self>() + size_of_val(&*self.thresholds) + steps.sum::<usize>()
    }

    #[inline(always)]
    fn low_bits(&self) -> usize {
        self.steps.len().div_ceil(2)
    }

    /// The planes of the high digit. The last one is empty.
    #[inline(always)]
    fn high_planes(&self) -> usize {
        (self.thresholds.len() >> self.low_bits()) + 2
    }

    #[inline(always)]
    pub fn plane_count(&self) -> usize {
        (1 << self.low_bits()) + self.high_planes() * (1 + usize::from(self.lifts_missing))
    }

    /// The bitmasks that select the rows above one of the thresholds.
    pub fn above(&self, threshold: f64, with_missing: bool) -> Question {
        let rank = self.rank(threshold) + 1;
        let copy = if with_missing { self.high_planes() } else { 0 };
        let high = (1 << self.low_bits()) + copy + (rank >> self.low_bits());
        let low = rank % (1 << self.low_bits());
        Question { high: self.first_plane + high, low: self.first_plane + low }
    }

    fn rank(&self, value: f64) -> usize {
        self.thresholds.partition_point(|&threshold| threshold < value)
    }

    /// Writes this column's planes, and meanwhile prefetches the column `ahead`.
    #[inline(always)]
    pub fn write_planes<L: Lanes>(
        &self,
        lanes: L,
        column: &[f64],
        ahead: &[f64],
        [keys, ranks, met]: &mut [Numbers; 3],
        planes: &mut [Line],
    ) {
        let keys = &mut keys[..column.len().div_ceil(WORDS)];
        let missing = narrow(lanes, column, keys);
        if self.has_ties {
            let ties = self.search::<true>(lanes, keys, [ranks, met], ahead);
            self.break_ties(ties, column, Line::words_mut(ranks));
        } else {
            self.search::<false>(lanes, keys, [ranks, met], ahead);
        }
        let mut bits = [lanes.splat(0); BITS];
        for (byte, bits) in
            bits.as_chunks_mut().0[..self.steps.len().div_ceil(8)].iter_mut().enumerate()
        {
            *bits = planes::of_byte(lanes, ranks, 8 * byte as u32);
        }
        let (low_bits, high_bits) = bits[..self.steps.len()].split_at(self.low_bits());
        let own = &mut planes[self.first_plane..][..self.plane_count()];
        let (low, high) = own.split_at_mut(1 << self.low_bits());
        let (high, lifted) = high.split_at_mut(self.high_planes());
        let last = high.len() - 1;
        at_least(lanes, low_bits, low);
        at_least(lanes, high_bits, &mut high[..last]);
        high[last] = Line::default();
        for (lifted, high) in lifted.iter_mut().zip(&*high) {
            *lifted = lanes.store(lanes.or(lanes.load(*high), missing));
        }
    }

    /// Ranks the keys among the float32 thresholds. With `TIES`, also finds the keys that equal
    /// one.
    #[inline(always)]
    fn search<const TIES: bool>(
        &self,
        lanes: impl Lanes,
        keys: &[Line],
        [ranks, met]: [&mut Numbers; 2],
        ahead: &[f64],
    ) -> Ties {
        let mut ties = Ties::default();
        let (short, long) = self.steps.split_at(self.steps.len().min(SHORT_STEPS));
        let mut tables = [Line::default(); SHORT_STEPS];
        for (table, step) in tables.iter_mut().zip(short) {
            *table = step[0];
        }
        for (line, (key, rank)) in keys.iter().zip(&mut *ranks).enumerate() {
            let (key, mut path) = (lanes.load(*key), lanes.splat(0));
            for (step, table) in tables.iter().enumerate() {
                if step < short.len() {
                    let met = lanes.pick::<8>(std::slice::from_ref(table), path);
                    path = turn::<TIES, _>(lanes, path, met, key, line, &mut ties);
                }
            }
            *rank = lanes.store(path);
            if let Some(values) = ahead.as_chunks::<WORDS>().0.get(line) {
                lanes.prefetch(&values[0]);
                lanes.prefetch(&values[WORDS / 2]);
            }
        }
        for step in long {
            look_up(lanes, step, &ranks[..keys.len()], met);
            for (line, ((key, met), path)) in keys.iter().zip(&*met).zip(&mut *ranks).enumerate() {
                let (key, met) = (lanes.load(*key), lanes.load(*met));
                *path = lanes.store(turn::<TIES, _>(
                    lanes,
                    lanes.load(*path),
                    met,
                    key,
                    line,
                    &mut ties,
                ));
            }
        }
        ties
    }

    /// Ranks the rows again in float64 whose float32 value equals a threshold.
    #[inline(always)]
    fn break_ties(&self, Ties { mut lines, mut rows }: Ties, column: &[f64], ranks: &mut [u32]) {
        while lines != 0 {
            let line = lines.trailing_zeros() as usize;
            lines &= lines - 1;
            while rows[line] != 0 {
                let row = line * WORDS + rows[line].trailing_zeros() as usize;
                rows[line] &= rows[line] - 1;
                ranks[row] = self.rank(column[row]) as u32;
            }
        }
    }
}

/// A bit for each line that has a tie, and for each such row.
#[derive(Default)]
struct Ties {
    lines: u32,
    rows: [u16; BITS],
}

/// Rounds the column to float32, padded with NaN, and gives the plane of its missing values.
#[inline(always)]
fn narrow<L: Lanes>(lanes: L, column: &[f64], keys: &mut [Line]) -> L::Words {
    let (whole, rest) = column.as_chunks();
    for (key, values) in keys.iter_mut().zip(whole) {
        *key = lanes.store(lanes.narrow(values));
    }
    if !rest.is_empty() {
        let mut values = [f64::NAN; WORDS];
        values[..rest.len()].copy_from_slice(rest);
        keys[whole.len()] = lanes.store(lanes.narrow(&values));
    }
    let mut missing = lanes.splat(0);
    for key in keys.iter().rev() {
        // The addition carries into the top bit only for a NaN, whose bits exceed infinity's.
        let magnitude = lanes.and(lanes.load(*key), lanes.splat(u32::MAX >> 1));
        let is_nan = lanes.shift_right(lanes.add(magnitude, lanes.splat((1 << 23) - 1)), 31);
        missing = lanes.or(lanes.add(missing, missing), is_nan);
    }
    missing
}

/// Appends a bit to each path: whether the key is above the threshold that it met.
#[inline(always)]
fn turn<const TIES: bool, L: Lanes>(
    lanes: L,
    path: L::Words,
    met: L::Words,
    key: L::Words,
    line: usize,
    ties: &mut Ties,
) -> L::Words {
    if TIES && lanes.equal(met, key) != 0 {
        ties.lines |= 1 << line;
        ties.rows[line] |= lanes.equal(met, key);
    }
    lanes.count_less(lanes.add(path, path), met, key)
}

/// Sets plane `d` to the rows whose digit is at least `d`. `bits` has one plane per bit of the
/// digit.
#[inline(always)]
fn at_least<L: Lanes>(lanes: L, bits: &[L::Words], planes: &mut [Line]) {
    planes[0] = ONES;
    for (place, &bit) in bits.iter().enumerate() {
        let (without, with) = planes.split_at_mut(1 << place);
        for (with, without) in with.iter_mut().zip(&*without) {
            *with = lanes.store(lanes.and(lanes.load(*without), bit));
        }
        for without in without {
            *without = lanes.store(lanes.or(lanes.load(*without), bit));
        }
    }
}
