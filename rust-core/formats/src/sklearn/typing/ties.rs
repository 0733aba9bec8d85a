//! Fails the rows whose branch the trainer itself leaves to chance.
//!
//! BLAS adds the terms of a matrix times a vector in an order that depends on the processor, the
//! array's layout and the row's place in its batch. Where that moves a value by the width of a
//! float32's last bits, or where training computed it in yet another way, a threshold that near says
//! nothing of the branch that the value takes.

use scoredata_model::error::Result;
use scoredata_model::kernels::{MODULO, Unary};
use scoredata_model::{Check, Gap, Model, Precision, Val};

use super::Slack;
use crate::sklearn::frame::Reader;

const MESSAGE: &str = "gives PCA or TruncatedSVD a result within a rounding error of a tree's \
    threshold, where scikit-learn's own branch depends on the processor";

impl Reader<'_> {
    /// Makes a row an error if an unsteady value lies within its slack of a threshold. `column` gives
    /// the value and the slack of a feature that is a number.
    pub fn refuse_ties(
        &mut self,
        model: &Model,
        column: impl Fn(usize) -> Option<(Val, Slack)>,
    ) -> Result<()> {
        let unsteady = |feature| column(feature).filter(|it| it.1.is_unsteady);
        for (forest, features) in model.forests_with_features() {
            let columns: Vec<_> = features.into_iter().map(|it| it.and_then(unsteady)).collect();
            if columns.iter().all(Option::is_none) {
                continue;
            }
            for (column, thresholds) in columns.into_iter().zip(forest.thresholds()) {
                let Some((val, slack)) = column else { continue };
                let edges = zones(thresholds, forest.training.precision, slack);
                let inside = self.graph.map(val, [Unary::bucket(edges), MODULO.with([2.0])])?;
                let check = Check::new([0.0, 0.0], Gap::Taken, self.step);
                self.graph.require(inside, Check { message: Some(MESSAGE.into()), ..check })?;
            }
        }
        Ok(())
    }
}

/// The start and the end of each stretch of values that lie within the slack of a threshold.
fn zones(mut thresholds: Vec<f64>, precision: Precision, slack: Slack) -> Vec<f64> {
    thresholds.sort_unstable_by(f64::total_cmp);
    let mut edges: Vec<f64> = Vec::new();
    let last_left = |it: f64| match precision {
        Precision::Double => it,
        Precision::Single => f64::from(it as f32).midpoint((it as f32).next_up().into()),
    };
    for border in thresholds.into_iter().map(last_left).filter(|it| it.is_finite()) {
        let [start, end] = [border - slack.at(border), (border + slack.at(border)).next_up()];
        match edges.last_mut() {
            Some(last) if start <= *last => *last = end.max(*last),
            _ => edges.extend([start, end]),
        }
    }
    edges
}
