//! The inputs of a model, as its user knows them.

use super::{CastFill, Checks, Cuts, NumberType, Precision, SlotKind, Zeros};

/// The features of a model, in the order that its file stores them.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The features, before any encoding that the trainer applies.
    pub features: Vec<Feature>,
    /// The name of the offset column, which is one more input after the features.
    pub offset: Option<String>,
    /// Whether a numeric feature takes a date or timestamp, as epoch milliseconds.
    pub takes_times: bool,
    /// The precision in which the trainer compares a value with a marker for missing.
    pub precision: Precision,
    /// The number that stood for missing in training, if the file stores one.
    pub missing_marker: Option<f64>,
    /// Whether the trainer compares a category's code with the marker too.
    pub marks_codes: bool,
    /// Whether an absent entry of a sparse vector is missing to the trainer, instead of 0.
    pub absent_is_missing: bool,
    /// Whether the file stores the features' names. If not, they are stand-ins such as `f0`.
    pub has_names: bool,
    /// Where the trainer puts its thresholds.
    pub cuts: Cuts,
    /// The features of the model that the option `dummies` took for indicators by their names
    /// alone, each with the raw column.
    pub indicators: Vec<(String, String)>,
    /// What a row must satisfy, or a pipeline would raise an error.
    pub checks: Checks,
}

impl Schema {
    /// A schema with no offset, that takes no times.
    pub fn new(features: Vec<Feature>, precision: Precision) -> Self {
        Self {
            features,
            offset: None,
            takes_times: false,
            precision,
            missing_marker: None,
            marks_codes: false,
            absent_is_missing: false,
            has_names: true,
            cuts: Cuts::Unknown,
            indicators: Vec::new(),
            checks: Checks::default(),
        }
    }

    /// The number of values in a row: the features, and the offset.
    #[inline]
    pub fn input_count(&self) -> usize {
        self.features.len() + usize::from(self.offset.is_some())
    }

    /// The names of the features, then that of the offset.
    pub fn input_names(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(|feature| feature.name.as_str()).chain(self.offset.as_deref())
    }
}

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
    /// Why the trainer has no answer for NULL, if it has none.
    pub refuses_null: Option<&'static str>,
    /// What fills its gaps, where that depends on the column's type.
    pub cast_fills: Vec<CastFill>,
    /// Whether NULL is apart from NaN, which is then encoded as [`Feature::NAN`], and from `nan`.
    pub tells_nan: bool,
    /// Set if the kind is the reader's inference, which a levels file overrules.
    pub inferred: Option<Inferred>,
    /// Whether a code between -1 and 0 is unknown, instead of being truncated to 0.
    pub floors_codes: bool,
    /// What its splits show of its zeros.
    pub zeros: Zeros,
    /// Whether it was float32 in training, so that text spells a float32.
    pub was_single: bool,
    /// Which types of column the model must be read again for.
    pub minds: Minds,
    /// Sorted values that float32 and float64 arithmetic send different ways, where nothing shows
    /// which of the two training used.
    pub doubtful_values: Vec<f64>,
}

/// The types of column for which a feature may be scored otherwise than text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Any text, encoded as its hash. Only [`Derived`](super::Derived) values read it.
    Hashed {
        /// The trainer's hash function.
        hash: fn(&[u8]) -> u32,
        /// The hashes that the model is known to have seen, sorted. They settle how the training
        /// data spelled a number or a boolean.
        known: Vec<u32>,
    },
}

impl Feature {
    /// A missing value that was NaN rather than NULL. Only its bits tell it from any other.
    pub const NAN: f64 = f64::from_bits(f64::NAN.to_bits() | 1);

    /// A feature of any kind.
    pub fn new(name: impl Into<String>, kind: FeatureKind) -> Self {
        Self {
            name: name.into(),
            kind,
            unseen_apart: false,
            takes_unseen: false,
            has_typed_levels: false,
            refuses_null: None,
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

    pub fn slot_kind(&self) -> SlotKind {
        match (&self.kind, self.inferred) {
            (_, Some(Inferred { is_ordered: true, .. })) => SlotKind::Number,
            (_, Some(Inferred { count, .. })) => SlotKind::Level { count: count.saturating_add(1) },
            (FeatureKind::Numeric | FeatureKind::Unused | FeatureKind::Hashed { .. }, _) => {
                SlotKind::Number
            }
            (FeatureKind::Levels(levels), _) => {
                SlotKind::Level { count: levels.len() + usize::from(self.unseen_apart) }
            }
            (
                FeatureKind::Codes { count: last } | FeatureKind::Unnamed { alike_from: last, .. },
                _,
            ) => SlotKind::Level { count: last.saturating_add(1) },
        }
    }
}
