//! A Parquet file, a row group at a time.

use std::fs::File;
use std::sync::Arc;

use jiff::tz::TimeZone;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{Int96, Int96Type};
use parquet::errors::Result;
use parquet::file::serialized_reader::SerializedPageReader;

use crate::calendar::{self, NANOS_A_SECOND, SECONDS_A_DAY};
use crate::decoded::{Batches, Columns, Decoded, Failure, rows_that_fit};
use crate::{Footer, SharedFile};

/// The Julian day number of 1 January 1970.
const EPOCH_DAY: i64 = 2_440_588;

/// An open Parquet file.
#[derive(Clone)]
pub struct ParquetFile {
    /// The file, from which kept columns are copied.
    pub file: SharedFile,
    /// What the file says of itself.
    pub footer: Arc<Footer>,
}

impl ParquetFile {
    pub(crate) fn open(file: File) -> Result<Self> {
        let file = SharedFile::new(file)?;
        Ok(Self { footer: Footer::read(&file)?.into(), file })
    }

    /// The columns `read` of a row group.
    pub(crate) fn batches(
        &self,
        group: usize,
        read: &[usize],
        rows: usize,
    ) -> Result<Batches, Failure> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.clone(),
            self.footer.decoding.clone(),
        );
        let times = read.iter().map(|&column| Times::open(self, group, column));
        let mut times = times.collect::<Result<Vec<_>, _>>()?;
        let others = read.iter().zip(&times).filter(|it| it.1.is_none()).map(|it| *it.0);
        let mask = ProjectionMask::roots(builder.parquet_schema(), others);
        let stored = self.footer.metadata().row_group(group);
        let chunks =
            stored.columns().iter().enumerate().filter(|(leaf, _)| mask.leaf_included(*leaf));
        let size = chunks.map(|(_, it)| {
            it.uncompressed_size().max(it.unencoded_byte_array_data_bytes().unwrap_or(0)) as u64
        });
        let rows = rows_that_fit(size.fold(0, u64::saturating_add), stored.num_rows() as u64, rows);
        let builder = builder.with_batch_size(rows).with_projection(mask);
        Ok(Box::new(builder.with_row_groups(vec![group]).build()?.map(move |batch| {
            let (_, arrays, len) = batch?.into_parts();
            let mut arrays = arrays.into_iter().map(Decoded::Array);
            let columns = times.iter_mut().map(|times| match times {
                Some(times) => times.read(len),
                None => Ok(arrays.next().expect("the other columns are projected")),
            });
            Ok(Columns { len, columns: columns.collect::<Result<_, _>>()? })
        })))
    }
}

/// A column of INT96 times. The library would cut their nanoseconds, or else wrap their years.
struct Times {
    reader: ColumnReaderImpl<Int96Type>,
    is_optional: bool,
    zone: Option<TimeZone>,
}

impl Times {
    fn open(file: &ParquetFile, group: usize, column: usize) -> Result<Option<Self>, Failure> {
        let Some(leaf) = file.footer.int96_leaf(column) else { return Ok(None) };
        let stored = file.footer.metadata().row_group(group);
        let (chunk, rows) = (stored.column(leaf), stored.num_rows() as usize);
        let pages = SerializedPageReader::new(Arc::new(file.file.clone()), chunk, rows, None)?;
        Ok(Some(Self {
            reader: ColumnReaderImpl::new(chunk.column_descr_ptr(), Box::new(pages)),
            is_optional: chunk.column_descr().max_def_level() > 0,
            zone: file.footer.zone()?,
        }))
    }

    fn read(&mut self, len: usize) -> Result<Decoded, Failure> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        if self.reader.read_records(len, Some(&mut levels), None, &mut values)?.0 != len {
            return Err("the file is damaged: a column ends before its last row".into());
        }
        let mut values = values.iter().map(|value| self.reading(value));
        let row = |row| if self.is_optional && levels[row] == 0 { None } else { values.next() };
        Ok(Decoded::Times((0..len).map(row).collect()))
    }

    fn reading(&self, value: &Int96) -> i128 {
        let [low, high, day] = [0, 1, 2].map(|word| value.data()[word]);
        let nanos = (u64::from(high) << 32 | u64::from(low)) as i64;
        let midnight = (i64::from(day as i32) - EPOCH_DAY) * SECONDS_A_DAY;
        let instant = midnight + nanos.div_euclid(NANOS_A_SECOND);
        let offset = self.zone.as_ref().map_or(0, |zone| calendar::offset(zone, instant));
        i128::from(midnight + offset) * i128::from(NANOS_A_SECOND) + i128::from(nanos)
    }
}
