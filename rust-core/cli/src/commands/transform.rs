//! `scoredata transform`: the program behind Hive's and Spark's `TRANSFORM ... USING`.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use memchr::{memchr, memchr_iter, memchr2_iter};
use scoredata_core::list_names;
use scoredata_core::{Batch, Bind, Columns, Results, Value};

use crate::model::Extras;
use crate::{model, pipeline};
use scoredata_core::{Tally, counted};
use scoredata_shell::hive_text::{self, Escaping, Status, Unwritable};
use scoredata_shell::{Error, Result, print};
use scoredata_table::{Chunk, Field, ROW_BYTES, batch_of_fields};

const EXAMPLES: &str = "\
Examples:
  SELECT TRANSFORM (id, AGEP, COW, ...)
    USING 'scoredata transform wage.zip --keys 1 --columns AGEP,COW,...'
    AS (id BIGINT, score DOUBLE)
  FROM adult_data_set;

  scoredata sql wage.zip --table adult_data_set --keep id --transform    # writes that query";

/// A pipe hands over no more than this at a time.
const BLOCK_BYTES: usize = 64 << 10;

/// The arguments of `scoredata transform`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Echo the first N fields of each row; the others are the features
    #[arg(long, value_name = "N", default_value_t = 0)]
    keys: u16,
    /// The names of the fields after the keys, to bind by name and not in the model's order
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    columns: Vec<String>,
    #[command(flatten)]
    extras: Extras,
    /// The number of threads; the host already runs one task per core
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    #[command(flatten)]
    options: model::Flags,
}

/// Writes one line for each line of stdin.
pub fn run(args: &Args) -> Result<()> {
    let scorer = args.extras.scorer(&args.options, &args.model)?;
    let schema = scorer.model().schema();
    let (names, fields) = match (scorer.options().bind, &args.columns[..]) {
        (Bind::Name, []) => {
            return Err(Error::Usage("TRANSFORM passes no names; give them with --columns".into()));
        }
        (Bind::Position, _) | (_, []) => {
            (schema.input_names().collect(), (0..schema.input_count()).collect())
        }
        (_, names) => {
            let fields =
                Columns::of_text(names).bind(&scorer).map_err(|it| Error::at("--columns", it))?;
            (names.iter().map(String::as_str).collect(), fields)
        }
    };
    let protocol =
        &Protocol { names, fields, keys: args.keys.into(), escaping: Escaping::from_environment() };
    let new_worker = || {
        let mut call = args.extras.start(&scorer)?;
        Ok(move |block: Block| {
            let lines = protocol.part(&block)?;
            let results = lines.score(&mut call)?;
            Ok((lines.answer(results)?, results.tally()))
        })
    };
    let (mut tally, mut status) = (Tally::default(), Status::start());
    let send = |(answer, counts): (Vec<u8>, Tally)| {
        tally += counts;
        status.tell(tally);
        // The host reads every line unless it has failed, so a closed pipe means lost rows.
        print(answer).map_err(|cause| Error::Failed(cause.to_string()))
    };
    pipeline::run(pipeline::threads(Some(args.threads)), blocks(), new_worker, send)?;
    hive_text::add_to_counter("ROWS", tally.rows);
    hive_text::add_to_counter("UNSEEN_ROWS", tally.unseen_rows);
    hive_text::add_to_counter("INVALID_ROWS", tally.invalid_rows);
    hive_text::add_to_counter("NULL_RESULT_ROWS", tally.null_results);
    Ok(())
}

/// Whole lines of stdin, each with its line feed.
struct Block {
    text: Vec<u8>,
    first_line: usize,
}

/// Takes the lines that have arrived, so that no answer waits for more input.
fn blocks() -> impl Iterator<Item = Result<Block>> {
    let mut stdin = BufReader::with_capacity(BLOCK_BYTES, io::stdin());
    let mut next_line = 1;
    let mut next = move || {
        let unreadable = |cause| Error::reading("stdin", cause);
        let mut text = stdin.fill_buf().map_err(unreadable)?.to_vec();
        stdin.consume(text.len());
        let first_line = next_line;
        next_line += memchr_iter(b'\n', &text).count();
        if text.last().is_some_and(|&last| last != b'\n') {
            let mut rest = stdin.by_ref().take(ROW_BYTES as u64);
            if rest.read_until(b'\n', &mut text).map_err(unreadable)? == ROW_BYTES {
                let fault = format!("the row is longer than {} MB", ROW_BYTES >> 20);
                return Err(Error::at(format_args!("line {next_line}"), fault));
            }
            text.extend(text.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            next_line += 1;
        }
        Ok((!text.is_empty()).then_some(Block { text, first_line }))
    };
    std::iter::from_fn(move || next().transpose())
}

/// What a line holds, and how it is spelled.
struct Protocol<'a> {
    /// The names of the fields after the keys.
    names: Vec<&'a str>,
    /// For each input of the model, its place among those.
    fields: Vec<usize>,
    keys: usize,
    escaping: Escaping,
}

