//! Pipelines that were fitted on other frames than clean float64 ones. `parity` holds each fixture
//! to its trainer's answers from text; here are the tables' types, and what must be refused.

use std::sync::Arc;

use scoredata_core::{Batch, Cache, ColumnType, Columns, Data, Disk, Function, ModelArgument};
use scoredata_core::{Options, Plan, Scorer, Value, bind_by_name};
use scoredata_tests::{Case, Table, fixture, is_close};

/// The scores of rows under these options alone, from columns that all have this SQL type.
fn scores(case: &Case, query: &str, kind: &ColumnType, rows: &Table) -> Result<Vec<f64>, String> {
    let name = case.model_path().display().to_string();
    let model = ModelArgument { name, options: Options::parse(query).unwrap() };
    let columns =
        Columns { names: Some(rows.header.clone()), types: vec![kind.clone(); rows.header.len()] };
    let function = Function::named("scoredata").unwrap();
    let plan = Plan::new(function, &[model], &columns, &mut Disk, &Cache::new());
    let plan = plan.map_err(|error| error.to_string())?;
    let column =
        |&at: &usize| Data::Values(rows.rows.iter().map(|it| Table::value(&it[at])).collect());
    let arrays = plan.used_columns().iter().map(|at| column(at).into()).collect();
    let mut call = plan.start().unwrap();
    let results = call.run_all(&Batch { rows: rows.rows.len(), arrays });
    let results = results.map_err(|fault| fault.error.to_string())?;
    let score = |row| if let Value::Double(it) = results.column.value(row) { it } else { f64::NAN };
    Ok((0..rows.rows.len()).map(score).collect())
}

/// How many of a fixture's rows get another score than the trainer's.
fn wrong_rows(name: &str, query: &str, kind: &ColumnType) -> Result<usize, String> {
    let case = fixture(name);
    let expected = case.table("expected.tsv").unwrap();
    let scores = scores(&case, query, kind, &case.table("rows.tsv").unwrap())?;
    let is_wrong = |row: &usize| {
        !is_close(scores[*row], expected.number(*row, "score").unwrap(), case.tolerance())
    };
    Ok((0..scores.len()).filter(is_wrong).count())
}

#[test]
fn the_thresholds_overrule_the_table_and_the_option_overrules_both() {
    let name = "sk110_float32_scaled_34";
    for kind in [&ColumnType::Float(4), &ColumnType::DOUBLE, &ColumnType::Text] {
        assert_eq!(wrong_rows(name, "", kind), Ok(0), "{kind}");
    }
    assert_eq!(wrong_rows(name, "precision=float32", &ColumnType::DOUBLE), Ok(0));
    assert!(wrong_rows(name, "precision=float64", &ColumnType::Float(4)).unwrap() > 20);
}

#[test]
fn the_table_decides_where_the_model_shows_nothing() {
    let name = "sk110_int8_logarithm_linear";
    assert_eq!(wrong_rows(name, "", &ColumnType::Int(1)), Ok(0));
    assert!(wrong_rows(name, "", &ColumnType::Int(8)).unwrap() > 20);
}

#[test]
fn text_is_refused_on_a_threshold_that_nothing_settles() {
    let name = "sk110_float32_stump";
    let message = wrong_rows(name, "", &ColumnType::Text).unwrap_err();
    assert!(message.contains("precision=float32") && message.contains("'age'"), "{message}");
    assert_eq!(wrong_rows(name, "", &ColumnType::Float(4)), Ok(0));
    assert!(wrong_rows(name, "", &ColumnType::DOUBLE).unwrap() > 0);
}

#[test]
fn a_zero_is_refused_where_the_trees_show_none() {
    let message = wrong_rows("sk110_sparse_counts_34", "", &ColumnType::DOUBLE).unwrap_err();
    assert!(message.contains("missing=0") && message.contains("missing=none"), "{message}");
}

#[test]
fn a_column_that_is_named_like_a_level_is_not_taken_for_one() {
    let message =
        wrong_rows("sk110_named_like_a_level", "dummies=plan", &ColumnType::Text).unwrap_err();
    assert!(message.contains("'-plan_months'"), "{message}");

    let scorer = fixture("sk14_dummies").scorer("").unwrap();
    let columns = ["ratio", "plan", "city", "tier", "plan_pro"];
    bind_by_name(scorer.model().schema(), &columns[..4]).unwrap();
    let message = bind_by_name(scorer.model().schema(), &columns).unwrap_err().to_string();
    assert!(message.contains("the table has a column 'plan_pro'"), "{message}");
}

#[test]
fn a_null_partition_is_null() {
    let scorer: Arc<Scorer> = fixture("sk15_none_as_level").scorer("").unwrap().into();
    let score = |value| scoredata_tests::score_of(&scorer, [value]).unwrap();
    assert_eq!(score(Value::Text(b"__HIVE_DEFAULT_PARTITION__")), score(Value::Null));
    assert_ne!(score(Value::Text(b"other")), score(Value::Null));
}

#[test]
fn sparks_imputer_casts_its_mean_to_the_columns_type() {
    let case = fixture("sparkml_edges_refused");
    let mean = case.scorer("").unwrap().model().schema().features[2].cast_fills[0].value;
    let score = |kind, age: String| {
        let rows = Table::parse(&format!("balance\tratio\tage\n1\t0\t{age}\n"));
        scores(&case, "", kind, &rows).unwrap()
    };
    for (kind, fill) in [
        (&ColumnType::Int(4), mean.trunc()),
        (&ColumnType::Float(4), f64::from(mean as f32)),
        (&ColumnType::DOUBLE, mean),
    ] {
        assert_eq!(score(kind, Table::NULL.into()), score(kind, fill.to_string()), "{kind}");
    }
}

#[test]
fn null_in_a_linear_model_is_not_offered_a_remedy_that_fails() {
    let case = fixture("sk110_logistic_classes");
    let rows = case.table("failing.tsv").unwrap();
    let message = scores(&case, "", &ColumnType::Text, &rows).unwrap_err();
    assert!(message.contains("null=null") && !message.contains("null=missing"), "{message}");
    assert!(scores(&case, "null=missing", &ColumnType::Text, &rows).is_err());
    assert!(scores(&case, "null=null", &ColumnType::Text, &rows).unwrap()[0].is_nan());
}
