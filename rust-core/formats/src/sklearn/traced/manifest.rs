//! The manifest of an exported file, which holds the traced steps.

use scoredata_model::error::{Error, Result, quote};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    #[serde(rename = "version")]
    _version: u64,
    /// The class of what was exported.
    pub algorithm: String,
    /// The raw columns, each with NumPy's name for its type, or `text`, `time` or `unused`.
    pub columns: Vec<(String, String)>,
    pub options: Vec<(String, String)>,
    /// What the pipeline calls its prepared columns, if it says.
    #[serde(default)]
    pub prepared_names: Vec<String>,
    /// The means of the prepared columns over the rows that were exported with, if reasons need them.
    #[serde(default)]
    pub prepared_means: Vec<(String, f64)>,
    /// The means of the numeric raw columns.
    #[serde(default)]
    pub column_means: Vec<(String, f64)>,
    /// The last one holds the outputs.
    pub nodes: Vec<Node>,
}

/// One operation, on the results of earlier ones.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Node {
    pub op: String,
    #[serde(default)]
    pub of: Vec<usize>,
    /// As text, since JSON has neither NaN nor infinity.
    #[serde(default)]
    numbers: Vec<String>,
    #[serde(default)]
    pub texts: Vec<String>,
}

impl Node {
    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.numbers.iter().map(|it| it.parse().map_err(|_| self.misfit())).collect()
    }

    pub fn misfit(&self) -> Error {
        Error::malformed(format!("{} does not suit what it is given", quote(&self.op)))
    }
}
