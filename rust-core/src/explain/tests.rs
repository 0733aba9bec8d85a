//! The explainer against the definition of Shapley values, on made-up forests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::{
    Child, Feature, FeatureKind, Forest, ForestBuilder, Leaf, LeafValue, Model, Origin, Output,
    Precision, Rule, Schema, Tree, TreeNode, TreePlan,
};
use crate::{Options, Predictor, Value};

/// A tree to be built. Splits have a column and a threshold, and leaves a value and a weight.
#[derive(Clone, Debug)]
enum Sketch {
    Leaf(f64, f64),
    Split(usize, f64, Box<[Sketch; 2]>),
}

impl Sketch {
    fn weight(&self) -> f64 {
        match self {
            Self::Leaf(_, weight) => *weight,
            Self::Split(_, _, children) => children.iter().map(Self::weight).sum(),
        }
    }

    fn node(&self) -> TreeNode<&Self> {
        let weight = Some(self.weight());
        match self {
            Self::Leaf(value, _) => {
                TreeNode::Leaf(Leaf { number: 0, value: LeafValue::One(*value), weight })
            }
            Self::Split(column, threshold, children) => TreeNode::Split {
                column: *column,
                rule: Rule::AtMost(*threshold),
                missing_left: column % 2 == 0,
                children: children.each_ref(),
                weight,
            },
        }
    }
}

fn builder(features: usize) -> ForestBuilder {
    let features = (0..features).map(|at| Feature::new(format!("f{at}"), FeatureKind::Numeric));
    let schema = Schema::new(features.collect(), Precision::Double);
    let mut builder = ForestBuilder::new(Origin::default(), schema).unwrap();
    builder.add_sum(0.25, Precision::Double).unwrap();
    builder
}

const PLAN: TreePlan = TreePlan { sum: 0, round: 0, most_nodes: usize::MAX };

/// Four features, an encoded column of the first, and a column that two features share.
fn forest(sketches: &[Sketch]) -> Model {
    let mut builder = builder(4);
    builder.add_encoded_column(0).unwrap();
    let (second, third) = (builder.feature(1).unwrap(), builder.feature(2).unwrap());
    let (both, player) =
        (builder.graph().sub(second, third).unwrap(), builder.add_player().unwrap());
    builder.add_column(both, player).unwrap();
    for sketch in sketches {
        builder.add_tree(PLAN, sketch, |sketch| Ok(sketch.node())).unwrap();
    }
    finish(builder, -2.0)
}

fn finish(builder: ForestBuilder, divisor: f64) -> Model {
    let (mut g, sums) = builder.finish().unwrap();
    let margin = g.div(sums[0], divisor).unwrap();
    g.finish(vec![Output::regression(margin)]).unwrap()
}

/// The contributions and then the bias, and the margin.
fn explain(model: &Model, query: &str, values: &[f64]) -> (Vec<f64>, f64) {
    let options = Options::parse(query).unwrap();
    let predictor = Arc::new(Predictor::new(model.clone(), &options.compile).unwrap());
    let scorer = Arc::new(Scorer::new(predictor, &options, None).unwrap());
    let mut workspace = scorer.workspace();
    let mut scored =
        scorer.run_row(values.iter().map(|&it| Value::Double(it)), &mut workspace).unwrap();
    let margin = scored.scores(0)[0];
    let mut explainer = Explainer::new(Arc::clone(&scorer)).unwrap();
    let explanation = explainer.explain(scored.row(0)).unwrap();
    ([explanation.contributions, &[explanation.bias]].concat(), margin)
}

/// A tree's expected value when only the players in the bit set `known` are known.
fn expectation(forest: &Forest, tree: &Tree, node: Child, row: &[f64], known: usize) -> f64 {
    if node.is_leaf() {
        return tree.leaf_values(node.position())[0];
    }
    let split = &tree.splits()[node.position()];
    let (slot, player) = (forest.slot_of(split), forest.player_of(split));
    let [left, right] = split.children.map(|child| expectation(forest, tree, child, row, known));
    let left_share = match tree.weight(node).unwrap() {
        _ if known >> player & 1 == 1 => f64::from(tree.goes_left(split, row[slot])),
        0.0 => 0.5,
        whole => tree.weight(split.children[0]).unwrap() / whole,
    };
    left_share * left + (1.0 - left_share) * right
}

