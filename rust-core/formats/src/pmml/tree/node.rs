//! What one `Node` predicts.

use scoredata_model::error::Result;

use crate::pmml::prediction::class_named;
use crate::pmml::value::{DataType, Levels};
use crate::pmml::xml::Element;

/// A node's children. It may hold no model of its own.
pub fn children(node: Element<'_>) -> Result<Vec<Element<'_>>> {
    node.allow_only(&[
        "Node",
        "ScoreDistribution",
        "SimplePredicate",
        "SimpleSetPredicate",
        "CompoundPredicate",
        "True",
        "False",
        "Partition",
    ])?;
    Ok(node.all("Node").collect())
}

pub fn number(node: Element<'_>, of: DataType) -> Result<Option<f64>> {
    let parse = |text| of.number(text).ok_or_else(|| node.damaged("score"));
    node.get("score").map(parse).transpose()
}

/// An attribute of each class's `ScoreDistribution`, if there are some and all have it.
pub fn by_class(node: Element<'_>, classes: &Levels, attribute: &str) -> Result<Option<Vec<f64>>> {
    let mut all = None;
    for entry in node.all("ScoreDistribution") {
        let Some(number) = entry.number(attribute)? else { return Ok(None) };
        let all = all.get_or_insert_with(|| vec![0.0; classes.names.len()]);
        all[class_named(classes, entry.need("value")?)?] = number;
    }
    Ok(all)
}

/// A node's class with the probability of each, if it predicts anything. A class alone is certain.
pub fn verdict(node: Element<'_>, classes: &Levels) -> Result<Option<(usize, Vec<f64>)>> {
    let shares = |counts: Vec<f64>| {
        let total: f64 = counts.iter().sum();
        (total > 0.0).then(|| counts.iter().map(|count| count / total).collect::<Vec<_>>())
    };
    let probabilities = match by_class(node, classes, "probability")? {
        None => by_class(node, classes, "recordCount")?.and_then(shares),
        stated => stated,
    };
    let class = match (node.get("score"), &probabilities) {
        (Some(score), _) => class_named(classes, score)?,
        (None, Some(all)) => {
            (1..all.len()).fold(0, |best, it| if all[it] > all[best] { it } else { best })
        }
        (None, None) => return Ok(None),
    };
    Ok(Some((class, probabilities.unwrap_or_else(|| one_hot(class, classes)))))
}

pub fn one_hot(class: usize, classes: &Levels) -> Vec<f64> {
    (0..classes.names.len()).map(|it| f64::from(it == class)).collect()
}
