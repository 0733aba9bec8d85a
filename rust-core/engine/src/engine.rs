//! A forest together with its compiled lookup tables.

use std::sync::Arc;

use scoredata_model::Forest;
use scoredata_model::error::{Error, Result};

use crate::choice::EngineChoice;
use crate::compile::{Plan, compile};
use crate::kernel::{AddLeaves, Tables};
use crate::simd::{Instructions, Supported};
use crate::sliced::{self, Sliced};
use crate::{reference, symmetric};

/// The smallest batch for which the sliced engine is faster: first for a forest with few slots, and
/// then for a wider one, where scoring a single row costs far more. `tests/bench/run --part sizes`
/// measures it.
const LEAST_SLICED_ROWS: [usize; 2] = [96, 24];
const FEW_SLOTS: usize = 32;

/// What was compiled for a forest. The names of its fields are keys of a public JSON format.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct EngineReport {
    /// The name of the engine that scores the most trees.
    pub name: &'static str,
    /// The instruction set in use.
    pub instructions: &'static str,
    /// How many trees each engine scores, and why.
    pub reason: String,
    /// The size of the compiled tables.
    pub table_bytes: usize,
}

/// The working memory of one thread.
#[derive(Debug, Default)]
pub(crate) struct EngineScratch {
    keys: Vec<u32>,
    sliced: sliced::Scratch,
}

/// A compiled forest.
#[derive(Debug)]
pub struct Engine {
    forest: Arc<Forest>,
    tables: Tables,
    uncompiled: Vec<usize>,
    sliced: Option<Sliced>,
    least_sliced_rows: usize,
    pub(crate) instructions: Supported,
    report: EngineReport,
}

impl Engine {
    /// Compiles a forest into at most `budget` bytes of tables.
    pub fn new(
        forest: Arc<Forest>,
        choice: EngineChoice,
        budget: usize,
        most: Instructions,
    ) -> Result<Self> {
        if choice == EngineChoice::Symmetric && !symmetric::suits(&forest) {
            return Err(Error::Option(format!(
                "the engine symmetric needs trees that ask one question per level, at most {} \
                 levels deep; leave the choice of engine at auto",
                symmetric::MOST_LEVELS
            )));
        }
        let (plan, instructions) = (compile(&forest, choice, budget), Supported::up_to(most));
        let report = report(&plan, choice, instructions);
        let Plan { tables, rest: uncompiled, sliced, .. } = plan;
        let least_sliced_rows = least_sliced_rows(&tables, choice);
        Ok(Self { forest, tables, uncompiled, sliced, least_sliced_rows, instructions, report })
    }

    /// The forest.
    #[inline]
    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// What was compiled, and why.
    pub fn report(&self) -> &EngineReport {
        &self.report
    }

    /// Sets `sums` to the totals of one row.
    #[inline]
    pub(crate) fn sum_row(&self, slots: &[f64], scratch: &mut EngineScratch, sums: &mut [f64]) {
        let forest = self.forest();
        sums.iter_mut().zip(forest.sums()).for_each(|(total, sum)| *total = sum.start);
        let (tables, keys) = (&self.tables, self.keys(1, scratch));
        self.instructions.run(AddLeaves::<false> { tables, forest, slots, keys, sums });
        if !self.uncompiled.is_empty() {
            reference::add_leaves(forest, &self.uncompiled, slots, sums);
        }
    }

