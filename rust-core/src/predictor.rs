//! A model with its compiled engine: encoded rows in, predictions out.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use crate::engine::{Engine, EngineChoice, EngineReport, EngineScratch, Instructions};
use crate::error::{Error, Result};
use crate::formats::Recipe;
use crate::model::{Model, OutputBuffers, Prediction, SlotBuffer, Stopping};
use crate::shap::Shap;

/// The most rows that are predicted at once.
const BLOCK_ROWS: usize = 512;
/// Very wide models take fewer rows at a time, so that their slots and sums stay within this many.
const BLOCK_VALUES: usize = 1 << 21;

/// How many boosting rounds count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounds {
    /// Those that the trainer's own prediction uses. Scoring is refused if the file does not tell.
    Auto,
    /// Up to the best iteration if the file marks one, else all.
    Best,
    /// All of them.
    All,
    /// The first so many.
    First(NonZeroUsize),
}

/// The options that shape a [`Predictor`]. With the file's fingerprint, they identify it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CompileOptions {
    /// How many boosting rounds count.
    pub rounds: Rounds,
    /// The name of a column that is added to the margin.
    pub offset: Option<String>,
    /// The one output to keep, of a model that has several.
    pub target: Option<String>,
    /// The names of the classes.
    pub labels: Option<Vec<String>>,
    /// How the model is put together from its files.
    pub recipe: Recipe,
    /// The engine to use.
    pub engine: EngineChoice,
    /// The budget for compiled tables, in megabytes. Past it a leaner engine takes over.
    pub memory_mb: usize,
    /// The widest vector instructions to use, if the processor has them.
    pub instructions: Instructions,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            rounds: Rounds::Auto,
            offset: None,
            target: None,
            labels: None,
            recipe: Recipe::default(),
            engine: EngineChoice::Auto,
            memory_mb: 64,
            instructions: Instructions::Avx512,
        }
    }
}

/// The working memory of one thread. It suits only the predictor that made it.
#[derive(Debug)]
pub struct Scratch {
    slots: SlotBuffer,
    sums: Vec<f64>,
    engine: EngineScratch,
    output: OutputBuffers,
}

/// A model ready to score. It is immutable, so threads and queries can share it.
///
/// Its methods take rows as an [`Encoder`](crate::Encoder) writes them, and panic on a row of
/// another length.
#[derive(Debug)]
pub struct Predictor {
    model: Model,
    engine: Engine,
    budget: usize,
    shap: OnceLock<Shap>,
}

impl Predictor {
    /// Compiles a model.
    pub fn new(mut model: Model, options: &CompileOptions) -> Result<Self> {
        options.target.iter().try_for_each(|name| model.keep_target(name))?;
        options.offset.iter().try_for_each(|name| model.set_offset(name))?;
        options.labels.iter().try_for_each(|labels| model.set_labels(labels))?;
        model.keep_rounds(count_rounds(&model, options.rounds)?);
        let budget = options.memory_mb.saturating_mul(1 << 20);
        let engine = Engine::new(&model, options.engine, budget, options.instructions)?;
        Ok(Self { model, engine, budget, shap: OnceLock::new() })
    }

    /// The model, with only the rounds that count.
    #[inline]
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Which engine was chosen, and why.
    pub fn engine(&self) -> &EngineReport {
        self.engine.report()
    }

    /// The memory that the engine's tables take, and those for explanations once they are built.
    pub fn table_bytes(&self) -> usize {
        self.engine().table_bytes + self.shap.get().map_or(0, Shap::table_bytes)
    }

    /// The tables for explanations. They are built on first use, within a budget of their own.
    pub(crate) fn shap(&self) -> &Shap {
        self.shap.get_or_init(|| Shap::new(&self.model, self.budget))
    }

    /// Working memory for one thread.
    pub fn scratch(&self) -> Scratch {
        Scratch {
            slots: SlotBuffer::default(),
            sums: vec![0.0; self.model.sums().len()],
            engine: EngineScratch::default(),
            output: OutputBuffers::default(),
        }
    }

    /// The most rows that [`Predictor::predict`] should be given.
    pub fn block_rows(&self) -> usize {
        (BLOCK_VALUES / (self.model.slot_count() + self.model.sums().len())).clamp(1, BLOCK_ROWS)
    }

    /// Predicts the first target of `rows` rows, which lie by column in `inputs`. There must be at least one.
    #[inline]
    pub fn predict<'a>(
        &'a self,
        rows: usize,
        inputs: &'a [f64],
        scratch: &'a mut Scratch,
    ) -> Prediction<'a> {
        self.sum(rows, inputs, scratch);
        self.predict_target(0, rows, inputs, scratch)
    }

    /// Adds up the trees of such rows, for [`Self::predict_target`].
    #[inline]
    pub fn sum(&self, rows: usize, inputs: &[f64], scratch: &mut Scratch) {
        let model = &self.model;
        assert_eq!(inputs.len(), rows * model.schema().input_count(), "the rows' length");
        let slots = model.slots(rows, inputs, &mut scratch.slots);
        scratch.sums.resize(rows * model.sums().len(), 0.0);
        if rows == 1 {
            self.engine.sum_row(model, slots, &mut scratch.engine, &mut scratch.sums);
        } else {
            self.engine.sum_rows(model, slots, &mut scratch.engine, &mut scratch.sums);
        }
        model.copy_sums(rows, slots, &mut scratch.sums);
    }

    /// Predicts any of the model's targets, for the rows that were last predicted with `scratch`.
    #[inline]
    pub fn predict_target<'a>(
        &'a self,
        target: usize,
        rows: usize,
        inputs: &'a [f64],
        Scratch { sums, output, .. }: &'a mut Scratch,
    ) -> Prediction<'a> {
        self.model.targets()[target].predict(&self.model, rows, inputs, sums, output)
    }

    /// Replaces `numbers` by the leaf that `row` reaches in each tree, in the trainer's own order
    /// and numbering.
    pub fn leaves(&self, row: &[f64], scratch: &mut Scratch, numbers: &mut Vec<i32>) {
        assert_eq!(row.len(), self.model.schema().input_count(), "the row's length");
        let slots = self.model.slots(1, row, &mut scratch.slots);
        let trees = self.model.trees();
        numbers.resize(trees.len(), 0);
        self.engine.find_leaves(&self.model, slots, &mut scratch.engine, |tree, leaf| {
            numbers[tree] = trees[tree].leaf_number(leaf);
        });
    }
}

fn count_rounds(model: &Model, rounds: Rounds) -> Result<usize> {
    let all = model.rounds();
    match rounds {
        Rounds::Auto if model.stopping() == Stopping::Ignored => Ok(all),
        Rounds::Auto | Rounds::Best => Ok(model.best_rounds().unwrap_or(all)),
        Rounds::All => Ok(all),
        Rounds::First(count) if count.get() > all => Err(Error::Option(format!(
            "the option trees asks for {count} rounds, but the model has {all}"
        ))),
        Rounds::First(count) if count.get() < all && model.needs_all_rounds() => {
            Err(Error::Option(format!(
                "the option trees does not apply: this model's output is fitted to all {all} rounds"
            )))
        }
        Rounds::First(count) => Ok(count.get()),
    }
}
