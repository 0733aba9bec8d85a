//! Calls a user's R or Python function once for each group of a stream of Hive text rows.
//!
//! One thread parses rows and sends each finished group to the interpreter. The calling thread
//! reads the answers, which come in the same order, and writes them. The pipe between the two is
//! the only queue, so memory follows the largest group.

mod cell;
mod frame;
mod groups;
mod interpreter;
mod job;
mod past_keys;
mod results;
mod statement;

use std::io::{self, BufReader, BufWriter, Write};
use std::sync::mpsc::{self, Receiver};
use std::{env, thread};

use scoredata_core::text;

use self::groups::Groups;
use self::interpreter::Interpreter;
pub use self::job::{Job, OnError, Settings};
use self::results::Results;
pub use self::statement::statement;
use scoredata_shell::hive_text::{self, Escaping, Status};
use scoredata_shell::{Error, Result, Stdout, report};

const BUFFER_BYTES: usize = 1 << 16;

/// Runs `job` from stdin to stdout.
pub fn run(job: &Job) -> Result<()> {
    check_clustering(job)?;
    let escaping = Escaping::from_environment();
    let (mut interpreter, mut requests) = Interpreter::start(job)?;
    let (sender, keys) = mpsc::channel();
    let mut groups = Groups::new(job, escaping);
    // Not joined after a failure, when it may be waiting for input that never comes.
    let feeder = thread::spawn(move || {
        let input =
            BufReader::with_capacity(BUFFER_BYTES, text::decode_stream(io::stdin().lock(), None));
        let outcome = groups.split(input, |key, group| {
            // The other thread reports why the interpreter stopped reading.
            let _ = sender.send(Ok(key.to_owned()));
            group.write(&mut requests).map_err(|cause| Error::at("the interpreter", cause))
        });
        let _ = outcome.map_err(|error| sender.send(Err(error)));
    });
    interpreter.await_script()?;
    write_answers(job, &mut interpreter, &keys, Results::new(job, escaping))?;
    feeder.join().map_err(|_| Error::Failed("the input was not read to its end".into()))?;
    interpreter.finish()
}

/// `CLUSTER BY` puts the script after a shuffle. A map task may see only a part of a group, and no
/// key would return to show it. Hive exports the task's settings.
fn check_clustering(job: &Job) -> Result<()> {
    let is_map_task = match env::var("hive_tez_vertex_name") {
        Ok(vertex) => vertex.starts_with("Map "),
        Err(_) => env::var("mapreduce_task_ismap").is_ok_and(|it| it == "true"),
    };
    if is_map_task && !job.is_grouped {
        return Err(Error::Failed(
            "this is a map task, so CLUSTER BY is missing from the query, and tasks may share a \
             group; add it, or --grouped if each group lies whole in one split of the table"
                .into(),
        ));
    }
    Ok(())
}

fn write_answers(
    job: &Job,
    interpreter: &mut Interpreter,
    keys: &Receiver<Result<String>>,
    mut results: Results<'_>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, Stdout::default());
    let mut status = Status::start();
    for (done, key) in keys.iter().enumerate() {
        let key = key?;
        status.tell(format_args!("{done} groups done"));
        let answer = interpreter.answer(&key)?;
        match (answer.and_then(|frame| results.lines(&frame)), job.on_error) {
            (Ok(lines), _) => out.write_all(&lines).map_err(|e| Error::writing("stdout", e))?,
            (Err(cause), OnError::Skip) => {
                report(format_args!("scoredata: skipped the group {key}: {cause}"));
                hive_text::add_to_counter("SKIPPED_GROUPS", 1);
            }
            (Err(cause), OnError::Fail) => {
                return Err(Error::Failed(format!(
                    "the group {key} failed: {cause} (--on-error skip would go on without it)"
                )));
            }
        }
    }
    out.flush().map_err(|cause| Error::writing("stdout", cause))
}
