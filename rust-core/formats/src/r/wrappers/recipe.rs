//! A prepared recipe of tidymodels.

use scoredata_model::error::{Error, Result};

use super::steps;
use crate::r::data::Object;
use crate::r::frame::{Column, Factor, Frame, Reader};
use crate::r::unbundled::unbundled;

/// The predictors that a recipe makes of a frame.
pub(super) fn bake(r: &mut Reader, recipe: Object<'_>, frame: &mut Frame) -> Result<Frame> {
    let recipe = unbundled(recipe);
    if recipe.get("tr_info").is_none() {
        return Err(Error::unsupported(
            "a recipe that is not prepared",
            "save what prep() returns",
        ));
    }
    let original = roles(recipe.field("var_info")?)?;
    let known = Object::map(recipe.get("orig_lvls"))?;
    for (name, _) in original.iter().filter(|it| it.1 == "predictor") {
        if let Column::Raw(input) = frame.column(r, name)?
            && let Some((levels, is_ordered)) = levels_of(known.get(name))?
        {
            frame.set(
                name,
                Column::Stored { input, levels: levels.into(), is_ordered, is_open: true },
            );
        }
    }
    // A step may also read a column of another role, such as an id, but not the outcome.
    frame.is_open = false;
    frame.spare = original.into_iter().filter(|it| it.1 != "outcome").map(|it| it.0).collect();
    for step in recipe.get("steps").map_or(Ok(Vec::new()), Object::items)? {
        steps::apply(r, unbundled(step), frame)?;
    }
    let last = roles(recipe.field("term_info")?)?.into_iter().filter(|it| it.1 == "predictor");
    let mut predictors = frame.select(r, last.map(|it| it.0).collect())?;
    // In the end, text becomes a factor with the levels of training.
    let known = Object::map(recipe.get("levels"))?;
    for name in predictors.names().to_vec() {
        if let Some((levels, is_ordered)) = levels_of(known.get(&name))? {
            let column = predictors.column(r, &name)?;
            let factor = r.factor(&column, levels.into())?;
            predictors.set(&name, Column::Factor(Factor { is_ordered, ..factor }));
        }
    }
    Ok(predictors)
}

/// Each column's name and role. One with several roles has as many rows.
fn roles(table: Object<'_>) -> Result<Vec<(String, String)>> {
    Ok(table
        .field("variable")?
        .texts()?
        .into_iter()
        .zip(table.field("role")?.texts_or_empty()?)
        .collect())
}

/// A column's levels and whether they are ordered, if it has any.
fn levels_of(facts: Option<&Object<'_>>) -> Result<Option<(Vec<String>, bool)>> {
    let found = facts
        .and_then(|it| Some((it.get("values").filter(|it| it.is_text())?, it.flag("ordered"))));
    found.map(|(levels, is_ordered)| Ok((levels.texts()?, is_ordered))).transpose()
}
