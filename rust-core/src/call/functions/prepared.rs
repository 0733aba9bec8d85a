//! `scoredata_prepared`: what the final estimator is fed, by name.

use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::call::{ResultColumn, Span};
use crate::input::ColumnType;
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata_prepared",
    || ColumnType::map(ColumnType::Text, ColumnType::DOUBLE),
    Kind::Scalar(|scorer, results| {
        let [keys, _] = results.parts();
        let names = scorer.prepared_names().map(|name| keys.keep(name)).collect();
        Ok(Box::new(Prepared { names, values: Vec::new() }))
    }),
)
.showing_prepared();

struct Prepared {
    names: Vec<Span>,
    /// A column for each name.
    values: Vec<f64>,
}

impl Scalar for Prepared {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        self.values.clear();
        for column in 0..self.names.len() {
            self.values.extend(scored.prepared(column));
        }
        results.extend(rows.flags, |row, results| {
            let [keys, values] = results.push_items(self.names.len());
            self.names.iter().for_each(|name| keys.push(name));
            for &value in self.values.iter().skip(row).step_by(rows.flags.len()) {
                values.push((!value.is_nan()).then_some(value));
            }
        });
    }
}
