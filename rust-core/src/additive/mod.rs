//! A margin as a sum of parts, each of which can be credited to raw columns.
//!
//! Every part has a *reference*, which is its value for the average training row. What a row's
//! margin differs from the margin's reference is dealt out backwards, from sums to their terms.

mod facts;
mod link;
mod means;
mod read;
mod run;

use self::link::Link;
pub(crate) use self::means::Sample;
use self::read::{Obstacle, Reading};
pub(crate) use self::run::{Shares, State};
use crate::engine::Program;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Forest, Val};
use crate::predictor::Predictor;

/// Some parts, each by its position and with its weight, and a constant.
#[derive(Clone, Debug, Default)]
struct Sum {
    terms: Vec<(usize, f64)>,
    shift: f64,
}

/// A value that is not taken apart as a sum. A *slot* is a position in [`Margin::wanted`].
#[derive(Debug)]
enum Part {
    /// A function of raw columns, which share its distance from its mean equally.
    Column { slot: usize, mean: Option<f64>, features: Vec<usize> },
    /// One sum of the forest at a position, which TreeSHAP takes apart.
    Trees { forest: usize, sum: usize },
    /// A function of sums, such as a member's probability. Each operand has a slot.
    Link { link: Link, slot: usize, operands: Vec<(usize, Sum)> },
    /// The margin of the branch that the value in a slot chooses.
    Switch { value: Val, choice: usize, inputs: Vec<Given>, branches: Vec<Margin> },
}

/// Where an input of a branch comes from.
#[derive(Clone, Copy, Debug)]
enum Given {
    Input(usize),
    Slot(usize),
}

/// A margin, less the row's offset.
#[derive(Debug, Default)]
pub(crate) struct Margin {
    total: Sum,
    /// Each reads only later ones.
    parts: Vec<Part>,
    /// The values that a row must give.
    wanted: Vec<Val>,
    /// What computes them, once the margin is [complete](Self::complete).
    program: Option<Program>,
}

impl Margin {
    /// Its constant, if all else is one sum of a forest.
    pub fn shift_of_lone_forest(&self) -> Option<f64> {
        matches!(self.parts[..], [Part::Trees { .. }]).then_some(self.total.shift)
    }

    /// The features with a term whose mean the file does not hold.
    pub fn lacking_means(&self) -> Vec<usize> {
        let of_part = |part: &Part| match part {
            Part::Column { mean: None, features, .. } => features.clone(),
            Part::Switch { branches, .. } => {
                branches.iter().flat_map(Self::lacking_means).collect()
            }
            _ => Vec::new(),
        };
        self.parts.iter().flat_map(of_part).collect()
    }
}

/// The model's one margin or that of each class, or the reason why it cannot be explained.
pub(crate) fn margins(predictor: &Predictor) -> Result<Vec<Margin>> {
    let refuse =
        |reason: &str| Error::Unsupported(format!("this model cannot be explained: {reason}"));
    let (model, output) = (predictor.model(), predictor.model().output());
    let any = |test: fn(&Forest) -> bool| model.graph().forests().into_iter().any(|it| test(it));
    let found = Reading::new(predictor).margins(&output.margins);
    if let Err(stacked @ Obstacle::Stacked) = &found {
        return Err(refuse(&stacked.describe(model.schema())));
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
    found.map_err(|obstacle| refuse(&obstacle.describe(model.schema())))
}
