//! What is particular to Spark's pipelines. `parity` holds every fixture to Spark's own answers.

use scoredata_core::internals::read_model;
use scoredata_core::{Batch, ColumnType, Data, Error, Extras, Options, Scorer, Value};
use scoredata_tests::archive::{self, Entry};
use scoredata_tests::{Table, exercise, fixture, score_of};

const FOREST: &str = "sparkml_forest_labels";
const LOGISTIC: &str = "sparkml_logistic_scaled";

fn files(name: &str) -> Vec<Entry> {
    archive::unpack(&fixture(name).model_file()).unwrap()
}

fn zipped(files: Vec<Entry>) -> Vec<u8> {
    archive::pack(files, false).unwrap()
}

/// Replaces text in every description of a stage that holds it.
fn edited(name: &str, old: &str, new: &str) -> Vec<u8> {
    let (before, mut after) = (files(name), files(name));
    for (_, content) in after.iter_mut().filter(|file| !file.0.ends_with(".parquet")) {
        *content = str::from_utf8(content).unwrap().replace(old, new).into_bytes();
    }
    assert!(before != after, "{name} holds no {old:?}");
    zipped(after)
}

#[track_caller]
fn assert_refused(file: &[u8], words: &str) {
    let message = read_model(file).expect_err("a refusal").to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// The score of a fixture's first row with one value replaced, under the default options.
pub fn score_with(name: &str, column: &str, value: Value<'_>) -> Result<Option<f64>, String> {
    let case = fixture(name);
    let scorer = Scorer::load(&case.model_file(), &Options::default(), None).unwrap();
    let table = case.table("rows.tsv").unwrap();
    let values = (scorer.model().schema().input_names())
        .map(|it| if it == column { value } else { Table::value(table.text(0, it).unwrap()) });
    score_of(&scorer, values).map_err(|error| error.to_string())
}

#[test]
fn a_value_for_which_spark_raises_is_an_error() {
    for (name, column, value) in [
        (FOREST, "age", Value::Null),
        (FOREST, "shop", Value::Null),
        (FOREST, "shop", Value::Int(9999)),
        (LOGISTIC, "ratio", Value::Null),
        ("sparkml_buckets", "balance", Value::Null),
        ("sparkml_formula", "plan", Value::Text(b"gold")),
        ("sparkml_vector_indexer", "shop", Value::Int(0)),
    ] {
        let message = score_with(name, column, value).expect_err(name);
        assert!(message.contains(&format!("'{column}'")), "{name}: {message}");
    }
}

#[test]
fn the_thresholds_of_two_classes_are_shown_as_one() {
    let name = "sparkml_gbt_one_hot";
    let file = edited(name, r#""maxIter":3,"#, r#""maxIter":3,"thresholds":[0.6,0.2],"#);
    let scorer = Scorer::load(&file, &Options::default(), None).unwrap();
    // Spark picks the second class where p / 0.2 is more than (1 - p) / 0.6.
    let shown = scoredata_core::info::Info::of(scorer.predictor()).threshold.threshold;
    assert!(shown.is_some_and(|it| (it - 0.25).abs() < 1e-15), "{shown:?}");
}

#[test]
fn a_row_that_spark_drops_scores_null() {
    assert!(score_with(FOREST, "city", Value::Text(b"Oslo")).unwrap().is_some());
    for value in [Value::Null, Value::Text(b"elsewhere")] {
        assert_eq!(score_with(FOREST, "city", value), Ok(None));
    }
}

#[test]
fn a_fraction_is_no_code_of_a_category() {
    let mut forest = files("sparkml_vector_indexer");
    forest.retain(|file| file.0.contains("RandomForestRegressor"));
    let scorer = Scorer::load(&zipped(forest), &Options::default(), None).unwrap();
    let score = |code: f64| score_of(&scorer, [code, 2e4, 0.5].map(Value::Double)).unwrap();
    let (codes, unknown) = ((0..40).map(f64::from), score(1000.0));
    assert!(codes.clone().any(|code| score(code) != unknown));
    assert!(codes.clone().all(|code| score(code + 0.5) == unknown));
}

#[test]
fn the_columns_are_those_of_the_vector_in_its_order() {
    let model = read_model(&fixture(FOREST).model_file()).unwrap();
    let names: Vec<_> = model.schema().input_names().collect();
    assert_eq!(names, ["age", "income", "balance", "ratio", "city", "shop"]);
}

#[test]
fn what_is_not_understood_is_named() {
    for (name, old, new, words) in [
        (
            LOGISTIC,
            "org.apache.spark.ml.feature.MinMax",
            "com.example.MinMax",
            "'com.example.MinMax",
        ),
        (LOGISTIC, "LogisticRegressionModel", "LinearSVCModel", "'LinearSVCModel'"),
        (LOGISTIC, "ml.PipelineModel", "ml.Pipeline", "not fitted"),
        (LOGISTIC, "\"sparkVersion\":\"3", "\"sparkVersion\":\"5", "Spark '5."),
        (LOGISTIC, "\"age\",", "", "a vector of 4 values from 3 columns"),
        (FOREST, "feature.IndexToString", "feature.Binarizer", "'Binarizer' after the model"),
        (FOREST, "\"skip\"", "\"guess\"", "handleInvalid"),
        ("sparkml_gamma_validated", "\"log\"", "\"cauchit\"", "link 'cauchit'"),
    ] {
        assert_refused(&edited(name, old, new), words);
    }
}

#[test]
fn an_archive_may_hold_one_model_in_a_folder() {
    let inside = |folder: &str, name| {
        Vec::from_iter(files(name).into_iter().map(|(path, it)| (format!("{folder}/{path}"), it)))
    };
    let (case, one) = (fixture(FOREST), inside("models/a", FOREST));
    assert_eq!(case.scores_from(&zipped(one.clone())), case.scores_from(&case.model_file()));
    let two = [one, inside("models/b", "sparkml4_forest_labels")].concat();
    assert_refused(&zipped(two), "several models");
}

#[test]
fn a_lost_file_is_noticed() {
    for lost in 0..files(FOREST).len() {
        let mut rest = files(FOREST);
        let (path, _) = rest.remove(lost);
        assert!(read_model(&zipped(rest)).is_err(), "{path} was not missed");
    }
}

/// A lone tree whose nodes are in a file with this footer.
fn with_footer(footer: &[u8]) -> Vec<u8> {
    let mut all = files("sparkml_tree_alone");
    let data = all.iter_mut().find(|file| file.0.ends_with(".parquet")).unwrap();
    data.1 = [b"PAR1", footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    zipped(all)
}

#[test]
fn a_hostile_footer_is_refused() {
    // The schema is a list of 2^14 groups, each optional, named `a`, and with one child.
    let deep_schema =
        [&b"\x29\xfc\x80\x80\x01"[..], &b"\x35\x02\x18\x01a\x15\x02\0".repeat(1 << 14), b"\0"];
    let endless_list = b"\x29\xfc\xff\xff\xff\xff\x07\0";
    assert_refused(&with_footer(endless_list), "ends early");
    for footer in [&deep_schema.concat()[..], &[0x1c; 100_000]] {
        assert_refused(&with_footer(footer), "Parquet file cannot be read");
    }
}

#[test]
fn no_changed_byte_of_a_parquet_file_crashes() {
    let all = files("sparkml_tree_alone");
    let data = all.iter().position(|file| file.0.ends_with(".parquet")).unwrap();
    let is_accepted = |position: usize| {
        let mut changed = all.clone();
        changed[data].1[position] ^= 0x81;
        exercise(&zipped(changed))
    };
    let outcomes: Vec<bool> = (0..all[data].1.len()).step_by(17).map(is_accepted).collect();
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

/// Whether a column of a type is taken.
fn check_type(name: &str, column: &str, kind: ColumnType) -> Result<(), String> {
    let scorer = Scorer::load(&fixture(name).model_file(), &Options::default(), None).unwrap();
    let input = scorer.model().schema().input_names().position(|it| it == column).unwrap();
    scorer.encoder().check_type(input, &kind).map_err(|it| it.to_string())
}

fn decimal(scale: i8) -> ColumnType {
    ColumnType::Decimal { precision: 38, scale }
}

#[test]
fn a_column_is_refused_where_its_type_decides_what_fills_a_gap() {
    let check = |kind| check_type("sparkml_edges_refused", "age", kind);
    assert_eq!([ColumnType::DOUBLE, decimal(18)].map(check), [Ok(()), Ok(())]);
    assert!(check(decimal(2)).unwrap_err().contains("Imputer fills a gap with"));
}

#[test]
fn any_type_is_taken_where_no_split_parts_its_fill_from_the_mean() {
    for kind in [decimal(2), decimal(0), ColumnType::Any] {
        assert_eq!(check_type("sparkml_gbt_one_hot", "income", kind), Ok(()));
    }
    assert!(check_type("sparkml_gbt_one_hot", "ratio", decimal(0)).is_err());
}

#[test]
fn a_typed_nan_is_apart_from_null_as_its_text_is() {
    let score = |value| score_with("sparkml_edges_refused", "balance", value);
    let spelled = score(Value::Field(b"NaN")).unwrap();
    assert_eq!(score(Value::Double(f64::NAN)), Ok(spelled));
    assert_eq!(score(Value::Float(f32::NAN)), Ok(spelled));
    assert!(score(Value::Null).unwrap_err().contains("'balance'"));

    let file = fixture("sparkml_edges_refused").model_file();
    let scorer = Scorer::load(&file, &Options::default(), None).unwrap();
    let column = |value| Data::Double(vec![value; 2].into()).into();
    let mut batch = Batch { rows: 2, arrays: vec![column(f64::NAN), column(0.5), column(40.0)] };
    batch.arrays[0].nulls = vec![0, 1].into();
    let fault = Extras::default().start(&scorer.into()).unwrap().run_all(&batch).err();
    assert_eq!(fault.map(|it| it.row), Some(1));
}

#[test]
fn null_that_a_bucketizer_passes_on_is_dropped_by_an_assembler() {
    let mut all = files("sparkml_edges_kept");
    let last = all.iter_mut().rfind(|file| file.0.contains("VectorAssembler")).unwrap();
    last.1 = str::from_utf8(&last.1).unwrap().replace("keep", "skip").into_bytes();
    let scorer = Scorer::load(&zipped(all), &Options::default(), None).unwrap();
    let is_dropped = |age| {
        let values = [age, Value::Double(0.5), Value::Double(2e4), Value::Double(1.0)];
        score_of(&scorer, values).map(|score| score.is_none())
    };
    assert_eq!([Value::Null, Value::Double(f64::NAN)].map(is_dropped), [Ok(true), Ok(false)]);
}

#[test]
fn a_sound_file_of_an_unknown_layout_is_not_called_damaged() {
    let mut renamed = files("sparkml43_forest_labels");
    for (_, content) in renamed.iter_mut().filter(|file| file.0.contains("treesMetadata")) {
        let names = (0..content.len()).filter(|&at| content[at..].starts_with(b"\x02_3"));
        names.collect::<Vec<_>>().into_iter().for_each(|at| content[at + 2] = b'4');
    }
    for (file, words) in [
        (zipped(renamed), "column '_3'"),
        (edited(FOREST, "\"skip\"", "\"guess\""), "of handleInvalid"),
        (edited(FOREST, "\"numClasses\"", "\"classes\""), "parameter numClasses"),
        (edited(FOREST, "\"uid\"", "\"id\""), "the layout of"),
    ] {
        let error = read_model(&file).unwrap_err();
        assert!(matches!(&error, Error::Unsupported(text) if text.contains(words)), "{error}");
    }
}
