//! Holds every engine, on every instruction set, to the reference on random forests.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRng};

use std::io::Write;
use std::sync::{Arc, LazyLock};

use scoredata_model::error::Result;
use scoredata_model::kernels::NULL_NEAR_ZERO;
use scoredata_model::{
    Feature, FeatureKind, Forest, ForestBuilder, Leaf, LeafValue, LevelSet, LinearLeaf, Origin,
    Output, Precision, Rule, Schema, TreeNode, TreePlan,
};

use crate::choice::EngineChoice;
use crate::engine::{Engine, EngineScratch, transposed};
use crate::simd::{Instructions, Supported};

const EDGES: [f64; 9] =
    [0.0, -0.0, 1.0, f64::MAX, f64::MIN, 5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const NUMBERS: usize = 3;
const LEVELS: [u32; 3] = [1, 5, 150];
const PLENTY: usize = 64 << 20;

/// The instruction sets that this processor has. Each other one is named on the real stderr, which
/// the test harness does not hide.
static INSTRUCTIONS: LazyLock<Vec<(&str, Supported)>> = LazyLock::new(|| {
    let all = Instructions::NAMES.iter().map(|&(set, most)| (set, Supported::up_to(most)));
    let (present, absent): (Vec<_>, Vec<_>) = all.partition(|(set, it)| it.name() == *set);
    for (set, _) in absent {
        let warning =
            format!("warning: this processor lacks {set}, so its engines are NOT TESTED\n");
        std::io::stderr().write_all(warning.as_bytes()).unwrap();
    }
    present
});

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Bushy { depth: usize },
    Symmetric { depth: usize },
    Chain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Leaves {
    /// So coarse that float64 adds them without rounding.
    Exact,
    Narrow,
    Wide,
    Vector,
    Linear,
}

/// The recipe for a random forest.
#[derive(Clone, Debug)]
struct Recipe {
    trees: usize,
    shape: Shape,
    leaves: Leaves,
    sums: usize,
    features: usize,
    has_weights: bool,
    rng: TestRng,
    thresholds: Vec<f64>,
}

impl Recipe {
    fn below(&mut self, end: usize) -> usize {
        self.rng.next_u64() as usize % end
    }

    fn number(&mut self) -> f64 {
        (self.rng.next_u32() as i32) as f64 / 3e8
    }

    fn condition(&mut self) -> (usize, Rule, bool) {
        let column = self.below(self.features + 1);
        let rule = match column.checked_sub(NUMBERS).filter(|_| column < self.features) {
            Some(category) => {
                let range = self.below(3) as u32..LEVELS[category];
                Rule::Levels(LevelSet::from_fn(range, self.below(2) == 0, |_| self.below(2) == 0))
            }
            None => {
                let value = if self.below(9) == 0 { EDGES[self.below(9)] } else { self.number() };
                // As a float32 trainer's threshold is restated: no float32 stands for both sides.
                let value = if column == 1 { last_that_rounds_alike(value) } else { value };
                self.thresholds.push(value);
                Rule::AtMost(value)
            }
        };
        (column, rule, self.below(2) == 0)
    }

    fn leaf(&mut self) -> LeafValue {
        let value = self.number() * 10_f64.powi(self.below(9) as i32 - 4);
        match self.leaves {
            Leaves::Exact => LeafValue::One((value * 1024.0).round() / 1024.0),
            Leaves::Narrow => LeafValue::One(Precision::Single.round(value)),
            Leaves::Wide => LeafValue::One(value),
            Leaves::Vector => LeafValue::Many((0..self.sums).map(|_| self.number()).collect()),
            Leaves::Linear => {
                let terms = vec![(self.below(NUMBERS), self.number())];
                LeafValue::Linear(LinearLeaf { constant: self.number(), terms }, value)
            }
        }
    }

    fn add_tree(&mut self, builder: &mut ForestBuilder, round: usize) {
        let sum = if self.leaves == Leaves::Vector { 0 } else { self.below(self.sums) };
        let depth = match self.shape {
            Shape::Bushy { depth } => depth,
            Shape::Symmetric { depth } => depth - self.below(2),
            Shape::Chain => 50,
        };
        let shared: Vec<_> = (0..depth.min(9)).map(|_| self.condition()).collect();
        let plan = TreePlan { sum, round, most_nodes: usize::MAX };
        let describe = |room: usize| {
            let weight = Some(self.below(100) as f64).filter(|_| self.has_weights);
            if room == 0 || (matches!(self.shape, Shape::Bushy { .. }) && self.below(9) == 0) {
                return Ok(TreeNode::Leaf(Leaf { number: 0, value: self.leaf(), weight }));
            }
            let (column, rule, missing_left) = match self.shape {
                Shape::Symmetric { .. } => shared[room - 1].clone(),
                _ => self.condition(),
            };
            let mut children = [room - 1; 2];
            if self.shape == Shape::Chain {
                children[self.below(2)] = 0;
            }
            Ok(TreeNode::Split { column, rule, missing_left, children, weight })
        };
        builder.add_tree(plan, depth, describe).unwrap();
    }

    fn build(&mut self) -> Arc<Forest> {
        let kinds = (0..NUMBERS).map(|_| FeatureKind::Numeric).chain(
            LEVELS.map(|count| FeatureKind::Levels((0..count).map(|it| it.to_string()).collect())),
        );
        let features = kinds.take(self.features).map(|kind| Feature::new("x", kind)).collect();
        let mut builder =
            ForestBuilder::new(Origin::default(), Schema::new(features, Precision::Double))
                .unwrap();
        builder.add_derived_column(0, NULL_NEAR_ZERO.with([1.0])).unwrap();
        for _ in 0..self.sums {
            let precision = [Precision::Single, Precision::Double][self.below(2)];
            let start = [self.number(), 0.0, -0.0][self.below(3)];
            builder.add_sum(start, precision).unwrap();
        }
        (0..self.trees).for_each(|round| self.add_tree(&mut builder, round));
        let (graph, sums) = builder.finish().unwrap();
        Arc::clone(graph.finish(vec![Output::regression(sums[0])]).unwrap().graph().forests()[0])
    }

    /// Rows of thresholds, their neighbouring floats, and the edges of float64.
    fn slots(&mut self, rows: usize) -> Vec<f64> {
        self.thresholds.extend(EDGES);
        let width = self.features;
        let mut value = |feature: usize| match (feature.checked_sub(NUMBERS), self.below(8)) {
            (_, 0) => f64::NAN,
            (Some(category), _) => self.below(LEVELS[category] as usize) as f64,
            (None, 1) => EDGES[self.below(EDGES.len())],
            (None, kind) => {
                let position = self.below(self.thresholds.len());
                let threshold = self.thresholds[position];
                [threshold, threshold.next_up(), threshold.next_down()][kind % 3]
            }
        };

        let inputs: Vec<f64> = (0..rows * width).map(|cell| value(cell % width)).collect();
        let rows = inputs.chunks(width);
        rows.flat_map(|row| [row, &[NULL_NEAR_ZERO.with([1.0]).of(row[0])]].concat()).collect()
    }
}

fn last_that_rounds_alike(value: f64) -> f64 {
    let narrow = value as f32;
    let middle = f64::from(narrow).midpoint(narrow.next_up().into());
    if middle as f32 == narrow { middle } else { middle.next_down() }
}

fn recipes(trees: std::ops::Range<usize>) -> impl Strategy<Value = Recipe> {
    let shapes = prop_oneof![
        3 => (1..9_usize).prop_map(|depth| Shape::Bushy { depth }),
        2 => (1..9_usize).prop_map(|depth| Shape::Symmetric { depth }),
        1 => Just(Shape::Chain),
    ];
    let leaves = [
        Leaves::Exact,
        Leaves::Exact,
        Leaves::Narrow,
        Leaves::Narrow,
        Leaves::Wide,
        Leaves::Wide,
        Leaves::Vector,
        Leaves::Linear,
    ];
    let features = prop_oneof![Just(NUMBERS), Just(NUMBERS + LEVELS.len())];
    (trees, shapes, prop::sample::select(leaves.to_vec()), 1..4_usize, features, any::<bool>())
        .prop_perturb(|(trees, shape, leaves, sums, features, has_weights), rng| Recipe {
            trees,
            shape,
            leaves,
            sums,
            features,
            has_weights,
            rng,
            thresholds: Vec::new(),
        })
}

/// The sums by row, the sums by batch, and the leaves.
fn results(engine: &Engine, slots: &[f64]) -> (Vec<u64>, Vec<u64>, Vec<usize>) {
    let forest = engine.forest();
    let (rows, sum_count) = (slots.chunks(forest.slot_count()), forest.sums().len());
    let mut scratch = EngineScratch::default();
    let (mut by_row, mut leaves) = (vec![0.0; rows.len() * sum_count], Vec::new());
    let mut by_batch = by_row.clone();
    let columns: Vec<f64> = transposed(slots, forest.slot_count()).collect();
    engine.sum_rows(&columns, &mut scratch, &mut by_batch);
    let by_batch = transposed(&by_batch, rows.len()).collect();
    for (row, sums) in rows.zip(by_row.chunks_mut(sum_count)) {
        engine.sum_row(row, &mut scratch, sums);
        let first = leaves.len();
        leaves.resize(first + forest.trees().len(), usize::MAX);
        engine.find_leaves(row, &mut scratch, |tree, leaf| leaves[first + tree] = leaf);
    }
    let bits =
        |sums: Vec<f64>| sums.iter().map(|it| if it.is_nan() { 0 } else { it.to_bits() }).collect();
    (bits(by_row), bits(by_batch), leaves)
}

fn engine(forest: &Arc<Forest>, choice: EngineChoice, budget: usize) -> Result<Engine> {
    Engine::new(Arc::clone(forest), choice, budget, Instructions::Avx512)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_engine_gives_the_references_bits_and_leaves(mut recipe in recipes(1..140), rows in 9..24_usize) {
        let forest = recipe.build();
        let slots = recipe.slots( rows);
        let expected = results(&engine(&forest, EngineChoice::Reference, 0)?, &slots);
        let is_symmetric = matches!(recipe.shape, Shape::Symmetric { .. });
        for &(name, choice) in &EngineChoice::NAMES[..5] {
            if choice == EngineChoice::Symmetric && !is_symmetric {
                continue;
            }
            let mut engine = engine(&forest, choice, PLENTY)?;
            if choice == EngineChoice::Sliced && recipe.leaves == Leaves::Linear {
                prop_assert!(engine.report().reason.contains("not sliced"));
            } else if choice != EngineChoice::Auto {
                prop_assert_eq!(engine.report().name, name);
            } else if is_symmetric {
                prop_assert_eq!(engine.report().name, "symmetric");
            }
            for &(set, instructions) in INSTRUCTIONS.iter() {
                engine.instructions = instructions;
                prop_assert!(results(&engine, &slots) == expected, "{name} on {set}");
            }
        }
    }
}

/// The sums of one batch, as bits.
fn batch_sums(engine: &Engine, columns: &[f64], scratch: &mut EngineScratch) -> Vec<u64> {
    let forest = engine.forest();
    let mut sums = vec![0.0; columns.len() / forest.slot_count() * forest.sums().len()];
    engine.sum_rows(columns, scratch, &mut sums);
    sums.iter().map(|it| it.to_bits()).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    /// From stumps to trees that are walked below their top, with thousands of thresholds a slot.
    #[test]
    fn sliced_blocks_give_the_references_bits(recipe in recipes(2..5), depth in 1..17_usize, rows in 1..700_usize) {
        let trees = recipe.trees.max(600 >> depth);
        let leaves = if recipe.leaves == Leaves::Linear { Leaves::Wide } else { recipe.leaves };
        let mut recipe = Recipe { trees, shape: Shape::Bushy { depth }, leaves, ..recipe };
        let forest = recipe.build();
        let reference = engine(&forest, EngineChoice::Reference, 0)?;
        let mut sliced = engine(&forest, EngineChoice::Sliced, PLENTY)?;
        prop_assert_eq!(sliced.report().name, "sliced");
        // What a larger block leaves in the scratch must not reach a smaller one.
        let scratch = &mut EngineScratch::default();
        for rows in [512, rows] {
            let columns: Vec<_> = transposed(&recipe.slots( rows), forest.slot_count()).collect();
            let expected = batch_sums(&reference, &columns, scratch);
            for &(set, instructions) in INSTRUCTIONS.iter() {
                sliced.instructions = instructions;
                prop_assert!(batch_sums(&sliced, &columns, scratch) == expected, "{rows} rows on {set}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn tables_keep_to_any_budget(mut recipe in recipes(130..200)) {
        let forest = recipe.build();
        let slots = recipe.slots( 9);
        let unbounded = engine(&forest, EngineChoice::Sliced, PLENTY)?;
        let expected = results(&unbounded, &slots);
        for percent in [0, 30, 60, 99, 150] {
            let budget = unbounded.report().table_bytes * percent / 100;
            let engine = engine(&forest, EngineChoice::Sliced, budget)?;
            prop_assert!(engine.report().table_bytes <= budget);
            prop_assert!(percent > 99 || engine.report().reason.contains("memory budget"));
            prop_assert!(results(&engine, &slots) == expected, "at {percent}%");
        }
    }

    #[test]
    fn the_symmetric_engine_refuses_other_trees(recipe in recipes(1..3)) {
        let forest = Recipe { shape: Shape::Chain, ..recipe }.build();
        let refusal = engine(&forest, EngineChoice::Symmetric, PLENTY).unwrap_err();
        prop_assert!(refusal.to_string().contains("one question per level"));
    }
}
