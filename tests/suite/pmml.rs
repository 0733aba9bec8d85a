//! PMML: its output fields against evaluators, and the rows and files that have no answer.

use std::sync::Arc;

use scoredata_core::info::Info;
use scoredata_core::internals::Explainer;
use scoredata_core::{Options, Scorer, limits};
use scoredata_tests::synthetic::pmml::{self, computing, document, identity, model};
use scoredata_tests::{
    Table, cases, check_each, encode, exercise, fixture, fixtures, is_close, score_of,
};

use crate::hostile::{SMALL_STACK, on_stack};

const X: &str = r#"<FieldRef field="x"/>"#;
const N: &str = r#"<FieldRef field="n"/>"#;

fn load(file: impl AsRef<[u8]>, query: &str) -> Result<Scorer, String> {
    Scorer::load(file.as_ref(), &Options::parse(query).unwrap(), None).map_err(|it| it.to_string())
}

fn score(file: impl AsRef<[u8]>, query: &str, row: &[&str]) -> Result<Option<f64>, String> {
    let values = row.iter().map(|field| Table::value(field));
    score_of(&load(file, query)?, values).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, String>, words: &str) {
    let message = outcome.err().expect("an error");
    assert!(message.contains(words), "{message}");
}

fn apply(function: &str, arguments: &[&str]) -> String {
    format!(r#"<Apply function="{function}">{}</Apply>"#, arguments.concat())
}

fn constant(text: &str) -> String {
    format!("<Constant>{text}</Constant>")
}

fn text_of(name: &str) -> String {
    String::from_utf8(fixture(name).model_file()).unwrap()
}

#[test]
fn output_fields_are_the_evaluators() {
    let mut compared = 0;
    check_each(cases().into_iter().filter(|it| it.table("outputs.tsv").is_some()), |case| {
        let (expected, mut faults) = (case.table("outputs.tsv").unwrap(), Vec::new());
        for (column, name) in expected.header.iter().enumerate() {
            let escaped: String = name.bytes().map(|byte| format!("%{byte:02x}")).collect();
            let scorer = case.scorer(&format!("target={escaped}&invalid=null"))?;
            let (mut workspace, before) = (scorer.workspace(), compared);
            for (at, row) in case.rows(&scorer)?.iter().enumerate() {
                let mut scored = scorer.rerun(row, &mut workspace);
                let output = scored.output(0);
                let ours = match scorer.labels() {
                    _ if row.is_null() => Table::NULL.to_owned(),
                    [] => output.score(0).to_string(),
                    labels => labels[output.class(0)].clone(),
                };
                let theirs = &expected.rows[at][column];
                let numbers = ours.parse().ok().zip(theirs.parse().ok());
                let agree = numbers.map_or(ours == *theirs, |(a, b)| is_close(a, b, 1e-12));
                compared += usize::from(theirs != "?");
                if !agree && theirs != "?" {
                    faults.push(format!("row {at} of {name} is {ours}, not {theirs}"));
                    break;
                }
            }
            faults.extend((compared == before).then(|| format!("{name} has no expected value")));
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ").into()) }
    });
    println!("{compared} values agree");
}

#[test]
fn output_fields_are_listed_but_computed_only_on_request() {
    let info = Info::of(fixture("pmml_scorecard").scorer("").unwrap().predictor());
    assert_eq!(info.outputs, ["score"]);
    assert_eq!(info.optional_outputs, ["reason1", "reason2", "reason3"]);
}

#[test]
fn an_ensemble_of_trees_is_one_forest_on_the_raw_columns() {
    for (name, trees) in [("pmml_forest_gaps", 3), ("pmml_xgb", 3), ("pmml_lgb", 9)] {
        let scorer = fixture(name).scorer("").unwrap();
        let forests = scorer.model().graph().forests();
        assert_eq!(forests.iter().map(|it| it.trees().len()).collect::<Vec<_>>(), [trees]);
        assert!(forests[0].slot_count() <= scorer.input_count(), "{name}");
    }
}

/// sklearn2pmml gives each leaf the count 1, which would make other contributions than the trainer's.
#[test]
fn trees_are_explained_only_by_real_counts_of_rows() {
    let is_explained = |name| Info::of(fixture(name).scorer("").unwrap().predictor()).explainable;
    assert_eq!(["pmml_nyoka_forest", "pmml_forest"].map(is_explained), [true, false]);

    let nodes = r#"<Node recordCount="4"><True/>
        <Node score="8" recordCount="1"><SimplePredicate field="x" operator="lessThan" value="0"/></Node>
        <Node score="0" recordCount="3"><True/></Node></Node>"#;
    let scorer = Arc::new(load(document("", &model("TreeModel", "", &["x"], nodes)), "").unwrap());
    let row = encode(&scorer, [Table::value("-1")]).unwrap();
    let mut explainer = Explainer::new(scorer).unwrap();
    let explanation = explainer.explain(&row).unwrap();
    assert!(
        is_close(explanation.bias, 2.0, 1e-12)
            && is_close(explanation.contributions[0], 6.0, 1e-12)
    );
}

#[test]
fn a_model_that_misses_its_own_verification_rows_is_refused() {
    let text = text_of("pmml_network");
    let changed = text.replace(r#"bias=""#, r#"bias="1" old=""#);
    assert!(load(text, "").is_ok());
    assert_fails(load(changed, ""), "row 1 of the PMML file's ModelVerification");
}

#[test]
fn invalid_values_fail_unless_an_option_or_the_file_says_otherwise() {
    let bounded = r#"dataType="double"><Interval closure="closedOpen" leftMargin="1" rightMargin="2"/></DataField>"#;
    let file = document("", &identity(&["x"], "x")).replacen(r#"dataType="double"/>"#, bounded, 1);
    assert_eq!(score(&file, "", &["1"]), Ok(Some(1.0)));
    assert_eq!(score(&file, "", &[Table::NULL]), Ok(None));
    assert_fails(score(&file, "", &["2"]), "'x' lies outside 1 to 2");
    assert_eq!(score(&file, "invalid=null", &["2"]), Ok(None));
    let with =
        |more: &str| file.replace(r#"Field name="x"/>"#, &format!(r#"Field name="x" {more}/>"#));
    assert_eq!(score(with(r#"invalidValueTreatment="asIs""#), "", &["2"]), Ok(Some(2.0)));
    let filled = with(r#"invalidValueTreatment="asMissing" missingValueReplacement="7""#);
    assert_eq!(score(filled, "", &["2"]), Ok(Some(7.0)));
    let needed = with(r#"missingValueTreatment="returnInvalid""#);
    assert_fails(score(needed, "", &[Table::NULL]), "'x' is NULL");

    let whole = document("", &identity(&["n"], "n"));
    assert_fails(score(&whole, "", &["2.5"]), "'n' must be an integer");
    let listed =
        r#"dataType="integer"><Value value="1"/><Value value="9" property="missing"/></DataField>"#;
    let listed = whole.replace(r#"dataType="integer"/>"#, listed);
    assert_eq!(score(&listed, "", &["9"]), Ok(None));
    assert_fails(score(&listed, "", &["2"]), "unseen=");
    assert_eq!(score(&listed, "unseen=null&invalid=null", &["2"]), Ok(None));

    let is_pro = computing("", &["plan"], r#"<NormDiscrete field="plan" value="pro"/>"#);
    assert_fails(score(is_pro, "", &["gold"]), "'gold'");
}

#[test]
fn a_row_fails_where_an_expression_that_it_needs_is_invalid_or_in_doubt() {
    let (zero, log) = (constant("0"), apply("ln", &[X]));
    assert_fails(score(computing("", &["x"], &log), "", &["-1"]), "field 'z' without a valid");
    let guarded =
        computing("", &["x"], &apply("if", &[&apply("greaterThan", &[X, &zero]), &log, X]));
    assert_eq!(score(&guarded, "", &["-1"]), Ok(Some(-1.0)));
    assert_fails(score(&guarded, "", &[Table::NULL]), "field 'z' without a valid");
    let half = computing("", &["n"], &apply("/", &[N, &constant("2")]));
    assert_eq!(score(&half, "", &["6"]), Ok(Some(3.0)));
    assert_fails(score(&half, "", &["7"]), "field 'z' without a valid");
}

#[test]
fn a_segment_fails_only_its_own_rows() {
    let above = r#"<SimplePredicate field="x" operator="greaterThan" value="0"/>"#;
    let list = format!(
        r#"<Segmentation multipleModelMethod="selectFirst"><Segment>{above}{}</Segment><Segment><True/>{}</Segment></Segmentation>"#,
        identity(&["x"], "z"),
        identity(&["x"], "x")
    );
    let file = document(
        &pmml::derived("z", &apply("sqrt", &[X])),
        &model("MiningModel", "", &["x"], &list),
    );
    assert_eq!(["9", "-4"].map(|x| score(&file, "", &[x])), [Ok(Some(3.0)), Ok(Some(-4.0))]);
}

#[test]
fn sas_names_a_parameter_in_a_constant() {
    let start =
        apply("substring", &[r#"<FieldRef field="text"/>"#, &constant("1"), &constant("WIDTH")]);
    let function = format!(
        r#"<DefineFunction name="start"><ParameterField name="WIDTH"/><ParameterField name="text"/>{start}</DefineFunction>"#
    );
    let call = apply("start", &[&constant("3"), r#"<FieldRef field="note"/>"#]);
    let file = computing(&function, &["note"], &apply("stringLength", &[&call]));
    assert_eq!(score(&file, "", &["abcdef"]), Ok(Some(3.0)));
    assert_fails(load(file.replace(">WIDTH<", ">OTHER<"), ""), "'OTHER'");
}

#[test]
fn a_double_is_spelled_as_java_spells_it() {
    let is_same = apply("equal", &[&apply("concat", &[X]), r#"<FieldRef field="note"/>"#]);
    let file = computing("", &["x", "note"], &is_same);
    for (x, text) in [("2", "2.0"), ("0.001", "0.001"), ("1e7", "1.0E7"), ("-0.00025", "-2.5E-4")] {
        assert_eq!(score(&file, "", &[x, text]), Ok(Some(1.0)), "{text}");
    }
    assert_eq!(score(&file, "", &["2", "2"]), Ok(Some(0.0)));
}

#[test]
fn dates_are_counted_from_a_year_or_from_midnight() {
    let (day, year) = (r#"<FieldRef field="day"/>"#, constant("2020"));
    for (expression, expected) in [
        (apply("dateDaysSinceYear", &[day, &year]), 366.0 + 31.0),
        (apply("dateSecondsSinceYear", &[day, &year]), 397.0 * 86_400.0 + 3723.0),
        (apply("dateSecondsSinceMidnight", &[day]), 3723.0),
    ] {
        let file = computing("", &["day"], &expression);
        assert_eq!(score(file, "", &["2021-02-01 01:02:03"]), Ok(Some(expected)));
    }
}

/// A fifth of the training rows went left, where 1 of 4 was `b`; on the right 12 of 16 were.
#[test]
fn a_missing_value_may_go_down_both_branches() {
    let leaf = |operator: &str, [a, b]: [u32; 2], confidence: f64| {
        format!(
            r#"<Node recordCount="{}"><SimplePredicate field="x" operator="{operator}" value="0"/>
            <ScoreDistribution value="a" recordCount="{a}" probability="{}"/>
            <ScoreDistribution value="b" recordCount="{b}" probability="{confidence}"/></Node>"#,
            a + b,
            1.0 - confidence
        )
    };
    let leaves = leaf("lessThan", [3, 1], 0.5) + &leaf("greaterOrEqual", [4, 12], 0.75);
    for (strategy, expected) in
        [("weightedConfidence", 0.2 * 0.5 + 0.8 * 0.75), ("aggregateNodes", 13.0 / 20.0)]
    {
        let attributes =
            format!(r#"functionName="classification" missingValueStrategy="{strategy}""#);
        let file = document(
            "",
            &model("TreeModel", &attributes, &["x"], &format!("<Node><True/>{leaves}</Node>")),
        );
        assert!(is_close(score(&file, "", &[Table::NULL]).unwrap().unwrap(), expected, 1e-12));
        assert_eq!(score(&file, "", &["1"]), Ok(Some(0.75)));
    }
}

#[test]
fn a_gap_ends_a_forest_only_on_the_rows_own_way() {
    let below = |field: &str| {
        format!(r#"<SimplePredicate field="{field}" operator="lessThan" value="0"/>"#)
    };
    let nodes = format!(
        r#"<Node score="1"><True/><Node score="2">{}<Node score="3">{}</Node></Node></Node>"#,
        below("x"),
        below("n")
    );
    let attributes =
        r#"missingValueStrategy="nullPrediction" noTrueChildStrategy="returnLastPrediction""#;
    let file = document("", &model("TreeModel", attributes, &["x", "n"], &nodes));
    assert_eq!(["1", "-1"].map(|x| score(&file, "", &[x, Table::NULL])), [Ok(Some(1.0)), Ok(None)]);
}

/// Bytes that are changed at random seldom leave XML well formed, so this moves whole values and lines.
#[test]
fn no_well_formed_mutant_crashes() {
    let turns = std::env::var("SCOREDATA_MUTANTS").map_or(10, |it| it.parse().unwrap());
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for case in fixtures().into_iter().filter(|case| case.fact("format") == "pmml") {
        let text = text_of(&case.name);
        for turn in 0..turns {
            let mark = if turn % 3 == 0 { "\n" } else { "\"" };
            let mut pieces: Vec<&str> = text.split(mark).collect();
            let is_movable = |&at: &usize| match mark {
                "\n" => pieces[at].ends_with("/>"),
                _ => at % 2 == 1,
            };
            let places: Vec<usize> = (0..pieces.len()).filter(is_movable).collect();
            let [to, from] = [(); 2].map(|()| places[random.usize(..places.len())]);
            pieces[to] =
                [pieces[from], pieces[from], "", "NaN", "-INF", "-1", "1e300"][random.usize(..7)];
            let outcome = std::panic::catch_unwind(|| exercise(pieces.join(mark).as_bytes()));
            accepted +=
                usize::from(outcome.unwrap_or_else(|_| panic!("mutant {turn} of {}", case.name)));
        }
    }
    assert!(accepted > 0);
}

#[test]
fn the_declared_encoding_holds() {
    let file = computing("", &["note"], r#"<NormDiscrete field="note" value="Malm&#246; é"/>"#);
    let file = format!("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>{file}");
    let latin: Vec<u8> = file.chars().map(|letter| letter as u8).collect();
    assert_eq!(
        ["Malmö é", "Lund"].map(|it| score(&latin, "", &[it])),
        [Ok(Some(1.0)), Ok(Some(0.0))]
    );
}

#[test]
fn what_is_not_known_is_refused_by_name() {
    let plain = computing("", &["x"], &apply("abs", &[X]));
    for (old, new, words) in [
        (r#"version="4.4""#, r#"version="5.0""#, "version '5.0' of PMML"),
        ("RegressionModel", "TimeSeriesModel", "the element 'TimeSeriesModel'"),
        ("<RegressionTable>", "<Novelty/><RegressionTable>", "the element 'Novelty'"),
        ("<RegressionTable>", r#"<RegressionTable x-novel="1">"#, "the attribute 'x-novel'"),
        (
            "functionName",
            r#"normalizationMethod="novel" functionName"#,
            "normalizationMethod='novel'",
        ),
        ("functionName", r#"isScorable="false" functionName"#, "isScorable='false'"),
        (r#""abs""#, r#""java.lang.Runtime""#, "function='java.lang.Runtime'"),
        (X, r#"<TextIndex textField="x"/>"#, "the element 'TextIndex'"),
    ] {
        assert_fails(load(plain.replace(old, new), ""), words);
    }
}

/// The limits on models and on expressions are reached at once, in half of a JVM's stack.
#[test]
fn the_deepest_documents_need_no_deep_stack() {
    let (nesting, models) = (limits::NESTING.most - 2, limits::PMML_MODELS.most - 1);
    let files = [
        pmml::deep_expression(nesting),
        pmml::deep_fields(nesting / 2),
        pmml::deep_calls(nesting / 3 - 1, 1),
        pmml::deep_predicate(nesting),
    ];
    let inside = files.iter().map(|file| pmml::deep_models(models, file));
    for file in inside.chain([pmml::deep_tree(limits::DEPTH.most)]) {
        assert_eq!(on_stack(2 * SMALL_STACK, || load(&file, "").map(drop)), Ok(()));
    }
}
