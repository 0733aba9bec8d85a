//! How well one reading of a pipeline explains a forest's thresholds.
//!
//! The right arithmetic gives each threshold exactly, from a raw value that is as simple as the
//! data was. Another gives it only by chance. A cost is the negative decimal logarithm of a
//! likelihood, and so counts digits.

use scoredata_model::{
    Curve, Cuts, NumberType, Precision, Training, binary_digits, last_where, unnudged,
};

use super::decimals::{count_between, decimal, simplest_near};
use super::slack::Slack;
use super::{Held, SMALL, Use};

/// The cost of a threshold that is too long for the type of its values, or beyond their range.
const IMPOSSIBLE: f64 = 8.0;
/// The share of thresholds that are no raw value's, such as a filled gap's.
const STRAY: f64 = 1e-3;
/// A column is tried as decimals of fewer places than this, and as any numbers.
const PLACES: usize = 7;
/// The cost of each threshold of a column, if all lie beyond its results.
const UNREACHED: f64 = 30.0;
/// The shares of a function's results that may have other last bits than in training.
const INEXACT_SHARES: [f64; 3] = [0.0, 0.1, 0.5];
/// The cost of a midpoint that the nearest simple values do not give. They often do by chance.
const MISSED: f64 = 0.5;
/// The most that a float64 threshold gains by coming from a value of its column's type.
const EXPLAINED: f64 = 4.0;
/// A reading must be this much cheaper than another to be preferred.
const MARGIN: f64 = 3.5;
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

/// The training value that a threshold lies on, or just below.
pub(super) fn value_at(training: &Training, threshold: f64) -> f64 {
    let is_below = training.cuts == Cuts::BelowValues;
    training.precision.round(if is_below { threshold.next_up() } else { threshold })
}

/// A prepared column as a rising function of its raw one, as a forest compares it.
pub(super) struct Compared {
    function: Curve,
    precision: Precision,
    /// The raw value from which it rises, if it falls first, as a square does.
    vertex: f64,
    /// No raw value is as large as this.
    limit: f64,
}

impl Compared {
    pub fn new(function: Curve, precision: Precision) -> Self {
        let of = |x| function.of(x);
        let falls = |x: f64| x < 1e30 && of(x).is_finite() && of(x) >= of(x * 1.001);
        let has_vertex = of(-1e30) > of(0.0) && (-12..12).any(|it| of(10_f64.powi(it)) < of(0.0));
        let vertex = if has_vertex { last_where(0.0, falls) } else { 0.0 };
        Self { function, precision, vertex, limit: 1e30 }
    }

    /// The same for the raw values of a type. Past an integer's range, a curve may start anew.
    pub fn within(self, stored: NumberType) -> Self {
        let limit = match stored {
            // This stands for unsigned bytes too.
            SMALL if self.of(255.0) > self.of(127.0) => 256.0,
            NumberType::Int(width @ ..8) => 2_f64.powi(8 * i32::from(width) - 1) - 0.5,
            _ => return self,
        };
        Self { limit, vertex: if self.vertex < limit { self.vertex } else { 0.0 }, ..self }
    }

    /// Whether a result lies between those of two raw values.
    fn reaches(&self, result: f64) -> bool {
        let x = self.last_within(result);
        let [below, above] = [x, x.next_up()].map(|it| self.of(it));
        below.is_finite() && above.is_finite() && (below == result || above > result)
    }

    pub fn of(&self, x: f64) -> f64 {
        self.precision.round(self.function.of(x))
    }

    /// The last raw value whose result is at most `bound`.
    pub fn last_within(&self, bound: f64) -> f64 {
        let holds = |x| self.of(x).partial_cmp(&bound).is_none_or(|order| order.is_le());
        let from = |low| last_where(low, |x| x < self.limit && holds(x));
        Some(from(-self.limit)).filter(|it| !it.is_nan()).unwrap_or_else(|| from(self.vertex))
    }

