//! Straight lines through points, each in the order of its trainer's own operations.

use super::kernel::Data;
use crate::lane::{NULL, Precision};

kernels! { CURVES:
    /// NumPy's `interp`. Of several points at the value, the last counts.
    INTERPOLATE = each!(points: Points, |x| if x.is_nan() { x } else { points.height(x) });
    /// The curve of H2O's isotonic calibration.
    ISOTONIC = each!(points: Points, |x| points.height_in_h2o(x));
    /// The share of the training values that lie below, as scikit-learn's `QuantileTransformer` has it.
    SHARE_BELOW = each!(shares: Shares, |x| if x.is_nan() { x } else { shares.of(x) }).increasing();
}

/// Points that are sorted by their first part. The curve through them is level beyond its ends.
#[derive(Clone, Debug)]
pub struct Points(pub Vec<(f64, f64)>);

impl Points {
    fn height(&self, x: f64) -> f64 {
        let (reached, ahead) = self.0.split_at(self.0.partition_point(|point| point.0 <= x));
        match (reached.last(), ahead.first()) {
            (Some(low), Some(high)) if low.0 != x => {
                (high.1 - low.1) / (high.0 - low.0) * (x - low.0) + low.1
            }
            (low, high) => low.or(high).map_or(NULL, |point| point.1),
        }
    }

    fn height_in_h2o(&self, x: f64) -> f64 {
        // The curve can jump at a probability that calibration met. Java's `exp` may differ from ours
        // in the last bit, which must not decide the side.
        let is_at = |point: &(f64, f64)| (point.0 - x).abs() <= 2.0 * f64::EPSILON * x;
        let (below, above) = self.0.split_at(self.0.partition_point(|point| point.0 < x));
        match (below.last(), above.first()) {
            _ if x.is_nan() => x,
            (_, Some(point)) if is_at(point) => self.height_at_point(point.0),
            (Some(low), Some(high)) if !is_at(low) => {
                low.1 + (high.1 - low.1) / (high.0 - low.0) * (x - low.0)
            }
            (low, high) => low.or(high).map_or(NULL, |point| self.height_at_point(point.0)),
        }
    }

    /// Of several points at `x`, H2O takes the one that a bisection meets first.
    fn height_at_point(&self, x: f64) -> f64 {
        let mut points = &self.0[..];
        while !points.is_empty() {
            let middle = (points.len() - 1) / 2;
            match points[middle] {
                (at, height) if at == x => return height,
                (at, _) if at < x => points = &points[middle + 1..],
                _ => points = &points[..middle],
            }
        }
        NULL
    }
}

/// The quantiles of a column.
#[derive(Clone, Debug)]
pub struct Shares {
    /// Quantiles with their shares, and the same negated and reversed. The mean of both curves
    /// gives a value that several quantiles have the middle of their shares.
    curves: [Points; 2],
    /// A value that is nearer than this to an end counts as that end.
    near: f64,
    precision: Precision,
}

impl Shares {
    /// `points` holds each quantile with its share, and must not be empty.
    pub fn new(points: Vec<(f64, f64)>, near: f64, precision: Precision) -> Self {
        let mirrored = points.iter().rev().map(|&(value, share)| (-value, -share)).collect();
        Self { curves: [points, mirrored].map(Points), near: precision.round(near), precision }
    }

    fn of(&self, x: f64) -> f64 {
        let [forward, backward] = &self.curves;
        let (low, high) = (forward.0[0].0, -backward.0[0].0);
        let is_at = |end: f64, is_past: bool| if self.near == 0.0 { x == end } else { is_past };
        match (self.precision.round(x - self.near), self.precision.round(x + self.near)) {
            (below, _) if is_at(low, below < low) => 0.0,
            (_, above) if is_at(high, above > high) => 1.0,
            _ => 0.5 * (forward.height(x) - backward.height(-x)),
        }
    }
}

impl Data for Points {
    fn size(&self) -> usize {
        2 * self.0.len()
    }
}

impl Data for Shares {
    fn size(&self) -> usize {
        2 * self.curves[0].size()
    }
}
