//! The `scoredata` command-line tool. Data goes to stdout; progress and messages go to stderr.

mod args;
mod chart;
mod commands;
mod measures;
mod model;
mod output;
mod page;
mod pipeline;
mod render;
mod spare;
mod summarize;
mod truths;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::args::{Cli, Command};
use scoredata_shell::{Error, Result, report, visible};

fn main() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => return refuse_arguments(&error),
    };
    match run(command) {
        Ok(()) | Err(Error::ClosedPipe) => ExitCode::SUCCESS,
        Err(error) => {
            report(format_args!("scoredata: {error}"));
            error.exit_code()
        }
    }
}

/// The parser's message may quote an argument, and that may be a file's name which the shell found.
fn refuse_arguments(error: &clap::Error) -> ExitCode {
    let odd = |it: OsString| Some(it.display().to_string()).filter(|it| visible(it) != *it);
    match env::args_os().find_map(odd) {
        Some(odd) if error.use_stderr() => {
            report(format_args!(
                "scoredata: {}; note the argument {odd}; see --help",
                error.kind()
            ));
            ExitCode::from(2)
        }
        _ => error.exit(),
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Score(args) => commands::score::run(&args),
        Command::Transform(args) => commands::transform::run(&args),
        Command::Inspect(args) => commands::inspect::run(&args),
        Command::Audit(args) => commands::audit::run(&args),
        Command::Compare(args) => commands::compare::run(&args),
        Command::Evaluate(args) => commands::evaluate::run(&args),
        Command::Clean(args) => commands::clean::run(&args),
        Command::Sql(args) => commands::sql::run(&args),
        Command::Bundle(args) => commands::bundle::run(&args),
        Command::Apply(args) => commands::apply::run(&args),
        Command::Completions(args) => commands::completions::run(&args, Cli::command()),
    }
}
