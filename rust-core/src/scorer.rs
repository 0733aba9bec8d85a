//! A predictor under the options of one call: values in, the number that was asked for out.

use std::sync::{Arc, OnceLock};

use crate::additive::Margin;
use crate::engine::{Program, Request};
use crate::error::{Error, Result, list, quote};
use crate::formats::read_prepared;
use crate::input::{Encoder, Row};
use crate::model::{Model, Output, Stopping, Task, Val};
use crate::options::{Options, OutputKind, RoundChoice};
use crate::predictor::Predictor;
use crate::reasons::{Reason, reasons};
use crate::verdicts::verdict;

/// The stage of a scorer's program that has the score of each output.
pub(crate) const SCORES: usize = 1;
/// The one that has, for each output in turn, its values and then its class and its decision
/// function, if it has those.
pub(crate) const DETAILS: usize = 2;
/// The one that has the prepared columns, if the model was compiled to show them.
pub(crate) const PREPARED: usize = 3;

/// Scores rows under one set of options. It is immutable, so threads can share it.
#[derive(Debug)]
pub struct Scorer {
    predictor: Arc<Predictor>,
    options: Options,
    encoder: Encoder,
    class: Option<usize>,
    /// The content of each of [`Options::kept_files`], by its option.
    files: Vec<(&'static str, Vec<u8>)>,
    pub(crate) program: Program,
    /// For each output, where its values start among the [`DETAILS`].
    pub(crate) details: Vec<usize>,
    reasons: Vec<Reason>,
    /// What explanations add up to. The first explainer finds that for all.
    pub(crate) margins: OnceLock<Result<Arc<[Margin]>>>,
}

impl Scorer {
    /// Reads and compiles a model file. `levels` is the content of the file that the option
    /// `levels` names.
    pub fn load(file: &[u8], options: &Options, levels: Option<&[u8]>) -> Result<Self> {
        let model = read_prepared(file, &options.compile.recipe, &[])?;
        Self::new(Arc::new(Predictor::new(model, &options.compile)?), options, levels)
    }

    /// Applies options to a predictor that was compiled with `options.compile`.
    pub fn new(
        predictor: Arc<Predictor>,
        options: &Options,
        levels: Option<&[u8]>,
    ) -> Result<Self> {
        let model = predictor.model();
        let options = &options.over_stored(model.schema())?;
        check_rounds(model, options)?;
        let encoder = Encoder::new(model.schema(), options, levels)?;
        let class = options.class.as_deref().map(|label| find_class(model, label)).transpose()?;
        let scores = model.outputs().iter().map(|output| select(output, options, class));
        let prepared = model.output().prepared.iter().map(|it| it.1).collect();
        let (mut stages, mut details) =
            ([scores.collect::<Result<_>>()?, Vec::new(), prepared], Vec::new());
        for output in model.outputs() {
            details.push(stages[1].len());
            stages[1].extend(output.values.iter().chain(&output.class));
            stages[1].extend(output.decision(class));
        }
        let request =
            Request { verdict: &|check| verdict(check, options), stages: &stages, traces: false };
        let program = Program::new(model.graph(), predictor.engines(), request);
        let (options, files) = (options.clone(), Vec::new());
        let (reasons, margins) = (reasons(model.schema(), None)?, OnceLock::new());
        Ok(Self { predictor, options, encoder, class, files, program, details, reasons, margins })
    }

    /// Keeps the content of the file that an option, such as `baseline`, names.
    pub(crate) fn keep_file(&mut self, option: &'static str, content: Vec<u8>) {
        self.files.push((option, content));
    }

    /// The content of the file that such an option names.
    pub(crate) fn file(&self, option: &str) -> Option<&[u8]> {
        self.files.iter().find(|it| it.0 == option).map(|it| &it.1[..])
    }

    /// Joins features into reasons, as the file of the option `groups` says.
    pub(crate) fn read_groups(&mut self) -> Result<()> {
        self.reasons = reasons(self.model().schema(), self.file("groups"))?;
        Ok(())
    }

    /// What an explanation lists: the features, or the groups of them.
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons
    }

