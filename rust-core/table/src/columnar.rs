//! A Parquet or ORC file, as batches of rows.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::{Int64Array, StringArray};
use arrow_schema::{DataType, Field, FieldRef};
use indicatif::ProgressBar;
use scoredata_arrow::{Prepared, column_type};
use scoredata_core::{Batch, ColumnType, Data, fold_name, quote};
use scoredata_shell::{Error, Result};

use crate::decoded::{Batches, Columns, Decoded, Failure};
use crate::guard::guarded;
use crate::orc::OrcFile;
use crate::partition::Partition;
use crate::{Chunk, ParquetFile, Request};

/// A batch of a wide file has fewer rows, so that it stays within so many values.
const BATCH_VALUES: usize = 1 << 19;

/// A file that is stored by column.
pub(crate) enum Stored {
    Parquet(ParquetFile),
    Orc(OrcFile),
}

impl Stored {
    /// The number of rows in each row group or stripe.
    pub fn groups(&self) -> Vec<usize> {
        match self {
            Self::Orc(orc) => orc.stripes(),
            Self::Parquet(ParquetFile { footer, .. }) => {
                footer.metadata().row_groups().iter().map(|it| it.num_rows() as usize).collect()
            }
        }
    }

    fn batches(&self, group: usize, read: &[usize], rows: usize) -> Result<Batches, Failure> {
        match self {
            Self::Parquet(file) => file.batches(group, read, rows),
            Self::Orc(file) => Ok(file.batches(group, read, rows)?),
        }
    }
}

/// What all batches of a file share.
struct Layout {
    name: String,
    /// The stored columns, any that stands for pandas' index, and the partitions.
    column_names: Vec<String>,
    partitions: Vec<Partition>,
    /// For each input of the model, its column.
    columns: Vec<usize>,
}

/// An open Parquet or ORC file.
pub struct ColumnarTable {
    layout: Arc<Layout>,
    stored: Stored,
    stored_columns: usize,
    /// All columns, as they are decoded.
    pub fields: Vec<FieldRef>,
    batch_rows: usize,
    progress: ProgressBar,
}

/// Rows of one row group or stripe.
pub struct ColumnarBatch {
    layout: Arc<Layout>,
    rows_before: usize,
    len: usize,
    /// `None` for a partition.
    inputs: Vec<Option<Prepared>>,
    /// The position of the row group.
    pub group: usize,
    /// The columns that the command asked for.
    pub kept: Vec<Decoded>,
}

impl Layout {
    fn partition(&self, column: usize) -> Option<&Partition> {
        self.partitions.get((column + self.partitions.len()).checked_sub(self.column_names.len())?)
    }
}

impl ColumnarTable {
    pub(super) fn open(
        name: String,
        stored: Stored,
        mut partitions: Vec<Partition>,
        progress: ProgressBar,
        Request { wanted, batch_rows, flags, .. }: Request<'_>,
    ) -> Result<Self> {
        let (mut fields, stored_columns): (Vec<_>, _) = match &stored {
            Stored::Orc(orc) => (orc.fields(), orc.fields().len()),
            Stored::Parquet(ParquetFile { footer, .. }) => (
                (0..footer.fields.len()).map(|it| Arc::clone(footer.decoded_field(it))).collect(),
                footer.stored_columns(),
            ),
        };
        // Hive before 2.0 wrote no names into ORC files.
        if fields.first().is_some_and(|first| first.name() == "_col0") {
            for (field, name) in fields.iter_mut().zip(&flags.columns) {
                *field = Field::clone(field).with_name(name.trim()).into();
            }
        }
        partitions
            .retain(|own| fields.iter().all(|it| fold_name(it.name()) != fold_name(&own.name)));
        let unbound = stored_columns..fields.len();
        fields
            .extend(partitions.iter().map(|it| Field::new(&it.name, DataType::Utf8, true).into()));

        let bound: Vec<usize> = (0..fields.len()).filter(|it| !unbound.contains(it)).collect();
        let names: Vec<_> = bound.iter().map(|&it| fields[it].name().clone()).collect();
        let types: Vec<_> = bound.iter().map(|&it| column_type(fields[it].data_type())).collect();
        let columns = wanted.typed(&names, &types).map_err(|cause| Error::at(&name, cause))?;
        let columns = columns.into_iter().map(|position| bound[position]).collect();
        let rows = stored.groups().into_iter().fold(0, usize::saturating_add);
        progress.set_length(rows as u64);
        progress.reset();
        let column_names = fields.iter().map(|field| field.name().clone()).collect();
        let layout = Arc::new(Layout { name, column_names, partitions, columns });
        Ok(Self { layout, stored, stored_columns, fields, batch_rows, progress })
    }

    /// The type of the column of each wanted input.
    pub fn input_types(&self) -> Vec<ColumnType> {
        self.layout.columns.iter().map(|&it| column_type(self.fields[it].data_type())).collect()
    }

    /// How messages name the file.
    pub fn name(&self) -> &str {
        &self.layout.name
    }

    /// The names of all columns.
    pub fn column_names(&self) -> &[String] {
        &self.layout.column_names
    }

