//! Logic, and Python's division and rounding.

use crate::kernels::Site;
use crate::lane::{EXACT_INTEGERS, NULL, Type};

kernels! { NUMBERS:
    /// Whether both operands are 1.
    AND = each!(|a, b| f64::from(a == 1.0 && b == 1.0)).gives(truth);
    /// Whether either is 1.
    OR = each!(|a, b| f64::from(a == 1.0 || b == 1.0)).gives(truth);
    /// Whether the operand is anything but 1.
    NOT = each!(|x| f64::from(x != 1.0)).gives(truth);
    /// `a // b`.
    FLOOR_DIVIDE = each!(|a, b| floor_divide(a, b));
    /// Python's `round` to some decimal places, which goes by the exact value, unlike NumPy's.
    ROUND_DECIMAL = each!(|x, places| match x.abs() < 1e17 {
        true => format!("{x:.*}", (places as usize).min(400)).parse().unwrap_or(x),
        false => x,
    });
}

pub(super) fn truth(_: Site<'_>) -> Option<Type> {
    Some(Type::Bool)
}

/// The whole number of times that `b` goes into `a`, which `(a / b).floor()` may round up.
fn floor_divide(a: f64, b: f64) -> f64 {
    let quotient = a / b;
    // Rounding reaches a whole number that the exact quotient does not only with fractions.
    let is_whole = |x: f64| x.abs() <= EXACT_INTEGERS[1] && (x as i64) as f64 == x;
    if b == 0.0 || !is_whole(quotient) || is_whole(a) && is_whole(b) {
        return if a.is_infinite() && b != 0.0 { NULL } else { quotient.floor() };
    }
    let rest = a % b;
    let borrows = rest != 0.0 && (rest < 0.0) != (b < 0.0);
    ((a - rest) / b).round_ties_even() - f64::from(borrows)
}
