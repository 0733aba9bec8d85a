//! Random graphs, and rows that lie on their edges.

use std::sync::Arc;

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;
use scoredata_model::error::Result;
use scoredata_model::kernels::*;
use scoredata_model::*;

/// The numbers of levels of the two categories.
const LEVELS: [usize; 2] = [4, 700];
const RARE: [f64; 8] = [-0.0, 0.0, 1e-300, 1e39, -1e39, f64::MAX, f64::INFINITY, f64::NEG_INFINITY];
pub const TEXTS: [&str; 7] = ["a", " A ", "b", "", " 2.5", "2024-02-29", "1969-12-31 23:59:59"];
const STEPS: usize = 22;

pub struct Dice(pub TestRng);

/// The values so far.
#[derive(Clone)]
struct Pool {
    numbers: Vec<Val>,
    codes: Vec<Val>,
    text: Val,
    time: Val,
}

impl Pool {
    fn of(inputs: &[Val]) -> Self {
        Self {
            numbers: inputs[..4].into(),
            codes: inputs[2..4].into(),
            text: inputs[4],
            time: inputs[5],
        }
    }
}

impl Dice {
    pub fn below(&mut self, end: usize) -> usize {
        self.0.next_u64() as usize % end
    }

    fn flip(&mut self) -> bool {
        self.below(2) == 0
    }

