//! The isolation forest. Its score is `decision_function`, which is negative for an outlier, and
//! its margin is the mean length of a path.

use std::f64::consts::LN_2;

use super::fitted::Release;
use super::inputs::Inputs;
use super::tree::{self, Place, Tree};
use crate::pickle::Object;
use scoredata_model::error::{Error, Result};
use scoredata_model::{LeafValue, Model, Output, Precision, Step, Task};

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
        0.0 => vec![Step::Clamp(0.5, 0.5)],
        usual => vec![Step::Multiply(vec![-LN_2 / usual]), Step::Exp],
    };
    builder.finish(Output {
        task: Task::Anomaly,
        margin: vec![Step::DivideByRounds],
        link: [link, vec![Step::Multiply(vec![-1.0]), Step::Add(vec![-offset])]].concat(),
        ..Output::regression()
    })
}

/// The mean length of a path in a tree that would isolate so many rows.
fn usual_length(rows: f64) -> f64 {
    match rows {
        ..=1.0 => 0.0,
        2.0 => 1.0,
        _ => 2.0 * (libm::log(rows - 1.0) + EULER) - 2.0 * (rows - 1.0) / rows,
    }
}
