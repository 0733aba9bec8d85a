//! `scoredata clean`: a CSV file as Hive's text, in which each feature means in SQL what it means
//! to `score`.

use std::path::PathBuf;

use scoredata_core::{Encoder, Flaw, Value};

use crate::model;
use scoredata_shell::hive_text::{Escaping, escape};
use scoredata_shell::{Error, Result, print};
use scoredata_table::{self as table, Chunk, Part, Request, Table, TextBatch};

const EXAMPLES: &str = "\
The first line holds the columns' names. Fields are parted by tabs and escaped as under
hive.transform.escape.input=true.

Examples:
  scoredata clean wage.zip export.csv > rows.txt";

/// The arguments of `scoredata clean`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// A CSV or TSV file, gzipped or not; - reads stdin
    #[arg(value_name = "INPUT")]
    file: PathBuf,
    #[command(flatten)]
    input: table::Flags,
    #[command(flatten)]
    options: model::Flags,
}

/// Prints the header and the rows. Flawed values stay as they are, for the query's options.
pub fn run(args: &Args) -> Result<()> {
    let scorer = args.options.scorer(&args.model)?;
    let request = Request {
        flags: &args.input,
        wanted: scoredata_table::Wanted::of(&scorer),
        batch_rows: usize::MAX,
        positions_matter: true,
        may_be_empty: true,
        shows_progress: false,
    };
    let Table::Text(table) = request.open(&Part::named(&args.file))? else {
        return Err(Error::at(args.file.display(), "this is no text, and Hive reads it as it is"));
    };
    let mut inputs = vec![None; table.column_names().len()];
    for (input, &column) in table.input_columns().iter().enumerate().rev() {
        inputs[column] = Some(input);
    }
    print(line(table.column_names().iter().map(|name| Ok(Some(name.clone().into_bytes()))))?)?;
    for rows in table {
        let (rows, mut text, mut scratch) = (rows?, Vec::new(), Vec::new());
        let batch = rows.batch(&mut scratch)?;
        for row in 0..batch.rows {
            text.extend(line(inputs.iter().enumerate().map(|(column, input)| match *input {
                Some(it) => Ok(feature(scorer.encoder(), it, batch.arrays[it].value(row))),
                None => spare(&rows, row, column),
            }))?);
        }
        print(text)?;
    }
    Ok(())
}

fn spare(rows: &TextBatch<'_>, row: usize, column: usize) -> Result<Option<Vec<u8>>> {
    let text = table::tidy(rows.field(row, column));
    let text = text.map_err(|cause| rows.blame_cell(row, column, &cause))?;
    Ok(Some(text).filter(|text| !text.is_empty()))
}

fn feature(encoder: &Encoder, input: usize, value: Value<'_>) -> Option<Vec<u8>> {
    match encoder.spelling(input, value) {
        Ok(text) => Some(text),
        Err(Flaw::Null) => None,
        Err(_) => Some(value.to_text().into_owned().into_bytes()),
    }
}

fn line(fields: impl Iterator<Item = Result<Option<Vec<u8>>>>) -> Result<Vec<u8>> {
    let mut line = Vec::new();
    for field in fields {
        match field? {
            Some(text) => escape(&text, &mut line),
            None => line.extend(Escaping::On.null()),
        }
        line.push(b'\t');
    }
    line.pop();
    line.push(b'\n');
    Ok(line)
}
