//! Functions of one value, of which preparation is mostly made.

use std::f64::consts::{PI, SQRT_2};

use super::{Precision, Shares};

/// A function of one value, in float64. Unless it says otherwise, a missing value stays missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Map {
    /// Adds a constant.
    Add(f64),
    /// Multiplies by a constant.
    Multiply(f64),
    /// Divides by a constant.
    Divide(f64),
    /// Rounds to float32. After one operation on two float32, that is float32 arithmetic.
    ToSingle,
    /// Rounds to float16.
    ToHalf,
    /// Keeps the low bits of a whole number, as an integer that overflows does.
    Wrap {
        /// The width of the integer, which is at most 32.
        bits: u8,
        /// Whether it has a sign.
        is_signed: bool,
    },
    /// The share of the training values that lie below.
    Shares(Box<Shares>),
    /// Raises to at least the first bound, and lowers to at most the second.
    Clamp(f64, f64),
    /// Replaces a missing value by this.
    Fill(f64),
    /// 1 for a missing value, else 0.
    IsMissing,
    /// Replaces the first number by the second, which may be NaN.
    Replace(f64, f64),
    /// The number of these sorted edges that the value has reached.
    Bucket(Vec<f64>),
    /// A number for each position, such as an ordinal or target code.
    Table {
        /// The numbers of the first positions.
        values: Vec<f64>,
        /// That of every later position, and so of an unseen level.
        beyond: f64,
        /// That of a missing value.
        missing: f64,
    },
    /// 1 for this position and 0 for any other: one column of a one-hot code.
    Indicator {
        /// The position.
        position: usize,
        /// The number for a missing value.
        missing: f64,
    },
    /// Truncates to a position below this count. Any other number becomes the count.
    Code(usize),
    /// Straight lines through points that are sorted by their first part, and level beyond them.
    /// Of several points at the value, the last counts.
    Curve(Vec<(f64, f64)>),
    /// Raises to a constant power.
    Power(f64),
    /// `exp(x)`.
    Exp,
    /// `exp(x) - 1`.
    Expm1,
    /// The natural logarithm.
    Log,
    /// `log(1 + x)`.
    Log1p,
    /// The logarithm to base 2.
    Log2,
    /// The logarithm to base 10.
    Log10,
    /// The cube root.
    Cbrt,
    /// The magnitude.
    Abs,
    /// The hyperbolic tangent.
    Tanh,
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
    /// The next whole number that is not above.
    Floor,
    /// The next whole number towards zero.
    Truncate,
    /// The nearest whole number; of two, the even one.
    Round,
    /// Box and Cox's power transform, with its exponent.
    BoxCox(f64),
    /// Yeo and Johnson's power transform, with its exponent.
    YeoJohnson {
        /// The exponent.
        power: f64,
        /// Whether it is computed with `pow`, instead of `expm1` and `log1p`.
        by_pow: bool,
        /// Each operation is rounded to this.
        precision: Precision,
    },
    /// The inverse of [`Map::YeoJohnson`].
    UndoYeoJohnson(f64),
    /// The share of the standard normal distribution that lies below the value.
    NormalShare,
    /// The inverse of [`Map::NormalShare`].
    NormalQuantile,
}

impl Map {
    /// The result for one value.
    #[inline(always)]
    pub fn of(&self, x: f64) -> f64 {
        match *self {
            Self::Add(term) => x + term,
            Self::Multiply(factor) => x * factor,
            Self::Divide(divisor) => x / divisor,
            Self::ToSingle => f64::from(x as f32),
            Self::Fill(value) if x.is_nan() => value,
            Self::Replace(from, to) if x == from => to,
            Self::Fill(_) | Self::Replace(..) => x,
            _ => self.of_uncommon(x),
        }
    }

