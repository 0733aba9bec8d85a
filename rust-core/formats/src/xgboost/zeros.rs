//! Whether a model was trained on a sparse matrix, whose zeros XGBoost takes for missing values.
//!
//! The file does not say. But to part present values from missing ones, XGBoost puts a threshold
//! beyond all of them, and a column with zeros gets thresholds that part those from the rest.
//! And where most values are missing, the side that they take is hardly ever a light one.

use std::ops::RangeInclusive;

use scoredata_model::{FeatureKind, Schema, Zeros};

/// Where the methods `hist`, `approx` and `exact` split a column that is either 1 or missing.
const ONE_OR_MISSING: [f32; 3] = [2.00001, 2.000001, -9.536743e-7];
/// How far `exact` goes past a whole number to part values from missing ones. `hist` goes 1e-5.
const EXACT_EXCESS: RangeInclusive<f32> = 9e-7..=2e-6;
/// A model of fractions is in doubt if this many of its features, and half of them, had gaps.
const FEWEST_WITH_GAPS: usize = 3;
/// A side with less of a split's weight is light. Where half of the values are missing, they hardly
/// ever take such a side; where a tenth are, they do at one split in five.
const LIGHT: f32 = 0.4;
/// Most values were missing if they take a light side at no more than one in so many splits, or in
/// half as many where several features show gaps too.
const SPLITS_TO_A_LIGHT: usize = 20;
/// So many lowest thresholds that are the multiples of the first show a column of such multiples.
const FEWEST_STEPS: usize = 5;

/// What the thresholds on one feature are like.
#[derive(Clone, Copy)]
struct Thresholds {
    /// The lowest few in order, the highest, and the next below the highest.
    lowest: [f32; FEWEST_STEPS],
    highest: f32,
    second: f32,
    are_one_or_missing: bool,
    /// Whether one lies just beyond a range of whole numbers.
    has_count_gap: bool,
    /// Whether the others all lie on or halfway between whole numbers.
    are_counts: bool,
    has_zero: bool,
}

pub(super) struct Signs {
    features: Vec<Option<Thresholds>>,
    /// The splits that send missing values right, and left. Without any in training, all go one way.
    defaults: [usize; 2],
    /// The upper splits that send them to a heavy side, and to a light one.
    sides: [usize; 2],
    /// Whether a threshold shows the method `exact`, whose others lie between two values.
    is_exact: bool,
}

impl Signs {
    pub fn new(features: usize) -> Self {
        Self { features: vec![None; features], defaults: [0; 2], sides: [0; 2], is_exact: false }
    }

    /// Adds a tree's directions for missing values, and their shares of the weight at its top.
    pub fn add_defaults(
        &mut self,
        go_left: impl Iterator<Item = bool>,
        shares: impl Iterator<Item = f32>,
    ) {
        go_left.for_each(|it| self.defaults[usize::from(it)] += 1);
        shares.for_each(|it| self.sides[usize::from(it < LIGHT)] += 1);
    }

    pub fn add(&mut self, feature: usize, threshold: f32) {
        self.is_exact |= EXACT_EXCESS.contains(&(threshold - threshold.round()).abs());
        let Some(place) = self.features.get_mut(feature) else { return };
        let it = place.get_or_insert(Thresholds {
            lowest: [f32::INFINITY; FEWEST_STEPS],
            highest: threshold,
            second: f32::NEG_INFINITY,
            are_one_or_missing: true,
            has_count_gap: false,
            are_counts: true,
            has_zero: false,
        });
        it.are_one_or_missing &= ONE_OR_MISSING.contains(&threshold);
        if threshold != it.highest {
            it.second = it.second.max(threshold.min(it.highest));
            it.highest = it.highest.max(threshold);
        }
        // Such a threshold is twice the largest value and a little, or a little off zero.
        let excess = threshold - 2.0 * (threshold / 2.0).round();
        if threshold > 1.0 && (0.0..2e-5).contains(&excess) && excess > 0.0
            || (-2e-5..0.0).contains(&threshold)
            || EXACT_EXCESS.contains(&threshold)
        {
            it.has_count_gap = true;
        } else {
            if threshold < it.lowest[FEWEST_STEPS - 1] && !it.lowest.contains(&threshold) {
                it.lowest[FEWEST_STEPS - 1] = threshold;
                it.lowest.sort_unstable_by(f32::total_cmp);
            }
            it.are_counts &= (2.0 * threshold).fract() == 0.0;
            it.has_zero |= threshold == 0.0;
        }
    }

    /// A model with names or categories mostly comes from a table, and so needs more signs.
    pub fn verdicts(mut self, schema: &Schema) -> Vec<Zeros> {
        // A midpoint of 0 lies between numbers such as -1 and 1.
        self.features.iter_mut().flatten().for_each(|it| it.has_zero &= !self.is_exact);
        let used = || self.features.iter().flatten();
        let are_numbers = schema.features.iter().all(|it| matches!(it.kind, FeatureKind::Numeric));
        let is_dense = used().any(Thresholds::shows_zeros) || !are_numbers;
        let gapped = used().filter(|it| it.has_gap()).count();
        let is_gapped = gapped >= FEWEST_WITH_GAPS && 2 * gapped >= used().count();
        let counts_tell = !schema.has_names && (gapped > 1 || used().count() <= 2);
        let splits_to_a_light = SPLITS_TO_A_LIGHT / if gapped < FEWEST_WITH_GAPS { 1 } else { 2 };
        let is_mostly_missing = !schema.has_names
            && are_numbers
            && self.defaults.iter().all(|&count| count > 1)
            && self.sides[0] >= SPLITS_TO_A_LIGHT.max(splits_to_a_light * self.sides[1])
            && 2 * used().filter(|it| it.shows_zeros()).count() < used().count();
        // A feature's only threshold may be one that parts its values from missing ones.
        let had_no_gaps = 2 * gapped < used().count()
            && used().all(|it| !it.has_count_gap && it.second.is_finite())
            && self.defaults.contains(&0)
            && self.sides.iter().sum::<usize>() >= SPLITS_TO_A_LIGHT;
        let verdicts = self.features.iter().map(|thresholds| match thresholds {
            Some(it) if it.are_one_or_missing => Zeros::Absent,
            Some(it) if is_mostly_missing && !it.has_zero => Zeros::Doubtful,
            Some(it) if it.shows_zeros() || had_no_gaps => Zeros::Present,
            Some(it) if is_dense || it.lowest[0] <= 0.0 => Zeros::Unknown,
            Some(it) if is_gapped || counts_tell && it.has_count_gap && it.are_counts => {
                Zeros::Doubtful
            }
            _ => Zeros::Unknown,
        });
        verdicts.collect()
    }
}

impl Thresholds {
    /// Whether a threshold lies on the value 0, or whole numbers are parted below 1. Multiples of a
    /// step, such as months in sixes, are parted below that step.
    fn shows_zeros(&self) -> bool {
        let step = self.lowest[0];
        let is_multiple = |(times, it): (u8, f32)| it == f32::from(times) * step;
        let are_steps = step.is_finite() && (1..).zip(self.lowest).all(is_multiple);
        self.has_zero || self.are_counts && ([0.5, 1.0].contains(&step) || are_steps)
    }

    /// Whether a split parts positive values from missing ones.
    fn has_gap(&self) -> bool {
        // From 128 on, a float32 has no room for the little that is added to twice the largest value.
        let is_twice = self.second >= 128.0 && self.highest == 2.0 * self.second;
        self.has_count_gap || is_twice || self.second > 0.0 && self.highest > 2.0 * self.second
    }
}
