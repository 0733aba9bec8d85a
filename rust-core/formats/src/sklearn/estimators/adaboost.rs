//! AdaBoost over decision trees.

use super::fitted::{Release, classification, numpy_sum};
use super::inputs::{Input, Inputs};
use super::tree::{self, Place, Tree, leaf_of};
use crate::pickle::Object;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{LeafValue, Model, ModelBuilder, Output, Precision, Step};

pub(super) const ATTRIBUTES: &str = "base_estimator_ estimator_ estimators_ classes_ n_classes_ \
    estimator_errors_ estimator_weights_ base_sampler_ samplers_ pipelines_";

/// From this release on, a vote for one class also counts against the others.
const BALANCED_VOTES_SINCE: Release = Release(1, 3, 1);

struct Ensemble<'a> {
    builder: ModelBuilder,
    inputs: Vec<Input>,
    members: Vec<Object<'a>>,
    /// One for each member, then zeros for the rounds that training did not need.
    weights: Vec<f64>,
}

impl<'a> Ensemble<'a> {
    fn new(estimator: Object<'a>) -> Result<Self> {
        let (members, first) = tree::members(estimator)?;
        let inputs = Inputs::counted(estimator, Tree::new(first)?.features, false)?;
        let (mut builder, inputs) = inputs.start(estimator, Precision::Single)?;
        builder.set_needs_all_rounds();
        builder.set_counting_rounds(0);
        let weights = estimator.attribute("estimator_weights_")?.numbers()?;
        if weights.len() < members.len() {
            return Err(Error::malformed("some of its trees have no weight"));
        }
        Ok(Self { builder, inputs, members, weights })
    }
}

pub(super) fn read_regressor(estimator: Object<'_>) -> Result<Model> {
    let Ensemble { mut builder, inputs, members, mut weights } = Ensemble::new(estimator)?;
    for (round, &member) in members.iter().enumerate() {
        let (tree, sum) = (Tree::new(member)?, builder.add_sum(0.0, Precision::Double)?);
        tree.check_shape(1, 1)?;
        let leaf = |leaf: Place| Ok(LeafValue::One(tree.values(leaf.node)[0]));
        tree.add(&mut builder, &inputs, (sum, round), leaf)?;
    }
    weights.truncate(members.len());
    builder.finish(Output { margin: vec![Step::WeightedMedian(weights)], ..Output::regression() })
}

pub(super) fn read_classifier(estimator: Object<'_>) -> Result<Model> {
    let Ensemble { mut builder, inputs, members, weights } = Ensemble::new(estimator)?;
    let mut output = classification(estimator.attribute("classes_")?, Vec::new())?;
    let (classes, others) = (output.labels.len(), output.labels.len() as f64 - 1.0);
    output.margin = vec![Step::Divide(numpy_sum(&weights))];
    let sums;
    (sums, output.link) = match classes {
        2 => (1, vec![Step::Sigmoid, Step::Complement]),
        _ => (classes, vec![Step::Divide(others), Step::Softmax]),
    };
    for _ in 0..sums {
        builder.add_sum(0.0, Precision::Double)?;
    }
    let is_real = estimator.optional("algorithm").and_then(Object::as_text) == Some("SAMME.R");
    let mut leaf_values = 0;
    for (round, (member, weight)) in members.into_iter().zip(weights).enumerate() {
        let tree = Tree::new(member)?;
        tree.check_shape(1, classes)?;
        if !is_real && tree.release < Release(0, 22, 0) {
            let what =
                "SAMME from before scikit-learn 0.22, whose classes and probabilities differ,";
            return Err(Error::unsupported(what, "train it again with a later release"));
        }
        let against =
            if tree.release < BALANCED_VOTES_SINCE { 0.0 } else { -1.0 / others * weight };
        tree.add(&mut builder, &inputs, (0, round), |Place { node, .. }| {
            leaf_values = limits::LEAF_VALUES.check(leaf_values + sums)?;
            let votes = match is_real {
                true => real_votes(&tree.shares(node, 0, classes)?),
                false => whole_vote(tree.values(node), weight, against),
            };
            Ok(if let [no, yes] = votes[..] { LeafValue::One(yes - no) } else { leaf_of(votes) })
        })?;
    }
    builder.finish(output)
}

/// SAMME.R: how far each class's logarithm lies from their mean.
fn real_votes(shares: &[f64]) -> Vec<f64> {
    let logarithms: Vec<_> = shares.iter().map(|it| libm::log(it.max(f64::EPSILON))).collect();
    let classes = shares.len() as f64;
    let mean = 1.0 / classes * numpy_sum(&logarithms);
    logarithms.iter().map(|logarithm| (classes - 1.0) * (logarithm - mean)).collect()
}

/// SAMME: the first of the likeliest classes gets the tree's weight.
fn whole_vote(values: &[f64], weight: f64, against: f64) -> Vec<f64> {
    let better = |best: usize, next: usize| if values[next] > values[best] { next } else { best };
    let best = (0..values.len()).fold(0, better);
    (0..values.len()).map(|class| if class == best { weight } else { against }).collect()
}
