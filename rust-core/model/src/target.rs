//! The outputs of a model that predicts several things.

use std::ops::Range;

use super::{Model, Output};
use crate::error::list;
use crate::error::{Error, Result, quote};

/// One thing that a model predicts.
#[derive(Clone, Debug)]
pub struct Target {
    /// The name by which users see it.
    pub name: String,
    /// The sums that it is made from.
    pub sums: Range<usize>,
    /// How it is made from them.
    pub output: Output,
}

impl Model {
    /// The names of the outputs, for a message.
    pub fn target_names(&self) -> String {
        list(self.targets.iter().take(20).map(|target| quote(&target.name)))
    }

    /// Drops all outputs but the one of this name or position, and the leaves that only they need.
    pub fn keep_target(&mut self, name: &str) -> Result<()> {
        let by_name = self.targets.iter().position(|target| target.name == name);
        let position = by_name.or(name.parse().ok()).filter(|&it| it < self.targets.len());
        let Some(position) = position else {
            let (name, names) = (quote(name), self.target_names());
            return Err(Error::Option(format!("the model has no output {name}; it has {names}")));
        };
        let target = self.targets.swap_remove(position);
        let Range { start, end } = target.sums;
        self.trees.retain(|tree| tree.sum < end && tree.sum + tree.width > start);
        for tree in &mut self.trees {
            let kept = start.saturating_sub(tree.sum)..tree.width.min(end - tree.sum);
            let leaves = tree.values.chunks(tree.width);
            tree.values = leaves.flat_map(|values| &values[kept.clone()]).copied().collect();
            (tree.sum, tree.width) = (tree.sum.saturating_sub(start), kept.len());
        }
        self.copied.retain(|(sum, _)| (start..end).contains(sum));
        self.copied.iter_mut().for_each(|(sum, _)| *sum -= start);
        self.sums = self.sums[start..end].to_vec();
        self.targets = vec![Target { sums: 0..end - start, ..target }];
        Ok(())
    }
}
