//! XGBoost, LightGBM and CatBoost. A pickle holds the trainer's own file, and beside it what only
//! the Python object knew: names, classes, the marker for missing, and where to stop.

use scoredata_model::error::{Error, Result};
use scoredata_model::{Cuts, Model, Output, Stopping, Task, Zeros};
use serde_json::Value;

use super::fitted::{Release, is_classifier, labels, one_class};
use crate::link::both_classes;
use crate::pickle::{Object, Scalar};
use crate::{catboost, lightgbm, xgboost};

pub(super) const ATTRIBUTES: &str =
    "classes_ n_classes_ fitted_ evals_result_ best_iteration_ best_score_";

/// Before this release an estimator of XGBoost stops at a number of trees that it keeps itself.
const BOOSTER_KEEPS_ROUND_SINCE: Release = Release(1, 4, 0);

pub(super) fn read_catboost(estimator: Object<'_>) -> Result<Model> {
    let file = estimator.attribute("__model")?;
    let model = match file.bytes()? {
        bytes if catboost::is_binary(bytes) => catboost::read_binary(bytes)?,
        _ => return Err(file.is_not("CatBoost's own format")),
    };
    catboost::predict_as(estimator.class_name(), model)
}

/// Says what the Python object makes of a best round. One past the last means all rounds.
fn restate_best(model: &mut Model, best: Option<usize>, stopping: Stopping) {
    if let Some(forest) = model.lone_forest_mut() {
        let rounds = &mut forest.rounds;
        (rounds.best, rounds.stopping) = (best.filter(|&best| best <= rounds.count), stopping);
    }
}

/// A booster's own `predict` uses all rounds, and takes no marker for missing.
pub(super) fn read_xgboost(booster: Object<'_>) -> Result<Model> {
    let mut model = xgboost::read_state(booster.attribute("handle")?.bytes()?)?;
    if let Some(names) = booster.optional("feature_names") {
        let names = labels(names)?;
        // Old releases make these up for the columns of an array.
        let are_made_up = model.schema().input_names().eq(&names) && !model.schema().has_names;
        model.rename_features(names)?;
        model.schema_mut().has_names = !are_made_up;
    }
    model.schema_mut().missing_marker = None;
    let best = model.rounds().best;
    restate_best(&mut model, best, Stopping::Ignored);
    Ok(model)
}

pub(super) fn read_xgboost_estimator(estimator: Object<'_>) -> Result<Model> {
    check_objective(estimator.optional("objective"))?;
    let booster = booster_of(estimator, "xgboost")?;
    let mut model = read_xgboost(booster)?;
    let size = |object: Object<'_>, name| object.optional(name).map(Object::size).transpose();
    let release = Release::parse(model.origin().version.as_deref().unwrap_or_default());
    let best = if release < BOOSTER_KEEPS_ROUND_SINCE {
        let sums: usize = model.graph().forests().iter().map(|it| it.sums().len()).sum();
        let side_by_side = model.tree_count() / (model.rounds().count * sums).max(1);
        let trees = size(estimator, "best_ntree_limit")?.filter(|&trees| trees > 0);
        trees.map(|trees| trees.div_ceil(side_by_side.max(1)))
    } else if release < Release(2, 0, 0) {
        size(booster, "best_iteration")?.map(|round| round + 1)
    } else {
        model.rounds().best
    };
    if best.is_some() {
        restate_best(&mut model, best, Stopping::AtBest);
    }
    let marker = estimator.optional("missing").map(Object::number).transpose()?;
    let marker = marker.filter(|marker| !marker.is_nan());
    model.schema_mut().missing_marker = marker;
    // A table's zeros are missing only if the marker says so, whatever the splits suggest.
    if let Some(forest) = model.lone_forest_mut().filter(|it| it.training.saw_table) {
        forest.training.zeros.fill(Zeros::Present);
        model.schema_mut().features.iter_mut().for_each(|it| it.zeros = Zeros::Present);
    }
    let method = estimator.optional("tree_method").and_then(Object::as_text);
    match (method, model.lone_forest_mut().map(|forest| &mut forest.training.cuts)) {
        (Some("hist" | "gpu_hist" | "approx"), Some(cuts)) => *cuts = Cuts::BelowValues,
        (Some("exact"), Some(cuts)) => *cuts = Cuts::BelowMidpoints,
        _ => {}
    }
    classify(estimator, model)
}

