//! Runs the tool in a folder of its own, and compares what it writes with a trainer's answers.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use arrow_array::{ArrayRef, RecordBatch};
use flate2::write::GzEncoder;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use scoredata_tests::{Case, Table, fixture, is_close};
use tempfile::TempDir;

/// A LightGBM classifier of `plan`, `age`, `place` and `shop`. Its levels hold a comma, quotes
/// and accents, and its rows hold NULLs, unseen levels and numbers next to thresholds.
pub const SHOPS: &str = "lgb_categories";
/// A LightGBM model of the one feature `code`, which gives 7 for the code 0.
pub const CODES: &str = "lgb_category_zero";

/// A working folder that holds a case's `model.*` and `rows.tsv`.
pub struct Folder {
    pub case: Case,
    folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Folder {
    pub fn with(name: &str) -> Self {
        Self::of(&fixture(name))
    }

    pub fn of(case: &Case) -> Self {
        let folder = Self { case: case.clone(), folder: tempfile::tempdir().unwrap() };
        folder.write(case.fact("model_file"), case.model_file());
        case.step_files().iter().for_each(|(name, content)| folder.write(name, content));
        folder.write("rows.tsv", fs::read(case.folder.join("rows.tsv")).unwrap_or_default());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces text in a file, as to give a model's feature or level another name.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replace(old, new));
    }

    pub fn file_names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    pub fn rows(&self) -> Table {
        Table::parse(&self.read("rows.tsv"))
    }

    /// The trainer's values in a column of `expected.tsv`.
    pub fn expected(&self, column: &str) -> Vec<f64> {
        numbers(&self.case.table("expected.tsv").unwrap(), column)
    }

    /// The tool with the arguments in `line`, which are parted by single spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scoredata"));
        command.args(line.split_terminator(' ')).current_dir(self.folder.path());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        Outcome::of(self.command(line), input)
    }

    /// All rows of a Parquet file.
    pub fn parquet(&self, name: &str) -> RecordBatch {
        let file = File::open(self.path(name)).unwrap();
        ParquetRecordBatchReader::try_new(file, 1 << 23).unwrap().next().unwrap().unwrap()
    }

    /// Scores into `out.parquet`, and reads that.
    #[track_caller]
    pub fn scored_as_parquet(&self, arguments: &str) -> RecordBatch {
        let model = self.case.fact("model_file");
        self.run(&format!("score {model} {arguments} -o out.parquet")).text();
        self.parquet("out.parquet")
    }

    /// Checks that a file of Hive's text holds the case's rows, and then the trainer's scores.
    #[track_caller]
    pub fn assert_scored_rows(&self, name: &str) {
        let output = Table::parse(&self.read(name));
        self.assert_scores(&numbers(&output, "score"));
        let kept: Vec<_> = output.rows.iter().map(|row| &row[..row.len() - 1]).collect();
        assert_eq!(kept, self.rows().rows);
    }

    /// Checks that `actual` are the trainer's scores.
    #[track_caller]
    pub fn assert_scores(&self, actual: &[f64]) {
        assert_close(actual, &self.expected("score"), self.case.tolerance());
    }
}

impl Outcome {
    pub fn of(mut command: Command, input: impl AsRef<[u8]>) -> Self {
        let mut stdin = tempfile::NamedTempFile::new().unwrap();
        stdin.write_all(input.as_ref()).unwrap();
        let output = command.stdin(File::open(stdin.path()).unwrap()).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Self { status: output.status.code(), stdout: output.stdout, stderr }
    }

    /// The output of a run that succeeded.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        std::str::from_utf8(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn table(&self) -> Table {
        Table::parse(self.text())
    }

    /// The scores of a run with `--keep none`, in any dialect.
    #[track_caller]
    pub fn scores(&self) -> Vec<f64> {
        numbers(&Table::parse(&self.text().replace(',', ".")), "score")
    }

    /// Checks the exit status, and that stderr holds each of `words`.
    #[track_caller]
    pub fn says(&self, status: i32, words: &[&str]) -> &Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert_holds(&self.stderr, words);
        self
    }
}

pub fn numbers(table: &Table, column: &str) -> Vec<f64> {
    (0..table.rows.len()).map(|row| table.number(row, column).expect(column)).collect()
}

#[track_caller]
pub fn assert_holds(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text}");
    }
}

/// The first difference, if there is one.
pub fn compare(actual: &[f64], expected: &[f64], tolerance: f64) -> Result<(), String> {
    if actual.len() != expected.len() {
        return Err(format!("{} rows instead of {}", actual.len(), expected.len()));
    }
    match (0..actual.len()).find(|&row| !is_close(actual[row], expected[row], tolerance)) {
        Some(row) => Err(format!("row {row} has {} instead of {}", actual[row], expected[row])),
        None => Ok(()),
    }
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(compare(actual, expected, tolerance), Ok(()));
}

pub fn gzipped(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn parquet_of(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

/// The table as CSV, with its NULLs empty.
pub fn csv(table: &Table, separator: u8, quoting: csv::QuoteStyle) -> String {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.delimiter(separator).quote_style(quoting).from_writer(Vec::new());
    for row in [&table.header].into_iter().chain(&table.rows) {
        writer.write_record(row.iter().map(|it| if it == Table::NULL { "" } else { it })).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// The table with a first column `id`, which counts from 0.
pub fn with_ids(mut table: Table) -> Table {
    table.header.insert(0, "id".into());
    table.rows.iter_mut().enumerate().for_each(|(id, row)| row.insert(0, id.to_string()));
    table
}

/// Rows as Hive's text.
pub fn hive_text<'a>(rows: impl IntoIterator<Item = &'a Vec<String>>) -> String {
    rows.into_iter().map(|row| row.join("\t") + "\n").collect()
}
