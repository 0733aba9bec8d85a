//! What is particular to R's models. The parity tests hold their scores to R's.

use std::io::Read;
use std::panic::catch_unwind;
use std::sync::Arc;

use fastrand::Rng;
use flate2::read::GzDecoder;
use memchr::memmem;
use scoredata_core::internals::{Explainer, read_model};
use scoredata_core::{Options, Scorer, Value, limits};
use scoredata_tests::{Case, Table, check_each, exercise, fixture, fixtures, hostile_r, score_of};

const MUTANTS: usize = 60;

fn cases() -> impl Iterator<Item = Case> {
    fixtures().into_iter().filter(|case| case.fact("trainer") == "r")
}

fn unpacked(case: &Case) -> Vec<u8> {
    let (file, mut content) = (case.model_file(), Vec::new());
    if GzDecoder::new(&file[..]).read_to_end(&mut content).is_ok() { content } else { file }
}

/// A fixture's model, in which each text or name `old` has become `new`.
fn edited(name: &str, old: &str, new: &str) -> Vec<u8> {
    let stored = |text: &str| [&(text.len() as u32).to_be_bytes(), text.as_bytes()].concat();
    let (mut file, [old, new]) = (unpacked(&fixture(name)), [old, new].map(stored));
    let places: Vec<_> = memmem::rfind_iter(&file, &old).collect();
    assert!(!places.is_empty(), "{name} lacks the text");
    places.into_iter().for_each(|at| drop(file.splice(at..at + old.len(), new.clone())));
    file
}

fn load(file: &[u8], query: &str) -> Result<Scorer, String> {
    Scorer::load(file, &Options::parse(query).unwrap(), None).map_err(|error| error.to_string())
}

#[test]
fn a_row_for_which_r_gives_na_is_null() {
    check_each(cases().filter(|case| case.table("null.tsv").is_some()), |case| {
        let (scorer, table) = (case.scorer("")?, case.table("null.tsv").unwrap());
        let columns = scoredata_core::bind_by_name(scorer.model().schema(), &table.header)?;
        for row in &table.rows {
            let score = score_of(&scorer, columns.iter().map(|&it| Table::value(&row[it])))?;
            score.map_or(Ok(()), |score| Err(format!("{row:?} gives {score}")))?;
        }
        Ok(())
    });
}

#[test]
fn the_features_are_the_raw_columns_in_the_order_of_training() {
    for (name, features) in [
        ("r_lm_formula", "age income visits balance plan member region size tier"),
        ("r_glm_offset", "plan visits age"),
        ("r_workflow_recipe", "age income visits balance plan region size member tier"),
    ] {
        let scorer = fixture(name).scorer("").unwrap();
        assert_eq!(scorer.model().schema().input_names().collect::<Vec<_>>().join(" "), features);
    }
}

#[test]
fn what_is_not_known_is_refused_by_name() {
    for (name, old, new, words) in [
        ("r_lm_formula", "sqrt", "system", "the function system()"),
        ("r_lm_formula", "sqrt", "$", "with $ or ["),
        ("r_lm_formula", "sqrt", "as.numeric", "may have been a factor"),
        ("r_lm_formula", "predvars", "forgotten", "poly()"),
        ("r_lm_formula", "contr.sum", "contr.own", "the contrast 'contr.own'"),
        ("r_lm_formula", "contr.sum", "contr.SAS", "the coefficient 'plan1'"),
        ("r_lm_formula", "xlevels", "forgotten", "'plan' without its levels"),
        ("r_lm_formula", "lm", "gam", "the class 'gam'"),
        ("r_ranger_gaps", "Probability estimation", "Survival", "tree type 'Survival'"),
        ("r_gbm_held_out", "bernoulli", "tweedie", "distribution 'tweedie'"),
        ("r_caret_gbm", "range", "spatialSign", "the method 'spatialSign'"),
        ("r_caret_glmnet", "method", "forgotten", "caret's method ''"),
        ("r_parsnip_xgb", "get_event_level", "forgotten", "XGBoost's event"),
        ("r_workflow_recipe", "step_sqrt", "step_lag", "step 'step_lag'"),
        ("r_workflow_recipe", "skip", "forgotten", "'spend', which is no predictor"),
        ("r_workflow_formula", "ranger", "aorsf", "engine 'aorsf'"),
    ] {
        let refusal = load(&edited(name, old, new), "").err().unwrap_or_default();
        assert!(refusal.contains(words) && refusal.contains("not supported"), "{new}: {refusal}");
    }
}

