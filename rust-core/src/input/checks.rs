//! Applies a pipeline's checks to encoded rows.

use super::{Encoder, Fault, RowFlags, Status, Tolerated, list};
use crate::error::{Error, quote};
use crate::model::{Failure, Feature, Schema, SlotBuffer, Zeros};
use crate::options::{Options, Policy};

/// Values of a feature that two readings of the model's file score differently.
#[derive(Debug)]
pub(super) struct Doubt {
    feature: usize,
    /// Sorted.
    values: Vec<f64>,
    /// The two readings, with the options that choose between them.
    cause: String,
}

/// Why a row fails a check, before that is put into words.
pub(super) enum Cause<'a> {
    Check(Failure<'a>),
    Doubt(&'a Doubt, f64),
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

    fn holds(&self, value: f64) -> bool {
        self.values.get(self.values.partition_point(|&it| it < value)) == Some(&value)
    }
}

impl Encoder {
    #[inline]
    pub(super) fn has_checks(&self) -> bool {
        !self.checks.is_empty() || !self.doubts.is_empty()
    }

    /// Marks the rows for which the pipeline would raise an error as failed, and returns one of the
    /// causes. Under `invalid=null`, the results of such rows are NULL instead.
    pub(super) fn check_rows(
        &self,
        (values, flags): (&[f64], &mut [RowFlags]),
        buffer: &mut SlotBuffer,
        tolerated: &mut Tolerated,
    ) -> Option<Cause<'_>> {
        let mut cause = None;
        self.checks.run(flags.len(), values, buffer, |failure| match &mut flags[failure.row] {
            RowFlags { is_null: true, .. } | RowFlags { is_failed: true, .. } => {}
            flags if failure.is_dropped => flags.is_null = true,
            flags if self.options.invalid == Policy::Null => {
                (flags.is_null, flags.invalid) = (true, true);
                tolerated.invalid += 1;
            }
            flags => (flags.is_failed, cause) = (true, Some(Cause::Check(failure))),
        });
        for doubt in &self.doubts {
            let column = &values[doubt.feature * flags.len()..];
            for (flags, &value) in flags.iter_mut().zip(column) {
                if doubt.holds(value) && flags.status() == Status::Fine {
                    (flags.is_failed, cause) = (true, Some(Cause::Doubt(doubt, value)));
                }
            }
        }
        cause
    }

    /// The fault of a single row.
    #[cold]
    pub(super) fn blame(&self, cause: Cause<'_>) -> Fault {
        match cause {
            Cause::Check(failure) => Fault { row: 0, array: None, error: self.describe(failure) },
            Cause::Doubt(Doubt { feature, cause, .. }, value) => {
                let name = quote(self.name(*feature));
                let message = format!("feature {name} has the value {value}, and {cause}");
                Fault { row: 0, array: Some(*feature), error: Error::Value(message) }
            }
        }
    }

    #[cold]
    fn describe(&self, Failure { step, value, features, .. }: Failure<'_>) -> Error {
        let names = list(features.iter().map(|&feature| quote(self.name(feature))));
        let what = match value {
            _ if value.is_nan() => "is missing, or gives no number",
            _ if value.abs() > f32::MAX.into() => "is infinite or too large",
            _ => "has a value that training did not allow for",
        };
        Error::Value(format!(
            "feature {names} {what}, for which {step} raises an error; mend the value, or use {} \
             for NULL",
            self.options.spelling.of("invalid", "null")
        ))
    }
}
