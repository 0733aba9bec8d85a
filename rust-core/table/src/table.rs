//! Opens the files of a command, whatever their format.

use std::fmt::Display;
use std::io;

use scoredata_core::{Batch, ColumnType};
use scoredata_shell::{Error, Result};

use crate::columnar::Stored;
use crate::guard::guarded;
use crate::orc::OrcFile;
use crate::source::{Content, Source};
use crate::{
    BATCH_ROWS, Chunk, ColumnarBatch, ColumnarTable, Format, ParquetFile, Part, Request, TextBatch,
    TextTable,
};

/// An open table, whose header has been read and bound.
pub enum Table<'a> {
    /// CSV or TSV.
    Text(Box<TextTable<'a>>),
    /// Parquet or ORC.
    Columnar(Box<ColumnarTable>),
}

/// A batch of a [`Table`].
pub enum Rows<'a> {
    /// Of CSV or TSV.
    Text(TextBatch<'a>),
    /// Of Parquet or ORC.
    Columnar(ColumnarBatch),
}

impl<'a> Request<'a> {
    /// Opens a file, or stdin.
    pub fn open(self, part: &Part) -> Result<Table<'a>> {
        Ok(self.open_unless_empty(part, false)?.expect("none is passed over"))
    }

    /// Opens one part after the other. A task that got no rows may leave a file without the
    /// table's columns. Those are passed over, but for the last part if all are so.
    pub fn open_each(self, parts: &[Part]) -> impl Iterator<Item = Result<Table<'a>>> {
        let mut has_opened = false;
        parts.iter().enumerate().filter_map(move |(position, part)| {
            let table = self.open_unless_empty(part, has_opened || position + 1 < parts.len());
            table.transpose().inspect(|_| has_opened = true)
        })
    }

    /// The parts that have rows, opened aside from the run itself.
    pub fn survey(self, parts: &[Part]) -> impl Iterator<Item = Result<Table<'a>>> {
        let request = Self { shows_progress: false, ..self };
        parts.iter().filter_map(move |part| request.open_unless_empty(part, true).transpose())
    }

    fn open_unless_empty(self, part: &Part, may_pass: bool) -> Result<Option<Table<'a>>> {
        let Self { flags, .. } = self;
        let (format, partitions) =
            (flags.format.or(Format::of_name(&part.path)), part.partitions.clone());
        let Source { name, content, progress } = Source::open(&part.path, self.shows_progress)?;
        let request = Self { batch_rows: self.batch_rows.min(BATCH_ROWS), ..self };
        // A named file that lacks even its header is more likely an export that failed.
        let may_be_blank = part.is_found || flags.no_header || !flags.columns.is_empty();
        let stored = match (content, format) {
            (Content::Blank, _) if may_pass && may_be_blank => return Ok(None),
            (Content::Parquet(file), _) => {
                Stored::Parquet(guarded(&name, || ParquetFile::open(file))?)
            }
            (Content::Orc(file), _) => Stored::Orc(guarded(&name, || OrcFile::open(file))?),
            (_, Some(Format::Parquet | Format::Orc)) => {
                let fault = "this is not a Parquet file, nor ORC; try --format csv or tsv";
                return Err(Error::at(name, fault));
            }
            (content, _) => {
                let text =
                    if let Content::Text(text) = content { text } else { Box::new(io::empty()) };
                let is_tsv = format == Some(Format::Tsv);
                let table = TextTable::open(name, text, is_tsv, partitions, progress, request)?;
                return Ok(Some(Table::Text(table.into())));
            }
        };
        if may_pass && stored.groups().iter().all(|&rows| rows == 0) {
            return Ok(None);
        }
        let table = ColumnarTable::open(name, stored, partitions, progress, request)?;
        Ok(Some(Table::Columnar(table.into())))
    }
}

impl<'a> Table<'a> {
    /// The rows, with the model's columns and at least the `kept` ones.
    pub fn batches(self, kept: &[usize]) -> Box<dyn Iterator<Item = Result<Rows<'a>>> + Send + 'a> {
        match self {
            Self::Text(table) => Box::new(table.map(|rows| rows.map(Rows::Text))),
            Self::Columnar(table) => {
                Box::new(table.batches(kept.into()).map(|rows| rows.map(Rows::Columnar)))
            }
        }
    }

    /// How messages name the file.
    pub fn name(&self) -> &str {
        match self {
            Self::Text(table) => table.name(),
            Self::Columnar(table) => table.name(),
        }
    }

    /// For each input of the model, the type of its column.
    pub fn input_types(&self) -> Vec<ColumnType> {
        match self {
            Self::Text(table) => table.input_types(),
            Self::Columnar(table) => table.input_types(),
        }
    }

    /// The names of all columns.
    pub fn column_names(&self) -> &[String] {
        match self {
            Self::Text(table) => table.column_names(),
            Self::Columnar(table) => table.column_names(),
        }
    }
}

impl Rows<'_> {
    fn chunk(&self) -> &dyn Chunk {
        match self {
            Self::Text(rows) => rows,
            Self::Columnar(rows) => rows,
        }
    }
}

impl Chunk for Rows<'_> {
    fn rows(&self) -> usize {
        self.chunk().rows()
    }

    fn batch<'a>(&'a self, scratch: &'a mut Vec<u8>) -> Result<Batch<'a>> {
        self.chunk().batch(scratch)
    }

    fn blame(&self, row: usize, input: Option<usize>, cause: &dyn Display) -> Error {
        self.chunk().blame(row, input, cause)
    }
}
