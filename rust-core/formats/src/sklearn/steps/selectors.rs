//! Steps that keep some columns. Most store scores, from which the choice is made anew.

use scoredata_model::Gap;
use scoredata_model::error::Result;

use super::importances::importances;
use crate::pickle::{Object, Scalar};
use crate::sklearn::estimators::{self, Release, numpy_sum};
use crate::sklearn::frame::{Frame, Input, Reader, unknown_setting};

pub const CLASSES: [&str; 10] = [
    "VarianceThreshold",
    "SelectKBest",
    "SelectPercentile",
    "SelectFpr",
    "SelectFdr",
    "SelectFwe",
    "SelectFromModel",
    "RFE",
    "RFECV",
    "SequentialFeatureSelector",
];
pub const ATTRIBUTES: &str = "variances_ scores_ pvalues_ estimator_ max_features_ support_ ranking_ \
                              cv_results_ grid_scores_ n_features_to_select_";

pub fn select<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let kept = support(step)?;
    let frame = it.given(input, kept.len())?.returned_by(step);
    // A test of each column takes no gap, and a choice by a model only if the model does.
    let is_strict = step.optional("estimator_").is_some_and(estimators::refuses_gaps);
    let gap = if step.has("scores_") || is_strict { Gap::Optional } else { Gap::Taken };
    it.numbers(frame, gap)?.pick((0..kept.len()).filter(|&position| kept[position]))
}

/// Whether a selector keeps each column.
fn support(step: Object<'_>) -> Result<Vec<bool>> {
    let numbers = |name| step.attribute(name)?.numbers();
    let setting = |name| step.attribute(name)?.number();
    let scores = || {
        Result::<_>::Ok(Vec::from_iter(numbers("scores_")?.into_iter().map(|it| it.max(f64::MIN))))
    };
    let below = |values: Vec<f64>, limit: f64| values.into_iter().map(|it| it < limit).collect();
    Ok(match step.class_name() {
        "VarianceThreshold" => {
            let least = setting("threshold")?;
            numbers("variances_")?.into_iter().map(|variance| variance > least).collect()
        }
        "SelectKBest" => {
            let (count, scores) = (step.attribute("k")?, scores()?);
            let count = if count.as_text() == Some("all") { scores.len() } else { count.size()? };
            // Of equal scores the later ones are kept.
            let order = (0..scores.len()).rev().collect();
            best(&scores, order, count)
        }
        "SelectPercentile" => by_percentile(&scores()?, setting("percentile")?),
        "SelectFpr" => below(numbers("pvalues_")?, setting("alpha")?),
        "SelectFwe" => {
            below(numbers("pvalues_")?, setting("alpha")? / numbers("pvalues_")?.len() as f64)
        }
        "SelectFdr" => {
            let (values, alpha) = (numbers("pvalues_")?, setting("alpha")?);
            let step = alpha / values.len() as f64;
            let passing = sorted(&values)
                .into_iter()
                .zip(1..)
                .filter(|&(it, rank)| it <= step * f64::from(rank));
            below(values, passing.last().map_or(f64::NAN, |(it, _)| it.next_up()))
        }
        "SelectFromModel" => by_model(step)?,
        _ => numbers("support_")?.into_iter().map(|kept| kept != 0.0).collect(),
    })
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|it| !it.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// Marks the `count` highest scores; of equal ones, the first in `order`.
fn best(scores: &[f64], mut order: Vec<usize>, count: usize) -> Vec<bool> {
    order.sort_by(|&a, &b| (scores[b] + 0.0).total_cmp(&(scores[a] + 0.0)));
    let mut kept = vec![false; scores.len()];
    order.into_iter().take(count).for_each(|position| kept[position] = true);
    kept
}

fn percentile(values: &[f64], percent: f64) -> f64 {
    let sorted = sorted(values);
    let place = percent / 100.0 * (sorted.len() as f64 - 1.0);
    match (sorted.get(place as usize), sorted.get(place.ceil() as usize)) {
        (Some(low), Some(high)) if low != high => low + (high - low) * place.fract(),
        (low, _) => low.copied().unwrap_or(f64::NAN),
    }
}

fn by_percentile(scores: &[f64], percent: f64) -> Vec<bool> {
    if percent == 100.0 || percent == 0.0 {
        return vec![percent != 0.0; scores.len()];
    }
    let least = percentile(scores, 100.0 - percent);
    let mut kept: Vec<bool> = scores.iter().map(|&score| score > least).collect();
    let ties: Vec<usize> = (0..scores.len()).filter(|&it| scores[it] == least).collect();
    let room = (scores.len() as f64 * percent / 100.0) as isize
        - kept.iter().filter(|&&it| it).count() as isize;
    // The ties are cut as a Python list is, from the end if there is less than no room.
    let room = if room < 0 { ties.len().saturating_add_signed(room) } else { room as usize };
    ties.into_iter().take(room).for_each(|position| kept[position] = true);
    kept
}

fn by_model(step: Object<'_>) -> Result<Vec<bool>> {
    if step.optional("importance_getter").is_some_and(|it| it.as_text() != Some("auto")) {
        return Err(unknown_setting(step, "importance_getter"));
    }
    let model = step.either("estimator_", "estimator")?;
    let scores = importances(model, step)?;
    let name = model.class_name();
    let ratios = model.optional("l1_ratio_").or(model.optional("l1_ratio"));
    let ratios = ratios.and_then(|it| it.numbers().ok()).unwrap_or_default();
    let is_one = !ratios.is_empty() && ratios.iter().all(|it| (it - 1.0).abs() <= 1e-8 + 1e-5);
    let penalty = model.optional("penalty").and_then(Object::as_text);
    let is_by_ratio = name.starts_with("ElasticNet")
        || name.starts_with("LogisticRegression") && Release::of(step) >= Release(1, 8, 0);
    let is_lasso = name.contains("Lasso") || penalty == Some("l1") || is_by_ratio && is_one;
    let least = match step.attribute("threshold")?.scalar()? {
        Scalar::None if is_lasso => Some(1e-5),
        Scalar::None => threshold("mean", &scores),
        Scalar::Text(rule) => threshold(rule, &scores),
        number => number.number(),
    };
    let least = least.ok_or_else(|| unknown_setting(step, "threshold"))?;
    let most = step.optional("max_features_").or(step.optional("max_features"));
    let kept =
        best(&scores, (0..scores.len()).collect(), most.map_or(Ok(usize::MAX), Object::size)?);
    Ok(kept.into_iter().zip(scores).map(|(kept, score)| kept && score >= least).collect())
}

/// The value of a rule such as `median` or `1.25*mean`.
fn threshold(rule: &str, scores: &[f64]) -> Option<f64> {
    let (scale, center) = rule.split_once('*').unwrap_or(("1", rule));
    let center = match center.trim() {
        "mean" => numpy_sum(scores) / scores.len() as f64,
        "median" => percentile(scores, 50.0),
        _ => return None,
    };
    Some(scale.trim().parse::<f64>().ok()? * center)
}
