//! Runs a program on a single row.

use std::ops::Range;

use scoredata_model::{Forest, NULL, TextList};

use super::instruction::{Action, Instruction, Program};
use super::scratch::{Shared, State};
use crate::engine::{Engine, EngineScratch};

/// A row at one of the forests that it reaches.
pub struct Visit<'a> {
    /// The forest's position among the [`Engines`](crate::Engines).
    pub position: usize,
    /// The lane of each of its slots.
    pub slots: &'a [f64],
    engine: &'a Engine,
    scratch: &'a mut EngineScratch,
}

impl<'a> Visit<'a> {
    /// The forest.
    pub fn forest(&self) -> &'a Forest {
        self.engine.forest()
    }

    /// Calls `visit` with each tree's position and that of the leaf reached, in no fixed order.
    pub fn find_leaves(self, visit: impl FnMut(usize, usize)) {
        self.engine.find_leaves(self.slots, self.scratch, visit);
    }
}

impl Program {
    /// Runs some instructions, and returns the row's verdicts.
    #[inline]
    pub(super) fn run_row<V: FnMut(Visit<'_>)>(
        &self,
        range: Range<usize>,
        (inputs, texts): (&[f64], &TextList),
        state: &mut State,
        shared: &mut Shared,
        visit: &mut V,
    ) -> u8 {
        if state.lanes.is_empty() {
            self.prepare(state);
        }
        if self.reads_inputs && range.start == 0 {
            state.lanes[..inputs.len()].copy_from_slice(inputs);
        }
        let mut verdict = 0;
        for instruction @ Instruction { action, operands, first, count } in
            &self.instructions[range]
        {
            let (lanes, first) = (&mut state.lanes[..], *first as usize);
            match action {
                Action::Each { one, params, places: [a, b, c], .. } => {
                    lanes[first] =
                        one(params, lanes[*a as usize], lanes[*b as usize], lanes[*c as usize]);
                }
                Action::Forest { engine, position } => {
                    let (earlier, sums) = lanes.split_at_mut(first);
                    let slots = if operands.is_empty() {
                        &inputs[..engine.forest().slot_count()]
                    } else {
                        shared.slots.clear();
                        shared.slots.extend(operands.iter().map(|&it| earlier[it as usize]));
                        &shared.slots
                    };
                    visit(Visit {
                        position: *position,
                        slots,
                        engine,
                        scratch: &mut shared.engine,
                    });
                    if *count > 0 {
                        engine.sum_row(slots, &mut shared.engine, &mut sums[..*count as usize]);
                    }
                }
                Action::Row { one, params, .. } => {
                    let (earlier, results) = lanes.split_at_mut(first);
                    one(params, earlier, operands, &mut results[..*count as usize]);
                }
                Action::Linear(linear) => {
                    lanes[first] = linear.of(operands.iter().map(|&it| lanes[it as usize]));
                }
                Action::Checks(bounds) => {
                    for bound in bounds.iter().filter(|it| it.fails(lanes[it.place as usize])) {
                        verdict |= bound.verdict;
                    }
                }
                _ => verdict |= self.run_rare(instruction, texts, state, shared, visit),
            }
        }
        verdict
    }

    #[inline(never)]
    fn run_rare<V: FnMut(Visit<'_>)>(
        &self,
        Instruction { action, operands, first, count }: &Instruction,
        texts: &TextList,
        State { lanes, memos, switches, .. }: &mut State,
        shared: &mut Shared,
        visit: &mut V,
    ) -> u8 {
        let (first, lane) = (*first as usize, |operand: usize| lanes[operands[operand] as usize]);
        lanes[first] = match action {
            Action::Intern => shared.intern(texts, lane(0)),
            Action::Text { kernel, params, types, memo: Some(memo) } => {
                shared.call((kernel, params), (&[lane(0)], types), Some(&mut memos[*memo]))
            }
            Action::Text { kernel, params, types, .. } => shared.call(
                (kernel, params),
                (&Vec::from_iter((0..types.len()).map(lane)), types),
                None,
            ),
            Action::Switch { branches, state } => {
                let (choice, parting) = (lane(0), &mut switches[*state]);
                parting.inputs.clear();
                parting.inputs.extend((1..operands.len()).map(lane));
                let results = &mut lanes[first..][..*count as usize];
                let Some(branch) = branches.get(choice as usize).filter(|_| choice >= 0.0) else {
                    results.fill(NULL);
                    return 0;
                };
                parting.branches.resize_with(branches.len(), State::default);
                let (state, all) =
                    (&mut parting.branches[choice as usize], 0..branch.instructions.len());
                let verdict = branch.run_row(all, (&parting.inputs, texts), state, shared, visit);
                let own = branch.results(1).iter().map(|&place| state.lanes[place as usize]);
                results.iter_mut().zip(own).for_each(|(result, lane)| *result = lane);
                return verdict;
            }
            _ => lane(0),
        };
        0
    }
}
