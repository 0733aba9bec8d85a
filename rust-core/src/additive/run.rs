//! Deals out one row's margin among its parts.

use super::{Given, Margin, Part, Sum};
use crate::engine::{Inputs, Scratch};
use crate::model::NULL;
use crate::shap::Shap;

/// The working memory of one thread for one margin.
#[derive(Debug, Default)]
pub(crate) struct State {
    scratch: Scratch,
    /// The row's value in each slot.
    values: Vec<f64>,
    /// One for each part.
    references: Vec<f64>,
    scales: Vec<f64>,
    /// Those of the links' operands, as a stack: the first link's lie on top.
    slopes: Vec<f64>,
    /// For each part, that of each of its branches.
    branches: Vec<Vec<State>>,
}

/// What the parts of a row's margin add.
#[derive(Debug, Default)]
pub(crate) struct Shares {
    /// The contribution of each feature, without what it adds through trees.
    pub by_feature: Vec<f64>,
    /// A forest's position and one of its sums, whose contributions count so many times.
    pub trees: Vec<(usize, usize, f64)>,
}

impl Sum {
    fn of(&self, parts: &[f64]) -> f64 {
        self.terms.iter().fold(-0.0, |total, &(part, by)| total + parts[part] * by) + self.shift
    }

    fn pass_on(&self, scale: f64, scales: &mut [f64]) {
        self.terms.iter().for_each(|&(part, by)| scales[part] += scale * by);
    }
}

impl Margin {
    /// Fills `shares` for a row, and returns the margin's reference. `shap` has each forest's.
    pub fn share(
        &self,
        row: Inputs<'_>,
        shap: &[Shap],
        state: &mut State,
        shares: &mut Shares,
    ) -> f64 {
        let reference = self.measure(row, shap, state);
        shares.by_feature.fill(0.0);
        shares.trees.clear();
        self.deal(1.0, state, shares);
        shares.trees.sort_by_key(|it| (it.0, it.1));
        reference
    }

    /// Goes from the columns to the margin, and finds each part's reference and each link's slopes.
    fn measure(&self, row: Inputs<'_>, shap: &[Shap], state: &mut State) -> f64 {
        let State { scratch, values, references, slopes, branches: states, .. } = state;
        values.clear();
        if let Some(program) = &self.program {
            program.start(row, scratch);
            program.advance(1, row, scratch);
            values.extend(program.results(1).iter().map(|&it| program.column(it, 1, scratch)[0]));
        }
        slopes.clear();
        references.resize(self.parts.len(), 0.0);
        states.resize_with(self.parts.len(), Vec::new);
        for (position, part) in self.parts.iter().enumerate().rev() {
            references[position] = match part {
                Part::Column { mean, .. } => mean.unwrap_or(NULL),
                Part::Trees { forest, sum } => shap[*forest].mean(*sum),
                Part::Link { link, slot, operands } => {
                    let each =
                        operands.iter().map(|(slot, sum)| (values[*slot], sum.of(references)));
                    let (own, usual): (Vec<_>, Vec<_>) = each.unzip();
                    link.rescale(values[*slot], &own, &usual, slopes)
                }
                Part::Switch { choice, inputs, branches, .. } => {
                    let lane = |given: &Given| match *given {
                        Given::Input(position) => row.lanes[position],
                        Given::Slot(slot) => values[slot],
                    };
                    let lanes: Vec<f64> = inputs.iter().map(lane).collect();
                    states[position].resize_with(branches.len(), State::default);
                    chosen(values[*choice], branches).map_or(NULL, |at| {
                        let row = Inputs { lanes: &lanes, ..row };
                        branches[at].measure(row, shap, &mut states[position][at])
                    })
                }
            };
        }
        self.total.of(references)
    }

    /// Goes back from the margin, which counts `scale` times.
    fn deal(&self, scale: f64, state: &mut State, shares: &mut Shares) {
        let State { values, references, scales, slopes, branches: states, .. } = state;
        scales.clear();
        scales.resize(self.parts.len(), 0.0);
        self.total.pass_on(scale, scales);
        for (position, part) in self.parts.iter().enumerate() {
            let scale = scales[position];
            match part {
                Part::Column { slot, features, .. } => {
                    let share =
                        scale * (values[*slot] - references[position]) / features.len() as f64;
                    features.iter().for_each(|&feature| shares.by_feature[feature] += share);
                }
                Part::Trees { forest, sum } => shares.trees.push((*forest, *sum, scale)),
                Part::Link { operands, .. } => {
                    let own = slopes.drain(slopes.len() - operands.len()..);
                    own.zip(operands).for_each(|(slope, it)| it.1.pass_on(scale * slope, scales));
                }
                Part::Switch { choice, branches, .. } => {
                    if let Some(at) = chosen(values[*choice], branches) {
                        branches[at].deal(scale, &mut states[position][at], shares);
                    }
                }
            }
        }
    }
}

fn chosen(choice: f64, branches: &[Margin]) -> Option<usize> {
    Some(choice as usize).filter(|&it| choice >= 0.0 && it < branches.len())
}
