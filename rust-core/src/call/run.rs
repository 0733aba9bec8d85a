//! One thread's use of a function.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::function::{Aggregate, Rows, Scalar};
use super::packed::{self, Unpacker};
use super::{ResultColumn, Results, Span};
use crate::error::{Error, Result};
use crate::input::{Batch, Data, Fault, RowFlags, Value};
use crate::scorer::Scorer;
use crate::scoring::Workspace;

/// One thread's use of a function. Its memory follows the batch, not the number of batches. To run
/// it as another kind of function than it is, is a bug and panics.
pub struct Call {
    running: Running,
    /// One for each model, if the features come in one column.
    unpackers: Arc<[Unpacker]>,
    results: Results,
}

pub(super) enum Running {
    Constant(Span),
    Scalar(Box<ScalarRun>),
    Aggregate(Box<dyn Aggregate>),
}

pub(super) struct ScalarRun {
    scorer: Arc<Scorer>,
    function: Box<dyn Scalar>,
    reports_failures: bool,
    workspace: Workspace,
    /// For running a failed row alone, while the workspace still holds its block.
    spare: RefCell<Option<Workspace>>,
    /// Why the last rows failed, if they were a single one.
    fault: Option<Fault>,
}

impl Call {
    pub(super) fn new(running: Running, unpackers: Arc<[Unpacker]>, column: ResultColumn) -> Self {
        Self { running, unpackers, results: Results::new(column) }
    }

    /// Runs a batch of the plan's used columns. A row that fails stops no other.
    pub fn run(&mut self, batch: &Batch<'_>) -> &Results {
        let Self { running, unpackers, results } = self;
        results.clear();
        match running {
            Running::Scalar(run) => run.batch(batch, unpackers.first(), results),
            Running::Constant(text) => {
                results.flags.resize(batch.rows, RowFlags::default());
                results.column.extend(&results.flags, |_, column| column.push(*text));
            }
            Running::Aggregate(_) => panic!("an aggregate has no result for a row"),
        }
        results
    }

    /// The same for a host that uses every row: it fails with the first row that does.
    pub fn run_all(&mut self, batch: &Batch<'_>) -> Result<&Results, Fault> {
        match self.run(batch).flags.iter().position(|it| it.is_failed) {
            Some(row) => Err(self.fault(batch, row)),
            None => Ok(&self.results),
        }
    }

    /// The same for one row of plain columns, with no batch to make. `value` gives that of each
    /// used column.
    #[inline]
    pub fn run_row<'v>(&mut self, value: impl Fn(usize) -> Value<'v> + Copy) -> &Results {
        let Running::Scalar(run) = &mut self.running else {
            return self.run(&Batch { rows: 1, arrays: Vec::new() });
        };
        self.results.clear();
        run.row(value, &mut self.results);
        &self.results
    }

    /// The same for one row that the host could not hand over.
    #[cold]
    pub fn refuse_row(&mut self, error: Error) -> &Results {
        let Running::Scalar(run) = &mut self.running else { panic!("the call takes no row") };
        self.results.clear();
        run.fail(Fault { row: 0, array: None, error }, &mut self.results);
        &self.results
    }

    /// What the last run returned.
    #[inline]
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Why a row of the last run has failed. `batch` is that run's, and is not read if it had one
    /// row.
    #[cold]
    pub fn fault(&self, batch: &Batch<'_>, row: usize) -> Fault {
        let Running::Scalar(run) = &self.running else { panic!("the call has no failed row") };
        match &run.fault {
            Some(fault) if self.results.flags.len() == 1 => fault.clone(),
            _ => find_fault(&run.scorer, &run.spare, self.unpackers.first(), batch, row),
        }
    }

    /// Adds rows to an aggregate's state, which is empty at first, and returns the new state.
    pub fn add(&mut self, state: &[u8], batch: &Batch<'_>) -> Result<Vec<u8>> {
        let Running::Aggregate(aggregate) = &mut self.running else {
            panic!("the call is no aggregate")
        };
        if self.unpackers.is_empty() {
            return aggregate.add(state, batch);
        }
        aggregate.add(state, &packed::unpack_all(&self.unpackers, batch)?)
    }
}

