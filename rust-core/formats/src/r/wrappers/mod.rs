//! What caret and tidymodels put around a model: steps before it, and the names of its classes.

mod caret;
mod classes;
mod numeric_steps;
mod parsnip;
mod preprocess;
mod recipe;
mod steps;
mod workflow;

use scoredata_model::Output;
use scoredata_model::error::{Error, Result};

use super::data::Object;
use super::frame::{Frame, Reader};
use super::models;

type Read = fn(&mut Reader, Object<'_>, &mut Frame) -> Result<Output>;

fn reader_of(object: Object<'_>) -> Option<Read> {
    match &*object.class() {
        "train" | "train.recipe" => Some(caret::read),
        "workflow" => Some(workflow::read),
        // parsnip puts its engine's class first, after an underscore.
        class if class.starts_with('_') && object.inherits("model_fit") => Some(parsnip::read),
        _ => None,
    }
}

/// Whether this is a model that can be read, with or without a wrapper.
pub(super) fn is_model(object: Object<'_>) -> bool {
    reader_of(object).is_some() || models::knows(object)
}

/// Whether this is a fitted preparation, which a user may have saved beside a model.
pub(super) fn is_preparation(object: Object<'_>) -> bool {
    ["preProcess", "recipe", "dummyVars"].contains(&&*object.class())
}

pub(super) fn read(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Vec<Output>> {
    match reader_of(model) {
        Some(read) => Ok(vec![read(r, model, frame)?]),
        None => models::read_all(r, model, frame),
    }
}

/// The frame that a preparation makes of another.
pub(super) fn prepare(r: &mut Reader, step: Object<'_>, mut frame: Frame) -> Result<Frame> {
    match &*step.class() {
        "preProcess" => preprocess::apply(r, step, &mut frame).map(|()| frame),
        "recipe" => recipe::bake(r, step, &mut frame),
        _ => Err(Error::unsupported(
            "a step before the model that is no preProcess or recipe",
            "make it part of caret's train or of a workflow",
        )),
    }
}
