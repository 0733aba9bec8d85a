//! ORC files of Arrow's and Java's writers, which `rust-core/table/samples` holds with their
//! generators.

use std::fs;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int32Type, TimestampMicrosecondType, TimestampNanosecondType};
use memchr::memmem;

use crate::support::{CODES, Folder, SHOPS};

const HALF_A_SECOND_INTO_1960: i64 = -315_619_199_500_000;
const NANOS: [Option<i64>; 4] =
    [Some(1_704_067_200_123_456_789), Some(HALF_A_SECOND_INTO_1960 * 1000), Some(-1), None];

fn sample(name: &str) -> Vec<u8> {
    fs::read(format!("{}/../table/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn folder_with(case: &str, samples: &[&str]) -> Folder {
    let folder = Folder::with(case);
    samples.iter().for_each(|name| folder.write(name, sample(name)));
    folder
}

#[test]
fn several_stripes_give_the_trainers_scores_and_a_part_without_columns_none() {
    let folder = folder_with(SHOPS, &["no_columns.orc", "shops.orc"]);
    folder.run("score model.txt no_columns.orc shops.orc --unseen missing -o out.tsv").text();
    folder.assert_scored_rows("out.tsv");
}

#[test]
fn every_type_encoding_and_codec_reads_as_arrow_wrote_it() {
    let folder = folder_with(CODES, &["types.parquet"]);
    let expected = folder.parquet("types.parquet");
    for codec in ["zlib", "snappy", "lz4", "zstd"] {
        folder.write("in.orc", sample(&format!("types_{codec}.orc")));
        let output = folder.scored_as_parquet("in.orc");
        assert_eq!(output.num_rows(), expected.num_rows());
        for (field, column) in expected.schema().fields().iter().zip(expected.columns()) {
            // The formats differ in what they call the parts of lists and maps.
            let names = [("keys", "key"), ("values", "value"), (r#"name: "element", "#, "")];
            let spell =
                |row| names.iter().fold(format!("{row:?}"), |text, it| text.replace(it.0, it.1));
            let [ours, theirs] = [&output[field.name()], column]
                .map(|it| (0..it.len()).map(|row| spell(it.slice(row, 1))));
            ours.zip(theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{codec}"));
        }
    }
}

#[test]
fn times_keep_their_nanoseconds_or_their_far_years() {
    let folder = folder_with(CODES, &["nanos.orc", "far.orc", "micros.orc"]);
    let nanos = folder.scored_as_parquet("nanos.orc");
    for column in [&nanos["at"], &nanos["instant"], nanos["list"].as_list::<i32>().values()] {
        assert!(column.as_primitive::<TimestampNanosecondType>().iter().eq(NANOS));
    }
    let far = folder.scored_as_parquet("far.orc");
    let micros = [-62_135_596_800_000_000, HALF_A_SECOND_INTO_1960, 253_402_300_799_999_999];
    assert_eq!(far["at"].as_primitive::<TimestampMicrosecondType>().values(), &micros);

    let both = folder.scored_as_parquet("micros.orc nanos.orc --keep at");
    let both = both["at"].as_primitive::<TimestampNanosecondType>();
    assert!(both.iter().eq([NANOS[1]].into_iter().chain(NANOS)));
    let refused = folder.run("score model.txt far.orc nanos.orc --keep at -o out.parquet");
    refused.says(1, &["far.orc", "'at'", "outside 1677 to 2262"]);
}

#[test]
fn javas_zone_calendar_and_types_read_as_they_were_written() {
    let folder = folder_with(CODES, &["java.orc"]);
    folder.run("score model.txt java.orc --keep at,day,pad,price -o out.csv").text();
    let expected = "at,day,pad,price,score\n\
        0001-01-01 00:00:00,0001-01-01,a b,-0.500,7.0\n\
        1500-06-01 12:00:00,1500-06-01,a b,-1.500,7.0\n\
        1880-01-01 00:00:00,1880-01-01,a b,-2.500,7.0\n\
        1960-07-01 00:00:00.5,1960-07-01,a b,-3.500,7.0\n\
        2024-07-01 12:00:00.123456789,2024-07-01,a b,-4.500,7.0\n\
        9999-12-31 23:59:59.999999999,9999-12-31,a b,-5.500,7.0\n";
    assert_eq!(folder.read("out.csv"), expected);
    let output = folder.scored_as_parquet("java.orc --keep either");
    let [tags, numbers, words] = output["either"].as_struct().columns() else { panic!() };
    assert_eq!(tags.as_primitive::<Int8Type>().values(), &[0, 1, 0, 1, 0, 1]);
    assert!(numbers.as_primitive::<Int32Type>().iter().take(3).eq([Some(0), None, Some(2)]));
    assert!(words.as_string::<i32>().iter().take(2).eq([None, Some("odd")]));
}

#[test]
fn a_damaged_file_ends_with_one_message() {
    let folder = Folder::with(CODES);
    let (plain, packed) = (sample("far.orc"), sample("types_zstd.orc"));
    let edited = |file: &[u8], old: &[u8], new: &[u8]| {
        let at = memmem::rfind(file, old).unwrap();
        [&file[..at], new, &file[at + old.len()..]].concat()
    };
    // A postscript that gives the footer's length alone, and then its own.
    let terabyte = [&plain[..], b"\x08\x80\x80\x80\x80\x80\x20\x07"].concat();
    for (content, fault) in [
        (edited(&plain, b"\x08\x0c\x12\x02\x01", b"\x08\x0c\x12\x02\x00"), "do not form a tree"),
        (terabyte, "longer than the file"),
        (edited(&packed, b"\x28\xb5\x2f\xfd", b"\x28\xb5\x2f\x00"), "cannot be unpacked"),
        (packed[..packed.len() / 2].into(), "damaged"),
    ] {
        folder.write("in.orc", content);
        for line in ["score model.txt in.orc -o out.parquet", "audit model.txt in.orc"] {
            assert_eq!(folder.run(line).says(1, &["in.orc", fault]).stderr.lines().count(), 1);
        }
    }
}
