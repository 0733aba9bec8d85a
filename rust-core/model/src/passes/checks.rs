//! Moves checks towards the inputs. For example, a check that a scaled value is finite becomes a
//! check on the range of the raw value. Checks on the same value are then merged.

use foldhash::HashMap;

use super::levels::Spreads;
use crate::error::Result;
use crate::graph::{Check, Concern, Gap, Graph, Op, Subgraph, Val};
use crate::kernels::Shape;
use crate::lane::{NULL, last_where};

/// Adds to `refusing` the inputs in which NULL fails a check, each with that check's rule. A check
/// with [`Gap::Optional`] leaves the failure to the input.
pub(super) fn fold(part: Subgraph, refusing: &mut Vec<(usize, Gap)>) -> Result<Subgraph> {
    let (mut g, inputs) = part.builder()?;
    let (mut spreads, mut places) = (Spreads::default(), HashMap::<Val, usize>::default());
    let mut kept = Vec::<(Val, Check)>::new();
    let renaming = g.import_graph(part.graph, &inputs, &mut |g, node, operands| {
        let check = match node.op {
            Op::Require(check) if check.gap != Gap::Dropped => check,
            op => return g.push(op, operands),
        };
        let is_usual = check.concern == Concern::Invalid && check.message.is_none();
        let whole = g.graph.chain(operands[0], |_| true);
        let input = g.graph.input(whole.root).filter(|_| is_usual && check.fails(whole.of(NULL)));
        refusing.extend(input.map(|input| (input, check.gap)));
        let (value, check) = moved(&g.graph, operands[0], check, &mut spreads);
        match places.get(&value).filter(|_| is_usual) {
            _ if (check.range, check.gap) == (Check::ANY, Gap::Taken) => {}
            Some(&place) => tighten(&mut kept[place].1, check),
            None => {
                places.extend(is_usual.then_some((value, kept.len())));
                kept.push((value, check));
            }
        }
        Ok(Vec::new())
    })?;
    kept.into_iter().try_for_each(|(value, check)| g.require(value, check))?;
    Ok(g.into_subgraph(renaming.all(&part.results)))
}

fn moved(graph: &Graph, value: Val, check: Check, spreads: &mut Spreads) -> (Val, Check) {
    let (root, range, missing) = match spreads.of(graph, value) {
        Some(spread) if spread.numbers().any(|it| check.fails(it)) => return (value, check),
        Some(spread) => (spread.root, Check::ANY, spread.missing),
        None => {
            let (curve, [low, high]) = (graph.chain(value, Shape::keeps_order), check.range);
            let last =
                |holds: &dyn Fn(f64) -> bool| last_where(f64::NEG_INFINITY, |x| holds(curve.of(x)));
            let range = match curve.is_identity() {
                true => check.range,
                false => match [last(&|x| x < low), last(&|x| x <= high)] {
                    [below, last] if below == f64::INFINITY || last.is_nan() => [1.0, 0.0],
                    [below, last] if below.is_nan() => [f64::NEG_INFINITY, last],
                    [below, last] => [below.next_up(), last],
                },
            };
            (curve.root, range, curve.of(NULL))
        }
    };
    let gap = match check.gap {
        _ if !check.fails(missing) => Gap::Taken,
        Gap::Optional if graph.input(root).is_some() => Gap::Taken,
        _ => Gap::Refused,
    };
    (root, Check { range, gap, ..check })
}

fn tighten(kept: &mut Check, more: Check) {
    kept.range = [kept.range[0].max(more.range[0]), kept.range[1].min(more.range[1])];
    if more.gap > kept.gap {
        (kept.gap, kept.step) = (more.gap, more.step);
    }
}
