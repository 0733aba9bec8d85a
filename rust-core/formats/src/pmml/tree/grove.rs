//! Trees that add up their leaves, as one forest of the graph.

use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use scoredata_model::error::Result;
use scoredata_model::kernels::Params;
use scoredata_model::kernels::pmml::{GapEnds, MEETS_GAP};
use scoredata_model::{
    Feature, FeatureKind, ForestBuilder, Leaf, LeafValue, NULL, Origin, Output, Precision, Rule,
    Schema, TreeNode, TreePlan, Val,
};

use super::node::{number, one_hot, verdict};
use super::shape::{Part, Shape};
use crate::pmml::context::Context;
use crate::pmml::value::Levels;
use crate::pmml::xml::Element;

/// What a leaf adds. One without a prediction adds NULL, but casts no vote.
#[derive(Clone)]
pub enum Harvest {
    Score,
    Probabilities(Rc<Levels>),
    Vote(Rc<Levels>),
    /// The probabilities, and then the position of the class.
    Verdict(Rc<Levels>),
}

pub struct Grove {
    builder: ForestBuilder,
    harvest: Harvest,
    /// The value of each column, and the column of each value.
    operands: Vec<Val>,
    columns: HashMap<Val, usize>,
    /// For each tree, the splits at which a missing value leaves it without an answer.
    ends: Vec<Vec<bool>>,
    /// Whether some leaf casts no vote.
    pub abstains: bool,
}

impl Harvest {
    fn width(&self) -> usize {
        match self {
            Self::Score => 1,
            Self::Probabilities(classes) | Self::Vote(classes) => classes.names.len(),
            Self::Verdict(classes) => classes.names.len() + 1,
        }
    }

    fn of(&self, context: &Context<'_>, node: Element<'_>) -> Result<Option<Vec<f64>>> {
        Ok(match self {
            Self::Score => number(node, context.real())?.map(|score| vec![score]),
            Self::Probabilities(classes) => verdict(node, classes)?.map(|it| it.1),
            Self::Vote(classes) => verdict(node, classes)?.map(|it| one_hot(it.0, classes)),
            Self::Verdict(classes) => {
                verdict(node, classes)?.map(|(class, all)| [all, vec![class as f64]].concat())
            }
        })
    }
}

impl Grove {
    pub fn new(context: &mut Context<'_>, harvest: Harvest) -> Result<Self> {
        // A forest needs a column before it has met any.
        let schema = Schema::new(vec![Feature::new("", FeatureKind::Numeric)], Precision::Double);
        let mut builder = ForestBuilder::new(Origin::default(), schema)?;
        for _ in 0..harvest.width() {
            builder.add_sum(0.0, context.precision)?;
        }
        builder.rounds_mut().are_all_needed = true;
        let (operands, columns) = (vec![context.g.constant(0.0)?], HashMap::default());
        Ok(Self { builder, harvest, operands, columns, ends: Vec::new(), abstains: false })
    }

    /// Adds a `TreeModel` whose fields are in scope. Its leaves are multiplied by `weight`.
    pub fn add<'a>(
        &mut self,
        context: &mut Context<'a>,
        model: Element<'a>,
        weight: f64,
    ) -> Result<()> {
        let Self { builder, harvest, operands, columns, ends, abstains } = self;
        let is_vote = matches!(harvest, Harvest::Vote(_));
        let Shape { mut parts, weights } = Shape::of(context, model, !is_vote)?;
        context.spend_on_trees(parts.len().div_ceil(2) * harvest.width(), 0)?;
        let (plan, mut flags) =
            (TreePlan { sum: 0, round: ends.len(), most_nodes: parts.len() }, Vec::new());
        builder.add_tree_and_columns(plan, 0, |builder, place: usize| {
            let (split, children) = match &mut parts[place] {
                Part::Split(split, children) => (split, *children),
                &mut Part::Leaf(node) => {
                    let values = node.map_or(Ok(None), |node| harvest.of(context, node))?;
                    *abstains |= values.is_none();
                    let none = || vec![if is_vote { 0.0 } else { NULL }; harvest.width()];
                    let weight_of_rows = weights[place].filter(|_| values.is_some());
                    let mut values = values.unwrap_or_else(none);
                    values.iter_mut().for_each(|value| *value *= weight);
                    let id = node.and_then(|node| node.get("id")?.parse().ok());
                    let (number, value) = (id.unwrap_or(place as i32), LeafValue::Many(values));
                    return Ok(TreeNode::Leaf(Leaf { number, value, weight: weight_of_rows }));
                }
            };
            if let Entry::Vacant(entry) = columns.entry(split.column) {
                let codes =
                    split.codes.map(|count| FeatureKind::Codes { count: count.saturating_sub(1) });
                let feature = Feature::new("", codes.unwrap_or(FeatureKind::Numeric));
                let (own, player) = (builder.graph().add_feature(feature)?, builder.add_player()?);
                entry.insert(builder.add_column(own, player)?);
                operands.push(split.column);
            }
            flags.push(split.ends_at_gap);
            Ok(TreeNode::Split {
                column: columns[&split.column],
                rule: std::mem::replace(&mut split.rule, Rule::AtMost(NULL)),
                missing_left: split.missing_left,
                children,
                weight: weights[place],
            })
        })?;
        ends.push(flags);
        Ok(())
    }

    /// Adds the forest to the graph. Returns its sums, and the rows that a gap leaves without any.
    pub fn finish(self, context: &mut Context<'_>) -> Result<(Vec<Val>, Option<Val>)> {
        let (own, sums) = self.builder.finish()?;
        let model = own.finish(sums.into_iter().map(Output::regression).collect())?;
        let has_ends = self.ends.iter().flatten().any(|&ends| ends);
        let forest = has_ends.then(|| Arc::clone(model.graph().forests()[0]));
        let outputs = context.g.import(model, &self.operands)?;
        let absent = forest.map(|forest| {
            let ends = Params::new(GapEnds { forest, ends: self.ends });
            context.g.call_with(&MEETS_GAP, ends, &self.operands).map(|results| results[0])
        });
        Ok((outputs.iter().map(|output| output.values[0]).collect(), absent.transpose()?))
    }
}
