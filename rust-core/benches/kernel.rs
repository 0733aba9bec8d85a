//! Times the engines on one model, and prints the figures as JSON.
//!
//! `cargo bench -p scoredata-core --bench kernel -- MODEL ROWS.tsv [--NAME VALUE]...`
//!
//! Rows are encoded beforehand for all but `columns_ns`. Each figure is the best of several passes over all of them.
//! `--scores FILE` writes the scores, `--rows N` takes only the first rows, and `--seconds S` is how
//! long the passes for one figure last. `--only row` and `--only batch` take that one figure, and
//! `--only explain` times TreeSHAP and writes its contributions instead. `--block N` caps the rows
//! of a batch, and `--instructions SET` the vector instructions. Any other name is one of the
//! library's options, such as `--engine walk`.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs, thread};

use peak_alloc::PeakAlloc;
use scoredata_core::bind_by_name;
use scoredata_core::internals::Explainer;
use scoredata_core::internals::{EngineChoice, Inputs, Instructions, Row, TextList};
use scoredata_core::{
    Array, Batch, Data, Extras, InputKind, Options, Scorer, Texts, Value, Workspace,
};
use serde_json::json;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

const LEAST_PASSES: usize = 3;
/// The rows of one of Hive's batches.
const HOST_ROWS: usize = 1024;
/// The rows that `--only batch` holds against single ones.
const CHECKED_ROWS: usize = 10_000;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// What one thread writes to. Two that shared a cache line would slow each other.
#[repr(align(128))]
struct Worker {
    workspace: Workspace,
    scores: Vec<f64>,
}

/// The nanoseconds of CPU time that this thread has had, as Linux counts them.
fn thread_time() -> f64 {
    // The count is brought up to date when the scheduler runs.
    thread::yield_now();
    let counts = fs::read_to_string("/proc/thread-self/schedstat").expect("the scheduler's counts");
    counts.split(' ').next().and_then(|it| it.parse().ok()).expect("a count of nanoseconds")
}

/// The CPU time of the fastest pass, in nanoseconds.
fn best_pass(seconds: f64, pass: impl FnMut()) -> f64 {
    best_by(thread_time, seconds, pass)
}

fn best_by(clock: impl Fn() -> f64, seconds: f64, mut pass: impl FnMut()) -> f64 {
    let (began, mut best, mut passes) = (Instant::now(), f64::INFINITY, 0);
    while passes < LEAST_PASSES || began.elapsed().as_secs_f64() < seconds {
        let start = clock();
        pass();
        best = best.min(clock() - start);
        passes += 1;
    }
    best
}

/// The first rows of a tab-separated file with a header, with their fields in the model's order.
fn read<'a>(scorer: &Scorer, text: &'a str, most: usize) -> Outcome<Vec<Vec<Value<'a>>>> {
    let mut lines = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let columns = bind_by_name(scorer.model().schema(), &lines.next().ok_or("no header")?)?;
    let value =
        |field: &'a str| if field == "\\N" { Value::Null } else { Value::Field(field.as_bytes()) };
    Ok(lines
        .take(most)
        .map(|fields| columns.iter().map(|&it| value(fields[it])).collect())
        .collect())
}

