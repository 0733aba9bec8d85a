//! Works through a stream of batches on several threads, in order and in bounded memory.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use scoredata_shell::{Error, Result};
use scoredata_table::{Rows, Table};

/// More threads than this would only wait for the input, each holding a batch.
const MOST_THREADS: usize = 256;

/// The number of threads that `--threads` asks for, else one per core.
pub fn threads(asked: Option<NonZeroUsize>) -> usize {
    let threads = asked.or_else(|| thread::available_parallelism().ok());
    threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS)
}

/// The batches of all tables as one stream, so that the same workers serve all of them. `plan`
/// gives the columns to keep of a table, and what goes with each of its batches.
pub fn planned<'a, Plan: Send + Sync>(
    tables: impl Iterator<Item = Result<Table<'a>>> + Send,
    plan: impl Fn(&mut Table<'a>) -> Result<(Vec<usize>, Plan)> + Send,
) -> impl Iterator<Item = Result<(Arc<Plan>, Rows<'a>)>> + Send {
    tables.flat_map(move |table| {
        let batches = table.and_then(|mut table| {
            let (kept, plan) = plan(&mut table)?;
            let plan = Arc::new(plan);
            Ok(table.batches(&kept).map(move |rows| Ok((Arc::clone(&plan), rows?))))
        });
        let (batches, error) = batches.map_or_else(|it| (None, Some(it)), |it| (Some(it), None));
        batches.into_iter().flatten().chain(error.map(Err))
    })
}

/// Passes each batch through a worker and then, in the batches' order, to `sink`. Each thread has
/// its own worker and holds one batch at a time. The earliest error ends the run.
pub fn run<Batch, Done, Worker>(
    threads: usize,
    batches: impl Iterator<Item = Result<Batch>> + Send,
    new_worker: impl Fn() -> Result<Worker> + Sync,
    sink: impl FnMut(Done) -> Result<()> + Send,
) -> Result<()>
where
    Worker: FnMut(Batch) -> Result<Done>,
{
    // The sink is a baton: whoever takes a batch awaits it from the taker of the batch before.
    // A thread that fails drops the baton, which stops all that come after it.
    let (start, first_turn) = mpsc::channel();
    let _ = start.send(sink);
    let source = Mutex::new(Some((batches, first_turn)));
    let take = || {
        let mut source = source.lock().ok()?;
        let (mut batches, turn) = source.take()?;
        let batch = batches.next()?;
        let (pass_on, next_turn) = mpsc::channel();
        *source = batch.is_ok().then_some((batches, next_turn));
        Some((batch, turn, pass_on))
    };
    let work = || {
        let mut worker = new_worker()?;
        while let Some((batch, turn, pass_on)) = take() {
            let done = batch.and_then(&mut worker);
            let Ok(mut sink) = turn.recv() else { break };
            sink(done?)?;
            let _ = pass_on.send(sink);
        }
        Ok::<_, Error>(())
    };
    thread::scope(|scope| {
        // Where the system grants fewer threads, those that started do all the work.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        others.into_iter().fold(work(), |outcome, other| {
            outcome.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs endless batches until 500 or `first_bad` stops them.
    fn outcome(first_bad: u32) -> (Vec<u32>, Result<()>) {
        let worker = move |batch: u32| {
            (0..batch % 7).for_each(|_| thread::yield_now());
            if batch < first_bad { Ok(batch) } else { Err(Error::at(batch, "bad")) }
        };
        let batches = (0..).take_while(|&batch| batch < 500 || first_bad < 500).map(Ok);
        let mut seen = Vec::new();
        let sink = |batch| {
            seen.push(batch);
            Ok(())
        };
        let result = run(8, batches, || Ok(worker), sink);
        (seen, result)
    }

    #[test]
    fn batches_keep_their_order() {
        let (seen, result) = outcome(u32::MAX);
        assert!(result.is_ok());
        assert_eq!(seen, (0..500).collect::<Vec<_>>());
    }

    #[test]
    fn the_earliest_error_ends_an_endless_stream() {
        let (seen, result) = outcome(123);
        assert_eq!(result.unwrap_err().to_string(), "123: bad");
        assert_eq!(seen, (0..123).collect::<Vec<_>>());
    }
}
