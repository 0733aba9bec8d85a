//! The file that the option `levels` names. It maps a feature to its levels in the order of their
//! codes, to an object of levels with their codes, or to the word `"codes"`.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;

use super::{fold_name, list, list_names};
use crate::error::{Error, Result, quote};
use crate::model::{Feature, FeatureKind, Schema};
use crate::{limits, text};

/// What a levels file says of one feature.
#[derive(Debug)]
pub(super) enum Given {
    /// Its levels, each with its code.
    Levels(Vec<(String, u32)>),
    /// The data holds its codes.
    Codes,
}

/// A levels file that is well-formed, but not yet held against a model.
#[derive(Debug, Default)]
pub struct LevelsFile(Vec<(String, Given)>);

impl LevelsFile {
    /// Reads the file's content.
    pub fn parse(file: &[u8]) -> Result<Self> {
        limits::FILE_BYTES.check(file.len())?;
        let (text, true) = text::decode(file) else {
            return Err(Error::Option("the levels file is not UTF-8; save it as UTF-8".into()));
        };
        // The parser's own message would quote the file.
        let Entries(entries) = serde_json::from_str(&text).map_err(|error| {
            Error::Option(format!(
                "the levels file must be JSON of the form {{\"feature\": [\"level\", ...]}}; it \
                 departs from that at line {}, column {}",
                error.line(),
                error.column()
            ))
        })?;
        let read = |(name, entry): (String, Json)| match Given::of(entry) {
            Ok(given) => Ok((name, given)),
            Err(fault) => Err(refusal(&name, fault)),
        };
        entries.into_iter().map(read).collect::<Result<_>>().map(Self)
    }

    /// What the file says of each feature, checked against what the model knows of it.
    ///
    /// A file may describe more columns than the model uses. But one that names no feature is for
    /// another model, and a stray name beside a category that is left to codes is likely its name.
    pub(super) fn apply_to(self, schema: &Schema) -> Result<Vec<Option<Given>>> {
        let features = &schema.features;
        let exact: HashMap<&str, usize> = features.iter().map(|it| &*it.name).zip(0..).collect();
        let folded: HashMap<_, _> =
            features.iter().map(|it| fold_name(&it.name)).zip(0..).collect();
        let mut all: Vec<Option<Given>> = features.iter().map(|_| None).collect();
        let mut strays = Vec::new();
        for (name, given) in self.0 {
            let Some(&feature) = exact.get(&*name).or_else(|| folded.get(&fold_name(&name))) else {
                strays.push(quote(name));
                continue;
            };
            given.check(&features[feature]).map_err(|fault| refusal(&name, fault))?;
            if all[feature].replace(given).is_some() {
                return Err(refusal(&name, "is given twice".into()));
            }
        }
        let left_to_codes = |(feature, given): (&Feature, &Option<Given>)| {
            given.is_none() && matches!(feature.kind, FeatureKind::Codes { .. })
        };
        let fault = match &strays[..] {
            [_, ..] if features.iter().zip(&all).any(left_to_codes) => {
                format!("names {}, which the model lacks", list(strays))
            }
            _ if all.iter().all(Option::is_none) && takes_codes(schema) => {
                "names no feature".into()
            }
            _ => return Ok(all),
        };
        Err(Error::Option(format!(
            "the levels file {fault}; the model's features are: {}",
            list_names(schema.input_names())
        )))
    }
}

/// Whether some feature could be scored otherwise with a levels file than without.
fn takes_codes(schema: &Schema) -> bool {
    schema.features.iter().any(|feature| match feature.kind {
        FeatureKind::Codes { .. } => true,
        FeatureKind::Numeric => feature.inferred.is_some(),
        _ => false,
    })
}

fn refusal(feature: &str, fault: String) -> Error {
    Error::Option(format!("the levels file's entry for {} {fault}", quote(feature)))
}

impl Given {
    fn of(entry: Json) -> Result<Self, String> {
        let levels: Option<Vec<(String, u32)>> = match entry {
            Json::String(word) if word.eq_ignore_ascii_case("codes") => return Ok(Self::Codes),
            Json::Array(names) => names
                .into_iter()
                .zip(0..)
                .map(|(name, code)| Some((name_of(name)?, code)))
                .collect(),
            Json::Object(codes) => {
                let code = |code: Json| code.as_u64().filter(|&it| it < limits::LEVELS.most as u64);
                codes.into_iter().map(|(name, it)| Some((name, code(it)? as u32))).collect()
            }
            _ => return Err("must be a list of levels, an object of codes, or \"codes\"".into()),
        };
        let levels = levels.ok_or("holds something other than names, or than whole codes")?;
        let mut distinct = HashSet::new();
        match levels.iter().find(|(name, _)| !distinct.insert(name)) {
            Some((name, _)) => Err(format!("repeats {}", quote(name))),
            None => Ok(Self::Levels(levels)),
        }
    }

    fn check(&self, feature: &Feature) -> Result<(), String> {
        let no_codes = || Err("does not apply: the model stores no codes for that feature".into());
        let Self::Levels(levels) = self else {
            return if matches!(feature.kind, FeatureKind::Hashed { .. }) {
                no_codes()
            } else {
                Ok(())
            };
        };
        let (count, is_exact) = match (&feature.kind, feature.inferred) {
            (FeatureKind::Levels(stored), None) => (stored.len(), true),
            (_, Some(inferred)) => (inferred.count, false),
            (FeatureKind::Codes { count }, _) => (*count, false),
            (FeatureKind::Unnamed { count, count_is_exact, .. }, _) => (*count, *count_is_exact),
            _ => return no_codes(),
        };
        let given = levels.iter().map(|&(_, code)| code as usize + 1).max().unwrap_or(0);
        if given < count || (is_exact && given > count) {
            let least = if is_exact { "" } else { "at least " };
            return Err(format!("has {given} levels, but the model has {least}{count}"));
        }
        let FeatureKind::Levels(stored) = &feature.kind else { return Ok(()) };
        let codes: HashMap<&String, u32> = stored.iter().zip(0..).collect();
        match levels.iter().find(|(name, code)| codes.get(name).is_some_and(|it| it != code)) {
            // Where the reader may have given a list to the wrong feature, the user knows better.
            Some(_) if feature.inferred.is_some() && !is_reordering(levels, &codes) => Ok(()),
            Some((name, _)) => {
                Err(format!("puts {} in another place than the model does", quote(name)))
            }
            None => Ok(()),
        }
    }
}

fn is_reordering(levels: &[(String, u32)], stored: &HashMap<&String, u32>) -> bool {
    let names: HashSet<&String> = levels.iter().map(|(name, _)| name).collect();
    stored.keys().all(|name| names.contains(name)) || names.iter().all(|it| stored.contains_key(it))
}

fn name_of(level: Json) -> Option<String> {
    match level {
        Json::String(name) => Some(name),
        Json::Number(_) | Json::Bool(_) => Some(level.to_string()),
        _ => None,
    }
}

/// An object's entries. A map would hide a key that is given twice.
pub(crate) struct Entries(pub Vec<(String, Json)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
