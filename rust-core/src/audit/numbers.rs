//! What the checks against a baseline ask of a column's numbers.
//!
//! One batch is no random sample of a baseline. A day's weather takes a few values in a narrow
//! band, which may lie outside all earlier ones. So the checks look for what no season does.

use super::chance::share;
use crate::summary::Histogram;

/// The share at each end that may be outliers.
const TAIL: f64 = 0.001;
/// Numbers that differ by less than this part of their size are the same, rounded in two ways.
const ROUNDING: f64 = 0.001;
/// A season takes values no further than this part of their range beyond its ends.
const SEASON: f64 = 0.25;
/// In a grid, at most this share of the rows has a value that no other row has.
const MOST_SINGLES: f64 = 0.02;

/// The bins of a histogram that has some.
#[derive(Clone)]
pub struct Numbers {
    /// The ends of each bin and its count, in ascending order.
    pub bins: Vec<([f64; 2], u64)>,
    pub count: u64,
    pub median: f64,
    /// The range without its outliers.
    pub usual: [f64; 2],
    /// Whether each bin holds one number.
    pub is_exact: bool,
}

impl Numbers {
    pub fn of(values: &Histogram) -> Option<Self> {
        Some(Self {
            bins: values.bins().collect(),
            count: values.count(),
            median: values.quantile(0.5)?,
            usual: [values.quantile(TAIL)?, values.quantile(1.0 - TAIL)?],
            is_exact: values.is_exact(),
        })
    }

    /// The same numbers with the other sign.
    pub fn negated(&self) -> Self {
        let bins = self.bins.iter().rev().map(|&([low, high], count)| ([-high, -low], count));
        let usual = [-self.usual[1], -self.usual[0]];
        Self { bins: bins.collect(), median: -self.median, usual, ..*self }
    }

    pub fn range(&self) -> [f64; 2] {
        [self.bins[0].0[0], self.bins[self.bins.len() - 1].0[1]]
    }

    pub fn span(&self) -> f64 {
        self.usual[1] - self.usual[0]
    }

    /// How far a number lies outside the usual range; it is negative inside.
    pub fn excess(&self, number: f64) -> f64 {
        (self.usual[0] - number).max(number - self.usual[1])
    }

    /// The count of the bins whose ends pass a test.
    pub fn count_where(&self, test: impl Fn([f64; 2]) -> bool) -> u64 {
        self.bins.iter().filter(|it| test(it.0)).map(|it| it.1).sum()
    }

    pub fn share_where(&self, test: impl Fn([f64; 2]) -> bool) -> f64 {
        share(self.count_where(test), self.count)
    }

    /// The share of the bin that holds a number.
    pub fn share_at(&self, number: f64) -> f64 {
        self.share_where(|ends| overlap(ends, [number; 2]))
    }

    /// The end of the fullest bin that is nearer to zero, and its count.
    pub fn commonest(&self) -> (f64, u64) {
        let &([low, high], count) = self.bins.iter().max_by_key(|it| it.1).expect("there are bins");
        (if high < 0.0 { high } else { low }, count)
    }

    /// Whether the same few values keep coming, as from a gauge or a list of routes. Later rows
    /// then have those values too.
    pub fn is_grid(&self) -> bool {
        let singles = self.bins.iter().filter(|it| it.1 == 1).count();
        self.is_exact && share(singles as u64, self.count) <= MOST_SINGLES
    }

    /// Whether some number lies between these ends.
    pub fn has(&self, [low, high]: [f64; 2]) -> bool {
        let ends = [low - ROUNDING * low.abs(), high + ROUNDING * high.abs()];
        let next = self.bins.partition_point(|it| it.0[1] < ends[0]);
        self.bins.get(next).is_some_and(|it| it.0[0] <= ends[1])
    }

    /// The share that no season explains: far outside the range of `before`, or off its grid inside.
    pub fn foreign_to(&self, before: &Self) -> f64 {
        let (is_grid, lowest) = (before.is_grid(), before.range()[0]);
        self.share_where(|[low, high]| {
            let excess = before.excess(low).min(before.excess(high));
            excess > SEASON * before.span()
                || high < 0.0 && lowest >= 0.0
                || excess < 0.0 && is_grid && !before.has([low, high])
        })
    }

    /// Whether two rows have the same value no more than so many `times` as often as in `before`.
    /// That holds for what each row has of its own, and not for what the rows of an hour share.
    pub fn is_as_varied(&self, before: &Self, times: f64) -> bool {
        let ties = |it: &Self| {
            let pairs = |count: u64| count as f64 * (count as f64 - 1.0);
            it.bins.iter().map(|bin| pairs(bin.1)).sum::<f64>() / pairs(it.count).max(1.0)
        };
        !self.is_exact || ties(self) <= times * ties(before)
    }
}

/// Whether two ranges meet, but for the rounding to float32.
fn overlap(first: [f64; 2], [low, high]: [f64; 2]) -> bool {
    let slack = f64::from(f32::EPSILON);
    first[0] <= high + slack * high.abs() && first[1] >= low - slack * low.abs()
}
