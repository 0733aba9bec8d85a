//! Numbers as the names of levels.

use super::Value;
use crate::model::decimal_digits;

/// A number, such that all spellings of it are equal. Whole numbers are exact, so that two long
/// identifiers that round to the same double stay apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Number {
    Whole(i128),
    Fraction(u64),
}

impl Number {
    /// The number that a value of a numeric type holds, unless it is NaN.
    #[inline]
    pub fn of(value: Value<'_>) -> Option<Self> {
        match value {
            Value::Int(value) => Some(Self::Whole(value.into())),
            Value::Double(value) => Self::of_double(value),
            Value::Float(value) if value.fract() == 0.0 => Self::of_double(value.into()),
            // The float 0.1 is meant as 0.1, not as the double that it widens to.
            Value::Float(value) => Self::of_double(value.to_string().parse().ok()?),
            Value::Decimal(digits) => Self::spelled_by(digits),
            _ => None,
        }
    }

    /// The finite number that `text` spells, as in `7`, `07`, `7.0` or `7e0`.
    pub fn spelled_by(text: &[u8]) -> Option<Self> {
        let text = std::str::from_utf8(text).ok()?;
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        match whole.parse() {
            Ok(whole) if fraction.bytes().all(|digit| digit == b'0') => Some(Self::Whole(whole)),
            _ => Self::of_double(text.parse().ok().filter(|value: &f64| value.is_finite())?),
        }
    }

    /// The other form that a column of floats gives this number: a long integer is rounded to
    /// float64, and a float32 is spelled either shortly or with all digits of the float64 it is.
    pub fn twin(self) -> Option<Self> {
        match self {
            Self::Whole(whole) => Self::of_double(whole as f64),
            Self::Fraction(bits) => {
                let (wide, narrow) = (f64::from_bits(bits), f64::from_bits(bits) as f32);
                let short = Self::of(Value::Float(narrow))?;
                match f64::from(narrow) == wide {
                    true => Some(short),
                    false => Self::of_double(narrow.into()).filter(|_| short == self),
                }
            }
        }
    }

    #[inline]
    fn of_double(value: f64) -> Option<Self> {
        match value as i64 {
            _ if value.is_nan() => None,
            whole if whole as f64 == value && whole != i64::MAX => Some(Self::Whole(whole.into())),
            _ => Some(Self::Fraction(value.to_bits())),
        }
    }
}

/// Whether a number has no more digits than a program would print for the float32 nearest to it. A
/// whole number, such as the date 20240131, must have the very same ones.
pub fn spells_single(number: f64) -> bool {
    (number as f32).to_string().parse().is_ok_and(|shortest: f64| match number.fract() {
        0.0 => number == shortest,
        _ => decimal_digits(number) <= decimal_digits(shortest),
    })
}
