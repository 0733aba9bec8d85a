//! The isolation forest. Its score is `decision_function`, which is negative for an outlier, and
//! its margin is the mean length of a path.

use std::f64::consts::LN_2;

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{LeafValue, Model, Output, Precision, Task};

use super::fitted::Release;
use super::inputs::Inputs;
use super::tree::{self, Place, Tree};
use crate::link::Link;
use crate::pickle::Object;

pub(super) const ATTRIBUTES: &str = "base_estimator_ estimator_ estimators_ estimators_features_ \
    estimators_samples_ max_samples_ offset_ threshold_";

const EULER: f64 = 0.577_215_664_901_532_9;

pub(super) fn read(forest: Object<'_>) -> Result<Model> {
    let release = Release::of(forest);
    if release < Release(0, 21, 0) {
        let what = "an isolation forest from before scikit-learn 0.21";
        return Err(Error::unsupported(what, "train it again with a later release"));
    }
    let inputs = Inputs::new(forest, release >= Release(1, 6, 0))?;
    let (mut builder, inputs) = inputs.start(forest, Precision::Single)?;
    builder.add_sum(0.0, Precision::Double)?;
    let (members, _) = tree::members(forest)?;
    let chosen = forest.attribute("estimators_features_")?.items()?;
    for (round, member) in members.into_iter().enumerate() {
        let tree = Tree::new(member)?;
        // A tree that has all features takes them in their own order, whatever was drawn.
        let own = match chosen.get(round).ok_or_else(tree::misfit)?.integers()? {
            all if all.len() == inputs.len() => Some(inputs.clone()),
            some => some.into_iter().map(|it| inputs.get(it as usize).copied()).collect(),
        };
        let rows = tree.row_counts()?;
        let length = |Place { node, depth }| {
            Ok(LeafValue::One((depth + 1) as f64 + usual_length(rows[node]) - 1.0))
        };
        tree.add(&mut builder, &own.ok_or_else(tree::misfit)?, (0, round), length)?;
    }
    let offset = forest.attribute("offset_")?.number()?;
    let link = match usual_length(forest.attribute("max_samples_")?.number()?) {
        0.0 => Link::new().clamp(0.5, 0.5),
        usual => Link::new().times(-LN_2 / usual).exp(),
    };
    let (mut g, sums) = builder.finish()?;
    let margins = vec![g.per_round(sums[0])?];
    let output =
        link.times(-1.0).map([Unary::plus(-offset)]).output(&mut g, Vec::new(), margins)?;
    g.finish(vec![Output { task: Task::Anomaly, ..output }])
}

/// The mean length of a path in a tree that would isolate so many rows.
fn usual_length(rows: f64) -> f64 {
    match rows {
        ..=1.0 => 0.0,
        2.0 => 1.0,
        _ => 2.0 * (libm::log(rows - 1.0) + EULER) - 2.0 * (rows - 1.0) / rows,
    }
}
