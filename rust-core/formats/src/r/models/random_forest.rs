//! The package randomForest. Each part of its trees is one matrix, with a column for each tree.

use foldhash::HashSet;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{ForestBuilder, Gap, LeafValue, Output, Rule, TreeNode, TreePlan, limits};

use super::trees::{self, Ballots, Slot};
use crate::r::data::Object;
use crate::r::frame::{Column, Frame, Reader, Terms};

const LEAF: f64 = -1.0;

pub(super) fn read(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Output> {
    let labels = match &*model.word("type") {
        "regression" => Vec::new(),
        "classification" => model.field("classes")?.texts()?,
        _ => return Err(Error::unsupported("an unsupervised randomForest", "give it a response")),
    };
    r.g.origin_mut().algorithm = "randomForest".into();
    let (forest, slots) = (model.field("forest")?, slots(r, model, frame)?);
    let mut builder = trees::start(r, &slots, labels.len().max(1), 0.0)?;
    add_trees(&mut builder, forest, &slots, labels.len())?;
    trees::finish(r, (builder, &slots), |g, sums| {
        let mut output = trees::mean(g, labels, sums)?;
        if output.class.is_some() {
            // The class is the one whose votes are largest against its cutoff.
            let cutoffs = forest.field("cutoff")?.numbers()?;
            let cutoffs = (0..output.values.len()).map(|at| cutoffs.at(at));
            let cutoffs = cutoffs.collect::<Result<Vec<_>>>()?;
            let ratios = output.values.iter().zip(&cutoffs).map(|(&it, &cutoff)| g.div(it, cutoff));
            let ratios = ratios.collect::<Result<Vec<_>>>()?;
            output.set_class_by_ratio(g.argmax(&ratios)?, &cutoffs);
        } else if let Some(line) = model.get("coefs").map(Object::numbers).transpose()? {
            // The correction of `corr.bias`.
            let line = [Unary::times(line.at(1)?), Unary::plus(line.at(0)?)];
            output = Output::regression(g.map(output.values[0], line)?);
        }
        Ok(output)
    })
}

fn slots(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Vec<Slot>> {
    let (forest, importance) = (model.field("forest")?, model.field("importance")?);
    let names = importance.axis_names(0)?.map_or_else(|| importance.names(), Ok)?;
    let terms = model.get("terms").filter(|_| model.inherits("randomForest.formula"));
    let terms = terms.map(Terms::fitted).transpose()?;
    let columns = match &terms {
        Some(terms) => {
            let variables = terms.frame(r, frame, None)?;
            variables.omit_gaps(r)?;
            variables.columns().columns(r, &names)?
        }
        None => {
            // It numbers the columns of a matrix without names.
            if frame.is_open && names.iter().zip(1..).all(|(name, at)| name.parse() == Ok(at)) {
                r.g.schema_mut().has_names = false;
            }
            frame.columns(r, &names)?
        }
    };
    let factors: HashSet<&str> = terms.iter().flat_map(Terms::factor_names).collect();
    let counts = forest.field("ncat")?.numbers()?;
    let stored = forest.get("xlevels").map_or(Ok(Vec::new()), Object::items)?;
    let (highest, mut slots) = (highest_thresholds(forest, names.len())?, Vec::new());
    for (at, (name, column)) in names.iter().zip(&columns).enumerate() {
        let levels = stored.get(at).filter(|it| it.is_text()).map(|it| it.texts()).transpose()?;
        let slot = match (levels, counts.index(at, 0)? > 1) {
            (Some(levels), is_unordered) => {
                let factor = r.factor(column, levels.into())?;
                match is_unordered {
                    true => Slot::levels(r, &factor)?,
                    false => Slot::number(r.g.add(factor.code, 1.0)?),
                }
            }
            (None, true) => Slot::unnamed(r, name, column)?,
            // A formula turns text and ordered factors into codes, and forgets their levels.
            (None, false) if factors.contains(&**name) && matches!(column, Column::Raw(_)) => {
                let alike_from = limits::LEVELS.check(highest[at] as usize)?;
                let code = r.unnamed(column, alike_from).ok_or_else(Output::misfit)?;
                Slot::number(r.g.add(code, 1.0)?)
            }
            (None, false) => Slot::number(r.coded(column)?),
        };
        r.require_present(slot.value, Gap::Refused, "randomForest")?;
        slots.push(slot);
    }
    Ok(slots)
}

fn highest_thresholds(forest: Object<'_>, features: usize) -> Result<Vec<f64>> {
    let (splits, thresholds) = (forest.field("bestvar")?, forest.field("xbestsplit")?);
    // A leaf has the feature 0.
    let mut highest = vec![0.0; features + 1];
    for (feature, threshold) in splits.numbers()?.iter().zip(thresholds.numbers()?.iter()) {
        highest.get_mut(feature as usize).into_iter().for_each(|it| *it = threshold.max(*it));
    }
    Ok(highest.split_off(1))
}

fn add_trees(
    builder: &mut ForestBuilder,
    forest: Object<'_>,
    slots: &[Slot],
    classes: usize,
) -> Result<()> {
    let part = |name| forest.field(name)?.numbers();
    let (states, features) = (part("nodestatus")?, part("bestvar")?);
    let (thresholds, values) = (part("xbestsplit")?, part("nodepred")?);
    let (count, rows) = (forest.field("ntree")?.count()?, forest.field("nrnodes")?.count()?);
    if count == 0 || limits::TREES.check(count)? * rows != states.len() {
        return Err(Error::malformed("its trees differ in size"));
    }
    // A classifier has both sides in one array: a tree's left children, and then its right ones.
    let (sides, stride, gap) = match forest.get("treemap") {
        Some(both) => ([both.numbers()?; 2], 2 * rows, rows),
        None => ([part("leftDaughter")?, part("rightDaughter")?], rows, 0),
    };
    let mut ballots = Ballots::new(classes);
    for round in 0..count {
        builder.add_tree(TreePlan { sum: 0, round, most_nodes: rows }, 0, |node: usize| {
            let at = round * rows + node;
            if states.at(at)? == LEAF {
                let value = match classes {
                    0 => LeafValue::One(values.at(at)?),
                    _ => ballots.vote(values.index(at, 1).ok())?,
                };
                return Ok(trees::leaf(node + 1, value, None));
            }
            let (column, left) = (features.index(at, 1)?, round * stride + node);
            let rule = match Slot::at(slots, column)?.levels {
                Some(_) => Rule::Levels(trees::packed_levels(thresholds.at(at)?)?),
                None => Rule::AtMost(thresholds.at(at)?),
            };
            let children = [sides[0].index(left, 1)?, sides[1].index(left + gap, 1)?];
            Ok(TreeNode::Split { column, rule, missing_left: true, children, weight: None })
        })?;
    }
    Ok(())
}
