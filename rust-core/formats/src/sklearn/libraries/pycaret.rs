//! PyCaret's pipeline, in which a wrapper gives each step some columns, and merges its result back.

use std::collections::BTreeMap;

use foldhash::HashSet;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

use super::named::{Named, by_name, names, names_in};
use crate::pickle::{Object, Scalar};
use crate::sklearn::containers::named_steps;
use crate::sklearn::estimators::labels;
use crate::sklearn::frame::{Column, Frame, Input, Reader, Transform, flag, unknown_setting, word};
use crate::sklearn::member::Predicted;
use crate::sklearn::parts::is_label_encoder;

/// The pattern of the letters that `CleanColumnNames` removes, and those letters.
const UNCLEAN: (&str, [char; 7]) = (r#"[\]\[\,\{\}\"\:]+"#, [']', '[', ',', '{', '}', '"', ':']);

pub fn reader(class: &str) -> Option<(Transform, &'static str)> {
    Some(match class {
        "TransformerWrapper" | "TransformerWrapperWithInverse" => (wrapper, "target_name_"),
        "CleanColumnNames" => (clean_names, ""),
        "RareCategoryGrouping" => (group_rare, "to_other_"),
        "RemoveMulticollinearity" => (drop_correlated, "drop_"),
        "ExtractDateTimeFeatures" => (date_fields, ""),
        _ => return None,
    })
}

/// The step inside one of PyCaret's wrappers, unless it leaves the features that are scored alone.
/// `None` for what is no such wrapper.
pub fn wrapped_step(step: Object<'_>) -> Option<Option<Object<'_>>> {
    step.class()
        .filter(|it| it.package() == "pycaret" && it.name.starts_with("TransformerWrapper"))?;
    let is_idle = flag(step, "_train_only", false) == Ok(true)
        || step.optional("_include").is_some_and(|it| it.items().is_ok_and(|it| it.is_empty()));
    Some(step.optional("transformer").filter(|&inner| !is_idle && !is_label_encoder(inner)))
}

pub fn pipeline<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let mut steps = named_steps(outer.attribute("steps")?)?;
    let (place, last) = steps.pop().ok_or_else(|| Error::malformed("its pipeline has no steps"))?;
    let mut columns = names(outer.attribute("_feature_names_in")?)?;
    let target = steps.iter().find_map(|it| it.1.optional("target_name_")?.as_text());
    columns.retain(|name| Some(&**name) != target);
    let frame = input.cloned().map_or_else(|| it.take(columns, false), Ok)?;
    let frame = it.chain(&steps, Some(&frame))?;
    let mut predicted = it.predict(last, frame.as_ref()).map_err(|error| error.at(place))?;
    let inner = steps.iter().filter_map(|it| it.1.optional("transformer"));
    for encoder in inner.filter(|&it| is_label_encoder(it)) {
        let names = labels(encoder.attribute("classes_")?)?;
        match &mut predicted.outputs[..] {
            [output] if output.labels.len() == names.len() => output.labels = names,
            _ => return Err(encoder.is_not("the encoder of the model's classes")),
        }
    }
    Ok(predicted)
}

/// The probabilities stay, and only the predicted class changes.
pub fn with_threshold<'a>(
    it: &mut Reader<'a>,
    outer: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let predicted = it.predict(outer.either("classifier_", "classifier")?, input)?;
    let (methods, mut output) = (predicted.methods, predicted.only()?);
    if let Some(threshold) = outer.optional("probability_threshold") {
        it.graph.set_threshold(&mut output, threshold.number()?)?;
    }
    Ok(Predicted::of(output, methods))
}

fn wrapper<'a>(it: &mut Reader<'a>, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
    let frame = it.given_to(step, input)?;
    let Some(inner) = wrapped_step(step).flatten() else { return Ok(frame) };
    let (table, included) = (Named::new(frame.columns.clone()), names_in(step, "_include")?);
    let find = |name: &String| {
        table.find(name).ok_or_else(|| {
            let what = format_args!("finding the column {} by its name", quote(name));
            Error::unsupported(what, "set it up without the step that makes this column")
        })
    };
    let columns = included.iter().map(find).collect::<Result<_>>()?;
    let made = it.transform(inner, Some(&Frame { columns, ..Frame::default() }))?;
    let made = Frame::dense(made.columns).columns;
    let is_whole = included.len() == frame.columns.len();
    let columns = if is_whole { made } else { merged(frame.columns, &included, made) };
    Ok(Frame { columns, ..Frame::default() })
}

/// A made column takes the place of the one with its name, or follows the first whose name starts its own.
fn merged<'a>(
    before: Vec<Column<'a>>,
    included: &[String],
    made: Vec<Column<'a>>,
) -> Vec<Column<'a>> {
    let included: HashSet<&str> = included.iter().map(String::as_str).collect();
    let old: HashSet<_> = before.iter().map(|it| it.name.clone()).collect();
    let mut left: BTreeMap<_, _> =
        made.into_iter().zip(0_usize..).map(|it| (it.0.name.clone(), it)).collect();
    let mut columns = Vec::new();
    let in_order = |mut all: Vec<(Column<'a>, usize)>| {
        all.sort_by_key(|it| it.1);
        all.into_iter().map(|it| it.0)
    };
    for column in before {
        let start = format!("{}_", column.name);
        let is_kept = !included.contains(&*column.name);
        columns.extend(left.remove(&column.name).map(|it| it.0).or(is_kept.then_some(column)));
        let later = left.range(std::rc::Rc::from(&*start)..).map(|it| it.0);
        let derived = later.take_while(|it| it.starts_with(&start)).filter(|it| !old.contains(*it));
        let derived: Vec<_> = derived.cloned().collect();
        columns.extend(in_order(derived.iter().filter_map(|name| left.remove(name)).collect()));
    }
    columns.extend(in_order(left.into_values().collect()));
    columns
}

fn clean_names<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    if word(step, "match") != UNCLEAN.0 {
        return Err(unknown_setting(step, "match"));
    }
    let mut frame = it.given_to(step, input)?;
    frame.columns.iter_mut().for_each(|it| it.name = it.name.replace(UNCLEAN.1, "").into());
    Ok(frame)
}

fn group_rare<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let mut table = Named::new(it.given_to(step, input)?.columns);
    let other = step.attribute("value")?.scalar()?;
    for (name, rare) in by_name(step.attribute("to_other_")?)? {
        let (mut column, rare) = (table.get(&name)?, rare.cells()?);
        limits::RARE_LEVELS.check(column.fills.len() + rare.len())?;
        column.fills.extend(rare.into_iter().map(|level: Scalar<'a>| (level, other)));
        table.set(it, &name, column)?;
    }
    Ok(table.finish())
}

fn drop_correlated<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let mut table = Named::new(it.given_to(step, input)?.columns);
    for name in HashSet::from_iter(names(step.attribute("drop_")?)?) {
        table.replace(&name, Vec::new())?;
    }
    Ok(table.finish())
}

/// Each field is put right after its column, so they come in reverse.
fn date_fields<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let (fields, mut columns) = (step.attribute("features")?.texts()?, Vec::new());
    for column in it.given_to(step, input)?.columns {
        for field in fields.iter().rev() {
            let name = it.name(format!("{}_{field}", column.name))?;
            columns.push(Column { name, ..it.time_field(&column, field)? });
        }
    }
    Ok(Frame { columns, ..Frame::default() })
}
