//! What a final estimator is fed, against scikit-learn's `transform` and `get_feature_names_out`.

use std::collections::BTreeMap;

use scoredata_tests::{cases, check_each, encode, fixture, is_close, scores_of};

use super::{Job, ROWS, expected};

/// The prepared columns of one of a job's rows.
fn prepared(job: &Job, row: usize) -> BTreeMap<String, f64> {
    let scorer = job.load(true).unwrap();
    let mut workspace = scorer.workspace();
    let mut scored = scorer.run_row(job.rows(&scorer).nth(row).unwrap(), &mut workspace).unwrap();
    let each = scorer.prepared_names().enumerate();
    each.map(|(column, name)| (name.to_owned(), scored.prepared(column)[0])).collect()
}

#[test]
fn names_and_values_are_scikit_learns() {
    for facts in expected("prepared") {
        let (job, theirs) = (Job::of_sample(&facts), facts["prepared"].as_object().unwrap());
        for row in 0..ROWS {
            let ours = prepared(&job, row);
            let mut names = Vec::from_iter(theirs.keys());
            names.sort();
            assert_eq!(Vec::from_iter(ours.keys()), names);
            for (name, value) in ours {
                let wanted = theirs[&name][row].as_f64().unwrap();
                assert!(is_close(value, wanted, 1e-12), "{}, {name}: {value}", facts["model"]);
            }
        }
    }
}

#[test]
fn members_that_are_fed_differently_are_told_apart() {
    let folds = prepared(&Job::new("folds.pkl", "combine=mean"), 0);
    assert!(folds.keys().eq(["0__age", "0__debt", "0__income", "1__age", "1__debt", "1__income"]));
    // Its two forests are fed alike.
    assert_eq!(prepared(&Job::new("stack.pkl", ""), 0), prepared(&Job::new("vote.pkl", ""), 0));
    assert!(prepared(&Job::new("stack.pkl", ""), 0).keys().eq(folds.keys()));
    assert!(prepared(&Job::new("calibrated.pkl", ""), 0).keys().eq(["age", "debt", "income"]));
    let segments = Job::new("segments.pkl", "segment=region");
    for (row, cells) in segments.table.rows.iter().enumerate().take(4) {
        let member = if cells.contains(&"north".into()) { "0__age" } else { "1__age" };
        let folds = prepared(&Job::new("folds.pkl", "combine=mean"), row);
        assert_eq!(prepared(&segments, row)["age"], folds[member]);
    }
}

#[test]
fn a_model_without_steps_is_fed_its_features() {
    let job = Job::of_case(&fixture("lgb_regression"));
    let ours = prepared(&job, 0);
    assert_eq!(ours.len(), job.table.header.len());
    for name in &job.table.header {
        assert!(is_close(ours[name], job.table.number(0, name).unwrap_or(f64::NAN), 0.0), "{name}");
    }
}

#[test]
fn every_pipeline_shows_distinct_columns_and_keeps_its_scores() {
    let is_bare =
        |name: &str| ["xgb", "lgb", "cat", "h2o_gbm"].iter().any(|it| name.starts_with(it));
    check_each(cases().into_iter().filter(|it| !it.is_refused() && !is_bare(&it.name)), |case| {
        let job = Job::of_case(case);
        let (plain, shown) = (job.load(false)?, job.load(true)?);
        let rows = job.rows(&plain).take(4).map(|row| encode(&plain, row));
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        let bits = |scorer| scores_of(scorer, &rows).into_iter().map(|it| it.map(f64::to_bits));
        let names: Vec<_> = shown.prepared_names().collect();
        let count = names.iter().collect::<std::collections::HashSet<_>>().len();
        let is_sound = bits(&plain).eq(bits(&shown)) && count == names.len() && count > 0;
        if is_sound { Ok(()) } else { Err(format!("its columns are {names:?}").into()) }
    });
}
