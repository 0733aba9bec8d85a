//! Sines and cosines with NumPy's last bit.
//!
//! Two hours of a day often have the same sine but for that bit, and a tree then splits between
//! them. The second operand counts quarter turns: 0 gives the sine, and 1 the cosine.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use crate::lane::Type;

kernels! { WAVES:
    /// The nearest float64, which is what the GNU C library nearly always gives.
    ROUNDED_WAVE = each!(|x, turns| wave(x, turns));
    /// The result of NumPy's own polynomials for float32.
    NUMPY_WAVE_F32 = each!(|x, turns| wave_single(x as f32, turns).into()).gives(|_| Some(Type::F32));
}

/// Beyond this, an angle is left to the maths library.
const FAR: f64 = 70_000.0;

fn far_wave(x: f64, turns: f64) -> f64 {
    if turns == 0.0 { libm::sin(x) } else { libm::cos(x) }
}

/// A number as the sum of two floats, of which the first is the nearest.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

impl Wide {
    fn sum(a: f64, b: f64) -> Self {
        let total = a + b;
        let part = total - a;
        Self(total, (a - (total - part)) + (b - part))
    }

    fn plus(self, other: Self) -> Self {
        let Self(high, low) = Self::sum(self.0, other.0);
        Self::sum(high, low + self.1 + other.1)
    }

    fn times(self, other: Self) -> Self {
        let high = self.0 * other.0;
        Self::sum(high, self.0.mul_add(other.0, -high) + self.0 * other.1 + self.1 * other.0)
    }

    fn over(self, divisor: f64) -> Self {
        let high = self.0 / divisor;
        Self::sum(high, (high.mul_add(-divisor, self.0) + self.1) / divisor)
    }
}

fn wave(x: f64, turns: f64) -> f64 {
    /// What a quarter turn has beyond its nearest float.
    const REST: [f64; 2] = [6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];
    if x.is_nan() || x.abs() > FAR {
        return far_wave(x, turns);
    }
    let quarters = (x * FRAC_2_PI).round();
    let less = |angle: Wide, part: f64| angle.plus(Wide(part, 0.0).times(Wide(-quarters, 0.0)));
    let angle = [FRAC_PI_2, REST[0], REST[1]].into_iter().fold(Wide(x, 0.0), less);
    let quadrant = (quarters + turns) as i64 & 3;
    // Taylor's series from the inside out. Only its outer terms need the second float.
    let (square, is_sine) = (angle.times(angle), quadrant % 2 == 0);
    let divisor = |term: u8| f64::from(2 * term) * f64::from(2 * term + 2 * u8::from(is_sine) - 1);
    let inner = (4..12).rev().fold(1.0, |sum, term| 1.0 - sum * square.0 / divisor(term));
    let outer = |sum: Wide, term| Wide(1.0, 0.0).plus(sum.times(square).over(-divisor(term)));
    let series = (1..4).rev().fold(Wide(inner, 0.0), outer);
    let height = if is_sine { series.times(angle).0 } else { series.0 };
    if quadrant < 2 { height } else { -height }
}

fn wave_single(x: f32, turns: f64) -> f32 {
    const QUARTER: [u32; 3] = [0xbfc9_0fd8, 0xb4a8_885a, 0xa7c2_34c4];
    const SINE: [u32; 5] = [0x363e_9dde, 0xb950_35dd, 0x3c08_88cd, 0xbe2a_aaab, 0];
    const COSINE: [u32; 5] = [0x37cc_730b, 0xbab6_036e, 0x3d2a_aa9e, 0xbf00_0000, 0x3f80_0000];
    if x.is_nan() || f64::from(x.abs()) > FAR {
        return far_wave(x.into(), turns) as f32;
    }
    let quarters = (f64::from(x) * f64::from(std::f32::consts::FRAC_2_PI)).round_ties_even();
    let less = |angle, part| (quarters as f32).mul_add(f32::from_bits(part), angle);
    let angle = QUARTER.into_iter().fold(x, less);
    let polynomial = |all: [u32; 5]| {
        all.into_iter().fold(0.0_f32, |sum, it| sum.mul_add(angle * angle, f32::from_bits(it)))
    };
    let quadrant = (quarters + turns) as i64 & 3;
    let height = match quadrant % 2 {
        0 => polynomial(SINE).mul_add(angle, angle),
        _ => polynomial(COSINE),
    };
    if quadrant < 2 { height } else { -height }
}
