//! Removes parts of a forest, and joins forests. The results of the remaining parts do not change.

use std::ops::Range;

use super::{Forest, Rounds, SlotKind, Stopping, Training, TreeColumn};
use crate::error::{Error, Result};

impl Forest {
    /// Drops the trees of all later rounds.
    pub(crate) fn keep_rounds(&mut self, count: usize) {
        self.trees.retain(|tree| tree.round() < count);
        self.rounds.count = count;
    }

    /// Drops the rounds that the trainer's own prediction leaves out, and lets no option choose again.
    pub(crate) fn settle_rounds(&mut self) -> Result<()> {
        let Rounds { count, best, stopping, .. } = self.rounds;
        match (best.filter(|&best| best < count), stopping) {
            (Some(best), Stopping::AtBest) => self.keep_rounds(best),
            (Some(_), Stopping::InDoubt(_)) => {
                let what = "a member that stopped early, and does not show which rounds it uses,";
                return Err(Error::unsupported(what, "train it for just its best rounds"));
            }
            _ => {}
        }
        let stored = self.rounds.count;
        self.rounds = Rounds { stored, best: None, are_all_needed: true, ..self.rounds };
        Ok(())
    }

    /// Drops all other sums, and the leaves that only they need.
    pub(crate) fn keep_sums(&mut self, Range { start, end }: Range<usize>) {
        self.trees.retain(|tree| tree.sum < end && tree.sum + tree.width > start);
        for tree in &mut self.trees {
            let kept = start.saturating_sub(tree.sum)..tree.width.min(end - tree.sum);
            if kept.len() < tree.width {
                let leaves = tree.values.chunks(tree.width);
                tree.values = leaves.flat_map(|values| &values[kept.clone()]).copied().collect();
            }
            (tree.sum, tree.width) = (tree.sum.saturating_sub(start), kept.len());
        }
        self.sums = self.sums[start..end].to_vec();
    }

    /// Drops the columns that no split reads, and their players. Returns each slot's number of splits.
    pub(crate) fn drop_unread_columns(&mut self) -> Vec<usize> {
        let (mut counts, mut by_slot) = (vec![0; self.columns.len()], vec![0; self.slots.len()]);
        let splits = self.trees.iter().flat_map(|tree| &tree.splits);
        splits.for_each(|split| counts[split.column as usize] += 1);
        let mut is_playing = vec![false; self.players];
        for (column, &count) in self.columns.iter().zip(&counts) {
            by_slot[column.slot] += count;
            is_playing[column.player] |= count > 0;
        }
        let (players, columns) = (ranks(is_playing), ranks(counts.iter().map(|&it| it > 0)));
        let read = self.columns.iter().zip(&counts).filter(|(_, count)| **count > 0);
        let moved = read.map(|(it, _)| TreeColumn { player: players[it.player], ..*it });
        (self.columns, self.players) = (moved.collect(), players[self.players]);
        if self.columns.len() < counts.len() {
            let splits = self.trees.iter_mut().flat_map(|tree| &mut tree.splits);
            splits.for_each(|split| split.column = columns[split.column as usize] as u32);
        }
        by_slot
    }

    /// Marks the slots that neither a column nor a linear leaf reads.
    pub(crate) fn mark_unread_slots(&mut self) {
        let mut kinds = vec![SlotKind::Unread; self.slots.len()];
        let leaves = self.trees.iter().flat_map(|tree| &tree.linear);
        let terms = leaves.flat_map(|leaf| leaf.terms.iter().map(|term| term.0));
        for slot in self.columns.iter().map(|column| column.slot).chain(terms) {
            kinds[slot] = self.slots[slot];
        }
        self.slots = kinds;
    }

    /// Gives each slot that is read the number that `new` makes of its own.
    pub(crate) fn move_slots(&mut self, new: impl Fn(usize) -> usize) {
        self.columns.iter_mut().for_each(|column| column.slot = new(column.slot));
        let leaves = self.trees.iter_mut().flat_map(|tree| &mut tree.linear);
        leaves.flat_map(|leaf| &mut leaf.terms).for_each(|term| term.0 = new(term.0));
    }

    /// Adds another forest's slots, sums and trees after this one's.
    pub(crate) fn append(&mut self, mut other: Self) {
        other.move_slots(|slot| self.slots.len() + slot);
        for tree in &mut other.trees {
            tree.sum += self.sums.len();
            tree.splits.iter_mut().for_each(|split| split.column += self.columns.len() as u32);
        }
        let moved = |it: TreeColumn| TreeColumn { player: self.players + it.player, ..it };
        self.columns.extend(other.columns.into_iter().map(moved));
        self.players += other.players;
        self.slots.extend(other.slots);
        self.sums.extend(other.sums);
        self.trees.extend(other.trees);
        let count = self.rounds.count.max(other.rounds.count);
        self.rounds = Rounds { count, stored: count, counting: 0, ..self.rounds };
        self.training = Training::default();
    }
}

/// For each flag, the number of set flags before it, followed by the total number of set flags.
fn ranks(flags: impl IntoIterator<Item = bool>) -> Vec<usize> {
    let mut ranks = vec![0];
    flags.into_iter().for_each(|is_set| ranks.push(ranks[ranks.len() - 1] + usize::from(is_set)));
    ranks
}
