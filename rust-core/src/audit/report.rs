//! The result of an audit. The SQL struct has the first fields of each type, in order.

use serde::Serialize;

use super::baseline::Baseline;
use super::distribution::Distribution;
use super::faults::faults;
use super::fit::Fit;
use super::notices::notices;
use super::state::{Audit, Tally};
use crate::error::Result;
use crate::summary::ScoreSummary;

/// What an audit found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The faults in words, and under the option `findings=all` the notices. It is empty for clean data.
    pub findings: Vec<String>,
    /// All rows. Each is scored, NULL or failing.
    pub row_count: u64,
    /// Rows that get a score under the options.
    pub scored_rows: u64,
    /// Rows whose score is NULL under the options.
    pub null_rows: u64,
    /// Rows that would fail the query under the options.
    pub failing_rows: u64,
    /// Rows that hold the features' names.
    pub header_rows: u64,
    /// The features in the model's order, and then the offset.
    pub features: Vec<FeatureReport>,
    /// The scores of the scored rows.
    pub score: ScoreSummary,
    /// The SHA-256 of the model's file, in hex.
    pub model: String,
    /// How many of the findings are faults. They come first.
    pub faults: usize,
    /// The shifts, in words.
    pub notices: Vec<String>,
    /// The rows of the baseline, if there is one.
    pub baseline_rows: Option<u64>,
    /// The population stability index of the scores, against the baseline's.
    pub score_psi: Option<f64>,
    /// What later rows can be held against.
    pub distributions: Baseline,
}

/// What an audit counted for one feature.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FeatureReport {
    /// The feature's name.
    pub feature: String,
    /// Values that are NULL, NaN, empty or the marker for missing.
    pub nulls: u64,
    /// Categories that training never saw, or that fit two levels.
    pub unseen: u64,
    /// Text that is no number.
    pub invalid: u64,
    /// Numbers below the lowest threshold of the feature's splits, or above the highest.
    pub beyond: u64,
    /// Up to five unseen or invalid values, cut to 48 characters.
    pub examples: Vec<String>,
    /// The lowest value of a numeric feature.
    pub lowest: Option<f64>,
    /// The highest value of a numeric feature.
    pub highest: Option<f64>,
    /// The mean difference, from 0 to 1, between the shares in which these rows and the training
    /// rows divide at the feature's splits. It is `None` where the model does not tell.
    pub drift: Option<f64>,
    /// The share of the rows that are NULL.
    pub null_rate: f64,
    /// That share in the baseline.
    pub baseline_null_rate: Option<f64>,
    /// The population stability index, against the baseline.
    pub psi: Option<f64>,
}

impl Audit {
    /// The counts so far, and the findings that they give under the options `baseline` and `rules`.
    pub fn report(&self) -> Report {
        self.report_with(self.against.as_ref())
    }

    /// The same, with the rows held against earlier ones. It fails if those were of another model.
    pub fn report_against(&self, baseline: &Baseline) -> Result<Report> {
        baseline.check_suits(self).map(|()| self.report_with(Some(baseline)))
    }

    fn report_with(&self, baseline: Option<&Baseline>) -> Report {
        let rows = self.baseline();
        let (faults, blamed) = faults(self, &rows, baseline);
        let notices = notices(self, &rows, baseline, blamed);
        let feature = |(input, tally): (usize, &Tally)| {
            FeatureReport::of(tally, &rows.features[input], baseline.map(|it| &it.features[input]))
        };
        Report {
            findings: [&faults[..], if self.lists_notices { &notices } else { &[] }].concat(),
            row_count: self.rows,
            scored_rows: self.scored_rows,
            null_rows: self.null_rows,
            failing_rows: self.failing_rows,
            header_rows: self.header_rows,
            features: self.inputs.iter().enumerate().map(feature).collect(),
            score: self.scores.summary(),
            model: self.model.clone(),
            faults: faults.len(),
            notices,
            baseline_rows: baseline.map(|it| it.rows),
            score_psi: baseline.and_then(|it| Some(rows.score.stability(&it.score)?.index)),
            distributions: rows,
        }
    }
}

impl FeatureReport {
    fn of(tally: &Tally, now: &Distribution, before: Option<&Distribution>) -> Self {
        Self {
            feature: tally.profile.name.clone(),
            nulls: tally.nulls,
            unseen: tally.unseen,
            invalid: tally.invalid,
            beyond: tally.own.beyond,
            examples: tally.examples.clone(),
            lowest: tally.own.extremes.0.map(|[lowest, _]| lowest),
            highest: tally.own.extremes.0.map(|[_, highest]| highest),
            drift: Fit::own(tally).drift(),
            null_rate: now.share(|it| it.nulls),
            baseline_null_rate: before.map(|it| it.share(|it| it.nulls)),
            psi: before.and_then(|it| Some(now.stability(it)?.index)),
        }
    }
}
