//! The distributions of some rows, against which later rows are held, and the files that hold them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::distribution::Distribution;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::summary::Histogram;

const KEY: &str = "distributions";
/// How a file writes a quotation mark: as it is, doubled as in CSV, or escaped as in Spark's CSV
/// and in a string of JSON.
const QUOTES: [&str; 3] = ["\"", "\"\"", "\\\""];

/// What an audit keeps of its rows for later ones. It is the key `distributions` of its JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub(super) model: String,
    /// Older files lack it.
    #[serde(default)]
    pub(super) preparation: Option<String>,
    pub(super) rows: u64,
    pub(super) features: Vec<Distribution>,
    pub(super) score: Distribution,
}

impl Baseline {
    /// Reads the JSON of `scoredata_baseline`, or that of an audit. SQL clients write it under a
    /// header, between borders or in quotes, and all that is passed over.
    pub fn from_json(file: &[u8]) -> Result<Self> {
        let text = crate::text::decode(file).0;
        let mut found = QUOTES.iter().flat_map(|quote| values(&text, quote).map(|it| (it, *quote)));
        let (json, quote) = found.next().ok_or_else(|| refusal(absence(&text)))?;
        if found.next().is_some() {
            return Err(refusal("it holds several baselines, as under GROUP BY"));
        }
        let json = unquoted(json, quote);
        // The parser's own message would quote the file.
        let it = Self::deserialize(&mut serde_json::Deserializer::from_str(&json))
            .map_err(|_| refusal("it is damaged, or a client has cut the long line short"))?;
        if it.is_sound() { Ok(it) } else { Err(refusal("its counts are damaged")) }
    }

    /// What `scoredata_baseline` returns. It is one line, with no tab.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&BTreeMap::from([(KEY, self)])).expect("plain fields serialize")
    }

    /// The number of rows, without header lines.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The rows in which an input, counted in the model's order, is NULL.
    pub fn nulls(&self, input: usize) -> u64 {
        self.features.get(input).map_or(0, |it| it.nulls)
    }

    /// The rows in which it is unseen or invalid.
    pub fn rejected(&self, input: usize) -> u64 {
        self.features.get(input).map_or(0, |it| it.rejected)
    }

    /// The mean of a numeric input's finite values, if it had any and the file tells.
    pub fn mean(&self, input: usize) -> Option<f64> {
        self.features.get(input)?.mean
    }

    /// The rows with each level of a category, if the file tells.
    pub fn levels(&self, input: usize) -> Option<&BTreeMap<String, u64>> {
        self.features.get(input)?.levels.as_ref()
    }

    /// An input's encoded values, and whether they stand for levels.
    pub(crate) fn values(&self, input: usize) -> Option<(&Histogram, bool)> {
        self.features.get(input).map(|it| (&it.values, it.are_levels))
    }

    /// Fails unless it describes the inputs of the model with this digest and this [`preparation`].
    pub(crate) fn check_made_with(&self, digest: &str, preparation: &str) -> Result<()> {
        let fault = if self.model != digest {
            "the baseline was made with another model; make it again with this one"
        } else if self.preparation.as_ref().is_some_and(|it| it != preparation) {
            "the baseline was made with other options for steps, prepare or dummies, and so \
             describes other columns; make it again with these"
        } else {
            return Ok(());
        };
        Err(Error::Value(fault.into()))
    }

    pub(super) fn is_sound(&self) -> bool {
        self.features.iter().chain([&self.score]).all(|it| it.values.is_sound())
    }
}

/// What the options say of the steps between the table and the model's file.
pub(crate) fn preparation(options: &Options) -> String {
    let recipe = &options.compile.recipe;
    let (steps, dummies) = (recipe.steps.join(","), recipe.dummies.join(","));
    format!("steps={steps}&prepare={}&dummies={dummies}", recipe.prepare.len())
}

/// The text from each object on that stands under [`KEY`].
fn values<'a>(text: &'a str, quote: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let key = format!("{quote}{KEY}{quote}");
    let ends: Vec<usize> = text.match_indices(&key).map(|(at, key)| at + key.len()).collect();
    let values = ends.into_iter().filter_map(|end| text[end..].trim_start().strip_prefix(':'));
    values.map(str::trim_start).filter(|it| it.starts_with('{'))
}

fn unquoted(text: &str, quote: &str) -> String {
    if !quote.starts_with('\\') {
        return text.replace(quote, "\"");
    }
    text.split("\\\\").map(|part| part.replace(quote, "\"")).collect::<Vec<_>>().join("\\")
}

/// Why a file may hold no baseline.
fn absence(text: &str) -> &'static str {
    let mut cells = text.split(|it: char| it == '|' || it.is_whitespace());
    if text.trim().is_empty() {
        "it is empty"
    } else if text.contains(['\0', '\u{fffd}']) {
        "it is no plain text, but compressed or in another format"
    } else if text.len() < 1000 && cells.any(|it| matches!(it, "\\N" | "NULL")) {
        "it holds NULL, as from a query that found no rows"
    } else {
        "it has no key 'distributions'"
    }
}

fn refusal(cause: &str) -> Error {
    Error::Value(format!(
        "this is not what scoredata audit --json prints, or scoredata_baseline returns: {cause}; \
         make the baseline again"
    ))
}
