//! An output whose name asks for another format than the input's.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type};
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, DurationMillisecondArray,
    Float32Array, Float64Array, ListArray, StringArray, Time64MicrosecondArray,
    TimestampNanosecondArray, UInt64Array,
};
use csv::QuoteStyle;

use crate::support::{CODES, Folder, SHOPS, assert_close, csv, parquet_of};

/// The folder of a model of `code`, with `in.parquet` of two rows.
fn with_columns(mut columns: Vec<(&str, ArrayRef)>) -> Folder {
    let folder = Folder::with(CODES);
    columns.insert(0, ("code", Arc::new(Float64Array::from(vec![0.0; 2]))));
    folder.write("in.parquet", parquet_of(columns));
    folder
}

#[test]
fn rows_and_scores_survive_a_tour_of_the_formats() {
    let folder = Folder::with(SHOPS);
    folder.write("rows.csv", csv(&folder.rows(), b';', QuoteStyle::Necessary));
    for (input, output) in [
        ("rows.csv", "a.tsv"),
        ("a.tsv", "b.parquet"),
        ("b.parquet", "c.csv"),
        ("c.csv", "d.parquet"),
        ("d.parquet", "e.tsv"),
    ] {
        let flags = "--keep plan,age,place,shop --unseen missing --empty-rows score";
        folder.run(&format!("score model.txt {input} {flags} -o {output}")).text();
    }
    folder.assert_scored_rows("e.tsv");
    let output = folder.parquet("d.parquet");
    let scores = output["score"].as_primitive::<Float64Type>().values();
    assert_close(scores, &folder.expected("score"), 1e-12);
}

#[test]
fn cells_of_text_reach_parquet_as_they_stand() {
    let folder = Folder::with(CODES);
    let cells = ["007", "1.50", "NA", " a ", "12345678901234567890123", "1e3"];
    folder
        .write("in.csv", format!("code,id\n0,\n{}", cells.map(|it| format!("0,{it}\n")).concat()));
    let output = folder.scored_as_parquet("in.csv");
    assert!(output["id"].as_string::<i32>().iter().eq([None].into_iter().chain(cells.map(Some))));
    folder.write("in.tsv", "code\tid\n0\t\n0\t\\N\n");
    assert!(
        folder.scored_as_parquet("in.tsv")["id"].as_string::<i32>().iter().eq([Some(""), None])
    );

    for (text, fault) in
        [(&b"code,id\n0,K\xf6ln\n"[..], "--encoding"), (b"code,a,a\n", "two columns")]
    {
        folder.pipe("score model.txt -o refused.parquet", text).says(1, &[fault]);
    }
    assert!(!folder.path("refused.parquet").exists());
}

#[test]
fn typed_values_reach_text_in_full() {
    let price = Decimal128Array::from(vec![Some(-1050), None]).with_precision_and_scale(9, 3);
    let instant = TimestampNanosecondArray::from(vec![-1, 0]).with_timezone("Asia/Tokyo");
    let folder = with_columns(vec![
        ("text", Arc::new(StringArray::from(vec![Some(""), None]))),
        ("big", Arc::new(UInt64Array::from(vec![u64::MAX, 0]))),
        ("float", Arc::new(Float32Array::from(vec![0.1, f32::NAN]))),
        ("price", Arc::new(price.unwrap())),
        ("flag", Arc::new(BooleanArray::from(vec![true, false]))),
        ("day", Arc::new(Date32Array::from(vec![-719_162, 2_932_896]))),
        ("instant", Arc::new(instant)),
        ("clock", Arc::new(Time64MicrosecondArray::from(vec![1, 3_600_000_000]))),
        ("span", Arc::new(DurationMillisecondArray::from(vec![1500, -60_000]))),
    ]);
    folder.run("score model.txt in.parquet -o out.csv").text();
    let expected = "code,text,big,float,price,flag,day,instant,clock,span,score\n\
        0.0,\"\",18446744073709551615,0.1,-1.050,true,0001-01-01,\
        1969-12-31 23:59:59.999999999+00:00,00:00:00.000001,PT1.5S,7.0\n\
        0.0,,0,NaN,,false,9999-12-31,1970-01-01 00:00:00+00:00,01:00:00,-PT1M,7.0\n";
    assert_eq!(folder.read("out.csv"), expected);
}

#[test]
fn what_text_cannot_hold_is_refused_with_its_place() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), None]);
    let folder = with_columns(vec![
        ("list", Arc::new(lists)),
        ("bytes", Arc::new(BinaryArray::from_vec(vec![b"a", b"\xff"]))),
        ("day", Arc::new(Date32Array::from(vec![0, i32::MAX]))),
        ("lines", Arc::new(StringArray::from(vec!["a", "b\n\"c\""]))),
        ("null", Arc::new(StringArray::from(vec!["a", r"\N"]))),
    ]);
    let run = |keep, out| folder.run(&format!("score model.txt in.parquet --keep {keep} -o {out}"));
    run("list", "out.csv").says(1, &["'list'", "--keep"]);
    for column in ["bytes", "day", "lines", "null"] {
        run(column, "out.tsv").says(1, &[&format!("in.parquet, row 2, column '{column}'")]);
    }
    run("lines,null", "out.csv").text();
    assert_eq!(folder.read("out.csv"), "lines,null,score\na,a,7.0\n\"b\n\"\"c\"\"\",\\N,7.0\n");
    run("none", "out.orc").says(2, &["ORC is not written"]);
}
