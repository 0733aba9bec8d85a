//! Precomputes a tree's Shapley values for all possible rows, if it has few distinct splits.
//!
//! A symmetric tree has only one distinct split at each depth, so one table lookup replaces a pass
//! over all its splits. A *question* is one of those distinct splits.

use super::kernel::{Game, Kernel};
use super::outline::Outline;
use super::quadrature::Quadrature;
use scoredata_model::{Forest, Split, Test, Tree};

/// With more questions, filling a table would cost as much as explaining thousands of rows.
const MOST_QUESTIONS: usize = 8;

/// The different tests of a tree.
#[derive(Debug)]
pub struct Questions {
    /// For each question, a split that asks it.
    askers: Vec<Split>,
    /// For each split, its question.
    of_split: Vec<u8>,
}

/// Whether two splits of a tree send every row the same way.
fn ask_alike(tree: &Tree, a: &Split, b: &Split) -> bool {
    let set = |position: u32| &tree.level_sets()[position as usize];
    (a.column, a.missing_left) == (b.column, b.missing_left)
        && match (a.test, b.test) {
            (Test::Levels(a), Test::Levels(b)) => set(a) == set(b),
            (a, b) => a == b,
        }
}

impl Questions {
    /// The tree's questions, if they are few enough for a table.
    pub fn of(tree: &Tree) -> Option<Self> {
        let (mut askers, mut of_split) = (Vec::new(), Vec::new());
        for split in tree.splits() {
            let known = askers.iter().position(|asker| ask_alike(tree, asker, split));
            of_split.push(known.unwrap_or(askers.len()) as u8);
            if known.is_none() {
                if askers.len() == MOST_QUESTIONS {
                    return None;
                }
                askers.push(*split);
            }
        }
        Some(Self { askers, of_split })
    }

    /// The most memory that the tree's table takes.
    pub fn most_bytes(&self, tree: &Tree) -> usize {
        let count = self.askers.len();
        let values = (count * tree.width()) << count;
        values * size_of::<f64>() + count * (size_of::<Split>() + size_of::<usize>())
    }
}

/// One tree's Shapley values by output, by the answers to its questions, and by player.
#[derive(Debug)]
pub struct ShapleyTable {
    askers: Vec<Split>,
    pub players: Vec<usize>,
    values: Vec<f64>,
}

impl ShapleyTable {
    pub fn new(tree: &Tree, questions: Questions, outline: Outline, rule: &Quadrature) -> Self {
        let Questions { askers, of_split } = questions;
        let mut values = Vec::with_capacity((outline.players.len() * tree.width()) << askers.len());
        let (mut kernel, mut goes_right) = (Kernel::default(), Vec::new());
        for output in 0..tree.width() {
            for answers in 0..1_usize << askers.len() {
                goes_right.clear();
                goes_right.extend(of_split.iter().map(|question| answers >> question & 1 == 1));
                let game = Game { tree, outline: &outline, output, goes_right: &goes_right };
                values.extend_from_slice(kernel.solve(game, rule));
            }
        }
        Self { askers, players: outline.players, values }
    }

    /// The Shapley value of each of the table's players.
    pub fn look_up(&self, forest: &Forest, tree: &Tree, output: usize, slots: &[f64]) -> &[f64] {
        let entry = self.askers.iter().rev().fold(output, |entry, split| {
            entry << 1 | usize::from(!tree.goes_left(split, slots[forest.slot_of(split)]))
        });
        &self.values[entry * self.players.len()..][..self.players.len()]
    }
}
