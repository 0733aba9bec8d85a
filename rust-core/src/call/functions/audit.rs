//! `scoredata_audit`: how well rows fit a model.

use crate::audit::{Audit, Auditor, FeatureReport, Report, ScoreSummary};
use crate::call::ResultColumn;
use crate::call::function::{Aggregate, AggregateKind, Function, Kind, Operands};
use crate::call::sql::{Sql, sql_struct};
use crate::error::Result;
use crate::input::Batch;

pub const FUNCTION: Function =
    Function::new("scoredata_audit", Report::column_type, Kind::Aggregate(AGGREGATE))
        .in_any_order();

pub(super) const AGGREGATE: AggregateKind = AggregateKind {
    operands: Operands::Models(1),
    start: |scorers| {
        let auditor = Auditor::new(scorers[0].clone());
        auditor.check_files()?;
        Ok(Box::new(auditor))
    },
    merge: |first, second| {
        let mut audit = Audit::from_bytes(first)?;
        audit.merge(&Audit::from_bytes(second)?).map(|()| audit.to_bytes())
    },
    finish: |state| Ok(ResultColumn::of(&Audit::from_bytes(state)?.report())),
};

impl Aggregate for Auditor {
    fn add(&mut self, state: &[u8], batch: &Batch<'_>) -> Result<Vec<u8>> {
        let mut audit = if state.is_empty() { self.start() } else { Audit::from_bytes(state)? };
        self.add_batch(&mut audit, batch).map(|()| audit.to_bytes())
    }
}

sql_struct!(Report: findings row_count scored_rows null_rows failing_rows header_rows features score
    model);
sql_struct!(FeatureReport: feature nulls unseen invalid beyond examples lowest highest drift);
sql_struct!(ScoreSummary: lowest mean highest stddev);
