//! Reads the tables that users hand over, in batches, with their columns bound to a model's inputs.

mod calendar;
mod cells;
mod columnar;
mod decimal;
mod decoded;
mod digits;
mod fields;
mod guard;
mod header;
mod logs;
mod orc;
mod pandas;
mod parquet;
mod parquet_footer;
mod partition;
mod parts;
mod records;
mod request;
mod rows;
mod shared_file;
mod source;
mod table;
mod text;
mod text_form;
mod wanted;

use std::fmt::Display;
use std::path::Path;

use clap::ValueEnum;
use scoredata_core::text::Encoding;
use scoredata_core::{Batch, Call, Fault, Results};

pub use self::cells::{tidy, utf8};
pub use self::columnar::{ColumnarBatch, ColumnarTable};
pub use self::decimal::Mark;
pub use self::decoded::Decoded;
pub use self::fields::{Field, batch_of_fields};
pub use self::pandas::PandasMetadata;
pub use self::parquet::ParquetFile;
pub use self::parquet_footer::{Footer, TIME_KEYS, leaf_starts};
pub use self::parts::{Part, parts};
pub use self::records::Dialect;
pub use self::request::Request;
pub use self::shared_file::SharedFile;
pub use self::table::{Rows, Table};
pub use self::text::{TextBatch, TextTable};
pub use self::text_form::TextForm;
pub use self::wanted::{Extra, Wanted};
use scoredata_shell::{Error, Result};

/// The most rows in a batch: enough to keep threads busy, few enough to stay in their caches.
const BATCH_ROWS: usize = 4096;
/// A batch of text ends with the row that takes it past this size.
const BATCH_BYTES: usize = 256 << 10;
/// The longest row of text.
pub const ROW_BYTES: usize = 16 << 20;

/// Some rows of a table. An *input* is a position among the [`Wanted`] columns.
pub trait Chunk {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The values of the inputs. Those that are spelled anew lie in `scratch`.
    fn batch<'a>(&'a self, scratch: &'a mut Vec<u8>) -> Result<Batch<'a>>;

    /// An error that says where a row is, and an input's value in it.
    fn blame(&self, row: usize, input: Option<usize>, cause: &dyn Display) -> Error;

    /// Scores the rows.
    fn score<'c>(&self, call: &'c mut Call) -> Result<&'c Results> {
        let results = call.run_all(&self.batch(&mut Vec::new())?);
        results.map_err(|Fault { row, array, error }| self.blame(row, array, &error))
    }
}

/// The format of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Fields that may be quoted, between commas, semicolons, tabs or bars
    Csv,
    /// Hive's text: tabs, no quoting, \N for NULL
    Tsv,
    /// Apache Parquet
    Parquet,
    /// Apache ORC
    Orc,
}

impl Format {
    /// The format that a file's name announces, before any `.gz`.
    pub fn of_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let (_, extension) = name.trim_end_matches(".gz").rsplit_once('.')?;
        Self::from_str(extension, false).ok()
    }
}

/// What becomes of a row that may be no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum OddRow {
    /// Leave it out
    Skip,
    /// Take it for a row like any other
    Score,
}

/// How to read input files.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Input options")]
pub struct Flags {
    /// The format of stdin (default: csv), or of files whose names do not tell it
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The text has no header line, and its columns are in the model's order
    #[arg(long)]
    no_header: bool,
    /// The names of the columns, for text that has no header line
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', conflicts_with = "no_header")]
    columns: Vec<String>,
    /// The encoding of text without a byte-order mark, such as windows-1252 (default: utf-8)
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The decimal mark (default: the one that the first rows use)
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<Mark>,
    /// What becomes of a row of bare separators
    #[arg(long, value_name = "ACTION", ignore_case = true)]
    empty_rows: Option<OddRow>,
    /// What becomes of a last row that starts with Total
    #[arg(long, value_name = "ACTION", ignore_case = true)]
    total_row: Option<OddRow>,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("unknown encoding; examples are windows-1252, utf-16le and shift_jis")
}
