//! Decodes one column of a stripe into Arrow's arrays.

use std::cmp::Ordering;
use std::io::{Error, Result};
use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type, TimestampMicrosecondType,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BooleanArray, ListArray, MapArray, PrimitiveArray, StringArray,
    StructArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, FieldRef};
use scoredata_core::quote;

use super::damaged;
use super::footer::{Kind, Node};
use super::runs::{Encoding, Runs, spread};
use super::stream::Stream;
use super::strings::{Strings, offsets};
use super::stripe::{Role, Stripe};
use super::times::Times;
use crate::calendar;
use crate::decoded::Decoded;

/// The most items that the lists or maps of one column have in a batch.
const MOST_ITEMS: usize = 1 << 25;

pub struct Reader {
    field: FieldRef,
    present: Option<Runs>,
    values: Values,
    children: Vec<Reader>,
}

/// The streams of the values that are not NULL.
enum Values {
    Booleans(Runs),
    Integers(Runs),
    JulianDates(Runs),
    Floats(Stream),
    /// The digits, each value's own scale, and the column's.
    Decimals(Stream, Runs, i8),
    Strings(Box<Strings>),
    Times(Box<Times>),
    /// The lengths of lists or maps.
    Lengths(Runs),
    Struct,
    /// Which variant of a union each value is.
    Tags(Runs),
}

fn primitives<T: ArrowPrimitiveType>(
    values: Vec<T::Native>,
    nulls: Option<NullBuffer>,
    kind: &DataType,
) -> ArrayRef {
    let array = PrimitiveArray::<T>::new(spread(values, &nulls).into(), nulls);
    Arc::new(array.with_data_type(kind.clone()))
}

fn integers(values: Vec<i64>, nulls: Option<NullBuffer>, kind: &DataType) -> Result<ArrayRef> {
    fn narrow<T: TryFrom<i64>>(values: Vec<i64>) -> Result<Vec<T>> {
        let values = values.into_iter().map(|value| value.try_into().ok());
        values.collect::<Option<_>>().ok_or_else(|| damaged("a number does not fit its type"))
    }
    Ok(match kind {
        DataType::Int8 => primitives::<Int8Type>(narrow(values)?, nulls, kind),
        DataType::Int16 => primitives::<Int16Type>(narrow(values)?, nulls, kind),
        DataType::Int32 => primitives::<Int32Type>(narrow(values)?, nulls, kind),
        DataType::Date32 => primitives::<Date32Type>(narrow(values)?, nulls, kind),
        DataType::Int64 => primitives::<Int64Type>(values, nulls, kind),
        _ => primitives::<TimestampMicrosecondType>(values, nulls, kind),
    })
}

fn floats<const BYTES: usize, T>(
    stream: &mut Stream,
    count: usize,
    of: impl Fn([u8; BYTES]) -> T,
) -> Result<Vec<T>> {
    let mut bytes = Vec::new();
    stream.append_to(&mut bytes, count * BYTES)?;
    Ok(bytes.as_chunks().0.iter().map(|&value| of(value)).collect())
}

/// A decimal in its column's `scale`. Spare digits are rounded away from zero, as in Hive.
fn decimal(stored: u128, own_scale: i64, scale: i8) -> Option<i128> {
    let digits = (stored >> 1) as i128 ^ -((stored & 1) as i128);
    let factor = 10_i128.checked_pow(own_scale.abs_diff(scale.into()).try_into().ok()?)?;
    match own_scale.cmp(&scale.into()) {
        Ordering::Greater => Some(digits.checked_add(digits.signum() * (factor / 2))? / factor),
        _ => digits.checked_mul(factor),
    }
}

impl Reader {
    pub fn new(node: &Node, stripe: &Stripe<'_>) -> Result<Self> {
        if node.is_encrypted {
            return Err(Error::other(format!("the column {} is encrypted", quote(&node.name))));
        }
        let data = || stripe.stream(node.id, Role::Data);
        let signed = |role| stripe.integers(node.id, role).map(Runs::signed);
        let values = match node.kind {
            Kind::Boolean => Values::Booleans(Runs::new(data(), Encoding::Booleans)),
            Kind::Byte => Values::Integers(Runs::new(data(), Encoding::Bytes)),
            Kind::Date if stripe.footer.is_julian => Values::JulianDates(signed(Role::Data)?),
            Kind::Short | Kind::Int | Kind::Long | Kind::Date | Kind::Micros => {
                Values::Integers(signed(Role::Data)?)
            }
            Kind::Float | Kind::Double => Values::Floats(data()),
            Kind::Decimal(_, scale) => Values::Decimals(data(), signed(Role::Secondary)?, scale),
            Kind::String | Kind::Char | Kind::Binary => {
                Values::Strings(Strings::new(node, stripe)?.into())
            }
            Kind::Timestamp | Kind::Instant => Values::Times(Times::new(node, stripe)?.into()),
            Kind::List | Kind::Map => Values::Lengths(stripe.integers(node.id, Role::Lengths)?),
            Kind::Struct => Values::Struct,
            Kind::Union => Values::Tags(Runs::new(data(), Encoding::Bytes)),
        };
        let children = node.children.iter().map(|child| Self::new(child, stripe));
        let (field, present) = (node.field(), stripe.present(node.id));
        Ok(Self { field, present, values, children: children.collect::<Result<_>>()? })
    }

