//! One XGBoost tree: lists with an item for each node, pruned ones included.

use std::ops::Range;

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Leaf, LeafValue, LevelSet, Rule, TreeNode};

use super::document::{self, List, count};

const NO_CHILD: i32 = -1;
/// These releases send a code that lies past a split's bit set the way of a missing value.
const SHORT_SETS: Range<[u32; 3]> = [1, 6, 0]..[1, 7, 3];
const SET_WORD_BITS: u32 = 32;

/// A tree whose lists are decoded, and as long as one another.
pub(super) struct Nodes {
    left: Vec<i32>,
    right: Vec<i32>,
    features: Vec<u32>,
    /// A split's threshold, or a leaf's value.
    conditions: Vec<f32>,
    default_left: Vec<u8>,
    is_categorical: Vec<u8>,
    hessians: Vec<f32>,
    vectors: Option<Vectors>,
    /// The levels that go right, of all category splits in turn.
    categories: Vec<u32>,
    /// For each category split, in ascending order, its node and where its levels end.
    category_ends: Vec<(u32, usize)>,
    has_short_sets: bool,
}

/// The leaves of a tree that has a value for every class.
struct Vectors {
    values: Vec<f32>,
    width: usize,
    /// Since 3.2 only leaves have a vector, and a leaf's right child is its position.
    by_right_child: bool,
}

fn uneven() -> Error {
    Error::malformed("its lists differ in length")
}

impl Nodes {
    pub fn decode(tree: &document::Tree<'_>, version: [u32; 3]) -> Result<Self> {
        let nodes = tree.left_children.len;
        let needed =
            [tree.right_children, tree.split_indices, tree.split_conditions, tree.default_left];
        if needed.iter().any(|list| list.len != nodes)
            || [tree.split_type, tree.sum_hessian].iter().any(|it| ![0, nodes].contains(&it.len))
            || tree.categories_nodes.len != tree.categories_sizes.len
            || tree.categories_nodes.len > nodes
        {
            return Err(uneven());
        }
        let left = tree.left_children.integers()?;
        Ok(Self {
            vectors: Vectors::decode(tree, &left)?,
            left,
            right: tree.right_children.integers()?,
            features: tree.split_indices.integers()?,
            conditions: tree.split_conditions.floats()?,
            default_left: tree.default_left.integers()?,
            is_categorical: tree.split_type.integers()?,
            hessians: tree.sum_hessian.floats()?,
            category_ends: category_ends(tree)?,
            categories: levels(tree.categories)?,
            has_short_sets: SHORT_SETS.contains(&version),
        })
    }

    /// Each category split's feature, with the number of levels that it proves.
    pub fn level_counts(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.category_ends.iter().map(|&(node, _)| node as usize);
        nodes.filter(|&node| self.left[node] != NO_CHILD).map(|node| {
            let highest = self.levels_of(node).and_then(|levels| levels.iter().max());
            (self.features[node] as usize, highest.map_or(0, |&level| level as usize + 1))
        })
    }

    /// The nodes that are not leaves.
    fn splits(&self) -> impl Iterator<Item = usize> {
        (0..self.left.len()).filter(|&it| self.left[it] != NO_CHILD)
    }

    /// The feature and the threshold of each split on a number.
    pub fn thresholds(&self) -> impl Iterator<Item = (usize, f32)> {
        let is_numeric = |&node: &usize| self.is_categorical.get(node).is_none_or(|&it| it == 0);
        let splits = self.splits().filter(is_numeric);
        splits.map(|node| (self.features[node] as usize, self.conditions[node]))
    }

    /// For each split, whether missing values go left.
    pub fn defaults(&self) -> impl Iterator<Item = bool> {
        self.splits().map(|node| self.default_left[node] != 0)
    }

    /// The share of the weight that goes the way of missing values, at the root and at those of its
    /// children that split another feature.
    pub fn default_shares(&self) -> impl Iterator<Item = f32> {
        let children = [self.left.first(), self.right.first()].into_iter().flatten();
        let others = children.filter_map(|&it| usize::try_from(it).ok());
        let others = others.filter(|&it| self.features.get(it) != self.features.first());
        [0].into_iter().chain(others).filter_map(|node| {
            self.left.get(node).filter(|&&it| it != NO_CHILD)?;
            let sides = if self.default_left[node] != 0 { &self.left } else { &self.right };
            Some(self.hessians.get(sides[node] as usize)? / self.hessians[node])
        })
    }

