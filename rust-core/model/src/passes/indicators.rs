//! Replaces the one-hot terms of one category in a linear function by one table lookup. At most one
//! of those terms is not zero, so the sum is exactly the same.

use crate::build::Builder;
use crate::error::Result;
use crate::graph::{Graph, Linear, Op, Val};
use crate::kernels::{INDICATOR, Unary};
use crate::lane::Type;

/// A table may have this many entries for each term that it replaces.
const MOST_ENTRIES_A_TERM: usize = 64;

/// Adds the function, and returns its value.
pub(super) fn merge(g: &mut Builder, linear: &Linear, operands: &[Val]) -> Result<Val> {
    let term = |(&value, &weight): (&Val, &f64)| {
        (value, weight, indicator(&g.graph, value).filter(|_| weight.is_finite()))
    };
    let terms: Vec<_> = operands.iter().zip(&linear.weights).map(term).collect();
    let mut merged = Vec::new();
    for run in terms.chunk_by(|a, b| a.2.zip(b.2).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.1)) {
        match *run {
            [_, .., (_, _, Some((code, last)))] if last < MOST_ENTRIES_A_TERM * run.len() => {
                // What the terms add up to where every indicator is 0 has a sign.
                let zero = run.iter().fold(-0.0, |total, term| total + 0.0 * term.1);
                let mut weights = vec![zero; last + 1];
                for (_, weight, found) in run {
                    found.inspect(|&(_, level)| weights[level] += weight);
                }
                let table = g.apply(code, Unary::take(weights, zero, zero))?;
                let means = run.iter().map(|term| Some(g.graph.mean(term.0)? * term.1));
                means.sum::<Option<f64>>().into_iter().for_each(|it| g.note_mean(table, it));
                merged.push((table, 1.0));
            }
            _ => merged.extend(run.iter().map(|term| (term.0, term.1))),
        }
    }
    let (operands, weights): (Vec<_>, _) = merged.into_iter().unzip();
    g.weigh(Linear { weights, ..*linear }, &operands)
}

/// The category and the level at which a value is 1, if it is 0 everywhere else.
fn indicator(graph: &Graph, value: Val) -> Option<(Val, usize)> {
    let node = graph.node_of(value);
    let (Op::Call(kernel, _), &[code, level, missing]) = (&node.op, &*node.operands) else {
        return None;
    };
    let level = graph.constant(level).filter(|&it| it as usize as f64 == it)?;
    let is_plain = *kernel == &INDICATOR && graph.constant(missing).map(f64::to_bits) == Some(0);
    (is_plain && matches!(graph.type_of(code), Type::Code(_))).then_some((code, level as usize))
}
