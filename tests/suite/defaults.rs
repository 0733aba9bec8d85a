//! Under the default options, a file that fits two readings is refused with the remedy.

use std::sync::Arc;

use scoredata_core::internals::Explainer;
use scoredata_core::{Options, Scorer, Value};
use scoredata_tests::{check_each, fixture, fixtures, score_of};

fn load(name: &str, query: &str) -> Result<Scorer, String> {
    let options = Options::parse(query).unwrap();
    Scorer::load(&fixture(name).model_file(), &options, None).map_err(|error| error.to_string())
}

fn encode_nulls(name: &str, query: &str) -> Result<(), String> {
    let scorer = load(name, query)?;
    let nulls = vec![Value::Null; scorer.model().schema().input_count()];
    score_of(&scorer, nulls).map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_file_that_fits_two_readings_needs_its_option() {
    let cases = fixtures().into_iter().filter(|case| !case.fact("refused_without").is_empty());
    check_each(cases, |case| match load(&case.name, "") {
        Err(message) if message.contains(case.fact("refused_without")) => Ok(()),
        other => Err(format!("{:?}", other.map(drop)))?,
    });
    load("xgb_sparse_one_hot", "missing=none").unwrap();
}

#[test]
fn no_other_fixture_needs_an_option_to_load() {
    let is_plain = |case: &scoredata_tests::Case| {
        !case.is_refused() && case.levels_file().is_none() && case.fact("options").is_empty()
    };
    check_each(fixtures().into_iter().filter(is_plain), |case| {
        let has_two_answers =
            case.table("expected.tsv").unwrap().text(0, "score_all_trees").is_some();
        match load(&case.name, "") {
            Err(message) if has_two_answers && message.contains("trees=best") => Ok(()),
            Ok(_) if !has_two_answers => Ok(()),
            other => Err(format!("{:?}", other.map(drop)))?,
        }
    });
}

#[test]
fn null_fails_where_the_trainer_has_no_answer_for_it() {
    for (name, reason) in [("cat_filled", "CatBoost takes no"), ("onnx_forest_labels", "skl2onnx")]
    {
        let message = encode_nulls(name, "").unwrap_err();
        assert!(message.contains(reason) && message.contains("null=missing"), "{message}");
        encode_nulls(name, "null=missing").unwrap();
    }
    for name in ["cat_regression", "onnx_histogram", "onnx_from_lightgbm"] {
        encode_nulls(name, "").unwrap();
    }
}

#[test]
fn offset_and_labels_are_refused_where_they_cannot_hold() {
    for (name, query, words) in [
        ("onnx_tree", "offset=x", "takes none"),
        ("h2o_gbm_gaussian_mojo", "offset=x", "takes none"),
        ("lgb_forest", "offset=x", "takes none"),
        ("xgb_softmax", "offset=x", "several margins"),
        ("xgb_squarederror", "labels=a,b", "has no classes"),
        ("xgb_softmax", "labels=a,b", "names 2 classes, but the model has 3"),
        ("cat_binary_labels", "labels=yes,no", "contradicts the file's classes"),
    ] {
        let message = load(name, query).map(drop).unwrap_err();
        assert!(message.contains(words), "{name}: {message}");
    }
    assert_eq!(load("xgb_softmax", "labels=a,b,c&class=c").unwrap().class(), Some(2));
    let renamed = load("h2o_gbm_offset_mojo", "offset=log_days").unwrap();
    assert_eq!(
        renamed.model().schema().offset.as_ref().map(|it| it.name.as_str()),
        Some("log_days")
    );
}

#[test]
fn the_tables_for_explanations_count_towards_a_models_size() {
    let scorer = Arc::new(load("cat_regression", "").unwrap());
    let before = scorer.predictor().table_bytes();
    Explainer::new(scorer.clone()).unwrap().explain(&scorer.row()).unwrap();
    assert!(scorer.predictor().table_bytes() > before);
}

#[test]
fn an_infinity_fails_where_scikit_learn_raises_unless_invalid_rows_are_null() {
    for (name, first) in [("sk14_tree", Value::Int(1)), ("sk14_least_squares", Value::Text(b"pro"))]
    {
        let encode = |query| {
            let scorer = load(name, query).unwrap();
            let mut values = vec![Value::Int(1); scorer.model().schema().input_count()];
            values[0] = first;
            values[2] = Value::Double(f64::INFINITY);
            score_of(&scorer, values).map(|score| score.is_none())
        };
        let message = encode("").unwrap_err().to_string();
        assert!(message.contains("is infinite") && message.contains("invalid=null"), "{message}");
        assert_eq!(encode("invalid=null"), Ok(true));
    }
}