fn encode(scorer: &Scorer, fields: &[Value<'_>]) -> Outcome<Row> {
    let mut workspace = scorer.workspace();
    let scored = scorer.run_row(fields.iter().copied(), &mut workspace);
    Ok(scored.map_err(|fault| fault.error)?.row(0).clone())
}

/// One column of a batch as a host holds it: doubles, or else strings.
#[derive(Default)]
struct HostVector {
    nulls: Vec<u8>,
    doubles: Vec<f64>,
    offsets: Vec<u32>,
    bytes: Vec<u8>,
}

impl HostVector {
    fn new(rows: &[Vec<Value<'_>>], input: usize, kind: InputKind) -> Outcome<Self> {
        let mut column = Self { offsets: vec![0], ..Self::default() };
        for row in rows {
            let field = if let Value::Field(field) = row[input] { Some(field) } else { None };
            column.nulls.push(field.is_none().into());
            if matches!(kind, InputKind::Number | InputKind::Code) {
                column.doubles.push(field.map_or(Ok(0.0), fast_float2::parse)?);
            } else {
                column.bytes.extend(field.unwrap_or_default());
                column.offsets.push(column.bytes.len() as u32);
            }
        }
        if !column.nulls.contains(&1) {
            column.nulls.clear();
        }
        Ok(column)
    }

    fn array(&self) -> Array<'_> {
        let (starts, ends) = (&self.offsets[..self.offsets.len() - 1], &self.offsets[1..]);
        let texts = Data::Text(Texts { kind: Value::Text, starts, ends, bytes: &self.bytes });
        let data =
            if self.doubles.is_empty() { texts } else { Data::Double(self.doubles[..].into()) };
        Array { nulls: self.nulls[..].into(), data }
    }
}

/// The nanoseconds for the whole call that a host makes, with the conversion of its columns.
fn time_columns(
    scorer: &Arc<Scorer>,
    rows: &[Vec<Value<'_>>],
    seconds: f64,
    expected: &[f64],
) -> Outcome<f64> {
    let columns_of = |rows| {
        let column = |input| HostVector::new(rows, input, scorer.encoder().kind(input));
        (0..scorer.encoder().input_count()).map(column).collect()
    };
    let columns: Vec<Vec<_>> = rows.chunks(HOST_ROWS).map(columns_of).collect::<Outcome<_>>()?;
    let batches: Vec<_> = (rows.chunks(HOST_ROWS).zip(&columns))
        .map(|(rows, columns)| Batch {
            rows: rows.len(),
            arrays: columns.iter().map(HostVector::array).collect(),
        })
        .collect();
    let mut call = Extras::default().start(scorer)?;
    for (batch, expected) in batches.iter().zip(expected.chunks(HOST_ROWS)) {
        let results = call.run_all(batch).map_err(|fault| fault.error)?;
        let agrees = |(row, &score)| results.fields(row).next() == Some(Value::Double(score));
        if !expected.iter().enumerate().all(agrees) {
            return Err("the columns' scores differ from the rows'".into());
        }
    }
    Ok(best_pass(seconds, || batches.iter().for_each(|it| _ = black_box(call.run(it)))))
}

fn score_by_row(scorer: &Scorer, rows: &[f64], Worker { workspace, scores }: &mut Worker) {
    scores.clear();
    let texts = &TextList::default();
    for row in rows.chunks_exact(scorer.model().schema().input_count()) {
        scores
            .push(scorer.scores_of(Inputs { rows: 1, lanes: black_box(row), texts }, workspace)[0]);
    }
}

/// The rows in blocks, each by column.
fn by_column(scorer: &Scorer, rows: &[f64], most: usize) -> Vec<Vec<f64>> {
    let width = scorer.model().schema().input_count();
    let turned = |block: &[f64]| {
        (0..width).flat_map(|input| block[input..].iter().step_by(width)).copied().collect()
    };
    let first = scorer.blocks(most).next().unwrap_or_default();
    rows.chunks(first.len() * width).map(turned).collect()
}

fn score_by_batch(scorer: &Scorer, blocks: &[Vec<f64>], Worker { workspace, scores }: &mut Worker) {
    let width = scorer.model().schema().input_count();
    scores.clear();
    let texts = &TextList::default();
    for lanes in black_box(blocks) {
        scores.extend(
            scorer.scores_of(Inputs { rows: lanes.len() / width, lanes, texts }, workspace),
        );
    }
}

/// Lists each row's contributions, and its bias after them.
fn explain(explainer: &mut Explainer, rows: &[Row], scores: &mut Vec<f64>) {
    scores.clear();
    for row in rows {
        if let Some(explanation) = explainer.explain(black_box(row)) {
            scores.extend(explanation.contributions.iter().chain([&explanation.bias]));
        }
    }
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = env::args().skip(1).filter(|it| it != "--bench").collect();
    let [model_path, rows_path, flags @ ..] = &arguments[..] else {
        return Err("usage: kernel MODEL ROWS.tsv [--NAME VALUE]...".into());
    };
    let (mut options, mut scores_path) = (Options::parse("unseen=missing")?, None);
    let (mut most_rows, mut block_rows, mut seconds, mut only) =
        (usize::MAX, usize::MAX, 3.0, None);
    for flag in flags.chunks(2) {
        let [name, value] = flag else { return Err("a flag lacks its value".into()) };
        match name.trim_start_matches('-') {
            "scores" => scores_path = Some(value),
            "rows" => most_rows = value.parse()?,
            "block" => block_rows = value.parse()?,
            "seconds" => seconds = value.parse()?,
            "only" if ["row", "batch", "explain"].contains(&value.as_str()) => {
                only = Some(value.as_str())
            }
            "instructions" => {
                let found = Instructions::NAMES.iter().find(|(name, _)| name == value);
                options.compile.instructions = found.ok_or("unknown instructions")?.1;
            }
            key => options.set(key, value)?,
        }
    }

    let load = || Outcome::Ok(Scorer::load(&fs::read(model_path)?, &options, None)?);
    let (scorer, load_peak_bytes) = (Arc::new(load()?), MEMORY.peak_usage());
    let text = fs::read_to_string(rows_path)?;
    let fields = read(&scorer, &text, most_rows)?;
    let encoded: Vec<_> = fields.iter().map(|it| encode(&scorer, it)).collect::<Outcome<_>>()?;
    let rows: Vec<f64> = encoded.iter().flat_map(Row::values).copied().collect();
    let (engine, count) = (scorer.predictor().engine(), encoded.len() as f64);
    let mut figures = json!({
        "engine": engine.name,
        "reason": engine.reason,
        "engines": EngineChoice::NAMES.iter().map(|it| it.0).collect::<Vec<_>>(),
        "instructions": engine.instructions,
        "instruction_sets": Instructions::NAMES.iter().map(|it| it.0).collect::<Vec<_>>(),
        "rows": encoded.len(),
        "load_peak_bytes": load_peak_bytes,
        "table_bytes": engine.table_bytes,
    });

    let worker = || Worker { workspace: scorer.workspace(), scores: Vec::new() };
    let (mut own, mut other, blocks) = (worker(), worker(), by_column(&scorer, &rows, block_rows));
    if only == Some("explain") {
        let mut explainer = Explainer::new(Arc::clone(&scorer))?;
        let time = best_pass(seconds, || explain(&mut explainer, &encoded, &mut own.scores));
        figures["explain_ns"] = json!(time / count);
    }
    if matches!(only, None | Some("row")) {
        figures["row_ns"] =
            json!(best_pass(seconds, || score_by_row(&scorer, &rows, &mut own)) / count);
    }
    if matches!(only, None | Some("batch")) {
        let alone = best_pass(seconds, || score_by_batch(&scorer, &blocks, &mut own));
        figures["batch_ns"] = json!(alone / count);
        let first = &rows[..rows.len().min(CHECKED_ROWS * scorer.encoder().input_count())];
        score_by_row(&scorer, if only.is_none() { &rows } else { first }, &mut other);
        if own.scores.iter().zip(&other.scores).any(|(a, b)| a.to_bits() != b.to_bits()) {
            return Err("the batch's scores differ from the rows'".into());
        }
        if only.is_none() {
            figures["columns_ns"] =
                json!(time_columns(&scorer, &fields, seconds, &own.scores)? / count);
            let began = Instant::now();
            let in_two_threads = best_by(
                || began.elapsed().as_nanos() as f64,
                seconds,
                || {
                    thread::scope(|scope| {
                        scope.spawn(|| score_by_batch(&scorer, &blocks, &mut other));
                        score_by_batch(&scorer, &blocks, &mut own);
                    });
                },
            );
            figures["two_threads_speedup"] = json!(2.0 * alone / in_two_threads);
            figures["load_ms"] = json!(best_pass(seconds, || drop(load())) / 1e6);
        }
    }
    if let Some(path) = scores_path {
        fs::write(path, own.scores.iter().map(|score| format!("{score:?}\n")).collect::<String>())?;
    }
    println!("{figures}");
    Ok(())
}