    /// Later ones are likelier, so that chains grow long.
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len()).max(self.below(all.len()))]
    }

    fn number(&mut self) -> f64 {
        match self.below(12) {
            0 => RARE[self.below(RARE.len())],
            1..6 => self.below(8) as f64 - 3.0,
            _ => f64::from(self.0.next_u32() as i32) / 4e8,
        }
    }

    fn or_null(&mut self) -> f64 {
        if self.below(6) == 0 { NULL } else { self.number() }
    }

    fn range(&mut self) -> [f64; 2] {
        let [a, b] = [self.number(), self.number()];
        [a.min(b), a.max(b)]
    }

    fn unary(&mut self) -> Unary {
        match self.below(11) {
            0 => Unary::plus(self.number()),
            1 => Unary::times(self.number()),
            2 => Unary::over(self.number()),
            3 => Unary::fill(self.number()),
            4 => CLAMP.with(self.range()),
            5 => Unary::replace(self.number(), self.or_null()),
            6 => Unary::bucket(self.range().into()),
            7 => Unary::to_code(3),
            8 => Unary::indicator(self.below(4), self.or_null()),
            _ => self.pick(&[&LOG1P, &SQUARE, &TO_F16, &FLOOR, &IS_MISSING, &TO_F32]).alone(),
        }
    }

    /// Two numbers, two categories, a text and a time, and three outputs.
    pub fn model(&mut self) -> Result<Model> {
        let levels = LEVELS.map(|count| FeatureKind::Levels(vec![String::new(); count]));
        let kinds = [FeatureKind::Numeric, FeatureKind::Numeric].into_iter().chain(levels);
        let features =
            kinds.chain([FeatureKind::Text, FeatureKind::Time]).map(|it| Feature::new("x", it));
        let mut g =
            Builder::new(Origin::default(), Schema::new(features.collect(), Precision::Double))?;
        let results = self.steps(&mut g, 2)?;
        g.finish(results.into_iter().map(Output::regression).collect())
    }

    /// Adds nodes, with switches up to a depth, and returns three of the values.
    fn steps(&mut self, g: &mut Builder, depth: usize) -> Result<Vec<Val>> {
        let mut pool = Pool::of(g.inputs());
        for _ in 0..self.below(STEPS) {
            let values = self.step(g, &mut pool, depth)?;
            pool.codes.extend(values.iter().filter(|&&it| matches!(g.type_of(it), Type::Code(_))));
            pool.numbers.extend(values);
        }
        let last = self.forest(g, &pool)?[0];
        Ok(vec![last, self.pick(&pool.numbers), self.pick(&pool.numbers)])
    }

    fn step(&mut self, g: &mut Builder, pool: &mut Pool, depth: usize) -> Result<Vec<Val>> {
        let ([a, b, c], code) =
            ([(); 3].map(|()| self.pick(&pool.numbers)), self.pick(&pool.codes));
        Ok(vec![match self.below(20) {
            0 => g.binary(self.pick(&[&ADD, &SUBTRACT, &MULTIPLY, &DIVIDE, &COALESCE]), a, b)?,
            1 => g.binary(self.pick(&[&ADD, &SUBTRACT, &MULTIPLY, &LESS]), self.number(), a)?,
            2 => g.binary(&AT_MOST, a, b).and_then(|condition| g.case(condition, c, a))?,
            3 | 4 => {
                let count = self.pick(&[2, 5, LEVELS[1]]);
                let table = (0..count).map(|_| self.or_null()).collect();
                g.apply(code, Unary::take(table, self.or_null(), self.or_null()))?
            }
            5 => {
                let mut terms = g.one_hot(code, 3, self.pick(&[NULL, 0.0, 0.0]))?;
                terms.extend([a, b].into_iter().take(self.below(3)));
                let weights: Vec<_> = terms.iter().map(|_| self.number()).collect();
                let precision = self.pick(&[Precision::Single, Precision::Double]);
                let constant = if self.flip() { -0.0 } else { self.number() };
                let is_fused = precision == Precision::Double && weights.len() % 2 == 0;
                g.weigh(Linear { weights, constant, precision, is_fused }, &terms)?
            }
            6 => return g.call_all(self.pick(&[&SOFTMAX, &ARGMAX, &NORMALIZE]), &[a, b, c]),
            7 | 8 => return self.forest(g, pool),
            9 => {
                pool.text = g.call(self.pick(&[&LOWER, &STRIP]), &[pool.text])?;
                if self.flip() {
                    g.lookup(pool.text, &TEXTS[..3])?
                } else {
                    g.call(&PARSE_NUMBER, &[pool.text])?
                }
            }
            10 => {
                let parsed = g.call(&PARSE_TIME, &[pool.text])?;
                pool.time = g.coalesce(parsed, pool.time)?;
                g.call(self.pick(&[&MONTH, &WEEKDAY]), &[pool.time])?
            }
            11 => {
                let range = if self.flip() { Check::FINITE } else { self.range() };
                let check =
                    Check::new(range, self.pick(&[Gap::Dropped, Gap::Refused, Gap::Taken]), "");
                let concern = self.pick(&[Concern::Unseen, Concern::Invalid]);
                return g.require(a, Check { concern, ..check }).map(|()| Vec::new());
            }
            12 if depth > 0 => return self.switch(g, pool, depth - 1),
            _ => g.apply(a, self.unary())?,
        }])
    }

    fn switch(&mut self, g: &mut Builder, pool: &Pool, depth: usize) -> Result<Vec<Val>> {
        let numbers = [self.pick(&pool.numbers), self.pick(&pool.numbers)];
        let inputs = [&numbers, &pool.codes[..2], &[pool.text, pool.time]].concat();
        let (types, choice) =
            (Vec::from_iter(inputs.iter().map(|&it| g.type_of(it))), self.pick(&pool.codes));
        let branch = |_| {
            let mut branch = Builder::over(&types)?;
            let results = self.steps(&mut branch, depth)?;
            Ok(branch.into_subgraph(results))
        };
        let branches = (0..3).map(branch).collect::<Result<_>>()?;
        g.push(Op::Switch(Arc::new(branches)), &[&[choice], &inputs[..]].concat())
    }

    /// Adds a forest on three numbers and a category, and returns its two sums.
    fn forest(&mut self, g: &mut Builder, pool: &Pool) -> Result<Vec<Val>> {
        let mut inputs = [(); 4].map(|()| self.pick(&pool.numbers));
        inputs[3] = self.pick(&pool.codes);
        let Type::Code(count) = g.type_of(inputs[3]) else { unreachable!("it is a category") };
        let mut features = vec![Feature::new("x", FeatureKind::Numeric); 4];
        features[3].kind = FeatureKind::Levels(vec![String::new(); count]);
        let mut forest =
            ForestBuilder::new(Origin::default(), Schema::new(features, Precision::Double))?;
        for precision in [Precision::Double, Precision::Single] {
            forest.add_sum(self.number(), precision)?;
        }
        for round in 0..self.below(5) {
            let plan = TreePlan { sum: self.below(2), round, most_nodes: usize::MAX };
            forest.add_tree(plan, 3, |room: usize| {
                if room == 0 || self.below(6) == 0 {
                    let value = LeafValue::One(self.below(999) as f64 / 256.0);
                    return Ok(TreeNode::Leaf(Leaf { number: 0, value, weight: None }));
                }
                let column = self.below(4);
                let rule = match column {
                    3 => Rule::Levels(LevelSet::from_fn(0..count as u32, false, |_| self.flip())),
                    _ => Rule::AtMost(self.number()),
                };
                let (missing_left, children) = (self.flip(), [room - 1; 2]);
                Ok(TreeNode::Split { column, rule, missing_left, children, weight: None })
            })?;
        }
        let (builder, sums) = forest.finish()?;
        let member = builder.finish(sums.into_iter().map(Output::regression).collect())?;
        Ok(g.import(member, &inputs)?.iter().map(|output| output.values[0]).collect())
    }

    /// Some rows, in which a text is its position in [`TEXTS`]. Many numbers lie on the thresholds and
    /// bounds of a graph, or next to them.
    pub fn rows(&mut self, count: usize, graph: &Graph) -> Vec<[f64; 6]> {
        let bounds = graph.nodes().iter().filter_map(|node| match &node.op {
            Op::Require(check) => Some(check.range),
            _ => None,
        });
        let thresholds = graph.forests().into_iter().flat_map(|it| it.thresholds()).flatten();
        let edges: Vec<f64> = bounds.flatten().chain(thresholds).chain(RARE).collect();
        let mut lane = |input: usize| match input {
            _ if self.below(9) == 0 => NULL,
            0 | 1 if self.flip() => self.number(),
            0 | 1 => {
                let edge = edges[self.below(edges.len())];
                self.pick(&[edge.next_down(), edge.next_up(), edge])
            }
            3 if self.flip() => self.below(LEVELS[1]) as f64,
            2 | 3 => self.below(LEVELS[0]) as f64,
            4 => self.below(TEXTS.len()) as f64,
            _ => self.below(1 << 31) as f64 * 1e6,
        };
        (0..count).map(|_| std::array::from_fn(&mut lane)).collect()
    }
}
