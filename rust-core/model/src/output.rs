//! From the sums of trees to margins, probabilities and a class.

use super::isotonic::interpolate;
use super::step::Context;
use super::{Model, Schema, Step, Target, TieBreak};
use crate::error::{Error, Result};

/// What a model predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// A value, or a ranking score.
    Regression,
    /// One of two classes; the second is the positive one.
    Binary,
    /// One of several classes.
    Multiclass,
    /// How unusual a row is.
    Anomaly,
}

impl Task {
    /// The name by which users see the task.
    pub fn name(self) -> &'static str {
        match self {
            Self::Regression => "regression",
            Self::Binary => "binary",
            Self::Multiclass => "multiclass",
            Self::Anomaly => "anomaly",
        }
    }

    /// Whether the model has classes.
    #[inline]
    pub fn is_classification(self) -> bool {
        matches!(self, Self::Binary | Self::Multiclass)
    }
}

/// How a classifier picks its class.
#[derive(Clone, Debug)]
pub enum Decision {
    /// The first of the most probable classes.
    MostProbable,
    /// The last of them.
    LastMostProbable,
    /// The first of the classes with the largest margin, which tells apart equal probabilities.
    LargestMargin,
    /// The last of them.
    LastLargestMargin,
    /// The positive class if its probability is at least this.
    AtLeast(f64),
    /// One of two classes if a number is at least the threshold, and otherwise the other.
    Reaches {
        /// The position of the class.
        class: usize,
        /// Whether the number is its margin, instead of its probability.
        by_margin: bool,
        /// The threshold.
        threshold: f64,
    },
    /// The first class whose probability, divided by a number of its own, is the largest.
    Scaled(Vec<f64>),
    /// The most probable class, or the one that H2O draws if several are.
    BrokenTies(TieBreak),
}

/// What turns a binary classifier's probabilities into a calibrated one for the positive class.
#[derive(Clone, Debug)]
pub enum Calibration {
    /// Steps that make one value of the two probabilities.
    Steps(Vec<Step>),
    /// Straight lines through points of (probability, calibrated probability), sorted by the
    /// first. The curve is level beyond its ends.
    Isotonic(Vec<(f64, f64)>),
}

/// The last stage of a model.
#[derive(Clone, Debug)]
pub struct Output {
    /// What is predicted.
    pub task: Task,
    /// The names of the classes; empty unless the task is a classification.
    pub labels: Vec<String>,
    /// Turns the sums into margins: one, which is the positive class's in a binary model, or one
    /// per class.
    pub margin: Vec<Step>,
    /// Turns the margins into the value, or into one probability per class.
    pub link: Vec<Step>,
    /// How the class is picked.
    pub decision: Decision,
    /// The calibration, if the file holds one.
    pub calibration: Option<Calibration>,
}

/// Reusable memory for a [`Prediction`].
#[derive(Clone, Debug, Default)]
pub struct OutputBuffers {
    margins: Vec<f64>,
    values: Vec<f64>,
    calibrated: Vec<f64>,
}

/// Everything that a model says of some rows. Each slice holds whole columns, end to end.
#[derive(Clone, Copy, Debug)]
pub struct Prediction<'a> {
    /// The length of a column.
    pub rows: usize,
    /// The values before the link: one column, or one per class.
    pub margins: &'a [f64],
    /// The predicted value, or the probability of each class.
    pub values: &'a [f64],
    /// The calibrated probability of the positive class; empty if the model has no calibration.
    pub calibrated: &'a [f64],
    decision: &'a Decision,
    inputs: &'a [f64],
}

impl Output {
    /// The output of a regression that returns its one sum as it is.
    pub fn regression() -> Self {
        Self {
            task: Task::Regression,
            labels: Vec::new(),
            margin: Vec::new(),
            link: Vec::new(),
            decision: Decision::MostProbable,
            calibration: None,
        }
    }