fn by_definition(model: &Model, row: &[f64]) -> Vec<f64> {
    let (forest, players) =
        (model.graph().forests()[0], [&[0][..], &[1], &[2], &[3], &[0], &[1, 2]]);
    let (count, slots) = (players.len(), &[row, &[row[1] - row[2]]].concat());
    let worth = |known| {
        let trees = forest.trees().iter();
        let sum: f64 = trees.map(|tree| expectation(forest, tree, tree.root(), slots, known)).sum();
        (0.25 + sum) / -2.0
    };
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let mut values = vec![0.0; row.len()];
    for (player, features) in players.iter().enumerate() {
        for others in (0..1_usize << count).filter(|others| others >> player & 1 == 0) {
            let size = others.count_ones() as usize;
            let weight = factorial(size) * factorial(count - size - 1) / factorial(count);
            let gain = weight * (worth(others | 1 << player) - worth(others));
            features.iter().for_each(|&feature| values[feature] += gain / features.len() as f64);
        }
    }
    values.push(worth(0));
    values
}

fn sketches() -> impl Strategy<Value = Sketch> {
    let leaf =
        (-5.0..5.0, 0..6_u8).prop_map(|(value, weight)| Sketch::Leaf(value, f64::from(weight)));
    leaf.prop_recursive(9, 200, 2, |child| {
        (0..6_usize, 0..3_u8, [child.clone(), child])
            .prop_map(|(column, at, children)| Sketch::Split(column, at.into(), children.into()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn contributions_are_the_shapley_values_with_or_without_tables(
        sketches in prop::collection::vec(sketches(), 1..4),
        row in prop::array::uniform4(prop::sample::select(&[0.0, 1.0, 2.0, 3.0, f64::NAN][..])),
    ) {
        let model = forest(&sketches);
        let (ours, _) = explain(&model, "", &row);
        for (ours, defined) in ours.iter().zip(by_definition(&model, &row)) {
            prop_assert!((ours - defined).abs() < 1e-12, "{ours} is not {defined}");
        }
        prop_assert_eq!(explain(&model, "memory=0", &row).0, ours);
    }
}

/// A chain that gives 1 if all of `depth` features are positive; at each split, a tenth of the
/// training rows left it.
fn chain(depth: usize) -> Model {
    let mut builder = builder(depth);
    let describe = |(level, goes_on): (usize, bool)| {
        let weight = Some(0.9_f64.powi(level as i32) * if goes_on { 1.0 } else { 0.1 });
        if !goes_on || level == depth {
            let value = LeafValue::One(goes_on.into());
            return Ok(TreeNode::Leaf(Leaf { number: 0, value, weight }));
        }
        let (rule, children) = (Rule::AtMost(0.0), [(level, false), (level + 1, true)]);
        Ok(TreeNode::Split { column: level, rule, missing_left: true, children, weight })
    };
    builder.add_tree(PLAN, (0, true), describe).unwrap();
    finish(builder, 1.0)
}

#[test]
fn equal_players_get_equal_shares_at_any_depth() {
    for depth in [1, 5, 9, 13, 17, 40, crate::limits::EXPLAINED_DEPTH.most] {
        let (values, margin) = explain(&chain(depth), "", &vec![1.0; depth]);
        let each = (1.0 - 0.9_f64.powi(depth as i32)) / depth as f64;
        assert!(values[..depth].iter().all(|value| (value / each - 1.0).abs() < 1e-9), "{depth}");
        assert!((values.iter().sum::<f64>() - margin).abs() < 1e-9, "{depth}");
    }
}
