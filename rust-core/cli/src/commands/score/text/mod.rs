//! Scores tables into one text.

mod lines;

use std::sync::Arc;

use scoredata_core::{Results, Tally, Value, quote};
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, ColumnarBatch, Rows, Table, TextBatch, TextForm};

use self::lines::Lines;
pub use self::lines::Style;
use super::Job;
use super::keep::Keep;
use crate::pipeline;

/// How one input's kept columns become text.
struct Plan {
    kept: Vec<usize>,
    /// One for each kept column, unless the input is text.
    forms: Vec<TextForm>,
}

/// Scores the `tables`.
pub fn score<'a>(
    Job { new_call, keep, added, threads, mut output, .. }: Job<'_>,
    style: Style,
    tables: impl Iterator<Item = Result<Table<'a>>> + Send,
) -> Result<Tally> {
    let mut header = Lines::new(style);
    for name in keep.names.iter().chain(&added) {
        let written = header.push(Some(name.as_bytes()));
        written.map_err(|cause| Error::at(format_args!("the name {}", quote(name)), cause))?;
    }
    header.end_row();
    output.put(&header.finish())?;

    let batches = pipeline::planned(tables, |table| {
        Plan::new(table, &keep).map(|plan| (plan.kept.clone(), plan))
    });
    let new_worker = || {
        let mut call = new_call()?;
        Ok(move |(plan, rows): (Arc<Plan>, Rows<'_>)| {
            let (results, mut lines) = (rows.score(&mut call)?, Lines::new(style));
            match &rows {
                Rows::Text(rows) => plan.write_text(rows, results, &mut lines)?,
                Rows::Columnar(rows) => plan.write_columnar(rows, results, &mut lines)?,
            }
            Ok((lines.finish(), results.tally()))
        })
    };
    let mut tally = Tally::default();
    pipeline::run(threads, batches, new_worker, |(lines, counts): (Vec<u8>, Tally)| {
        tally += counts;
        output.put(&lines)
    })?;
    output.commit().map(|()| tally)
}

impl Plan {
    fn new(table: &Table<'_>, keep: &Keep) -> Result<Self> {
        let kept = keep.positions_in(table.name(), table.column_names())?;
        let Table::Columnar(table) = table else { return Ok(Self { kept, forms: Vec::new() }) };
        let form = |&column: &usize| {
            TextForm::of(table, column).ok_or_else(|| {
                let field = &table.fields[column];
                Error::Failed(format!(
                    "{}: the column {} has the type {}, which text cannot hold; leave it out with \
                     --keep, or name the output FILE.parquet",
                    table.name(),
                    quote(field.name()),
                    field.data_type()
                ))
            })
        };
        Ok(Self { forms: kept.iter().map(form).collect::<Result<_>>()?, kept })
    }

    fn write_text(&self, rows: &TextBatch<'_>, results: &Results, lines: &mut Lines) -> Result<()> {
        (0..rows.rows()).try_for_each(|row| {
            for &column in &self.kept {
                let written = match rows.cell(row, column) {
                    Some(text) if rows.is_partition(column) => lines.push_text(text),
                    cell => lines.push(cell),
                };
                written.map_err(|cause| rows.blame_cell(row, column, &cause))?;
            }
            end_row(rows, row, results, lines)
        })
    }

    fn write_columnar(
        &self,
        rows: &ColumnarBatch,
        results: &Results,
        lines: &mut Lines,
    ) -> Result<()> {
        let values = self.forms.iter().zip(&rows.kept).map(|(form, column)| form.values(column));
        let values: Vec<_> = values.collect();
        let (arrays, mut text): (Vec<_>, _) =
            (values.iter().map(|it| it.array()).collect(), vec![]);
        (0..rows.rows()).try_for_each(|row| {
            for ((array, form), &column) in arrays.iter().zip(&self.forms).zip(&self.kept) {
                text.clear();
                let written = match array.value(row) {
                    Value::Null => lines.push(None),
                    value => form.spell(value, &mut text).and_then(|()| lines.push_text(&text)),
                };
                written.map_err(|cause| rows.blame_cell(row, Some(column), &cause))?;
            }
            end_row(rows, row, results, lines)
        })
    }
}

#[inline]
fn end_row(rows: &impl Chunk, row: usize, results: &Results, lines: &mut Lines) -> Result<()> {
    let written = results.fields(row).try_for_each(|cell| lines.push_result(cell));
    written.map_err(|cause| rows.blame(row, None, &format_args!("its label: {cause}")))?;
    lines.end_row();
    Ok(())
}
