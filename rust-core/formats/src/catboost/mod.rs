//! CatBoost's JSON, and its binary format.

mod binary;
mod counters;
mod document;
mod features;
mod flat;
mod known;
mod objective;
mod tree;

use scoredata_model::error::Result;
use scoredata_model::limits;
use scoredata_model::{
    Cuts, Feature, ForestBuilder, Format, Model, OffsetRule, Origin, Precision, Schema, Task, Unit,
};

use self::document::{File, Info};
use self::features::Tests;
use self::objective::Objective;
use self::tree::Planter;
use super::json::Document;

pub(super) fn is_binary(file: &[u8]) -> bool {
    file.starts_with(binary::MARK)
}

pub(super) fn read_binary(file: &[u8]) -> Result<Model> {
    build(binary::parse(file)?, Format::named("catboost-cbm"))
}

pub(super) fn read_json(document: &Document<'_>) -> Result<Model> {
    let file = document.parse()?;
    counters::check_exported(&file)?;
    build(file, Format::named("catboost-json"))
}

/// Makes a model predict what the Python class of this name does. Only `CatBoostRegressor` applies
/// the link of a regression. A classifier's score is its probability under every class.
pub(super) fn predict_as(class: &str, model: Model) -> Result<Model> {
    if !matches!(class, "CatBoost" | "CatBoostRanker") {
        return Ok(model);
    }
    let has_variance = model.origin().objective.as_deref() == Some("RMSEWithUncertainty");
    model.amended(|_, outputs| {
        for output in outputs.iter_mut().filter(|output| output.task == Task::Regression) {
            (output.values, output.unit) = (output.margins.clone(), Unit::Own);
            if has_variance && output.name == "variance" {
                output.name = "log_deviation".into();
            }
        }
        Ok(())
    })
}

fn build(mut file: File<'_>, format: Format) -> Result<Model> {
    let info = file.model_info.take().unwrap_or_default();
    let leaves = tree::count_leaves(&file)?;
    let objective = Objective::new(&info, tree::leaf_width(&file)?)?;
    limits::LEAF_VALUES.check(leaves * objective.sums)?;
    let origin = Origin {
        format,
        algorithm: if file.oblivious_trees.is_empty() { "non-symmetric" } else { "symmetric" }
            .to_owned(),
        objective: objective::loss(&info).map(str::to_owned),
        version: release(&info),
    };
    let counters = counters::read(&file)?;
    let (features, has_stored_names) = features::read(&file.features_info, &counters.tables)?;
    // The Python package numbers the columns of an array, and other interfaces store no name.
    let is_named = |(it, at): (&Feature, usize)| it.name != at.to_string();
    let has_names = has_stored_names && features.iter().zip(0..).any(is_named);
    let schema = Schema::new(features, Precision::Single);
    let schema = Schema { has_names, ..schema };
    let mut builder = ForestBuilder::new(origin, schema)?;
    builder.training_mut().cuts = Cuts::AboveMidpoints;
    for _ in 0..objective.sums {
        builder.add_sum(0.0, Precision::Double)?;
    }
    builder.set_offset_rule(OffsetRule { precision: Precision::Single, replaces_start: false });
    if weighs_classes(&info) {
        builder.rounds_mut().counting = 0;
    }
    let tests = Tests::new(&mut builder, &file.features_info, counters)?;
    let mut planter = Planter { builder: &mut builder, tests: &tests, objective: &objective };
    for (round, tree) in file.oblivious_trees.iter().enumerate() {
        planter.add_symmetric(tree, round)?;
    }
    for (round, tree) in file.trees.iter().enumerate() {
        planter.add_nested(tree, round)?;
    }
    if let Some(all) = &file.stepped {
        (0..all.trees.len()).try_for_each(|round| planter.add_stepped(all, round))?;
    }
    let (mut g, sums) = builder.finish()?;
    let outputs = objective.outputs(&mut g, sums, &file, &info)?;
    g.finish(outputs)
}

fn weighs_classes(info: &Info) -> bool {
    let weighting = info.params.as_ref().and_then(|it| it.data_processing_options.as_ref());
    weighting.is_some_and(|it| it.class_weights.windows(2).any(|pair| pair[0] != pair[1]))
}

/// The release is known from the tag that it was built from.
fn release(info: &Info) -> Option<String> {
    let (_, tag) = info.catboost_version_info.as_ref()?.split_once("tags/v")?;
    Some(tag.chars().take(16).take_while(|&it| it.is_ascii_digit() || it == '.').collect())
}
