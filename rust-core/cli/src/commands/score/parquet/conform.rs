//! Brings a column that the parts of a table store in different types to one, and loses no value.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, TimestampMicrosecondType,
    TimestampMillisecondType, TimestampNanosecondType, TimestampSecondType, UInt8Type, UInt16Type,
    UInt32Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, Int64Array, new_null_array};
use arrow_schema::{DataType, TimeUnit};
use scoredata_table::Decoded;

/// The type of a column's values, however Arrow holds them.
pub fn plain(kind: &DataType) -> &DataType {
    match kind {
        DataType::Dictionary(_, values) => plain(values),
        _ if kind.is_string() => &DataType::Utf8,
        _ => kind,
    }
}

/// A type for the values of two different types, if there is one.
pub fn common(first: &DataType, second: &DataType) -> Option<DataType> {
    let is_whole = |kind: &DataType| kind.is_integer() && *kind != DataType::UInt64;
    let is_number =
        |it: &DataType| is_whole(it) || matches!(it, DataType::Float32 | DataType::Float64);
    match (first, second) {
        _ if is_whole(first) && is_whole(second) => Some(DataType::Int64),
        _ if is_number(first) && is_number(second) => Some(DataType::Float64),
        (DataType::Timestamp(one, zone), DataType::Timestamp(other, same)) if zone == same => {
            Some(DataType::Timestamp(*one.max(other).max(&TimeUnit::Microsecond), zone.clone()))
        }
        _ => None,
    }
}

/// A column of the type `own` as one of the type `kind`, or else what is wrong with it.
pub fn conform(column: Decoded, own: &DataType, kind: &DataType) -> Result<ArrayRef, String> {
    let (len, nulls) = match &column {
        Decoded::Array(array) if plain(own) == plain(kind) => return Ok(Arc::clone(array)),
        Decoded::Array(array) => (array.len(), array.logical_null_count()),
        Decoded::Times(times) => (times.len(), times.iter().filter(|it| it.is_none()).count()),
    };
    if nulls == len {
        return Ok(new_null_array(kind, len));
    } else if common(own, kind).as_ref() != Some(kind) {
        return Err(format!("has the type {own}, but {kind} in another input"));
    }
    let Decoded::Array(array) = column else { return Ok(column.into_array(kind)?) };
    Ok(match (own, kind) {
        (DataType::Timestamp(unit, _), _) => {
            Decoded::Times(nanos(&array, *unit)).into_array(kind)?
        }
        (DataType::Float32, _) => {
            Arc::new(array.as_primitive::<Float32Type>().unary::<_, Float64Type>(f64::from))
        }
        (_, DataType::Int64) => Arc::new(integers(&array)),
        _ => Arc::new(integers(&array).try_unary::<_, Float64Type, _>(|number| {
            let fault = || format!("has {number}, which another input's type {kind} cannot hold");
            Some(number as f64).filter(|&it| it as i128 == number.into()).ok_or_else(fault)
        })?),
    })
}

fn widened<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array) -> Int64Array {
    array.as_primitive::<T>().unary(Into::into)
}

fn integers(array: &dyn Array) -> Int64Array {
    match array.data_type() {
        DataType::Int8 => widened::<Int8Type>(array),
        DataType::Int16 => widened::<Int16Type>(array),
        DataType::Int32 => widened::<Int32Type>(array),
        DataType::UInt8 => widened::<UInt8Type>(array),
        DataType::UInt16 => widened::<UInt16Type>(array),
        DataType::UInt32 => widened::<UInt32Type>(array),
        _ => widened::<Int64Type>(array),
    }
}

fn nanos(array: &dyn Array, unit: TimeUnit) -> Vec<Option<i128>> {
    let (ticks, nanos_a_tick) = match unit {
        TimeUnit::Second => (widened::<TimestampSecondType>(array), 1_000_000_000),
        TimeUnit::Millisecond => (widened::<TimestampMillisecondType>(array), 1_000_000),
        TimeUnit::Microsecond => (widened::<TimestampMicrosecondType>(array), 1_000),
        TimeUnit::Nanosecond => (widened::<TimestampNanosecondType>(array), 1),
    };
    ticks.iter().map(|tick| Some(i128::from(tick?) * nanos_a_tick)).collect()
}
