//! Scores tables into one Parquet file.

mod conform;
mod plan;
mod schema;
mod spill;
mod survey;
mod writer;

use std::sync::Arc;

use arrow_schema::{DataType, Field};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use scoredata_arrow::to_arrow;
use scoredata_core::{ColumnType, Tally};
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, Footer, Part, Request, Rows, Table};

use self::plan::Plan;
use self::schema::OutputField;
use self::writer::GroupWriter;
use super::Job;
use crate::pipeline;

/// Scores `first` and the `others`, which `request` has opened from the `parts`.
pub fn score<'a>(
    Job { new_call, keep, added, added_types, threads, output }: Job<'_>,
    (request, parts): (Request<'a>, &[Part]),
    mut first: Table<'a>,
    others: impl Iterator<Item = Result<Table<'a>>> + Send,
) -> Result<Tally> {
    let name = output.name().to_owned();
    let failed = |cause| writing_failed(&name, cause);
    let (mut columns, footer) = match &mut first {
        Table::Text(table) => (survey::of_text(table.name(), &keep)?, None),
        Table::Columnar(table) => (
            survey::of_columnar(table, &keep, request, parts)?,
            table.parquet().map(|file| Arc::clone(&file.footer)),
        ),
    };
    for (name, kind) in added.iter().zip(added_types) {
        let kind = if kind == ColumnType::Text { DataType::Utf8 } else { DataType::Float64 };
        columns.push(OutputField::new(Field::new(name, kind, true)).map_err(failed)?);
    }
    let (columns, footer) = (&columns, footer.as_deref());
    let file = schema::root(columns.iter()).and_then(|root| {
        SerializedFileWriter::new(
            output,
            root,
            properties(footer, columns, keep.names.len()).into(),
        )
    });
    let mut writer = GroupWriter::new(file.map_err(failed)?, columns);

    let batches = pipeline::planned([Ok(first)].into_iter().chain(others), |table| {
        Plan::new(table, &keep, columns, footer).map(|plan| (plan.decoded(), plan))
    });
    let new_worker = || {
        let mut call = new_call()?;
        Ok(move |(plan, rows): (Arc<Plan>, Rows<'_>)| {
            let results = rows.score(&mut call)?;
            let group = if let Rows::Columnar(rows) = &rows { rows.group } else { 0 };
            let mut arrays = plan.arrays(rows, columns)?;
            arrays.extend(results.column.children.iter().map(to_arrow));
            Ok((plan, group, arrays, results.tally()))
        })
    };
    let mut tally = Tally::default();
    pipeline::run(threads, batches, new_worker, |(plan, group, arrays, counts)| {
        tally += counts;
        writer.write(plan, group, &arrays).map_err(failed)
    })?;
    writer.finish().map_err(failed)?.commit().map(|()| tally)
}

/// `first` is the footer of the first input, if that is Parquet.
fn properties(first: Option<&Footer>, columns: &[OutputField], kept: usize) -> WriterProperties {
    let entries = first.map(|first| schema::entries(first, columns, kept)).unwrap_or_default();
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_offset_index_disabled(true)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_key_value_metadata(Some(entries));
    // Readers go by this to make up for a writer's faults, which the copied columns still have.
    if let Some(writer) = first.and_then(|it| it.metadata().file_metadata().created_by()) {
        properties = properties.set_created_by(writer.into());
    }
    for column in columns.iter().filter(|column| column.field.data_type().is_floating()) {
        properties =
            properties.set_column_dictionary_enabled(column.field.name().as_str().into(), false);
    }
    properties.build()
}

fn writing_failed(output: &str, cause: ParquetError) -> Error {
    let cause = match cause {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(std::io::Error::other, |it| *it)
        }
        cause => std::io::Error::other(cause),
    };
    Error::writing(output, cause)
}
