//! Knows the tables that keep a log of their files. Their folders also hold rows that were deleted
//! or replaced, or never committed.

use std::collections::HashSet;
use std::fs;
use std::path::{self, Path, PathBuf};

use scoredata_shell::{Error, Result};

use crate::Format;

pub const TRANSACTIONAL: &str = "a transactional Hive table";
const ICEBERG: &str = "an Iceberg table";

/// What lies in a table's folder, the kind of table, and whether that may be kept as text.
const MARKS: [(&str, &str, bool); 8] = [
    ("_delta_log", "a Delta table", false),
    (".hoodie", "a Hudi table", false),
    (".hoodie_partition_metadata", "a Hudi table", false),
    ("schema/schema-0", "a Paimon table", false),
    ("snapshot/LATEST", "a Paimon table", false),
    ("_orc_acid_version", TRANSACTIONAL, false),
    ("_metadata_acid", TRANSACTIONAL, true),
    ("_spark_metadata", "the output of a Spark stream", true),
];

pub fn refusal(table: &str) -> String {
    format!("this is {table}, whose files may hold rows that the table does not; export it first")
}

/// The kind of table in whose folder an entry of this name is found.
pub fn marked_by(name: &str, is_folder: bool) -> Option<&'static str> {
    let mark = MARKS.iter().find(|(mark, ..)| name == *mark).map(|it| it.1);
    (mark.or((is_folder && is_transaction(name)).then_some(TRANSACTIONAL)))
        .or(is_iceberg_metadata(name).then_some(ICEBERG))
        .or((name.starts_with("ducklake-") && name.ends_with(".parquet")).then_some("a DuckLake"))
}

fn is_iceberg_metadata(name: &str) -> bool {
    name.trim_end_matches(".gz").ends_with(".metadata.json")
}

/// Hive names these folders by the ids of writes, filled up to seven digits, as in `base_0012346`
/// and `delta_0000007_0000009_v0000123`. A user's `base_20260131` is none of them.
fn is_transaction(name: &str) -> bool {
    let is_id = |id: &str| {
        let is_date = || id.len() == 8 && id.parse::<jiff::civil::Date>().is_ok() && id >= "19";
        let is_number = id.bytes().all(|byte| byte.is_ascii_digit());
        is_number && (id.starts_with("000") || (7..=9).contains(&id.len()) && !is_date())
    };
    match name.split('_').collect::<Vec<_>>()[..] {
        ["base", id, ..] => is_id(id),
        ["delta", first, last, ..] | ["delete", "delta", first, last, ..] => {
            is_id(first) && is_id(last)
        }
        _ => false,
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = (String, bool)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|it| {
        (it.file_name().display().to_string(), it.file_type().is_ok_and(|it| it.is_dir()))
    })
}

/// The kind of table that a folder belongs to, as far as the folder itself shows.
fn table_at(folder: &Path, is_text: bool) -> Option<&'static str> {
    if folder.file_name().and_then(|name| name.to_str()).is_some_and(is_transaction) {
        return Some(TRANSACTIONAL);
    }
    let mut marks = MARKS.iter().filter(|it| it.2 || !is_text);
    let is_iceberg = || names_in(&folder.join("metadata")).any(|it| is_iceberg_metadata(&it.0));
    (marks.find(|(mark, ..)| folder.join(mark).exists()).map(|it| it.1))
        .or_else(|| (!is_text && is_iceberg()).then_some(ICEBERG))
}

/// Looks for a log above files, in each folder once.
#[derive(Default)]
pub struct Search {
    /// Folders with no log in or above them, and whether that holds only for files of text.
    clear: HashSet<(PathBuf, bool)>,
    listed: HashSet<PathBuf>,
}

impl Search {
    /// Refuses a file that lies anywhere in such a table, by its name or where its links lead.
    pub fn check(&mut self, file: &Path) -> Result<()> {
        let is_text = matches!(Format::of_name(file), Some(Format::Csv | Format::Tsv));
        let Ok(real) = fs::canonicalize(file) else { return Ok(()) };
        // `..` leaves the folders that are named before it.
        let is_direct = |path: &PathBuf| path.components().all(|it| it.as_os_str() != "..");
        let named = path::absolute(file).ok().filter(is_direct);
        for path in [real].iter().chain(&named).filter(|path| path.is_file()) {
            if let Some((folder, table)) = self.table_above(path, is_text) {
                let place = format_args!("{} lies in {}", file.display(), folder.display());
                return Err(Error::at(place, refusal(table)));
            }
        }
        Ok(())
    }

    fn table_above<'a>(
        &mut self,
        file: &'a Path,
        is_text: bool,
    ) -> Option<(&'a Path, &'static str)> {
        let (own, name) = (file.parent()?, file.file_name()?.to_string_lossy());
        // The files that a table had before it became transactional lie beside its transactions.
        let mut is_original = || {
            name.starts_with("00")
                && self.listed.insert(own.into())
                && names_in(own).any(|(name, is_folder)| is_folder && is_transaction(&name))
        };
        if let Some(table) = marked_by(&name, false).or(is_original().then_some(TRANSACTIONAL)) {
            return Some((own, table));
        }
        let mut folders = own.ancestors().take_while(|&it| self.clear.insert((it.into(), is_text)));
        folders.find_map(|folder| Some((folder, table_at(folder, is_text)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_own_folders_are_no_transactions() {
        for name in ["base_0000001", "base_12345678_v0000009", "delete_delta_0012345_0012345_0000"]
        {
            assert!(is_transaction(name), "{name}");
        }
        for name in ["base_2024", "base_20260131", "delta_20260101_20260131", "delta_1234567"] {
            assert!(!is_transaction(name), "{name}");
        }
    }
}
