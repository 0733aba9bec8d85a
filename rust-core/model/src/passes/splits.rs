//! Folds preprocessing into a forest's splits.
//!
//! If a feature is only scaled, or goes through other steps that keep its order, we move the tree's
//! threshold instead of transforming each value. The new threshold is found by binary search. A
//! split on an encoded category becomes a split on a set of levels.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::levels::{Spread, Spreads};
use crate::build::Builder;
use crate::error::Result;
use crate::forest::{Forest, LevelSet, SlotKind, Split, Test, Tree};
use crate::graph::{Curve, Graph, Op, Val};
use crate::kernels::Shape;
use crate::lane::{NULL, last_where};

/// The most bytes that large sets of levels may take, for one graph and for one slot. Beyond that,
/// the engines are faster on the encoded numbers anyway.
pub(super) const ROOM: usize = 64 << 20;
const SLOT_ROOM: usize = 2 << 20;
/// A set of this size takes no more than its split does.
const SMALL_SET_BYTES: usize = 32;

/// How the splits on one slot are restated.
enum Way {
    Threshold(Curve),
    Levels(Rc<Spread>),
}

/// Adds the folded forest, and returns its results.
pub(super) fn fold(
    g: &mut Builder,
    mut forest: Forest,
    operands: &[Val],
    spreads: &mut Spreads,
    room: &mut usize,
) -> Result<Vec<Val>> {
    let slots = operands.iter().zip(forest.drop_unread_columns()).zip(&forest.slots);
    let way = |((&value, splits), &kind)| choose(&g.graph, (value, kind), splits, spreads, room);
    let ways: Vec<Option<Way>> = slots.map(way).collect();
    if ways.iter().any(Option::is_some) {
        let (mut trees, mut known) = (std::mem::take(&mut forest.trees), Known::default());
        trees.iter_mut().for_each(|tree| known.restate(&forest, tree, &ways));
        forest.trees = trees;
    }
    // The old slots stay, since a linear leaf may read them.
    let (mut operands, mut new) = (operands.to_vec(), Vec::from_iter(0..operands.len()));
    for (slot, way) in ways.iter().enumerate() {
        let (root, kind) = match way {
            Some(Way::Threshold(curve)) => (curve.root, SlotKind::Number),
            Some(Way::Levels(it)) => (it.root, SlotKind::Level { count: it.count }),
            None => continue,
        };
        new[slot] = operands.len();
        operands.push(root);
        forest.slots.push(kind);
    }
    forest.columns.iter_mut().for_each(|column| column.slot = new[column.slot]);
    forest.mark_unread_slots();
    let nothing = g.constant(NULL)?;
    let unread = operands.iter_mut().zip(&forest.slots).filter(|it| *it.1 == SlotKind::Unread);
    unread.for_each(|(operand, _)| *operand = nothing);
    let rounds = g.constant(forest.rounds.count.max(1) as f64)?;
    let mut results = g.push(Op::Forest(Arc::new(forest)), &operands)?;
    results.pop();
    Ok([results, vec![rounds]].concat())
}

fn choose(
    graph: &Graph,
    (value, kind): (Val, SlotKind),
    splits: usize,
    spreads: &mut Spreads,
    room: &mut usize,
) -> Option<Way> {
    if splits == 0 || kind != SlotKind::Number && graph.link(value).is_none() {
        return None;
    }
    if let Some(spread) = spreads.of(graph, value) {
        let bytes = if spread.set_bytes > SMALL_SET_BYTES { spread.set_bytes * splits } else { 0 };
        if bytes <= SLOT_ROOM.min(*room) {
            *room -= bytes;
            return Some(Way::Levels(spread));
        }
    }
    let curve = graph.chain(value, Shape::keeps_order);
    (kind == SlotKind::Number && !curve.is_identity()).then_some(Way::Threshold(curve))
}

/// Caches the converted splits by their slot, their threshold's bits and their side for NULL.
#[derive(Default)]
struct Known {
    thresholds: HashMap<(usize, u64, bool), f64>,
    sets: HashMap<(usize, u64, bool), LevelSet>,
}

impl Known {
    fn restate(&mut self, forest: &Forest, tree: &mut Tree, ways: &[Option<Way>]) {
        let mut level_sets = Vec::new();
        for position in 0..tree.splits.len() {
            let (split, mut keep) = (tree.splits[position], |set: LevelSet| {
                level_sets.push(set);
                Test::Levels(level_sets.len() as u32 - 1)
            });
            let slot = forest.slot_of(&split);
            let key = |threshold: f64| (slot, threshold.to_bits(), split.missing_left);
            let (test, missing) = match (&ways[slot], split.test) {
                (Some(Way::Levels(spread)), Test::AtMost(it)) => {
                    let set =
                        self.sets.entry(key(it)).or_insert_with(|| spread.left_of(tree, &split));
                    (keep(set.clone()), spread.missing)
                }
                (Some(Way::Levels(spread)), _) => {
                    (keep(spread.left_of(tree, &split)), spread.missing)
                }
                (Some(Way::Threshold(curve)), Test::AtMost(it)) => {
                    let last =
                        || last_where(f64::NEG_INFINITY, |x| tree.goes_left(&split, curve.of(x)));
                    (
                        Test::AtMost(*self.thresholds.entry(key(it)).or_insert_with(last)),
                        curve.of(NULL),
                    )
                }
                (_, Test::Levels(set)) => (keep(tree.level_sets[set as usize].clone()), NULL),
                (_, test) => (test, NULL),
            };
            tree.splits[position] =
                Split { test, missing_left: tree.goes_left(&split, missing), ..split };
        }
        tree.level_sets = level_sets;
    }
}
