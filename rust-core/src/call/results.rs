//! What a call returns: one column, nested as in Arrow, and what became of each row.

use super::Tally;
use crate::input::{ColumnType, RowFlags, Status, Tolerated, Value};

/// The results of some rows.
#[derive(Clone, Debug)]
pub struct Results {
    /// The function's result for each row. That of a row that has failed is NULL here.
    pub column: ResultColumn,
    /// What became of each row.
    pub flags: Vec<RowFlags>,
    pub(super) tolerated: Tolerated,
}

/// A column of results, or of their parts.
#[derive(Clone, Debug)]
pub struct ResultColumn {
    /// A byte for each value, which is 1 for NULL.
    pub nulls: Vec<u8>,
    /// The values, with a place for each NULL too.
    pub values: ResultValues,
    /// A struct's fields, an array's items, or a map's keys and values.
    pub children: Vec<ResultColumn>,
}

/// The values of a [`ResultColumn`].
#[derive(Clone, Debug)]
pub enum ResultValues {
    /// DOUBLE, with NaN in the place of NULL.
    Doubles(Vec<f64>),
    /// INT.
    Ints(Vec<i32>),
    /// BIGINT.
    Longs(Vec<i64>),
    /// STRING.
    Texts {
        /// Where each lies. Rows that have the same label or name share its bytes.
        spans: Vec<Span>,
        /// UTF-8.
        bytes: Vec<u8>,
        /// How many of the first bytes outlast a batch.
        kept: usize,
    },
    /// Where each array or map starts among the children, and then where the last ends.
    Offsets(Vec<u32>),
    /// A struct has none but its children's.
    Fields,
}

/// The start and the end of a text.
pub type Span = [u32; 2];

impl Results {
    pub(super) fn new(column: ResultColumn) -> Self {
        Self {
            flags: vec![RowFlags::default(); column.nulls.len()],
            column,
            tolerated: <_>::default(),
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.column.clear();
        self.flags.clear();
        self.tolerated = Tolerated::default();
    }

    /// The counts of the rows and of their flawed values.
    pub fn tally(&self) -> Tally {
        Tally::of(&self.flags, self.tolerated)
    }

    /// The values of one row, if the result is a struct of plain fields.
    #[inline]
    pub fn fields(&self, row: usize) -> impl Iterator<Item = Value<'_>> {
        self.column.children.iter().map(move |field| field.value(row))
    }
}

impl ResultColumn {
    /// An empty column. It panics for a type that no function returns.
    pub(super) fn new(kind: &ColumnType) -> Self {
        let (values, children) = match kind {
            ColumnType::Float(8) => (ResultValues::Doubles(vec![]), vec![]),
            ColumnType::Int(4) => (ResultValues::Ints(vec![]), vec![]),
            ColumnType::Int(8) => (ResultValues::Longs(vec![]), vec![]),
            ColumnType::Text => {
                (ResultValues::Texts { spans: vec![], bytes: vec![], kept: 0 }, vec![])
            }
            ColumnType::List(item) => (ResultValues::Offsets(vec![0]), vec![Self::new(item)]),
            ColumnType::Map(parts) => {
                (ResultValues::Offsets(vec![0]), parts.iter().map(Self::new).collect())
            }
            ColumnType::Struct(fields) => {
                (ResultValues::Fields, fields.iter().map(|it| Self::new(&it.1)).collect())
            }
            other => panic!("no result has the type {other}"),
        };
        Self { nulls: Vec::new(), values, children }
    }

