//! Functions of float32 values, with the last bits that NumPy gives on a processor with AVX-512.
//!
//! NumPy approximates them by polynomials, which are off by up to three bits. A tree's threshold
//! is often such a result, so only the same polynomial sends every value down the trainer's branch.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use std::sync::LazyLock;

use super::maths::{CBRT, EXP, EXPM1, LOG, LOG1P, YeoJohnson};
use super::unary::Unary;
use crate::lane::Precision;

kernels! { SINGLES:
    /// NumPy's [`LOG`].
    NUMPY_LOG_F32 = each!(|x| log(x as f32).into()).inexact().increasing();
    /// NumPy's [`EXP`].
    NUMPY_EXP_F32 = each!(|x| exp(x as f32).into()).inexact().increasing();
    /// NumPy's [`LOG1P`].
    NUMPY_LOG1P_F32 = each!(|x| log1p(x as f32).into()).inexact().increasing();
    /// NumPy's [`EXPM1`].
    NUMPY_EXPM1_F32 = each!(|x| expm1(x as f32).into()).inexact().increasing();
    /// NumPy's [`CBRT`].
    NUMPY_CBRT_F32 = each!(|x| cbrt(x as f32).into()).inexact().increasing();
    /// SciPy's Yeo-Johnson transform, which it makes of NumPy's functions.
    SCIPY_YEO_JOHNSON_F32 = each!(|x, power| {
        yeo_johnson(x as f32, power, f32::EPSILON, |size, power| expm1(power * log1p(size)))
    })
    .inexact()
    .increasing();
    /// That of scikit-learn before 1.9, which uses NumPy's `power`.
    SKLEARN_YEO_JOHNSON_F32 = each!(|x, power| {
        yeo_johnson(x as f32, power, f64::EPSILON as f32, |size, power| pow(size + 1.0, power) - 1.0)
    })
    .inexact()
    .increasing();
}

/// The function of this file that stands for `map` on float32 values, if there is one.
pub fn with_numpy_bits(map: &Unary) -> Option<Unary> {
    if let Some(method) = map.params.get::<YeoJohnson>() {
        let twin = if method.by_pow { &SKLEARN_YEO_JOHNSON_F32 } else { &SCIPY_YEO_JOHNSON_F32 };
        let is_twin = method.precision == Precision::Single && !method.is_scalar;
        return is_twin.then(|| twin.with([map.constants[0]]));
    }
    let twins = [
        (&LOG, &NUMPY_LOG_F32),
        (&EXP, &NUMPY_EXP_F32),
        (&LOG1P, &NUMPY_LOG1P_F32),
        (&EXPM1, &NUMPY_EXPM1_F32),
        (&CBRT, &NUMPY_CBRT_F32),
    ];
    twins.into_iter().find(|it| map.is(it.0)).map(|it| it.1.alone())
}

/// Beyond this, a power of e may not be a normal float32.
const STEEP: f32 = 86.0;

/// `a * b + c` without rounding the product. `mul_add` would be a call on most targets.
fn fused(a: f32, b: f32, c: f32) -> f32 {
    (f64::from(a) * f64::from(b) + f64::from(c)) as f32
}

/// The coefficients are bits, and the highest power comes first.
fn polynomial<const N: usize>(coefficients: [u32; N], x: f32) -> f32 {
    coefficients.into_iter().fold(0.0, |sum, it| fused(sum, x, f32::from_bits(it)))
}

fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

/// A positive normal number as a fraction from `least` up to twice that, and an exponent of two.
fn split(x: f32, least: f32) -> (f32, i32) {
    let exponent = (x.to_bits() as i32 - least.to_bits() as i32) >> 23;
    (f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32), exponent)
}

fn log(x: f32) -> f32 {
    const ABOVE: [u32; 6] = [0x3cd4_2bcd, 0x3ec3_0333, 0x3fbd_70a9, 0x4007_361c, 0x3f80_0000, 0];
    const BELOW: [u32; 6] =
        [0x3bc0_83df, 0x3e1e_5bf3, 0x3f7c_8ae4, 0x401c_fe0d, 0x4027_361c, 0x3f80_0000];
    if !x.is_normal() || x < 0.0 {
        return libm::log(x.into()) as f32;
    }
    let (fraction, exponent) = split(x, FRAC_1_SQRT_2.next_up());
    let ratio = polynomial(ABOVE, fraction - 1.0) / polynomial(BELOW, fraction - 1.0);
    fused(exponent as f32, LN_2, ratio)
}

