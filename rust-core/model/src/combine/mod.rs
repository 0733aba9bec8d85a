//! Combines several models into one, by averaging them or by choosing one for each value of a
//! column.

mod inputs;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub use self::inputs::{Member, places};
use crate::build::Builder;
use crate::error::{Error, Result, quote};
use crate::graph::{Check, Gap, Op, Val};
use crate::kernels::Unary;
use crate::lane::NULL;
use crate::limits;
use crate::model::{Model, Origin};
use crate::output::{Output, Scale, Task, Threshold, Unit};
use crate::prepared::{Prepared, join_prepared};
use crate::schema::{Feature, FeatureKind, Schema};

const NO_SEGMENT: &str = "the file has no model for it";
const OTHER_CLASSES: &str = "its models differ in their classes, and so have no margins in common";

/// The mean of the members' values or probabilities. There must be at least one member.
///
/// Its margin is the mean of theirs if those are in one unit, and otherwise the mean itself.
pub fn mean(members: Vec<Member>) -> Result<Model> {
    let members = members.into_iter().map(Member::prepared).collect::<Result<Vec<_>>>()?;
    let (places, shapes) = (places(&members)?, shapes(&members)?);
    let schema = inputs::schema(&members, &places, true)?;
    let (shared, mut all, mut prepared) = (schema.features.clone(), Vec::new(), Vec::new());
    let mut g = Builder::new(origin(&members, "mean"), schema)?;
    for (member, places) in members.into_iter().zip(&places) {
        let title = member.title("the model");
        let mut outputs = inputs::add(&mut g, &shared, (member.model, places), &title)?;
        prepared.push((member.name, std::mem::take(&mut outputs[0].prepared)));
        all.push(aligned(&mut g, outputs, &shapes)?);
    }
    let mut outputs = Vec::new();
    for (position, shape) in shapes.into_iter().enumerate() {
        let mut means = |of: fn(&Output) -> &[Val]| {
            let mean = |at: usize| {
                let total = g.linear(all.iter().map(|own| (of(&own[position])[at], 1.0)), -0.0)?;
                g.div(total, all.len() as f64)
            };
            (0..shape.labels.len().max(1)).map(mean).collect::<Result<Vec<_>>>()
        };
        let has_unit =
            shape.lacks_margins.is_none() && all.iter().all(|it| it[position].unit == shape.unit);
        let values = means(|it| &it.values)?;
        let margins = if has_unit { means(|it| &it.margins)? } else { values.clone() };
        let (output, unit) =
            (g.output(shape.labels, values)?, if has_unit { shape.unit } else { Unit::Own });
        let mut output = Output { name: shape.name, task: shape.task, margins, unit, ..output };
        output.lacks_probabilities = shape.lacks_probabilities;
        let threshold = shape.threshold.filter(|it| has_unit || it.scale != Scale::Margin);
        threshold.iter().try_for_each(|&it| g.cut(&mut output, it))?;
        outputs.push(output);
    }
    outputs[0].prepared = join_prepared(prepared);
    g.finish(outputs)
}

