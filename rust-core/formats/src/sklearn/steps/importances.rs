//! What `SelectFromModel` ranks features by: a model's coefficients, or its `feature_importances_`.

use scoredata_model::error::{Error, Result};

use crate::pickle::Object;
use crate::sklearn::estimators::numpy_sum;
use crate::sklearn::frame::{absent_column, unknown_setting, word};
use crate::{lightgbm, xgboost};

/// How much a model uses each feature, as the selector `step` sees it.
pub fn importances(model: Object<'_>, step: Object<'_>) -> Result<Vec<f64>> {
    let (package, name) = model.class().map_or(("", ""), |class| class.parts());
    if let Some(coefficients) = model.optional("coef_").filter(|_| package == "sklearn") {
        if step.optional("norm_order").map(Object::number).transpose()?.is_some_and(|it| it != 1.0)
        {
            return Err(unknown_setting(step, "norm_order"));
        }
        let (width, all) =
            (coefficients.shape()?.last().copied().unwrap_or(1), coefficients.numbers()?);
        let total = |column| all.iter().skip(column).step_by(width).map(|it: &f64| it.abs()).sum();
        return Ok((0..width.min(all.len())).map(total).collect());
    }
    if let Some(scores) = of_booster(model)? {
        return Ok(scores);
    }
    let is_weighed = name.starts_with("AdaBoost");
    let is_boosted = name.starts_with("GradientBoosting");
    let trees = match model.optional("estimators_") {
        _ if package == "sklearn" && model.has("tree_") => vec![model],
        Some(rounds) if package == "sklearn" && is_boosted => {
            rounds.items()?.into_iter().map(Object::items).collect::<Result<Vec<_>>>()?.concat()
        }
        Some(trees)
            if package == "sklearn"
                && (name.contains("RandomForest") || name.contains("ExtraTrees") || is_weighed) =>
        {
            trees.items()?
        }
        _ => {
            let what = format_args!("selecting features by {}", model.describe());
            return Err(Error::unsupported(what, "select with RFE, or list the columns"));
        }
    };
    let mut totals = Vec::new();
    let weights = match is_weighed {
        true => model.attribute("estimator_weights_")?.numbers()?,
        false => vec![1.0; trees.len()],
    };
    for (tree, weight) in trees.into_iter().zip(weights) {
        let mut gains = gains(tree)?;
        if !is_boosted {
            normalize(&mut gains);
        }
        totals.resize(gains.len(), 0.0);
        totals.iter_mut().zip(gains).for_each(|(total, gain)| *total += weight * gain);
    }
    normalize(&mut totals);
    Ok(totals)
}

/// How much each feature's splits lower a tree's impurity.
fn gains(estimator: Object<'_>) -> Result<Vec<f64>> {
    let nodes = estimator.attribute("tree_")?.attribute("nodes")?;
    let field = |name| nodes.field(name)?.numbers();
    let (weights, impurities) = (field("weighted_n_node_samples")?, field("impurity")?);
    let mass = |node: f64| Some(weights.get(node as usize)? * impurities.get(node as usize)?);
    let count = estimator.either("n_features_in_", "n_features_")?;
    let mut gains = vec![0.0; scoredata_model::limits::FEATURES.check(count.size()?)?];
    let splits = field("feature")?.into_iter().zip(field("left_child")?).zip(field("right_child")?);
    for (node, ((feature, left), right)) in
        splits.enumerate().filter(|(_, ((_, left), _))| *left >= 0.0)
    {
        let gain = (|| Some(mass(node as f64)? - mass(left)? - mass(right)?))();
        let (total, gain) = gains.get_mut(feature as usize).zip(gain).ok_or_else(absent_column)?;
        *total += gain;
    }
    gains.iter_mut().for_each(|gain| *gain /= weights.first().unwrap_or(&1.0));
    Ok(gains)
}

fn normalize(values: &mut [f64]) {
    let total = numpy_sum(values);
    values.iter_mut().filter(|_| total > 0.0).for_each(|value| *value /= total);
}

fn of_booster(model: Object<'_>) -> Result<Option<Vec<f64>>> {
    let kind = word(model, "importance_type");
    Ok(Some(match model.class().map_or("", |class| class.package()) {
        "xgboost" => {
            let snapshot = model.attribute("_Booster")?.attribute("handle")?.bytes()?;
            let scores =
                xgboost::importances(snapshot, if kind.is_empty() { "gain" } else { kind })?;
            scores.into_iter().map(f64::from).collect()
        }
        "lightgbm" => {
            let booster = model.attribute("_Booster")?;
            let best = booster.optional("best_iteration").and_then(|it| it.size().ok());
            let rounds = best.filter(|&it| it > 0).unwrap_or(usize::MAX);
            lightgbm::importances(
                booster.either("handle", "_handle")?.text()?,
                rounds,
                kind == "gain",
            )?
        }
        "catboost" => model.attribute("_prediction_values_change")?.numbers()?,
        _ => return Ok(None),
    }))
}
