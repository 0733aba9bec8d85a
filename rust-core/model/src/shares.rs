//! The curve of scikit-learn's `QuantileTransformer`, in the order of its own operations.

use super::Precision;
use super::map::on_curve;

/// Maps a value to the share of the training values that lie below it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shares {
    /// Quantiles with their shares, and the same negated and reversed. The mean of both curves
    /// gives a value that several quantiles have the middle of their shares.
    curves: [Vec<(f64, f64)>; 2],
    /// A value that is nearer than this to an end counts as that end.
    near: f64,
    precision: Precision,
}

impl Shares {
    /// `points` must not be empty.
    pub fn new(points: Vec<(f64, f64)>, near: f64, precision: Precision) -> Self {
        let mirrored = points.iter().rev().map(|&(value, share)| (-value, -share)).collect();
        Self { curves: [points, mirrored], near: precision.round(near), precision }
    }

    pub(super) fn of(&self, x: f64) -> f64 {
        let [forward, backward] = &self.curves;
        let (low, high) = (forward[0].0, -backward[0].0);
        let is_at = |end: f64, is_past: bool| if self.near == 0.0 { x == end } else { is_past };
        match (self.precision.round(x - self.near), self.precision.round(x + self.near)) {
            (below, _) if is_at(low, below < low) => 0.0,
            (_, above) if is_at(high, above > high) => 1.0,
            _ => 0.5 * (on_curve(forward, x) - on_curve(backward, -x)),
        }
    }

    pub(super) fn size(&self) -> usize {
        4 * self.curves[0].len()
    }
}