/// The model that gives each row the answer of the member whose name is the row's value in `column`.
/// There must be at least one member. If their names `are_typed`, they were numbers or booleans.
pub fn segments(column: &str, members: Vec<Member>, are_typed: bool) -> Result<Model> {
    let members = members.into_iter().map(Member::prepared).collect::<Result<Vec<_>>>()?;
    let (places, shapes) = (places(&members)?, shapes(&members)?);
    let names = FeatureKind::Levels(members.iter().map(|it| it.name.clone()).collect());
    let segment = Feature {
        has_typed_levels: are_typed,
        refuses_null: Some(NO_SEGMENT),
        ..Feature::new(column, names)
    };
    let schema = Schema { segment: Some(segment), ..inputs::schema(&members, &places, false)? };
    let mut g = Builder::new(origin(&members, "segments"), schema)?;
    let mut operands = g.inputs().to_vec();
    operands.rotate_right(1);
    let (types, mut branches) = (g.graph.types_of(&operands[1..]), Vec::new());
    let (mut size, columns) = (g.graph.size(), prepared_names(&members));
    for (member, places) in members.into_iter().zip(&places) {
        let (title, mut branch) =
            (member.title("the model of the segment"), Builder::over(&types)?);
        let outputs =
            inputs::add(&mut branch, &g.schema().features, (member.model, places), &title)?;
        let mut outputs = aligned(&mut branch, outputs, &shapes)?;
        outputs[0].prepared = padded(&mut branch, &outputs[0].prepared, &columns)?;
        let results = outputs.iter_mut().flat_map(Output::all_mut).map(|it| *it).collect();
        size.add(branch.graph.size())?;
        branches.push(branch.into_subgraph(results));
    }
    // A value that the options let through as missing has no model either.
    g.require(operands[0], Check::new(Check::ANY, Gap::Dropped, "segment"))?;
    let mut results = g.push(Op::Switch(Arc::new(branches)), &operands)?.into_iter();
    let mut columns = columns.into_iter();
    let filled = |shape: Output| {
        let count = shape.labels.len().max(1);
        let margins =
            results.by_ref().take(if shape.lacks_margins.is_some() { 0 } else { count }).collect();
        let values = results.by_ref().take(count).collect();
        let class = shape.task.is_classification().then(|| results.next()).flatten();
        let prepared = columns.by_ref().zip(results.by_ref()).collect();
        Output { margins, values, class, prepared, ..shape }
    };
    g.finish(shapes.into_iter().map(filled).collect())
}

/// The names of the members' prepared columns, each once.
fn prepared_names(members: &[Member]) -> Vec<String> {
    let (all, mut met) =
        (members.iter().flat_map(|it| &it.model.output().prepared), HashSet::default());
    all.map(|it| &it.0).filter(|&it| met.insert(it)).cloned().collect()
}

/// A member's prepared columns under all these names. One that it lacks is NULL.
fn padded(g: &mut Builder, own: &Prepared, names: &[String]) -> Result<Prepared> {
    let own: HashMap<_, _> = own.iter().map(|(name, value)| (name, *value)).collect();
    g.spend(names.len())?;
    let column = |name: &String| {
        Ok((String::new(), own.get(name).map_or_else(|| g.constant(NULL), |&it| Ok(it))?))
    };
    names.iter().map(column).collect()
}

fn origin(members: &[Member], algorithm: &str) -> Origin {
    let origins = || members.iter().map(|member| member.model.origin());
    let common = |of: fn(&Origin) -> Option<&String>| {
        let first = of(members[0].model.origin())?;
        origins().all(|it| of(it) == Some(first)).then(|| first.clone())
    };
    let algorithm = match common(|it| Some(&it.algorithm)) {
        Some(own) => format!("{algorithm} of {own}"),
        None => algorithm.into(),
    };
    let (objective, version) =
        (common(|it| it.objective.as_ref()), common(|it| it.version.as_ref()));
    Origin { format: members[0].model.origin().format, algorithm, objective, version }
}

