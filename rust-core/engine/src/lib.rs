//! Engines find each tree's leaf and add the leaves up. All give the same bits, since all add in
//! the trainer's order wherever the order can matter. docs/architecture.md describes them.

mod bins;
mod compile;
mod crown;
mod exact;
mod group;
mod kernel;
mod leaves;
mod reference;
pub mod shap;
mod simd;
mod sliced;
mod split_bits;
mod symmetric;
mod table;
#[cfg(test)]
mod tests;
mod walk;

use compile::{Plan, compile};
use kernel::{AddLeaves, Tables};
pub use simd::Instructions;
use simd::Supported;
use sliced::Sliced;

use scoredata_model::Model;
use scoredata_model::error::{Error, Result};

/// The fewest rows for which the sliced engine is the faster one: in a model that reads few slots,
/// and in a wider one, where a single row costs far more. docs/benchmarks.md has the measurement.
const LEAST_SLICED_ROWS: [usize; 2] = [96, 24];
const FEW_SLOTS: usize = 32;

/// Which engine to use. Past the memory budget a leaner one takes over, whatever the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineChoice {
    /// For each group of trees, the one that the cost rule expects to be fastest.
    Auto,
    /// One bit a row, for batches however small. A single row gets what `Auto` would.
    Sliced,
    /// A table that yields the leaves of symmetric trees.
    Symmetric,
    /// A table of masks for the top of each tree, and a walk below it.
    Mask,
    /// A walk of many trees at once.
    Walk,
    /// The plain walk that defines the result.
    Reference,
}

impl EngineChoice {
    /// The choices, with the names that the option `engine` takes.
    pub const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("sliced", Self::Sliced),
        ("symmetric", Self::Symmetric),
        ("mask", Self::Mask),
        ("walk", Self::Walk),
        ("reference", Self::Reference),
    ];
}

/// What was compiled for a model. The names of its fields are keys of a public JSON format.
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
pub struct EngineScratch {
    keys: Vec<u32>,
    sliced: sliced::Scratch,
}

#[derive(Debug)]
pub struct Engine {
    tables: Tables,
    uncompiled: Vec<usize>,
    sliced: Option<Sliced>,
    least_sliced_rows: usize,
    instructions: Supported,
    report: EngineReport,
}

impl Engine {
    pub fn new(
        model: &Model,
        choice: EngineChoice,
        budget: usize,
        most: Instructions,
    ) -> Result<Self> {
        if choice == EngineChoice::Symmetric && !symmetric::suits(model) {
            return Err(Error::Option(format!(
                "the engine symmetric needs trees that ask one question per level, at most {} \
                 levels deep; leave the choice of engine at auto",
                symmetric::MOST_LEVELS
            )));
        }
        let (plan, instructions) = (compile(model, choice, budget), Supported::up_to(most));
        let report = report(&plan, choice, instructions);
        let Plan { tables, rest: uncompiled, sliced, .. } = plan;
        let least_sliced_rows = least_sliced_rows(&tables, choice);
        Ok(Self { tables, uncompiled, sliced, least_sliced_rows, instructions, report })
    }

    pub fn report(&self) -> &EngineReport {
        &self.report
    }

    /// Sets `sums` to the totals of one row.
    #[inline]
    pub fn sum_row(
        &self,
        model: &Model,
        slots: &[f64],
        scratch: &mut EngineScratch,
        sums: &mut [f64],
    ) {
        sums.iter_mut().zip(model.sums()).for_each(|(total, sum)| *total = sum.start);
        let (tables, keys) = (&self.tables, self.keys(1, scratch));
        self.instructions.run(AddLeaves::<false> { tables, model, slots, keys, sums });
        if !self.uncompiled.is_empty() {
            reference::add_leaves(model, &self.uncompiled, slots, sums);
        }
    }

    /// Sets the columns of `sums` to the totals of the rows in the columns of `slots`.
    pub fn sum_rows(
        &self,
        model: &Model,
        slots: &[f64],
        scratch: &mut EngineScratch,
        sums: &mut [f64],
    ) {
        let (rows, columns) = (sums.len() / model.sums().len(), sums);
        if model.trees().is_empty() {
            let starts = columns.chunks_exact_mut(rows).zip(model.sums());
            return starts.for_each(|(column, sum)| column.fill(sum.start));
        }
        if let Some(sliced) = self.sliced.as_ref().filter(|_| rows >= self.least_sliced_rows) {
            let compiled = (model, &self.tables);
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
            .zip(model.sums().iter().cycle())
            .for_each(|(total, sum)| *total = sum.start);
        let (tables, keys) = (&self.tables, self.keys(slots.len() / model.slot_count(), scratch));
        self.instructions.run(AddLeaves::<true> { tables, model, slots, keys, sums });
        reference::add_leaves(model, &self.uncompiled, slots, sums);
        columns.iter_mut().zip(transposed(sums, model.sums().len())).for_each(|(to, x)| *to = x);
    }

    /// Calls `visit` with each tree's position and that of the leaf reached.
    pub fn find_leaves(
        &self,
        model: &Model,
        slots: &[f64],
        scratch: &mut EngineScratch,
        mut visit: impl FnMut(usize, usize),
    ) {
        self.tables.find_leaves(slots, self.keys(1, scratch), &mut visit);
        reference::find_leaves(model, &self.uncompiled, slots, visit);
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

/// The values of runs of `length`: the first of each, then the second of each, and so on.
fn transposed(values: &[f64], length: usize) -> impl Iterator<Item = f64> {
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
