//! Finds a column in another unit from the model alone: one whose rows would divide at the probes
//! as the training rows did, if the thresholds were converted too.

use super::fit::{Division, Fit};
use super::ratios::{FACTORS, Ratios};

/// So many probes must agree, each with so many rows, and span this much of the training rows.
const LEAST_PROBES: usize = 3;
const LEAST_ROWS: f64 = 50.0;
const LEAST_SPAN: f64 = 0.3;
/// Fewer different values are few readings, such as a day's weather, which may fit by chance.
const LEAST_DIFFERENT_VALUES: usize = 30;
/// The mean gap at the probes as they are, and the largest after the conversion, past chance.
const LEAST_GAP: f64 = 0.1;
const MOST_GAP: f64 = 0.03;

/// The factor by which a column's values seem to have been multiplied.
pub(super) fn factor(fit: Fit<'_>) -> Option<f64> {
    // Below a split of the same feature, the wrong unit has already sent other rows.
    let is_usable = |it: &Division<'_>| {
        it.probe.threshold.is_some_and(|threshold| threshold > 0.0)
            && it.rows >= LEAST_ROWS
            && !it.probe.given.contains(&fit.trial.column)
    };
    let probes: Vec<_> = fit.divisions().filter(is_usable).collect();
    let [low, high] =
        [f64::min, f64::max].map(|pick| probes.iter().map(|it| it.probe.left_share).reduce(pick));
    let mean = |of: &dyn Fn(&Division<'_>) -> f64| {
        probes.iter().map(of).sum::<f64>() / probes.len() as f64
    };
    let gap = mean(&|it| it.gap());
    let is_troubled = gap >= LEAST_GAP && probes.iter().any(Division::surely_differs);
    let is_varied = fit.tally.values.bins().count() >= LEAST_DIFFERENT_VALUES;
    if probes.len() < LEAST_PROBES || !is_varied || high? - low? < LEAST_SPAN || !is_troubled {
        return None;
    }
    let gap_under = |factor: usize| {
        mean(&|it| {
            let Ratios { missing, within } = it.ratios;
            let left = within[..=factor].iter().chain(it.probe.missing_left.then_some(missing));
            (left.map(|&count| count as f64).sum::<f64>() / it.rows - it.probe.left_share).abs()
        })
    };
    let gaps = (0..FACTORS.len()).map(|at| (gap_under(at), FACTORS[at]));
    let (least, factor) = gaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (least <= (MOST_GAP + fit.noise()).min(gap / 4.0)).then_some(factor)
}
