//! `scoredata_predict`: the score, the label, the probabilities and the warnings of a row.

use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::call::{ResultColumn, Span};
use crate::input::ColumnType::{self, Text};
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata_predict",
    || {
        ColumnType::of_fields([
            ("score", ColumnType::DOUBLE),
            ("label", Text),
            ("probabilities", ColumnType::map(Text, ColumnType::DOUBLE)),
            ("warnings", ColumnType::list(Text)),
            ("model", Text),
        ])
    },
    Kind::Scalar(|scorer, results| {
        scorer.check_one_target()?;
        let [_, label, probabilities, _, model] = results.parts();
        let [keys, _] = probabilities.parts();
        Ok(Box::new(Predict {
            labels: scorer.labels().iter().map(|it| label.keep(it)).collect(),
            keys: scorer.labels().iter().map(|it| keys.keep(it)).collect(),
            digest: model.keep(scorer.digest()),
        }))
    }),
);

struct Predict {
    labels: Vec<Span>,
    keys: Vec<Span>,
    digest: Span,
}

impl Scalar for Predict {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        let predicted = scored.output(0);
        results.extend(rows.flags, |row, results| {
            let [score, label, probabilities, warnings, model] = results.push_struct();
            score.push(predicted.score(row));
            if self.labels.is_empty() {
                label.push_null();
                probabilities.push_null();
            } else {
                label.push(self.labels[predicted.class(row)]);
                let [keys, values] = probabilities.push_items(self.keys.len());
                for (class, key) in self.keys.iter().enumerate() {
                    keys.push(key);
                    values.push(predicted.probabilities(class)[row]);
                }
            }
            if rows.flags[row].unseen || rows.flags[row].invalid {
                let values = (0..rows.scorer.input_count()).map(|input| (rows.value)(row, input));
                warnings.push(rows.scorer.warnings(values).collect::<Vec<_>>());
            } else {
                warnings.push_items::<1>(0);
            }
            model.push(self.digest);
        });
    }
}
