//! `scoredata evaluate`: how well a model's scores agree with the labels.

mod view;

use std::path::PathBuf;
use std::sync::Arc;

use scoredata_core::metrics::{Evaluator, Metrics};
use scoredata_core::{Fault, fold_name, quote};
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, Extra, Wanted};

use crate::summarize;

const EXAMPLES: &str = "\
Examples:
  scoredata evaluate churn.json holdout.parquet --label churned --html churn.html
  scoredata evaluate churn.json holdout.csv --label churned --json | jq -e '.auc >= 0.8'";

/// A merge passes over all scores so far, so the rows of small files are first gathered to so many.
const MERGED_ROWS: usize = 1024;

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
    /// The column with each row's weight
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    #[command(flatten)]
    flags: summarize::Flags,
}

/// Evaluates the model on the inputs as one table.
pub fn run(args: &Args) -> Result<()> {
    let flags = &args.flags;
    let parts = flags.parts(&args.inputs, &flags.options.files(&args.model)?)?;
    let scorer = flags.scorer(&flags.options.argument(&args.model)?, &args.inputs)?;
    let model = scorer.model();
    if model.schema().input_names().any(|name| fold_name(name) == fold_name(&args.label)) {
        let label = quote(&args.label);
        return Err(Error::Usage(format!("the label {label} is one of the model's own inputs")));
    }
    let mut extras = vec![Extra { name: &args.label, levels: &model.output().labels }];
    extras.extend(args.weight.as_deref().map(|name| Extra { name, levels: &[] }));
    let new_worker = || {
        let mut evaluator = Evaluator::new(Arc::clone(&scorer)).map_err(Error::failed)?;
        Ok(move |rows: &dyn Chunk, _| {
            let metrics = evaluator.run(rows.batch(&mut Vec::new())?);
            let blame = |Fault { row, array, error }| rows.blame(row, array, &error);
            Ok((metrics.map_err(blame)?, rows.rows()))
        })
    };
    let (mut total, mut recent, mut recent_rows) = (Metrics::default(), Metrics::default(), 0);
    let wanted = Wanted { extras: &extras, ..Wanted::of(&scorer) };
    flags.read(&parts, wanted, new_worker, |(more, rows)| {
        recent.merge(more);
        recent_rows += rows;
        if recent_rows >= MERGED_ROWS {
            total.merge(std::mem::take(&mut recent));
            recent_rows = 0;
        }
        Ok(())
    })?;
    total.merge(recent);
    let report = total.report();
    flags.show(serde_json::to_string(&report), view::text(&report), || view::page(&report, args))
}
