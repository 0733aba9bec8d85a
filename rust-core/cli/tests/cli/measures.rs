//! Thresholds, groups and limits in `evaluate` and `compare`, against scikit-learn's measures.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, Int32Array, ListArray};
use serde_json::{Value as Json, json};

use crate::support::{CODES, Folder, assert_holds, hive_text, parquet_of};
use crate::trips::{self, assert_covers, assert_inert, json};

const EVALUATE: &str = "evaluate late.txt days.tsv.gz --label late --threshold 0.3";
const COMPARE: &str = "compare late.txt late_new.txt days.tsv.gz --label late --threshold 0.3 \
    --new-options threshold=0.6 --top 0";
const HEADER: &str = "distance,load,heat,rain,wind,carrier,origin,y,part\n";

fn expected(folder: &Folder, name: &str) -> Json {
    serde_json::from_str::<Json>(&folder.read("measures.json")).unwrap()[name].take()
}

fn names(report: &Json) -> Json {
    report["groups"].as_array().unwrap().iter().map(|it| it["group"].clone()).collect()
}

/// One trip, once for each label and group.
fn rows<'a>(ends: impl IntoIterator<Item = &'a str>) -> String {
    ends.into_iter().fold(HEADER.into(), |all, end| all + "9,9,9,0,,AA,BOS," + end + "\n")
}

#[test]
fn an_evaluation_names_its_model_and_threshold() {
    let folder = trips::folder();
    let report = json(&folder.run(&format!("{EVALUATE} --json")));
    assert_covers(&report, &expected(&folder, "plain")["old"]);
    let info = json(&folder.run("inspect late.txt --threshold 0.3 --json"));
    assert_covers(&report, &json!({"model": info["fingerprint"], "threshold": 0.3}));
    assert_covers(&info, &json!({"threshold": 0.3, "threshold_from": "option"}));
    let facts = [info["fingerprint"].as_str().unwrap(), "0.3 on the probability of '1'"];
    assert_holds(folder.run(&format!("{EVALUATE} --html page.html")).text(), &facts);
    assert_holds(&folder.read("page.html"), &facts[..1]);
    assert_holds(folder.run("inspect late.txt --threshold 0.3").text(), &facts);
}

#[test]
fn each_group_has_its_own_measures() {
    let folder = trips::folder();
    let report = json(&folder.run(&format!("{EVALUATE} --by ORIGIN --weight load --json")));
    let wanted = expected(&folder, "by_origin");
    assert_covers(&report, &wanted["old"]);
    assert_eq!(names(&report), names(&wanted));
    (0..6).for_each(|at| assert_covers(&report["groups"][at], &wanted["groups"][at]["old"]));

    let by_wind = json(&folder.run(&format!("{EVALUATE} --by wind --json")));
    let last = by_wind["groups"].as_array().unwrap().last().unwrap();
    assert_covers(last, &expected(&folder, "calm"));
    assert!(last["group"].is_null());
}

#[test]
fn groups_are_read_as_names_and_stay_text() {
    let folder = trips::folder();
    let run = |ends: &[&str], flags| {
        let line = format!("evaluate late.txt - --label y --by part {flags}");
        folder.pipe(&line, rows(ends.iter().copied()))
    };
    let report =
        json(&run(&["1,10", "0,", "1,<b>", "0,9", "1,07", "0,9"], "--json --html page.html"));
    assert_eq!(names(&report), json!(["07", "9", "10", "<b>", null]));
    assert_eq!(report["groups"][1]["rows"], 2);
    assert_holds(&folder.read("page.html"), &["Groups", "&lt;b&gt;"]);
    assert_inert(&folder.read("page.html"));
    assert_eq!(names(&json(&run(&["1,02134", "0,10001"], "--json"))), json!(["02134", "10001"]));
    assert_eq!(names(&json(&run(&["1,1.10", "0,1.1"], "--json"))), json!(["1.1", "1.10"]));

    let many: Vec<_> = (0..501).map(|it| format!("1,g{it}")).collect();
    let many: Vec<_> = many.iter().map(String::as_str).collect();
    assert_eq!(json(&run(&many[1..], "--json"))["groups"].as_array().unwrap().len(), 500);
    run(&many, "--json").says(1, &["'part' has more than 500 different values"]);
    folder.write("a.csv", rows(many[..300].iter().copied()));
    folder.write("b.csv", rows(many[300..].iter().copied()));
    folder.run("evaluate late.txt a.csv b.csv --label y --by part").says(1, &["more than 500"]);
    run(&[&format!("1,{}", "x".repeat(300))], "--json").says(1, &["longer than"]);
}

#[test]
fn a_feature_makes_groups_in_a_file_without_a_header() {
    let folder = trips::folder();
    let days = trips::days(&folder);
    let lines: Vec<_> = days.rows.iter().map(|row| [&row[1..8], &row[9..10]].concat()).collect();
    let line = "evaluate late.txt - --format tsv --no-header --label late --by origin --json";
    let report = json(&folder.pipe(line, hive_text(&lines)));
    assert_eq!(names(&report), names(&expected(&folder, "by_origin")));
}

#[test]
fn a_column_of_lists_is_no_label_and_no_group() {
    let folder = Folder::with(CODES);
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])]);
    let one = || Arc::new(Int32Array::from(vec![1])) as ArrayRef;
    folder.write(
        "a.parquet",
        parquet_of(vec![("code", one()), ("y", one()), ("l", Arc::new(lists))]),
    );
    for flags in ["--label l", "--label y --by l", "--label y --weight l"] {
        folder.run(&format!("evaluate model.txt a.parquet {flags}")).says(1, &["plain values"]);
    }
}