fn exp(x: f32) -> f32 {
    const ABOVE: [u32; 6] =
        [0x3a05_3dd8, 0x3bdd_7159, 0x3d51_7d8c, 0x3e7d_4c58, 0x3f39_cbd5, 0x3f80_0000];
    const BELOW: [u32; 3] = [0x3cb0_e832, 0xbe8c_6857, 0x3f80_0000];
    const LN_2_PARTS: [u32; 2] = [0x3f31_7200, 0x35bf_be8e];
    if !(-STEEP..STEEP).contains(&x) {
        return libm::exp(x.into()) as f32;
    }
    let doublings = (x * LOG2_E).round_ties_even();
    let rest = LN_2_PARTS.into_iter().fold(x, |x, it| fused(-doublings, f32::from_bits(it), x));
    polynomial(ABOVE, rest) / polynomial(BELOW, rest) * power_of_two(doublings as i32)
}

fn log1p(x: f32) -> f32 {
    const SERIES: [u32; 8] = [
        0x3e0d_84ed,
        0xbe1a_d9e3,
        0x3e0f_cb12,
        0xbe28_ad37,
        0x3e4c_e190,
        0xbe80_058e,
        0x3eaa_aa94,
        0xbf00_0000,
    ];
    if !(x.is_normal() && x > -1.0 && x < 1e37) {
        return libm::log1p(x.into()) as f32;
    }
    let sum = 1.0 + x;
    let lost = x.max(1.0) - sum + x.min(1.0);
    let (fraction, exponent) = split(sum, 2.0 / 3.0);
    let rest = fraction - 1.0 + lost * power_of_two(-exponent);
    fused(exponent as f32, LN_2, fused(polynomial(SERIES, rest) * rest, rest, rest))
}

fn expm1(x: f32) -> f32 {
    /// Each 32nd of a doubling as a float32, with the share of it that the rounding lost.
    static STEPS: LazyLock<[[f32; 2]; 32]> = LazyLock::new(|| {
        std::array::from_fn(|step| {
            let exact = libm::exp2(step as f64 / 32.0);
            let rounded = f64::from(exact as f32);
            [rounded as f32, ((exact - rounded) / rounded) as f32]
        })
    });
    const LN_2_PARTS: [u32; 2] = [0x3f31_7218, 0xb102_e308];
    if !(x.is_normal() && x.abs() < STEEP) {
        return libm::expm1(x.into()) as f32;
    }
    let steps = (f64::from(x) * f64::from(LOG2_E) * 32.0).round_ties_even() as i32;
    let doublings = steps as f32 / 32.0;
    let rest = LN_2_PARTS.into_iter().fold(x, |x, it| fused(-doublings, f32::from_bits(it), x));
    let [step, lost] = STEPS[(steps & 31) as usize];
    let growth = fused(polynomial([0x3e2a_abf3, 0x3f00_00f6], rest), rest * rest, lost) + rest;
    let base = step * power_of_two(steps >> 5);
    fused(base, growth, base - 1.0)
}

fn cbrt(x: f32) -> f32 {
    /// The roots of 32/16, 32/17 and so on up to 32/32.
    static ROOTS: LazyLock<[f32; 17]> =
        LazyLock::new(|| std::array::from_fn(|at| libm::cbrt(32.0 / (at + 16) as f64) as f32));
    /// The roots of 1, 2 and 4, each with what its rounding lost.
    const OCTAVES: [[u32; 2]; 3] =
        [[0x3f80_0000, 0], [0x3fa1_4518, 0xb2ce_51af], [0x3fcb_2ff5, 0x32a7_adc8]];
    /// The processor only estimates `32 / fraction`. At these fractions it rounds to one less.
    const DROPS: [u32; 16] = [
        0x3f82_0780,
        0x3f86_4b80,
        0x3f8a_da00,
        0x3f8f_b800,
        0x3f94_f300,
        0x3f9a_9180,
        0x3fa0_a180,
        0x3fa7_2f80,
        0x3fae_4c80,
        0x3fb6_0a80,
        0x3fbe_8380,
        0x3fc7_ce00,
        0x3fd2_0d00,
        0x3fdd_6800,
        0x3fea_0e00,
        0x3ff8_4000,
    ];
    if !x.is_normal() {
        return libm::cbrt(x.into()) as f32;
    }
    let (fraction, exponent) = split(x.abs(), 1.0);
    let place = DROPS.iter().filter(|&&it| fraction.to_bits() < it).count();
    let rest = fused(fraction, (place + 16) as f32 / 32.0, -1.0);
    let [octave, lost] = OCTAVES[exponent.rem_euclid(3) as usize].map(f32::from_bits);
    let slope = polynomial([0x3d7d_057c, 0xbde3_a363, 0x3eaa_aaaa], rest);
    let root = fused(octave * rest, slope, lost) + octave;
    (root * (ROOTS[place] * power_of_two(exponent.div_euclid(3)))).copysign(x)
}

