//! The counts of a comparison, and their form in transit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::summary::{Histogram, Moments, add_counts, seal, unseal};

const MAGIC: &[u8] = b"sdcompare\x02";
pub(super) const MOST_MOVERS: usize = 10;

/// What two models made of some rows. Of each pair of values, the old model's is the first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    pub(super) facts: Facts,
    pub(super) rows: u64,
    pub(super) compared_rows: u64,
    /// Rows that only the one model scores.
    pub(super) only: [u64; 2],
    /// Why the new model fails a row that the old one scores: the first message in sort order.
    pub(super) complaint: Option<String>,
    /// The same for the rows that neither model scores.
    pub(super) shared_complaint: Option<String>,
    pub(super) scores: [Moments; 2],
    pub(super) sizes: Moments,
    pub(super) change: Moments,
    pub(super) changes: Histogram,
    /// The rows whose label changed, by their two classes.
    pub(super) flips: BTreeMap<[usize; 2], u64>,
    pub(super) movers: Vec<Mover>,
    /// The number of rows that the explained ones stand for.
    pub(super) explained: f64,
    /// For each of the facts' names, the sums of its change in contribution and of that one's size.
    pub(super) contributions: Vec<[f64; 2]>,
}

/// What is known before any row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Facts {
    pub models: [String; 2],
    pub labels: [Vec<String>; 2],
    pub findings: Vec<String>,
    pub notes: Vec<String>,
    /// The inputs of either model and the bias; none if there are no contributions.
    pub names: Vec<String>,
}

/// One of the rows whose score moves most.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mover {
    /// Its number among the rows, from 1.
    pub row: u64,
    /// The old model's score.
    pub old_score: f64,
    /// The new model's score.
    pub new_score: f64,
    /// The second less the first.
    pub change: f64,
    /// The names and values of the inputs of either model, cut to 48 characters.
    pub features: BTreeMap<String, Option<String>>,
    /// The features whose contributions changed most.
    pub reasons: Vec<Reason>,
}

/// How one feature's contribution to one row's margin changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The feature's name, or `bias`.
    pub feature: String,
    /// The new contribution less the old.
    pub change: f64,
}

/// Keeps the message that sorts first, which no order of the rows changes.
pub(super) fn keep_first(kept: &mut Option<String>, message: Option<String>) {
    *kept = kept.take().into_iter().chain(message).min();
}

impl Comparison {
    /// Adds the rows of another comparison. It fails if that is of other models.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        if self.facts != other.facts {
            return Err(Error::Value("comparisons of different models cannot be combined".into()));
        }
        add_counts([
            (&mut self.rows, &other.rows),
            (&mut self.compared_rows, &other.compared_rows),
        ]);
        add_counts(self.only.iter_mut().zip(&other.only));
        keep_first(&mut self.complaint, other.complaint);
        keep_first(&mut self.shared_complaint, other.shared_complaint);
        self.scores.iter_mut().zip(&other.scores).for_each(|(own, more)| own.merge(more));
        self.sizes.merge(&other.sizes);
        self.change.merge(&other.change);
        self.changes.merge(&other.changes);
        other
            .flips
            .iter()
            .for_each(|it| add_counts([(self.flips.entry(*it.0).or_default(), it.1)]));
        self.add_movers(other.movers);
        self.explained += other.explained;
        let sums = self.contributions.as_flattened_mut().iter_mut();
        sums.zip(other.contributions.as_flattened()).for_each(|(sum, more)| *sum += more);
        Ok(())
    }

    /// The comparison as bytes, for another process that runs the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(MAGIC, self)
    }

    /// Reads what [`Comparison::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unseal(MAGIC, bytes, |it: &Self| {
            let [old, new] = it.facts.labels.each_ref().map(Vec::len);
            it.flips.keys().all(|classes| classes[0] < old && classes[1] < new)
        })
    }

    /// Rows that are equal in every input are listed once.
    pub(super) fn add_movers(&mut self, movers: Vec<Mover>) {
        self.movers.extend(movers);
        self.movers.sort_by(|a, b| {
            let by_size = b.change.abs().total_cmp(&a.change.abs());
            by_size.then_with(|| (&a.features, a.row).cmp(&(&b.features, b.row)))
        });
        self.movers.dedup_by(|next, kept| next.features == kept.features);
        self.movers.truncate(MOST_MOVERS);
    }
}
