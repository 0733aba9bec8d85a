//! Thrift's compact protocol, in which Parquet describes its files and pages.

use super::damaged;
use crate::bytes::Bytes;
use scoredata_model::error::Result;
use scoredata_model::limits;

/// Parquet's own structures nest half as deep.
const MOST_DEPTH: usize = 16;

pub enum Value<'a> {
    /// Also a boolean.
    Integer(i64),
    Bytes(&'a [u8]),
    List(Vec<Value<'a>>),
    /// Fields with their numbers.
    Struct(Vec<(i64, Value<'a>)>),
}

pub fn varint(bytes: &mut Bytes<'_>) -> Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let [byte] = bytes.array()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(damaged())
}

fn signed(bytes: &mut Bytes<'_>) -> Result<i64> {
    varint(bytes).map(|zigzag| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
}

impl<'a> Value<'a> {
    /// Takes a struct off the front of `bytes`.
    pub fn read(bytes: &mut Bytes<'a>) -> Result<Self> {
        Self::of_type(12, bytes, 0, &mut 0)
    }

    fn of_type(kind: u8, bytes: &mut Bytes<'a>, depth: usize, count: &mut usize) -> Result<Self> {
        *count = limits::PARQUET_FIELDS.check(*count + 1)?;
        Ok(match kind {
            _ if depth > MOST_DEPTH => return Err(damaged()),
            1..=3 => Self::Integer(bytes.unsigned(1)?.into()),
            4..=6 => Self::Integer(signed(bytes)?),
            7 => Self::Bytes(bytes.take(8)?),
            8 => Self::Bytes(varint(bytes).and_then(|length| bytes.take(length as usize))?),
            9 | 10 => {
                let [head] = bytes.array()?;
                let length = if head >> 4 == 15 { varint(bytes)? } else { u64::from(head >> 4) };
                let item = |_| Self::of_type(head & 15, bytes, depth + 1, count);
                Self::List((0..length).map(item).collect::<Result<_>>()?)
            }
            12 => {
                let (mut fields, mut id) = (Vec::new(), 0_i64);
                while let [head @ 1..=u8::MAX] = bytes.array()? {
                    let step = i64::from(head >> 4);
                    id = if step == 0 { signed(bytes)? } else { id.wrapping_add(step) };
                    // A field's type holds its boolean, which nothing here reads.
                    if !matches!(head & 15, 1 | 2) {
                        fields.push((id, Self::of_type(head & 15, bytes, depth + 1, count)?));
                    }
                }
                Self::Struct(fields)
            }
            _ => return Err(damaged()),
        })
    }

    pub fn field(&self, id: i64) -> Result<&Self> {
        let Self::Struct(fields) = self else { return Err(damaged()) };
        fields.iter().find(|field| field.0 == id).map(|field| &field.1).ok_or_else(damaged)
    }

    /// A field that holds a size, an offset or a code.
    pub fn size(&self, id: i64) -> Result<usize> {
        match self.field(id)? {
            Self::Integer(value) => usize::try_from(*value).map_err(|_| damaged()),
            _ => Err(damaged()),
        }
    }

    pub fn text(&self, id: i64) -> Result<&'a str> {
        match self.field(id)? {
            Self::Bytes(bytes) => str::from_utf8(bytes).map_err(|_| damaged()),
            _ => Err(damaged()),
        }
    }

    pub fn list(&self, id: i64) -> Result<&[Self]> {
        match self.field(id)? {
            Self::List(items) => Ok(items),
            _ => Err(damaged()),
        }
    }
}
