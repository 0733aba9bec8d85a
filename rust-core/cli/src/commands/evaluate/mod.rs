//! `scoredata evaluate`: how well a model's scores agree with the labels.

mod view;

use std::path::PathBuf;

use scoredata_core::metrics::Limit;
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, Wanted};

use crate::summarize;
use crate::truths::{self, Labelled};

const EXAMPLES: &str = "\
Examples:
  scoredata evaluate churn.json holdout.parquet --label churned --html churn.html
  scoredata evaluate churn.json holdout.csv --label churned --threshold 0.3 --by region
  scoredata evaluate churn.json holdout.csv --label churned --limit auc=0.8 --limit log_loss=0.4";

/// The arguments of `scoredata evaluate`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// CSV, TSV, Parquet or ORC files, or a table's folder; - reads stdin
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The column with the true class or value
    #[arg(long, value_name = "COLUMN")]
    label: String,
    #[command(flatten)]
    truths: truths::Flags,
    /// Exit with status 1 if a figure is worse than this: a measure such as auc or log_loss, rows,
    /// or skipped_rows (a number, or a share as 2%)
    #[arg(long, value_name = "NAME=WORST")]
    limit: Vec<Limit>,
    #[command(flatten)]
    flags: summarize::Flags,
}

/// Evaluates the model on the inputs as one table.
pub fn run(args: &Args) -> Result<()> {
    let flags = &args.flags;
    let parts = flags.parts(&args.inputs, &flags.options.files(&args.model)?)?;
    let scorers = [flags.scorer(&flags.options.argument(&args.model)?, &args.inputs)?];
    let labelled = Labelled::new(&scorers, &args.label, &args.truths)?;
    let new_worker = || {
        let mut evaluator = labelled.evaluator()?;
        Ok(move |rows: &dyn Chunk, _| {
            truths::evaluate(&mut evaluator, rows, &rows.batch(&mut Vec::new())?)
        })
    };
    let (evaluator, extras) = (labelled.evaluator()?, labelled.extras());
    let (mut total, wanted) = (evaluator.start(), Wanted { scorers: &scorers, extras: &extras });
    flags.read(&parts, wanted, new_worker, |more| total.merge(more).map_err(Error::failed))?;
    let quality = evaluator.quality(total);
    let breaches = quality.breaches(&args.limit);
    let page = || view::page(&quality, args, &breaches);
    flags.show(serde_json::to_string(&quality), view::text(&quality), page)?;
    truths::verdict(&breaches)
}
