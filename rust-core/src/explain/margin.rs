//! Which margins a model's contributions add up to, and whether it has any.

use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Affine, Forest, Obstacle};
use crate::predictor::Predictor;

/// One sum of the forest at a position, times a scale, plus a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub forest: usize,
    pub sum: usize,
    pub scale: f64,
    pub shift: f64,
}

/// A margin as a shift and the parts of the forests that a row reaches. The row's offset is left out.
#[derive(Clone, Debug)]
pub(crate) struct Margin {
    /// In the order of their forests and sums.
    parts: Vec<Part>,
    pub shift: f64,
}

impl Margin {
    /// The parts of the forest at a position.
    pub fn parts_of(&self, forest: usize) -> &[Part] {
        let later = &self.parts[self.parts.partition_point(|it| it.forest < forest)..];
        &later[..later.partition_point(|it| it.forest == forest)]
    }
}

/// The model's one margin or that of each class, or the reason why it cannot be explained.
pub(crate) fn margins(predictor: &Predictor) -> Result<Vec<Margin>> {
    let refuse =
        |reason: &str| Error::Unsupported(format!("this model cannot be explained: {reason}"));
    let (model, output) = (predictor.model(), predictor.model().output());
    let any = |test: fn(&Forest) -> bool| model.graph().forests().into_iter().any(|it| test(it));
    let found = model.graph().affine(&output.margins, model.schema().offset_position());
    if !model.is_only_trees() {
        return Err(refuse(
            "it is, or holds, a linear model or a network, and TreeSHAP needs trees",
        ));
    } else if matches!(found, Err(Obstacle::Stacked)) {
        return Err(refuse("its trees read other trees' results, as in a stacked ensemble"));
    } else if any(|forest| !forest.has_weights()) {
        return Err(refuse(&format!(
            "TreeSHAP needs node weights, which say how many training rows reached each node, and {}",
            model.origin().format.lacks_weights
        )));
    } else if any(Forest::has_linear_leaves) {
        return Err(refuse(
            "its leaves are linear functions, and TreeSHAP needs constant ones; train it without \
             linear_tree",
        ));
    } else if let Some(reason) = output.lacks_margins {
        return Err(refuse(reason));
    }
    for forest in model.graph().forests() {
        let depth = forest.trees().iter().map(|tree| tree.depth()).max().unwrap_or(0);
        let checked = limits::EXPLAINED_DEPTH.check(depth.min(forest.player_count()));
        checked.map_err(|error| refuse(&error.to_string()))?;
    }
    let found = found.map_err(|_| {
        refuse(
            "its margin is not a sum of trees, as in a stacked ensemble, so contributions would \
             not add up to it; explain one of its forests instead",
        )
    })?;
    let margin = |Affine { terms, shift }: Affine<'_>| {
        let parts = terms.into_iter().map(|term| {
            let forest = predictor.engines().position(term.forest);
            Part { forest, sum: term.sum, scale: term.scale, shift: term.shift }
        });
        let mut parts: Vec<_> = parts.collect();
        parts.sort_by_key(|part| (part.forest, part.sum));
        Margin { parts, shift }
    };
    Ok(found.into_iter().map(margin).collect())
}
