//! What the branches for NULL show of whether training met it.
//!
//! For a feature without gaps, trainers choose that branch by a fixed rule: always the same side,
//! the side of zero, or the heavier side. Branches that keep none of these were learned.

use serde::{Deserialize, Serialize};

use crate::model::{Split, Tree};

/// A side with this share of the weight may have been the heavier one among the sampled rows.
const NEARLY_HALF: f64 = 0.4;

/// The rules that some split of a feature has broken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Gaps {
    /// Whether NULL ever goes right, and whether it ever goes left.
    sides: [bool; 2],
    leaves_zero: bool,
    goes_lighter: bool,
}

impl Gaps {
    /// `sides` says whether NULL goes left at the split, and whether 0 does.
    pub fn add(&mut self, tree: &Tree, split: &Split, [missing_left, zero_left]: [bool; 2]) {
        let weights = split.children.map(|child| tree.weight(child).unwrap_or(0.0));
        let taken = weights[usize::from(!missing_left)];
        self.sides[usize::from(missing_left)] = true;
        self.leaves_zero |= zero_left != missing_left;
        self.goes_lighter |= taken < NEARLY_HALF * (weights[0] + weights[1]);
    }

    pub fn go_one_way(self) -> bool {
        self.sides != [true; 2]
    }

    pub fn were_learned(self) -> bool {
        !self.go_one_way() && self.leaves_zero && self.goes_lighter
    }
}
