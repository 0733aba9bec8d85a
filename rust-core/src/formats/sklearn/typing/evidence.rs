//! How well one reading of a pipeline explains a forest's thresholds.
//!
//! The right arithmetic gives each threshold exactly, from a raw value that is as simple as the
//! data was. Another needs a value with many more digits, or has none. So the cost of a threshold
//! is counted in decimal digits.

use super::decimals::{decimal, simplest, simplest_near};
use super::{Held, Slack, Use};
use crate::model::{Cuts, NumberType, Precision, binary_digits, last_where, unnudged};

/// The cost of a threshold that no raw value gives, on top of the digits of a float32.
const IMPOSSIBLE: f64 = 4.0;
/// The cost of a midpoint that the nearest simple values do not give. They often do by chance.
const MISSED: f64 = 0.5;
/// A reading must be this much cheaper than another to be preferred.
const MARGIN: f64 = 3.0;
/// The raw values that are tried for a midpoint have at most this many digits.
const SIMPLE_DIGITS: i32 = 6;

/// The cost of one threshold.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    digits: f64,
    /// Whether the right reading may be unlucky with it.
    is_noisy: bool,
}

/// By how much one reading is cheaper than another.
#[derive(Clone, Copy, Default)]
pub(super) struct Lead {
    pub digits: f64,
    variance: f64,
}

impl Lead {
    /// Adds the costs of the same thresholds under the two readings.
    pub fn add(mut self, own: &[Cost], other: &[Cost]) -> Self {
        for (own, other) in own.iter().zip(other) {
            let lead = other.digits - own.digits;
            self.digits += lead;
            self.variance += if own.is_noisy || other.is_noisy { lead * lead } else { 0.0 };
        }
        self
    }

    /// Whether the lead, or the lag, is too large for chance.
    pub fn is_clear(self) -> bool {
        self.digits.abs() >= MARGIN.max(2.5 * self.variance.sqrt())
    }
}

/// A prepared column as a rising function of its raw one, as a forest compares it.
pub(super) struct Curve<F> {
    function: F,
    precision: Precision,
}

impl<F: Fn(f64) -> f64> Curve<F> {
    pub fn new(function: F, precision: Precision) -> Self {
        Self { function, precision }
    }

    pub fn of(&self, x: f64) -> f64 {
        self.precision.round((self.function)(x))
    }

    /// The last raw value whose result is at most `bound`. A square rises only from 0 on.
    pub fn last_within(&self, bound: f64) -> f64 {
        let holds = |x| self.of(x).partial_cmp(&bound).is_none_or(|order| order.is_le());
        let last = last_where(-1e30, |x| x < 1e30 && holds(x));
        if last.is_nan() { last_where(0.0, |x| x < 1e30 && holds(x)) } else { last }
    }

    /// The raw values whose results lie within `distance` of `result`.
    pub fn sources(&self, result: f64, distance: f64) -> [f64; 2] {
        let below = self.last_within((result - distance).next_down());
        [below.next_up(), self.last_within(result + distance)]
    }

    /// The simple raw value that lies on a threshold, give or take the errors of float32.
    pub fn simple_value_at(&self, threshold: f64) -> Option<f64> {
        let x = self.last_within(threshold);
        let simple = simplest_near(x, 1e-6 * x.abs().max(1.0))?;
        (simple.digits <= SIMPLE_DIGITS).then_some(simple.value)
    }

    /// The cost of a threshold just below a training value, in float32.
    fn cost_of_value(&self, threshold: f64, slack: Slack) -> Cost {
        let value = self.precision.round(threshold.next_up());
        let places = |distance| {
            let [low, high] = self.sources(value, distance);
            simplest(low, high).map(|it| f64::from(it.places))
        };
        let rough = || places(1e-6 * value.abs().max(1.0)).unwrap_or(0.0);
        let impossible = || {
            let x = self.last_within(value);
            IMPOSSIBLE + rough().max(8.0 - x.abs().max(1e-3).log10())
        };
        let distance = slack.at(value);
        let near = (distance > 1e-9 * value.abs()).then(|| places(distance)).flatten();
        let digits =
            places(0.0).unwrap_or_else(impossible).min(near.map_or(f64::MAX, |it| it + 1.0));
        Cost { digits, is_noisy: false }
    }

    /// The cost of a threshold halfway between two training values, in float32.
    fn cost_of_midpoint(&self, threshold: f64) -> Cost {
        let (x, last_left) = (self.last_within(threshold), threshold as f32);
        let gives = |steps: [f64; 2], places| {
            let [low, high] = steps.map(|it| self.of(decimal(it, places)));
            let middle = low.midpoint(high);
            let nearest = middle as f32;
            let floor = if f64::from(nearest) > middle { nearest.next_down() } else { nearest };
            low < high && floor == last_left
        };
        let is_given = |places: i32| {
            let steps = x * 10_f64.powi(places);
            let (below, nearest) = (steps.floor(), steps.round());
            gives([below, below + 1.0], places) || gives([nearest - 1.0, nearest + 1.0], places)
        };
        let most = SIMPLE_DIGITS - 2 - x.abs().max(1e-3).log10().floor() as i32;
        let is_given = (0..=most.max(0)).any(is_given);
        Cost { digits: if is_given { 0.0 } else { MISSED }, is_noisy: true }
    }

    /// The cost of a float64 threshold, whose length shows the type of the values around it.
    fn cost_of_length(&self, threshold: f64, made: NumberType, held: Held) -> Cost {
        let threshold = unnudged(threshold);
        let spare = f64::from(made.floating().digits()) - f64::from(binary_digits(threshold));
        let mut digits = match spare {
            _ if binary_digits(threshold) <= 8 => 0.0,
            ..-12.0 => 2.0 * IMPOSSIBLE,
            _ => 0.15 * spare.clamp(0.0, 30.0),
        };
        if made.floating() == NumberType::DOUBLE && binary_digits(threshold) > 40 {
            // Float64 arithmetic on a float32 column: the value itself, or a midpoint, is float32's.
            let x = self.last_within(threshold);
            let is_exact =
                |x: f64| (self.of(x) - threshold).abs() <= 1e-14 * threshold.abs().max(1.0);
            let [below, above] = [x as f32, x.next_up() as f32].map(f64::from);
            let is_near = |x| {
                is_exact(x) || (self.of(below).midpoint(self.of(above)) - threshold).abs() <= 1e-14
            };
            let is_given = match held.stored {
                NumberType::SINGLE => is_near(below) || is_near(above),
                _ => simplest_near(x, 1e-13 * x.abs().max(1.0)).is_some_and(|it| it.digits <= 9),
            };
            digits += if is_given { 0.0 } else { 1.0 };
        }
        Cost { digits, is_noisy: false }
    }

    /// The cost of one of a forest's thresholds on this column.
    pub fn cost(&self, threshold: f64, column: &Use, held: Held) -> Cost {
        match (self.precision, column.member.schema().cuts) {
            (Precision::Double, _) => self.cost_of_length(threshold, column.number_type, held),
            (_, Cuts::BelowValues) => self.cost_of_value(threshold, column.slack),
            _ => self.cost_of_midpoint(threshold),
        }
    }
}
