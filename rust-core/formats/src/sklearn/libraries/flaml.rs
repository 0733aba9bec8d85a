//! FLAML's `AutoML`: its own preparation of a table, and then the best learner.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{NULL, NumberType};

use super::lookup::{Found, Lookup, Takes};
use super::named::{Named, names, names_in};
use crate::pickle::{Object, Scalar};
use crate::sklearn::estimators::labels;
use crate::sklearn::frame::{Column, Frame, Input, Reader, flag};
use crate::sklearn::level::Level;
use crate::sklearn::member::Predicted;

/// The learners that take pandas' categories, and those that are given their codes.
const BY_LEVEL: [&str; 2] = ["LGBMEstimator", "CatBoostEstimator"];
const BY_CODE: &str = "XGBoostSklearnEstimator XGBoostLimitDepthEstimator RandomForestEstimator \
    ExtraTreesEstimator LRL1Classifier LRL2Classifier SGDEstimator ElasticNetEstimator \
    LassoLarsEstimator HistGradientBoostingEstimator";
/// The level of a gap, and of an unknown one.
const GAP: Scalar<'static> = Scalar::Text("__NAN__");
const FIELDS: &str = "year month day hour minute second dayofweek dayofyear quarter";

pub fn knows(name: &str) -> bool {
    BY_CODE.split(' ').chain(BY_LEVEL).any(|it| it == name)
}

pub fn automl<'a>(
    it: &mut Reader<'a>,
    automl: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let part = |name| automl.optional(name).filter(|it| it.class().is_some());
    let transformer = part("_transformer").filter(|it| it.has("_cat_columns"));
    let frame = transformer.map(|transformer| prepare(it, transformer, input)).transpose()?;
    let best = automl.attribute("_trained_estimator")?;
    // In both cases a learner numbers the categories that a batch happens to hold.
    if flag(automl, "_skip_transform", false)? && !BY_LEVEL.contains(&best.class_name()) {
        let what = "an AutoML with skip_transform, unless its learner is LightGBM or CatBoost,";
        return Err(Error::unsupported(what, "save its model.estimator alone"));
    }
    let has_categories = transformer.map(|it| names_in(it, "_cat_columns")).transpose()?;
    if flag(best, "passthrough", false)? && has_categories.is_some_and(|it| !it.is_empty()) {
        let what = "an ensemble that passes categories through to its final estimator";
        return Err(Error::unsupported(what, "fit it with passthrough=False"));
    }
    let mut predicted = it.predict(best, frame.as_ref().or(input))?;
    if let (Some(encoder), [output]) = (part("_label_transformer"), &mut predicted.outputs[..]) {
        let names = labels(encoder.attribute("classes_")?)?;
        if names.len() != output.labels.len() {
            return Err(encoder.is_not("the encoder of a classifier's classes"));
        }
        output.labels = names;
    }
    Ok(predicted)
}

/// The categories, and then the numbers with their gaps filled.
fn prepare<'a>(it: &mut Reader<'a>, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
    let task = step.attribute("_task")?;
    let task = task.optional("name").unwrap_or(task);
    if !["classification", "binary", "multiclass", "regression", "rank"].contains(&task.text()?) {
        let what = format_args!("FLAML's task {}", task.describe());
        return Err(Error::unsupported(what, "only classification and regression are scored"));
    }
    let (texts, numbers) =
        (names(step.attribute("_cat_columns")?)?, names_in(step, "_num_columns")?);
    let times = names_in(step, "_datetime_columns")?;
    let is_time: foldhash::HashSet<&str> = times.iter().map(String::as_str).collect();
    let part_of = |name: &str| {
        let (field, time) = name.split_once('_')?;
        let field = FIELDS.split(' ').find(|it| *it == field)?;
        is_time.get(time).map(|time| (*time, field))
    };
    let raw = texts.iter().chain(numbers.iter().filter(|it| part_of(it).is_none()));
    let table = Named::new(match input {
        Some(frame) => frame.columns.clone(),
        None => it.take(raw.cloned().collect(), false)?.columns,
    });
    let absent = |_| {
        Error::unsupported("an AutoML after steps that rename its columns", "give it the raw table")
    };
    it.has_steps = true;
    let mut made = Vec::new();
    let lists = match step.optional("_ordinal_encoder") {
        Some(encoder) => encoder.attribute("categories_")?.items()?,
        None => Vec::new(),
    };
    for (position, name) in texts.iter().enumerate() {
        let mut column = table.get(name).map_err(absent)?;
        match lists.get(position) {
            Some(list) => column = pinned(it, &column, list.cells()?)?,
            None => column.fills.push((Scalar::None, GAP)),
        }
        made.push(column);
    }
    let mut columns = Vec::new();
    for name in &numbers {
        let (source, field) = part_of(name).unwrap_or((name, "ordinal"));
        let column = table.get(source).map_err(absent)?;
        let column = if is_time.contains(source) { it.time_field(&column, field)? } else { column };
        columns.push(Column { name: name.as_str().into(), ..column });
    }
    if !columns.is_empty() {
        let frame = Frame { columns, ..Frame::default() };
        made.extend(it.transform(step.attribute("transformer")?, Some(&frame))?.columns);
    }
    Ok(Frame { columns: made, ..Frame::default() })
}

/// A column with the levels of training, in their order.
fn pinned<'a>(
    it: &mut Reader<'a>,
    column: &Column<'a>,
    mut keys: Vec<Scalar<'a>>,
) -> Result<Column<'a>> {
    let gap = keys.iter().position(|&key| key == GAP).unwrap_or(keys.len());
    keys.retain(|&key| key != GAP);
    let val = Lookup::new(it, column, &keys, Takes::ALL)?.val(it, |found| match found {
        Found::Key(at) => (at + usize::from(at >= gap)) as f64,
        _ => gap as f64,
    })?;
    keys.insert(gap.min(keys.len()), GAP);
    Ok(column.with_levels(val, keys.into_iter().map(Level::of).collect()))
}

/// One of FLAML's wrappers around a trainer's estimator.
pub fn learner<'a>(
    it: &mut Reader<'a>,
    learner: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let mut frame = input.cloned();
    let is_by_code = !BY_LEVEL.contains(&learner.class_name());
    for column in frame.iter_mut().flat_map(|it| &mut it.columns).filter(|_| is_by_code) {
        if let Some(levels) = &column.levels {
            let codes = Unary::take((0..levels.len()).map(|it| it as f64).collect(), NULL, -1.0);
            let width = if levels.len() < 127 {
                1
            } else if levels.len() < 32_767 {
                2
            } else {
                4
            };
            *column = column.coded(it.graph.apply(column.val, codes)?, NumberType::Int(width));
        } else if column.fills.iter().any(|it| it.1 == GAP) {
            return Err(Error::unsupported(
                "a FLAML learner whose codes for a category depend on the other rows of a batch",
                "fit it with FLAML 2.8 or later",
            ));
        }
    }
    if let Some(normalizer) = learner.optional("normalizer") {
        frame = Some(it.transform(normalizer, frame.as_ref())?);
    }
    it.predict(learner.attribute("_model")?, frame.as_ref())
}