    /// The compiled model.
    #[inline]
    pub fn predictor(&self) -> &Arc<Predictor> {
        &self.predictor
    }

    /// The model.
    #[inline]
    pub fn model(&self) -> &Model {
        self.predictor.model()
    }

    /// The options in force.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// What turns the user's values into a [`Row`].
    #[inline]
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The position of the class that the option `class` names.
    pub fn class(&self) -> Option<usize> {
        self.class
    }

    /// Fails for a model with several outputs, of which none was chosen.
    pub fn check_one_target(&self) -> Result<()> {
        let (model, option) = (self.model(), self.options.spelling.of("target", "NAME"));
        match model.outputs().len() {
            1 => Ok(()),
            count => Err(Error::Option(format!(
                "the model has {count} outputs, {}; choose one with {option}, or take all with \
                 scoredata_outputs",
                model.output_names()
            ))),
        }
    }

    /// A row to encode values into.
    pub fn row(&self) -> Row {
        self.encoder.row()
    }
}

/// Refuses a file that stopped early, if the rounds after the best one may or may not count.
fn check_rounds(model: &Model, options: &Options) -> Result<()> {
    let (all, spell) = (model.rounds().stored, |value| options.spelling.of("trees", value));
    match (options.compile.rounds, model.rounds().stopping, model.rounds().best) {
        (RoundChoice::Auto, Stopping::InDoubt(interfaces), Some(best)) if best < all => {
            Err(Error::Option(format!(
                "training stopped early, at round {best} of the {all} stored, and the file does \
                 not show which of them its predictions used; give {} for {}, or {} for {}",
                spell("best"),
                interfaces[0],
                spell("all"),
                interfaces[1],
            )))
        }
        _ => Ok(()),
    }
}

fn find_class(model: &Model, label: &str) -> Result<usize> {
    let output = model.output();
    if !output.task.is_classification() {
        return Err(no_classes(output, "the option class"));
    }
    output.labels.iter().position(|known| known == label).ok_or_else(|| {
        let labels = list(output.labels.iter().map(quote));
        Error::Option(format!("the model has no class {}; its classes are {labels}", quote(label)))
    })
}

fn no_classes(output: &Output, option: &str) -> Error {
    let task = output.task.name();
    Error::Option(format!("{option} needs a classifier, but the model's task is {task}"))
}

/// The value of an output that the options `output` and `class` ask for.
fn select(output: &Output, options: &Options, class: Option<usize>) -> Result<Val> {
    let spell = |key, value| options.spelling.of(key, value);
    let by_preset = options.class_by_default && output.task.is_classification() && class.is_none();
    let default = if by_preset { OutputKind::Class } else { OutputKind::Score };
    let absent = || Error::Option("the option class names one that some outputs lack".into());
    let of = |values: &[Val], position: usize| values.get(position).copied().ok_or_else(absent);
    let positive = class.unwrap_or(usize::from(output.task == Task::Binary));
    match (options.output.unwrap_or(default), output.task, output.lacks_margins) {
        (OutputKind::Score, Task::Multiclass, _) if class.is_none() => {
            output.class.ok_or_else(absent)
        }
        (OutputKind::Score, ..) => of(&output.values, positive),
        (OutputKind::Margin, _, Some(reason)) => {
            Err(Error::Option(format!("{} does not apply: {reason}", spell("output", "margin"))))
        }
        (OutputKind::Margin, Task::Multiclass, _) if class.is_none() => {
            Err(Error::Option(format!(
                "a multiclass model has one margin per class; add {}, with one of {}",
                spell("class", "LABEL"),
                list(output.labels.iter().map(quote))
            )))
        }
        (OutputKind::Margin, ..) => of(&output.margins, positive),
        (OutputKind::Class, ..) => {
            output.class.ok_or_else(|| no_classes(output, &spell("output", "class")))
        }
        (OutputKind::Calibrated, ..) => of(&output.calibrated, positive).map_err(|_| {
            Error::Option(format!(
                "{} needs a calibration, and this file holds none; only the MOJO of a calibrated \
                 H2O model does",
                spell("output", "calibrated")
            ))
        }),
    }
}
