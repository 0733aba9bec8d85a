//! A model as it is run: optimized, with an engine for each of its forests.

use std::sync::OnceLock;

use crate::engine::{EngineReport, Engines, Inputs, Program, Request, Scratch, Visit};
use crate::error::{Error, Result};
use crate::model::{Model, Rounds, Stopping};
use crate::options::{CompileOptions, RoundChoice};
use crate::shap::Shap;

/// A compiled model. It is immutable, so threads and queries can share it.
#[derive(Debug)]
pub struct Predictor {
    model: Model,
    /// The names of the other outputs that the option `target` could have chosen.
    pub(crate) optional_outputs: Vec<String>,
    /// Whether the option `threshold` has replaced the model's own rule for its class.
    pub(crate) has_chosen_threshold: bool,
    engines: Engines,
    /// Takes a row to each forest, and computes nothing else.
    tracer: Program,
    credits: Vec<Vec<Vec<usize>>>,
    budget: usize,
    shap: OnceLock<Vec<Shap>>,
}

impl Predictor {
    /// Compiles a model.
    pub fn new(mut model: Model, options: &CompileOptions) -> Result<Self> {
        let options = &options.over_stored(model.schema())?;
        if let Some(name) = &options.target {
            model = model.with_only_output(name)?;
        }
        model = model.with_prepared(options.recipe.shows_prepared);
        let optional_outputs = model.drop_optional_outputs();
        if let Some(name) = &options.offset {
            model = model.with_offset(name)?;
        }
        options.labels.iter().try_for_each(|labels| model.set_labels(labels))?;
        if let Some(cut) = &options.threshold {
            model = cut.apply(model)?;
        }
        model.keep_rounds(count_rounds(model.rounds(), options.rounds)?);
        let (model, budget) = (model.optimized()?, options.memory_mb.saturating_mul(1 << 20));
        let engines = Engines::new(model.graph(), options.engine, budget, options.instructions)?;
        let request = Request { verdict: &|_| 0, stages: &[Vec::new()], traces: true };
        let (tracer, credits) =
            (Program::new(model.graph(), &engines, request), model.graph().credits()?);
        Ok(Self {
            model,
            optional_outputs,
            has_chosen_threshold: options.threshold.is_some(),
            engines,
            tracer,
            credits,
            budget,
            shap: OnceLock::new(),
        })
    }

    /// The model, with only the rounds that count.
    #[inline]
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Which engine was chosen, and why.
    pub fn engine(&self) -> &EngineReport {
        self.engines.report()
    }

    pub(crate) fn engines(&self) -> &Engines {
        &self.engines
    }

    /// For each SHAP player of the forest at a position, the features that share its contribution.
    pub(crate) fn credits(&self, forest: usize) -> &[Vec<usize>] {
        &self.credits[forest]
    }

    /// The memory that the engines' tables take, and those for explanations once they are built.
    pub fn table_bytes(&self) -> usize {
        let explained = self.shap.get().into_iter().flatten().map(Shap::table_bytes);
        self.engine().table_bytes + explained.sum::<usize>()
    }

    /// The tables that explain each forest. They are built on first use, within a budget of their own.
    pub(crate) fn shap(&self) -> &[Shap] {
        self.shap.get_or_init(|| {
            let (forests, mut left) = (self.model.graph().forests(), self.budget);
            let each = forests.into_iter().map(|forest| {
                let shap = Shap::new(forest, left);
                left -= shap.table_bytes();
                shap
            });
            each.collect()
        })
    }

    /// Shows `visit` each forest that an encoded row reaches. `scratch` serves nothing else.
    pub(crate) fn trace(
        &self,
        row: Inputs<'_>,
        scratch: &mut Scratch,
        visit: impl FnMut(Visit<'_>),
    ) {
        self.tracer.trace(row, scratch, visit);
    }

    /// Replaces `numbers` by the leaf that a row reaches in each tree of each forest on its way, in
    /// the trainer's own order and numbering.
    pub(crate) fn leaves(&self, row: Inputs<'_>, scratch: &mut Scratch, numbers: &mut Vec<i32>) {
        numbers.clear();
        self.trace(row, scratch, |visit| {
            let (trees, first) = (visit.forest().trees(), numbers.len());
            numbers.resize(first + trees.len(), 0);
            visit.find_leaves(|tree, leaf| numbers[first + tree] = trees[tree].leaf_number(leaf));
        });
    }
}

fn count_rounds(rounds: Rounds, choice: RoundChoice) -> Result<usize> {
    let all = rounds.count;
    match choice {
        RoundChoice::Auto if rounds.stopping == Stopping::Ignored => Ok(all),
        RoundChoice::Auto | RoundChoice::Best => Ok(rounds.best.unwrap_or(all)),
        RoundChoice::All => Ok(all),
        RoundChoice::First(count) if count.get() > all => Err(Error::Option(format!(
            "the option trees asks for {count} rounds, but the model has {all}"
        ))),
        RoundChoice::First(count) if count.get() < all && rounds.are_all_needed => {
            Err(Error::Option(format!(
                "the option trees does not apply: this model's output is fitted to all {all} rounds"
            )))
        }
        RoundChoice::First(count) => Ok(count.get()),
    }
}
