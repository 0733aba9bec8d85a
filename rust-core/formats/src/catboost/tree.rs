//! CatBoost's shapes of tree.

use serde_json::value::RawValue;

use super::document::{Branch, File, Split, SteppedTrees, SymmetricTree};
use super::features::Tests;
use super::objective::Objective;
use crate::json::{self};
use crate::numbers::Numbers;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Leaf, ModelBuilder, Node, TreePlan};

fn uneven() -> Error {
    Error::malformed("a tree's leaves do not suit its splits")
}

/// Checks the size of the forest, and returns the number of its leaves.
pub(super) fn count_leaves(file: &File<'_>) -> Result<usize> {
    let mut leaves = 0;
    for tree in &file.oblivious_trees {
        leaves += 1 << tree.splits.len();
    }
    for tree in &file.trees {
        leaves += nested_leaves(tree)?;
    }
    leaves += file.stepped.as_ref().map_or(0, |it| it.values.len() / it.width.max(1));
    limits::NODES.check(2 * leaves)?;
    Ok(leaves)
}

/// A leaf is one object, and a split two, so the leaves can be counted without parsing.
fn nested_leaves(tree: &RawValue) -> Result<usize> {
    let objects = memchr::memchr_iter(b'{', tree.get().as_bytes()).count();
    limits::NESTED_LEAVES.check(objects.div_ceil(3))
}

/// The number of values in a leaf, which only the leaves tell.
pub(super) fn leaf_width(file: &File<'_>) -> Result<usize> {
    let width = match (file.oblivious_trees.first(), file.trees.first()) {
        (Some(tree), _) => tree.leaf_values.len() >> tree.splits.len(),
        (None, Some(tree)) => {
            let mut node = &parse(tree)?;
            while let Some(left) = &node.left {
                node = left;
            }
            node.value.map_or(0, |value| Numbers::one_or_many(value).len())
        }
        (None, None) => {
            let empty = || Error::unsupported("a CatBoost model with no trees", "train it first");
            file.stepped.as_ref().ok_or_else(empty)?.width
        }
    };
    if width == 0 { Err(uneven()) } else { limits::CLASSES.check(width) }
}

fn parse(tree: &RawValue) -> Result<Branch<'_>> {
    serde_json::from_str(tree.get()).map_err(json::complaint)
}

pub(super) struct Planter<'a> {
    pub builder: &'a mut ModelBuilder,
    pub tests: &'a Tests,
    pub objective: &'a Objective,
}

impl Planter<'_> {
    /// Adds a complete tree whose root asks the last question, which sets a leaf's highest bit.
    /// Nodes are numbered as in a heap, from 1.
    pub fn add_symmetric(&mut self, tree: &SymmetricTree<'_>, round: usize) -> Result<()> {
        let (leaves, width) = (1 << tree.splits.len(), self.objective.width());
        if tree.leaf_values.len() != leaves * width {
            return Err(uneven());
        }
        let values: Vec<f64> = tree.leaf_values.floats()?;
        let mut weights = Vec::new();
        if tree.leaf_weights.len() == leaves {
            weights = [vec![0.0; leaves], tree.leaf_weights.floats()?].concat();
            (1..leaves).rev().for_each(|at| weights[at] = weights[2 * at] + weights[2 * at + 1]);
        }
        let plan = TreePlan { sum: 0, round, most_nodes: 2 * leaves };
        self.builder.add_tree(plan, 1_usize, |node| {
            let weight = weights.get(node).copied();
            let Some(leaf) = node.checked_sub(leaves) else {
                let split = tree.splits[tree.splits.len() - 1 - node.ilog2() as usize];
                return self.tests.node(split, [2 * node, 2 * node + 1], weight);
            };
            let value = self.objective.leaf(&values[leaf * width..][..width]);
            Ok(Node::Leaf(Leaf { number: leaf as i32, value, weight }))
        })
    }

    /// Adds a tree of nested objects. Its leaves are numbered from left to right.
    pub fn add_nested(&mut self, tree: &RawValue, round: usize) -> Result<()> {
        let plan = TreePlan { sum: 0, round, most_nodes: 2 * nested_leaves(tree)? };
        let mut numbers = 0..;
        self.builder.add_tree(plan, &parse(tree)?, |node| match node {
            Branch { split: Some(split), left: Some(left), right: Some(right), .. } => {
                self.tests.node(**split, [&**left, &**right], weight_under(node))
            }
            Branch { value: Some(value), weight, .. } => {
                let values = Numbers::one_or_many(value);
                if values.len() != self.objective.width() {
                    return Err(uneven());
                }
                let (number, value) = (numbers.next().unwrap_or(0), values.floats()?);
                Ok(Node::Leaf(Leaf { number, value: self.objective.leaf(&value), weight: *weight }))
            }
            _ => Err(uneven()),
        })
    }

    /// Adds a tree whose nodes say how far on their children lie. A key is a node's position in the
    /// tree, and whether it is meant as a leaf.
    pub fn add_stepped(&mut self, all: &SteppedTrees<'_>, round: usize) -> Result<()> {
        let (nodes, width) = (all.trees[round].clone(), all.width);
        let own = |list: &[[u8; 4]]| -> Result<Vec<usize>> {
            let words = list.get(nodes.clone()).ok_or_else(uneven)?;
            Ok(words.iter().map(|&word| u32::from_le_bytes(word) as usize).collect())
        };
        let (splits, steps, leaves) = (own(all.splits)?, own(all.steps)?, own(all.leaves)?);
        let children = |node: usize| {
            [steps[node] & 0xffff, steps[node] >> 16].map(|step| (node + step, step == 0))
        };
        let leaf_weight =
            |node: usize| all.weights.get(leaves[node] / width).map(|&it| f64::from_le_bytes(it));
        let mut weights = vec![None; nodes.len()];
        for node in (0..nodes.len()).rev() {
            let of_side = |(child, is_leaf)| {
                if is_leaf { leaf_weight(child) } else { *weights.get(child)? }
            };
            let sides = children(node).into_iter().take(if steps[node] == 0 { 1 } else { 2 });
            weights[node] = sides.map(of_side).sum();
        }
        let ends = (0..nodes.len()).filter(|&node| children(node).iter().any(|child| child.1));
        let first_leaf = ends.map(|node| leaves[node]).min().unwrap_or(0);
        let plan = TreePlan { sum: 0, round, most_nodes: 2 * nodes.len() };
        self.builder.add_tree(plan, (0, false), |(node, is_leaf)| {
            if *steps.get(node).ok_or_else(uneven)? != 0 && !is_leaf {
                let split = Split { split_index: splits[node], border: None, is_bare: true };
                return self.tests.node(split, children(node), weights[node]);
            }
            let values = all.values.get(leaves[node]..leaves[node] + width).ok_or_else(uneven)?;
            let value = self.objective.leaf(&Numbers::of_f64(values.as_flattened()).floats()?);
            let number = ((leaves[node] - first_leaf) / width) as i32;
            Ok(Node::Leaf(Leaf { number, value, weight: leaf_weight(node) }))
        })
    }
}

/// The weight of all leaves under a node. The limit on nesting bounds how often one is visited.
fn weight_under(node: &Branch<'_>) -> Option<f64> {
    let (mut total, mut pending) = (0.0, vec![node]);
    while let Some(node) = pending.pop() {
        match (&node.left, &node.right) {
            (Some(left), Some(right)) => pending.extend([&**right, &**left]),
            _ => total += node.weight?,
        }
    }
    Some(total)
}