/// What the members predict together, as outputs without values.
fn shapes(members: &[Member]) -> Result<Vec<Output>> {
    let kind = |it: &Output| if it.task == Task::Multiclass { Task::Binary } else { it.task };
    let first = &members[0];
    let kinds = |member: &Member| Vec::from_iter(member.model.outputs().iter().map(kind));
    if let Some(other) = members.iter().find(|member| kinds(member) != kinds(first)) {
        let (first, other) = (quote(&first.name), quote(&other.name));
        let what = format_args!(
            "a file of models that predict different things, as {first} and {other} do,"
        );
        return Err(Error::unsupported(what, "save each kind in a file of its own"));
    }
    let shape = |(position, first): (usize, &Output)| {
        let all = || members.iter().map(|member| &member.model.outputs()[position]);
        let labels = all_labels(&Vec::from_iter(all().map(|it| &it.labels[..])))?;
        let has_all = all().all(|it| it.labels.len() == labels.len());
        let thresholds: Vec<_> = all().map(|it| threshold_among(it, &labels)).collect();
        let are_alike = thresholds.iter().all(|it| *it == thresholds[0]);
        Ok(Output {
            name: first.name.clone(),
            task: if labels.len() > 2 { Task::Multiclass } else { first.task },
            lacks_margins: all()
                .find_map(|it| it.lacks_margins)
                .or((!has_all).then_some(OTHER_CLASSES)),
            unit: if all().all(|it| it.unit == first.unit) { first.unit } else { Unit::Own },
            lacks_probabilities: all().any(|it| it.lacks_probabilities),
            threshold: thresholds[0].filter(|_| are_alike && has_all),
            segment_thresholds: if are_alike && has_all { Vec::new() } else { thresholds },
            labels,
            ..Output::default()
        })
    };
    first.model.outputs().iter().enumerate().map(shape).collect()
}

/// A member's threshold, with its class's position among the `labels` of all members.
fn threshold_among(own: &Output, labels: &[String]) -> Option<Threshold> {
    let (threshold, key) = (own.threshold?, |label| Feature::level_key(label, true));
    let name = key(own.labels.get(threshold.class)?);
    Some(Threshold { class: labels.iter().position(|it| key(it) == name)?, ..threshold })
}

/// The classes of all members: in the order of one that has them all, or else sorted.
fn all_labels(lists: &[&[String]]) -> Result<Vec<String>> {
    let key = |label| Feature::level_key(label, true);
    let mut met = HashSet::default();
    let mut all: Vec<&String> =
        lists.iter().copied().flatten().filter(|it| met.insert(key(it))).collect();
    limits::CLASSES.check(all.len())?;
    if let Some(whole) = lists.iter().find(|list| list.len() >= all.len()) {
        return Ok(whole.to_vec());
    }
    let first: HashSet<_> = lists[0].iter().map(|it| key(it)).collect();
    if let Some(other) = lists.iter().find(|list| list.iter().all(|it| !first.contains(&key(it)))) {
        let (first, other) = (quote(&lists[0][0]), quote(&other[0]));
        let what =
            format_args!("a file of models with no class in common, such as {first} and {other},");
        return Err(Error::unsupported(what, "fit them on the same labels"));
    }
    let number = |label: &str| label.parse().unwrap_or(f64::INFINITY);
    all.sort_by(|a, b| number(a).total_cmp(&number(b)).then(a.cmp(b)));
    Ok(all.into_iter().cloned().collect())
}

/// A member's outputs with the classes of `shapes`. One that it lacks has the probability 0.
fn aligned(g: &mut Builder, outputs: Vec<Output>, shapes: &[Output]) -> Result<Vec<Output>> {
    let align = |(mut own, shape): (Output, &Output)| {
        g.complete_margins(&mut own)?;
        own.calibrated.clear();
        own.margins.retain(|_| shape.lacks_margins.is_none());
        if own.labels == shape.labels {
            return Ok(own);
        }
        let key = |label| Feature::level_key(label, true);
        let known: HashMap<_, _> = shape.labels.iter().map(|it| key(it)).zip(0_u32..).collect();
        let places: Option<Vec<u32>> =
            own.labels.iter().map(|it| known.get(&key(it)).copied()).collect();
        let (places, zero) = (places.ok_or_else(Output::misfit)?, g.constant(0.0)?);
        for values in [&mut own.margins, &mut own.values].into_iter().filter(|it| !it.is_empty()) {
            let mut all = vec![zero; shape.labels.len()];
            values.iter().zip(&places).for_each(|(&value, &place)| all[place as usize] = value);
            *values = all;
        }
        let table = Unary::take(places.into_iter().map(f64::from).collect(), NULL, NULL);
        own.class = own.class.map(|class| g.apply(class, table)).transpose()?;
        Ok(own)
    };
    outputs.into_iter().zip(shapes).map(align).collect()
}
