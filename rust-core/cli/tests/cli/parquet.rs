//! Parquet in and out.

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int8Type, Int32Type};
use arrow_array::{
    ArrayRef, BinaryArray, Date32Array, Decimal128Array, DictionaryArray, Float32Array,
    Float64Array, Int16Array, LargeStringArray, ListArray, RecordBatch, StringArray,
    StringViewArray, TimestampMicrosecondArray, UInt64Array,
};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use scoredata_tests::Table;

use crate::support::{Folder, SHOPS, assert_close, gzipped};

const SCORE: &str = "score model.txt in.parquet --unseen missing -o out.parquet";

type Columns<'a> = Vec<(&'a str, ArrayRef)>;

fn encoded(columns: Columns<'_>, compression: Compression) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn texts(rows: &Table, column: usize) -> impl Iterator<Item = Option<&str>> {
    rows.rows.iter().map(move |row| Some(row[column].as_str()).filter(|&it| it != Table::NULL))
}

fn parsed<T: std::str::FromStr>(rows: &Table, column: usize) -> impl Iterator<Item = Option<T>> {
    texts(rows, column).map(|text| text?.parse().ok())
}

/// The rows of [`SHOPS`] with a nested spare column. The unseen shop is NULL, which scores alike.
fn shops(rows: &Table) -> Columns<'static> {
    let tags = (0..rows.rows.len()).map(|row| Some([Some(row as i32), None]));
    vec![
        ("tags", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(tags))),
        ("SHOP", Arc::new(parsed(rows, 3).collect::<Int16Array>())),
        ("plan", Arc::new(texts(rows, 0).collect::<DictionaryArray<Int8Type>>())),
        ("age", Arc::new(parsed(rows, 1).collect::<Float64Array>())),
        ("place", Arc::new(texts(rows, 2).collect::<StringArray>())),
    ]
}

/// Scores `columns` into `out.parquet`, and reads that.
fn scored(folder: &Folder, line: &str, columns: Columns<'_>) -> RecordBatch {
    folder.write("in.parquet", encoded(columns, Compression::SNAPPY));
    folder.run(line).text();
    output(folder)
}

fn output(folder: &Folder) -> RecordBatch {
    let file = File::open(folder.path("out.parquet")).unwrap();
    ParquetRecordBatchReader::try_new(file, 1 << 20).unwrap().next().unwrap().unwrap()
}

fn doubles<'a>(batch: &'a RecordBatch, name: &str) -> &'a [f64] {
    batch[name].as_primitive::<Float64Type>().values()
}

#[test]
fn kept_columns_keep_their_types_beside_the_trainers_results() {
    let folder = Folder::with(SHOPS);
    let input = shops(&folder.rows());
    let output = scored(&folder, &format!("{SCORE} --probabilities"), input.clone());
    input.iter().for_each(|(name, column)| assert_eq!(&output[*name], column));
    folder.assert_scores(doubles(&output, "score"));
    assert_close(doubles(&output, "p_0"), &folder.expected("p0"), 1e-12);
    let labels = output["label"].as_string::<i32>().iter().map(|it| it.unwrap().parse().unwrap());
    assert_close(&labels.collect::<Vec<_>>(), &folder.expected("label"), 0.0);

    let output = scored(&folder, &format!("{SCORE} --keep age,tags"), input.clone());
    assert_eq!(output.columns()[..2], [input[3].1.clone(), input[0].1.clone()]);
    assert_eq!(output.num_columns(), 3);
}

#[test]
fn every_type_of_column_converts_as_in_sql() {
    let folder = Folder::with(SHOPS);
    let rows = folder.rows();
    let hundredths = parsed::<i128>(&rows, 3).map(|shop| shop.map(|shop| shop * 100));
    let decimals = hundredths.collect::<Decimal128Array>().with_precision_and_scale(9, 2).unwrap();
    let replacements: [(usize, ArrayRef); 6] = [
        (1, Arc::new(decimals)),
        (1, Arc::new(parsed(&rows, 3).collect::<UInt64Array>())),
        (1, Arc::new(parsed(&rows, 3).collect::<Float32Array>())),
        (2, Arc::new(texts(&rows, 0).collect::<StringViewArray>())),
        (3, Arc::new(texts(&rows, 1).collect::<LargeStringArray>())),
        (4, Arc::new(texts(&rows, 2).collect::<BinaryArray>())),
    ];
    for (position, column) in replacements {
        let mut input = shops(&rows);
        input[position].1 = column;
        folder.assert_scores(doubles(&scored(&folder, SCORE, input), "score"));
    }
}

