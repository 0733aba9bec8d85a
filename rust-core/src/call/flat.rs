//! The function of the tool and of Python: the score, and what else was asked for, as the plain
//! fields of one struct.

use std::sync::Arc;

use super::function::{Rows, Scalar};
use super::run::{Running, ScalarRun};
use super::{Call, ResultColumn, Span};
use crate::error::Result;
use crate::explain::Explainer;
use crate::input::{ColumnType, Status};
use crate::reasons::BIAS;
use crate::scorer::Scorer;
use crate::scoring::Scored;

/// The fields to give besides the score, and besides the prepared columns of a model that shows them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// The label, and each class's probability; nothing for a regression.
    pub probabilities: bool,
    /// Each reason's contribution, and the bias.
    pub explain: bool,
}

struct Flat {
    outputs: usize,
    prepared: usize,
    /// Empty unless probabilities are given.
    labels: Vec<Span>,
    explainer: Option<Explainer>,
    /// One row's contributions. Those that the options leave out are NULL.
    contributions: Vec<Option<f64>>,
}

impl Extras {
    /// The fields of the result, in order.
    pub fn fields(self, scorer: &Scorer) -> Vec<(String, ColumnType)> {
        let number = |name| (name, ColumnType::DOUBLE);
        let mut fields: Vec<_> = match &scorer.output_names().collect::<Vec<_>>()[..] {
            [_] => vec![number("score".to_owned())],
            several => several.iter().map(|name| number(format!("score_{name}"))).collect(),
        };
        let labels = self.labels(scorer);
        fields.extend(labels.first().map(|_| ("label".to_owned(), ColumnType::Text)));
        fields.extend(labels.iter().map(|label| number(format!("p_{label}"))));
        fields.extend(scorer.prepared_names().map(|name| number(format!("prepared_{name}"))));
        if self.explain {
            let names = scorer.reasons().iter().map(|it| &*it.name).chain([BIAS]);
            fields.extend(names.map(|name| number(format!("shap_{name}"))));
        }
        fields
    }

    /// Starts a call whose batches are in the model's order. It fails if the model cannot give
    /// these fields.
    pub fn start(self, scorer: &Arc<Scorer>) -> Result<Call> {
        let mut column = ResultColumn::new(&ColumnType::Struct(self.fields(scorer)));
        if !self.labels(scorer).is_empty() {
            scorer.check_one_target()?;
        }
        let flat = Flat {
            outputs: scorer.output_names().count(),
            prepared: scorer.prepared_names().count(),
            labels: self.labels(scorer).iter().map(|it| column.children[1].keep(it)).collect(),
            explainer: self.explain.then(|| Explainer::new(Arc::clone(scorer))).transpose()?,
            contributions: Vec::new(),
        };
        let run = ScalarRun::new(Arc::clone(scorer), Box::new(flat), false);
        Ok(Call::new(Running::Scalar(run), Arc::new([]), column))
    }

    fn labels(self, scorer: &Scorer) -> &[String] {
        if self.probabilities { scorer.labels() } else { &[] }
    }
}

impl Scalar for Flat {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        results.nulls.extend(rows.flags.iter().map(|it| u8::from(it.status() != Status::Fine)));
        let mut fields = results.children.iter_mut();
        let mut next = || fields.next().expect("the field is declared");
        for output in 0..self.outputs {
            let scores = scored.scores(output);
            next().extend_doubles(rows.flags, |row| scores[row]);
            if self.labels.is_empty() {
                continue;
            }
            let predicted = scored.output(output);
            next().extend(rows.flags, |row, it| it.push(self.labels[predicted.class(row)]));
            for probabilities in (0..self.labels.len()).map(|it| predicted.probabilities(it)) {
                next().extend_doubles(rows.flags, |row| probabilities[row]);
            }
        }
        for column in 0..self.prepared {
            let values = scored.prepared(column);
            next()
                .extend(rows.flags, |row, it| it.push(Some(values[row]).filter(|it| !it.is_nan())));
        }
        let (Some(explainer), fields) = (&mut self.explainer, fields.into_slice()) else { return };
        for (row, flags) in rows.flags.iter().enumerate() {
            self.contributions.clear();
            self.contributions.resize(fields.len(), None);
            if let Some(it) =
                (!flags.is_failed).then(|| explainer.explain(scored.row(row))).flatten()
            {
                it.ranked.iter().for_each(|&at| self.contributions[at] = Some(it.reasons[at]));
                self.contributions[fields.len() - 1] = Some(it.bias);
            }
            fields.iter_mut().zip(&self.contributions).for_each(|(field, it)| field.push(it));
        }
    }
}
