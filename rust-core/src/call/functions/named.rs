//! What the functions share that give a map from names to numbers.

use crate::call::function::{Rows, Scalar};
use crate::call::{ResultColumn, Span};
use crate::input::ColumnType;
use crate::scoring::Scored;

/// The type of the result.
pub fn map_type() -> ColumnType {
    ColumnType::map(ColumnType::Text, ColumnType::DOUBLE)
}

/// Appends the values of the name at a position, one for each row. `None` is NULL.
type Fill = fn(&mut Scored<'_>, usize, &mut Vec<Option<f64>>);

pub struct Named {
    names: Vec<Span>,
    fill: Fill,
    /// A column for each name.
    values: Vec<Option<f64>>,
}

impl Named {
    pub fn new<'n>(
        names: impl Iterator<Item = &'n str>,
        results: &mut ResultColumn,
        fill: Fill,
    ) -> Self {
        let [keys, _] = results.parts();
        Self { names: names.map(|name| keys.keep(name)).collect(), fill, values: Vec::new() }
    }
}

impl Scalar for Named {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        self.values.clear();
        (0..self.names.len()).for_each(|name| (self.fill)(scored, name, &mut self.values));
        results.extend(rows.flags, |row, results| {
            let [keys, values] = results.push_items(self.names.len());
            self.names.iter().for_each(|name| keys.push(name));
            self.values.iter().skip(row).step_by(rows.flags.len()).for_each(|&it| values.push(it));
        });
    }
}
