//! What a Parquet file says of itself, and the types in which its columns are best decoded.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use jiff::tz::TimeZone;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::{Repetition, Type as PhysicalType};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, ParquetMetaData, ParquetMetaDataReader,
};
use parquet::file::reader::Length;
use parquet::schema::types::{SchemaDescriptor, TypePtr};

use crate::pandas::{PandasMetadata, RangeIndex};
use crate::{SharedFile, calendar};

/// Hive stores a clock reading as its instant in the writer's zone, which it names under this key.
const HIVE_ZONE: &str = "writer.time.zone";
const HIVE_CALENDAR: &str = "writer.date.proleptic";
const SPARK_DATES: &str = "org.apache.spark.legacyDateTime";
const SPARK_INT96: &str = "org.apache.spark.legacyINT96";
/// Spark only asks whether this is before 3.
const SPARK_VERSION: &str = "org.apache.spark.version";
/// By these Hive and Spark tell the zone and the calendar of a file's times.
pub const TIME_KEYS: [&str; 7] = [
    HIVE_ZONE,
    HIVE_CALENDAR,
    "writer.zone.conversion.legacy",
    SPARK_DATES,
    SPARK_INT96,
    "org.apache.spark.timeZone",
    SPARK_VERSION,
];

/// The metadata of a file.
pub struct Footer {
    /// The columns with the types that their writer meant, and last the one for `index`.
    pub fields: Vec<FieldRef>,
    /// The columns in the types in which they are decoded.
    pub decoding: ArrowReaderMetadata,
    /// pandas' index, where it is no column of the file.
    pub index: Option<RangeIndex>,
    /// See [`leaf_starts`].
    pub leaf_starts: Vec<usize>,
}

impl Footer {
    /// Reads the end of a file.
    pub fn read(file: &SharedFile) -> Result<Self> {
        let metadata =
            Arc::new(with_true_count(ParquetMetaDataReader::new().parse_and_finish(file)?));
        check_places(&metadata, file.len())?;
        let leaf_starts = leaf_starts(metadata.file_metadata().schema_descr());
        let meant = ArrowReaderMetadata::try_new(Arc::clone(&metadata), Default::default())?;
        let mut fields = meant.schema().fields().to_vec();
        let stored = metadata.file_metadata().schema().get_fields();
        let decoded: Vec<_> = fields.iter().zip(stored).map(decoded_field).collect();
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(decoded)));
        let rows = metadata.file_metadata().num_rows();
        let decoding = ArrowReaderMetadata::try_new(metadata, options)?;
        let mut footer = Self { fields: Vec::new(), decoding, index: None, leaf_starts };
        let is_new = |index: &RangeIndex| fields.iter().all(|field| *field.name() != index.name);
        footer.index = footer.pandas().and_then(|it| it.range_index(rows)).filter(is_new);
        fields.extend(
            footer.index.iter().map(|it| Field::new(&it.name, DataType::Int64, true).into()),
        );
        Ok(Self { fields, ..footer })
    }

    /// The row groups, and the rest of the metadata.
    pub fn metadata(&self) -> &ParquetMetaData {
        self.decoding.metadata()
    }

    /// The number of columns that the file holds.
    pub fn stored_columns(&self) -> usize {
        self.decoding.schema().fields().len()
    }

    /// A column's type in the file, unless it stands for the index.
    pub fn stored_type(&self, column: usize) -> Option<&TypePtr> {
        self.metadata().file_metadata().schema().get_fields().get(column)
    }

    /// A column as it is decoded.
    pub fn decoded_field(&self, column: usize) -> &FieldRef {
        self.decoding.schema().fields().get(column).unwrap_or_else(|| &self.fields[column])
    }

    /// One of the writer's own entries.
    pub fn entry(&self, key: &str) -> Option<&str> {
        let entries = self.metadata().file_metadata().key_value_metadata()?;
        entries.iter().find(|entry| entry.key == key)?.value.as_deref()
    }

    /// What pandas has stored, if it wrote the file.
    pub fn pandas(&self) -> Option<PandasMetadata> {
        PandasMetadata::parse(self.entry(PandasMetadata::KEY)?)
    }

    /// The zone in which the instants of INT96 columns give the clock readings that were stored.
    pub(crate) fn zone(&self) -> Result<Option<TimeZone>, String> {
        self.entry(HIVE_ZONE).map(calendar::zone).transpose()
    }

    /// The leaf of a column of INT96 times.
    pub(crate) fn int96_leaf(&self, column: usize) -> Option<usize> {
        self.stored_type(column).is_some_and(is_int96).then(|| self.leaf_starts[column])
    }

    /// Whether the writer counts a column's days before October 1582 by the Julian calendar.
    pub fn is_julian(&self, column: usize) -> bool {
        let spark = if self.int96_leaf(column).is_some() { SPARK_INT96 } else { SPARK_DATES };
        let entries = self.metadata().file_metadata().key_value_metadata();
        entries.into_iter().flatten().any(|entry| entry.key == spark)
            || self.entry(SPARK_VERSION).is_some_and(|version| version < "3")
            || self.entry(HIVE_CALENDAR) == Some("false")
    }

    /// What the file says of its zone and calendar, under each of the [`TIME_KEYS`].
    pub fn time_rules(&self) -> [Option<&str>; TIME_KEYS.len()] {
        TIME_KEYS.map(|key| match self.entry(key) {
            version if key == SPARK_VERSION => version.filter(|&it| it < "3").map(|_| "2"),
            value => value,
        })
    }

    /// Whether the type or the statistics say that a column holds nothing but NULL.
    pub(crate) fn is_all_null(&self, column: usize) -> bool {
        let leaves = self.leaf_starts[column]..self.leaf_starts[column + 1];
        let groups = self.metadata().row_groups().iter();
        let mut chunks = groups.flat_map(|group| &group.columns()[leaves.clone()]);
        *self.fields[column].data_type() == DataType::Null
            || chunks.all(|chunk| {
                let nulls = chunk.statistics().and_then(|it| it.null_count_opt());
                nulls.unwrap_or(0) == chunk.num_values() as u64
            })
    }
}

