//! A fitted workflow of tidymodels.

use scoredata_model::Output;
use scoredata_model::error::{Error, Result, quote};

use super::{parsnip, recipe};
use crate::r::data::Object;
use crate::r::frame::{Coding, Column, Frame, Reader, Terms};
use crate::r::unbundled::unbundled;

pub(super) fn read(r: &mut Reader, workflow: Object<'_>, frame: &mut Frame) -> Result<Output> {
    if !workflow.flag("trained") {
        return Err(Error::unsupported("a workflow that is not fitted", "save what fit() returns"));
    }
    let actions = workflow.get("post").and_then(|it| it.get("actions"));
    if !Object::map(actions)?.is_empty() {
        let advice = "save the workflow without it, and adjust the score in SQL";
        return Err(Error::unsupported("a workflow's postprocessor", advice));
    }
    let blueprint = workflow.field("pre")?.field("mold")?.field("blueprint")?;
    let columns = blueprint.field("ptypes")?.field("predictors")?;
    // Unless the blueprint allows them, an unseen level of a factor is NA before any step sees it.
    frame.declare(r, columns.entries()?, blueprint.flag("allow_novel_levels"))?;
    let mut predictors = match &*blueprint.class() {
        "default_recipe_blueprint" => recipe::bake(r, blueprint.field("recipe")?, frame)?,
        "default_formula_blueprint" => of_formula(r, blueprint, frame)?,
        "default_xy_blueprint" => frame.select(r, columns.names()?)?,
        other => {
            let what = format_args!("the blueprint {}", quote(other));
            return Err(Error::unsupported(what, "use one of hardhat's own"));
        }
    };
    if blueprint.word("composition") == "dgCMatrix" {
        let values = predictors.numbers(r, &Vec::from(predictors.names()))?;
        r.sparse.extend(values);
    }
    parsnip::read(r, unbundled(workflow.field("fit")?.field("fit")?), &mut predictors)
}

fn of_formula(r: &mut Reader, blueprint: Object<'_>, frame: &mut Frame) -> Result<Frame> {
    let terms = Terms::fitted(blueprint.field("terms")?.field("predictors")?)?;
    let indicators = blueprint.word("indicators");
    // Its `levels` are those of the columns of text.
    let variables = terms.frame(r, frame, blueprint.get("levels"))?;
    let coding = |_: &str, column: &Column| match column {
        _ if column.is_ordered() => Ok(Coding::Polynomial),
        Column::Logical(_) => Ok(Coding::Treatment),
        _ => Ok(if indicators == "one_hot" { Coding::OneHot } else { Coding::Treatment }),
    };
    let mut predictors = variables.predictors(r, &coding)?.without_intercept();
    if indicators == "none" {
        // The formula leaves out factors and text, which the model takes as they are.
        for name in frame.names().to_vec() {
            if let column @ (Column::Stored { .. } | Column::Raw(_)) = frame.column(r, &name)? {
                predictors.set(&name, column);
            }
        }
    }
    Ok(predictors)
}
