use super::*;
use crate::kernels::{ADD_INTS, LOWER, YEAR};
use crate::{Precision, Rule, Stopping};

fn builder() -> ForestBuilder {
    let features = vec![
        Feature::new("age", FeatureKind::Numeric),
        Feature::new("job", FeatureKind::Levels(vec!["a".into(), "b".into()])),
    ];

    let mut builder =
        ForestBuilder::new(Origin::default(), Schema::new(features, Precision::Double)).unwrap();
    builder.add_sum(0.0, Precision::Double).unwrap();
    builder
}

fn split(column: usize, children: [usize; 2]) -> TreeNode<usize> {
    TreeNode::Split { column, rule: Rule::AtMost(1.0), missing_left: true, children, weight: None }
}

fn leaf(value: LeafValue) -> TreeNode<usize> {
    TreeNode::Leaf(Leaf { number: 0, value, weight: None })
}

fn add(nodes: &[TreeNode<usize>]) -> Result<()> {
    let plan = TreePlan { sum: 0, round: 0, most_nodes: nodes.len() };
    builder().add_tree(plan, 0, |key| Ok(nodes[key].clone()))
}

#[test]
fn a_tree_that_an_engine_could_not_walk_is_refused() {
    let one = || leaf(LeafValue::One(1.0));
    add(&[split(0, [1, 2]), one(), one()]).unwrap();
    for (nodes, cause) in [
        ([split(0, [1, 0]), one(), one()], "cycle"),
        ([split(2, [1, 2]), one(), one()], "feature 2, which is absent"),
        ([split(1, [1, 2]), one(), one()], "does not suit the type of feature 1"),
        ([split(0, [1, 2]), one(), leaf(LeafValue::Many(vec![1.0; 2]))], "number of classes"),
    ] {
        let message = add(&nodes).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("tree 0"), "{message}");
    }
}

#[test]
fn a_best_round_past_the_last_is_refused() {
    let mut builder = builder();
    builder.set_best_rounds(1, Stopping::AtBest);
    let refusal = builder.finish().unwrap_err();
    assert!(refusal.to_string().contains("best iteration"));
}

#[test]
fn equal_nodes_are_shared_and_constants_are_folded() -> Result<()> {
    let mut g = Builder::over(&[Type::F64])?;
    let (x, six) = (g.inputs()[0], g.mul(2.0, 3.0)?);
    assert_eq!(g.add(x, six)?, g.add(x, 6.0)?);
    assert_ne!(g.add(x, 0.0)?, g.add(x, -0.0)?);
    Ok(())
}

#[test]
fn a_kernel_takes_only_its_own_types() -> Result<()> {
    let mut g = Builder::over(&[Type::F64, Type::Text])?;
    let (number, text) = (g.inputs()[0], g.inputs()[1]);
    let all = [
        g.add(text, 1.0),
        g.call(&LOWER, &[number]),
        g.call(&YEAR, &[number]),
        g.coalesce(text, number),
        g.case(number, 1, 2),
    ];
    assert!(
        all.into_iter()
            .all(|it| it.is_err_and(|error| error.to_string().contains("does not suit")))
    );
    Ok(())
}

#[test]
fn a_row_fails_where_an_integer_would_be_rounded() -> Result<()> {
    let mut g = Builder::over(&[Type::Int])?;
    g.binary(&ADD_INTS, g.inputs()[0], 2)?;
    let fails = |x| g.graph.evaluate(&[x], &mut TextTable::default(), &[], &|_| true).1.is_some();
    assert_eq!([3.0, 1.0].map(|less| fails(2_f64.powi(53) - less)), [false, true]);
    Ok(())
}
