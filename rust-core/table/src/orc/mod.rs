//! An ORC file, a stripe at a time.
//!
//! The reader is our own, because a damaged file must end in a message. Memory is taken as values
//! are found, never by a size that the file declares.

mod column;
mod footer;
mod message;
mod runs;
mod stream;
mod strings;
mod stripe;
mod times;

use std::fmt::Display;
use std::fs::File;
use std::io::{Error, Result};

use arrow_schema::FieldRef;

use self::column::Reader;
use self::footer::{Footer, Kind, Node};
use self::stripe::Stripe;
use crate::SharedFile;
use crate::decoded::{Batches, Columns, rows_that_fit};

/// The columns in which a transactional table wraps its rows.
const ACID: [&str; 3] = ["operation", "originalTransaction", "bucket"];

/// An open ORC file.
pub struct OrcFile {
    file: SharedFile,
    footer: Footer,
}

#[cold]
fn damaged(what: impl Display) -> Error {
    Error::other(format!("the ORC file is damaged: {what}"))
}

impl OrcFile {
    pub(crate) fn open(file: File) -> Result<Self> {
        let file = SharedFile::new(file)?;
        let footer = Footer::read(&file)?;
        if footer.columns.iter().map(|it| &it.name).take(ACID.len()).eq(ACID) {
            return Err(Error::other(crate::logs::refusal(crate::logs::TRANSACTIONAL)));
        }
        Ok(Self { file, footer })
    }

    pub(crate) fn fields(&self) -> Vec<FieldRef> {
        self.footer.columns.iter().map(Node::field).collect()
    }

    /// The number of rows in each stripe.
    pub(crate) fn stripes(&self) -> Vec<usize> {
        self.footer.stripes.iter().map(|stripe| stripe.rows).collect()
    }

    /// Whether the statistics say that a column holds nothing but NULL.
    pub(crate) fn is_all_null(&self, column: usize) -> bool {
        self.footer.columns[column].values == Some(0)
    }

    /// The column with its timestamps in nanoseconds, where microseconds would lose digits. That
    /// unit is not the rule, since it holds only the years from 1677 to 2262.
    pub(crate) fn exact_field(&mut self, column: usize) -> Result<FieldRef> {
        let is_time = |node: &&Node| matches!(node.kind, Kind::Timestamp | Kind::Instant);
        let nodes = self.footer.columns[column].subtree();
        let mut open: Vec<usize> = nodes.into_iter().filter(is_time).map(|it| it.id).collect();
        for stripe in 0..self.footer.stripes.len() {
            if open.is_empty() {
                break;
            }
            let stripe = Stripe::open(&self.file, &self.footer, stripe)?;
            let mut found = Vec::new();
            for &id in &open {
                found.extend(times::has_nanos(&stripe, id)?.then_some(id));
            }
            open.retain(|id| !found.contains(id));
            self.footer.columns[column].use_nanos(&found);
        }
        Ok(self.footer.columns[column].field())
    }

    /// The columns `read` of a stripe.
    pub(crate) fn batches(&self, stripe: usize, read: &[usize], rows: usize) -> Result<Batches> {
        let nodes = read.iter().map(|&column| &self.footer.columns[column]);
        let bytes = nodes.clone().flat_map(Node::subtree).map(|node| node.bytes);
        let rows = rows_that_fit(bytes.fold(0, u64::saturating_add), self.footer.rows, rows);
        let mut left = self.footer.stripes[stripe].rows;
        let stripe = Stripe::open(&self.file, &self.footer, stripe)?;
        let mut readers: Vec<_> =
            nodes.map(|node| Reader::new(node, &stripe)).collect::<Result<_>>()?;
        Ok(Box::new(std::iter::from_fn(move || {
            let len = Some(left.min(rows)).filter(|&len| len > 0)?;
            left -= len;
            let columns: Result<_> = readers.iter_mut().map(|it| it.read(len, None)).collect();
            Some(columns.map(|columns| Columns { len, columns }).map_err(Into::into))
        })))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;
    use crate::decoded::Failure;

    fn count_rows(file: &File) -> std::result::Result<usize, Failure> {
        let mut orc = OrcFile::open(file.try_clone()?)?;
        let (all, mut rows): (Vec<_>, _) = ((0..orc.fields().len()).collect(), 0);
        all.iter().try_for_each(|&column| orc.exact_field(column).map(drop))?;
        for stripe in 0..orc.stripes().len() {
            for batch in orc.batches(stripe, &all, 7)? {
                rows += batch?.len;
            }
        }
        Ok(rows)
    }

    /// No guard is around the reader here, so a panic fails the test too.
    #[test]
    fn no_damaged_byte_crashes_the_reader_or_loses_a_row() {
        let sound = include_bytes!("../../samples/types_few.orc");
        let (file, mut refusals) = (tempfile::tempfile().unwrap(), 0);
        file.write_all_at(sound, 0).unwrap();
        assert_eq!(count_rows(&file).unwrap(), 12);
        for (place, &byte) in (0..).zip(sound) {
            for damaged in [byte ^ 1, 0xff] {
                file.write_all_at(&[damaged], place).unwrap();
                match count_rows(&file) {
                    Ok(rows) => assert_eq!(rows, 12, "{damaged} at {place}"),
                    Err(_) => refusals += 1,
                }
            }
            file.write_all_at(&[byte], place).unwrap();
        }
        assert!(refusals > 0);
    }
}
