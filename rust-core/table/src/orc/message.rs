//! The Protocol Buffers messages in which an ORC file describes itself.

use std::io::Result;

use super::damaged;

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

/// The fields of one message, each with its tag.
#[derive(Default)]
pub struct Message<'a>(Vec<(u64, Value<'a>)>);

const MALFORMED: &str = "a footer is malformed";
/// Far more than the stripes, columns or streams of a real file.
const MOST_FIELDS: usize = 1 << 23;

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    let digits = bytes.split_off(..length)?.iter().rev();
    Some(digits.fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

fn field<'a>(bytes: &mut &'a [u8]) -> Option<(u64, Value<'a>)> {
    let key = varint(bytes)?;
    let length = match key & 7 {
        0 => return Some((key >> 3, Value::Number(varint(bytes)?))),
        1 => 8,
        2 => varint(bytes)?.try_into().ok()?,
        5 => 4,
        _ => return None,
    };
    Some((key >> 3, Value::Bytes(bytes.split_off(..length)?)))
}

impl<'a> Message<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Result<Self> {
        let mut fields = Vec::new();
        while !bytes.is_empty() {
            let next = field(&mut bytes).filter(|_| fields.len() < MOST_FIELDS);
            fields.push(next.ok_or_else(|| damaged(MALFORMED))?);
        }
        Ok(Self(fields))
    }

    fn values(&self, tag: u64) -> impl Iterator<Item = Value<'a>> {
        self.0.iter().filter(move |field| field.0 == tag).map(|field| field.1)
    }

    pub fn optional(&self, tag: u64) -> Option<u64> {
        self.values(tag).find_map(|it| if let Value::Number(it) = it { Some(it) } else { None })
    }

    /// A number that is 0 if it is absent.
    pub fn number(&self, tag: u64) -> u64 {
        self.optional(tag).unwrap_or(0)
    }

    /// A repeated number, packed or not.
    pub fn numbers(&self, tag: u64) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        for value in self.values(tag) {
            match value {
                Value::Number(number) => numbers.push(number),
                Value::Bytes(mut packed) => {
                    while !packed.is_empty() {
                        let next = varint(&mut packed).filter(|_| numbers.len() < MOST_FIELDS);
                        numbers.push(next.ok_or_else(|| damaged(MALFORMED))?);
                    }
                }
            }
        }
        Ok(numbers)
    }

    pub fn texts(&self, tag: u64) -> impl Iterator<Item = &'a [u8]> {
        self.values(tag).filter_map(|it| if let Value::Bytes(it) = it { Some(it) } else { None })
    }

    pub fn messages(&self, tag: u64) -> impl Iterator<Item = Result<Message<'a>>> {
        self.texts(tag).map(Self::parse)
    }

    /// A message that is empty if it is absent.
    pub fn message(&self, tag: u64) -> Result<Self> {
        Ok(self.messages(tag).next().transpose()?.unwrap_or_default())
    }
}
