//! A model's inputs: the raw columns that the user passes.

mod cast_fill;
mod feature;
mod number_type;
mod shared;

pub use self::cast_fill::CastFill;
pub use self::feature::{Feature, FeatureKind, GAP, Inferred, Minds};
pub use self::number_type::{NumberType, binary_digits, decimal_digits, looks_single, unnudged};
use crate::lane::Precision;

/// The inputs of a model: its features in the order that its file stores them, then the column
/// that picks a segment, and then the offset.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The features, before any encoding that the trainer applies.
    pub features: Vec<Feature>,
    /// The column whose value picks one of several models. A feature may have the same name.
    pub segment: Option<Feature>,
    /// The column that is added to the margin.
    pub offset: Option<Feature>,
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
    /// The features of the model that the option `dummies` took for indicators by their names
    /// alone, each with the raw column.
    pub indicators: Vec<(String, String)>,
    /// The options that an exported file holds, as a query would give them.
    pub options: Vec<(String, String)>,
}

impl Default for Schema {
    fn default() -> Self {
        Self::new(Vec::new(), Precision::Double)
    }
}

impl Schema {
    /// A schema of features alone, that takes no times.
    pub fn new(features: Vec<Feature>, precision: Precision) -> Self {
        Self {
            features,
            segment: None,
            offset: None,
            takes_times: false,
            precision,
            missing_marker: None,
            marks_codes: false,
            absent_is_missing: false,
            has_names: true,
            indicators: Vec::new(),
            options: Vec::new(),
        }
    }

    /// The number of values in a row.
    #[inline]
    pub fn input_count(&self) -> usize {
        self.features.len()
            + usize::from(self.segment.is_some())
            + usize::from(self.offset.is_some())
    }

    /// All inputs, in order.
    pub fn inputs(&self) -> impl Iterator<Item = &Feature> {
        self.features.iter().chain(&self.segment).chain(&self.offset)
    }

    /// Their names.
    pub fn input_names(&self) -> impl Iterator<Item = &str> {
        self.inputs().map(|input| input.name.as_str())
    }

    /// The position of the offset among the inputs, if there is one.
    pub fn offset_position(&self) -> Option<usize> {
        self.offset.as_ref().map(|_| self.input_count() - 1)
    }
}
