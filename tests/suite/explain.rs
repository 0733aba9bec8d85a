//! Contributions against the trainers' own, and against the margins that they must add up to.

use std::error::Error;
use std::sync::Arc;

use scoredata_core::Scorer;
use scoredata_core::Task;
use scoredata_core::internals::{BIAS, Explainer};
use scoredata_tests::{Case, Table, cases, check_each, fixture};

const TOLERANCE: f64 = 1e-5;
/// The rows of a case whose contributions are added up.
const SUMMED_ROWS: usize = 8;
/// H2O's contributions to these miss its own margin. It leaves out dart's tree weights, and counts a
/// base score that an offset replaces.
const MISEXPLAINED: [&str; 2] = ["h2o_xgboost_dart_mojo", "h2o_xgboost_tweedie_offset_mojo"];
/// H2O explains the first class of this one, and the second of every other binary model.
const OF_FIRST_CLASS: &str = "h2o_gbm_multinomial_two_classes_mojo";

fn load(case: &Case, query: &str) -> scoredata_core::Result<(Arc<Scorer>, Explainer)> {
    let scorer = Arc::new(case.scorer(query)?);
    Ok((scorer.clone(), Explainer::new(scorer)?))
}

fn class_option(label: &str) -> String {
    label.bytes().fold("class=".to_owned(), |query, byte| format!("{query}%{byte:02x}"))
}

/// One block of a row of the trainer's table, by feature and with the bias last. H2O names an
/// encoded column by its feature, a point or a colon, and more.
fn folded(table: &Table, row: usize, block: &str, names: &[&str]) -> Result<Vec<f64>, String> {
    let mut values = vec![0.0; names.len()];
    for (column, text) in table.header.iter().zip(&table.rows[row]) {
        let Some(column) = column.strip_prefix(block) else { continue };
        let owns = |name: &str| {
            column
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':']))
        };
        let owner =
            (0..names.len()).filter(|&at| owns(names[at])).max_by_key(|&at| names[at].len());
        values[owner.ok_or(format!("no feature owns {column}"))?] += text.parse::<f64>().unwrap();
    }
    Ok(values)
}

fn compare(case: &Case, query: &str, block: &str) -> Result<(), Box<dyn Error>> {
    let table = case.table("contributions.tsv").expect("contributions");
    let (scorer, mut explainer) = load(case, query)?;
    let features = scorer.model().schema().features.iter();
    let names: Vec<&str> = features.map(|feature| feature.name.as_str()).chain([BIAS]).collect();
    for (position, row) in case.rows(&scorer)?.iter().enumerate().take(table.rows.len()) {
        let theirs = folded(&table, position, block, &names)?;
        let ours = explainer.explain(row).ok_or("the row is NULL")?;
        let bound = TOLERANCE * theirs.iter().map(|value| value.abs()).sum::<f64>().max(1.0);
        let ours = ours.contributions.iter().chain([&ours.bias]);
        for ((ours, theirs), name) in ours.zip(theirs).zip(&names) {
            if !(0.0..=bound).contains(&(ours - theirs).abs()) {
                return Err(format!("row {position}, {block}{name}: {ours}, not {theirs}").into());
            }
        }
    }
    Ok(())
}

#[test]
fn contributions_are_the_trainers() {
    let has_answers = |case: &Case| {
        case.folder.join("contributions.tsv").exists() && !MISEXPLAINED.contains(&&*case.name)
    };
    check_each(cases().into_iter().filter(has_answers), |case| {
        let scorer = case.scorer("")?;
        let output = scorer.model().output();
        if case.name == OF_FIRST_CLASS {
            return compare(case, &class_option(&output.labels[0]), "");
        }
        if output.task != Task::Multiclass {
            return compare(case, "", "");
        }
        output.labels.iter().enumerate().try_for_each(|(class, label)| {
            compare(case, &class_option(label), &format!("class{class}:"))
        })
    });
}

