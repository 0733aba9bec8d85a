//! Tabulates a value that depends on only one category, by computing it for each level.

use std::rc::Rc;

use foldhash::HashMap;

use crate::forest::{LevelSet, Split, Test, Tree};
use crate::graph::{Graph, Op, Val};
use crate::kernels::{Body, INDICATOR};
use crate::lane::{NULL, Type};

/// The most levels that are worked through for one graph. Past it, nodes stay as they are.
const MOST_WORK: usize = 1 << 23;

/// A value's result for each level of the category `root`.
pub(super) struct Spread {
    pub root: Val,
    pub count: usize,
    /// The levels that differ from the last one, with their numbers: the lowest first, and NaN last.
    listed: Vec<(f64, u32)>,
    /// The number of every other level.
    rest: f64,
    /// That of NULL.
    pub missing: f64,
    /// The bytes of a set that holds all listed levels.
    pub set_bytes: usize,
}

impl Spread {
    fn new(
        root: Val,
        count: usize,
        mut listed: Vec<(f64, u32)>,
        [rest, missing]: [f64; 2],
    ) -> Self {
        listed.retain(|it| it.0.to_bits() != rest.to_bits());
        listed.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(a.0.is_nan().cmp(&b.0.is_nan())));
        let words = || listed.iter().map(|it| it.1 as usize / 64);
        let set_bytes =
            words().max().zip(words().min()).map_or(0, |(last, first)| 8 * (last - first + 1));
        Self { root, count, listed, rest, missing, set_bytes }
    }

    /// The number of each level, some only once.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.listed.iter().map(|it| it.0).chain((self.count > 0).then_some(self.rest))
    }

    /// The listed levels that have a number, and those that have NaN.
    fn parted(&self) -> [&[(f64, u32)]; 2] {
        self.listed.split_at(self.listed.partition_point(|it| !it.0.is_nan())).into()
    }

    /// The levels that a split on the value sends left.
    pub fn left_of(&self, tree: &Tree, split: &Split) -> LevelSet {
        let (others, [numbers, gaps]) = (tree.goes_left(split, self.rest), self.parted());
        let candidates = match split.test {
            Test::AtMost(threshold) => {
                let (left, right) =
                    numbers.split_at(numbers.partition_point(|it| it.0 <= threshold));
                if others { right } else { left }
            }
            Test::Levels(_) => numbers,
        };
        let gaps = if split.missing_left == others { &[] } else { gaps };
        let exceptions =
            candidates.iter().chain(gaps).filter(|it| tree.goes_left(split, it.0) != others);
        let set = LevelSet::of(&exceptions.map(|it| it.1).collect::<Vec<_>>());
        if others { set.inverted() } else { set }
    }
}

/// The spreads of a graph's values, each worked out once.
#[derive(Default)]
pub(super) struct Spreads {
    known: HashMap<Val, Option<Rc<Spread>>>,
    work: usize,
}

impl Spreads {
    /// A value as a function of the earliest category that it is a plain function of, if there is one.
    pub fn of(&mut self, graph: &Graph, value: Val) -> Option<Rc<Spread>> {
        let earlier = |&it: &Val| graph.link(it).filter(|_| !self.known.contains_key(&it));
        let chain: Vec<Val> = std::iter::successors(Some(value), earlier).collect();
        chain.into_iter().rev().fold(None, |before: Option<Rc<Spread>>, value| {
            if let Some(known) = self.known.get(&value) {
                return known.clone();
            }
            let after = before.and_then(|before| self.after(graph, &before, value));
            let spread = after.or_else(|| self.of_root(graph, value)).map(Rc::new);
            self.known.entry(value).or_insert(spread).clone()
        })
    }

    fn afford(&mut self, work: usize) -> Option<()> {
        self.work = self.work.checked_add(work).filter(|&all| all <= MOST_WORK)?;
        Some(())
    }

    fn of_root(&mut self, graph: &Graph, root: Val) -> Option<Spread> {
        let Type::Code(count) = graph.type_of(root) else { return None };
        self.afford(count)?;
        let listed = (0..count as u32).map(|level| (level.into(), level)).collect();
        Some(Spread::new(root, count, listed, [count.saturating_sub(1) as f64, NULL]))
    }

    /// The spread of a value whose one varying operand has the spread `before`.
    fn after(&mut self, graph: &Graph, before: &Spread, value: Val) -> Option<Spread> {
        let node = graph.node_of(value);
        let Op::Call(kernel, params) = &node.op else { return None };
        let Body::Each { one, .. } = kernel.body else { return None };
        let [a, b, c] =
            [0, 1, 2].map(|at| node.operands.get(at).and_then(|&it| graph.constant(it)));
        let of = |x: f64| one(params, a.unwrap_or(x), b.unwrap_or(x), c.unwrap_or(x));
        let [mut numbers, gaps] = before.parted();
        // Each of a category's many indicators singles out a few levels, which need no search.
        if let (true, None, Some(level)) = (*kernel == &INDICATOR && of(before.rest) == 0.0, a, b) {
            numbers = &numbers[numbers.partition_point(|it| it.0 < level)..];
            numbers = &numbers[..numbers.partition_point(|it| it.0 == level)];
        }
        self.afford(numbers.len() + gaps.len())?;
        let listed = numbers.iter().chain(gaps).map(|&(x, level)| (of(x), level)).collect();
        Some(Spread::new(before.root, before.count, listed, [of(before.rest), of(before.missing)]))
    }
}
