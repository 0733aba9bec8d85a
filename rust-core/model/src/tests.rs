//! Random pipelines, folded, against the same ones as they were described.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

/// Two numbers, and then a category.
const FEATURES: usize = 3;
const LEVELS: usize = 4;

fn number() -> impl Strategy<Value = f64> {
    let rare = select(vec![-0.0, 1e-300, 1e39, -1e39, f64::MAX, f64::INFINITY, f64::NEG_INFINITY]);
    prop_oneof![4 => (-3..5).prop_map(f64::from), 4 => -5.0..5.0, 1 => rare]
}

fn or_missing() -> impl Strategy<Value = f64> {
    prop_oneof![5 => number(), 1 => Just(f64::NAN)]
}

fn map() -> impl Strategy<Value = Map> {
    let plain = vec![Map::ToSingle, Map::IsMissing, Map::Floor, Map::Log1p, Map::Code(3)];
    let table = (prop::collection::vec(or_missing(), 0..5), or_missing(), or_missing());
    prop_oneof![
        number().prop_map(Map::Add),
        number().prop_map(Map::Multiply),
        number().prop_map(Map::Divide),
        number().prop_map(Map::Fill),
        (number(), number()).prop_map(|(a, b)| Map::Clamp(a.min(b), a.max(b))),
        (number(), or_missing()).prop_map(|(from, to)| Map::Replace(from, to)),
        (number(), number()).prop_map(|(a, b)| Map::Bucket(vec![a.min(b), a.max(b)])),
        table.prop_map(|(values, beyond, missing)| Map::Table { values, beyond, missing }),
        select(plain),
    ]
}

fn origin() -> Origin {
    Origin {
        format: Format::named("test"),
        algorithm: "test".into(),
        objective: None,
        version: None,
    }
}

/// A forest of stumps, each on a feature of its own.
fn stumps<T>(splits: &[(T, f64, bool)]) -> Model {
    let features = splits.iter().map(|_| Feature::new("x", FeatureKind::Numeric)).collect();
    let mut builder =
        ModelBuilder::new(origin(), Schema::new(features, Precision::Double)).unwrap();
    builder.add_sum(0.0, Precision::Double).unwrap();
    for (column, &(_, threshold, missing_left)) in splits.iter().enumerate() {
        let describe = |number| {
            let (rule, children) = (Rule::AtMost(threshold), [1, 2]);
            Ok(match number {
                0 => Node::Split { column, rule, missing_left, children, weight: None },
                _ => Node::Leaf(Leaf { number, value: LeafValue::One(0.0), weight: None }),
            })
        };
        builder.add_tree(TreePlan { sum: 0, round: column, most_nodes: 3 }, 0, describe).unwrap();
    }
    builder.finish(Output::regression()).unwrap()
}

/// The leaves, the bits of the linear member, and whether the row fails a check.
fn outcome(model: &Model, row: &[f64]) -> (Vec<usize>, u64, bool) {
    let (mut buffer, mut sums, mut fails) = (SlotBuffer::default(), [0.0; 2], false);
    model.schema().checks.run(1, row, &mut buffer, |_| fails = true);
    let slots = model.slots(1, row, &mut buffer);
    model.copy_sums(1, slots, &mut sums);
    let leaves = model.trees().iter().map(|tree| tree.find_leaf(model, slots)).collect();
    (leaves, if sums[1].is_nan() { 0 } else { sums[1].to_bits() }, fails)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn folding_changes_no_answer(
        maps in prop::collection::vec((any::<Index>(), map()), 0..14),
        splits in prop::collection::vec((any::<Index>(), number(), any::<bool>()), 1..10),
        checks in prop::collection::vec((any::<Index>(), number(), number(), any::<bool>()), 0..3),
        coefficients in prop::collection::vec(number(), LEVELS + 1),
        rows in prop::collection::vec((or_missing(), or_missing(), 0..=LEVELS + 1), 8),
    ) {
        let mut category = Feature::new("c", FeatureKind::Levels(vec![String::new(); LEVELS]));
        category.unseen_apart = true;
        let numeric = Feature::new("x", FeatureKind::Numeric);
        let schema = Schema::new(vec![numeric.clone(), numeric, category], Precision::Double);
        let mut assembly = Assembly::new(origin(), schema);
        for (position, (read, map)) in maps.iter().enumerate() {
            assembly.map(read.index(FEATURES + position), [map.clone()]).unwrap();
        }
        let count = FEATURES + maps.len();
        let inputs: Vec<usize> = splits.iter().map(|split| split.0.index(count)).collect();
        let targets = assembly.add_member(stumps(&splits), &inputs).unwrap();
        let indicator = |position| assembly.map(2, [Map::Indicator { position, missing: 0.0 }]).unwrap();
        let terms = [count - 1].into_iter().chain((0..LEVELS).map(indicator)).zip(coefficients).collect();
        let margin = assembly.prepare(Derived::Linear(terms, 0.5)).unwrap();
        assembly.add_sum(margin).unwrap();
        for &(slot, a, b, takes_gap) in &checks {
            let gap = if takes_gap { Gap::Taken } else { Gap::Refused };
            let check = Check { slot: slot.index(count), range: [a.min(b), a.max(b)], gap, step: "".into() };
            assembly.require(check).unwrap();
        }
        let plain = assembly.clone().lay_out().unwrap().with_targets(targets.clone()).unwrap();
        let folded = assembly.finish(targets).unwrap();

        let thresholds = folded.trees().iter().flat_map(Tree::splits).filter_map(|split| {
            if let Test::AtMost(threshold) = split.test { Some(threshold) } else { None }
        });
        let edges = thresholds.flat_map(|it| [it.next_down(), it, it.next_up()]);
        for (a, b, level) in rows.into_iter().chain(edges.map(|it| (it, it, 0))) {
            let row = [a, b, if level > LEVELS { f64::NAN } else { level as f64 }];
            prop_assert_eq!(outcome(&folded, &row), outcome(&plain, &row), "{:?}", row);
        }
    }
}

#[test]
fn the_usual_steps_leave_no_slot_behind() {
    let category = Feature::new("c", FeatureKind::Levels(vec![String::new(); LEVELS]));
    let features = vec![Feature::new("x", FeatureKind::Numeric), category];
    let mut assembly = Assembly::new(origin(), Schema::new(features, Precision::Double));
    let scaled = assembly.map(0, [Map::Fill(3.0), Map::Add(-2.0), Map::Divide(4.0)]).unwrap();
    let one_hot = assembly.map(1, [Map::Indicator { position: 2, missing: 0.0 }]).unwrap();
    let targets = assembly.add_member(stumps(&[((), 0.5, false); 2]), &[scaled, one_hot]).unwrap();
    let model = assembly.finish(targets).unwrap();
    assert_eq!(model.slot_count(), 2);
    let split = model.trees()[0].splits()[0];
    assert_eq!((split.test, split.missing_left), (Test::AtMost(4.0), true));
}
