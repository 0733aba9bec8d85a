//! The command line's grammar. Each command declares its own arguments, next to its code.

use clap::{Parser, Subcommand};

use crate::commands::{
    apply, audit, bundle, clean, compare, completions, evaluate, inspect, score, sql, transform,
};

const EXAMPLES: &str = "\
Examples:
  scoredata inspect wage.zip
  scoredata audit wage.zip adult.csv.gz --html audit.html
  scoredata score wage.zip adult.csv.gz -o scored.csv
  scoredata sql wage.zip --table adult_data_set

Data goes to stdout; progress and messages go to stderr.
Exit status: 0 done, 1 bad data or model, 2 bad usage.";

/// Scores files and Hive TRANSFORM streams with trained models.
#[derive(Debug, Parser)]
#[command(name = "scoredata", version, propagate_version = true, after_help = EXAMPLES)]
pub struct Cli {
    /// What to do.
    #[command(subcommand)]
    pub command: Command,
}

/// The tool's commands.
#[derive(Debug, Subcommand)]
pub enum Command {
    /// Score CSV, TSV, Parquet or ORC files
    Score(score::Args),
    /// Score rows for Hive's and Spark's TRANSFORM
    Transform(transform::Args),
    /// Describe a model: what it is, what it needs, and which features matter
    Inspect(inspect::Args),
    /// Check how well a file fits a model
    Audit(audit::Args),
    /// Show what changes when one model replaces another
    Compare(compare::Args),
    /// Measure a model's scores against the true labels
    Evaluate(evaluate::Args),
    /// Rewrite a CSV file as Hive's text, as a model reads it
    Clean(clean::Args),
    /// Print the HQL that scores a table
    Sql(sql::Args),
    /// Pack models into a JAR
    Bundle(bundle::Args),
    /// Call an R or Python function for each group of rows, under TRANSFORM or on a pipe
    Apply(apply::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}
