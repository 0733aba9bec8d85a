//! Every model gives its trainer's numbers, labels and leaves.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;

use scoredata_core::internals::{EngineChoice, Model};
use scoredata_core::{Batch, Columns, Data, Extras, ResultValues, Scorer, quote};
use scoredata_tests::{Case, Table, cases, check_each, is_close, score_of, scores_of};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn scored_cases() -> impl Iterator<Item = Case> {
    cases().into_iter().filter(|case| !case.is_refused())
}

fn having(column: &str) -> impl Iterator<Item = Case> {
    scored_cases().filter(move |case| case.table("expected.tsv").unwrap().text(0, column).is_some())
}

/// H2O's GBM and DRF margins must be equal bit for bit, which shows where no link follows them.
fn tolerance(case: &Case, model: &Model) -> f64 {
    let is_h2o = model.origin().format.name.starts_with("h2o");
    let is_own_forest = matches!(model.origin().algorithm.as_str(), "gbm" | "drf");
    let has_link = model.output().values != model.output().margins;
    if is_h2o && is_own_forest && !has_link { 0.0 } else { case.tolerance() }
}

fn scores(case: &Case, scorer: &Scorer) -> Outcome<Vec<f64>> {
    let scores = scores_of(scorer, &case.rows(scorer)?);
    Ok(scores.into_iter().map(|score| score.unwrap_or(f64::NAN)).collect())
}

/// The scores of a table's rows, repeated to fill more than one block of a batch.
fn batch_scores(scorer: &Arc<Scorer>, table: &Table) -> Outcome<Vec<f64>> {
    let (count, rows) = (table.rows.len(), table.rows.len().max(700));
    let array = |column: usize| {
        let values = table.rows.iter().map(|row| Table::value(&row[column])).collect();
        let positions = (0..rows).map(|row| (row % count) as u32).collect();
        Data::Indexed(positions, Box::new(values)).into()
    };
    let columns = Columns::of_text(&table.header).bind(scorer)?;
    let batch = Batch { rows, arrays: columns.into_iter().map(array).collect() };
    let mut call = Extras::default().start(scorer)?;
    let results = call.run_all(&batch).map_err(|it| it.error)?;
    let ResultValues::Doubles(scores) = &results.column.children[0].values else {
        return Err("the first column holds no scores".into());
    };
    // Each row is taken from its last turn.
    let last = |row: usize| scores[row + (rows - 1 - row) / count * count];
    Ok((0..count).map(last).collect())
}

fn compare(case: &Case, column: &str, actual: &[f64], tolerance: f64) -> Outcome {
    let expected = case.table("expected.tsv").unwrap();
    assert_eq!(actual.len(), expected.rows.len(), "{}", case.name);
    for (row, &actual) in actual.iter().enumerate() {
        let expected = expected.number(row, column).ok_or(format!("no column {column}"))?;
        if !is_close(actual, expected, tolerance) {
            Err(format!("row {row}: {column} is {actual:?}, but the trainer's is {expected:?}"))?;
        }
    }
    Ok(())
}

fn check_column(case: &Case, column: &str, query: &str) -> Outcome {
    let scorer = case.scorer(query)?;
    compare(case, column, &scores(case, &scorer)?, tolerance(case, scorer.model()))
}

/// Also prints the largest difference of each format, for the table in docs/formats.md.
#[test]
fn scores_are_the_trainers() {
    let mut formats = BTreeMap::<_, (usize, usize, f64)>::new();
    check_each(scored_cases(), |case| {
        let (scorer, expected) = (case.scorer("")?, case.table("expected.tsv").unwrap());
        let scores = scores(case, &scorer)?;
        compare(case, "score", &scores, tolerance(case, scorer.model()))?;

        let format = (scorer.model().origin().format.name, format!("{:e}", case.tolerance()));
        let (models, rows, largest) = formats.entry(format).or_default();
        (*models, *rows) = (*models + 1, *rows + scores.len());
        for (row, actual) in scores.into_iter().enumerate() {
            let expected = expected.number(row, "score").unwrap();
            // `max` passes over the NaN of a result that is not finite.
            *largest = largest.max((actual - expected).abs() / expected.abs().max(1.0));
        }
        Ok(())
    });
    for ((format, tolerance), (models, rows, largest)) in formats {
        println!("| `{format}` | {models} | {rows} | {tolerance} | {largest:.1e} |");
    }
}

#[test]
fn margins_are_the_trainers() {
    check_each(having("margin"), |case| check_column(case, "margin", "output=margin"));
}

#[test]
fn all_rounds_count_on_request() {
    let column = "score_all_trees";
    check_each(having(column), |case| check_column(case, column, "trees=all"));
}

#[test]
fn calibrated_probabilities_are_the_trainers() {
    let column = "calibrated_p1";
    check_each(having(column), |case| {
        // A calibration follows the margin as a link does, so no model is held to equal bits.
        let scores = scores(case, &case.scorer("output=calibrated")?)?;
        compare(case, column, &scores, case.tolerance())
    });
}

