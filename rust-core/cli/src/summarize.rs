//! What the commands that sum up a table share: their flags, their reading and their output.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scoredata_core::{Cache, Disk, ModelArgument, Scorer};
use scoredata_shell::{Error, Result, print};
use scoredata_table::{self as table, Chunk, Part, Request, Rows, Wanted};

use crate::{model, output, pipeline, spare};

/// The flags of such a command.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Also write the result as one page with charts
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Print the result as JSON, with the fields of the SQL function
    #[arg(long)]
    json: bool,
    /// The number of threads (default: one per core)
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    input: table::Flags,
    #[command(flatten)]
    pub options: model::Flags,
}

impl Flags {
    /// The files of `inputs`, none of which the page may replace; nor may it one of the `others`.
    pub fn parts(&self, inputs: &[PathBuf], others: &[PathBuf]) -> Result<Vec<Part>> {
        let parts = table::parts(inputs)?;
        let read: Vec<_> = parts.iter().map(|part| &part.path).chain(others).collect();
        spare::check(self.html.as_deref(), &read).map(|()| parts)
    }

    fn request<'a>(&'a self, wanted: Wanted<'a>) -> Request<'a> {
        Request {
            flags: &self.input,
            wanted,
            batch_rows: usize::MAX,
            positions_matter: false,
            may_be_empty: false,
            shows_progress: true,
        }
    }

    /// Loads a model for the types of the first of the `inputs`.
    pub fn scorer(&self, model: &ModelArgument, inputs: &[PathBuf]) -> Result<Arc<Scorer>> {
        let scorer = model.scorer(&mut Disk, &Cache::new()).map_err(Error::failed)?;
        let mut parts = table::parts(inputs)?;
        parts.retain(|part| part.path.is_file());
        // The run itself says what is wrong with a file.
        let first = self.request(Wanted::of(&scorer)).survey(&parts[..parts.len().min(8)]).next();
        let types = first.and_then(Result::ok).map(|table| table.input_types());
        model::typed(model, &scorer, &types.unwrap_or_default())
    }

    /// Passes each batch of the parts, with the number of rows before it, through a worker, and what
    /// that makes of it to `sink`, in order.
    pub fn read<Done, Worker>(
        &self,
        parts: &[Part],
        wanted: Wanted<'_>,
        new_worker: impl Fn() -> Result<Worker> + Sync,
        sink: impl FnMut(Done) -> Result<()> + Send,
    ) -> Result<()>
    where
        Worker: FnMut(&dyn Chunk, u64) -> Result<Done>,
    {
        let request = self.request(wanted);
        let mut count = 0;
        let batches = pipeline::planned(request.open_each(parts), |_| Ok((Vec::new(), ())));
        let numbered = batches.map(move |batch| {
            let ((_, rows), before) = (batch?, count);
            count += rows.rows() as u64;
            Ok((rows, before))
        });
        let new_worker = || {
            new_worker().map(|mut work| move |(rows, before): (Rows<'_>, _)| work(&rows, before))
        };
        pipeline::run(pipeline::threads(self.threads), numbered, new_worker, sink)
    }

    /// Writes the page if one is wanted, and prints the JSON or the text. A reader that stops early
    /// is no failure, so that a gate still gives its verdict.
    pub fn show(
        &self,
        json: serde_json::Result<String>,
        text: String,
        page: impl FnOnce() -> String,
    ) -> Result<()> {
        if let Some(path) = &self.html {
            output::write_file(path, page())?;
        }
        match print(if self.json { json.expect("plain fields serialize") + "\n" } else { text }) {
            Err(Error::ClosedPipe) => Ok(()),
            printed => printed,
        }
    }

    /// A model's path with the options that were given, for a page.
    pub fn describe(&self, model: &Path) -> String {
        let flags = self.options.given().map(|(flag, value)| format!(" --{flag} {value}"));
        format!("{}{}", model.display(), flags.collect::<String>())
    }
}
