//! The pages of one column. The numbers of fields and codes are those of `parquet.thrift`.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::thrift::{Value, varint};
use super::{Leaf, Spent, damaged};
use crate::bytes::Bytes;
use crate::sparkml::refusal::unknown_layout;

const BOOLEAN: usize = 0;
const INT32: usize = 1;
const INT64: usize = 2;
const DOUBLE: usize = 5;
const BYTE_ARRAY: usize = 6;

const DATA_PAGE: usize = 0;
const DICTIONARY_PAGE: usize = 2;

const PLAIN: usize = 0;
const PLAIN_DICTIONARY: usize = 2;
const RLE_DICTIONARY: usize = 8;

/// What a column's values are read as.
pub trait Item: Clone {
    /// Takes one value of a physical type off the front of `bytes`.
    fn read(kind: usize, bytes: &mut Bytes<'_>, position: usize) -> Result<Self>;

    /// What a copy costs, counted in numbers.
    fn weight(&self) -> usize {
        0
    }
}

impl Item for f64 {
    fn read(kind: usize, bytes: &mut Bytes<'_>, position: usize) -> Result<Self> {
        match kind {
            BOOLEAN => {
                let byte = { *bytes }.unsigned(1)?;
                bytes.take(usize::from(position % 8 == 7))?;
                Ok((byte >> (position % 8) & 1).into())
            }
            INT32 => bytes.i32().map(f64::from),
            INT64 => bytes.u64().map(|it| it.cast_signed() as f64),
            DOUBLE => bytes.u64().map(f64::from_bits),
            _ => Err(other_type(kind)),
        }
    }
}

impl Item for String {
    fn read(kind: usize, bytes: &mut Bytes<'_>, _: usize) -> Result<Self> {
        let length = if kind == BYTE_ARRAY { bytes.u32()? } else { return Err(other_type(kind)) };
        Ok(String::from_utf8_lossy(bytes.take(length as usize)?).into_owned())
    }

    fn weight(&self) -> usize {
        6 + self.len() / 8
    }
}

/// A column's values, and for each entry its level of repetition and whether it has a value.
pub struct Entries<T> {
    pub values: Vec<T>,
    pub marks: Vec<(u8, bool)>,
}

impl<T: Item> Entries<T> {
    /// Adds the pages of one row group.
    pub fn add(
        &mut self,
        file: &[u8],
        chunk: &Value,
        leaf: &Leaf,
        spent: &mut Spent,
    ) -> Result<()> {
        let (kind, codec, mut left) = (chunk.size(1)?, chunk.size(4)?, chunk.size(5)?);
        let start = chunk.size(11).ok().filter(|&dictionary| dictionary > 0);
        let mut rest = Bytes::new(file.get(start.unwrap_or(chunk.size(9)?)..).ok_or_else(damaged)?);
        let mut dictionary = Vec::new();
        while left > 0 {
            let before = rest.remaining();
            let header = Value::read(&mut rest)?;
            let (packed, size) = (rest.take(header.size(3)?)?, header.size(2)?);
            spent.bytes(size.saturating_add(before - rest.remaining()))?;
            let page = || unpack(codec, packed, size);
            match header.size(1)? {
                DICTIONARY_PAGE => {
                    dictionary =
                        plain(kind, Bytes::new(&page()?), header.field(7)?.size(1)?, spent)?;
                }
                DATA_PAGE => {
                    let (count, page) = (header.field(5)?.size(1)?, page()?);
                    left = left.checked_sub(count).ok_or_else(damaged)?;
                    spent.values(count)?;
                    let mut page = Bytes::new(&page);
                    let present = self.add_marks(&mut page, leaf, count)?;
                    match header.field(5)?.size(2)? {
                        PLAIN => self.values.extend(plain(kind, page, present, spent)?),
                        PLAIN_DICTIONARY | RLE_DICTIONARY if present == 0 => {}
                        PLAIN_DICTIONARY | RLE_DICTIONARY => {
                            let width = page.unsigned(1)?;
                            runs(page, width, present, |position| {
                                let item: &T = dictionary.get(position).ok_or_else(damaged)?;
                                self.values.push(item.clone());
                                spent.values(item.weight())
                            })?;
                        }
                        _ => return Err(newer_format()),
                    }
                }
                _ => return Err(newer_format()),
            }
        }
        Ok(())
    }

