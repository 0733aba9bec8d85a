//! Reasons for the models that add up, and what their final estimators are fed.

mod options;
mod prepared;
mod values;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use scoredata_core::audit::Auditor;
use scoredata_core::internals::{BIAS, Explainer};
use scoredata_core::{Cache, Files, ModelArgument, Options, Result, Scorer, bind_by_name};
use scoredata_tests::{Case, Table, encode};
use serde_json::Value as Json;

/// The rows of `training.tsv` that `expected.json` has answers for.
const ROWS: usize = 12;

fn sample(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/reasons").join(name)).unwrap()
}

/// The entries of `expected.json` that have this key.
fn expected(key: &str) -> Vec<Json> {
    let all: Vec<Json> = serde_json::from_slice(&sample("expected.json")).unwrap();
    let some: Vec<_> = all.into_iter().filter(|it| !it[key].is_null()).collect();
    assert!(!some.is_empty(), "no sample has {key}");
    some
}

/// A model with its other files, its options, and some rows.
#[derive(Clone)]
struct Job {
    files: HashMap<String, Vec<u8>>,
    options: Options,
    table: Table,
}

impl Files for Job {
    fn title(&mut self, name: &str) -> Result<String> {
        Ok(name.into())
    }

    fn digest(&mut self, _: &str) -> Result<Option<String>> {
        Ok(None)
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        Ok(self.files[name].clone())
    }
}

impl Job {
    /// A model of `samples/reasons`, with its training rows.
    fn new(model: &str, query: &str) -> Self {
        let table = Table::parse(&String::from_utf8(sample("training.tsv")).unwrap());
        let files = [("model".into(), sample(model))].into();
        Self { files, options: Options::parse(query).unwrap(), table }
    }

    fn of_sample(facts: &Json) -> Self {
        Self::new(facts["model"].as_str().unwrap(), facts["options"].as_str().unwrap_or_default())
    }

    fn of_case(case: &Case) -> Self {
        let files = case.step_files().into_iter().chain([("model".into(), case.model_file())]);
        let table = case.table("rows.tsv").expect("rows");
        let job = Self { files: files.collect(), options: case.options(), table };
        case.levels_file().into_iter().fold(job, |job, it| job.with_file("levels", it))
    }

    fn with(mut self, option: &str, value: &str) -> Self {
        self.options.set(option, value).unwrap();
        self
    }

    fn with_file(mut self, option: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(option.into(), content.into());
        self.with(option, option)
    }

    fn load(&self, shows_prepared: bool) -> Result<Arc<Scorer>> {
        let argument = ModelArgument { name: "model".into(), options: self.options.clone() };
        argument.showing_prepared(shows_prepared).scorer(&mut self.clone(), &Cache::new())
    }

    /// Each row's cells, in the model's order.
    fn rows(&self, scorer: &Scorer) -> impl Iterator<Item = Vec<scoredata_core::Value<'_>>> {
        let columns = bind_by_name(scorer.model().schema(), &self.table.header).unwrap();
        (self.table.rows.iter())
            .map(move |row| columns.iter().map(|&it| Table::value(&row[it])).collect())
    }

    /// The JSON of the audit of its rows.
    fn audit(&self) -> Json {
        let scorer = self.load(false).unwrap();
        let mut auditor = Auditor::new(scorer.clone());
        let mut audit = auditor.start();
        self.rows(&scorer).for_each(|row| auditor.add(&mut audit, &row).unwrap());
        serde_json::to_value(audit.report()).unwrap()
    }

    fn with_baseline(self) -> Self {
        let json = self.audit().to_string();
        self.with_file("baseline", json)
    }

    /// For each of the first rows, the reasons that are kept, in order, and then the bias.
    fn reasons(&self) -> Result<Vec<Vec<(String, f64)>>> {
        let scorer = self.load(false)?;
        let mut explainer = Explainer::new(scorer.clone())?;
        let each = self.rows(&scorer).take(ROWS).map(|row| {
            let found = explainer.explain(&encode(&scorer, row)?).expect("the row has a score");
            let named = |&at: &usize| (scorer.reasons()[at].name.clone(), found.reasons[at]);
            Ok(found.ranked.iter().map(named).chain([(BIAS.into(), found.bias)]).collect())
        });
        each.collect()
    }

    fn refusal(&self) -> String {
        self.reasons().expect_err("the model is refused").to_string()
    }
}
