//! What the thresholds of a forest show of the data that it was trained on.

use foldhash::HashMap;

use super::number_type::{binary_digits, decimal_digits};
use super::{FeatureKind, Model, Precision, Test};

/// The splits that are looked at. More would add no certainty.
const MOST_SPLITS: usize = 200_000;

/// Where a trainer puts its thresholds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cuts {
    /// That is not known, or the thresholds have been moved since.
    Unknown,
    /// On a training value, which goes right.
    BelowValues,
    /// On a training value, which goes left, or halfway between two.
    AboveValues,
    /// Halfway between two training values.
    Midpoints,
}

/// What a feature's splits show of its zeros, to a trainer that takes absent entries for missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Zeros {
    /// Nothing.
    #[default]
    Unknown,
    /// Training had zeros as numbers.
    Present,
    /// It was 1 or missing, as a column of a sparse one-hot matrix is.
    Absent,
    /// It had positive and missing values, and there is no sign of a zero.
    Doubtful,
}

impl Model {
    /// For each feature, the thresholds on it, those that part the most training rows first.
    pub fn thresholds(&self) -> Vec<Vec<f64>> {
        let mut weights = vec![HashMap::<u64, f64>::default(); self.schema.features.len()];
        let splits = self.trees.iter().flat_map(|tree| {
            let weights = tree.split_weights.iter().copied().chain(std::iter::repeat(1.0));
            tree.splits.iter().zip(weights)
        });
        for (split, weight) in splits.take(MOST_SPLITS) {
            if let (Test::AtMost(threshold), Some(weights)) =
                (split.test, weights.get_mut(self.slot_of(split)))
                && threshold.abs() < 1e38
            {
                let most = weights.entry(threshold.to_bits()).or_default();
                *most = most.max(weight);
            }
        }
        let ranked = |weights: HashMap<u64, f64>| {
            let mut all: Vec<_> = weights.into_iter().collect();
            all.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            all.into_iter().map(|(bits, _)| f64::from_bits(bits)).collect()
        };
        weights.into_iter().map(ranked).collect()
    }

    /// Replaces each threshold on a feature by what `moved` makes of the feature and the threshold.
    pub fn move_thresholds(&mut self, mut moved: impl FnMut(usize, f64) -> f64) {
        for split in self.trees.iter_mut().flat_map(|tree| &mut tree.splits) {
            let slot = self.columns[split.column as usize].slot;
            if let (Test::AtMost(threshold), true) =
                (&mut split.test, slot < self.schema.features.len())
            {
                *threshold = moved(slot, *threshold);
            }
        }
    }

    /// Marks the features whose float64 thresholds all lie on or between float32 values.
    pub fn find_singles(&mut self) {
        if self.schema.precision != Precision::Double || self.schema.cuts == Cuts::Unknown {
            return;
        }
        let all = self.thresholds();
        for (feature, thresholds) in self.schema.features.iter_mut().zip(all) {
            let exact = thresholds.into_iter().map(unnudged).filter(|it| it.abs() > 1e-30);
            let exact: Vec<f64> = exact.collect();
            let telling = exact.iter().filter(|&&it| looks_single(it)).count();
            feature.was_single = matches!(feature.kind, FeatureKind::Numeric)
                && telling > 0
                && exact.iter().all(|&it| binary_digits(it) <= 40);
        }
    }
}

/// A threshold without the last bit that LightGBM adds to a midpoint.
pub fn unnudged(threshold: f64) -> f64 {
    let below = threshold.next_down();
    if binary_digits(below) < binary_digits(threshold).min(45) { below } else { threshold }
}

/// Whether a number is a float32, or lies between two, and is too odd to be so by chance.
pub fn looks_single(number: f64) -> bool {
    binary_digits(number) <= 26 && number.fract() != 0.0 && decimal_digits(number) > 10
}
