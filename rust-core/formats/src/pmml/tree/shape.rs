//! A `TreeModel` as a binary tree.

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::fork::{Chain, Fork, Split, Way};
use super::known::{Facts, Path};
use super::node::children;
use crate::pmml::context::Context;
use crate::pmml::predicate::{Condition, predicate_of};
use crate::pmml::xml::Element;

pub enum Part<'a> {
    Split(Split, [usize; 2]),
    /// With the node whose prediction it gives, if it gives one.
    Leaf(Option<Element<'a>>),
}

/// The root is first, and each part comes before its children.
pub struct Shape<'a> {
    pub parts: Vec<Part<'a>>,
    /// How many training rows reached each, where that is known.
    pub weights: Vec<Option<f64>>,
}

impl<'a> Shape<'a> {
    pub fn of(context: &mut Context<'a>, model: Element<'a>, marks_gaps: bool) -> Result<Self> {
        let mut shape = Self { parts: Vec::new(), weights: Vec::new() };
        let mut facts = Facts::default();
        // The model is the root's parent, and predicts nothing itself.
        let mut pending = vec![(model, vec![model.child("Node")?], None, shape.add()?)];
        while let Some((node, nodes, path, mut place)) = pending.pop() {
            let mut fork = fork(context, model, node, &nodes)?;
            let Chain { links, last } = loop {
                if let Some(chain) = fork.chain(&mut facts, path, marks_gaps) {
                    break chain;
                }
                fork = fork.computed(context)?;
            };
            let mut ends: Vec<((Way, Path), usize)> = Vec::new();
            for link in links {
                let (leaving, staying) = (shape.add()?, shape.add()?);
                let sides = if link.leaves_left { [leaving, staying] } else { [staying, leaving] };
                shape.parts[place] = Part::Split(link.split, sides);
                ends.push((link.way, leaving));
                place = staying;
            }
            let stopping = stopping_rows(node, &nodes)?;
            for ((way, path), place) in ends.into_iter().chain([(last, place)]) {
                (shape.parts[place], shape.weights[place]) = match way {
                    Way::Nowhere => continue,
                    Way::Stop => (Part::Leaf(Some(node)), stopping),
                    Way::Child(child) => match (nodes[child], children(nodes[child])?) {
                        (leaf, none) if none.is_empty() => {
                            (Part::Leaf(Some(leaf)), leaf.number("recordCount")?)
                        }
                        (child, own) => {
                            pending.push((child, own, path, place));
                            continue;
                        }
                    },
                };
            }
        }
        for (place, part) in shape.parts.iter().enumerate().rev() {
            if let &Part::Split(_, [left, right]) = part {
                shape.weights[place] =
                    shape.weights[left].zip(shape.weights[right]).map(|(a, b)| a + b);
            }
        }
        // Some writers give each leaf a count of 1. Real counts add up to the root's.
        let total = model.child("Node")?.number("recordCount")?.zip(shape.weights[0]);
        if !total.is_some_and(|(stated, sum)| are_close(stated, sum)) {
            shape.weights.fill(None);
        }
        Ok(shape)
    }

    fn add(&mut self) -> Result<usize> {
        self.parts.push(Part::Leaf(None));
        self.weights.push(None);
        limits::NODES.check(self.parts.len() - 1)
    }
}

/// The way of the rows for which no child's predicate holds.
pub fn without_true_child(model: Element<'_>) -> Result<Way> {
    match model.word("noTrueChildStrategy", "returnNullPrediction") {
        "returnNullPrediction" => Ok(Way::Nowhere),
        "returnLastPrediction" => Ok(Way::Stop),
        _ => Err(model.refused_for("noTrueChildStrategy")),
    }
}

fn fork<'a>(
    context: &mut Context<'a>,
    model: Element<'a>,
    node: Element<'a>,
    nodes: &[Element<'a>],
) -> Result<Fork<'a>> {
    let mut conditions = Vec::new();
    for (position, &child) in nodes.iter().enumerate() {
        let condition = context.condition(predicate_of(child)?)?;
        if let Condition::Simple(simple) = &condition {
            context.spend_on_trees(0, simple.codes.map_or(0, |count| count / 8))?;
        }
        conditions.push((condition, Way::Child(position)));
    }
    let if_unknown = match (model.word("missingValueStrategy", "none"), node.get("defaultChild")) {
        ("none", _) => None,
        ("lastPrediction", _) => Some(Way::Stop),
        ("defaultChild", Some(id)) => {
            let position = nodes.iter().position(|child| child.get("id") == Some(id));
            let stranger = || Error::malformed("a node's defaultChild is none of its children");
            Some(Way::Child(position.ok_or_else(stranger)?))
        }
        // The last two are defined only for classes.
        ("nullPrediction" | "defaultChild" | "weightedConfidence" | "aggregateNodes", _) => {
            Some(Way::Nowhere)
        }
        _ => return Err(model.refused_for("missingValueStrategy")),
    };
    let predicts = node.get("score").is_some() || node.all("ScoreDistribution").next().is_some();
    let settled = |way| if way == Way::Stop && !predicts { Way::Nowhere } else { way };
    let otherwise = settled(without_true_child(model)?);
    Ok(Fork { conditions, if_unknown: if_unknown.map(settled), otherwise })
}

/// How many training rows stopped at a node. That is known only if its children have them all:
/// a compacted tree keeps the count of a leaf where others keep that of the whole node.
fn stopping_rows(node: Element<'_>, nodes: &[Element<'_>]) -> Result<Option<f64>> {
    let counts = nodes.iter().map(|child| child.number("recordCount"));
    let below = counts.sum::<Result<Option<f64>>>()?;
    let both = node.number("recordCount")?.zip(below).filter(|_| nodes.len() > 1);
    Ok(both.filter(|&(own, below)| are_close(own, below)).map(|_| 0.0))
}

fn are_close(count: f64, other: f64) -> bool {
    (count - other).abs() <= 1e-6 * count
}
