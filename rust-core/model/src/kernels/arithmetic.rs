//! Arithmetic that every platform does alike, and the changes between types of numbers.

use super::kernel::{Shape, Site};
use crate::lane::Type;

kernels! { ARITHMETIC:
    /// `a + b`.
    ADD = each!(|a, b| a + b).shaped(|site| sum(site, 1.0));
    /// `a - b`.
    SUBTRACT = each!(|a, b| a - b).shaped(|site| sum(site, -1.0));
    /// `a * b`.
    MULTIPLY = each!(|a, b| a * b).shaped(|site| match *site.constants {
        [None, Some(by)] => Shape::Affine { scales: [by, 0.0], shift: 0.0 },
        [Some(by), None] => Shape::Affine { scales: [0.0, by], shift: 0.0 },
        _ => Shape::Other,
    });
    /// `a / b`, which is infinite or NaN where `b` is 0.
    DIVIDE = each!(|a, b| a / b).shaped(|site| match *site.constants {
        [None, Some(by)] => Shape::Affine { scales: [by.recip(), 0.0], shift: 0.0 },
        _ => Shape::Other,
    });
    /// The remainder of `a / b`, with the sign of `b`.
    MODULO = each!(|a, b| match a % b {
        0.0 => 0_f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    });
    /// `1 / x`.
    RECIPROCAL = each!(|x| 1.0 / x);
    /// `x * x`.
    SQUARE = each!(|x| x * x);
    /// The square root.
    SQRT = each!(|x| x.sqrt()).increasing();
    /// The magnitude.
    ABS = each!(|x| x.abs());
    /// The larger of two; NULL if either is.
    LARGER = each!(|a, b| if a >= b || a.is_nan() { a } else { b });
    /// Raises to at least the second operand, and lowers to at most the third. NULL is no bound.
    CLAMP = each!(|x, low, high| if x.is_nan() { x } else { x.max(low).min(high) }).monotone();
    /// The next whole number that is not above.
    FLOOR = each!(|x| x.floor()).monotone();
    /// The next whole number towards zero.
    TRUNCATE = each!(|x| x.trunc()).monotone();
    /// The nearest whole number; of two, the even one.
    ROUND = each!(|x| x.round_ties_even()).monotone();
    /// Rounds to float32. After one operation on two float32, that is float32 arithmetic.
    TO_F32 = each!(|x| f64::from(x as f32)).gives(|_| Some(Type::F32)).shaped(|_| Shape::Rounding);
    /// Rounds to float16.
    TO_F16 = each!(|x| half(x)).gives(|_| Some(Type::F32)).monotone();
    /// Truncates to an integer, which has no -0.
    TO_INT = each!(|x| x.trunc() + 0.0).overflowing().monotone();
    /// The sum of two integers.
    ADD_INTS = each!(|a, b| a + b).takes(are_whole).overflowing().shaped(|site| sum(site, 1.0));
    /// The difference of two integers.
    SUBTRACT_INTS =
        each!(|a, b| a - b).takes(are_whole).overflowing().shaped(|site| sum(site, -1.0));
    /// The product of two integers.
    MULTIPLY_INTS = each!(|a, b| a * b + 0.0).takes(are_whole).overflowing();
    /// Wraps a whole number around, as an integer that overflows does. The other operands are the
    /// integer's lowest value, and the number of its values.
    WRAP = each!(|x, lowest, count| (x - lowest).rem_euclid(count) + lowest);
}

/// The shape of the first operand plus `sign` times the second.
fn sum(site: Site<'_>, sign: f64) -> Shape {
    let [first, second] = [site.constants[0], site.constants[1]];
    let scales = [f64::from(first.is_none()), if second.is_none() { sign } else { 0.0 }];
    Shape::Affine { scales, shift: first.unwrap_or(0.0) + sign * second.unwrap_or(0.0) }
}

fn are_whole(types: &[Type]) -> bool {
    types.iter().all(|it| it.is_whole())
}

fn half(x: f64) -> f64 {
    let step = libm::ldexp(1.0, libm::ilogb(x).clamp(-14, 16) - 10);
    let rounded = (x / step).round_ties_even() * step;
    if rounded.abs() > 65504.0 { f64::INFINITY.copysign(x) } else { rounded }
}
