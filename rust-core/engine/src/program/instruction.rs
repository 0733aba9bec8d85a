//! The instructions of a program, and where their operands are stored.

use std::sync::Arc;

use scoredata_model::kernels::{Kernel, Operand, Params};
use scoredata_model::{Linear, Type};

use crate::engine::Engine;

/// Where a value is stored. The inputs come first, then the constants, then the working columns.
pub type Place = u32;

/// A kernel's loop over a block.
pub(super) type Loop = fn(&Params, &[Operand<'_>], usize, &mut [f64]);

/// One check.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub place: Place,
    pub range: [f64; 2],
    pub refuses_gap: bool,
    pub verdict: u8,
}

#[derive(Debug)]
pub(super) enum Action {
    Each {
        one: fn(&Params, f64, f64, f64) -> f64,
        many: Loop,
        params: Params,
        places: [Place; 3],
    },
    Row {
        one: fn(&Params, &[f64], &[u32], &mut [f64]),
        many: Loop,
        params: Params,
    },
    /// With the position of its memo, if its one operand is text.
    Text {
        kernel: &'static Kernel,
        params: Params,
        types: Vec<Type>,
        memo: Option<usize>,
    },
    /// Turns the lanes of an input of text into those of the thread's table.
    Intern,
    Copy,
    Linear(Arc<Linear>),
    Checks(Vec<Bound>),
    /// It has no operands if its slots are the first inputs, and no results if it is only visited.
    Forest {
        engine: Arc<Engine>,
        position: usize,
    },
    /// With the position of its state.
    Switch {
        branches: Vec<Program>,
        state: usize,
    },
}

/// An action with its operands. Its results lie side by side, apart from all operands, and above
/// them if it has several or is a forest.
#[derive(Debug)]
pub(super) struct Instruction {
    pub action: Action,
    pub operands: Box<[Place]>,
    pub first: Place,
    pub count: u32,
}

/// A compiled graph. It is immutable, so threads can share it.
#[derive(Debug, Default)]
pub struct Program {
    pub(super) inputs: usize,
    pub(super) constants: Vec<f64>,
    /// The number of working columns.
    pub(super) columns: usize,
    pub(super) instructions: Vec<Instruction>,
    /// Where each stage starts, and where the last one ends.
    pub(super) starts: Vec<usize>,
    /// For each stage after the checks, the places of its values, which are all working columns.
    pub(super) results: Vec<Vec<Place>>,
    pub(super) has_checks: bool,
    /// Whether an instruction has an input among its operands.
    pub(super) reads_inputs: bool,
    pub(super) memos: usize,
    pub(super) switches: usize,
    pub(super) block_rows: usize,
}

impl Program {
    /// The most rows that it should be given at once.
    pub fn block_rows(&self) -> usize {
        self.block_rows
    }

    /// The places of the values that were requested for a stage, which is 1 or later.
    pub fn results(&self, stage: usize) -> &[Place] {
        &self.results[stage - 1]
    }

    /// The place of the first working column.
    #[inline]
    pub(super) fn base(&self) -> usize {
        self.inputs + self.constants.len()
    }
}

impl Bound {
    #[inline]
    pub fn fails(&self, x: f64) -> bool {
        (x < self.range[0]) | (x > self.range[1]) | (x.is_nan() & self.refuses_gap)
    }
}
