//! Opens a file or stdin, and unpacks it.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressStyle};

use scoredata_shell::{Error, Result, visible};

const PEEKED_BYTES: usize = 64;
const GZIP: &[u8] = b"\x1f\x8b";
/// The magic number, then the first byte of a page header or of an empty file's footer.
const PARQUET: &[u8] = b"PAR1\x15";
/// Files that are mistaken for text, by their first bytes.
const REFUSED: [(&[u8], &str); 9] = [
    (b"ARROW1\0", "this is an Arrow or Feather file; save it as Parquet"),
    (b"\xff\xff\xff\xff", "this is an Arrow stream; save it as Parquet"),
    (b"Obj\x01", "this is an Avro file; save it as Parquet"),
    (b"SEQ\x06", "this is a Hadoop sequence file; save it as Parquet"),
    (b"PK\x03\x04", "this is an Excel workbook or a zip archive; save or unpack it as CSV"),
    (b"\xd0\xcf\x11\xe0", "this is an Excel workbook; save it as CSV"),
    (b"\x28\xb5\x2f\xfd", "this is compressed with zstd; pipe it through zstd -dc"),
    (b"BZh91AY&", "this is compressed with bzip2; pipe it through bzip2 -dc"),
    (b"\xfd7zXZ", "this is compressed with xz; pipe it through xz -dc"),
];

/// Bytes that are read once, from first to last.
pub type Stream = Box<dyn Read + Send>;

/// An open input.
pub struct Source {
    /// How messages name it.
    pub name: String,
    /// What it holds.
    pub content: Content,
    /// It follows the bytes of text by itself, and clears when it is dropped.
    pub progress: ProgressBar,
}

/// What an input holds.
pub enum Content {
    /// Text in any encoding.
    Text(Stream),
    /// Text without any rows or header, such as the gzip of a task that got no rows.
    Blank,
    /// Parquet, which is read from its end.
    Parquet(File),
    /// ORC, which is too.
    Orc(File),
}

impl Source {
    /// Opens a file, or stdin for `-`.
    pub fn open(path: &Path, shows_progress: bool) -> Result<Self> {
        let name = if path == "-" { "stdin".into() } else { path.display().to_string() };
        match open(path, shows_progress) {
            Ok((content, progress)) => {
                Ok(Self { content, progress: progress.with_message(visible(&name)), name })
            }
            Err(cause) => Err(Error::reading(name, cause)),
        }
    }
}

fn open(path: &Path, shows_progress: bool) -> io::Result<(Content, ProgressBar)> {
    let (stream, size): (Stream, _) = if path == "-" {
        (Box::new(io::stdin()), None)
    } else {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        (Box::new(file), metadata.is_file().then_some(metadata.len()))
    };
    let progress = if shows_progress { progress_bar(size) } else { ProgressBar::hidden() };
    let (mut start, mut stream) = peek(progress.wrap_read(stream))?;
    let is_packed = start.starts_with(GZIP);
    if is_packed {
        (start, stream) = peek(MultiGzDecoder::new(stream))?;
    }
    if let Some((_, advice)) = REFUSED.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(io::Error::other(*advice));
    }
    // Its mark is three letters, with which a header could start too. Text has no control bytes.
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let content = match &start[..] {
        [b'O', b'R', b'C', rest @ ..] if rest.iter().any(is_control) => Content::Orc,
        _ if start.starts_with(PARQUET) => Content::Parquet,
        _ if start.len() < PEEKED_BYTES && is_blank(&start) => {
            return Ok((Content::Blank, progress));
        }
        _ => return Ok((Content::Text(stream), progress)),
    };
    if size.is_some() && !is_packed {
        return Ok((content(File::open(path)?), progress));
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut stream, &mut copy)?;
    Ok((content(copy), progress))
}

fn is_blank(text: &[u8]) -> bool {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().all(|it| b"\r\n".contains(it))
}

/// The first bytes of a stream, and the whole stream.
fn peek(mut stream: impl Read + Send + 'static) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(PEEKED_BYTES as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

fn progress_bar(size: Option<u64>) -> ProgressBar {
    let (bar, template) = match size {
        Some(size) => (ProgressBar::new(size), "{msg} {wide_bar} {percent:>3}%, {eta} left"),
        None => (ProgressBar::no_length(), "{msg} {spinner} {elapsed}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are well-formed"))
}
