//! Holds what a model predicts for a row against the row's label.

use super::classes::{Class, number};
use super::rows::finite;
use super::state::Observation;
use crate::error::{Error, Result, quote};
use crate::input::{Value, list};
use crate::model::Task;
use crate::options::OutputKind;
use crate::scorer::Scorer;
use crate::scoring::Predicted;

/// The class that is measured against the rest, if there is one.
pub fn positive_class(scorer: &Scorer) -> Option<usize> {
    let second = (scorer.model().output().task == Task::Binary).then_some(1);
    scorer.class().or(second)
}

/// `aliases` are other names of the model's classes, in their order, or none.
pub fn observe(
    (scorer, aliases): (&Scorer, &[String]),
    prediction: &Predicted<'_>,
    row: usize,
    label: Value<'_>,
) -> Result<Option<Observation>> {
    let (output, kind) = (scorer.model().output(), scorer.options().output);
    // Without probabilities the score is 0 or 1, and only the decision function ranks the rows.
    let decision = prediction.decision(row).filter(|_| kind.is_none());
    let score = Some(decision.unwrap_or(prediction.score(row))).filter(|it| it.is_finite());
    if !output.task.is_classification() {
        let numbers = finite("label", label)?.zip(score);
        return Ok(numbers.map(|(label, score)| Observation::of_numbers(label, score)));
    }
    let Some((class, score)) = find_class(&output.labels, aliases, label)?.zip(score) else {
        return Ok(None);
    };
    let positive = match kind {
        Some(OutputKind::Class) => (output.task == Task::Binary).then_some(1),
        _ => positive_class(scorer),
    };
    let mut seen = match positive {
        Some(positive) => Observation::of_numbers((class == positive).into(), score),
        None => Observation {
            likelihood: Some(prediction.probabilities(class)[row]),
            ..Observation::default()
        },
    };
    seen.likelihood.take_if(|_| kind == Some(OutputKind::Margin) || output.lacks_probabilities);
    seen.classes = Some([class, prediction.class(row)].map(|it| Class::Number(it as i64)));
    Ok(Some(seen))
}

/// The position of the class that has a label's name or, failing that, its value as a number.
pub fn position(names: &[String], label: Value<'_>) -> Option<usize> {
    let (text, value) = (label.to_text(), number(label));
    let is_equal = |name: &String| value.is_some() && number(Value::Text(name.as_bytes())) == value;
    let by_name = names.iter().position(|name| *name == text && label != Value::Null);
    by_name.or_else(|| names.iter().position(is_equal))
}

fn find_class(names: &[String], aliases: &[String], label: Value<'_>) -> Result<Option<usize>> {
    match position(names, label).or_else(|| position(aliases, label)) {
        None if number(label).is_none_or(|it| !it.is_nan()) => Err(Error::Value(format!(
            "the label {} is none of the model's classes, {}; if the file stores no names for \
             them, give those with the option labels",
            quote(&*label.to_text()),
            list(names.iter().map(quote))
        ))),
        class => Ok(class),
    }
}
