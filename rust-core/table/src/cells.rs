//! Undoes what saving a file does to a cell: padding, a word for missing, a local way to write
//! numbers. The library then converts the value as it does in SQL.

use std::collections::HashSet;

use scoredata_core::{ColumnType, InputKind, Value, quote, spells_single};
use unicode_normalization::UnicodeNormalization;

use crate::decimal::Mark;
use crate::digits::{self, Digits, number_of};
use crate::fields::Field::{self, Plain, Respelled};
use crate::header::Header;
use crate::records::{Fields, Records};
use crate::wanted::{Input, Wanted};

/// Why a cell cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Doubt {
    /// It is a number under both decimal marks.
    #[error(
        "the mark in {0} could be a decimal one or part the thousands; use --decimal comma or \
         --decimal point"
    )]
    Mark(String),
    /// It is a number, but only under the mark that the other numbers do not have.
    #[error(
        "{0} has another decimal mark than the file's other numbers; mend it, or use --decimal \
         comma or --decimal point"
    )]
    OtherMark(String),
    /// It is a gap among whole numbers, and the column's type decides what fills it.
    #[error(
        "Spark's Imputer fills a gap with {} in an integer column, and with {fill} in a DOUBLE, and \
         neither the model nor this text shows which the column is; write the first number in the \
         gaps, or use --null missing for the second",
        fill.trunc()
    )]
    Gap {
        /// What fills it in a DOUBLE.
        fill: f64,
    },
    /// Its bytes are in another encoding.
    #[error("{0} is not UTF-8; name the file's encoding, as in --encoding windows-1252")]
    Encoding(String),
}

/// How the cells of one column are read.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Numbers,
    Names,
    /// Levels that a program has respelled as numbers, such as `7.0` or `07` for `7`.
    NumberedNames,
}

/// Reads the cells of one file.
pub struct Cells<'a> {
    inputs: Vec<Input<'a>>,
    /// Hive's text is written by programs, so its spaces count.
    is_hive: bool,
    /// Whether the option `null` leaves it to us what a word for missing means to any text.
    is_null_auto: bool,
    /// The decimal mark, if the user or the first rows settled it.
    mark: Option<Mark>,
    /// Whether a number that fits both marks is read if it has a point, and if it has a comma.
    trusted: [bool; 2],
    is_mark_given: bool,
    readings: Vec<Reading>,
    /// For each input, whether outer spaces belong to its values. They do if the model scores
    /// unknown text and the column is not padded throughout.
    keeps_spaces: Vec<bool>,
    /// For each input, what its column was written from, if that matters to the model.
    types: Vec<Digits>,
    /// For each input, the marker and the fill of gaps that have two readings.
    doubted_fills: Vec<Vec<[f64; 2]>>,
}

/// A cell's text, unless it is in another encoding.
pub fn utf8(text: &[u8]) -> Result<&str, Doubt> {
    std::str::from_utf8(text).map_err(|_| Doubt::Encoding(quote(text)))
}

/// A cell's text without outer spaces, and with its accents composed.
pub fn tidy(text: &[u8]) -> Result<Vec<u8>, Doubt> {
    Ok(utf8(text)?.trim().nfc().collect::<String>().into_bytes())
}

