//! `scoredata_compare`: what changes when one model replaces another.

use crate::call::ResultColumn;
use crate::call::function::{Aggregate, AggregateKind, Function, Kind, Operands};
use crate::call::sql::{Sql, sql_struct};
use crate::compare::{Comparer, Comparison, FeatureChange, Flip, Mover, Reason, Report};
use crate::error::Result;
use crate::input::Batch;

pub const FUNCTION: Function = Function::new(
    "scoredata_compare",
    Report::column_type,
    Kind::Aggregate(AggregateKind {
        operands: Operands::Models(2),
        start: |scorers| Ok(Box::new(Comparer::new(&scorers[0], &scorers[1])?)),
        merge: |first, second| {
            let mut comparison = Comparison::from_bytes(first)?;
            comparison.merge(Comparison::from_bytes(second)?).map(|()| comparison.to_bytes())
        },
        finish: |state| Ok(ResultColumn::of(&Comparison::from_bytes(state)?.report())),
    }),
);

impl Aggregate for Comparer {
    fn add(&mut self, state: &[u8], batch: &Batch<'_>) -> Result<Vec<u8>> {
        let mut all = if state.is_empty() { self.start() } else { Comparison::from_bytes(state)? };
        self.add_batch(&mut all, batch, 0);
        Ok(all.to_bytes())
    }
}

sql_struct!(Report: findings notes rows compared_rows only_old_rows only_new_rows labels_changed
    old_mean new_mean mean_change mean_abs_change max_abs_change flips features movers old_model
    new_model);
sql_struct!(Flip: old_label new_label rows);
sql_struct!(FeatureChange: feature mean_change mean_abs_change);
// A table's rows have no numbers.
sql_struct!(Mover: old_score new_score change features reasons);
sql_struct!(Reason: feature change);
