//! The format-neutral model. A trainer's quirks are data here, never branches in an engine.
//!
//! A row is scored in three stages:
//!
//! 1. It is encoded as one `f64` per *slot*: the features, the offset if there is one, then any
//!    [`Derived`] values. NaN is missing, and a category is its level's position. Several rows
//!    lie by column: all values of one slot, then those of the next.
//! 2. Each [`Tree`] adds a leaf to a [`Sum`], in the trees' order and in the sum's precision.
//!    A sum without trees may be a slot's value, as a linear model's margin is.
//! 3. The [`Output`] turns the sums into margins, probabilities and a class.

mod amend;
mod assembly;
mod builder;
mod cast_fill;
mod check;
mod column;
mod counter;
mod cuts;
mod derived;
pub mod error;
mod fold;
mod graft;
mod isotonic;
mod layout;
mod level_set;
pub mod limits;
mod map;
mod number_type;
mod output;
mod restate;
mod rule;
mod schema;
mod shares;
mod step;
mod target;
#[cfg(test)]
mod tests;
pub mod text;
mod tie_break;
mod tree;

use sha2::{Digest, Sha256};

pub use amend::OffsetRule;
pub use assembly::Assembly;
pub use builder::{Leaf, LeafValue, ModelBuilder, Node, TreePlan};
pub use cast_fill::CastFill;
pub use check::{Check, Checks, Failure, Gap};
pub use column::{Column, SlotBuffer, SlotKind};
pub use counter::Counter;
pub use counter::{KeyPart, Tallies};
pub use cuts::{Cuts, Zeros};
pub use cuts::{looks_single, unnudged};
pub use derived::{Derived, Operator};
pub use fold::last_where;
pub use level_set::LevelSet;
pub use map::Map;
pub use number_type::NumberType;
pub use number_type::{binary_digits, decimal_digits};
pub use output::{Calibration, Decision, Output, OutputBuffers, Prediction, Task};
pub use rule::Rule;
pub use schema::{Feature, FeatureKind, Inferred, Minds, Schema};
pub use shares::Shares;
pub use step::{Member, Step};
pub use target::Target;
pub use tie_break::TieBreak;
pub use tree::{Child, LinearLeaf, Split, Test, Tree};

/// The kind of file that a model was read from. Each reader declares its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The name by which users see the format.
    pub name: &'static str,
    /// What to tell a user who needs node weights that the file lacks.
    pub lacks_weights: &'static str,
}

impl Format {
    /// A format that usually stores node weights.
    pub const fn named(name: &'static str) -> Self {
        Self { name, lacks_weights: "this file stores none; save the model again with its trainer" }
    }
}

/// Where a model came from. It describes the model, and has no effect on a score.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The kind of file.
    pub format: Format,
    /// The trainer's word for the algorithm, such as `gbm` or `dart`.
    pub algorithm: String,
    /// The trainer's word for the objective or distribution, if the file has one.
    pub objective: Option<String>,
    /// The trainer's release, if the file has it.
    pub version: Option<String>,
}

/// The width of the trainer's arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// float32.
    Single,
    /// float64.
    Double,
}

impl Precision {
    /// Rounds `value` to this precision.
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Single => f64::from(value as f32),
            Self::Double => value,
        }
    }
}

/// One running total of leaves: a model has one, or one per class.
#[derive(Clone, Copy, Debug)]
pub struct Sum {
    /// The total before the first tree.
    pub start: f64,
    /// Each addition is rounded to this.
    pub precision: Precision,
}

