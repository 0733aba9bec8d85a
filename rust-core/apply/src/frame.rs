//! Data frames as typed binary columns: the one kind of message between the tool and its runners.
//!
//! Numbers are little-endian, and counts are 32 bits wide. A frame is:
//!
//! 1. four counts: 1 if it holds an error's message and else 0, rows, columns, bytes of names;
//! 2. for each column, three counts: its [`Layout`], NULLs, bytes of values;
//! 3. the names, each ended by a zero byte;
//! 4. for each column, the row numbers of its NULLs, from 0, and then a value for every row.

use std::io::{self, BufWriter, Read, Write};

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

use crate::cell::{Cell, EXACT_IN_DOUBLE, Type};
use crate::job::{FrameField, Language};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const SECONDS_A_DAY: i64 = 86_400;

/// How a column's values are stored. The runners use the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    Int32 = 1,
    Int64 = 2,
    Double = 3,
    /// UTF-8, each value ended by a zero byte.
    Text = 4,
    /// 0 or 1, in 32 bits.
    Boolean = 5,
    /// Days since 1970, as a double.
    Days = 6,
    /// Seconds since 1970, as a double.
    Seconds = 7,
    /// Microseconds since 1970, in 64 bits.
    Micros = 8,
}

impl Layout {
    fn numbered(number: usize) -> Option<Self> {
        use Layout::*;
        let all = [Int32, Int64, Double, Text, Boolean, Days, Seconds, Micros];
        all.into_iter().find(|&layout| layout as usize == number)
    }

    /// The layout that needs no conversion in the runner.
    fn of(kind: Type, language: Language) -> Self {
        match (kind, language) {
            (Type::Int, Language::R) => Self::Int32,
            (Type::Int | Type::Bigint, Language::Python) => Self::Int64,
            (Type::Bigint, Language::R) | (Type::Double, _) => Self::Double,
            (Type::String, _) => Self::Text,
            (Type::Boolean, _) => Self::Boolean,
            (Type::Date, Language::R) => Self::Days,
            (Type::Timestamp, Language::R) => Self::Seconds,
            (Type::Date | Type::Timestamp, Language::Python) => Self::Micros,
        }
    }

    /// The bytes that a NULL takes, which but for text is what every value takes.
    fn width(self) -> usize {
        match self {
            Self::Text => 1,
            Self::Int32 | Self::Boolean => 4,
            _ => 8,
        }
    }
}

/// One column of a frame.
#[derive(Debug)]
pub struct Series {
    pub name: String,
    layout: Layout,
    nulls: Vec<u8>,
    values: Vec<u8>,
}

/// A group on its way to the script, or what the script answered.
#[derive(Debug)]
pub struct Frame {
    /// Whether the only value is an error's message.
    pub failed: bool,
    pub rows: usize,
    pub columns: Vec<Series>,
}

