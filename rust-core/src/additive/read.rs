//! Finds the parts of a margin, going back through the graph from its value.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::facts::{Fact, as_sum, facts, fills_gaps};
use super::link::Link;
use super::{Given, Margin, Part, Sum};
use crate::error::quote;
use crate::input::list_names;
use crate::limits;
use crate::model::kernels::{ARGMAX, INDICATOR, LESS, SORT, WEIGHTED_MEDIAN};
use crate::model::{Graph, Op, Schema, Source, Subgraph, Type, Val};
use crate::predictor::Predictor;

/// Why a margin is no sum of parts.
#[derive(Debug)]
pub(super) enum Obstacle {
    /// A forest reads another forest.
    Stacked,
    /// Members' classes are counted.
    Votes,
    Median,
    /// An operation of this name bends what the model computes.
    Bent(&'static str),
    /// A term is made of these features together, and its mean is not known.
    Joint(Vec<usize>),
    Other(&'static str),
}

impl Obstacle {
    pub fn describe(&self, schema: &Schema) -> String {
        match self {
            Self::Stacked => {
                "its trees read other trees' results, as in a stacked ensemble; stack \
                              them under a linear model instead"
                    .into()
            }
            Self::Votes => {
                "it picks classes on the way to its margin, as a hard vote does, and those \
                            do not add up; take a soft vote, or explain one member"
                    .into()
            }
            Self::Median => "it takes a median of its members, which does not add up; explain one \
                             member"
                .into(),
            Self::Bent(name) => format!(
                "its margin does not add up: the operation {} is applied to a sum of several \
                 columns, as in a neural network or a Normalizer",
                quote(name.to_lowercase())
            ),
            Self::Joint(features) => format!(
                "one of its terms is made of several columns ({}), and neither the file nor a \
                 baseline holds that term's mean; write the model with scoredata.export, or fit it \
                 on a column that holds the term",
                list_names(features.iter().map(|&it| &*schema.features[it].name))
            ),
            Self::Other(reason) => (*reason).into(),
        }
    }
}

type Found<T> = Result<T, Obstacle>;

/// The values that are not taken apart as sums, with their weights, and a constant.
type Terms = (Vec<(Val, f64)>, f64);

/// A graph, with what its inputs are to the model.
struct Scope<'a> {
    graph: &'a Graph,
    facts: Vec<Fact>,
    /// The features that each input is made of.
    features: Vec<Vec<usize>>,
    offset: Option<usize>,
}

pub(super) struct Reading<'a> {
    predictor: &'a Predictor,
    /// The values that have been visited. Members that share steps visit those again.
    steps: usize,
}

impl<'a> Reading<'a> {
    pub fn new(predictor: &'a Predictor) -> Self {
        Self { predictor, steps: 0 }
    }

    pub fn margins(mut self, values: &[Val]) -> Found<Vec<Margin>> {
        let (graph, schema) = (self.predictor.model().graph(), self.predictor.model().schema());
        let (inputs, count) = (0..schema.input_count(), schema.features.len());
        let source = |it| if it < count { Source::Column(it) } else { Source::Columns };
        let facts = facts(graph, &Vec::from_iter(inputs.clone().map(source)));
        let features = inputs.map(|it| Vec::from_iter((it < count).then_some(it))).collect();
        let scope = Scope { graph, facts, features, offset: schema.offset_position() };
        values.iter().map(|&value| self.margin(&scope, value)).collect()
    }

    fn spend(&mut self, steps: usize) -> Found<()> {
        self.steps += steps;
        limits::GRAPH_NUMBERS
            .check(self.steps)
            .map(drop)
            .map_err(|_| Obstacle::Other("its sums have too many terms"))
    }

    fn margin(&mut self, scope: &Scope<'_>, value: Val) -> Found<Margin> {
        let (mut terms, shift) = self.terms(scope, value)?;
        terms.retain(|term| scope.graph.input(term.0).is_none_or(|it| Some(it) != scope.offset));
        let mut pending: BTreeSet<Val> = terms.iter().map(|term| term.0).collect();
        let (mut margin, mut places) = (Margin::default(), HashMap::default());
        // Until all parts have their positions, a sum names them by their values' numbers.
        let sum = |(terms, shift): Terms| Sum {
            terms: terms.into_iter().map(|(it, weight)| (it.index(), weight)).collect(),
            shift,
        };
        margin.total = sum((terms, shift));
        while let Some(value) = pending.pop_last() {
            places.insert(value.index(), margin.parts.len());
            let (node, fact) = (scope.graph.node_of(value), scope.facts[value.index()]);
            let result = node.results().position(|it| it == value).unwrap_or(0);
            let mut slot = |value| {
                margin.wanted.push(value);
                margin.wanted.len() - 1
            };
            let operands = || node.operands.iter().map(|it| scope.facts[it.index()]);
            let link = Link::of(scope.graph, node, result);
            let part = match (&node.op, link) {
                (Op::Forest(_) | Op::Switch(_), _)
                    if operands().any(|it| it.source == Source::Estimator) =>
                {
                    return Err(Obstacle::Stacked);
                }
                (Op::Forest(forest), _) if result < forest.sums().len() => {
                    Part::Trees { forest: self.predictor.engines().position(forest), sum: result }
                }
                (Op::Switch(all), _) => self.switch(scope, value, all, result, &mut slot)?,
                _ if is_column(fact) => {
                    let features = self.features(scope, value)?;
                    if features.is_empty() {
                        return Err(Obstacle::Other("it has a term that no feature gives"));
                    }
                    Part::Column { slot: slot(value), mean: fact.mean, features }
                }
                (_, Some(link)) => {
                    let mut operands = Vec::new();
                    for &operand in &node.operands {
                        let terms = self.terms(scope, operand)?;
                        pending.extend(terms.0.iter().map(|term| term.0));
                        operands.push((slot(operand), sum(terms)));
                    }
                    Part::Link { link, slot: slot(value), operands }
                }
                _ => return Err(self.obstacle(scope, value)),
            };
            margin.parts.push(part);
        }
        let inner = margin.parts.iter_mut().flat_map(|part| match part {
            Part::Link { operands, .. } => &mut operands[..],
            _ => &mut [],
        });
        for sum in inner.map(|it| &mut it.1).chain([&mut margin.total]) {
            sum.terms.iter_mut().for_each(|term| term.0 = places[&term.0]);
        }
        Ok(margin)
    }