    /// Reads the levels of `count` entries, and returns how many of them have a value.
    fn add_marks(&mut self, page: &mut Bytes<'_>, leaf: &Leaf, count: usize) -> Result<usize> {
        let first = self.marks.len();
        self.marks.resize(first + count, (0, true));
        let own = &mut self.marks[first..];
        let mut each_level = |most: u8, set: &dyn Fn(&mut (u8, bool), u8)| {
            if most == 0 {
                return Ok(());
            }
            let levels = page.u32().and_then(|length| page.take(length as usize))?;
            let mut marks = own.iter_mut();
            runs(Bytes::new(levels), most.ilog2() + 1, count, |level| {
                marks.next().map(|mark| set(mark, level as u8)).ok_or_else(damaged)
            })
        };
        each_level(leaf.repeated, &|mark, level| mark.0 = level)?;
        each_level(leaf.defined, &|mark, level| mark.1 = level == leaf.defined)?;
        Ok(own.iter().filter(|mark| mark.1).count())
    }
}

fn plain<T: Item>(kind: usize, mut page: Bytes, count: usize, spent: &mut Spent) -> Result<Vec<T>> {
    let item = |position| {
        let item = T::read(kind, &mut page, position)?;
        spent.values(item.weight() + usize::from(kind == BOOLEAN)).map(|()| item)
    };
    (0..count).map(item).collect()
}

/// Visits `count` numbers of `width` bits, which lie in runs: of one number, or of packed ones.
fn runs(
    mut bytes: Bytes<'_>,
    width: u32,
    mut count: usize,
    mut visit: impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    let width = if width <= 32 { width as usize } else { return Err(damaged()) };
    while count > 0 {
        let head = varint(&mut bytes)? as usize;
        let (is_packed, stated) = (head & 1 == 1, head >> 1);
        let length = count.min(if is_packed { stated.saturating_mul(8) } else { stated });
        count -= length;
        if is_packed {
            let packed = bytes.take((length * width).div_ceil(8))?;
            for first in (0..length).map(|position| position * width) {
                let spanned = packed[first / 8..].iter().take(5).rev();
                let word = spanned.fold(0_u64, |high, &byte| high << 8 | u64::from(byte));
                visit((word >> (first % 8) & ((1 << width) - 1)) as usize)?;
            }
        } else {
            let value = bytes.unsigned(width.div_ceil(8))? as usize;
            (0..length).try_for_each(|_| visit(value))?;
        }
    }
    Ok(())
}

fn unpack(codec: usize, packed: &[u8], size: usize) -> Result<Cow<'_, [u8]>> {
    let mut page = vec![0; limits::PARQUET_PAGE_BYTES.check(size)?];
    let is_whole = match codec {
        0 => return Ok(packed.into()),
        1 => snap::raw::Decoder::new().decompress(packed, &mut page).is_ok_and(|it| it == size),
        2 => MultiGzDecoder::new(packed).read_exact(&mut page).is_ok(),
        _ => {
            return Err(Error::unsupported(
                "Parquet that is compressed other than by snappy or gzip",
                "save the model with spark.sql.parquet.compression.codec set to snappy",
            ));
        }
    };
    if is_whole { Ok(page.into()) } else { Err(damaged()) }
}

fn other_type(kind: usize) -> Error {
    unknown_layout(format_args!("a column of Parquet's type {kind} in this place"))
}

fn newer_format() -> Error {
    Error::unsupported(
        "version 2 of Parquet's pages",
        "save the model with parquet.writer.version set to v1",
    )
}
