//! A graph, compiled to instructions over a few reusable columns.
//!
//! A program holds only what its [`Request`] needs, in *stages*. The first stage makes the checks,
//! and each later one runs only when its values are asked for. A block goes through an instruction
//! at a time; a single row takes a way of its own, on which every operand is a lane of one array.

mod block;
mod compile;
mod instruction;
mod row;
mod scratch;
mod switch;

use scoredata_model::TextList;

pub use self::compile::Request;
pub use self::instruction::{Place, Program};
pub use self::row::Visit;
pub use self::scratch::Scratch;

/// Some encoded rows.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<'a> {
    /// Their number, which is at least 1.
    pub rows: usize,
    /// One column for each input, end to end.
    pub lanes: &'a [f64],
    /// What the lanes of the inputs of text stand for.
    pub texts: &'a TextList,
}

impl Program {
    /// Starts on some rows, and makes the checks. Returns, for each row, the bitwise or of the
    /// verdicts of the checks that it fails; or nothing, if the program has no checks.
    #[inline]
    pub fn start<'a>(&self, inputs: Inputs<'_>, scratch: &'a mut Scratch) -> &'a [u8] {
        assert_eq!(inputs.lanes.len(), inputs.rows * self.inputs, "the rows' length");
        scratch.shared.bound_texts();
        scratch.stages_done = 0;
        if !self.has_checks {
            return &[];
        }
        scratch.verdicts.clear();
        scratch.verdicts.resize(inputs.rows, 0);
        self.advance(0, inputs, scratch);
        &scratch.verdicts
    }

    /// Computes the values of a stage, and of those before it, for the rows that were last started.
    #[inline]
    pub fn advance(&self, stage: usize, inputs: Inputs<'_>, scratch: &mut Scratch) {
        let Scratch { state, shared, verdicts, stages_done } = scratch;
        if *stages_done > stage {
            return;
        }
        let range = self.starts[*stages_done]..self.starts[stage + 1];
        *stages_done = stage + 1;
        let Inputs { rows, lanes, texts } = inputs;
        if rows == 1 {
            let verdict = self.run_row(range, (lanes, texts), state, shared, &mut |_| {});
            verdicts.iter_mut().take(1).for_each(|all| *all |= verdict);
        } else {
            self.run_block(range, (rows, lanes, texts), state, shared, verdicts);
        }
    }

    /// The lanes of a value that has been computed for so many rows.
    #[inline]
    pub fn column<'a>(&self, place: Place, rows: usize, scratch: &'a Scratch) -> &'a [f64] {
        self.result(place, rows, &scratch.state)
    }

    /// Runs one row through the whole program, and shows `visit` each forest that the row reaches.
    pub fn trace(&self, row: Inputs<'_>, scratch: &mut Scratch, mut visit: impl FnMut(Visit<'_>)) {
        assert_eq!((row.rows, row.lanes.len()), (1, self.inputs), "the row's length");
        scratch.shared.bound_texts();
        let (all, row) = (0..self.instructions.len(), (row.lanes, row.texts));
        self.run_row(all, row, &mut scratch.state, &mut scratch.shared, &mut visit);
    }
}
