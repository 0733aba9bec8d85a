//! Single rows, run as a host runs them.

use scoredata_core::internals::Row;
use scoredata_core::{Result, Scorer, Value};

/// Encodes and checks a row, whose values are in the model's order.
pub fn encode<'a>(scorer: &Scorer, values: impl IntoIterator<Item = Value<'a>>) -> Result<Row> {
    let mut workspace = scorer.workspace();
    let mut scored = scorer.run_row(values, &mut workspace).map_err(|fault| fault.error)?;
    Ok(scored.row(0).clone())
}

/// The score of each of some rows, or `None` for NULL.
pub fn scores_of(scorer: &Scorer, rows: &[Row]) -> Vec<Option<f64>> {
    let mut workspace = scorer.workspace();
    let score =
        |row: &Row| (!row.is_null()).then(|| scorer.rerun(row, &mut workspace).scores(0)[0]);
    rows.iter().map(score).collect()
}

/// The score of a row's values, or `None` for NULL.
pub fn score_of<'a>(
    scorer: &Scorer,
    values: impl IntoIterator<Item = Value<'a>>,
) -> Result<Option<f64>> {
    Ok(scores_of(scorer, &[encode(scorer, values)?])[0])
}
