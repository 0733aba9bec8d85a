//! What the splits on the way to a node have shown of the columns that they read.

use scoredata_model::{LevelSet, Rule, Val};

use crate::pmml::predicate::{Simple, Test};

/// The splits that are looked back on. Forgetting one only leaves a branch that no row takes.
const MOST_RECALLED: usize = 256;

/// The values that a column may still have, apart from a missing one.
#[derive(Clone)]
pub enum Values {
    None,
    /// From the first to the last.
    Numbers(f64, f64),
    /// A bit for each code.
    Codes(Vec<u64>),
}

#[derive(Clone)]
pub struct Known {
    pub values: Values,
    pub may_be_missing: bool,
}

/// The last fact on the way to a node, if there is one.
pub type Path = Option<usize>;

/// The facts of one tree. Each follows another.
#[derive(Default)]
pub struct Facts(Vec<(Val, Known, Path)>);

impl Facts {
    pub fn add(&mut self, path: Path, column: Val, known: Known) -> Path {
        self.0.push((column, known, path));
        Some(self.0.len() - 1)
    }

    /// What is known of a predicate's column.
    pub fn of(&self, path: Path, simple: &Simple) -> Known {
        let facts = std::iter::successors(path, |&at| self.0[at].2).take(MOST_RECALLED);
        let found = facts.map(|at| &self.0[at]).find(|fact| fact.0 == simple.column);
        found.map(|fact| fact.1.clone()).unwrap_or_else(|| {
            let word = |first: usize, count: usize| u64::MAX >> (first + 64).saturating_sub(count);
            let values = match simple.codes {
                Some(count) => {
                    Values::of((0..count).step_by(64).map(|it| word(it, count)).collect())
                }
                None => Values::Numbers(f64::NEG_INFINITY, f64::INFINITY),
            };
            Known { values, may_be_missing: true }
        })
    }
}

impl Values {
    fn of(words: Vec<u64>) -> Self {
        if words.iter().all(|&word| word == 0) { Self::None } else { Self::Codes(words) }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::None)
    }

    /// Those for which a predicate holds, and the others.
    pub fn parted(self, simple: &Simple) -> [Self; 2] {
        let [passing, failing] = match (self, &simple.test) {
            (Self::Numbers(low, high), &Test::AtMost(most)) => [
                if low <= most { Self::Numbers(low, high.min(most)) } else { Self::None },
                if high <= most {
                    Self::None
                } else {
                    Self::Numbers(low.max(most.next_up()), high)
                },
            ],
            (Self::Codes(mut words), Test::Among(codes)) => {
                let mut among = vec![0; words.len()];
                for &code in codes {
                    let (at, bit) = (code as usize / 64, 1 << (code % 64));
                    among[at] |= words[at] & bit;
                    words[at] &= !bit;
                }
                [Self::of(among), Self::of(words)]
            }
            (all, _) => [all, Self::None],
        };
        if simple.is_negated { [failing, passing] } else { [passing, failing] }
    }
}

/// The rule that sends left the values which pass a test.
pub fn rule_of(test: &Test, codes: Option<usize>) -> Rule {
    match (test, codes) {
        (&Test::AtMost(most), _) => Rule::AtMost(most),
        (Test::Among(codes), _) => Rule::Levels(LevelSet::of(codes)),
        (Test::Any, Some(_)) => Rule::Levels(LevelSet::of(&[]).inverted()),
        (Test::Any, None) => Rule::AtMost(f64::INFINITY),
    }
}
