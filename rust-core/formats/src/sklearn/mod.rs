//! Turns the plain data of a pickled estimator, and of the steps before it, into a model.

mod bayes;
mod beside;
mod category;
mod clusters;
mod containers;
mod dummies;
mod estimators;
mod feeds;
mod frame;
mod group;
mod level;
mod libraries;
mod linear;
mod made_levels;
mod member;
mod network;
mod obstacles;
mod parts;
mod steps;
mod table;
mod traced;
mod typing;
mod wrappers;

use std::cell::RefCell;

use scoredata_model::error::{Error, Result};
use scoredata_model::{
    Builder, Check, FeatureKind, Gap, Minds, Model, Origin, Output, Schema, Val,
};

use self::frame::{Hindsight, Reader};
use self::member::Members;
use self::typing::Typing;
use super::pickle::Object;

pub(super) use self::group::{Grouping, Read};
pub(super) use self::traced::{Manifest, read as read_traced};
pub(super) use self::typing::{Declared, named_type};

const ADVICE: &str =
    "a pickle must hold fitted estimators of the classes that docs/pipelines.md lists";

/// A fitted step, with its place in a message.
pub(super) type Part<'a> = (String, Object<'a>);

/// The model in a file. `keys` name the parts that run, if it holds several.
pub(super) fn read(file: Object<'_>, keys: &[String], declared: &Declared) -> Result<Model> {
    let (parts, beside) = parts::choose(file, keys)?;
    beside.apply(read_parts(file, parts, declared)?)
}

/// The model that some parts of a file make, one after the other.
fn read_parts(file: Object<'_>, mut parts: Vec<Part<'_>>, declared: &Declared) -> Result<Model> {
    let labels = match parts[..] {
        [.., _, (_, last)] if parts::is_label_encoder(last) => {
            parts.pop();
            Some(estimators::labels(last.attribute("classes_")?)?)
        }
        _ => None,
    };
    let ((place, last), steps) = parts.split_last().ok_or_else(|| unknown(file))?;
    let with_others = |error| obstacles::with_others(error, &parts);
    let inner = Declared { precision: declared.precision, ..Declared::default() };
    let own = if steps.is_empty() { declared } else { &inner };
    let mut model = read_estimator(*last, own).map_err(|error| with_others(at(error, place)))?;
    labels.iter().try_for_each(|labels| model.set_labels(labels))?;
    prepared(steps, &[], model, declared).map_err(with_others)
}

fn read_estimator(estimator: Object<'_>, declared: &Declared) -> Result<Model> {
    let estimator = wrappers::unwrapped(estimator)?;
    if let Some(model) = estimators::read(estimator)? {
        return if member::minds_size(estimator) { with_singles(model) } else { Ok(model) };
    }
    let origin = estimators::origin(estimator);
    assemble(origin, declared, |it| Ok(it.predict(estimator, None)?.outputs))
}

/// Makes a row an error if a numeric feature is one that no float32 holds.
fn with_singles(model: Model) -> Result<Model> {
    let check = Check::new(Check::SINGLE, Gap::Taken, &*model.origin().algorithm);
    model.amended(|g, _| {
        let inputs = g.inputs().iter().zip(&g.schema().features);
        let numeric = inputs.filter(|(_, feature)| matches!(feature.kind, FeatureKind::Numeric));
        let numeric: Vec<Val> = numeric.map(|(&input, _)| input).collect();
        numeric.into_iter().try_for_each(|input| g.require(input, check.clone()))
    })
}

/// A model of any format, behind fitted steps and the indicators that `pandas.get_dummies` made.
pub(super) fn prepared(
    steps: &[Part<'_>],
    dummies: &[String],
    model: Model,
    declared: &Declared,
) -> Result<Model> {
    if steps.is_empty() && dummies.is_empty() {
        return Ok(model);
    }
    let (origin, model) = (model.origin().clone(), RefCell::new(Some(model)));
    assemble(origin, declared, |it| {
        it.declare_dummies(dummies);
        let mut known = None;
        for (place, step) in steps {
            let made = match parts::is_dict_of_encoders(*step) {
                true => it.encode_by_key(*step),
                false => it.transform(*step, None),
            };
            it.put_back(made.map_err(|error| at(error, place))?);
            known.get_or_insert(it.raw_count());
        }
        it.step = "the model";
        let member = it.member(|| Ok(model.take()))?.expect("the first reading keeps the model");
        let outputs = it.graft_apart(member)?;
        it.finish_dummies()?;
        if known.is_some_and(|known| known < it.raw_count()) {
            it.learn_order();
        }
        Ok(outputs)
    })
}

/// Reads a pipeline without its trees until its columns and their types are known, and then whole.
fn assemble<'a>(
    origin: Origin,
    declared: &Declared,
    read: impl Fn(&mut Reader<'a>) -> Result<Vec<Output>>,
) -> Result<Model> {
    let members = Members::default();
    let attempt = |hindsight: &Hindsight, typing: &Typing, is_final| {
        let graph = Builder::new(origin.clone(), Schema::default())?;
        let members = members.for_reading(is_final);
        let mut it = Reader::new(graph, hindsight.clone(), typing.clone(), members);
        hindsight.order.iter().try_for_each(|name| it.add_raw(name).map(drop))?;
        let outputs = read(&mut it)?;
        it.note_numeric_twins();
        Result::Ok((it, outputs))
    };
    let (mut first, _) = attempt(&Hindsight::default(), &Typing::default(), false)?;
    if first.hindsight != Hindsight::default() {
        (first, _) = attempt(&first.hindsight, &Typing::default(), false)?;
    }
    let hindsight = first.hindsight.clone();
    let probe = |typing: &Typing| attempt(&hindsight, typing, false).map(|(it, _)| it);
    let settled = typing::settle(&first, declared, probe)?;
    drop(first);

    let (mut it, outputs) = attempt(&hindsight, &settled.typing, true)?;
    let adopted: foldhash::HashSet<Val> = it.twins.values().copied().collect();
    for val in std::mem::take(&mut it.watched).into_iter().filter(|it| !adopted.contains(it)) {
        let unused = it.graph.feature_mut(val).filter(|it| matches!(it.kind, FeatureKind::Unused));
        unused.into_iter().for_each(|feature| feature.kind = FeatureKind::Numeric);
    }
    for (val, minds) in settled.minds {
        let numeric =
            it.graph.feature_mut(val).filter(|it| matches!(it.kind, FeatureKind::Numeric));
        numeric.into_iter().for_each(|feature| feature.minds = minds);
    }
    for val in settled.likely_single {
        it.graph.feature_mut(val).into_iter().for_each(|feature| feature.was_single = true);
    }
    for (val, values) in settled.doubts.into_iter().filter(|it| !it.1.is_empty()) {
        if let Some(feature) = it.graph.feature_mut(val) {
            feature.doubtful_values.extend(values);
            feature.doubtful_values.sort_by(f64::total_cmp);
            feature.minds = Minds::All;
        }
    }
    it.finish(outputs)
}

fn at(error: Error, place: &str) -> Error {
    if place.is_empty() { error } else { error.at(place) }
}

/// The refusal of a class that is not known, or not in this role.
fn unknown(object: Object<'_>) -> Error {
    match object.describe() {
        name if steps::knows(object) || parts::is_label_encoder(object) => {
            Error::Unsupported(format!(
                "{name} prepares features, and predicts nothing; give the model's file, and name this \
             one in the option prepare"
            ))
        }
        name if wrappers::predicts(object) => {
            Error::unsupported(format_args!("{name} before the last step"), ADVICE)
        }
        name => Error::unsupported(name, ADVICE),
    }
}