#[test]
fn dates_and_timestamps_fit_the_levels_that_spell_them() {
    let folder = Folder::with(SHOPS);
    let rows = folder.rows();
    let levels = r#""1969-12-31", "1970-01-01", "1970-01-02""#;
    folder.edit("model.txt", r#""basic", "plus", "pro""#, levels);
    let day =
        |plan| Some(["basic", "plus", "pro"].iter().position(|&it| Some(it) == plan)? as i32 - 1);
    let micros = texts(&rows, 0).map(|plan| Some(i64::from(day(plan)?) * 86_400_000_000));
    let times: [ArrayRef; 2] = [
        Arc::new(texts(&rows, 0).map(day).collect::<Date32Array>()),
        Arc::new(micros.collect::<TimestampMicrosecondArray>()),
    ];
    for column in times {
        let mut input = shops(&rows);
        input[2].1 = column;
        folder.assert_scores(doubles(&scored(&folder, SCORE, input), "score"));
    }
}

#[test]
fn any_usual_codec_is_read_also_gzipped_from_stdin() {
    let folder = Folder::with(SHOPS);
    let (zstd, gzip) =
        (Compression::ZSTD(Default::default()), Compression::GZIP(Default::default()));
    for codec in [zstd, gzip, Compression::LZ4_RAW] {
        let input = gzipped(encoded(shops(&folder.rows()), codec));
        let outcome = folder.pipe("score model.txt --format parquet --unseen missing", input);
        folder.write("out.parquet", &outcome.says(0, &["scored"]).stdout);
        folder.assert_scores(doubles(&output(&folder), "score"));
    }
}

#[test]
fn faults_are_named() {
    let folder = Folder::with(SHOPS);
    let mut input = shops(&folder.rows());
    let whole = encoded(input.clone(), Compression::SNAPPY);
    folder.write("in.parquet", &whole);
    let row = texts(&folder.rows(), 0).position(|plan| plan == Some("elsewhere")).unwrap() + 1;
    let place = format!("in.parquet, row {row}, column 'plan'");
    folder.run("score model.txt in.parquet -o out.parquet").says(1, &[&place, "--unseen missing"]);
    folder.run("score model.txt rows.tsv --format parquet").says(1, &["not a Parquet file"]);

    folder.write("in.parquet", &whole[..whole.len() / 2]);
    folder.run(SCORE).says(1, &["cannot read in.parquet"]);
    input[3].1 = input[0].1.clone();
    folder.write("in.parquet", encoded(input, Compression::SNAPPY));
    folder.run(SCORE).says(1, &["feature 'age'", "cannot take the type List"]);
    assert!(!folder.path("out.parquet").exists());
}

#[test]
fn an_audit_reads_it_as_it_reads_text() {
    let folder = Folder::with(SHOPS);
    let rows = folder.rows();
    let mut input = shops(&rows);
    input[1].1 = Arc::new(texts(&rows, 3).collect::<StringArray>());
    folder.write("in.parquet", encoded(input, Compression::SNAPPY));
    let audit = |file| folder.run(&format!("audit model.txt {file} --json"));
    assert_eq!(audit("in.parquet").text(), audit("rows.tsv").text());
}

#[test]
fn a_damaged_footer_ends_with_one_message_or_gives_every_row() {
    let folder = Folder::with(SHOPS);
    let sound = encoded(shops(&folder.rows()), Compression::SNAPPY);
    let length = u32::from_le_bytes(sound[sound.len() - 8..][..4].try_into().unwrap()) as usize;
    let footer = sound.len() - 8 - length;
    let mut refusals = 0;
    for place in (footer..footer + length / 2).step_by(7) {
        let mut damaged = sound.clone();
        damaged[place] ^= 3;
        folder.write("in.parquet", damaged);
        let outcome = folder.run(SCORE);
        assert_eq!(outcome.stderr.lines().count(), 1, "at {place}: {}", outcome.stderr);
        if outcome.status != Some(1) {
            outcome.says(0, &[&format!("scored {} rows", folder.rows().rows.len())]);
        }
        refusals += usize::from(outcome.status == Some(1));
    }
    assert!(refusals > 0);
}
