//! Outputs of the shapes that several trainers share.

use scoredata_model::{Output, Step, Target, Task};

/// The labels of a model whose file names no classes: `0`, `1`, ...
pub(super) fn numbered_labels(count: usize) -> Vec<String> {
    (0..count).map(|class| class.to_string()).collect()
}

/// The outputs of a booster. A multiclass model has one, and any other one for each sum, under its
/// name if there are as many `names`. `link` makes the value, the positive class's probability, or
/// that of every class.
pub(super) fn of_task(task: Task, link: &[Step], sums: usize, names: Vec<String>) -> Vec<Target> {
    let mut link = link.to_vec();
    link.extend((task == Task::Binary).then_some(Step::Complement));
    let (classes, width) = match task {
        Task::Multiclass => (sums, sums),
        Task::Binary => (2, 1),
        Task::Regression | Task::Anomaly => (0, 1),
    };
    let output = Output { task, labels: numbered_labels(classes), link, ..Output::regression() };
    let count = sums / width.max(1);
    let names = if names.len() == count { names } else { numbered_labels(count) };
    let target =
        |(name, first)| Target { name, sums: first..first + width, output: output.clone() };
    names.into_iter().zip(0..).map(target).collect()
}
