//! The file that `scoredata.export` writes: a zip of a manifest, which holds the traced steps, and a
//! pickle of the fitted objects that those call. docs/export.md describes it.

use scoredata_model::error::{Error, Result};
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

pub(super) fn read(mut folder: Folder<'_>) -> Result<Model> {
    limits::EXPORT_BYTES.check(folder.size(MANIFEST))?;
    let text = folder.text(MANIFEST)?;
    let document = Document::new(&text)?;
    let Head { version } = document.parse()?;
    if version != VERSION {
        let what = format_args!("version {version} of the format of scoredata.export");
        return Err(Error::unsupported(what, "upgrade scoredata, or export with this release"));
    }
    let manifest: sklearn::Manifest = document.parse()?;
    limits::TRACED_NODES.check(manifest.nodes.len())?;
    let parts = folder.take(PARTS)?;
    let mut model = pickle::load(&parts)?.read(|parts| sklearn::read_traced(&manifest, parts))?;
    model.name_prepared(&manifest.prepared_names);
    model.note_means(&manifest.prepared_means, &manifest.column_means);
    model.schema_mut().options = manifest.options;
    Ok(model)
}
