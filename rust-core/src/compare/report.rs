//! The result of a comparison. The SQL struct has its first fields, in order.

use serde::Serialize;

use super::state::{Comparison, Facts, Mover};
use crate::error::counted;
use crate::metrics::{Contrast, Grouped};

/// What changes when the new model replaces the old. A change is new minus old, and a figure is
/// `None` without rows that both models score.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The differences that break a query or change its meaning, in words.
    pub findings: Vec<String>,
    /// Other differences, and what was not compared.
    pub notes: Vec<String>,
    /// All rows.
    pub rows: u64,
    /// The rows that both models score, which the figures describe.
    pub compared_rows: u64,
    /// The rows that only the old model scores.
    pub only_old_rows: u64,
    /// The rows that only the new model scores.
    pub only_new_rows: u64,
    /// The rows that get another label; `None` unless both models are classifiers.
    pub labels_changed: Option<u64>,
    /// The old model's mean score.
    pub old_mean: Option<f64>,
    /// The new model's mean score.
    pub new_mean: Option<f64>,
    /// The mean change.
    pub mean_change: Option<f64>,
    /// The mean size of a change.
    pub mean_abs_change: Option<f64>,
    /// The size of the largest change.
    pub max_abs_change: Option<f64>,
    /// The changes of label, the most frequent first.
    pub flips: Vec<Flip>,
    /// Why scores move, the largest cause first. It is empty without contributions.
    pub features: Vec<FeatureChange>,
    /// The rows that move most.
    pub movers: Vec<Mover>,
    /// The SHA-256 of the old model's file, in hex.
    pub old_model: String,
    /// That of the new model's.
    pub new_model: String,
    /// Both models' measures, where the rows have labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measures: Option<Grouped<Contrast>>,
    /// Narrow ranges of change in ascending order, each with its number of rows, for a chart.
    #[serde(skip)]
    pub histogram: Vec<([f64; 2], u64)>,
}

/// The rows that went from one label to another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Flip {
    /// The old model's label.
    pub old_label: String,
    /// The new model's label.
    pub new_label: String,
    /// Their number.
    pub rows: u64,
}

/// How a feature's contribution to the margin changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FeatureChange {
    /// The feature's name, or `bias`.
    pub feature: String,
    /// The mean change.
    pub mean_change: f64,
    /// The mean size of a change.
    pub mean_abs_change: f64,
}

impl Facts {
    pub fn has_labels(&self) -> bool {
        self.labels.iter().all(|labels| !labels.is_empty())
    }
}

impl Comparison {
    /// The figures so far.
    pub fn report(&self) -> Report {
        let Facts { models: [old_model, new_model], labels, mut findings, mut notes, names } =
            self.facts.clone();
        let example = |message: &Option<String>| {
            message.as_ref().map(|it| format!(", as in: {it}")).unwrap_or_default()
        };
        if self.only[0] > 0 {
            findings.push(format!(
                "the new model gives no score for {} that the old one scores{}",
                counted(self.only[0], "row"),
                example(&self.complaint)
            ));
        }
        if self.rows > 0 && self.compared_rows == 0 {
            findings.push("no row is scored by both models, so no scores were compared".into());
        } else if self.compared_rows < self.rows.div_ceil(2) {
            findings.push(format!(
                "both models score only {} of the {} rows, so the figures leave out most of them",
                self.compared_rows, self.rows
            ));
        }
        let scored = [self.compared_rows, self.only[0], self.only[1]];
        let unscored = scored.into_iter().fold(self.rows, u64::saturating_sub);
        if unscored > 0 {
            let (rows, example) = (counted(unscored, "row"), example(&self.shared_complaint));
            notes.push(format!("neither model scores {rows}{example}"));
        }
        let flip = |(&[old, new], &rows): (&[usize; 2], &u64)| Flip {
            old_label: labels[0][old].clone(),
            new_label: labels[1][new].clone(),
            rows,
        };
        let mut flips: Vec<_> = self.flips.iter().map(flip).collect();
        flips.sort_by_key(|flip| std::cmp::Reverse(flip.rows));
        let means = self.contributions.iter().map(|sums| sums.map(|sum| sum / self.explained));
        let mut features: Vec<_> = (names.into_iter().zip(means).filter(|_| self.explained > 0.0))
            .map(|(feature, [mean_change, mean_abs_change])| FeatureChange {
                feature,
                mean_change,
                mean_abs_change,
            })
            .collect();
        features.sort_by(|a, b| b.mean_abs_change.total_cmp(&a.mean_abs_change));
        Report {
            findings,
            notes,
            rows: self.rows,
            compared_rows: self.compared_rows,
            only_old_rows: self.only[0],
            only_new_rows: self.only[1],
            labels_changed: self.facts.has_labels().then(|| self.flips.values().sum()),
            old_mean: self.scores[0].summary().mean,
            new_mean: self.scores[1].summary().mean,
            mean_change: self.change.summary().mean,
            mean_abs_change: self.sizes.summary().mean,
            max_abs_change: self.sizes.summary().highest,
            flips,
            features,
            movers: self.movers.clone(),
            old_model,
            new_model,
            measures: None,
            histogram: self.changes.bins().collect(),
        }
    }
}
