//! What each value of a graph depends on, and whether the file holds its mean.

use super::link::Link;
use crate::model::kernels::{COALESCE, Shape};
use crate::model::{Graph, Node, Op, Source, Val};

#[derive(Clone, Copy, Debug)]
pub(super) struct Fact {
    pub source: Source,
    /// Its mean in training, as the file holds it or as it follows from those of its terms.
    pub mean: Option<f64>,
    /// Whether it is a forest or a weighted sum of several columns, or comes from such by sums and
    /// links. Its columns then differ in what they add, and must not share it equally.
    pub is_model: bool,
    /// Whether any weighted sum of several columns lies on its way.
    pub follows_model: bool,
}

/// The weight of each operand and the constant, if a node is such a sum but for its rounding.
pub(super) fn as_sum(graph: &Graph, node: &Node) -> Option<(Vec<(Val, f64)>, f64)> {
    let terms = |weights: &[f64]| {
        let all = node.operands.iter().copied().zip(weights.iter().copied());
        all.filter(|term| term.1 != 0.0).collect()
    };
    match (&node.op, graph.shape(node)) {
        (Op::Const(lane, _), _) => Some((Vec::new(), *lane)),
        (Op::Linear(linear), _) => Some((terms(&linear.weights), linear.constant)),
        (_, Shape::Affine { scales, shift }) => Some((terms(&scales), shift)),
        (_, Shape::Rounding) => Some((terms(&[1.0]), 0.0)),
        _ => None,
    }
}

/// Whether a node fills the gaps of its first operand.
pub(super) fn fills_gaps(node: &Node) -> bool {
    matches!(node.op, Op::Call(kernel, _) if kernel == &COALESCE)
}

/// The facts of each value, given the source of each input.
pub(super) fn facts(graph: &Graph, inputs: &[Source]) -> Vec<Fact> {
    let mut all = Vec::<Fact>::with_capacity(graph.value_count());
    for node in graph.nodes() {
        let operands = || node.operands.iter().map(|it| all[it.index()]);
        let source = match node.op {
            Op::Input(position) => inputs[position],
            Op::Forest(_) | Op::Switch(_) => Source::Estimator,
            _ => operands().fold(Source::Nothing, |source, it| source.with(it.source)),
        };
        let sum = as_sum(graph, node);
        let mean = match &sum {
            Some((terms, shift)) => (terms.iter())
                .try_fold(*shift, |sum, (it, weight)| Some(sum + all[it.index()].mean? * weight)),
            // Gaps that are filled with the mean leave it as it is.
            None if fills_gaps(node) => all[node.operands[0].index()]
                .mean
                .filter(|&it| graph.constant(node.operands[1]) == Some(it)),
            None => None,
        };
        let passes_on = sum.is_some() || Link::of(graph, node, 0).is_some();
        let is_model = source == Source::Estimator
            || matches!(node.op, Op::Linear(_)) && source == Source::Columns
            || passes_on && operands().any(|it| it.is_model);
        let follows_model = is_model || operands().any(|it| it.follows_model);
        let fact = |it| Fact { source, mean: graph.mean(it).or(mean), is_model, follows_model };
        all.extend(node.results().map(fact));
    }
    all
}