impl ScalarRun {
    pub fn new(
        scorer: Arc<Scorer>,
        function: Box<dyn Scalar>,
        reports_failures: bool,
    ) -> Box<Self> {
        let (workspace, spare) = (scorer.workspace(), RefCell::new(None));
        Box::new(Self { scorer, function, reports_failures, workspace, spare, fault: None })
    }

    fn batch(&mut self, batch: &Batch<'_>, unpacker: Option<&Unpacker>, results: &mut Results) {
        match unpacker {
            None if batch.rows == 1 => self.row(|input| batch.arrays[input].value(0), results),
            Some(unpacker) if batch.rows == 1 => match unpacker.row(batch, 0) {
                Ok(values) => self.row(|input| values[input], results),
                Err(error) => self.fail(Fault { row: 0, array: None, error }, results),
            },
            _ => {
                // The closure below must not borrow all of `self`.
                let (scorer, spare) = (Arc::clone(&self.scorer), RefCell::new(self.spare.take()));
                for rows in scorer.blocks(batch.rows) {
                    let first = rows.start;
                    let problem =
                        |row| find_fault(&scorer, &spare, unpacker, batch, first + row).error;
                    if let Some(unpacker) = unpacker {
                        let (plain, failed) = unpacker.block(batch, rows);
                        self.block(&plain, 0..plain.rows, &failed, &problem, results);
                    } else {
                        self.block(batch, rows, &[], &problem, results);
                    }
                }
                self.spare = spare;
            }
        }
    }

    /// Runs some rows, of which those at the positions `failed` are known to fail.
    fn block(
        &mut self,
        batch: &Batch<'_>,
        rows: Range<usize>,
        failed: &[usize],
        problem: &dyn Fn(usize) -> Error,
        results: &mut Results,
    ) {
        let (scorer, first, done) = (&*self.scorer, rows.start, results.flags.len());
        let mut scored = scorer.run_block(batch, rows, &mut self.workspace);
        results.tolerated += scored.tolerated();
        results.flags.extend_from_slice(scored.flags());
        let flags = &mut results.flags[done..];
        failed.iter().for_each(|&row| flags[row] = RowFlags::FAILED);
        let value = &|row, input: usize| batch.arrays[input].value(first + row);
        self.function.run(
            &Rows { scorer, flags, value, problem },
            &mut scored,
            &mut results.column,
        );
        if self.reports_failures {
            flags.iter_mut().for_each(|it| it.is_failed = false);
        }
    }

    #[inline]
    fn row<'v>(&mut self, value: impl Fn(usize) -> Value<'v> + Copy, results: &mut Results) {
        let scorer = &*self.scorer;
        match scorer.run_row((0..scorer.input_count()).map(value), &mut self.workspace) {
            Ok(mut scored) => {
                results.flags.push(scored.flags()[0]);
                let (value, problem) = (&|_, input| value(input), &|_| unreachable!("no failure"));
                let rows = Rows { scorer, flags: &results.flags, value, problem };
                self.function.run(&rows, &mut scored, &mut results.column);
            }
            Err(fault) => self.fail(fault, results),
        }
    }

    /// Gives the function a single row that has failed. A row of NULLs stands in for it.
    #[cold]
    fn fail(&mut self, fault: Fault, results: &mut Results) {
        let arrays = vec![Data::Constant(Value::Null).into(); self.scorer.input_count()];
        self.block(&Batch { rows: 1, arrays }, 0..1, &[0], &|_| fault.error.clone(), results);
        self.fault = Some(fault);
    }
}

#[cold]
fn find_fault(
    scorer: &Scorer,
    spare: &RefCell<Option<Workspace>>,
    unpacker: Option<&Unpacker>,
    batch: &Batch<'_>,
    row: usize,
) -> Fault {
    let mut spare = spare.borrow_mut();
    let workspace = spare.get_or_insert_with(|| scorer.workspace());
    let Some(unpacker) = unpacker else { return scorer.fault(batch, row, workspace) };
    let error = unpacker
        .row(batch, row)
        .and_then(|values| scorer.run_row(values, workspace).map(drop).map_err(|it| it.error));
    Fault { row, array: None, error: error.expect_err("a row that fails in a block fails alone") }
}