/// A block, parted into fields.
struct Lines<'a> {
    protocol: &'a Protocol<'a>,
    block: &'a Block,
    width: usize,
    /// Where each field starts, and then the block's end.
    starts: Vec<usize>,
}

impl Protocol<'_> {
    fn part<'a>(&'a self, block: &'a Block) -> Result<Lines<'a>> {
        let width = self.keys + self.names.len();
        let mut starts = Vec::with_capacity(block.text.len() / 2);
        starts.push(0);
        let (mut line, mut count) = (block.first_line, 0);
        for end in memchr2_iter(b'\t', b'\n', &block.text) {
            starts.push(end + 1);
            count += 1;
            if block.text[end] == b'\n' {
                if count != width {
                    return Err(self.wrong_count(line, count));
                }
                (line, count) = (line + 1, 0);
            }
        }
        Ok(Lines { protocol: self, block, width, starts })
    }

    #[cold]
    fn wrong_count(&self, line: usize, count: usize) -> Error {
        let advice = match self.escaping {
            Escaping::Off => {
                ". If a value holds a tab or a line break, remove it, or in Hive \
                 SET hive.transform.escape.input=true"
            }
            Escaping::On => "",
        };
        Error::Failed(format!(
            "line {line}: the row has {}, but --keys {} and the columns make {}; those \
             are, in order: {}{advice}",
            counted(count as u64, "field"),
            self.keys,
            self.keys + self.names.len(),
            list_names(self.names.iter().copied()),
        ))
    }
}

impl Lines<'_> {
    /// Each row's keys as they came, then its results.
    fn answer(&self, results: &Results) -> Result<Vec<u8>> {
        let Protocol { keys, escaping, .. } = *self.protocol;
        let mut answer = Vec::with_capacity(self.block.text.len());
        for row in 0..results.flags.len() {
            let refuse =
                |fault| Error::at(format_args!("line {}", self.block.first_line + row), fault);
            let first = row * self.width;
            let echo = &self.block.text[self.starts[first]..self.starts[first + keys]];
            // The host sends a carriage return as part of a value, but reads it as a row's end.
            if memchr(b'\r', echo).is_some() {
                return Err(refuse(Unwritable::Separator));
            }
            answer.extend_from_slice(echo);
            for (position, cell) in results.fields(row).enumerate() {
                match cell {
                    Value::Double(number) => hive_text::write_double(&mut answer, number),
                    Value::Text(label) => {
                        escaping.write_text(&mut answer, label).map_err(refuse)?
                    }
                    _ => answer.extend_from_slice(escaping.null()),
                }
                answer.push(if position + 1 == results.column.children.len() {
                    b'\n'
                } else {
                    b'\t'
                });
            }
        }
        Ok(answer)
    }
}

impl Chunk for Lines<'_> {
    fn rows(&self) -> usize {
        (self.starts.len() - 1) / self.width
    }

    fn batch<'a>(&'a self, scratch: &'a mut Vec<u8>) -> Result<Batch<'a>> {
        let Protocol { fields, keys, escaping, .. } = self.protocol;
        batch_of_fields([self.rows(), fields.len()], scratch, |row, input, own| {
            let field = row * self.width + keys + fields[input];
            let text = &self.block.text[self.starts[field]..self.starts[field + 1] - 1];
            Ok(match escaping.decode(text, own) {
                None => Field::Plain(Value::Null),
                // Only a string can be empty here, since the host spells NULL.
                Some([]) => Field::Plain(Value::Text(b"")),
                Some(plain) if plain.len() == text.len() => Field::Plain(Value::Field(text)),
                Some(_) => Field::Respelled(Value::Field),
            })
        })
    }

    #[cold]
    fn blame(&self, row: usize, input: Option<usize>, cause: &dyn Display) -> Error {
        let Protocol { fields, keys, .. } = self.protocol;
        let field = input.map(|input| format!(", field {}", keys + fields[input] + 1));
        let (line, field) = (self.block.first_line + row, field.unwrap_or_default());
        Error::at(format_args!("line {line}{field}"), cause)
    }
}
