//! MLflow's model folder: `MLmodel` names the model's file, and its signature the columns.

use std::collections::{BTreeMap, BTreeSet};

use saphyr_parser::{Event, Parser};
use serde::Deserialize;

use super::sklearn::named_type;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Model, NumberType, Stopping};

pub(super) const MANIFEST: &str = "MLmodel";

/// Each flavour that is read, and its key for the model's file or folder.
const FLAVOURS: [(&str, &str); 7] = [
    ("sklearn", "pickled_model"),
    ("xgboost", "data"),
    ("lightgbm", "data"),
    ("catboost", "data"),
    ("onnx", "data"),
    ("spark", "model_data"),
    ("h2o", "data"),
];
const ADVICE: &str = "log the model itself with mlflow.sklearn, mlflow.xgboost, mlflow.lightgbm, \
                      mlflow.catboost, mlflow.onnx or mlflow.spark";
/// No entry that is read lies deeper than `flavors/sklearn/pickled_model`.
const DEEPEST: usize = 3;

/// What an `MLmodel` file says.
pub(super) struct Manifest {
    /// The model's file or folder.
    pub path: String,
    /// The signature's inputs, each with its name if it is a column, and its type if numeric.
    pub inputs: Vec<(Option<String>, Option<NumberType>)>,
    /// What the class of XGBoost that MLflow loads makes of a best round.
    stopping: Option<Stopping>,
    /// The class of CatBoost that MLflow loads.
    catboost_class: Option<String>,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        limits::MLMODEL_BYTES.check(text.len())?;
        let entries = entries(text)?;
        let get = |path: &str| entries.get(path).map(String::as_str);
        let file = |(flavour, key)| Some((flavour, get(&format!("flavors/{flavour}/{key}"))?));
        let mut files = FLAVOURS.into_iter().filter_map(file);
        // The loader decides what MLflow predicts, even where a model's file lies beside it.
        let (flavour, path) = match get("flavors/python_function/loader_module") {
            Some("mlflow.pyfunc.model" | "mlflow.pyfunc.loaders.code_model") => {
                return Err(Error::unsupported("an MLflow pyfunc, which is Python code,", ADVICE));
            }
            Some(loader) => files
                .find(|(flavour, _)| loader.strip_prefix("mlflow.") == Some(flavour))
                .ok_or_else(|| format!("an MLflow model that {} loads", quote(loader))),
            None => files.next().ok_or_else(|| "this flavour of MLflow model".to_owned()),
        }
        .map_err(|what| Error::unsupported(what, ADVICE))?;
        let stopping = (flavour == "xgboost").then(|| match get("flavors/xgboost/model_class") {
            None | Some("xgboost.core.Booster") => Stopping::Ignored,
            Some(_) => Stopping::AtBest,
        });
        let catboost_class =
            get("flavors/catboost/model_type").filter(|_| flavour == "catboost").map(str::to_owned);
        let inputs = get("signature/inputs").map(inputs).transpose()?.unwrap_or_default();
        Ok(Self { path: path.trim_end_matches('/').to_owned(), inputs, stopping, catboost_class })
    }

    /// Adds to a model what only the manifest knows.
    pub fn amend(self, model: &mut Model) -> Result<()> {
        if let Some(stopping) = self.stopping {
            model.settle_stopping(stopping);
        }
        if let Some(class) = &self.catboost_class {
            super::catboost::predict_as(class, model);
        }
        let features = &model.schema().features;
        let columns: Option<Vec<String>> = self.inputs.into_iter().map(|it| it.0).collect();
        let Some(columns) = columns.filter(|it| !it.is_empty() && !model.schema().has_names) else {
            return Ok(());
        };
        if columns.iter().collect::<BTreeSet<_>>().len() != columns.len() {
            return Err(Error::malformed("its signature names a column twice"));
        }
        if columns.len() != features.len() {
            let (named, taken) = (columns.len(), features.len());
            let cause = format!("its signature names {named} columns, but the model takes {taken}");
            return Err(Error::malformed(cause));
        }
        model.rename_features(columns)
    }
}

/// A signature's inputs. A tensor holds several features, so its name is not theirs.
fn inputs(inputs: &str) -> Result<Vec<(Option<String>, Option<NumberType>)>> {
    #[derive(Deserialize)]
    struct Input {
        #[serde(rename = "type")]
        kind: String,
        #[serde(default)]
        name: serde_json::Value,
        #[serde(default, rename = "tensor-spec")]
        tensor: serde_json::Value,
    }
    let inputs: Option<Vec<Input>> = serde_json::from_str(inputs)
        .map_err(|_| Error::malformed("its signature is not a list of inputs"))?;
    let read = |Input { kind, name, tensor }| {
        let name = name.as_str().map(str::to_owned);
        match kind.as_str() {
            "tensor" => (None, tensor["dtype"].as_str().and_then(named_type)),
            "array" | "sparkml_vector" => (None, None),
            "float" => (name, Some(NumberType::SINGLE)),
            "integer" => (name, Some(NumberType::Int(4))),
            "boolean" => (name, Some(NumberType::Bool)),
            other => (name, named_type(other)),
        }
    };
    Ok(inputs.into_iter().flatten().map(read).collect())
}

/// The scalars of the upper mappings, by their keys joined with slashes. Events are read in a
/// loop and aliases are not followed, so neither depth nor sharing costs anything.
fn entries(text: &str) -> Result<BTreeMap<String, String>> {
    const LONGEST_KEY: usize = 64;
    enum Open {
        Sequence,
        /// With the key whose value comes next, if one was read.
        Mapping(Option<String>),
    }
    let (mut open, mut entries) = (Vec::new(), BTreeMap::new());
    for event in Parser::new_from_str(text) {
        let unreadable = |cause: saphyr_parser::ScanError| {
            Error::malformed(format!("line {} of {MANIFEST} is not YAML", cause.marker().line()))
        };
        let scalar = match event.map_err(unreadable)?.0 {
            start @ (Event::MappingStart(..) | Event::SequenceStart(..)) => {
                let is_mapping = matches!(start, Event::MappingStart(..));
                open.push(if is_mapping { Open::Mapping(None) } else { Open::Sequence });
                limits::NESTING.check(open.len())?;
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().and(None),
            Event::Scalar(text, ..) => Some(text.into_owned()),
            Event::Alias(_) => None,
            _ => continue,
        };
        let keys = open.iter().map(|it| match it {
            Open::Mapping(key) if open.len() <= DEEPEST => key.as_deref(),
            _ => None,
        });
        let path = keys.collect::<Option<Vec<_>>>().map(|keys| keys.join("/"));
        match open.last_mut() {
            Some(Open::Mapping(key @ None)) => {
                *key = Some(scalar.filter(|it| it.len() <= LONGEST_KEY).unwrap_or_default());
            }
            Some(Open::Mapping(key)) => {
                entries.extend(path.zip(scalar));
                *key = None;
            }
            _ => {}
        }
    }
    Ok(entries)
}
