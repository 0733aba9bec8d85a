//! Hive's text rows, as `TRANSFORM` exchanges them: tabs between fields, a line feed after each
//! row, `\N` for NULL and no quoting.

use std::fmt::Display;
use std::time::{Duration, Instant};

use memchr::memchr;

use crate::terminal::report;

/// Hive exports each of its settings to the program, with `_` for the dots.
const ESCAPE_VARIABLE: &str = "hive_transform_escape_input";

/// Whether the host escapes text. It does so in both directions or in neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escaping {
    /// The default. A tab or a line break in a value cannot be told from a separator.
    Off,
    /// `hive.transform.escape.input=true`: backslash, tab, LF and CR are written `\\`, `\t`, `\n`
    /// and `\r`. An empty output line ends the output in this mode, so never write one.
    On,
}

/// Text that the protocol cannot carry in a field.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unwritable {
    /// It would split the field or the row.
    #[error(
        "text with a tab or a line break would shift the row; \
         remove them, or in Hive SET hive.transform.escape.input=true"
    )]
    Separator,
    /// With escaping on, Hive parts the fields by this byte after it has unescaped the row.
    #[error("text with the control character U+0001 would shift the row; remove it")]
    ControlA,
}

impl Escaping {
    /// The mode that the host which started this process is in.
    pub fn from_environment() -> Self {
        match std::env::var(ESCAPE_VARIABLE) {
            Ok(value) if value.trim().eq_ignore_ascii_case("true") => Self::On,
            _ => Self::Off,
        }
    }

    /// How NULL is spelled. Hive escapes a row after it has spelled NULL as `\N`.
    pub fn null(self) -> &'static [u8] {
        match self {
            Self::Off => br"\N",
            Self::On => br"\\N",
        }
    }

    /// The text of a field, or `None` for NULL. Only a field with an escape is copied to `scratch`.
    #[inline]
    pub fn decode<'a>(self, field: &'a [u8], scratch: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        let text = match self {
            Self::On if memchr(b'\\', field).is_some() => unescape(field, scratch),
            _ => field,
        };
        (text != br"\N").then_some(text)
    }

    /// Appends `text` as one field.
    pub fn write_text(self, out: &mut Vec<u8>, text: &[u8]) -> Result<(), Unwritable> {
        match self {
            Self::Off if memchr::memchr3(b'\t', b'\n', b'\r', text).is_some() => {
                return Err(Unwritable::Separator);
            }
            Self::Off => out.extend_from_slice(text),
            Self::On if text.contains(&1) => return Err(Unwritable::ControlA),
            Self::On => escape(text, out),
        }
        Ok(())
    }
}

/// Appends `text` with the escapes of [`Escaping::On`].
pub fn escape(text: &[u8], out: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'\\' => out.extend_from_slice(br"\\"),
            b'\t' => out.extend_from_slice(br"\t"),
            b'\n' => out.extend_from_slice(br"\n"),
            b'\r' => out.extend_from_slice(br"\r"),
            _ => out.push(byte),
        }
    }
}

/// A backslash before any other byte stays, as it does in Hive.
fn unescape<'a>(field: &[u8], text: &'a mut Vec<u8>) -> &'a [u8] {
    text.clear();
    let mut rest = field;
    while let [first, tail @ ..] = rest {
        let (byte, remaining) = match (first, tail) {
            (b'\\', [b'\\', remaining @ ..]) => (b'\\', remaining),
            (b'\\', [b't', remaining @ ..]) => (b'\t', remaining),
            (b'\\', [b'n', remaining @ ..]) => (b'\n', remaining),
            (b'\\', [b'r', remaining @ ..]) => (b'\r', remaining),
            _ => (*first, tail),
        };
        text.push(byte);
        rest = remaining;
    }
    text
}

/// Appends the shortest text that reads back as `value`. Hive reads Rust's `inf` as NULL without
/// a word, so the values that are not finite get Java's spellings.
#[inline]
pub fn write_double(out: &mut Vec<u8>, value: f64) {
    let mut buffer = zmij::Buffer::new();
    let text = match value {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ if value.is_nan() => "NaN",
        _ => buffer.format_finite(value),
    };
    out.extend_from_slice(text.as_bytes());
}

/// Adds `amount` to the job's counter `name`, which must hold no comma, in the group `scoredata`.
pub fn add_to_counter(name: &str, amount: u64) {
    report(format_args!("reporter:counter:scoredata,{name},{amount}"));
}

/// Tells Hive now and then that the program is alive. Hive ends a task that is silent for ten minutes.
pub struct Status(Instant);

impl Status {
    const EVERY: Duration = Duration::from_secs(30);

    /// Starts the clock.
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// Sets the task's status line, unless that was done lately.
    pub fn tell(&mut self, progress: impl Display) {
        if self.0.elapsed() > Self::EVERY {
            report(format_args!("reporter:status:{progress}"));
            *self = Self::start();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(escaping: Escaping, field: &[u8]) -> Option<Vec<u8>> {
        escaping.decode(field, &mut Vec::new()).map(<[u8]>::to_vec)
    }

    #[test]
    fn null_is_spelled_by_the_mode() {
        for escaping in [Escaping::Off, Escaping::On] {
            assert_eq!(decoded(escaping, escaping.null()), None);
            assert_eq!(decoded(escaping, b""), Some(Vec::new()));
            assert_eq!(decoded(escaping, b"NULL"), Some(b"NULL".to_vec()));
        }
        assert_eq!(decoded(Escaping::Off, br"\\N"), Some(br"\\N".to_vec()));
    }

    #[test]
    fn escaped_text_reads_back() {
        let text = b"a\tb\nc\rd\\n\\";
        let mut field = Vec::new();
        Escaping::On.write_text(&mut field, text).unwrap();
        assert_eq!(field, br"a\tb\nc\rd\\n\\");
        assert_eq!(decoded(Escaping::On, &field), Some(text.to_vec()));
    }

    #[test]
    fn text_that_would_shift_a_row_is_refused() {
        let out = &mut Vec::new();
        assert_eq!(Escaping::Off.write_text(out, b"a\rb"), Err(Unwritable::Separator));
        assert_eq!(Escaping::On.write_text(out, b"a\x01b"), Err(Unwritable::ControlA));
        assert!(out.is_empty());
    }

    #[test]
    fn doubles_are_spelled_as_java_reads_them() {
        let mut out = Vec::new();
        for value in [0.1, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e-300] {
            write_double(&mut out, value);
            out.push(b' ');
        }
        assert_eq!(out, b"0.1 Infinity -Infinity NaN 1e-300 ");
    }
}
