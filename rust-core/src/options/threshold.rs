//! The option `threshold`, which cuts the probability that the call returns.

use super::{Options, OutputKind};
use crate::error::{Error, Result, list, quote};
use crate::model::{Model, Output, Scale, Threshold};

/// A threshold, with what the options beside it say of the probability that it cuts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cut {
    bits: u64,
    /// The option `class`.
    class: Option<String>,
    /// Whether the option `output` is `calibrated`, if it is given.
    is_calibrated: Option<bool>,
}

impl Options {
    /// Options come in any order, so this follows each of them.
    pub(super) fn aim_threshold(&mut self) {
        let cut = self.compile.threshold.take();
        self.compile.threshold =
            cut.map(|cut| Cut { class: None, is_calibrated: None, ..cut }.or_aimed_as(self));
    }
}

impl Cut {
    /// A cut at this number, if it is a probability.
    pub(super) fn at(probability: f64) -> Option<Self> {
        // Adding zero turns -0 into 0.
        let bits = (probability + 0.0).to_bits();
        (0.0..=1.0).contains(&probability).then_some(Self {
            bits,
            class: None,
            is_calibrated: None,
        })
    }

    /// This cut, with what it leaves open taken from other options.
    pub(super) fn or_aimed_as(self, options: &Options) -> Self {
        let is_calibrated = options.output.map(|it| it == OutputKind::Calibrated);
        Self {
            class: self.class.or_else(|| options.class.clone()),
            is_calibrated: self.is_calibrated.or(is_calibrated),
            ..self
        }
    }

    /// The model with this cut in place of its own rule for the class.
    pub(crate) fn apply(&self, model: Model) -> Result<Model> {
        model.amended(|g, outputs| {
            outputs.iter_mut().try_for_each(|output| {
                let threshold = self.threshold_for(output)?;
                g.cut(output, threshold)
            })
        })
    }

    fn threshold_for(&self, output: &Output) -> Result<Threshold> {
        let refuse = |why: String| {
            Error::Option(format!(
                "the option threshold needs the probabilities of two classes, but {why}"
            ))
        };
        let why = match output.labels.len() {
            0 => Some(format!("the model's task is {}", output.task.name())),
            2 if output.lacks_probabilities => Some(
                "this model gives none; calibrate it, or compare its margin in the query".into(),
            ),
            2 => None,
            count => Some(format!("the model has {count} classes")),
        };
        why.map(refuse).map_or(Ok(()), Err)?;
        let find = |name: &String| {
            output.labels.iter().position(|it| it == name).ok_or_else(|| {
                let (name, labels) = (quote(name), list(output.labels.iter().map(quote)));
                Error::Option(format!("the model has no class {name}; its classes are {labels}"))
            })
        };
        // Without a calibration, the scorer refuses the option `output`.
        let is_calibrated = self.is_calibrated == Some(true) && !output.calibrated.is_empty();
        Ok(Threshold {
            value: f64::from_bits(self.bits),
            class: self.class.as_ref().map_or(Ok(1), find)?,
            scale: if is_calibrated { Scale::Calibrated } else { Scale::Probability },
        })
    }
}