    /// Scores a batch. `slots` holds one column per slot, and `sums` receives one column per sum.
    pub(crate) fn sum_rows(&self, slots: &[f64], scratch: &mut EngineScratch, sums: &mut [f64]) {
        let forest = self.forest();
        let (rows, columns) = (sums.len() / forest.sums().len(), sums);
        if forest.trees().is_empty() {
            let starts = columns.chunks_exact_mut(rows).zip(forest.sums());
            return starts.for_each(|(column, sum)| column.fill(sum.start));
        }
        if let Some(sliced) = self.sliced.as_ref().filter(|_| rows >= self.least_sliced_rows) {
            let compiled = (forest, &self.tables);
            return sliced.sum_rows(
                self.instructions,
                compiled,
                slots,
                &mut scratch.sliced,
                columns,
            );
        }
        let slots: &[f64] = &transposed(slots, rows).collect::<Vec<_>>();
        let sums = &mut vec![0.0; columns.len()][..];
        sums.iter_mut()
            .zip(forest.sums().iter().cycle())
            .for_each(|(total, sum)| *total = sum.start);
        let (tables, keys) = (&self.tables, self.keys(slots.len() / forest.slot_count(), scratch));
        self.instructions.run(AddLeaves::<true> { tables, forest, slots, keys, sums });
        reference::add_leaves(forest, &self.uncompiled, slots, sums);
        columns.iter_mut().zip(transposed(sums, forest.sums().len())).for_each(|(to, x)| *to = x);
    }

    /// Calls `visit` with each tree's position and that of the leaf reached.
    pub(crate) fn find_leaves(
        &self,
        slots: &[f64],
        scratch: &mut EngineScratch,
        mut visit: impl FnMut(usize, usize),
    ) {
        self.tables.find_leaves(slots, self.keys(1, scratch), &mut visit);
        reference::find_leaves(self.forest(), &self.uncompiled, slots, visit);
    }

    #[inline]
    fn keys<'a>(&self, rows: usize, scratch: &'a mut EngineScratch) -> &'a mut [u32] {
        let count = rows * self.tables.key_count();
        if scratch.keys.len() < count {
            scratch.keys.resize(count, 0);
        }
        &mut scratch.keys[..count]
    }
}

fn least_sliced_rows(tables: &Tables, choice: EngineChoice) -> usize {
    let is_wide = tables.binner.width() > FEW_SLOTS;
    if choice == EngineChoice::Sliced { 1 } else { LEAST_SLICED_ROWS[usize::from(is_wide)] }
}

/// Transposes runs of `length` values: the first value of every run, then the second, and so on.
pub(crate) fn transposed(values: &[f64], length: usize) -> impl Iterator<Item = f64> {
    (0..length).flat_map(move |first| values[first..].iter().step_by(length).copied())
}

fn report(plan: &Plan, choice: EngineChoice, instructions: Supported) -> EngineReport {
    let (mut name, mut most, mut parts) = ("reference", 0, Vec::new());
    for &(word, engine) in EngineChoice::NAMES {
        let trees = match engine {
            EngineChoice::Reference => plan.rest.len(),
            _ => plan.engines.iter().filter(|&&it| it == engine).count(),
        };
        let why = match (engine, choice) {
            _ if trees == 0 => continue,
            _ if engine == choice => "as asked",
            (EngineChoice::Symmetric, _) => "each asks one question per level",
            (EngineChoice::Mask, _) => "they share few features, so a lookup beats a walk",
            (EngineChoice::Walk, EngineChoice::Auto | EngineChoice::Sliced) => {
                "masks would be slower, or would not fit the memory budget"
            }
            _ => "faster tables would not fit the memory budget",
        };
        parts.push(format!("{word} for {trees} trees: {why}"));
        if trees > most {
            (name, most) = (word, trees);
        }
    }
    match (&plan.sliced, choice) {
        (Some(_), EngineChoice::Sliced) => {
            name = "sliced";
            parts.push("sliced for every batch: as asked".into());
        }
        (Some(_), _) => {
            let rows = least_sliced_rows(&plan.tables, choice);
            parts.push(format!("sliced for batches of {rows} rows or more"));
        }
        (None, EngineChoice::Auto | EngineChoice::Sliced) if !parts.is_empty() => {
            parts.push(
                "not sliced: leaves are linear, or it would not fit the memory budget".into(),
            );
        }
        (None, _) => {}
    }
    let reason = if parts.is_empty() { "the model has no trees".into() } else { parts.join("; ") };
    EngineReport {
        name,
        instructions: instructions.name(),
        reason,
        table_bytes: plan.tables.bytes() + plan.sliced.as_ref().map_or(0, Sliced::bytes),
    }
}
