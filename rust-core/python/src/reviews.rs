//! Sums up batches as the tool's `audit`, `evaluate` and `compare` do. Each result is their JSON,
//! with the limits that were not kept.

use std::str::FromStr;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use scoredata_arrow::{Prepared, column_type};
use scoredata_core::audit::{Audit, Auditor};
use scoredata_core::compare::{self, Comparer, Comparison};
use scoredata_core::metrics::{self, Evaluation, Evaluator, Truths};
use scoredata_core::{Batch, Error, Fault, Result, quote};

use crate::raise;
use crate::scorer::Scorer;

type Scorers = Vec<Arc<scoredata_core::Scorer>>;

/// The label, the weight and the group, by name.
type Names = (String, Option<String>, Option<String>);

enum Sums {
    Audit(Box<(Auditor, Audit)>),
    Quality(Vec<metrics::Limit>),
    Comparison(Box<(Comparer, Comparison)>, Vec<compare::Limit>),
}

/// One run over some rows, on one thread.
#[pyclass(module = "scoredata._native")]
pub struct Review {
    scorers: Scorers,
    sums: Sums,
    labelled: Option<(Evaluator, Evaluation)>,
    /// The names of the columns that follow the models' inputs in a batch.
    #[pyo3(get)]
    columns: Vec<String>,
    rows: usize,
}

#[pymethods]
impl Review {
    #[staticmethod]
    fn audit(py: Python<'_>, scorer: &Scorer) -> PyResult<Self> {
        let auditor = py.detach(|| Auditor::new(Arc::clone(&scorer.0)));
        let audit = auditor.start();
        Self::new(vec![Arc::clone(&scorer.0)], Sums::Audit(Box::new((auditor, audit))), None)
    }

    #[staticmethod]
    fn evaluate(scorer: &Scorer, names: Names, limits: Vec<String>) -> PyResult<Self> {
        Self::new(vec![Arc::clone(&scorer.0)], Sums::Quality(parsed(&limits)?), Some(names))
    }

    #[staticmethod]
    fn compare(
        py: Python<'_>,
        old: &Scorer,
        new: &Scorer,
        names: Option<Names>,
        limits: Vec<String>,
    ) -> PyResult<Self> {
        let limits = parsed(&limits)?;
        let comparer = py.detach(|| Comparer::new(&old.0, &new.0)).map_err(raise)?;
        let (scorers, empty) = (vec![Arc::clone(&old.0), Arc::clone(&new.0)], comparer.start());
        Self::new(scorers, Sums::Comparison(Box::new((comparer, empty)), limits), names)
    }

    /// Adds a batch of each model's bound columns, and then of `columns`.
    fn add(&mut self, py: Python<'_>, batch: PyArrowType<RecordBatch>) -> PyResult<()> {
        py.detach(|| self.add_rows(&batch.0)).map_err(raise)
    }

    /// The report and the breaches, after the last batch.
    fn finish(&mut self, py: Python<'_>, has_rows: bool) -> (String, Vec<String>) {
        let (json, breaches) = py.detach(|| match (&self.sums, self.labelled.take()) {
            (Sums::Audit(it), _) => (serde_json::to_string(&it.1.report()), Vec::new()),
            (Sums::Quality(limits), labelled) => {
                let quality = labelled.map(|(evaluator, all)| evaluator.quality(all));
                let breaches = quality.iter().flat_map(|it| it.breaches(limits)).collect();
                (serde_json::to_string(&quality), breaches)
            }
            (Sums::Comparison(it, limits), labelled) => {
                let mut report = it.1.report();
                report.measures = labelled.map(|(evaluator, all)| evaluator.contrast(all));
                (serde_json::to_string(&report), report.breaches(limits, has_rows))
            }
        });
        (json.expect("plain fields serialize"), breaches)
    }
}

impl Review {
    fn new(scorers: Scorers, sums: Sums, names: Option<Names>) -> PyResult<Self> {
        let (mut labelled, mut columns) = (None, Vec::new());
        if let Some((label, weight, by)) = names {
            let truths = Truths { label, weight, by };
            let evaluator = Evaluator::new(&scorers, &truths).map_err(raise)?;
            columns.extend(truths.columns(&scorers).into_iter().map(|it| it.1.to_owned()));
            let empty = evaluator.start();
            labelled = Some((evaluator, empty));
        }
        Ok(Self { scorers, sums, labelled, columns, rows: 0 })
    }

    fn add_rows(&mut self, rows: &RecordBatch) -> Result<()> {
        let mut types = rows.columns().iter().map(|it| column_type(it.data_type()));
        for scorer in &self.scorers {
            let mut inputs = (0..scorer.input_count()).zip(&mut types);
            inputs.try_for_each(|(input, kind)| scorer.encoder().check_type(input, &kind))?;
        }
        self.columns.iter().zip(types).try_for_each(|(name, it)| Truths::check_type(name, &it))?;
        let prepared: Vec<_> = rows.columns().iter().map(|it| Prepared::of(it)).collect();
        let arrays = prepared.iter().map(Prepared::array).collect();
        let (batch, first) = (Batch { rows: rows.num_rows(), arrays }, self.rows);
        self.rows += batch.rows;
        if let Some((evaluator, all)) = &mut self.labelled {
            let place = |it: Fault| it.error.at(format_args!("row {}", first + it.row));
            all.merge(evaluator.run(&batch).map_err(place)?)?;
        }
        match &mut self.sums {
            Sums::Audit(it) => it.0.add_batch(&mut it.1, &batch)?,
            Sums::Quality(_) => {}
            Sums::Comparison(it, _) => it.0.add_batch(&mut it.1, &batch, 0),
        }
        Ok(())
    }
}

fn parsed<Limit: FromStr<Err = String>>(limits: &[String]) -> PyResult<Vec<Limit>> {
    let parse = |text: &String| {
        let refuse =
            |why| raise(Error::Option(format!("the limit {} is not valid: {why}", quote(text))));
        text.parse().map_err(refuse)
    };
    limits.iter().map(parse).collect()
}

/// The position of the one column of this name, in any letter case.
#[pyfunction]
pub fn find_column(names: Vec<String>, name: &str) -> PyResult<usize> {
    metrics::find_column(&names, name).map_err(raise)
}
