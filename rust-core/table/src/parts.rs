//! The files of a table's folder, as Hive and Spark lay it out.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use scoredata_shell::{Error, Result};
use walkdir::WalkDir;

use crate::logs;
use crate::partition::Partition;

/// What a job leaves beside its files. The shell's `folder/*` names these too.
const MARKERS: [&str; 4] = ["_SUCCESS", "_temporary", "_metadata", "_common_metadata"];
/// How `hadoop fs -put` ends a file's name until the file is whole.
const COPYING: &str = "._COPYING_";
/// How other programs end the names of unfinished files and of backups. Hive would read them.
const DOUBTFUL: [&str; 8] =
    [".tmp", ".inprogress", ".partial", ".filepart", ".crdownload", ".bak", ".orig", "~"];

/// One file of rows.
#[derive(Clone, Debug)]
pub struct Part {
    /// Where it is; `-` is stdin.
    pub path: PathBuf,
    /// The columns that its folders add.
    pub(crate) partitions: Vec<Partition>,
    /// Whether it was found in a folder, and not named.
    pub(crate) is_found: bool,
}

impl Part {
    /// A file that the user names.
    pub fn named(path: &Path) -> Self {
        Self { path: path.into(), partitions: Vec::new(), is_found: false }
    }

    /// Whether it can be read twice, unlike a pipe.
    pub fn is_file(&self) -> bool {
        self.path != Path::new("-") && self.path.is_file()
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// The files that these files and folders stand for. There is at least one, unless none is named.
pub fn parts(paths: &[PathBuf]) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for path in paths {
        let name = name_of(path);
        if MARKERS.contains(&name.as_str()) || name.ends_with(COPYING) {
            continue;
        } else if path.is_dir() {
            add_folder(path, &mut parts)?;
        } else {
            parts.push(Part::named(path));
        }
    }
    let mut search = logs::Search::default();
    parts.iter().filter(|part| part.is_file()).try_for_each(|part| search.check(&part.path))?;
    match (&parts[..], paths) {
        ([], [first, ..]) => Err(Error::at(first.display(), "there is no file of rows here")),
        _ => Ok(parts),
    }
}

fn has_plain_partition(folder: &Path) -> bool {
    let mut paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let is_plain = |name: String| name.contains('=') && !name.starts_with(['_', '.']);
    paths.any(|path| is_plain(name_of(&path)) && path.is_dir())
}

/// Hive and Spark pass over these. `known` holds the answers of [`has_plain_partition`].
fn is_hidden(path: &Path, is_folder: bool, known: &mut HashMap<PathBuf, bool>) -> bool {
    let (name, parent) = (name_of(path), path.parent().unwrap_or(path));
    // A partition's name may start with `_`, unless that sets its folder aside from the others.
    let mut is_partition = || {
        is_folder
            && name.contains('=')
            && !name.starts_with("_tmp.")
            && !*known.entry(parent.into()).or_insert_with(|| has_plain_partition(parent))
    };
    name.starts_with('.') || name.ends_with(COPYING) || name.starts_with('_') && !is_partition()
}

fn is_doubtful(name: &str) -> bool {
    let is_partial = name.strip_suffix(".part").is_some_and(|whole| whole.contains('.'));
    is_partial || DOUBTFUL.iter().any(|end| name.ends_with(end))
}

fn add_folder(folder: &Path, parts: &mut Vec<Part>) -> Result<()> {
    let mut entries =
        WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut known = HashMap::new();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|cause| Error::reading(folder.display(), cause))?;
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let name = name_of(path);
        if let Some(table) = logs::marked_by(&name, is_folder) {
            return Err(Error::at(folder.display(), logs::refusal(table)));
        } else if is_hidden(path, is_folder, &mut known) {
            if is_folder {
                entries.skip_current_dir();
            }
            continue;
        }
        let size = entry.metadata().map_err(|cause| Error::reading(path.display(), cause))?.len();
        if is_folder || size == 0 {
            continue;
        } else if is_doubtful(&name) {
            let fault = "this looks like an unfinished file or a backup; remove or rename it";
            return Err(Error::at(path.display(), fault));
        }
        let above = path.parent().and_then(|it| it.strip_prefix(folder).ok());
        let partitions = above.into_iter().flatten().filter_map(|it| Partition::of(it).transpose());
        let partitions: Result<_, _> = partitions.collect();
        let partitions = partitions.map_err(|cause| Error::at(path.display(), cause))?;
        parts.push(Part { partitions, path: path.to_owned(), is_found: true });
    }
    Ok(())
}
