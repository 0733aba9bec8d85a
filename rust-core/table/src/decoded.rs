//! The columns that the readers of Parquet and ORC hand over, a batch at a time.

use std::error::Error;
use std::sync::Arc;

use arrow_array::{ArrayRef, TimestampMicrosecondArray, TimestampNanosecondArray};
use arrow_schema::{DataType, TimeUnit};
use scoredata_arrow::Prepared;
use scoredata_core::Value;

use crate::calendar::NANOS_A_SECOND;

/// A batch of long rows has fewer of them, so that it stays within so many bytes.
const BATCH_BYTES: u64 = 8 << 20;

pub(crate) type Failure = Box<dyn Error + Send + Sync>;
pub(crate) type Batches = Box<dyn Iterator<Item = Result<Columns, Failure>> + Send>;

/// Some rows of the columns that are read.
pub(crate) struct Columns {
    pub len: usize,
    pub columns: Vec<Decoded>,
}

/// Some rows of one column.
#[derive(Clone)]
pub enum Decoded {
    /// Values of the column's type.
    Array(ArrayRef),
    /// Clock readings in nanoseconds since 1970. ORC and Parquet's INT96 hold nanoseconds in any
    /// year, which none of Arrow's types does.
    Times(Vec<Option<i128>>),
}

/// How many rows a batch has, if `rows` of them take so many `bytes`.
pub(crate) fn rows_that_fit(bytes: u64, rows: u64, most: usize) -> usize {
    ((BATCH_BYTES / (bytes / rows.max(1)).max(1)) as usize).clamp(1, most)
}

impl Decoded {
    /// The values, of a type that a model can take.
    pub fn prepared(&self) -> Prepared {
        let value = |nanos: i128| Value::Timestamp {
            seconds: nanos.div_euclid(NANOS_A_SECOND.into()) as i64,
            nanos: nanos.rem_euclid(NANOS_A_SECOND.into()) as u32,
        };
        match self {
            Self::Array(array) => Prepared::of(array),
            Self::Times(times) => {
                Prepared::of_values(times.iter().map(|it| it.map_or(Value::Null, value)).collect())
            }
        }
    }

    /// The array, in which times have the unit of `kind` if that is nanoseconds, and else
    /// microseconds. The error says what the column has that this would lose.
    pub fn into_array(self, kind: &DataType) -> Result<ArrayRef, &'static str> {
        let times = match self {
            Self::Array(array) => return Ok(array),
            Self::Times(times) => times,
        };
        let ticks = |nanos_a_tick: i128| {
            let tick = |nanos: i128| match nanos % nanos_a_tick {
                0 => i64::try_from(nanos / nanos_a_tick).map_err(|_| TOO_WIDE),
                _ => Err("has nanoseconds, which its type in the output cannot hold"),
            };
            times.iter().map(|it| it.map(tick).transpose()).collect::<Result<Vec<_>, _>>()
        };
        Ok(match kind {
            DataType::Timestamp(TimeUnit::Nanosecond, zone) => {
                Arc::new(TimestampNanosecondArray::from(ticks(1)?).with_timezone_opt(zone.clone()))
            }
            DataType::Timestamp(_, zone) => Arc::new(
                TimestampMicrosecondArray::from(ticks(1000)?).with_timezone_opt(zone.clone()),
            ),
            _ => Arc::new(TimestampMicrosecondArray::from(ticks(1000)?)),
        })
    }
}

const TOO_WIDE: &str = "has both nanoseconds and years outside 1677 to 2262, which no timestamp of \
                        Parquet holds, though CSV does";
