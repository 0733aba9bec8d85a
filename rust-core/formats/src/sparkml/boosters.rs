//! The stages of `xgboost.spark`, XGBoost4J-Spark and SynapseML's LightGBM. Each holds its trainer's
//! own file, and parameters that say how Spark predicts with it.

use memchr::memmem;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Model, Output, Stopping, Task};

use super::frame::Frame;
use super::stage::{Number, Saved, Stage, bad_param};
use crate::{lightgbm, xgboost};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Library {
    PythonXgboost,
    JvmXgboost,
    Synapse,
}

fn library(stage: &Stage) -> Option<Library> {
    let (package, name) = stage.kind().rsplit_once('.')?;
    let (library, family) = match package {
        "xgboost.spark.estimator" | "xgboost.spark.core" => (Library::PythonXgboost, "SparkXGB"),
        "ml.dmlc.xgboost4j.scala.spark" => (Library::JvmXgboost, "XGBoost"),
        "com.microsoft.azure.synapse.ml.lightgbm" => (Library::Synapse, "LightGBM"),
        _ => return None,
    };
    let task = name.strip_prefix(family)?.strip_suffix("Model")?;
    let tasks = ["Classifier", "Classification", "Regressor", "Regression", "Ranker"];
    tasks.contains(&task).then_some(library)
}

pub fn is_one(stage: &Stage) -> bool {
    library(stage).is_some()
}

fn unknown_param(name: &str) -> Error {
    Error::unsupported(format_args!("a booster with the parameter {name}"), "save it without that")
}

/// Refuses a parameter that names a column or holds a list, unless it is empty.
fn check_unset(stage: &Stage, name: &str) -> Result<()> {
    match stage.optional::<serde_json::Value>(name)? {
        Some(value) if !value.is_null() && value != "" => Err(unknown_param(name)),
        _ => Ok(()),
    }
}

pub fn add(stage: &Stage, saved: &mut Saved<'_>, frame: &mut Frame<'_>) -> Result<Output> {
    let (mut model, listing) = match library(stage) {
        Some(Library::PythonXgboost) => (python_xgboost(stage, saved)?, "features_cols"),
        Some(Library::JvmXgboost) => (jvm_xgboost(stage, saved)?, "featuresCols"),
        _ => (synapse(stage, saved)?, ""),
    };
    let width = model.schema().features.len();
    let listed = stage.optional::<Vec<String>>(listing)?.unwrap_or_default();
    let mut vals = match listed.len() {
        0 => frame.vals(&stage.get::<String>("featuresCol")?, Some(width))?,
        count if count != width => return Err(bad_param(listing)),
        _ => listed.iter().map(|it| frame.vals(it, None)).collect::<Result<Vec<_>>>()?.concat(),
    };
    if model.outputs().len() > 1 {
        return Err(Error::unsupported("a booster with several outputs", "save the booster alone"));
    }
    // The vector holds a category's code, whatever the booster calls it.
    for (position, val) in vals.iter_mut().enumerate() {
        *val = frame.graph.encode_number(*val, &model, position)?;
    }
    model.settle_rounds()?;
    frame.graph.origin_mut().objective.clone_from(&model.origin().objective);
    let mut output = frame.graph.import(model, &vals)?.swap_remove(0);
    let is_classifier = stage.kind().contains("Classifi");
    if is_classifier && !output.task.is_classification() {
        let what = "a classifier whose objective gives no probabilities";
        return Err(Error::unsupported(what, "save the booster alone"));
    } else if is_classifier {
        super::apply_thresholds(stage, &mut frame.graph, &mut output)?;
    } else if output.task == Task::Binary {
        let (values, task) = (output.values.split_off(1), Task::Regression);
        output =
            Output { task, values, labels: Vec::new(), class: None, threshold: None, ..output };
    } else if output.task == Task::Multiclass {
        return Err(Error::unsupported("a regressor of several classes", "save the booster alone"));
    }
    Ok(output)
}

