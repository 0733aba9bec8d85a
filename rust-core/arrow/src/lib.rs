//! Arrow's many column types as the library's few kinds of array, and its results as Arrow's.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowPrimitiveType, ArrowTimestampType, Date32Type, Date64Type, Decimal32Type, Decimal64Type,
    Decimal128Type, Decimal256Type, DecimalType, Float16Type, Int8Type, Int16Type, Int32Type,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
    TimestampSecondType, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{
    Array, ArrayRef, BinaryArray, Float32Array, Float64Array, Int64Array, StringArray,
};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, TimeUnit};
use scoredata_core::{ColumnType, Data, ResultColumn, ResultValues, Texts, Value};

const NANOS_A_SECOND: i64 = 1_000_000_000;
const MILLIS_A_DAY: i64 = 86_400_000;

/// An Arrow array in a form that the library can borrow. The common types are not copied.
pub struct Prepared {
    nulls: Vec<u8>,
    values: Values,
}

enum Values {
    Ints(Int64Array),
    Floats(Float32Array),
    Doubles(Float64Array),
    /// Strings, or bytes that older writers such as Impala meant as strings.
    Texts(BinaryArray),
    /// The digits of numbers that fit neither an integer nor a double.
    Decimals(BinaryArray),
    /// Each row's position among the distinct values.
    Dictionary(Vec<u32>, Box<Prepared>),
    /// Booleans and times.
    Scalars(Vec<Value<'static>>),
}

/// The library's name for a type. One whose arrays cannot be [`Prepared`] is [`ColumnType::Other`].
pub fn column_type(kind: &DataType) -> ColumnType {
    let width = kind.primitive_width().unwrap_or(8) as u8;
    match *kind {
        DataType::Dictionary(_, ref values) if column_type(values).is_plain() => {
            column_type(values)
        }
        DataType::Date32 | DataType::Date64 => ColumnType::Date,
        DataType::Timestamp(..) => ColumnType::Timestamp,
        DataType::Null => ColumnType::Void,
        DataType::Boolean => ColumnType::Bool,
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => ColumnType::Text,
        DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale)
        | DataType::Decimal256(precision, scale) => ColumnType::Decimal { precision, scale },
        _ if kind.is_string() => ColumnType::Text,
        _ if kind.is_floating() => ColumnType::Float(width),
        _ if kind.is_signed_integer() => ColumnType::Int(width),
        _ if kind.is_unsigned_integer() => ColumnType::Unsigned(width),
        _ => ColumnType::Other(kind.to_string()),
    }
}

/// A column of results, which are doubles or strings.
pub fn to_arrow(column: &ResultColumn) -> ArrayRef {
    if let ResultValues::Doubles(numbers) = &column.values {
        let valid = || column.nulls.iter().map(|&it| it == 0).collect::<NullBuffer>();
        return Arc::new(Float64Array::new(
            numbers.clone().into(),
            column.nulls.contains(&1).then(valid),
        ));
    }
    let text = |row| Some(column.value(row)).filter(|&it| it != Value::Null).map(Value::to_text);
    Arc::new((0..column.nulls.len()).map(text).collect::<StringArray>())
}

impl Values {
    fn of(array: &dyn Array) -> Self {
        match array.data_type() {
            DataType::Null => Self::Scalars(vec![Value::Null; array.len()]),
            DataType::Boolean => scalars(array.as_boolean().iter(), Value::Bool),
            DataType::Int8 => integers::<Int8Type>(array),
            DataType::Int16 => integers::<Int16Type>(array),
            DataType::Int32 => integers::<Int32Type>(array),
            DataType::Int64 => Self::Ints(array.as_primitive().clone()),
            DataType::UInt8 => integers::<UInt8Type>(array),
            DataType::UInt16 => integers::<UInt16Type>(array),
            DataType::UInt32 => integers::<UInt32Type>(array),
            DataType::UInt64 => {
                let numbers = array.as_primitive::<UInt64Type>().iter();
                Self::Decimals(numbers.map(|it| it.map(|number| number.to_string())).collect())
            }
            DataType::Float16 => Self::Floats(array.as_primitive::<Float16Type>().unary(f32::from)),
            DataType::Float32 => Self::Floats(array.as_primitive().clone()),
            DataType::Float64 => Self::Doubles(array.as_primitive().clone()),
            DataType::Decimal32(..) => decimals::<Decimal32Type>(array),
            DataType::Decimal64(..) => decimals::<Decimal64Type>(array),
            DataType::Decimal128(..) => decimals::<Decimal128Type>(array),
            DataType::Decimal256(..) => decimals::<Decimal256Type>(array),
            DataType::Date32 => primitives::<Date32Type>(array, Value::Date),
            DataType::Date64 => primitives::<Date64Type>(array, |millis| {
                Value::Date(millis.div_euclid(MILLIS_A_DAY) as i32)
            }),
            DataType::Timestamp(unit, _) => match unit {
                TimeUnit::Second => timestamps::<TimestampSecondType>(array, 1),
                TimeUnit::Millisecond => timestamps::<TimestampMillisecondType>(array, 1_000),
                TimeUnit::Microsecond => timestamps::<TimestampMicrosecondType>(array, 1_000_000),
                TimeUnit::Nanosecond => {
                    timestamps::<TimestampNanosecondType>(array, NANOS_A_SECOND)
                }
            },
            DataType::Utf8 => Self::Texts(array.as_string::<i32>().clone().into()),
            DataType::LargeUtf8 => Self::Texts(array.as_string::<i64>().iter().collect()),
            DataType::Utf8View => Self::Texts(array.as_string_view().iter().collect()),
            DataType::Binary => Self::Texts(array.as_binary::<i32>().clone()),
            DataType::LargeBinary => Self::Texts(array.as_binary::<i64>().iter().collect()),
            DataType::BinaryView => Self::Texts(array.as_binary_view().iter().collect()),
            DataType::Dictionary(..) => dictionary(array),
            other => unreachable!("planning refuses the type {other}"),
        }
    }
}