impl<'a> Cells<'a> {
    /// Studies `top`, the first lines of a file. `given` is the decimal mark that the user names.
    pub fn new(wanted: Wanted<'a>, header: &Header, top: &[u8], given: Option<Mark>) -> Self {
        let (inputs, rows) = (wanted.inputs().collect::<Vec<_>>(), first_rows(top, header));
        let fields = |input: usize| {
            // A partition has no field.
            let first = Some(header.columns[input]).filter(|&it| it < header.names.len());
            let fields = (first.unwrap_or(rows.len())..rows.len()).step_by(header.names.len());
            fields.map(|field| rows.get(field))
        };
        let untrimmed = |input: usize| fields(input).filter(|it| !spells_missing(it.trim_ascii()));
        let column = |input: usize| untrimmed(input).map(<[u8]>::trim_ascii);
        let keeps_spaces = |input: usize| {
            inputs[input].takes_text_literally()
                && untrimmed(input).any(|cell| cell.trim_ascii().len() == cell.len())
        };
        let keeps_spaces = (0..header.columns.len()).map(keeps_spaces).collect();
        let reading = |input: usize| match inputs[input].kind() {
            InputKind::Number | InputKind::Code => Reading::Numbers,
            _ if !column(input).all(|cell| inputs[input].is_level(cell))
                && column(input).all(Self::may_be_number)
                && are_spelled_alike(column(input)) =>
            {
                Reading::NumberedNames
            }
            _ => Reading::Names,
        };
        let readings: Vec<Reading> = (0..header.columns.len()).map(reading).collect();
        let numeric = (0..readings.len()).filter(|&input| readings[input] == Reading::Numbers);
        let (mut shown, plain) = ([0, 0], &mut Vec::new());
        for cell in numeric.flat_map(column).filter(|it| it.contains(&b'.') || it.contains(&b',')) {
            Mark::shown_by(cell, plain).into_iter().for_each(|mark| shown[mark as usize] += 1);
        }
        let is_hive = !header.dialect.quoting;
        // Where programs write commas or bare tabs between fields, they write points in numbers.
        let expects_points = is_hive || header.dialect.separator == b',';
        let (mark, trusted) = match (given, shown) {
            (Some(mark), _) => (Some(mark), [true; 2]),
            (None, [0, 0]) => (None, [expects_points, false]),
            (None, [points, commas]) if points >= commas => (Some(Mark::Point), [commas == 0; 2]),
            (None, [points, _]) => {
                (Some(Mark::Comma), [points == 0 && !expects_points, points == 0])
            }
        };
        // A column that the model passes over still shows how the others were stored.
        let minds_types = inputs.iter().any(|input| input.minds_type());
        let digits = |input: usize| match minds_types {
            true => Digits::of(column(input), mark.unwrap_or(Mark::Point)),
            false => Digits::Other,
        };
        let mut types: Vec<_> = (0..header.columns.len()).map(digits).collect();
        let is_full = |input: usize| column(input).count() == fields(input).count();
        digits::settle(&mut types, is_full);
        let (is_null_auto, is_mark_given) = (wanted.options().null.is_none(), given.is_some());
        let doubted_fills = |input: usize| {
            let is_whole = |cell: &[u8]| cell.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-'));
            let mut fills = inputs[input].doubted_fills();
            fills.retain(|_| is_null_auto && column(input).all(is_whole));
            fills
        };
        let doubted_fills = (0..header.columns.len()).map(doubted_fills).collect();
        Self {
            inputs,
            is_hive,
            is_null_auto,
            mark,
            trusted,
            is_mark_given,
            readings,
            keeps_spaces,
            types,
            doubted_fills,
        }
    }

    /// The decimal mark.
    pub fn mark(&self) -> Mark {
        self.mark.unwrap_or(Mark::Point)
    }

    /// For each input, the type that its digits show, or else text.
    pub fn types(&self) -> Vec<ColumnType> {
        self.types.iter().map(|it| it.column_type()).collect()
    }

    /// Whether an input takes numbers rather than names.
    pub fn takes_numbers(&self, input: usize) -> bool {
        self.readings[input] == Reading::Numbers
    }

    /// Whether `text` is exactly one of an input's levels.
    pub fn is_level(&self, input: usize, text: &[u8]) -> bool {
        self.inputs[input].is_level(text)
    }

    /// Whether a cell is a number under either mark, or missing.
    pub fn may_be_number(text: &[u8]) -> bool {
        let fits = |mark: Mark| mark.respell(text, &mut Vec::new());
        spells_missing(text.trim_ascii())
            || text.iter().all(u8::is_ascii_digit)
            || fits(Mark::Point)
            || fits(Mark::Comma)
    }

