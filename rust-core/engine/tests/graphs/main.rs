//! Holds each pass, and the programs that run a graph, to the plain run of the graph as it was built.

mod random;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};
use scoredata_engine::{EngineChoice, Engines, Inputs, Instructions, Program, Request, Scratch};
use scoredata_model::kernels::{LOWER, Unary};
use scoredata_model::*;

use self::random::{Dice, TEXTS};

/// The bits of a row's outputs, and its verdicts.
type Outcome = (Vec<u64>, u8);

fn verdict(check: &Check) -> u8 {
    match check {
        Check { gap: Gap::Dropped, .. } => 1,
        Check { concern: Concern::Invalid, .. } => 2,
        _ => 4,
    }
}

/// Arithmetic does not say which NaN it gives.
fn bits(lane: f64) -> u64 {
    if lane.is_nan() { NULL } else { lane }.to_bits()
}

fn values(model: &Model) -> Vec<Val> {
    model.outputs().iter().map(|output| output.values[0]).collect()
}

fn plain(model: &Model, row: &[f64; 6]) -> Outcome {
    let texts = &mut TextTable::default();
    TEXTS.iter().for_each(|text| _ = texts.lane(text));
    let lanes = model.graph().evaluate(row, texts, &values(model), &|_| false).0;
    let mut fails =
        |bit| model.graph().evaluate(row, texts, &[], &|it| verdict(it) == bit).1.is_some();
    (lanes.into_iter().map(bits).collect(), [1, 2, 4].into_iter().filter(|&bit| fails(bit)).sum())
}

/// A program in which each output is a stage of its own.
fn program(model: &Model, choice: EngineChoice) -> Program {
    let engines = Engines::new(model.graph(), choice, 64 << 20, Instructions::Avx512).unwrap();
    let stages: Vec<_> = values(model).into_iter().map(|value| vec![value]).collect();
    Program::new(
        model.graph(),
        &engines,
        Request { verdict: &verdict, stages: &stages, traces: false },
    )
}

fn run(program: &Program, rows: &[[f64; 6]], scratch: &mut Scratch) -> Vec<Outcome> {
    // In another order than the table of a plain run has them.
    let mut texts = TextList::default();
    let mut lane = |input, row: &[f64; 6]| match input {
        4 if !row[4].is_nan() => texts.push(TEXTS[row[4] as usize]),
        _ => row[input],
    };
    let cells = (0..6).flat_map(|input| rows.iter().map(move |row| (input, row)));
    let lanes: Vec<f64> = cells.map(|(input, row)| lane(input, row)).collect();
    let inputs = Inputs { rows: rows.len(), lanes: &lanes, texts: &texts };
    let mut verdicts = program.start(inputs, scratch).to_vec();
    verdicts.resize(rows.len(), 0);
    program.advance(1, inputs, scratch);
    program.advance(3, inputs, scratch);
    let columns =
        [1, 2, 3].map(|stage| program.column(program.results(stage)[0], rows.len(), scratch));
    let outcome =
        |(row, verdict)| (columns.iter().map(|it: &&[f64]| bits(it[row])).collect(), verdict);
    verdicts.into_iter().enumerate().map(outcome).collect()
}

fn dice() -> impl Strategy<Value = TestRng> {
    Just(()).prop_perturb(|(), rng| rng)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn no_pass_changes_an_answer(rng in dice()) {
        let mut dice = Dice(rng);
        let built = dice.model()?;
        let mut model = built.clone();
        for (name, pass) in PASSES {
            model = pass(model)?;
            for row in dice.rows(16, model.graph()) {
                prop_assert_eq!(plain(&model, &row), plain(&built, &row), "{:?} after {}", row, name);
            }
        }
    }

    #[test]
    fn a_program_gives_the_plain_answers_to_any_number_of_rows(rng in dice(), is_sliced: bool) {
        let mut dice = Dice(rng);
        let built = dice.model()?;
        let model = built.clone().optimized()?;
        let program = program(&model, if is_sliced { EngineChoice::Sliced } else { EngineChoice::Auto });
        let some = dice.rows(24, model.graph());
        let (expected, scratch) = (Vec::from_iter(some.iter().map(|it| plain(&built, it))), &mut Scratch::default());
        // What a larger block leaves in the scratch must not reach a smaller one.
        for count in [program.block_rows().min(2500), 1, 2 + dice.below(130), 1, 1, 3] {
            let picks: Vec<_> = (0..count).map(|_| dice.below(some.len())).collect();
            let outcomes = run(&program, &Vec::from_iter(picks.iter().map(|&it| some[it])), scratch);
            for (outcome, pick) in outcomes.iter().zip(picks) {
                prop_assert_eq!(outcome, &expected[pick], "{:?} among {}", some[pick], count);
            }
        }
    }
}

