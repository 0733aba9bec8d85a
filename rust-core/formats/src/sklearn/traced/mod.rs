//! The traced steps of an exported pipeline, and the fitted objects that they call.
//!
//! The readers of fitted objects take text only from a raw column. So each text that one of them is
//! given becomes a feature of its own, which is computed from its source in the end.

mod manifest;
mod operations;

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::python::{AS_TIMESTAMP, SINCE_EPOCH};
use scoredata_model::kernels::{EQUAL, TO_F32, Unary};
use scoredata_model::{
    Builder, Feature, FeatureKind, Format, Model, NumberType, Origin, Output, Schema, Type, Val,
    limits,
};

use self::manifest::Node;
use super::frame::{Absent, Column, Frame, Hindsight, Input, Reader, absent_column, is_null};
use super::member::Members;
use super::typing::{Slack, Typing, named_type};
use crate::pickle::{Object, Scalar};

pub(crate) use self::manifest::Manifest;

/// What a column of a frame is charged, with its copies.
const COLUMN_NUMBERS: usize = 48;

/// What a node gives.
enum Made<'a> {
    /// A column whose name and type count only once a node `column` has stated them.
    Column(Column<'a>),
    /// A frame, which lies in [`Reader::traced`].
    Frame,
    Outputs(Vec<Output>),
}

struct Replay<'a> {
    it: Reader<'a>,
    parts: Vec<Object<'a>>,
    made: Vec<Made<'a>>,
    /// The text or time that each feature after the raw columns stands for.
    sources: HashMap<Val, Val>,
    /// The nodes whose zeros a sparse matrix stores.
    stored: HashSet<usize>,
    text_count: usize,
}

/// The model of an exported file.
pub fn read(manifest: &Manifest, parts: Object<'_>) -> Result<Model> {
    let algorithm = scoredata_model::error::shorten(&manifest.algorithm);
    let origin = Origin { format: Format::named("scoredata"), algorithm, ..Origin::default() };
    let mut graph = Builder::new(origin, Schema::default())?;
    for (name, of) in &manifest.columns {
        graph.add_feature(feature(name, of)?)?;
    }
    let members = Members::default().for_reading(true);
    let it = Reader::new(graph, Hindsight::default(), Typing::default(), members);
    let (made, sources, stored, text_count) = Default::default();
    let mut replay = Replay { it, parts: parts.items()?, made, sources, stored, text_count };
    for node in &manifest.nodes {
        let made = replay.add(node, manifest.columns.len())?;
        replay.made.push(made);
    }
    let Replay { mut it, mut made, sources, .. } = replay;
    let Some(Made::Outputs(mut outputs)) = made.pop() else {
        return Err(Error::malformed("it predicts nothing"));
    };
    outputs.iter_mut().take(1).for_each(|first| first.prepared = it.take_feeds());
    let source = |input| sources.get(it.twins.get(input).unwrap_or(input)).copied();
    let computed = it.graph.inputs()[manifest.columns.len()..].iter().map(source);
    let computed: Vec<Val> = computed.collect::<Option<_>>().ok_or_else(absent_column)?;
    it.graph.finish(outputs)?.with_features_computed(&computed)
}

/// The step that stands for the traced ones in a pickled pipeline. It gives a node's frame.
pub fn columns<'a>(it: &mut Reader<'a>, step: Object<'a>, _: Input<'_, 'a>) -> Result<Frame<'a>> {
    frame_at(it, step.attribute("node")?.size()?)
}

fn frame_at<'a>(it: &mut Reader<'a>, node: usize) -> Result<Frame<'a>> {
    let frame = it.traced.get(&node).ok_or_else(absent_column)?;
    it.graph.spend(COLUMN_NUMBERS * frame.columns.len())?;
    Ok(frame.clone())
}

fn feature(name: &str, of: &str) -> Result<Feature> {
    let kind = match of {
        "text" => FeatureKind::Text,
        "time" => FeatureKind::Time,
        "unused" => FeatureKind::Unused,
        _ => number_type(of).map(|_| FeatureKind::Numeric)?,
    };
    Ok(Feature { was_single: of == "float32", ..Feature::new(name, kind) })
}

fn number_type(name: &str) -> Result<NumberType> {
    let known = named_type(name).or((name == "object").then_some(NumberType::Object));
    known.ok_or_else(|| Error::malformed(format!("{} is no type of a column", quote(name))))
}

fn value<'a>(val: Val) -> Column<'a> {
    Column { is_open: false, is_pristine: false, ..Column::raw(val, "".into(), NumberType::DOUBLE) }
}

