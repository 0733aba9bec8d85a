//! Checks that make a row fail if the original pipeline would raise an error on it.

use std::sync::Arc;

/// What a step does with a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// It accepts it.
    Taken,
    /// It raises an error, but `null=missing` can still score the row, because the trees have a
    /// branch for missing values.
    Optional,
    /// It raises an error, and no score can be computed.
    Refused,
    /// It drops the row. The result is then NULL, whatever else is wrong with the row.
    Dropped,
}

/// Which option decides what happens to a row that fails a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Concern {
    /// `invalid`. It can make the result NULL, but cannot let the row go on.
    Invalid,
    /// `null`. By default the row fails, and the graph must have an answer for `null=missing`.
    Null,
    /// `unseen`, in the same way.
    Unseen,
    /// `unseen`, where the step has a rule of its own. By default the row goes on.
    UnseenByRule,
}

/// What one value must hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The lowest and the highest number that it may be.
    pub range: [f64; 2],
    /// Whether it may be missing.
    pub gap: Gap,
    /// Which option governs a failure.
    pub concern: Concern,
    /// The step that asks for this, as its user knows it.
    pub step: Arc<str>,
    /// What a message says after the names of the features, in place of the usual words.
    pub message: Option<Arc<str>>,
}

impl Check {
    /// Every number but the two infinities.
    pub const FINITE: [f64; 2] = [f64::MIN, f64::MAX];
    /// Every number that a finite float32 can stand for.
    pub const SINGLE: [f64; 2] = [f32::MIN as f64, f32::MAX as f64];
    /// Every number.
    pub const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    /// True.
    pub const TRUE: [f64; 2] = [1.0; 2];

    /// A check that the option `invalid` governs.
    pub fn new(range: [f64; 2], gap: Gap, step: impl Into<Arc<str>>) -> Self {
        Self { range, gap, concern: Concern::Invalid, step: step.into(), message: None }
    }

    /// Whether a lane fails.
    #[inline]
    pub fn fails(&self, x: f64) -> bool {
        (x < self.range[0]) | (x > self.range[1]) | (x.is_nan() & (self.gap != Gap::Taken))
    }
}
