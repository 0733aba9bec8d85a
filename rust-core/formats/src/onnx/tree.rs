//! Restates ONNX's comparisons as the shared model's splits.

use std::collections::BTreeMap;
use std::ops::Range;

use scoredata_model::error::Result;
use scoredata_model::kernels::Unary;
use scoredata_model::limits;
use scoredata_model::{
    ForestBuilder, Leaf, LeafValue, LevelSet, Precision, Rule, TreeNode, TreePlan,
};

use super::forest::{Forest, Link, Mode};
use super::operator::refuse;

/// The numbers that one column is tested for equality with, as the levels of a derived column.
struct Constants {
    column: usize,
    sorted: Vec<f64>,
}

struct Planter<'a> {
    forest: &'a Forest,
    precisions: &'a [Precision],
    constants: BTreeMap<u32, Constants>,
}

/// Adds all trees. Each column is compared once it is rounded to its precision.
pub(super) fn add_all(
    builder: &mut ForestBuilder,
    forest: &Forest,
    precisions: &[Precision],
) -> Result<()> {
    let planter =
        Planter { forest, precisions, constants: constants(builder, forest, precisions)? };
    let (mut plans, mut visits, mut values) = (Vec::new(), 0, 0);
    for &root in &forest.roots {
        let (targets, leaves) = planter.survey(root, &mut visits)?;
        values =
            limits::LEAF_VALUES.check(values + leaves * limits::CLASSES.check(targets.len())?)?;
        plans.push((root, targets, 2 * leaves));
    }
    for (round, (root, targets, most_nodes)) in plans.into_iter().enumerate() {
        let plan = TreePlan { sum: targets.start, round, most_nodes };
        builder.add_tree(plan, root, |link| Ok(planter.describe(link, &targets)))?;
    }
    Ok(())
}

fn constants(
    builder: &mut ForestBuilder,
    forest: &Forest,
    precisions: &[Precision],
) -> Result<BTreeMap<u32, Constants>> {
    let mut by_column: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
    for node in forest.splits() {
        if let Some(numbers) = forest.constants(node) {
            let usable = numbers.iter().filter(|number| !number.is_nan());
            // Adding zero makes -0 the same as 0.
            by_column.entry(forest.columns[node]).or_default().extend(usable.map(|it| it + 0.0));
        }
    }
    let add = |(position, mut sorted): (u32, Vec<f64>)| {
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.dedup();
        limits::LEVELS.check(sorted.len())?;
        let (feature, values) = (position as usize, sorted.clone());
        let precision = precisions[feature];
        let column = builder.add_derived_column(feature, Unary::position(values, precision))?;
        Ok((position, Constants { column, sorted }))
    };
    by_column.into_iter().map(add).collect()
}

impl Planter<'_> {
    /// The targets that a tree votes for, and the number of its leaves. No node may be reached
    /// twice, so `visits`, which counts over all trees, cannot pass the number of nodes.
    fn survey(&self, root: Link, visits: &mut usize) -> Result<(Range<usize>, usize)> {
        let (mut first, mut end, mut leaves, mut pending) = (usize::MAX, 1, 0, vec![root]);
        while let Some(link) = pending.pop() {
            if let Some(node) = self.forest.split(link) {
                let last = self
                    .chain(node)
                    .take(self.forest.modes.len() + 1)
                    .inspect(|_| *visits += 1)
                    .last();
                if *visits > self.forest.modes.len() {
                    return Err(refuse(format_args!("nodes that are shared or form a cycle")));
                }
                pending.extend(self.forest.branches(last.unwrap_or(node)));
                continue;
            }
            leaves += 1;
            let votes = self.forest.leaf(link).1;
            if let (Some(lowest), Some(highest)) = (votes.first(), votes.last()) {
                first = first.min(lowest.target as usize);
                end = end.max(highest.target as usize + 1);
            }
        }
        Ok((first.min(end - 1)..end, leaves))
    }

    /// Converters write a set of categories as a chain of equality tests that share their true
    /// branch. Returns the chain that starts at `node`, which is often just that node.
    fn chain(&self, node: usize) -> impl Iterator<Item = usize> {
        let forest = self.forest;
        std::iter::successors(Some(node), move |&node| {
            let [shared, otherwise] = forest.branches(node);
            let next = (forest.modes[node] == Mode::Equal).then(|| forest.split(otherwise))??;
            let goes_on = forest.modes[next] == Mode::Equal
                && forest.columns[next] == forest.columns[node]
                && forest.branches(next)[0] == shared;
            goes_on.then_some(next)
        })
    }

    fn describe(&self, link: Link, targets: &Range<usize>) -> TreeNode<Link> {
        let Some(node) = self.forest.split(link) else {
            let (number, votes) = self.forest.leaf(link);
            let value = if targets.len() == 1 {
                LeafValue::One(votes.first().map_or(0.0, |vote| vote.weight))
            } else {
                let mut values = vec![0.0; targets.len()];
                votes.iter().for_each(|it| values[it.target as usize - targets.start] = it.weight);
                LeafValue::Many(values)
            };
            return TreeNode::Leaf(Leaf { number, value, weight: None });
        };
        let mode = self.forest.modes[node];
        let (column, rule) = self.test(node);
        let [yes, no] = self.forest.branches(self.chain(node).last().unwrap_or(node));
        // NaN is unequal to everything.
        let missing_is_true =
            mode == Mode::Unequal || self.chain(node).any(|it| self.forest.missing_is_true(it));
        let is_negated = matches!(mode, Mode::AtLeast | Mode::Above | Mode::Unequal);
        let children = if is_negated { [no, yes] } else { [yes, no] };
        let missing_left = missing_is_true != is_negated;
        TreeNode::Split { column, rule, missing_left, children, weight: None }
    }

    /// The column and the rule of a node, or of its opposite if it is `>=`, `>` or `!=`.
    fn test(&self, node: usize) -> (usize, Rule) {
        let forest = self.forest;
        let feature = forest.columns[node] as usize;
        let (threshold, precision) = (forest.thresholds[node], self.precisions[feature]);
        let rule = match forest.modes[node] {
            // Every comparison with NaN is false, so all numbers take the opposite's side.
            Mode::AtLeast | Mode::Above if threshold.is_nan() => Rule::AtMost(f64::INFINITY),
            Mode::AtMost | Mode::Above => Rule::at_most(threshold, precision),
            Mode::Below | Mode::AtLeast if threshold == f64::NEG_INFINITY => Rule::below(threshold),
            Mode::Below | Mode::AtLeast => Rule::at_most(threshold.next_down(), precision),
            _ => {
                let Constants { column, sorted } = &self.constants[&forest.columns[node]];
                let numbers = self.chain(node).flat_map(|it| forest.constants(it).unwrap_or(&[]));
                let level = |it: &f64| sorted.binary_search_by(|x| x.total_cmp(&(it + 0.0))).ok();
                let levels: Vec<u32> = numbers.filter_map(level).map(|it| it as u32).collect();
                return (*column, Rule::Levels(LevelSet::of(&levels)));
            }
        };
        (feature, rule)
    }
}
