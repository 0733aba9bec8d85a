//! Categories that the model knows by their hashes alone.
//!
//! Any text has a hash, so a really new value gets the trainer's own number. But another spelling
//! of a known value would score as a stranger too: the hashes that the model has seen decide.

use super::number::Number;
use super::rules::Rules;
use super::value::{NULL_PARTITION, unescaped, unpadded, unquoted};
use super::{Flaw, Value};
use crate::options::Matching;

/// The widest zero-padded spelling of a number that is tried.
const MOST_PADDED_DIGITS: usize = 10;

#[derive(Debug)]
pub(super) struct HashedLevels {
    pub hash: fn(&[u8]) -> u32,
    pub known: Vec<u32>,
}

impl HashedLevels {
    /// The hash that stands for NULL.
    pub fn of_null(&self) -> u32 {
        (self.hash)(b"nan")
    }

    #[inline]
    pub fn knows(&self, text: &[u8]) -> bool {
        self.known.binary_search(&(self.hash)(text)).is_ok()
    }

    #[inline]
    pub fn find(&self, value: Value<'_>, rules: &Rules) -> Result<u32, Flaw> {
        if let Value::Text(text) | Value::Padded(text) | Value::Field(text) = value {
            let hash = (self.hash)(text);
            if self.known.binary_search(&hash).is_ok() {
                return Ok(hash);
            }
        }
        Ok((self.hash)(&self.spelling(value, rules)?))
    }

    /// The text whose hash a value is.
    pub fn spelling(&self, value: Value<'_>, rules: &Rules) -> Result<Vec<u8>, Flaw> {
        let spellings = match value {
            Value::Null => return Err(Flaw::Null),
            Value::Text(text) | Value::Padded(text) | Value::Field(text) if self.knows(text) => {
                return Ok(text.to_vec());
            }
            Value::Text(NULL_PARTITION) => return Err(Flaw::Null),
            Value::Padded(text) => return self.spelling(Value::Text(unpadded(text)), rules),
            Value::Text(text) => return self.of_unknown_text(text, None, rules),
            // pandas writes a gap so, and Hive the empty string.
            Value::Field([]) if rules.doubts_empty_fields => match self.knows(b"nan") {
                true if rules.matching == Matching::Exact => return Err(Flaw::Unseen),
                _ => return Err(Flaw::Null),
            },
            Value::Field(text) => {
                return self.of_unknown_text(text, Value::spelled_by(text), rules);
            }
            typed => spellings_of(typed).ok_or(Flaw::Null)?,
        };
        let first = spellings[0].clone();
        Ok(self.known_among(spellings)?.unwrap_or(first).into_bytes())
    }

    /// `typed` is the boolean or time that a field of a text file spells.
    fn of_unknown_text(
        &self,
        text: &[u8],
        typed: Option<Value<'_>>,
        rules: &Rules,
    ) -> Result<Vec<u8>, Flaw> {
        let typed = typed.and_then(spellings_of).into_iter().flatten();
        let equal = unescaped(text).into_iter().chain(typed);
        match (self.known_among(equal.collect())?, rules.matching) {
            (Some(known), _) => Ok(known.into_bytes()),
            (None, Matching::Loose) => {
                Ok(self.known_among(respellings(text))?.map_or(text.to_vec(), String::into_bytes))
            }
            (None, _) if self.respelled(text).is_some() => Err(Flaw::Unseen),
            (None, _) => Ok(text.to_vec()),
        }
    }

    /// A known value that `text` is another spelling of.
    pub fn respelled(&self, text: &[u8]) -> Option<String> {
        let candidates = if self.known.is_empty() { Vec::new() } else { respellings(text) };
        candidates.into_iter().find(|it| self.knows(it.as_bytes()))
    }

    /// The one spelling that the model has seen.
    fn known_among(&self, spellings: Vec<String>) -> Result<Option<String>, Flaw> {
        let mut known = spellings.into_iter().filter(|text| self.knows(text.as_bytes()));
        let first = known.next();
        if known.any(|other| Some(&other) != first.as_ref()) {
            Err(Flaw::Ambiguous)
        } else {
            Ok(first)
        }
    }
}

/// The ways in which training data may have spelled a value that is no text, the likeliest first.
fn spellings_of(value: Value<'_>) -> Option<Vec<String>> {
    Some(match value {
        Value::Bool(value) => {
            let digit = u8::from(value).to_string();
            [letter_cases(&value.to_string()), vec![digit]].concat()
        }
        Value::Date(_) | Value::Timestamp { .. } => {
            let text = value.to_text();
            let day = text.strip_suffix(" 00:00:00").map(str::to_owned);
            [text.to_string(), text.replace(' ', "T")].into_iter().chain(day).collect()
        }
        Value::Float(narrow) => {
            let wide = Number::of(Value::Double(narrow.into()))?;
            [spellings(Number::of(value)?), spellings(wide)].concat()
        }
        number => spellings(Number::of(number)?),
    })
}

/// `text` without outer spaces, in other letter cases, and as the number or boolean that it spells.
fn respellings(text: &[u8]) -> Vec<String> {
    let bare = unquoted(text.trim_ascii()).unwrap_or(text).trim_ascii();
    let word = String::from_utf8_lossy(bare);
    let ungrouped =
        word.split(',').skip(1).all(|group| group.len() == 3).then(|| word.replace(',', ""));
    let number = ungrouped.and_then(|digits| Number::spelled_by(digits.as_bytes()));
    let flag = [Number::Whole(0), Number::Whole(1)].iter().position(|it| Some(*it) == number);
    let typed = Value::spelled_by(bare).or(flag.map(|flag| Value::Bool(flag == 1)));
    let others = number.map(spellings).into_iter().chain(typed.and_then(spellings_of)).flatten();
    letter_cases(&word).into_iter().chain(others).collect()
}

fn letter_cases(word: &str) -> Vec<String> {
    let lower = word.to_lowercase();
    let capitalized = |word: &str| {
        let first = word.chars().next().map_or(0, char::len_utf8);
        word[..first].to_uppercase() + &word[first..]
    };
    let title = lower.split_inclusive([' ', '-']).map(capitalized).collect();
    vec![word.to_owned(), word.to_uppercase(), capitalized(&lower), title, lower]
}

fn spellings(number: Number) -> Vec<String> {
    match number {
        Number::Fraction(bits) => vec![f64::from_bits(bits).to_string()],
        Number::Whole(whole) => {
            let plain = whole.to_string();
            let widths = plain.len() + 1..=MOST_PADDED_DIGITS;
            let padded = widths.map(|width| format!("{whole:0width$}"));
            [plain, format!("{whole}.0")].into_iter().chain(padded).collect()
        }
    }
}
