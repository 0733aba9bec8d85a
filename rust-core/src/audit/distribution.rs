//! The values of one column in some rows, and how they differ from those in others.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::chance::{share, surely_above};
use crate::summary::Histogram;

/// A group of the stability index holds this share of the baseline's numbers, or of its levels.
const GROUP_OF_NUMBERS: f64 = 0.1;
const GROUP_OF_LEVELS: f64 = 0.01;
/// A share of flawed values is a fault once it has grown by this much, and this many times.
const LEAST_RISE: f64 = 0.2;
const LEAST_GROWTH: f64 = 5.0;

/// The values of one column, as the model encodes them. Older files lack the fields with a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Distribution {
    #[serde(default)]
    pub name: String,
    pub nulls: u64,
    /// Values that are unseen or invalid.
    pub rejected: u64,
    /// Whether the values stand for levels, so that their order means nothing.
    pub are_levels: bool,
    pub values: Histogram,
    #[serde(default)]
    pub mean: Option<f64>,
    /// Whether no number has a fraction.
    #[serde(default)]
    pub are_whole: bool,
    /// The rows with each level, by its name.
    #[serde(default)]
    pub levels: Option<BTreeMap<String, u64>>,
    /// The later columns that are nearly always on one side of this one, each with the rows in
    /// which it is lower, and those in which it is higher.
    #[serde(default)]
    pub order: Vec<(usize, [u64; 2])>,
}

/// A population stability index.
#[derive(Clone, Copy)]
pub(super) struct Stability {
    pub index: f64,
    /// The index that chance exceeds about once in a million times.
    pub by_chance: f64,
}

impl Distribution {
    pub fn rows(&self) -> u64 {
        self.values.count().saturating_add(self.nulls).saturating_add(self.rejected)
    }

    pub fn share(&self, part: fn(&Self) -> u64) -> f64 {
        share(part(self), self.rows())
    }

    /// Whether a part that was rare has surely become common.
    pub fn has_leapt(&self, before: &Self, part: fn(&Self) -> u64) -> bool {
        let (now, was) = (self.share(part), before.share(part));
        let is_leap = now >= (was + LEAST_RISE).max(LEAST_GROWTH * was) || now == 1.0 && was < 0.5;
        is_leap && surely_above(part(self), self.rows(), (was + now / 4.0).min((was + 1.0) / 2.0))
    }

    /// The index over the baseline's deciles or levels. NULL and rejected values are two more groups.
    pub fn stability(&self, before: &Self) -> Option<Stability> {
        let totals =
            Some([self, before].map(|it| it.rows() as f64)).filter(|it| !it.contains(&0.0))?;
        let step = if self.are_levels { GROUP_OF_LEVELS } else { GROUP_OF_NUMBERS };
        let size = step * before.values.count() as f64;
        let (mut groups, mut open, mut passed) = (Vec::new(), [0.0; 2], 0.0);
        for counts in self.values.beside(&before.values) {
            let counts = counts.map(|count| count as f64);
            if self.are_levels && (0..2).any(|side| counts[side] >= step * totals[side]) {
                groups.push(counts);
                continue;
            }
            open = [open[0] + counts[0], open[1] + counts[1]];
            let ends_group = ((passed + counts[1]) / size).floor() > (passed / size).floor();
            passed += counts[1];
            // The last decile goes on to take in what lies above the baseline's values.
            let is_last = passed >= before.values.count() as f64 && counts[1] < size;
            if !self.are_levels && ends_group && !is_last {
                groups.push(std::mem::take(&mut open));
            }
        }
        let flawed = [[self.nulls, before.nulls], [self.rejected, before.rejected]];
        groups.extend(flawed.map(|counts| counts.map(|it| it as f64)).into_iter().chain([open]));
        groups.retain(|counts| *counts != [0.0; 2]);
        let term = |counts: &[f64; 2]| {
            // An empty group counts as half a row of the larger sample, or the index were infinite.
            let least = 0.5 / totals[0].max(totals[1]);
            let [now, was] = [0, 1].map(|side| (counts[side] / totals[side]).max(least));
            (now - was) * libm::log(now / was)
        };
        // Chance gives a chi-squared variable, scaled by the samples' sizes.
        let freedom = groups.len() as f64 - 1.0;
        let by_chance =
            (freedom + 8.0 * freedom.sqrt() + 20.0) * (totals[0].recip() + totals[1].recip());
        Some(Stability { index: groups.iter().map(term).sum(), by_chance })
    }

    /// The rows with the commonest level, or in the fullest bin.
    pub fn most_alike(&self) -> u64 {
        match &self.levels {
            Some(levels) => levels.values().copied().max(),
            None => self.values.bins().map(|(_, count)| count).max(),
        }
        .unwrap_or(0)
    }
}
