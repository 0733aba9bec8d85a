//! Builds a model of several parts: columns, then prepared features, then members, then outputs.
//!
//! A reader starts from the raw columns, chains [prepared](Assembly::prepare) slots onto them, and
//! says what each step [requires](Assembly::require). It [grafts](Assembly::add_member) forests that
//! a [`ModelBuilder`](super::ModelBuilder) made onto slots, and makes a [sum](Assembly::add_sum) of
//! any other slot that the outputs need, such as a linear model's margin. What it describes defines
//! the answer; [`Assembly::finish`] folds what it can into the splits, and drops the slots that
//! nothing reads.

use std::ops::Range;
use std::sync::Arc;

use super::{
    Check, Derived, Feature, Map, Model, Origin, Precision, Schema, SlotKind, Step, Sum, Target,
};
use crate::error::{Error, Result};
use crate::limits;

/// What one of an assembly's slots holds.
#[derive(Clone, Debug)]
pub(super) enum Source {
    Feature(usize),
    Offset,
    Derived(Derived),
}

/// A model in the making. Its slots are numbered as they are added, the schema's inputs first.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// Until the end, its columns, linear leaves and copied sums name the assembly's slots, and its
    /// players the slots that their features are found from.
    pub(super) model: Model,
    pub(super) slots: Vec<Source>,
    pub(super) checks: Vec<Check>,
    pub(super) members: usize,
    pub(super) nodes: usize,
    terms: usize,
}

impl Assembly {
    /// Starts from the raw columns, to which more can be added. Input `i` is slot `i`.
    pub fn new(origin: Origin, schema: Schema) -> Self {
        let features = (0..schema.features.len()).map(Source::Feature);
        let slots = features.chain(schema.offset.iter().map(|_| Source::Offset)).collect();
        let model = Model::empty(origin, schema);
        Self { model, slots, checks: Vec::new(), members: 0, nodes: 0, terms: 0 }
    }

    /// The raw columns.
    pub fn schema(&self) -> &Schema {
        &self.model.schema
    }

    /// The schema, for facts that change no slot.
    pub fn schema_mut(&mut self) -> &mut Schema {
        &mut self.model.schema
    }

    /// Where the model came from, for a reader that learns it on the way.
    pub fn origin_mut(&mut self) -> &mut Origin {
        &mut self.model.origin
    }

    /// Adds a raw column, and returns its slot.
    pub fn add_feature(&mut self, feature: Feature) -> Result<usize> {
        self.model.schema.features.push(feature);
        self.push(Source::Feature(self.model.schema.features.len() - 1))
    }

    /// The raw column in a slot, if it holds one. Its kind may change, and its levels may grow.
    pub fn feature_mut(&mut self, slot: usize) -> Option<&mut Feature> {
        let &Source::Feature(feature) = self.slots.get(slot)? else { return None };
        self.model.schema.features.get_mut(feature)
    }

    /// Adds a value that is computed from earlier slots, and returns its slot.
    pub fn prepare(&mut self, derived: Derived) -> Result<usize> {
        let reads = derived.reads();
        self.check_slots(&reads)?;
        let size = match &derived {
            Derived::Mapped(_, map) => map.size(),
            Derived::ValuePosition { values, .. } => values.len(),
            _ => reads.len(),
        };
        self.spend(size)?;
        self.push(Source::Derived(derived))
    }

    /// Chains functions of one value onto a slot, and returns the last slot.
    pub fn map(&mut self, slot: usize, maps: impl IntoIterator<Item = Map>) -> Result<usize> {
        maps.into_iter().try_fold(slot, |slot, map| self.prepare(Derived::Mapped(slot, map)))
    }

    /// Makes a row an error unless it passes. Where that amounts to refusing NULL in a raw column,
    /// the option `null` applies.
    pub fn require(&mut self, check: Check) -> Result<()> {
        self.check_slots(&[check.slot])?;
        self.checks.push(check);
        limits::FEATURES.check(self.checks.len()).map(drop)
    }

    /// The number of sums so far. Those of one member, or of several in a row, form a range.
    pub fn sum_count(&self) -> usize {
        self.model.sums.len()
    }

    /// Adds a sum that is a slot's value, and returns its position.
    pub fn add_sum(&mut self, slot: usize) -> Result<usize> {
        self.check_slots(&[slot])?;
        self.model.sums.push(Sum { start: 0.0, precision: Precision::Double });
        let sum = limits::CLASSES.check(self.model.sums.len())? - 1;
        self.model.copied.push((sum, slot));
        Ok(sum)
    }

    /// Turns the last sums, from `first` on, and what `steps` make of them into slots, for a later
    /// member to read. Their trees are then walked plainly, so output steps are faster where they do.
    pub fn stage(&mut self, first: usize, steps: Vec<Step>) -> Result<Range<usize>> {
        let model = &mut self.model;
        model.settle_rounds()?;
        model.needs_all_rounds = true;
        let mut trees: Vec<_> = model.trees.extract_if(.., |tree| tree.sum >= first).collect();
        if trees.iter().any(|tree| tree.is_linear()) {
            return Err(Error::unsupported("a stacked forest with linear leaves", "leave it out"));
        }
        let (mut reads, mut places) = (Vec::new(), foldhash::HashMap::default());
        for split in trees.iter_mut().flat_map(|tree| &mut tree.splits) {
            split.column = *places.entry(split.column).or_insert_with(|| {
                reads.push(model.columns[split.column as usize].slot);
                reads.len() as u32 - 1
            });
        }
        let copied: Vec<_> = model.copied.extract_if(.., |(sum, _)| *sum >= first).collect();
        let sums = model.sums.split_off(first.min(model.sums.len()));
        let (trees, mut slots) = (Arc::<[_]>::from(trees), Vec::new());
        for sum in (first..).zip(sums) {
            slots.push(match copied.binary_search_by_key(&sum.0, |it| it.0) {
                Ok(position) => copied[position].1,
                _ => self.prepare(Derived::Total {
                    slots: reads.clone(),
                    trees: trees.clone(),
                    sum,
                })?,
            });
        }
        let (width, steps) = (Step::width_after(&steps, slots.len())?, Arc::<[_]>::from(steps));
        for position in 0..width {
            self.prepare(Derived::Stepped {
                slots: slots.clone(),
                steps: steps.clone(),
                position,
            })?;
        }
        Ok(self.slots.len() - width..self.slots.len())
    }

    /// Completes the model. A lone target is named `score`.
    pub fn finish(mut self, targets: Vec<Target>) -> Result<Model> {
        self.fold()?;
        self.lay_out()?.with_targets(targets)
    }

    pub(super) fn kind(&self, slot: usize) -> SlotKind {
        match &self.slots[slot] {
            Source::Feature(feature) => self.model.schema.features[*feature].slot_kind(),
            Source::Offset => SlotKind::Number,
            Source::Derived(derived) => derived.kind(),
        }
    }

    pub(super) fn check_slots(&self, slots: &[usize]) -> Result<()> {
        if slots.iter().any(|&slot| slot >= self.slots.len()) {
            return Err(Error::malformed("a step reads a column that does not exist"));
        }
        Ok(())
    }

    pub(super) fn spend(&mut self, terms: usize) -> Result<()> {
        self.terms = limits::PREPARED_TERMS.check(self.terms.saturating_add(terms))?;
        Ok(())
    }

    fn push(&mut self, source: Source) -> Result<usize> {
        self.slots.push(source);
        Ok(limits::FEATURES.check(self.slots.len())? - 1)
    }
}
