//! `TreeModel`. Its nodes have any number of children, each with a predicate. They become binary
//! trees, which the engines run like any other.

mod blend;
mod fork;
mod grove;
mod known;
mod node;
mod shape;

use scoredata_model::error::Result;

pub use self::grove::{Grove, Harvest};
use super::context::Context;
use super::prediction::{Classes, Prediction};
use super::xml::Element;

/// Whether a row with a missing value may reach several of a tree's leaves.
pub fn blends(model: Element<'_>) -> bool {
    matches!(model.word("missingValueStrategy", ""), "weightedConfidence" | "aggregateNodes")
}

impl<'a> Context<'a> {
    pub fn tree(&mut self, model: Element<'a>, classes: &Classes) -> Result<Prediction<'a>> {
        let harvest = classes.clone().map_or(Harvest::Score, Harvest::Verdict);
        let mut grove = Grove::new(self, harvest)?;
        grove.add(self, model, 1.0)?;
        let (mut values, absent) = grove.finish(self)?;
        let class = classes.as_ref().and_then(|_| values.pop());
        let plain =
            Prediction { classes: classes.clone(), values, class, absent, ..Prediction::default() };
        let Some(classes) = classes.as_ref().filter(|_| blends(model)) else { return Ok(plain) };
        let (lacks, blended) = (self.lacks(&plain)?, blend::blend(self, model, classes)?);
        self.either(lacks, &blended, &plain)
    }
}
