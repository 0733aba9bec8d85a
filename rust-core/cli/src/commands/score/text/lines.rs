//! Writes fields and rows in one of the styles of text.

use scoredata_core::Value;
use scoredata_shell::hive_text::{Escaping, write_double};
use scoredata_table::{Dialect, Mark};

/// Why Hive's text, which has no quotes, cannot hold a value.
const SEPARATOR: &str = "Hive's text cannot hold a separator or a line break in a value; name the \
                         output FILE.parquet, or write CSV";
const NULL: &str =
    r"Hive's text would take \N for NULL; name the output FILE.parquet, or write CSV";

/// How the output is spelled.
#[derive(Clone, Copy)]
pub struct Style {
    pub dialect: Dialect,
    pub mark: Mark,
}

impl Style {
    pub const CSV: Self =
        Self { dialect: Dialect { separator: b',', quoting: true }, mark: Mark::Point };
    pub const TSV: Self = Self { dialect: Dialect::HIVE, mark: Mark::Point };
}

/// Rows on their way out. Each field is followed by the separator, until its row ends.
pub struct Lines {
    style: Style,
    /// The bytes that a field cannot hold unless it is quoted.
    is_special: [bool; 256],
    text: Vec<u8>,
    row_start: usize,
    number: Vec<u8>,
}

impl Lines {
    pub fn new(style: Style) -> Self {
        let Dialect { separator, quoting } = style.dialect;
        let is_special = std::array::from_fn(|byte| {
            [separator, b'\n', b'\r'].contains(&(byte as u8)) || quoting && byte as u8 == b'"'
        });
        Self { style, is_special, text: Vec::new(), row_start: 0, number: Vec::new() }
    }

    /// Adds a cell of a text file, or a name. `None` is NULL.
    #[inline]
    pub fn push(&mut self, field: Option<&[u8]>) -> Result<(), &'static str> {
        let Dialect { separator, quoting } = self.style.dialect;
        match field {
            None if quoting => {}
            None => self.text.extend_from_slice(Escaping::Off.null()),
            Some(field) if !field.iter().any(|&byte| self.is_special[usize::from(byte)]) => {
                self.text.extend_from_slice(field);
            }
            Some(field) if quoting => self.quote(field),
            Some(_) => return Err(SEPARATOR),
        }
        self.text.push(separator);
        Ok(())
    }

    /// Adds text that is known not to be NULL, and must not read back as that.
    #[inline]
    pub fn push_text(&mut self, text: &[u8]) -> Result<(), &'static str> {
        match (text, self.style.dialect.quoting) {
            (br"\N", false) => return Err(NULL),
            (b"", true) => self.text.extend_from_slice(b"\"\""),
            _ => return self.push(Some(text)),
        }
        self.text.push(self.style.dialect.separator);
        Ok(())
    }

    fn quote(&mut self, field: &[u8]) {
        self.text.push(b'"');
        for &byte in field {
            self.text.extend(std::iter::repeat_n(byte, if byte == b'"' { 2 } else { 1 }));
        }
        self.text.push(b'"');
    }

    #[inline]
    pub fn push_result(&mut self, cell: Value<'_>) -> Result<(), &'static str> {
        match cell {
            Value::Text(label) => self.push(Some(label)),
            Value::Double(value) => {
                let mut number = std::mem::take(&mut self.number);
                number.clear();
                write_double(&mut number, value);
                if self.style.mark == Mark::Comma {
                    number.iter_mut().filter(|byte| **byte == b'.').for_each(|it| *it = b',');
                }
                self.push(Some(&number)).map(|()| self.number = number)
            }
            _ => self.push(None),
        }
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.text.pop();
        // Readers skip a blank line.
        if self.text.len() == self.row_start && self.style.dialect.quoting {
            self.quote(b"");
        }
        self.text.push(b'\n');
        self.row_start = self.text.len();
    }

    pub fn finish(self) -> Vec<u8> {
        self.text
    }
}
