//! Moves the thresholds that depend on the last bits of a computed value.
//!
//! Where a threshold is a training value after a step such as `log`, every row with that value
//! lies exactly on it. Our `log` may be a bit off the trainer's, so the threshold gives way.

use foldhash::HashMap;
use scoredata_model::{Curve, Cuts, Model, NULL, Precision, Rule, Training, binary_digits};

use super::decimals::{Decimal, decimal, far_simpler};
use super::evidence::{Compared, value_at};
use super::slack::Slack;

/// A slack that is a larger share of a column's span holds other rows more often than training's own.
const WIDEST: f64 = 1e-4;

/// Moves a forest's thresholds that are training values, so that such a value takes the trainer's
/// branch. `column` gives a feature's slack and, if it has one, the function of a raw column that
/// it is.
pub fn snap(model: &mut Model, column: impl Fn(usize) -> (Slack, Option<Curve>)) {
    let columns: Vec<_> = (0..model.schema().features.len()).map(column).collect();
    if columns.iter().all(|it| it.0 == Slack::default()) {
        return;
    }
    let widest = widest_slacks(model);
    let moved = |training: &Training, feature: usize, threshold: f64| {
        let (precision, is_below) = (training.precision, training.cuts == Cuts::BelowValues);
        let (slack, function) = &columns[feature];
        let curve = function.clone().map(|function| Compared::new(function, precision));
        let value = value_at(training, threshold);
        let distance = slack.at(value);
        let is_coarse = distance > 1e-9 * value.abs();
        let is_hidden = precision == Precision::Single && (!is_coarse || slack.is_double());
        if slack.is_unsteady || !value.is_finite() || is_hidden {
            return threshold;
        }
        if is_coarse && lies_between_singles(value) {
            return threshold;
        }
        // A raw value far simpler than chance would put there is most likely the one that training
        // had. In case it is not, the usual error is allowed for too. The largest possible error
        // would catch more neighbours.
        let simple = curve.as_ref().and_then(|it| Some((it, simple_source(it, value, distance)?)));
        if !is_below && simple.is_some_and(|(curve, it)| is_midpoint(curve, it, threshold)) {
            return threshold;
        }
        let filled =
            || curve.as_ref().map(|it| it.of(NULL)).filter(|it| (it - value).abs() <= distance);
        let own = simple.map(|(curve, it)| curve.of(it.value)).or_else(filled);
        if own.is_none() && distance > widest[feature] {
            return threshold;
        }
        let usual = if is_coarse { distance / 3.0 } else { distance };
        // However small the error is, it may carry a value across a rounding to float32.
        let lowest = (value - usual).min((value as f32).next_down().into());
        match is_below {
            true => match Rule::below_f32(own.unwrap_or(lowest).min(lowest) as f32) {
                Rule::AtMost(threshold) => threshold,
                Rule::Levels(_) => threshold,
            },
            false => own.unwrap_or(value).max(value + usual),
        }
    };
    let mut known = HashMap::default();
    model.move_thresholds(|training, feature, threshold| match training.cuts {
        Cuts::BelowValues | Cuts::AboveValues => {
            let key = (std::ptr::from_ref(training), feature, threshold.to_bits());
            *known.entry(key).or_insert_with(|| moved(training, feature, threshold))
        }
        // LightGBM parts 0 from its neighbours, and a centred median is exactly 0.
        Cuts::Midpoints if training.precision == Precision::Double && threshold.abs() < 1e-30 => {
            let (slack, function) = &columns[feature];
            let curve = function.clone().map(|it| Compared::new(it, Precision::Double));
            let is_simple = |curve| simple_source(&curve, 0.0, slack.at(0.0)).is_some();
            let is_fine = !slack.is_coarse() && slack.at(0.0) <= widest[feature];
            let moves = !slack.is_unsteady && (is_fine || curve.is_some_and(is_simple));
            if moves { threshold + slack.at(0.0).copysign(threshold) } else { threshold }
        }
        _ => threshold,
    });
}

/// The raw value, far simpler than chance would give, whose result is within `distance` of `result`.
fn simple_source(curve: &Compared, result: f64, distance: f64) -> Option<Decimal> {
    let [low, high] = curve.sources(result, distance);
    far_simpler(low, high)
}

/// Whether a threshold has the length of a midpoint of two float32 values.
fn lies_between_singles(threshold: f64) -> bool {
    (25..=36).contains(&binary_digits(threshold))
}

/// For each feature, the largest slack for which a threshold moves without a known value on it.
fn widest_slacks(model: &Model) -> Vec<f64> {
    let mut widest = vec![0.0; model.schema().features.len()];
    for (forest, features) in model.forests_with_features() {
        for (feature, all) in features.into_iter().zip(forest.thresholds()) {
            let values = all.into_iter().map(|it| value_at(&forest.training, it));
            let all: Vec<f64> = values.filter(|it| it.is_finite()).collect();
            let ends = [f64::min, f64::max].map(|end| all.iter().copied().reduce(end));
            let (Some(feature), [Some(low), Some(high)]) = (feature, ends) else { continue };
            // Half of all midpoints are as short as a float32 by chance.
            if 4 * all.iter().filter(|&&it| lies_between_singles(it)).count() < all.len() {
                let span = if low < high { high - low } else { low.abs() };
                widest[feature] = (WIDEST * span).max(widest[feature]);
            }
        }
    }
    widest
}

/// Whether a threshold lies exactly halfway between the results for two decimals on either side of
/// `middle`. The result for `middle` is then near it only because the curve is almost straight.
fn is_midpoint(curve: &Compared, middle: Decimal, threshold: f64) -> bool {
    let steps = (middle.value * 10_f64.powi(middle.places)).round();
    let at = |apart: f64| curve.of(decimal(steps + apart, middle.places));
    at(0.0) != threshold && (1..=8).map(f64::from).any(|it| at(-it).midpoint(at(it)) == threshold)
}
