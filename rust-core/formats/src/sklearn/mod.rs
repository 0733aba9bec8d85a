//! Turns the plain data of a pickled estimator, and of the steps before it, into a model.

mod beside;
mod category;
mod dummies;
mod estimators;
mod frame;
mod linear;
mod member;
mod parts;
mod steps;
mod table;
mod typing;
mod wrappers;

use std::cell::RefCell;

use self::frame::{Hindsight, Reader};
use self::member::Members;
use self::typing::Typing;
pub(super) use self::typing::{Declared, named_type};
use super::pickle::Object;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Assembly, FeatureKind, Minds, Model, Origin, Precision, Schema, Target};

const ADVICE: &str =
    "a pickle must hold fitted estimators of the classes that docs/pipelines.md lists";

/// A fitted step, with its place in a message.
pub(super) type Part<'a> = (String, Object<'a>);

/// The model in a file. `keys` name the parts that run, if it holds several.
pub(super) fn read(file: Object<'_>, keys: &[String], declared: &Declared) -> Result<Model> {
    let (mut parts, beside) = parts::choose(file, keys)?;
    let labels = match parts[..] {
        [.., _, (_, last)] if parts::is_label_encoder(last) => {
            parts.pop();
            Some(estimators::labels(last.attribute("classes_")?)?)
        }
        _ => None,
    };
    let (place, last) = parts.pop().ok_or_else(|| unknown(file))?;
    let inner = Declared { precision: declared.precision, ..Declared::default() };
    let own = if parts.is_empty() { declared } else { &inner };
    let mut model = read_estimator(last, own).map_err(|error| at(error, &place))?;
    labels.iter().try_for_each(|labels| model.set_labels(labels))?;
    let mut model = prepared(&parts, &[], model, declared)?;
    beside.apply(&mut model).map(|()| model)
}

fn read_estimator(estimator: Object<'_>, declared: &Declared) -> Result<Model> {
    let estimator = wrappers::unwrapped(estimator)?;
    if let Some(mut model) = estimators::read(estimator)? {
        if member::minds_size(estimator) {
            model.require_singles();
        }
        return Ok(model);
    }
    let origin = estimators::origin(estimator);
    assemble(origin, declared, |it| Ok(it.predict(estimator, None)?.targets))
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
            known.get_or_insert(it.assembly.schema().features.len());
        }
        it.step = "the model";
        let member = it.member(|| Ok(model.take()))?.expect("the first reading keeps the model");
        let targets = it.graft_apart(member)?;
        it.finish_dummies()?;
        if known.is_some_and(|known| known < it.assembly.schema().features.len()) {
            it.learn_order();
        }
        Ok(targets)
    })
}

/// Reads a pipeline without its trees until its columns and their types are known, and then whole.
fn assemble<'a>(
    origin: Origin,
    declared: &Declared,
    read: impl Fn(&mut Reader<'a>) -> Result<Vec<Target>>,
) -> Result<Model> {
    let members = Members::default();
    let attempt = |hindsight: &Hindsight, typing: &Typing, is_final| {
        let assembly = Assembly::new(origin.clone(), Schema::new(Vec::new(), Precision::Double));
        let members = members.for_reading(is_final);
        let mut it = Reader::new(assembly, hindsight.clone(), typing.clone(), members);
        hindsight.order.iter().try_for_each(|name| it.add_raw(name).map(drop))?;
        read(&mut it).map(|targets| (it, targets))
    };
    let (mut first, _) = attempt(&Hindsight::default(), &Typing::default(), false)?;
    if first.hindsight != Hindsight::default() {
        (first, _) = attempt(&first.hindsight, &Typing::default(), false)?;
    }
    let hindsight = first.hindsight.clone();
    let probe = |typing: &Typing| attempt(&hindsight, typing, false).map(|(it, _)| it);
    let settled = typing::settle(&mut first, declared, probe)?;
    drop(first);

    let (mut it, targets) = attempt(&hindsight, &settled.typing, true)?;
    for slot in std::mem::take(&mut it.watched) {
        let unused =
            it.assembly.feature_mut(slot).filter(|it| matches!(it.kind, FeatureKind::Unused));
        unused.into_iter().for_each(|feature| feature.kind = FeatureKind::Numeric);
    }
    for (slot, minds) in settled.minds {
        let numeric =
            it.assembly.feature_mut(slot).filter(|it| matches!(it.kind, FeatureKind::Numeric));
        numeric.into_iter().for_each(|feature| feature.minds = minds);
    }
    for slot in settled.likely_single {
        it.assembly.feature_mut(slot).into_iter().for_each(|feature| feature.was_single = true);
    }
    for (slot, values) in settled.doubts.into_iter().filter(|it| !it.1.is_empty()) {
        if let Some(feature) = it.assembly.feature_mut(slot) {
            (feature.doubtful_values, feature.minds) = (values, Minds::All);
        }
    }
    it.assembly.finish(targets)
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
