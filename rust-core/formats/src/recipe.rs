//! Preparation that a user kept apart from the model: in other files, or in `pandas.get_dummies`.

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Model, NumberType};

use super::compression::{self, Budget};
use super::folder::Folder;
use super::pickle::{self, Graph, Object};
use super::sklearn::{self, Declared, Grouping, Part, Read};

/// How several models make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combine {
    /// The score is the mean of theirs.
    Mean,
}

/// The options that say how a model is put together from its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// The parts of a pickled dict, list or tuple that run, in order.
    pub steps: Vec<String>,
    /// The files of fitted steps that run before the model, in order.
    pub prepare: Vec<String>,
    /// The raw columns that became indicators; `column:level` names a level without one.
    pub dummies: Vec<String>,
    /// The column whose value picks one of a pickled dict of models.
    pub segment: Option<String>,
    /// How the models of a pickled list or dict make one.
    pub combine: Option<Combine>,
    /// The type of all numeric columns in training, if the user states it.
    pub precision: Option<NumberType>,
    /// The type of the table's column for each feature, where that is known and numeric.
    pub column_types: Vec<Option<NumberType>>,
    /// Whether the model also gives the columns that its final estimator is fed.
    pub shows_prepared: bool,
}

impl Recipe {
    /// What it says of the types of the columns that the file's own model takes.
    pub(super) fn declared(&self) -> Declared {
        let reads_table = self.prepare.is_empty() && self.dummies.is_empty();
        let table = if reads_table { self.column_types.clone() } else { Vec::new() };
        Declared { precision: self.precision, signature: Vec::new(), table }
    }

    /// The first of its options that only a pickled dict, list or tuple can serve.
    pub(super) fn needs_container(&self) -> Option<&'static str> {
        let given = [
            ("segment", self.is_segmented()),
            ("combine", self.combine.is_some()),
            ("steps", !self.steps.is_empty()),
        ];
        given.into_iter().find(|it| it.1).map(|it| it.0)
    }

    fn is_segmented(&self) -> bool {
        self.segment.is_some()
    }

    /// Whether the file holds several models, each of which gets the steps in other files.
    pub(super) fn is_group(&self) -> bool {
        self.is_segmented() || self.combine.is_some()
    }

    /// The one model that those of a pickled dict or list make. `declared` is what its file says.
    pub(super) fn read_group(
        &self,
        file: Object<'_>,
        files: &[Vec<u8>],
        declared: &Declared,
    ) -> Result<Model> {
        let member = |table: &[Option<NumberType>], read: &Read<'_>| {
            let own = Self { column_types: table.to_vec(), ..self.clone() };
            let declared = Declared { signature: declared.signature.clone(), ..own.declared() };
            let mut model = read(&declared)?;
            declared.mark_singles(&mut model);
            Ok(own.apply(model, files)?.rounding_whole_numbers().with_prepared(self.shows_prepared))
        };
        let (segment, takes_mean) = (self.segment.as_deref(), self.combine.is_some());
        Grouping { segment, takes_mean, keys: &self.steps, member: &member }
            .read(file, &self.column_types)
    }

    /// Puts the steps in `files`, which [`Self::prepare`] names, before a model.
    pub(super) fn apply(&self, model: Model, files: &[Vec<u8>]) -> Result<Model> {
        if let Some(absent) = self.prepare.get(files.len()) {
            return Err(Error::File(format!("the file {absent} is absent")));
        }
        limits::NESTING.check(files.len())?;
        let budget = &mut Budget::of(files.iter().map(Vec::len).sum());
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
            let declared = Declared { table: self.column_types.clone(), ..self.declared() };
            return sklearn::prepared(&steps, &self.dummies, model, &declared);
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
    let budget = &mut Budget::of(file.len());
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
