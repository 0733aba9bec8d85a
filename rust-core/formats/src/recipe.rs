//! Preparation that a user kept apart from the model: in other files, or in `pandas.get_dummies`.

use super::compression::{self, Budget};
use super::folder::Folder;
use super::pickle::{self, Graph};
use super::sklearn::{self, Declared, Part};
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Model, NumberType};

/// The options that say how a model is put together from its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// The parts of a pickled dict, list or tuple that run, in order.
    pub steps: Vec<String>,
    /// The files of fitted steps that run before the model, in order.
    pub prepare: Vec<String>,
    /// The raw columns that became indicators; `column:level` names a level without one.
    pub dummies: Vec<String>,
    /// The type of all numeric columns in training, if the user states it.
    pub precision: Option<NumberType>,
    /// The type of the table's column for each feature, where that is known and numeric.
    pub column_types: Vec<Option<NumberType>>,
}

impl Recipe {
    /// What it says of the types of a pipeline's columns, if that reads the table.
    pub(super) fn declared(&self, reads_table: bool) -> Declared {
        let table = if reads_table { self.column_types.clone() } else { Vec::new() };
        Declared { precision: self.precision, signature: Vec::new(), table }
    }

    /// Puts the steps in `files`, which [`Self::prepare`] names, before a model.
    pub(super) fn apply(
        &self,
        model: Model,
        files: &[Vec<u8>],
        budget: &mut Budget,
    ) -> Result<Model> {
        if let Some(absent) = self.prepare.get(files.len()) {
            return Err(Error::File(format!("the file {absent} is absent")));
        }
        limits::NESTING.check(files.len())?;
        let files: Vec<_> = self.prepare.iter().zip(files).collect();
        self.gather(model, &files, Vec::new(), budget)
    }

    /// Opens one file after the other, and keeps each open until the model is made.
    fn gather(
        &self,
        model: Model,
        files: &[(&String, &Vec<u8>)],
        steps: Vec<Part<'_>>,
        budget: &mut Budget,
    ) -> Result<Model> {
        let [(name, file), later @ ..] = files else {
            return sklearn::prepared(&steps, &self.dummies, model, &self.declared(true));
        };
        let unpacked = compression::unpack(file, budget).map_err(|error| error.at(name))?;
        let graph =
            load(unpacked.as_deref().unwrap_or(file), budget).map_err(|error| error.at(name))?;
        graph.read(|step| {
            self.gather(model, later, [steps, vec![(name.to_string(), step)]].concat(), budget)
        })
    }
}

/// Fails unless a file holds plain data that the option `prepare` could name.
pub fn check_step(file: &[u8]) -> Result<()> {
    let budget = &mut Budget::default();
    load(compression::unpack(file, budget)?.as_deref().unwrap_or(file), budget).map(drop)
}

fn load<'a>(file: &'a [u8], budget: &mut Budget) -> Result<Graph<'a>> {
    if pickle::is_pickle(file) {
        return pickle::load(file);
    }
    let graph = Folder::open(file, budget)?.map(|mut folder| pickle::load_skops(&mut folder));
    let advice = "a step must be saved by pickle, joblib or skops";
    graph.transpose()?.flatten().ok_or_else(|| Error::unsupported("this kind of file", advice))
}
