//! Scores rows with a model, and holds the results against their labels.

use std::sync::Arc;

use super::classes::{Class, number};
use super::rows::{finite, weight};
use super::state::{Metrics, Observation};
use crate::error::{Error, Result, quote};
use crate::input::{Batch, Fault, Value, list};
use crate::model::Task;
use crate::options::OutputKind;
use crate::scorer::Scorer;
use crate::scoring::{Predicted, Workspace};

/// Evaluates a model on one thread.
#[derive(Debug)]
pub struct Evaluator {
    scorer: Arc<Scorer>,
    workspace: Workspace,
}

impl Evaluator {
    /// Fails for a model with several outputs, of which none was chosen.
    pub fn new(scorer: Arc<Scorer>) -> Result<Self> {
        scorer.check_one_target()?;
        Ok(Self { workspace: scorer.workspace(), scorer })
    }

    /// The sums of a batch of the model's inputs, the labels and perhaps the weights.
    pub fn run(&mut self, mut batch: Batch<'_>) -> Result<Metrics, Fault> {
        let Self { scorer, workspace } = self;
        let inputs = scorer.encoder().input_count();
        let truths = batch.arrays.split_off(inputs);
        let mut metrics =
            Metrics { names: scorer.model().output().labels.clone(), ..<_>::default() };
        for rows in scorer.blocks(batch.rows) {
            let mut scored = scorer.run_block(&batch, rows.clone(), workspace);
            let flags = scored.flags().to_vec();
            if let Some(at) = flags.iter().position(|it| it.is_failed) {
                return Err(scorer.fault(&batch, rows.start + at, workspace));
            }
            let prediction = scored.output(0);
            for (at, row) in rows.enumerate() {
                let fault = |array| move |error| Fault { row, array: Some(inputs + array), error };
                let seen =
                    observe(scorer, &prediction, at, truths[0].value(row)).map_err(fault(0))?;
                let weight = truths.get(1).map_or(Ok(Some(1.0)), |it| weight(it.value(row)));
                metrics.add(seen.filter(|_| !flags[at].is_null).zip(weight.map_err(fault(1))?));
            }
        }
        metrics.settle();
        Ok(metrics)
    }
}

fn observe(
    scorer: &Scorer,
    prediction: &Predicted<'_>,
    row: usize,
    label: Value<'_>,
) -> Result<Option<Observation>> {
    let (output, kind) = (scorer.model().output(), scorer.options().output);
    let score = Some(prediction.score(row)).filter(|it| it.is_finite());
    if !output.task.is_classification() {
        let numbers = finite("label", label)?.zip(score);
        return Ok(numbers.map(|(label, score)| Observation::of_numbers(label, score)));
    }
    let Some((class, score)) = find_class(&output.labels, label)?.zip(score) else {
        return Ok(None);
    };
    let positive = match kind {
        Some(OutputKind::Class) => (output.task == Task::Binary).then_some(1),
        _ => scorer.class().or((output.task == Task::Binary).then_some(1)),
    };
    let mut seen = match positive {
        Some(positive) => Observation::of_numbers((class == positive).into(), score),
        None => Observation {
            likelihood: Some(prediction.probabilities(class)[row]),
            ..Observation::default()
        },
    };
    seen.likelihood.take_if(|_| kind == Some(OutputKind::Margin));
    seen.classes = Some([class, prediction.class(row)].map(|it| Class::Number(it as i64)));
    Ok(Some(seen))
}

/// The position of the class that has a label's name or, failing that, its value as a number.
fn find_class(names: &[String], label: Value<'_>) -> Result<Option<usize>> {
    let (text, value) = (label.to_text(), number(label));
    let is_equal = |name: &String| value.is_some() && number(Value::Text(name.as_bytes())) == value;
    let by_name = names.iter().position(|name| *name == text && label != Value::Null);
    match by_name.or_else(|| names.iter().position(is_equal)) {
        None if value.is_none_or(|it| !it.is_nan()) => Err(Error::Value(format!(
            "the label {} is none of the model's classes, {}; if the file stores no names for \
             them, give those with the option labels",
            quote(&*text),
            list(names.iter().map(quote))
        ))),
        class => Ok(class),
    }
}
