//! The file that `scoredata.export` writes: a zip of a manifest, which holds the traced steps, and a
//! pickle of the fitted objects that those call. docs/export.md describes it.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Model, limits};
use serde::Deserialize;

use crate::folder::Folder;
use crate::json::Document;
use crate::{pickle, sklearn};

pub(super) const MANIFEST: &str = "scoredata.json";
const PARTS: &str = "parts.pkl";
/// The newest version of the format. A change that an older reader would misread needs a new one.
const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Head {
    version: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    #[serde(rename = "version")]
    _version: u64,
    /// The class of what was exported.
    pub algorithm: String,
    /// The raw columns, each with NumPy's name for its type, or `text`, `time` or `unused`.
    pub columns: Vec<(String, String)>,
    options: Vec<(String, String)>,
    /// What the pipeline calls its prepared columns, if it says.
    #[serde(default)]
    prepared_names: Vec<String>,
    /// The means of the prepared columns over the rows that were exported with, if reasons need them.
    #[serde(default)]
    prepared_means: Vec<(String, f64)>,
    /// The same for the numeric raw columns.
    #[serde(default)]
    column_means: Vec<(String, f64)>,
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

pub(super) fn read(mut folder: Folder<'_>) -> Result<Model> {
    limits::EXPORT_BYTES.check(folder.size(MANIFEST))?;
    let text = folder.text(MANIFEST)?;
    let document = Document::new(&text)?;
    let Head { version } = document.parse()?;
    if version != VERSION {
        let what = format_args!("version {version} of the format of scoredata.export");
        return Err(Error::unsupported(what, "upgrade scoredata, or export with this release"));
    }
    let manifest: Manifest = document.parse()?;
    limits::TRACED_NODES.check(manifest.nodes.len())?;
    let parts = folder.take(PARTS)?;
    let mut model = pickle::load(&parts)?.read(|parts| sklearn::read_traced(&manifest, parts))?;
    model.name_prepared(&manifest.prepared_names);
    model.note_means(&manifest.prepared_means, &manifest.column_means);
    model.schema_mut().options = manifest.options;
    Ok(model)
}
