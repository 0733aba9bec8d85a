//! Estimators that change a classifier's probabilities, or the threshold for its class.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{INTERPOLATE, LOG, LOGIT, Points, SIGMOID, TO_F32, Unary};
use scoredata_model::{Builder, Output, Scale, Task, Threshold, Type, Val};

use super::ensembles::mean;
use crate::link::{Link, both_classes};
use crate::pickle::{Object, Scalar};
use crate::sklearn::estimators::{Release, check_attributes, class_labels, labels};
use crate::sklearn::frame::{Input, Reader, unknown_setting, word};
use crate::sklearn::linear::shares;
use crate::sklearn::member::{Methods, Predicted, telling_values};

/// What keeps the logarithm of a probability finite, in temperature scaling.
const LEAST_PROBABILITY: f64 = 1e-12;
/// From this release on, a calibrator reads probabilities even where there is a decision function.
const BY_PROBABILITIES_SINCE: Release = Release(1, 10, 0);

/// The margin is the mean of the folds' own, before their calibration.
pub fn calibrated<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let labels = class_labels(outer.attribute("classes_")?)?;
    let (classes, mut members, mut folds) = (labels.len(), Vec::new(), Vec::new());
    for fold in outer.attribute("calibrated_classifiers_")?.items()? {
        let predicted = it.predict(fold.either("base_estimator", "estimator")?, input)?;
        if predicted.outputs.iter().any(|it| it.labels.len() != classes) {
            return Err(Error::unsupported(
                "a fold that lacks a class",
                "calibrate with stratified folds",
            ));
        }
        folds.push(predicted.clone().only()?);
        let calibrators = fold.either("calibrators_", "calibrators")?.items()?;
        let method = word(fold, "method");
        let g = &mut it.graph;
        let responses = match predicted.methods {
            Methods::Decision => response(g, predicted, method)?,
            _ if Release::of(outer) < BY_PROBABILITIES_SINCE => response(g, predicted, method)?,
            _ => from_probabilities(g, predicted.only()?, method)?,
        };
        members.push(match (method, &calibrators[..]) {
            ("temperature", [only]) => Link::new()
                .times(only.attribute("beta_")?.number()?)
                .softmax()
                .apply(g, &responses)?,
            _ => {
                let each =
                    responses.iter().zip(calibrators).map(|(&it, own)| g.map(it, curve(own)?));
                let each = each.collect::<Result<Vec<_>>>()?;
                let link =
                    if classes == 2 { Link::new().both_classes() } else { shares(Link::new()) };
                link.apply(g, &each)?
            }
        });
    }
    let (weights, places) = (vec![1.0; members.len()], Vec::from_iter(0..classes));
    let members: Vec<_> = members.into_iter().map(|values| (values, places.clone())).collect();
    let values = mean(&mut it.graph, &members, &weights, classes)?;
    let mut output = it.graph.output(labels, values)?;
    if let Some(first) = folds.first().filter(|it| it.lacks_margins.is_none()) {
        let (count, unit) = (first.margins.len(), first.unit);
        let margins = folds.into_iter().map(|it| (it.margins, Vec::from_iter(0..count)));
        output.margins = mean(&mut it.graph, &Vec::from_iter(margins), &weights, count)?;
        output.unit = unit;
    }
    Ok(Predicted::of(output, Methods::Probabilities))
}

/// The functions from one class's response to its calibrated probability.
fn curve(calibrator: Object<'_>) -> Result<Vec<Unary>> {
    let number = |name| calibrator.attribute(name)?.number();
    match calibrator.class().map(|class| class.parts()) {
        Some(("sklearn", "_SigmoidCalibration")) => {
            check_attributes(calibrator, "a_ b_")?;
            Ok(vec![Unary::times(-number("a_")?), Unary::plus(-number("b_")?), SIGMOID.alone()])
        }
        Some(("sklearn", "IsotonicRegression")) => {
            let responses = calibrator.either("X_thresholds_", "_necessary_X_")?;
            let heights = calibrator.either("y_thresholds_", "_necessary_y_")?.numbers()?;
            let points = responses.numbers()?.into_iter().zip(heights).collect();
            let rounding = responses.is_float32().then(|| TO_F32.alone());
            Ok(rounding.into_iter().chain([INTERPOLATE.given(Points(points))]).collect())
        }
        _ => Err(crate::sklearn::unknown(calibrator)),
    }
}

