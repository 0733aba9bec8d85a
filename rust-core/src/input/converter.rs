//! Converts one input's values to the numbers that trees read.

use super::hashed::HashedLevels;
use super::level_index::LevelIndex;
use super::levels_file::Given;
use super::number::spells_single;
use super::rules::Rules;
use super::value::NULL_PARTITION;
use super::{Flaw, Value};
use crate::model::kernels::timestamp;
use crate::model::{Feature, FeatureKind, Inferred};
use crate::options::Matching;

/// What values an input takes, under the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum InputKind {
    /// Numbers.
    Number,
    /// The names of known levels.
    Level,
    /// Numbers that are a category's codes.
    Code,
    /// Any text.
    Text,
    /// Dates and timestamps.
    Time,
}

/// How one input is converted.
#[derive(Debug)]
pub(super) enum Converter {
    Numeric,
    /// A number that was float32 in training. Text with no more digits than that spells one.
    Single,
    /// A number that no marker applies to.
    Offset,
    /// Level names, and what each is encoded as.
    Named {
        index: LevelIndex,
        /// How text fits them.
        matching: Matching,
    },
    /// Raw codes, truncated. Every code outside `0..count` is `count`.
    Truncated {
        count: f64,
        /// Whether a code between -1 and 0 is outside.
        floors: bool,
    },
    /// The positions of levels. Those from `unseen_from` on are unseen; those past `last` alike.
    Positions {
        last: f64,
        unseen_from: f64,
    },
    Hashed(HashedLevels),
    /// Any text, which is kept beside the row. Its lane is 0 until then.
    Text,
    Time,
    Unused,
}

impl Converter {
    /// The converter for a feature, or `None` if nothing says what its levels are called.
    pub fn new(feature: &Feature, given: Option<Given>, rules: &Rules) -> Option<Self> {
        let matching = match rules.matching {
            // Any spelling fits a level that was a number or a boolean.
            _ if feature.has_typed_levels => Matching::Loose,
            Matching::Exact if feature.takes_unseen => Matching::Literal,
            matching => matching,
        };
        let last = match (&feature.kind, feature.inferred) {
            (_, Some(Inferred { is_ordered: false, count })) => count,
            (
                FeatureKind::Codes { count: last } | FeatureKind::Unnamed { alike_from: last, .. },
                None,
            ) => *last,
            _ => usize::MAX,
        };
        let named = |levels: Vec<(String, u32)>| {
            let capped = |(name, code): (String, u32)| (name, (code as usize).min(last) as u32);
            let (names, codes) = levels.into_iter().map(capped).unzip();
            Self::Named { index: LevelIndex::new(names, codes), matching }
        };
        let positions = |unseen_from: f64| Self::Positions { last: last as f64, unseen_from };
        let floors = feature.floors_codes;
        Some(match (&feature.kind, given) {
            (FeatureKind::Hashed { hash, known }, _) => {
                Self::Hashed(HashedLevels { hash: *hash, known: known.clone() })
            }
            (FeatureKind::Unused, _) => Self::Unused,
            (FeatureKind::Text, _) => Self::Text,
            (FeatureKind::Time, _) => Self::Time,
            (_, Some(Given::Levels(levels))) => named(levels),
            (FeatureKind::Levels(stored), None) => named(stored.iter().cloned().zip(0..).collect()),
            (FeatureKind::Unnamed { .. }, None) => return None,
            (FeatureKind::Numeric, _) if feature.was_single => Self::Single,
            (FeatureKind::Numeric, _) => Self::Numeric,
            _ if feature.inferred.is_some_and(|it| it.is_ordered) => Self::Numeric,
            (FeatureKind::Codes { .. }, _) => Self::Truncated { count: last as f64, floors },
            _ if feature.inferred.is_some() => Self::Truncated { count: last as f64, floors },
            (FeatureKind::Levels(stored), _) => positions(stored.len() as f64),
            (FeatureKind::Unnamed { count, count_is_exact, .. }, _) => {
                positions(if *count_is_exact { *count as f64 } else { f64::INFINITY })
            }
        })
    }

