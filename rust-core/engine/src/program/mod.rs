//! A graph, compiled to a list of instructions that work on a few reusable columns.
//!
//! A program computes only what its [`Request`] needs, and is divided into *stages*. The first
//! stage checks the rows. Each later stage runs only when its values are requested.
//!
//! For a block of rows, each instruction runs on all rows before the next one starts. A single row
//! has its own code path, in which all operands are elements of one array.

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

/// A block of rows whose values have been converted to numbers.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<'a> {
    /// Their number, which is at least 1.
    pub rows: usize,
    /// One column for each input, end to end.
    pub lanes: &'a [f64],
    /// The strings that the values of text inputs refer to.
    pub texts: &'a TextList,
}

impl Program {
    /// Starts on a block of rows, and checks them. For each row, returns the bitwise OR of the
    /// flags of the checks that it fails. Returns an empty slice if the program has no checks.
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

    /// The column of a value that has been computed for `rows` rows.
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
