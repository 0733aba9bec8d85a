//! How well a column fits an input, and how sure that is.

use super::chance::{SURE, divergence, share, surely_above};
use super::probes::Probe;
use super::ratios::Ratios;
use super::state::{Tally, Trial};

/// Rows of the training kind may still have this share of rare, unseen levels.
const USUAL_REJECTED: f64 = 0.01;
/// A smaller difference at a probe is no sign of trouble, however many rows show it.
const LEAST_GAP: f64 = 0.03;
/// Drift is a difference of at least this.
pub const LEAST_DRIFT: f64 = 0.1;
/// Thresholds alone say something only if there are this many, and this many values.
const MANY_CUTS: usize = 20;
const MANY_VALUES: u64 = 500;
/// The share of thresholds outside the values' range that is a sign of trouble.
const MANY_IDLE: f64 = 0.15;

/// How the rows divided at one probe.
#[derive(Clone, Copy)]
pub struct Division<'a> {
    pub probe: &'a Probe,
    pub ratios: &'a Ratios,
    pub rows: f64,
    pub left_share: f64,
}

impl Division<'_> {
    pub fn gap(&self) -> f64 {
        (self.left_share - self.probe.left_share).abs()
    }

    /// The evidence that these rows and the training rows are not of one kind. Both are samples.
    pub fn evidence(&self) -> f64 {
        let samples = [(self.rows, self.left_share), (self.probe.rows, self.probe.left_share)];
        let left: f64 = samples.iter().map(|(rows, share)| rows * share).sum();
        let pooled = left / (self.rows + self.probe.rows);
        samples.iter().map(|&(rows, share)| rows * divergence(share, pooled)).sum()
    }

    pub fn surely_differs(&self) -> bool {
        self.gap() >= LEAST_GAP && self.evidence() >= SURE
    }

    /// The population stability index of the two sides.
    pub fn stability_index(&self) -> f64 {
        let shares = [self.left_share, self.probe.left_share];
        divergence(shares[0], shares[1]) + divergence(shares[1], shares[0])
    }

    /// The size of one sample that is as noisy as the two together.
    fn weight(&self) -> f64 {
        (self.rows.recip() + self.probe.rows.recip()).recip()
    }
}

/// One column, read as one input.
#[derive(Clone, Copy)]
pub struct Fit<'a> {
    pub tally: &'a Tally,
    pub trial: &'a Trial,
}

impl<'a> Fit<'a> {
    pub fn own(tally: &'a Tally) -> Self {
        Self { tally, trial: &tally.own }
    }

    /// The probes that rows got to.
    pub fn divisions(self) -> impl Iterator<Item = Division<'a>> {
        let Tally { profile, reached, ratios, .. } = self.tally;
        let probes = profile.probes.iter().zip(ratios).zip(reached.iter().zip(&self.trial.left));
        probes.filter(|(_, (rows, _))| **rows > 0).map(|((probe, ratios), (&rows, &left))| {
            Division { probe, ratios, rows: rows as f64, left_share: share(left, rows) }
        })
    }

    fn mean(self, of: impl Fn(&Division<'_>) -> f64) -> Option<f64> {
        let whole: f64 = self.divisions().map(|division| division.weight()).sum();
        let total: f64 = self.divisions().map(|division| division.weight() * of(&division)).sum();
        (whole > 0.0).then(|| total / whole)
    }

    /// The mean difference from the training rows' shares at the probes.
    pub fn drift(self) -> Option<f64> {
        self.mean(|division| division.gap())
    }

    /// About the drift that chance alone gives.
    pub fn noise(self) -> f64 {
        let variance = |it: &Division<'_>| it.probe.left_share * (1.0 - it.probe.left_share);
        self.mean(|division| (variance(division) / division.weight()).sqrt()).unwrap_or(0.0)
    }

    fn present(self) -> u64 {
        self.trial.accepted.saturating_add(self.trial.rejected)
    }

    pub fn rejected(self) -> f64 {
        share(self.trial.rejected, self.present())
    }

    pub fn is_surely_rejected(self) -> bool {
        surely_above(self.trial.rejected, self.present(), USUAL_REJECTED)
    }

    /// The share of the thresholds that have all values on one side, if there are enough of both.
    /// In training, each had rows on both sides.
    pub fn idle(self) -> Option<f64> {
        let ([lowest, highest], cuts) = (self.trial.extremes.0?, &self.tally.profile.cuts);
        let idle = cuts.iter().filter(|&&cut| cut < lowest || cut >= highest).count();
        (cuts.len() >= MANY_CUTS && self.trial.accepted >= MANY_VALUES)
            .then(|| idle as f64 / cuts.len() as f64)
    }

    /// Whether all values lie further from the thresholds than those do from each other.
    pub fn is_far_off(self) -> bool {
        match (self.trial.extremes.0, &self.tally.profile.cuts[..]) {
            (Some([lowest, highest]), &[first, .., last]) => {
                (first - highest).max(lowest - last) > last - first
            }
            _ => false,
        }
    }

    /// How badly the column fits: 0 is perfect.
    pub fn misfit(self) -> f64 {
        let by_range = || Some(self.idle()? + share(self.trial.beyond, self.trial.accepted));
        self.rejected() + self.drift().or_else(by_range).unwrap_or(0.0)
    }

    /// Whether a low [`Fit::misfit`] means anything.
    pub fn is_telling(self) -> bool {
        let takes_names = self.tally.profile.knows_levels;
        self.trial.accepted > 0 && (takes_names || self.drift().or(self.idle()).is_some())
    }

    /// Whether the column is not what the input was trained on.
    pub fn is_troubled(self) -> bool {
        self.is_surely_rejected()
            || match self.drift() {
                Some(_) => self.divisions().any(|division| division.surely_differs()),
                None => self.idle().is_some_and(|idle| idle >= MANY_IDLE),
            }
    }
}
