//! `scoredata_explain`: what each feature adds to a row's margin.

use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::call::{ResultColumn, Span};
use crate::explain::Explainer;
use crate::input::ColumnType::{self, Text};
use crate::input::Value;
use crate::reasons::BIAS;
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata_explain",
    || {
        let fields = [("feature", Text), ("value", Text), ("contribution", ColumnType::DOUBLE)];
        ColumnType::list(ColumnType::of_fields(fields))
    },
    Kind::Scalar(|scorer, results| {
        let [reasons] = results.parts();
        let [feature, _, _] = reasons.parts();
        Ok(Box::new(Explain {
            explainer: Explainer::new(scorer.clone())?,
            names: scorer.reasons().iter().map(|it| feature.keep(&it.name)).collect(),
            bias: feature.keep(BIAS),
        }))
    }),
);

struct Explain {
    explainer: Explainer,
    names: Vec<Span>,
    bias: Span,
}

impl Scalar for Explain {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        results.extend(rows.flags, |row, results| {
            let Some(explanation) = self.explainer.explain(scored.row(row)) else {
                return results.push_null();
            };
            let [reasons] = results.push_items(explanation.ranked.len() + 1);
            let mut push = |name, given: Value<'_>, amount: f64| {
                let [feature, value, contribution] = reasons.push_struct();
                feature.push(name);
                value.push((given != Value::Null).then(|| given.to_text()).as_deref());
                contribution.push(amount);
            };
            for &at in explanation.ranked {
                let given = match rows.scorer.reasons()[at].features[..] {
                    [only] => (rows.value)(row, only),
                    _ => Value::Null,
                };
                push(self.names[at], given, explanation.reasons[at]);
            }
            push(self.bias, Value::Null, explanation.bias);
        });
    }
}
