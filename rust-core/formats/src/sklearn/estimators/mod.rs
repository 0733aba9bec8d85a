//! The estimators that are made of trees: scikit-learn's own, and other trainers' in its clothes.
//!
//! Each becomes a bare model, whose features are the columns that its `predict` takes.

mod adaboost;
mod boosters;
mod boosting;
mod fitted;
mod forest;
mod histogram;
mod inputs;
mod isolation;
mod tree;

pub(super) use self::fitted::{
    Release, check_attributes, classification, labels, numpy_sum, origin,
};
use crate::pickle::Object;
use scoredata_model::Model;
use scoredata_model::error::Result;

type Reader = fn(Object<'_>) -> Result<Model>;

/// The reader of an object's class, and the fitted attributes that any release has given it.
fn reader(object: Object<'_>) -> Option<(Reader, &'static str)> {
    Some(match object.class()?.parts() {
        (
            "sklearn",
            "DecisionTreeClassifier"
            | "DecisionTreeRegressor"
            | "ExtraTreeClassifier"
            | "ExtraTreeRegressor",
        ) => (forest::read_tree, tree::ATTRIBUTES),
        (
            "sklearn",
            "RandomForestClassifier"
            | "RandomForestRegressor"
            | "ExtraTreesClassifier"
            | "ExtraTreesRegressor",
        )
        | ("imblearn", "BalancedRandomForestClassifier") => (forest::read, forest::ATTRIBUTES),
        ("sklearn", "GradientBoostingClassifier" | "GradientBoostingRegressor") => {
            (boosting::read, boosting::ATTRIBUTES)
        }
        ("sklearn", "HistGradientBoostingClassifier" | "HistGradientBoostingRegressor") => {
            (histogram::read, histogram::ATTRIBUTES)
        }
        ("sklearn", "AdaBoostClassifier") | ("imblearn", "RUSBoostClassifier") => {
            (adaboost::read_classifier, adaboost::ATTRIBUTES)
        }
        ("sklearn", "AdaBoostRegressor") => (adaboost::read_regressor, adaboost::ATTRIBUTES),
        ("sklearn", "IsolationForest") => (isolation::read, isolation::ATTRIBUTES),
        ("xgboost", "Booster") => (boosters::read_xgboost, ""),
        (
            "xgboost",
            "XGBClassifier" | "XGBRegressor" | "XGBRanker" | "XGBModel" | "XGBRFClassifier"
            | "XGBRFRegressor",
        ) => (boosters::read_xgboost_estimator, boosters::ATTRIBUTES),
        ("lightgbm", "Booster") => (boosters::read_lightgbm, ""),
        ("lightgbm", "LGBMClassifier" | "LGBMRegressor" | "LGBMRanker" | "LGBMModel") => {
            (boosters::read_lightgbm_estimator, boosters::ATTRIBUTES)
        }
        (
            "catboost",
            "CatBoostClassifier" | "CatBoostRegressor" | "CatBoostRanker" | "CatBoost",
        ) => (boosters::read_catboost, ""),
        _ => return None,
    })
}

/// Whether [`read`] knows an object's class.
pub(super) fn knows(object: Object<'_>) -> bool {
    reader(object).is_some()
}

/// The model of an estimator, or `None` if its class is not one of these.
pub(super) fn read(object: Object<'_>) -> Result<Option<Model>> {
    let Some((read, attributes)) = reader(object) else { return Ok(None) };
    check_attributes(object, attributes)?;
    read(object).map(Some)
}

/// Whether an estimator of scikit-learn raises an error for NaN.
pub(super) fn refuses_gaps(estimator: Object<'_>) -> bool {
    let is_own = estimator.class().is_some_and(|class| class.package() == "sklearn");
    let name = estimator.class_name();
    match tree::members(estimator) {
        _ if !is_own || name.starts_with("Hist") => false,
        _ if estimator.has("tree_") => !tree::takes_null(estimator),
        Ok((_, first)) if !name.contains("Boost") => !forest::takes_null(first),
        _ => true,
    }
}