impl Prepared {
    /// Takes an array whose [`column_type`] is plain.
    pub fn of(array: &dyn Array) -> Self {
        let valid = array.nulls().filter(|nulls| nulls.null_count() > 0);
        let nulls = valid.map(|valid| valid.iter().map(|it| u8::from(!it)).collect());
        Self { nulls: nulls.unwrap_or_default(), values: Values::of(array) }
    }

    /// Takes values that none of Arrow's types holds.
    pub fn of_values(values: Vec<Value<'static>>) -> Self {
        Self { nulls: Vec::new(), values: Values::Scalars(values) }
    }

    /// The array for a batch.
    pub fn array(&self) -> scoredata_core::Array<'_> {
        let data = match &self.values {
            Values::Ints(numbers) => Data::Int(numbers.values()[..].into()),
            Values::Floats(numbers) => Data::Float(numbers.values()[..].into()),
            Values::Doubles(numbers) => Data::Double(numbers.values()[..].into()),
            Values::Texts(array) => texts(array, Value::Text),
            Values::Decimals(array) => texts(array, Value::Decimal),
            Values::Dictionary(keys, values) => Data::Indexed(keys.into(), values.array().into()),
            Values::Scalars(values) => Data::Values(values.clone()),
        };
        scoredata_core::Array { nulls: self.nulls[..].into(), data }
    }
}

fn texts<'a>(array: &'a BinaryArray, kind: fn(&'a [u8]) -> Value<'a>) -> Data<'a> {
    let (offsets, bytes) = (bytemuck::cast_slice(array.value_offsets()), array.value_data());
    Data::Text(Texts { kind, starts: &offsets[..array.len()], ends: &offsets[1..], bytes })
}

fn scalars<T>(
    items: impl Iterator<Item = Option<T>>,
    value: impl Fn(T) -> Value<'static>,
) -> Values {
    Values::Scalars(items.map(|item| item.map_or(Value::Null, &value)).collect())
}

fn primitives<T: ArrowPrimitiveType>(
    array: &dyn Array,
    value: impl Fn(T::Native) -> Value<'static>,
) -> Values {
    scalars(array.as_primitive::<T>().iter(), value)
}

fn integers<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array) -> Values {
    Values::Ints(array.as_primitive::<T>().unary(Into::into))
}

fn timestamps<T: ArrowTimestampType>(array: &dyn Array, ticks_a_second: i64) -> Values {
    primitives::<T>(array, |ticks| Value::Timestamp {
        seconds: ticks.div_euclid(ticks_a_second),
        nanos: (ticks.rem_euclid(ticks_a_second) * (NANOS_A_SECOND / ticks_a_second)) as u32,
    })
}

fn decimals<T: DecimalType>(array: &dyn Array) -> Values {
    let array = array.as_primitive::<T>();
    let digits = |row| array.is_valid(row).then(|| array.value_as_string(row));
    Values::Decimals((0..array.len()).map(digits).collect())
}

fn dictionary(array: &dyn Array) -> Values {
    let dictionary = array.as_any_dictionary();
    if dictionary.values().is_empty() {
        return Values::Scalars(vec![Value::Null; array.len()]);
    }
    let keys = dictionary.normalized_keys().into_iter().map(|key| key as u32).collect();
    Values::Dictionary(keys, Prepared::of(dictionary.values()).into())
}
