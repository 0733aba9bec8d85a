//! `lm` and `glm`.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Output, Val};

use super::family;
use crate::r::data::Object;
use crate::r::frame::{Coding, Frame, Reader, Terms, evaluate};

pub(super) fn read_lm(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Output> {
    r.g.origin_mut().algorithm = "lm".into();
    margin(r, model, frame).map(Output::regression)
}

pub(super) fn read_glm(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Output> {
    let (family, origin) = (model.field("family")?, r.g.origin_mut());
    (origin.algorithm, origin.objective) = ("glm".into(), Some(family.word("family")));
    let margin = margin(r, model, frame)?;
    // Only the model frame knows the names of the classes.
    let response = model.get("model").and_then(|it| it.items().ok()?.first().copied());
    let labels = match response.map(|it| (it.is_logical(), it.attribute("levels"))) {
        Some((true, _)) => vec!["FALSE".into(), "TRUE".into()],
        Some((_, Some(levels))) => levels.texts()?,
        _ => Vec::new(),
    };
    family::output(&mut r.g, family, margin, labels)
}

/// The linear predictor, which makes the result NULL where it is NA.
fn margin(r: &mut Reader, model: Object<'_>, frame: &mut Frame) -> Result<Val> {
    let terms = Terms::fitted(model.field("terms")?)?;
    let variables = terms.frame(r, frame, model.get("xlevels"))?;
    let contrasts = Object::map(model.get("contrasts"))?;
    let columns = variables
        .matrix(r, &|name, column| Coding::of(contrasts.get(name).copied(), column.is_ordered()))?;
    let coefficients = model.field("coefficients")?.named_numbers()?;
    let mut weighed = Vec::new();
    for at in 0..columns.len().max(coefficients.len()) {
        match (columns.get(at), coefficients.get(at)) {
            // A column that repeats others has the coefficient NA, and does not count.
            (Some((name, value)), Some((wanted, weight))) if name == wanted => {
                weighed.extend((!weight.is_nan()).then_some((*value, *weight)));
            }
            (column, coefficient) => {
                let name = coefficient.map(|it| &it.0).or(column.map(|it| &it.0));
                let name = quote(name.map_or("", |it| it));
                let what = format_args!("a formula that does not fit the coefficient {name}");
                return Err(Error::unsupported(what, "save the model as it was fitted"));
            }
        }
    }
    let mut offsets = variables.offsets(r)?;
    if let Some(argument) = model.get("call").and_then(|call| call.get("offset")) {
        let column = evaluate(r, frame, argument).map_err(|error| error.at("its offset"))?;
        offsets.push(r.number(&column)?);
    }
    if offsets.is_empty() && model.get("offset").is_some() {
        let what = "an offset that neither the formula nor the call names";
        return Err(Error::unsupported(what, "write it in the formula, as offset(...)"));
    }
    weighed.extend(offsets.into_iter().map(|offset| (offset, 1.0)));
    let margin = r.linear(&weighed, 0.0)?;
    r.omit(margin).map(|()| margin)
}
