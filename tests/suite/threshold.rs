//! The threshold that picks a class: the option's, and the model's own.

use std::error::Error;

use scoredata_core::Scorer;
use scoredata_core::info::Info;
use scoredata_tests::{Case, cases, check_each, fixture};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Their trainers give a class or a margin, and no probability.
const WITHOUT_PROBABILITIES: [&str; 2] = ["sk110_hard_votes", "xgb_hinge"];

fn of_two_classes() -> impl Iterator<Item = Case> {
    cases().into_iter().filter(|case| {
        let expected = case.table("expected.tsv").filter(|_| !case.is_refused());
        expected.is_some_and(|it| it.text(0, "p1").is_some() && it.text(0, "p2").is_none())
    })
}

fn column(case: &Case, name: &str) -> Vec<f64> {
    let expected = case.table("expected.tsv").unwrap();
    (0..expected.rows.len()).map(|row| expected.number(row, name).unwrap()).collect()
}

/// Each row's class, and its own probability of the second.
fn predictions(case: &Case, scorer: &Scorer) -> Outcome<Vec<(usize, f64)>> {
    let mut workspace = scorer.workspace();
    let predict = |row| {
        let mut scored = scorer.rerun(row, &mut workspace);
        let prediction = scored.output(0);
        (prediction.class(0), prediction.probabilities(1)[0])
    };
    Ok(case.rows(scorer)?.iter().map(predict).collect())
}

/// Checks that `class` is predicted where the trainer's `numbers` are at least `threshold`, apart
/// from those that rounding could put on either side.
fn check_cut(case: &Case, query: &str, numbers: &[f64], class: usize, threshold: f64) -> Outcome {
    let found = predictions(case, &case.scorer(query)?)?;
    for (row, (&(found, _), number)) in found.iter().zip(numbers).enumerate() {
        if (number - threshold).abs() > 1e-5 && (found == class) != (*number >= threshold) {
            Err(format!("{query}: row {row} has {number}, and gets the class {found}"))?;
        }
    }
    Ok(())
}

/// A number that a quarter of these are below.
fn quartile(numbers: &[f64]) -> f64 {
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[sorted.len() / 4] + 1e-4).clamp(1e-4, 1.0)
}

#[test]
fn the_option_cuts_the_trainers_probability_in_every_format() {
    check_each(of_two_classes(), |case| {
        if WITHOUT_PROBABILITIES.contains(&&*case.name) {
            let message = case.scorer("threshold=0.3").err().ok_or("it is accepted")?.to_string();
            return message.contains("this model gives none").then_some(()).ok_or(message.into());
        }
        let (first, second) = (column(case, "p0"), column(case, "p1"));
        if first.iter().zip(&second).any(|(a, b)| a.min(*b) < -1e-5 || (a + b - 1.0).abs() > 1e-4) {
            Err("its numbers are no probabilities")?;
        }
        let cut = quartile(&second);
        check_cut(case, &format!("threshold={cut}"), &second, 1, cut)?;
        let (cut, name) = (quartile(&first), case.scorer("")?.labels()[0].replace('%', "%25"));
        check_cut(case, &format!("threshold={cut}&class={name}"), &first, 0, cut)
    });
}

#[test]
fn a_probability_that_equals_the_threshold_reaches_it() {
    for name in ["xgb_logistic", "lgb_binary", "h2o_drf_binomial_mojo", "sparkml_logistic_scaled"] {
        let case = fixture(name);
        let first = |query: &str| predictions(&case, &case.scorer(query).unwrap()).unwrap()[0];
        let (_, own) = first("");
        assert_eq!(first(&format!("threshold={own}")), (1, own), "{name}");
        assert_eq!(first(&format!("threshold={}", own.next_up())), (0, own), "{name}");
    }
}

#[test]
fn the_threshold_that_is_shown_gives_the_trainers_labels() {
    check_each(of_two_classes(), |case| {
        let scorer = case.scorer("")?;
        let shown = Info::of(scorer.predictor()).threshold;
        let class =
            scorer.labels().iter().position(|it| Some(it) == shown.threshold_class.as_ref());
        if shown.threshold_scale == Some("margin")
            || !shown.segment_thresholds.is_empty()
            || WITHOUT_PROBABILITIES.contains(&&*case.name)
        {
            return Ok(());
        }
        // The test of parity holds these classes to the trainer's.
        let class = class.unwrap_or(1);
        check_cut(
            case,
            "",
            &column(case, &format!("p{class}")),
            class,
            shown.threshold.unwrap_or(0.5),
        )
    });
}

#[test]
fn a_calibrated_score_is_cut_where_it_is_the_one_returned() {
    for name in ["h2o_gbm_platt_mojo", "h2o_gbm_isotonic_mojo", "h2o_drf_platt_mojo"] {
        let case = fixture(name);
        let calibrated = column(&case, "calibrated_p1");
        for query in ["threshold=0.3&output=calibrated", "output=calibrated&threshold=0.3"] {
            check_cut(&case, query, &calibrated, 1, 0.3).unwrap();
        }
        check_cut(&case, "threshold=0.3", &column(&case, "p1"), 1, 0.3).unwrap();
    }
    // The two cuts do differ.
    let case = fixture("h2o_gbm_platt_mojo");
    assert!(check_cut(&case, "threshold=0.3", &column(&case, "calibrated_p1"), 1, 0.3).is_err());
}

#[test]
fn the_description_says_whose_threshold_it_is() {
    let words = |name, query| {
        let scorer = fixture(name).scorer(query).unwrap();
        Info::of(scorer.predictor()).threshold.in_words()
    };
    let own = "0.3 on the probability of 'leaves'";
    assert_eq!(words("sk110_threshold_fixed", "").unwrap(), own);
    assert_eq!(words("sk110_threshold_fixed", "class=stays").unwrap(), own);
    let chosen = "0.8 on the probability of 'stays', set by the option";
    assert_eq!(words("sk110_threshold_fixed", "threshold=0.8").unwrap(), chosen);
    assert_eq!(words("lgb_binary", ""), None);
}

#[test]
fn other_models_and_other_numbers_are_refused() {
    for (name, value, words) in [
        ("lgb_regression", "0.3", "the model's task is regression"),
        ("xgb_logitraw", "0.3", "the model's task is regression"),
        ("sk110_isolation", "0.3", "the model's task is anomaly"),
        ("lgb_multiclass", "0.3", "classes, but the model has"),
        ("lgb_binary", "0.3&class=maybe", "no class 'maybe'"),
        ("lgb_binary", "0.3&output=calibrated", "needs a calibration"),
        ("lgb_binary", "30", "a probability from 0 to 1"),
        ("lgb_binary", "-0.1", "a probability from 0 to 1"),
        ("lgb_binary", "nan", "a probability from 0 to 1"),
        ("lgb_binary", "0,3", "such as 0.35, not '0,3'"),
    ] {
        let message = fixture(name).scorer(&format!("threshold={value}")).unwrap_err().to_string();
        assert!(message.contains(words), "{name}, {value}: {message}");
    }
}
