//! Rows as hosts hold them: typed columns, borrowed where the layout allows.

use std::borrow::Cow;

use super::Value;

/// Some rows of the columns that a call uses. Its methods panic if an array is too short.
#[derive(Clone, Debug, Default)]
pub struct Batch<'a> {
    /// The number of rows.
    pub rows: usize,
    /// One for each of the call's used columns, in that order.
    pub arrays: Vec<Array<'a>>,
}

/// One column of a batch.
#[derive(Clone, Debug)]
pub struct Array<'a> {
    /// A byte for each row, which is not 0 where the row is NULL; or none at all.
    pub nulls: Cow<'a, [u8]>,
    /// The values. That of a NULL row is never looked at.
    pub data: Data<'a>,
}

/// The values of a column.
#[derive(Clone, Debug)]
pub enum Data<'a> {
    /// The same in every row.
    Constant(Value<'a>),
    /// Integers.
    Int(Cow<'a, [i64]>),
    /// float32.
    Float(Cow<'a, [f32]>),
    /// float64.
    Double(Cow<'a, [f64]>),
    /// Strings.
    Text(Texts<'a>),
    /// Each row's position in another array: a dictionary, or a selection of its rows.
    Indexed(Cow<'a, [u32]>, Box<Array<'a>>),
    /// Any values, for the rarer types.
    Values(Vec<Value<'a>>),
    /// Arrays or maps: where each row starts among the items, and then where the last ends. A map's
    /// items are its keys and values in turn.
    Items(Cow<'a, [u32]>, Box<Array<'a>>),
}

/// Strings that lie anywhere in one buffer.
#[derive(Clone, Debug)]
pub struct Texts<'a> {
    /// What each is: [`Value::Text`], or another of the values that hold bytes.
    pub kind: fn(&'a [u8]) -> Value<'a>,
    /// Where each starts.
    pub starts: &'a [u32],
    /// Where each ends.
    pub ends: &'a [u32],
    /// The buffer.
    pub bytes: &'a [u8],
}

impl<'a> Batch<'a> {
    /// The values of one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = Value<'a>> {
        self.arrays.iter().map(move |array| array.value(row))
    }
}

impl<'a> From<Data<'a>> for Array<'a> {
    fn from(data: Data<'a>) -> Self {
        Self { nulls: Cow::Borrowed(&[]), data }
    }
}

impl<'a> FromIterator<Value<'a>> for Array<'a> {
    fn from_iter<Values: IntoIterator<Item = Value<'a>>>(values: Values) -> Self {
        Data::Values(values.into_iter().collect()).into()
    }
}

impl<'a> Array<'a> {
    /// Whether a row is marked as NULL.
    #[inline]
    pub(super) fn is_null(&self, row: usize) -> bool {
        self.nulls.get(row).is_some_and(|&byte| byte != 0)
    }

    /// The value of one row.
    pub fn value(&self, row: usize) -> Value<'a> {
        match &self.data {
            _ if self.is_null(row) => Value::Null,
            Data::Constant(value) => *value,
            Data::Int(numbers) => Value::Int(numbers[row]),
            Data::Float(numbers) => Value::Float(numbers[row]),
            Data::Double(numbers) => Value::Double(numbers[row]),
            Data::Text(texts) => (texts.kind)(texts.get(row)),
            Data::Indexed(positions, array) => array.value(positions[row] as usize),
            Data::Values(values) => values[row],
            Data::Items(..) => panic!("a column holds arrays or maps, against its type"),
        }
    }

    /// The items of one row's array or map, unless that is NULL.
    pub fn items(&self, row: usize) -> Option<Vec<Value<'a>>> {
        match &self.data {
            _ if self.is_null(row) => None,
            Data::Items(offsets, items) => {
                Some((offsets[row]..offsets[row + 1]).map(|at| items.value(at as usize)).collect())
            }
            _ if self.value(row) == Value::Null => None,
            _ => panic!("a column holds plain values, against its type"),
        }
    }

    /// The number of values, unless that is the batch's to say.
    pub(super) fn len(&self) -> Option<usize> {
        Some(match &self.data {
            Data::Constant(_) => return None,
            Data::Int(numbers) => numbers.len(),
            Data::Float(numbers) => numbers.len(),
            Data::Double(numbers) => numbers.len(),
            Data::Text(texts) => texts.starts.len(),
            Data::Indexed(positions, _) => positions.len(),
            Data::Values(values) => values.len(),
            Data::Items(offsets, _) => offsets.len() - 1,
        })
    }
}

impl<'a> Texts<'a> {
    #[inline]
    pub(super) fn get(&self, row: usize) -> &'a [u8] {
        &self.bytes[self.starts[row] as usize..self.ends[row] as usize]
    }
}
