//! Stores the leaves of one group of trees, and adds them up exactly as the training library does.

use std::ops::{Add, Range};

use super::simd::Gather;
use scoredata_model::{Child, Forest, Precision, Tree};

/// The most trees of a group.
pub const GROUP_TREES: usize = 64;
/// The number of additions by which a loop is unrolled.
const TREES_UNROLLED: usize = 8;
/// The parts into which an exact sum is split.
const CHAINS: usize = 4;

/// For each tree of a group, the index of the entry that a row has reached.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Picks(pub [u32; GROUP_TREES]);

impl Default for Picks {
    fn default() -> Self {
        Self([0; GROUP_TREES])
    }
}

/// A node that a row can reach: a leaf, or an exit from which a walk continues.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub tree: &'a Tree,
    pub node: Child,
}

/// Neighbouring trees that add to one sum.
#[derive(Debug)]
struct Run {
    trees: Range<usize>,
    sum: usize,
    precision: Precision,
    /// No addition to this sum can round, so their order is free.
    is_exact: bool,
}

#[derive(Debug)]
enum Values {
    /// Every value is a float32, so the table takes half the cache.
    Narrow(Box<[f32]>),
    Wide(Box<[f64]>),
    /// The leaves are vectors or linear functions, so the forest's original trees add them.
    InForest,
}

/// What the entries of a group stand for.
#[derive(Debug)]
pub struct Leaves {
    /// The trees' positions in the forest.
    trees: Box<[usize]>,
    runs: Box<[Run]>,
    /// Each entry's position among its tree's leaves.
    positions: Box<[u32]>,
    values: Values,
}

impl Leaves {
    /// The most bytes that an entry takes.
    pub const ENTRY_BYTES: usize = size_of::<u32>() + size_of::<f64>();
    /// The most bytes that a group's leaves take besides their entries.
    pub const FIXED_BYTES: usize = GROUP_TREES * (size_of::<usize>() + size_of::<Run>());

    pub fn new(
        forest: &Forest,
        trees: &[usize],
        entries: &[Entry<'_>],
        exact_sums: &[bool],
    ) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        for same in trees.chunk_by(|&a, &b| forest.trees()[a].sum() == forest.trees()[b].sum()) {
            let (start, sum) =
                (runs.last().map_or(0, |it| it.trees.end), forest.trees()[same[0]].sum());
            let (precision, is_exact) = (forest.sums()[sum].precision, exact_sums[sum]);
            runs.push(Run { trees: start..start + same.len(), sum, precision, is_exact });
        }
        let values = entries.iter().map(|Entry { tree, node }| {
            if node.is_leaf() { tree.leaf_values(node.position())[0] } else { 0.0 }
        });
        let values = if entries.iter().any(|it| it.tree.width() > 1 || it.tree.is_linear()) {
            Values::InForest
        } else if values.clone().all(|value| Precision::Single.round(value) == value) {
            Values::Narrow(values.map(|value| value as f32).collect())
        } else {
            Values::Wide(values.collect())
        };
        let positions = entries.iter().map(|entry| entry.node.position() as u32).collect();
        Self { trees: trees.into(), runs: runs.into(), positions, values }
    }

    pub fn bytes(&self) -> usize {
        let values = match &self.values {
            Values::Narrow(values) => size_of_val(&**values),
            Values::Wide(values) => size_of_val(&**values),
            Values::InForest => 0,
        };
        values
            + size_of_val(&*self.positions)
            + size_of_val(&*self.trees)
            + size_of_val(&*self.runs)
    }

    /// Each tree's position in the forest, with that of its picked leaf.
    pub fn picked(&self, picks: &Picks) -> impl Iterator<Item = (usize, usize)> {
        let leaves = picks.0.iter().map(|&pick| self.positions[pick as usize] as usize);
        self.trees.iter().copied().zip(leaves)
    }

    /// Adds the picked leaves for `ROWS` rows, whose slots and sums are stored row after row. The
    /// additions for one row depend on each other, but those for different rows can overlap.
    #[inline(always)]
    pub fn add<const ROWS: usize>(
        &self,
        forest: &Forest,
        picks: &[Picks; ROWS],
        slots: &[f64],
        sums: &mut [f64],
    ) {
        match &self.values {
            Values::Narrow(values) => self.add_values(values, picks, sums),
            Values::Wide(values) => self.add_values(values, picks, sums),
            Values::InForest => self.add_from_forest(forest, picks, slots, sums),
        }
    }

    #[inline(always)]
    fn add_values<const ROWS: usize>(
        &self,
        values: &[impl Float],
        picks: &[Picks; ROWS],
        sums: &mut [f64],
    ) {
        let mut picked = [Gather::new(values, &picks[0].0); ROWS];
        for row in 1..ROWS {
            picked[row] = Gather::new(values, &picks[row].0);
        }
        for run in &self.runs {
            match run.precision {
                _ if ROWS == 1 && run.is_exact => sums[run.sum] += run.exact_total(picked[0]),
                Precision::Single => run.add::<f32, ROWS>(picked, sums),
                Precision::Double => run.add::<f64, ROWS>(picked, sums),
            }
        }
    }

    fn add_from_forest(&self, forest: &Forest, picks: &[Picks], slots: &[f64], sums: &mut [f64]) {
        let rows = slots.chunks_exact(forest.slot_count());
        for ((picks, row), totals) in
            picks.iter().zip(rows).zip(sums.chunks_mut(forest.sums().len()))
        {
            for (tree, leaf) in self.picked(picks) {
                forest.add_leaf(&forest.trees()[tree], leaf, row, totals);
            }
        }
    }
}

impl Run {
    /// Keeps several independent partial sums, so that the additions can overlap.
    #[inline(always)]
    fn exact_total(&self, picked: Gather<'_, impl Float, GROUP_TREES>) -> f64 {
        // Start from -0.0, because adding +0.0 would change the sign of a term that is -0.0.
        let mut totals = [-0.0; CHAINS];
        let (mut tree, end) = (self.trees.start.min(GROUP_TREES), self.trees.end.min(GROUP_TREES));
        while tree + TREES_UNROLLED <= end {
            for next in 0..TREES_UNROLLED {
                totals[next % CHAINS] += picked.get(tree + next).into();
            }
            tree += TREES_UNROLLED;
        }
        for tree in tree..end {
            totals[0] += picked.get(tree).into();
        }
        (totals[0] + totals[1]) + (totals[2] + totals[3])
    }

    #[inline(always)]
    fn add<Total: Float, const ROWS: usize>(
        &self,
        picked: [Gather<'_, impl Float, GROUP_TREES>; ROWS],
        sums: &mut [f64],
    ) {
        let stride = sums.len() / ROWS;
        let mut totals = [Total::of(0.0); ROWS];
        for row in 0..ROWS {
            totals[row] = Total::of(sums[row * stride + self.sum]);
        }
        let mut add = |tree: usize| {
            for row in 0..ROWS {
                totals[row] = totals[row] + Total::of(picked[row].get(tree).into());
            }
        };
        let (mut tree, end) = (self.trees.start.min(GROUP_TREES), self.trees.end.min(GROUP_TREES));
        while tree + TREES_UNROLLED <= end {
            for next in 0..TREES_UNROLLED {
                add(tree + next);
            }
            tree += TREES_UNROLLED;
        }
        for tree in tree..end {
            add(tree);
        }
        for row in 0..ROWS {
            sums[row * stride + self.sum] = totals[row].into();
        }
    }
}

trait Float: Copy + Into<f64> + Add<Output = Self> {
    fn of(value: f64) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}
