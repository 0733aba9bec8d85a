//! What a SQL function is, and one thread's use of one.

use std::sync::Arc;

use super::{Columns, Reply};
use crate::error::{Error, Result};
use crate::input::{Batch, RowFlags, Value};
use crate::predictor::Predictor;
use crate::scorer::Scorer;
use crate::scoring::{Scored, Workspace};

/// A SQL function.
pub struct Function {
    /// The name under which it is usually registered.
    pub name: &'static str,
    /// The type of its result, in Hive's notation.
    pub result_type: &'static str,
    /// Whether columns may stand in any order, because finding that out is its job.
    pub takes_any_order: bool,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    /// It says something of the model alone, as a [`Reply`]'s bytes.
    Constant(fn(&Predictor) -> Vec<u8>),
    Scalar(fn(&Arc<Scorer>) -> Result<Box<dyn Scalar>>),
    Aggregate(AggregateKind),
}

/// Hosts keep an aggregate's state as bytes, and may merge and finish it where there is no model.
pub(super) struct AggregateKind {
    pub operands: Operands,
    pub start: fn(&Scorers) -> Result<Box<dyn Aggregate>>,
    pub merge: fn(&[u8], &[u8]) -> Result<Vec<u8>>,
    /// Makes a [`Reply`]'s bytes.
    pub finish: fn(&[u8]) -> Result<Vec<u8>>,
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

/// A row on its way through a function.
pub(super) struct Given<'a, 'v> {
    pub scorer: &'a Scorer,
    pub scored: Scored<'a>,
    /// The value that an input was given.
    pub value: &'a dyn Fn(usize) -> Value<'v>,
}

/// A function of one row.
pub(super) trait Scalar: Send {
    /// Writes the result of a row that the options do not make NULL.
    fn write(&mut self, given: Given<'_, '_>, reply: &mut Reply) -> Result<()>;

    /// Writes the result of a row that cannot be scored, if that has one.
    fn recover(&self, error: Error, _: &mut Reply) -> Result<()> {
        Err(error)
    }
}

/// A function of many rows.
pub(super) trait Aggregate: Send {
    /// Adds rows to a state, which is empty at first.
    fn add(&mut self, state: &[u8], batch: &Batch<'_>) -> Result<Vec<u8>>;
}

/// One thread's use of a function. To run it as another kind than it is, is a bug and panics.
pub struct Call(Running);

enum Running {
    Constant(Vec<u8>),
    Scalar { scorer: Arc<Scorer>, workspace: Box<Workspace>, function: Box<dyn Scalar> },
    Aggregate(Box<dyn Aggregate>),
}

impl Function {
    pub(super) const fn new(name: &'static str, result_type: &'static str, kind: Kind) -> Self {
        Self { name, result_type, takes_any_order: false, kind }
    }

    /// The number of model arguments that come before the columns.
    pub fn models(&self) -> usize {
        match self.kind {
            Kind::Aggregate(AggregateKind { operands: Operands::Models(count), .. }) => count,
            Kind::Aggregate(_) => 0,
            _ => 1,
        }
    }

    /// Makes one state of an aggregate's two.
    pub fn merge(&self, first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
        (self.aggregate()?.merge)(first, second)
    }

    /// An aggregate's result, as a [`Reply`]'s bytes.
    pub fn finish(&self, state: &[u8]) -> Result<Vec<u8>> {
        (self.aggregate()?.finish)(state)
    }

    fn aggregate(&self) -> Result<&AggregateKind> {
        match &self.kind {
            Kind::Aggregate(kind) => Ok(kind),
            _ => Err(Error::Binding(format!("{} is no aggregate", self.name))),
        }
    }

    pub(super) fn start(
        &self,
        predictors: &[Arc<Predictor>],
        scorers: &[Arc<Scorer>],
    ) -> Result<Call> {
        Ok(Call(match &self.kind {
            Kind::Constant(describe) => Running::Constant(describe(&predictors[0])),
            Kind::Scalar(start) => {
                let scorer = Arc::clone(&scorers[0]);
                Running::Scalar {
                    function: start(&scorer)?,
                    workspace: Box::new(scorer.workspace()),
                    scorer,
                }
            }
            Kind::Aggregate(kind) => Running::Aggregate((kind.start)(scorers)?),
        }))
    }
}

impl Call {
    /// Writes the result of one row. `value` gives that of each of the plan's used columns.
    #[inline]
    pub fn run_row<'v>(
        &mut self,
        value: impl Fn(usize) -> Value<'v> + Copy,
        reply: &mut Reply,
    ) -> Result<RowFlags> {
        self.try_row(value, reply).or_else(|error| self.recover(error, reply))
    }

    /// Writes the result of a row that is faulty as a whole, or else returns the error.
    #[cold]
    pub fn recover(&self, error: Error, reply: &mut Reply) -> Result<RowFlags> {
        let Running::Scalar { function, .. } = &self.0 else { return Err(error) };
        function.recover(error, reply).map(|()| RowFlags::default())
    }

    #[inline]
    fn try_row<'v>(
        &mut self,
        value: impl Fn(usize) -> Value<'v> + Copy,
        reply: &mut Reply,
    ) -> Result<RowFlags> {
        match &mut self.0 {
            Running::Scalar { scorer, workspace, function } => {
                let values = (0..scorer.encoder().input_count()).map(value);
                let scored = scorer.run_row(values, workspace).map_err(|fault| fault.error)?;
                let flags = scored.flags()[0];
                match flags.is_null {
                    true => _ = reply.null(),
                    false => function.write(Given { scorer, scored, value: &value }, reply)?,
                }
                Ok(flags)
            }
            Running::Constant(bytes) => {
                reply.bytes(bytes);
                Ok(RowFlags::default())
            }
            Running::Aggregate(_) => panic!("an aggregate takes its rows in batches"),
        }
    }

    /// Adds rows to an aggregate's state, which is empty at first, and returns the new state.
    pub fn add(&mut self, state: &[u8], batch: &Batch<'_>) -> Result<Vec<u8>> {
        let Running::Aggregate(aggregate) = &mut self.0 else { panic!("the call is no aggregate") };
        aggregate.add(state, batch)
    }
}
