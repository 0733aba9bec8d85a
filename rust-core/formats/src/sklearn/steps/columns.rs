//! Steps that route columns through other steps.

use foldhash::HashMap;
use scoredata_model::NumberType;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;

use crate::pickle::{Object, Scalar};
use crate::sklearn::containers::{named_steps, place};
use crate::sklearn::frame::{COLUMN_NUMBERS, Frame, Input, Reader, absent_column};
use crate::sklearn::table::column_names;
use crate::sklearn::typing::Product;

/// Whether a pipeline's step does nothing to the rows that it predicts, as a sampler does.
pub fn is_idle(step: Object<'_>) -> bool {
    const SAMPLERS: [&str; 3] =
        ["imblearn.over_sampling", "imblearn.under_sampling", "imblearn.combine"];
    let is_sampler = step.class().is_some_and(|class| {
        SAMPLERS.iter().any(|module| class.module.starts_with(module))
            || class.parts() == ("imblearn", "FunctionSampler")
    });
    step.is_none() || step.as_text() == Some("passthrough") || is_sampler
}

impl<'a> Reader<'a> {
    /// What steps make of their input, one after the other; `None` if all are idle.
    pub fn chain(
        &mut self,
        steps: &[(String, Object<'a>)],
        input: Input<'_, 'a>,
    ) -> Result<Option<Frame<'a>>> {
        let mut frame = input.cloned();
        for (place, step) in steps.iter().filter(|(_, step)| !is_idle(*step)) {
            frame = Some(self.transform(*step, frame.as_ref()).map_err(|error| error.at(place))?);
        }
        Ok(frame)
    }
}

pub fn pipeline<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    match it.chain(&named_steps(step.attribute("steps")?)?, input)? {
        Some(frame) => Ok(frame),
        None => it.given_to(step, input),
    }
}

pub fn by_column<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let frame = it.given_to(step, input)?;
    let names = column_names(step).map(Object::scalars).transpose()?;
    let text = |(position, name)| {
        if let Scalar::Text(name) = name { Some((name, position)) } else { None }
    };
    let places = names.into_iter().flatten().enumerate().filter_map(text).collect();
    let mut parts = Vec::new();
    for entry in step.attribute("transformers_")?.items()? {
        let [name, inner, columns] = entry.tuple()?;
        let name = name.text()?;
        let resolved =
            step.optional("_transformer_to_input_indices").and_then(|it| it.optional(name));
        let positions = positions(resolved.unwrap_or(columns), &places, frame.columns.len());
        let part = positions.and_then(|positions| {
            if positions.is_empty() || inner.as_text() == Some("drop") {
                return Ok(Frame::default());
            }
            branch(it, step, (name, inner), Some(&frame.pick(positions)?))
        });
        parts.push(part.map_err(|error| error.at(place(name)))?);
    }
    // NumPy makes an array of objects of a table that has truths beside numbers.
    let is_mixed = |part: &Frame<'a>| {
        let truths = part.columns.iter().filter(|it| it.number_type == NumberType::Bool).count();
        !part.is_array && (1..part.columns.len()).contains(&truths)
    };
    let is_sparse = step.attribute("sparse_output_")?.boolean()?;
    let objects = (!is_sparse && parts.iter().any(is_mixed)).then_some(NumberType::Object);
    let joined = Frame::joined(parts, is_sparse);
    Ok(Frame { empty_type: objects.or(joined.empty_type), ..joined }.returned_by(step))
}

pub fn union<'a>(it: &mut Reader<'a>, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
    let entries = step.attribute("transformer_list")?.items()?.into_iter().map(Object::tuple);
    let mut entries: Vec<[Object<'a>; 2]> = entries.collect::<Result<_>>()?;
    entries.retain(|[_, inner]| !inner.is_none() && inner.as_text() != Some("drop"));
    entries.iter().try_for_each(|&[_, inner]| it.take_named(inner, input))?;
    let mut parts = Vec::new();
    for [name, inner] in entries {
        let name = name.text()?;
        parts.push(branch(it, step, (name, inner), input).map_err(|error| error.at(place(name)))?);
    }
    let is_sparse = parts.iter().any(|part| part.is_sparse);
    Ok(Frame::joined(parts, is_sparse).returned_by(step))
}

/// What one of several steps side by side gives, times its weight.
fn branch<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    (name, step): (&str, Object<'a>),
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let mut frame =
        if is_idle(step) { it.given_to(step, input)? } else { it.transform(step, input)? };
    it.graph.spend(COLUMN_NUMBERS * frame.columns.len())?;
    let own = prefix(outer, name);
    for run in frame.columns.chunk_by_mut(|a, b| a.prefix == b.prefix) {
        let prefix = it.name(format!("{own}{}", run[0].prefix))?;
        run.iter_mut().for_each(|column| column.prefix = prefix.clone());
    }
    if let Some(weight) = outer.optional("transformer_weights").and_then(|it| it.optional(name)) {
        for column in &mut frame.columns {
            if !column.has_met {
                it.note_integers(column);
                it.note_product(column, Product::Weight);
            }
            if weight.scalar()?.integer().is_none() || column.number_type == NumberType::Bool {
                column.number_type = column.number_type.floating();
            }
            let weight = column.number_type.floating().round(weight.number()?);
            *column = it.computed(column, [Unary::times(weight)])?;
        }
    }
    Ok(frame)
}

/// What `get_feature_names_out` puts before the names of the columns of one of several steps.
fn prefix(outer: Object<'_>, name: &str) -> String {
    let setting = outer.optional("verbose_feature_names_out");
    if setting.is_some_and(|it| matches!(it.as_scalar(), Some(Scalar::Bool(false)))) {
        return String::new();
    }
    let pattern =
        setting.and_then(Object::as_text).and_then(|it| it.strip_suffix("{feature_name}"));
    pattern.unwrap_or("{transformer_name}__").replacen("{transformer_name}", name, 1)
}

/// The columns that names, positions, a mask or a slice choose among `count`.
fn positions(
    chosen: Object<'_>,
    places: &HashMap<&str, usize>,
    count: usize,
) -> Result<Vec<usize>> {
    let one = |value: Scalar<'_>| match (value, value.integer()) {
        (Scalar::Text(name), _) => places.get(name).copied(),
        (_, Some(position @ ..0)) => count.checked_sub(position.unsigned_abs() as usize),
        (_, position) => position.map(|position| position as usize),
    };
    if chosen.class().is_some_and(|class| class.parts() == ("builtins", "slice")) {
        let ends =
            chosen.arguments()?.into_iter().map(Object::scalar).collect::<Result<Vec<_>>>()?;
        let (start, end) = match ends[..] {
            [start, end, Scalar::None | Scalar::Int(1)] => (start, end),
            _ => return Err(Error::unsupported("a slice of columns with a step", "list them")),
        };
        let bound = |end, open| {
            if end == Scalar::None { Ok(open) } else { one(end).ok_or_else(absent_column) }
        };
        // A slice of names includes its last one.
        let end = bound(end, count)? + usize::from(matches!(end, Scalar::Text(_)));
        return Ok((bound(start, 0)?..end.min(count)).collect());
    }
    let values =
        chosen.optional("data").filter(|_| !chosen.is_sequence()).unwrap_or(chosen).scalars()?;
    if let [Scalar::Bool(_), ..] = values[..] {
        return Ok((0..values.len()).filter(|&it| values[it] == Scalar::Bool(true)).collect());
    }
    values.into_iter().map(|value| one(value).ok_or_else(absent_column)).collect()
}
