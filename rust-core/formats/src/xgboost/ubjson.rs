//! Universal Binary JSON as a `serde` data format, so that it fills the same structs as JSON.

use serde::de::value::{BorrowedStrDeserializer, Error};
use serde::de::{DeserializeSeed, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use scoredata_model::limits;

type Result<T> = std::result::Result<T, Error>;

/// Whether `bytes` open an object whose first key has a binary length, which JSON never does.
pub(crate) fn is_ubjson(bytes: &[u8]) -> bool {
    matches!(bytes, [b'{', b'L' | b'l' | b'I' | b'U' | b'i' | b'#', ..])
}

/// Reads the one value that `bytes` hold.
pub(super) fn from_slice<'de, T: Deserialize<'de>>(bytes: &'de [u8]) -> Result<T> {
    let mut reader = Reader { rest: bytes, implied: None, depth: 0 };
    let value = T::deserialize(&mut reader)?;
    if !reader.rest.is_empty() {
        return Err(Error::custom("bytes follow the model"));
    }
    Ok(value)
}

/// The first key of the object that `bytes` hold.
pub(super) fn first_key(bytes: &[u8]) -> Option<&str> {
    Reader { rest: bytes.strip_prefix(b"{")?, implied: None, depth: 0 }.text().ok()
}

/// The number of elements in the array that `bytes` hold.
pub(super) fn count(bytes: &[u8]) -> Result<usize> {
    let mut reader = Reader { rest: bytes, implied: None, depth: 0 };
    if reader.skip(b'[')
        && let (_, Some(count)) = reader.header()?
    {
        return Ok(count);
    }
    Ok(from_slice::<Vec<IgnoredAny>>(bytes)?.len())
}

#[derive(Clone, Copy)]
struct Reader<'de> {
    rest: &'de [u8],
    /// The next value's type, where its container has declared one for all elements.
    implied: Option<u8>,
    depth: usize,
}

/// The bytes in a number of this type.
fn width(marker: u8) -> Option<usize> {
    match marker {
        b'i' | b'U' | b'C' => Some(1),
        b'I' => Some(2),
        b'l' | b'd' => Some(4),
        b'L' | b'D' => Some(8),
        _ => None,
    }
}

fn cut_short() -> Error {
    Error::custom("the file is cut short")
}

impl<'de> Reader<'de> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(*bytes)
    }

    fn byte(&mut self) -> Result<u8> {
        self.take().map(u8::from_be_bytes)
    }

    /// Steps over `marker` if it comes next.
    fn skip(&mut self, marker: u8) -> bool {
        self.rest.strip_prefix(&[marker]).map(|rest| self.rest = rest).is_some()
    }

    fn integer(&mut self, marker: u8) -> Result<i64> {
        Ok(match marker {
            b'i' => i8::from_be_bytes(self.take()?).into(),
            b'U' | b'C' => self.byte()?.into(),
            b'I' => i16::from_be_bytes(self.take()?).into(),
            b'l' => i32::from_be_bytes(self.take()?).into(),
            b'L' => i64::from_be_bytes(self.take()?),
            _ => return Err(Error::custom(format_args!("unknown type marker {marker:#04x}"))),
        })
    }

    /// A count of things that take at least a byte each, so no more than the bytes that remain.
    fn length(&mut self) -> Result<usize> {
        let marker = self.byte()?;
        let length = usize::try_from(self.integer(marker)?).ok();
        length.filter(|&length| length <= self.rest.len()).ok_or_else(cut_short)
    }

    fn text(&mut self) -> Result<&'de str> {
        let length = self.length()?;
        limits::STRING_BYTES.check(length).map_err(Error::custom)?;
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        str::from_utf8(text).map_err(|_| Error::custom("a string is not UTF-8"))
    }

    /// The type and the count of a container's elements, where it declares them.
    fn header(&mut self) -> Result<(Option<u8>, Option<usize>)> {
        let element = if self.skip(b'$') { Some(self.byte()?) } else { None };
        if element.is_some_and(|marker| marker != b'S' && width(marker).is_none()) {
            return Err(Error::custom("a typed array holds neither numbers nor text"));
        }
        Ok((element, if self.skip(b'#') { Some(self.length()?) } else { None }))
    }

    /// Steps over the next value. An array of one type of number takes a single step.
    fn pass(&mut self) -> Result<()> {
        let mut ahead = *self;
        if self.implied.is_none()
            && ahead.skip(b'[')
            && let (Some(element), Some(count)) = ahead.header()?
            && let Some(width) = width(element)
        {
            self.rest = ahead.rest.get(count * width..).ok_or_else(cut_short)?;
            return Ok(());
        }
        self.deserialize_any(IgnoredAny).map(drop)
    }

    fn container<T>(
        &mut self,
        close: u8,
        visit: impl FnOnce(&mut Container<'_, 'de>) -> Result<T>,
    ) -> Result<T> {
        self.depth += 1;
        limits::NESTING.check(self.depth).map_err(Error::custom)?;
        let (element, remaining) = self.header()?;
        let mut container = Container { reader: self, element, remaining, close };
        let value = visit(&mut container)?;
        if container.advance() {
            return Err(Error::custom("an array is too long"));
        }
        self.depth -= 1;
        Ok(value)
    }
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.implied.take().map_or_else(|| self.byte(), Ok)? {
            b'Z' => visitor.visit_unit(),
            b'T' => visitor.visit_bool(true),
            b'F' => visitor.visit_bool(false),
            b'd' => visitor.visit_f32(f32::from_be_bytes(self.take()?)),
            b'D' => visitor.visit_f64(f64::from_be_bytes(self.take()?)),
            b'S' => visitor.visit_borrowed_str(self.text()?),
            b'[' => self.container(b']', |items| visitor.visit_seq(items)),
            b'{' => self.container(b'}', |entries| visitor.visit_map(entries)),
            marker => visitor.visit_i64(self.integer(marker)?),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.implied.is_none() && self.skip(b'Z') {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    /// Hands over the next value undecoded.
    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let start = self.rest;
        self.pass()?;
        visitor.visit_borrowed_bytes(&start[..start.len() - self.rest.len()])
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.pass()?;
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}

/// An array or an object, which ends after a declared count or else at `close`.
struct Container<'a, 'de> {
    reader: &'a mut Reader<'de>,
    element: Option<u8>,
    remaining: Option<usize>,
    close: u8,
}

impl<'de> Container<'_, 'de> {
    fn advance(&mut self) -> bool {
        match self.remaining {
            Some(0) => return false,
            Some(count) => self.remaining = Some(count - 1),
            None if self.reader.skip(self.close) => {
                self.remaining = Some(0);
                return false;
            }
            None => {}
        }
        true
    }

    fn value<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value> {
        self.reader.implied = self.element;
        seed.deserialize(&mut *self.reader)
    }
}

impl<'de> SeqAccess<'de> for Container<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.advance().then(|| self.value(seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        self.remaining
    }
}

impl<'de> MapAccess<'de> for Container<'_, 'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.advance() {
            return Ok(None);
        }
        seed.deserialize(BorrowedStrDeserializer::new(self.reader.text()?)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        self.value(seed)
    }
}
