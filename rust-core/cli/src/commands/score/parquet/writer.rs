//! Writes the row groups. A kept column is copied as it is stored, so that it cannot change, and
//! the group then mirrors the input's. Where all columns are encoded, a group ends by its size.

use std::io;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{Field, Schema};
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::writer::SerializedFileWriter;
use scoredata_table::leaf_starts;

use super::plan::Plan;
use super::schema::{self, OutputField};
use super::spill::Spill;
use crate::output::Output;

/// The most values of a mirrored group that are encoded in memory. A larger one goes through a
/// temporary file.
const MOST_HELD_VALUES: usize = 1 << 22;
/// Any other group ends with the batch that takes it to so many rows, or bytes.
const GROUP_ROWS: usize = 1 << 20;
const GROUP_BYTES: usize = 32 << 20;

pub struct GroupWriter<'a> {
    file: SerializedFileWriter<Output>,
    columns: &'a [OutputField],
    current: Option<Group<'a>>,
}

/// The row group that is being written.
struct Group<'a> {
    /// The plan of its first rows, and their row group in the input.
    origin: (Arc<Plan>, usize),
    encoded: Vec<&'a OutputField>,
    /// One for each leaf of the encoded columns.
    writers: Vec<ArrowColumnWriter>,
    rows: usize,
}

impl Group<'_> {
    fn takes(&self, plan: &Arc<Plan>, group: usize) -> bool {
        if self.origin.0.source.is_some() || plan.source.is_some() {
            return Arc::ptr_eq(&self.origin.0, plan) && self.origin.1 == group;
        }
        let bytes = self.writers.iter().map(ArrowColumnWriter::get_estimated_total_bytes);
        self.rows < GROUP_ROWS && bytes.sum::<usize>() < GROUP_BYTES
    }
}

impl<'a> GroupWriter<'a> {
    pub fn new(file: SerializedFileWriter<Output>, columns: &'a [OutputField]) -> Self {
        Self { file, columns, current: None }
    }

    /// Adds the next rows of an input's row group `group`, given the columns that are not copied.
    pub fn write(&mut self, plan: Arc<Plan>, group: usize, arrays: &[ArrayRef]) -> Result<()> {
        if self.current.as_ref().is_none_or(|current| !current.takes(&plan, group)) {
            self.finish_group()?;
            self.current = Some(self.start_group(plan, group)?);
        }
        let current = self.current.as_mut().expect("a group was started");
        current.rows += arrays[0].len();
        let mut writers = current.writers.iter_mut();
        for (column, array) in current.encoded.iter().zip(arrays) {
            // One writer takes strings in any of Arrow's forms.
            let field = Field::clone(&column.field).with_data_type(array.data_type().clone());
            for (leaf, writer) in compute_leaves(&field, array)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
        Ok(())
    }

    fn start_group(&self, plan: Arc<Plan>, group: usize) -> Result<Group<'a>> {
        let encoded = self.columns.iter().zip(&plan.copied).filter(|it| it.1.is_none());
        let encoded: Vec<&OutputField> = encoded.map(|it| it.0).collect();
        // The factory makes a writer for each column of a file, so it is shown only these.
        let (root, properties) = (schema::root(encoded.iter().copied())?, self.file.properties());
        let outline = SerializedFileWriter::new(io::sink(), root, Arc::clone(properties))?;
        let fields: Vec<_> = encoded.iter().map(|it| Arc::clone(&it.field)).collect();
        let mut factory = ArrowRowGroupWriterFactory::new(&outline, Schema::new(fields).into());
        let mirrored = plan.source.as_ref().map(|it| it.footer.metadata().row_group(group));
        if mirrored.is_some_and(|it| it.num_rows() as usize > MOST_HELD_VALUES / encoded.len()) {
            factory = factory.with_page_store_factory(Arc::new(Spill::new()?));
        }
        let writers = factory.create_column_writers(0)?;
        Ok(Group { origin: (plan, group), encoded, writers, rows: 0 })
    }

    fn finish_group(&mut self) -> Result<()> {
        let Some(Group { origin: (plan, group), writers, .. }) = self.current.take() else {
            return Ok(());
        };
        let ours = leaf_starts(self.file.schema_descr());
        let (mut writers, mut target) = (writers.into_iter(), self.file.next_row_group()?);
        for (column, copied) in plan.copied.iter().enumerate() {
            let Some((original, input)) = copied.zip(plan.source.as_ref()) else {
                let mut own = writers.by_ref().take(ours[column + 1] - ours[column]);
                own.try_for_each(|writer| writer.close()?.append_to_row_group(&mut target))?;
                continue;
            };
            let (source, theirs) =
                (input.footer.metadata().row_group(group), &input.footer.leaf_starts);
            for chunk in &source.columns()[theirs[original]..theirs[original + 1]] {
                let stored = ColumnCloseResult {
                    bytes_written: chunk.compressed_size() as u64,
                    rows_written: source.num_rows() as u64,
                    metadata: chunk.clone(),
                    bloom_filter: None,
                    column_index: None,
                    offset_index: None,
                };
                target.append_column(&input.file, stored)?;
            }
        }
        target.close().map(drop)
    }

    /// Completes the last group and the footer.
    pub fn finish(mut self) -> Result<Output> {
        self.finish_group()?;
        self.file.into_inner()
    }
}
