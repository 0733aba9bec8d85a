//! Evaluates a graph for one row in the simplest way. This defines the correct result, which the
//! optimization passes and the engines must reproduce exactly.

use super::{Check, Graph, Op, Val};
use crate::lane::NULL;
use crate::texts::TextTable;

/// The most inputs that a failure names.
const MOST_NAMED: usize = 5;

/// A check that a row fails.
#[derive(Clone, Debug)]
pub struct Failure<'a> {
    /// The check.
    pub check: &'a Check,
    /// The lane that it was given.
    pub lane: f64,
    /// Some of the inputs that the lane is computed from.
    pub inputs: Vec<usize>,
}

impl Graph {
    /// The lanes of the `wanted` values for one row, and the first of the checks that count which
    /// the row fails. The lane of a text input is its number in `texts`.
    pub fn evaluate(
        &self,
        inputs: &[f64],
        texts: &mut TextTable,
        wanted: &[Val],
        counts: &dyn Fn(&Check) -> bool,
    ) -> (Vec<f64>, Option<Failure<'_>>) {
        let keeps = |op: &Op| matches!(op, Op::Require(check) if counts(check));
        let (marks, mut lanes) = (self.needs(wanted, &keeps), vec![NULL; self.values.len()]);
        let mut failure = None;
        for node in self.nodes.iter().filter(|node| node.is_needed(&marks, &keeps)) {
            let operands: Vec<f64> = node.operands.iter().map(|it| lanes[it.index()]).collect();
            let out = &mut lanes[node.first as usize..][..node.count as usize];
            match &node.op {
                Op::Input(position) => out[0] = inputs[*position],
                Op::Const(lane, _) => out[0] = *lane,
                Op::Call(kernel, params) => {
                    let types = self.types_of(&node.operands);
                    kernel.evaluate(params, (&operands, &types), texts, out);
                }
                Op::Require(check) if failure.is_none() && check.fails(operands[0]) => {
                    let inputs = self.inputs_behind(&node.operands, MOST_NAMED);
                    failure = Some(Failure { check, lane: operands[0], inputs });
                }
                Op::Require(_) => {}
                Op::Linear(linear) => out[0] = linear.of(operands.into_iter()),
                Op::Forest(forest) => {
                    out.iter_mut().zip(forest.sums()).for_each(|(total, sum)| *total = sum.start);
                    for tree in forest.trees() {
                        forest.add_leaf(tree, forest.find_leaf(tree, &operands), &operands, out);
                    }
                    out[forest.sums().len()] = forest.rounds.count.max(1) as f64;
                }
                Op::Switch(branches) => {
                    let chosen = branches.get(operands[0] as usize).filter(|_| operands[0] >= 0.0);
                    let Some(branch) = chosen else { continue };
                    let is_wanted = node.results().any(|result| marks[result.index()]);
                    let wanted = if is_wanted { &branch.results[..] } else { &[] };
                    let (results, own) =
                        branch.graph.evaluate(&operands[1..], texts, wanted, counts);
                    out[..results.len()].copy_from_slice(&results);
                    failure = failure.or(own.map(|own| {
                        let given = own.inputs.iter().map(|input| node.operands[1 + input]);
                        Failure {
                            inputs: self.inputs_behind(&Vec::from_iter(given), MOST_NAMED),
                            ..own
                        }
                    }));
                }
            }
        }
        (wanted.iter().map(|value| lanes[value.index()]).collect(), failure)
    }
}
