//! The files of a MOJO, within the limits on its text.

use crate::folder::Folder;
use scoredata_model::error::Result;
use scoredata_model::limits::{self, Limit};

/// The file that describes a model.
pub const MANIFEST: &str = "model.ini";

pub struct Archive<'a> {
    folder: Folder<'a>,
    text_read: usize,
    lines_read: usize,
}

impl<'a> Archive<'a> {
    pub(crate) fn new(folder: Folder<'a>) -> Self {
        Self { folder, text_read: 0, lines_read: 0 }
    }

    pub fn contains(&self, path: &str) -> bool {
        self.folder.contains(path)
    }

    /// The size of all files together, once unpacked.
    pub fn unpacked_size(&self) -> usize {
        self.folder.unpacked_size()
    }

    /// Takes a file out of the archive. `most` bounds its size.
    pub fn bytes(&mut self, path: &str, most: Limit) -> Result<Vec<u8>> {
        most.check(self.folder.size(path))?;
        Ok(self.folder.take(path)?.into_owned())
    }

    pub fn text(&mut self, path: &str) -> Result<String> {
        self.text_read = limits::MOJO_TEXT_BYTES.check(self.text_read + self.folder.size(path))?;
        self.folder.text(path)
    }

    pub fn lines(&mut self, path: &str) -> Result<Vec<String>> {
        let text = self.text(path)?;
        let count = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
        self.lines_read = limits::LEVEL_NAMES.check(self.lines_read + count)?;
        Ok(text.lines().map(str::to_owned).collect())
    }
}