    pub(super) fn check(&self, sums: usize, schema: &Schema) -> Result<()> {
        let margins = Step::width_after(&self.margin, sums)?;
        let values = Step::width_after(&self.link, margins)?;
        let classes = self.labels.len();
        let task_fits = match self.task {
            Task::Regression | Task::Anomaly => (margins, values, classes) == (1, 1, 0),
            Task::Binary => (1..=2).contains(&margins) && (values, classes) == (2, 2),
            Task::Multiclass => classes >= 2 && (margins, values) == (classes, classes),
        };
        let decision_fits = match &self.decision {
            Decision::MostProbable | Decision::LastMostProbable | Decision::LargestMargin => true,
            Decision::LastLargestMargin => margins > 1,
            Decision::AtLeast(_) => self.task == Task::Binary,
            Decision::Reaches { class, by_margin, .. } => {
                self.task == Task::Binary && *class < 2 && (margins == 1 || !by_margin)
            }
            Decision::Scaled(divisors) => divisors.len() == classes,
            Decision::BrokenTies(tie_break) => tie_break.suits(classes, schema.features.len()),
        };
        let calibration_fits = match &self.calibration {
            None => true,
            Some(_) if self.task != Task::Binary => false,
            Some(Calibration::Steps(steps)) => Step::width_after(steps, values)? == 1,
            Some(Calibration::Isotonic(points)) => {
                !points.is_empty() && points.is_sorted_by(|low, high| low.0 <= high.0)
            }
        };
        if task_fits && decision_fits && calibration_fits {
            return Ok(());
        }
        Err(Error::malformed("its trees, classes and objective do not agree"))
    }
}

impl Prediction<'_> {
    /// The position of a row's predicted class; 0 unless the model is a classifier.
    #[inline]
    pub fn class(&self, row: usize) -> usize {
        let probabilities = || self.values[row..].iter().step_by(self.rows).copied();
        let first_largest = |values: &[f64]| {
            let larger =
                |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
            values[row..]
                .iter()
                .step_by(self.rows)
                .copied()
                .enumerate()
                .reduce(larger)
                .unwrap_or_default()
        };
        let last_largest = |values: &[f64]| {
            let (first, most) = first_largest(values);
            let own = values[row..].iter().step_by(self.rows).enumerate();
            own.rev().find(|it| *it.1 == most).map_or(first, |it| it.0)
        };
        match self.decision {
            Decision::MostProbable => first_largest(self.values).0,
            Decision::LastMostProbable => last_largest(self.values),
            Decision::LastLargestMargin => last_largest(self.margins),
            Decision::LargestMargin if self.margins.len() == self.rows => {
                usize::from(self.margins[row] > 0.0)
            }
            Decision::LargestMargin => first_largest(self.margins).0,
            Decision::AtLeast(threshold) => usize::from(self.values[self.rows + row] >= *threshold),
            &Decision::Reaches { class, by_margin, threshold } => {
                let number = match by_margin {
                    true => self.margins[row] * [-1.0, 1.0][class],
                    false => self.values[class * self.rows + row],
                };
                if number >= threshold { class } else { 1 - class }
            }
            Decision::Scaled(divisors) => {
                let scaled = probabilities().zip(divisors).map(|(p, by)| p / by).enumerate();
                scaled.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
            }
            Decision::BrokenTies(tie_break) => match first_largest(self.values) {
                (first, most) if probabilities().skip(first + 1).any(|it| it == most) => {
                    let inputs = self.inputs[row..].iter().step_by(self.rows).copied();
                    tie_break.class(&probabilities().collect::<Vec<_>>(), first, inputs)
                }
                (first, _) => first,
            },
        }
    }
}

impl Target {
    /// The prediction for `rows` encoded rows, whose trees added up to the model's `sums`.
    #[inline]
    pub fn predict<'a>(
        &'a self,
        model: &Model,
        rows: usize,
        inputs: &'a [f64],
        sums: &'a [f64],
        buffers: &'a mut OutputBuffers,
    ) -> Prediction<'a> {
        let (output, sums) = (&self.output, &sums[self.sums.start * rows..self.sums.end * rows]);
        let offsets = &inputs[model.schema.features.len() * rows..];
        let context = Context { rounds: model.rounds, rows, offsets };
        let margins = run(&output.margin, sums, &mut buffers.margins, context);
        let values = run(&output.link, margins, &mut buffers.values, context);
        let calibrated = match &output.calibration {
            None => &[][..],
            Some(Calibration::Steps(steps)) => run(steps, values, &mut buffers.calibrated, context),
            Some(Calibration::Isotonic(points)) => {
                buffers.calibrated.clear();
                buffers.calibrated.extend(values[rows..].iter().map(|&p| interpolate(points, p)));
                &buffers.calibrated
            }
        };
        Prediction { rows, margins, values, calibrated, decision: &output.decision, inputs }
    }
}

#[inline]
fn run<'a>(
    steps: &[Step],
    input: &'a [f64],
    buffer: &'a mut Vec<f64>,
    at: Context<'_>,
) -> &'a [f64] {
    if steps.is_empty() {
        return input;
    }
    buffer.clear();
    match input {
        [only] => buffer.push(*only), // Spares most models a call of memcpy.
        _ => buffer.extend_from_slice(input),
    }
    steps.iter().for_each(|step| step.apply(buffer, 0, at));
    buffer
}
