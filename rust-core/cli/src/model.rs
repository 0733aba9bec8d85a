//! The model argument, and the flags that stand for the options of the SQL functions.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scoredata_core::file_name::{MODEL_EXTENSIONS, is_bare, is_of_a_model};
use scoredata_core::{LevelSource, Options, Predictor, Scorer, Spelling, limits, read_model};

use crate::error::{Error, Result};

const POLICIES: [&str; 3] = ["missing", "null", "error"];

/// The options, as flags. The library reads their values; the lists here serve help and completion.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Model options")]
pub struct Flags {
    /// What a NULL feature does: take the missing branch (default), make the result NULL, or fail
    #[arg(long, value_name = "POLICY", value_parser = POLICIES, ignore_case = true)]
    null: Option<String>,
    /// What a category that the model does not know does (default: error)
    #[arg(long, value_name = "POLICY", value_parser = POLICIES, ignore_case = true)]
    unseen: Option<String>,
    /// What text that is no number does in a numeric feature (default: error)
    #[arg(long, value_name = "POLICY", value_parser = POLICIES, ignore_case = true)]
    invalid: Option<String>,
    /// How text fits levels; loose also takes another letter case, outer spaces and 7.0 for 7
    #[arg(long, value_name = "HOW", value_parser = ["exact", "loose"], ignore_case = true)]
    r#match: Option<String>,
    /// Which number the score is
    #[arg(long, value_name = "KIND", ignore_case = true)]
    #[arg(value_parser = ["score", "margin", "class", "calibrated"])]
    output: Option<String>,
    /// Score, or explain, this class
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    class: Option<String>,
    /// How many boosting rounds count: best (default), all, or a number
    #[arg(long, value_name = "ROUNDS")]
    trees: Option<String>,
    /// A number, such as -999, that stood for missing in training
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true)]
    missing: Option<String>,
    /// A JSON file of level names for a model that stores none, or the word codes
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    levels: Option<String>,
    /// How columns become features (default: by name if there is a header)
    #[arg(long, value_name = "HOW", value_parser = ["auto", "name", "position"])]
    #[arg(ignore_case = true)]
    bind: Option<String>,
    /// Explain with the N largest contributions only
    #[arg(long, value_name = "N")]
    top: Option<String>,
    /// Use this engine instead of the one expected to be fastest
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// The budget for the engine's tables, in megabytes
    #[arg(long, value_name = "MB")]
    memory: Option<String>,
}

impl Flags {
    /// The options that were given, each with its value.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [
            ("null", &self.null),
            ("unseen", &self.unseen),
            ("invalid", &self.invalid),
            ("match", &self.r#match),
            ("output", &self.output),
            ("class", &self.class),
            ("trees", &self.trees),
            ("missing", &self.missing),
            ("levels", &self.levels),
            ("bind", &self.bind),
            ("top", &self.top),
            ("engine", &self.engine),
            ("memory", &self.memory),
        ];
        all.into_iter().filter_map(|(key, value)| Some((key, value.as_deref()?)))
    }

    /// The options, with messages that spell them as flags.
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.spelling = Spelling::Flag;
        for (key, value) in self.given() {
            options.set(key, value).map_err(|cause| Error::Usage(cause.to_string()))?;
        }
        Ok(options)
    }

    /// Reads and compiles a model. Unlike a scorer, it needs no level names.
    pub fn predictor(&self, model: &Path) -> Result<Predictor> {
        let compile = self.options()?.compile;
        read_model(&read(model)?)
            .and_then(|parsed| Predictor::new(parsed, compile))
            .map_err(|cause| Error::at(model.display(), cause))
    }

    /// Loads a model under the options.
    pub fn scorer(&self, model: &Path) -> Result<Arc<Scorer>> {
        let options = self.options()?;
        let levels = levels_file(&options).map(|path| read(&path)).transpose()?;
        Scorer::new(Arc::new(self.predictor(model)?), &options, levels.as_deref())
            .map(Arc::new)
            .map_err(|cause| Error::at(model.display(), cause))
    }
}

/// The file that the option `levels` names.
pub fn levels_file(options: &Options) -> Option<PathBuf> {
    match &options.levels {
        Some(LevelSource::File(path)) => Some(path.into()),
        _ => None,
    }
}

/// The content of a model or levels file, which may be a pipe.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::reading(path.display(), cause);
    let check = |size| limits::FILE_BYTES.check(size).map_err(|it| Error::at(path.display(), it));
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let mut content = Vec::with_capacity(check(size.try_into().unwrap_or(usize::MAX))?);
    file.take(limits::FILE_BYTES.most as u64 + 1).read_to_end(&mut content).map_err(unreadable)?;
    check(content.len())?;
    Ok(content)
}

/// The last part of a path, by which a query names an added file.
pub fn file_name(path: &Path) -> Result<&str> {
    let name = path.file_name().and_then(|name| name.to_str());
    name.filter(|name| is_bare(name) && !name.contains('?')).ok_or_else(|| {
        Error::Usage(format!("a query could not name the file {path:?}; give it a plain name"))
    })
}

/// The name by which a query calls the model at `path`.
pub fn name_in_sql(path: &Path) -> Result<&str> {
    let name = file_name(path)?;
    if is_of_a_model(name) {
        return Ok(name);
    }
    Err(Error::Usage(format!(
        "a query would not take {name:?} for a model; rename it to end in one of .{}",
        MODEL_EXTENSIONS.join(" .")
    )))
}
