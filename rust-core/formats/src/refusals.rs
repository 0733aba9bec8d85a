//! Files that users mistake for a model that can be scored: each is named, with the way out.

use scoredata_model::error::Error;

use super::folder::Folder;
use super::json::Document;

const KINDS: &str = "a model must be one that H2O, XGBoost, LightGBM, CatBoost, scikit-learn, \
                     Spark ML or R saved, ONNX or PMML";
const DUMP_ADVICE: &str = "a dump lacks the base score and the objective, so save the model with \
                           save_model(\"model.json\")";
const RELOAD: &str = "load it where it was made, and export the model itself: \
                      save_model(\"model.json\") in XGBoost, save_model(\"model.txt\") on \
                      LightGBM's booster, save_model(\"model.json\", format=\"json\") in \
                      CatBoost, or skl2onnx.to_onnx for scikit-learn";
const DOWNLOAD_MOJO: &str = "load the model in H2O, and export it with download_mojo()";

/// The refusal of a file that no reader takes. `head` is its start, read as text.
pub(super) fn of_file(file: &[u8], head: &str) -> Option<Error> {
    let starts = |marks: &[&str]| marks.iter().any(|mark| head.starts_with(mark));
    let (what, advice) = match file {
        [0xac, 0xed, ..] => ("a serialized Java object", RELOAD),
        [0x1c, 0xed, ..] => ("an H2O binary model", DOWNLOAD_MOJO),
        _ if starts(&["booster[", "0:[", "0:leaf"]) => ("an XGBoost text dump", DUMP_ADVICE),
        _ if starts(&["["]) && head.contains("nodeid") => ("an XGBoost JSON dump", DUMP_ADVICE),
        _ if starts(&["version https://git-lfs"]) => {
            ("a Git LFS pointer", "fetch the model itself with git lfs pull")
        }
        _ => return None,
    };
    Some(Error::unsupported(what, advice))
}

/// The refusal of JSON that no reader takes.
pub(super) fn of_json(document: &Document<'_>) -> Option<Error> {
    let has = |key| document.has_key(key);
    let (what, advice) = if has("tree_info") {
        ("LightGBM's JSON dump", "save the model with save_model(\"model.txt\")")
    } else if has("nodeid") {
        ("an XGBoost JSON dump", DUMP_ADVICE)
    } else if has("__meta") || has("model_id") {
        ("H2O's description of a model", DOWNLOAD_MOJO)
    } else {
        return None;
    };
    Some(Error::unsupported(what, advice))
}

/// The refusal of what is no model at all.
pub(super) fn unknown(what: &str) -> Error {
    Error::unsupported(what, KINDS)
}

/// The refusal of an archive in which no file is a model.
pub(super) fn of_folder(folder: &Folder<'_>) -> Option<Error> {
    let holds = |end: &str| folder.paths().any(|path| path.ends_with(end));
    let advice = "score it with H2O's MOJO2 runtime, or train a tree model in H2O-3";
    (["pipeline.pb", "pipeline.toml", "pipeline.mojo"].into_iter().any(holds))
        .then(|| Error::unsupported("a Driverless AI MOJO", advice))
}
