//! The two ways to run a [`Scorer`]: on a block of a batch, and on a single row. Both give the same
//! results, and hosts reach a model's answers through nothing else.

use std::ops::Range;

use crate::input::{Batch, Block, Fault, Flaw, Row, RowFlags, Tolerated, Value};
use crate::model::Prediction;
use crate::predictor::Scratch;
use crate::scorer::Scorer;

/// The working memory of one thread. It suits only the scorer that made it.
#[derive(Debug)]
pub struct Workspace {
    block: Block,
    row: Row,
    scratch: Scratch,
}

/// Some rows that have been run. Only the predictions of those that are fine mean anything.
pub struct Scored<'a> {
    scorer: &'a Scorer,
    /// `None` for a single row.
    block: Option<&'a Block>,
    row: &'a mut Row,
    scratch: &'a mut Scratch,
    has_sums: bool,
}

/// What one of a model's outputs says of those rows.
pub struct Predicted<'a> {
    scorer: &'a Scorer,
    output: usize,
    prediction: Prediction<'a>,
}

impl Scorer {
    /// Working memory for one thread.
    pub fn workspace(&self) -> Workspace {
        Workspace { block: Block::default(), row: self.row(), scratch: self.scratch() }
    }

    /// The number of values that a row has: the features, and any offset.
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
        self.model().targets().iter().map(|target| target.name.as_str())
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
        let step = self.predictor().block_rows();
        (0..rows).step_by(step).map(move |first| first..rows.min(first + step))
    }

    /// Runs one of the [blocks](Self::blocks) of a batch whose arrays are in the model's order. A
    /// row that fails stops no other, and [`Self::run_row`] tells why it did.
    pub fn run_block<'a>(
        &'a self,
        batch: &Batch<'_>,
        rows: Range<usize>,
        Workspace { block, row, scratch }: &'a mut Workspace,
    ) -> Scored<'a> {
        self.encoder().encode_block(batch, rows, block);
        Scored { scorer: self, block: Some(block), row, scratch, has_sums: false }
    }

    /// Runs a single row, whose values are in the model's order.
    #[inline]
    pub fn run_row<'a, 'v>(
        &'a self,
        values: impl IntoIterator<Item = Value<'v>>,
        Workspace { row, scratch, .. }: &'a mut Workspace,
    ) -> Result<Scored<'a>, Fault> {
        self.encoder().encode_or_blame(values, row)?;
        Ok(Scored { scorer: self, block: None, row, scratch, has_sums: false })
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

    /// The predictions of one of the model's outputs. A function that asks for none pays for none.
    #[inline]
    pub fn output(&mut self, output: usize) -> Predicted<'_> {
        let (rows, inputs) = match self.block {
            Some(block) => (block.flags.len(), &block.values[..]),
            None => (1, self.row.values()),
        };
        let (scorer, predictor) = (self.scorer, self.scorer.predictor());
        if !std::mem::replace(&mut self.has_sums, true) {
            predictor.sum(rows, inputs, self.scratch);
        }
        let prediction = predictor.predict_target(output, rows, inputs, self.scratch);
        Predicted { scorer, output, prediction }
    }

    /// One of the rows, as an [`Explainer`](crate::explain::Explainer) takes it.
    pub fn row(&mut self, position: usize) -> &Row {
        self.block.inspect(|block| block.copy_row(position, self.row));
        self.row
    }

    /// Replaces `numbers` by the leaf that one of the rows reaches in each tree.
    pub fn leaves(&mut self, position: usize, numbers: &mut Vec<i32>) {
        self.row(position);
        self.scorer.predictor().leaves(self.row.values(), self.scratch, numbers);
    }
}

impl Predicted<'_> {
    /// The number that the options `output` and `class` ask for.
    #[inline]
    pub fn score(&self, row: usize) -> f64 {
        self.scorer.score_of_target(self.output, &self.prediction, row)
    }

    /// The position of a row's predicted class; 0 unless the model is a classifier.
    #[inline]
    pub fn class(&self, row: usize) -> usize {
        self.prediction.class(row)
    }

    /// Each row's probability of a class.
    #[inline]
    pub fn probabilities(&self, class: usize) -> &[f64] {
        &self.prediction.values[class * self.prediction.rows..][..self.prediction.rows]
    }
}
