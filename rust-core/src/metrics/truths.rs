//! The columns that an evaluation reads besides the models' inputs.

use std::sync::Arc;

use crate::error::{Error, Result, quote};
use crate::input::{ColumnType, fold_name};
use crate::scorer::Scorer;

/// The names of those columns.
#[derive(Clone, Debug)]
pub struct Truths {
    /// The true class or value.
    pub label: String,
    /// Each row's weight.
    pub weight: Option<String>,
    /// Each row's group.
    pub by: Option<String>,
}

/// What one of them is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It holds the labels.
    Label,
    /// It holds the weights.
    Weight,
    /// It holds the groups.
    Group,
}

fn inputs(scorers: &[Arc<Scorer>]) -> impl Iterator<Item = &str> {
    scorers.iter().flat_map(|it| it.model().schema().input_names())
}

impl Truths {
    /// Refuses a label that a model reads, since measures of that say nothing.
    pub fn check(&self, scorers: &[Arc<Scorer>]) -> Result<()> {
        if inputs(scorers).any(|name| fold_name(name) == fold_name(&self.label)) {
            let label = quote(&self.label);
            return Err(Error::Binding(format!(
                "the label {label} is one of the model's own inputs"
            )));
        }
        Ok(())
    }

    /// The columns that follow the models' inputs in a batch. One that is there already does not
    /// come again for the groups.
    pub fn columns(&self, scorers: &[Arc<Scorer>]) -> Vec<(Role, &str)> {
        let by = self.by.as_deref().filter(|by| self.place_of(by, scorers).is_none());
        let all = [
            (Role::Label, Some(&*self.label)),
            (Role::Weight, self.weight.as_deref()),
            (Role::Group, by),
        ];
        all.into_iter().filter_map(|(role, name)| Some((role, name?))).collect()
    }

    /// The position of the groups among the arrays of a batch.
    pub(super) fn groups(&self, scorers: &[Arc<Scorer>]) -> Option<usize> {
        let last = inputs(scorers).count() + self.columns(scorers).len() - 1;
        Some(self.place_of(self.by.as_ref()?, scorers).unwrap_or(last))
    }

    fn place_of(&self, name: &str, scorers: &[Arc<Scorer>]) -> Option<usize> {
        let names = || inputs(scorers).chain([&*self.label]).chain(self.weight.as_deref());
        let folded = fold_name(name);
        names().position(|it| it == name).or_else(|| names().position(|it| fold_name(it) == folded))
    }

    /// Refuses one of the columns if it holds arrays, maps or the like.
    pub fn check_type(name: &str, kind: &ColumnType) -> Result<()> {
        if kind.is_plain() {
            return Ok(());
        }
        let name = quote(name);
        Err(Error::Binding(format!("the column {name} must hold plain values, but is a {kind}")))
    }
}

/// The position of the one column of this name, in any letter case.
pub fn find_column(names: &[String], name: &str) -> Result<usize> {
    let folded = fold_name(name);
    let mut alike = (0..names.len()).filter(|&it| fold_name(&names[it]) == folded);
    match (alike.next(), alike.next()) {
        (Some(column), None) => Ok(column),
        (None, _) => Err(Error::Binding(format!("no column is named {}", quote(name)))),
        _ => Err(Error::Binding(format!("two columns could be {}; rename one", quote(name)))),
    }
}
