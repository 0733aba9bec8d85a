//! `scoredata audit`: how well a file fits a model.

mod view;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scoredata_core::audit::{Audit, Auditor, Baseline};
use scoredata_core::{Disk, Files, Scorer, counted, text};
use scoredata_shell::{Error, Result};
use scoredata_table::{Chunk, Part, Wanted};

use crate::summarize;

const EXAMPLES: &str = "\
Examples:
  scoredata audit wage.zip adult.csv.gz --html audit.html
  scoredata audit churn.json last_month/ --json > baseline.json
  scoredata audit churn.json today.parquet --baseline baseline.json --rules rules.json --fail-on fault";

/// How much of a file is searched for a baseline's JSON.
const MOST_LEADING_BYTES: u64 = 4 << 20;

/// The least that fails an audit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Severity {
    /// Broken data
    Fault,
    /// That, or a shift
    Notice,
}

/// The arguments of `scoredata audit`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("baseline", taking_rows))]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// CSV, TSV, Parquet or ORC files, or a table's folder; - reads stdin
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Exit with status 1 on such a finding
    #[arg(long, value_name = "KIND", ignore_case = true)]
    fail_on: Option<Severity>,
    #[command(flatten)]
    flags: summarize::Flags,
}

/// Here the option `baseline` also takes the earlier rows themselves, in any number of files.
fn taking_rows(flag: clap::Arg) -> clap::Arg {
    let help = "Hold the rows against an earlier file or folder of rows, or the JSON of a baseline";
    flag.action(clap::ArgAction::Append).help(help).help_heading(None)
}

impl Args {
    fn baselines(&self) -> Vec<PathBuf> {
        let given = self.flags.options.given().filter(|&(option, _)| option == "baseline");
        given.map(|(_, path)| path.into()).collect()
    }
}

/// Audits the inputs as one table. Findings are its result, and a failure only on request.
pub fn run(args: &Args) -> Result<()> {
    let flags = &args.flags;
    let parts = flags.parts(&args.inputs, &flags.options.files(&args.model)?)?;
    let earlier = flags.parts(&args.baselines(), &[])?;
    let mut model = flags.options.argument(&args.model)?;
    model.options.baseline = None;
    let scorer = flags.scorer(&model, &args.inputs)?;
    let auditor = Auditor::new(Arc::clone(&scorer));
    auditor.check_files().map_err(Error::failed)?;
    let baseline = match &earlier[..] {
        [] => None,
        [only] if is_json(&only.path) => Some(stored(&only.path)?),
        parts if parts.iter().any(|part| is_json(&part.path)) => {
            return Err(Error::Usage("--baseline takes one audit's JSON, or else rows".into()));
        }
        parts => Some(audit(parts, &scorer, flags)?.baseline()),
    };
    let failed = |cause| Error::at("--baseline", cause);
    baseline.iter().try_for_each(|it| it.check_suits(&auditor.start())).map_err(failed)?;
    let audit = audit(&parts, &scorer, flags)?;
    let report = baseline.map_or_else(|| Ok(audit.report()), |it| audit.report_against(&it));
    let report = report.map_err(failed)?;
    flags
        .show(serde_json::to_string(&report), view::text(&report), || view::page(&report, args))?;
    let (faults, notices) = (report.faults as u64, report.notices.len() as u64);
    if args.fail_on.is_some_and(|least| faults > 0 || least == Severity::Notice && notices > 0) {
        let (faults, notices) = (counted(faults, "fault"), counted(notices, "notice"));
        return Err(Error::Failed(format!("the audit found {faults} and {notices}")));
    }
    Ok(())
}

/// Goes by the name, or by how a file starts, since a pipe can be read only once. A SQL client may
/// have put a header before the JSON, and borders as wide as it is.
fn is_json(path: &Path) -> bool {
    let holds_json = || {
        let mut start = Vec::new();
        File::open(path).ok()?.take(MOST_LEADING_BYTES).read_to_end(&mut start).ok()?;
        let text = text::decode(&start).0;
        let bare =
            text.trim_start().strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"'));
        let mut keys = text.split('{').skip(1).map(|it| it.trim_start_matches(['"', '\\']));
        Some(bare || keys.any(|it| it.starts_with("distributions")))
    };
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
        || path.is_file() && holds_json().unwrap_or(false)
}

fn stored(path: &Path) -> Result<Baseline> {
    let json = Disk.read(&path.to_string_lossy()).map_err(Error::failed)?;
    Baseline::from_json(&json).map_err(|cause| Error::at(path.display(), cause))
}

fn audit(parts: &[Part], scorer: &Arc<Scorer>, flags: &summarize::Flags) -> Result<Audit> {
    let failed = |cause| Error::at("the audit", cause);
    // An audit is as large as the model, and no order of rows changes it. So each thread keeps one.
    let audits = Mutex::new(Vec::new());
    let new_worker = || {
        let mut auditor = Auditor::new(Arc::clone(scorer));
        let audit = Arc::new(Mutex::new(auditor.start()));
        locked(&audits).push(Arc::clone(&audit));
        Ok(move |rows: &dyn Chunk, _| {
            auditor.add_batch(&mut locked(&audit), &rows.batch(&mut Vec::new())?).map_err(failed)
        })
    };
    flags.read(parts, Wanted::of(scorer), new_worker, Ok)?;
    let audits = locked(&audits);
    let mut total = locked(&audits[0]).clone();
    audits[1..].iter().try_for_each(|more| total.merge(&locked(more)).map_err(failed))?;
    Ok(total)
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
