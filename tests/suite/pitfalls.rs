//! Faults that users have met in other scorers of these formats. Each test also shows that its
//! fixture would expose the fault.

use scoredata_core::{Options, Scorer, Value};
use scoredata_tests::synthetic::{self, FEATURES};
use scoredata_tests::{Case, Table, cases, check_each, fixture, is_close, score_of};

fn score(scorer: &Scorer, value: Value<'_>) -> f64 {
    score_of(scorer, vec![value; scorer.model().schema().input_count()]).unwrap().unwrap()
}

/// The trainer's answer for the row whose every field is `text`.
fn answer(case: &Case, text: &str, column: &str) -> f64 {
    let rows = case.table("rows.tsv").unwrap().rows;
    let row = rows.iter().position(|fields| fields.iter().all(|field| field == text)).unwrap();
    case.table("expected.tsv").unwrap().number(row, column).unwrap()
}

#[track_caller]
fn assert_close(case: &Case, actual: f64, expected: f64) {
    assert!(is_close(actual, expected, case.tolerance()), "{}: {actual}, {expected}", case.name);
}

#[test]
fn a_converted_forest_loads_unedited_with_its_probabilities() {
    let case = fixture("onnx_forest_labels");
    let scorer = case.scorer("class=no").unwrap();
    assert_close(&case, score(&scorer, Value::Int(3)), answer(&case, "3.0", "p0"));
}

#[test]
fn zero_is_not_null_in_any_of_its_forms() {
    let case = fixture("xgb_squarederror");
    let scorer = case.scorer("").unwrap();
    let [zero, null] = ["0.0", Table::NULL].map(|text| answer(&case, text, "score"));
    assert!((zero - null).abs() > 1.0);
    let zeros = [Value::Int(0), Value::Float(-0.0), Value::Decimal(b"0.00"), Value::Text(b"0")];
    zeros.into_iter().for_each(|value| assert_close(&case, score(&scorer, value), zero));
    let nulls = [Value::Null, Value::Double(f64::NAN), Value::Text(b"")];
    nulls.into_iter().for_each(|value| assert_close(&case, score(&scorer, value), null));
}

#[test]
fn a_declared_marker_scores_like_null() {
    for (name, marker) in [("xgb_missing_zero", 0), ("xgb_missing_marker", -999)] {
        let case = fixture(name);
        let expected = answer(&case, &format!("{marker}.0"), "score");
        assert_eq!(expected, answer(&case, Table::NULL, "score"));
        let declared = case.scorer(&format!("missing={marker}")).unwrap();
        assert_close(&case, score(&declared, Value::Int(marker)), expected);
        let undeclared = Scorer::load(&case.model_file(), &Options::default(), None).unwrap();
        assert!((score(&undeclared, Value::Int(marker)) - expected).abs() > 1.0);
    }
}

#[test]
fn scoring_stops_at_the_best_iteration_unless_told_otherwise() {
    let case = fixture("xgb_early_stopping");
    let [best, all] = ["score", "score_all_trees"].map(|column| answer(&case, "0.0", column));
    assert!((best - all).abs() > 0.1);
    for (query, expected) in [("", best), ("trees=4", best), ("trees=all", all), ("trees=10", all)]
    {
        assert_close(&case, score(&case.scorer(query).unwrap(), Value::Int(0)), expected);
    }
}

#[test]
fn a_double_is_rounded_before_it_meets_a_float_threshold() {
    let case = fixture("xgb_tenth");
    let scorer = case.scorer("").unwrap();
    let [below, at] = ["0.09999999403953552", "0.1"].map(|text| answer(&case, text, "score"));
    assert!((below - at).abs() > 1.0 && 0.1 < f64::from(0.1_f32));
    for value in [0.1_f64.next_down(), 0.1, 0.1_f64.next_up()] {
        assert_close(&case, score(&scorer, Value::Double(value)), at);
    }
    assert_close(&case, score(&scorer, Value::Float(0.1_f32.next_down())), below);
}

#[test]
fn each_release_of_xgboost_is_named_by_its_file() {
    let of_xgboost = |case: &Case| case.fact("trainer") == "xgboost" && !case.is_refused();
    check_each(cases().into_iter().filter(of_xgboost), |case| {
        let found = case.scorer("")?.model().origin().version.clone().unwrap_or_default();
        // A patch release may write the number of the one before, and the binary format has none.
        let series = |version: &str| version.split('.').take(2).collect::<Vec<_>>().join(".");
        // Before 1.0 a file held no release at all.
        let expected = Some(case.fact("version")).filter(|it| !it.starts_with("0."));
        if series(&found) == series(expected.unwrap_or_default()) { Ok(()) } else { Err(found)? }
    });
}

/// The leaves are near the last bit of the sum, where the order of adding shows.
#[test]
fn a_large_base_score_is_added_first() {
    let case = fixture("xgb_large_base");
    let expected = case.table("expected.tsv").unwrap();
    let margins = (0..expected.rows.len()).map(|row| expected.number(row, "margin").unwrap());
    let bits: Vec<u64> = margins.map(f64::to_bits).collect();
    assert_eq!(case.scores_from(&case.model_file()).unwrap(), bits);
}

#[test]
fn a_base_score_passes_through_the_link() {
    for objective in ["poisson", "gamma", "tweedie", "aft", "cox", "share"] {
        let case = fixture(&format!("xgb_{objective}"));
        let margin = score(&case.scorer("output=margin").unwrap(), Value::Null);
        assert_close(&case, margin, answer(&case, Table::NULL, "margin"));
    }
}

#[test]
fn null_is_not_category_zero() {
    let scorer = fixture("lgb_category_zero").scorer("").unwrap();
    for (value, expected) in [(Value::Double(f64::NAN), 6.5), (Value::Int(0), 7.0)] {
        assert!(is_close(score(&scorer, value), expected, 1e-6));
    }
}

#[test]
fn null_is_zero_to_a_lightgbm_model_that_never_met_one() {
    let case = fixture("lgb_trained_without_gaps");
    let expected = answer(&case, Table::NULL, "score");
    // Each split's default side is the left one, which the lowest number takes.
    assert_ne!(expected, answer(&case, "-Infinity", "score"));
    assert_close(&case, score(&case.scorer("").unwrap(), Value::Null), expected);
}

#[test]
fn five_thousand_trees_load_in_every_format() {
    let trees = synthetic::forest(5000, 1);
    let expected = trees.iter().map(synthetic::Tree::leftmost_value).sum();
    for (format, write) in synthetic::WRITERS {
        let scorer = Scorer::load(&write(&trees), &Options::default(), None).unwrap();
        let model = scorer.model();
        assert_eq!((model.origin().format.name, model.schema().input_count()), (format, FEATURES));
        assert!(is_close(score(&scorer, Value::Int(0)), expected, 1e-5), "{format}");
    }
}
