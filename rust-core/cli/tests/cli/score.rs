//! What `score` passes through, where it writes, and how it fails.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::process::Stdio;

use flate2::read::GzDecoder;
use scoredata_tests::Table;

use crate::support::{Folder, SHOPS, assert_close, hive_text, numbers, with_ids};

const HEADER: &str = "id,plan,age,place,shop\n";

/// Writes `many.tsv`: the rows again and again, with ids, so that they fill several batches.
fn write_many(folder: &Folder, times: usize) {
    let Table { header, rows } = folder.rows();
    let many = with_ids(Table { header, rows: vec![rows; times].concat() });
    folder.write("many.tsv", hive_text([&many.header].into_iter().chain(&many.rows)));
}

#[test]
fn rows_keep_their_order_on_many_threads() {
    let folder = Folder::with(SHOPS);
    write_many(&folder, 400);
    let output = folder.run("score model.txt many.tsv --unseen missing --threads 5").table();
    assert_close(&numbers(&output, "score"), &folder.expected("score").repeat(400), 1e-12);
    let passed: Vec<_> = output.rows.iter().map(|row| &row[..5]).collect();
    assert!(passed == Table::parse(&folder.read("many.tsv")).rows);
}

#[test]
fn kept_columns_come_in_the_order_asked_and_stay_whole() {
    let text = format!("{HEADER}\"a,\"\"b\"\"\nc\",basic,52,Cork,319\n");
    let outcome = Folder::with(SHOPS).pipe("score model.txt --keep SHOP,id --output class", text);
    assert_eq!(outcome.text(), "shop,id,score\n319,\"a,\"\"b\"\"\nc\",0.0\n");
}

#[test]
fn a_kept_column_named_like_an_output_points_to_prefix() {
    let folder = Folder::with(SHOPS);
    let text = HEADER.replace("id", "Label");
    folder.pipe("score model.txt --probabilities", &text).says(1, &["'Label'", "--prefix"]);
    let prefixed = folder.pipe("score model.txt --probabilities --prefix m_", &text);
    assert_eq!(prefixed.text(), "Label,plan,age,place,shop,m_score,m_label,m_p_0,m_p_1\n");
    folder.pipe("score model.txt --keep day", &text).says(1, &["no column is named 'day'"]);
}

#[test]
fn several_inputs_follow_the_first_ones_layout() {
    let folder = Folder::with(SHOPS);
    folder.write("a.csv", format!("{HEADER}1,basic,52,Cork,319\n"));
    folder.write("b.csv", "SHOP;place;age;plan;id\n46;\"a \"\"b\"\"\";54;plus;2\n");
    let both = folder.run("score model.txt a.csv b.csv --output class");
    let rows = "1,basic,52,Cork,319,0.0\n2,plus,54,\"a \"\"b\"\"\",46,1.0\n";
    assert_eq!(both.text(), format!("id,plan,age,place,shop,score\n{rows}"));
    folder.write("c.csv", HEADER.replace("id", "id,day"));
    folder.run("score model.txt a.csv c.csv").says(1, &["c.csv", "6 columns", "--keep"]);
    folder.run("score model.txt a.csv rows.tsv").says(1, &["rows.tsv", "format"]);
}

#[test]
fn bad_data_is_located_with_the_flag_that_accepts_it() {
    let folder = Folder::with(SHOPS);
    let rows = "\"two\r\nlines\",pro,72,Cork,293\r\n\r\n2,pro,old,Corc,\r\n";
    folder.write("in.csv", format!("A title\r\n{HEADER}{rows}"));
    let run = |flags: &str| folder.run(&format!("score model.txt in.csv --keep none{flags}"));
    run("").says(1, &["in.csv, line 6, column 3 ('age')", "'old'", "--invalid missing"]);
    let unseen = ["line 6, column 4", "'Corc'", "did you mean 'Cork'", "--unseen missing"];
    run(" --invalid missing").says(1, &unseen);
    run(" --invalid missing --unseen missing --null error")
        .says(1, &["column 5", "--null missing"]);
    let summary = "scored 2 rows; 1 missing value; 1 unseen level; 1 invalid number; 1 NULL result";
    let tolerant = run(" --invalid missing --unseen null");
    assert!(tolerant.says(0, &[summary]).text().ends_with("\n\"\"\n"));
}