#[test]
fn a_model_beside_its_preparation_needs_the_option_steps() {
    let file = fixture("r_steps_apart").model_file();
    let refusal = load(&file, "").err().unwrap();
    assert!(refusal.contains("'fit', 'scaler'") && refusal.contains("option steps"), "{refusal}");
    assert!(load(&file, "steps=scaler,model").err().unwrap().contains("no object 'model'"));
    assert!(load(&file, "steps=fit,scaler").err().unwrap().contains("no preProcess or recipe"));
    assert!(load(&file, "steps=fit").is_ok());
}

#[test]
fn the_levels_of_a_partition_can_be_given_where_the_file_lacks_them() {
    let mut case = fixture("r_ranger_partition");
    let expected = case.scores_from(&case.model_file()).unwrap();
    let file = edited(&case.name, "covariate.levels", "forgotten");
    assert!(load(&file, "").err().unwrap().contains("no usable level names for 'plan', 'region'"));
    case.facts["category_names_in_model"] = "absent".into();
    case.facts["categories"] = serde_json::json!({
        "plan": ["basic", "pro plus", "2 years", "trial"],
        "region": ["east", "isles", "north", "south-west", "west", "Zürich"],
    });
    assert_eq!(case.scores_from(&file), Ok(expected));
}

/// The levels of `tier` were 0, 5 and 100000.
#[test]
fn a_level_is_not_taken_for_a_number_where_ranger_saved_no_levels() {
    let refusal = load(&fixture("r_ranger014_codes").model_file(), "").err().unwrap_or_default();
    assert!(refusal.contains("no usable level names for 'tier'"), "{refusal}");
}

#[test]
fn a_split_of_rpart_counts_towards_its_own_column_and_not_its_surrogates() {
    let case = fixture("r_rpart_surrogates");
    let credits = read_model(&case.model_file()).unwrap().graph().credits().unwrap();
    assert!(credits[0].iter().all(|inputs| inputs.len() <= 1), "{credits:?}");
    assert!(Explainer::new(Arc::new(case.scorer("").unwrap())).is_ok());
}

#[test]
fn the_deepest_expression_needs_no_deep_stack() {
    let load = |depth| {
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        thread.spawn(move || load(&hostile_r::nested_formula(depth), "")).unwrap().join().unwrap()
    };
    let scorer = load(limits::R_NESTING.most).unwrap();
    assert_eq!(score_of(&scorer, [Value::Int(-3)]), Ok(Some(6.0)));
    assert!(load(limits::R_NESTING.most + 1).is_err());
}

#[test]
fn a_file_cut_short_is_refused() {
    check_each(["r_rpart_surrogates", "r_xgb_stopped", "r_caret_gbm"].map(fixture), |case| {
        let file = unpacked(case);
        let mut ends = (0..file.len()).step_by(file.len() / 100).chain([file.len() - 1]);
        ends.find(|&end| read_model(&file[..end]).is_ok())
            .map_or(Ok(()), |end| Err(format!("its first {end} bytes are accepted").into()))
    });
}

/// Compression would stop most changes, and most others would only break the format. These keep the
/// file's length, and change a number of four or eight bytes.
#[test]
fn no_mutant_of_an_unpacked_fixture_crashes() {
    let numbers = [0.0, 1.0, 2.0, -1.0, 7.0, 65_536.0, 2e9, f64::NAN, f64::INFINITY];
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0; 2]);
    for case in cases() {
        let whole = unpacked(&case);
        // Each vector of integers or doubles begins with its type and its length.
        let starts = |of: u8| memmem::find_iter(&whole, &[0, 0, 0, of, 0, 0]).collect::<Vec<_>>();
        let vectors = [starts(13), starts(14)];
        for turn in (0..MUTANTS).filter(|_| vectors.iter().all(|it| !it.is_empty())) {
            let (mut file, number) = (whole.clone(), *random.choice(&numbers).unwrap());
            let bytes =
                [&(number as i32).to_be_bytes()[..], &number.to_be_bytes()][turn % 2].to_vec();
            let start = *random.choice(&vectors[turn % 2]).unwrap();
            let length = usize::from(u16::from_be_bytes([whole[start + 6], whole[start + 7]]));
            let at = start + 8 + bytes.len() * random.usize(..length.max(1));
            file.iter_mut().skip(at).zip(bytes).for_each(|(old, new)| *old = new);
            let outcome = catch_unwind(|| exercise(&file));
            outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("{turn} of {}", case.name)))] +=
                1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