    /// The file, if it is Parquet.
    pub fn parquet(&self) -> Option<&ParquetFile> {
        if let Stored::Parquet(file) = &self.stored { Some(file) } else { None }
    }

    /// Whether the file tells that a column holds nothing but NULL.
    pub fn is_all_null(&self, column: usize) -> bool {
        match &self.stored {
            _ if column >= self.stored_columns => false,
            Stored::Parquet(file) => file.footer.is_all_null(column),
            Stored::Orc(file) => file.is_all_null(column),
        }
    }

    /// Gives a column of an ORC file the type that loses no digit of its timestamps. That takes a
    /// pass over their fractions.
    pub fn settle_times(&mut self, column: usize) -> Result<()> {
        if let (Stored::Orc(file), true) = (&mut self.stored, column < self.stored_columns) {
            let exact = guarded(&self.layout.name, || file.exact_field(column))?;
            self.fields[column] = Field::clone(&exact).with_name(self.fields[column].name()).into();
        }
        Ok(())
    }

    /// Reads the model's columns and the `kept` ones, and no others.
    pub(super) fn batches(self, kept: Vec<usize>) -> impl Iterator<Item = Result<ColumnarBatch>> {
        let mut read: Vec<usize> = kept.iter().chain(&self.layout.columns).copied().collect();
        read.retain(|&column| column < self.stored_columns);
        read.sort_unstable();
        read.dedup();
        let rows = (BATCH_VALUES / read.len().max(1)).clamp(1, self.batch_rows);
        // The engine takes rows 512 at a time.
        let rows = if rows > 512 { rows / 512 * 512 } else { rows };
        let mut groups = self.stored.groups().into_iter().enumerate().filter(|it| it.1 > 0);
        let (mut current, mut rows_before, mut group_end) = (None::<(_, Batches)>, 0, 0_usize);
        let name = self.name().to_owned();
        let mut next = move || loop {
            if let Some((group, reader)) = &mut current
                && let Some(columns) = reader.next().transpose()?
            {
                let batch = self.convert(&columns, &read, &kept, *group, rows_before);
                rows_before += batch.len;
                self.progress.set_position(rows_before as u64);
                return Ok(Some(batch));
            } else if rows_before != group_end {
                return Err("the file is damaged: a row group differs from its count".into());
            }
            let Some((group, count)) = groups.next() else { return Ok(None) };
            group_end = group_end.saturating_add(count);
            current = Some((group, self.stored.batches(group, &read, rows)?));
        };
        std::iter::from_fn(move || guarded::<_, Failure>(&name, &mut next).transpose())
    }

    /// `columns` are those `read`.
    fn convert(
        &self,
        &Columns { len, ref columns }: &Columns,
        read: &[usize],
        kept: &[usize],
        group: usize,
        rows_before: usize,
    ) -> ColumnarBatch {
        let index = self.parquet().and_then(|it| it.footer.index.as_ref());
        let stored = |column: usize| read.binary_search(&column).ok().map(|it| &columns[it]);
        let decoded = |&column: &usize| match (stored(column), self.layout.partition(column)) {
            (Some(decoded), _) => decoded.clone(),
            (_, Some(Partition { text, .. })) => {
                let texts: StringArray = std::iter::repeat_n(text.as_deref(), len).collect();
                Decoded::Array(Arc::new(texts))
            }
            _ => {
                let rows = rows_before..rows_before + len;
                let numbers: Int64Array = rows.map(|row| index.map(|it| it.at(row))).collect();
                Decoded::Array(Arc::new(numbers))
            }
        };
        let inputs = self.layout.columns.iter().map(|&it| stored(it).map(Decoded::prepared));
        ColumnarBatch {
            layout: Arc::clone(&self.layout),
            rows_before,
            len,
            inputs: inputs.collect(),
            group,
            kept: kept.iter().map(decoded).collect(),
        }
    }
}

impl ColumnarBatch {
    /// An error that says where a row is, and a column in it.
    #[cold]
    pub fn blame_cell(&self, row: usize, column: Option<usize>, cause: &dyn Display) -> Error {
        let Layout { name, column_names, .. } = &*self.layout;
        let column = column.map(|it| format!(", column {}", quote(&column_names[it])));
        let (row, column) = (self.rows_before + row + 1, column.unwrap_or_default());
        Error::at(format_args!("{name}, row {row}{column}"), cause)
    }
}

impl Chunk for ColumnarBatch {
    fn rows(&self) -> usize {
        self.len
    }

    fn batch<'a>(&'a self, _: &'a mut Vec<u8>) -> Result<Batch<'a>> {
        let array = |(input, &column): (&'a Option<Prepared>, &usize)| match input {
            Some(prepared) => prepared.array(),
            None => {
                let partition = self.layout.partition(column).expect("other inputs are stored");
                Data::Constant(partition.value()).into()
            }
        };
        let arrays = self.inputs.iter().zip(&self.layout.columns).map(array).collect();
        Ok(Batch { rows: self.len, arrays })
    }

    fn blame(&self, row: usize, input: Option<usize>, cause: &dyn Display) -> Error {
        self.blame_cell(row, input.map(|it| self.layout.columns[it]), cause)
    }
}