impl Series {
    /// Adds the value of row number `row`, or says why the script's language cannot hold it.
    #[inline]
    pub fn push(&mut self, row: usize, cell: Cell<'_>) -> Result<(), &'static str> {
        let values = &mut self.values;
        match (cell, self.layout) {
            (Cell::Null, layout) => {
                self.nulls.extend((row as u32).to_le_bytes());
                values.resize(values.len() + layout.width(), 0);
            }
            (Cell::Whole(value), Layout::Int32) if value == i64::from(i32::MIN) => {
                return Err("is NA among R's integers; declare the column as bigint");
            }
            (Cell::Whole(value), Layout::Int32) => values.extend((value as i32).to_le_bytes()),
            (Cell::Whole(value), Layout::Int64) => values.extend(value.to_le_bytes()),
            (Cell::Whole(value), _) if value.unsigned_abs() > EXACT_IN_DOUBLE => {
                return Err("has more digits than R's numbers keep; declare the column as string");
            }
            (Cell::Whole(value), _) => values.extend((value as f64).to_le_bytes()),
            (Cell::Double(value), _) => values.extend(value.to_le_bytes()),
            (Cell::Text(text), _) if text.contains('\0') => return Err("has a NUL character"),
            (Cell::Text(text), _) => values.extend(text.bytes().chain([0])),
            (Cell::Boolean(value), _) => values.extend(i32::from(value).to_le_bytes()),
            (Cell::Date(date), _) => self.push_time(date.into()),
            (Cell::Timestamp(time), _) => self.push_time(time),
        }
        Ok(())
    }

    fn push_time(&mut self, time: DateTime) {
        let micros = time.duration_since(EPOCH).as_nanos().div_euclid(1000) as i64;
        let (seconds, fraction) = (micros.div_euclid(1_000_000), micros.rem_euclid(1_000_000));
        self.values.extend(match self.layout {
            Layout::Days => ((seconds / SECONDS_A_DAY) as f64).to_le_bytes(),
            Layout::Seconds => (seconds as f64 + fraction as f64 / 1e6).to_le_bytes(),
            _ => micros.to_le_bytes(),
        });
    }

    /// The values in order. An error says what is wrong with one.
    pub fn cells(&self) -> impl Iterator<Item = Result<Cell<'_>, &'static str>> {
        let mut nulls = self.nulls.as_chunks().0.iter().map(|&n| u32::from_le_bytes(n)).peekable();
        let mut rest = self.values.as_slice();
        (0..).map_while(move |row| {
            let length = match self.layout {
                Layout::Text => memchr::memchr(0, rest)? + 1,
                layout => layout.width(),
            };
            let value = rest.split_off(..length)?;
            Some(if nulls.next_if_eq(&row).is_some() { Ok(Cell::Null) } else { self.cell(value) })
        })
    }

    fn cell<'a>(&self, bytes: &'a [u8]) -> Result<Cell<'a>, &'static str> {
        let narrow = || bytes.first_chunk().map_or(0, |&b| i32::from_le_bytes(b));
        let wide = || bytes.first_chunk().map_or(0, |&b| i64::from_le_bytes(b));
        let double = || f64::from_bits(wide() as u64);
        let time = |seconds: f64, micros: i64| {
            let whole = EPOCH.checked_add(SignedDuration::try_from_secs_f64(seconds).ok()?).ok()?;
            let time = whole.checked_add(SignedDuration::from_micros(micros)).ok()?;
            (time.year() >= 0).then_some(time)
        };
        let far = "a time outside the years 0 to 9999";
        Ok(match self.layout {
            Layout::Int32 => Cell::Whole(narrow().into()),
            Layout::Int64 => Cell::Whole(wide()),
            Layout::Double => Cell::Double(double()),
            Layout::Boolean => Cell::Boolean(narrow() != 0),
            Layout::Text => {
                let text = str::from_utf8(&bytes[..bytes.len() - 1]);
                Cell::Text(text.map_err(|_| "text that is not UTF-8")?)
            }
            Layout::Days => {
                Cell::Date(time(double().floor() * SECONDS_A_DAY as f64, 0).ok_or(far)?.date())
            }
            Layout::Seconds => {
                let micros = (double().fract() * 1e6).round() as i64;
                Cell::Timestamp(time(double().trunc(), micros).ok_or(far)?)
            }
            Layout::Micros => Cell::Timestamp(time(0.0, wide()).ok_or(far)?),
        })
    }
}

impl Frame {
    /// A frame with no rows yet.
    pub fn new(columns: &[FrameField], language: Language) -> Self {
        let series = |column: &FrameField| Series {
            name: column.name.clone(),
            layout: Layout::of(column.kind, language),
            nulls: Vec::new(),
            values: Vec::new(),
        };
        Self { failed: false, rows: 0, columns: columns.iter().map(series).collect() }
    }

    /// Removes the rows, and keeps their memory for the next group.
    pub fn clear(&mut self) {
        self.rows = 0;
        for column in &mut self.columns {
            column.nulls.clear();
            column.values.clear();
        }
    }

    /// The size of the largest column's values.
    pub fn widest_column_bytes(&self) -> usize {
        self.columns.iter().map(|column| column.values.len()).max().unwrap_or(0)
    }

    /// Sends the frame.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let names: Vec<u8> = self.columns.iter().flat_map(|c| c.name.bytes().chain([0])).collect();
        let head = [usize::from(self.failed), self.rows, self.columns.len(), names.len()];
        let shape = |c: &Series| [c.layout as usize, c.nulls.len() / 4, c.values.len()];
        let mut out = BufWriter::new(out);
        for count in head.into_iter().chain(self.columns.iter().flat_map(shape)) {
            out.write_all(&i32::try_from(count).map_err(io::Error::other)?.to_le_bytes())?;
        }
        out.write_all(&names)?;
        for column in &self.columns {
            out.write_all(&column.nulls)?;
            out.write_all(&column.values)?;
        }
        out.flush()
    }

    /// Receives a frame.
    pub fn read(input: &mut impl Read) -> io::Result<Self> {
        let [failed, rows, width, name_bytes] = read_counts(input)?;
        let shapes = (0..width).map(|_| read_counts(input)).collect::<io::Result<Vec<_>>>()?;
        let names = read_bytes(input, name_bytes)?;
        let mut names = names.split(|&byte| byte == 0).map(String::from_utf8_lossy);
        let columns = shapes.into_iter().map(|[layout, nulls, value_bytes]| {
            Ok(Series {
                name: names.next().ok_or(io::ErrorKind::InvalidData)?.into_owned(),
                layout: Layout::numbered(layout).ok_or(io::ErrorKind::InvalidData)?,
                nulls: read_bytes(input, nulls * 4)?,
                values: read_bytes(input, value_bytes)?,
            })
        });
        Ok(Self { failed: failed != 0, rows, columns: columns.collect::<io::Result<_>>()? })
    }
}

fn read_counts<const N: usize>(input: &mut impl Read) -> io::Result<[usize; N]> {
    let mut counts = [[0; 4]; N];
    input.read_exact(counts.as_flattened_mut())?;
    Ok(counts.map(|count| u32::from_le_bytes(count) as usize))
}

fn read_bytes(input: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}
