//! The files of a zip or tar archive, unpacked on demand.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use memchr::memmem;
use zip::ZipArchive;

use super::bytes::Bytes;
use super::compression::Budget;
use scoredata_model::error::list;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

const TAR_MARK: std::ops::Range<usize> = 257..262;

#[derive(Clone, Copy)]
enum Entry<'a> {
    Zipped { position: usize, size: usize },
    Plain(&'a [u8]),
}

pub(super) struct Folder<'a> {
    zip: Option<ZipArchive<Cursor<&'a [u8]>>>,
    /// The files that have yet to be taken. Each is used once, so that their size bounds the work.
    files: BTreeMap<String, Entry<'a>>,
    unpacked_size: usize,
}

impl<'a> Folder<'a> {
    /// The folder in an archive, or `None` for any other file.
    pub fn open(file: &'a [u8], budget: &mut Budget) -> Result<Option<Self>> {
        let mut folder = Self { zip: None, files: BTreeMap::new(), unpacked_size: 0 };
        match file {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => folder.list_zip(file, budget)?,
            _ if file.get(TAR_MARK) == Some(b"ustar") => folder.list_tar(file, budget)?,
            _ => return Ok(None),
        }
        Ok(Some(folder))
    }

    fn list_zip(&mut self, file: &'a [u8], budget: &mut Budget) -> Result<()> {
        check_declared_files(file)?;
        let (zip, mut packed) = (ZipArchive::new(Cursor::new(file)).map_err(unreadable)?, 0_u64);
        for (position, name) in zip.file_names_raw().enumerate() {
            let entry = zip.by_index_data(position).map_err(unreadable)?;
            let size = entry.size() as usize;
            packed = packed.saturating_add(entry.compressed_size());
            budget.spend(size, 1)?;
            self.add(name, Entry::Zipped { position, size }, size);
        }
        if packed > file.len() as u64 {
            return Err(Error::malformed("the files in the zip archive overlap"));
        }
        self.zip = Some(zip);
        Ok(())
    }

    fn list_tar(&mut self, file: &'a [u8], budget: &mut Budget) -> Result<()> {
        for entry in tar::Archive::new(file).entries().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            budget.spend(0, 1)?;
            if entry.header().entry_type().is_file() {
                let mut rest = Bytes::new(file);
                rest.take(entry.raw_file_position() as usize)?;
                let content = rest.take(entry.size() as usize)?;
                self.add(&entry.path_bytes(), Entry::Plain(content), content.len());
            }
        }
        Ok(())
    }

    /// Leaves out folders and hidden files, such as checksums and what macOS adds.
    fn add(&mut self, path: &[u8], entry: Entry<'a>, size: usize) {
        // Some tools on Windows separate folders with backslashes.
        let path = String::from_utf8_lossy(path).replace('\\', "/");
        let is_hidden = |part: &str| part.starts_with('.') && part != "." || part == "__MACOSX";
        if !path.ends_with('/') && !path.split('/').any(is_hidden) {
            self.unpacked_size += size;
            self.files.insert(path.trim_start_matches("./").to_owned(), entry);
        }
    }

    /// Keeps only the folder of the topmost file with this path's end, if there is such a file. A
    /// model that was unpacked and packed again may lie in a folder of any name.
    pub fn enter(&mut self, end: &str) -> Result<bool> {
        let folders = self.paths().filter_map(|path| path.strip_suffix(end));
        let folders: Vec<_> = folders.filter(|it| it.is_empty() || it.ends_with('/')).collect();
        let Some(&root) = folders.iter().min_by_key(|folder| folder.len()) else {
            return Ok(false);
        };
        if let Some(other) = folders.iter().find(|folder| !folder.starts_with(root)) {
            return Err(several_models([root, other]));
        }
        let root = root.to_owned();
        Ok(self.descend(&root))
    }

    /// Keeps only the folder `root`, which is empty or ends in a slash, if there is such a folder.
    pub fn descend(&mut self, root: &str) -> bool {
        let is_there = self.paths().any(|path| path.starts_with(root));
        if is_there {
            let inside = |(path, it): (String, _)| Some((path.strip_prefix(root)?.into(), it));
            self.files = std::mem::take(&mut self.files).into_iter().filter_map(inside).collect();
        }
        is_there
    }

    /// The paths of the files that are left, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The paths that begin with `start`, in order.
    pub fn paths_from(&self, start: &str) -> impl Iterator<Item = &str> {
        let later = self.files.range(start.to_owned()..).map(|(path, _)| path.as_str());
        later.take_while(move |path| path.starts_with(start))
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// The size of all files together, once unpacked.
    pub fn unpacked_size(&self) -> usize {
        self.unpacked_size
    }

    /// The size of a file, or 0 if it is absent.
    pub fn size(&self, path: &str) -> usize {
        match self.files.get(path) {
            Some(Entry::Zipped { size, .. }) => *size,
            Some(Entry::Plain(content)) => content.len(),
            None => 0,
        }
    }

    /// Takes a file out.
    pub fn take(&mut self, path: &str) -> Result<Cow<'a, [u8]>> {
        let (entry, size) = match (self.files.remove(path), &mut self.zip) {
            (Some(Entry::Plain(content)), _) => return Ok(content.into()),
            (Some(Entry::Zipped { position, size }), Some(zip)) => (zip.by_index(position), size),
            _ => return Err(Error::malformed(format!("{} is absent, or used twice", quote(path)))),
        };
        let mut content = Vec::with_capacity(size);
        // Asking for one byte more has the checksum verified, and finds a size that was understated.
        let mut entry = entry.map_err(unreadable)?.take(size as u64 + 1);
        entry.read_to_end(&mut content).map_err(unreadable)?;
        if content.len() != size {
            return Err(Error::malformed(format!("{} is not of its stated size", quote(path))));
        }
        Ok(content.into())
    }

    /// Takes a file of text out.
    pub fn text(&mut self, path: &str) -> Result<String> {
        match scoredata_model::text::decode(&self.take(path)?) {
            (text, true) => Ok(text.into_owned()),
            _ => Err(Error::malformed(format!("{} is not UTF-8; save it as UTF-8", quote(path)))),
        }
    }
}

pub(super) fn several_models<'a>(paths: impl IntoIterator<Item = &'a str>) -> Error {
    let paths = list(paths.into_iter().take(5).map(quote));
    Error::unsupported(format_args!("an archive of several models, {paths},"), "give one of them")
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("the archive cannot be read ({})", quote(cause.to_string())))
}

/// The zip library reserves memory for as many files as are declared. Only a Zip64 record can
/// declare more than 65,535.
fn check_declared_files(file: &[u8]) -> Result<()> {
    for start in memmem::find_iter(file, b"PK\x06\x06") {
        let mut record = Bytes::new(&file[start + 4..]);
        let (Ok(size), Ok(_), Ok(here), Ok(in_all)) =
            (record.u64(), record.take(12), record.u64(), record.u64())
        else {
            continue;
        };
        // Packed data can hold the signature by chance, but hardly with a size that fits as well.
        if size <= file.len() as u64 {
            limits::ARCHIVE_FILES.check(here.max(in_all) as usize)?;
        }
    }
    Ok(())
}