    /// The code from which on all take one way at splits that name only codes below `count`.
    pub fn alike_from(count: usize, version: [u32; 3]) -> usize {
        count.next_multiple_of(if SHORT_SETS.contains(&version) {
            SET_WORD_BITS as usize
        } else {
            1
        })
    }

    /// Describes a node. `scale` is the tree's weight, which is 1 unless trees were dropped.
    pub fn describe(&self, key: i32, scale: f32) -> Result<TreeNode<i32>> {
        let node = usize::try_from(key).ok().filter(|&node| node < self.left.len());
        let node = node.ok_or_else(|| Error::malformed("a child does not exist"))?;
        let weight = self.hessians.get(node).map(|&hessian| hessian.into());
        if self.left[node] == NO_CHILD {
            return Ok(TreeNode::Leaf(Leaf {
                number: key,
                value: self.leaf(node, scale)?,
                weight,
            }));
        }
        let rule = match self.is_categorical.get(node) {
            None | Some(0) => Rule::below_f32(self.conditions[node]),
            Some(_) => {
                let levels = self.levels_of(node).ok_or_else(uneven)?;
                let right = LevelSet::of(levels);
                Rule::Levels(match levels.iter().max() {
                    Some(highest) if self.has_short_sets && self.default_left[node] == 0 => {
                        right.complement_below((highest + 1).next_multiple_of(SET_WORD_BITS))
                    }
                    _ => right.inverted(),
                })
            }
        };
        Ok(TreeNode::Split {
            column: self.features[node] as usize,
            rule,
            missing_left: self.default_left[node] != 0,
            children: [self.left[node], self.right[node]],
            weight,
        })
    }

    fn leaf(&self, node: usize, scale: f32) -> Result<LeafValue> {
        let Some(Vectors { values, width, by_right_child }) = &self.vectors else {
            return Ok(LeafValue::One((self.conditions[node] * scale).into()));
        };
        let position = if *by_right_child { self.right[node] as usize } else { node };
        let vector = values.chunks_exact(*width).nth(position).ok_or_else(uneven)?;
        Ok(LeafValue::Many(vector.iter().map(|value| (value * scale).into()).collect()))
    }

    fn levels_of(&self, node: usize) -> Option<&[u32]> {
        let ends = &self.category_ends;
        let split = ends.binary_search_by_key(&(node as u32), |&(node, _)| node).ok()?;
        let start = split.checked_sub(1).map_or(0, |before| ends[before].1);
        Some(&self.categories[start..ends[split].1])
    }
}

impl Vectors {
    fn decode(tree: &document::Tree<'_>, left: &[i32]) -> Result<Option<Self>> {
        let width = count("size_leaf_vector", &tree.tree_param.size_leaf_vector)?;
        if limits::CLASSES.check(width)? <= 1 {
            return Ok(None);
        }
        let by_right_child = tree.leaf_weights.len > 0;
        let (values, vectors) = match by_right_child {
            true => (tree.leaf_weights, left.iter().filter(|&&child| child == NO_CHILD).count()),
            false => (tree.base_weights, left.len()),
        };
        if values.len != vectors * width {
            return Err(uneven());
        }
        Ok(Some(Self { values: values.floats()?, width, by_right_child }))
    }
}

fn category_ends(tree: &document::Tree<'_>) -> Result<Vec<(u32, usize)>> {
    let nodes: Vec<u32> = tree.categories_nodes.integers()?;
    let sizes: Vec<u32> = tree.categories_sizes.integers()?;
    let mut end = 0;
    let ends = sizes.into_iter().map(|size| {
        end += size as usize;
        end
    });
    let ends: Vec<_> = nodes.iter().copied().zip(ends).collect();
    let in_range = nodes.last().is_none_or(|&last| (last as usize) < tree.left_children.len);
    if end != tree.categories.len || !in_range || !nodes.is_sorted_by(|a, b| a < b) {
        return Err(Error::malformed("its category splits do not match its nodes"));
    }
    Ok(ends)
}

fn levels(list: List<'_>) -> Result<Vec<u32>> {
    limits::NODES.check(list.len)?;
    let levels: Vec<u32> = list.integers()?;
    limits::LEVELS.check(levels.iter().max().map_or(0, |&highest| highest as usize + 1))?;
    Ok(levels)
}
