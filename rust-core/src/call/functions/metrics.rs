//! `scoredata_metrics`: how well any scores agree with their labels.

use crate::call::Columns;
use crate::call::function::{Aggregate, AggregateKind, Function, Kind, Operands};
use crate::call::reply::{Reply, Sql, sql_struct};
use crate::error::{Error, Result};
use crate::input::{Batch, ValueType};
use crate::metrics::{Confusion, Decile, Metrics, Report};

pub const FUNCTION: Function = Function {
    name: "scoredata_metrics",
    result_type: "struct<rows:bigint,skipped_rows:bigint,weight:double,mean_label:double,\
        mean_score:double,auc:double,auc_error:double,average_precision:double,ks:double,\
        log_loss:double,brier:double,rmse:double,mae:double,r2:double,accuracy:double,\
        confusion:array<struct<label:string,predicted:string,weight:double>>,\
        deciles:array<struct<decile:int,lowest:double,mean_score:double,mean_label:double,\
        lift:double,gain:double>>>",
    takes_any_order: true,
    kind: Kind::Aggregate(AggregateKind {
        operands: Operands::Columns(check),
        start: |_| Ok(Box::new(Adder)),
        merge: |first, second| {
            let mut metrics = Metrics::from_bytes(first)?;
            metrics.merge(Metrics::from_bytes(second)?);
            Ok(metrics.to_bytes())
        },
        finish: |state| Ok(Reply::bytes_of(&Metrics::from_bytes(state)?.report())),
    }),
};

fn check(Columns { types, .. }: &Columns) -> Result<()> {
    let is_plain = |kind| matches!(kind, ValueType::Plain | ValueType::Number(_));
    if (2..=3).contains(&types.len()) && types.iter().all(|it| is_plain(it.0)) {
        return Ok(());
    }
    Err(Error::Binding(format!(
        "it takes a label, a score and perhaps a weight, each a number, a boolean or a string, but \
         got ({})",
        crate::input::list(types.iter().map(|it| &it.1))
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
