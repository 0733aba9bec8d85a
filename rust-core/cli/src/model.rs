//! The model argument, and the flags that stand for the options of the SQL functions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Arg, ArgMatches, Command, ValueHint};
use scoredata_core::file_name::{MODEL_EXTENSIONS, is_bare, is_of_a_model};
use scoredata_core::{
    Cache, Call, ColumnType, Disk, ModelArgument, OPTIONS, Options, Predictor, Scorer, Spelling,
};
use scoredata_shell::{Error, Result};

/// The columns to add besides the score.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Extras {
    /// Add the label, and p_<label> for each class; nothing for a regression
    #[arg(long)]
    probabilities: bool,
    /// Add shap_<feature> for each feature or group, and shap_bias
    #[arg(long)]
    explain: bool,
    /// Add prepared_<name> for each column that the final estimator is fed
    #[arg(long)]
    prepared: bool,
}

impl Extras {
    fn wanted(self) -> scoredata_core::Extras {
        scoredata_core::Extras { probabilities: self.probabilities, explain: self.explain }
    }

    /// The model at a path, under options, as it must be compiled for these columns.
    pub fn argument(self, flags: &Flags, model: &Path) -> Result<ModelArgument> {
        Ok(flags.argument(model)?.showing_prepared(self.prepared))
    }

    /// Loads that model.
    pub fn scorer(self, flags: &Flags, model: &Path) -> Result<Arc<Scorer>> {
        self.argument(flags, model)?.scorer(&mut Disk, &Cache::new()).map_err(Error::failed)
    }

    /// The names and types of the added columns.
    pub fn fields(self, scorer: &Scorer) -> Vec<(String, ColumnType)> {
        self.wanted().fields(scorer)
    }

    /// What one thread scores with, or the reason why the model cannot give these columns.
    pub fn start(self, scorer: &Arc<Scorer>) -> Result<Call> {
        let flag = if self.explain { "--explain" } else { "--probabilities" };
        self.wanted().start(scorer).map_err(|cause| Error::at(flag, cause))
    }
}

/// The library's options, as flags. The library reads their values too.
#[derive(Debug)]
pub struct Flags(Vec<(&'static str, String)>);

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.iter().map(|option| {
            let flag = Arg::new(option.name).long(option.name).value_name(option.value);
            let flag = flag.help(option.help).help_heading("Model options");
            match (option.value, (option.words)()) {
                ("FILE", _) => flag.value_hint(ValueHint::FilePath),
                (_, words) if words.is_empty() => flag.allow_hyphen_values(true),
                (_, words) => flag.value_parser(words).ignore_case(true),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |name| matches.get_many::<String>(name).into_iter().flatten();
        let given = |name| values(name).map(move |value| (name, value.clone()));
        Ok(Self(OPTIONS.iter().flat_map(|option| given(option.name)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Flags {
    /// The options that were given, each with its value.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(key, value)| (*key, value.as_str()))
    }

    /// The files that a command reads to load `model`.
    pub fn files(&self, model: &Path) -> Result<Vec<PathBuf>> {
        Ok(self.argument(model)?.file_names().map(PathBuf::from).collect())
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

    /// The model at a path, under these options.
    pub fn argument(&self, model: &Path) -> Result<ModelArgument> {
        Ok(ModelArgument { name: model.display().to_string(), options: self.options()? })
    }

    /// Reads and compiles a model. Unlike a scorer, it needs no level names.
    pub fn predictor(&self, model: &Path) -> Result<Arc<Predictor>> {
        self.argument(model)?.predictor(&mut Disk, &Cache::new()).map_err(Error::failed)
    }

    /// Loads a model under the options.
    pub fn scorer(&self, model: &Path) -> Result<Arc<Scorer>> {
        self.argument(model)?.scorer(&mut Disk, &Cache::new()).map_err(Error::failed)
    }
}

/// The scorer of a model for columns of these types, given its scorer for text.
pub fn typed(
    model: &ModelArgument,
    scorer: &Arc<Scorer>,
    types: &[ColumnType],
) -> Result<Arc<Scorer>> {
    let Some(typed) = model.for_types(scorer, types) else { return Ok(Arc::clone(scorer)) };
    if let Some(pipe) = model.file_names().map(Path::new).find(|it| !it.is_file() && !it.is_dir()) {
        let fault = "the model must be read again for the table's types, so it cannot be a pipe";
        return Err(Error::at(pipe.display(), fault));
    }
    typed.scorer(&mut Disk, &Cache::new()).map_err(Error::failed)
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
    if path.is_dir() {
        return Err(Error::Usage(format!("a query takes no folder; zip {name:?}, or bundle it")));
    } else if is_of_a_model(name) {
        return Ok(name);
    }
    Err(Error::Usage(format!(
        "a query would not take {name:?} for a model; rename it to end in one of .{}",
        MODEL_EXTENSIONS.join(" .")
    )))
}
