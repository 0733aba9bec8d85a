//! A model's description, as text, JSON and a chart.

use scoredata_core::internals::fingerprint;

use crate::support::{Folder, SHOPS, assert_holds};

#[test]
fn the_summary_lists_the_inputs_in_the_models_order() {
    let folder = Folder::with(SHOPS);
    let outcome = folder.run("inspect model.txt --trees 2");
    let digest = fingerprint(&folder.case.model_file());
    let facts =
        ["lightgbm-text", "binary", "2 trees in 2 rounds of the 3 stored", "Engine", &digest];
    assert_holds(outcome.text(), &facts);
    let features: Vec<_> = outcome.text().lines().skip_while(|it| !it.starts_with('#')).collect();
    let names: Vec<_> = features.iter().map(|it| it.split_whitespace().nth(1).unwrap()).collect();
    assert_eq!(names, ["Feature", "plan", "age", "place", "shop"]);
    assert!(features[1].ends_with("3 levels: 'basic', 'plus', 'pro'"), "{}", features[1]);
}

#[test]
fn json_has_every_level() {
    let outcome = Folder::with(SHOPS).run("inspect model.txt --json");
    let info: serde_json::Value = serde_json::from_str(outcome.text()).unwrap();
    assert_eq!(info["features"][3]["levels"].as_array().unwrap().len(), 40);
}

#[test]
fn a_model_that_needs_levels_is_described_without_them() {
    let outcome = Folder::with("xgb17_categories").run("inspect model.json");
    assert_holds(outcome.text(), &["needs --levels"]);
}

#[test]
fn the_chart_of_a_linear_model_says_why_it_has_no_bars() {
    let folder = Folder::with("h2o_glm_ordinal_mojo");
    folder.run("inspect model.zip --plot chart.svg").says(0, &["warning", "not only trees"]);
    let chart = folder.read("chart.svg");
    assert!(chart.contains("not only trees") && !chart.contains("<g>"), "{chart}");
}

#[test]
fn names_stay_text_in_the_chart_and_on_the_terminal() {
    let folder = Folder::with(SHOPS);
    folder.edit("model.txt", "feature_names=plan age", "feature_names=</text><script>&\" a\x1b[2J");
    let outcome = folder.run("inspect model.txt --plot chart.svg");
    let chart = folder.read("chart.svg");
    assert_holds(
        &chart,
        &["<svg xmlns", "&lt;script&gt;&amp;&quot;", r"a\u{1b}[2J", ">shop</text>"],
    );
    assert!(!chart.contains("<script") && !chart.contains('\x1b'));
    assert!(!outcome.text().contains('\x1b'));
}
