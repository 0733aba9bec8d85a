//! `scoredata_outputs`: the score of each of a model's outputs, by name.

use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::call::{ResultColumn, Span};
use crate::input::ColumnType;
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata_outputs",
    || ColumnType::map(ColumnType::Text, ColumnType::DOUBLE),
    Kind::Scalar(|scorer, results| {
        let [keys, _] = results.parts();
        let names = scorer.output_names().map(|name| keys.keep(name)).collect();
        Ok(Box::new(Outputs { names, scores: Vec::new() }))
    }),
);

struct Outputs {
    names: Vec<Span>,
    /// A column for each output.
    scores: Vec<f64>,
}

impl Scalar for Outputs {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        let count = rows.flags.len();
        self.scores.clear();
        for output in 0..self.names.len() {
            self.scores.extend(scored.scores(output));
        }
        results.extend(rows.flags, |row, results| {
            let [keys, values] = results.push_items(self.names.len());
            self.names.iter().for_each(|name| keys.push(name));
            self.scores[row..].iter().step_by(count).for_each(|score| values.push(score));
        });
    }
}
