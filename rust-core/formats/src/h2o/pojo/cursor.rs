//! Matches Java source against the few shapes of code that H2O writes.
//!
//! A *pattern* is Java code in which `#` stands for a number and `$` for a name. Spaces and
//! comments count for nothing, in the pattern or in the source.

use memchr::{memchr, memchr_iter, memmem};

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits::{self, Limit};

/// The most characters of the source that a message shows.
const SHOWN: usize = 24;

/// What stood for a pattern's placeholders, in order.
#[derive(Clone, Copy, Default)]
pub struct Found<'a> {
    pub numbers: [f64; 4],
    pub names: [&'a [u8]; 2],
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    /// How far any pattern has matched, which is where the trouble lies if none fits.
    furthest: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, furthest: 0 }
    }

    /// Passes `pattern` if the source goes on with it.
    pub fn eat(&mut self, pattern: &str) -> Option<Found<'a>> {
        let start = self.at;
        let found = self.try_pattern(pattern);
        if found.is_none() {
            self.furthest = self.furthest.max(self.at);
            self.at = start;
        }
        found
    }

    pub fn eats(&mut self, pattern: &str) -> bool {
        self.eat(pattern).is_some()
    }

    /// Passes the first of `patterns` that the source goes on with.
    pub fn eat_any(&mut self, patterns: &[&str]) -> Option<Found<'a>> {
        patterns.iter().find_map(|pattern| self.eat(pattern))
    }

    pub fn expect(&mut self, pattern: &str) -> Result<Found<'a>> {
        self.expect_any(&[pattern])
    }

    pub fn expect_any(&mut self, patterns: &[&str]) -> Result<Found<'a>> {
        self.eat_any(patterns).ok_or_else(|| self.unknown())
    }

    /// Refuses what was just read unless `holds`.
    pub fn require(&self, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.contradiction()) }
    }

    /// A number that was read as a position or a count.
    pub fn whole(&self, number: f64) -> Result<u32> {
        self.require(f64::from(number as u32) == number).map(|()| number as u32)
    }

    /// The items of an array, from its opening brace.
    pub fn list<T>(
        &mut self,
        most: Limit,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect("{")?;
        let mut items = Vec::new();
        while !self.eats("}") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
            most.check(items.len())?;
        }
        Ok(items)
    }

    /// What `read` reads, and the code that it passed, without spaces.
    pub fn spelling<T, Read: FnOnce(&mut Self) -> Result<T>>(
        &mut self,
        read: Read,
    ) -> Result<(T, impl Iterator<Item = &'a u8> + use<'a, T, Read>)> {
        let start = self.at;
        let value = read(self)?;
        Ok((value, self.text[start..self.at].iter().filter(|byte| !byte.is_ascii_whitespace())))
    }

    /// A string literal.
    pub fn string(&mut self) -> Result<String> {
        self.expect("\"")?;
        let start = self.at;
        self.skip_string();
        let literal =
            self.text[start..self.at].strip_suffix(b"\"").ok_or_else(|| self.unknown())?;
        limits::STRING_BYTES.check(literal.len())?;
        unescape(&String::from_utf8_lossy(literal)).ok_or_else(|| self.contradiction())
    }

    /// Passes the rest of a block whose opening brace was read.
    pub fn skip_block(&mut self) -> Result<()> {
        let mut depth = 1_usize;
        while depth > 0 {
            let rest = &self.text[self.at..];
            let Some(skipped) = rest.iter().position(|byte| b"{}\"/".contains(byte)) else {
                self.at = self.text.len();
                return Err(self.unknown());
            };
            self.at += skipped;
            if self.skip_comment() {
                continue;
            }
            self.at += 1;
            match rest[skipped] {
                b'{' => depth += 1,
                b'}' => depth -= 1,
                b'"' => self.skip_string(),
                _ => {}
            }
        }
        Ok(())
    }

    /// A cursor that has passed `length` bytes of the same source.
    pub fn moved_to(&self, length: usize) -> Self {
        Self { at: length, ..Self::new(self.text) }
    }

    /// The source that has been passed.
    pub fn passed(&self) -> &'a [u8] {
        &self.text[..self.at]
    }

    pub fn is_at_end(&mut self) -> bool {
        self.peek().is_none()
    }

    /// Says on which line an error arose.
    pub fn locate(&self, error: Error) -> Error {
        error.at(format_args!("line {}", memchr_iter(b'\n', self.passed()).count() + 1))
    }

    /// The refusal of code that no pattern fits.
    #[cold]
    pub fn unknown(&self) -> Error {
        let mut place = Self { at: self.at.max(self.furthest), ..*self };
        if place.is_at_end() {
            return place.locate(Error::malformed("the Java source ends early"));
        }
        let is_word = |byte: &&u8| is_name_byte(**byte);
        if is_name_byte(place.text[place.at]) {
            place.at -= place.passed().iter().rev().take(SHOWN / 2).take_while(is_word).count();
        }
        let rest = place.text[place.at..].iter().take(SHOWN);
        let shown: Vec<u8> = rest.take_while(|byte| !b"\r\n".contains(byte)).copied().collect();
        place.locate(Error::unsupported(
            format_args!("the Java code at {}", quote(shown)),
            "give the POJO as H2O wrote it, or export the model as a MOJO",
        ))
    }

    /// The refusal of code that has a known shape, but not what H2O puts in it.
    #[cold]
    pub fn contradiction(&self) -> Error {
        self.locate(Error::malformed("the Java code does not agree with the rest of the file"))
    }

    fn try_pattern(&mut self, pattern: &str) -> Option<Found<'a>> {
        let mut found = Found::default();
        let (mut numbers, mut names) = (0, 0);
        for wanted in pattern.bytes().filter(|&byte| byte != b' ') {
            let next = self.peek()?;
            match wanted {
                b'#' => {
                    found.numbers[numbers] = self.number()?;
                    numbers += 1;
                }
                b'$' if is_name_byte(next) => {
                    found.names[names] = self.take_while(is_name_byte);
                    names += 1;
                }
                _ if next == wanted => self.at += 1,
                _ => return None,
            }
        }
        Some(found)
    }

    /// The next byte that is neither a space nor in a comment.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                byte if byte.is_ascii_whitespace() => self.at += 1,
                b'/' if self.skip_comment() => {}
                byte => return Some(byte),
            }
        }
    }

    fn skip_comment(&mut self) -> bool {
        let length = match &self.text[self.at..] {
            [b'/', b'/', rest @ ..] => memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/").map_or(rest.len(), |end| end + 2),
            _ => return false,
        };
        self.at += 2 + length;
        true
    }

    /// Passes the rest of a string literal.
    fn skip_string(&mut self) {
        while let Some(&byte) = self.text.get(self.at) {
            self.at = (self.at + 1 + usize::from(byte == b'\\')).min(self.text.len());
            if byte == b'"' {
                break;
            }
        }
    }

    fn take_while(&mut self, mut belongs: impl FnMut(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().take_while(|&&byte| belongs(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn number(&mut self) -> Option<f64> {
        let rest = &self.text[self.at..];
        let (number, length) = match rest {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                let (double, length) = fast_float2::parse_partial(rest).ok()?;
                match rest.get(length) {
                    Some(b'f') => {
                        (fast_float2::parse::<f32, _>(&rest[..length]).ok()?.into(), length + 1)
                    }
                    Some(b'D' | b'L') => (double, length + 1),
                    _ => (double, length),
                }
            }
            _ => {
                let name = rest.strip_prefix(b"Float.").or(rest.strip_prefix(b"Double."))?;
                let (word, number) =
                    NAMED_NUMBERS.iter().find(|it| name.starts_with(it.0.as_bytes()))?;
                (*number, rest.len() - name.len() + word.len())
            }
        };
        self.at += length;
        Some(number)
    }
}

const NAMED_NUMBERS: [(&str, f64); 3] = [
    ("NaN", f64::NAN),
    ("POSITIVE_INFINITY", f64::INFINITY),
    ("NEGATIVE_INFINITY", f64::NEG_INFINITY),
];

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn unescape(literal: &str) -> Option<String> {
    if !literal.contains('\\') {
        return Some(literal.to_owned());
    }
    let mut units = Vec::new();
    let mut rest = literal;
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (letter, after) = escape.split_at_checked(1)?;
        rest = after;
        units.push(match letter {
            "u" => {
                let (digits, after) = rest.split_at_checked(4)?;
                rest = after;
                u16::from_str_radix(digits, 16).ok()?
            }
            _ => u16::from(b"\x08\t\n\x0c\r\"'\\"["btnfr\"'\\".find(letter)?]),
        });
    }
    units.extend(rest.encode_utf16());
    Some(String::from_utf16_lossy(&units))
}
