//! The estimators that hold others. To add one, write its function and give it a row of the table.

mod calibration;
mod ensembles;
mod outputs;

use scoredata_model::error::{Error, Result};

use super::frame::{Input, Predict, Reader};
use super::member::Predicted;
use super::{bayes, clusters, estimators, libraries, linear, network, steps};
use crate::pickle::Object;
use crate::sklearn::containers::named_steps;

const SEARCH: &str = "best_estimator_ best_index_ best_params_ best_score_ cv_results_ scorer_ \
    multimetric_ n_splits_ refit_time_ n_candidates_ n_resources_ max_resources_ min_resources_ \
    n_iterations_ n_possible_iterations_ n_remaining_candidates_ n_required_iterations_ \
    optimizer_results_ optimizer_kwargs_ optimizers_ grid_scores_ all_cv_results_";

/// The reader of an estimator's class, and the fitted attributes that any release has given it.
fn reader(estimator: Object<'_>) -> Option<(Predict, &'static str)> {
    let (package, name) = estimator.class()?.parts();
    Some(match name {
        "Pipeline" if matches!(package, "sklearn" | "imblearn" | "feature_engine") => {
            (pipeline, "")
        }
        _ if stands_for(estimator).is_some() => (inner, SEARCH),
        _ if package != "sklearn" => return libraries::estimator(estimator),
        _ if linear::knows(estimator) => (linear::read, linear::ATTRIBUTES),
        "MLPClassifier" | "MLPRegressor" => (network::read, network::ATTRIBUTES),
        "GaussianNB" | "MultinomialNB" | "ComplementNB" | "BernoulliNB" | "CategoricalNB" => {
            (bayes::read, bayes::ATTRIBUTES)
        }
        "KMeans" | "MiniBatchKMeans" => (clusters::nearest, clusters::ATTRIBUTES),
        "RFE" | "RFECV" => (eliminated, steps::SELECTOR_ATTRIBUTES),
        "CalibratedClassifierCV" => (calibration::calibrated, "calibrated_classifiers_ classes_"),
        "FixedThresholdClassifier" | "TunedThresholdClassifierCV" => {
            (calibration::with_threshold, "estimator_ best_threshold_ best_score_ cv_results_")
        }
        "VotingClassifier" | "VotingRegressor" => {
            (ensembles::voting, "estimators_ named_estimators_ classes_ le_")
        }
        "StackingClassifier" | "StackingRegressor" => (
            ensembles::stacking,
            "estimators_ named_estimators_ final_estimator_ stack_method_ classes_",
        ),
        "BaggingClassifier" | "BaggingRegressor" => (
            ensembles::bagging,
            "estimators_ estimators_features_ estimator_ base_estimator_ classes_ n_classes_ \
             oob_score_ oob_prediction_ oob_decision_function_",
        ),
        "OneVsRestClassifier" => (outputs::one_vs_rest, "estimators_ label_binarizer_ classes_"),
        "MultiOutputClassifier" | "MultiOutputRegressor" => (outputs::each, "estimators_ classes_"),
        "TransformedTargetRegressor" => (outputs::transformed, "regressor_ transformer_"),
        _ => return None,
    })
}

/// The attribute with the estimator that predicts in this one's name, as a search's best one does.
fn stands_for(estimator: Object<'_>) -> Option<&'static str> {
    match estimator.class()?.parts() {
        (
            "sklearn",
            "GridSearchCV" | "RandomizedSearchCV" | "HalvingGridSearchCV" | "HalvingRandomSearchCV",
        )
        | ("skopt", "BayesSearchCV") => Some("best_estimator_"),
        ("sklearn", "FrozenEstimator") => Some("estimator"),
        _ => None,
    }
}

/// The estimator without the searches around it.
pub(super) fn unwrapped(estimator: Object<'_>) -> Result<Object<'_>> {
    let Some(name) = stands_for(estimator) else { return Ok(estimator) };
    estimators::check_attributes(estimator, SEARCH)?;
    unwrapped(estimator.attribute(name)?)
}

/// Whether an object is of one of these classes.
pub(super) fn knows(estimator: Object<'_>) -> bool {
    reader(estimator).is_some()
}

/// Whether an object is of a class that predicts.
pub(super) fn predicts(estimator: Object<'_>) -> bool {
    let last = || estimator.optional("steps")?.items().ok()?.pop()?.items().ok()?.pop();
    let is_known = knows(estimator) || estimators::knows(estimator);
    is_known
        && last().is_none_or(|last| !steps::knows(last) && !steps::is_idle(last) || predicts(last))
}

impl<'a> Reader<'a> {
    /// What an estimator predicts from its input.
    pub fn predict(&mut self, estimator: Object<'a>, input: Input<'_, 'a>) -> Result<Predicted> {
        let Some((predict, attributes)) = reader(estimator) else {
            return self.forest(estimator, input)?.ok_or_else(|| super::unknown(estimator));
        };
        self.begin(estimator, attributes)?;
        self.take_named(estimator, input)?;
        let predicted = predict(self, estimator, input)?;
        let is_transparent = estimator.has("steps") || stands_for(estimator).is_some();
        if !is_transparent && !self.is_quiet {
            self.name_origin(estimators::origin(estimator));
        }
        Ok(predicted)
    }
}

fn inner<'a>(
    it: &mut Reader<'a>,
    estimator: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    it.predict(unwrapped(estimator)?, input)
}

fn pipeline<'a>(
    it: &mut Reader<'a>,
    estimator: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let mut steps = named_steps(estimator.attribute("steps")?)?;
    let (place, last) = steps.pop().ok_or_else(|| Error::malformed("its pipeline has no steps"))?;
    let frame = it.chain(&steps, input)?;
    it.predict(last, frame.as_ref()).map_err(|error| error.at(place))
}

/// Recursive feature elimination predicts with the estimator that it fitted last.
fn eliminated<'a>(
    it: &mut Reader<'a>,
    estimator: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let frame = it.transform(estimator, input)?;
    it.predict(estimator.attribute("estimator_")?, Some(&frame))
}
