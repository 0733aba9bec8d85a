//! `scoredata score`: tables in, the same tables with their scores out.

mod keep;
mod parquet;
mod text;

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use scoredata_core::{Call, ColumnType};

use self::keep::Keep;
use self::text::Style;
use crate::model::Extras;
use crate::output::Output;
use crate::{model, pipeline, spare};
use scoredata_shell::{Error, Result, report};
use scoredata_table::{self as table, Format, Request, Table};

const EXAMPLES: &str = "\
Examples:
  scoredata score wage.zip adult.csv.gz -o scored.csv
  scoredata score churn.json customers.parquet --keep id --probabilities -o churn.parquet
  scoredata score churn.json warehouse/customers -o churn.csv
  cat rows.tsv | scoredata score model.txt --format tsv --unseen missing --keep none";

/// The most results of a batch, so that a wide explanation stays small.
const BATCH_RESULTS: usize = 1 << 18;

const OTHER_FORMAT: &str = "its format is not the first input's; score it in a run of its own";

/// The arguments of `scoredata score`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// CSV, TSV, Parquet or ORC files, or a table's folder; - or none reads stdin
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write this file, whole or not at all, instead of stdout. A name in .csv, .tsv or .parquet
    /// chooses the format, and one in .gz is gzipped
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    /// The input columns to pass through: names between commas, all (default) or none
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
    #[command(flatten)]
    extras: Extras,
    /// Start the name of each added column with this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    prefix: String,
    /// The number of threads (default: one per core)
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    input: table::Flags,
    #[command(flatten)]
    options: model::Flags,
}

/// What the writers of both formats work from.
struct Job<'a> {
    /// Makes what one thread scores with.
    new_call: &'a (dyn Fn() -> Result<Call> + Sync),
    keep: Keep,
    /// The names of the added columns, with their prefix.
    added: Vec<String>,
    added_types: Vec<ColumnType>,
    threads: usize,
    output: Output,
}

/// Scores the inputs into one output.
pub fn run(args: &Args) -> Result<()> {
    let parts = match &args.inputs[..] {
        [] if io::stdin().is_terminal() => {
            return Err(Error::Usage("name a file to score, or pipe one in".into()));
        }
        [] => table::parts(&["-".into()])?,
        inputs => table::parts(inputs)?,
    };
    let scorer = args.extras.scorer(&args.options, &args.model)?;
    args.extras.start(&scorer)?;
    let (names, added_types): (Vec<_>, _) = args.extras.fields(&scorer).into_iter().unzip();
    let added: Vec<_> = names.iter().map(|it| args.prefix.clone() + it).collect();
    let out = args.out.as_deref().filter(|&path| path != "-");
    let files: Vec<_> = parts.iter().map(|part| &part.path).collect();
    spare::check(out, &args.options.files(&args.model)?)?;
    // After `>>`, the run would read its own output without end.
    spare::check(out.or(Some(Path::new("/dev/stdout"))), &files)?;
    let is_on_screen = out.is_none() && io::stdout().is_terminal();
    let request = Request {
        flags: &args.input,
        wanted: table::Wanted::of(&scorer),
        batch_rows: (BATCH_RESULTS / added.len()).max(1),
        positions_matter: true,
        may_be_empty: false,
        shows_progress: !is_on_screen,
    };
    let mut tables = request.open_each(&parts);
    let first = tables.next().expect("there is a part, and one is always opened")?;
    let types = first.input_types();
    let typed = model::typed(&args.extras.argument(&args.options, &args.model)?, &scorer, &types)?;
    let new_call = &|| args.extras.start(&typed);
    let (style, kind) = (style(&first, out, is_on_screen)?, quoting(&first));
    let others = tables.map(|table| match table? {
        table if quoting(&table) == kind => Ok(table),
        table => Err(Error::at(table.name(), OTHER_FORMAT)),
    });
    let job = Job {
        new_call,
        keep: Keep::new(&args.keep, &first, &added)?,
        added,
        added_types,
        threads: pipeline::threads(args.threads),
        output: Output::open(out)?,
    };
    let tally = match style {
        Some(style) => text::score(job, style, [Ok(first)].into_iter().chain(others))?,
        None => parquet::score(job, (request, &parts), first, others)?,
    };
    report(format_args!("scoredata: {tally}"));
    Ok(())
}

/// Whether a table's fields may be quoted, if it is text. All inputs must agree in this.
fn quoting(table: &Table<'_>) -> Option<bool> {
    if let Table::Text(text) = table { Some(text.dialect().quoting) } else { None }
}

/// The output's style of text, or `None` for Parquet. Its name decides, and else the first input.
fn style(first: &Table<'_>, out: Option<&Path>, is_on_screen: bool) -> Result<Option<Style>> {
    let refuse = |fault: &str| Err(Error::Usage(fault.into()));
    Ok(match (first, out.and_then(Format::of_name)) {
        (_, Some(Format::Orc)) => {
            return refuse("ORC is not written; name the output FILE.parquet, .csv or .tsv");
        }
        (Table::Columnar(_), None) if is_on_screen => {
            return refuse("Parquet is no sight for a terminal; add -o FILE.parquet or FILE.csv");
        }
        (_, Some(Format::Parquet)) | (Table::Columnar(_), None) => None,
        (Table::Columnar(_), Some(Format::Csv)) => Some(Style::CSV),
        (Table::Columnar(_), Some(Format::Tsv)) => Some(Style::TSV),
        (Table::Text(text), Some(Format::Tsv)) if text.dialect().separator != b'\t' => {
            Some(Style::TSV)
        }
        (Table::Text(text), _) => Some(Style { dialect: text.dialect(), mark: text.mark() }),
    })
}
