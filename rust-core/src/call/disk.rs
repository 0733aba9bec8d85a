//! Files on the local disk.

use std::ffi::OsStr;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Files;
use crate::error::{Error, Result};
use crate::limits;

/// The local file system, in which a name is a path.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn title(&mut self, name: &str) -> Result<String> {
        Ok(name.to_owned())
    }

    fn digest(&mut self, _: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// The file may be a pipe. A folder is read as a zip archive of its files.
    fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let unreadable = |cause: io::Error| unreadable(name, &cause);
        let check = |size| limits::FILE_BYTES.check(size).map_err(|error| error.at(name));
        if Path::new(name).is_dir() {
            return zip_files(name, &files_in(name)?);
        }
        let file = File::open(name).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        let mut content = Vec::with_capacity(check(size.try_into().unwrap_or(usize::MAX))?);
        let most = limits::FILE_BYTES.most as u64 + 1;
        file.take(most).read_to_end(&mut content).map_err(unreadable)?;
        check(content.len())?;
        Ok(content)
    }
}

impl Disk {
    /// Reads a file or folder whose bytes go to other people. A link may lead out of a folder, or
    /// to a hidden file, only to a part of the model: one without which `is_whole` fails.
    pub fn read_to_share(self, name: &str, is_whole: impl Fn(&[u8]) -> bool) -> Result<Vec<u8>> {
        if !Path::new(name).is_dir() {
            return Disk.read(name);
        }
        let (files, real) = (files_in(name)?, |path: &Path| fs::canonicalize(path).ok());
        let (all, root) = (zip_files(name, &files)?, real(name.as_ref()).unwrap_or_default());
        let is_inside = |file: &Path| {
            let inside = real(file).and_then(|it| Some(it.strip_prefix(&root).ok()?.to_owned()));
            inside.is_some_and(|path| !path.iter().any(is_hidden))
        };
        let mut strays = files.iter().filter(|file| !is_inside(file)).peekable();
        // A model that cannot be read at all is for the caller to refuse.
        if strays.peek().is_none() || !is_whole(&all) {
            return Ok(all);
        }
        for stray in strays {
            if is_whole(&zip_files(name, files.iter().filter(|&file| file != stray))?) {
                return Err(Error::File(format!(
                    "{} is linked from outside the model's folder, or is hidden in it; remove the \
                     link, or put a copy in its place",
                    stray.display()
                )));
            }
        }
        Ok(all)
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn unreadable(name: &str, cause: &dyn Display) -> Error {
    Error::File(format!("cannot read {name}: {cause}"))
}

/// The files of a folder that are not hidden, in the order of their names.
fn files_in(name: &str) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(name).min_depth(1).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for (count, entry) in
        entries.into_iter().filter_entry(|it| !is_hidden(it.file_name())).enumerate()
    {
        let entry = entry.map_err(|cause| unreadable(name, &cause))?;
        limits::ARCHIVE_FILES.check(count).map_err(|error| error.at(name))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

/// The same files of the folder `name` always give the same bytes.
fn zip_files<'a>(name: &str, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<u8>> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let (mut archive, mut size) = (ZipWriter::new(Cursor::new(Vec::new())), 0);
    for file in files {
        let content = Disk.read(&file.to_string_lossy())?;
        size = limits::FILE_BYTES.check(size + content.len()).map_err(|error| error.at(name))?;
        let inside = file.strip_prefix(name).unwrap_or(file);
        archive.start_file_from_path(inside, stored).map_err(|cause| unreadable(name, &cause))?;
        archive.write_all(&content).map_err(|cause| unreadable(name, &cause))?;
    }
    Ok(archive.finish().map_err(|cause| unreadable(name, &cause))?.into_inner())
}
