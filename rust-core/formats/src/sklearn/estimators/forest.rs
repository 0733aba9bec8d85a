//! Random forests, extra trees and lone trees: each predicts the mean of its trees.

use super::fitted::{Release, classification, is_classifier};
use super::inputs::Inputs;
use super::tree::{self, Place, Tree, leaf_of};
use crate::pickle::Object;
use scoredata_model::error::Result;
use scoredata_model::limits;
use scoredata_model::{Model, Output, Precision, Step, Target};

pub(super) const ATTRIBUTES: &str = "base_estimator_ estimator_ estimators_ classes_ n_classes_ \
    n_outputs_ is_categorical_ oob_decision_function_ oob_prediction_ oob_score_ \
    base_sampler_ samplers_ pipelines_";

pub(super) fn read_tree(estimator: Object<'_>) -> Result<Model> {
    average(estimator, &[estimator], tree::takes_null(estimator))
}

pub(super) fn read(forest: Object<'_>) -> Result<Model> {
    let (members, first) = tree::members(forest)?;
    average(forest, &members, takes_null(first))
}

/// Whether a forest with this first tree takes NaN.
pub(super) fn takes_null(first: Object<'_>) -> bool {
    tree::takes_null(first) && Release::of(first) >= Release(1, 4, 0)
}

fn average(estimator: Object<'_>, members: &[Object<'_>], takes_null: bool) -> Result<Model> {
    let mut inputs = Inputs::new(estimator, takes_null)?;
    // A member of a forest gets its categories encoded, and so has no encoder.
    if let Some(encoder) = estimator.optional("_categorical_encoder") {
        inputs.encode(&inputs.categorical(estimator)?, encoder)?;
    }
    let (mut builder, inputs) = inputs.start(estimator, Precision::Single)?;
    let targets = targets(estimator)?;
    let sums = limits::CLASSES.check(targets.last().map_or(0, |last| last.sums.end))?;
    for _ in 0..sums {
        builder.add_sum(0.0, Precision::Double)?;
    }
    if estimator.optional("class_weight").is_some() {
        builder.set_counting_rounds(0);
    }
    let widest = targets.iter().map(|target| target.sums.len()).max().unwrap_or(0);
    let (has_classes, mut leaf_values) = (is_classifier(estimator), 0);
    for (round, &member) in members.iter().enumerate() {
        let tree = Tree::new(member)?;
        tree.check_shape(targets.len(), widest)?;
        tree.add(&mut builder, &inputs, (0, round), |Place { node, .. }| {
            leaf_values = limits::LEAF_VALUES.check(leaf_values + sums)?;
            if !has_classes {
                return Ok(leaf_of(tree.values(node).to_vec()));
            }
            let mut shares = Vec::with_capacity(sums);
            for (output, target) in targets.iter().enumerate() {
                shares.extend(tree.shares(node, output, target.sums.len())?);
            }
            Ok(leaf_of(shares))
        })?;
    }
    builder.finish_several(targets)
}

/// Each class has a sum of its own, even of two, since rounding decides between classes that tie.
fn targets(estimator: Object<'_>) -> Result<Vec<Target>> {
    let count = limits::CLASSES.check(estimator.attribute("n_outputs_")?.size()?)?;
    let outputs: Vec<Output> = if is_classifier(estimator) {
        let classes = estimator.attribute("classes_")?;
        let lists = if count == 1 { vec![classes] } else { classes.items()? };
        lists.into_iter().map(|list| classification(list, Vec::new())).collect::<Result<_>>()?
    } else {
        vec![Output::regression(); count]
    };
    let mut end = 0;
    let target = |(position, output): (usize, Output)| {
        let sums = end..end + output.labels.len().max(1);
        end = sums.end;
        let output = Output { margin: vec![Step::DivideByRounds], ..output };
        Target { name: position.to_string(), sums, output }
    };
    Ok(outputs.into_iter().enumerate().map(target).collect())
}
