//! Two models side by side, against LightGBM's own scores and contributions.

use serde_json::json;

use crate::support::{Folder, SHOPS, assert_holds};
use crate::trips::{self, assert_covers, assert_inert, expected, json};

#[test]
fn changes_and_their_causes_are_the_trainers() {
    let folder = trips::folder();
    for name in ["late", "grade"] {
        let line = format!("compare {name}.txt {name}_new.txt days.tsv.gz --json --threads");
        let mut report = json(&folder.run(&format!("{line} 3")));
        assert_eq!(report, json(&folder.run(&format!("{line} 1"))));
        report["mover"] = report["movers"][0].clone();
        assert_covers(&report, &expected(&folder, &format!("{name}_changes")));
        let row = report["mover"]["row"].as_u64().unwrap() as usize - 1;
        let load = trips::days(&folder).text(row, "load").unwrap().to_owned();
        assert_eq!(report["mover"]["features"]["load"], load);
    }
}

#[test]
fn a_sample_of_many_rows_gives_nearly_the_same_causes() {
    let folder = trips::folder();
    let report = json(
        &folder.run(&format!("compare late.txt late_new.txt{} --json", " days.tsv.gz".repeat(3))),
    );
    let exact = expected(&folder, "late_changes");
    let [ours, exact] =
        [report, exact].map(|it| it["features"][0]["mean_abs_change"].as_f64().unwrap());
    assert!(ours != exact && (ours / exact - 1.0).abs() < 0.02, "{ours} and {exact}");
}

#[test]
fn the_files_alone_say_which_queries_break() {
    let folder = trips::folder();
    let findings =
        |line: &str| json(&folder.run(&format!("compare {line} --json")))["findings"].to_string();
    let words = ["also needs 'day'", "no longer takes 'wind'", "order of the features changed"];
    assert_holds(&findings("late.txt late_new.txt"), &words);
    assert_holds(&findings("late.txt grade.txt"), &["was binary and is multiclass"]);
    assert_holds(&findings("late.txt late.cbm"), &["'carrier' no longer takes NULL"]);
    assert_holds(&findings("late.txt late.txt --new-options labels=no,yes"), &["are 'no', 'yes'"]);
    assert_eq!(findings("grade.txt grade_new.txt"), "[]");
}

#[test]
fn rows_that_only_the_old_model_scores_are_a_finding_and_no_failure() {
    let folder = trips::folder();
    folder.write("new.txt", folder.read("late.txt").replace("\"SYR\"", "\"<b>\""));
    let report = json(&folder.run("compare late.txt new.txt days.tsv.gz --json --html page.html"));
    let lost = trips::days(&folder).rows.iter().filter(|row| row[7] == "SYR").count();
    let figures = json!({"only_old_rows": lost, "compared_rows": 9000 - lost, "max_abs_change": 0});
    assert_covers(&report, &figures);
    assert_holds(&report["findings"].to_string(), &["lost the levels 'SYR'", "gives no score for"]);
    assert_holds(&folder.read("page.html"), &["&lt;b&gt;"]);
    assert_inert(&folder.read("page.html"));
}

#[test]
fn contributions_in_different_units_are_not_compared() {
    let report = json(&trips::folder().run("compare late.txt delay.ubj baseline.tsv.gz --json"));
    assert_covers(&report, &json!({"features": [], "labels_changed": null, "compared_rows": 1800}));
    assert_holds(&report["notes"].to_string(), &["they were in log-odds"]);
}

#[test]
fn a_limit_sets_the_exit_status() {
    let folder = trips::folder();
    let run = |flags| folder.run(&format!("compare grade.txt grade_new.txt {flags}"));
    run("baseline.tsv.gz --limit findings=0 --limit labels_changed=60% --limit max_abs_change=1")
        .says(0, &[]);
    let failed = run("baseline.tsv.gz --limit labels_changed=1% --html page.html");
    failed.says(1, &["labels_changed is", "past the limit of 1%"]);
    assert_holds(&folder.read("page.html"), &["past the limit", "Changes in score"]);
    assert_inert(&folder.read("page.html"));
    run("--limit mean_change=1").says(1, &["was not measured"]);
    run("--limit labels_changed=0.02").says(2, &["a share such as 2%"]);
    run("--limit auc=1").says(2, &["the figures are findings"]);
}

#[test]
fn no_limit_is_kept_by_few_of_the_rows() {
    let folder = Folder::with(SHOPS);
    let run = |sound: usize, bad: usize, flags: &str| {
        let rows = "pro,72,Cork,293\n".repeat(sound) + &"pro,old,Cork,293\n".repeat(bad);
        let line = format!("compare model.txt model.txt - --json {flags}");
        folder.pipe(line.trim(), format!("plan,age,place,shop\n{rows}"))
    };
    let report = json(&run(9, 1, "--limit findings=0"));
    assert_holds(&report["notes"].to_string(), &["neither model scores 1 row, as in", "'old'"]);
    assert_holds(&json(&run(1, 9, ""))["findings"].to_string(), &["only 1 of the 10 rows"]);
    for flags in ["--limit max_abs_change=1", "--limit findings=5 --invalid null"] {
        run(1, 9, flags).says(1, &["1 of 10 rows were compared"]);
    }
    run(0, 0, "--limit findings=0").says(1, &["0 of 0 rows"]);
}
