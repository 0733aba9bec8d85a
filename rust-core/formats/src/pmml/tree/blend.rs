//! The strategies by which a row with a missing value goes down several branches at once.

use std::rc::Rc;

use scoredata_model::Val;
use scoredata_model::error::Result;
use scoredata_model::kernels::Unary;

use super::fork::Way;
use super::node::{by_class, children, verdict};
use super::shape::without_true_child;
use crate::pmml::context::Context;
use crate::pmml::predicate::predicate_of;
use crate::pmml::prediction::Prediction;
use crate::pmml::value::Levels;
use crate::pmml::xml::Element;

/// The prediction of a tree for the rows that meet an unknown predicate. With `weightedConfidence`,
/// each branch counts by its share of the training rows; otherwise the leaves' counts are added.
pub fn blend<'a>(
    context: &mut Context<'a>,
    model: Element<'a>,
    classes: &Rc<Levels>,
) -> Result<Prediction<'a>> {
    let is_weighted = model.word("missingValueStrategy", "") == "weightedConfidence";
    let stops = without_true_child(model)? == Way::Stop;
    let root = model.child("Node")?;
    let mut pending = vec![(root, context.holds(root)?)];
    let mut terms = [(); 2].map(|()| vec![Vec::new(); classes.names.len()]);
    while let Some((node, reach)) = pending.pop() {
        let nodes = children(node)?;
        let mut staying = reach;
        if !nodes.is_empty() {
            let (shares, any) = shares(context, &nodes, is_weighted)?;
            for (child, share) in nodes.into_iter().zip(shares) {
                pending.push((child, context.g.mul(reach, share)?));
            }
            if !stops {
                continue;
            }
            staying = context.choose(any, 0.0, reach)?;
        }
        let Some((_, probabilities)) = verdict(node, classes)? else { continue };
        let attribute = if is_weighted { "confidence" } else { "recordCount" };
        let telling = by_class(node, classes, attribute)?;
        let telling = match telling {
            None if !is_weighted => return Err(node.lacks("ScoreDistribution")),
            own => own.unwrap_or_else(|| probabilities.clone()),
        };
        context.spend_on_trees(4 * telling.len(), 0)?;
        let parts = [if is_weighted { probabilities } else { telling.clone() }, telling];
        for (terms, parts) in terms.iter_mut().zip(parts) {
            terms.iter_mut().zip(parts).for_each(|(terms, part)| terms.push((staying, part)));
        }
    }
    let [parts, telling] = terms.map(|terms| {
        terms.into_iter().map(|terms| context.g.linear(terms, 0.0)).collect::<Result<Vec<_>>>()
    });
    let (values, class) = (context.shares(&parts?)?, Some(context.g.argmax(&telling?)?));
    Ok(Prediction { classes: Some(Rc::clone(classes)), values, class, ..Prediction::default() })
}

/// How much of a row goes to each child, and whether any does. It goes to those whose predicates
/// are not false, up to the first that is true.
fn shares<'a>(
    context: &mut Context<'a>,
    nodes: &[Element<'a>],
    is_weighted: bool,
) -> Result<(Vec<Val>, Val)> {
    let (mut is_open, mut taken) = (context.g.constant(1.0)?, Vec::new());
    for &child in nodes {
        let condition = context.condition(predicate_of(child)?)?;
        let truth = context.truth(&condition)?;
        let is_possible = context.g.apply(truth, Unary::fill(1.0))?;
        taken.push(context.both(is_open, is_possible)?);
        is_open = context.choose(truth, 0.0, is_open)?;
    }
    let any = context.any(taken.iter().copied().map(Some))?.unwrap_or(is_open);
    if is_weighted {
        for (share, child) in taken.iter_mut().zip(nodes) {
            // A lone branch takes the whole row, even if no training row took it.
            *share = context.g.mul(*share, child.need_number("recordCount")?.max(1e-300))?;
        }
        let shares = context.shares(&taken)?.into_iter();
        taken = shares.map(|share| context.g.coalesce(share, 0.0)).collect::<Result<_>>()?;
    }
    Ok((taken, any))
}
