//! The optimization passes. Each copies the graph into a new builder. None changes any result,
//! which property tests check against the unoptimized graph.

mod checks;
mod indicators;
mod levels;
mod merge;
mod prune;
mod splits;

use std::sync::Arc;

use self::levels::Spreads;
use crate::error::Result;
use crate::graph::{Gap, Op, Subgraph};
use crate::model::Model;
use crate::output::Output;

const NO_NULL: &str = "the pipeline raises an error for a missing value there";

/// A change to a model that changes no answer.
pub type Pass = fn(Model) -> Result<Model>;

/// The passes, in their order. The branches of a switch go through all when it is folded.
pub const PASSES: [(&str, Pass); 5] = [
    ("prune", Model::pruned),
    ("checks", Model::with_checks_folded),
    ("fold", |model| model.after(fold)),
    ("prune again", Model::pruned),
    ("merge", |model| model.after(merge::merge)),
];

impl Model {
    /// The model, optimized for the engines. Call this last, because it moves the thresholds, from
    /// which readers infer facts about training.
    pub fn optimized(self) -> Result<Self> {
        let model =
            self.amended(|g, all| all.iter_mut().try_for_each(|it| g.complete_margins(it)))?;
        PASSES.iter().try_fold(model, |model, (_, pass)| pass(model))
    }

    /// The model without what its outputs and checks do not need.
    pub(crate) fn pruned(self) -> Result<Self> {
        self.after(prune::prune)
    }

    /// The model with its checks moved as close to the inputs as possible. If NULL in a feature
    /// would fail a check, the feature itself is marked as refusing NULL.
    pub(crate) fn with_checks_folded(self) -> Result<Self> {
        let mut refusing = Vec::new();
        let mut model = self.after(|part| checks::fold(part, &mut refusing))?;
        for (input, gap) in refusing {
            if let Some(feature) = model.schema.features.get_mut(input) {
                feature.refuses_null.get_or_insert(NO_NULL);
                feature.needs_value |= gap == Gap::Refused;
            }
        }
        Ok(model)
    }

    fn after(mut self, pass: impl FnOnce(Subgraph) -> Result<Subgraph>) -> Result<Self> {
        let results = self.outputs.iter_mut().flat_map(Output::all_mut).map(|it| *it).collect();
        let Subgraph { graph, results } = pass(Subgraph { graph: self.graph, results })?;
        let values = self.outputs.iter_mut().flat_map(Output::all_mut);
        values.zip(results).for_each(|(value, new)| *value = new);
        Ok(Self { graph, ..self })
    }
}

fn optimized(branch: Subgraph) -> Result<Subgraph> {
    merge::merge(prune::prune(fold(checks::fold(branch, &mut Vec::new())?)?)?)
}

/// Folds into each forest and linear function what leads to it, and optimizes each branch.
fn fold(part: Subgraph) -> Result<Subgraph> {
    let (mut spreads, mut room) = (Spreads::default(), splits::ROOM);
    part.rewritten(&mut |g, node, operands| match node.op {
        Op::Forest(it) => {
            splits::fold(g, Arc::unwrap_or_clone(it), operands, &mut spreads, &mut room)
        }
        Op::Linear(linear) => Ok(vec![indicators::merge(g, &linear, operands)?]),
        Op::Switch(branches) => {
            let branches = Arc::unwrap_or_clone(branches).into_iter().map(optimized);
            g.push(Op::Switch(Arc::new(branches.collect::<Result<_>>()?)), operands)
        }
        op => g.push(op, operands),
    })
}
