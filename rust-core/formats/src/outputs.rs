//! Outputs of the shapes that several trainers share.

use scoredata_model::error::Result;
use scoredata_model::{Builder, Output, Task, Val};

use crate::link::Link;

/// The labels of a model whose file names no classes: `0`, `1`, ...
pub(crate) fn numbered_labels(count: usize) -> Vec<String> {
    (0..count).map(|class| class.to_string()).collect()
}

/// The outputs of a booster. A multiclass model has one, and any other one for each margin, under its
/// name if there are as many `names`. `link` makes the value, the positive class's probability, or
/// that of every class.
pub(crate) fn of_task(
    g: &mut Builder,
    (task, link): (Task, Link),
    margins: &[Val],
    names: Vec<String>,
) -> Result<Vec<Output>> {
    let (classes, width, link) = match task {
        Task::Multiclass => (margins.len(), margins.len().max(1), link),
        Task::Binary => (2, 1, link.both_classes()),
        Task::Regression | Task::Anomaly => (0, 1, link),
    };
    let count = margins.len() / width;
    let names = if names.len() == count { names } else { numbered_labels(count) };
    let output = |(name, margins): (String, &[Val])| {
        Ok(Output { name, task, ..link.output(g, numbered_labels(classes), margins.into())? })
    };
    names.into_iter().zip(margins.chunks(width)).map(output).collect()
}
