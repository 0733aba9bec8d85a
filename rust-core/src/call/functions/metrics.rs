//! `scoredata_metrics`: how well any scores agree with their labels.

use crate::call::function::{Aggregate, AggregateKind, Function, Kind, Operands};
use crate::call::sql::{Sql, sql_struct};
use crate::call::{Columns, ResultColumn};
use crate::error::{Error, Result};
use crate::input::Batch;
use crate::metrics::{Confusion, Decile, Metrics, Report};

pub const FUNCTION: Function = Function::new(
    "scoredata_metrics",
    Report::column_type,
    Kind::Aggregate(AggregateKind {
        operands: Operands::Columns(check),
        start: |_| Ok(Box::new(Adder)),
        merge: |first, second| {
            let mut metrics = Metrics::from_bytes(first)?;
            metrics.merge(Metrics::from_bytes(second)?);
            Ok(metrics.to_bytes())
        },
        finish: |state| Ok(ResultColumn::of(&Metrics::from_bytes(state)?.report())),
    }),
)
.in_any_order();

fn check(Columns { types, .. }: &Columns) -> Result<()> {
    if (2..=3).contains(&types.len()) && types.iter().all(|it| it.is_plain() && !it.is_time()) {
        return Ok(());
    }
    Err(Error::Binding(format!(
        "it takes a label, a score and perhaps a weight, each a number, a boolean or a string, but \
         got ({})",
        crate::input::list(types)
    )))
}

struct Adder;

impl Aggregate for Adder {
    fn add(&mut self, state: &[u8], batch: &Batch<'_>) -> Result<Vec<u8>> {
        let mut sums = if state.is_empty() { <_>::default() } else { Metrics::from_bytes(state)? };
        sums.add_batch(batch).map(|()| sums.to_bytes())
    }
}

sql_struct!(Report: rows skipped_rows weight mean_label mean_score auc auc_error average_precision
    ks log_loss brier rmse mae r2 accuracy confusion deciles);
sql_struct!(Confusion: label predicted weight);
sql_struct!(Decile: decile lowest mean_score mean_label lift gain);
