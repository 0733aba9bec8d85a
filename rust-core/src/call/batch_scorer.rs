//! Scores batches into plain columns: the score, and what else was asked for.

use std::sync::Arc;

use super::Tally;
use crate::error::Result;
use crate::explain::{BIAS, Explainer};
use crate::input::{Batch, Fault};
use crate::scorer::Scorer;
use crate::scoring::{Scored, Workspace};

/// The columns to give besides the score.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// The label, and each class's probability; nothing for a regression.
    pub probabilities: bool,
    /// Each feature's contribution, and the bias.
    pub explain: bool,
}

/// One column of results, in which `None` is NULL.
#[derive(Clone, Debug)]
pub enum ResultColumn {
    /// Scores, probabilities or contributions.
    Numbers(Vec<Option<f64>>),
    /// Positions among the labels that come with them.
    Labels(Vec<Option<u32>>, Arc<[String]>),
}

/// One result.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    /// NULL.
    Null,
    /// A score, probability or contribution.
    Number(f64),
    /// The name of a class.
    Label(&'a str),
}

/// The results of a batch.
#[derive(Clone, Debug)]
pub struct Results {
    /// One for each of [`BatchScorer::names`].
    pub columns: Vec<ResultColumn>,
    /// The batch's rows and flawed values.
    pub tally: Tally,
}

impl Results {
    /// The results of one row.
    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        self.columns.iter().map(move |column| match column {
            ResultColumn::Numbers(numbers) => numbers[row].map_or(Cell::Null, Cell::Number),
            ResultColumn::Labels(classes, labels) => {
                classes[row].map_or(Cell::Null, |class| Cell::Label(&labels[class as usize]))
            }
        })
    }
}

/// What one thread scores batches with. Its memory follows the batch, not the number of batches.
#[derive(Debug)]
pub struct BatchScorer {
    scorer: Arc<Scorer>,
    names: Vec<String>,
    /// Empty unless probabilities are given.
    labels: Arc<[String]>,
    explainer: Option<Explainer>,
    workspace: Workspace,
}

impl BatchScorer {
    /// Fails if the model cannot give the `extras`.
    pub fn new(scorer: Arc<Scorer>, extras: Extras) -> Result<Self> {
        let model = scorer.model();
        let labels = if extras.probabilities { model.output().labels.clone() } else { Vec::new() };
        let mut names = match model.outputs() {
            [_] => vec!["score".to_owned()],
            several => several.iter().map(|target| format!("score_{}", target.name)).collect(),
        };
        if !labels.is_empty() {
            scorer.check_one_target()?;
        }
        names.extend(labels.first().map(|_| "label".into()));
        names.extend(labels.iter().map(|label| format!("p_{label}")));
        let mut explainer = None;
        if extras.explain {
            explainer = Some(Explainer::new(Arc::clone(&scorer))?);
            let features = model.schema().features.iter().map(|feature| feature.name.as_str());
            names.extend(features.chain([BIAS]).map(|name| format!("shap_{name}")));
        }
        Ok(Self { workspace: scorer.workspace(), scorer, names, labels: labels.into(), explainer })
    }

    /// The names of the result columns, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether a result column holds labels. All others hold numbers.
    pub fn is_label(&self, column: usize) -> bool {
        column == 1 && !self.labels.is_empty()
    }

    /// Scores a batch, whose arrays are in the model's order.
    pub fn run(&mut self, batch: &Batch<'_>) -> Result<Results, Fault> {
        let column = |_| Vec::with_capacity(batch.rows);
        let count = self.names.len() - usize::from(!self.labels.is_empty());
        let mut numbers: Vec<Vec<Option<f64>>> = (0..count).map(column).collect();
        let (mut classes, mut tally) = (Vec::new(), Tally::default());
        let targets = self.scorer.model().outputs().len();
        for rows in self.scorer.blocks(batch.rows) {
            let mut scored = self.scorer.run_block(batch, rows.clone(), &mut self.workspace);
            if let Some(at) = scored.flags().iter().position(|it| it.is_failed) {
                return Err(self.scorer.fault(batch, rows.start + at, &mut self.workspace));
            }
            tally += Tally::of(scored.flags(), scored.tolerated());
            let (predicted, explained) = numbers.split_at_mut(targets + self.labels.len());
            predict(&mut scored, targets, predicted, &mut classes);
            if let Some(explainer) = &mut self.explainer {
                explain(&mut scored, explainer, explained);
            }
        }
        let mut columns: Vec<_> = numbers.into_iter().map(ResultColumn::Numbers).collect();
        if !self.labels.is_empty() {
            columns.insert(1, ResultColumn::Labels(classes, Arc::clone(&self.labels)));
        }
        Ok(Results { columns, tally })
    }
}

/// Appends a block's scores and its probabilities, or the scores of each output.
fn predict(
    scored: &mut Scored<'_>,
    targets: usize,
    columns: &mut [Vec<Option<f64>>],
    classes: &mut Vec<Option<u32>>,
) {
    let flags = scored.flags().to_vec();
    let rows = || flags.iter().enumerate().map(|(row, it)| (!it.is_null).then_some(row));
    for (target, column) in columns[..targets].iter_mut().enumerate() {
        let scores = scored.scores(target);
        column.extend(rows().map(|row| Some(scores[row?])));
    }
    if columns.len() > targets {
        let predicted = scored.output(0);
        for (class, column) in columns[targets..].iter_mut().enumerate() {
            let probabilities = predicted.probabilities(class);
            column.extend(rows().map(|row| Some(probabilities[row?])));
        }
        classes.extend(rows().map(|row| Some(predicted.class(row?) as u32)));
    }
}

/// Appends a block's contributions. Those that the option `top` leaves out are NULL.
fn explain(scored: &mut Scored<'_>, explainer: &mut Explainer, columns: &mut [Vec<Option<f64>>]) {
    for position in 0..scored.flags().len() {
        let (explanation, at) = (explainer.explain(scored.row(position)), columns[0].len());
        columns.iter_mut().for_each(|column| column.push(None));
        if let (Some(explanation), [features @ .., bias]) = (explanation, &mut *columns) {
            for &feature in explanation.ranked {
                features[feature][at] = Some(explanation.contributions[feature]);
            }
            bias[at] = Some(explanation.bias);
        }
    }
}
