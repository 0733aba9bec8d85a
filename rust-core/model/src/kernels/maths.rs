//! The functions of a maths library. `libm` stands in for the platform's, so that every host gives
//! the same bits.

use std::f64::consts::{PI, SQRT_2};

use super::kernel::{Data, Shape};
use crate::lane::{Precision, Type};

kernels! { MATHS:
    /// Raises to a power.
    POWER = each!(|x, exponent| if x.is_nan() { x } else { libm::pow(x, exponent) })
        .inexact()
        .shaped(|site| match site.constants[1] {
            Some(exponent) if exponent > 0.0 && exponent % 2.0 != 0.0 => Shape::Increasing,
            _ => Shape::Other,
        });
    /// `exp(x)`.
    EXP = each!(|x| libm::exp(x)).inexact().increasing();
    /// `exp(x) - 1`.
    EXPM1 = each!(|x| libm::expm1(x)).inexact().increasing();
    /// The natural logarithm.
    LOG = each!(|x| libm::log(x)).inexact().increasing();
    /// `log(1 + x)`.
    LOG1P = each!(|x| libm::log1p(x)).inexact().increasing();
    /// The logarithm to base 2.
    LOG2 = each!(|x| libm::log2(x)).inexact().increasing();
    /// The logarithm to base 10.
    LOG10 = each!(|x| libm::log10(x)).inexact().increasing();
    /// The cube root.
    CBRT = each!(|x| libm::cbrt(x)).inexact().increasing();
    /// The hyperbolic tangent.
    TANH = each!(|x| libm::tanh(x)).inexact().increasing();
    /// The sine.
    SIN = each!(|x| libm::sin(x)).inexact();
    /// The cosine.
    COS = each!(|x| libm::cos(x)).inexact();
    /// The tangent.
    TAN = each!(|x| libm::tan(x)).inexact();
    /// The inverse of the sine.
    ASIN = each!(|x| libm::asin(x)).inexact().increasing();
    /// The inverse of the cosine.
    ACOS = each!(|x| libm::acos(x)).inexact();
    /// The inverse of the tangent.
    ATAN = each!(|x| libm::atan(x)).inexact();
    /// The angle of a point, given its height first.
    ATAN2 = each!(|y, x| libm::atan2(y, x)).inexact();
    /// The distance of a point from the origin.
    HYPOT = each!(|x, y| libm::hypot(x, y)).inexact();
    /// The hyperbolic sine.
    SINH = each!(|x| libm::sinh(x)).inexact();
    /// The hyperbolic cosine.
    COSH = each!(|x| libm::cosh(x)).inexact();
    /// The inverse of the hyperbolic sine.
    ASINH = each!(|x| libm::asinh(x)).inexact().increasing();
    /// The error function.
    ERF = each!(|x| libm::erf(x)).inexact();
    /// `1 / (1 + exp(-x))`.
    SIGMOID = each!(|x| 1.0 / (1.0 + libm::exp(-x))).inexact().increasing();
    /// [`SIGMOID`], with each operation rounded to float32.
    SIGMOID_F32 = each!(|x| f64::from(1.0 / (1.0 + exp_single(-x as f32))))
        .gives(|_| Some(Type::F32))
        .inexact()
        .increasing();
    /// `log(x / (1 - x))`.
    LOGIT = each!(|x| libm::log(x / (1.0 - x))).inexact();
    /// `log(1 + exp(x))`.
    SOFTPLUS = each!(|x| libm::log1p(libm::exp(x))).inexact().increasing();
    /// Box and Cox's power transform. The second operand is its exponent.
    BOX_COX = each!(|x, power| bent(libm::log(x), power)).inexact().increasing();
    /// Yeo and Johnson's power transform. The second operand is its exponent.
    YEO_JOHNSON = each!(method: YeoJohnson, |x, power| method.of(x, power)).inexact().increasing();
    /// The inverse of [`YEO_JOHNSON`].
    UNDO_YEO_JOHNSON = each!(|x, power| match x >= 0.0 {
        true => libm::expm1(unbent(x, power)),
        false => -libm::expm1(unbent(-x, 2.0 - power)),
    })
    .inexact();
    /// The share of the standard normal distribution that lies below the value.
    NORMAL_SHARE = each!(|x| normal_share(x)).inexact().increasing();
    /// The inverse of [`NORMAL_SHARE`].
    NORMAL_QUANTILE = each!(|x| if x > 0.5 { -lower_quantile(1.0 - x) } else { lower_quantile(x) })
        .inexact()
        .increasing();
}

/// How [`YEO_JOHNSON`] is computed.
#[derive(Clone, Copy, Debug)]
pub struct YeoJohnson {
    /// Whether with `pow`, instead of `expm1` and `log1p`.
    pub by_pow: bool,
    /// Whether by the C library on every processor, as NumPy's `power` was in its older releases.
    pub is_scalar: bool,
    /// Each operation is rounded to this.
    pub precision: Precision,
}

impl Data for YeoJohnson {
    fn size(&self) -> usize {
        1
    }
}

impl YeoJohnson {
    fn of(self, x: f64, power: f64) -> f64 {
        let round = |x| self.precision.round(x);
        let (size, power) = (x.abs(), round(if x >= 0.0 { power } else { 2.0 - power }));
        let log = round(libm::log1p(size));
        let grown = match self.by_pow {
            _ if power.abs() < f64::EPSILON => return log.copysign(x),
            true => round(libm::pow(round(size + 1.0), power)) - 1.0,
            false => libm::expm1(round(power * log)),
        };
        round(round(grown) / power) * if x >= 0.0 { 1.0 } else { -1.0 }
    }
}

/// `exp` in float32, by the method of glibc and musl, whose last bit XGBoost's results have: a
/// power of two in steps of 1/32, times a cubic. A steep calibration magnifies that bit.
#[inline]
pub(super) fn exp_single(x: f32) -> f32 {
    const CUBIC: [f64; 3] =
        [0.055_503_615_593_415_35, 0.240_228_452_244_572_2, 0.693_147_180_691_620_3];
    let steps = f64::from(x).clamp(-110.0, 110.0) * (32.0 * std::f64::consts::LOG2_E);
    let whole = steps.round_ties_even();
    let rest = (steps - whole) / 32.0;
    let cubic = (CUBIC[0] * rest + CUBIC[1]) * (rest * rest) + (CUBIC[2] * rest + 1.0);
    (cubic * libm::exp2(whole / 32.0)) as f32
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