    /// Goes back from a value, the latest node first, with the weight that each has in it.
    fn terms(&mut self, scope: &Scope<'_>, value: Val) -> Found<Terms> {
        let (mut pending, mut all) = (BTreeMap::from([(value, 1.0)]), Terms::default());
        while let Some((value, scale)) = pending.pop_last() {
            let (node, fact) = (scope.graph.node_of(value), scope.facts[value.index()]);
            self.spend(8 + node.operands.len())?;
            let has_means = |terms: &[(Val, f64)]| {
                terms.iter().all(|term| scope.facts[term.0.index()].mean.is_some())
            };
            match as_sum(scope.graph, node) {
                // A sum of several columns whose mean is known stays whole, unless theirs are too.
                Some((terms, shift))
                    if !is_column(fact) || fact.source == Source::Columns && has_means(&terms) =>
                {
                    terms
                        .iter()
                        .for_each(|(it, by)| *pending.entry(*it).or_default() += scale * by);
                    all.1 += scale * shift;
                }
                _ => all.0.push((value, scale)),
            }
        }
        Ok(all)
    }

    fn switch(
        &mut self,
        scope: &Scope<'_>,
        value: Val,
        all: &[Subgraph],
        result: usize,
        slot: &mut dyn FnMut(Val) -> usize,
    ) -> Found<Part> {
        let (graph, operands) = (scope.graph, &scope.graph.node_of(value).operands);
        let given = &operands[1..];
        // A baseline knows only of raw columns.
        let source =
            |&it: &Val| graph.input(it).map_or(Source::Columns, |_| scope.facts[it.index()].source);
        let sources: Vec<_> = given.iter().map(source).collect();
        let features = given.iter().map(|&it| self.features(scope, it)).collect::<Found<_>>()?;
        let (mut inner, mut branches) =
            (Scope { graph, facts: Vec::new(), features, offset: None }, Vec::new());
        for branch in all {
            self.spend(branch.graph.value_count())?;
            (inner.graph, inner.facts) = (&branch.graph, facts(&branch.graph, &sources));
            branches.push(self.margin(&inner, branch.results[result])?);
        }
        let input = |&value: &Val| match graph.input(value) {
            Some(position) => Ok(Given::Input(position)),
            None if graph.type_of(value) == Type::Text => {
                Err(Obstacle::Other("it chooses among models that read computed text"))
            }
            None => Ok(Given::Slot(slot(value))),
        };
        let is_read = branches.iter().any(|branch| !branch.wanted.is_empty());
        let inputs = given.iter().filter(|_| is_read).map(input).collect::<Found<_>>()?;
        Ok(Part::Switch { value, choice: slot(operands[0]), inputs, branches })
    }

    /// The features that a value is credited to. What only fills a column's gaps gets no credit.
    fn features(&mut self, scope: &Scope<'_>, value: Val) -> Found<Vec<usize>> {
        let (mut pending, mut met, mut all) = (vec![value], HashSet::default(), BTreeSet::new());
        while let Some(value) = pending.pop() {
            let node = scope.graph.node_of(value);
            match (scope.facts[value.index()].source, &node.op) {
                (Source::Column(feature), _) => _ = all.insert(feature),
                _ if !met.insert(value) => {}
                (_, Op::Input(position)) => all.extend(&scope.features[*position]),
                _ if fills_gaps(node) => pending.push(node.operands[0]),
                _ => {
                    self.spend(node.operands.len())?;
                    pending.extend(&node.operands);
                }
            }
        }
        Ok(all.into_iter().collect())
    }

    fn obstacle(&mut self, scope: &Scope<'_>, value: Val) -> Obstacle {
        let kernel = match scope.graph.node_of(value).op {
            Op::Call(kernel, _) => kernel,
            _ => return Obstacle::Other("its offset is not simply added to its margin"),
        };
        match kernel {
            _ if !scope.facts[value.index()].follows_model => {
                self.features(scope, value).map_or_else(|it| it, Obstacle::Joint)
            }
            _ if [&INDICATOR, &LESS, &ARGMAX].contains(&kernel) => Obstacle::Votes,
            _ if [&SORT, &WEIGHTED_MEDIAN].contains(&kernel) => Obstacle::Median,
            _ => Obstacle::Bent(kernel.name),
        }
    }
}

/// Whether a value is measured from a mean of its own.
fn is_column(fact: Fact) -> bool {
    match fact.source {
        Source::Column(_) => true,
        Source::Columns => fact.mean.is_some() && !fact.is_model,
        Source::Nothing | Source::Estimator => false,
    }
}
