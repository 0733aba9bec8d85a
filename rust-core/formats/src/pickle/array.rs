//! A view of an array, of one of its rows or cells, or of one field of its records.

use super::dtype::Dtype;
use super::graph::{Array, Graph, Id};
use super::values::Scalar;

#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    array: &'a Array,
    pub dtype: Dtype,
    /// Where the field starts in each record.
    offset: usize,
    /// The position of the first cell in the whole array.
    first: usize,
    pub shape: &'a [usize],
}

impl<'a> Cells<'a> {
    pub fn of(array: &'a Array) -> Self {
        Self { array, dtype: array.dtype, offset: 0, first: 0, shape: &array.shape }
    }

    pub fn count(self) -> usize {
        self.shape.iter().product()
    }

    /// One step along the first axis.
    pub fn row(self, row: usize) -> Self {
        let inner = Self { shape: self.shape.get(1..).unwrap_or_default(), ..self };
        Self { first: self.first + row * inner.count(), ..inner }
    }

    pub fn cell(self, cell: usize) -> Self {
        Self { first: self.first + cell, shape: &[], ..self }
    }

    pub fn field(self, graph: &Graph<'_>, name: &str) -> Option<Self> {
        let fields = &graph.layout(self.array.layout)?.fields;
        let field = fields.iter().take(1 << 10).find(|it| graph.text(it.name) == Some(name))?;
        let fits = field.offset.checked_add(field.dtype.width)? <= self.array.dtype.width;
        let is_plain = graph.bytes(self.array.data).is_some();
        (fits && is_plain).then_some(Self { dtype: field.dtype, offset: field.offset, ..self })
    }

    /// The object or text in the first cell, if the array holds such.
    pub fn object(self, graph: &Graph<'_>) -> Option<Id> {
        graph.items(self.array.data).get(self.first).copied()
    }

    /// The bytes of all cells, if the array holds no objects.
    pub fn data(self, graph: &'a Graph<'_>) -> Option<&'a [u8]> {
        let width = self.array.dtype.width;
        graph.bytes(self.array.data)?.get(self.first * width..)?.get(..self.count() * width)
    }

    /// The first cell as 32-bit words, if it is a block of `N`.
    pub fn words<const N: usize>(self, graph: &'a Graph<'_>) -> Option<[u32; N]> {
        let block = self.data(graph)?.get(self.offset..)?.get(..self.dtype.width)?;
        let words: [[u8; 4]; N] = block.as_chunks().0.try_into().ok()?;
        // A block has no byte order of its own, but the other fields have.
        let fields = &graph.layout(self.array.layout)?.fields;
        let is_big_endian = fields.first()?.dtype.is_big_endian;
        Some(words.map(if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes }))
    }

    /// The value of each cell, or `None` for one that holds no number.
    pub fn values(self, data: &'a [u8]) -> impl Iterator<Item = Option<Scalar<'a>>> {
        let records = data.chunks_exact(self.array.dtype.width.max(1));
        records.map(move |record| value(&record[self.offset..][..self.dtype.width], self.dtype))
    }
}

fn value(bytes: &[u8], dtype: Dtype) -> Option<Scalar<'static>> {
    let push = |high: u64, &low: &u8| high << 8 | u64::from(low);
    let bits = match (<[u8; 8]>::try_from(bytes), dtype.is_big_endian) {
        (Ok(word), false) => u64::from_le_bytes(word),
        (_, false) => bytes.iter().rev().fold(0, push),
        (_, true) => bytes.iter().fold(0, push),
    };
    Some(match (dtype.kind, dtype.width) {
        ('f', 8) => Scalar::Float(f64::from_bits(bits)),
        ('f', 4) => Scalar::Float(f32::from_bits(bits as u32).into()),
        ('f', 2) => Scalar::Float(half(bits as u16)),
        ('i', width @ 1..=8) => Scalar::Int((bits << (64 - 8 * width)) as i64 >> (64 - 8 * width)),
        ('u', 1..=8) => bits.try_into().map_or(Scalar::Float(bits as f64), Scalar::Int),
        ('b', 1) => Scalar::Bool(bits != 0),
        _ => return None,
    })
}

fn half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let size = match i32::from(bits >> 10 & 0x1f) {
        0 => libm::scalbn(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => libm::scalbn(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
