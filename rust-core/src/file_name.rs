//! The names by which a query calls files. The SQL functions enforce these rules, and the tool
//! writes queries that keep them.

/// The endings that tell a model's name from a feature's value. The content decides the format.
pub const MODEL_EXTENSIONS: &[&str] = &[
    "zip",
    "mojo",
    "java",
    "json",
    "ubj",
    "txt",
    "onnx",
    "cbm",
    "pkl",
    "bin",
    "model",
    "pmml",
    "joblib",
    "pickle",
    "sav",
    "bst",
    "xgb",
    "lgb",
    "skops",
    "gz",
    "tgz",
    "rds",
    "rdata",
    "rda",
    "xml",
    "scoredata",
];

/// Whether a name has one of the [`MODEL_EXTENSIONS`], in any letter case.
pub fn is_of_a_model(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        MODEL_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    })
}

/// Whether a name is neither a path nor a URI, and so stays in any folder that it is joined to.
pub fn is_bare(name: &str) -> bool {
    let is_path = |letter: char| matches!(letter, '/' | '\\' | ':') || letter.is_control();
    !name.contains(is_path) && !matches!(name, "." | "..")
}
