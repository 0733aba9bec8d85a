//! The fitted models of R's packages, by class.

mod boosters;
mod family;
mod gbm;
mod glmnet;
mod linear;
mod random_forest;
mod ranger;
mod rpart;
mod trees;

use scoredata_model::Output;
use scoredata_model::error::{Error, Result, quote};

pub(super) use self::boosters::{booster, is_booster};
use super::data::Object;
use super::frame::{Frame, Reader};

/// What caret or parsnip passes to `predict`.
#[derive(Clone, Copy, Default)]
pub struct Tuning {
    /// glmnet's penalty.
    pub lambda: Option<f64>,
    /// gbm's number of trees.
    pub rounds: Option<usize>,
}

type Read = fn(&mut Reader, Object<'_>, &mut Frame, Tuning) -> Result<Output>;

/// Only an object's own class counts, since one that inherits from these may predict otherwise.
const CLASSES: [(&str, Read); 9] = [
    ("lm aov rlm", |r, it, frame, _| linear::read_lm(r, it, frame)),
    ("glm negbin", |r, it, frame, _| linear::read_glm(r, it, frame)),
    (glmnet::CLASSES, |r, it, frame, tuning| glmnet::read(r, it, frame, tuning.lambda)),
    ("cv.glmnet", |r, it, frame, _| glmnet::read_validated(r, it, frame)),
    ("rpart", |r, it, frame, _| rpart::read(r, it, frame)),
    ("randomForest randomForest.formula", |r, it, frame, _| random_forest::read(r, it, frame)),
    ("ranger", |r, it, frame, _| ranger::read(r, it, frame)),
    ("gbm", |r, it, frame, tuning| gbm::read(r, it, frame, tuning.rounds)),
    (boosters::CLASSES, |r, it, frame, _| boosters::read(r, it, frame)),
];

fn reader_of(model: Object<'_>) -> Option<Read> {
    let class = model.class();
    CLASSES.iter().find(|(names, _)| names.split(' ').any(|it| it == class)).map(|it| it.1)
}

pub(super) fn knows(model: Object<'_>) -> bool {
    reader_of(model).is_some()
}

/// What a model predicts for the columns of a frame.
pub(super) fn read(
    r: &mut Reader,
    model: Object<'_>,
    frame: &mut Frame,
    tuning: Tuning,
) -> Result<Output> {
    reader_of(model).ok_or_else(|| unknown(model))?(r, model, frame, tuning)
}

/// The same for a model that nothing has tuned. glmnet then has an output for each penalty.
pub(super) fn read_all(
    r: &mut Reader,
    model: Object<'_>,
    frame: &mut Frame,
) -> Result<Vec<Output>> {
    match model.inherits("glmnet") && knows(model) {
        true => glmnet::read_path(r, model, frame),
        false => Ok(vec![read(r, model, frame, Tuning::default())?]),
    }
}

pub(super) fn unknown(object: Object<'_>) -> Error {
    let what = match object.class() {
        class if class.is_empty() => "an R object that is no model".to_owned(),
        class => format!("an R object of the class {}", quote(class)),
    };
    let advice = "the models that are read are lm, glm, glmnet, rpart, randomForest, ranger, gbm, \
                  XGBoost and LightGBM, alone or in caret or tidymodels";
    Error::unsupported(what, advice)
}
