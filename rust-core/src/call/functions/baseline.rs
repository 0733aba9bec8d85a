//! `scoredata_baseline`: the JSON of some rows, which the option `baseline` takes.

use super::audit;
use crate::audit::Audit;
use crate::call::ResultColumn;
use crate::call::function::{AggregateKind, Function, Kind};
use crate::call::sql::Sql;

pub const FUNCTION: Function = Function::new(
    "scoredata_baseline",
    String::column_type,
    Kind::Aggregate(AggregateKind {
        finish: |state| Ok(ResultColumn::of(&Audit::from_bytes(state)?.baseline().to_json())),
        ..audit::AGGREGATE
    }),
);
