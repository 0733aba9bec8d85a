//! Removes the nodes, sums of forests and results of branches that no output or check needs.

use std::iter::repeat_n;
use std::sync::Arc;

use crate::build::UNSET;
use crate::error::Result;
use crate::graph::{Op, Subgraph};

pub(super) fn prune(part: Subgraph) -> Result<Subgraph> {
    let keeps = |op: &Op| matches!(op, Op::Require(_));
    let marks = part.graph.needs(&part.results, &keeps);
    part.rewritten(&mut |g, node, operands| {
        if !node.is_needed(&marks, &keeps) {
            return Ok(Vec::new());
        }
        let wanted = &marks[node.first as usize..][..node.count as usize];
        match node.op {
            Op::Forest(mut forest) => {
                let count = forest.sums().len();
                let start = wanted[..count].iter().position(|&it| it).unwrap_or(0);
                let end = wanted[..count].iter().rposition(|&it| it).map_or(count, |it| it + 1);
                if end - start < count {
                    Arc::make_mut(&mut forest).keep_sums(start..end);
                }
                let mut results = g.push(Op::Forest(forest), operands)?;
                results.splice(end - start..end - start, repeat_n(UNSET, count - end));
                Ok(repeat_n(UNSET, start).chain(results).collect())
            }
            Op::Switch(branches) => {
                let pruned = |Subgraph { graph, results }| {
                    let kept = results.into_iter().zip(wanted).filter(|it| *it.1).map(|it| it.0);
                    prune(Subgraph { graph, results: kept.collect() })
                };
                let branches = Arc::unwrap_or_clone(branches).into_iter().map(pruned);
                let switch = Op::Switch(Arc::new(branches.collect::<Result<_>>()?));
                let mut results = g.push(switch, operands)?.into_iter();
                let result = |&is_wanted: &bool| is_wanted.then(|| results.next()).flatten();
                Ok(wanted.iter().map(result).map(|it| it.unwrap_or(UNSET)).collect())
            }
            op => g.push(op, operands),
        }
    })
}