/// Says how many rounds count, where `None` is all of them.
fn stop_at(model: &mut Model, rounds: Option<usize>) {
    if let Some(forest) = model.lone_forest_mut() {
        let own = &mut forest.rounds;
        (own.best, own.stopping) =
            (rounds.filter(|&it| 0 < it && it <= own.count), Stopping::AtBest);
    }
}

fn set_marker(model: &mut Model, stage: &Stage) -> Result<()> {
    let marker = stage.optional::<Option<Number>>("missing")?.flatten().map(|it| it.0);
    model.schema_mut().missing_marker = marker.filter(|it| !it.is_nan());
    Ok(())
}

/// It predicts as XGBoost's estimators for scikit-learn do, and so stops at the best round.
fn python_xgboost(stage: &Stage, saved: &mut Saved<'_>) -> Result<Model> {
    check_unset(stage, "base_margin_col")?;
    // The text is cut into lines of some megabytes.
    let mut file = saved.file(stage, "model/part-")?;
    file.retain(|&byte| byte != b'\n');
    let mut model = xgboost::read_state(&file)?;
    let rounds = match stage.optional::<Option<[usize; 2]>>("iteration_range")?.flatten() {
        None | Some([0, 0]) => model.rounds().best,
        Some([0, end]) => Some(end),
        Some(_) => return Err(unknown_param("iteration_range")),
    };
    stop_at(&mut model, rounds);
    set_marker(&mut model, stage).map(|()| model)
}

/// It uses all rounds.
fn jvm_xgboost(stage: &Stage, saved: &mut Saved<'_>) -> Result<Model> {
    check_unset(stage, "baseMarginCol")?;
    if stage.optional::<usize>("treeLimit")?.is_some_and(|it| it > 0) {
        return Err(unknown_param("treeLimit"));
    }
    let mut model = xgboost::read_state(&saved.file(stage, "data/")?)?;
    stop_at(&mut model, None);
    set_marker(&mut model, stage)?;
    // Before 3.0 a zero is then missing in just those rows that Spark happens to store as sparse.
    let lets_zeros_vary = stage.optional("allowNonZeroForMissing")? == Some(true);
    if lets_zeros_vary && model.schema().missing_marker != Some(0.0) {
        return Err(unknown_param("allowNonZeroForMissing"));
    }
    Ok(model)
}

fn synapse(stage: &Stage, saved: &mut Saved<'_>) -> Result<Model> {
    if stage.optional::<i64>("startIteration")?.is_some_and(|it| it > 0) {
        return Err(unknown_param("startIteration"));
    }
    let name = "complexParams/lightGBMBooster";
    let file = saved.file(stage, name)?;
    let text = java_text(&file, "tree\nversion=").ok_or_else(|| {
        Error::unsupported(format_args!("the layout of {}", quote(name)), "use saveNativeModel")
    })?;
    // It was trained on vectors, and so has none of pandas' categories.
    let mut model = lightgbm::read(&format!("{text}\npandas_categorical:null\n"))?;
    stop_at(&mut model, stage.optional::<i64>("numIterations")?.and_then(|it| it.try_into().ok()));
    Ok(model)
}

/// The one string of a serialized Java object that starts so. Nothing else of the object is read.
fn java_text<'f>(file: &'f [u8], start: &str) -> Option<std::borrow::Cow<'f, str>> {
    let mut places = memmem::find_iter(file, start);
    let (before, text) = file.split_at(places.next().filter(|_| places.next().is_none())?);
    // A mark tells a short string from a long one, and its length follows.
    let length = match *before {
        [.., 0x7c, 0, 0, 0, 0, a, b, c, d] => u32::from_be_bytes([a, b, c, d]),
        [.., 0x74, high, low] => u16::from_be_bytes([high, low]).into(),
        _ => return None,
    };
    Some(String::from_utf8_lossy(text.get(..length as usize)?))
}