    /// A column stores nothing for the rows in which its parent is NULL.
    fn nulls(&mut self, len: usize, parent: Option<NullBuffer>) -> Result<Option<NullBuffer>> {
        let Some(present) = &mut self.present else { return Ok(parent) };
        let own = present.booleans(len - parent.as_ref().map_or(0, NullBuffer::null_count))?;
        let all = if parent.is_some() { spread(own.iter().collect(), &parent).into() } else { own };
        Ok(Some(NullBuffer::new(all)).filter(|nulls| nulls.null_count() > 0))
    }

    /// The next `len` rows.
    pub fn read(&mut self, len: usize, parent: Option<NullBuffer>) -> Result<Decoded> {
        let nulls = self.nulls(len, parent)?;
        let count = len - nulls.as_ref().map_or(0, NullBuffer::null_count);
        let kind = self.field.data_type();
        Ok(Decoded::Array(match &mut self.values {
            Values::Booleans(runs) => {
                let values = spread(runs.booleans(count)?.iter().collect(), &nulls);
                Arc::new(BooleanArray::new(values.into(), nulls))
            }
            Values::Integers(runs) => integers(runs.take(count)?, nulls, kind)?,
            Values::JulianDates(runs) => {
                let days = runs.take(count)?.into_iter().map(calendar::from_julian);
                integers(days.collect(), nulls, kind)?
            }
            Values::Floats(stream) if *kind == DataType::Float32 => {
                primitives::<Float32Type>(floats(stream, count, f32::from_le_bytes)?, nulls, kind)
            }
            Values::Floats(stream) => {
                primitives::<Float64Type>(floats(stream, count, f64::from_le_bytes)?, nulls, kind)
            }
            Values::Decimals(stream, scales, scale) => {
                let values = scales.take(count)?.into_iter().map(|own_scale| {
                    let value = decimal(stream.varint()?, own_scale, *scale);
                    value.ok_or_else(|| damaged("a decimal does not fit its type"))
                });
                primitives::<Decimal128Type>(values.collect::<Result<_>>()?, nulls, kind)
            }
            Values::Strings(strings) if *kind == DataType::Binary => {
                Arc::new(strings.take(count, nulls)?)
            }
            Values::Strings(strings) => {
                let texts = StringArray::try_from_binary(strings.take(count, nulls)?);
                let name = self.field.name();
                Arc::new(texts.map_err(|_| damaged(format_args!("{} is not UTF-8", quote(name))))?)
            }
            Values::Times(times) => {
                let times = times.take(count)?.into_iter().map(Some).collect();
                return Ok(Decoded::Times(spread(times, &nulls)));
            }
            Values::Lengths(runs) => {
                let lengths = spread(runs.take(count)?, &nulls);
                self.lists(&lengths, nulls)?
            }
            Values::Struct => {
                let arrays = self.children.iter_mut().map(|it| it.array(len, nulls.clone()));
                structs(kind, arrays.collect::<Result<_>>()?, nulls, len)?
            }
            Values::Tags(runs) => {
                let tags = runs.take(count)?;
                self.unions(tags, nulls, len)?
            }
        }))
    }

    fn array(&mut self, len: usize, parent: Option<NullBuffer>) -> Result<ArrayRef> {
        self.read(len, parent)?.into_array(self.field.data_type()).map_err(|cause| {
            Error::other(format!("the nested column {} {cause}", quote(self.field.name())))
        })
    }

    fn lists(&mut self, lengths: &[i64], nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let offsets = offsets(lengths, MOST_ITEMS, "items")?;
        let count = offsets[lengths.len()] as usize;
        let arrays = self.children.iter_mut().map(|child| child.array(count, None));
        let mut arrays = arrays.collect::<Result<Vec<_>>>()?;
        Ok(match self.field.data_type().clone() {
            DataType::Map(entry, _) => {
                let entries = structs(entry.data_type(), arrays, None, count)?;
                let entries = StructArray::from(entries.to_data());
                Arc::new(MapArray::try_new(entry, offsets, entries, nulls, false).map_err(damaged)?)
            }
            _ => {
                let (item, items) = (Arc::clone(&self.children[0].field), arrays.remove(0));
                Arc::new(ListArray::try_new(item, offsets, items, nulls).map_err(damaged)?)
            }
        })
    }

    fn unions(
        &mut self,
        tags: Vec<i64>,
        nulls: Option<NullBuffer>,
        len: usize,
    ) -> Result<ArrayRef> {
        if tags.iter().any(|&tag| tag as usize >= self.children.len()) {
            return Err(damaged("a union's value is none of its variants"));
        }
        let by_row = spread(tags.iter().map(|&tag| Some(tag as usize)).collect(), &nulls);
        let mut arrays = vec![integers(tags, nulls.clone(), &DataType::Int8)?];
        for (tag, variant) in self.children.iter_mut().enumerate() {
            let rows = BooleanBuffer::collect_bool(len, |row| by_row[row] == Some(tag));
            arrays.push(variant.array(len, Some(rows.into()))?);
        }
        structs(self.field.data_type(), arrays, nulls, len)
    }
}

fn structs(
    kind: &DataType,
    arrays: Vec<ArrayRef>,
    nulls: Option<NullBuffer>,
    len: usize,
) -> Result<ArrayRef> {
    let DataType::Struct(fields) = kind else { unreachable!("only structs have fields") };
    let array = StructArray::try_new_with_length(fields.clone(), arrays, nulls, len);
    Ok(Arc::new(array.map_err(damaged)?))
}
