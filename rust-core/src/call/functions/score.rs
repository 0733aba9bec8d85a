//! `scoredata`: the score of a row.

use crate::call::ResultColumn;
use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::input::ColumnType;
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata",
    || ColumnType::DOUBLE,
    Kind::Scalar(|scorer, _| scorer.check_one_target().map(|()| Box::new(Score) as _)),
);

struct Score;

impl Scalar for Score {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        let scores = scored.scores(0);
        results.extend_doubles(rows.flags, |row| scores[row]);
    }
}