/// What calibrators read of a classifier: its decision function, if it has one.
fn response(g: &mut Builder, predicted: Predicted, method: &str) -> Result<Vec<Val>> {
    if method != "temperature" {
        return predicted.response();
    }
    let output = predicted.clone().only()?;
    if predicted.methods == Methods::Probabilities {
        return Link::new()
            .map([Unary::plus(LEAST_PROBABILITY), LOG.alone()])
            .apply(g, &output.values);
    }
    match (output.task, &predicted.response()?[..]) {
        (Task::Binary, &[margin]) => Ok(vec![g.mul(margin, -1.0)?, margin]),
        (_, margins) => Ok(margins.to_vec()),
    }
}

/// What calibrators read of a classifier's probabilities. Before a logarithm, those are kept from
/// 0 and 1 by one step of their own precision.
fn from_probabilities(g: &mut Builder, output: Output, method: &str) -> Result<Vec<Val>> {
    let is_single = output.values.iter().any(|&value| g.type_of(value) == Type::F32);
    let least = if is_single { f32::EPSILON.into() } else { f64::EPSILON };
    let (values, logarithm) = match method {
        "isotonic" => return Ok(telling_values(output)),
        "temperature" => (output.values, LOG.alone()),
        _ => (telling_values(output), LOGIT.alone()),
    };
    Link::new().clamp(least, 1.0 - least).map([logarithm]).apply(g, &values)
}

/// The probabilities stay, and only the predicted class changes.
pub fn with_threshold<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let predicted = it.predict(outer.either("estimator_", "estimator")?, input)?;
    let (methods, mut output) = (predicted.methods, predicted.only()?);
    let by_margin = match word(outer, "response_method") {
        "decision_function" if methods != Methods::Unclear => true,
        "auto" | "predict_proba" => methods == Methods::Decision,
        _ => return Err(unknown_setting(outer, "response_method")),
    };
    let threshold = match outer.either("best_threshold_", "threshold")?.scalar()? {
        Scalar::Text("auto") => Some(if by_margin { 0.0 } else { 0.5 }),
        number => number.number(),
    };
    let threshold = threshold.ok_or_else(|| unknown_setting(outer, "threshold"))?;
    let positive = positive_class(outer)?;
    let is_same = |a: &str, b: &str| a == b || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a));
    let class = match (positive.as_deref(), &output.labels[..]) {
        (Some([label]), [first, _]) if is_same(label, first) => 0,
        (_, [_, _]) => 1,
        _ => return Err(outer.is_not("a classifier of two classes")),
    };
    let (g, scale) = (&mut it.graph, if by_margin { Scale::Margin } else { Scale::Probability });
    g.cut(&mut output, Threshold { value: threshold, class, scale })?;
    if methods == Methods::Decision {
        output.values = both_classes(g, output.class.as_slice())?;
    }
    Ok(Predicted::of(output, methods))
}

/// The class that a threshold is for, unless it is the second one whatever its name.
fn positive_class(outer: Object<'_>) -> Result<Option<Vec<String>>> {
    /// The metrics whose `pos_label` is 1 by default.
    const ONE_BY_DEFAULT: &str =
        "f1_score fbeta_score precision_score recall_score jaccard_score average_precision_score";
    let Some(scorer) = outer.optional("_curve_scorer") else {
        return outer.optional("pos_label").map(labels).transpose();
    };
    let (settings, metric) = (scorer.attribute("_kwargs")?, scorer.attribute("_score_func")?);
    if settings.has("pos_label") {
        return settings.optional("pos_label").map(labels).transpose();
    }
    let is_one = |name| ONE_BY_DEFAULT.split(' ').any(|it| it == name);
    let name = metric.global().filter(|it| it.package() == "sklearn").map(|it| it.name);
    Ok(name.filter(|&name| is_one(name)).map(|_| vec!["1".into()]))
}
