//! The two ways to run a [`Scorer`]: on a block of a batch, and on a single row. Both give the same
//! results, and hosts reach a model's answers through nothing else.

use std::ops::Range;

use crate::engine::{Inputs, Place, Scratch};
use crate::input::{Batch, Block, Fault, Flaw, Row, RowFlags, Tolerated, Value};
use crate::scorer::{DETAILS, PREPARED, SCORES, Scorer};
use crate::verdicts;

/// The working memory of one thread. It suits only the scorer that made it.
#[derive(Debug)]
pub struct Workspace {
    block: Block,
    row: Row,
    scratch: Scratch,
    /// That of the way to the forests.
    traced: Scratch,
}

/// Some rows that have been run. Only the predictions of those that are fine mean anything.
pub struct Scored<'a> {
    scorer: &'a Scorer,
    /// `None` for a single row.
    block: Option<&'a Block>,
    row: &'a mut Row,
    scratch: &'a mut Scratch,
    traced: &'a mut Scratch,
    /// Whether `row` has the texts of the block.
    has_texts: bool,
}

/// What one of a model's outputs says of those rows.
pub struct Predicted<'a> {
    scorer: &'a Scorer,
    scratch: &'a Scratch,
    rows: usize,
    scores: &'a [f64],
    /// The places of the output's values.
    values: &'a [Place],
    /// Empty unless the model is a classifier.
    classes: &'a [f64],
    decision: Option<Place>,
}

impl Scorer {
    /// Working memory for one thread.
    pub fn workspace(&self) -> Workspace {
        Workspace {
            block: Block::default(),
            row: self.row(),
            scratch: Scratch::default(),
            traced: Scratch::default(),
        }
    }

    /// The number of values that a row has: the features, and any segment and offset.
    #[inline]
    pub fn input_count(&self) -> usize {
        self.encoder().input_count()
    }

    /// The names of the features, in the model's order.
    pub fn feature_names(&self) -> impl Iterator<Item = &str> {
        self.model().schema().features.iter().map(|feature| feature.name.as_str())
    }

    /// The names of the outputs.
    pub fn output_names(&self) -> impl Iterator<Item = &str> {
        self.model().outputs().iter().map(|output| output.name.as_str())
    }

    /// The names of the prepared columns, if the model was compiled to show them.
    pub fn prepared_names(&self) -> impl Iterator<Item = &str> {
        self.model().output().prepared.iter().map(|it| it.0.as_str())
    }

    /// The names of the first output's classes.
    pub fn labels(&self) -> &[String] {
        &self.model().output().labels
    }

    /// The SHA-256 of the model's file, in hex.
    pub fn digest(&self) -> &str {
        self.model().fingerprint()
    }

    /// Parts the rows of a batch into the blocks that [`Self::run_block`] takes.
    pub fn blocks(&self, rows: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let step = self.program.block_rows();
        (0..rows).step_by(step).map(move |first| first..rows.min(first + step))
    }

    /// Runs one of the [blocks](Self::blocks) of a batch whose arrays are in the model's order. A
    /// row that fails stops no other, and [`Self::run_row`] tells why it did.
    pub fn run_block<'a>(
        &'a self,
        batch: &Batch<'_>,
        rows: Range<usize>,
        Workspace { block, row, scratch, traced }: &'a mut Workspace,
    ) -> Scored<'a> {
        self.encoder().encode_block(batch, rows, block);
        let all = self.program.start(block.inputs(), scratch);
        if all.iter().fold(0, |any, verdicts| any | verdicts) != 0 {
            for (&own, flags) in all.iter().zip(&mut block.flags).filter(|(own, _)| **own != 0) {
                verdicts::apply(own, flags, &mut block.tolerated);
            }
        }
        self.encoder().doubt_block(block);
        Scored { scorer: self, block: Some(block), row, scratch, traced, has_texts: false }
    }

    /// Runs a single row, whose values are in the model's order.
    #[inline]
    pub fn run_row<'a, 'v>(
        &'a self,
        values: impl IntoIterator<Item = Value<'v>>,
        Workspace { row, scratch, traced, .. }: &'a mut Workspace,
    ) -> Result<Scored<'a>, Fault> {
        self.encoder().encode_row(values, row)?;
        if let &[verdicts @ 1..=u8::MAX] = self.program.start(row.inputs(), scratch) {
            self.judge(verdicts, row)?;
        }
        self.encoder().doubt_row(row)?;
        Ok(Scored { scorer: self, block: None, row, scratch, traced, has_texts: true })
    }

    #[cold]
    fn judge(&self, all: u8, row: &mut Row) -> Result<(), Fault> {
        verdicts::apply(all, row.flags_mut(), &mut Tolerated::default());
        if row.flags().is_failed {
            let error = verdicts::describe(self.model(), self.encoder(), self.options(), row);
            return Err(Fault { row: 0, array: None, error });
        }
        Ok(())
    }

    /// Runs rows that have been encoded and judged before, for tests and benchmarks.
    #[doc(hidden)]
    #[inline]
    pub fn scores_of<'a>(&self, inputs: Inputs<'_>, workspace: &'a mut Workspace) -> &'a [f64] {
        self.program.start(inputs, &mut workspace.scratch);
        self.program.advance(SCORES, inputs, &mut workspace.scratch);
        self.program.column(self.program.results(SCORES)[0], inputs.rows, &workspace.scratch)
    }

    /// Runs a row again, as [`Scored::row`] gave it.
    pub fn rerun<'a>(&'a self, given: &Row, workspace: &'a mut Workspace) -> Scored<'a> {
        let Workspace { row, scratch, traced, .. } = workspace;
        row.clone_from(given);
        self.program.start(row.inputs(), scratch);
        Scored { scorer: self, block: None, row, scratch, traced, has_texts: true }
    }

    /// Why a row of a batch has failed, found by running it alone.
    #[cold]
    pub fn fault(&self, batch: &Batch<'_>, row: usize, workspace: &mut Workspace) -> Fault {
        let fault = self.run_row(batch.row(row), workspace).err();
        Fault { row, ..fault.expect("a row that fails in a block fails alone") }
    }

    /// Describes each of a row's flawed values that the options let through, but for NULL.
    pub fn warnings<'v>(
        &self,
        values: impl IntoIterator<Item = Value<'v>>,
    ) -> impl Iterator<Item = String> {
        values.into_iter().enumerate().filter_map(|(input, value)| {
            let flaw = self.encoder().convert(input, value).err().filter(|&it| it != Flaw::Null)?;
            Some(self.encoder().warning(input, value, flaw))
        })
    }
}

