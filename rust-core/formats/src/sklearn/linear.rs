//! Linear models.

use super::estimators::{Release, classification};
use super::frame::{Input, Reader, unknown_setting, word};
use super::member::{Methods, Predicted};
use crate::pickle::Object;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Decision, Gap, Map, Output, Step, Target};

const REGRESSORS: &str = "LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet ElasticNetCV Lars \
    LarsCV LassoLars LassoLarsCV LassoLarsIC MultiTaskLasso MultiTaskElasticNet BayesianRidge \
    ARDRegression HuberRegressor QuantileRegressor TheilSenRegressor OrthogonalMatchingPursuit \
    SGDRegressor PassiveAggressiveRegressor LinearSVR PoissonRegressor GammaRegressor TweedieRegressor";
const CLASSIFIERS: &str = "LogisticRegression LogisticRegressionCV SGDClassifier RidgeClassifier \
    RidgeClassifierCV Perceptron PassiveAggressiveClassifier LinearSVC";
pub(super) const ATTRIBUTES: &str = "coef_ intercept_ classes_ n_iter_ t_ rank_ singular_ solver_ \
    dual_gap_ alpha_ alphas_ lambda_ sigma_ scores_ X_offset_ X_scale_ scale_ outliers_ C_ Cs_ \
    l1_ratio_ l1_ratios_ coefs_paths_ mse_path_ best_score_ cv_values_ cv_results_ cv_alphas_ \
    loss_function_ active_ coef_path_ criterion_ noise_variance_ eps_ breakdown_ n_subpopulation_ \
    n_nonzero_coefs_ standard_coef_ standard_intercept_ average_coef_ average_intercept_";

pub(super) fn knows(estimator: Object<'_>) -> bool {
    let is_among = |name| REGRESSORS.split(' ').chain(CLASSIFIERS.split(' ')).any(|it| it == name);
    estimator.class().is_some_and(|class| class.package() == "sklearn" && is_among(class.name))
}

pub(super) struct Linear {
    /// For each margin, one coefficient per column and then the intercept.
    pub rows: Vec<Vec<f64>>,
    /// That of a classifier, or that of each of a regression's targets.
    pub output: Output,
    pub methods: Methods,
}

impl Linear {
    pub fn of(estimator: Object<'_>) -> Result<Self> {
        let coefficients = estimator.attribute("coef_")?;
        let (&[width @ (1..)] | &[_, width @ (1..)]) = coefficients.shape()? else {
            return Err(coefficients.is_not("a dense matrix"));
        };
        let (coefficients, intercepts) =
            (coefficients.numbers()?, estimator.attribute("intercept_")?.numbers()?);
        let count = coefficients.len() / width;
        if count == 0 || ![1, count].contains(&intercepts.len()) {
            return Err(Error::malformed("its intercepts do not suit its coefficients"));
        }
        let rows = coefficients.chunks_exact(width).zip(intercepts.iter().cycle());
        let rows = rows.map(|(row, &intercept)| [row, &[intercept]].concat()).collect();
        let name = estimator.class_name();
        if !CLASSIFIERS.split(' ').any(|it| it == name) {
            let link = Vec::from_iter(has_log_link(estimator, name)?.then_some(Step::Exp));
            return Ok(Self {
                rows,
                output: Output { link, ..Output::regression() },
                methods: Methods::Probabilities,
            });
        }
        let classes = match estimator.optional("_label_binarizer") {
            Some(it) if word(it, "y_type_").starts_with("multilabel") => {
                return Err(it.is_not("one label a row"));
            }
            binarizer => binarizer.unwrap_or(estimator).attribute("classes_")?,
        };
        let (link, methods) = class_link(estimator, name, count == 1)?;
        let output = Output { decision: Decision::LargestMargin, ..classification(classes, link)? };
        Ok(Self { rows, output, methods })
    }

    pub fn width(&self) -> usize {
        self.rows[0].len() - 1
    }
}

fn has_log_link(estimator: Object<'_>, name: &str) -> Result<bool> {
    Ok(match (name, word(estimator, "link")) {
        ("PoissonRegressor" | "GammaRegressor", _) | ("TweedieRegressor", "log") => true,
        ("TweedieRegressor", "identity") => false,
        ("TweedieRegressor", "auto") => {
            // Before 1.1 the power is kept in the family.
            let family = estimator.optional("family").and_then(|it| it.optional("_power"));
            family.map_or_else(|| estimator.attribute("power"), Ok)?.number()? > 0.0
        }
        ("TweedieRegressor", _) => return Err(unknown_setting(estimator, "link")),
        _ => false,
    })
}

fn class_link(estimator: Object<'_>, name: &str, is_binary: bool) -> Result<(Vec<Step>, Methods)> {
    let rest = if is_binary { vec![Step::Complement] } else { shares() };
    let each = |steps: &[Step]| Ok(([steps, &rest].concat(), Methods::Both));
    match (name, word(estimator, "loss"), word(estimator, "multi_class")) {
        ("SGDClassifier", "log" | "log_loss", _) => each(&[Step::Sigmoid]),
        ("SGDClassifier", "modified_huber", _) => {
            each(&[Step::Clamp(-1.0, 1.0), Step::Map(Map::Add(1.0)), Step::Divide(2.0)])
        }
        ("LogisticRegression" | "LogisticRegressionCV", _, scheme) => match scheme {
            "multinomial" if is_binary => each(&[Step::Multiply(vec![2.0]), Step::Sigmoid]),
            "ovr" | "warn" => each(&[Step::Sigmoid]),
            _ if is_binary || is_one_vs_rest(estimator) => each(&[Step::Sigmoid]),
            _ => Ok((vec![Step::Softmax], Methods::Both)),
        },
        _ => Ok((decided(is_binary), Methods::Decision)),
    }
}

/// Whether a logistic regression's solver fits each class against the rest.
fn is_one_vs_rest(estimator: Object<'_>) -> bool {
    match word(estimator, "solver") {
        "newton-cholesky" => Release::of(estimator) < Release(1, 6, 0),
        solver => solver == "liblinear",
    }
}

/// The link of a classifier without probabilities.
pub(super) fn decided(is_binary: bool) -> Vec<Step> {
    if is_binary { vec![Step::IsPositive, Step::Complement] } else { vec![Step::Winner] }
}

/// Divides the classes' values by their sum; if all are zero, they share alike. The tiny term that
/// sees to that changes no other value that matters.
pub(super) fn shares() -> Vec<Step> {
    vec![Step::Map(Map::Add(f64::MIN_POSITIVE)), Step::Normalize]
}

pub(super) fn read<'a>(
    it: &mut Reader<'a>,
    estimator: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let linear = Linear::of(estimator)?;
    let frame = it.given(input, linear.width())?;
    let (slots, first) = (it.numbers(frame, Gap::Refused)?.slots(), it.assembly.sum_count());
    for row in &linear.rows {
        let margin = it.linear(&slots, row, row[slots.len()])?;
        it.assembly.add_sum(margin)?;
    }
    let Linear { rows, output, methods } = linear;
    let width = if output.labels.is_empty() { 1 } else { rows.len() };
    let target = |position: usize| {
        let sums = first + position..first + position + width;
        Target { name: position.to_string(), sums, output: output.clone() }
    };
    Ok(Predicted { targets: (0..rows.len() / width).map(target).collect(), methods })
}