#[test]
fn probabilities_and_labels_are_the_trainers() {
    check_each(having("label"), |case| {
        let (scorer, expected) = (case.scorer("")?, case.table("expected.tsv").unwrap());
        let labels = &scorer.model().output().labels;
        let mut columns = vec![Vec::new(); labels.len()];
        let mut workspace = scorer.workspace();
        for (position, row) in case.rows(&scorer)?.iter().enumerate() {
            if row.is_null() {
                Err("a result is NULL")?;
            }
            let mut scored = scorer.rerun(row, &mut workspace);
            let prediction = scored.output(0);
            for (class, column) in columns.iter_mut().enumerate() {
                column.extend(prediction.probabilities(class));
            }
            let (label, expected) =
                (&labels[prediction.class(0)], expected.text(position, "label"));
            if Some(label.as_str()) != expected {
                Err(format!("row {position}: label {label:?}, but the trainer's is {expected:?}"))?;
            }
        }
        let mut columns = columns.iter().enumerate();
        columns.try_for_each(|(class, p)| compare(case, &format!("p{class}"), p, case.tolerance()))
    });
}

#[test]
fn leaves_are_the_trainers() {
    check_each(scored_cases().filter(|case| case.table("leaves.tsv").is_some()), |case| {
        let (scorer, expected) = (case.scorer("")?, case.table("leaves.tsv").unwrap());
        let (mut workspace, mut leaves) = (scorer.workspace(), Vec::new());
        for (position, row) in case.rows(&scorer)?.iter().enumerate() {
            scorer.rerun(row, &mut workspace).leaves(0, &mut leaves);
            let expected = &expected.rows[position];
            if !leaves.iter().map(i32::to_string).eq(expected.iter().cloned()) {
                Err(format!("row {position}: {leaves:?}, but the trainer's are {expected:?}"))?;
            }
        }
        Ok(())
    });
}

#[test]
fn every_engine_gives_the_same_bits_by_row_and_by_batch() {
    let bits = |scores: &[f64]| scores.iter().map(|score| score.to_bits()).collect::<Vec<_>>();
    check_each(scored_cases(), |case| {
        let expected = scores(case, &case.scorer("engine=reference")?)?;
        for (engine, _) in EngineChoice::NAMES {
            let scorer = match case.scorer(&format!("engine={engine}")) {
                Err(scoredata_core::Error::Option(_)) if *engine == "symmetric" => continue,
                scorer => scorer?,
            };
            let (scorer, table) = (Arc::new(scorer), case.table("rows.tsv").unwrap());
            let by_batch = batch_scores(&scorer, &table)?;
            if [scores(case, &scorer)?, by_batch].iter().any(|it| bits(it) != bits(&expected)) {
                Err(format!("the engine {engine} differs from the reference"))?;
            }
        }
        Ok(())
    });
}

#[test]
fn what_is_not_scored_is_refused_by_name() {
    check_each(cases().into_iter().filter(Case::is_refused), |case| match case.scorer("") {
        Err(scoredata_core::Error::Unsupported(text)) if text.contains(case.fact("message")) => {
            Ok(())
        }
        Err(error) => Err(format!("refused in other words: {error}"))?,
        Ok(_) => Err("it was accepted")?,
    });
}

#[test]
fn a_row_on_which_the_trainer_raises_fails() {
    check_each(scored_cases().filter(|case| case.table("failing.tsv").is_some()), |case| {
        let (scorer, table) = (Arc::new(case.scorer("")?), case.table("failing.tsv").unwrap());
        for row in &table.rows {
            let alone = Table { header: table.header.clone(), rows: vec![row.clone()] };
            match batch_scores(&scorer, &alone) {
                Err(error) if names_cause(&scorer, &error.to_string()) => {}
                other => Err(format!("{row:?} gives {other:?}"))?,
            }
        }
        Ok(())
    });
}

/// Whether the message of a row's error names one of the model's inputs, and an option that helps.
fn names_cause(scorer: &Scorer, message: &str) -> bool {
    let mut names = scorer.model().schema().input_names();
    let remedies = ["null=", "unseen=", "invalid=", "match="];
    names.any(|name| message.contains(&quote(name)))
        && remedies.iter().any(|it| message.contains(it))
}

/// Most cases hold rows that only an option lets through. Without it, no row may change its score.
#[test]
fn by_default_a_row_gets_the_trainers_score_or_an_error_with_its_cause() {
    check_each(scored_cases().filter(|case| case.facts["by_default"] != true), |case| {
        let own = |key: &str| case.fact("options").contains(key);
        let defaults = ["unseen", "null"].into_iter().filter(|key| !own(key));
        let query: Vec<_> = defaults.map(|key| format!("{key}=auto")).collect();
        let (scorer, table) = (case.scorer(&query.join("&"))?, case.table("rows.tsv").unwrap());
        let expected = case.table("expected.tsv").unwrap();
        let columns = Columns::of_text(&table.header).bind(&scorer)?;
        // By default, padding is no part of a level. These answers took such text for unseen.
        let is_tidy =
            |(_, fields): &(usize, &Vec<String>)| !fields.iter().any(|it| it.ends_with(' '));
        for (at, fields) in table.rows.iter().enumerate().filter(is_tidy) {
            let values = columns.iter().map(|&column| Table::value(&fields[column]));

            let wanted = expected.number(at, "score").unwrap();
            match score_of(&scorer, values).map(|score| score.unwrap_or(f64::NAN)) {
                Ok(score) if is_close(score, wanted, case.tolerance()) => {}
                Err(error) if names_cause(&scorer, &error.to_string()) => {}
                other => Err(format!("row {at} gives {other:?}, but the trainer {wanted}"))?,
            }
        }
        Ok(())
    });
}
