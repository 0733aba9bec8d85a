//! Protocol buffers, read in place.
//!
//! A generated decoder would build every message and list before a limit could be checked, and
//! spend some 50 bytes on each node's mode alone.

use scoredata_model::error::{Error, Result};

/// The bytes of a message.
#[derive(Clone, Copy, Default)]
pub(super) struct Message<'a>(pub &'a [u8]);

/// The value of one field.
#[derive(Clone, Copy)]
pub(super) enum Field<'a> {
    Integer(i64),
    /// A float, a string, a message or a packed list.
    Bytes(&'a [u8]),
}

fn cut_short() -> Error {
    Error::malformed("it is cut short, or was changed by a transfer in text mode")
}

/// Takes a variable-length integer off the front of `bytes`.
#[inline]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

#[inline]
fn field<'a>(bytes: &mut &'a [u8]) -> Option<(u64, Field<'a>)> {
    let key = varint(bytes)?;
    let length = match key & 7 {
        0 => return Some((key >> 3, Field::Integer(varint(bytes)? as i64))),
        1 => 8,
        2 => usize::try_from(varint(bytes)?).ok()?,
        5 => 4,
        _ => return None,
    };
    Some((key >> 3, Field::Bytes(bytes.split_off(..length)?)))
}

impl<'a> Message<'a> {
    /// Every value of a field, in order.
    pub fn all(self, number: u64) -> impl Iterator<Item = Result<Field<'a>>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            while !rest.is_empty() {
                match field(&mut rest) {
                    Some((found, value)) if found == number => return Some(Ok(value)),
                    Some(_) => {}
                    None => {
                        rest = &[];
                        return Some(Err(cut_short()));
                    }
                }
            }
            None
        })
    }

    pub fn messages(self, number: u64) -> impl Iterator<Item = Result<Message<'a>>> {
        self.all(number).map(|field| match field? {
            Field::Bytes(bytes) => Ok(Message(bytes)),
            Field::Integer(_) => Err(Error::malformed("a field has the wrong type")),
        })
    }

    /// A message, which is empty if the field is absent.
    pub fn message(self, number: u64) -> Result<Message<'a>> {
        self.messages(number).next().unwrap_or(Ok(Message::default()))
    }

    pub fn text(self, number: u64) -> Result<&'a str> {
        self.message(number)?.as_text()
    }

    pub fn as_text(self) -> Result<&'a str> {
        str::from_utf8(self.0).map_err(|_| Error::malformed("a name is not UTF-8"))
    }

    pub fn integer(self, number: u64) -> Result<Option<i64>> {
        Ok(match self.all(number).next().transpose()? {
            Some(Field::Integer(value)) => Some(value),
            _ => None,
        })
    }

    /// Visits a list of integers, packed or not.
    pub fn each_integer(self, number: u64, mut visit: impl FnMut(i64) -> Result<()>) -> Result<()> {
        for field in self.all(number) {
            match field? {
                Field::Integer(value) => visit(value)?,
                Field::Bytes(mut packed) => {
                    while !packed.is_empty() {
                        visit(varint(&mut packed).ok_or_else(cut_short)? as i64)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Visits a list of values that take `N` bytes each, packed or not.
    pub fn each_fixed<const N: usize>(
        self,
        number: u64,
        mut visit: impl FnMut([u8; N]) -> Result<()>,
    ) -> Result<()> {
        self.messages(number).try_for_each(|packed| match packed?.0.as_chunks() {
            (values, []) => values.iter().try_for_each(|&value| visit(value)),
            _ => Err(cut_short()),
        })
    }
}
