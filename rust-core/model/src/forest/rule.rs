//! Converts each library's comparison to the only one that the engines use: `x <= threshold` in
//! float64.

use super::level_set::LevelSet;
use crate::lane::Precision;

/// Which values go left at a split, apart from missing ones.
#[derive(Clone, Debug)]
pub enum Rule {
    /// Numbers that are at most this, compared in float64. NaN sends none left.
    AtMost(f64),
    /// The levels in this set.
    Levels(LevelSet),
}

impl Rule {
    /// `x < threshold`, compared in float64.
    pub fn below(threshold: f64) -> Self {
        Self::AtMost(if threshold == f64::NEG_INFINITY { f64::NAN } else { threshold.next_down() })
    }

    /// `x <= threshold`, once `x` is rounded to `precision`.
    pub fn at_most(threshold: f64, precision: Precision) -> Self {
        let nearest = threshold as f32;
        match precision {
            Precision::Double => Self::AtMost(threshold),
            Precision::Single if f64::from(nearest) > threshold => Self::below_f32(nearest),
            Precision::Single => Self::at_most_f32(nearest),
        }
    }

    /// `x as f32 < threshold`.
    pub fn below_f32(threshold: f32) -> Self {
        Self::at_most_f32(if threshold == f32::NEG_INFINITY {
            f32::NAN
        } else {
            threshold.next_down()
        })
    }

    /// `x as f32 <= threshold`, restated as the last float64 that rounds to at most `threshold`.
    pub fn at_most_f32(threshold: f32) -> Self {
        if threshold.is_nan() || threshold == f32::INFINITY {
            return Self::AtMost(f64::from(threshold));
        }
        // Rounding treats infinity as if it were the next power of two.
        let beyond = 2.0 * f64::from(f32::from_bits(0x7f00_0000));
        let widen = |value: f32| f64::from(value).clamp(-beyond, beyond);
        let halfway = (widen(threshold) + widen(threshold.next_up())) / 2.0;
        Self::AtMost(if halfway as f32 <= threshold { halfway } else { halfway.next_down() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn goes_left(rule: &Rule, value: f64) -> bool {
        matches!(*rule, Rule::AtMost(threshold) if value <= threshold)
    }

    #[test]
    fn every_rule_agrees_with_its_comparison_next_to_the_threshold() {
        let extremes = [0.0, f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX, f32::INFINITY];
        let spread = (0..0x7f80_0000).step_by(1_000_003).map(f32::from_bits);
        for threshold in spread.chain(extremes).flat_map(|it| [it, -it]) {
            let wide = f64::from(threshold);
            let halfway = |other: f32| (wide + f64::from(other)) / 2.0;
            let overflow = f64::from(f32::MAX) + 2_f64.powi(103);
            let edges = [halfway(threshold.next_up()), halfway(threshold.next_down())];
            let edges = edges.into_iter().chain([wide, overflow, -overflow]);
            for value in edges.flat_map(|it| [it.next_down(), it, it.next_up()]) {
                let narrow = value as f32;
                assert_eq!(
                    [Rule::below(wide), Rule::below_f32(threshold), Rule::at_most_f32(threshold)]
                        .map(|rule| goes_left(&rule, value)),
                    [value < wide, narrow < threshold, narrow <= threshold],
                    "{value:e} against {threshold:e}"
                );
            }
        }
    }
}
