//! What the options say of every conversion.

use super::level_index::LevelIndex;
use super::value::{NULL_PARTITION, unpadded};
use super::{Flaw, Value};
use crate::model::Precision;
use crate::options::Matching;

/// The settings that all inputs of a call share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    pub matching: Matching,
    pub takes_times: bool,
    pub precision: Precision,
    /// The marker for missing, or NaN.
    pub marker: f64,
    /// The code that the trainer takes for missing, or NaN.
    pub marked_code: f64,
    /// Whether text that is a level but for trailing spaces is that level, and not an unseen one.
    pub forgives_padding: bool,
    /// Whether an empty field may be a gap, to a hashed feature that has not seen empty text.
    pub doubts_empty_fields: bool,
}

impl Rules {
    #[inline]
    pub fn number(&self, value: Value<'_>) -> Result<f64, Flaw> {
        let number = match value {
            Value::Null => f64::NAN,
            Value::Bool(value) => value.into(),
            Value::Int(value) => value as f64,
            Value::Float(value) => value.into(),
            Value::Double(value) => value,
            Value::Decimal(text) | Value::Text(text) | Value::Padded(text) | Value::Field(text) => {
                fast_float2::parse(text).or_else(|_| self.untidy_number(value, text))?
            }
            Value::Date(_) | Value::Timestamp { .. } => {
                value.instant().filter(|_| self.takes_times).ok_or(Flaw::Invalid)?.epoch_millis()
            }
        };
        if number.is_nan() { Err(Flaw::Null) } else { Ok(number) }
    }

    #[cold]
    fn untidy_number(&self, value: Value<'_>, text: &[u8]) -> Result<f64, Flaw> {
        match text.trim_ascii() {
            [] | NULL_PARTITION => Err(Flaw::Null),
            text => fast_float2::parse(text).or_else(|_| match (value, Value::spelled_by(text)) {
                (Value::Field(_), Some(typed)) => self.number(typed),
                _ => Err(Flaw::Invalid),
            }),
        }
    }

    #[inline]
    pub fn unmarked_number(&self, value: Value<'_>) -> Result<f64, Flaw> {
        let number = self.number(value)?;
        if self.marker.is_nan() {
            return Ok(number);
        }
        let precision = match value {
            Value::Float(_) => Precision::Single,
            _ => self.precision,
        };
        let is_marker = precision.round(number) == precision.round(self.marker);
        if is_marker { Err(Flaw::Null) } else { Ok(number) }
    }

    /// Reconsiders a value that is none of the levels.
    #[cold]
    pub fn second_look(
        &self,
        index: &LevelIndex,
        matching: Matching,
        value: Value<'_>,
        flaw: Flaw,
    ) -> Result<u32, Flaw> {
        match (flaw, value) {
            (Flaw::Unseen, Value::Text(NULL_PARTITION) | Value::Padded(NULL_PARTITION)) => {
                Err(Flaw::Null)
            }
            (Flaw::Unseen, _)
                if self.number(value).is_ok() && self.unmarked_number(value).is_err() =>
            {
                Err(Flaw::Null)
            }
            (Flaw::Unseen, Value::Text(text) | Value::Field(text))
                if self.forgives_padding && matching == Matching::Exact =>
            {
                index.find(Value::Text(unpadded(text)), matching)
            }
            _ => Err(flaw),
        }
    }
}
