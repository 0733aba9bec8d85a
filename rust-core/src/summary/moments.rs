//! Extremes and sums that come out the same in any order.

use serde::{Deserialize, Serialize};

/// The lowest and the highest of some numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extremes(pub Option<[f64; 2]>);

impl Extremes {
    #[inline]
    pub fn add(&mut self, value: f64) {
        // Adding zero turns -0 into 0; otherwise whichever came first would stay.
        let value = value + 0.0;
        let [lowest, highest] = self.0.unwrap_or([value; 2]);
        self.0 = Some([lowest.min(value), highest.max(value)]);
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().flatten().for_each(|value| self.add(value));
    }
}

/// A sum of finite numbers, without rounding. Part `k` counts units of `2^(32 k - 1075)`, and has
/// room for 2^42 terms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct ExactSum([[i128; 32]; 2]);

impl ExactSum {
    fn add(&mut self, value: f64) {
        let (exponent, fraction) =
            (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
        let digits = i128::from(fraction | u64::from(exponent > 0) << 52) << (exponent.max(1) % 32);
        let part = &mut self.0.as_flattened_mut()[exponent as usize / 32];
        *part = part.saturating_add(if value < 0.0 { -digits } else { digits });
    }

    fn merge(&mut self, other: &Self) {
        for (part, more) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *part = part.saturating_add(*more);
        }
    }

    fn total(&self) -> f64 {
        let parts = self.0.as_flattened().iter().zip(0..);
        parts.map(|(&part, k)| libm::scalbn(part as f64, 32 * k - 1075)).sum()
    }
}

/// The mean of some numbers. It takes little room until there is one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mean {
    count: u64,
    sum: Option<Box<ExactSum>>,
}

impl Mean {
    /// Counts a number, if it is finite.
    pub fn add(&mut self, value: f64) {
        if value.is_finite() {
            self.count += 1;
            self.sum.get_or_insert_default().add(value);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        other.sum.iter().for_each(|more| self.sum.get_or_insert_default().merge(more));
    }

    pub fn mean(&self) -> Option<f64> {
        Some(self.sum.as_ref()?.total() / self.count as f64).filter(|it| it.is_finite())
    }
}

/// What a summary of the scores is made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    /// A typical score. Sums are of the distance from it, so that a large mean costs the spread no
    /// precision.
    pivot: f64,
    count: u64,
    extremes: Extremes,
    distances: ExactSum,
    squares: ExactSum,
}

/// The finite scores of the rows. Each field is `None` if there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScoreSummary {
    /// The lowest score.
    pub lowest: Option<f64>,
    /// The mean score.
    pub mean: Option<f64>,
    /// The highest score.
    pub highest: Option<f64>,
    /// The standard deviation, as SQL's `stddev_pop`.
    pub stddev: Option<f64>,
}

impl Moments {
    pub fn around(pivot: f64) -> Self {
        Self { pivot: if pivot.is_finite() { pivot } else { 0.0 }, ..Self::default() }
    }

    pub fn add(&mut self, score: f64) {
        let distance = score - self.pivot;
        if distance.is_finite() {
            self.count += 1;
            self.extremes.add(score);
            self.distances.add(distance);
            self.squares.add((distance * distance).min(f64::MAX));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.extremes.merge(other.extremes);
        self.distances.merge(&other.distances);
        self.squares.merge(&other.squares);
    }

    pub fn summary(&self) -> ScoreSummary {
        let Some([lowest, highest]) = self.extremes.0 else { return ScoreSummary::default() };
        let [shift, square] =
            [&self.distances, &self.squares].map(|sum| sum.total() / self.count as f64);
        // Rounding must not put the mean outside the extremes, or give equal scores a spread.
        ScoreSummary {
            lowest: Some(lowest),
            mean: Some((self.pivot + shift).max(lowest).min(highest)),
            highest: Some(highest),
            stddev: Some((square - shift * shift).max(0.0).sqrt().min(highest - lowest)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_loses_nothing_to_terms_that_cancel() {
        for small in [0.1, -3.0, 5e-324, f64::MIN_POSITIVE] {
            let mut sum = ExactSum::default();
            [f64::MAX, small, -f64::MAX].into_iter().for_each(|term| sum.add(term));
            assert_eq!(sum.total(), small);
        }
    }

    #[test]
    fn a_large_mean_leaves_the_spread_exact() {
        let mut moments = Moments::around(1e12);
        [1e12 + 1.0, 1e12 + 5.0, f64::NAN].into_iter().for_each(|score| moments.add(score));
        let summary = moments.summary();
        assert_eq!((summary.mean, summary.stddev), (Some(1e12 + 3.0), Some(2.0)));
    }
}
