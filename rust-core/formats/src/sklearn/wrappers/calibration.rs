//! Estimators that change a classifier's probabilities, or the threshold for its class.

use super::ensembles::mean;
use crate::pickle::{Object, Scalar};
use crate::sklearn::estimators::{Release, check_attributes, classification, labels};
use crate::sklearn::frame::{Input, Reader, unknown_setting, word};
use crate::sklearn::linear::shares;
use crate::sklearn::member::{Methods, Predicted, Steps};
use scoredata_model::error::{Error, Result};
use scoredata_model::{Decision, Map, Member, Output, Step, Target, Task};

/// What keeps the logarithm of a probability finite, in temperature scaling.
const LEAST_PROBABILITY: f64 = 1e-12;
/// From this release on, a calibrator reads probabilities even where there is a decision function.
const BY_PROBABILITIES_SINCE: Release = Release(1, 10, 0);

pub fn calibrated<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let output = classification(outer.attribute("classes_")?, Vec::new())?;
    let (classes, mut members) = (output.labels.len(), Vec::new());
    for fold in outer.attribute("calibrated_classifiers_")?.items()? {
        let predicted = it.predict(fold.either("base_estimator", "estimator")?, input)?;
        if predicted.targets.iter().any(|it| it.output.labels.len() != classes) {
            return Err(Error::unsupported(
                "a fold that lacks a class",
                "calibrate with stratified folds",
            ));
        }
        let calibrators = fold.either("calibrators_", "calibrators")?.items()?;
        let method = word(fold, "method");
        let mut member = match predicted.methods {
            Methods::Decision => response(predicted, method)?,
            _ if Release::of(outer) < BY_PROBABILITIES_SINCE => response(predicted, method)?,
            _ => from_probabilities(&predicted.only()?, method),
        };
        match (method, &calibrators[..]) {
            ("temperature", [only]) => {
                let factor = Map::Multiply(only.attribute("beta_")?.number()?);
                member.steps.extend([Step::Map(factor), Step::Softmax]);
            }
            _ => {
                let curve = |(at, &it)| Ok(Member { sums: at..at + 1, steps: curve(it)? });
                let curves = calibrators.iter().enumerate().map(curve).collect::<Result<_>>()?;
                member.steps.push(Step::Each(curves));
                member.steps.extend(if classes == 2 { vec![Step::Complement] } else { shares() });
            }
        }
        members.push(member);
    }
    let places = vec![(0..classes).collect(); members.len()];
    let margin = mean(&places, &vec![1.0; members.len()], classes)?;
    Ok(Predicted::of(members, Output { margin, ..output }, Methods::Probabilities))
}

/// The steps from one class's response to its calibrated probability.
fn curve(calibrator: Object<'_>) -> Result<Vec<Step>> {
    let number = |name| calibrator.attribute(name)?.number();
    match calibrator.class().map(|class| class.parts()) {
        Some(("sklearn", "_SigmoidCalibration")) => {
            check_attributes(calibrator, "a_ b_")?;
            Ok(vec![
                Step::Multiply(vec![-number("a_")?]),
                Step::Add(vec![-number("b_")?]),
                Step::Sigmoid,
            ])
        }
        Some(("sklearn", "IsotonicRegression")) => {
            let responses = calibrator.either("X_thresholds_", "_necessary_X_")?;
            let heights = calibrator.either("y_thresholds_", "_necessary_y_")?.numbers()?;
            let points = responses.numbers()?.into_iter().zip(heights).collect();
            let rounding = responses.is_float32().then_some(Step::ToSingle);
            Ok(rounding.into_iter().chain([Step::Map(Map::Curve(points))]).collect())
        }
        _ => Err(crate::sklearn::unknown(calibrator)),
    }
}

/// What calibrators read of a classifier: its decision function, if it has one.
fn response(predicted: Predicted, method: &str) -> Result<Member> {
    if method != "temperature" {
        return predicted.response();
    }
    let target = predicted.clone().only()?;
    if predicted.methods == Methods::Probabilities {
        let logs = [Map::Add(LEAST_PROBABILITY), Map::Log].map(Step::Map);
        return Ok(target.with([target.values(), logs.to_vec()].concat()));
    }
    let mut member = predicted.response()?;
    let mirrored = Step::Linear(vec![vec![-1.0, 0.0], vec![1.0, 0.0]]);
    member.steps.extend((target.output.task == Task::Binary).then_some(mirrored));
    Ok(member)
}

/// What calibrators read of a classifier's probabilities. Before a logarithm, those are kept from
/// 0 and 1 by one step of their own precision.
fn from_probabilities(target: &Target, method: &str) -> Member {
    let is_single = |step: &Step| matches!(step, Step::SigmoidSingle | Step::SoftmaxSingle);
    let least =
        if target.values().iter().any(is_single) { f32::EPSILON.into() } else { f64::EPSILON };
    let (mut member, logarithm) = match method {
        "isotonic" => return target.telling_values(),
        "temperature" => (target.with(target.values()), Step::Map(Map::Log)),
        _ => (target.telling_values(), Step::Logit),
    };
    member.steps.extend([Step::Clamp(least, 1.0 - least), logarithm]);
    member
}

/// The probabilities stay, and only the predicted class changes.
pub fn with_threshold<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let predicted = it.predict(outer.either("estimator_", "estimator")?, input)?;
    let (methods, mut target) = (predicted.methods, predicted.only()?);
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
    let class = match (positive.as_deref(), &target.output.labels[..]) {
        (Some([label]), [first, _]) if is_same(label, first) => 0,
        (_, [_, _]) => 1,
        _ => return Err(outer.is_not("a classifier of two classes")),
    };
    target.output.decision = Decision::Reaches { class, by_margin, threshold };
    if methods == Methods::Decision {
        let reaches =
            [Map::Multiply([-1.0, 1.0][class]), Map::Bucket(vec![threshold])].map(Step::Map);
        let flip = (class == 0).then_some(Step::OneMinus);
        target.output.link = reaches.into_iter().chain(flip).chain([Step::Complement]).collect();
    }
    Ok(Predicted { targets: vec![target], methods })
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
