//! What splits read: features as they are, or values derived from them.

use super::Derived;

/// What a slot of an encoded row holds, when it is not missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// Any number.
    Number,
    /// A whole number in `0..count`.
    Level {
        /// The number of positions.
        count: usize,
    },
}

/// A column as the trainer saw it.
///
/// Trainers that encode a category as several columns attribute SHAP values to each of them.
/// A reader restates their splits as level sets over the feature's own slot, so that scoring
/// needs no encoding step, and keeps each column as a player of its own.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The slot that splits on this column read.
    pub slot: usize,
    /// The SHAP player that they count towards; see [`Model::players`](super::Model::players).
    pub player: usize,
}

/// Reusable memory for [`Model::slots`](super::Model::slots).
#[derive(Clone, Debug, Default)]
pub struct SlotBuffer {
    slots: Vec<f64>,
    found: Vec<u32>,
}

impl SlotBuffer {
    pub(super) fn derive(&mut self, derived: &[Derived], rows: usize, inputs: &[f64]) -> &[f64] {
        self.slots.resize(inputs.len() + derived.len() * rows, 0.0);
        self.slots[..inputs.len()].copy_from_slice(inputs);
        let mut searched = std::ptr::null();
        for (position, derived) in derived.iter().enumerate() {
            let (earlier, rest) = self.slots.split_at_mut(inputs.len() + position * rows);
            let before = searched;
            if let Derived::Counter(counter) = derived {
                searched = &raw const *counter.tallies;
            }
            derived.fill(earlier, &mut rest[..rows], &mut self.found, searched != before);
        }
        &self.slots
    }
}
