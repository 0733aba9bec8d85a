//! A fit of parsnip.

use scoredata_model::Output;
use scoredata_model::error::{Error, Result, quote};

use super::classes::{self, Event};
use crate::r::data::Object;
use crate::r::frame::{Coding, Column, Frame, Reader, Terms};
use crate::r::models::{self, Tuning};
use crate::r::unbundled::unbundled;

pub(super) fn read(r: &mut Reader, fit: Object<'_>, frame: &mut Frame) -> Result<Output> {
    let spec = fit.field("spec")?;
    let (engine, mode) = (spec.word("engine"), spec.word("mode"));
    let levels = match &*mode {
        "classification" => fit.field("lvl")?.texts()?,
        "regression" => Vec::new(),
        _ => {
            let what = format_args!("parsnip's mode {}", quote(mode));
            return Err(Error::unsupported(what, "only regression and classification are scored"));
        }
    };
    let event = match &*engine {
        "lm" | "glm" => Event::Second,
        "glmnet" | "rpart" | "randomForest" | "ranger" => Event::Named,
        "xgboost" if levels.len() == 2 => event_of_xgboost(spec)?,
        "xgboost" => Event::First,
        _ => {
            let advice = "these are read: lm, glm, glmnet, rpart, randomForest, ranger, xgboost";
            return Err(Error::unsupported(
                format_args!("parsnip's engine {}", quote(engine)),
                advice,
            ));
        }
    };
    let mut frame = predictors(r, fit.get("preproc"), frame)?;
    let penalty = spec.get("args").and_then(|it| it.get("penalty"));
    let lambda = penalty.and_then(|it| it.unquoted().number().ok());
    let tuning = Tuning { lambda, ..Tuning::default() };
    let output = models::read(r, unbundled(fit.field("fit")?), &mut frame, tuning)?;
    classes::name(&mut r.g, output, levels, event)
}

/// Early releases have changed the level that XGBoost takes for the event. Later ones look it up.
fn event_of_xgboost(spec: Object<'_>) -> Result<Event> {
    let code = ["method", "pred", "prob", "post"].into_iter().try_fold(spec, Object::get);
    let given = spec.get("eng_args").and_then(|it| it.get("event_level"));
    let given = given.map(|it| it.unquoted().texts().unwrap_or_default().concat());
    match (code.is_some_and(|it| it.mentions("get_event_level")), given.as_deref()) {
        (true, None | Some("first")) => Ok(Event::First),
        (true, Some("second")) => Ok(Event::Second),
        _ => Err(Error::unsupported(
            "a fit that does not show which level is XGBoost's event",
            "fit it with parsnip 1.0 or later, and write event_level as text",
        )),
    }
}

/// What the engine is given. One that takes a formula has no terms here.
fn predictors(r: &mut Reader, steps: Option<Object<'_>>, frame: &mut Frame) -> Result<Frame> {
    let Some((steps, terms)) = steps.and_then(|it| Some((it, it.get("terms")?))) else {
        return match steps.and_then(|it| it.get("x_names")) {
            Some(names) => frame.select(r, names.texts()?),
            None => Ok(std::mem::take(frame)),
        };
    };
    let (terms, options) = (Terms::fitted(terms)?, steps.field("options")?);
    let variables = terms.frame(r, frame, steps.get("xlevels"))?;
    let indicators = options.word("indicators");
    // Early releases say TRUE or FALSE.
    if indicators == "none" || indicators.is_empty() && !options.flag("indicators") {
        return Ok(variables.columns());
    }
    let coding = |_: &str, column: &Column| match indicators == "one_hot" && !column.is_ordered() {
        true => Ok(Coding::OneHot),
        false => Coding::of(None, column.is_ordered()),
    };
    let all = variables.predictors(r, &coding)?;
    Ok(if options.flag("remove_intercept") { all.without_intercept() } else { all })
}