impl Scored<'_> {
    /// What became of each row.
    #[inline]
    pub fn flags(&self) -> &[RowFlags] {
        self.block.map_or(std::slice::from_ref(self.row.flags_ref()), |block| &block.flags)
    }

    /// How many values of a block the options let through. Those of a single row are not counted.
    pub fn tolerated(&self) -> Tolerated {
        self.block.map(|block| block.tolerated).unwrap_or_default()
    }

    /// The scores of one of the model's outputs, as the options `output` and `class` ask for them. A
    /// function that asks for none pays for none.
    #[inline]
    pub fn scores(&mut self, output: usize) -> &[f64] {
        let (rows, program) = (self.advance(SCORES), &self.scorer.program);
        program.column(program.results(SCORES)[output], rows, self.scratch)
    }

    /// All that one of the model's outputs predicts.
    #[inline]
    pub fn output(&mut self, output: usize) -> Predicted<'_> {
        let (rows, scorer, scratch) = (self.advance(DETAILS), self.scorer, &*self.scratch);
        let (own, program) = (&scorer.model().outputs()[output], &scorer.program);
        let (values, rest) =
            program.results(DETAILS)[scorer.details[output]..].split_at(own.values.len());
        let scores = program.column(program.results(SCORES)[output], rows, scratch);
        let classes = own.class.map_or(&[][..], |_| program.column(rest[0], rows, scratch));
        let decision = own.decision(scorer.class()).map(|_| rest[1]);
        Predicted { scorer, scratch, rows, scores, values, classes, decision }
    }

    /// One of the columns that the final estimator is fed.
    pub fn prepared(&mut self, column: usize) -> &[f64] {
        let (rows, program) = (self.advance(PREPARED), &self.scorer.program);
        program.column(program.results(PREPARED)[column], rows, self.scratch)
    }

    /// Computes a stage, and returns the number of rows.
    #[inline]
    fn advance(&mut self, stage: usize) -> usize {
        let inputs = self.block.map_or_else(|| self.row.inputs(), Block::inputs);
        self.scorer.program.advance(stage, inputs, self.scratch);
        inputs.rows
    }

    /// One of the rows, as an [`Explainer`](crate::explain::Explainer) takes it.
    pub fn row(&mut self, position: usize) -> &Row {
        if let Some(block) = self.block {
            block.copy_row(position, !std::mem::replace(&mut self.has_texts, true), self.row);
        }
        self.row
    }

    /// Replaces `numbers` by the leaf that one of the rows reaches in each tree.
    pub fn leaves(&mut self, position: usize, numbers: &mut Vec<i32>) {
        self.row(position);
        self.scorer.predictor().leaves(self.row.inputs(), self.traced, numbers);
    }
}

impl Predicted<'_> {
    /// The number that the options `output` and `class` ask for.
    #[inline]
    pub fn score(&self, row: usize) -> f64 {
        self.scores[row]
    }

    /// The position of a row's predicted class; 0 unless the model is a classifier.
    #[inline]
    pub fn class(&self, row: usize) -> usize {
        self.classes.get(row).map_or(0, |&class| class as usize)
    }

    /// A row's decision function, if the model has one in place of probabilities.
    pub fn decision(&self, row: usize) -> Option<f64> {
        self.decision.map(|it| self.scorer.program.column(it, self.rows, self.scratch)[row])
    }

    /// Each row's probability of a class.
    #[inline]
    pub fn probabilities(&self, class: usize) -> &[f64] {
        self.scorer.program.column(self.values[class], self.rows, self.scratch)
    }
}
