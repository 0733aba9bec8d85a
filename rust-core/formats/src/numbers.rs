//! A list of numbers that is not yet decoded, so that its length can be checked first.

use fast_float2::FastFloat;
use serde::Deserialize;
use serde::de::{Deserializer, Error as _};
use serde_json::value::RawValue;

use super::json::NAN;
use scoredata_model::error::{Error, Result};

#[derive(Clone, Copy)]
pub(super) enum Numbers<'a> {
    /// The items of a JSON list. `null` is an empty list.
    Text(&'a str),
    /// Records of `size` bytes, and how to read the number in one.
    Packed { bytes: &'a [u8], size: usize, read: fn(&[u8]) -> f64 },
}

/// float32 or float64.
pub(super) trait Float: FastFloat {
    fn of(number: f64) -> Self;
}

impl Float for f32 {
    fn of(number: f64) -> Self {
        number as f32
    }
}

impl Float for f64 {
    fn of(number: f64) -> Self {
        number
    }
}

impl Default for Numbers<'_> {
    fn default() -> Self {
        Self::Text("")
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Numbers<'a> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match <&RawValue>::deserialize(source)?.get() {
            "null" => Ok(Self::default()),
            text => (text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')))
                .map(|items| Self::Text(items.trim_ascii()))
                .ok_or_else(|| D::Error::custom("expected a list of numbers")),
        }
    }
}

/// The little-endian bytes at `AT` in a record.
pub(super) fn field<const AT: usize, const N: usize>(record: &[u8]) -> [u8; N] {
    record[AT..].first_chunk().copied().unwrap_or([0; N])
}

impl<'a> Numbers<'a> {
    /// A list, or a lone number as a list of one.
    pub fn one_or_many(value: &'a RawValue) -> Self {
        Self::deserialize(value).unwrap_or(Self::Text(value.get()))
    }

    /// The int32 at `AT` in each record.
    pub fn of_i32<const AT: usize>(bytes: &'a [u8], size: usize) -> Self {
        Self::Packed { bytes, size, read: |it| i32::from_le_bytes(field::<AT, 4>(it)).into() }
    }

    /// The float32 at `AT` in each record.
    pub fn of_f32<const AT: usize>(bytes: &'a [u8], size: usize) -> Self {
        Self::Packed { bytes, size, read: |it| f32::from_le_bytes(field::<AT, 4>(it)).into() }
    }

    pub fn of_f64(bytes: &'a [u8]) -> Self {
        Self::Packed { bytes, size: 8, read: |it| f64::from_le_bytes(field::<0, 8>(it)) }
    }

    pub fn len(self) -> usize {
        match self {
            Self::Text("") => 0,
            Self::Text(text) => 1 + memchr::memchr_iter(b',', text.as_bytes()).count(),
            Self::Packed { bytes, size, .. } => bytes.len() / size,
        }
    }

    /// The items of a JSON list, as they are written.
    pub fn items(self) -> impl Iterator<Item = &'a str> {
        let text = if let Self::Text(text) = self { text } else { "" };
        text.split_terminator([',']).map(str::trim_ascii)
    }

    /// Each is rounded once, from its digits. Some tools write NaN as `null`.
    pub fn floats<T: Float>(self) -> Result<Vec<T>> {
        let parse = |item: &str| match item {
            NAN | "null" => Some(T::of(f64::NAN)),
            _ => fast_float2::parse(item.trim_matches('"')).ok(),
        };
        self.convert(parse, |number| Some(T::of(number)))
    }

    /// Booleans count as 0 and 1.
    pub fn integers<T: TryFrom<i64>>(self) -> Result<Vec<T>> {
        let parse = |item: &str| match item {
            "false" | "true" => i64::from(item == "true").try_into().ok(),
            _ => item.parse::<i64>().ok()?.try_into().ok(),
        };
        self.convert(parse, |number| (number as i64).try_into().ok())
    }

    fn convert<T>(
        self,
        parse: impl Fn(&str) -> Option<T>,
        cast: impl Fn(f64) -> Option<T>,
    ) -> Result<Vec<T>> {
        let mut numbers = Vec::with_capacity(self.len());
        let push = |number: Option<T>| number.map(|number| numbers.push(number));
        let outcome = match self {
            Self::Text(_) => self.items().map(parse).try_for_each(push),
            Self::Packed { bytes, size, read } => {
                bytes.chunks_exact(size).map(read).map(cast).try_for_each(push)
            }
        };
        outcome.map(|()| numbers).ok_or_else(|| Error::malformed("a list holds a wrong number"))
    }
}
