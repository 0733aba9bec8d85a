//! Where a command's data goes: stdout, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use scoredata_shell::{Error, Result, Stdout};

/// One thread compresses, so a higher level would hold the others up.
const GZIP_LEVEL: Compression = Compression::new(2);

/// An unbuffered output. A file gets its name when it is [committed](Self::commit). Until then it
/// has none on Linux, so that even a killed run leaves nothing behind.
pub struct Output {
    name: String,
    sink: Box<dyn Sink>,
}

trait Sink: Write + Send {
    fn complete(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}

impl Sink for Stdout {}

impl Sink for File {}

impl Sink for AtomicWriteFile {
    fn complete(self: Box<Self>) -> io::Result<()> {
        self.commit()
    }
}

impl Sink for GzEncoder<Box<dyn Sink>> {
    fn complete(self: Box<Self>) -> io::Result<()> {
        self.finish()?.complete()
    }
}

fn file_sink(path: &Path) -> io::Result<Box<dyn Sink>> {
    // A rename would replace a device, a pipe or a link, not write to it.
    let is_stream = path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || fs::metadata(path).is_ok_and(|existing| !existing.is_file());
    let file: Box<dyn Sink> = if is_stream {
        Box::new(File::options().append(true).open(path)?)
    } else {
        Box::new(AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))?)
    };
    let is_gzipped = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
    Ok(if is_gzipped { Box::new(GzEncoder::new(file, GZIP_LEVEL)) } else { file })
}

impl Output {
    /// The file at `path`, or stdout if there is none or it is `-`. A name in `.gz` is gzipped.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != "-") else {
            return Ok(Self { name: "stdout".into(), sink: Box::new(Stdout::default()) });
        };
        let name = path.display().to_string();
        Ok(Self { sink: file_sink(path).map_err(|cause| Error::writing(&name, cause))?, name })
    }

    /// How messages name the output.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes all of `bytes`.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| Error::writing(&self.name, cause))
    }

    /// Completes the output, and gives a file its name.
    pub fn commit(self) -> Result<()> {
        self.sink.complete().map_err(|cause| Error::writing(&self.name, cause))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

/// Writes all of `content` to `path`, or nothing.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Output::open(Some(path))?;
    output.put(content.as_ref())?;
    output.commit()
}
