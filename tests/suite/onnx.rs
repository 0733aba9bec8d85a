//! What is particular to pipelines in ONNX. `parity` holds every fixture to ONNX Runtime's answers.

use scoredata_core::Value;
use scoredata_core::internals::read_model;
use scoredata_tests::fixture;

use crate::sparkml::score_with;

#[test]
fn a_value_for_which_the_graph_has_no_answer_is_an_error() {
    for (name, column, value) in [
        ("onnxpipe_logistic", "plan", Value::Text(b"gold")),
        ("onnxpipe_logistic", "plan", Value::Null),
        ("onnxpipe_logistic", "shop", Value::Int(9999)),
        ("onnxpipe_logistic", "shop", Value::Null),
        ("onnxpipe_logistic", "age", Value::Null),
        ("onnxpipe_codes", "city", Value::Null),
        ("onnxpipe_codes", "income", Value::Null),
        ("onnxpipe_double_trees", "f3", Value::Null),
    ] {
        let message = score_with(name, column, value).expect_err(column);
        assert!(message.contains(&format!("'{column}'")), "{name}: {message}");
    }
}

#[test]
fn an_operator_that_is_not_followed_is_named() {
    for (name, old, new, words) in [
        ("onnxpipe_poisson", &b"\x22\x03Exp"[..], &b"\x22\x03Erf"[..], "operator 'Erf' is"),
        ("onnxpipe_poisson", b"\x22\x03Exp", b"\x22\x03Add", "'Add' in this place"),
        ("onnxpipe_normalized", b"\x02L2", b"\x02L3", "'Normalizer' in this place"),
        ("onnxpipe_logistic", b"LOGISTIC", b"LOGISTIX", "'LinearClassifier' in this place"),
    ] {
        let mut file = fixture(name).model_file();
        let start = file.windows(old.len()).position(|it| it == old).expect(words);
        file[start..][..old.len()].copy_from_slice(new);
        let message = read_model(&file).expect_err(words).to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_integer_that_would_be_rounded_or_overflow_is_an_error() {
    let score = |column, value| score_with("onnxpipe_edges_integer", column, Value::Int(value));
    assert!(score("b", 46_340).is_ok());
    for (column, value, words) in [("a", 1 << 53, "53 bits"), ("b", 46_341, "32 bits")] {
        let message = score(column, value).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}
