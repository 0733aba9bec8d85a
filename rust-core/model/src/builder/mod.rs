//! Makes the [`Model`] of one forest. What it accepts, engines may rely on.

#[cfg(test)]
mod tests;
mod trees;

pub use self::trees::{Leaf, LeafValue, Node, TreePlan};
use super::{
    Column, Derived, Model, OffsetRule, Origin, Output, Precision, Schema, SlotKind, Stopping, Sum,
    Target, Zeros,
};
use crate::error::{Error, Result};
use crate::limits;

/// Collects and checks the parts of a model.
#[derive(Debug)]
pub struct ModelBuilder {
    model: Model,
    nodes: usize,
    level_set_bytes: usize,
}

impl ModelBuilder {
    /// Starts a model in which feature `i` is also column `i` and player `i`.
    pub fn new(origin: Origin, schema: Schema) -> Result<Self> {
        let count = limits::FEATURES.check(schema.features.len())?;
        if count == 0 {
            return Err(Error::malformed("it has no features"));
        }
        for feature in &schema.features {
            if let SlotKind::Level { count } = feature.slot_kind() {
                limits::LEVELS.check(count)?;
            }
        }
        let model = Model {
            columns: (0..count).map(|feature| Column { slot: feature, player: feature }).collect(),
            players: (0..count).map(|feature| vec![feature]).collect(),
            ..Model::empty(origin, schema)
        };
        Ok(Self { model, nodes: 0, level_set_bytes: 0 })
    }

    /// The schema that the model was started with.
    pub fn schema(&self) -> &Schema {
        &self.model.schema
    }

    /// Adds a running total, and returns its position.
    pub fn add_sum(&mut self, start: f64, precision: Precision) -> Result<usize> {
        self.model.sums.push(Sum { start: precision.round(start), precision });
        Ok(limits::CLASSES.check(self.model.sums.len())? - 1)
    }

    /// Adds a SHAP player whose contribution `features` share equally, and returns its position.
    pub fn add_player(&mut self, features: Vec<usize>) -> Result<usize> {
        self.check_features(&features)?;
        self.model.players.push(features);
        Ok(limits::FEATURES.check(self.model.players.len())? - 1)
    }

    /// Adds a derived value, and returns its slot.
    pub fn add_derived(&mut self, derived: Derived) -> Result<usize> {
        self.check_features(&derived.reads())?;
        self.model.derived.push(derived);
        Ok(limits::FEATURES.check(self.model.slot_count())? - 1)
    }

    /// Adds a column for splits to refer to, and returns its position.
    pub fn add_column(&mut self, column: Column) -> Result<usize> {
        if column.slot >= self.model.slot_count() || column.player >= self.model.players.len() {
            return Err(Error::malformed("a column refers to a feature that does not exist"));
        }
        self.model.columns.push(column);
        Ok(limits::FEATURES.check(self.model.columns.len())? - 1)
    }

    /// Adds one of the columns that the trainer encoded `feature` as, and returns its position.
    pub fn add_encoded_column(&mut self, feature: usize) -> Result<usize> {
        let player = self.add_player(vec![feature])?;
        self.add_column(Column { slot: feature, player })
    }

    /// Records that the first `rounds` rounds did best, and what the trainer makes of that.
    pub fn set_best_rounds(&mut self, rounds: usize, stopping: Stopping) {
        (self.model.best_rounds, self.model.stopping) = (Some(rounds), stopping);
    }

    /// Records what a feature's splits show of its zeros.
    pub fn set_zeros(&mut self, feature: usize, zeros: Zeros) {
        self.model.schema.features[feature].zeros = zeros;
    }

    /// Records that the trainer can take an offset, which its file would not mention.
    pub fn set_offset_rule(&mut self, rule: OffsetRule) {
        self.model.offset_rule = Some(rule);
    }

    /// Records that the output is fitted to the whole forest, so that no round may be left out.
    pub fn set_needs_all_rounds(&mut self) {
        self.model.needs_all_rounds = true;
    }

    /// Records that the trainer explains `1 - sum` as [`Model::deals_out_shift`] says.
    pub fn set_deals_out_shift(&mut self) {
        self.model.deals_out_shift = true;
    }

    /// Records that after the first `rounds` rounds some rows weigh more than others, as under
    /// class weights or a loss whose second derivative varies.
    pub fn set_counting_rounds(&mut self, rounds: usize) {
        self.model.counting_rounds = rounds;
    }

    /// Completes the model.
    pub fn finish(self, output: Output) -> Result<Model> {
        let sums = 0..self.model.sums.len();
        self.finish_several(vec![Target { name: String::new(), sums, output }])
    }

    /// Completes a model that may predict several things. A lone one is named `score`.
    pub fn finish_several(self, targets: Vec<Target>) -> Result<Model> {
        let mut model = self.model.with_targets(targets)?;
        model.find_singles();
        Ok(model)
    }

    fn check_features(&self, features: &[usize]) -> Result<()> {
        if features.iter().any(|&feature| feature >= self.model.schema.features.len()) {
            return Err(Error::malformed("it refers to a feature that does not exist"));
        }
        Ok(())
    }
}

impl Model {
    pub(super) fn empty(origin: Origin, schema: Schema) -> Self {
        Self {
            origin,
            fingerprint: String::new(),
            schema,
            derived: Vec::new(),
            columns: Vec::new(),
            players: Vec::new(),
            sums: Vec::new(),
            copied: Vec::new(),
            trees: Vec::new(),
            rounds: 0,
            stored_rounds: 0,
            best_rounds: None,
            stopping: Stopping::AtBest,
            offset_rule: None,
            needs_all_rounds: false,
            deals_out_shift: false,
            holds_sparse_member: false,
            counting_rounds: usize::MAX,
            targets: Vec::new(),
        }
    }

    pub(super) fn with_targets(self, mut targets: Vec<Target>) -> Result<Model> {
        let model = self;
        for Target { sums, output, .. } in &targets {
            output.check(model.sums.get(sums.clone()).map_or(0, <[_]>::len), &model.schema)?;
        }
        match &mut targets[..] {
            [] => return Err(Error::malformed("it predicts nothing")),
            [only] => only.name = "score".into(),
            _ => {}
        }
        if model.best_rounds.is_some_and(|best| best > model.rounds) {
            return Err(Error::malformed("its best iteration lies past its last one"));
        }
        Ok(Model { targets, stored_rounds: model.rounds, ..model })
    }
}
