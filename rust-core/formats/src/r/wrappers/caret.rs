//! caret's `train`.

use scoredata_model::Output;
use scoredata_model::error::{Error, Result, list, quote};
use scoredata_model::kernels::Unary;

use super::classes::{self, Event};
use super::{preprocess, recipe};
use crate::r::data::Object;
use crate::r::frame::{Coding, Frame, Reader, Terms};
use crate::r::models::{self, Tuning};

/// The methods whose own functions for prediction do no more than call the model's.
const METHODS: [(&str, Event); 3] = [
    ("lm lmStepAIC glm glmStepAIC", Event::Second),
    ("rf ranger rpart rpart2 rpart1SE glmnet", Event::Named),
    ("gbm xgbTree xgbDART xgbLinear", Event::First),
];

pub(super) fn read(r: &mut Reader, train: Object<'_>, frame: &mut Frame) -> Result<Output> {
    let method = train.word("method");
    let Some(&(_, event)) = METHODS.iter().find(|it| it.0.split(' ').any(|it| it == method)) else {
        let known = list(METHODS.iter().flat_map(|it| it.0.split(' ')));
        let what = format_args!("caret's method {}", quote(method));
        return Err(Error::unsupported(what, format_args!("these are read: {known}")));
    };
    let (model, mut frame) = (train.field("finalModel")?, predictors(r, train, frame)?);
    if let Some(steps) = train.get("preProcess") {
        preprocess::apply(r, steps, &mut frame).map_err(|error| error.at("preProcess"))?;
    }
    if let Some(names) = model.get("xNames") {
        frame = frame.select(r, names.texts()?)?;
    }
    let tuning = Tuning {
        lambda: model.get("lambdaOpt").map(Object::number).transpose()?,
        rounds: model.get("tuneValue").and_then(|it| it.get("n.trees")?.count().ok()),
    };
    let output = models::read(r, model, &mut frame, tuning)?;
    if train.word("modelType") == "Classification" {
        let levels = model.get("obsLevels").map_or_else(|| train.field("levels"), Ok)?;
        return classes::name(&mut r.g, output, levels.texts()?, event);
    }
    let mut output = classes::name(&mut r.g, output, Vec::new(), event)?;
    if let Some([low, high]) = bounds(train)? {
        output.values[0] = r.g.apply(output.values[0], Unary::clamp(low, high))?;
    }
    Ok(output)
}

fn predictors(r: &mut Reader, train: Object<'_>, frame: &mut Frame) -> Result<Frame> {
    if train.inherits("train.recipe") {
        return recipe::bake(r, train.field("recipe")?, frame);
    }
    if train.inherits("train.formula") {
        let terms = Terms::fitted(train.field("terms")?)?;
        let variables = terms.frame(r, frame, train.get("xlevels"))?;
        variables.omit_gaps(r)?;
        let stored = Object::map(train.get("contrasts"))?;
        return variables
            .predictors(r, &|name, it| Coding::of(stored.get(name).copied(), it.is_ordered()));
    }
    if let Some(like) = ["ptype", "trainingData"].into_iter().find_map(|it| train.get(it)) {
        let mut columns = if like.is_list() { like.entries()? } else { Vec::new() };
        columns.retain(|(name, _)| name != ".outcome");
        frame.declare(r, columns, false)?;
    }
    Ok(std::mem::take(frame))
}

/// The range of `predictionBounds`, in which NaN is no bound. TRUE means a limit that caret derived.
fn bounds(train: Object<'_>) -> Result<Option<[f64; 2]>> {
    let Some(given) = train.get("control").and_then(|it| it.get("predictionBounds")) else {
        return Ok(None);
    };
    let bound = |side| match given.numbers()?.at(side)? {
        1.0 if given.is_logical() => train.field("yLimits")?.numbers()?.at(side),
        bound => Ok(if given.is_logical() { f64::NAN } else { bound }),
    };
    Ok(Some([bound(0)?, bound(1)?]).filter(|it| it.iter().any(|bound| !bound.is_nan())))
}