pub(super) fn read_lightgbm(booster: Object<'_>) -> Result<Model> {
    let text = booster.either("handle", "_handle")?.text()?;
    let mut model = if text.contains("\npandas_categorical:") {
        lightgbm::read(text)?
    } else {
        // Old releases keep pandas' levels in the Python object only.
        let lists = booster.optional("pandas_categorical").map_or(Ok(Vec::new()), Object::items)?;
        let lists =
            lists.into_iter().map(|list| Ok(list.scalars()?.into_iter().map(json).collect()));
        let lists = Value::Array(lists.collect::<Result<_>>()?);
        lightgbm::read(&format!("{text}\npandas_categorical:{lists}\n"))?
    };
    let best = booster.optional("best_iteration").map_or(Ok(0), Object::integer)?;
    restate_best(&mut model, (best > 0).then_some(best as usize), Stopping::AtBest);
    Ok(model)
}

fn json(level: Scalar<'_>) -> Value {
    match level {
        Scalar::None => Value::Null,
        Scalar::Bool(truth) => truth.into(),
        Scalar::Int(number) => number.into(),
        Scalar::Float(number) => number.into(),
        Scalar::Text(text) => text.into(),
    }
}

pub(super) fn read_lightgbm_estimator(estimator: Object<'_>) -> Result<Model> {
    check_objective(estimator.optional("_objective").or(estimator.optional("objective")))?;
    let hasty = estimator.optional("_other_params").and_then(|it| it.optional("pred_early_stop"));
    if hasty.is_some_and(|it| it.boolean() != Ok(false)) {
        let advice = "it skips trees for some rows, so set it to False and save the model again";
        return Err(Error::unsupported("LightGBM's pred_early_stop", advice));
    }
    classify(estimator, read_lightgbm(booster_of(estimator, "lightgbm")?)?)
}

fn booster_of<'a>(estimator: Object<'a>, package: &str) -> Result<Object<'a>> {
    let booster = estimator.attribute("_Booster")?;
    let is_booster = booster.class().is_some_and(|class| class.parts() == (package, "Booster"));
    if is_booster { Ok(booster) } else { Err(booster.is_not("a fitted booster")) }
}

fn check_objective(objective: Option<Object<'_>>) -> Result<()> {
    match objective.filter(|objective| objective.as_text().is_none()) {
        None => Ok(()),
        Some(custom) => Err(Error::unsupported(
            format_args!("the custom objective {}", custom.describe()),
            "save the booster alone, and apply the link to its margin in SQL",
        )),
    }
}

/// Gives a classifier its classes. Under an objective of regression, it takes the value for the
/// probability of the second.
fn classify(estimator: Object<'_>, model: Model) -> Result<Model> {
    if !is_classifier(estimator) || model.outputs().len() > 1 {
        return Ok(model);
    }
    model.amended(|g, outputs| {
        let output = &mut outputs[0];
        if output.task == Task::Regression {
            let values = both_classes(g, &output.values)?;
            let Output { task, labels, values, class, .. } =
                g.output(vec!["0".into(), "1".into()], values)?;
            *output = Output { task, labels, values, class, ..output.clone() };
        }
        if let Some(encoder) = estimator.optional("_le") {
            output.labels = labels(encoder.attribute("classes_")?)?;
        }
        match output.labels.len() {
            0 | 1 => return Err(one_class()),
            2 => output.task = Task::Binary,
            _ => {}
        }
        Ok(())
    })
}
