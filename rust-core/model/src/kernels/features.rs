//! The functions of one or two columns that libraries for feature engineering offer.

use std::io::{Cursor, Write};

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

use super::kernel::Data;
use crate::lane::{NULL, Type};

/// The highest degree of a [`Spline`].
pub const HIGHEST_SPLINE_DEGREE: usize = 15;

kernels! { FEATURES:
    /// A number that describes a time on a wall clock, such as its week.
    CALENDAR_FIELD = each!(field: CalendarField, |time| field.of(time))
        .takes(|types| types == [Type::Timestamp])
        .gives(|_| Some(Type::Int));
    /// The hash of a whole number's decimal digits. Any other number gives NULL.
    HASH_OF_DIGITS = each!(hash: TextHash, |x| hash.of_digits(x));
    /// The height of a spline. Its outer pieces go on beyond its ends.
    B_SPLINE = each!(spline: Spline, |x| if x.is_nan() { x } else { spline.height(x) });
    /// Yeo and Johnson's power transform with a float64 exponent, as SciPy computes it for a float32:
    /// only the logarithm is rounded.
    MIXED_YEO_JOHNSON = each!(|x, power| {
        let (log, power) = (f64::from(libm::log1pf(x.abs() as f32)), if x >= 0.0 { power } else { 2.0 - power });
        (if power.abs() < f64::EPSILON { log } else { libm::expm1(power * log) / power }).copysign(x)
    })
    .inexact()
    .increasing();
}

/// What [`CALENDAR_FIELD`] takes from a time.
#[derive(Clone, Copy, Debug)]
pub struct CalendarField(pub fn(DateTime) -> i32);

impl CalendarField {
    fn of(self, time: f64) -> f64 {
        let since = SignedDuration::from_micros(time as i64);
        let moment = date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok();
        moment.filter(|_| !time.is_nan()).map_or(NULL, |it| (self.0)(it).into())
    }
}

/// A trainer's hash function.
#[derive(Clone, Copy, Debug)]
pub struct TextHash(pub fn(&[u8]) -> u32);

impl TextHash {
    fn of_digits(self, x: f64) -> f64 {
        let mut digits = Cursor::new([0; 20]);
        match x as i64 as f64 == x && write!(digits, "{}", x as i64).is_ok() {
            true => (self.0)(&digits.get_ref()[..digits.position() as usize]).into(),
            false => NULL,
        }
    }
}

/// A weighted sum of B-splines.
#[derive(Clone, Debug)]
pub struct Spline {
    knots: Vec<f64>,
    weights: Vec<f64>,
    degree: usize,
}

impl Spline {
    /// `None` unless the knots are sorted, and as many as the weights and the degree ask for.
    pub fn new(knots: Vec<f64>, weights: Vec<f64>, degree: usize) -> Option<Self> {
        let fits = degree <= HIGHEST_SPLINE_DEGREE
            && weights.len() > degree
            && knots.len() == weights.len() + degree + 1
            && knots.is_sorted();
        fits.then_some(Self { knots, weights, degree })
    }

    /// The first and the last value that the knots were placed for.
    pub fn ends(&self) -> [f64; 2] {
        [self.knots[self.degree], self.knots[self.weights.len()]]
    }

    /// Its height at a number.
    pub fn height(&self, x: f64) -> f64 {
        let Self { knots, weights, degree } = self;
        let piece = degree + knots[degree + 1..weights.len()].partition_point(|&knot| knot <= x);
        // Cox and de Boor's recurrence, over the B-splines that are not zero on this piece.
        let mut basis = [0.0; HIGHEST_SPLINE_DEGREE + 1];
        basis[0] = 1.0;
        for order in 1..=*degree {
            let mut carried = 0.0;
            for at in 0..order {
                let (low, high) = (knots[piece + at + 1 - order], knots[piece + at + 1]);
                let share = if low == high { 0.0 } else { basis[at] / (high - low) };
                basis[at] = carried + share * (high - x);
                carried = share * (x - low);
            }
            basis[order] = carried;
        }
        weights[piece - degree..=piece].iter().zip(basis).fold(0.0, |sum, (a, b)| sum + a * b)
    }

    /// Its derivative, unless its degree is 0.
    pub fn slope(&self) -> Option<Self> {
        let Self { knots, weights, degree } = self;
        let rise = |at: usize| match knots[at + degree] - knots[at] {
            0.0 => 0.0,
            run => *degree as f64 * (weights[at] - weights[at - 1]) / run,
        };
        let inner = knots[1..knots.len() - 1].to_vec();
        Self::new(inner, (1..weights.len()).map(rise).collect(), degree.checked_sub(1)?)
    }
}

impl Data for CalendarField {
    fn size(&self) -> usize {
        1
    }
}

impl Data for TextHash {
    fn size(&self) -> usize {
        1
    }
}

impl Data for Spline {
    fn size(&self) -> usize {
        self.knots.len() + self.weights.len()
    }
}
