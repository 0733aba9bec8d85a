//! The shortest decimal in a range. People's data is mostly such, and rounding errors are not.

/// A decimal, as a whole number of steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Decimal {
    pub value: f64,
    /// Its places after the point; 0 for a whole number.
    pub places: i32,
    /// Its digits, from the first that is not zero to its last place.
    pub digits: i32,
}

/// Powers of ten up to this are exact in float64.
const MOST_PLACES: i32 = 22;

/// The number that is `steps` in the last of so many places, as a parser would round it.
pub(super) fn decimal(steps: f64, places: i32) -> f64 {
    steps / 10_f64.powi(places)
}

/// The decimal with the fewest places from `low` to `high`.
fn simplest(low: f64, high: f64) -> Option<Decimal> {
    (0..=MOST_PLACES).find_map(|places| {
        let steps = (low.midpoint(high) * 10_f64.powi(places)).round();
        let (value, digits) = (decimal(steps, places), steps.abs().max(1.0).log10() as i32 + 1);
        (low <= value && value <= high).then_some(Decimal { value, places, digits })
    })
}

/// The decimal from `low` to `high` that is far shorter than chance would put there, if any.
pub(super) fn far_simpler(low: f64, high: f64) -> Option<Decimal> {
    simplest(low, high).filter(|it| 10_f64.powi(-it.places) > 30.0 * (high - low))
}

/// The number of decimals with so many places from `low` to `high`.
pub(super) fn count_between(low: f64, high: f64, places: i32) -> f64 {
    let [first, last] = [low, high].map(|end| (end * 10_f64.powi(places)).round());
    let outside = f64::from(decimal(first, places) < low) + f64::from(decimal(last, places) > high);
    (last - first + 1.0 - outside).max(0.0)
}

/// The shortest decimal within `distance` of a number.
pub(super) fn simplest_near(number: f64, distance: f64) -> Option<Decimal> {
    simplest(number - distance, number + distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortest_decimal_is_the_one_that_a_parser_gives() {
        let found = |low, high| simplest(low, high).map(|it| (it.value, it.places, it.digits));
        assert_eq!(found(0.299_999_9, 0.300_000_2), Some((0.3, 1, 1)));
        assert_eq!(found(-12.076, -12.069), Some((-12.07, 2, 4)));
        assert_eq!(found(-1e-9, 1e-8), Some((0.0, 0, 1)));
        assert_eq!(found(2.0, 1.0), None);
        assert_eq!([1, 2].map(|places| count_between(0.3, 0.349, places)), [1.0, 5.0]);
        assert_eq!(count_between(0.31, 0.34, 1), 0.0);
    }
}