#[test]
fn a_limit_is_the_worst_value_of_a_measure() {
    let folder = trips::folder();
    let wanted = expected(&folder, "plain");
    let [auc, loss] = ["auc", "log_loss"].map(|it| wanted["old"][it].as_f64().unwrap());
    let run = |flags: &str| folder.run(&format!("{EVALUATE} {flags}"));
    let limits = |by: f64| format!("--limit auc={} --limit log_loss={}", auc - by, loss + by);
    run(&format!("{} --limit rows=9000 --limit skipped_rows=0 --limit r2=-1", limits(1e-8)))
        .says(0, &[]);
    let failed = run(&format!("{} --html page.html", limits(-1e-8)));
    failed.says(1, &["auc is 0.", "log_loss is 0.", "past the limit"]);
    assert!(!failed.stdout.is_empty());
    assert_holds(&folder.read("page.html"), &["past the limit"]);
    run(&format!("{} --by origin", limits(1e-8))).says(1, &["where 'origin' is '"]);
    run("--limit auc=80").says(2, &["never above 1"]);
    run("--limit gini=0.5").says(2, &["the figures are auc"]);
    run("--limit auc").says(2, &["write auc=NUMBER"]);
}

#[test]
fn what_is_not_measured_keeps_no_limit() {
    let folder = trips::folder();
    let run = |ends: &[&str], limit| {
        folder.pipe(
            &format!("evaluate late.txt - --label y --limit {limit}"),
            rows(ends.iter().copied()),
        )
    };
    run(&["1,a", "1,a"], "auc=0.5").says(1, &["auc has a limit, but was not measured"]);
    run(&["1,a", ",a", ",a"], "log_loss=9").says(1, &["1 of 3 rows were evaluated"]);
    run(&["1,a", "0,a", "1,a", ",a"], "skipped_rows=20%").says(1, &["skipped_rows is 25%"]);
    run(&[], "skipped_rows=0").says(1, &["0 of 0 rows"]);
}

#[test]
fn two_models_are_measured_each_under_its_own_threshold() {
    let folder = trips::folder();
    let report = json(&folder.run(&format!("{COMPARE} --json --by origin --weight load")));
    assert_covers(&report["measures"], &expected(&folder, "by_origin"));
    assert_eq!(report["labels_changed"], expected(&folder, "labels_changed"));
    assert_holds(&report["notes"].to_string(), &["threshold is 0.3 on", "new one's is 0.6 on"]);
    let words = ["Measure", "AUC", "recall", "Change by origin", "SYR"];
    assert_holds(folder.run(&format!("{COMPARE} --by origin --html page.html")).text(), &words);
    assert_holds(&folder.read("page.html"), &words);
    assert_inert(&folder.read("page.html"));
}

#[test]
fn both_are_measured_on_the_rows_that_both_score() {
    let folder = trips::folder();
    folder.edit("late_new.txt", "\"SYR\"", "\"ALB\"");
    let report = json(&folder.run(&format!("{COMPARE} --json")));
    assert_covers(&report["measures"], &expected(&folder, "without_syr"));
    assert_eq!(report["measures"]["old"]["skipped_rows"], report["only_old_rows"]);
}

#[test]
fn classes_are_paired_by_name_or_else_by_position() {
    let folder = trips::folder();
    let run = |flags| folder.run(&format!("compare late.txt late.txt days.tsv.gz --top 0 {flags}"));
    let report = json(&run("--label late --new-options labels=no,yes --json"));
    assert_covers(&report["measures"], &json!({"new": {"rows": 9000}, "change": {"auc": 0}}));
    run("--label late --old-options labels=a,b --new-options labels=b,a")
        .says(1, &["scores the class 'b' and the new one 'a'", "--class"]);
    run("--label grade").says(1, &["the old model", "'2' is none of the model's classes"]);
    run("--label heat").says(2, &["one of the model's own inputs"]);
    run("--by origin").says(2, &["--label"]);
    folder.run("compare late.txt late.txt --label late").says(2, &["INPUT"]);
}

#[test]
fn a_limit_bounds_how_much_worse_the_new_model_is() {
    let folder = trips::folder();
    let change = expected(&folder, "plain")["change"]["auc"].as_f64().unwrap();
    let mut models = ["late.txt", "late_new.txt"];
    if change < 0.0 {
        models.reverse();
    }
    let [worse, better] = models;
    let run = |old, new, flags: &str| {
        folder.run(&format!("compare {old} {new} days.tsv.gz --top 0 {flags}"))
    };
    let limit = |by: f64| format!("--label late --limit worse_auc={}", change.abs() + by);
    run(worse, better, "--label late --limit worse_auc=0").says(0, &[]);
    run(better, worse, &limit(1e-8)).says(0, &[]);
    run(better, worse, &limit(-1e-8)).says(1, &["worse_auc is 0.", "past the limit"]);
    assert!(expected(&folder, "plain")["change"]["log_loss"].as_f64() < Some(0.0));
    let flags = "--label late --limit worse_log_loss=0";
    run("late.txt", "late_new.txt", flags).says(0, &[]);
    run("late_new.txt", "late.txt", flags).says(1, &["worse_log_loss is"]);
    run(worse, better, "--limit worse_auc=1").says(1, &["not measured without a label"]);
}
