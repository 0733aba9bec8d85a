//! The columns that a model's final estimator is fed.

use foldhash::{HashMap, HashSet};

use crate::graph::{Graph, Node, Op, Val};
use crate::kernels::{INDICATOR, TAKE};
use crate::model::Model;
use crate::schema::{FeatureKind, Schema};

/// A column is tried on each level, to find its name, only if its category has no more than these.
const MOST_TRIED_LEVELS: usize = 1000;

/// Some prepared columns, each with its name.
pub type Prepared = Vec<(String, Val)>;

/// The columns of several estimators, each once. If they give one name to different values, each
/// name starts with its estimator's.
pub fn join_prepared(members: Vec<(String, Prepared)>) -> Prepared {
    let members: Vec<_> = members.into_iter().map(|(name, own)| (name, distinct(own))).collect();
    let mut known = HashMap::default();
    let mut all = members.iter().flat_map(|member| &member.1);
    let agree = all.all(|(name, value)| *known.entry(name).or_insert(value) == value);
    let mut met = HashSet::default();
    let columns = members.iter().flat_map(|(member, own)| {
        let named = move |name: &str| if agree { name.into() } else { format!("{member}__{name}") };
        own.iter().map(move |(name, value)| (named(name), *value))
    });
    columns.filter(|it| met.insert(it.0.clone())).collect()
}

/// Gives each name that is empty or repeated its column's position, so that all can be keys.
fn distinct(mut columns: Prepared) -> Prepared {
    let mut counts = HashMap::<String, usize>::default();
    columns.iter().for_each(|it| *counts.entry(it.0.clone()).or_default() += 1);
    for (position, (name, _)) in columns.iter_mut().enumerate() {
        if name.is_empty() {
            *name = format!("x{position}");
        } else if counts[&*name] > 1 {
            *name = format!("{name}#{position}");
        }
    }
    columns
}

impl Model {
    /// The model with its prepared columns, or without them, so that they cost nothing. Where the
    /// reader has named none, they are what the first forests and weighted sums read.
    pub fn with_prepared(mut self, keeps: bool) -> Self {
        let own = std::mem::take(&mut self.outputs[0].prepared);
        self.outputs[0].prepared = match keeps {
            false => Vec::new(),
            true if own.is_empty() => distinct(self.first_layer()),
            true => own,
        };
        self
    }

    /// Renames the prepared columns, if there is a name for each.
    pub fn name_prepared(&mut self, names: &[String]) {
        let own = &mut self.outputs[0].prepared;
        if own.len() == names.len() {
            *own = distinct(names.iter().cloned().zip(own.iter().map(|it| it.1)).collect());
        }
    }

    /// Notes the training means of the prepared columns and the features that have these names.
    pub fn note_means(&mut self, prepared: &[(String, f64)], features: &[(String, f64)]) {
        let own = self.outputs[0].prepared.iter().map(|it| (&*it.0, it.1)).collect();
        let inputs = self.schema.input_names().zip(self.graph.inputs.iter().copied()).collect();
        let places: [HashMap<&str, Val>; 2] = [own, inputs];
        for (means, places) in [prepared, features].into_iter().zip(places) {
            for (name, mean) in means {
                places.get(&**name).into_iter().for_each(|&it| self.graph.note_mean(it, *mean));
            }
        }
    }

    fn first_layer(&self) -> Prepared {
        let graph = &self.graph;
        let roots: Vec<Val> = self.outputs.iter().flat_map(|it| &it.values).copied().collect();
        let marks = graph.needs(&roots, &|_| false);
        let (mut sources, mut columns) = (Vec::<Source>::new(), Vec::new());
        for node in &graph.nodes {
            let operands = node.operands.iter().map(|it| sources[it.index()]);
            let mut source = operands.fold(Source::Nothing, Source::with);
            match node.op {
                Op::Input(position) => source = Source::Column(position),
                Op::Linear(_) if source != Source::Columns => {}
                Op::Linear(_) | Op::Forest(_) | Op::Switch(_) if source != Source::Estimator => {
                    columns.extend(fed(graph, node).filter(|_| node.is_needed(&marks, &|_| false)));
                    source = Source::Estimator;
                }
                _ => {}
            }
            sources.extend(node.results().map(|_| source));
        }
        if columns.is_empty() {
            columns.clone_from(&graph.inputs);
        }
        let mut met = HashSet::default();
        let name = |value: Val| match sources[value.index()] {
            _ if !graph.type_of(value).is_number() || !met.insert(value) => None,
            Source::Column(input) => Some((column_name(graph, &self.schema, input, value)?, value)),
            Source::Columns => Some((String::new(), value)),
            _ => None,
        };
        columns.into_iter().filter_map(name).collect()
    }
}

/// What a value is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Constants alone.
    Nothing,
    /// The raw column at this position, and no other.
    Column(usize),
    /// Several raw columns.
    Columns,
    /// The result of an estimator, such as a forest.
    Estimator,
}

impl Source {
    /// The source of what is computed from both.
    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, it) | (it, Self::Nothing) => it,
            (Self::Estimator, _) | (_, Self::Estimator) => Self::Estimator,
            _ if self == other => self,
            _ => Self::Columns,
        }
    }
}

/// An estimator's operands. A table that a sum takes unweighted holds the coefficients of a
/// category, so that is what it is fed.
fn fed<'a>(graph: &'a Graph, node: &'a Node) -> impl Iterator<Item = Val> + 'a {
    node.operands.iter().enumerate().map(move |(at, &value)| {
        let source = graph.node_of(value);
        match (&node.op, &source.op) {
            (Op::Linear(it), Op::Call(kernel, _)) if *kernel == &TAKE && it.weights[at] == 1.0 => {
                source.operands[0]
            }
            _ => value,
        }
    })
}

/// The name of a value that is made of one feature, unless its numbers mean nothing to the user.
fn column_name(graph: &Graph, schema: &Schema, input: usize, whole: Val) -> Option<String> {
    let feature = schema.features.get(input)?;
    let levels = match &feature.kind {
        FeatureKind::Unused | FeatureKind::Hashed { .. } => return None,
        FeatureKind::Levels(levels) => &levels[..],
        _ => &[],
    };
    let mut value = whole;
    loop {
        let node = graph.node_of(value);
        if let (Op::Call(kernel, _), &[code, level, ..]) = (&node.op, &*node.operands)
            && *kernel == &INDICATOR
            && graph.input(code).is_some()
            && let Some(level) = graph.constant(level).and_then(|it| levels.get(it as usize))
        {
            return Some(format!("{}_{level}", feature.name));
        }
        let Some(earlier) = graph.link(value) else { break };
        value = earlier;
    }
    // Other readers make a level's indicator from a table.
    let curve =
        graph.curve(whole).filter(|it| !it.is_identity() && levels.len() <= MOST_TRIED_LEVELS);
    let heights =
        curve.iter().flat_map(|curve| (0..levels.len()).map(|code| curve.of(code as f64)));
    Some(match Vec::from_iter(heights.zip(levels).filter(|it| it.0 != 0.0))[..] {
        [(1.0, level)] => format!("{}_{level}", feature.name),
        _ => feature.name.clone(),
    })
}
