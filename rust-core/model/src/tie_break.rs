//! H2O's choice among equally probable classes, which is common in a small forest.

/// Draws one of the tied classes, with a hash of the row as the seed.
#[derive(Clone, Debug)]
pub struct TieBreak {
    /// Each class's share of the training data, if the draw is weighted by that.
    pub priors: Option<Vec<f64>>,
    /// For each feature that the trainer saw encoded, the hash of its columns at each level and,
    /// last, when it is missing. Empty for the other features.
    pub level_hashes: Vec<Vec<i64>>,
}

impl TieBreak {
    /// The hash of one of the trainer's columns. That of several is the exclusive or of theirs.
    pub fn hash(value: f64) -> i64 {
        const JAVA_NAN: i64 = 0x7ff8 << 48;
        (if value.is_nan() { JAVA_NAN } else { value.to_bits().cast_signed() }) >> 6
    }

    pub(super) fn suits(&self, classes: usize, features: usize) -> bool {
        self.level_hashes.len() == features
            && self.priors.as_ref().is_none_or(|priors| priors.len() == classes)
    }

    /// The class of the row `inputs`, where `first` is the first of several most probable ones.
    pub(super) fn class(
        &self,
        probabilities: &[f64],
        first: usize,
        inputs: impl Iterator<Item = f64>,
    ) -> usize {
        self.draw(probabilities, first, self.hash_row(inputs))
    }

    fn hash_row(&self, inputs: impl Iterator<Item = f64>) -> i64 {
        inputs.zip(&self.level_hashes).fold(0, |hash, (value, levels)| {
            let level = if value.is_nan() { None } else { levels.get(value as usize) };
            hash ^ level.or(levels.last()).copied().unwrap_or(Self::hash(value))
        })
    }

    #[cold]
    fn draw(&self, probabilities: &[f64], first: usize, hash: i64) -> usize {
        if let Some(priors) = &self.priors {
            let total = candidates(probabilities).fold(0.0, |total, class| total + priors[class]);
            let (drawn, mut reached) = (java_random(hash), 0.0);
            for class in candidates(probabilities) {
                reached += priors[class] / total;
                if drawn <= reached {
                    return class;
                }
            }
        }
        let mut tied =
            (0..probabilities.len()).filter(|&k| probabilities[k] == probabilities[first]);
        let position = hash as i32 % tied.clone().count() as i32;
        tied.nth(position.max(0) as usize).unwrap_or(first)
    }
}

/// The classes in H2O's weighted draw: class 0, and each that equals the best one before it.
/// These are not always the most probable ones, but they are what H2O predicts from.
fn candidates(probabilities: &[f64]) -> impl Iterator<Item = usize> {
    let mut best = probabilities[0];
    (0..probabilities.len()).filter(move |&class| {
        let is_tied = probabilities[class] == best;
        best = best.max(probabilities[class]);
        is_tied
    })
}

/// The first `nextDouble` of a `java.util.Random`, whose algorithm is part of Java's specification.
fn java_random(seed: i64) -> f64 {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;
    let next = |state: u64| state.wrapping_mul(MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
    let high = next(seed.cast_unsigned() ^ MULTIPLIER);
    ((high >> 22 << 27) + (next(high) >> 21)) as f64 / (1u64 << 53) as f64
}
