//! Comparisons, conditions, and what becomes of NULL. A comparison with NULL is false, as in NumPy.

use super::kernel::{Shape, Site};
use crate::lane::{NULL, Type};

kernels! { LOGIC:
    /// `a < b`.
    LESS = each!(|a, b| f64::from(a < b)).takes(are_ordered).gives(truth).shaped(rises_with_second);
    /// `a <= b`.
    AT_MOST =
        each!(|a, b| f64::from(a <= b)).takes(are_ordered).gives(truth).shaped(rises_with_second);
    /// `a == b`.
    EQUAL = each!(|a, b| f64::from(a == b)).takes(|it| it[0].with(it[1]).is_some()).gives(truth);
    /// Whether two lanes have the same bits. It tells -0 from 0, and NaN from NULL.
    IDENTICAL =
        each!(|a, b| f64::from(a.to_bits() == b.to_bits())).gives(truth).shaped(|_| Shape::Bitwise);
    /// Whether a value is NULL or NaN.
    IS_MISSING = each!(|x| f64::from(x.is_nan())).takes(|_| true).gives(truth).monotone();
    /// One column of a one-hot code: 1 if the first operand equals the second, else 0. A missing
    /// value gives the third.
    INDICATOR = each!(|x, level, missing| if x.is_nan() { missing } else { f64::from(x == level) });
    /// The second operand where the first is true, and otherwise the third.
    CASE = each!(|condition, yes, no| if condition == 1.0 { yes } else { no })
        .takes(|it| it[0] == Type::Bool)
        .gives(|site| site.types[1].with(site.types[2]));
    /// The first operand, or the second where that is missing.
    COALESCE = each!(|a, b| if a.is_nan() { b } else { a })
        .takes(|_| true)
        .gives(|site| site.types[0].with(site.types[1]))
        .monotone();
    /// The first operand, or the third where that equals the second.
    REPLACE = each!(|x, from, to| if x == from { to } else { x }).shaped(|site| {
        let masks = site.constants[2].is_some_and(f64::is_nan);
        site.of_first(if masks { Shape::Masking } else { Shape::Other })
    });
    /// The first operand, but NULL where its magnitude is at most the second.
    NULL_NEAR_ZERO = each!(|x, tolerance| if x.abs() <= tolerance { NULL } else { x })
        .shaped(|site| site.of_first(Shape::Masking));
}

fn truth(_: Site<'_>) -> Option<Type> {
    Some(Type::Bool)
}

/// The lanes of texts are in no order.
fn are_ordered(types: &[Type]) -> bool {
    types[0].with(types[1]).is_some_and(|both| both != Type::Text)
}

fn rises_with_second(site: Site<'_>) -> Shape {
    if site.constants[0].is_some() { Shape::Monotone } else { Shape::Other }
}
