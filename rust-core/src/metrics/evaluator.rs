//! Scores rows with one model or two, and holds the results against their labels.

use std::ops::Range;
use std::sync::Arc;

use super::evaluation::Evaluation;
use super::measures::{Contrast, Grouped, Measures, Quality};
use super::observe::{observe, position, positive_class};
use super::rows::weight;
use super::state::Observation;
use super::truths::Truths;
use crate::error::{Error, Result, quote};
use crate::info::ThresholdInfo;
use crate::input::{Batch, Fault, Value};
use crate::scorer::Scorer;
use crate::scoring::Workspace;

/// Evaluates models on one thread. A row counts only if all of them score it.
#[derive(Debug)]
pub struct Evaluator {
    sides: Vec<Side>,
    /// The positions of the labels, the weights and the groups among the arrays of a batch.
    labels: usize,
    weights: Option<usize>,
    groups: Option<usize>,
    by: Option<String>,
}

#[derive(Debug)]
struct Side {
    scorer: Arc<Scorer>,
    workspace: Workspace,
    /// Its inputs among the arrays of a batch.
    inputs: Range<usize>,
    /// The other model's names for its classes, if the two share none.
    aliases: Vec<String>,
    /// How a message names it, if there are two.
    title: Option<&'static str>,
}

impl Evaluator {
    /// Evaluates one model, or an old and a new one. It fails for a model with several outputs, of
    /// which none was chosen.
    pub fn new(scorers: &[Arc<Scorer>], truths: &Truths) -> Result<Self> {
        truths.check(scorers)?;
        let (mut sides, mut labels) = (Vec::new(), 0);
        for scorer in scorers {
            scorer.check_one_target()?;
            let (workspace, inputs) = (scorer.workspace(), labels..labels + scorer.input_count());
            labels = inputs.end;
            let scorer = Arc::clone(scorer);
            sides.push(Side { scorer, workspace, inputs, aliases: Vec::new(), title: None });
        }
        if let [old, new] = &mut sides[..] {
            pair(old, new)?;
        }
        let (weights, groups) =
            (truths.weight.as_ref().map(|_| labels + 1), truths.groups(scorers));
        Ok(Self { sides, labels, weights, groups, by: truths.by.clone() })
    }

    /// The evaluation of no rows.
    pub fn start(&self) -> Evaluation {
        let names = self.sides.iter().map(|it| it.scorer.labels().to_vec());
        Evaluation::new(names.collect(), self.by.clone())
    }

    /// The sums of a batch of each model's inputs, and then of the [other columns](Truths::columns).
    /// A row that a lone model fails is an error, and one that either of two fails is skipped.
    pub fn run(&mut self, batch: &Batch<'_>) -> Result<Evaluation, Fault> {
        let mut evaluation = self.start();
        let seen = self.sides.iter_mut().map(|side| side.observe(batch, self.labels));
        let (mut seen, mut of_row) = (seen.collect::<Result<Vec<_>, _>>()?, Vec::new());
        for row in 0..batch.rows {
            let value = |array: usize| batch.arrays[array].value(row);
            let fault = |array| move |error| Fault { row, array, error };
            let weight = self.weights.map_or(Ok(Some(1.0)), |it| weight(value(it)));
            let weight = weight.map_err(fault(self.weights))?;
            of_row.clear();
            of_row.extend(seen.iter_mut().filter_map(|all| all[row].take()));
            let counted = weight.filter(|_| of_row.len() == seen.len()).map(|it| (&of_row[..], it));
            evaluation.add(self.groups.map(value), counted).map_err(fault(self.groups))?;
        }
        evaluation.settle();
        Ok(evaluation)
    }

    /// The measures of the first model.
    pub fn quality(&self, evaluation: Evaluation) -> Quality {
        let scorer = &self.sides[0].scorer;
        Quality {
            model: scorer.digest().to_owned(),
            threshold: ThresholdInfo::of(scorer.predictor()),
            measures: evaluation.report(|sums| Measures::of(&sums[0], positive_class(scorer))),
        }
    }

    /// The measures of the first model beside those of the last.
    pub fn contrast(&self, evaluation: Evaluation) -> Grouped<Contrast> {
        evaluation.report(|sums| {
            let measures =
                |at: usize| Measures::of(&sums[at], positive_class(&self.sides[at].scorer));
            Contrast::of(measures(0), measures(sums.len() - 1))
        })
    }
}

/// Classes that share no name, as 0 and 1 against no and yes, go by their positions.
fn pair(old: &mut Side, new: &mut Side) -> Result<()> {
    (old.title, new.title) = (Some("the old model"), Some("the new model"));
    let [was, is] = [&old.scorer, &new.scorer].map(|it| it.labels());
    let twin = |name: &String| position(is, Value::Text(name.as_bytes()));
    if was.len() == is.len() && was.iter().all(|name| twin(name).is_none()) {
        (old.aliases, new.aliases) = (is.to_vec(), was.to_vec());
    } else if let [Some(first), Some(second)] =
        [&old.scorer, &new.scorer].map(|it| positive_class(it))
        && twin(&was[first]) != Some(second)
    {
        return Err(Error::Option(format!(
            "the old model scores the class {} and the new one {}, so their measures do not \
             compare; choose one with {}",
            quote(&was[first]),
            quote(&is[second]),
            old.scorer.options().spelling.of("class", "LABEL")
        )));
    }
    Ok(())
}

impl Side {
    /// What each row tells, unless it has no score or no label.
    fn observe(
        &mut self,
        all: &Batch<'_>,
        labels: usize,
    ) -> Result<Vec<Option<Observation>>, Fault> {
        let Self { scorer, workspace, inputs, aliases, title } = self;
        let batch = Batch { rows: all.rows, arrays: all.arrays[inputs.clone()].to_vec() };
        let mut seen = Vec::with_capacity(batch.rows);
        for rows in scorer.blocks(batch.rows) {
            let mut scored = scorer.run_block(&batch, rows.clone(), workspace);
            let flags = scored.flags().to_vec();
            if let Some(at) = flags.iter().position(|it| it.is_failed && title.is_none()) {
                return Err(scorer.fault(&batch, rows.start + at, workspace));
            }
            let prediction = scored.output(0);
            for ((at, row), flags) in rows.enumerate().zip(flags) {
                let own =
                    observe((scorer, aliases), &prediction, at, all.arrays[labels].value(row));
                let own = own.map_err(|error| Fault {
                    row,
                    array: Some(labels),
                    error: if let Some(title) = title { error.at(title) } else { error },
                })?;
                seen.push(own.filter(|_| !flags.is_null && !flags.is_failed));
            }
        }
        Ok(seen)
    }
}
