//! Reads FlatBuffers tables by the numbers of their fields. The library's own getters are unsafe,
//! so its verifier finds each field, and counts what is read against a bound.

use std::cell::RefCell;

use flatbuffers::{InvalidFlatbuffer, Verifier, VerifierOptions, field_index_to_field_offset};
use scoredata_model::error::{Error, Result};

use crate::bytes::Bytes;

pub(super) struct Buffer<'o, 'a> {
    bytes: &'a [u8],
    verifier: RefCell<Verifier<'o, 'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct FlatTable<'b, 'o, 'a> {
    buffer: &'b Buffer<'o, 'a>,
    position: usize,
}

fn broken(_: InvalidFlatbuffer) -> Error {
    Error::malformed("one of its parts lies outside the file, or is used too often")
}

/// The bounds for a buffer. Each field that is read counts its table again.
pub(super) fn bounds(bytes: &[u8]) -> VerifierOptions {
    let (max_tables, max_apparent_size) = (bytes.len() * 4, bytes.len().saturating_mul(16));
    VerifierOptions { max_tables, max_apparent_size, ..VerifierOptions::default() }
}

impl<'o, 'a> Buffer<'o, 'a> {
    pub fn new(bytes: &'a [u8], bounds: &'o VerifierOptions) -> Self {
        Self { bytes, verifier: Verifier::new(bounds, bytes).into() }
    }

    pub fn root(&self) -> Result<FlatTable<'_, 'o, 'a>> {
        Ok(FlatTable { buffer: self, position: self.follow(0)? })
    }

    fn follow(&self, position: usize) -> Result<usize> {
        Ok(position + self.verifier.borrow_mut().get_uoffset(position).map_err(broken)? as usize)
    }

    fn slice(&self, position: usize, size: usize) -> Result<&'a [u8]> {
        self.verifier.borrow_mut().range_in_buffer(position, size).map_err(broken)?;
        Ok(&self.bytes[position..][..size])
    }
}

impl<'a> FlatTable<'_, '_, 'a> {
    fn find(self, field: u16) -> Result<Option<usize>> {
        let mut verifier = self.buffer.verifier.borrow_mut();
        let mut table = verifier.visit_table(self.position).map_err(broken)?;
        let position = table.deref(field_index_to_field_offset(field)).map_err(broken);
        table.finish();
        position
    }

    /// The bytes of a number, which are left out where it has its default.
    fn scalar<const N: usize>(self, field: u16) -> Result<Option<[u8; N]>> {
        self.find(field)?.map(|at| Bytes::new(self.buffer.slice(at, N)?).array()).transpose()
    }

    pub fn byte(self, field: u16) -> Result<u8> {
        Ok(self.scalar(field)?.map_or(0, u8::from_le_bytes))
    }

    pub fn int(self, field: u16, default: i32) -> Result<i32> {
        Ok(self.scalar(field)?.map_or(default, i32::from_le_bytes))
    }

    pub fn float(self, field: u16, default: f32) -> Result<f32> {
        Ok(self.scalar(field)?.map_or(default, f32::from_le_bytes))
    }

    /// A double, as a list of one or none.
    pub fn double(self, field: u16) -> Result<&'a [u8]> {
        self.find(field)?.map_or(Ok(&[]), |at| self.buffer.slice(at, 8))
    }

    /// Where a vector's items start, and their bytes.
    fn vector(self, field: u16, item_size: usize) -> Result<(usize, &'a [u8])> {
        let Some(reference) = self.find(field)? else { return Ok((0, &[])) };
        let start = self.buffer.follow(reference)?;
        let count = Bytes::new(self.buffer.slice(start, 4)?).u32()? as usize;
        Ok((start + 4, self.buffer.slice(start + 4, count * item_size)?))
    }

    /// A vector of numbers or structs, of `N` bytes each.
    pub fn records<const N: usize>(self, field: u16) -> Result<&'a [[u8; N]]> {
        Ok(self.vector(field, N)?.1.as_chunks().0)
    }

    pub fn bytes(self, field: u16) -> Result<&'a [u8]> {
        Ok(self.vector(field, 1)?.1)
    }

    pub fn text(self, field: u16) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes(field)?).into_owned())
    }

    pub fn table(self, field: u16) -> Result<Self> {
        let reference = self.find(field)?.ok_or_else(|| Error::malformed("a part is absent"))?;
        Ok(Self { position: self.buffer.follow(reference)?, ..self })
    }

    /// Reads each table of a vector, of which there may be as many as features.
    pub fn tables<T>(self, field: u16, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let (start, references) = self.vector(field, 4)?;
        let table = |item| Ok(Self { position: self.buffer.follow(start + 4 * item)?, ..self });
        let count = scoredata_model::limits::FEATURES.check(references.len() / 4)?;
        (0..count).map(|item| read(table(item)?)).collect()
    }
}
