//! One of the two models, at work on a row.

use std::sync::Arc;

use crate::error::Result;
use crate::explain::Explainer;
use crate::input::{Row, Value};
use crate::model::{Task, Unit};
use crate::scorer::Scorer;
use crate::scoring::Workspace;

#[derive(Debug)]
pub struct Side {
    pub scorer: Arc<Scorer>,
    /// Or why the model has no contributions.
    pub explainer: Result<Explainer>,
    /// The last row that was scored.
    row: Row,
    workspace: Workspace,
}

/// What a model makes of a row.
#[derive(Clone, Copy)]
pub struct Answer {
    pub score: f64,
    pub class: usize,
}

impl Side {
    pub fn new(scorer: &Arc<Scorer>) -> Result<Self> {
        scorer.check_one_target()?;
        Ok(Self {
            scorer: Arc::clone(scorer),
            explainer: Explainer::new(Arc::clone(scorer)),
            row: scorer.row(),
            workspace: scorer.workspace(),
        })
    }

    /// Whether the score is the index of one of several classes, in which a change means nothing.
    pub fn scores_an_index(&self) -> bool {
        self.scorer.model().output().task == Task::Multiclass && self.scorer.class().is_none()
    }

    /// What the margin, and so each contribution, is measured in.
    pub fn unit(&self) -> &'static str {
        match self.scorer.model().output().unit {
            Unit::LogOdds => "log-odds",
            Unit::Logarithm => "logarithms",
            Unit::Own | Unit::Decision => "the score's own units",
        }
    }

    /// Scores a row, unless that gives NULL. Where the score would be an index, it is the
    /// probability of the class that `choose` gives for the predicted one, or 0 without one.
    pub fn answer(
        &mut self,
        values: &[Value<'_>],
        choose: Option<impl Fn(usize) -> Option<usize>>,
    ) -> Result<Option<Answer>> {
        let scored = self.scorer.run_row(values.iter().copied(), &mut self.workspace);
        let mut scored = scored.map_err(|fault| fault.error)?;
        self.row.clone_from(scored.row(0));
        if self.row.is_null() {
            return Ok(None);
        }
        let predicted = scored.output(0);
        let class = predicted.class(0);
        let score = match choose {
            Some(choose) => choose(class).map_or(0.0, |it| predicted.probabilities(it)[0]),
            None => predicted.score(0),
        };
        Ok(score.is_finite().then_some(Answer { score, class }))
    }

    /// Each feature's contribution to the last row's margin, for `class` if one is given, and the bias.
    pub fn explain(&mut self, class: Option<usize>) -> Option<(&[f64], f64)> {
        let class = class.or(self.scorer.class());
        let explanation = self.explainer.as_mut().ok()?.explain_class(&self.row, class)?;
        Some((explanation.contributions, explanation.bias))
    }
}