    /// The raw values whose results lie within `distance` of `result`.
    pub fn sources(&self, result: f64, distance: f64) -> [f64; 2] {
        let below = self.last_within((result - distance).next_down());
        let [low, high] = [below.next_up(), self.last_within(result + distance)];
        // The search is astray where the function does not rise, as past an integer's overflow.
        let is_source = |x: f64| (self.of(x) - result).abs() <= distance;
        if [low, low.midpoint(high), high].into_iter().all(is_source) {
            [low, high]
        } else {
            [high.next_up(), high]
        }
    }

    /// The simple raw value that lies on a threshold, give or take the errors of float32.
    pub fn simple_value_at(&self, threshold: f64) -> Option<f64> {
        let x = self.last_within(threshold);
        let simple = simplest_near(x, 1e-6 * x.abs().max(1.0))?;
        (simple.digits <= SIMPLE_DIGITS).then_some(simple.value)
    }

    /// The float32 values on either side of a threshold, and their shortest texts read as float64.
    pub fn singles_around(&self, threshold: f64) -> impl Iterator<Item = f64> + use<> {
        let x = self.last_within(threshold) as f32;
        let both = |it: f32| [Some(f64::from(it)), it.to_string().parse().ok()];
        [x.next_down(), x, x.next_up()].into_iter().flat_map(both).flatten()
    }

    /// The cost of thresholds that each lie just below a training value, in float32. A threshold
    /// is as likely as the raw values that give it are many.
    fn cost_of_values(&self, thresholds: &[f64], slack: Slack) -> Cost {
        let mut totals = [INEXACT_SHARES.map(|_| 0.0); PLACES + 1];
        let values = thresholds.iter().map(|it| self.precision.round(it.next_up()));
        let reached: Vec<f64> = values.filter(|&it| self.reaches(it)).collect();
        for &value in &reached {
            let exact = self.sources(value, 0.0);
            let rough = self.sources(value, 1e-6 * value.abs().max(1e-3));
            let distance = slack.at(value);
            let near = (distance > 1e-9 * value.abs()).then(|| self.sources(value, distance));
            // A result that may be off is shared among all float32 values that it could become.
            let step = f64::from((value.abs() as f32).next_up()) - value.abs();
            let spread = (2.0 * distance / step).max(1.0);
            let stray = STRAY * (rough[1] - rough[0]).max(1e-7 * rough[1].abs()) / 16.0;
            for (places, totals) in totals.iter_mut().enumerate().filter(|_| stray.is_normal()) {
                let mass = |[low, high]: [f64; 2]| match places {
                    PLACES => (high - low).max(0.0),
                    _ => decimal(count_between(low, high, places as i32), places as i32),
                };
                let (exact, near) = (mass(exact), near.map(|it| mass(it) / spread));
                for (total, share) in totals.iter_mut().zip(INEXACT_SHARES) {
                    let own = near.map_or(exact, |near| exact + share * (near - exact));
                    *total -= (stray + own).log10();
                }
            }
        }
        let digits = totals.into_iter().flatten().fold(f64::INFINITY, f64::min);
        // A threshold that lies beyond all results costs more than the others do.
        let each = if reached.is_empty() { UNREACHED } else { digits / reached.len() as f64 };
        let unreached = (thresholds.len() - reached.len()) as f64;
        Cost { digits: digits + unreached * (each - STRAY.log10()), is_noisy: false }
    }

    /// The cost of a threshold halfway between two training values, in float32.
    fn cost_of_midpoint(&self, threshold: f64, cuts: Cuts) -> Cost {
        let (x, last_left) = (self.last_within(threshold), threshold as f32);
        let gives = |steps: [f64; 2], places| {
            let [low, high] = steps.map(|it| self.of(decimal(it, places)));
            let middle = low.midpoint(high);
            let nearest = middle as f32;
            let goes_right = match cuts {
                Cuts::BelowMidpoints => true,
                Cuts::AboveMidpoints => false,
                _ => f64::from(nearest) > middle,
            };
            low < high && last_left == if goes_right { nearest.next_down() } else { nearest }
        };
        let is_given = |places: i32| {
            let steps = x * 10_f64.powi(places);
            let (below, nearest) = (steps.floor(), steps.round());
            gives([below, below + 1.0], places) || gives([nearest - 1.0, nearest + 1.0], places)
        };
        let most = SIMPLE_DIGITS - 2 - x.abs().max(1e-3).log10().floor() as i32;
        // Among larger numbers, some two neighbours give any threshold.
        let is_given = most < -1 || (0..=most.max(0)).any(is_given);
        Cost { digits: if is_given { 0.0 } else { MISSED }, is_noisy: true }
    }

