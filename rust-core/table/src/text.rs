//! A CSV or TSV file, as batches of rows under its header.

use std::fmt::Display;
use std::io::{BufReader, Cursor, Read};
use std::sync::Arc;

use indicatif::ProgressBar;
use scoredata_core::{Batch, Bind, ColumnType, quote, text};

use crate::cells::Cells;
use crate::decimal::Mark;
use crate::header::{self, Header};
use crate::partition::Partition;
use crate::records::{Dialect, Fields};
use crate::rows::{Fault, RowReader};
use crate::source::Stream;
use crate::{BATCH_BYTES, Chunk, Field, Request, batch_of_fields};
use scoredata_core::counted;
use scoredata_shell::{Error, Result, report};

/// So much text, and the room that the model's names take, is searched for the header.
const TOP_BYTES: usize = 1 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

/// What all batches of a file share.
struct Layout<'a> {
    name: String,
    header: Header,
    /// The file's own columns, and then the partitions.
    column_names: Vec<String>,
    partitions: Vec<Partition>,
    cells: Cells<'a>,
}

/// An open text file. It yields batches until the first error.
pub struct TextTable<'a> {
    layout: Arc<Layout<'a>>,
    reader: RowReader<BufReader<Stream>>,
    batch_rows: usize,
    is_finished: bool,
    progress: ProgressBar,
}

/// Rows of a text file.
pub struct TextBatch<'a> {
    layout: Arc<Layout<'a>>,
    fields: Fields,
    lines: Vec<u64>,
}

impl<'a> TextTable<'a> {
    pub(super) fn open(
        name: String,
        stream: Stream,
        is_tsv: bool,
        partitions: Vec<Partition>,
        progress: ProgressBar,
        request: Request<'a>,
    ) -> Result<Self> {
        let Request { flags, wanted, batch_rows, .. } = request;
        if flags.no_header && wanted.options().bind == Bind::Name {
            return Err(Error::Usage("--bind name needs a header; drop --no-header".into()));
        }
        let mut text = text::decode_stream(stream, flags.encoding);
        let top_bytes = TOP_BYTES + wanted.names().map(|name| name.len() + 4).sum::<usize>();
        let mut top = Vec::new();
        (text.by_ref().take(top_bytes as u64).read_to_end(&mut top))
            .map_err(|cause| Error::reading(&name, cause))?;
        let last_break = memchr::memrchr2(b'\n', b'\r', &top).filter(|_| top.len() == top_bytes);
        let whole_lines = &top[..last_break.unwrap_or(top.len())];

        let quoted = SEPARATORS.map(|separator| Dialect { separator, quoting: true });
        let may_separate =
            |it: &Dialect| it.separator != b',' || flags.decimal != Some(Mark::Comma);
        let (likely, others): (Vec<_>, Vec<_>) = quoted.into_iter().partition(may_separate);
        let dialects =
            [is_tsv.then_some(Dialect::HIVE).as_slice(), &likely, &others, &[Dialect::CONTROL_A]]
                .concat();
        let added: Vec<_> = partitions.iter().map(|it| it.name.clone()).collect();
        let header = header::find(whole_lines, &dialects, &added, request)
            .map_err(|it| Error::at(&name, it))?;
        let cells = Cells::new(wanted, &header, whole_lines, flags.decimal);

        let stream: Stream = Box::new(Cursor::new(top).chain(text));
        let (reader, above) =
            RowReader::new(BufReader::with_capacity(64 << 10, stream), &header, request)
                .map_err(|fault| locate(&name, fault))?;
        let column_names = [&header.names[..], &added].concat();
        let layout = Arc::new(Layout { name, header, column_names, partitions, cells });
        let table = Self { layout, reader, batch_rows, is_finished: false, progress };
        if above > 0 {
            table.note(format_args!("skipped {} above the header", counted(above, "line")));
        }
        Ok(table)
    }

    /// How messages name the file.
    pub fn name(&self) -> &str {
        &self.layout.name
    }

    /// The names of all columns.
    pub fn column_names(&self) -> &[String] {
        &self.layout.column_names
    }

    /// For each input of the model, its column.
    pub fn input_columns(&self) -> &[usize] {
        &self.layout.header.columns
    }

    /// For each input of the model, the type that its column's digits show.
    pub fn input_types(&self) -> Vec<ColumnType> {
        self.layout.cells.types()
    }

