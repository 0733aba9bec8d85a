//! The label, weight and group columns of the commands that measure models.

use std::sync::Arc;

use scoredata_core::metrics::{Evaluation, Evaluator, Role, Truths};
use scoredata_core::{Batch, Fault, Scorer};
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, Extra};

/// The flags that go with `--label`.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Flags {
    /// The column with each row's weight
    #[arg(long, value_name = "COLUMN", requires = "label")]
    pub weight: Option<String>,
    /// Also measure the rows of each value of this column; limits then hold for each group too
    #[arg(long, value_name = "COLUMN", requires = "label")]
    by: Option<String>,
}

/// Those columns, for some models.
pub struct Labelled<'a> {
    scorers: &'a [Arc<Scorer>],
    truths: Truths,
    /// The names of the classes of all models.
    classes: Vec<String>,
}

impl<'a> Labelled<'a> {
    pub fn new(scorers: &'a [Arc<Scorer>], label: &str, flags: &Flags) -> Result<Self> {
        let truths =
            Truths { label: label.into(), weight: flags.weight.clone(), by: flags.by.clone() };
        truths.check(scorers).map_err(|cause| Error::Usage(cause.to_string()))?;
        let classes = scorers.iter().flat_map(|it| it.labels()).cloned().collect();
        Ok(Self { scorers, truths, classes })
    }

    /// What a table must have besides the models' inputs.
    pub fn extras(&self) -> Vec<Extra<'_>> {
        let extra = |(role, name)| Extra {
            name,
            levels: if role == Role::Label { &self.classes } else { &[] },
            is_text: role == Role::Group,
        };
        self.truths.columns(self.scorers).into_iter().map(extra).collect()
    }

    pub fn evaluator(&self) -> Result<Evaluator> {
        Evaluator::new(self.scorers, &self.truths).map_err(Error::failed)
    }
}

/// Evaluates the batch of some rows. An error names its line.
pub fn evaluate(
    evaluator: &mut Evaluator,
    rows: &dyn Chunk,
    batch: &Batch<'_>,
) -> Result<Evaluation> {
    evaluator.run(batch).map_err(|Fault { row, array, error }| rows.blame(row, array, &error))
}

/// The end of a gate.
pub fn verdict(breaches: &[String]) -> Result<()> {
    if breaches.is_empty() { Ok(()) } else { Err(Error::failed(breaches.join("; "))) }
}
