//! The settings that most steps have.

use scoredata_model::error::Result;

use crate::pickle::Object;
use crate::sklearn::frame::{unknown_setting, word};
use crate::sklearn::libraries::named::names;

/// The columns that a step works on.
pub fn variables(step: Object<'_>) -> Result<Vec<String>> {
    names(step.attribute("variables_")?)
}

/// Whether a step raises an error for a gap. One without the setting does.
pub fn is_strict(step: Object<'_>) -> Result<bool> {
    match word(step, "missing_values") {
        "" | "raise" => Ok(true),
        "ignore" => Ok(false),
        _ => Err(unknown_setting(step, "missing_values")),
    }
}