fn over(kinds: impl IntoIterator<Item = FeatureKind>) -> Builder {
    let features = kinds.into_iter().map(|kind| Feature::new("x", kind)).collect();
    Builder::new(Origin::default(), Schema::new(features, Precision::Double)).unwrap()
}

/// Adds a stump that asks whether a value is at most one half, and returns its sum.
fn stump(g: &mut Builder, value: Val) -> error::Result<Val> {
    let mut forest =
        ForestBuilder::new(Origin::default(), over([FeatureKind::Numeric]).schema().clone())?;
    forest.add_sum(0.0, Precision::Double)?;
    forest.add_tree(TreePlan { sum: 0, round: 0, most_nodes: 3 }, 0, |number| {
        let (rule, children, weight) = (Rule::AtMost(0.5), [1, 2], None);
        Ok(match number {
            0 => TreeNode::Split { column: 0, rule, missing_left: false, children, weight },
            _ => TreeNode::Leaf(Leaf { number, value: LeafValue::One(number.into()), weight }),
        })
    })?;
    let (builder, sums) = forest.finish()?;
    Ok(g.import(builder.finish(vec![Output::regression(sums[0])])?, &[value])?[0].values[0])
}

#[test]
fn the_usual_steps_fold_away_and_forests_side_by_side_become_one() -> error::Result<()> {
    let mut g = over([FeatureKind::Numeric, FeatureKind::Levels(vec![String::new(); 4])]);
    let scaled = g.map(g.inputs()[0], [Unary::fill(3.0), Unary::plus(-2.0), Unary::over(4.0)])?;
    let indicator = g.apply(g.inputs()[1], Unary::indicator(2, 0.0))?;
    let sums = [stump(&mut g, scaled)?, stump(&mut g, indicator)?];
    let model = g.finish(sums.map(Output::regression).into())?.optimized()?;
    let (graph, forest) = (model.graph(), model.graph().node_of(values(&model)[0]));
    assert_eq!(*forest.operands, *graph.inputs());
    assert!(graph.nodes().iter().all(|node| !matches!(node.op, Op::Call(..))));
    let [forest] = graph.forests()[..] else { panic!("the forests stand apart") };
    let split = forest.trees()[0].splits()[0];
    assert_eq!((split.test, split.missing_left), (Test::AtMost(4.0), true));
    Ok(())
}

#[test]
fn what_is_remembered_of_texts_goes_when_their_table_starts_anew() -> error::Result<()> {
    let mut g = over([FeatureKind::Text]);
    let lower = g.call(&LOWER, &[g.inputs()[0]])?;
    let code = g.lookup(lower, &["a", "b"])?;
    let model = g.finish(vec![Output::regression(code)])?.optimized()?;
    let (program, scratch) = (program(&model, EngineChoice::Auto), &mut Scratch::default());
    // Each long text overfills the table.
    let long = "x".repeat(5 << 20);
    for (given, codes) in [
        (["A", "b", &long], [0, 1, 2]),
        (["B", &long, "a"], [1, 2, 0]),
        (["c", "a", "a"], [2, 0, 0]),
    ] {
        let mut texts = TextList::default();
        let inputs = Inputs { rows: 3, lanes: &given.map(|text| texts.push(text)), texts: &texts };
        program.start(inputs, scratch);
        program.advance(1, inputs, scratch);
        assert_eq!(program.column(program.results(1)[0], 3, scratch), codes.map(f64::from));
    }
    Ok(())
}
