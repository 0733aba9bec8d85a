//! What each feature adds to a row's margin: exact path-dependent TreeSHAP.

mod margin;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::engine::{Scratch, Visit};
use crate::error::Result;
use crate::input::Row;
use crate::model::Task;
use crate::scorer::Scorer;
use crate::scoring::Workspace;
use crate::shap::ShapScratch;
use margin::{Margin, Part};

pub(crate) use margin::margins;

/// The name under which hosts list the bias among the features.
pub const BIAS: &str = "bias";

/// The contributions to one row's margin. With the bias they add up to it, less any offset.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation<'a> {
    /// One value per feature, in the model's order.
    pub contributions: &'a [f64],
    /// The mean margin of the training rows.
    pub bias: f64,
    /// The position of the class that is explained, if the model has classes.
    pub class: Option<usize>,
    /// The positions of the features, largest magnitude first, and no more than the option `top`.
    pub ranked: &'a [usize],
}

/// Explains rows on one thread. Its tables are built at the first row, and shared by all
/// explainers of the same [`Predictor`](crate::Predictor).
///
/// Without the option `class`, it explains the predicted class of a multiclass model, and the
/// positive class of a binary one, as the trainers do.
#[derive(Debug)]
pub struct Explainer {
    scorer: Arc<Scorer>,
    /// The one margin, or one per class.
    margins: Vec<Margin>,
    workspace: Workspace,
    traced: Scratch,
    shap_scratch: ShapScratch,
    by_player: Vec<f64>,
    by_feature: Vec<f64>,
    ranked: Vec<usize>,
}

impl Explainer {
    /// Fails, with the reason, for a model without node weights, with linear leaves, or whose
    /// margin is not a sum of trees.
    pub fn new(scorer: Arc<Scorer>) -> Result<Self> {
        scorer.check_one_target()?;
        let model = scorer.model();
        Ok(Self {
            margins: margins(scorer.predictor())?,
            workspace: scorer.workspace(),
            traced: Scratch::default(),
            shap_scratch: ShapScratch::default(),
            by_player: Vec::new(),
            by_feature: vec![0.0; model.schema().features.len()],
            ranked: Vec::new(),
            scorer,
        })
    }

    /// Explains a row, unless the options make its result NULL.
    pub fn explain(&mut self, row: &Row) -> Option<Explanation<'_>> {
        self.explain_class(row, self.scorer.class())
    }

    /// The same, as if the option `class` named the class at this position.
    pub fn explain_class(&mut self, row: &Row, class: Option<usize>) -> Option<Explanation<'_>> {
        if row.is_null() || row.flags().is_failed {
            return None;
        }
        let class = match (self.scorer.model().output().task, class) {
            (Task::Binary, None) => Some(1),
            (Task::Multiclass, None) => {
                Some(self.scorer.rerun(row, &mut self.workspace).output(0).class(0))
            }
            (_, class) => class,
        };
        let (predictor, margin) = (self.scorer.predictor(), &self.margins[class.unwrap_or(0)]);
        let (mut bias, mut shift) = (-0.0, margin.shift);
        self.by_feature.fill(0.0);
        predictor.trace(
            row.inputs(),
            &mut self.traced,
            |visit @ Visit { position, slots, .. }| {
                let (forest, shap) = (visit.forest(), &predictor.shap()[position]);
                self.by_player.resize(forest.player_count(), 0.0);
                for &Part { sum, scale, shift: own, .. } in margin.parts_of(position) {
                    shap.attribute(forest, sum, slots, &mut self.shap_scratch, &mut self.by_player);
                    let mut dealt = 0.0;
                    if forest.training.deals_out_shift && class == Some(1) && scale < 0.0 {
                        shift /= forest.player_count() as f64 + 1.0;
                        dealt = shift;
                    }
                    for (features, value) in predictor.credits(position).iter().zip(&self.by_player)
                    {
                        let share = (value * scale + dealt) / features.len() as f64;
                        features.iter().for_each(|&feature| self.by_feature[feature] += share);
                    }
                    bias += shap.mean(sum) * scale + own;
                }
            },
        );
        let bias = bias + shift;
        self.rank();
        Some(Explanation { contributions: &self.by_feature, bias, class, ranked: &self.ranked })
    }

    fn rank(&mut self) {
        let size = |feature: usize| self.by_feature[feature].abs();
        self.ranked.clear();
        self.ranked.extend(0..self.by_feature.len());
        self.ranked.sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)).then(a.cmp(&b)));
        self.ranked.truncate(self.scorer.options().top.unwrap_or(usize::MAX));
    }
}
