//! What a SQL function is.

use std::sync::Arc;

use super::{Columns, ResultColumn, Results};
use crate::error::{Error, Result};
use crate::input::{Batch, ColumnType, RowFlags, Value};
use crate::predictor::Predictor;
use crate::scorer::Scorer;
use crate::scoring::Scored;

/// A SQL function.
pub struct Function {
    /// The name under which it is usually registered.
    pub name: &'static str,
    /// The type of its result.
    pub result_type: fn() -> ColumnType,
    /// Whether columns may stand in any order, because finding that out is its job.
    pub takes_any_order: bool,
    /// Whether it has a result for a row that cannot be scored, so that no row fails.
    pub reports_failures: bool,
    /// Whether its model must give the prepared columns.
    pub(super) shows_prepared: bool,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    /// It says something of the model alone.
    Constant(fn(&Predictor) -> String),
    Scalar(Start),
    Aggregate(AggregateKind),
}

/// Starts a function with its empty result, in which it can keep the texts that rows will share.
type Start = fn(&Arc<Scorer>, &mut ResultColumn) -> Result<Box<dyn Scalar>>;

/// Hosts keep an aggregate's state as bytes, and may merge and finish it where there is no model.
pub(super) struct AggregateKind {
    pub operands: Operands,
    pub start: fn(&Scorers) -> Result<Box<dyn Aggregate>>,
    pub merge: fn(&[u8], &[u8]) -> Result<Vec<u8>>,
    /// Makes a column of one value.
    pub finish: fn(&[u8]) -> Result<ResultColumn>,
}

/// What an aggregate is given.
pub(super) enum Operands {
    /// So many models, and the columns of their features.
    Models(usize),
    /// No model, and columns that pass this check.
    Columns(fn(&Columns) -> Result<()>),
}

/// One for each model argument.
type Scorers = [Arc<Scorer>];

/// Some rows on their way through a function: a block of a batch, or a single one.
pub(super) struct Rows<'a, 'v> {
    pub scorer: &'a Scorer,
    /// What became of each.
    pub flags: &'a [RowFlags],
    /// The value that a row gave to an input.
    pub value: &'a dyn Fn(usize, usize) -> Value<'v>,
    /// Why a row has failed.
    pub problem: &'a dyn Fn(usize) -> Error,
}

/// A function that has a result for each row.
pub(super) trait Scalar: Send {
    /// Appends a result for each of the rows.
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn);
}

/// A function of many rows.
pub(super) trait Aggregate: Send {
    /// Adds rows to a state, which is empty at first.
    fn add(&mut self, state: &[u8], batch: &Batch<'_>) -> Result<Vec<u8>>;
}

impl Function {
    pub(super) const fn new(
        name: &'static str,
        result_type: fn() -> ColumnType,
        kind: Kind,
    ) -> Self {
        Self {
            name,
            result_type,
            takes_any_order: false,
            reports_failures: false,
            shows_prepared: false,
            kind,
        }
    }

    pub(super) const fn in_any_order(self) -> Self {
        Self { takes_any_order: true, ..self }
    }

    pub(super) const fn reporting_failures(self) -> Self {
        Self { reports_failures: true, ..self }
    }

    pub(super) const fn showing_prepared(self) -> Self {
        Self { shows_prepared: true, ..self }
    }

    /// The number of model arguments that come before the columns.
    pub fn models(&self) -> usize {
        match self.kind {
            Kind::Aggregate(AggregateKind { operands: Operands::Models(count), .. }) => count,
            Kind::Aggregate(_) => 0,
            _ => 1,
        }
    }

    /// Whether it has one result for many rows.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Aggregate(_))
    }

    /// Makes one state of an aggregate's two.
    pub fn merge(&self, first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
        (self.aggregate()?.merge)(first, second)
    }

    /// An aggregate's result, as one row.
    pub fn finish(&self, state: &[u8]) -> Result<Results> {
        (self.aggregate()?.finish)(state).map(Results::new)
    }

    fn aggregate(&self) -> Result<&AggregateKind> {
        match &self.kind {
            Kind::Aggregate(kind) => Ok(kind),
            _ => Err(Error::Binding(format!("{} is no aggregate", self.name))),
        }
    }
}
