//! The input columns that pass through to the output.

use std::collections::{HashMap, HashSet};

use scoredata_core::quote;
use scoredata_core::{fold_name, list};

use scoredata_shell::{Error, Result};
use scoredata_table::Table;

/// The kept columns, which every input must have.
#[derive(Debug)]
pub struct Keep {
    /// Their names, as the first input spells them.
    pub names: Vec<String>,
    is_all: bool,
}

/// Whether `--keep` asks for no column.
fn is_none(asked: &[String]) -> bool {
    matches!(asked, [only] if only.is_empty() || only.eq_ignore_ascii_case("none"))
}

/// Whether `--keep` asks for every column.
fn is_all(asked: &[String]) -> bool {
    asked.is_empty() || matches!(asked, [only] if only.eq_ignore_ascii_case("all"))
}

impl Keep {
    /// What `--keep` asks for, in the first input. None may be named like an `added` column.
    pub fn new(asked: &[String], first: &Table<'_>, added: &[String]) -> Result<Self> {
        let (file, header) = (first.name(), first.column_names());
        let is_all = is_all(asked);
        let names = if is_all {
            header.to_vec()
        } else if is_none(asked) {
            Vec::new()
        } else {
            positions(asked, file, header)?.into_iter().map(|it| header[it].clone()).collect()
        };
        let added: HashSet<String> = added.iter().map(|name| fold_name(name)).collect();
        match names.iter().find(|name| added.contains(&fold_name(name))) {
            None => Ok(Self { names, is_all }),
            Some(name) => Err(Error::Failed(format!(
                "{file}: the column {} has the name of an output column; rename the outputs with \
                 --prefix, as in --prefix model_, or leave it out with --keep",
                quote(name)
            ))),
        }
    }

    /// Where the kept columns are in the input `file`, which has the columns `header`.
    pub fn positions_in(&self, file: &str, header: &[String]) -> Result<Vec<usize>> {
        if self.names == header {
            return Ok((0..header.len()).collect());
        }
        if self.is_all && header.len() != self.names.len() {
            let (count, first) = (header.len(), self.names.len());
            return Err(Error::Failed(format!(
                "{file}: it has {count} columns, but the first input has {first}; choose those \
                 that all have with --keep"
            )));
        }
        positions(&self.names, file, header)
    }
}

/// A name fits its exact spelling, else what would fit a feature of that name.
fn positions(names: &[String], file: &str, header: &[String]) -> Result<Vec<usize>> {
    let mut by_name = HashMap::<String, Vec<usize>>::new();
    for (position, name) in header.iter().enumerate() {
        by_name.entry(fold_name(name)).or_default().push(position);
    }
    let position = |name: &String| {
        let mut fits = by_name.get(&fold_name(name)).cloned().unwrap_or_default();
        if fits.iter().any(|&position| header[position] == *name) {
            fits.retain(|&position| header[position] == *name);
        }
        let [position] = fits[..] else {
            return Err(Error::Failed(format!(
                "{file}: {} column is named {}, so it cannot be kept; choose with --keep among {}",
                if fits.is_empty() { "no" } else { "more than one" },
                quote(name),
                list(header.iter().map(quote))
            )));
        };
        Ok(position)
    };
    names.iter().map(position).collect()
}
