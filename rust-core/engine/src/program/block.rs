//! Runs a program on a block of rows, one column at a time.

use std::ops::Range;

use scoredata_model::kernels::Operand;
use scoredata_model::{Linear, Precision, TextList};

use super::instruction::{Action, Bound, Instruction, Place, Program};
use super::scratch::{Shared, State};
use super::switch;

/// All columns but an instruction's results.
struct Columns<'a> {
    program: &'a Program,
    rows: usize,
    inputs: &'a [f64],
    /// The working columns below the results, and those above them.
    sides: [&'a [f64]; 2],
    /// The position of the first of those above.
    above: usize,
}

impl<'a> Columns<'a> {
    #[inline]
    fn get(&self, place: Place) -> Operand<'a> {
        let (place, program) = (place as usize, self.program);
        let (all, position) = match place.checked_sub(program.base()) {
            None if place < program.inputs => (self.inputs, place),
            None => return Operand::Constant(program.constants[place - program.inputs]),
            Some(column) if column < self.above => (self.sides[0], column),
            Some(column) => (self.sides[1], column - self.above),
        };
        Operand::Column(&all[position * self.rows..][..self.rows])
    }

    fn all(&self, places: &[Place]) -> Vec<Operand<'a>> {
        places.iter().map(|&place| self.get(place)).collect()
    }
}

impl Program {
    /// Runs some instructions on more than one row, and adds to the rows' `verdicts`.
    pub(super) fn run_block(
        &self,
        range: Range<usize>,
        (rows, inputs, texts): (usize, &[f64], &TextList),
        state: &mut State,
        shared: &mut Shared,
        verdicts: &mut [u8],
    ) {
        if state.lanes.is_empty() {
            self.prepare(state);
        }
        if state.columns.len() < self.columns * rows {
            state.columns.resize(self.columns * rows, 0.0);
        }
        for Instruction { action, operands, first, count } in &self.instructions[range] {
            let (first, count) = (*first as usize - self.base(), *count as usize);
            let (below, rest) = state.columns.split_at_mut(first * rows);
            let (out, above) = rest.split_at_mut(count * rows);
            let columns = Columns {
                program: self,
                rows,
                inputs,
                sides: [below, above],
                above: first + count,
            };
            let operand = |at: usize| columns.get(operands[at]);
            match action {
                Action::Each { many, params, places, .. } => {
                    many(params, &places.map(|place| columns.get(place)), rows, out);
                }
                Action::Row { many, params, .. } => many(params, &columns.all(operands), rows, out),
                Action::Linear(linear) => weigh(linear, (0..operands.len()).map(operand), out),
                Action::Checks(bounds) => {
                    bounds
                        .iter()
                        .for_each(|bound| check(bound, columns.get(bound.place), verdicts));
                }
                Action::Forest { .. } if count == 0 => {}
                Action::Forest { engine, .. } if operands.is_empty() => {
                    engine.sum_rows(
                        &inputs[..engine.forest().slot_count() * rows],
                        &mut shared.engine,
                        out,
                    );
                }
                Action::Forest { engine, .. } => {
                    if shared.slots.len() < operands.len() * rows {
                        shared.slots.resize(operands.len() * rows, 0.0);
                    }
                    let slots = &mut shared.slots[..operands.len() * rows];
                    slots
                        .chunks_exact_mut(rows)
                        .enumerate()
                        .for_each(|(at, slot)| copy(operand(at), slot));
                    engine.sum_rows(slots, &mut shared.engine, out);
                }
                Action::Copy => copy(operand(0), out),
                Action::Intern => {
                    copy(operand(0), out);
                    out.iter_mut().for_each(|lane| *lane = shared.intern(texts, *lane));
                }
                Action::Text { kernel, params, types, .. } if operands.is_empty() => {
                    out.fill(shared.call((kernel, params), (&[], types), None));
                }
                Action::Text { kernel, params, types, memo } => {
                    let (operands, mut lanes) = (columns.all(operands), vec![0.0; types.len()]);
                    for (row, out) in out.iter_mut().enumerate() {
                        lanes.iter_mut().zip(&operands).for_each(|(lane, it)| *lane = it.at(row));
                        let memo = memo.map(|memo| &mut state.memos[memo]);
                        *out = shared.call((kernel, params), (&lanes, types), memo);
                    }
                }
                Action::Switch { branches, state: position } => {
                    let (operands, parting) =
                        (columns.all(operands), &mut state.switches[*position]);
                    let run = &mut |branch: &Self,
                                    rows,
                                    inputs: &[f64],
                                    state: &mut State,
                                    verdicts: &mut [u8]| {
                        let all = 0..branch.instructions.len();
                        match rows {
                            1 => {
                                verdicts[0] =
                                    branch.run_row(all, (inputs, texts), state, shared, &mut |_| {})
                            }
                            _ => branch.run_block(
                                all,
                                (rows, inputs, texts),
                                state,
                                shared,
                                verdicts,
                            ),
                        }
                    };
                    switch::run(branches, (rows, &operands), parting, run, (out, verdicts));
                }
            }
        }
    }
}

fn copy(from: Operand<'_>, out: &mut [f64]) {
    match from {
        Operand::Column(lanes) => out.copy_from_slice(lanes),
        Operand::Constant(lane) => out.fill(lane),
    }
}

fn check(bound: &Bound, operand: Operand<'_>, verdicts: &mut [u8]) {
    if let Operand::Column(lanes) = operand
        && !lanes.iter().fold(false, |any, &x| any | bound.fails(x))
    {
        return;
    }
    let failing = verdicts.iter_mut().enumerate().filter(|(row, _)| bound.fails(operand.at(*row)));
    failing.for_each(|(_, verdict)| *verdict |= bound.verdict);
}

/// Adds each term to all rows before the next, in the order of [`Linear::of`].
fn weigh<'a>(linear: &Linear, operands: impl Iterator<Item = Operand<'a>>, totals: &mut [f64]) {
    #[inline(always)]
    fn add(totals: &mut [f64], operand: Operand<'_>, next: impl Fn(f64, f64) -> f64) {
        let add = |total: &mut f64, x: f64| *total = next(*total, x);
        match operand {
            Operand::Column(lanes) => totals.iter_mut().zip(lanes).for_each(|(it, &x)| add(it, x)),
            Operand::Constant(x) => totals.iter_mut().for_each(|total| add(total, x)),
        }
    }
    totals.fill(-0.0);
    let terms = operands.zip(linear.weights.iter().copied());
    for (operand, weight) in terms.chain([(Operand::Constant(linear.constant), 1.0)]) {
        match linear.precision {
            _ if linear.is_fused => add(totals, operand, |total, x| x.mul_add(weight, total)),
            Precision::Double => add(totals, operand, |total, x| total + x * weight),
            Precision::Single => {
                add(totals, operand, |total, x| Precision::Single.round(total + x * weight))
            }
        }
    }
}
