//! Says in words how sound rows have shifted, from the training rows or from a baseline.

use super::baseline::Baseline;
use super::distribution::Distribution;
use super::fit::{Division, Fit, LEAST_DRIFT};
use super::rules::Check;
use super::state::{Audit, Tally};
use super::words::{beyond, percent, short};
use crate::error::quote;

/// A smaller stability index is usual.
const LEAST_STABILITY_INDEX: f64 = 0.25;
/// A smaller change in the share of NULL is not worth its mention.
const LEAST_NULL_CHANGE: f64 = 0.05;

/// The notices of the inputs that are not `blamed` for a fault. `rows` are the audit's own.
pub fn notices(
    audit: &Audit,
    rows: &Baseline,
    baseline: Option<&Baseline>,
    mut blamed: Vec<bool>,
) -> Vec<String> {
    for (blamed, tally) in blamed.iter_mut().zip(&audit.inputs) {
        *blamed |= !tally.rule.has(Check::Shift);
    }
    let Some(baseline) = baseline else { return from_training(audit, blamed) };
    let features = audit.inputs.iter().zip(rows.features.iter().zip(&baseline.features));
    let sound = features.zip(blamed).filter(|(_, blamed)| !blamed);
    let named =
        sound.map(|((tally, pair), _)| (format!("feature {}", quote(&tally.profile.name)), pair));
    let all = named.chain([("the score".into(), (&rows.score, &baseline.score))]);
    all.filter_map(|(name, (now, before))| shifted(&name, now, before)).collect()
}

fn shifted(name: &str, now: &Distribution, before: &Distribution) -> Option<String> {
    let stability = now.stability(before)?;
    let [nulls, medians] = [
        Some([before, now].map(|it| it.share(|it| it.nulls)))
            .filter(|[was, is]| (is - was).abs() >= LEAST_NULL_CHANGE)
            .map(|[was, is]| format!("; NULL went from {} to {}", percent(was), percent(is))),
        (before.values.quantile(0.5).zip(now.values.quantile(0.5)))
            .map(|(was, is)| [was, is].map(|it| short(it, 3)))
            .filter(|[was, is]| !now.are_levels && was != is)
            .map(|[was, is]| format!("; the median went from {was} to {is}")),
    ]
    .map(Option::unwrap_or_default);
    (stability.index >= LEAST_STABILITY_INDEX.max(stability.by_chance)).then(|| {
        format!(
            "{name} has shifted from the baseline, with a PSI of {:.2}{medians}{nulls}",
            stability.index
        )
    })
}

fn from_training(audit: &Audit, mut blamed: Vec<bool>) -> Vec<String> {
    let mut notices = Vec::new();
    for (tally, blamed) in audit.inputs.iter().zip(&mut blamed).filter(|(_, blamed)| !**blamed) {
        let notice = beyond(tally).filter(|_| Fit::own(tally).is_troubled());
        *blamed = notice.is_some();
        notices.extend(notice);
    }
    // A faulty column sends other rows to the probes below its splits, which would spread the
    // blame. So the worst drift is taken first, and the probes that depend on it no longer count.
    let mut drifts: Vec<_> = audit.inputs.iter().map(Fit::own).flat_map(drifts).collect();
    drifts.sort_by(|a, b| b.1.evidence().total_cmp(&a.1.evidence()));
    for (fit, division) in drifts {
        let input = fit.trial.column;
        if !blamed[input] && !division.probe.given.iter().any(|&given| blamed[given]) {
            blamed[input] = true;
            notices.push(drifted(fit.tally, division));
        }
    }
    notices
}

fn drifts(fit: Fit<'_>) -> impl Iterator<Item = (Fit<'_>, Division<'_>)> {
    let is_large = |it: &Division<'_>| {
        it.gap() >= LEAST_DRIFT && it.stability_index() >= LEAST_STABILITY_INDEX
    };
    fit.divisions().filter(move |it| is_large(it) && it.surely_differs()).map(move |it| (fit, it))
}

fn drifted(tally: &Tally, division: Division<'_>) -> String {
    let (split, side) = match division.probe.threshold {
        Some(threshold) => (format!("at {}", short(threshold, 6)), "the lower"),
        None => ("of its values".into(), "one"),
    };
    format!(
        "feature {} shows drift: at a split {split}, {} of the rows take {side} branch, where {} of \
         the training rows did",
        quote(&tally.profile.name),
        percent(division.left_share),
        percent(division.probe.left_share)
    )
}
