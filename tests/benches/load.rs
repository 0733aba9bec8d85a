//! Measures what loading a model costs, and fails if a stated bound does not hold. Linux only.
//!
//! `cargo bench -p scoredata-tests --bench load -- [sizes | limits | MODEL]...`
//!
//! `sizes` loads 25 MB and 100 MB of each format, `limits` loads hostile files, and the default is
//! both. Each file is read, checked and compiled in a process of its own, with 1 GB of address space.

use std::error::Error;
use std::io::Cursor;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use scoredata_core::{Options, Scorer};
use scoredata_tests::{hostile, synthetic};
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

const CHILD: &str = "--child";
const DEPTH: u32 = 10;
/// One load's time can be a third off the next one's.
const LOADS: usize = 5;
const MOST_MEMORY_PER_BYTE: f64 = 5.0;
/// A quadratic cost would make the time per byte grow fourfold.
const MOST_SLOWDOWN: f64 = 1.5;
const MOST_SECONDS_TO_REFUSE: f64 = 1.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// What a process had used when its load ended. Time is the processor's, the kernel's included.
#[derive(Deserialize, Serialize)]
struct Cost {
    seconds: f64,
    resident_mb: f64,
    refusal: Option<String>,
}

fn load(path: &str) -> Outcome<Cost> {
    let scorer = Scorer::load(&fs::read(path)?, &Options::parse("levels=codes")?, None);
    let number_after = |file: &str, label: &str| -> Outcome<f64> {
        let text = fs::read_to_string(file)?;
        let word = text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(word.ok_or("an unknown layout of /proc")?.parse()?)
    };
    Ok(Cost {
        seconds: number_after("/proc/self/schedstat", "")? / 1e9,
        resident_mb: number_after("/proc/self/status", "VmHWM:")? * 1024.0 / 1e6,
        refusal: scorer.err().map(|error| error.to_string()),
    })
}

fn measure(file: &[u8]) -> Outcome<Cost> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("load-model");
    fs::write(&path, file)?;
    let mut capped = Command::new("sh");
    capped.args(["-c", "ulimit -v 976562 && exec \"$@\"", "sh"]).arg(env::current_exe()?);
    let output = capped.arg(CHILD).arg(&path).output()?;
    fs::remove_file(path)?;
    let death = |_| format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout).map_err(death)?)
}

fn unpacked_mb(file: &[u8]) -> f64 {
    let unpacked = ZipArchive::new(Cursor::new(file)).ok().and_then(|zip| zip.decompressed_size());
    unpacked.unwrap_or(file.len() as u128) as f64 / 1e6
}

/// Prints one model's figures. Returns its seconds per megabyte, and its memory per byte.
fn model(name: &str, file: &[u8]) -> Outcome<(f64, f64)> {
    let (size, mut seconds, mut resident_mb) = (unpacked_mb(file), 0.0, 0.0);
    for _ in 0..LOADS {
        let cost = measure(file)?;
        cost.refusal.map_or(Ok(()), Err)?;
        seconds += cost.seconds / LOADS as f64;
        resident_mb = cost.resident_mb.max(resident_mb);
    }
    let ratio = resident_mb / size;
    println!("{name:36} {size:6.1} MB {seconds:5.2} s  peak {resident_mb:4.0} MB, {ratio:.2}x");
    Ok((seconds / size, ratio))
}

fn sizes(write: synthetic::Writer, format: &str) -> Outcome<()> {
    let file = |trees: f64| write(&synthetic::forest(trees.ceil() as usize, DEPTH));
    let tree_mb = (unpacked_mb(&file(140.0)) - unpacked_mb(&file(130.0))) / 10.0;
    let (small, _) = model(format, &file(25.0 / tree_mb))?;
    let (large, memory) = model(format, &file(100.0 / tree_mb))?;
    if large > MOST_SLOWDOWN * small || memory > MOST_MEMORY_PER_BYTE {
        Err("it takes too much time or memory")?;
    }
    Ok(())
}

fn refusal(&(name, words, make): &hostile::Hostile) -> Outcome<()> {
    let file = make();
    let (size, Cost { seconds, resident_mb, refusal }) = (file.len() as f64 / 1e6, measure(&file)?);
    println!("{name:36} {size:6.1} MB {seconds:5.2} s  peak {resident_mb:4.0} MB");
    match refusal.ok_or("it was accepted")? {
        message if !message.contains(words) => Err(message)?,
        _ if seconds > MOST_SECONDS_TO_REFUSE => Err("its refusal is slow")?,
        _ => Ok(()),
    }
}

fn main() -> Outcome<ExitCode> {
    let mut jobs: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    match &jobs[..] {
        [flag, path] if flag == CHILD => {
            println!("{}", serde_json::to_string(&load(path)?)?);
            return Ok(ExitCode::SUCCESS);
        }
        [] => jobs.extend(["sizes", "limits"].map(String::from)),
        _ => {}
    }
    let mut status = ExitCode::SUCCESS;
    let mut report = |name: &str, outcome: Outcome<()>| {
        if let Err(fault) = outcome {
            println!("FAILED {name}: {fault}");
            status = ExitCode::FAILURE;
        }
    };
    for job in &jobs {
        match job.as_str() {
            "sizes" => synthetic::WRITERS.iter().for_each(|it| report(it.0, sizes(it.1, it.0))),
            "limits" => {
                hostile::SMALL.iter().chain(hostile::LARGE).for_each(|it| report(it.0, refusal(it)))
            }
            path => report(path, model(path, &fs::read(path)?).map(drop)),
        }
    }
    Ok(status)
}
