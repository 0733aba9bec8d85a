//! Finds the level that a value names.

use std::hash::Hash;

use foldhash::HashMap;
use once_cell::race::OnceBox;

use super::number::Number;
use super::short_text::{MOST_NAMES, OneProbe, ShortText};
use super::value::{Instant, unescaped, unpadded, unquoted};
use super::{Flaw, Value};
use crate::options::Matching;

/// The levels that share a key: one, or the first two of several.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub level: u32,
    pub rival: Option<u32>,
}

type Fits<Key> = HashMap<Key, Fit>;

/// The levels of one feature. Tables other than the exact one are built on first use.
#[derive(Debug)]
pub(super) struct LevelIndex {
    names: Vec<String>,
    /// What each level is encoded as.
    codes: Vec<u32>,
    /// Each level with its code, which spares a row one more miss of the cache.
    short: HashMap<ShortText, (u32, f64)>,
    long: HashMap<Box<[u8]>, u32>,
    one_probe: OnceBox<OneProbe>,
    numbers: OnceBox<Fits<Number>>,
    folded: OnceBox<Fits<String>>,
    instants: OnceBox<Fits<Instant>>,
}

impl LevelIndex {
    pub fn new(names: Vec<String>, codes: Vec<u32>) -> Self {
        // Of two equal names the later one wins, as in H2O's own scorer.
        let (mut short, mut long) = (HashMap::default(), HashMap::default());
        for ((name, &code), level) in names.iter().map(String::as_bytes).zip(&codes).zip(0..) {
            match ShortText::of(name) {
                Some(key) => _ = short.insert(key, (level, code.into())),
                None => _ = long.insert(name.into(), level),
            }
        }
        let (one_probe, numbers, folded, instants) = Default::default();
        Self { names, codes, short, long, one_probe, numbers, folded, instants }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What a level is encoded as.
    #[inline]
    pub fn code(&self, level: u32) -> f64 {
        self.codes[level as usize].into()
    }

    #[inline]
    pub fn exact(&self, text: &[u8]) -> Option<u32> {
        match ShortText::of(text) {
            Some(key) => self.short.get(&key).map(|it| it.0),
            None => self.long.get(text).copied(),
        }
    }

    /// The code of a name that is exact and short, as most are.
    #[inline(always)]
    pub fn short_code(&self, text: &[u8]) -> Option<f64> {
        self.short.get(&ShortText::of(text)?).map(|it| it.1)
    }

    /// The quickest way to most of those codes, unless the names are too many.
    pub fn one_probe(&self) -> Option<&OneProbe> {
        let entries = || self.short.iter().map(|(&name, &(_, code))| (name, code)).collect();
        (self.short.len() <= MOST_NAMES)
            .then(|| self.one_probe.get_or_init(|| Box::new(OneProbe::new(entries()))))
    }

    #[inline]
    pub fn find(&self, value: Value<'_>, matching: Matching) -> Result<u32, Flaw> {
        if let Value::Text(text) | Value::Field(text) | Value::Padded(text) = value
            && let Some(level) = self.exact(text)
        {
            return Ok(level);
        }
        match self.fit(value, matching)? {
            Fit { level, rival: None } => Ok(level),
            _ => Err(Flaw::Ambiguous),
        }
    }

    /// The levels that a value fits, short of being one's exact name.
    pub fn fit(&self, value: Value<'_>, matching: Matching) -> Result<Fit, Flaw> {
        let fit = match value {
            Value::Null => return Err(Flaw::Null),
            Value::Text(text) => return self.fit_text(text, matching),
            Value::Padded(text) => {
                let text = if self.exact(text).is_some() { text } else { unpadded(text) };
                return self.fit_text(text, matching);
            }
            // A DOUBLE column's missing value, as text.
            Value::Field(b"NaN") => return Err(Flaw::Null),
            Value::Field(text) => {
                if let Some(level) = unescaped(text).and_then(|it| self.exact(it.as_bytes())) {
                    return Ok(Fit { level, rival: None });
                }
                return match (self.fit_text(text, matching), Value::spelled_by(text)) {
                    (Err(Flaw::Unseen), Some(typed)) => self.fit(typed, matching),
                    (outcome, _) => outcome,
                };
            }
            Value::Bool(value) => self
                .by_folded(if value { "true" } else { "false" })
                .or_else(|| self.by_number(Number::Whole(value.into()))),
            Value::Date(_) | Value::Timestamp { .. } => self.by_instant(value),
            // pandas widens the levels of a float32 column, digits and all.
            Value::Float(narrow) => (self.by_number(Number::of(value).ok_or(Flaw::Null)?))
                .or_else(|| self.by_number(Number::of(Value::Double(narrow.into()))?)),
            number => self.by_value(Number::of(number).ok_or(Flaw::Null)?, matching),
        };
        fit.ok_or(Flaw::Unseen)
    }

    fn fit_text(&self, text: &[u8], matching: Matching) -> Result<Fit, Flaw> {
        let only = |level| Fit { level, rival: None };
        let mut bare = unquoted(text).filter(|_| matching != Matching::Literal).unwrap_or(text);
        let mut fit = self.exact(text).or_else(|| self.exact(bare)).map(only);
        if fit.is_none() && matching == Matching::Loose {
            bare = unquoted(text.trim_ascii()).unwrap_or(text).trim_ascii();
            fit = (self.exact(bare).map(only))
                .or_else(|| self.by_folded(&fold(std::str::from_utf8(bare).ok()?)))
                .or_else(|| self.by_value(Number::spelled_by(bare)?, matching));
        }
        fit.ok_or(if bare.is_empty() { Flaw::Null } else { Flaw::Unseen })
    }

    /// A level that was a float in training may be a rounded form of the number.
    fn by_value(&self, number: Number, matching: Matching) -> Option<Fit> {
        let is_float = |fit: &Fit| self.names[fit.level as usize].contains(['.', 'e']);
        let twin = || self.by_number(number.twin().filter(|_| matching == Matching::Loose)?);
        self.by_number(number).or_else(|| twin().filter(is_float))
    }

    fn by_number(&self, number: Number) -> Option<Fit> {
        let key = |name: &str| Number::spelled_by(name.as_bytes());
        self.numbers.get_or_init(|| self.index_by(key)).get(&number).copied()
    }

    fn by_folded(&self, folded: &str) -> Option<Fit> {
        self.folded.get_or_init(|| self.index_by(|name| Some(fold(name)))).get(folded).copied()
    }

    fn by_instant(&self, value: Value<'_>) -> Option<Fit> {
        let key = |name: &str| Value::spelled_by(name.as_bytes())?.instant();
        self.instants.get_or_init(|| self.index_by(key)).get(&value.instant()?).copied()
    }

    fn index_by<Key: Eq + Hash>(&self, key_of: impl Fn(&str) -> Option<Key>) -> Box<Fits<Key>> {
        let mut fits = Box::<Fits<Key>>::default();
        for (name, level) in self.names.iter().zip(0..) {
            if let Some(key) = key_of(name) {
                fits.entry(key)
                    .and_modify(|fit: &mut Fit| fit.rival = fit.rival.or(Some(level)))
                    .or_insert(Fit { level, rival: None });
            }
        }
        fits
    }
}

fn fold(name: &str) -> String {
    name.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::LevelIndex;

    #[test]
    fn names_that_differ_in_one_byte_or_in_length_are_told_apart() {
        let mut names = Vec::new();
        for length in 0..20 {
            names.push("\0".repeat(length));
            names.extend(
                (0..length).map(|at| "\0".repeat(at) + "x" + &"\0".repeat(length - at - 1)),
            );
        }
        let index = LevelIndex::new(names.clone(), (100..).take(names.len()).collect());
        for (name, level) in names.iter().zip(0..) {
            assert_eq!(index.exact(name.as_bytes()), Some(level), "{name:?}");
            assert_eq!(index.exact(format!("{name}y").as_bytes()), None);
            let code = (name.len() < 16).then_some(f64::from(100 + level));
            assert_eq!(index.short_code(name.as_bytes()), code);
            for more in ["", "y", "yyyyyyyyyyyyyyyy"] {
                let buffer = format!("{name}{more}");
                let code = code.filter(|_| buffer.len() >= 16);
                let found =
                    index.one_probe().unwrap().code_of_prefix(buffer.as_bytes(), name.len());
                assert!(found.is_none() || found == code, "{name:?}");
            }
        }
    }
}