impl<'a> Replay<'a> {
    fn add(&mut self, node: &Node, raw_count: usize) -> Result<Made<'a>> {
        let numbers = node.numbers()?;
        let position =
            numbers.first().filter(|it| **it >= 0.0).map_or(usize::MAX, |&it| it as usize);
        let first = node.of.first().copied().unwrap_or(usize::MAX);
        let (g, misfit) = (&mut self.it.graph, || node.misfit());
        Ok(match (&*node.op, &node.texts[..], self.made.get(first)) {
            ("input", [], _) => {
                let &raw = g.inputs()[..raw_count].get(position).ok_or_else(misfit)?;
                let is_time = g.type_of(raw) == Type::Timestamp;
                let val = g.map(raw, is_time.then(|| SINCE_EPOCH.alone()))?;
                // A table may hold as DOUBLE what the pipeline had as float32.
                let is_single = g.schema().features[position].was_single;
                let val = g.map(val, is_single.then(|| TO_F32.alone()))?;
                Made::Column(Column { origin: raw, ..value(val) })
            }
            ("column", [name, of], Some(Made::Column(column))) => {
                let column = column.clone().named(self.it.name(name.clone())?);
                self.stored.extend(self.stored.contains(&first).then_some(self.made.len()));
                Made::Column(self.stated(column, of)?)
            }
            ("stored", [], Some(Made::Column(column))) => {
                self.stored.insert(self.made.len());
                Made::Column(column.clone())
            }
            (layout @ ("table" | "array" | "sparse"), [], _) => {
                let mut frame = frame(self.operands(node)?, layout);
                let stored =
                    frame.columns.iter_mut().zip(&node.of).filter(|it| self.stored.contains(it.1));
                stored.for_each(|(column, _)| column.absent = Absent::None);
                self.keep(frame)
            }
            (method @ ("transform" | "predict"), rules @ ([] | [_]), Some(Made::Frame)) => {
                let &part = self.parts.get(position).ok_or_else(misfit)?;
                let given = frame_at(&mut self.it, first)?;
                if method == "predict" {
                    return self.predict(part, &given, rules).map(Made::Outputs);
                }
                let frame = self.it.transform(part, Some(&given))?;
                self.keep(frame)
            }
            ("result", [], Some(Made::Frame)) => {
                let column = self.it.traced.get(&first).and_then(|it| it.columns.get(position));
                Made::Column(self.settled(column.ok_or_else(misfit)?.clone())?)
            }
            (
                role @ ("result" | "score" | "margin" | "class"),
                [],
                Some(Made::Outputs(outputs)),
            ) => {
                let mut all = outputs.iter().flat_map(|output| match role {
                    "result" => &output.values[..],
                    "score" => &output.values[output.values.len() - 1..],
                    "margin" => &output.margins[..],
                    _ => output.class.as_slice(),
                });
                Made::Column(value(*all.nth(position).ok_or_else(misfit)?))
            }
            ("regression", [], _) => {
                let values = self.numbers(node)?.into_iter().zip(0..);
                let named = |(val, at): (_, u32)| Output {
                    name: at.to_string(),
                    ..Output::regression(val)
                };
                Made::Outputs(values.map(named).collect())
            }
            ("classes", labels @ [_, _, ..], _) => {
                let mut values = self.numbers(node)?;
                let class = (values.len() > labels.len()).then(|| values.pop()).flatten();
                let g = &mut self.it.graph;
                let mut output = g.output(labels.to_vec(), values)?;
                if let Some(class) = class {
                    let last = labels.len() - 1;
                    output.set_class(g.map(class, [Unary::fill(0.0), Unary::to_code(last)])?);
                }
                Made::Outputs(vec![output])
            }
            _ => Made::Column(self.compute(node)?),
        })
    }

    /// The rule `scores_unseen` says that the estimator scores a level that it has not seen.
    fn predict(
        &mut self,
        part: Object<'a>,
        given: &Frame<'a>,
        rules: &[String],
    ) -> Result<Vec<Output>> {
        let before = self.it.graph.inputs().len();
        let it = &mut self.it;
        let outputs = it.predict(part, Some(given))?.outputs;
        let scores_unseen = rules == ["scores_unseen"];
        if !scores_unseen && !rules.is_empty() {
            return Err(Error::unsupported("a rule of an estimator", "upgrade scoredata"));
        }
        let added = it.graph.inputs()[before..].to_vec();
        for input in added {
            if let Some(&source) = it.twins.remove(&input).and_then(|it| self.sources.get(&it)) {
                self.sources.insert(input, source);
                it.graph
                    .feature_mut(input)
                    .into_iter()
                    .for_each(|it| it.takes_unseen |= scores_unseen);
            }
        }
        Ok(outputs)
    }

    fn keep(&mut self, frame: Frame<'a>) -> Made<'a> {
        self.it.traced.insert(self.made.len(), frame);
        Made::Frame
    }

    fn operands(&mut self, node: &Node) -> Result<Vec<Column<'a>>> {
        self.it.graph.spend(COLUMN_NUMBERS * node.of.len())?;
        let column = |&at: &usize| match self.made.get(at) {
            Some(Made::Column(column)) => Ok(column.clone()),
            _ => Err(node.misfit()),
        };
        node.of.iter().map(column).collect()
    }

    fn numbers(&mut self, node: &Node) -> Result<Vec<Val>> {
        let vals: Vec<Val> = self.operands(node)?.iter().map(|it| it.val).collect();
        let is_number =
            |val: &Val| self.it.graph.type_of(*val).is_number() && !self.sources.contains_key(val);
        if vals.iter().all(is_number) { Ok(vals) } else { Err(node.misfit()) }
    }

    /// A value that is computed from others, with a bound on how its last bits may differ.
    fn compute(&mut self, node: &Node) -> Result<Column<'a>> {
        let operands = self.operands(node)?;
        let (g, vals) = (&mut self.it.graph, Vec::from_iter(operands.iter().map(|it| it.val)));
        let val = operations::add(g, node, &vals)?;
        // The engine keeps such an operation's result for each text that it has met.
        let has_text = vals.iter().chain([&val]).any(|&it| g.type_of(it) == Type::Text);
        if has_text && !matches!(&*node.op, "case" | "text" | "coalesce" | "equal" | "is_missing") {
            self.text_count = limits::TRACED_TEXTS.check(self.text_count + 1)?;
        }
        let loose = operands.iter().find(|it| it.slack != Slack::default());
        let loose = if node.op == "coalesce" { operands.first() } else { loose };
        let (slack, kernel) =
            (loose.map(|it| it.slack).unwrap_or_default(), operations::plain(&node.op));
        let slack = match kernel {
            _ if g.type_of(val).is_whole() => Slack::default(),
            Some(kernel) if kernel.is_inexact => slack
                .inexact(node.texts.first().map_or(Ok(NumberType::DOUBLE), |it| number_type(it))?),
            _ => match &*node.op {
                "floor" | "trunc" | "rint" | "round" | "take" | "float16" => Slack::default(),
                _ => slack,
            },
        };
        let raw = |it: &&Column<'a>| self.it.graph.feature_position(it.origin).is_some();
        let origin = operands.iter().find(raw).map_or(val, |it| it.origin);
        Ok(Column { slack, origin, ..value(val) })
    }

    /// A column as a fitted object is given it.
    fn stated(&mut self, column: Column<'a>, of: &str) -> Result<Column<'a>> {
        let g = &mut self.it.graph;
        let source = match (of, g.type_of(column.val)) {
            ("text", Type::Text) => column.val,
            ("time", _) => g.call(&AS_TIMESTAMP, &[column.val])?,
            (_, held) if held.is_number() => {
                return Ok(Column { number_type: number_type(of)?, ..column });
            }
            _ => return Err(Error::malformed("a column is not of its stated type")),
        };
        let val = g.add_feature(Feature::new(&*column.name, FeatureKind::Unused))?;
        self.sources.insert(val, source);
        Ok(Column { name: column.name, number_type: NumberType::Object, ..value(val) })
    }

    /// A column that a fitted object gives, with the work that an imputer has left for later.
    fn settled(&mut self, column: Column<'a>) -> Result<Column<'a>> {
        let Some(&(mut val)) = self.sources.get(&column.val) else {
            return Ok(column.to(self.it.number(&column)?));
        };
        let g = &mut self.it.graph;
        for &fill in &column.fills {
            val = match fill {
                (marker, Scalar::Text(fill)) if is_null(marker) => g.coalesce(val, fill)?,
                (Scalar::Text(marker), Scalar::Text(fill)) => {
                    let is_marker = g.binary(&EQUAL, val, marker)?;
                    g.case(is_marker, fill, val)?
                }
                _ => return Err(Error::unsupported("a number among texts", "fill gaps with text")),
            };
        }
        let is_time = g.type_of(val) == Type::Timestamp;
        g.map(val, is_time.then(|| SINCE_EPOCH.alone())).map(value)
    }
}

fn frame<'a>(mut columns: Vec<Column<'a>>, layout: &str) -> Frame<'a> {
    let is_sparse = layout == "sparse";
    for column in &mut columns {
        column.absent = match column.absent {
            _ if !is_sparse => Absent::None,
            Absent::None => Absent::Zeros,
            absent => absent,
        };
    }
    Frame { columns, is_sparse, is_array: layout != "table", empty_type: None }
}
