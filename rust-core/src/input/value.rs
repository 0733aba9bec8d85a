//! The values that hosts hand over.

use std::borrow::Cow;

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const SECONDS_A_DAY: i64 = 86_400;
/// What Hive can pass for a partition column that is NULL.
pub(super) const NULL_PARTITION: &[u8] = b"__HIVE_DEFAULT_PARTITION__";

/// One cell of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// NULL.
    Null,
    /// A boolean.
    Bool(bool),
    /// An integer of any width.
    Int(i64),
    /// A float32.
    Float(f32),
    /// A float64.
    Double(f64),
    /// A decimal, as its digits: `-12.50`.
    Decimal(&'a [u8]),
    /// A string in UTF-8, without the padding of a CHAR.
    Text(&'a [u8]),
    /// A string that may be a CHAR with its padding. It is a level as it stands, or else without.
    Padded(&'a [u8]),
    /// A field of a text file, whose type is lost. It converts as [`Value::Text`] does and, failing
    /// that, as the boolean, date or timestamp that it spells.
    Field(&'a [u8]),
    /// A date, in days since 1970-01-01.
    Date(i32),
    /// A wall-clock time, read as UTC.
    Timestamp {
        /// Whole seconds since 1970-01-01 00:00:00, rounded down.
        seconds: i64,
        /// The fraction of a second.
        nanos: u32,
    },
}

/// Why a value cannot be scored as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// It is NULL, NaN, empty or the marker for missing.
    Null,
    /// It is a category that the model does not know.
    Unseen,
    /// It is text that is no number.
    Invalid,
    /// It fits two levels. No option accepts this.
    Ambiguous,
}

/// A point in time, as seconds and nanoseconds since the epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instant(i64, u32);

impl Instant {
    pub fn epoch_nanos(self) -> i128 {
        i128::from(self.0) * 1_000_000_000 + i128::from(self.1)
    }

    pub fn epoch_millis(self) -> f64 {
        self.0 as f64 * 1000.0 + f64::from(self.1 / 1_000_000)
    }
}

impl<'a> Value<'a> {
    /// The value as a person would write it.
    pub fn to_text(self) -> Cow<'a, str> {
        match self {
            Self::Null => "NULL".into(),
            Self::Bool(value) => value.to_string().into(),
            Self::Int(value) => value.to_string().into(),
            Self::Float(value) => format!("{value:?}").replace("inf", "Infinity").into(),
            Self::Double(value) => format!("{value:?}").replace("inf", "Infinity").into(),
            Self::Decimal(text) | Self::Text(text) | Self::Padded(text) | Self::Field(text) => {
                String::from_utf8_lossy(text)
            }
            Self::Date(_) | Self::Timestamp { .. } => match (self, self.date_time()) {
                (Self::Date(_), Some(time)) => time.date().to_string().into(),
                (_, Some(time)) => time.to_string().replace('T', " ").into(),
                (_, None) => "a time past the year 9999".into(),
            },
        }
    }

    /// Whether it is NaN, as a number or spelled out.
    pub fn is_nan(self) -> bool {
        match self {
            Self::Float(value) => value.is_nan(),
            Self::Double(value) => value.is_nan(),
            Self::Text(text) | Self::Padded(text) | Self::Field(text) => {
                text.trim_ascii().eq_ignore_ascii_case(b"nan")
            }
            _ => false,
        }
    }

    pub(super) fn instant(self) -> Option<Instant> {
        match self {
            Self::Date(days) => Some(Instant(i64::from(days) * SECONDS_A_DAY, 0)),
            Self::Timestamp { seconds, nanos } => Some(Instant(seconds, nanos)),
            _ => None,
        }
    }

    fn date_time(self) -> Option<DateTime> {
        let Instant(seconds, nanos) = self.instant()?;
        let whole = EPOCH.checked_add(SignedDuration::from_secs(seconds)).ok()?;
        whole.checked_add(SignedDuration::from_nanos(nanos.into())).ok()
    }

    /// The boolean, or the ISO date or timestamp, that `text` spells.
    pub(super) fn spelled_by(text: &[u8]) -> Option<Value<'static>> {
        let text = std::str::from_utf8(text.trim_ascii()).ok()?;
        if let Some(position) = ["false", "true"].iter().position(|w| w.eq_ignore_ascii_case(text))
        {
            return Some(Value::Bool(position == 1));
        }
        // Without its dashes an ISO date is just a number.
        text.as_bytes().get(4).filter(|&&byte| byte == b'-')?;
        let since = match text.parse::<jiff::Timestamp>() {
            Ok(with_offset) => with_offset.as_duration(),
            Err(_) => text.parse::<DateTime>().ok()?.duration_since(EPOCH),
        };
        let (nanos, second) = (since.as_nanos(), 1_000_000_000);
        let (seconds, nanos) = (nanos.div_euclid(second) as i64, nanos.rem_euclid(second) as u32);
        Some(Value::Timestamp { seconds, nanos })
    }
}

/// `text` without the double quotes that wrap it, if they do.
pub(super) fn unquoted(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

/// The text of a field that holds a double quote, and so had to be written in quotes.
pub(super) fn unescaped(field: &[u8]) -> Option<String> {
    let inside = std::str::from_utf8(unquoted(field)?).ok()?;
    inside.contains("\"\"").then(|| inside.replace("\"\"", "\""))
}

/// `text` without the spaces with which a CHAR is filled up.
pub(super) fn unpadded(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)]
}
