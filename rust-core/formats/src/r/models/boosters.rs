//! The R objects of XGBoost and LightGBM, each of which holds its trainer's own file.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{Model, NULL, Output, Stopping};

use super::trees;
use crate::r::data::Object;
use crate::r::frame::{Frame, Reader};
use crate::{lightgbm, xgboost};

/// The package bundle keeps only XGBoost's file.
pub(super) const CLASSES: &str =
    "xgb.Booster xgboost bundled_xgb.Booster bundled_xgboost lgb.Booster";

pub fn is_booster(object: Object<'_>) -> bool {
    let class = object.class();
    CLASSES.split(' ').any(|it| it == class)
}

/// The booster alone, which takes the columns of its own file.
pub fn booster(object: Object<'_>) -> Result<Model> {
    let (mut model, best, labels) = match object.inherits("lgb.Booster") {
        true => {
            let best = object.get("best_iter").and_then(|it| it.count().ok());
            let labels = object.get("data_processor").and_then(|it| it.get("factor_levels"));
            (read_lightgbm(object)?, best, labels)
        }
        false => {
            let model = read_xgboost(object)?;
            let best = object.get("best_iteration").map(Object::count).transpose()?;
            let labels = object.attribute("metadata").and_then(|it| it.get("y_levels"));
            let best = best.or(model.rounds().best);
            (model, best, labels)
        }
    };
    if let Some(rounds) = model.lone_forest_mut().map(|forest| &mut forest.rounds) {
        rounds.best = best.filter(|best| (1..=rounds.count).contains(best));
        rounds.stopping = Stopping::AtBest;
    }
    if let Some(labels) = labels.filter(|_| !model.output().labels.is_empty()) {
        model.set_labels(&labels.texts()?)?;
    }
    Ok(model)
}

fn read_xgboost(object: Object<'_>) -> Result<Model> {
    // From release 2 on, the object is a pointer that saves itself.
    let state = object.alternative().map(|(_, state)| state);
    let file =
        state.or_else(|| object.get("raw")).or_else(|| object.get("object")).ok_or_else(|| {
            let what = "an XGBoost booster that was saved without its trees";
            Error::unsupported(what, "save it with version = 3, or with xgb.save()")
        })?;
    let mut model = xgboost::read_state(file.bytes()?)?;
    if let Some(names) = object.get("feature_names") {
        model.rename_features(names.texts()?)?;
    }
    Ok(model)
}

fn read_lightgbm(object: Object<'_>) -> Result<Model> {
    match object.get("raw").map(|raw| (raw.bytes().map(str::from_utf8), raw.texts())) {
        Some((Ok(Ok(text)), _)) => lightgbm::read(text.trim_end_matches('\0')),
        Some((_, Ok(text))) => lightgbm::read(&text.concat()),
        _ => Err(Error::unsupported(
            "a LightGBM booster that was saved without its trees",
            "save it with lgb.save(), or train it with serializable = TRUE",
        )),
    }
}

/// The booster after some steps.
pub(super) fn read(r: &mut Reader, object: Object<'_>, frame: &mut Frame) -> Result<Output> {
    trees::refuse_polynomial_contrasts(r)?;
    let model = booster(object)?;
    let names = match model.schema().has_names {
        true => model.schema().input_names().map(Into::into).collect(),
        false => frame.names().to_vec(),
    };
    if names.len() != model.schema().features.len() {
        return Err(Error::malformed("its booster and its steps differ in their columns"));
    }
    let values = frame.numbers(r, &names)?;
    // One sparse column makes tidymodels pass a sparse matrix, and to XGBoost its zeros are missing.
    let lacks_zeros =
        model.schema().absent_is_missing && values.iter().any(|it| r.sparse.contains(it));
    let encode = |(value, feature)| {
        let value = r.g.map(value, lacks_zeros.then(|| Unary::replace(0.0, NULL)))?;
        r.g.encode_number(value, &model, feature)
    };
    let inputs = values.into_iter().zip(0..).map(encode).collect::<Result<Vec<_>>>()?;
    let (own, origin) = (model.origin(), r.g.origin_mut());
    (origin.algorithm, origin.objective) = (own.algorithm.clone(), own.objective.clone());
    let [output] = r.g.import(model, &inputs)?.try_into().map_err(|_| {
        Error::unsupported("a booster with several outputs after other steps", "save it alone")
    })?;
    Ok(output)
}
