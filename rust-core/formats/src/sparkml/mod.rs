//! Spark ML: the folder of a pipeline or of one model, in which each stage has a folder.
//!
//! Each [`transformer`] says how it makes columns of earlier ones. The [`frame`] follows those back
//! from the model's vector to the raw columns.

mod apply;
mod frame;
mod linalg;
mod linear;
mod parquet;
mod stage;
mod transformer;
mod trees;

use self::frame::Frame;
pub(super) use self::stage::enter;
use self::stage::{Number, Saved, Stage, bad_param};
use super::folder::Folder;
use super::outputs::numbered_labels;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Decision, Format, Model, NumberType, Origin, Output, Step, Task};

pub(super) fn read(folder: Folder<'_>, column_types: &[Option<NumberType>]) -> Result<Model> {
    let mut saved = Saved::new(folder);
    let (mut rules, mut stages) = (Vec::new(), flattened(&mut saved)?.into_iter());
    let model = loop {
        let stage = stages.next().ok_or_else(|| {
            Error::unsupported("a Spark pipeline without a model", "save the fitted PipelineModel")
        })?;
        if trees::is_one(&stage) || linear::is_one(&stage) {
            break stage;
        }
        rules.extend(transformer::read(&stage, &mut saved).map_err(|it| it.at(stage.place()))?);
        limits::FEATURES.check(rules.len())?;
    };
    let is_forest = trees::is_one(&model);
    let origin = Origin {
        format: Format::named("sparkml"),
        algorithm: model.kind().to_owned(),
        objective: model.optional("lossType")?.or(model.optional("family")?),
        version: Some(model.spark_version.clone()),
    };
    let mut frame = Frame::new(origin.clone(), &rules, is_forest, column_types);
    let mut target = match is_forest {
        true => trees::add(&model, origin, &mut saved, &mut frame),
        false => linear::add(&model, &mut saved, &mut frame),
    }
    .map_err(|error| error.at(model.place()))?;
    for stage in stages {
        name_classes(&stage, &model, &mut target.output).map_err(|it| it.at(stage.place()))?;
    }
    frame.finish(target)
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
fn classifier(stage: &Stage, classes: usize, link: Vec<Step>) -> Result<Output> {
    let decision = match stage.optional::<Vec<Number>>("thresholds")? {
        None => Decision::MostProbable,
        Some(all) if all.len() == classes => Decision::Scaled(all.iter().map(|it| it.0).collect()),
        Some(_) => return Err(bad_param("thresholds")),
    };
    let task = if classes == 2 { Task::Binary } else { Task::Multiclass };
    let labels = numbered_labels(limits::CLASSES.check(classes)?);
    Ok(Output { task, labels, link, decision, ..Output::regression() })
}
