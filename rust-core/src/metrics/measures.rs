//! What an evaluation reports. The names of these fields are the keys of a public JSON format.

use std::collections::BTreeMap;

use serde::Serialize;

use super::classes::Class;
use super::report::Report;
use super::state::Metrics;
use crate::error::quote;
use crate::info::ThresholdInfo;

/// How good one model is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// The SHA-256 of the model's file, in hex.
    pub model: String,
    /// The threshold behind the accuracy and the confusion matrix.
    #[serde(flatten)]
    pub threshold: ThresholdInfo,
    /// The measures.
    #[serde(flatten)]
    pub measures: Grouped<Measures>,
}

/// Figures of all rows, and perhaps of each group.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Grouped<T> {
    /// Those of all rows.
    #[serde(flatten)]
    pub all: T,
    /// The column that holds the groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// Those of each group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<Group<T>>>,
}

/// The figures of the rows that share a value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group<T> {
    /// That value, unless it is NULL.
    pub group: Option<String>,
    /// The figures.
    #[serde(flatten)]
    pub own: T,
}

/// The measures of any scores, and those that need a model's positive class.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measures {
    /// The fields of `scoredata_metrics`.
    #[serde(flatten)]
    pub report: Report,
    /// Of the rows that are predicted positive, the share that are.
    pub precision: Option<f64>,
    /// Of the positive rows, the share that are predicted so.
    pub recall: Option<f64>,
}

/// The measures of two models on the same rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The old model's.
    pub old: Measures,
    /// The new model's.
    pub new: Measures,
    /// The new less the old, for each of the [`MEASURES`] that both have.
    pub change: BTreeMap<&'static str, Option<f64>>,
}

/// A number that says how good a model is.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// Its key in JSON, and in a limit.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Whether more is better.
    pub should_rise: bool,
    /// Finds it.
    pub of: fn(&Measures) -> Option<f64>,
}

/// All of them.
pub const MEASURES: [Measure; 11] = {
    const fn new(
        name: &'static str,
        title: &'static str,
        should_rise: bool,
        of: fn(&Measures) -> Option<f64>,
    ) -> Measure {
        Measure { name, title, should_rise, of }
    }
    [
        new("auc", "AUC", true, |it| it.report.auc),
        new("average_precision", "average precision", true, |it| it.report.average_precision),
        new("ks", "KS", true, |it| it.report.ks),
        new("log_loss", "log loss", false, |it| it.report.log_loss),
        new("brier", "Brier score", false, |it| it.report.brier),
        new("accuracy", "accuracy", true, |it| it.report.accuracy),
        new("precision", "precision", true, |it| it.precision),
        new("recall", "recall", true, |it| it.recall),
        new("rmse", "RMSE", false, |it| it.report.rmse),
        new("mae", "MAE", false, |it| it.report.mae),
        new("r2", "R²", true, |it| it.report.r2),
    ]
};

impl Measures {
    pub(super) fn of(sums: &Metrics, positive: Option<usize>) -> Self {
        let share = |side: usize| {
            let (pairs, class) = (sums.pairs.0.as_ref()?, Class::Number(positive? as i64));
            let all: f64 = pairs.iter().filter(|it| it.0[side] == class).map(|it| it.1).sum();
            let right = pairs.get(&[class.clone(), class]).copied().unwrap_or(0.0);
            (all > 0.0).then(|| right / all)
        };
        Self { report: sums.report(), precision: share(1), recall: share(0) }
    }
}

impl Contrast {
    pub(super) fn of(old: Measures, new: Measures) -> Self {
        let change = |it: Measure| (it.of)(&new).zip((it.of)(&old)).map(|(new, old)| new - old);
        let change = MEASURES.into_iter().map(|it| (it.name, change(it))).collect();
        Self { old, new, change }
    }
}

impl<T> Grouped<T> {
    /// What `judge` says of all rows, and then of each group, which its sentence then names.
    pub(crate) fn sentences(&self, judge: impl Fn(&T) -> Option<String>) -> Vec<String> {
        let by = quote(self.by.as_deref().unwrap_or_default());
        let of_group = |it: &Group<T>| {
            let name = it.group.as_ref().map_or("NULL".into(), quote);
            judge(&it.own).map(|sentence| format!("{sentence} where {by} is {name}"))
        };
        judge(&self.all)
            .into_iter()
            .chain(self.groups.iter().flatten().filter_map(of_group))
            .collect()
    }
}
