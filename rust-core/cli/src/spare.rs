//! Keeps an output from replacing a file that the command reads.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use scoredata_shell::{Error, Result};
use walkdir::WalkDir;

/// What all names and links of a regular file share.
fn identity(path: &Path) -> Option<(u64, u64)> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.dev(), file.ino()))
}

/// A file itself, or all that lies in a folder or that its links lead to.
fn files_of(input: &Path) -> impl Iterator<Item = PathBuf> {
    let input = if input == "-" { Path::new("/dev/stdin") } else { input };
    let inside = input.is_dir().then(|| WalkDir::new(input).follow_links(true));
    inside.into_iter().flatten().flatten().map(|it| it.into_path()).chain([input.into()])
}

/// Refuses an output that is one of the `inputs` or a file in one of them, under any name. As an
/// input, `-` is stdin.
pub fn check(output: Option<&Path>, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let output = output.filter(|&path| path != "-");
    let Some((output, target)) = output.and_then(|path| Some((path, identity(path)?))) else {
        return Ok(());
    };
    let mut files = inputs.iter().flat_map(|input| files_of(input.as_ref()));
    match files.find(|file| identity(file) == Some(target)) {
        None => Ok(()),
        Some(input) => Err(Error::Usage(format!(
            "the output {} would replace the input {}; give it another name",
            output.display(),
            input.display()
        ))),
    }
}
