//! `scoredata_leaves`: the leaf that a row reaches in each tree.

use crate::call::ResultColumn;
use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::call::sql::Sql;
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata_leaves",
    Vec::<i32>::column_type,
    Kind::Scalar(|_, _| Ok(Box::new(Leaves(Vec::new())))),
);

struct Leaves(Vec<i32>);

impl Scalar for Leaves {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        results.extend(rows.flags, |row, results| {
            scored.leaves(row, &mut self.0);
            results.push(&self.0);
        });
    }
}