    /// How fields are separated.
    pub fn dialect(&self) -> Dialect {
        self.layout.header.dialect
    }

    /// The decimal mark.
    pub fn mark(&self) -> Mark {
        self.layout.cells.mark()
    }

    fn batch(&mut self) -> Result<Option<TextBatch<'a>>, Fault> {
        let Layout { header, cells, .. } = &*self.layout;
        let (mut fields, mut lines, mut may_be_totals) = (Fields::default(), Vec::new(), false);
        // Only the next row shows whether a row of totals is the last, so none ends a batch.
        let is_full = |fields: &Fields, rows, times| {
            rows >= times * self.batch_rows || fields.size() >= times * BATCH_BYTES
        };
        while !self.is_finished
            && !is_full(&fields, lines.len(), if may_be_totals { 64 } else { 1 })
        {
            let Some(line) = self.reader.read(&mut fields, header, cells)? else {
                self.is_finished = true;
                self.reader.skipped().into_iter().for_each(|note| self.note(note));
                if let Some(line) = lines.pop_if(|_| may_be_totals) {
                    self.reader.check_totals_are_skipped(line)?;
                }
                break;
            };
            lines.push(line);
            may_be_totals = self.reader.may_be_totals(&fields, header, cells);
        }
        Ok((!lines.is_empty()).then(|| TextBatch {
            layout: Arc::clone(&self.layout),
            fields,
            lines,
        }))
    }

    fn note(&self, note: impl Display) {
        self.progress.suspend(|| report(format_args!("scoredata: {}: {note}", self.name())));
    }
}

fn locate(file: &str, Fault(line, cause): Fault) -> Error {
    Error::at(format_args!("{file}, line {line}"), cause)
}

impl<'a> Iterator for TextTable<'a> {
    type Item = Result<TextBatch<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.batch().map_err(|fault| locate(self.name(), fault)).transpose()
    }
}

impl TextBatch<'_> {
    /// A cell as the file has it, unquoted. It is `None` for NULL, which is `\N` in Hive's text and
    /// an empty field in any other.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Option<&[u8]> {
        let null: &[u8] = if self.layout.header.dialect.quoting { b"" } else { br"\N" };
        match self.partition(column) {
            None => Some(self.field(row, column)).filter(|&text| text != null),
            Some(partition) => partition.text.as_deref().map(str::as_bytes),
        }
    }

    /// Whether a column comes from a folder's name.
    pub fn is_partition(&self, column: usize) -> bool {
        self.partition(column).is_some()
    }

    #[inline]
    fn partition(&self, column: usize) -> Option<&Partition> {
        self.layout.partitions.get(column.checked_sub(self.layout.header.names.len())?)
    }

    /// The text in one of the file's own columns, unquoted.
    #[inline]
    pub fn field(&self, row: usize, column: usize) -> &[u8] {
        self.fields.get(row * self.layout.header.names.len() + column)
    }

    /// An error that says where a cell is.
    #[cold]
    pub fn blame_cell(&self, row: usize, column: usize, cause: &dyn Display) -> Error {
        let Layout { name, column_names, .. } = &*self.layout;
        let (line, title) = (self.lines[row], quote(&column_names[column]));
        Error::at(format_args!("{name}, line {line}, column {} ({title})", column + 1), cause)
    }
}

impl Chunk for TextBatch<'_> {
    fn rows(&self) -> usize {
        self.lines.len()
    }

    fn batch<'a>(&'a self, scratch: &'a mut Vec<u8>) -> Result<Batch<'a>> {
        let Layout { header, cells, .. } = &*self.layout;
        batch_of_fields([self.lines.len(), header.columns.len()], scratch, |row, input, own| {
            if let Some(partition) = self.partition(header.columns[input]) {
                return Ok(Field::Plain(partition.value()));
            }
            let text = self.field(row, header.columns[input]);
            cells.value(input, text, own).map_err(|it| self.blame(row, Some(input), &it))
        })
    }

    #[cold]
    fn blame(&self, row: usize, input: Option<usize>, cause: &dyn Display) -> Error {
        match input {
            Some(input) => self.blame_cell(row, self.layout.header.columns[input], cause),
            None => locate(&self.layout.name, Fault(self.lines[row], cause.to_string())),
        }
    }
}