    fn of_uncommon(&self, x: f64) -> f64 {
        match *self {
            Self::IsMissing => x.is_nan().into(),
            Self::Table { missing, .. } | Self::Indicator { missing, .. } if x.is_nan() => missing,
            _ if x.is_nan() => x,
            Self::Clamp(low, high) => x.max(low).min(high),
            Self::Bucket(ref edges) => edges.partition_point(|&edge| edge <= x) as f64,
            Self::Table { ref values, beyond, .. } => *values.get(x as usize).unwrap_or(&beyond),
            Self::Indicator { position, .. } => (x == position as f64).into(),
            Self::Code(count) if x > -1.0 && x < count as f64 => x.trunc().abs(),
            Self::Code(count) => count as f64,
            Self::Curve(ref points) => on_curve(points, x),
            Self::Power(0.5) => x.sqrt(),
            Self::Power(2.0) => x * x,
            Self::Power(-1.0) => 1.0 / x,
            Self::Power(exponent) => libm::pow(x, exponent),
            Self::Exp => libm::exp(x),
            Self::Expm1 => libm::expm1(x),
            Self::Log => libm::log(x),
            Self::Log1p => libm::log1p(x),
            Self::Log2 => libm::log2(x),
            Self::Log10 => libm::log10(x),
            Self::Cbrt => libm::cbrt(x),
            Self::Abs => x.abs(),
            Self::Tanh => libm::tanh(x),
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Floor => x.floor(),
            Self::Truncate => x.trunc(),
            Self::Round => x.round_ties_even(),
            Self::BoxCox(power) => bent(libm::log(x), power),
            Self::YeoJohnson { power, by_pow, precision } => {
                let round = |x| precision.round(x);
                let (size, power) = (x.abs(), round(if x >= 0.0 { power } else { 2.0 - power }));
                let log = round(libm::log1p(size));
                let grown = match by_pow {
                    _ if power.abs() < f64::EPSILON => return log.copysign(x),
                    true => round(libm::pow(round(size + 1.0), power)) - 1.0,
                    false => libm::expm1(round(power * log)),
                };
                round(round(grown) / power) * if x >= 0.0 { 1.0 } else { -1.0 }
            }
            Self::ToHalf => {
                let step = libm::ldexp(1.0, libm::ilogb(x).clamp(-14, 16) - 10);
                let rounded = (x / step).round_ties_even() * step;
                if rounded.abs() > 65504.0 { f64::INFINITY.copysign(x) } else { rounded }
            }
            Self::Wrap { bits, is_signed } => {
                let size = libm::ldexp(1.0, bits.into());
                let lowest = if is_signed { -size / 2.0 } else { 0.0 };
                (x - lowest).rem_euclid(size) + lowest
            }
            Self::Shares(ref shares) => shares.of(x),
            Self::UndoYeoJohnson(power) if x >= 0.0 => libm::expm1(unbent(x, power)),
            Self::UndoYeoJohnson(power) => -libm::expm1(unbent(-x, 2.0 - power)),
            Self::NormalShare => normal_share(x),
            Self::NormalQuantile if x > 0.5 => -lower_quantile(1.0 - x),
            Self::NormalQuantile => lower_quantile(x),
            _ => self.of(x),
        }
    }

    /// Replaces each value by its result. The usual maps get a loop of their own, which vectorizes.
    pub(super) fn apply(&self, values: &mut [f64]) {
        #[inline(always)]
        fn each(values: &mut [f64], map: &Map) {
            values.iter_mut().for_each(|x| *x = map.of(*x));
        }
        match *self {
            Self::Add(term) => each(values, &Self::Add(term)),
            Self::Multiply(factor) => each(values, &Self::Multiply(factor)),
            Self::Divide(divisor) => each(values, &Self::Divide(divisor)),
            Self::Fill(value) => each(values, &Self::Fill(value)),
            Self::Replace(from, to) => each(values, &Self::Replace(from, to)),
            Self::ToSingle => each(values, &Self::ToSingle),
            _ => values.iter_mut().for_each(|x| *x = self.of_uncommon(*x)),
        }
    }

    /// Whether, in floating point, every number gives a number and no larger one a smaller result.
    pub(super) fn keeps_order(&self) -> bool {
        match *self {
            Self::Add(term) => term.is_finite(),
            Self::Multiply(by) | Self::Divide(by) => by.is_finite() && by > 0.0,
            Self::Bucket(ref edges) => edges.is_sorted(),
            Self::ToSingle | Self::Clamp(..) | Self::Fill(_) | Self::IsMissing => true,
            Self::Floor | Self::Truncate | Self::Round | Self::ToHalf => true,
            _ => false,
        }
    }

    /// The numbers that it holds.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Bucket(values) | Self::Table { values, .. } => values.len(),
            Self::Curve(points) => 2 * points.len(),
            Self::Shares(shares) => shares.size(),
            _ => 1,
        }
    }
}

pub(super) fn on_curve(points: &[(f64, f64)], x: f64) -> f64 {
    let (reached, ahead) = points.split_at(points.partition_point(|point| point.0 <= x));
    match (reached.last(), ahead.first()) {
        (Some(low), Some(high)) if low.0 != x => {
            (high.1 - low.1) / (high.0 - low.0) * (x - low.0) + low.1
        }
        (low, high) => low.or(high).map_or(f64::NAN, |point| point.1),
    }
}

/// `(y^power - 1) / power`, given `log(y)`.
fn bent(log: f64, power: f64) -> f64 {
    if power.abs() < f64::EPSILON { log } else { libm::expm1(power * log) / power }
}

fn unbent(x: f64, power: f64) -> f64 {
    if power.abs() < f64::EPSILON { x } else { libm::log1p(x * power) / power }
}

fn normal_share(x: f64) -> f64 {
    libm::erfc(-x / SQRT_2) / 2.0
}

/// Solves for a share of at most one half, by Halley's method.
fn lower_quantile(share: f64) -> f64 {
    if share <= 0.0 {
        return if share == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    }
    let tail = (-2.0 * libm::log(2.0 * share)).sqrt();
    (0..6).fold(-tail * tail / (tail + 0.8), |x, _| {
        let step = (normal_share(x) - share) * (2.0 * PI).sqrt() * libm::exp(x * x / 2.0);
        x - step / (1.0 + x * step / 2.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_normal_quantile_undoes_the_share_far_into_the_tail() {
        for x in [-7.5, -5.2, -3.0, -1.0, -0.01, 0.0, 0.7, 2.5] {
            let back = Map::NormalQuantile.of(Map::NormalShare.of(x));
            assert!((back - x).abs() < 1e-13, "{x} came back as {back}");
        }
    }
}