/// The position of each column's first leaf, and then the number of leaves.
pub fn leaf_starts(schema: &SchemaDescriptor) -> Vec<usize> {
    let roots: Vec<_> =
        (0..schema.num_columns()).map(|it| schema.get_column_root_idx(it)).collect();
    let columns = 0..=schema.root_schema().get_fields().len();
    columns.map(|column| roots.partition_point(|&root| root < column)).collect()
}

/// A kept column is copied unread, so its place in the file must be sound.
fn check_places(metadata: &ParquetMetaData, size: u64) -> Result<()> {
    let lies_inside = |chunk: &ColumnChunkMetaData| {
        let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        (start as u64).saturating_add(chunk.compressed_size() as u64) <= size
    };
    let mut groups = metadata.row_groups().iter().filter(|group| group.num_rows() != 0);
    let is_sound = groups.all(|it| it.num_rows() > 0 && it.columns().iter().all(lies_inside));
    let fault = "the file is damaged: a row group lies outside it";
    if is_sound { Ok(()) } else { Err(ParquetError::General(fault.into())) }
}

fn is_int96(stored: &TypePtr) -> bool {
    stored.is_primitive()
        && stored.get_physical_type() == PhysicalType::INT96
        && stored.get_basic_info().repetition() != Repetition::REPEATED
}

fn decoded_field((field, stored): (&FieldRef, &TypePtr)) -> Field {
    let kind = match field.data_type() {
        // The library decodes dictionaries of text only, and a writer's keys may be too narrow.
        DataType::Dictionary(_, values) if values.is_string() => {
            DataType::Dictionary(DataType::Int32.into(), values.clone())
        }
        DataType::Dictionary(_, values) => (**values).clone(),
        // In nanoseconds, only the years from 1677 to 2262 would fit.
        _ if is_int96(stored) => DataType::Timestamp(TimeUnit::Microsecond, None),
        kind => kind.clone(),
    };
    field.as_ref().clone().with_data_type(kind)
}

/// Early writers left the file's count of rows at 0, and the library would then read none.
fn with_true_count(metadata: ParquetMetaData) -> ParquetMetaData {
    let rows = metadata.row_groups().iter().map(|it| it.num_rows()).fold(0, i64::saturating_add);
    let file = metadata.file_metadata();
    if file.num_rows() == rows {
        return metadata;
    }
    let mended = FileMetaData::new(
        file.version(),
        rows,
        file.created_by().map(str::to_owned),
        file.key_value_metadata().cloned(),
        file.schema_descr_ptr(),
        file.column_orders().cloned(),
    );
    ParquetMetaData::new(mended, metadata.row_groups().to_vec())
}
