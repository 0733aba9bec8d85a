//! What a trainer knew but its file cannot store, supplied by the options.

use super::{Model, Output, Precision, Step, Stopping};
use crate::error::list;
use crate::error::{Error, Result, quote};

/// How a trainer applies an offset that its file does not mention.
#[derive(Clone, Copy, Debug)]
pub struct OffsetRule {
    /// The offset is rounded to this.
    pub precision: Precision,
    /// Whether it takes the place of the sum's start, instead of adding to it.
    pub replaces_start: bool,
}

impl Model {
    /// Adds the input `name`, which is added to the margin. An offset of the file's own is renamed.
    pub fn set_offset(&mut self, name: &str) -> Result<()> {
        let refuse = |why| Error::Option(format!("the option offset does not apply: {why}"));
        if self.schema.offset.replace(name.to_owned()).is_some() {
            return Ok(());
        }
        let rule = self.offset_rule.ok_or_else(|| refuse("this kind of model takes none"))?;
        let [sum] = &mut self.sums[..] else {
            return Err(refuse("a model with several margins needs as many offsets"));
        };
        if rule.replaces_start {
            sum.start = 0.0;
        }
        let margin = &mut self.targets[0].output.margin;
        margin.push(Step::AddOffset(rule.precision));
        margin.extend((sum.precision == Precision::Single).then_some(Step::ToSingle));
        let features = self.schema.features.len();
        self.columns.iter_mut().filter(|it| it.slot >= features).for_each(|it| it.slot += 1);
        Ok(())
    }

    /// Says what the trainer makes of the best round, where the file leaves that in doubt.
    pub fn settle_stopping(&mut self, stopping: Stopping) {
        if matches!(self.stopping, Stopping::InDoubt(_)) {
            self.stopping = stopping;
        }
    }

    /// Names the classes of a model whose file only numbers them.
    pub fn set_labels(&mut self, labels: &[String]) -> Result<()> {
        self.targets.iter_mut().try_for_each(|target| target.output.set_labels(labels))
    }
}

impl Output {
    fn set_labels(&mut self, labels: &[String]) -> Result<()> {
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
