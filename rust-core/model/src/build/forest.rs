//! Makes a model that starts with one forest over its features. What it accepts, engines may rely on.

use std::sync::Arc;

use super::{Builder, check_levels};
use crate::error::{Error, Result};
use crate::forest::{Cuts, Forest, OffsetRule, Rounds, Stopping, Sum, Training, TreeColumn, Zeros};
use crate::graph::{Op, Val};
use crate::kernels::Unary;
use crate::lane::Precision;
use crate::limits;
use crate::model::Origin;
use crate::schema::{FeatureKind, Schema, binary_digits, looks_single, unnudged};

/// Collects and checks the parts of a forest.
#[derive(Debug)]
pub struct ForestBuilder {
    pub(super) builder: Builder,
    pub(super) forest: Forest,
    /// The value of each slot.
    operands: Vec<Val>,
    pub(super) nodes: usize,
    pub(super) level_set_bytes: usize,
}

impl ForestBuilder {
    /// Starts a forest in which feature `i` is also slot `i`, column `i` and player `i`.
    pub fn new(origin: Origin, schema: Schema) -> Result<Self> {
        if limits::FEATURES.check(schema.features.len())? == 0 {
            return Err(Error::malformed("it has no features"));
        }
        schema.features.iter().try_for_each(check_levels)?;
        let Schema { precision, absent_is_missing, .. } = schema;
        let training = Training { precision, absent_is_missing, ..Training::default() };
        let forest = Forest { training, players: schema.features.len(), ..Forest::default() };
        let (builder, operands) = (Builder::new(origin, schema)?, Vec::new());
        let mut all = Self { builder, forest, operands, nodes: 0, level_set_bytes: 0 };
        (0..all.forest.players)
            .try_for_each(|it| all.add_column(all.feature(it)?, it).map(drop))?;
        Ok(all)
    }

    /// The schema that the model was started with.
    pub fn schema(&self) -> &Schema {
        self.builder.schema()
    }

    /// The graph before the forest, for values that splits are to read.
    pub fn graph(&mut self) -> &mut Builder {
        &mut self.builder
    }

    /// The value of the feature at a position.
    pub fn feature(&self, position: usize) -> Result<Val> {
        let features = &self.builder.inputs()[..self.schema().features.len()];
        let absent = || Error::malformed("it refers to a feature that does not exist");
        features.get(position).copied().ok_or_else(absent)
    }

    /// Adds a running total, and returns its position.
    pub fn add_sum(&mut self, start: f64, precision: Precision) -> Result<usize> {
        self.forest.sums.push(Sum { start: precision.round(start), precision });
        Ok(limits::CLASSES.check(self.forest.sums.len())? - 1)
    }

    /// Adds a SHAP player, and returns its position. The features behind its columns share its
    /// contribution equally.
    pub fn add_player(&mut self) -> Result<usize> {
        self.forest.players = limits::FEATURES.check(self.forest.players + 1)?;
        Ok(self.forest.players - 1)
    }

    /// Adds a column for splits to refer to, and returns its position.
    pub fn add_column(&mut self, value: Val, player: usize) -> Result<usize> {
        self.operands.push(value);
        self.forest.slots.push(self.builder.type_of(value).into());
        self.push_column(TreeColumn { slot: self.operands.len() - 1, player })
    }

    /// Adds a column that is a function of a feature, and counts towards that feature's player.
    pub fn add_derived_column(&mut self, feature: usize, function: Unary) -> Result<usize> {
        let value = self.builder.apply(self.feature(feature)?, function)?;
        self.add_column(value, feature)
    }

    /// Adds one of the columns that the trainer encoded `feature` as. Its splits read the feature.
    pub fn add_encoded_column(&mut self, feature: usize) -> Result<usize> {
        let player = self.feature(feature).and_then(|_| self.add_player())?;
        self.push_column(TreeColumn { slot: feature, player })
    }

    /// The facts of the forest's rounds. Their number follows from the trees.
    pub fn rounds_mut(&mut self) -> &mut Rounds {
        &mut self.forest.rounds
    }

    /// Records that the first `rounds` rounds did best, and what the trainer makes of that.
    pub fn set_best_rounds(&mut self, rounds: usize, stopping: Stopping) {
        (self.forest.rounds.best, self.forest.rounds.stopping) = (Some(rounds), stopping);
    }

    /// The facts of the forest's training.
    pub fn training_mut(&mut self) -> &mut Training {
        &mut self.forest.training
    }

    /// Records what each feature's splits show of its zeros.
    pub fn set_zeros(&mut self, zeros: Vec<Zeros>) {
        self.builder.schema.features.iter_mut().zip(&zeros).for_each(|(it, own)| it.zeros = *own);
        self.forest.training.zeros = zeros;
    }

    /// Records that the trainer can take an offset, which its file would not mention.
    pub fn set_offset_rule(&mut self, rule: OffsetRule) {
        self.builder.offset_rule = Some(rule);
    }

    /// Adds the forest to the graph. Returns that, with the value of each sum.
    pub fn finish(mut self) -> Result<(Builder, Vec<Val>)> {
        let rounds = &mut self.forest.rounds;
        if rounds.best.is_some_and(|best| best > rounds.count) {
            return Err(Error::malformed("its best iteration lies past its last one"));
        }
        rounds.stored = rounds.count;
        self.find_singles();
        let mut sums = self.builder.push(Op::Forest(Arc::new(self.forest)), &self.operands)?;
        sums.pop();
        Ok((self.builder, sums))
    }

    fn push_column(&mut self, column: TreeColumn) -> Result<usize> {
        if column.player >= self.forest.players {
            return Err(Error::malformed("a column refers to a feature that does not exist"));
        }
        self.forest.columns.push(column);
        Ok(limits::FEATURES.check(self.forest.columns.len())? - 1)
    }

    /// Marks the features whose float64 thresholds all lie on or between float32 values.
    fn find_singles(&mut self) {
        let Training { precision, cuts, .. } = self.forest.training;
        if precision != Precision::Double || cuts == Cuts::Unknown {
            return;
        }
        let exact = |all: Vec<f64>| -> Vec<f64> {
            all.into_iter().map(unnudged).filter(|it| (1e-30..1e299).contains(&it.abs())).collect()
        };
        let thresholds: Vec<_> = self.forest.thresholds().into_iter().map(exact).collect();
        let (all, is_short) = (|| thresholds.iter().flatten(), |&it: &f64| binary_digits(it) <= 40);
        let has_singles = all().any(|&it| looks_single(it));
        let are_others = has_singles && all().all(is_short);
        // LightGBM converts a whole array of integers to float32, and before 4.0 a frame with truths.
        let may_be_integers =
            !self.builder.schema.has_names && all().all(|it| (2.0 * it).fract() == 0.0);
        let fewest =
            if cuts == Cuts::Midpoints && (has_singles || may_be_integers) { 1 } else { 10 };
        for (feature, all) in self.builder.schema.features.iter_mut().zip(thresholds) {
            let is_large = |it: &&f64| it.abs() >= f64::from(1 << f32::MANTISSA_DIGITS);
            let large = || all.iter().filter(is_large);
            let odds: Option<u32> = large().map(|&it| cuts.odds_of_single(it)).sum();
            let is_shown = all.iter().any(|&it| looks_single(it))
                || odds.is_some_and(|it| it >= fewest || are_others && large().count() >= 10);
            feature.was_single = matches!(feature.kind, FeatureKind::Numeric)
                && is_shown
                && all.iter().all(is_short);
        }
    }
}
