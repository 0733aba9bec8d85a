//! The words for a value that cannot be scored.

use super::converter::Converter;
use super::level_index::{Fit, LevelIndex};
use super::value::unquoted;
use super::{Flaw, Value, fold_name};
use crate::error::{Error, quote};
use crate::options::{Matching, Options};

/// Longer values get no suggestion, since comparing them with every level would be slow.
const MOST_SUGGESTED_BYTES: usize = 100;
/// The least similarity, from 0 to 1, at which a level is suggested.
const LEAST_SIMILARITY: f64 = 0.6;

/// A flawed value in its setting.
pub(super) struct Complaint<'a> {
    pub feature: &'a str,
    pub converter: &'a Converter,
    /// Why the trainer has no answer for NULL, if that is what refuses it.
    pub refuses_null: Option<&'a str>,
    pub needs_value: bool,
    pub has_inferred_levels: bool,
    pub value: Value<'a>,
    pub flaw: Flaw,
    pub options: &'a Options,
}

impl Complaint<'_> {
    pub fn summary(&self) -> String {
        let (feature, value) = (quote(self.feature), quote(&*self.value.to_text()));
        match self.flaw {
            Flaw::Null if self.value == Value::Null => format!("feature {feature} is NULL"),
            Flaw::Null => format!("feature {feature} has the value {value}, which counts as NULL"),
            Flaw::Unseen => format!("feature {feature} has the unseen level {value}"),
            Flaw::Invalid if matches!(self.converter, Converter::Time) => {
                format!("feature {feature} has the invalid time {value}")
            }
            Flaw::Invalid => format!("feature {feature} has the invalid number {value}"),
            Flaw::Ambiguous => format!("feature {feature} has the ambiguous value {value}"),
        }
    }

    #[cold]
    pub fn error(&self) -> Error {
        let remedy = |key| {
            let spell = |value| self.options.spelling.of(key, value);
            let (missing, null) = (spell("missing"), spell("null"));
            match self.needs_value && key != "unseen" {
                true => format!("use {null} for NULL"),
                false => format!("use {missing} to score it as missing, or {null} for NULL"),
            }
        };
        let (hint, remedy) = match self.flaw {
            Flaw::Null => match self.refuses_null {
                Some(reason) => {
                    (Some(reason.into()), format!("fill it as in training, or {}", remedy("null")))
                }
                None => (None, remedy("null")),
            },
            Flaw::Unseen if matches!(self.converter, Converter::Hashed(_)) => {
                let spell = self.options.spelling.of("unseen", "missing");
                (self.known_spelling(), format!("use {spell} to score it as a new value"))
            }
            Flaw::Unseen => (
                self.header_hint().or_else(|| self.codes_hint()).or_else(|| self.near_level()),
                remedy("unseen"),
            ),
            Flaw::Invalid => (self.header_hint(), remedy("invalid")),
            Flaw::Ambiguous => (self.rivals(), "pass the level's exact text as a string".into()),
        };
        let hint = hint.map(|hint| format!(" ({hint})")).unwrap_or_default();
        Error::Value(format!("{}{hint}; {remedy}", self.summary()))
    }

    /// The error for text that may be a CHAR with its padding.
    #[cold]
    pub fn padding_error(&self) -> Error {
        Error::Value(format!(
            "{}, which is a known one but for trailing spaces, and the host does not say whether \
             they are the padding of a CHAR; pass rtrim(column), or use {}",
            self.summary(),
            self.options.spelling.of("match", "loose"),
        ))
    }

    fn levels(&self) -> Option<&LevelIndex> {
        if let Converter::Named { index, .. } = self.converter { Some(index) } else { None }
    }

    fn known_spelling(&self) -> Option<String> {
        let Converter::Hashed(levels) = self.converter else { return None };
        let known = levels.respelled(self.value.to_text().as_bytes());
        Some(self.did_you_mean(known.as_deref().unwrap_or("nan")))
    }

    fn did_you_mean(&self, level: &str) -> String {
        let loose = self.options.spelling.of("match", "loose");
        format!("did you mean {}? {loose} accepts it", quote(level))
    }

    fn codes_hint(&self) -> Option<String> {
        let code: usize = self.value.to_text().trim_end_matches(".0").parse().ok()?;
        let levels = self.options.spelling.of("levels", "FILE.json");
        (self.has_inferred_levels && code < self.levels()?.names().len())
            .then(|| format!("if the column holds codes, say so with \"codes\" in {levels}"))
    }

    fn header_hint(&self) -> Option<String> {
        let text = self.value.to_text();
        let bare = String::from_utf8_lossy(unquoted(text.as_bytes()).unwrap_or(text.as_bytes()));
        (fold_name(&bare) == fold_name(self.feature))
            .then(|| "that is the feature's own name, so a header line was read as data".into())
    }

    fn near_level(&self) -> Option<String> {
        let levels = self.levels()?;
        if let Ok(Fit { level, rival: None }) = levels.fit(self.value, Matching::Loose) {
            return Some(self.did_you_mean(&levels.names()[level as usize]));
        }
        let text = Some(self.value.to_text().to_lowercase());
        let text = text.filter(|text| text.len() <= MOST_SUGGESTED_BYTES)?;
        let (_, nearest) = (levels.names().iter().rev())
            .filter(|name| name.len() <= MOST_SUGGESTED_BYTES)
            .map(|name| (strsim::normalized_damerau_levenshtein(&text, &name.to_lowercase()), name))
            .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!("did you mean {}?", quote(nearest)))
    }

    fn rivals(&self) -> Option<String> {
        let levels = self.levels()?;
        let fit = levels.fit(self.value, self.options.matching).ok()?;
        let name = |level: u32| quote(&levels.names()[level as usize]);
        Some(format!("it fits both {} and {}", name(fit.level), name(fit.rival?)))
    }
}
