//! A model with several outputs gives each of them as its trainer does.

use std::sync::Arc;

use scoredata_core::internals::Explainer;
use scoredata_core::{Batch, Columns, Extras, Options, Scorer, Value};
use scoredata_tests::{Case, Table, check_each, fixture, fixtures, is_close};

fn scorer(case: &Case, query: &str) -> scoredata_core::Result<Arc<Scorer>> {
    Scorer::load(&case.model_file(), &Options::parse(query)?, None).map(Arc::new)
}

#[test]
fn all_outputs_come_at_once_and_each_by_its_name() {
    let several = fixtures().into_iter().filter(|case| case.fact("options") == "target=1");
    check_each(several, |case| {
        let [rows, expected] = ["rows.tsv", "expected.tsv"].map(|it| case.table(it).unwrap());
        let all = scorer(case, "")?;
        let array = |at: usize| rows.rows.iter().map(|row| Table::value(&row[at])).collect();
        let arrays = Columns::of_text(&rows.header).bind(&all)?.into_iter().map(array).collect();
        let batch = Batch { rows: rows.rows.len(), arrays };
        let mut at_once = Extras::default().start(&all)?;
        let results = at_once.run_all(&batch).map_err(|fault| fault.error)?;
        let names: Vec<_> = expected.header.iter().filter(|it| it.starts_with("score_")).collect();
        let fields = Extras::default().fields(&all);
        assert!(fields.iter().map(|it| &it.0).eq(names.clone()), "{}: {fields:?}", case.name);
        for (column, name) in names.into_iter().enumerate() {
            let one = scorer(case, &name.replace("score_", "target="))?;
            for (row, encoded) in case.rows(&one)?.iter().enumerate() {
                let Some(Value::Double(score)) = results.fields(row).nth(column) else { panic!() };
                assert_eq!(
                    one.rerun(encoded, &mut one.workspace()).scores(0),
                    [score],
                    "{}",
                    case.name
                );
                let theirs = expected.number(row, name).unwrap();
                if !is_close(score, theirs, case.tolerance()) {
                    Err(format!("row {row}: {name} is {score}, but the trainer's is {theirs}"))?;
                }
            }
        }
        Ok(())
    });
}

#[test]
fn what_needs_one_output_lists_them() {
    let case = fixture("cat_uncertainty");
    let unchosen = scorer(&case, "").unwrap().check_one_target().unwrap_err();
    for error in [unchosen, scorer(&case, "target=2").unwrap_err()] {
        assert!(error.to_string().contains("'mean', 'variance'"), "{error}");
    }
}

/// XGBoost's margins of these are the values before it sorts them, or the gaps between them.
#[test]
fn an_output_that_is_made_from_the_others_has_no_margin_and_no_contributions() {
    for name in ["xgb34_quantiles", "xgb34_expectiles"] {
        let case = fixture(name);
        let no_margin = scorer(&case, "target=1&output=margin").unwrap_err();
        assert!(no_margin.to_string().contains("several margins"), "{no_margin}");
        let unexplained = Explainer::new(scorer(&case, "target=1").unwrap()).map(drop).unwrap_err();
        assert!(unexplained.to_string().contains("several margins"), "{unexplained}");
    }
    scorer(&fixture("xgb_quantiles"), "target=1&output=margin").unwrap();
}
