//! The folder of one stage: its parameters, and its data.

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::parquet::{Spent, Table};
use super::refusal::unknown_layout;
use crate::folder::{Folder, several_models};
use crate::json::{self, Document};

/// The start of the path of a stage's description.
const METADATA: &str = "metadata/part-";
const NEWEST_MAJOR: u32 = 4;
const PACKAGES: [&str; 2] = ["org.apache.spark.ml.", "pyspark.ml."];

type Params = HashMap<String, Box<RawValue>>;

/// The files of a saved model.
pub struct Saved<'a> {
    folder: Folder<'a>,
    pub spent: Spent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    #[serde(skip)]
    pub path: String,
    class: String,
    pub uid: String,
    pub spark_version: String,
    #[serde(default)]
    param_map: Params,
    /// Spark writes these from 2.4 on. Before, they are among the others.
    #[serde(default)]
    default_param_map: Params,
    pub num_features: Option<usize>,
    pub num_classes: Option<usize>,
}

/// What a stage does with a value for which it has no answer.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Invalid {
    Error,
    Skip,
    Keep,
}

/// A number in a parameter. Spark writes those that are not finite as text.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let text = <Box<RawValue>>::deserialize(source)?;
        let text = if text.get() == json::NAN { "NaN" } else { text.get() };
        text.trim_matches('"').parse().map(Self).map_err(serde::de::Error::custom)
    }
}

/// Keeps only the folder of a saved model, if the archive holds one.
pub(crate) fn enter(folder: &mut Folder<'_>) -> Result<bool> {
    let descriptions = folder.paths().filter_map(|path| {
        let (root, end) = path.split_at(path.rfind(METADATA)?);
        (root.is_empty() || root.ends_with('/')).then_some((root, end))
    });
    let all: Vec<_> = descriptions.collect();
    let Some(&(root, end)) = all.iter().min_by_key(|it| it.0.len()) else { return Ok(false) };
    // From Spark 4 on, each of these files has a name of its own.
    match all.iter().find(|other| !other.0.starts_with(root)) {
        Some(other) => Err(several_models([root, other.0])),
        None => folder.enter(&String::from(end)),
    }
}

impl<'a> Saved<'a> {
    pub(crate) fn new(folder: Folder<'a>) -> Self {
        Self { folder, spent: Spent::default() }
    }

    /// The stage in the folder `path`, which is empty or ends in a slash.
    pub fn stage(&mut self, path: String) -> Result<Stage> {
        let file = self.folder.paths_from(&format!("{path}{METADATA}")).next().map(str::to_owned);
        let file = file.ok_or_else(|| absent(&path, "metadata"))?;
        // A byte of a description can become two words.
        self.spent.values(2 * limits::STRING_BYTES.check(self.folder.size(&file))?)?;
        let unreadable = |error: serde_json::Error| match error.is_data() {
            true => unknown_layout(format_args!("the layout of {}", quote(&file))),
            false => Error::malformed(format!("{} cannot be read", quote(&file))),
        };
        // A stage that Python wrote may hold a bare NaN.
        let text = self.folder.text(&file)?;
        let document = Document::new(&text).map_err(|error| error.at(quote(&file)))?;
        let stage: Stage = serde_json::from_str(document.text()).map_err(unreadable)?;
        if !(2..=NEWEST_MAJOR).contains(&stage.major()) {
            return Err(Error::unsupported(
                format_args!("a model from Spark {}", quote(&stage.spark_version)),
                format_args!("upgrade scoredata, or save it with Spark 2 to {NEWEST_MAJOR}"),
            ));
        }
        Ok(Stage { path, ..stage })
    }

    /// The one file of a stage whose path starts so, apart from Hadoop's marks and checksums.
    pub fn file(&mut self, stage: &Stage, start: &str) -> Result<Vec<u8>> {
        let whole = format!("{}{start}", stage.path);
        let is_data =
            |path: &&str| path.rsplit('/').next().is_some_and(|it| !it.starts_with(['.', '_']));
        let paths: Vec<_> =
            self.folder.paths_from(&whole).filter(is_data).map(str::to_owned).collect();
        match &paths[..] {
            [] => Err(absent(&stage.path, start)),
            [only] => Ok(self.folder.take(only)?.into()),
            _ => Err(unknown_layout(format_args!("a booster in several files, {}", quote(&whole)))),
        }
    }

    /// Lets `read` take what it needs from one of a stage's tables.
    pub fn table<T>(
        &mut self,
        stage: &Stage,
        name: &str,
        read: impl FnOnce(&mut Table<'_>) -> Result<T>,
    ) -> Result<T> {
        let start = format!("{}{name}/part-", stage.path);
        let paths: Vec<_> = self.folder.paths_from(&start).map(str::to_owned).collect();
        if paths.is_empty() {
            return Err(absent(&stage.path, name));
        }
        let files = paths.iter().map(|path| self.folder.take(path)).collect::<Result<Vec<_>>>()?;
        read(&mut Table::new(&files, &mut self.spent)?)
    }
}

fn absent(path: &str, name: &str) -> Error {
    Error::malformed(format!("the folder {} has no {name}", quote(path)))
}

impl Stage {
    /// The class's name: without its package, if that is one of Spark's own.
    pub fn kind(&self) -> &str {
        let is_own = PACKAGES.iter().any(|package| self.class.starts_with(package));
        self.class.rsplit('.').next().filter(|_| is_own).unwrap_or(&self.class)
    }

    /// How a message refers to the stage.
    pub fn place(&self) -> String {
        format!("stage {}", quote(&self.uid))
    }

    pub fn major(&self) -> u32 {
        self.spark_version.split('.').next().and_then(|it| it.parse().ok()).unwrap_or(0)
    }

    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let text = self.param_map.get(name).or(self.default_param_map.get(name));
        let unknown = |text| unknown_layout(format_args!("the value {} of {name}", quote(text)));
        text.map(|it| serde_json::from_str(it.get()).map_err(|_| unknown(it.get()))).transpose()
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| absent_param(name))
    }

    pub fn invalid(&self) -> Result<Invalid> {
        Ok(self.optional("handleInvalid")?.unwrap_or(Invalid::Error))
    }

    /// The columns that the stage reads one by one, each with the one that it writes.
    pub fn columns(&self) -> Result<Vec<(String, String)>> {
        let Some(inputs) = self.optional::<Vec<String>>("inputCols")? else {
            return Ok(vec![(self.get("inputCol")?, self.get("outputCol")?)]);
        };
        let outputs: Vec<String> = self.get("outputCols")?;
        if inputs.len() != outputs.len() {
            return Err(bad_param("outputCols"));
        }
        Ok(inputs.into_iter().zip(outputs).collect())
    }
}

pub fn bad_param(name: &str) -> Error {
    Error::malformed(format!("its parameter {name} contradicts the rest"))
}

pub fn absent_param(name: &str) -> Error {
    unknown_layout(format_args!("a stage without the parameter {name}"))
}
