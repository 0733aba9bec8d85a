//! One use of a function by one thread, with its buffers.

use scoredata_core::{BatchScorer, Call, Extras, Plan, Reply, RowFlags};

use crate::batch;
use crate::boundary::Result;
use crate::buffers::Buffers;
use crate::cells::Cells;

pub struct OpenCall {
    pub plan: Plan,
    pub buffers: Option<Buffers>,
    call: Call,
    /// Started at the first batch.
    batch_scorer: Option<BatchScorer>,
}

impl OpenCall {
    pub fn new(plan: Plan) -> Result<Self> {
        Ok(Self { call: plan.start()?, plan, buffers: None, batch_scorer: None })
    }

    /// Runs the row in the buffer. Returns its flags, as `NativeCall.java` numbers them, or, if
    /// the reply did not fit, the reply's size negated.
    #[inline]
    pub fn evaluate(&mut self) -> Result<i32> {
        let (row, reply) = self.buffers.as_mut().expect("buffers are attached").views();
        let cells = Cells::new(row, 0, self.plan.used_columns().len());
        let mut reply = Reply::new(reply);
        let RowFlags { unseen, invalid, is_null, .. } = if self.plan.is_packed() {
            match self.plan.unpack(|| cells.items()) {
                Ok(values) => self.call.run_row(|input| values[input], &mut reply)?,
                Err(error) => self.call.recover(error, &mut reply)?,
            }
        } else {
            self.call.run_row(
                #[inline(always)]
                |cell| cells.value(cell),
                &mut reply,
            )?
        };
        let flags = i32::from(unseen) | i32::from(invalid) << 1 | i32::from(is_null) << 2;
        let negated = |size| -i32::try_from(size).expect("a reply is under 2 GiB");
        Ok(reply.overflow().map_or(flags, negated))
    }

    /// Scores the batch in the buffer.
    pub fn score_batch(&mut self, rows: usize) -> Result<()> {
        let (bytes, reply) = self.buffers.as_mut().expect("buffers are attached").views();
        let scorer = match &mut self.batch_scorer {
            Some(scorer) => scorer,
            absent => absent.insert(self.plan.batch_scorer(Extras::default())?),
        };
        let results = scorer.run(&batch::read(bytes, self.plan.used_columns().len(), rows));
        batch::write_scores(&results.map_err(|fault| fault.error)?, reply);
        Ok(())
    }

    /// Adds rows to the state of an aggregate, and returns the new state.
    pub fn add(&mut self, state: &[u8], rows: &[u8]) -> Result<Vec<u8>> {
        Ok(self.call.add(state, &batch::of_rows(rows, &self.plan)?)?)
    }
}
