//! Applies a pipeline's checks to encoded rows.

use super::{Encoder, Fault, RowFlags, Tolerated, list};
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

    /// Finds the first of the rows before `end` for which the pipeline would raise an error. Under
    /// `invalid=null`, the results of such rows are NULL instead.
    pub(super) fn check_rows(
        &self,
        (values, flags): (&[f64], &mut [RowFlags]),
        end: usize,
        buffer: &mut SlotBuffer,
        tolerated: &mut Tolerated,
    ) -> Result<(), Fault> {
        let mut first = None::<Failure<'_>>;
        self.checks.run(flags.len(), values, buffer, |failure| match &mut flags[failure.row] {
            RowFlags { is_null: true, .. } => {}
            flags if failure.is_dropped => flags.is_null = true,
            flags if self.options.invalid == Policy::Null => {
                (flags.is_null, flags.invalid) = (true, true);
                tolerated.invalid += 1;
            }
            _ if failure.row < first.map_or(end, |it| it.row) => first = Some(failure),
            _ => {}
        });
        let mut fault =
            first.map(|it| Fault { row: it.row, array: None, error: self.describe(it) });
        for doubt in &self.doubts {
            let column = &values[doubt.feature * flags.len()..];
            let mut rows = 0..fault.as_ref().map_or(end, |it| it.row);
            if let Some(row) = rows.find(|&row| doubt.holds(column[row]) && !flags[row].is_null) {
                let (name, cause) = (quote(self.name(doubt.feature)), &doubt.cause);
                let message = format!("feature {name} has the value {}, and {cause}", column[row]);
                fault =
                    Some(Fault { row, array: Some(doubt.feature), error: Error::Value(message) });
            }
        }
        fault.map_or(Ok(()), Err)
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
