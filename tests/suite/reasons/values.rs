//! Contributions against those of the shap package, and against the margins of all fixtures.

use scoredata_core::info::Info;
use scoredata_core::internals::Explainer;
use scoredata_tests::{Case, cases, check_each, encode, is_close, scores_of};
use serde_json::Value as Json;

use super::{Job, expected};

/// The one sample with a column whose values a baseline's histogram does not keep apart.
const BLURRED: &str = "balances.pkl";

fn assert_reasons(job: &Job, facts: &Json, tolerance: f64) {
    let (model, theirs) = (&facts["model"], facts["reasons"].as_object().unwrap());
    for (row, ours) in job.reasons().unwrap_or_else(|it| panic!("{model}: {it}")).iter().enumerate()
    {
        assert_eq!(ours.len(), theirs.len(), "{model}");
        for (name, value) in ours {
            let wanted = theirs[name][row].as_f64().unwrap();
            assert!(
                is_close(*value, wanted, tolerance),
                "{model}, row {row}, {name}: {value}, not {wanted}"
            );
        }
    }
}

#[test]
fn contributions_are_those_of_shap() {
    for facts in expected("reasons").iter().filter(|it| it["model"] != BLURRED) {
        let (job, needs_baseline) = (Job::of_sample(facts), facts["baseline"] == true);
        let info = Info::of(job.load(false).unwrap().predictor());
        assert_eq!(
            (info.explainable, info.needs_baseline),
            (true, needs_baseline),
            "{}",
            facts["model"]
        );
        assert_reasons(&if needs_baseline { job.with_baseline() } else { job }, facts, 1e-6);
    }
}

#[test]
fn a_baseline_gives_the_mean_that_it_holds_and_a_released_one_that_of_its_histogram() {
    let facts = expected("reasons").into_iter().find(|it| it["model"] == BLURRED).unwrap();
    let job = Job::of_sample(&facts);
    let mut audit = job.audit();
    assert_reasons(&job.clone().with_file("baseline", audit.to_string()), &facts, 1e-9);
    for feature in audit["distributions"]["features"].as_array_mut().unwrap() {
        let released = ["nulls", "rejected", "are_levels", "values"];
        feature.as_object_mut().unwrap().retain(|key, _| released.contains(&&**key));
    }
    assert_reasons(&job.with_file("baseline", audit.to_string()), &facts, 2e-3);
}

#[test]
fn what_does_not_add_up_is_refused_by_name() {
    for facts in expected("refusal") {
        let message = Job::of_sample(&facts).with_baseline().refusal();
        assert!(message.contains(facts["refusal"].as_str().unwrap()), "{message}");
    }
}

#[test]
fn a_missing_mean_is_an_error_that_names_the_columns_and_the_remedy() {
    let job = Job::new("loans.pkl", "");
    let message = job.refusal();
    assert!(message.contains("no mean for home; add baseline=FILE"), "{message}");
    let other = Job::new("grades.pkl", "").audit().to_string();
    assert!(job.clone().with_file("baseline", other).refusal().contains("another model"));
    assert!(job.clone().with_file("baseline", "{}").refusal().starts_with("the baseline: "));
    let mut empty = job.clone();
    empty.table.rows.clear();
    let message = job.with_file("baseline", empty.audit().to_string()).refusal();
    assert!(message.contains("too little of the column 'home'"), "{message}");
}

#[test]
fn a_category_with_more_levels_than_a_histogram_keeps_apart_needs_their_counts() {
    let facts = expected("reasons").into_iter().find(|it| it["model"] == "branches.pkl").unwrap();
    let job = Job::of_sample(&facts);
    let mut audit = job.audit();
    audit["distributions"]["features"][0].as_object_mut().unwrap().remove("levels");
    let message = job.with_file("baseline", audit.to_string()).refusal();
    assert!(message.contains("too little of the column 'branch'"), "{message}");
}

/// The fixtures that take their means from their files are summed with the trees.
#[test]
fn with_a_baseline_the_models_of_every_format_add_up() {
    let needs_baseline = |case: &Case| {
        let scorer = case.scorer("").ok().filter(|it| it.check_one_target().is_ok());
        scorer.is_some_and(|it| Info::of(it.predictor()).needs_baseline)
    };
    let mut formats = Vec::new();
    check_each(cases().into_iter().filter(needs_baseline), |case| {
        let mut job = Job::of_case(case);
        // The rows at thresholds and at the ends of the numbers come later.
        job.table.rows.truncate(40);
        let labels = job.load(false)?.labels().to_vec();
        let job = labels.last().into_iter().fold(job, |job, label| job.with("class", label));
        let job = job.with_baseline().with("output", "margin");
        let scorer = job.load(false)?;
        let mut explainer = Explainer::new(scorer.clone())?;
        for (position, row) in job.rows(&scorer).enumerate() {
            let row = encode(&scorer, row)?;
            let margin = scores_of(&scorer, std::slice::from_ref(&row))[0];
            let Some(margin) = margin.filter(|it| it.is_finite()) else { continue };
            let ours = explainer.explain(&row).ok_or("the row is NULL")?;
            let offset = scorer.model().schema().offset_position().map(|at| row.values()[at]);
            let terms = ours.contributions.iter().chain([&ours.bias]).chain(&offset);
            let (sum, size) = terms.fold((0.0, 1.0), |(sum, size), it| (sum + it, size + it.abs()));
            if !(0.0..=1e-5 * size).contains(&(sum - margin).abs()) {
                return Err(format!("row {position}: the sum is {sum}, the margin {margin}").into());
            }
        }
        formats.push(case.name.clone());
        Ok(())
    });
    for kind in ["h2o_glm", "onnxpipe_logistic", "pmml_links", "r_glm", "sparkml", "sk19"] {
        let is_chosen = std::env::var_os("CASE").is_none();
        assert!(
            !is_chosen || formats.iter().any(|it| it.starts_with(kind)),
            "no {kind} is explained"
        );
    }
}