/// What the trainer's own prediction makes of a best round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopping {
    /// It stops there.
    AtBest,
    /// It uses all rounds.
    Ignored,
    /// The first of these two interfaces stops there, the second does not, and both write this file.
    InDoubt([&'static str; 2]),
}

/// A validated model. A [`ModelBuilder`] makes a forest, and an [`Assembly`] a pipeline.
#[derive(Clone, Debug)]
pub struct Model {
    origin: Origin,
    fingerprint: String,
    schema: Schema,
    derived: Vec<Derived>,
    columns: Vec<Column>,
    players: Vec<Vec<usize>>,
    sums: Vec<Sum>,
    /// Each sum that is a slot's value, with that slot.
    copied: Vec<(usize, usize)>,
    trees: Vec<Tree>,
    rounds: usize,
    stored_rounds: usize,
    best_rounds: Option<usize>,
    stopping: Stopping,
    offset_rule: Option<OffsetRule>,
    needs_all_rounds: bool,
    deals_out_shift: bool,
    holds_sparse_member: bool,
    counting_rounds: usize,
    /// Never empty.
    targets: Vec<Target>,
}

impl Model {
    /// Where the model came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The SHA-256 of the model's file, in hex.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The inputs that the model takes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The columns that splits refer to. The first ones are the features themselves.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// For each SHAP player, the features that share its contribution equally.
    pub fn players(&self) -> &[Vec<usize>] {
        &self.players
    }

    /// The running totals that trees add to.
    pub fn sums(&self) -> &[Sum] {
        &self.sums
    }

    /// Whether the outputs read nothing but trees.
    pub fn is_only_trees(&self) -> bool {
        self.copied.is_empty()
    }

    /// Sets the sums that are slots' values, once the trees have set the others.
    #[inline]
    pub fn copy_sums(&self, rows: usize, slots: &[f64], sums: &mut [f64]) {
        for &(sum, slot) in &self.copied {
            sums[sum * rows..][..rows].copy_from_slice(&slots[slot * rows..][..rows]);
        }
    }

    /// The trees that count, in the trainer's order.
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// Everything that the model predicts.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// How sums become the prediction of the first target, which is mostly the only one.
    #[inline]
    pub fn output(&self) -> &Output {
        &self.targets[0].output
    }

    /// The number of boosting rounds that count.
    pub fn rounds(&self) -> usize {
        self.rounds
    }

    /// The number of boosting rounds in the file.
    pub fn stored_rounds(&self) -> usize {
        self.stored_rounds
    }

    /// The number of rounds up to and including the best one, if the file marks it.
    pub fn best_rounds(&self) -> Option<usize> {
        self.best_rounds
    }

    /// What the trainer makes of the best round.
    pub fn stopping(&self) -> Stopping {
        self.stopping
    }

    /// Whether the output is fitted to the whole forest, so that a part of it means nothing.
    pub fn needs_all_rounds(&self) -> bool {
        self.needs_all_rounds
    }

    /// Whether explanations of `1 - sum` deal the 1 out evenly to the bias and the columns in use.
    pub fn deals_out_shift(&self) -> bool {
        self.deals_out_shift
    }

    /// Whether a member of this pipeline would take a sparse matrix's absent zeros for missing.
    pub fn holds_sparse_member(&self) -> bool {
        self.holds_sparse_member
    }

    /// Whether every split says how the training data divided there.
    pub fn has_weights(&self) -> bool {
        self.trees.iter().all(|tree| tree.splits().is_empty() || tree.weight(tree.root()).is_some())
    }

    /// The number of leading rounds whose node weights are in proportion to counts of rows.
    pub fn counting_rounds(&self) -> usize {
        self.counting_rounds.min(self.rounds)
    }

    /// What a slot is computed from, unless it is an input.
    pub fn derived(&self, slot: usize) -> Option<&Derived> {
        self.derived.get(slot.checked_sub(self.schema.input_count())?)
    }

    /// The number of slots: the inputs, then the derived values.
    pub fn slot_count(&self) -> usize {
        self.schema.input_count() + self.derived.len()
    }

    /// What a slot holds.
    pub fn slot_kind(&self, slot: usize) -> SlotKind {
        match slot.checked_sub(self.schema.input_count()) {
            Some(position) => self.derived[position].kind(),
            None => self.schema.features.get(slot).map_or(SlotKind::Number, Feature::slot_kind),
        }
    }

    /// The slot that a split reads.
    #[inline]
    pub fn slot_of(&self, split: &Split) -> usize {
        self.columns[split.column as usize].slot
    }

    /// All slots of `rows` encoded rows, by column. `buffer` is used only for derived values.
    #[inline]
    pub fn slots<'a>(
        &self,
        rows: usize,
        inputs: &'a [f64],
        buffer: &'a mut SlotBuffer,
    ) -> &'a [f64] {
        if self.derived.is_empty() { inputs } else { buffer.derive(&self.derived, rows, inputs) }
    }

    /// A copy that lacks the trees, and so is cheap.
    pub fn without_trees(&self) -> Self {
        Self {
            origin: self.origin.clone(),
            fingerprint: String::new(),
            schema: self.schema.clone(),
            derived: self.derived.clone(),
            columns: self.columns.clone(),
            players: self.players.clone(),
            sums: self.sums.clone(),
            copied: self.copied.clone(),
            trees: Vec::new(),
            targets: self.targets.clone(),
            ..*self
        }
    }

    pub fn with_fingerprint_of(self, file: &[u8]) -> Self {
        Self { fingerprint: fingerprint(file), ..self }
    }

    pub fn keep_rounds(&mut self, rounds: usize) {
        self.trees.retain(|tree| tree.round() < rounds);
        self.rounds = rounds;
    }
}

/// The SHA-256 of a file, in hex.
pub fn fingerprint(file: &[u8]) -> String {
    Sha256::digest(file).iter().map(|byte| format!("{byte:02x}")).collect()
}
