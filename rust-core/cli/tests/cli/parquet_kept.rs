//! What other programs store in Parquet comes out as it went in.

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int8Type, Int64Type};
use arrow_array::{ArrayRef, Date32Array, DictionaryArray, Float64Array, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::column::reader::ColumnReader;
use parquet::data_type::{Int96, Int96Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::support::{CODES, Folder, assert_close, assert_holds};

fn with_entry(key: &str, value: &str) -> WriterProperties {
    let entries = vec![KeyValue::new(key.into(), value.to_owned())];
    WriterProperties::builder().set_key_value_metadata(Some(entries)).build()
}

/// A file of so many zeros as `code`, and perhaps one more column.
fn zeros(rows: usize, spare: Option<ArrayRef>, properties: Option<WriterProperties>) -> Vec<u8> {
    let code = ("code", Arc::new(Float64Array::from(vec![0.0; rows])) as ArrayRef);
    let batch = RecordBatch::try_from_iter([code].into_iter().chain(spare.map(|it| ("spare", it))))
        .unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), properties).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn entry(folder: &Folder, key: &str) -> Option<String> {
    let file = SerializedFileReader::new(File::open(folder.path("out.parquet")).unwrap()).unwrap();
    let entries = file.metadata().file_metadata().key_value_metadata()?;
    entries.iter().find(|it| it.key == key)?.value.clone()
}

/// A file of the INT96 column `spend`, as Hive writes it in a zone.
fn times(zone: &str, values: &[Int96]) -> Vec<u8> {
    let schema = parse_message_type("message hive_schema { optional int96 spend; }").unwrap();
    let properties = with_entry("writer.time.zone", zone).into();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int96Type>().write_batch(values, Some(&vec![1; values.len()]), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

fn int96(days_from_1970: i32, nanos: u64) -> Int96 {
    vec![nanos as u32, (nanos >> 32) as u32, (2_440_588 + days_from_1970) as u32].into()
}

#[test]
fn hives_times_are_read_in_their_zone_and_kept_to_the_nanosecond() {
    // The stump parts spends near 0, and H2O takes a time for its milliseconds from 1970.
    let folder = Folder::with("h2o_gbm_stump_number_mojo");
    let of_text = folder.pipe("score model.zip --keep none", "spend\n-1e12\n1e12\n").scores();
    assert_ne!(of_text[0], of_text[1]);
    let values = [int96(-719_162, 1), int96(2_932_896, 7), int96(-1, 20 * 3_600_000_000_000)];
    for (zone, evening) in [("UTC", 0), ("Asia/Tokyo", 1), ("GMT+09:00", 1)] {
        folder.write("in.parquet", times(zone, &values));
        let output = folder.scored_as_parquet("in.parquet");
        let scores = output["score"].as_primitive::<Float64Type>().values();
        assert_close(scores, &[0, 1, evening].map(|side| of_text[side]), 0.0);
        assert_eq!(entry(&folder, "writer.time.zone").as_deref(), Some(zone));
    }
    let file = SerializedFileReader::new(File::open(folder.path("out.parquet")).unwrap()).unwrap();
    let column = file.get_row_group(0).unwrap().get_column_reader(0).unwrap();
    let (ColumnReader::Int96ColumnReader(mut column), mut kept) = (column, Vec::new()) else {
        panic!("the column is no longer INT96");
    };
    column.read_records(9, Some(&mut Vec::new()), None, &mut kept).unwrap();
    assert_eq!(kept, values);

    folder.write("late.parquet", times("Asia/Tokyo", &values[1..]));
    folder.run("score model.zip late.parquet -o out.csv").text();
    assert_holds(
        &folder.read("out.csv"),
        &["9999-12-31 09:00:00.000000007,", "1970-01-01 05:00:00,"],
    );

    folder.write("other.parquet", times("UTC", &values));
    folder
        .run("score model.zip in.parquet other.parquet -o out.parquet")
        .says(1, &["another zone"]);
}

#[test]
fn an_index_that_pandas_left_out_becomes_a_column() {
    let folder = Folder::with(CODES);
    let range = r#"{"kind": "range", "name": "id", "start": 1000, "stop": 1005, "step": 2}"#;
    let pandas = with_entry("pandas", &format!(r#"{{"index_columns": [{range}], "columns": []}}"#));
    folder.write("in.parquet", zeros(3, None, Some(pandas)));
    let output = folder.scored_as_parquet("in.parquet");
    assert_eq!(output["id"].as_primitive::<Int64Type>().values(), &[1000, 1002, 1004]);
    assert!(entry(&folder, "pandas").unwrap().contains(r#""index_columns":["id"]"#));
}

#[test]
fn inputs_may_together_have_more_levels_than_their_keys_count() {
    let folder = Folder::with(CODES);
    for day in 0..2 {
        let names: Vec<String> = (0..100).map(|shop| format!("{day}-{shop}")).collect();
        let shops: DictionaryArray<Int8Type> = names.iter().map(String::as_str).collect();
        folder.write(&format!("{day}.parquet"), zeros(100, Some(Arc::new(shops)), None));
    }
    let output = folder.scored_as_parquet("0.parquet 1.parquet");
    assert_eq!(output["spare"].as_any_dictionary().values().len(), 200);
}

#[test]
fn a_footer_that_counts_no_rows_loses_none() {
    let (folder, mut file) = (Folder::with(CODES), zeros(400, None, None));
    // In Thrift's compact form: the file's count of rows, then its list of one row group.
    let count = memchr::memmem::rfind(&file, b"\x16\xa0\x06\x19\x1c").unwrap();
    file[count + 1..count + 3].copy_from_slice(&[0x80, 0]);
    folder.write("in.parquet", file);
    assert_eq!(folder.scored_as_parquet("in.parquet").num_rows(), 400);
}

#[test]
fn a_row_group_too_large_for_memory_goes_through_a_file() {
    let folder = Folder::with(CODES);
    let one_group = WriterProperties::builder().set_max_row_group_row_count(None).build();
    folder.write("in.parquet", zeros(1_500_000, None, Some(one_group)));
    let output = folder.scored_as_parquet("in.parquet --explain");
    let scores = output["score"].as_primitive::<Float64Type>().values();
    assert_close(scores, &vec![7.0; 1_500_000], 1e-6);
}

#[test]
fn a_date_of_the_julian_calendar_is_spelled_as_its_writer_meant() {
    let folder = Folder::with(CODES);
    // Java's `java.sql.Date` of 0001-01-01.
    let day = Arc::new(Date32Array::from(vec![-719_164]));
    folder.write(
        "in.parquet",
        zeros(1, Some(day), Some(with_entry("writer.date.proleptic", "false"))),
    );
    folder.run("score model.txt in.parquet --keep spare -o out.csv").text();
    assert_eq!(folder.read("out.csv"), "spare,score\n0001-01-01,7.0\n");
}
