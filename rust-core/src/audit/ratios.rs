//! Counts how values compare with a threshold under each common change of unit.

use serde::{Deserialize, Serialize};

use crate::summary::add_counts;

/// Between miles and kilometres, kilograms and pounds, inches and centimetres, metres and feet,
/// years and months, and hours and minutes; and the powers of ten.
const CONVERSIONS: [f64; 9] =
    [1.609_344, 2.204_62, 2.54, 3.280_84, 10.0, 12.0, 60.0, 100.0, 1000.0];
/// These and their inverses, in ascending order.
pub(super) const FACTORS: [f64; 2 * CONVERSIONS.len()] = {
    let (mut factors, mut at) = ([0.0; 2 * CONVERSIONS.len()], 0);
    while at < CONVERSIONS.len() {
        factors[CONVERSIONS.len() + at] = CONVERSIONS[at];
        factors[CONVERSIONS.len() - 1 - at] = 1.0 / CONVERSIONS[at];
        at += 1;
    }
    factors
};

/// The rows that got to one probe, by how their value compares with its threshold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ratios {
    pub missing: u64,
    /// For each factor, the values for which it is the first to lift the threshold over them.
    pub within: [u64; FACTORS.len()],
}

impl Ratios {
    #[inline]
    pub fn add(&mut self, value: f64, threshold: Option<f64>) {
        if value.is_nan() {
            self.missing += 1;
        } else if let Some(threshold) = threshold {
            let first = FACTORS.partition_point(|factor| factor * threshold < value);
            self.within.get_mut(first).into_iter().for_each(|count| *count += 1);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        add_counts(
            self.within.iter_mut().zip(&other.within).chain([(&mut self.missing, &other.missing)]),
        );
    }
}
