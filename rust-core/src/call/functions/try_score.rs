//! `scoredata_try`: a row's score and label, or else its problem.

use super::problem::Problem;
use crate::call::function::{Function, Kind, Rows, Scalar};
use crate::call::{ResultColumn, Span};
use crate::input::ColumnType::{self, Text};
use crate::scoring::Scored;

pub const FUNCTION: Function = Function::new(
    "scoredata_try",
    || {
        ColumnType::of_fields([
            ("score", ColumnType::DOUBLE),
            ("label", Text),
            ("problem", Text),
            ("model", Text),
        ])
    },
    Kind::Scalar(|scorer, results| {
        scorer.check_one_target()?;
        let [_, label, _, model] = results.parts();
        let labels = scorer.labels().iter().map(|it| label.keep(it)).collect();
        Ok(Box::new(Try { labels, digest: model.keep(scorer.digest()) }))
    }),
)
.reporting_failures();

struct Try {
    labels: Vec<Span>,
    digest: Span,
}

impl Scalar for Try {
    fn run(&mut self, rows: &Rows<'_, '_>, scored: &mut Scored<'_>, results: &mut ResultColumn) {
        results.nulls.extend(rows.flags.iter().map(|_| 0));
        let [score, label, problem, model] = results.parts();
        Problem.run(rows, scored, problem);
        let predicted = scored.output(0);
        score.extend_doubles(rows.flags, |row| predicted.score(row));
        label.extend(rows.flags, |row, it| it.push(self.labels.get(predicted.class(row))));
        rows.flags.iter().for_each(|_| model.push(self.digest));
    }
}
