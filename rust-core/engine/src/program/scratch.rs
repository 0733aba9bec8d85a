//! The working memory that one thread needs to run a program.

use scoredata_model::kernels::{Kernel, Params};
use scoredata_model::{NULL, TextList, TextTable, Type};

use super::instruction::{Place, Program};
use crate::engine::EngineScratch;

/// The table of strings is cleared once it takes more bytes than this.
const MOST_TEXT_BYTES: usize = 4 << 20;
/// Marks a result that has not been cached yet. No kernel returns this NaN.
const UNKNOWN: u64 = u64::MAX;

/// The working memory of one thread. Use it only with the program that it was first used with.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) state: State,
    pub(super) shared: Shared,
    pub(super) verdicts: Vec<u8>,
    pub(super) stages_done: usize,
}

/// What one program keeps.
#[derive(Debug, Default)]
pub(super) struct State {
    /// The lane of each place, for a single row.
    pub lanes: Vec<f64>,
    /// The working columns of a block.
    pub columns: Vec<f64>,
    pub memos: Vec<Memo>,
    pub switches: Vec<Parting>,
}

/// What a switch keeps.
#[derive(Debug, Default)]
pub(super) struct Parting {
    pub branches: Vec<State>,
    /// The working columns, which the branches use in turn.
    pub columns: Vec<f64>,
    /// The branches' inputs.
    pub inputs: Vec<f64>,
    /// The rows in the order of their branches.
    pub order: Vec<u32>,
    /// For each row, the place of its first lane in `inputs`, and the step to the next.
    pub places: Vec<[u32; 2]>,
    pub verdicts: Vec<u8>,
}

/// What a program shares with those of its branches.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub engine: EngineScratch,
    /// The slots of a forest that does not read the inputs where they lie.
    pub slots: Vec<f64>,
    texts: TextTable,
    /// How often the table has started anew.
    generation: usize,
}

/// A text kernel's result for each lane of the table, or for each code.
#[derive(Debug, Default)]
pub(super) struct Memo {
    generation: usize,
    results: Vec<u64>,
}

impl Shared {
    /// Call this only between blocks, when no value refers to a string in the table.
    #[inline]
    pub fn bound_texts(&mut self) {
        if self.texts.bytes() > MOST_TEXT_BYTES {
            (self.texts, self.generation) = (TextTable::default(), self.generation + 1);
        }
    }

    /// The table's lane for that of an input.
    pub fn intern(&mut self, given: &TextList, lane: f64) -> f64 {
        given.get(lane).map_or(NULL, |text| self.texts.lane(text))
    }

    /// The result of a text kernel for one row.
    #[inline]
    pub fn call(
        &mut self,
        (kernel, params): (&Kernel, &Params),
        operands: (&[f64], &[Type]),
        memo: Option<&mut Memo>,
    ) -> f64 {
        let mut compute = || {
            let mut result = [0.0];
            kernel.evaluate(params, operands, &mut self.texts, &mut result);
            result[0]
        };
        let Some(memo) = memo.filter(|_| !operands.0[0].is_nan()) else { return compute() };
        if memo.generation != self.generation {
            *memo = Memo { generation: self.generation, results: Vec::new() };
        }
        let text = operands.0[0] as usize;
        if memo.results.len() <= text {
            memo.results.resize(text + 1, UNKNOWN);
        }
        if memo.results[text] == UNKNOWN {
            memo.results[text] = compute().to_bits();
        }
        f64::from_bits(memo.results[text])
    }
}

impl Program {
    /// Sizes a state at its first use.
    #[cold]
    pub(super) fn prepare(&self, state: &mut State) {
        state.lanes =
            [&vec![0.0; self.inputs][..], &self.constants, &vec![0.0; self.columns + 1]].concat();
        state.memos.resize_with(self.memos, Memo::default);
        state.switches.resize_with(self.switches, Parting::default);
    }

    /// The lanes of a working column.
    #[inline]
    pub(super) fn result<'a>(&self, place: Place, rows: usize, state: &'a State) -> &'a [f64] {
        match rows {
            1 => std::slice::from_ref(&state.lanes[place as usize]),
            _ => &state.columns[(place as usize - self.base()) * rows..][..rows],
        }
    }
}
