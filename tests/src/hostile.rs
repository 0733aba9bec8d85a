//! Files that are made to exhaust time, memory or the stack, each with the words of its refusal.

use std::iter::repeat_n;

use scoredata_core::limits::{self, Limit};

use crate::synthetic::{
    Message, Tree, Writer, catboost, deep, forest, lightgbm, mojo, mojo_entries, onnx, pmml, pojo,
    xgboost_json, xgboost_ubjson,
};
use crate::{archive, fixture};

const HUGE: usize = 2_000_000_000;
const DEEP: usize = 200_000;
const GBM: &str = "h2o_gbm_gaussian_mojo";
const ENSEMBLE: &str = "h2o_ensemble_poisson_mojo";

/// What a file is, words that its refusal must hold, and how to make it.
pub type Hostile = (&'static str, &'static str, fn() -> Vec<u8>);

/// Files that are quick to make.
#[rustfmt::skip]
pub const SMALL: &[Hostile] = &[
    ("XGBoost: a cycle", "cycle", || cycle(xgboost_json)),
    ("UBJSON: a cycle", "cycle", || cycle(xgboost_ubjson)),
    ("LightGBM: a cycle", "cycle", || cycle(lightgbm)),
    ("ONNX: a cycle", "cycle", || cycle(onnx)),
    ("MOJO: a cycle in XGBoost's trees", "cycle", cycle_in_mojo),
    ("POJO: a class that calls itself", "used twice",
        || edit(pojo, "pred = ", "pred = M_Tree_0_class_0.score0(data); return pred; } } class A { {")),
    ("XGBoost: shared nodes", "shared", || lattice(xgboost_json)),
    ("LightGBM: shared nodes", "shared", || lattice(lightgbm)),
    ("ONNX: shared nodes", "shared", || lattice(onnx)),
    ("XGBoost: depth", "levels of depth", || too_deep(xgboost_json)),
    ("LightGBM: depth", "levels of depth", || too_deep(lightgbm)),
    ("ONNX: depth", "levels of depth", || too_deep(onnx)),
    ("MOJO: depth", "levels of depth", || too_deep(mojo)),
    ("POJO: depth", "levels of depth", || too_deep(pojo)),
    ("CatBoost: depth", "symmetric tree", || edit(catboost, "\"splits\": [", &splits(64))),
    ("JSON: nesting", "nesting", || ["{\"learner\":", &"[".repeat(DEEP)].concat().into()),
    ("UBJSON: nesting", "nesting", || ["{U\x01x", &"[".repeat(DEEP)].concat().into()),
    ("LightGBM: nesting", "nesting", || edit(lightgbm, "null", &"[".repeat(DEEP))),
    ("POJO: nesting", "line ", || edit(pojo, "(data[", &"(".repeat(DEEP))),
    ("POJO: open braces", "ends early", || [stump(pojo), "class A".into(), vec![b'{'; DEEP]].concat()),
    ("XGBoost: declared features", "features", || declare(xgboost_json, "num_feature\":\"")),
    ("XGBoost: declared classes", "classes", || declare(xgboost_json, "num_class\":\"")),
    ("XGBoost: declared trees", "trees", || declare(xgboost_json, "num_trees\":\"")),
    ("XGBoost: declared leaf width", "classes", || declare(xgboost_json, "leaf_vector\":\"")),
    ("XGBoost: a level's code", "levels in one feature", || category_splits(1, HUGE)),
    ("UBJSON: declared length", "cut short", || b"{U\x01x[$d#L\x0f\0\0\0\0\0\0\0".into()),
    ("LightGBM: declared features", "features", || declare(lightgbm, "max_feature_idx=")),
    ("LightGBM: declared classes", "classes", || declare(lightgbm, "per_iteration=")),
    ("LightGBM: declared leaves", "nodes", || declare(lightgbm, "num_leaves=")),
    ("CatBoost: declared classes", "classes", || declare(catboost, "classes_count\": ")),
    ("ONNX: declared features", "features", || Message::regressor([], HUGE).0),
    ("MOJO: declared features", "features", || declare_in_mojo(GBM, "n_columns = ")),
    ("MOJO: declared classes", "classes", || declare_in_mojo(GBM, "n_classes = ")),
    ("MOJO: declared trees", "trees", || declare_in_mojo(GBM, "n_trees = ")),
    ("MOJO: declared inputs", "n_features", || declare_in_mojo(GBM, "n_features = ")),
    ("MOJO: declared levels", "does not hold", || declare_in_mojo(GBM, "\n1: ")),
    ("MOJO: declared original columns", "does not hold",
        || declare_in_mojo("h2o_gbm_binary_mojo", "_n_orig_names = ")),
    ("MOJO: declared folders", "submodel_key", || declare_in_mojo(ENSEMBLE, "submodel_count = ")),
    ("MOJO: declared members", "classes", || declare_in_mojo(ENSEMBLE, "base_models_num = ")),
    ("MOJO: declared bits", "ends early",
        || edit_mojo(GBM, "t00_000.bin", |_| vec![12, 1, 0, 2, 0, 0, 0xff, 0xff, 0xff, 0xff])),
    ("MOJO: declared files", "files in the archive", declared_files),
    ("MOJO: level names", "level names",
        || edit_mojo(GBM, "d000.txt", |_| vec![b'\n'; past(limits::LEVEL_NAMES)])),
    ("MOJO: declared unpacked size", "unpacked", || restate_size(stump(mojo), HUGE as u32)),
    ("POJO: declared names", "does not agree", || declare(pojo, "VALUES = new String[")),
    ("PMML: entities of entities", "DOCTYPE",
        || with_doctype(r#"[<!ENTITY a "aa"><!ENTITY b "&a;&a;"><!ENTITY c "&b;&b;">]"#)),
    ("PMML: an outside entity", "DOCTYPE", || with_doctype(r#"[<!ENTITY c SYSTEM "other.xml">]"#)),
    ("PMML: an outside DTD", "DOCTYPE", || with_doctype(r#"SYSTEM "other.dtd""#)),
    ("PMML: an unknown entity", "not well formed", || edit_pmml("<Header/>", "<Header>&c;</Header>")),
    ("PMML: an outside table", "TableLocator", || pmml::computing("", &["x"],
        r#"<MapValues><FieldColumnPair field="x"/><TableLocator/></MapValues>"#).into()),
    ("PMML: open elements", "levels of depth", || edit_pmml("<Header/>", &"<a>".repeat(DEEP))),
    ("PMML: open extensions", "levels of depth", || edit_pmml("<Header/>", &"<Extension>".repeat(DEEP))),
    ("PMML: attributes", "attributes of one element",
        || edit_pmml("<Header", &(0..1000).fold("<Header".into(), |tag: String, at| tag + &format!(" a{at}=''")))),
    ("PMML: nested expressions", "nesting", || pmml::deep_expression(5000).into()),
    ("PMML: nested predicates", "nesting", || pmml::deep_predicate(5000).into()),
    ("PMML: nested fields", "nesting", || pmml::deep_fields(5000).into()),
    ("PMML: nested models", "models inside", || pmml::deep_models(200, &pmml::deep_fields(1)).into()),
    ("PMML: a field of itself", "derived from itself", || edit_pmml(r#"Ref field="x""#, r#"Ref field="f1""#)),
    ("PMML: a function that calls itself", "nesting",
        || pmml::deep_calls(2, 1).replace(r#"function="f1""#, r#"function="f2""#).into()),
    ("PMML: calls that double", "repeated readings", || pmml::deep_calls(30, 2).into()),
    ("PMML: a declared index", "stored point", || {
        let text = String::from_utf8(fixture("pmml_clusters").model_file()).expect("UTF-8");
        let sparse = "<REAL-SparseArray n='2000000000'><Indices>2000000000</Indices><REAL-Entries>1</REAL-Entries></REAL-SparseArray>";
        text.replace("<Array", &format!("{sparse}<Array")).into()
    }),
];

/// Files that really hold more than a limit allows.
#[rustfmt::skip]
pub const LARGE: &[Hostile] = &[
    
    ("MOJO: a zip bomb", "unpacked", || bomb(past(limits::PACKED_BYTES))),
    ("MOJO: a zip bomb with a false size", "larger than its declared", || restate_size(bomb(1 << 30), 1000)),
    ("MOJO: a line", "text in a MOJO", || bomb(past(limits::MOJO_TEXT_BYTES))),
    ("MOJO: files", "files in the archive", many_files),
    ("MOJO: dense trees", "version 1.00", many_mojo_nodes),
    ("JSON: a string", "string", || edit(xgboost_json, "gbtree", &many("x", limits::STRING_BYTES))),
    ("XGBoost: nodes", "nodes", || extend(xgboost_json, "left_children\":[", "0,", limits::NODES)),
    ("XGBoost: trees", "trees", || extend(xgboost_json, "tree_info\":[", "0,", limits::TREES)),
    ("XGBoost: category splits", "category splits", || category_splits(200, (1 << 24) - 2)),
    ("LightGBM: a line", "line", || extend(lightgbm, "threshold=", "0", limits::LINE_BYTES)),
    ("LightGBM: trees", "trees", || extend(lightgbm, "num_cat=0", "\nTree=", limits::TREES)),
    ("LightGBM: level names", "level names",
        || edit(lightgbm, "null", &format!("[[{}0]]", many("0,", limits::LEVEL_NAMES)))),
    ("CatBoost: borders", "borders", || extend(catboost, "borders\": [", "0,", limits::BORDERS)),
    ("CatBoost: features", "features",
        || extend(catboost, "features\": [", "{\"flat_feature_index\":0},", limits::FEATURES)),
    ("ONNX: nodes", "nodes", || {
        let features = Message::attribute("nodes_featureids").bytes(8, many("\0", limits::NODES));
        Message::regressor([features], 1).0
    }),
];

fn edit_pmml(old: &str, new: &str) -> Vec<u8> {
    pmml::deep_fields(1).replacen(old, new, 1).into()
}

fn with_doctype(declarations: &str) -> Vec<u8> {
    let document = edit_pmml("<Header/>", "<Header>&c;</Header>");
    [format!("<!DOCTYPE PMML {declarations}>").into(), document].concat()
}

fn past(limit: Limit) -> usize {
    limit.most + 1
}

fn many(item: &str, limit: Limit) -> String {
    item.repeat(past(limit))
}

fn stump(write: Writer) -> Vec<u8> {
    write(&forest(1, 1))
}

fn cycle(write: Writer) -> Vec<u8> {
    write(&[Tree::new(vec![[1, 2], [0, 3]], 0)])
}

/// Sixty splits that unfold to 2^60 leaves.
fn lattice(write: Writer) -> Vec<u8> {
    write(&[Tree::new((1..=60).map(|next| [next; 2]).collect(), 0)])
}

fn too_deep(write: Writer) -> Vec<u8> {
    deep(write, past(limits::DEPTH))
}

fn replace(file: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
    let text = String::from_utf8(file).expect("a text format");
    assert!(text.contains(old), "the file lacks {old}");
    text.replacen(old, new, 1).into_bytes()
}

fn edit(write: Writer, old: &str, new: &str) -> Vec<u8> {
    replace(stump(write), old, new)
}

/// Puts more items after `start` than the limit allows.
fn extend(write: Writer, start: &str, item: &str, limit: Limit) -> Vec<u8> {
    edit(write, start, &[start, &many(item, limit)].concat())
}

/// Puts digits before the count that follows `key`.
fn inflate(file: Vec<u8>, key: &str) -> Vec<u8> {
    replace(file, key, &format!("{key}{}", HUGE / 100))
}

fn declare(write: Writer, key: &str) -> Vec<u8> {
    inflate(stump(write), key)
}

/// A fixture's MOJO, with a change to the topmost file whose path ends in `end`.
fn edit_mojo(name: &str, end: &str, change: impl FnOnce(Vec<u8>) -> Vec<u8>) -> Vec<u8> {
    let mut entries = archive::unpack(&fixture(name).model_file()).expect("an archive");
    entries.sort_by_key(|(path, _)| path.len());
    let (_, file) = entries.iter_mut().find(|(path, _)| path.ends_with(end)).expect(end);
    *file = change(std::mem::take(file));
    archive::pack(entries, false).expect("distinct paths")
}

fn declare_in_mojo(name: &str, key: &str) -> Vec<u8> {
    edit_mojo(name, "model.ini", |manifest| inflate(manifest, key))
}

/// The first root becomes its own left child.
fn cycle_in_mojo() -> Vec<u8> {
    edit_mojo("h2o_xgboost_gaussian_mojo", "boosterBytes", |mut booster| {
        let root = [-1, 1, 2].map(i32::to_le_bytes);
        let start = booster.windows(12).position(|bytes| bytes == root.as_flattened());
        booster[start.expect("a root") + 4] = 0;
        booster
    })
}

/// A MOJO, followed by a Zip64 record of its directory.
fn declared_files() -> Vec<u8> {
    let [size, files] = [44, HUGE as u64].map(u64::to_le_bytes);
    [&stump(mojo)[..], b"PK\x06\x06", &size, &[0; 12], &files, &files].concat()
}

fn splits(count: usize) -> String {
    format!("\"splits\": [{}", "{\"split_index\": 0},".repeat(count))
}

/// Stumps that each send the levels 0 and `highest` to one side.
fn category_splits(trees: usize, highest: usize) -> Vec<u8> {
    let lists = format!(
        r#""categories":[0,{highest}],"categories_nodes":[0],"categories_sizes":[2],"split_type":[1"#
    );
    let text = String::from_utf8(xgboost_json(&forest(trees, 1))).expect("JSON");
    text.replace(r#""split_type":[0"#, &lists).into_bytes()
}

fn bomb(size: usize) -> Vec<u8> {
    archive::pack([("model.ini".to_owned(), vec![b'x'; size])], true).expect("one path")
}

/// Changes the unpacked size that an archive's directory states for its first file.
fn restate_size(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let end_record = archive.len() - 22;
    let offset = archive[end_record + 16..].first_chunk().expect("the directory's offset");
    let directory = u32::from_le_bytes(*offset) as usize;
    archive[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
    archive
}

fn many_files() -> Vec<u8> {
    let entries = (0..past(limits::ARCHIVE_FILES)).map(|name| (name.to_string(), Vec::new()));
    archive::pack(entries, false).expect("distinct paths")
}

/// Copies of one large tree, without the files of records that would pass the unpacked size.
fn many_mojo_nodes() -> Vec<u8> {
    let tree = mojo_entries(&forest(1, 16)).swap_remove(1).1;
    let count = past(limits::NODES).div_ceil((2 << 16) - 1);
    // Later versions spend 40 more bytes on a split, so the file's size bounds their nodes.
    let (name, text) = mojo_entries(&forest(count, 1)).swap_remove(0);
    let manifest = (name, String::from_utf8_lossy(&text).replace("1.40", "1.00").into_bytes());
    let paths = (0..).map(|position| format!("trees/t00_{position:03}.bin"));
    let entries = [manifest].into_iter().chain(paths.zip(repeat_n(tree, count)));
    archive::pack(entries, true).expect("distinct paths")
}
