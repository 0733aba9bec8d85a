//! What is not scored is refused by name, with the way out.

use memchr::memmem;
use scoredata_core::internals::read_model;
use scoredata_core::{ColumnType, Error, Options, Scorer};
use scoredata_core::{bind_by_name, bind_by_position};
use scoredata_tests::{archive, fixture};

#[track_caller]
fn assert_refused(file: &[u8], name: &str, way_out: &str) {
    match read_model(file).err() {
        Some(Error::Unsupported(text)) if text.contains(name) && text.contains(way_out) => {}
        other => panic!("{name}: {other:?}"),
    }
}

/// A fixture's model, with the last `old` replaced.
fn edited(name: &str, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Vec<u8> {
    let (file, old) = (fixture(name).model_file(), old.as_ref());
    let start = memmem::rfind(&file, old).expect("the text to replace");
    [&file[..start], new.as_ref(), &file[start + old.len()..]].concat()
}

#[test]
fn other_kinds_of_file() {
    let files: [(&[u8], &str, &str); 10] = [
        (b"\x80\x02cos\nsystem\nU\x04true\x85R.", "os.system", "fitted estimators"),
        (b"RDA3\nA\n3\n263427\n", "ascii = TRUE", "saveRDS"),
        (b"\x1c\xed\x083.46.0.7", "H2O binary model", "download_mojo"),
        (b"booster[0]:\n0:[age<50] yes=1,no=2,missing=1\n", "XGBoost text dump", "save_model"),
        (b"[\n  { \"nodeid\": 0, \"leaf\": 1 }\n]", "XGBoost JSON dump", "save_model"),
        (b"{\"name\": \"tree\", \"tree_info\": []}", "LightGBM's JSON dump", "model.txt"),
        (b"<?xml version=\"1.0\"?>\n<project/>", "this kind of file", "a model must be"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS", "git lfs pull"),
        (b"{\"plan\": [\"basic\"]}", "this kind of JSON", "a model must be"),
        (b"age,plan\n40,basic\n", "this kind of file", "a model must be"),
    ];
    files.into_iter().for_each(|(file, name, way_out)| assert_refused(file, name, way_out));
    let zipped = |path: &str| archive::pack([(path.to_owned(), vec![])], false).unwrap();
    assert_refused(&zipped("mojo/pipeline.pb"), "Driverless AI", "MOJO2");
    assert_refused(&zipped("mojo-pipeline/pipeline.mojo"), "Driverless AI", "MOJO2");
    assert_refused(&archive::pack([], false).unwrap(), "without a model", "a model must be");
}

#[test]
fn a_refusal_lists_every_step_in_the_way() {
    let message = read_model(&fixture("sk19_refuse_several").model_file()).unwrap_err().to_string();
    let places = ["'part0'", "Doubler", "'part1'", "halve", "'fill'", "KNNImputer", "SVC"]
        .map(|words| message.find(words).unwrap_or_else(|| panic!("{words}: {message}")));
    assert!(places.is_sorted(), "{message}");
    assert!(message.contains("Once the library steps among these are replaced"), "{message}");
}

#[test]
fn an_export_is_offered_only_for_the_users_own_code() {
    for (name, is_own) in [
        ("sk11_refuse_class", true),
        ("sk14_refuse_function", true),
        ("sk110_refuse_lambda", true),
        ("sk110_refuse_neighbours", false),
        ("sk110_refuse_new_attribute", false),
        ("sk14_refuse_svc", false),
    ] {
        let message = read_model(&fixture(name).model_file()).unwrap_err().to_string();
        assert_eq!(message.contains("scoredata.export("), is_own, "{message}");
    }
}

#[test]
fn newer_versions() {
    assert_refused(&edited("xgb_logistic", "[3,2,0]", "[4,1,0]"), "XGBoost 4.1", "upgrade");
    assert_refused(b"{\"learner\": 1, \"version\": [4, 0, 0]}", "XGBoost 4.0", "upgrade");
    assert_refused(&edited("lgb_binary", "version=v4", "version=v5"), "'v5'", "upgrade");
    let onnx = edited("onnx_ensemble", "ai.onnx.ml\x10\x05", "ai.onnx.ml\x10\x06");
    assert_refused(&onnx, "version 6", "target_opset");
}

#[test]
fn unknown_objectives() {
    for (name, old, new) in [
        ("xgb_logistic", "binary:logistic", "reg:novel"),
        ("lgb_poisson", "objective=poisson", "objective=novel"),
        ("cat_poisson", "\"type\":\"Poisson\"", "\"type\":\"novel\""),
    ] {
        let text = String::from_utf8(fixture(name).model_file()).unwrap();
        assert_refused(text.replace(old, new).as_bytes(), "novel'", "train with");
    }
}

#[test]
fn lost_level_names_are_never_guessed() {
    for name in ["xgb_damaged_names", "xgb17_categories"] {
        let error = Scorer::load(&fixture(name).model_file(), &Options::default(), None);
        assert!(error.unwrap_err().to_string().contains("levels=FILE.json"), "{name}");
    }
}

#[test]
fn no_message_quotes_more_than_a_short_token() {
    let secret = "secret ".repeat(100);
    let quoted = format!("\"{secret}\"");
    for file in [
        secret.clone().into_bytes(),
        format!("{{{quoted}: 1}}").into_bytes(),
        format!("{{\"learner\": {quoted}}}").into_bytes(),
        edited("xgb_logistic", "binary:logistic", &secret),
        edited("xgb_logistic", "[3,2,0]", &quoted),
        edited("lgb_binary", "version=v4", format!("version={secret}")),
        edited("lgb_binary", "pandas_categorical:", format!("pandas_categorical:{quoted}")),
        edited("cat_poisson", "\"split_index\":", format!("\"split_index\":{quoted},\"x\":")),
    ] {
        let message = read_model(&file).unwrap_err().to_string();
        assert!(message.matches("secret").count() <= 7, "{message}");
    }
}

#[test]
fn a_list_of_columns_holds_only_the_start_of_a_long_name() {
    let name = format!("feature_names={}", "secret".repeat(100));
    let file = edited("lgb_binary", "feature_names=", name);
    let scorer = Scorer::load(&file, &Options::default(), None).unwrap();
    let schema = scorer.model().schema();
    for error in [
        bind_by_position(schema, 0).unwrap_err(),
        bind_by_name(schema, &["other"]).unwrap_err(),
        scorer.encoder().check_type(1, &ColumnType::Other("binary".into())).unwrap_err(),
    ] {
        let message = error.to_string();
        assert!(message.contains(&format!(": {}..., ", "secret".repeat(8))), "{message}");
        assert!(!message.contains(&"secret".repeat(9)), "{message}");
    }
}
