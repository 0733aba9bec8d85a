//! A call, checked as far as it can be without a row.

use std::sync::Arc;

use super::function::{AggregateKind, Kind, Operands};
use super::packed::Unpacker;
use super::{BatchScorer, Cache, Call, Columns, Extras, Files, Function, ModelArgument};
use crate::error::{Error, Result};
use crate::input::{Value, check_order};
use crate::predictor::Predictor;
use crate::scorer::Scorer;

/// A function with its models, bound to columns. It is immutable, so threads can share it.
pub struct Plan {
    function: &'static Function,
    predictors: Vec<Arc<Predictor>>,
    /// Empty for a function that takes no columns.
    scorers: Vec<Arc<Scorer>>,
    used_columns: Vec<usize>,
    /// One for each model, if the features come in one column.
    unpackers: Vec<Unpacker>,
}

impl Plan {
    /// Loads the `models`, of which the function says how many it takes, and binds the columns.
    pub fn new(
        function: &'static Function,
        models: &[ModelArgument],
        columns: &Columns,
        files: &mut dyn Files,
        cache: &Cache,
    ) -> Result<Self> {
        assert_eq!(models.len(), function.models(), "the number of models");
        let (predictors, scorers, used_columns, unpackers) = Default::default();
        let mut plan = Self { function, predictors, scorers, used_columns, unpackers };
        if let Kind::Aggregate(AggregateKind { operands: Operands::Columns(check), .. }) =
            function.kind
        {
            check(columns)?;
            plan.used_columns.extend(0..columns.types.len());
        }
        for model in models {
            if !matches!(function.kind, Kind::Constant(_)) {
                let mut scorer = model.scorer(files, cache)?;
                let types = match Unpacker::new(columns, &scorer)? {
                    Some(unpacker) => unpacker.types(),
                    None => {
                        columns.positions(&scorer)?.iter().map(|&it| columns.types[it].0).collect()
                    }
                };
                if let Some(typed) = model.for_types(&scorer, &types) {
                    scorer = typed.scorer(files, cache)?;
                }
                if let Some(unpacker) = Unpacker::new(columns, &scorer)? {
                    plan.used_columns = (0..columns.types.len()).collect();
                    plan.unpackers.push(unpacker);
                } else {
                    plan.used_columns.extend(columns.bind(&scorer)?);
                }
                plan.scorers.push(scorer);
            } else if columns.types.is_empty() {
                plan.predictors.push(model.predictor(files, cache)?);
            } else {
                let advice = "it takes no columns, only a constant string that names a model";
                return Err(Error::Binding(advice.into()));
            }
        }
        Ok(plan)
    }

    /// The positions of the columns that a row or a batch must hold, in that order.
    pub fn used_columns(&self) -> &[usize] {
        &self.used_columns
    }

    /// Whether the features come in one column, which a host must [unpack](Self::unpack).
    #[inline]
    pub fn is_packed(&self) -> bool {
        !self.unpackers.is_empty()
    }

    /// The values of a row. `items` gives all that its used columns hold, in order: a map's keys and
    /// values in turn, and a struct's fields one after the other; or `None` for NULL.
    pub fn unpack<'v>(&self, items: impl Fn() -> Option<Vec<Value<'v>>>) -> Result<Vec<Value<'v>>> {
        let mut values = self.unpackers[0].unpack(items())?;
        for unpacker in &self.unpackers[1..] {
            values.extend(unpacker.unpack(items())?);
        }
        Ok(values)
    }

    /// Checks the names of a flat list's columns. An argument that is no plain column has none.
    pub fn check_order(&self, columns: &[Option<&str>]) -> Result<()> {
        self.scorers.iter().filter(|_| !self.is_packed()).try_for_each(|scorer| {
            let remedy = scorer.options().spelling.of("bind", "position");
            check_order(scorer.model().schema(), columns, &remedy)
        })
    }

    /// Starts the function on one thread. It fails if the model cannot give that result.
    pub fn start(&self) -> Result<Call> {
        self.function.start(&self.predictors, &self.scorers)
    }

    /// Starts scoring batches with the first model, on one thread.
    pub fn batch_scorer(&self, extras: Extras) -> Result<BatchScorer> {
        BatchScorer::new(Arc::clone(&self.scorers[0]), extras)
    }
}
