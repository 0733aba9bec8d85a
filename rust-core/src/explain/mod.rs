//! What each feature adds to a row's margin, as SHAP values.

mod reference;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::additive::{Margin, Shares, State};
use crate::engine::{Scratch, Visit};
use crate::error::Result;
use crate::input::Row;
use crate::model::Task;
use crate::options::Direction;
use crate::reasons::Reason;
use crate::scorer::Scorer;
use crate::scoring::Workspace;
use crate::shap::ShapScratch;

/// The contributions to one row's margin. With the bias they add up to it, less any offset.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation<'a> {
    /// One value per feature, in the model's order.
    pub contributions: &'a [f64],
    /// One value per [reason](Scorer::reasons).
    pub reasons: &'a [f64],
    /// The margin of the average training row.
    pub bias: f64,
    /// The position of the class that is explained, if the model has classes.
    pub class: Option<usize>,
    /// The positions of the reasons that `direction` and `top` keep, largest magnitude first.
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
    margins: Arc<[Margin]>,
    states: Vec<State>,
    workspace: Workspace,
    traced: Scratch,
    shap_scratch: ShapScratch,
    by_player: Vec<f64>,
    shares: Shares,
    by_reason: Vec<f64>,
    ranked: Vec<usize>,
}

impl Explainer {
    /// Fails, with the reason, for a model whose margin does not add up, whose trees lack node
    /// weights, or whose means neither its file nor a baseline holds.
    pub fn new(scorer: Arc<Scorer>) -> Result<Self> {
        scorer.check_one_target()?;
        let margins = scorer.margins.get_or_init(|| reference::margins(&scorer)).clone()?;
        let by_feature = vec![0.0; scorer.model().schema().features.len()];
        Ok(Self {
            states: margins.iter().map(|_| State::default()).collect(),
            margins,
            workspace: scorer.workspace(),
            traced: Scratch::default(),
            shap_scratch: ShapScratch::default(),
            by_player: Vec::new(),
            shares: Shares { by_feature, trees: Vec::new() },
            by_reason: Vec::new(),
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
        let (predictor, position) = (self.scorer.predictor(), class.unwrap_or(0));
        let (margin, state) = (&self.margins[position], &mut self.states[position]);
        let mut bias = margin.share(row.inputs(), predictor.shap(), state, &mut self.shares);
        let Shares { by_feature, trees } = &mut self.shares;
        let each = |visit @ Visit { position, slots, .. }: Visit<'_>| {
            let (forest, shap) = (visit.forest(), &predictor.shap()[position]);
            self.by_player.resize(forest.player_count(), 0.0);
            let later = &trees[trees.partition_point(|it| it.0 < position)..];
            for &(_, sum, scale) in later.iter().take_while(|it| it.0 == position) {
                shap.attribute(forest, sum, slots, &mut self.shap_scratch, &mut self.by_player);
                let mut dealt = 0.0;
                let deals = forest.training.deals_out_shift && class == Some(1) && scale < 0.0;
                if let Some(shift) = margin.shift_of_lone_forest().filter(|_| deals) {
                    dealt = shift / (forest.player_count() as f64 + 1.0);
                    bias = shap.mean(sum) * scale + dealt;
                }
                for (features, value) in predictor.credits(position).iter().zip(&self.by_player) {
                    let share = (value * scale + dealt) / features.len() as f64;
                    features.iter().for_each(|&feature| by_feature[feature] += share);
                }
            }
        };
        if !trees.is_empty() {
            predictor.trace(row.inputs(), &mut self.traced, each);
        }
        self.rank();
        let (contributions, reasons) = (&self.shares.by_feature, &self.by_reason);
        Some(Explanation { contributions, reasons, bias, class, ranked: &self.ranked })
    }

    fn rank(&mut self) {
        let (options, by_feature) = (self.scorer.options(), &self.shares.by_feature);
        let total = |reason: &Reason| reason.features.iter().map(|&it| by_feature[it]).sum::<f64>();
        self.by_reason.clear();
        self.by_reason.extend(self.scorer.reasons().iter().map(total));
        let is_kept = |&reason: &usize| match options.direction {
            Direction::Both => true,
            Direction::Up => self.by_reason[reason] > 0.0,
            Direction::Down => self.by_reason[reason] < 0.0,
        };
        let size = |reason: usize| self.by_reason[reason].abs();
        self.ranked.clear();
        self.ranked.extend((0..self.by_reason.len()).filter(is_kept));
        self.ranked.sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)).then(a.cmp(&b)));
        self.ranked.truncate(options.top.unwrap_or(usize::MAX));
    }
}
