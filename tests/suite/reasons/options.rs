//! The options `direction`, `groups` and `top`.

use scoredata_tests::is_close;

use super::{Job, expected};

const GROUPS: &str = "\u{feff}{\"Means\": [\"INCOME\", \"debt\"], \"Housing\": [\"home\"]}";

#[test]
fn top_counts_the_reasons_of_a_direction_after_groups_are_joined() {
    let facts = expected("reasons").into_iter().find(|it| it["model"] == "boosted.pkl").unwrap();
    let job = Job::of_sample(&facts).with_file("groups", GROUPS).with("top", "2");
    for (direction, signs) in [("both", [-1.0, 1.0]), ("up", [1.0; 2]), ("down", [-1.0; 2])] {
        let all = job.clone().with("direction", direction).reasons().unwrap();
        for (row, ours) in all.iter().enumerate() {
            let of = |name: &str| facts["reasons"][name][row].as_f64().unwrap();
            let mut theirs = vec![("age", of("age")), ("years", of("years"))];
            theirs.extend([("Means", of("income") + of("debt")), ("Housing", of("home"))]);
            theirs.retain(|it| signs.contains(&it.1.signum()));
            theirs.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            theirs.truncate(2);
            theirs.push(("bias", of("bias")));
            let is_same =
                |(a, b): (&(String, f64), &(&str, f64))| a.0 == b.0 && is_close(a.1, b.1, 1e-9);
            let agree = ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_same);
            assert!(agree, "{direction}, row {row}: {ours:?}, not {theirs:?}");
        }
    }
}

#[test]
fn a_mistake_in_a_groups_file_is_named() {
    for (groups, words) in [
        (r#"{"A": ["dept"]}"#, "'dept', which is no feature; they are: age, income, debt"),
        (r#"{"A": ["debt"], "B": ["debt"]}"#, "'debt' twice"),
        (r#"{"A": ["debt"], "A": ["age"]}"#, "the name 'A'"),
        (r#"{"age": ["debt"]}"#, "the name 'age'"),
        (r#"{"bias": ["debt"]}"#, "the name 'bias'"),
        (r#"{"A": []}"#, "'A' no column"),
        (r#"{"debt": "A"}"#, "must map each reason to its columns"),
        ("", "must map each reason to its columns"),
    ] {
        let message = Job::new("scaled.pkl", "").with_file("groups", groups).refusal();
        assert!(message.contains(words), "{groups}: {message}");
    }
}
