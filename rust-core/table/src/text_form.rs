//! The values of a Parquet or ORC column as text that reads back as the same values.

use std::io::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int32Array, Int64Array, StringArray};
use arrow_schema::{DataType, TimeUnit};
use jiff::SignedDuration;
use jiff::civil::Time;
use parquet::basic::LogicalType;
use scoredata_arrow::{Prepared, column_type};
use scoredata_core::Value;
use scoredata_shell::hive_text::write_double;

use crate::calendar::{self, FIRST_GREGORIAN_DAY, SECONDS_A_DAY};
use crate::{ColumnarTable, Decoded};

/// The days of the years from 0 to 9999, since 1970.
const DAYS: std::ops::RangeInclusive<i64> = -719_528..=2_932_896;

/// How one column is spelled.
#[derive(Clone, Copy)]
pub struct TextForm {
    is_uuid: bool,
    /// Whether its times are instants, which are spelled in UTC.
    is_zoned: bool,
    is_julian: bool,
}

impl TextForm {
    /// The form of a column, unless text cannot hold its type.
    pub fn of(table: &ColumnarTable, column: usize) -> Option<Self> {
        let kind = table.fields[column].data_type();
        let footer = table.parquet().map(|file| &file.footer);
        let stored = footer.and_then(|it| it.stored_type(column));
        let logical = stored.and_then(|it| it.get_basic_info().logical_type_ref());
        let is_respelled = matches!(
            kind,
            DataType::Time32(_)
                | DataType::Time64(_)
                | DataType::Duration(_)
                | DataType::FixedSizeBinary(_)
        );
        (is_respelled || column_type(kind).is_plain()).then(|| Self {
            is_uuid: logical == Some(&LogicalType::Uuid),
            is_zoned: matches!(kind, DataType::Timestamp(_, Some(_))),
            is_julian: footer.is_some_and(|it| it.is_julian(column)),
        })
    }

    /// The values to [spell](Self::spell). Those of a type that no model takes are text already.
    pub fn values(self, column: &Decoded) -> Prepared {
        let Decoded::Array(array) = column else { return column.prepared() };
        let texts: ArrayRef = match array.data_type() {
            DataType::Time32(unit) | DataType::Time64(unit) => {
                let day = SignedDuration::from_secs(SECONDS_A_DAY);
                spans(array, *unit, |span| match span.is_negative() || span >= day {
                    true => span.to_string(),
                    false => (Time::midnight() + span).to_string(),
                })
            }
            DataType::Duration(unit) => spans(array, *unit, |span| span.to_string()),
            DataType::FixedSizeBinary(_) => {
                let values = array.as_fixed_size_binary().iter();
                match self.is_uuid {
                    true => Arc::new(values.map(|it| it.map(uuid)).collect::<StringArray>()),
                    false => Arc::new(values.collect::<arrow_array::BinaryArray>()),
                }
            }
            _ => return column.prepared(),
        };
        Prepared::of(&texts)
    }

    /// Appends a value that is not NULL, or says why text cannot hold it.
    pub fn spell(self, value: Value<'_>, text: &mut Vec<u8>) -> Result<(), &'static str> {
        match value {
            Value::Text(bytes) | Value::Decimal(bytes) => {
                str::from_utf8(bytes).map_err(|_| "the value is binary, and no UTF-8")?;
                text.extend_from_slice(bytes);
            }
            Value::Int(number) => write!(text, "{number}").expect("memory takes any text"),
            Value::Double(number) => write_double(text, number),
            Value::Date(day) => {
                let day =
                    if self.is_julian { calendar::from_julian(day.into()) } else { day.into() };
                check_year(day)?;
                text.extend(Value::Date(day as i32).to_text().bytes());
            }
            Value::Timestamp { seconds, .. } => {
                let day = seconds.div_euclid(SECONDS_A_DAY);
                // Writers differ in whether, and in which zone, they shift such a time.
                if self.is_julian && day < FIRST_GREGORIAN_DAY {
                    return Err("the time is before 1583, and its writer's calendar is in doubt");
                }
                check_year(day)?;
                text.extend(value.to_text().bytes());
                text.extend_from_slice(if self.is_zoned { b"+00:00" } else { b"" });
            }
            _ => text.extend(value.to_text().bytes()),
        }
        Ok(())
    }
}

fn check_year(day: i64) -> Result<(), &'static str> {
    if DAYS.contains(&day) { Ok(()) } else { Err("the year is not from 0 to 9999") }
}

/// Spells times of day or durations, which count `unit`s.
fn spans(array: &ArrayRef, unit: TimeUnit, spell: impl Fn(SignedDuration) -> String) -> ArrayRef {
    let data = array.to_data().into_builder();
    let ticks: Int64Array = match array.data_type() {
        DataType::Time32(_) => {
            let data = data.data_type(DataType::Int32).build().expect("the layout is the same");
            Int32Array::from(data).unary(i64::from)
        }
        _ => data.data_type(DataType::Int64).build().expect("the layout is the same").into(),
    };
    let span = match unit {
        TimeUnit::Second => SignedDuration::from_secs,
        TimeUnit::Millisecond => SignedDuration::from_millis,
        TimeUnit::Microsecond => SignedDuration::from_micros,
        TimeUnit::Nanosecond => SignedDuration::from_nanos,
    };
    Arc::new(ticks.iter().map(|it| it.map(span).map(&spell)).collect::<StringArray>())
}

fn uuid(bytes: &[u8]) -> String {
    let dash = |position| if [4, 6, 8, 10].contains(&position) { "-" } else { "" };
    bytes
        .iter()
        .enumerate()
        .map(|(position, byte)| format!("{}{byte:02x}", dash(position)))
        .collect()
}
