//! `--explain` with `--baseline`, `--groups` and `--direction`, and `--prepared`.

use std::fs::{self, File};
use std::path::Path;

use serde_json::Value as Json;
use zip::ZipArchive;

use crate::support::{Folder, SHOPS, assert_close, assert_holds, numbers};

const FILES: &str = "--baseline ./baseline.json --groups ./reasons.json";

/// A folder with a logistic regression, and what shap and scikit-learn say of its first rows.
fn loans() -> (Folder, Json) {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/samples/reasons");
    let folder = Folder::with(SHOPS);
    for name in ["loans.pkl", "training.tsv", "baseline.json", "reasons.json", "expected.json"] {
        folder.write(name, fs::read(samples.join(name)).unwrap());
    }
    let all: Vec<Json> = serde_json::from_str(&folder.read("expected.json")).unwrap();
    (folder, all.into_iter().find(|it| it["model"] == "loans.pkl").unwrap())
}

fn list(json: &Json) -> Vec<f64> {
    serde_json::from_value(json.clone()).unwrap()
}

#[test]
fn reasons_are_shaps_and_prepared_columns_scikit_learns() {
    let (folder, facts) = loans();
    let line = "score loans.pkl training.tsv --keep none --explain";
    folder.run(line).says(1, &["no mean for home; add --baseline FILE"]);
    let table = folder.run(&format!("{line} --prepared {FILES} --direction up")).table();
    for (name, theirs) in facts["prepared"].as_object().unwrap() {
        let (ours, theirs) = (numbers(&table, &format!("prepared_{name}")), list(theirs));
        assert_close(&ours[..theirs.len()], &theirs, 1e-12);
    }
    let [income, debt] = ["income", "debt"].map(|name| list(&facts["reasons"][name]));
    for (row, theirs) in income.iter().zip(debt).map(|it| it.0 + it.1).enumerate() {
        let ours =
            Vec::from_iter(table.number(row, "shap_Income and debt").filter(|it| !it.is_nan()));
        assert_close(&ours, &Vec::from_iter((theirs > 0.0).then_some(theirs)), 1e-9);
    }
}

#[test]
fn the_files_travel_in_queries_and_bundles() {
    let (folder, _) = loans();
    let added = format!("ADD FILE {};", folder.path("reasons.json").display());
    let query = folder.run(&format!("sql loans.pkl --table t {FILES}"));
    assert_holds(query.text(), &[&added, "groups=reasons.json", "baseline=baseline.json"]);
    folder.run(&format!("bundle loans.pkl {FILES} -o m.jar")).text();
    let mut jar = ZipArchive::new(File::open(folder.path("m.jar")).unwrap()).unwrap();
    for name in ["models/baseline.json", "models/reasons.json"] {
        assert!(jar.by_name(name).is_ok(), "{name}");
    }
    let swapped = "bundle loans.pkl --groups baseline.json -o m.jar";
    folder.run(swapped).says(1, &["must map each reason to its columns"]);
}
