//! The Shapley values of one tree, in two passes over its splits.
//!
//! Let each player be known with probability `t`. A player's Shapley value is the integral, over
//! `t` from 0 to 1, of what knowing that player adds to the tree's expected value. This is a
//! polynomial whose degree is below the number of players on a path, so a few Gauss-Legendre points
//! give the integral exactly. Every factor is a probability, so depth costs no precision.
//!
//! At a split, `known` is the probability that its player is known, given that the walk got there:
//! `t / (t + z (1 - t))`, where `z` is the training share of that player's earlier splits, and 0 if
//! the row itself left the path at one of them. The walk follows the row with that probability, and
//! else divides as the training rows did. The split credits its player with
//! `reach * known * (1 - known) * (value on the row's side - value when dividing) / (t (1 - t))`.

use std::array::from_fn;

use super::outline::Outline;
use super::quadrature::{MOST_LANES, Quadrature};
use scoredata_model::Tree;

/// Working memory. It grows to suit the largest tree.
#[derive(Debug, Default)]
pub struct Kernel {
    /// For each node, the probability of reaching it; later, the expected value below it.
    flows: Vec<f64>,
    /// For each split, `known` and `reach * (1 - known)`.
    odds: Vec<f64>,
    /// For each node, 1 if the row agrees with the splits of the player that led to it, else 0.
    agrees: Vec<f64>,
    credits: Vec<f64>,
    values: Vec<f64>,
}

/// One tree, and the way that one row takes at each of its splits.
#[derive(Clone, Copy)]
pub struct Game<'a> {
    pub tree: &'a Tree,
    pub outline: &'a Outline,
    /// Which of a leaf's values counts.
    pub output: usize,
    pub goes_right: &'a [bool],
}

impl Kernel {
    /// The Shapley value of each of the outline's players.
    pub fn solve(&mut self, game: Game<'_>, rule: &Quadrature) -> &[f64] {
        self.values.clear();
        self.values.resize(game.outline.players.len(), 0.0);
        match rule.points.len() {
            2 => self.integrate::<2>(game, rule),
            4 => self.integrate::<4>(game, rule),
            6 => self.integrate::<6>(game, rule),
            _ => self.integrate::<MOST_LANES>(game, rule),
        }
        &self.values
    }

    fn integrate<const N: usize>(&mut self, game: Game<'_>, rule: &Quadrature) {
        let Game { tree, outline, output, goes_right } = game;
        let (forks, nodes) = (&outline.forks[..], outline.forks.len() + tree.leaf_count());
        let flows = lanes::<N>(&mut self.flows, nodes);
        let odds = lanes::<N>(&mut self.odds, 2 * forks.len()).as_chunks_mut::<2>().0;
        let agrees = lanes::<1>(&mut self.agrees, nodes).as_flattened_mut();
        let credits = lanes::<N>(&mut self.credits, outline.players.len());
        let points = rule.points.as_chunks::<N>().0;
        for (&t, weights) in points.iter().zip(rule.weights.as_chunks::<N>().0) {
            let rest = t.map(|t| 1.0 - t);
            (flows[0], agrees[0]) = ([1.0; N], 1.0);
            for (node, ((fork, &right), odds)) in
                forks.iter().zip(goes_right).zip(&mut *odds).enumerate()
            {
                let (taken, other) = (usize::from(right), usize::from(!right));
                let (agreed, reach) = (agrees[fork.earlier_node as usize], flows[node]);
                let known: [f64; N] =
                    from_fn(|i| agreed * t[i] / (t[i] + fork.earlier_share * rest[i]));
                let follows: [f64; N] = from_fn(|i| reach[i] * known[i]);
                let divides: [f64; N] = from_fn(|i| reach[i] - follows[i]);
                *odds = [known, divides];
                let [hot, cold] = [taken, other].map(|side| fork.children[side] as usize);
                flows[hot] = from_fn(|i| follows[i] + divides[i] * fork.shares[taken]);
                flows[cold] = from_fn(|i| divides[i] * fork.shares[other]);
                (agrees[hot], agrees[cold]) = (agreed, 0.0);
            }

            for (leaf, flow) in flows[forks.len()..].iter_mut().enumerate() {
                *flow = [tree.leaf_values(leaf)[output]; N];
            }
            credits.fill([0.0; N]);
            for (node, ((fork, &right), [known, divides])) in
                forks.iter().zip(goes_right).zip(&*odds).enumerate().rev()
            {
                let (taken, other) = (usize::from(right), usize::from(!right));
                let [hot, cold] = [taken, other].map(|side| flows[fork.children[side] as usize]);
                let divided: [f64; N] =
                    from_fn(|i| hot[i] * fork.shares[taken] + cold[i] * fork.shares[other]);
                let gain: [f64; N] = from_fn(|i| known[i] * (hot[i] - divided[i]));
                flows[node] = from_fn(|i| divided[i] + gain[i]);
                let credit = &mut credits[fork.player as usize];
                *credit = from_fn(|i| credit[i] + divides[i] * gain[i]);
            }
            for (value, credit) in self.values.iter_mut().zip(&*credits) {
                *value += credit.iter().zip(weights).map(|(credit, by)| credit * by).sum::<f64>();
            }
        }
    }
}

/// The start of `buffer` as `count` vectors, whose content is left over from earlier use.
fn lanes<const N: usize>(buffer: &mut Vec<f64>, count: usize) -> &mut [[f64; N]] {
    if buffer.len() < count * N {
        buffer.resize(count * N, 0.0);
    }
    &mut buffer.as_chunks_mut().0[..count]
}
