//! `scoredata_problem`: why `scoredata` would fail on a row.

use crate::call::ResultColumn;
use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::input::ColumnType;
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata_problem",
    || ColumnType::Text,
    Kind::Scalar(|_, _| Ok(Box::new(Problem))),
)
.reporting_failures();

pub struct Problem;

impl Scalar for Problem {
    fn run(&mut self, rows: &Rows<'_, '_>, _: &mut Scored<'_>, results: &mut ResultColumn) {
        for (row, flags) in rows.flags.iter().enumerate() {
            results.push(flags.is_failed.then(|| (rows.problem)(row).to_string()));
        }
    }
}
