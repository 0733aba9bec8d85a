//! The nightly gate's files: a baseline as SQL clients and the last release wrote it, and rules.

use serde_json::{Value as Json, json};

use crate::support::{Folder, assert_holds};
use crate::trips::{self, assert_covers};

const RELEASED: &str = include_str!("../../../../tests/released/baseline.json");

/// The trips, with `today.tsv`: the first summer day, in which `change` has edited each row.
fn folder(change: impl Fn(&mut [String])) -> Folder {
    let folder = trips::folder();
    let mut days = trips::days(&folder);
    days.rows.truncate(300);
    days.rows.iter_mut().for_each(|row| change(row));
    let lines = [&days.header].into_iter().chain(&days.rows).map(|it| it.join("\t") + "\n");
    folder.write("today.tsv", lines.collect::<String>());
    folder.write("baseline.json", folder.run("audit late.txt baseline.tsv.gz --json").text());
    folder
}

fn report(folder: &Folder, flags: &str) -> Json {
    trips::json(&folder.run(&format!("audit late.txt today.tsv --json {flags}")))
}

fn freeze_load(row: &mut [String]) {
    row[2] = "42".into();
}

#[test]
fn a_baseline_of_the_last_release_opens_whole() {
    let folder = folder(freeze_load);
    folder.write("released.json", RELEASED);
    let (old, new) = ["released.json", "baseline.json"]
        .map(|it| report(&folder, &format!("--baseline {it}")))
        .into();
    assert_eq!(old, new);
    assert_holds(&old["findings"].to_string(), &["'load' is frozen"]);
    // Every key that it has is still written, with the same value.
    let released: Json = serde_json::from_str(RELEASED).unwrap();
    let today: Json = serde_json::from_str(&folder.read("baseline.json")).unwrap();
    assert_covers(&today["distributions"], &released["distributions"]);
}

