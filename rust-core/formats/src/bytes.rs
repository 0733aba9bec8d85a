//! Reads the little-endian numbers of a binary file.

use scoredata_model::error::{Error, Result};

/// The part of a file that has yet to be read.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(ends_early)
    }

    /// Steps over `mark` if it comes next.
    pub fn skip(&mut self, mark: &[u8]) {
        self.0 = self.0.strip_prefix(mark).unwrap_or(self.0);
    }

    /// The next `count` records of `N` bytes.
    pub fn records<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]]> {
        Ok(self.take(count.saturating_mul(N))?.as_chunks().0)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.records(1)?[0])
    }

    /// An unsigned number of at most four bytes.
    pub fn unsigned(&mut self, width: usize) -> Result<u32> {
        Ok(self.take(width)?.iter().rev().fold(0, |high, &byte| high << 8 | u32::from(byte)))
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32> {
        self.array().map(f32::from_le_bytes)
    }
}

#[cold]
fn ends_early() -> Error {
    Error::malformed("a binary file ends early")
}
