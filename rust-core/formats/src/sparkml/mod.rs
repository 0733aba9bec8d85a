//! Spark ML: the folder of a pipeline or of one model, in which each stage has a folder.
//!
//! Each [`transformer`] says how it makes columns of earlier ones. The [`frame`] follows those back
//! from the model's vector to the raw columns.

mod apply;
mod boosters;
mod frame;
mod linalg;
mod linear;
mod parquet;
mod refusal;
mod stage;
mod transformer;
mod trees;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;
use scoredata_model::limits;
use scoredata_model::{Builder, Format, Model, NULL, NumberType, Origin, Output, Val};

use self::frame::Frame;
use self::stage::{Number, Saved, Stage, bad_param};
use super::folder::Folder;
use super::outputs::numbered_labels;
use crate::link::Link;

pub(super) use self::stage::enter;

pub(super) fn read(folder: Folder<'_>, column_types: &[Option<NumberType>]) -> Result<Model> {
    let mut saved = Saved::new(folder);
    let (mut rules, mut stages) = (Vec::new(), flattened(&mut saved)?.into_iter());
    let model = loop {
        let stage = stages.next().ok_or_else(|| {
            Error::unsupported("a Spark pipeline without a model", "save the fitted PipelineModel")
        })?;
        if trees::is_one(&stage) || boosters::is_one(&stage) || linear::is_one(&stage) {
            break stage;
        }
        rules.extend(transformer::read(&stage, &mut saved).map_err(|it| it.at(stage.place()))?);
        limits::FEATURES.check(rules.len())?;
    };
    let is_forest = !linear::is_one(&model);
    let origin = Origin {
        format: Format::named("sparkml"),
        algorithm: model.kind().rsplit('.').next().unwrap_or_default().to_owned(),
        objective: model.optional("lossType")?.or(model.optional("family")?),
        version: Some(model.spark_version.clone()),
    };
    let mut frame = Frame::new(origin.clone(), &rules, is_forest, column_types)?;
    let mut output = match is_forest {
        true if boosters::is_one(&model) => boosters::add(&model, &mut saved, &mut frame),
        true => trees::add(&model, origin, &mut saved, &mut frame),
        false => linear::add(&model, &mut saved, &mut frame),
    }
    .map_err(|error| error.at(model.place()))?;
    for stage in stages {
        name_classes(&stage, &model, &mut output).map_err(|it| it.at(stage.place()))?;
    }
    frame.finish(output)
}

/// The stages in the order in which they run, without the pipelines and searches around them.
fn flattened(saved: &mut Saved<'_>) -> Result<Vec<Stage>> {
    let (mut stages, mut pending) = (Vec::new(), vec![String::new()]);
    while let Some(path) = pending.pop() {
        limits::NESTING.check(path.matches('/').count())?;
        let stage = saved.stage(path)?;
        let inside = |name: &str| format!("{}{name}/", stage.path);
        match stage.kind() {
            "PipelineModel" => {
                let uids: Vec<String> = stage.get("stageUids")?;
                limits::STAGES.check(stages.len() + pending.len() + uids.len())?;
                saved.spent.values(stage.path.len() * uids.len())?;
                let digits = uids.len().to_string().len();
                let folder = |(at, uid)| inside(&format!("stages/{at:0digits$}_{uid}"));
                pending.extend(uids.iter().enumerate().rev().map(folder));
            }
            "CrossValidatorModel" | "TrainValidationSplitModel" => {
                pending.push(inside("bestModel"))
            }
            "RFormulaModel" => pending.push(inside("pipelineModel")),
            _ => stages.push(stage),
        }
    }
    Ok(stages)
}

/// Applies a stage that follows the model. Only one that names the predicted class is taken.
fn name_classes(stage: &Stage, model: &Stage, output: &mut Output) -> Result<()> {
    if stage.kind() != "IndexToString" {
        return Err(Error::unsupported(
            format_args!("{} after the model", quote(stage.kind())),
            "save a PipelineModel of the stages up to the model, and do the rest in SQL",
        ));
    }
    let reads_class = stage.get::<String>("inputCol")? == model.get::<String>("predictionCol")?;
    let names = stage.optional::<Vec<String>>("labels")?.filter(|_| reads_class);
    if let Some(names) = names.filter(|names| !names.is_empty()) {
        // A class that an indexer keeps for unseen labels has no name.
        output.labels.iter_mut().zip(names).for_each(|(label, name)| *label = name);
    }
    Ok(())
}

/// The output of a classifier whose `link` gives the probabilities.
fn classifier(
    stage: &Stage,
    g: &mut Builder,
    classes: usize,
    link: Link,
    margins: Vec<Val>,
) -> Result<Output> {
    let mut output = link.output(g, numbered_labels(limits::CLASSES.check(classes)?), margins)?;
    apply_thresholds(stage, g, &mut output).map(|()| output)
}

fn apply_thresholds(stage: &Stage, g: &mut Builder, output: &mut Output) -> Result<()> {
    if let Some(thresholds) = thresholds(stage, output.labels.len())? {
        // The class is the first whose probability, divided by its threshold, is the largest.
        let scaled = |(&it, by): (&Val, f64)| {
            g.map(it, [Unary::over(by), Unary::fill(0.0), Unary::clamp(0.0, NULL)])
        };
        let scaled = output
            .values
            .iter()
            .zip(thresholds.iter().copied())
            .map(scaled)
            .collect::<Result<Vec<_>>>()?;
        output.set_class_by_ratio(g.argmax(&scaled)?, &thresholds);
    }
    Ok(())
}

fn thresholds(stage: &Stage, classes: usize) -> Result<Option<Vec<f64>>> {
    match stage.optional::<Vec<Number>>("thresholds")? {
        Some(all) if all.len() != classes => Err(bad_param("thresholds")),
        all => Ok(all.map(|all| all.iter().map(|it| it.0).collect())),
    }
}
