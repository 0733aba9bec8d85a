//! What a forest's file says about how the forest was trained.

use crate::lane::Precision;
use crate::schema::binary_digits;

/// How the training library's own prediction treats the best round of early stopping.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stopping {
    /// It stops there.
    #[default]
    AtBest,
    /// It uses all rounds.
    Ignored,
    /// The first of these two interfaces stops there, the second does not, and both write this file.
    InDoubt([&'static str; 2]),
}

/// The boosting rounds of a forest.
#[derive(Clone, Copy, Debug)]
pub struct Rounds {
    /// Those that count.
    pub count: usize,
    /// Those in the file.
    pub stored: usize,
    /// Those up to and including the best one, if the file marks it.
    pub best: Option<usize>,
    /// What the trainer makes of the best one.
    pub stopping: Stopping,
    /// Whether the output is fitted to the whole forest, so that a part of it means nothing.
    pub are_all_needed: bool,
    /// The leading ones whose node weights are in proportion to counts of rows. After them some rows
    /// weigh more than others, as under class weights or a loss whose second derivative varies.
    pub counting: usize,
}

impl Default for Rounds {
    fn default() -> Self {
        let (stopping, counting) = (Stopping::AtBest, usize::MAX);
        Self { count: 0, stored: 0, best: None, stopping, are_all_needed: false, counting }
    }
}

/// Where a trainer puts its thresholds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cuts {
    /// That is not known, or the thresholds have been moved since.
    #[default]
    Unknown,
    /// On a training value, which goes right.
    BelowValues,
    /// On a training value, which goes left, or halfway between two.
    AboveValues,
    /// Halfway between two training values.
    Midpoints,
    /// On the float32 nearest to such a midpoint, which goes right.
    BelowMidpoints,
    /// On the float32 nearest to such a midpoint, which goes left.
    AboveMidpoints,
}

impl Cuts {
    /// If a threshold among whole numbers lies on or halfway between float32 values, the binary digits
    /// by which that is unlikely to be chance. They are 0 below 2^24, where every such threshold does.
    pub fn odds_of_single(self, threshold: f64) -> Option<u32> {
        let whole_digits = (libm::ilogb(threshold.abs().max(1.0)) + 1) as u32;
        // A training value may well be a multiple of 100.
        let round = if self == Self::AboveValues { 3 } else { 0 };
        let fits = binary_digits(threshold) <= f32::MANTISSA_DIGITS + 1;
        fits.then(|| whole_digits.saturating_sub(f32::MANTISSA_DIGITS + round))
    }
}

/// What a feature's splits show of its zeros, to a trainer that takes absent entries for missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Zeros {
    /// Nothing.
    #[default]
    Unknown,
    /// Training had zeros as numbers.
    Present,
    /// It was 1 or missing, as a column of a sparse one-hot matrix is.
    Absent,
    /// It had positive and missing values, and there is no sign of a zero.
    Doubtful,
}

/// How a trainer applies an offset that its file does not mention.
#[derive(Clone, Copy, Debug)]
pub struct OffsetRule {
    /// The offset is rounded to this.
    pub precision: Precision,
    /// Whether it takes the place of the sum's start, instead of adding to it.
    pub replaces_start: bool,
}

/// How a forest's trainer saw its data. No engine needs this.
#[derive(Clone, Debug, Default)]
pub struct Training {
    /// The precision in which it compares a value with a threshold.
    pub precision: Precision,
    /// Where it puts its thresholds.
    pub cuts: Cuts,
    /// Whether an absent entry of a sparse matrix is missing to it, instead of 0.
    pub absent_is_missing: bool,
    /// Whether it was given a table with names and types, and so no sparse matrix.
    pub saw_table: bool,
    /// Whether steps of a pipeline come before it, which may have made a sparse matrix dense.
    pub follows_steps: bool,
    /// What the splits show of the zeros of each of the first slots.
    pub zeros: Vec<Zeros>,
    /// Whether its explanations of `1 - sum` deal the 1 out evenly to the bias and the columns in use.
    pub deals_out_shift: bool,
}
