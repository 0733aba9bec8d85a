//! Grows a tree from the nodes that a reader describes, and refuses one that no engine could walk.

use super::ModelBuilder;
use crate::error::{Error, Result};
use crate::limits;
use crate::{Child, Column, FeatureKind, LinearLeaf, Rule, SlotKind, Split, Test, Tree};

/// What a leaf adds to the sums.
#[derive(Clone, Debug)]
pub enum LeafValue {
    /// One value, for the tree's sum.
    One(f64),
    /// One value each for the tree's sum and those after it.
    Many(Vec<f64>),
    /// A linear function, and the value to take when one of its features is missing.
    Linear(LinearLeaf, f64),
}

/// A leaf, as a reader describes it.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// The trainer's own number for it.
    pub number: i32,
    /// What it adds.
    pub value: LeafValue,
    /// How much of the training data reached it.
    pub weight: Option<f64>,
}

/// A node, as a reader describes it. `Key` is whatever the reader needs to find a node.
#[derive(Clone, Debug)]
pub enum Node<Key> {
    /// A leaf.
    Leaf(Leaf),
    /// An inner node.
    Split {
        /// A feature's position, or a column that the builder returned.
        column: usize,
        /// Which values go left.
        rule: Rule,
        /// Whether a missing value goes left.
        missing_left: bool,
        /// The left child, then the right one.
        children: [Key; 2],
        /// How much of the training data reached it.
        weight: Option<f64>,
    },
}

/// What a reader knows of a tree before it reads the nodes.
#[derive(Clone, Copy, Debug)]
pub struct TreePlan {
    /// The first sum that the tree adds to.
    pub sum: usize,
    /// The boosting round, from 0.
    pub round: usize,
    /// How many nodes the file can hold for this tree. Meeting more means a cycle.
    pub most_nodes: usize,
}

impl ModelBuilder {
    /// Adds the next tree. `describe` is asked for each node that `root` leads to, in preorder,
    /// left before right. Weights are kept only if every node has one.
    pub fn add_tree<Key>(
        &mut self,
        plan: TreePlan,
        root: Key,
        mut describe: impl FnMut(Key) -> Result<Node<Key>>,
    ) -> Result<()> {
        self.add_tree_and_columns(plan, root, |_, key| describe(key))
    }

    /// Like [`Self::add_tree`], but lends `describe` the builder, to add columns as it meets them.
    pub fn add_tree_and_columns<Key>(
        &mut self,
        plan: TreePlan,
        root: Key,
        describe: impl FnMut(&mut Self, Key) -> Result<Node<Key>>,
    ) -> Result<()> {
        let position = limits::TREES.check(self.model.trees.len() + 1)? - 1;
        limits::TREES.check(plan.round)?;
        let tree = self.grow(plan, root, describe);
        self.model.trees.push(tree.map_err(|error| error.at(format_args!("tree {position}")))?);
        self.model.rounds = self.model.rounds.max(plan.round + 1);
        Ok(())
    }

    fn grow<Key>(
        &mut self,
        plan: TreePlan,
        root: Key,
        mut describe: impl FnMut(&mut Self, Key) -> Result<Node<Key>>,
    ) -> Result<Tree> {
        let mut tree = Tree { sum: plan.sum, round: plan.round, ..Tree::default() };
        let mut pending = vec![(root, None::<(usize, usize)>, 0)];
        while let Some((key, parent, depth)) = pending.pop() {
            if tree.splits.len() + tree.leaf_count() >= plan.most_nodes {
                return Err(Error::malformed("its nodes form a cycle or are shared"));
            }
            self.nodes = limits::NODES.check(self.nodes + 1)?;
            tree.depth = tree.depth.max(limits::DEPTH.check(depth)?);
            let child = match describe(self, key)? {
                Node::Leaf(leaf) => self.push_leaf(&mut tree, leaf)?,
                Node::Split { column, rule, missing_left, children: [left, right], weight } => {
                    let position = tree.splits.len();
                    let child = Child::of_split(position);
                    let test = self.test(&mut tree, column, rule)?;
                    let column = column as u32;
                    tree.splits.push(Split { column, test, missing_left, children: [child; 2] });
                    tree.split_weights.extend(weight);
                    pending.push((right, Some((position, 1)), depth + 1));
                    pending.push((left, Some((position, 0)), depth + 1));
                    child
                }
            };
            if let Some((position, side)) = parent {
                tree.splits[position].children[side] = child;
            }
        }
        seal(tree)
    }

    fn test(&mut self, tree: &mut Tree, column: usize, rule: Rule) -> Result<Test> {
        let Some(&Column { slot, .. }) = self.model.columns.get(column) else {
            return Err(Error::malformed(format!(
                "a split reads feature {column}, which is absent"
            )));
        };
        let feature = self.model.schema.features.get(slot);
        let hashed = feature.is_some_and(|it| matches!(it.kind, FeatureKind::Hashed { .. }));
        match (rule, self.model.slot_kind(slot)) {
            (Rule::AtMost(threshold), SlotKind::Number) if !hashed => Ok(Test::AtMost(threshold)),
            (Rule::Levels(set), SlotKind::Level { .. }) => {
                self.level_set_bytes += set.heap_bytes();
                limits::LEVEL_SET_BYTES.check(self.level_set_bytes)?;
                tree.level_sets.push(set);
                Ok(Test::Levels(tree.level_sets.len() as u32 - 1))
            }
            _ => {
                Err(Error::malformed(format!("a split does not suit the type of feature {column}")))
            }
        }
    }

    fn push_leaf(&self, tree: &mut Tree, leaf: Leaf) -> Result<Child> {
        let first = tree.values.len();
        match leaf.value {
            LeafValue::One(value) => tree.values.push(value),
            LeafValue::Many(values) => tree.values.extend(values),
            LeafValue::Linear(linear, fallback) => {
                self.check_features(&linear.terms.iter().map(|term| term.0).collect::<Vec<_>>())?;
                tree.linear.push(linear);
                tree.values.push(fallback);
            }
        }
        let width = tree.values.len() - first;
        let sums = self.model.sums.get(tree.sum..).and_then(|sums| sums.get(..width));
        let (Some([sum, ..]), true) = (sums, first == 0 || width == tree.width) else {
            return Err(Error::malformed("a leaf does not suit the number of classes"));
        };
        tree.values[first..].iter_mut().for_each(|value| *value = sum.precision.round(*value));
        tree.width = width;
        tree.numbers.push(leaf.number);
        tree.leaf_weights.extend(leaf.weight);
        Ok(Child::of_leaf(tree.leaf_count() - 1))
    }
}

/// Makes the checks that need the whole tree, and returns spare memory.
fn seal(mut tree: Tree) -> Result<Tree> {
    if tree.is_linear() && tree.linear.len() != tree.leaf_count() {
        return Err(Error::malformed("only some of its leaves are linear"));
    }
    let weights = tree.split_weights.iter().chain(&tree.leaf_weights);
    let usable = weights.filter(|weight| weight.is_finite() && **weight >= 0.0).count();
    if usable != tree.splits.len() + tree.leaf_count() {
        (tree.split_weights, tree.leaf_weights) = Default::default();
    }
    tree.splits.shrink_to_fit();
    tree.level_sets.shrink_to_fit();
    tree.values.shrink_to_fit();
    tree.numbers.shrink_to_fit();
    tree.split_weights.shrink_to_fit();
    tree.leaf_weights.shrink_to_fit();
    Ok(tree)
}
