//! A value as a weighted sum of forests, which is what contributions can add up to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Graph, Op, Val};
use crate::forest::Forest;
use crate::kernels::Shape;

/// One sum of a forest, times a scale, plus a shift. It counts for the rows that reach the forest.
#[derive(Clone, Debug)]
pub struct Term<'a> {
    /// The forest.
    pub forest: &'a Arc<Forest>,
    /// The position of the sum.
    pub sum: usize,
    /// The scale.
    pub scale: f64,
    /// The shift.
    pub shift: f64,
}

/// Some terms and a shift, which add up to a value but for its rounding and the offset.
#[derive(Clone, Debug, Default)]
pub struct Affine<'a> {
    /// The terms.
    pub terms: Vec<Term<'a>>,
    /// The shift of every row.
    pub shift: f64,
}

/// Why a value is no such sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A forest reads another forest.
    Stacked,
    /// Something else than a forest, a scale or a shift leads to it.
    NotAffine,
}

impl Graph {
    /// Each of some values as a sum of forests. The input at the position `offset` is left out.
    pub fn affine(
        &self,
        values: &[Val],
        offset: Option<usize>,
    ) -> Result<Vec<Affine<'_>>, Obstacle> {
        let depths = self.depths();
        values.iter().map(|&value| self.scaled(value, 1.0, &depths, offset)).collect()
    }

    /// Goes back from a value, the latest node first, with the weight that each has in it.
    fn scaled(
        &self,
        value: Val,
        scale: f64,
        depths: &[u32],
        offset: Option<usize>,
    ) -> Result<Affine<'_>, Obstacle> {
        let (mut pending, mut all) = (BTreeMap::from([(value, scale)]), Affine::default());
        while let Some((value, scale)) = pending.pop_last() {
            let node = self.node_of(value);
            let result = (value.0 - node.first) as usize;
            let mut pass_on = |weights: &[f64], shift: f64| {
                let weighed = node.operands.iter().zip(weights).filter(|(_, by)| **by != 0.0);
                weighed.for_each(|(&it, by)| *pending.entry(it).or_default() += scale * by);
                all.shift += scale * shift;
            };
            match (&node.op, self.shape(node)) {
                (Op::Input(position), _) if Some(*position) == offset => {}
                (Op::Const(lane, _), _) => pass_on(&[], *lane),
                (Op::Linear(linear), _) => pass_on(&linear.weights, linear.constant),
                (_, Shape::Affine { scales, shift }) => pass_on(&scales, shift),
                (_, Shape::Rounding) => pass_on(&[1.0], 0.0),
                (Op::Forest(_) | Op::Switch(_), _) if depths[value.index()] > 1 => {
                    return Err(Obstacle::Stacked);
                }
                (Op::Forest(forest), _) if result < forest.sums().len() => {
                    all.terms.push(Term { forest, sum: result, scale, shift: 0.0 });
                }
                (Op::Switch(branches), _) => {
                    for branch in branches.iter() {
                        let (graph, value) = (&branch.graph, branch.results[result]);
                        let own = graph.scaled(value, scale, &graph.depths(), None)?;
                        all.terms.extend(graph.with_shift_in_terms(own)?);
                    }
                }
                _ => return Err(Obstacle::NotAffine),
            }
        }
        Ok(all)
    }

    /// Gives a branch's shift to a term that counts for just the rows of that branch.
    fn with_shift_in_terms<'a>(&self, mut own: Affine<'a>) -> Result<Vec<Term<'a>>, Obstacle> {
        let is_here = |term: &&mut Term<'_>| {
            let mut ops = self.nodes.iter().map(|node| &node.op);
            ops.any(|op| matches!(op, Op::Forest(forest) if Arc::ptr_eq(forest, term.forest)))
        };
        if own.shift != 0.0 {
            own.terms.iter_mut().find(is_here).ok_or(Obstacle::NotAffine)?.shift += own.shift;
        }
        Ok(own.terms)
    }
}
