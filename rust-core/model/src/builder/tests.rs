use super::*;
use crate::{Feature, FeatureKind, Format, Rule};

fn builder() -> ModelBuilder {
    let features = vec![
        Feature::new("age", FeatureKind::Numeric),
        Feature::new("job", FeatureKind::Levels(vec!["a".into(), "b".into()])),
    ];
    let origin = Origin {
        format: Format::named("test"),
        algorithm: "gbm".into(),
        objective: None,
        version: None,
    };
    let mut builder = ModelBuilder::new(origin, Schema::new(features, Precision::Double)).unwrap();
    builder.add_sum(0.0, Precision::Double).unwrap();
    builder
}

fn split(column: usize, children: [usize; 2]) -> Node<usize> {
    Node::Split { column, rule: Rule::AtMost(1.0), missing_left: true, children, weight: None }
}

fn leaf(value: LeafValue) -> Node<usize> {
    Node::Leaf(Leaf { number: 0, value, weight: None })
}

fn add(nodes: &[Node<usize>]) -> Result<()> {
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
    let refusal = builder.finish(Output::regression()).unwrap_err();
    assert!(refusal.to_string().contains("best iteration"));
}
