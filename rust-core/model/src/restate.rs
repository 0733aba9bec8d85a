//! What a trainer's Python object knew beyond the file inside it, supplied by its pickle.

use super::{Model, Output, Schema, Stopping, Target};
use crate::error::{Error, Result};

impl Model {
    pub fn rename_features(&mut self, names: Vec<String>) -> Result<()> {
        if names.len() != self.schema.features.len() {
            return Err(Error::malformed("its features and their names differ in number"));
        }
        self.schema.features.iter_mut().zip(names).for_each(|(feature, name)| feature.name = name);
        self.schema.has_names = true;
        Ok(())
    }

    /// The schema, for facts that change no slot.
    pub fn schema_mut(&mut self) -> &mut Schema {
        &mut self.schema
    }

    pub fn restate_missing_marker(&mut self, marker: Option<f64>) {
        self.schema.missing_marker = marker;
    }

    /// A best round past the last one means all rounds.
    pub fn restate_best_rounds(&mut self, rounds: Option<usize>, stopping: Stopping) {
        (self.best_rounds, self.stopping) = (rounds.filter(|&it| it <= self.rounds), stopping);
    }

    /// The outputs, for a change that leaves their widths as they are.
    pub fn targets_mut(&mut self) -> &mut [Target] {
        &mut self.targets
    }

    /// Replaces the first target's output.
    pub fn restate_output(&mut self, output: Output) -> Result<()> {
        output.check(self.targets[0].sums.len(), &self.schema)?;
        self.targets[0].output = output;
        Ok(())
    }
}
