//! `scoredata compare`: what changes when one model replaces another.

mod limit;
mod view;

use std::path::PathBuf;

use scoredata_core::ModelArgument;
use scoredata_core::compare::Comparer;
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, Wanted};

use self::limit::Limit;
use crate::summarize;

const EXAMPLES: &str = "\
Examples:
  scoredata compare old.json new.json
  scoredata compare old.json new.json holdout.parquet --html change.html
  scoredata compare old.json new.json holdout.csv --limit findings=0 --limit labels_changed=2%";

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
    /// Exit with status 1 past this: findings, labels_changed (rows, or a share as 2%), mean_change,
    /// mean_abs_change or max_abs_change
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
    let new_worker = || {
        let mut comparer = new_comparer()?;
        Ok(move |rows: &dyn Chunk, before| {
            let mut comparison = comparer.start();
            comparer.add_batch(&mut comparison, &rows.batch(&mut Vec::new())?, before);
            Ok(comparison)
        })
    };
    let (mut total, wanted) = (new_comparer()?.start(), Wanted { scorers: &scorers, extras: &[] });
    flags.read(&parts, wanted, new_worker, |more| total.merge(more).map_err(Error::failed))?;
    let report = total.report();
    let breaches = limit::breaches(&args.limit, &report, !args.inputs.is_empty());
    let page = || view::page(&report, args, &breaches);
    flags.show(serde_json::to_string(&report), view::text(&report), page)?;
    if breaches.is_empty() { Ok(()) } else { Err(Error::failed(breaches.join("; "))) }
}
