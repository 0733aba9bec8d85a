//! The audit: silent on clean rows, specific about faulty ones, and the same however rows are dealt.

mod baseline;
mod clean;
mod faults;
mod seasons;
mod state;

use std::fs;
use std::io::read_to_string;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::read::GzDecoder;
use scoredata_core::audit::{Audit, Auditor, Report};
use scoredata_core::bind_by_name;
use scoredata_core::{Options, Scorer, Value};
use scoredata_tests::Table;

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A model and rows for it, which a test may spoil.
#[derive(Clone)]
struct Job {
    scorer: Arc<Scorer>,
    /// The columns are in the model's order.
    table: Table,
}

impl Job {
    fn new(scorer: Scorer, table: &Table) -> scoredata_core::Result<Self> {
        let columns = bind_by_name(scorer.model().schema(), &table.header)?;
        let pick = |row: &Vec<String>| columns.iter().map(|&it| row[it].clone()).collect();
        let table =
            Table { header: pick(&table.header), rows: table.rows.iter().map(pick).collect() };
        Ok(Self { scorer: Arc::new(scorer), table })
    }

    fn of_file(model: &str, query: &str, table: &Table) -> Self {
        let options = Options::parse(&format!("findings=all&{query}")).unwrap();
        let file = fs::read(path(model)).unwrap();
        Self::new(Scorer::load(&file, &options, None).unwrap(), table).unwrap()
    }

    /// The demo's rows, with one of its two model files.
    fn demo(model: &str, query: &str) -> Self {
        let file =
            fs::File::open(path("../hive-scripts/demo/adult_data_set/adult.csv.gz")).unwrap();
        let text =
            read_to_string(GzDecoder::new(file)).unwrap().replace(',', "\t").replace('"', "");
        Self::of_file(&format!("../hive-scripts/demo/{model}"), query, &Table::parse(&text))
    }

    /// A model of `samples/models`, with rows like those it was trained on.
    fn sample(model: &str) -> Self {
        Self::of_file(&format!("samples/models/{model}"), "", &sample_rows("accounts.tsv"))
    }

    fn column(&self, name: &str) -> usize {
        self.table.header.iter().position(|it| it == name).expect("a feature's name")
    }

    fn with_rows(&self, rows: &[Vec<String>]) -> Self {
        let table = Table { header: self.table.header.clone(), rows: rows.to_vec() };
        Self { scorer: self.scorer.clone(), table }
    }

    fn first(&self, count: usize) -> Self {
        self.with_rows(&self.table.rows[..count])
    }

    fn swap(mut self, a: &str, b: &str) -> Self {
        let (a, b) = (self.column(a), self.column(b));
        self.table.rows.iter_mut().for_each(|row| row.swap(a, b));
        self
    }

    /// Replaces each cell of a column by what `change` makes of its row's number and its text.
    fn change(mut self, name: &str, change: impl Fn(usize, &str) -> String) -> Self {
        let column = self.column(name);
        for (number, row) in self.table.rows.iter_mut().enumerate() {
            row[column] = change(number, &row[column]);
        }
        self
    }

    fn add(auditor: &mut Auditor, audit: &mut Audit, rows: &[Vec<String>]) {
        for row in rows {
            let values = row.iter().map(|cell| match cell.as_str() {
                Table::NULL => Value::Null,
                text => Value::Field(text.as_bytes()),
            });
            auditor.add(audit, &values.collect::<Vec<_>>()).unwrap();
        }
    }

    fn audit(&self) -> Audit {
        let mut auditor = Auditor::new(self.scorer.clone());
        let mut audit = auditor.start();
        Self::add(&mut auditor, &mut audit, &self.table.rows);
        audit
    }

    fn report(&self) -> Report {
        self.audit().report()
    }
}

fn sample_rows(name: &str) -> Table {
    Table::parse(&fs::read_to_string(path("samples").join(name)).unwrap())
}

/// The audit of about a million copies of the same rows.
fn multiplied(mut audit: Audit) -> Audit {
    (0..20).for_each(|_| audit.merge(&audit.clone()).unwrap());
    audit
}
