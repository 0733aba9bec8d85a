//! The numbers, texts and bytes that a pickle spells out.

use std::str::FromStr;

use super::graph::Node;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

/// The part of the file that has yet to be read.
pub(super) struct Input<'f>(pub &'f [u8]);

impl<'f> Input<'f> {
    pub fn take(&mut self, count: usize) -> Result<&'f [u8]> {
        self.0.split_off(..count).ok_or_else(|| Error::malformed("the pickle ends early"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn line(&mut self) -> Result<&'f [u8]> {
        let line = self.take(memchr::memchr(b'\n', self.0).unwrap_or(usize::MAX))?;
        self.take(1)?;
        limits::LINE_BYTES.check(line.len())?;
        Ok(line.strip_suffix(b"\r").unwrap_or(line))
    }

    pub fn decimal<T: FromStr>(&mut self) -> Result<T> {
        parse(self.line()?)
    }

    /// Bytes that follow their count, which is `width` bytes wide.
    pub fn counted(&mut self, width: usize) -> Result<&'f [u8]> {
        let count = self.take(width)?.iter().rev().fold(0, |high, &low| high << 8 | u64::from(low));
        self.take(count.try_into().unwrap_or(usize::MAX))
    }

    fn text(&mut self, width: usize) -> Result<Node<'f>> {
        let bytes = self.counted(width)?;
        Ok(Node::Text(match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            // Python lets half of a surrogate pair through.
            Err(_) => {
                limits::STRING_BYTES.check(bytes.len())?;
                let ascii = |&byte: &u8| if byte.is_ascii() { byte.into() } else { '?' };
                bytes.iter().map(ascii).collect()
            }
        }))
    }

    /// The value that an instruction spells out, if it is such an instruction.
    pub fn literal(&mut self, code: u8) -> Result<Option<Node<'f>>> {
        Ok(Some(match code {
            0x88 | 0x89 => Node::Bool(code == 0x88),
            b'K' => Node::Int(self.byte()?.into()),
            b'M' => Node::Int(u16::from_le_bytes(self.array()?).into()),
            b'J' => Node::Int(i32::from_le_bytes(self.array()?).into()),
            0x8a => long(self.counted(1)?),
            0x8b => long(self.counted(4)?),
            b'I' | b'L' => match self.line()? {
                b"00" => Node::Bool(false),
                b"01" => Node::Bool(true),
                line => {
                    parse(line.strip_suffix(b"L").unwrap_or(line)).map_or(Node::Opaque, Node::Int)
                }
            },
            b'G' => Node::Float(f64::from_be_bytes(self.array()?)),
            b'F' => Node::Float(self.decimal()?),
            0x8c => self.text(1)?,
            b'X' => self.text(4)?,
            0x8d => self.text(8)?,
            b'V' => Node::Text(unescape_text(self.line()?)?.into()),
            b'C' => Node::Bytes(self.counted(1)?.into()),
            b'B' => Node::Bytes(self.counted(4)?.into()),
            0x8e | 0x96 => Node::Bytes(self.counted(8)?.into()),
            b'U' => Node::OldText(self.counted(1)?.into()),
            b'T' => Node::OldText(self.counted(4)?.into()),
            b'S' => Node::OldText(unescape_bytes(self.line()?)?.into()),
            _ => return Ok(None),
        }))
    }
}

fn parse<T: FromStr>(digits: &[u8]) -> Result<T> {
    let number = str::from_utf8(digits).ok().and_then(|text| text.parse().ok());
    number.ok_or_else(|| Error::malformed(format!("{} is no number", quote(digits))))
}

/// An integer in two's complement, lowest byte first.
fn long(bytes: &[u8]) -> Node<'static> {
    let mut wide = [if bytes.last().is_some_and(|&high| high >= 0x80) { 0xff } else { 0 }; 8];
    let Some(low) = wide.get_mut(..bytes.len()) else { return Node::Opaque };
    low.copy_from_slice(bytes);
    Node::Int(i64::from_le_bytes(wide))
}

fn hexadecimal(input: &mut Input<'_>, digits: usize) -> Result<u32> {
    let mut digits = input.take(digits)?.iter().map(|&digit| char::from(digit).to_digit(16));
    let number = digits.try_fold(0, |high, low| Some(high << 4 | low?));
    number.ok_or_else(|| Error::malformed("a text of the pickle has a broken escape"))
}

/// Latin-1, with `\u` and `\U` for the rest of Unicode.
fn unescape_text(line: &[u8]) -> Result<String> {
    let (mut input, mut text) = (Input(line), String::new());
    while let Some(&byte) = input.0.split_off_first() {
        let point = match (byte, input.0.first()) {
            (b'\\', Some(b'u' | b'U')) => {
                let digits = if input.byte()? == b'u' { 4 } else { 8 };
                hexadecimal(&mut input, digits)?
            }
            _ => byte.into(),
        };
        text.push(char::from_u32(point).unwrap_or('?'));
    }
    Ok(text)
}

/// A string as Python 2 prints it, between quotation marks.
fn unescape_bytes(line: &[u8]) -> Result<Vec<u8>> {
    let [b'\'' | b'"', inner @ .., _] = line else {
        return Err(Error::malformed("a text of the pickle lacks its quotation marks"));
    };
    let (mut input, mut bytes) = (Input(inner), Vec::new());
    while let Some(&byte) = input.0.split_off_first() {
        bytes.push(match byte {
            b'\\' => match input.byte()? {
                b'x' => hexadecimal(&mut input, 2)? as u8,
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                other => other,
            },
            _ => byte,
        });
    }
    Ok(bytes)
}
