//! What the tree operators make of their sums.
//!
//! The standard leaves much of this open, above all for two classes. ONNX Runtime's reading is
//! followed, and the forms on which it departs from the standard are refused.

use scoredata_model::error::{Result, quote};
use scoredata_model::kernels::{ADD, TO_F32, Unary};
use scoredata_model::limits;
use scoredata_model::{Builder, Output, Precision, Task, Val};

use super::flow::Operation;
use super::forest::Forest;
use super::operator::{Operator, refuse, wrong_list};
use crate::link::Link;
use crate::outputs;

/// The standard numbers `SOFTMAX` 1 and `LOGISTIC` 2; ONNX Runtime has them the other way round.
const TRANSFORMS: [&str; 5] = ["NONE", EITHER, EITHER, "SOFTMAX_ZERO", "PROBIT"];
const EITHER: &str = "SOFTMAX or LOGISTIC";
const AGGREGATES: [&str; 4] = ["AVERAGE", "SUM", "MIN", "MAX"];

/// What a tree operator makes of its sums.
pub(super) struct Ending {
    /// The number of sums.
    pub sums: usize,
    /// Empty for a regression, which has an output for each sum.
    labels: Vec<String>,
    margin: Link,
    link: Link,
    /// The probability from which the class is the second one, if that is not the likelier one.
    threshold: Option<f64>,
}

impl Ending {
    pub fn read(
        operator: Operator<'_>,
        forest: &Forest,
        precision: Precision,
        after: &[Operation],
    ) -> Result<Self> {
        let transform = setting(operator, "post_transform", &TRANSFORMS, "NONE")?;
        let base = operator.numbers("base_values", limits::CLASSES.most)?;
        let Self { sums, labels, mut margin, mut link, threshold } = match operator.name {
            "TreeEnsembleClassifier" => classifier(operator, forest, transform, base.len())?,
            _ => regressor(operator, transform)?,
        };
        let rounding = (precision == Precision::Single).then(|| TO_F32.alone());
        match setting(operator, "aggregate_function", &AGGREGATES, "SUM")? {
            "SUM" => {}
            "AVERAGE" => {
                margin = margin.map([Unary::over(forest.roots.len() as f64)]).map(rounding.clone())
            }
            other => return Err(refuse(format_args!("the aggregate function {}", quote(other)))),
        }
        if ![0, sums].contains(&base.len()) || sums == 0 {
            return Err(wrong_list("base_values"));
        } else if !base.is_empty() {
            margin = margin.each_with(&ADD, base).map(rounding);
        }
        link = link.map(after.iter().flat_map(|operation| operation.maps()));
        // Only the newest operator can return float64.
        let is_double = operator.name == "TreeEnsemble" && precision == Precision::Double;
        link = link.map((labels.is_empty() && !is_double).then(|| TO_F32.alone()));
        Ok(Self { sums, labels, margin, link, threshold: threshold.filter(|_| after.is_empty()) })
    }

    fn of(sums: usize, labels: Vec<String>, link: Link) -> Self {
        Self { sums, labels, margin: Link::new(), link, threshold: None }
    }

    pub fn outputs(self, g: &mut Builder, sums: &[Val]) -> Result<Vec<Output>> {
        let margins = self.margin.apply(g, sums)?;
        if self.labels.is_empty() {
            return outputs::of_task(g, (Task::Regression, self.link), &margins, Vec::new());
        }
        let mut output = self.link.output(g, self.labels, margins)?;
        self.threshold.iter().try_for_each(|&it| g.set_threshold(&mut output, it))?;
        Ok(vec![output])
    }
}

/// The link of a binary classifier whose scores are `-x` and `x`.
pub(super) fn raw_scores(link: Link) -> Link {
    link.both_classes().each_with(&ADD, vec![-1.0, 0.0])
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

fn regressor(operator: Operator<'_>, transform: &str) -> Result<Ending> {
    let targets = limits::CLASSES.check(operator.integer("n_targets")?.unwrap_or(1) as usize)?;
    let (labels, link) = match (targets, transform) {
        (_, EITHER) => return Err(refuse(format_args!("{EITHER}, which runtimes mix up,"))),
        (_, "NONE") => (Vec::new(), Link::new()),
        (0 | 1, _) => return Err(refuse(format_args!("one target and {}", quote(transform)))),
        (_, "SOFTMAX") => (outputs::numbered_labels(targets), Link::new().softmax()),
        _ => return Err(refuse(format_args!("several targets and {}", quote(transform)))),
    };
    Ok(Ending::of(targets, labels, link))
}

fn classifier(
    operator: Operator<'_>,
    forest: &Forest,
    transform: &str,
    base_values: usize,
) -> Result<Ending> {
    let (most, name) = (limits::CLASSES.most, |text: &[u8]| String::from_utf8(text.to_vec()).ok());
    let mut labels = operator.texts("classlabels_strings", most, name)?;
    if labels.is_empty() {
        labels.extend(operator.integers("classlabels_int64s", most)?.iter().map(i64::to_string));
    }
    let link = match transform {
        "NONE" => Link::new(),
        "LOGISTIC" => Link::new().sigmoid(),
        "SOFTMAX" => Link::new().softmax(),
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
        return Ok(Ending::of(count, labels, link));
    }
    // The votes are for the positive class. If none is negative they are taken for shares, and the
    // class is picked at one half, before any transform.
    let are_shares = forest.votes.iter().all(|vote| vote.weight >= 0.0);
    let (link, threshold) = match (transform, are_shares) {
        ("SOFTMAX", _) => return Err(refuse(format_args!("SOFTMAX over one sum"))),
        ("LOGISTIC", true) => {
            (link.both_classes(), Some((1.0 / (1.0 + libm::exp(-0.5))).next_up()))
        }
        ("NONE", false) => (raw_scores(link), None),
        _ => (link.both_classes(), None),
    };
    Ok(Ending { threshold, ..Ending::of(1, labels, link) })
}
