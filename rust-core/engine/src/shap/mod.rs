//! Exact path-dependent TreeSHAP for the sums of a forest. A *player* is a feature, or a group of
//! features, that gets one Shapley value.
//!
//! The memory budget decides only how much is cached between rows. The arithmetic is the same
//! either way, so the budget never changes a result.

mod kernel;
mod outline;
mod quadrature;
mod table;

use std::collections::BTreeMap;

use kernel::{Game, Kernel};
use outline::Outline;
pub use outline::{mean, shares, split_means};
use quadrature::Quadrature;
use scoredata_model::{Forest, Tree};
use table::{Questions, ShapleyTable};

/// What is kept of one tree.
#[derive(Debug)]
enum Kept {
    ShapleyTable(Box<ShapleyTable>),
    Outline(Box<Outline>),
    /// The budget is used up, so the tree's outline is rebuilt for each row.
    Nothing,
}

/// What all rows share.
#[derive(Debug)]
pub struct Shap {
    trees: Vec<Kept>,
    /// The rules that the trees need, by their size.
    rules: BTreeMap<usize, Quadrature>,
    /// The mean of each sum over the training rows.
    means: Vec<f64>,

    table_bytes: usize,
}

/// The working memory of one thread.
#[derive(Debug, Default)]
pub struct ShapScratch {
    kernel: Kernel,
    goes_right: Vec<bool>,
}

impl Shap {
    /// Prepares a forest whose trees have weights, keeping at most `budget` bytes of tables.
    pub fn new(forest: &Forest, budget: usize) -> Self {
        let mut left = budget;
        let mut shap = Self {
            trees: Vec::with_capacity(forest.trees().len()),
            rules: BTreeMap::new(),
            means: forest.sums().iter().map(|sum| sum.start).collect(),

            table_bytes: 0,
        };
        for tree in forest.trees() {
            for output in 0..tree.width() {
                let means = split_means(tree, output);
                shap.means[tree.sum() + output] += mean(tree, output, &means, tree.root());
            }
            let kept = shap.prepare(forest, tree, &mut left);
            shap.trees.push(kept);
        }
        Self { table_bytes: budget - left, ..shap }
    }

    /// The part of the budget that was spent.
    pub fn table_bytes(&self) -> usize {
        self.table_bytes
    }

    fn prepare(&mut self, forest: &Forest, tree: &Tree, budget: &mut usize) -> Kept {
        if tree.splits().is_empty() {
            return Kept::Nothing;
        }
        let outline = Outline::new(forest, tree);

        let size = Quadrature::size_for(outline.most_players);
        let rule = self.rules.entry(size).or_insert_with(|| Quadrature::new(size));
        let mut afford = |bytes| budget.checked_sub(bytes).map(|left| *budget = left).is_some();
        match Questions::of(tree) {
            Some(questions) if afford(questions.most_bytes(tree)) => {
                Kept::ShapleyTable(Box::new(ShapleyTable::new(tree, questions, outline, rule)))
            }
            _ if afford(Outline::most_bytes(tree)) => Kept::Outline(Box::new(outline)),
            _ => Kept::Nothing,
        }
    }

    /// The mean of a sum over the training rows.
    pub fn mean(&self, sum: usize) -> f64 {
        self.means[sum]
    }

    /// Sets `values` to each player's Shapley value in one sum, for a row of slots.
    pub fn attribute(
        &self,
        forest: &Forest,
        sum: usize,
        slots: &[f64],
        scratch: &mut ShapScratch,
        values: &mut [f64],
    ) {
        values.fill(0.0);
        let mut credit = |players: &[usize], shares: &[f64]| {
            players.iter().zip(shares).for_each(|(&player, share)| values[player] += share);
        };
        for (tree, kept) in forest.trees().iter().zip(&self.trees) {
            let output = sum.wrapping_sub(tree.sum());
            if output >= tree.width() || tree.splits().is_empty() {
                continue;
            }
            let outline = match kept {
                Kept::ShapleyTable(table) => {
                    credit(&table.players, table.look_up(forest, tree, output, slots));
                    continue;
                }
                Kept::Outline(outline) => outline,
                Kept::Nothing => &Outline::new(forest, tree),
            };
            let ShapScratch { kernel, goes_right } = scratch;
            goes_right.clear();
            goes_right.extend(
                tree.splits()
                    .iter()
                    .map(|split| !tree.goes_left(split, slots[forest.slot_of(split)])),
            );
            let rule = &self.rules[&Quadrature::size_for(outline.most_players)];
            credit(
                &outline.players,
                kernel.solve(Game { tree, outline, output, goes_right }, rule),
            );
        }
    }
}
