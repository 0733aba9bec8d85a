//! What the tree operators make of their sums.
//!
//! The standard leaves much of this open, above all for two classes. ONNX Runtime's reading is
//! followed, and the forms on which it departs from the standard are refused.

use super::flow::Operation;
use super::forest::Forest;
use super::operator::{Operator, wrong_list};
use crate::outputs;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Decision, Output, Precision, Step, Target, Task};

/// The standard numbers `SOFTMAX` 1 and `LOGISTIC` 2; ONNX Runtime has them the other way round.
const TRANSFORMS: [&str; 5] = ["NONE", EITHER, EITHER, "SOFTMAX_ZERO", "PROBIT"];
const EITHER: &str = "SOFTMAX or LOGISTIC";
const AGGREGATES: [&str; 4] = ["AVERAGE", "SUM", "MIN", "MAX"];
const CONVERT_AGAIN: &str =
    "convert the model with skl2onnx or onnxmltools, or give the trainer's own file";

/// The outputs, and the number of sums that they need.
pub(super) fn read(
    operator: Operator<'_>,
    forest: &Forest,
    precision: Precision,
    after: &[Operation],
) -> Result<(Vec<Target>, usize)> {
    let transform = setting(operator, "post_transform", &TRANSFORMS, "NONE")?;
    let base = operator.numbers("base_values", limits::CLASSES.most)?;
    let (mut output, sums) = match operator.name {
        "TreeEnsembleClassifier" => classifier(operator, forest, transform, base.len())?,
        _ => regressor(operator, transform)?,
    };
    let rounding = (precision == Precision::Single).then_some(Step::ToSingle);
    match setting(operator, "aggregate_function", &AGGREGATES, "SUM")? {
        "SUM" => {}
        "AVERAGE" => {
            output.margin.push(Step::Divide(forest.roots.len() as f64));
            output.margin.extend(rounding.clone());
        }
        other => return Err(refuse(format_args!("the aggregate function {}", quote(other)))),
    }
    output.link.extend(after.iter().flat_map(|operation| operation.maps()).map(Step::Map));
    if !after.is_empty() {
        output.decision = Decision::MostProbable;
    }
    // Only the newest operator can return float64.
    let is_double = operator.name == "TreeEnsemble" && precision == Precision::Double;
    if output.task == Task::Regression && !is_double {
        output.link.push(Step::ToSingle);
    }
    let width = if output.task == Task::Regression { 1 } else { sums };
    if ![0, sums].contains(&base.len()) || sums == 0 {
        return Err(wrong_list("base_values"));
    }
    let target = |first: usize| {
        let (mut output, sums) = (output.clone(), first..first + width);
        if let Some(base) = base.get(sums.clone()) {
            output.margin.push(Step::Add(base.to_vec()));
            output.margin.extend(rounding.clone());
        }
        Target { name: first.to_string(), sums, output }
    };
    Ok(((0..sums).step_by(width).map(target).collect(), sums))
}

pub(super) fn refuse(what: std::fmt::Arguments<'_>) -> Error {
    Error::unsupported(format_args!("an ONNX tree ensemble with {what}"), CONVERT_AGAIN)
}

/// An attribute that the older operators spell out, and `TreeEnsemble` numbers.
fn setting<'a>(
    operator: Operator<'a>,
    name: &str,
    words: &[&'a str],
    default: &'a str,
) -> Result<&'a str> {
    match (operator.integer(name)?, operator.text(name)?) {
        (Some(code), _) => words.get(code as usize).copied().ok_or_else(|| wrong_list(name)),
        (None, "") => Ok(default),
        (None, word) => Ok(word),
    }
}

pub(super) fn classes(labels: Vec<String>, link: Vec<Step>) -> Output {
    let task = if labels.len() == 2 { Task::Binary } else { Task::Multiclass };
    Output { task, labels, link, ..Output::regression() }
}

fn regressor(operator: Operator<'_>, transform: &str) -> Result<(Output, usize)> {
    let targets = limits::CLASSES.check(operator.integer("n_targets")?.unwrap_or(1) as usize)?;
    let output = match (targets, transform) {
        (_, EITHER) => return Err(refuse(format_args!("{EITHER}, which runtimes mix up,"))),
        (_, "NONE") => Output::regression(),
        (0 | 1, _) => return Err(refuse(format_args!("one target and {}", quote(transform)))),
        (_, "SOFTMAX") => classes(outputs::numbered_labels(targets), vec![Step::Softmax]),
        _ => return Err(refuse(format_args!("several targets and {}", quote(transform)))),
    };
    Ok((output, targets))
}

fn classifier(
    operator: Operator<'_>,
    forest: &Forest,
    transform: &str,
    base_values: usize,
) -> Result<(Output, usize)> {
    let (most, name) = (limits::CLASSES.most, |text: &[u8]| String::from_utf8(text.to_vec()).ok());
    let mut labels = operator.texts("classlabels_strings", most, name)?;
    if labels.is_empty() {
        labels.extend(operator.integers("classlabels_int64s", most)?.iter().map(i64::to_string));
    }
    let mut link = match transform {
        "NONE" => vec![],
        "LOGISTIC" => vec![Step::Sigmoid],
        "SOFTMAX" => vec![Step::Softmax],
        other => return Err(refuse(format_args!("the transform {}", quote(other)))),
    };
    let count = labels.len();
    let has_one_sum = count == 2 && forest.votes.iter().all(|vote| vote.target == 0);
    // ONNX Runtime mixes these up, but under a softmax the standard and the converted model agree.
    let is_softmax_of_two = transform == "SOFTMAX" && base_values == 2 && !has_one_sum;
    if count == 2 && base_values > usize::from(has_one_sum) && !is_softmax_of_two {
        return Err(refuse(format_args!("two classes and {base_values} base values")));
    }
    if !has_one_sum {
        return Ok((classes(labels, link), count));
    }
    // The votes are for the positive class. If none is negative they are taken for shares, and the
    // class is picked at one half, before any transform.
    let are_shares = forest.votes.iter().all(|vote| vote.weight >= 0.0);
    let mut decision = Decision::MostProbable;
    match (transform, are_shares) {
        ("SOFTMAX", _) => return Err(refuse(format_args!("SOFTMAX over one sum"))),
        ("LOGISTIC", true) => {
            decision = Decision::AtLeast((1.0 / (1.0 + libm::exp(-0.5))).next_up())
        }
        _ => {}
    }
    link.push(Step::Complement);
    if (transform, are_shares) == ("NONE", false) {
        link.push(Step::Add(vec![-1.0, 0.0])); // Raw scores are `-x` and `x`.
    }
    Ok((Output { decision, ..classes(labels, link) }, 1))
}