    /// The value that the cell `text` gives an input.
    #[inline]
    pub fn value<'t>(
        &self,
        input: usize,
        text: &'t [u8],
        scratch: &mut Vec<u8>,
    ) -> Result<Field<'t>, Doubt> {
        let trusts_points = self.trusted[0] && self.mark != Some(Mark::Comma);
        let is_plain =
            |byte: &u8| matches!(byte, b'0'..=b'9' | b'-') || trusts_points && *byte == b'.';
        let is_tidy = || text.is_ascii() && text.trim_ascii().len() == text.len();
        for &[marker, fill] in &self.doubted_fills[input] {
            let is_marker = str::from_utf8(text).is_ok_and(|it| it.trim().parse() == Ok(marker));
            if is_marker || spells_missing(text.trim_ascii()) || text == b"None" {
                return Err(Doubt::Gap { fill });
            }
        }
        if self.types[input] == Digits::Singles
            && self.inputs[input].minds_type()
            && let Some(number) =
                number_of(text, self.mark(), scratch).filter(|&it| spells_single(it))
        {
            return Ok(Plain(Value::Float(number as f32)));
        }
        match self.readings[input] {
            Reading::Numbers if text.iter().all(is_plain) => Ok(Plain(Value::Field(text))),
            Reading::Numbers if self.inputs[input].tells_nan() && Value::Field(text).is_nan() => {
                Ok(Plain(Value::Field(text)))
            }
            Reading::Numbers if spells_missing(text.trim_ascii()) || text == b"None" => {
                Ok(Plain(Value::Null))
            }
            Reading::Numbers if self.respell(text, scratch)? => Ok(Respelled(Value::Field)),
            Reading::Numbers => Ok(Plain(Value::Field(text))),
            Reading::Names if is_tidy() && !spells_missing(text) => Ok(Plain(Value::Field(text))),
            Reading::NumberedNames
                if !self.is_level(input, text.trim_ascii())
                    && self.is_whole_number(text, scratch)? =>
            {
                Ok(Respelled(Value::Decimal))
            }
            Reading::Names | Reading::NumberedNames => self.name(input, text, scratch),
        }
    }

    /// Whether `text` is a number. If so, `plain` holds it with a decimal point and no grouping.
    fn respell(&self, text: &[u8], plain: &mut Vec<u8>) -> Result<bool, Doubt> {
        let signs = [b'.', b','].map(|sign| text.contains(&sign));
        let mark = match (Mark::shown_by(text, plain), self.mark) {
            // A decimal point is never misread, whatever the file's mark.
            (Some(Mark::Point), _) if !signs[1] => Mark::Point,
            (Some(shown), Some(mark)) if shown != mark && !self.is_mark_given => {
                return Err(Doubt::OtherMark(quote(text)));
            }
            (Some(shown), None) => shown,
            (None, _) if signs[0] && !self.trusted[0] || signs[1] && !self.trusted[1] => {
                return if Mark::Point.respell(text, plain) {
                    Err(Doubt::Mark(quote(text)))
                } else {
                    Ok(false)
                };
            }
            _ => self.mark(),
        };
        Ok(mark.respell(text, plain))
    }

    /// As names, `1.10` and `1.1` may well differ; `7.0` and `7` hardly do.
    fn is_whole_number(&self, text: &[u8], plain: &mut Vec<u8>) -> Result<bool, Doubt> {
        let is_number = self.respell(text, plain)?;
        Ok(is_number
            && plain.iter().skip_while(|&&byte| byte != b'.').skip(1).all(|&it| it == b'0'))
    }

    fn name<'t>(
        &self,
        input: usize,
        text: &'t [u8],
        scratch: &mut Vec<u8>,
    ) -> Result<Field<'t>, Doubt> {
        if self.is_hive && text == br"\N" {
            return Ok(Plain(Value::Null));
        } else if self.is_level(input, text) {
            return Ok(Plain(Value::Field(text)));
        }
        *scratch = tidy(text)?;
        if self.is_hive {
            // Hive's text tells the empty string from NULL, and so do some trainers.
            let may_be_missing = self.is_null_auto || self.inputs[input].kind() != InputKind::Text;
            let is_missing = may_be_missing && !text.is_empty() && spells_missing(text);
            return Ok(Plain(if is_missing { Value::Null } else { Value::Field(text) }));
        }
        let is_missing = spells_missing(scratch) && !self.is_level(input, scratch);
        let is_spaced = self.keeps_spaces[input] && text.trim_ascii().len() < text.len();
        Ok(match (is_missing, is_spaced) {
            (true, _) => Plain(Value::Null),
            (_, true) => Plain(Value::Field(text)),
            _ => Respelled(Value::Field),
        })
    }
}

/// Whether these numbers are written as one program writes a column: all whole ones with the same
/// zeros after the mark, and filled up with zeros to one width if at all. Where `7`, `07` and `7.0`
/// stand side by side, they are text.
fn are_spelled_alike<'a>(cells: impl Iterator<Item = &'a [u8]>) -> bool {
    let (mut endings, mut shortest, mut padded_width) = (HashSet::new(), usize::MAX, 0);
    for cell in cells {
        let (digits, ending) =
            cell.split_at(cell.iter().rposition(|it| b".,".contains(it)).unwrap_or(cell.len()));
        if ending.iter().skip(1).all(|&digit| digit == b'0') {
            endings.insert(ending);
        }
        shortest = shortest.min(digits.len());
        if let [b'0', _, ..] = digits {
            padded_width = padded_width.max(digits.len());
        }
    }
    endings.len() <= 1 && padded_width <= shortest
}

/// The fields of the rows in `top` that have the header's width, end to end.
fn first_rows(top: &[u8], header: &Header) -> Fields {
    let (mut records, mut fields) = (Records::new(top, header.dialect), Fields::default());
    let (mut end, width) = (0, header.names.len());
    for record in 0.. {
        let Ok(true) = records.read_leniently(&mut fields) else { break };
        let is_row =
            record >= header.records && [width, header.row_width].contains(&(fields.len() - end));
        let is_header = || fields.starting_at(end).eq(header.names.iter().map(String::as_bytes));
        if is_row && !is_header() {
            end += width;
            (fields.len()..end).for_each(|_| fields.push_empty());
        }
        fields.truncate(end);
    }
    fields.truncate(end);
    fields
}

#[inline]
fn spells_missing(text: &[u8]) -> bool {
    matches!(
        text,
        b"" | b"NA" | b"N/A" | b"#N/A" | b"<NA>" | b"NaN" | b"nan" | b"NULL" | b"null" | br"\N"
    )
}
