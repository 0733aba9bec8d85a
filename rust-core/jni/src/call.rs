//! One use of a function by one thread, with its buffers.

use std::sync::Arc;

use scoredata_core::{Batch, Call, Error, Plan};

use crate::boundary::{Failure, Result};
use crate::buffers::Buffers;
use crate::cells::Cells;
use crate::{batch, results};

pub struct OpenCall {
    pub plan: Arc<Plan>,
    pub buffers: Option<Buffers>,
    /// The columns that Java writes, in ascending order. Each has one cell, in its *slot*.
    pub columns: Vec<usize>,
    /// The slot of each of the plan's used columns.
    slots: Vec<usize>,
    call: Call,
}

fn attached(buffers: &mut Option<Buffers>) -> (&[u8], &mut [u8]) {
    buffers.as_mut().expect("buffers are attached").views()
}

impl OpenCall {
    pub fn new(plan: Arc<Plan>) -> Result<Self> {
        let mut columns = plan.used_columns().to_vec();
        columns.sort_unstable();
        columns.dedup();
        let slots = plan.used_columns().iter().map(|it| columns.partition_point(|to| to < it));
        Ok(Self { call: plan.start()?, slots: slots.collect(), columns, plan, buffers: None })
    }

    /// Runs the row in the buffer, and returns as [`Self::reply`] does.
    #[inline]
    pub fn run_row(&mut self) -> Result<i32> {
        if self.plan.is_packed() {
            return self.run_batch(1);
        }
        let (row, _) = attached(&mut self.buffers);
        let (cells, slots) = (Cells::new(row, 0, self.columns.len()), &self.slots[..]);
        self.call.run_row(
            #[inline(always)]
            |input| cells.value(slots[input]),
        );
        self.reply()
    }

    /// The same for the batch in the buffer.
    pub fn run_batch(&mut self, rows: usize) -> Result<i32> {
        self.call.run(&batch::read(attached(&mut self.buffers).0, &self.slots, rows));
        self.reply()
    }

    /// The same for a row that could not be written.
    pub fn refuse_row(&mut self, message: String) -> Result<i32> {
        self.call.refuse_row(Error::Value(message));
        self.reply()
    }

    /// Writes the last results. Returns the flags that any row has or, if the results did not fit,
    /// their size negated.
    #[inline]
    pub fn reply(&mut self) -> Result<i32> {
        match results::write(self.call.results(), attached(&mut self.buffers).1) {
            Ok(flags) => Ok(flags.into()),
            Err(size) => i32::try_from(size).map(|it| -it).map_err(|_| Failure::LargeResults),
        }
    }

    /// Why a row of the last run has failed. A batch must still be in the buffer.
    pub fn problem(&mut self, row: usize) -> String {
        let batch = match self.call.results().flags.len() {
            1 => Batch::default(),
            rows => batch::read(attached(&mut self.buffers).0, &self.slots, rows),
        };
        self.call.fault(&batch, row).error.to_string()
    }

    /// Adds collected rows to the state of an aggregate, and returns the new state.
    pub fn add_rows(&mut self, state: &[u8], rows: &[u8]) -> Result<Vec<u8>> {
        Ok(self.call.add(state, &batch::of_rows(rows, &self.slots))?)
    }

    /// The same for the batch in the buffer.
    pub fn add_batch(&mut self, state: &[u8], rows: usize) -> Result<Vec<u8>> {
        Ok(self.call.add(state, &batch::read(attached(&mut self.buffers).0, &self.slots, rows))?)
    }
}
