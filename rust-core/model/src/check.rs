//! The rows for which a pipeline raises an error, instead of predicting.

use std::sync::Arc;

use super::{Derived, FeatureKind, Model, SlotBuffer};

/// What a step makes of a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// It takes one.
    Taken,
    /// It raises an error, but the option `null=missing` leads to an answer: a tree has a branch.
    Optional,
    /// It raises an error, and nothing could be computed.
    Refused,
    /// It drops the row, whose result is then NULL.
    Dropped,
}

/// What one slot must hold.
#[derive(Clone, Debug)]
pub struct Check {
    /// The slot.
    pub slot: usize,
    /// The lowest and the highest number that it may hold.
    pub range: [f64; 2],
    /// Whether it may be missing.
    pub gap: Gap,
    /// The step that asks for this, as its user knows it.
    pub step: Arc<str>,
}

impl Check {
    /// Every number but the two infinities.
    pub const FINITE: [f64; 2] = [f64::MIN, f64::MAX];
    /// Every number that a finite float32 can stand for.
    pub const SINGLE: [f64; 2] = [f32::MIN as f64, f32::MAX as f64];
    /// Every number.
    pub const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    #[inline]
    pub(super) fn fails(&self, x: f64) -> bool {
        (x < self.range[0]) | (x > self.range[1]) | (x.is_nan() & (self.gap != Gap::Taken))
    }
}

/// The checks of a model, with the derived values that only they read.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    pub(super) derived: Vec<Derived>,
    /// Each with some of the features that its slot is computed from.
    pub(super) checks: Vec<(Check, Vec<usize>)>,
}

/// A row that fails a check.
#[derive(Clone, Copy, Debug)]
pub struct Failure<'a> {
    /// The position of the row.
    pub row: usize,
    /// The step that would raise an error.
    pub step: &'a str,
    /// The value that it would be given.
    pub value: f64,
    /// Whether the step would drop the row instead.
    pub is_dropped: bool,
    /// Features that the value is computed from.
    pub features: &'a [usize],
}

impl Checks {
    /// Whether every row passes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.checks.is_empty()
    }

    /// Visits the failures of `rows` encoded rows, a check at a time.
    pub fn run<'a>(
        &'a self,
        rows: usize,
        inputs: &[f64],
        buffer: &mut SlotBuffer,
        mut visit: impl FnMut(Failure<'a>),
    ) {
        let is_plain = self.derived.is_empty();
        let slots = if is_plain { inputs } else { buffer.derive(&self.derived, rows, inputs) };
        for (check, features) in &self.checks {
            let column = &slots[check.slot * rows..][..rows];
            if column.iter().fold(false, |any, &x| any | check.fails(x)) {
                let failing = column.iter().enumerate().filter(|(_, x)| check.fails(**x));
                let (step, is_dropped) = (&*check.step, check.gap == Gap::Dropped);
                failing.for_each(|(row, &value)| {
                    visit(Failure { row, step, value, is_dropped, features })
                });
            }
        }
    }
}

impl Model {
    /// Makes a row an error if a numeric feature lies outside [`Check::SINGLE`], and is not the
    /// marker for missing.
    pub fn require_singles(&mut self) {
        let (schema, step) = (&mut self.schema, Arc::<str>::from(&*self.origin.algorithm));
        for (slot, feature) in schema.features.iter().enumerate() {
            if matches!(feature.kind, FeatureKind::Numeric) {
                let check =
                    Check { slot, range: Check::SINGLE, gap: Gap::Taken, step: step.clone() };
                schema.checks.checks.push((check, vec![slot]));
            }
        }
    }
}
