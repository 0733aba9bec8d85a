//! What the JSON readers share: the trainers' dialect made standard, and lists that are measured
//! before memory is spent on them.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use scoredata_model::error::{Error, Result};
use scoredata_model::limits::{self, Limit};
use serde::Deserialize;
use serde::de::{Deserializer, Error as _, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The words that trainers write although JSON lacks them. Each stand-in is as long as its word,
/// so that the parser's positions hold for the user's file.
const STAND_INS: [(&str, &str); 2] = [("NaN", NAN), ("Infinity", "1e999999")];
pub(super) const NAN: &str = "\"?\"";
/// More than any trainer's outermost object has.
const MOST_KEYS: usize = 64;

/// JSON text that is within the limits on nesting and strings.
pub(super) struct Document<'a> {
    text: Cow<'a, str>,
    keys: Vec<&'a str>,
}

impl<'a> Document<'a> {
    /// Looks the text over. It is copied only if it holds a bare `NaN` or `Infinity`.
    pub fn new(source: &'a str) -> Result<Self> {
        let mut document = Self { text: Cow::Borrowed(source), keys: Vec::new() };
        let bytes = source.as_bytes();
        let (mut next, mut depth) = (0, 0_usize);
        let is_mark = |byte: &u8| matches!(byte, b'"' | b'[' | b']' | b'{' | b'}' | b'N' | b'I');
        while let Some(skipped) = bytes[next..].iter().position(is_mark) {
            let at = next + skipped;
            next = at + 1;
            match bytes[at] {
                b'"' => {
                    next = end_of_string(bytes, next).ok_or_else(cut_short)?;
                    limits::STRING_BYTES.check(next - at)?;
                    if depth == 1 && document.keys.len() < MOST_KEYS {
                        document.keys.push(&source[at + 1..next - 1]);
                    }
                }
                b'[' | b'{' => depth = limits::NESTING.check(depth + 1)?,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {
                    let found = STAND_INS.iter().find(|(word, _)| source[at..].starts_with(word));
                    if let Some((word, stand_in)) = found {
                        document.text.to_mut().replace_range(at..at + word.len(), stand_in);
                    }
                }
            }
        }
        if depth > 0 { Err(cut_short()) } else { Ok(document) }
    }

    /// The text, as standard JSON.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the outermost object holds this key.
    pub fn has_key(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }

    pub fn parse<'de, T: Deserialize<'de>>(&'de self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(complaint)
    }
}

fn cut_short() -> Error {
    Error::malformed("it is cut short")
}

fn end_of_string(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)? + 1;
        if text[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// A parser's complaint, without the text of the file that `serde` would quote in it.
pub(super) fn complaint(error: impl fmt::Display) -> Error {
    let message = error.to_string();
    if let Some(limit) = message.strip_prefix(&Error::Limit(String::new()).to_string()) {
        return Error::Limit(limit.to_owned());
    }
    match (message.find(['"', '`']), message.rfind(", expected ")) {
        (Some(start), Some(end)) if start < end => {
            Error::malformed(format_args!("{}{}", message[..start].trim_end(), &message[end..]))
        }
        _ => Error::Malformed(message),
    }
}

/// Reads a list with an item for each feature.
pub(super) fn per_feature<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    bounded(source, limits::FEATURES)
}

/// Reads a list with an item for each tree.
pub(super) fn per_tree<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    bounded(source, limits::TREES)
}

/// Reads a list with an item for each class.
pub(super) fn per_class<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    bounded(source, limits::CLASSES)
}

/// Reads a list with an item for each level of a symmetric tree.
pub(super) fn per_level<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    bounded(source, limits::SYMMETRIC_DEPTH)
}

/// Reads a list, or `null` as an empty one, and stops as soon as it passes `limit`.
fn bounded<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
    limit: Limit,
) -> Result<Vec<T>, D::Error> {
    struct Items<T>(Limit, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a list")
        }

        fn visit_unit<E>(self) -> Result<Vec<T>, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element()? {
                self.0.check(items.len() + 1).map_err(A::Error::custom)?;
                items.push(item);
            }
            items.shrink_to_fit();
            Ok(items)
        }
    }

    source.deserialize_any(Items(limit, PhantomData))
}

/// The name of a class or a level, which a file writes as a string, a number or a boolean.
#[derive(Clone)]
pub(super) struct Name(pub String);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let wrong = || D::Error::custom("expected a name");
        // Booleans are spelled as in Python, where they came from.
        Ok(Self(match <&RawValue>::deserialize(source)?.get() {
            "true" => "True".to_owned(),
            "false" => "False".to_owned(),
            text if text.starts_with('"') => serde_json::from_str(text).map_err(|_| wrong())?,
            text if text.starts_with(['[', '{', 'n']) => return Err(wrong()),
            number => number.to_owned(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numbers::Numbers;

    #[test]
    fn bare_words_become_numbers_but_strings_keep_them() {
        let document = Document::new(r#"[[NaN, Infinity,-Infinity, 0.1], "\" NaN"]"#).unwrap();
        let (numbers, text): (Numbers, String) = document.parse().unwrap();
        assert_eq!(format!("{:?}", numbers.floats::<f32>().unwrap()), "[NaN, inf, -inf, 0.1]");
        assert_eq!(text, "\" NaN");
    }

    #[test]
    fn a_float32_is_rounded_once() {
        // By way of float64, these digits give the neighbouring float32.
        assert_eq!(Numbers::Text("7.038531e-26").floats::<f32>().unwrap(), [7.038531e-26]);
    }

    #[test]
    fn a_complaint_does_not_quote_the_file() {
        let error = Document::new(r#""secret, expected x""#).unwrap().parse::<u8>().unwrap_err();
        assert_eq!(
            error,
            Error::malformed("invalid type: string, expected u8 at line 1 column 20")
        );
    }
}
