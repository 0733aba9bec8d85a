//! What to apply to which columns: the arguments that `apply` and `sql --apply` share.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::ValueEnum;

use crate::cell::Type;
use scoredata_shell::{Error, Result};

/// The flags, before they are checked against each other.
#[derive(Debug, clap::Args)]
pub struct Settings {
    /// The columns that make a group's key
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    by: Vec<String>,
    /// The input's columns, in order. Types: int, bigint, double, string, boolean, date, timestamp
    #[arg(long, value_name = "NAME:TYPE,...", value_delimiter = ',')]
    columns: Vec<FrameField>,
    /// The columns to write, which are taken from each result by name and checked for their type
    #[arg(long, value_name = "NAME:TYPE,...", value_delimiter = ',')]
    returns: Vec<FrameField>,
    /// What a failing group does [default: fail]
    #[arg(long, value_name = "ACTION")]
    on_error: Option<OnError>,
    /// Each group lies whole in one split of the table, so a map task may run the script
    #[arg(long)]
    grouped: bool,
    /// The program that runs the script [default: Rscript or python3]
    #[arg(long, value_name = "PROGRAM")]
    interpreter: Option<String>,
}

/// What a failing group does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum OnError {
    /// End with an error that names the group
    Fail,
    /// Log the group's key, count it and go on
    Skip,
}

/// The language of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Base R.
    R,
    /// Python with pandas.
    Python,
}

/// A column's name and type.
#[derive(Clone, Debug)]
pub struct FrameField {
    /// The name in the data frame.
    pub name: String,
    /// The type.
    pub kind: Type,
}

/// A checked job.
#[derive(Debug)]
pub struct Job {
    /// The file that defines `process_group`.
    pub script: PathBuf,
    /// What the file's name says it is written in.
    pub language: Language,
    /// The program that runs it, unless that is the usual one.
    pub interpreter: Option<String>,
    /// The input's columns.
    pub columns: Vec<FrameField>,
    /// The positions of the key's columns.
    pub key: Vec<usize>,
    /// The output's columns; empty if they are not declared.
    pub returns: Vec<FrameField>,
    /// What a failing group does.
    pub on_error: OnError,
    /// Whether no group is spread over map tasks.
    pub is_grouped: bool,
}

impl Settings {
    /// Checks the flags for a run of `script`.
    pub fn job(&self, script: &Path) -> Result<Job> {
        if self.by.is_empty() || self.columns.is_empty() {
            return Err(Error::Usage(
                "--by and --columns are needed, as in --by station --columns station:int,flow:double"
                    .into(),
            ));
        }
        distinct("--by", self.by.iter().map(|name| name.trim()))?;
        distinct("--columns", self.columns.iter().map(|column| column.name.as_str()))?;
        distinct("--returns", self.returns.iter().map(|column| column.name.as_str()))?;
        let position = |name: &String| {
            let found = self.columns.iter().position(|c| c.name.eq_ignore_ascii_case(name.trim()));
            found.ok_or_else(|| Error::Usage(format!("--by names {name:?}, which --columns lacks")))
        };
        Ok(Job {
            script: script.to_owned(),
            language: Language::of(script)?,
            interpreter: self.interpreter.clone(),
            columns: self.columns.clone(),
            key: self.by.iter().map(position).collect::<Result<_>>()?,
            returns: self.returns.clone(),
            on_error: self.on_error.unwrap_or(OnError::Fail),
            is_grouped: self.grouped,
        })
    }
}

impl Job {
    /// Fails unless the script can be read.
    pub fn find_script(&self) -> Result<()> {
        File::open(&self.script).map(drop).map_err(|cause| Error::at(self.script.display(), cause))
    }
}

fn distinct<'a>(flag: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match { names }.find(|name| !seen.insert(name.to_ascii_lowercase())) {
        Some(name) => Err(Error::Usage(format!("{flag} names {name:?} twice"))),
        None => Ok(()),
    }
}

impl Language {
    fn of(script: &Path) -> Result<Self> {
        match script.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("r") => Ok(Self::R),
            Some(ending) if ending.eq_ignore_ascii_case("py") => Ok(Self::Python),
            _ => Err(Error::Usage(format!("the name {script:?} must end in .R or .py"))),
        }
    }
}

impl FromStr for FrameField {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let parts = text.rsplit_once(':').filter(|(name, _)| !name.trim().is_empty());
        let (name, kind) = parts.ok_or("write NAME:TYPE, as in station:int")?;
        let kind = Type::from_str(kind.trim(), true).map_err(|_| {
            let types: Vec<_> = Type::value_variants().iter().map(Type::to_string).collect();
            format!("the type must be one of {}", types.join(", "))
        })?;
        Ok(Self { name: name.trim().into(), kind })
    }
}

impl fmt::Display for FrameField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.kind)
    }
}
