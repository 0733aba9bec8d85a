//! Cases in which other scorers of H2O's models have gone wrong.

use scoredata_core::{Options, Scorer, Value};
use scoredata_tests::{Case, fixture};

use super::{Mojo, agrees_with_h2o, assert_scores_as, expected_scores, pojo, replaced, scores};

fn score(file: &[u8], query: &str, value: Value) -> scoredata_core::Result<Option<f64>> {
    scoredata_tests::score_of(&Scorer::load(file, &Options::parse(query)?, None)?, [value])
}

/// What H2O gives for the first row of a stump's fixture that holds `text`.
fn h2o_score(case: &Case, text: &str) -> Option<f64> {
    let row = case.table("rows.tsv").unwrap().rows.iter().position(|row| row[0] == text);
    Some(expected_scores(case)[row.expect(text)])
}

#[test]
fn null_takes_the_missing_branch_of_a_stump() {
    for name in ["number_mojo", "number_pojo", "level_mojo", "level_pojo"] {
        let case = fixture(&format!("h2o_gbm_stump_{name}"));
        assert_eq!(score(&case.model_file(), "", Value::Null), Ok(h2o_score(&case, "\\N")));
    }
}

#[test]
fn an_unseen_level_is_named_unless_it_is_to_be_missing() {
    for name in ["h2o_gbm_stump_level_mojo", "h2o_gbm_stump_level_pojo"] {
        let (case, unseen) = (fixture(name), Value::Text(b"never seen"));
        let message = score(&case.model_file(), "", unseen).unwrap_err().to_string();
        assert!(["plan", "never seen", "unseen=missing"].iter().all(|it| message.contains(it)));
        let accepted = score(&case.model_file(), "unseen=missing", unseen);
        assert_eq!(accepted, Ok(h2o_score(&case, "never seen")));
    }
}

/// The order of float32 additions shows in the last bits: the base score came last before
/// XGBoost 1.3, and has come first since.
#[test]
fn xgboost_adds_its_base_score_where_its_release_does() {
    for name in ["h2o_xgboost_3_22_1_6_gaussian_mojo", "h2o_xgboost_gaussian_mojo"] {
        let case = fixture(name);
        assert_eq!(scores(&case, case.model_file()), Ok(expected_scores(&case)), "{name}");
    }
}

#[test]
fn a_tree_may_go_on_in_another_class() {
    let name = "h2o_gbm_gaussian_pojo";
    let text = pojo(name);
    let start = text.find("double pred =").unwrap();
    let class = text[..start].rfind("class ").unwrap();
    let header = &text[class..start + "double pred =".len()];
    let inner = replaced(header, " {", "_1 {");
    let callee = inner.split(' ').nth(1).unwrap();
    let split = format!("{header} {callee}.score0(data); return pred; }} }}\n{inner}");
    assert_scores_as(name, replaced(&text, header, &split));
}

/// Such a model's manifest names no offset, while its details name the one that it was fitted with.
#[test]
fn an_offset_whose_effects_are_removed_is_not_added() {
    let case = fixture("h2o_glm_poisson_offset_mojo");
    let with_setting = |is_removed: bool| {
        let list = r#""parameters":["#;
        let setting =
            format!(r#"{list}{{"name":"remove_offset_effects","actual_value":{is_removed}}},"#);
        let mut mojo = Mojo::of(&case.name).replacing("model.ini", "offset_column = exposure", "");
        let details: serde_json::Value =
            serde_json::from_slice(mojo.file("modelDetails.json")).unwrap();
        mojo.with_file("modelDetails.json", replaced(&details.to_string(), list, &setting)).zipped()
    };
    assert_scores_as(&case.name, with_setting(false));

    let (rows, without) =
        (case.table("rows.tsv").unwrap(), scores(&case, with_setting(true)).unwrap());
    let factor = |row| rows.number(row, "exposure").unwrap().exp();
    let restored: Vec<_> =
        without.iter().enumerate().map(|(row, score)| score * factor(row)).collect();
    assert!(agrees_with_h2o(&case, &restored) && !agrees_with_h2o(&case, &without));
}
