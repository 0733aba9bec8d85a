//! A call, checked as far as it can be without a row.

use std::sync::Arc;

use super::function::{AggregateKind, Kind, Operands};
use super::packed::{Keys, Unpacker};
use super::run::{Running, ScalarRun};
use super::{Cache, Call, Columns, Files, Function, ModelArgument, ResultColumn};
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
    unpackers: Arc<[Unpacker]>,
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
        let mut unpackers = Vec::new();
        for model in models {
            let model = model.clone().showing_prepared(function.shows_prepared);
            if !matches!(function.kind, Kind::Constant(_)) {
                let mut scorer = model.scorer(files, cache)?;
                let types = match Unpacker::new(columns, &scorer)? {
                    Some(unpacker) => unpacker.types(),
                    None => columns
                        .positions(&scorer)?
                        .iter()
                        .map(|&it| columns.types[it].clone())
                        .collect(),
                };
                if let Some(typed) = model.for_types(&scorer, &types) {
                    scorer = typed.scorer(files, cache)?;
                }
                if let Some(unpacker) = Unpacker::new(columns, &scorer)? {
                    plan.used_columns = (0..columns.types.len()).collect();
                    unpackers.push(unpacker);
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
        Ok(Self { unpackers: unpackers.into(), ..plan })
    }

    /// The positions of the columns that a row or a batch must hold, in that order.
    pub fn used_columns(&self) -> &[usize] {
        &self.used_columns
    }

    /// Whether the features come in one ARRAY, MAP or vector, so that rows go in batches only.
    #[inline]
    pub fn is_packed(&self) -> bool {
        !self.unpackers.is_empty()
    }

    /// For each input of the first model, the position of its key among those of a map, if it has
    /// one. The rules are those of a MAP column.
    pub fn bind_keys(&self, keys: &[String]) -> Result<Vec<Option<usize>>> {
        let entry = |(key, at): (_, i64)| [Value::Text(String::as_bytes(key)), Value::Int(at)];
        let entries: Vec<_> = keys.iter().zip(0..).flat_map(entry).collect();
        let position = |value| if let Value::Int(at) = value { Some(at as usize) } else { None };
        Ok(Keys::new(&self.scorers[0])?.values(&entries)?.into_iter().map(position).collect())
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
        let function = self.function;
        let mut column = ResultColumn::new(&(function.result_type)());
        let running = match &function.kind {
            Kind::Constant(say) => Running::Constant(column.keep(&say(&self.predictors[0]))),
            Kind::Scalar(start) => {
                let scorer = Arc::clone(&self.scorers[0]);
                let scalar = start(&scorer, &mut column)?;
                Running::Scalar(ScalarRun::new(scorer, scalar, function.reports_failures))
            }
            Kind::Aggregate(kind) => Running::Aggregate((kind.start)(&self.scorers)?),
        };
        Ok(Call::new(running, Arc::clone(&self.unpackers), column))
    }
}