    pub fn kind(&self) -> InputKind {
        match self {
            Self::Numeric | Self::Single | Self::Offset => InputKind::Number,
            Self::Named { .. } => InputKind::Level,
            Self::Truncated { .. } | Self::Positions { .. } => InputKind::Code,
            Self::Hashed(_) | Self::Text | Self::Unused => InputKind::Text,
            Self::Time => InputKind::Time,
        }
    }

    /// What [`Self::convert`] gives for the commonest sound values, in few enough steps to inline.
    #[inline(always)]
    pub fn shortcut(&self, value: Value<'_>, rules: &Rules) -> Option<f64> {
        match (self, value) {
            _ if !rules.marker.is_nan() => None,
            (Self::Numeric | Self::Single, Value::Double(number)) if !number.is_nan() => {
                Some(number)
            }
            (Self::Numeric | Self::Single, Value::Int(number)) => Some(number as f64),
            (Self::Named { index, .. }, Value::Text(text) | Value::Field(text)) => {
                index.short_code(text)
            }
            _ => None,
        }
    }

    pub fn convert(&self, value: Value<'_>, rules: &Rules) -> Result<f64, Flaw> {
        match self {
            Self::Numeric => rules.unmarked_number(value),
            &Self::Named { ref index, matching } => {
                let second_look = |flaw| rules.second_look(index, matching, value, flaw);
                let level = index.find(value, matching).or_else(second_look)?;
                let code = index.code(level);
                Ok(if code == rules.marked_code { f64::NAN } else { code })
            }
            _ => self.convert_uncommon(value, rules),
        }
    }

    fn convert_uncommon(&self, value: Value<'_>, rules: &Rules) -> Result<f64, Flaw> {
        match self {
            Self::Numeric | Self::Named { .. } => self.convert(value, rules),
            Self::Offset => rules.number(value),
            Self::Unused => Ok(0.0),
            Self::Text => match value {
                // pandas reads an empty field as a gap.
                Value::Null | Value::Field([] | NULL_PARTITION) | Value::Text(NULL_PARTITION) => {
                    Err(Flaw::Null)
                }
                Value::Float(_) | Value::Double(_) if value.is_nan() => Err(Flaw::Null),
                _ => Ok(0.0),
            },
            Self::Time => time(value),
            Self::Single => {
                let number = rules.unmarked_number(value)?;
                // No program prints a float as an integer.
                let is_float = |text: &[u8]| text.iter().any(|it| b".eE".contains(it));
                let is_text = matches!(value, Value::Field(it) | Value::Text(it) if is_float(it));
                Ok(if is_text && spells_single(number) { f64::from(number as f32) } else { number })
            }
            Self::Truncated { count, floors } => {
                let code = rules.unmarked_number(value)?;
                let code = if *floors { code.floor() } else { code.trunc() };
                Ok(if (0.0..*count).contains(&code) { code.abs() } else { *count })
            }
            Self::Positions { last, unseen_from } => match rules.unmarked_number(value)? {
                code if code.fract() == 0.0 && (0.0..*unseen_from).contains(&code) => {
                    Ok(code.abs().min(*last))
                }
                _ => Err(Flaw::Unseen),
            },
            Self::Hashed(levels) => levels.find(value, rules).map(f64::from),
        }
    }

    /// What a missing value is encoded as.
    pub fn missing(&self) -> f64 {
        match self {
            Self::Hashed(levels) => levels.of_null().into(),
            _ => f64::NAN,
        }
    }

    /// Whether `text` is exactly a level that the model is known to have seen.
    #[inline]
    pub fn knows(&self, text: &[u8]) -> bool {
        match self {
            Self::Named { index, .. } => index.exact(text).is_some(),
            Self::Hashed(levels) => levels.knows(text),
            _ => false,
        }
    }
}

/// The lane of a date or a timestamp, or of text that spells one in ISO form.
fn time(value: Value<'_>) -> Result<f64, Flaw> {
    let typed = match value {
        Value::Null => return Err(Flaw::Null),
        Value::Text(text) | Value::Padded(text) | Value::Field(text) => match text.trim_ascii() {
            [] | NULL_PARTITION => return Err(Flaw::Null),
            text => Value::spelled_by(text),
        },
        _ => Some(value),
    };
    typed.and_then(|it| timestamp(it.instant()?.epoch_nanos())).ok_or(Flaw::Invalid)
}
