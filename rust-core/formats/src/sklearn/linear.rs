//! Linear models.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{NORMALIZE, Unary};
use scoredata_model::limits;
use scoredata_model::{Builder, NumberType, Task, Unit, Val};

use super::estimators::{Release, class_labels};
use super::frame::{Input, Reader, unknown_setting, word};
use super::member::{Methods, Predicted};
use crate::link::Link;
use crate::outputs::of_task;
use crate::pickle::Object;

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

struct Linear {
    /// For each margin, one coefficient per column and then the intercept.
    rows: Vec<Vec<f64>>,
    /// The classes; none for a regression, which has an output for each margin.
    labels: Vec<String>,
    link: Link,
    methods: Methods,
}

impl Linear {
    fn of(estimator: Object<'_>) -> Result<Self> {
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
            let link = if has_log_link(estimator, name)? { Link::new().exp() } else { Link::new() };
            return Ok(Self { rows, labels: Vec::new(), link, methods: Methods::Probabilities });
        }
        let classes = match estimator.optional("_label_binarizer") {
            Some(it) if word(it, "y_type_").starts_with("multilabel") => {
                return Err(it.is_not("one label a row"));
            }
            binarizer => binarizer.unwrap_or(estimator).attribute("classes_")?,
        };
        let (link, methods) = class_link(estimator, name, count == 1);
        Ok(Self { rows, labels: class_labels(classes)?, link, methods })
    }

    fn width(&self) -> usize {
        self.rows[0].len() - 1
    }
}

/// A regression that is a weighted sum and nothing more.
pub(super) struct Weights {
    pub by: Vec<f64>,
    pub intercept: f64,
    /// The type of the coefficients.
    pub number_type: NumberType,
}

/// The weights of an estimator, if it is such a regression.
pub(super) fn plain_regression<'a>(
    it: &mut Reader<'a>,
    estimator: Object<'a>,
) -> Result<Option<Weights>> {
    if !knows(estimator) || has_log_link(estimator, estimator.class_name())? {
        return Ok(None);
    }
    it.begin(estimator, ATTRIBUTES)?;
    let Linear { rows, labels, .. } = Linear::of(estimator)?;
    let ([row], true) = (&rows[..], labels.is_empty()) else { return Ok(None) };
    let number_type = it.fitted_type(estimator, &["coef_"]).unwrap_or(NumberType::DOUBLE);
    Ok(row.split_last().map(|(&intercept, by)| Weights { by: by.into(), intercept, number_type }))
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

fn class_link(estimator: Object<'_>, name: &str, is_binary: bool) -> (Link, Methods) {
    let each =
        |link: Link| (if is_binary { link.both_classes() } else { shares(link) }, Methods::Both);
    let link = Link::new();
    match (name, word(estimator, "loss"), word(estimator, "multi_class")) {
        ("SGDClassifier", "log" | "log_loss", _) => each(link.sigmoid()),
        ("SGDClassifier", "modified_huber", _) => {
            each(link.clamp(-1.0, 1.0).map([Unary::plus(1.0), Unary::over(2.0)]).of(Unit::Decision))
        }
        ("LogisticRegression" | "LogisticRegressionCV", _, scheme) => match scheme {
            "multinomial" if is_binary => each(link.times(2.0).sigmoid()),
            "ovr" | "warn" => each(link.sigmoid()),
            _ if is_binary || is_one_vs_rest(estimator) => each(link.sigmoid()),
            _ => (link.softmax(), Methods::Both),
        },
        _ => (decided(is_binary), Methods::Decision),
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
pub(super) fn decided(is_binary: bool) -> Link {
    let winner =
        |g: &mut Builder, all: &[Val]| g.argmax(all).and_then(|it| g.one_hot(it, all.len(), 0.0));
    if is_binary { Link::new().by_sign().both_classes() } else { Link::new().then(winner) }
}

/// Divides the classes' values by their sum; if all are zero, they share alike. The tiny term that
/// sees to that changes no other value that matters.
pub(super) fn shares(link: Link) -> Link {
    link.map([Unary::plus(f64::MIN_POSITIVE)]).all(&NORMALIZE)
}

pub(super) fn read<'a>(
    it: &mut Reader<'a>,
    estimator: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let linear = Linear::of(estimator)?;
    let frame = it.given(input, linear.width())?;
    let (vals, g) = (it.fed(frame)?, &mut it.graph);
    let Linear { rows, labels, link, methods } = linear;
    limits::CLASSES.check(rows.len())?;
    let margin =
        |row: &Vec<f64>| g.linear(vals.iter().copied().zip(row.iter().copied()), row[vals.len()]);
    let margins = rows.iter().map(margin).collect::<Result<Vec<_>>>()?;
    if labels.is_empty() {
        let outputs = of_task(g, (Task::Regression, link), &margins, Vec::new())?;
        return Ok(Predicted { outputs, methods });
    }
    let mut output = link.output(g, labels, margins)?;
    output.set_class(g.largest_margin(&output.margins)?);
    Ok(Predicted::of(output, methods))
}
