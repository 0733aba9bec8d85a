//! One input of a model.

use super::cast_fill::CastFill;
use super::number_type::NumberType;
use crate::forest::Zeros;
use crate::lane::{NULL, Type};

/// The text that a missing value becomes when a categorical column is converted to strings.
pub const GAP: &str = "nan";

/// One input of a model.
#[derive(Clone, Debug)]
pub struct Feature {
    /// The name in the training data, or the trainer's stand-in such as `f0`.
    pub name: String,
    /// What values it takes.
    pub kind: FeatureKind,
    /// Whether trees can tell an unseen level from a missing one. If so, an unseen level that the
    /// options accept is encoded as the position after the named levels.
    pub unseen_apart: bool,
    /// Whether the pipeline's own rule is to score an unseen level, so that no option need allow it.
    pub takes_unseen: bool,
    /// Whether its levels were numbers or booleans, so that any spelling of one is that level.
    pub has_typed_levels: bool,
    /// Why the training library cannot score NULL, if it cannot.
    pub refuses_null: Option<&'static str>,
    /// Whether not even `null=missing` gives a row without it a score, as in a linear model.
    pub needs_value: bool,
    /// What replaces its missing values, if that depends on the column's type.
    pub cast_fills: Vec<CastFill>,
    /// Whether NULL differs from NaN and from the level `nan`. If so, NaN is encoded as
    /// [`NAN`](crate::NAN).
    pub tells_nan: bool,
    /// Set if the kind is the reader's inference, which a levels file overrules.
    pub inferred: Option<Inferred>,
    /// Whether a code between -1 and 0 is unknown, instead of being truncated to 0.
    pub floors_codes: bool,
    /// What its splits show of its zeros.
    pub zeros: Zeros,
    /// Whether it was float32 in training, so that text spells a float32.
    pub was_single: bool,
    /// The column types for which the model must be read again, because they change its arithmetic.
    pub minds: Minds,
    /// The sorted values that take different branches in float32 and in float64, if it is unknown
    /// which of the two training used.
    pub doubtful_values: Vec<f64>,
}

/// The types of column for which a feature may be scored otherwise than text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Minds {
    /// No type.
    None,
    /// The types that are narrower than float64 and the 32-bit integers.
    Narrow,
    /// Every numeric type.
    All,
}

impl Minds {
    /// Whether this is such a type.
    pub fn holds(self, number_type: NumberType) -> bool {
        self == Self::All || self == Self::Narrow && number_type.least_float() != NumberType::DOUBLE
    }
}

/// What the trees prove of a feature that may have held either codes or pandas' categories.
#[derive(Clone, Copy, Debug)]
pub struct Inferred {
    /// Every code in training was below this.
    pub count: usize,
    /// Whether the trees compare a code as a number, instead of looking it up in a set.
    pub is_ordered: bool,
}

/// What values a feature takes, and how they are encoded.
#[derive(Clone, Debug)]
pub enum FeatureKind {
    /// A number, encoded as itself.
    Numeric,
    /// One of the named levels, encoded as its position.
    Levels(Vec<String>),
    /// A category trained from raw codes. A number is truncated; every code outside `0..count`
    /// is encoded as `count`, which no split may single out.
    Codes {
        /// One more than the highest code that a split names.
        count: usize,
    },
    /// A category whose level names are absent or damaged, so that the user must supply them.
    Unnamed {
        /// The number of levels, or one more than the highest that a split names.
        count: usize,
        /// Whether `count` is the true number of levels.
        count_is_exact: bool,
        /// The trees treat all positions from this one on alike, so they are encoded as it.
        alike_from: usize,
    },
    /// Anything: the pipeline drops the column.
    Unused,
    /// Any text, which the graph computes with.
    Text,
    /// A date or a timestamp, encoded as a [`Type::Timestamp`].
    Time,
    /// Any text, encoded as its hash. No split reads it as it is.
    Hashed {
        /// The trainer's hash function.
        hash: fn(&[u8]) -> u32,
        /// The hashes that the model is known to have seen, sorted. They settle how the training
        /// data spelled a number or a boolean.
        known: Vec<u32>,
    },
}

impl Feature {
    /// A feature of any kind.
    pub fn new(name: impl Into<String>, kind: FeatureKind) -> Self {
        Self {
            name: name.into(),
            kind,
            unseen_apart: false,
            takes_unseen: false,
            has_typed_levels: false,
            refuses_null: None,
            needs_value: false,
            cast_fills: Vec::new(),
            tells_nan: false,
            inferred: None,
            floors_codes: false,
            zeros: Zeros::Unknown,
            was_single: false,
            minds: Minds::None,
            doubtful_values: Vec::new(),
        }
    }

    /// What an unseen level is encoded as, where that differs from a missing value.
    pub fn unseen_position(&self) -> Option<usize> {
        match &self.kind {
            FeatureKind::Levels(levels) if self.unseen_apart => Some(levels.len()),
            _ => None,
        }
    }

    /// The same, or else NULL.
    pub(crate) fn unseen_lane(&self) -> f64 {
        self.unseen_position().map_or(NULL, |position| position as f64)
    }

    /// Whether training had NULL as the level [`GAP`].
    pub(crate) fn knows_gap(&self) -> bool {
        match &self.kind {
            FeatureKind::Levels(levels) => levels.iter().any(|level| level == GAP),
            FeatureKind::Hashed { hash, known } => {
                known.binary_search(&hash(GAP.as_bytes())).is_ok()
            }
            _ => false,
        }
    }

    /// The type that its values are encoded as.
    pub fn lane_type(&self) -> Type {
        match (&self.kind, self.inferred) {
            (_, Some(Inferred { is_ordered: true, .. })) => Type::F64,
            (_, Some(Inferred { count, .. })) => Type::Code(count.saturating_add(1)),
            (FeatureKind::Numeric | FeatureKind::Unused | FeatureKind::Hashed { .. }, _) => {
                Type::F64
            }
            (FeatureKind::Text, _) => Type::Text,
            (FeatureKind::Time, _) => Type::Timestamp,
            (FeatureKind::Levels(levels), _) => {
                Type::Code(levels.len() + usize::from(self.unseen_apart))
            }
            (
                FeatureKind::Codes { count: last } | FeatureKind::Unnamed { alike_from: last, .. },
                _,
            ) => Type::Code(last.saturating_add(1)),
        }
    }
}
