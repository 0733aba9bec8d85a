//! The libraries around scikit-learn. To add a class, write its function and give it a row here, or
//! in the table of its library.

mod calendar;
mod category_encoders;
mod feature_engine;
mod flaml;
mod interpret;
mod lookup;
mod named;
mod optbinning;
mod pycaret;
mod statsmodels;

pub(super) use self::pycaret::wrapped_step;
use super::frame::{Predict, Transform};
use crate::pickle::Object;

/// The reader of a step's class, and the fitted attributes that any release has given it.
pub(super) fn step(step: Object<'_>) -> Option<(Transform, &'static str)> {
    Some(match step.class()?.parts() {
        ("category_encoders", name) if category_encoders::knows(name) => {
            (category_encoders::encode, category_encoders::ATTRIBUTES)
        }
        ("feature_engine", _) => return feature_engine::reader(step),
        ("optbinning", "BinningProcess") => (optbinning::process, ""),
        ("pycaret", name) => return pycaret::reader(name),
        _ => return None,
    })
}

/// The same for an estimator.
pub(super) fn estimator(estimator: Object<'_>) -> Option<(Predict, &'static str)> {
    Some(match estimator.class()?.parts() {
        ("optbinning", "Scorecard") => {
            (optbinning::scorecard, "binning_process_ estimator_ intercept_")
        }
        ("statsmodels", name) if name.contains("Results") => (statsmodels::read, ""),
        ("interpret", name) if interpret::knows(name) => (interpret::read, interpret::ATTRIBUTES),
        ("flaml", "AutoML") => (flaml::automl, ""),
        ("flaml", name) if flaml::knows(name) => (flaml::learner, ""),
        ("pycaret", "Pipeline") => (pycaret::pipeline, ""),
        ("pycaret", "CustomProbabilityThresholdClassifier") => {
            (pycaret::with_threshold, "classifier_")
        }
        _ => return None,
    })
}

/// The mean of some bins' numbers, by their training rows. It is NaN unless each bin has a weight.
fn weighted_mean(numbers: &[f64], weights: &[f64]) -> f64 {
    let used = || numbers.iter().zip(weights).filter(|it| *it.1 != 0.0);
    let mean = used().map(|it| it.0 * it.1).sum::<f64>() / used().map(|it| it.1).sum::<f64>();
    if numbers.len() == weights.len() { mean } else { f64::NAN }
}