    /// The cost of a float64 threshold, whose length shows the type of the values around it.
    fn cost_of_length(&self, threshold: f64, held: Held, cuts: Cuts) -> Cost {
        let threshold = unnudged(threshold);
        let x = self.last_within(threshold);
        // The results for a few odd numbers show the type that was last rounded to.
        let lengths =
            [0.987_654_321, 1.012_345_678, 1.234_567_891].map(|it| binary_digits(self.of(x * it)));
        let fits = |it: &NumberType| lengths.iter().all(|&length| length <= it.digits());
        let made = [NumberType::HALF, NumberType::SINGLE]
            .into_iter()
            .find(fits)
            .unwrap_or(NumberType::DOUBLE);
        let spare = f64::from(made.digits()) - f64::from(binary_digits(threshold));
        let mut digits = match spare {
            _ if binary_digits(threshold) <= 8 => 0.0,
            // Between whole numbers, a threshold is short in any type.
            _ if (2.0 * threshold).fract() == 0.0 && made != NumberType::HALF => {
                match (cuts.odds_of_single(threshold), made) {
                    (Some(odds), NumberType::DOUBLE) => 0.3 * f64::from(odds),
                    (None, NumberType::SINGLE) => EXPLAINED,
                    _ => 0.0,
                }
            }
            ..-12.0 => IMPOSSIBLE,
            _ => 0.15 * spare.clamp(0.0, 30.0),
        };
        if made == NumberType::DOUBLE && binary_digits(threshold) > 40 {
            let chance = self.chance_of_source(threshold, x, held).unwrap_or(1.0);
            digits += (EXPLAINED + chance.log10()).clamp(0.0, EXPLAINED);
        }
        Cost { digits, is_noisy: false }
    }

    /// If float64 arithmetic gives a threshold from a value of the column's type near `x`, or from
    /// the midpoint of two, how often that would happen by chance.
    fn chance_of_source(&self, threshold: f64, x: f64, held: Held) -> Option<f64> {
        if held.stored != NumberType::SINGLE {
            let distance = 1e-13 * x.abs().max(1.0);
            let simple = simplest_near(x, distance)?;
            // Times and identifiers are long, but whole.
            (simple.digits <= 9 || (2.0 * simple.value).fract() == 0.0).then_some(())?;
            return Some(2.0 * distance * 10_f64.powi(simple.places));
        }
        let distance = 1e-14 * threshold.abs().max(1.0);
        let [below, above] = [x as f32, (x as f32).next_up()].map(|it| self.of(it.into()));
        let is_given = |result: f64| (result - threshold).abs() <= distance;
        let is_given = [below, above, below.midpoint(above)].into_iter().any(is_given);
        is_given.then(|| 4.0 * distance / (above - below).max(distance))
    }

    /// The costs of a forest's thresholds on this column.
    pub fn costs(&self, thresholds: &[f64], column: &Use, held: Held) -> Vec<Cost> {
        let cuts = column.forest.training.cuts;
        let cost = |&it: &f64| match self.precision {
            _ if !self.reaches(it) => Cost { digits: IMPOSSIBLE, is_noisy: false },
            Precision::Double => self.cost_of_length(it, held, cuts),
            Precision::Single => self.cost_of_midpoint(it, cuts),
        };
        match (self.precision, cuts) {
            (Precision::Single, Cuts::BelowValues) => {
                vec![self.cost_of_values(thresholds, column.slack)]
            }
            _ => thresholds.iter().map(cost).collect(),
        }
    }
}
