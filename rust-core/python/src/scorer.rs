//! Loads a model, binds columns to it and scores batches.

use std::slice;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_pyarrow::PyArrowType;
use arrow_schema::Schema;
use pyo3::prelude::*;
use scoredata_arrow::{Prepared, column_type, to_arrow};
use scoredata_core::info::Info;
use scoredata_core::{
    Batch, Bind, Cache, ColumnType, Columns, Extras, Function, ModelArgument, Options, Plan,
    Spelling,
};

use crate::files::Held;
use crate::raise;

/// Spark sends the model anew with each task, and `verify` tries one under many options.
static CACHE: Cache = Cache::new();

/// A model's name, with options that are known to be well-formed.
#[pyclass(frozen, module = "scoredata._native")]
pub struct Argument(ModelArgument);

#[pymethods]
impl Argument {
    #[new]
    #[pyo3(signature = (name, settings, doubts_padding = false))]
    fn new(name: String, settings: Vec<(String, String)>, doubts_padding: bool) -> PyResult<Self> {
        let mut options = Options::default();
        options.spelling = Spelling::Keyword;
        options.doubts_padding = doubts_padding;
        settings.iter().try_for_each(|(key, value)| options.set(key, value)).map_err(raise)?;
        Ok(Self(ModelArgument { name, options }))
    }

    /// The same, for a model that also gives its prepared columns.
    fn showing_prepared(&self) -> Self {
        Self(self.0.clone().showing_prepared(true))
    }

    /// The model's file, then those that options name.
    fn file_names(&self) -> Vec<&str> {
        self.0.file_names().collect()
    }

    fn load(&self, py: Python<'_>, mut files: Held) -> PyResult<Scorer> {
        py.detach(|| self.0.scorer(&mut files, &CACHE)).map(Scorer).map_err(raise)
    }

    /// The scorer for bound columns of these types, if it is another than `scorer`.
    fn load_typed(
        &self,
        py: Python<'_>,
        scorer: &Scorer,
        columns: PyArrowType<Schema>,
        mut files: Held,
    ) -> PyResult<Option<Scorer>> {
        let types: Vec<_> = columns.0.fields.iter().map(|it| column_type(it.data_type())).collect();
        let load =
            |typed: ModelArgument| py.detach(|| typed.scorer(&mut files, &CACHE)).map(Scorer);
        self.0.for_types(&scorer.0, &types).map(load).transpose().map_err(raise)
    }

    /// Refuses a list of columns whose names show that it is in another order than the model's.
    fn check_order(&self, mut files: Held, names: Vec<Option<String>>) -> PyResult<()> {
        if self.0.options.bind == Bind::Position {
            return Ok(());
        }
        let function = Function::named("scoredata").expect("the function exists");
        let columns = Columns { names: None, types: untyped(names.len()) };
        let names: Vec<_> = names.iter().map(Option::as_deref).collect();
        let plan = Plan::new(function, slice::from_ref(&self.0), &columns, &mut files, &CACHE);
        plan.and_then(|plan| plan.check_order(&names)).map_err(raise)
    }
}

/// A model under its options. It is immutable, so threads can share it.
#[pyclass(frozen, module = "scoredata._native")]
pub struct Scorer(pub Arc<scoredata_core::Scorer>);

#[pymethods]
impl Scorer {
    /// What `scoredata_info` returns.
    fn info(&self, py: Python<'_>) -> String {
        py.detach(|| Info::of(self.0.predictor()).to_json())
    }

    /// The features, or the groups of them, that an explanation lists.
    fn reasons(&self) -> Vec<&str> {
        self.0.reasons().iter().map(|reason| &*reason.name).collect()
    }

    fn check_one_output(&self) -> PyResult<()> {
        self.0.check_one_target().map_err(raise)
    }

    /// Builds the tables for explanations, unless the model has them.
    fn prepare_explanations(&self, py: Python<'_>) -> PyResult<()> {
        let extras = Extras { probabilities: false, explain: true };
        py.detach(|| extras.start(&self.0).map(drop)).map_err(raise)
    }

    /// For each input, the position of its column. Types are left to `run`, so that the columns
    /// which the model does not read need no conversion.
    fn bind(&self, names: Option<Vec<String>>, count: usize) -> PyResult<Vec<usize>> {
        Columns { names, types: untyped(count) }.bind(&self.0).map_err(raise)
    }

    /// Scores the columns that `bind` chose. Messages count rows from `first_row`, if at all.
    fn run(
        &self,
        py: Python<'_>,
        batch: PyArrowType<RecordBatch>,
        first_row: Option<usize>,
        probabilities: bool,
        explain: bool,
    ) -> PyResult<PyArrowType<RecordBatch>> {
        let extras = Extras { probabilities, explain };
        py.detach(|| self.score(&batch.0, first_row, extras)).map(PyArrowType).map_err(raise)
    }
}

impl Scorer {
    fn score(
        &self,
        rows: &RecordBatch,
        first_row: Option<usize>,
        extras: Extras,
    ) -> scoredata_core::Result<RecordBatch> {
        let mut prepared = Vec::new();
        for (input, column) in rows.columns().iter().enumerate() {
            self.0.encoder().check_type(input, &column_type(column.data_type()))?;
            prepared.push(Prepared::of(column));
        }
        let arrays = prepared.iter().map(Prepared::array).collect();
        let mut call = extras.start(&self.0)?;
        let results = call.run_all(&Batch { rows: rows.num_rows(), arrays });
        let results = results.map_err(|fault| match first_row {
            Some(first) => fault.error.at(format_args!("row {}", first + fault.row)),
            None => fault.error,
        })?;
        let columns = extras.fields(&self.0).into_iter().zip(&results.column.children);
        let columns = columns.map(|((name, _), column)| (name, to_arrow(column), true));
        Ok(RecordBatch::try_from_iter_with_nullable(columns).expect("columns of one length"))
    }
}

fn untyped(count: usize) -> Vec<ColumnType> {
    vec![ColumnType::Void; count]
}
