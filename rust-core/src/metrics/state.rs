//! The sums behind the measures.

use serde::{Deserialize, Serialize};

use super::classes::{Class, Pairs};
use super::digest::{Digest, Pool};
use crate::error::Result;
use crate::summary::{add_counts, seal, unseal};

const MAGIC: &[u8] = b"sdmetrics\x01";

/// What some rows add up to. Its size is bounded, whatever their number. A part that one row cannot
/// serve is dropped for all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Metrics {
    pub(super) rows: u64,
    pub(super) skipped_rows: u64,
    pub(super) weight: f64,
    pub(super) numbers: Option<Numbers>,
    pub(super) log_loss: Option<f64>,
    pub(super) pairs: Pairs,
    /// The names of a model's classes.
    pub(super) names: Vec<String>,
}

/// Weighted sums over rows whose label and score are numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Numbers {
    pub mean_label: f64,
    /// The squared distances of the labels from their mean.
    pub spread: f64,
    pub absolute_error: f64,
    pub squared_error: f64,
    /// Whether any label is neither 0 nor 1.
    pub has_other_labels: bool,
    /// The rows whose label is 1 are in the second, so that no pool hides a rare one.
    pub digests: [Digest; 2],
}

/// What one row can tell.
#[derive(Clone, Default)]
pub(super) struct Observation {
    /// The label and the score.
    pub numbers: Option<[f64; 2]>,
    /// The probability that the true class was given.
    pub likelihood: Option<f64>,
    /// The true and the predicted class.
    pub classes: Option<[Class; 2]>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            rows: 0,
            skipped_rows: 0,
            weight: 0.0,
            numbers: Some(Numbers::default()),
            log_loss: Some(0.0),
            pairs: Pairs::default(),
            names: Vec::new(),
        }
    }
}

impl Metrics {
    /// Adds the rows of another.
    pub fn merge(&mut self, other: Self) {
        add_counts([(&mut self.rows, &other.rows), (&mut self.skipped_rows, &other.skipped_rows)]);
        self.numbers = self.numbers.take().zip(other.numbers).map(|(mut own, more)| {
            own.move_mean(self.weight, more.mean_label, other.weight);
            own.spread += more.spread;
            own.absolute_error += more.absolute_error;
            own.squared_error += more.squared_error;
            own.has_other_labels |= more.has_other_labels;
            own.digests.iter_mut().zip(more.digests).for_each(|(own, more)| own.0.extend(more.0));
            own
        });
        self.weight += other.weight;
        self.log_loss = self.log_loss.zip(other.log_loss).map(|(own, more)| own + more);
        self.pairs.merge(other.pairs);
        if self.names.is_empty() {
            self.names = other.names;
        }
        self.settle();
    }

    /// The sums as bytes, for another process that runs the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(MAGIC, self)
    }

    /// Reads what [`Metrics::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unseal(MAGIC, bytes, |_| true)
    }

    /// Adds a row, or skips one that lacks something. [`Metrics::settle`] must follow the last.
    pub(super) fn add(&mut self, row: Option<(Observation, f64)>) {
        let Some((row, weight)) = row else { return self.skipped_rows += 1 };
        self.rows += 1;
        if weight == 0.0 {
            return;
        }
        match (&mut self.numbers, row.numbers) {
            (Some(sums), Some([label, score])) => {
                sums.move_mean(self.weight, label, weight);
                sums.absolute_error += weight * (score - label).abs();
                sums.squared_error += weight * (score - label) * (score - label);
                sums.has_other_labels |= label != 0.0 && label != 1.0;
                sums.digests[usize::from(label == 1.0)].0.push(Pool::of(score, label, weight));
            }
            (sums, _) => *sums = None,
        }
        self.weight += weight;
        // As in scikit-learn, a certainty that is wrong costs much, but not everything.
        let loss = |it: f64| -libm::log(it.clamp(f64::EPSILON, 1.0 - f64::EPSILON));
        self.log_loss = self.log_loss.zip(row.likelihood).map(|(sum, it)| sum + weight * loss(it));
        self.pairs.add(row.classes, weight);
    }

    pub(super) fn settle(&mut self) {
        self.numbers.iter_mut().flat_map(|it| &mut it.digests).for_each(Digest::settle);
    }
}

impl Numbers {
    /// Takes in the weight `more` at `label`, by Chan's update, which a large mean does not harm.
    fn move_mean(&mut self, before: f64, label: f64, more: f64) {
        if more > 0.0 {
            let (distance, share) = (label - self.mean_label, more / (before + more));
            self.spread += distance * before * distance * share;
            self.mean_label += distance * share;
        }
    }
}
