//! Numbers an assembly's slots as a model has them, and leaves out those that nothing reads.

use foldhash::HashSet;

use super::assembly::Source;
use super::{Assembly, Check, Checks, Column, Derived, Model, SlotKind};
use crate::error::{Error, Result};
use crate::limits;

/// The most features that a failed check names.
const MOST_NAMED: usize = 5;

impl Assembly {
    pub(super) fn lay_out(mut self) -> Result<Model> {
        let count = self.model.schema.features.len();
        if count == 0 {
            return Err(Error::malformed("it has no features"));
        }
        for feature in &self.model.schema.features {
            if let SlotKind::Level { count } = feature.slot_kind() {
                limits::LEVELS.check(count)?;
            }
        }
        let (derived, new) = self.needed_for(self.checks.iter().map(|check| check.slot));
        let mut checks = Checks { derived, checks: Vec::new() };
        for check in std::mem::take(&mut self.checks) {
            let features = self.features_behind(vec![check.slot], MOST_NAMED)?;
            checks.checks.push((Check { slot: new[check.slot], ..check }, features));
        }

        let mut is_read = vec![false; self.model.columns.len()];
        let splits = self.model.trees.iter().flat_map(|tree| &tree.splits);
        splits.for_each(|split| is_read[split.column as usize] = true);
        let mut is_playing = vec![false; self.model.players.len()];
        let read = || self.model.columns.iter().zip(&is_read).filter(|it| *it.1).map(|it| it.0);
        read().for_each(|column| is_playing[column.player] = true);
        let leaves = self.model.trees.iter().flat_map(|tree| &tree.linear);
        let slots = (read().map(|column| column.slot))
            .chain(leaves.flat_map(|leaf| leaf.terms.iter().map(|term| term.0)))
            .chain(self.model.copied.iter().map(|&(_, slot)| slot));
        let (derived, new) = self.needed_for(slots);

        // As in every model, the features themselves are the first columns and players.
        let mut players: Vec<_> = (0..count).map(|feature| vec![feature]).collect();
        for (slots, plays) in std::mem::take(&mut self.model.players).into_iter().zip(is_playing) {
            players.push(self.features_behind(if plays { slots } else { Vec::new() }, usize::MAX)?);
        }
        let mut model = self.model;
        let own = (0..count).map(|feature| Column { slot: feature, player: feature });
        let moved = |it: &Column| Column { slot: new[it.slot], player: count + it.player };
        model.columns = own.chain(model.columns.iter().map(moved)).collect();
        for tree in &mut model.trees {
            tree.splits.iter_mut().for_each(|split| split.column += count as u32);
            let terms = tree.linear.iter_mut().flat_map(|leaf| &mut leaf.terms);
            terms.for_each(|term| term.0 = new[term.0]);
        }
        model.copied.iter_mut().for_each(|(_, slot)| *slot = new[*slot]);
        model.schema.checks = checks;
        Ok(Model { derived, players, ..model })
    }

    /// The derived values that `slots` need, each after those that it reads, and the new number of
    /// every slot. That of one which is left out is 0.
    fn needed_for(&self, slots: impl Iterator<Item = usize>) -> (Vec<Derived>, Vec<usize>) {
        let schema = &self.model.schema;
        let number = |source: &Source| match *source {
            Source::Feature(feature) => Some(feature),
            Source::Offset => Some(schema.features.len()),
            Source::Derived(_) => None,
        };
        let (mut new, mut needed) = (Vec::from_iter(self.slots.iter().map(number)), Vec::new());
        let mut wanted: Vec<usize> = slots.collect();
        // In their own order, counters that share a search stay side by side.
        wanted.sort_unstable_by(|a, b| b.cmp(a));
        let mut pending: Vec<_> = wanted.into_iter().map(|slot| (slot, false)).collect();
        while let Some((slot, is_ready)) = pending.pop() {
            let (Source::Derived(derived), None) = (&self.slots[slot], new[slot]) else { continue };
            if is_ready {
                new[slot] = Some(schema.input_count() + needed.len());
                needed.push(derived.clone().renumbered(|read| new[read].unwrap_or(0)));
            } else {
                pending.push((slot, true));
                pending.extend(derived.reads().into_iter().map(|read| (read, false)));
            }
        }
        (needed, new.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// Up to `most` of the features that some slots are computed from, in order.
    fn features_behind(&mut self, mut pending: Vec<usize>, most: usize) -> Result<Vec<usize>> {
        let (mut met, mut features) = (HashSet::default(), Vec::new());
        while let Some(slot) = pending.pop().filter(|_| features.len() < most) {
            self.spend(1)?;
            match &self.slots[slot] {
                _ if !met.insert(slot) => {}
                Source::Feature(feature) => features.push(*feature),
                Source::Offset => {}
                Source::Derived(derived) => pending.extend(derived.reads().into_iter().rev()),
            }
        }
        features.sort_unstable();
        Ok(features)
    }
}
