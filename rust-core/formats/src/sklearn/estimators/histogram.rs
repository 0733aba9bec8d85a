//! Histogram gradient boosting, whose trees compare in float64 and may split on categories.

use super::boosting::Link;
use super::inputs::{Input, Inputs};
use super::tree::misfit;
use crate::pickle::Object;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Leaf, LeafValue, Model, ModelBuilder, Node, Precision, Rule, TreePlan};

pub(super) const ATTRIBUTES: &str = "bin_mapper_ classes_ do_early_stopping_ is_categorical_ \
    loss_ n_trees_per_iteration_ scorer_ train_score_ validation_score_";

/// A category's code is a byte.
const CODES: usize = 256;

/// A column as the trees number it.
struct Source {
    input: Input,
    /// Which codes training met, where the user gives codes. The others count as missing.
    known: Option<Vec<bool>>,
}

pub(super) fn read(estimator: Object<'_>) -> Result<Model> {
    let takes_null = super::Release::of(estimator) >= super::Release(0, 22, 0);
    let mut inputs = Inputs::new(estimator, takes_null)?;
    let categorical = inputs.categorical(estimator)?;
    let (mut order, mut known): (Vec<_>, _) =
        ((0..inputs.len()).collect(), vec![None; inputs.len()]);
    if let Some(preprocessor) = estimator.optional("_preprocessor") {
        let steps = preprocessor.attribute("transformers_")?.items()?;
        let [_, encoder, _] = steps.first().ok_or_else(misfit)?.tuple()?;
        inputs.encode(&categorical, encoder)?;
        // The encoder's columns come first.
        order.sort_by_key(|feature| categorical.binary_search(feature).is_err());
    } else if !categorical.is_empty() {
        let bins = estimator.attribute("_bin_mapper")?.attribute("bin_thresholds_")?.items()?;
        for feature in categorical {
            let codes = bins.get(feature).ok_or_else(misfit)?.numbers()?;
            let mut flags = vec![false; CODES];
            codes.into_iter().for_each(|code| flags[usize::from(code as u8)] = true);
            known[feature] = Some(flags);
            inputs.take_codes(feature, CODES);
        }
    }
    let (mut builder, inputs) = inputs.start(estimator, Precision::Double)?;
    let source = |feature: usize| Source { input: inputs[feature], known: known[feature].take() };
    let sources: Vec<_> = order.into_iter().map(source).collect();
    let starts = estimator.attribute("_baseline_prediction")?.numbers()?;
    for &start in &starts {
        builder.add_sum(start, Precision::Double)?;
    }
    for (round, trees) in estimator.attribute("_predictors")?.items()?.into_iter().enumerate() {
        let trees = Some(trees.items()?).filter(|trees| trees.len() == starts.len());
        let uneven = || Error::malformed("a round does not have a tree for each class");
        for (sum, tree) in trees.ok_or_else(uneven)?.into_iter().enumerate() {
            add_tree(&mut builder, &sources, (sum, round), tree)?;
        }
    }
    builder.finish(Link::of(estimator)?.output(estimator)?)
}

fn add_tree(
    builder: &mut ModelBuilder,
    sources: &[Source],
    (sum, round): (usize, usize),
    tree: Object<'_>,
) -> Result<()> {
    if tree.class().is_none_or(|class| class.parts() != ("sklearn", "TreePredictor")) {
        return Err(tree.is_not("scikit-learn's TreePredictor"));
    }
    let nodes = tree.attribute("nodes")?;
    let integers = |name| nodes.field(name)?.integers();
    let (is_leaf, features) = (integers("is_leaf")?, integers("feature_idx")?);
    // Older releases lack these fields.
    let added = |name| nodes.field(name).map_or(Ok(vec![0; is_leaf.len()]), Object::integers);
    let (missing_left, is_category) = (added("missing_go_to_left")?, added("is_categorical")?);
    let (left, right, sets) = (integers("left")?, integers("right")?, added("bitset_idx")?);
    let thresholds =
        nodes.field("threshold").or_else(|_| nodes.field("num_threshold"))?.numbers()?;
    let (values, weights) = (nodes.field("value")?.numbers()?, nodes.field("count")?.numbers()?);
    let words = tree.optional("raw_left_cat_bitsets").map_or(Ok(Vec::new()), Object::integers)?;
    builder.add_tree(TreePlan { sum, round, most_nodes: is_leaf.len() }, 0, |node: usize| {
        let weight = Some(*weights.get(node).ok_or_else(misfit)?);
        if is_leaf[node] != 0 {
            let value = LeafValue::One(values[node]);
            return Ok(Node::Leaf(Leaf { number: node as i32, value, weight }));
        }
        let Source { input, known } = sources.get(features[node] as usize).ok_or_else(misfit)?;
        let missing_left = missing_left[node] != 0;
        let rule = if is_category[node] == 0 {
            Rule::AtMost(thresholds[node])
        } else {
            let bits = words.as_chunks::<8>().0.get(sets[node] as usize).ok_or_else(misfit)?;
            input.rule(missing_left, |level| {
                let is_unknown = known.as_ref().is_some_and(|known| !known[level as usize]);
                bits[level as usize / 32 % 8] >> (level % 32) & 1 == 1 || is_unknown && missing_left
            })?
        };
        let children = [left[node] as usize, right[node] as usize];
        Ok(Node::Split { column: input.column, rule, missing_left, children, weight })
    })
}