/// This also covers what the trainers do not explain, such as H2O's multinomial models.
#[test]
fn contributions_add_up_to_the_margin_of_each_class() {
    let is_explained = |case: &Case| !case.is_refused() && load(case, "").is_ok();
    check_each(cases().into_iter().filter(is_explained), |case| {
        let labels = case.scorer("")?.model().output().labels.clone();
        let classes = labels.iter().map(|label| class_option(label));
        for class in classes.chain(labels.is_empty().then(String::new)) {
            let (scorer, mut explainer) = load(case, &format!("output=margin&{class}"))?;
            for row in case.rows(&scorer)?.iter().take(SUMMED_ROWS) {
                let Some(margin) =
                    scoredata_tests::scores_of(&scorer, std::slice::from_ref(row))[0]
                else {
                    assert_eq!(explainer.explain(row), None);
                    continue;
                };
                let ours = explainer.explain(row).ok_or("the row is NULL")?;
                let sign = if labels.len() == 2 && ours.class == Some(0) { -1.0 } else { 1.0 };
                let offset = scorer.model().schema().offset_position();
                let offset = offset.map(|at| sign * row.values()[at]);
                let terms = ours.contributions.iter().chain([&ours.bias]).chain(&offset);
                let (sum, size) =
                    terms.fold((0.0, 0.0), |(sum, size), it| (sum + it, size + it.abs()));
                let bound = if margin.is_finite() { TOLERANCE * size.max(1.0) } else { 0.0 };
                if sum != margin && !(0.0..=bound).contains(&(sum - margin).abs()) {
                    return Err(format!("{class}: the sum is {sum}, the margin {margin}").into());
                }
            }
        }
        Ok(())
    });
}

#[test]
fn the_predicted_class_is_explained_and_top_keeps_the_largest() {
    let case = fixture("lgb_multiclass");
    let (scorer, mut explainer) = load(&case, "top=2").unwrap();
    let [expected, table] = ["expected.tsv", "contributions.tsv"].map(|it| case.table(it).unwrap());
    let names: Vec<&str> = scorer.model().schema().input_names().chain([BIAS]).collect();
    for (position, row) in case.rows(&scorer).unwrap().iter().enumerate().take(table.rows.len()) {
        let class = expected.number(position, "score").unwrap() as usize;
        let theirs = folded(&table, position, &format!("class{class}:"), &names).unwrap();
        let mut ranked: Vec<usize> = (0..names.len() - 1).collect();
        ranked.sort_by(|&a, &b| theirs[b].abs().total_cmp(&theirs[a].abs()));
        let ours = explainer.explain(row).unwrap();
        assert_eq!((ours.class, ours.ranked), (Some(class), &ranked[..2]), "row {position}");
    }
}

#[test]
fn a_model_that_cannot_be_explained_is_refused_with_the_reason() {
    check_each(cases().into_iter().filter(|case| !case.is_refused()), |case| {
        let reason = match case.fact("model_file") {
            "model.java" => "a POJO stores none",
            "model.onnx" if case.name.starts_with("onnxpipe") => return Ok(()),
            "model.onnx" => "an ONNX file stores none",
            _ if case.name.starts_with("lgb_linear") => "leaves are linear",
            _ if case.name.contains("glm") => "add baseline=FILE",
            _ if ["leader", "deeplearning"].iter().any(|it| case.name.contains(it)) => {
                "as in a neural network"
            }
            _ if case.name.contains("ensemble_under_gbm") => "stacked ensemble",
            _ if case.name.starts_with("h2o_ensemble") => {
                return load(case, "").map(drop).map_err(Into::into);
            }
            _ => return Ok(()),
        };
        match load(case, "") {
            Err(error) if error.to_string().contains(reason) => Ok(()),
            other => Err(format!("expected {reason:?}, but got {:?}", other.err()).into()),
        }
    });
}
