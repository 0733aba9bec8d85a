//! Refuses the values that two readings of a model's file would score differently.

use crate::error::{Error, quote};
use crate::model::{Feature, Schema, Zeros};
use crate::options::Options;

/// Values of a feature that two readings of the model's file score differently.
#[derive(Debug)]
pub(super) struct Doubt {
    pub feature: usize,
    /// Sorted.
    values: Vec<f64>,
    /// The two readings, with the options that choose between them.
    cause: String,
}

impl Doubt {
    pub fn all(schema: &Schema, options: &Options) -> Vec<Self> {
        let spell = |key, value| options.spelling.of(key, value);
        let may_be_sparse = options.missing.or(schema.missing_marker).is_none();
        let doubt = |(feature, it): (usize, &Feature)| match it.zeros {
            Zeros::Doubtful if may_be_sparse => {
                let cause = format!(
                    "the trees show no zero in training, as with a sparse matrix, whose zeros \
                     count as missing; give {} if the model was trained on one, or {} if a zero \
                     is a number",
                    spell("missing", "0"),
                    spell("missing", "none"),
                );
                Some(Self { feature, values: vec![0.0], cause })
            }
            _ if it.doubtful_values.is_empty() => None,
            _ => {
                let cause = format!(
                    "it lies on a threshold, where float32 and float64 arithmetic take different \
                     branches, and neither the model nor text shows which the pipeline was fitted \
                     on; give {} or {}, or pass columns with their types",
                    spell("precision", "float64"),
                    spell("precision", "float32"),
                );
                Some(Self { feature, values: it.doubtful_values.clone(), cause })
            }
        };
        schema.features.iter().enumerate().filter_map(doubt).collect()
    }

    pub fn holds(&self, value: f64) -> bool {
        self.values.get(self.values.partition_point(|&it| it < value)) == Some(&value)
    }

    #[cold]
    pub fn error(&self, name: &str, value: f64) -> Error {
        Error::Value(format!("feature {} has the value {value}, and {}", quote(name), self.cause))
    }
}
