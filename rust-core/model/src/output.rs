//! A model's outputs: which values of its graph are the margins, the probabilities and the label.

use crate::error::{Error, Result, list, quote};
use crate::graph::Val;

/// What kind of thing is predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    /// A value, or a ranking score.
    #[default]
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

/// What a margin is measured in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// The score's own units, such as a forest's share of the votes.
    #[default]
    Own,
    /// Log-odds.
    LogOdds,
    /// The logarithm of the score.
    Logarithm,
    /// A decision function, whose sign is the class.
    Decision,
}

/// The number of a class that a [`Threshold`] is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Its probability.
    Probability,
    /// Its calibrated probability.
    Calibrated,
    /// Its margin, which scikit-learn calls the decision function.
    Margin,
}

impl Scale {
    /// The name by which users see the scale.
    pub fn name(self) -> &'static str {
        match self {
            Self::Probability => "probability",
            Self::Calibrated => "calibrated probability",
            Self::Margin => "margin",
        }
    }
}

/// One of two classes is predicted where its number is at least this high.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// The least such number.
    pub value: f64,
    /// The position of that class.
    pub class: usize,
    /// Which of its numbers counts.
    pub scale: Scale,
}

impl Threshold {
    /// One on the probability of the second class.
    pub fn usual(value: f64) -> Self {
        Self { value, class: 1, scale: Scale::Probability }
    }
}

/// One thing that a model predicts.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The name by which users see it.
    pub name: String,
    /// Whether it is computed only where the option `target` names it. Where it has no value, the
    /// row is NULL.
    pub is_optional: bool,
    /// What kind of thing it is.
    pub task: Task,
    /// The names of the classes; empty unless the task is a classification.
    pub labels: Vec<String>,
    /// The values before the link: one, or one per class. A binary model may have only that of
    /// the positive class, until it is [optimized](crate::Model::optimized).
    pub margins: Vec<Val>,
    /// Why there are no margins, if there are none.
    pub lacks_margins: Option<&'static str>,
    /// What the margins are measured in.
    pub unit: Unit,
    /// The predicted value, or the probability of each class.
    pub values: Vec<Val>,
    /// The position of the predicted class.
    pub class: Option<Val>,
    /// Whether the values only stand in for probabilities, as 1 for the predicted class does.
    pub lacks_probabilities: bool,
    /// The threshold that picks the class, if one does.
    pub threshold: Option<Threshold>,
    /// That of each segment's model, where they differ.
    pub segment_thresholds: Vec<Option<Threshold>>,
    /// The calibrated probability of each of two classes, if the file holds a calibration.
    pub calibrated: Vec<Val>,
    /// The columns that the final estimator is fed, by name. Only a model's first output has them.
    pub prepared: Vec<(String, Val)>,
}

impl Output {
    /// A regression that is its own margin.
    pub fn regression(value: Val) -> Self {
        Self { margins: vec![value], values: vec![value], ..Self::default() }
    }

    /// The margin of `class`, or of the second of two, if the model has that and no probabilities.
    pub fn decision(&self, class: Option<usize>) -> Option<Val> {
        let class = class.or((self.task == Task::Binary).then_some(1))?;
        let decides = self.lacks_probabilities && self.unit == Unit::Decision;
        self.margins.get(class).copied().filter(|_| decides && self.lacks_margins.is_none())
    }

    /// Picks the class in another way than by a threshold.
    pub fn set_class(&mut self, class: Val) {
        (self.class, self.threshold) = (Some(class), None);
        self.segment_thresholds.clear();
    }

    /// Picks the first class whose probability, divided by its divisor, is the largest. Of two
    /// classes, that amounts to a threshold.
    pub fn set_class_by_ratio(&mut self, class: Val, divisors: &[f64]) {
        self.set_class(class);
        if let &[first, second] = divisors
            && first != second
        {
            self.threshold = Some(Threshold::usual((second / (first + second)).next_up()));
        }
    }

    /// Its values in all roles.
    pub(crate) fn all_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        let Self { margins, values, class, calibrated, prepared, .. } = self;
        let prepared = prepared.iter_mut().map(|it| &mut it.1);
        margins.iter_mut().chain(values).chain(class).chain(calibrated).chain(prepared)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (values, classes) = (self.values.len(), self.labels.len());
        let margins = if self.lacks_margins.is_some() { values } else { self.margins.len() };
        let task_fits = match self.task {
            Task::Regression | Task::Anomaly => (margins, values, classes) == (1, 1, 0),
            Task::Binary => (1..=2).contains(&margins) && (values, classes) == (2, 2),
            Task::Multiclass => classes >= 2 && (margins, values) == (classes, classes),
        };
        let is_binary = self.task == Task::Binary;
        let fits = task_fits
            && self.class.is_some() == self.task.is_classification()
            && (self.calibrated.is_empty() || is_binary && self.calibrated.len() == 2);
        if fits { Ok(()) } else { Err(Self::misfit()) }
    }

    /// The error for parts of an output that do not fit each other.
    pub fn misfit() -> Error {
        Error::malformed("its trees, classes and objective do not agree")
    }

    /// Names the classes of a model whose file only numbers them.
    pub(crate) fn set_labels(&mut self, labels: &[String]) -> Result<()> {
        let stored = &mut self.labels;
        let are_numbered = stored.iter().zip(0..).all(|(label, at)| label.parse() == Ok(at));
        let fault = match stored.len() {
            0 => "does not apply: the model has no classes".to_owned(),
            count if count != labels.len() => {
                format!("names {} classes, but the model has {count}", labels.len())
            }
            _ if !are_numbered && stored != labels => {
                format!("contradicts the file's classes, {}", list(stored.iter().map(quote)))
            }
            _ => {
                *stored = labels.to_vec();
                return Ok(());
            }
        };
        Err(Error::Option(format!("the option labels {fault}")))
    }
}