/// The logarithm to base 2 of a positive normal number, with about ten more bits than a float32.
fn long_log2(x: f32) -> f64 {
    /// The logarithms of 32/32, 32/33 and so on up to 32/64, each as a float32 of few bits and a rest.
    static LOGS: LazyLock<[[f32; 2]; 33]> = LazyLock::new(|| {
        std::array::from_fn(|at| {
            let exact = libm::log2(32.0 / (at + 32) as f64);
            let short = (exact * 65536.0).round() / 65536.0;
            [short as f32, (exact - short) as f32]
        })
    });
    /// As in `cbrt`, for fractions from a half up to one.
    const DROPS: [u32; 32] = [
        0x3f01_0300,
        0x3f03_1380,
        0x3f05_3500,
        0x3f07_6800,
        0x3f09_ae80,
        0x3f0c_0780,
        0x3f0e_7900,
        0x3f10_fe80,
        0x3f13_9b00,
        0x3f16_4f80,
        0x3f19_2000,
        0x3f1c_0900,
        0x3f1f_1280,
        0x3f22_3700,
        0x3f25_7f00,
        0x3f28_e900,
        0x3f2c_7780,
        0x3f30_2b80,
        0x3f34_0b80,
        0x3f38_1680,
        0x3f3c_5280,
        0x3f40_c100,
        0x3f45_6680,
        0x3f4a_4500,
        0x3f4f_6580,
        0x3f54_c780,
        0x3f5a_7480,
        0x3f60_7000,
        0x3f66_c400,
        0x3f6d_7300,
        0x3f74_8a80,
        0x3f7c_1180,
    ];
    const SERIES: [u32; 5] = [0x3e93_c705, 0xbeb8_b3ed, 0x3ef6_384f, 0xbf38_aa3b, 0x32a5_70cc];
    let (fraction, exponent) = split(x, 0.5);
    let place = DROPS.iter().filter(|&&it| fraction.to_bits() < it).count();
    let ([short, lost], rest) = (LOGS[place], fused(fraction, (place + 32) as f32 / 32.0, -1.0));
    let small = fused(rest, polynomial(SERIES, rest), lost);
    f64::from(exponent as f32 + short) + f64::from(rest) * f64::from(LOG2_E) + f64::from(small)
}

/// A power of a number that is at least 1.
fn pow(x: f32, power: f32) -> f32 {
    static STEPS: LazyLock<[f32; 16]> =
        LazyLock::new(|| std::array::from_fn(|step| libm::exp2(step as f64 / 16.0) as f32));
    let doublings = if x.is_normal() { long_log2(x) * f64::from(power) } else { f64::NAN };
    if !(-125.0..125.0).contains(&doublings) {
        return libm::pow(x.into(), power.into()) as f32;
    }
    let below =
        |it: f64| if f64::from(it as f32) > it { (it as f32).next_down() } else { it as f32 };
    let short = f64::from(below(doublings.abs())).copysign(doublings);
    let steps = (short * 16.0).floor();
    let rest = below(short - steps / 16.0) + (doublings - short) as f32;
    let (step, scale) = (STEPS[(steps as i32 & 15) as usize], power_of_two(steps as i32 >> 4));
    fused(step * rest, polynomial([0x3d68_54cb, 0x3e75_f16c, 0x3f31_7222], rest), step) * scale
}

/// `grown` gives `(1 + size)^power - 1`, and a power below `least` counts as 0.
fn yeo_johnson(x: f32, power: f64, least: f32, grown: impl Fn(f32, f32) -> f32) -> f64 {
    let (power, sign) = if x >= 0.0 { (power as f32, 1.0) } else { ((2.0 - power) as f32, -1.0) };
    f64::from(
        sign * if power.abs() < least { log1p(x.abs()) } else { grown(x.abs(), power) / power },
    )
}
