//! `modelDetails.json`: what a manifest leaves out. Older releases do not state an offset there,
//! and no XGBoost model states how its categories were encoded.

use scoredata_model::error::{Error, Result, quote};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::super::columns::{Field, Layout};
use super::archive::{Archive, MANIFEST};
use super::manifest::Manifest;

const OFFSET: &str = "offset_column";
const ENCODING: &str = "categorical_encoding";
const DETAILS: &str = "experimental/modelDetails.json";

/// How a model was trained, beyond what its manifest says.
#[derive(Default)]
pub struct Details {
    /// The name of the offset.
    pub offset: Option<String>,
    /// An encoding of categories that the manifest does not mention.
    encoding: Option<String>,
    /// The columns before that encoding.
    original_names: Vec<String>,
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow, default)]
    parameters: Vec<Parameter<'a>>,
    #[serde(default)]
    output: Columns,
}

#[derive(Deserialize)]
struct Parameter<'a> {
    name: &'a str,
    actual_value: &'a RawValue,
}

#[derive(Default, Deserialize)]
struct Columns {
    original_names: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct NamedColumn {
    column_name: String,
}

impl Details {
    /// The file can be large, so it is read only if the manifest leaves something open.
    pub fn read(archive: &mut Archive, manifest: &Manifest) -> Result<Self> {
        let stated = manifest.text(OFFSET).map(str::to_owned);
        let candidate = manifest.special_columns()?.first().filter(|_| stated.is_none());
        let states_encoding = manifest.mentions("_genmodel_encoding");
        let path = manifest.path(DETAILS);
        if (candidate.is_some() || !states_encoding) && archive.contains(&path) {
            let unreadable = |_| Error::malformed(format!("{DETAILS} cannot be read"));
            let found = Self::parse(&archive.text(&path)?).map_err(unreadable)?;
            let encoding = found.encoding.filter(|_| !states_encoding);
            return Ok(Self { offset: stated.or(found.offset), encoding, ..found });
        }
        // The first releases wrote `null` whether or not there was an offset.
        match candidate.filter(|_| manifest.mentions(OFFSET)) {
            None => Ok(Self { offset: stated, ..Self::default() }),
            Some(candidate) => Err(Error::unsupported(
                format_args!("a MOJO too old to say whether {} is an offset", quote(candidate)),
                format_args!(
                    "in its {MANIFEST}, set {OFFSET} to the offset, or delete it if there is none"
                ),
            )),
        }
    }

    fn parse(text: &str) -> serde_json::Result<Self> {
        let File { parameters, output } = serde_json::from_str(text)?;
        let value = |name| {
            parameters.iter().find(|it| it.name == name).map_or("null", |it| it.actual_value.get())
        };
        let offset: Option<NamedColumn> = serde_json::from_str(value(OFFSET))?;
        // A GLM can be told to fit with an offset, and to predict without it.
        let is_removed: Option<bool> = serde_json::from_str(value("remove_offset_effects"))?;
        let encoding: Option<String> = serde_json::from_str(value(ENCODING))?;
        let keeps_levels = ["AUTO", "Enum", "SortByResponse", "OneHotInternal"];
        Ok(Self {
            offset: offset.filter(|_| is_removed != Some(true)).map(|column| column.column_name),
            encoding: encoding.filter(|it| !keeps_levels.contains(&it.as_str())),
            original_names: output.original_names.unwrap_or_default(),
        })
    }

    /// The layout of a model whose manifest lists `fields`, and no encoding.
    pub fn layout(&self, fields: Vec<Field>) -> Result<Layout> {
        if self.encoding.as_deref() == Some("OneHotExplicit") && !self.original_names.is_empty() {
            return Layout::of_one_hot_names(fields, &self.original_names);
        }
        self.check_unencoded(&fields)?;
        Layout::new(fields, None)
    }

    /// Refuses a model whose `fields` may be encoded categories.
    pub fn check_unencoded(&self, fields: &[Field]) -> Result<()> {
        // Every encoding but the one to labels renames the columns that it changes.
        let originals: foldhash::HashSet<&String> = self.original_names.iter().collect();
        let is_unchanged = fields.iter().all(|field| originals.contains(&field.name));
        match &self.encoding {
            Some(name) if name == "LabelEncoder" || !is_unchanged => Err(Error::unsupported(
                format_args!("a MOJO that lacks the levels of its {ENCODING}, {},", quote(name)),
                format_args!("train the model with {ENCODING} set to AUTO"),
            )),
            _ => Ok(()),
        }
    }
}
