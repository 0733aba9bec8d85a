//! `scoredata compare`: what changes when one model replaces another.

mod view;

use std::path::PathBuf;

use scoredata_core::ModelArgument;
use scoredata_core::compare::{Comparer, Limit};
use scoredata_core::metrics::Evaluator;
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, Wanted};

use crate::summarize;
use crate::truths::{self, Labelled};

const EXAMPLES: &str = "\
Examples:
  scoredata compare old.json new.json
  scoredata compare old.json new.json holdout.parquet --html change.html
  scoredata compare old.json new.json holdout.csv --limit findings=0 --limit labels_changed=2%
  scoredata compare old.json new.json holdout.csv --label churned --limit worse_auc=0.005";

/// The arguments of `scoredata compare`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model in use
    old: PathBuf,
    /// The model that would replace it
    new: PathBuf,
    /// CSV, TSV, Parquet or ORC files, or a table's folder; - reads stdin; none compares the files
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The column with the true class or value, to measure both models against it
    #[arg(long, value_name = "COLUMN", requires = "inputs")]
    label: Option<String>,
    #[command(flatten)]
    truths: truths::Flags,
    /// Exit with status 1 past this: findings, labels_changed (rows, or a share as 2%), mean_change,
    /// mean_abs_change, max_abs_change or, with --label, a measure's loss such as worse_auc
    #[arg(long, value_name = "NAME=MOST")]
    limit: Vec<Limit>,
    /// Options for the old model alone, as in SQL: trees=best&unseen=missing
    #[arg(long, value_name = "OPTIONS", default_value = "", hide_default_value = true)]
    old_options: String,
    /// Options for the new model alone
    #[arg(long, value_name = "OPTIONS", default_value = "", hide_default_value = true)]
    new_options: String,
    #[command(flatten)]
    flags: summarize::Flags,
}

/// Compares the two files, and their scores on the inputs as one table.
pub fn run(args: &Args) -> Result<()> {
    let flags = &args.flags;
    let argument = |path, query| {
        let ModelArgument { name, options } = flags.options.argument(path)?;
        let options = options.with_query(query).map_err(|it| Error::Usage(it.to_string()))?;
        Ok::<_, Error>(ModelArgument { name, options })
    };
    let models = [argument(&args.old, &args.old_options)?, argument(&args.new, &args.new_options)?];
    let files: Vec<_> = models.iter().flat_map(|it| it.file_names()).map(PathBuf::from).collect();
    let parts = flags.parts(&args.inputs, &files)?;
    let [old, new] = models.map(|it| flags.scorer(&it, &args.inputs));
    let scorers = [old?, new?];
    let new_comparer = || Comparer::new(&scorers[0], &scorers[1]).map_err(Error::failed);
    let labelled = args.label.as_ref().map(|label| Labelled::new(&scorers, label, &args.truths));
    let labelled = labelled.transpose()?;
    let new_evaluator = || labelled.as_ref().map(Labelled::evaluator).transpose();
    let new_worker = || {
        let (mut comparer, mut evaluator) = (new_comparer()?, new_evaluator()?);
        Ok(move |rows: &dyn Chunk, before| {
            let (mut comparison, mut held) = (comparer.start(), Vec::new());
            let batch = rows.batch(&mut held)?;
            let evaluation = evaluator.as_mut().map(|it| truths::evaluate(it, rows, &batch));
            comparer.add_batch(&mut comparison, &batch, before);
            Ok((comparison, evaluation.transpose()?))
        })
    };
    let (mut total, evaluator) = (new_comparer()?.start(), new_evaluator()?);
    let mut evaluation = evaluator.as_ref().map(Evaluator::start);
    let extras = labelled.as_ref().map(Labelled::extras).unwrap_or_default();
    let wanted = Wanted { scorers: &scorers, extras: &extras };
    flags.read(&parts, wanted, new_worker, |(changes, sums)| {
        let merged = evaluation.as_mut().zip(sums).map_or(Ok(()), |(all, more)| all.merge(more));
        merged.and_then(|()| total.merge(changes)).map_err(Error::failed)
    })?;
    let mut report = total.report();
    report.measures = evaluator.zip(evaluation).map(|(evaluator, all)| evaluator.contrast(all));
    let breaches = report.breaches(&args.limit, !args.inputs.is_empty());
    let page = || view::page(&report, args, &breaches);
    flags.show(serde_json::to_string(&report), view::text(&report), page)?;
    truths::verdict(&breaches)
}
