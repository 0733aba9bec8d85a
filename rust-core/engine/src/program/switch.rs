//! Runs a `Switch` node, such as one model per segment. It sorts a large block's rows by branch, so
//! that each branch gets enough rows at once for the sliced engine.

use scoredata_model::NULL;
use scoredata_model::kernels::Operand;

use super::instruction::Program;
use super::scratch::{Parting, State};

/// Runs a whole branch on so many rows of its inputs, and sets their verdicts.
type Run<'a> = dyn FnMut(&Program, usize, &[f64], &mut State, &mut [u8]) + 'a;

/// Fills the columns of `out`, and adds to the `verdicts`. The first operand chooses the branch.
pub(super) fn run(
    branches: &[Program],
    (rows, operands): (usize, &[Operand<'_>]),
    parting: &mut Parting,
    run: &mut Run<'_>,
    (out, verdicts): (&mut [f64], &mut [u8]),
) {
    let (starts, width) = (part(branches, rows, operands, parting), operands.len() - 1);
    let Parting { branches: states, columns, inputs, order, verdicts: own, .. } = parting;
    states.resize_with(branches.len(), State::default);
    for ((branch, state), ends) in branches.iter().zip(states).zip(starts.windows(2)) {
        std::mem::swap(&mut state.columns, columns);
        for first in (ends[0]..ends[1]).step_by(branch.block_rows) {
            let order = &order[first..ends[1].min(first + branch.block_rows)];
            own.clear();
            own.resize(order.len(), 0);
            run(branch, order.len(), &inputs[first * width..][..order.len() * width], state, own);
            for (&place, column) in branch.results(1).iter().zip(out.chunks_exact_mut(rows)) {
                let lanes = branch.result(place, order.len(), state);
                order.iter().zip(lanes).for_each(|(&row, &lane)| column[row as usize] = lane);
            }
            for (&row, &verdict) in order.iter().zip(&*own).filter(|(_, verdict)| **verdict != 0) {
                verdicts[row as usize] |= verdict;
            }
        }
        std::mem::swap(&mut state.columns, columns);
    }
    for column in out.chunks_exact_mut(rows) {
        order[starts[branches.len()]..].iter().for_each(|&row| column[row as usize] = NULL);
    }
}

/// Sorts the rows by branch, and lays out the inputs as the branches' blocks, each by column. Returns
/// where each branch's rows start, then those without a branch, and then the end.
fn part(
    branches: &[Program],
    rows: usize,
    operands: &[Operand<'_>],
    parting: &mut Parting,
) -> Vec<usize> {
    let Parting { inputs, order, places, .. } = parting;
    let (none, width) = (branches.len(), operands.len() - 1);
    let branch_of = |row| {
        let choice = operands[0].at(row);
        if choice >= 0.0 { (choice as usize).min(none) } else { none }
    };
    let mut starts = vec![0; none + 2];
    (0..rows).for_each(|row| starts[branch_of(row) + 1] += 1);
    (1..starts.len()).for_each(|branch| starts[branch] += starts[branch - 1]);
    let mut next = starts.clone();
    order.resize(rows, 0);
    for row in 0..rows {
        let next = &mut next[branch_of(row)];
        order[*next] = row as u32;
        *next += 1;
    }
    places.resize(rows, [0; 2]);
    let steps = branches.iter().map(Program::block_rows).chain([rows]);
    for (ends, step) in starts.windows(2).zip(steps) {
        for (block, first) in order[ends[0]..ends[1]].chunks(step).zip((ends[0]..).step_by(step)) {
            let lanes = block.iter().zip(first * width..);
            lanes.for_each(|(&row, lane)| places[row as usize] = [lane as u32, block.len() as u32]);
        }
    }
    // Reads each column once, in order. Gathering rows branch by branch would fetch it for each.
    inputs.resize(rows * width, 0.0);
    for (column, &operand) in operands[1..].iter().enumerate() {
        let mut put = |&[first, step]: &[u32; 2], lane| {
            inputs[first as usize + column * step as usize] = lane
        };
        match operand {
            Operand::Column(lanes) => {
                places.iter().zip(lanes).for_each(|(it, &lane)| put(it, lane))
            }
            Operand::Constant(lane) => places.iter().for_each(|place| put(place, lane)),
        }
    }
    starts
}