#[test]
fn an_output_file_appears_whole_or_not_at_all() {
    let folder = Folder::with(SHOPS);
    write_many(&folder, 100);
    folder.write("many.tsv", folder.read("many.tsv") + "x\tpro\told\tCork\t7\n");
    folder.write("old.tsv", "yesterday's scores");
    let before = folder.file_names();
    for out in ["old.tsv", "new.tsv"] {
        folder
            .run(&format!("score model.txt many.tsv --unseen missing -o {out}"))
            .says(1, &["'old'"]);
    }
    assert_eq!(folder.file_names(), before);
    assert_eq!(folder.read("old.tsv"), "yesterday's scores");

    assert_eq!(folder.run("score model.txt rows.tsv --unseen missing -o old.tsv").text(), "");
    folder.assert_scored_rows("old.tsv");
    assert_eq!(folder.file_names(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_run_leaves_no_file() {
    let folder = Folder::with(SHOPS);
    let before = folder.file_names();
    let mut command = folder.command("score model.txt -o out.csv");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // Far more than a pipe and the search for the header hold, so scores have been written.
    let text = HEADER.to_owned() + &"1,pro,72,Cork,293\n".repeat(80_000);
    child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.file_names(), before);
}

#[test]
fn an_output_named_gz_is_gzipped_and_as_readable_as_any_new_file() {
    let folder = Folder::with(SHOPS);
    folder.run("score model.txt rows.tsv --unseen missing -o out.tsv.gz").text();
    let text = io::read_to_string(GzDecoder::new(File::open(folder.path("out.tsv.gz")).unwrap()));
    folder.assert_scores(&numbers(&Table::parse(&text.unwrap()), "score"));
    let permissions = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    assert_eq!(permissions("out.tsv.gz"), permissions("rows.tsv"));
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let folder = Folder::with(SHOPS);
    let mut command = folder.command("score model.txt");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let feeder = std::thread::spawn(move || {
        stdin.write_all(HEADER.as_bytes()).unwrap();
        while stdin.write_all(&b"1,pro,72,Cork,293\n".repeat(1000)).is_ok() {}
    });
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    feeder.join().unwrap();
}

#[test]
fn files_that_cannot_be_used_are_named() {
    let folder = Folder::with(SHOPS);
    folder.run("score absent.zip rows.tsv").says(1, &["cannot read absent.zip"]);
    folder.run("score model.txt absent.csv").says(1, &["cannot read absent.csv"]);
    folder.run("score rows.tsv model.txt").says(1, &["rows.tsv: "]);
    folder.run("score model.txt rows.tsv -o absent/out.tsv").says(1, &["write to absent/out.tsv"]);
    File::create(folder.path("huge.json")).unwrap().set_len(3 << 30).unwrap();
    folder.run("score huge.json rows.tsv").says(1, &["huge.json", "too large"]);
}

#[test]
fn a_gap_among_whole_numbers_is_refused_where_its_type_decides_what_fills_it() {
    let folder = Folder::with("sparkml_edges_refused");
    let run = |flags: &str, ages: [&str; 2]| {
        let rows = format!("balance,ratio,age\n1,0.5,{}\n1,0.5,{}\n", ages[0], ages[1]);
        folder.pipe(&format!("score model.zip --keep none{flags}"), rows)
    };
    run("", ["41", "42"]).text();
    for gap in ["", "NA", "30"] {
        run("", ["41", gap]).says(1, &["Spark's Imputer", "--null missing"]);
        assert_eq!(run(" --null missing", ["41", gap]).text(), run("", ["41.0", gap]).text());
    }
}

#[test]
fn a_gap_among_whole_numbers_is_filled_where_the_trees_show_fractions() {
    let folder = Folder::with("sparkml_gbt_one_hot");
    let rows = |ratio| {
        format!("age,income,balance,ratio,plan,city\n1,1,1,{ratio},pro,Oslo\n1,1,1,,pro,Oslo\n")
    };
    let run = |ratio| folder.pipe("score model.zip --keep none", rows(ratio));
    assert_eq!(run("1").text(), run("1.0").text());
}
