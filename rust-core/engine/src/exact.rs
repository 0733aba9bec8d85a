//! Finds the sums in which no addition can round. Their leaves can be added in any order, and still
//! give exactly the training library's result.
//!
//! This is common for H2O, which adds float32 leaves in float64.

use scoredata_model::{Forest, Precision, Sum};

/// What the terms of a sum have in common.
#[derive(Clone, Copy)]
struct Terms {
    /// A power of two that divides every term.
    unit: f64,
    /// An upper bound on the magnitude of any partial sum.
    reach: f64,
}

impl Terms {
    const NONE: Self = Self { unit: f64::INFINITY, reach: 0.0 };

    /// Adds a term that is one of `values`.
    fn add(&mut self, values: impl Iterator<Item = f64>) {
        let mut largest = 0.0_f64;
        for value in values.map(f64::abs).filter(|&value| value != 0.0) {
            largest = largest.max(if value.is_nan() { f64::INFINITY } else { value });
            self.unit = self.unit.min(lowest_bit(value));
        }
        self.reach += largest;
    }

    /// Float64 holds every multiple of the unit up to 2^53 units.
    fn are_exact(self) -> bool {
        self.reach.is_finite() && self.reach < self.unit * (1_u64 << f64::MANTISSA_DIGITS) as f64
    }
}

/// The value of the lowest set bit of a positive number.
fn lowest_bit(value: f64) -> f64 {
    let bits = value.to_bits();
    let is_power_of_two = bits.trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
    if is_power_of_two { value } else { value - f64::from_bits(bits & (bits - 1)) }
}

/// For each of the forest's sums, whether its additions are all exact.
pub fn exact_sums(forest: &Forest) -> Vec<bool> {
    let mut sums = vec![Terms::NONE; forest.sums().len()];
    for tree in forest.trees() {
        if tree.width() > 1 || tree.is_linear() {
            return vec![false; sums.len()];
        }
        sums[tree.sum()].add((0..tree.leaf_count()).map(|leaf| tree.leaf_values(leaf)[0]));
    }
    let judge = |(mut terms, sum): (Terms, &Sum)| {
        terms.add([sum.start].into_iter());
        sum.precision == Precision::Double && terms.are_exact()
    };
    sums.into_iter().zip(forest.sums()).map(judge).collect()
}

#[cfg(test)]
mod tests {
    use super::Terms;

    fn are_exact(trees: &[&[f64]]) -> bool {
        let mut terms = Terms::NONE;
        trees.iter().for_each(|leaves| terms.add(leaves.iter().copied()));
        terms.are_exact()
    }

    #[test]
    fn a_sum_is_exact_only_if_no_choice_of_leaves_can_round() {
        let half = 2_f64.powi(52);
        assert!(are_exact(&[&[half, 0.0], &[-3.0, 1.0], &[half - 4.0]]));
        assert!(!are_exact(&[&[half, 0.0], &[-3.0, 1.0], &[-half]]));
        assert!(!are_exact(&[&[half], &[2.0, 1.5]]));
        assert!(are_exact(&[&[5e-324], &[1.5e-323]]));
        assert!(!are_exact(&[&[5e-324], &[1.0]]));
        for special in [f64::NAN, f64::INFINITY, f64::MAX] {
            assert!(!are_exact(&[&[special], &[f64::MAX]]));
        }
    }
}
