//! Merges forests that do not depend on each other into one, so that a row's bins are computed only
//! once. It also numbers the slots so that the engines can read the inputs without copying them.

use std::sync::Arc;

use foldhash::HashMap;

use crate::build::{Builder, Renaming};
use crate::error::Result;
use crate::forest::{Forest, SlotKind};
use crate::graph::{Node, Op, Subgraph, Val};
use crate::lane::NULL;

/// The forests must be folded, so that nothing reads their number of rounds.
pub(super) fn merge(part: Subgraph) -> Result<Subgraph> {
    let ((mut g, inputs), depths) = (part.builder()?, part.graph.depths());
    let mut renaming = Renaming::new(&part.graph, &inputs)?;
    let mut nodes = part.graph.nodes;
    // The forests of each depth come after all else of that depth, and so after all that they read.
    let place = |it: &Node| {
        (it.operands.iter().map(|it| depths[it.index()]).max().unwrap_or(0), it.op.is_forest())
    };
    nodes.sort_by_cached_key(place);
    let mut nodes = nodes.into_iter().peekable();
    while let Some(node) = nodes.next() {
        let (own, results, mut operands) =
            (place(&node), node.results(), renaming.all(&node.operands));
        match node.op {
            Op::Input(_) => {}
            Op::Forest(forest) => {
                let mut forest = Arc::unwrap_or_clone(forest);
                let mut sums: Vec<Val> = results.take(forest.sums().len()).collect();
                while let Some(next) = nodes.next_if(|next| place(next) == own) {
                    operands.extend(renaming.all(&next.operands));
                    sums.extend(next.results().take(next.count as usize - 1));
                    if let Op::Forest(other) = next.op {
                        forest.append(Arc::unwrap_or_clone(other));
                    }
                }
                let operands = arrange(&mut g, &mut forest, &operands)?;
                renaming.set(sums.into_iter(), g.push(Op::Forest(Arc::new(forest)), &operands)?);
            }
            op => renaming.set(results, g.push(op, &operands)?),
        }
    }
    renaming.carry_all(&part.graph.means, &mut g);
    Ok(g.into_subgraph(renaming.all(&part.results)))
}

/// Gives a forest one slot for each value that it reads, and returns its new operands. If those are
/// all inputs, each slot is its input's position.
fn arrange(g: &mut Builder, forest: &mut Forest, operands: &[Val]) -> Result<Vec<Val>> {
    let old: Vec<(Val, SlotKind)> = operands.iter().copied().zip(forest.slots.clone()).collect();
    let mut read: Vec<_> = old.iter().copied().filter(|it| it.1 != SlotKind::Unread).collect();
    read.sort_by_key(|&(value, kind)| {
        (value, if let SlotKind::Level { count } = kind { count + 1 } else { 0 })
    });
    read.dedup();
    let positions: Option<Vec<usize>> = read.iter().map(|it| g.graph.input(it.0)).collect();
    let positions = positions.filter(|all| all.is_sorted_by(|low, high| low < high));
    let positions = positions.unwrap_or_else(|| (0..read.len()).collect());
    // The engines need at least one slot.
    let mut slots =
        vec![(g.constant(NULL)?, SlotKind::Unread); positions.last().map_or(1, |it| it + 1)];
    read.iter().zip(&positions).for_each(|(&slot, &position)| slots[position] = slot);
    let places: HashMap<_, _> = read.into_iter().zip(positions).collect();
    forest.move_slots(|slot| places[&old[slot]]);
    let operands;
    (operands, forest.slots) = slots.into_iter().unzip();
    Ok(operands)
}
