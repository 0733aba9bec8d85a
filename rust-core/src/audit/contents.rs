//! Counts of what rows hold: the names of a category's levels, and the copies of whole rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::summary::add_counts;

/// A feature that takes any text has its levels counted while they are this few, and this short.
const MOST_OPEN_LEVELS: usize = 1000;
const MOST_OPEN_BYTES: usize = 200;
const BUCKETS: usize = 256;

/// The rows with each level of one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Levels {
    /// Whether the model does not bound them.
    is_open: bool,
    /// `None` if the input has no levels, or too many.
    pub counts: Option<BTreeMap<String, u64>>,
}

impl Levels {
    pub fn new(has_levels: bool, is_open: bool) -> Self {
        Self { is_open, counts: has_levels.then(BTreeMap::new) }
    }

    pub fn add(&mut self, level: &str, rows: u64) {
        let Some(counts) = &mut self.counts else { return };
        if let Some(count) = counts.get_mut(level) {
            *count = count.saturating_add(rows);
        } else if self.is_open
            && (counts.len() == MOST_OPEN_LEVELS || level.len() > MOST_OPEN_BYTES)
        {
            self.counts = None;
        } else {
            counts.insert(level.to_owned(), rows);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        match &other.counts {
            Some(counts) => counts.iter().for_each(|(level, &rows)| self.add(level, rows)),
            None => self.counts = None,
        }
    }
}

/// Rows by their hashes. Different rows spread evenly, so a full bucket holds copies of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Copies([[u64; 32]; BUCKETS / 32]);

impl Copies {
    pub const NONE: Self = Self([[0; 32]; BUCKETS / 32]);

    pub fn add(&mut self, hash: u64) {
        self.0.as_flattened_mut()[hash as usize % BUCKETS] += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        add_counts(self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()));
    }

    /// About the copies of the commonest row.
    pub fn most(&self) -> u64 {
        self.0.as_flattened().iter().copied().max().unwrap_or(0)
    }
}

/// Adds a value to the hash of a row. It is the same in every process.
#[inline]
pub(super) fn mix(hash: u64, bits: u64) -> u64 {
    let product = u128::from(hash ^ bits ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