    /// One value of a column of numbers or strings. It panics for a nested one.
    #[inline]
    pub fn value(&self, at: usize) -> Value<'_> {
        match &self.values {
            _ if self.nulls[at] != 0 => Value::Null,
            ResultValues::Doubles(numbers) => Value::Double(numbers[at]),
            ResultValues::Ints(numbers) => Value::Int(numbers[at].into()),
            ResultValues::Longs(numbers) => Value::Int(numbers[at]),
            ResultValues::Texts { spans, bytes, .. } => {
                Value::Text(&bytes[spans[at][0] as usize..spans[at][1] as usize])
            }
            ResultValues::Offsets(_) | ResultValues::Fields => panic!("the column is nested"),
        }
    }

    #[inline]
    fn clear(&mut self) {
        self.nulls.clear();
        match &mut self.values {
            ResultValues::Doubles(numbers) => return numbers.clear(),
            ResultValues::Ints(numbers) => numbers.clear(),
            ResultValues::Longs(numbers) => numbers.clear(),
            ResultValues::Texts { spans, bytes, kept } => {
                spans.clear();
                bytes.truncate(*kept);
            }
            ResultValues::Offsets(offsets) => offsets.truncate(1),
            ResultValues::Fields => {}
        }
        self.children.iter_mut().for_each(Self::clear);
    }

    /// Stores a text that many rows will have, before the first of them.
    pub(super) fn keep(&mut self, text: &str) -> Span {
        let span = self.store(text);
        if let ResultValues::Texts { bytes, kept, .. } = &mut self.values {
            *kept = bytes.len();
        }
        span
    }

    /// Stores a text until the next batch.
    pub(super) fn store(&mut self, text: &str) -> Span {
        let ResultValues::Texts { bytes, .. } = &mut self.values else { mistyped() };
        let start = bytes.len();
        bytes.extend_from_slice(text.as_bytes());
        [start, bytes.len()].map(|it| it.try_into().expect("a batch has under 4 GiB of text"))
    }

    /// Appends NULL.
    pub(super) fn push_null(&mut self) {
        self.nulls.push(1);
        match &mut self.values {
            ResultValues::Doubles(numbers) => numbers.push(f64::NAN),
            ResultValues::Ints(numbers) => numbers.push(0),
            ResultValues::Longs(numbers) => numbers.push(0),
            ResultValues::Texts { spans, .. } => spans.push([0; 2]),
            ResultValues::Offsets(offsets) => offsets.push(offsets[offsets.len() - 1]),
            ResultValues::Fields => self.children.iter_mut().for_each(Self::push_null),
        }
    }

    /// Appends a struct. Each of the fields that it returns must then get a value.
    #[inline]
    pub(super) fn push_struct<const FIELDS: usize>(&mut self) -> &mut [Self; FIELDS] {
        self.nulls.push(0);
        self.parts()
    }

    /// Appends an array or a map. Each of the columns that it returns must then get `count` values.
    #[inline]
    pub(super) fn push_items<const PARTS: usize>(&mut self, count: usize) -> &mut [Self; PARTS] {
        let ResultValues::Offsets(offsets) = &mut self.values else { mistyped() };
        let end = offsets[offsets.len() - 1] as usize + count;
        offsets.push(end.try_into().expect("a batch has under 2^32 items"));
        self.push_struct()
    }

    /// The children, whose number the caller knows.
    #[inline]
    pub(super) fn parts<const PARTS: usize>(&mut self) -> &mut [Self; PARTS] {
        (&mut self.children[..]).try_into().unwrap_or_else(|_| mistyped())
    }

    /// Appends a number for each of some rows, and NULL for those that are not fine.
    #[inline]
    pub(super) fn extend_doubles(&mut self, rows: &[RowFlags], number: impl Fn(usize) -> f64) {
        let ResultValues::Doubles(numbers) = &mut self.values else { mistyped() };
        let is_fine = |flags: &RowFlags| flags.status() == Status::Fine;
        self.nulls.extend(rows.iter().map(|it| u8::from(!is_fine(it))));
        let each = rows.iter().enumerate();
        numbers.extend(each.map(|(row, it)| if is_fine(it) { number(row) } else { f64::NAN }));
    }

    /// Has `push` append the value of each row that is fine, and appends NULL for the others.
    #[inline]
    pub(super) fn extend(&mut self, rows: &[RowFlags], mut push: impl FnMut(usize, &mut Self)) {
        for (row, flags) in rows.iter().enumerate() {
            if flags.status() == Status::Fine { push(row, self) } else { self.push_null() }
        }
    }
}

#[cold]
pub(super) fn mistyped() -> ! {
    panic!("a function's result is not of the type that it declares")
}
