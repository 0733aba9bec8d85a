//! Holds a column to the limits that its rule sets. They are exact, with no allowance for chance.

use super::chance::share;
use super::distribution::Distribution;
use super::rules::Rule;
use super::words::short;
use crate::summary::Extremes;

/// Says which limit is exceeded, if one is.
pub fn exceeded(
    rule: &Rule,
    extremes: Extremes,
    now: &Distribution,
    before: Option<&Distribution>,
) -> Option<String> {
    let part = |limit: Option<f64>, count: u64, what: &str| {
        let (limit, rows) = (limit?, now.rows());
        (share(count, rows) > limit).then(|| {
            format!(
                "{what} in {count} of {rows} rows, above its limit of {}%",
                short(100.0 * limit, 6)
            )
        })
    };
    let end = |limit: Option<f64>, end: usize, side: &str| {
        let (limit, value) = (limit?, extremes.0?[end]);
        // A FLOAT column holds 0.1 as a slightly larger number.
        let is_past = if end == 0 { value < limit } else { value > limit };
        (is_past && value != f64::from(limit as f32))
            .then(|| format!("holds {}, {side} its limit of {limit}", short(value, 15)))
    };
    let psi = |limit: f64| {
        let Some(before) = before else {
            return Some("has a limit for its PSI, which needs a baseline".into());
        };
        let index = now.stability(before)?.index;
        (index > limit).then(|| format!("has a PSI of {index:.3}, above its limit of {limit}"))
    };
    (part(rule.nulls, now.nulls, "is NULL"))
        .or_else(|| part(rule.unseen, now.rejected, "is unseen or invalid"))
        .or_else(|| end(rule.lowest, 0, "below"))
        .or_else(|| end(rule.highest, 1, "above"))
        .or_else(|| part(rule.frozen, now.most_alike(), "holds one value"))
        .or_else(|| rule.psi.and_then(psi))
}
