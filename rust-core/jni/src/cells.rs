//! Reads the row that `Cells.java` writes.
//!
//! A row starts with one cell for each column that is used: a 4-byte tag, a 4-byte detail and an
//! 8-byte payload, little-endian. Text has its length as the detail. Up to 8 bytes of it are the
//! payload itself; more lie after the cells, at the offset that the payload gives.
//!
//! An array or a map takes one cell, with the number and the offset of the cells of its items.

use scoredata_core::Value;

pub const CELL_BYTES: usize = 16;

const UNSET: u32 = 0;
const INTEGER: u32 = 1;
const DOUBLE: u32 = 2;
const TEXT: u32 = 3;
const BOOLEAN: u32 = 4;
const FLOAT: u32 = 5;
const DECIMAL: u32 = 6;
const DATE: u32 = 7;
const TIMESTAMP: u32 = 8;
const PADDED: u32 = 9;
const ITEMS: u32 = 10;
const NULL: u32 = 11;

/// The cells of one row. Its methods panic if the bytes break the layout.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    bytes: &'a [u8],
    cells: &'a [[u8; CELL_BYTES]],
}

impl<'a> Cells<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], start: usize, count: usize) -> Self {
        Self { bytes, cells: &bytes[start..].as_chunks().0[..count] }
    }

    /// The items of a cell, if it is an array or a map.
    #[inline]
    pub fn items(self, input: usize) -> Option<Self> {
        let (tag, count, start) = self.parts(input);
        (tag == ITEMS).then(|| Self::new(self.bytes, start as usize, count as usize))
    }

    /// A cell's tag, detail and payload.
    #[inline]
    pub fn parts(self, input: usize) -> (u32, u32, u64) {
        let bits = u128::from_le_bytes(self.cells[input]);
        (bits as u32, (bits >> 32) as u32, (bits >> 64) as u64)
    }

    #[inline]
    pub fn values(self) -> impl Iterator<Item = Value<'a>> {
        (0..self.cells.len()).map(move |input| self.value(input))
    }

    #[inline(always)]
    pub fn value(self, input: usize) -> Value<'a> {
        let (cell, (tag, detail, payload)) = (&self.cells[input], self.parts(input));
        let text = || match detail as usize {
            length @ ..=8 => &cell[8..][..length],
            length => &self.bytes[payload as usize..][..length],
        };
        match tag {
            NULL => Value::Null,
            INTEGER => Value::Int(payload as i64),
            DOUBLE => Value::Double(f64::from_bits(payload)),
            TEXT => Value::Text(text()),
            PADDED => Value::Padded(text()),
            BOOLEAN => Value::Bool(payload != 0),
            FLOAT => Value::Float(f32::from_bits(payload as u32)),
            DECIMAL => Value::Decimal(text()),
            DATE => Value::Date(payload as i32),
            TIMESTAMP => Value::Timestamp { seconds: payload as i64, nanos: detail },
            UNSET => panic!("a value was not put"),
            _ => panic!("a cell has the unknown tag {tag}"),
        }
    }
}