#[test]
fn a_baseline_opens_as_clients_write_it() {
    let folder = folder(|_| ());
    let stored: Json = serde_json::from_str(&folder.read("baseline.json")).unwrap();
    let mut stored = json!({"distributions": stored["distributions"]});
    stored["distributions"]["features"][5]["levels"]["a \"b\\\", |"] = 0.into();
    let (line, expected) = (stored.to_string(), report(&folder, "--baseline baseline.json"));
    let border = format!("+{}+\n", "-".repeat(line.len() + 2));
    let utf16 = format!("\u{feff}{line}\r\n");
    for (name, content) in [
        ("hive/000000_0", format!("{line}\n").into_bytes()),
        ("spark/part-00000-5f3a-c000.txt", format!("{line}\n").into()),
        (
            "table.txt",
            format!("{border}| _c0 |\n{border}| {line} |\n{border}1 row selected\n").into(),
        ),
        ("tsv2", format!("_c0\n{line}\n").into()),
        ("csv2.csv", format!("_c0\n\"{}\"\n", line.replace('"', "\"\"")).into()),
        ("escaped.csv", json!(line).to_string().into()),
        ("record.json", json!({"baseline": line}).to_string().into()),
        ("pretty", format!("{stored:#}").into()),
        ("windows.txt", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ] {
        folder.write(name, content);
        folder.write("spark/_SUCCESS", "");
        let given = name.split('/').next().unwrap();
        assert_eq!(report(&folder, &format!("--baseline {given}")), expected, "{name}");
    }
    for (content, cause) in [
        (line[..line.len() / 2].to_owned(), "cut the long line short"),
        (format!("1\t{line}\n2\t{line}\n"), "several baselines"),
        ("\\N\n".into(), "found no rows"),
        (String::new(), "it is empty"),
        ("x\u{1}\0\0".into(), "compressed"),
    ] {
        folder.write("bad.json", content);
        folder.run("audit late.txt today.tsv --baseline bad.json").says(1, &["bad.json", cause]);
    }
}

#[test]
fn rules_exempt_a_feature_or_set_its_limits() {
    let folder = folder(freeze_load);
    let findings = |rules: Json| {
        folder.write("rules.json", rules.to_string());
        report(&folder, "--baseline baseline.json --rules rules.json")["findings"].take()
    };
    for rule in [json!("exempt"), json!({"exempt": ["Frozen"]}), json!({"frozen": 1})] {
        assert_eq!(findings(json!({"LOAD": rule})), json!([]), "{rule}");
    }
    for (name, rule, words) in [
        ("load", json!({"exempt": "unit"}), "'load' is frozen"),
        ("load", json!({"frozen": 0.5}), "one value in 300 of 300 rows, above its limit of 50%"),
        ("load", json!({"exempt": true, "lowest": 43}), "holds 42, below its limit of 43"),
        ("heat", json!({"highest": 60}), "above its limit of 60"),
        ("heat", json!({"psi": 1}), "'heat' has a PSI of"),
        ("wind", json!({"nulls": 0.01}), "of 300 rows, above its limit of 1%"),
    ] {
        assert_holds(&findings(json!({name: rule})).to_string(), &[words]);
    }
    assert_eq!(
        findings(json!({"load": {"frozen": 1, "lowest": 42, "highest": 42, "nulls": 0}})),
        json!([])
    );

    folder.write("rules.json", r#"{"heat": {"psi": 9}}"#);
    assert_holds(&report(&folder, "--rules rules.json").to_string(), &["needs a baseline"]);
    folder.write("rules.json", r#"{"heat": "exempt"}"#);
    let notices = |flags| report(&folder, flags)["notices"].to_string().contains("'heat'");
    assert!(notices("--baseline baseline.tsv.gz"));
    assert!(!notices("--baseline baseline.tsv.gz --rules rules.json"));
}

#[test]
fn no_rule_hides_rows_that_would_fail() {
    let folder = folder(|row| row[6] = "ZZ".into());
    folder.write("rules.json", r#"{"carrier": "exempt"}"#);
    let findings = |flags| report(&folder, flags)["findings"].to_string();
    assert_holds(&findings("--rules rules.json"), &["'carrier' fails 300 of 300"]);
    assert_eq!(findings("--rules rules.json --unseen missing"), "[]");
    folder.write("rules.json", r#"{"carrier": {"unseen": 0.99}}"#);
    assert_holds(&findings("--rules rules.json --unseen missing"), &["limit of 99%"]);
}

#[test]
fn a_mistake_in_the_rules_is_named() {
    let folder = folder(|_| ());
    for (rules, words) in [
        (r#"{"laod": "exempt"}"#, "'laod', which the model lacks; its features are: distance"),
        (r#"{"load": "exempt", "load": {}}"#, "'load' is given twice"),
        (r#"{"load": "skip"}"#, "must be \"exempt\""),
        (r#"{"load": {"null": 0.1}}"#, "has the key 'null'"),
        (r#"{"load": {"nulls": 10}}"#, "a share from 0 to 1"),
        (r#"{"load": {"exempt": ["units"]}}"#, "a list of these checks"),
        (r#"{"load": {"lowest": 2, "highest": 1}}"#, "lowest above its highest"),
        (r#"{"origin": {"lowest": 2}}"#, "not numeric"),
        ("load: exempt", "line 1, column 1"),
    ] {
        folder.write("rules.json", rules);
        folder.run("audit late.txt today.tsv --rules rules.json").says(1, &["rules.json", words]);
    }
}

#[test]
fn a_written_query_adds_both_files() {
    let folder = folder(|_| ());
    folder.write("gate/rules.json", "{}");
    let outcome =
        folder.run("sql late.txt --table t --rules gate/rules.json --baseline baseline.json");
    assert_holds(
        outcome.text(),
        &["gate/rules.json;", "rules=rules.json", "baseline=baseline.json"],
    );
}
