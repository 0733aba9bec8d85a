//! Splits a stream of Hive text rows into groups of typed columns.

use std::io::{BufRead, Read};
use std::ops::Range;

use crate::cell::{Cell, Type};
use crate::frame::Frame;
use crate::job::{FrameField, Job};
use crate::past_keys::PastKeys;
use scoredata_shell::hive_text::Escaping;
use scoredata_shell::{Error, Result};

const LONGEST_LINE: usize = 64 << 20;
/// With a longest line on top, a column's size still fits a frame's signed 32-bit counts.
const LARGEST_COLUMN: usize = 2_000_000_000;
const KEYS_IN_MEMORY: usize = 400_000;
const SHOWN_CHARACTERS: usize = 60;

/// The group that is being gathered, and what is needed to see where it ends.
pub struct Groups {
    columns: Vec<FrameField>,
    key_columns: Vec<usize>,
    escaping: Escaping,
    group: Frame,
    /// The group's key as messages show it, which is the same for every spelling of it.
    key: String,
    /// The key's fields in the last row, so that most rows need only a comparison of bytes.
    spelling: Vec<Vec<u8>>,
    past_keys: PastKeys,
    line_number: u64,
    fields: Vec<Range<usize>>,
}

impl Groups {
    /// Prepares for the rows of `job`.
    pub fn new(job: &Job, escaping: Escaping) -> Self {
        Self {
            columns: job.columns.clone(),
            key_columns: job.key.clone(),
            escaping,
            group: Frame::new(&job.columns, job.language),
            key: String::new(),
            spelling: Vec::new(),
            past_keys: PastKeys::new(KEYS_IN_MEMORY),
            line_number: 0,
            fields: Vec::new(),
        }
    }

    /// Reads all of `input`, and calls `deliver` with each group's key and rows.
    pub fn split(
        &mut self,
        mut input: impl BufRead,
        mut deliver: impl FnMut(&str, &Frame) -> Result<()>,
    ) -> Result<()> {
        let (mut line, mut scratch) = (Vec::new(), Vec::new());
        loop {
            line.clear();
            self.line_number += 1;
            let read = input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line);
            match read.map_err(|cause| Error::at("stdin", cause))? {
                0 if self.group.rows == 0 => return Ok(()),
                0 => return deliver(&self.key, &self.group),
                1..=LONGEST_LINE => {}
                _ => return Err(self.fault(format!("it is over {} MiB", LONGEST_LINE >> 20))),
            }
            let Some(row) = self.row(&line)? else { continue };
            if let Some(key) = self.new_key(row, &mut scratch)? {
                if self.group.rows > 0 {
                    deliver(&self.key, &self.group)?;
                }
                self.group.clear();
                self.key = key;
            }
            self.add(row, &mut scratch)?;
        }
    }

    /// Finds the fields of `line`, and returns the text that they index unless it holds no data.
    #[inline]
    fn row<'a>(&mut self, line: &'a [u8]) -> Result<Option<&'a [u8]>> {
        let mut row = line.strip_suffix(b"\n").unwrap_or(line);
        row = row.strip_suffix(b"\r").unwrap_or(row);
        self.fields.clear();
        let mut start = 0;
        for field in row.split(|&byte| byte == b'\t') {
            self.fields.push(start..start + field.len());
            start += field.len() + 1;
        }
        if self.fields.len() == self.columns.len() {
            return Ok((self.group.rows > 0 || !self.is_header(row)).then_some(row));
        }
        if row.is_empty() {
            return Ok(None);
        }
        Err(self.fault(format!(
            "--columns lists {} fields, and the row has {}. Fields are separated by tabs; if \
             values hold tabs or line breaks, SET hive.transform.escape.input=true in Hive",
            self.columns.len(),
            self.fields.len(),
        )))
    }

    /// Whether the row lists the columns' names, and cannot be data.
    fn is_header(&self, row: &[u8]) -> bool {
        let mut pairs = self.columns.iter().zip(&self.fields).map(|(c, at)| (c, &row[at.clone()]));
        pairs.clone().all(|(column, field)| field.eq_ignore_ascii_case(column.name.as_bytes()))
            && pairs.any(|(column, field)| column.kind.parse(field).is_none())
    }

    /// The row's key, if it starts a group.
    #[inline]
    fn new_key(&mut self, row: &[u8], scratch: &mut Vec<u8>) -> Result<Option<String>> {
        let spelling = self.key_columns.iter().map(|&column| &row[self.fields[column].clone()]);
        if spelling.clone().eq(&self.spelling) {
            return Ok(None);
        }
        self.spelling = spelling.map(<[u8]>::to_vec).collect();
        let parts = self.key_columns.iter().map(|&column| {
            Ok(format!("{}={}", self.columns[column].name, self.cell(row, column, scratch)?))
        });
        let key = parts.collect::<Result<Vec<_>>>()?.join(", ");
        if key == self.key {
            return Ok(None);
        }
        if !self.past_keys.insert(&key).map_err(|cause| Error::at("a temporary file", cause))? {
            let names: Vec<_> = self.key_columns.iter().map(|&c| &*self.columns[c].name).collect();
            return Err(self.fault(format!(
                "the key {key} returns after its group ended, so CLUSTER BY {} is missing from \
                 the query; on a pipe, sort the rows by the key",
                names.join(", ")
            )));
        }
        Ok(Some(key))
    }

    #[inline]
    fn add(&mut self, row: &[u8], scratch: &mut Vec<u8>) -> Result<()> {
        for column in 0..self.columns.len() {
            let cell = self.cell(row, column, scratch)?;
            if let Err(reason) = self.group.columns[column].push(self.group.rows, cell) {
                return Err(self.bad_value(row, column, reason));
            }
        }
        self.group.rows += 1;
        if self.group.widest_column_bytes() > LARGEST_COLUMN {
            let key = &self.key;
            return Err(self.fault(format!("a column of the group {key} is over 2 GB")));
        }
        Ok(())
    }

    #[inline]
    fn cell<'a>(&self, row: &'a [u8], column: usize, scratch: &'a mut Vec<u8>) -> Result<Cell<'a>> {
        let Some(text) = self.escaping.decode(&row[self.fields[column].clone()], scratch) else {
            return Ok(Cell::Null);
        };
        let kind = self.columns[column].kind;
        kind.parse(text).ok_or_else(|| self.bad_value(row, column, expectation(kind)))
    }

    #[cold]
    fn bad_value(&self, row: &[u8], column: usize, reason: &str) -> Error {
        let text = String::from_utf8_lossy(&row[self.fields[column].clone()]);
        let shown: String = text.chars().take(SHOWN_CHARACTERS).collect();
        self.fault(format!("{shown:?} in the column {} {reason}", self.columns[column]))
    }

    #[cold]
    fn fault(&self, cause: String) -> Error {
        Error::at(format_args!("line {}", self.line_number), cause)
    }
}

fn expectation(kind: Type) -> &'static str {
    match kind {
        Type::Int => r"is not a whole number of 32 bits, or \N for NULL",
        Type::Bigint => r"is not a whole number of 64 bits, or \N for NULL",
        Type::Double => r"is not a number such as 0.25, or \N for NULL",
        Type::String => "is not UTF-8",
        Type::Boolean => r"is not true, false, or \N for NULL",
        Type::Date => r"is not a date such as 2024-12-31, or \N for NULL",
        Type::Timestamp => r"is not a time such as 2024-12-31 23:59:59, or \N for NULL",
    }
}
