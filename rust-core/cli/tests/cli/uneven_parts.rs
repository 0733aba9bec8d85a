//! Tables whose parts are empty, or store a column in different types.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Float32Array, Float64Array, Int8Array, Int64Array, LargeStringArray, NullArray,
    StringArray, TimestampMicrosecondArray, TimestampMillisecondArray,
};

use crate::support::{CODES, Folder, SHOPS, gzipped, hive_text, parquet_of};

/// A folder `table` with a part for each of these columns `spare`.
fn with_parts(spares: Vec<ArrayRef>) -> Folder {
    let folder = Folder::with(CODES);
    for (part, spare) in spares.into_iter().enumerate() {
        let code: ArrayRef = Arc::new(Float64Array::from(vec![0.0; spare.len()]));
        folder.write(&format!("table/{part}"), parquet_of(vec![("code", code), ("spare", spare)]));
    }
    folder
}

#[test]
fn empty_parts_are_passed_over() {
    let folder = Folder::with(SHOPS);
    let none: ArrayRef = Arc::new(NullArray::new(0));
    folder.write("table/0.gz", gzipped(""));
    folder.write("table/1.gz", gzipped(hive_text(&folder.rows().rows).replace('\t', "\x01")));
    folder.write("table/2", "\n");
    folder.write("table/3", parquet_of(vec![("other", none)]));
    let flags = "--columns plan,age,place,shop --unseen missing";
    for inputs in ["table", "table/0.gz table/1.gz table/2"] {
        folder.run(&format!("score model.txt {inputs} {flags} -o out.tsv")).text();
        folder.assert_scored_rows("out.tsv");
        folder.run(&format!("audit model.txt {inputs} {flags}")).text();
    }
    folder.run("score model.txt table/0.gz rows.tsv").says(1, &["0.gz", "empty"]);
}

#[test]
fn a_kept_column_gets_a_type_that_holds_every_part() {
    let times = TimestampMicrosecondArray::from(vec![1000, 1]);
    let cases: [(Vec<ArrayRef>, ArrayRef); 4] = [
        (
            vec![
                Arc::new(NullArray::new(1)),
                Arc::new(Float64Array::from(vec![None])),
                Arc::new(StringArray::from(vec!["late"])),
                Arc::new(LargeStringArray::from(vec![Some("later"), None])),
                Arc::new(NullArray::new(1)),
            ],
            Arc::new(StringArray::from(vec![None, None, Some("late"), Some("later"), None, None])),
        ),
        (
            vec![Arc::new(Int8Array::from(vec![-1])), Arc::new(Int64Array::from(vec![i64::MAX]))],
            Arc::new(Int64Array::from(vec![-1, i64::MAX])),
        ),
        (
            vec![Arc::new(Int64Array::from(vec![3])), Arc::new(Float32Array::from(vec![0.5]))],
            Arc::new(Float64Array::from(vec![3.0, 0.5])),
        ),
        (
            vec![Arc::new(TimestampMillisecondArray::from(vec![1])), Arc::new(times.slice(1, 1))],
            Arc::new(times),
        ),
    ];
    for (parts, expected) in cases {
        assert_eq!(&with_parts(parts).scored_as_parquet("table")["spare"], &expected);
    }
}

#[test]
fn parts_that_no_one_type_holds_are_refused() {
    let others: [(ArrayRef, _); 2] = [
        (Arc::new(Float64Array::from(vec![0.5])), "has 9007199254740993"),
        (Arc::new(StringArray::from(vec!["a"])), "has the type Utf8"),
    ];
    for (other, fault) in others {
        let folder = with_parts(vec![Arc::new(Int64Array::from(vec![(1 << 53) + 1])), other]);
        folder.run("score model.txt table -o out.parquet").says(1, &["'spare'", fault, "--keep"]);
    }
}
