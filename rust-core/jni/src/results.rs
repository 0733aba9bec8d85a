//! Writes the results that `Results.java` and `ResultColumn.java` read.
//!
//! First comes a head for each column, a parent before its children. It has five 4-byte numbers:
//! the count of values; the offset of their NULL bytes, or 0 if none is NULL; and the offsets of the
//! values, and of the start and the end of the texts' bytes. A byte of flags for each row follows.

use bytemuck::cast_slice;
use scoredata_core::{ResultColumn, ResultValues, Results, RowFlags};

const HEAD_BYTES: usize = 20;

/// Fills a buffer, and goes on counting where it ends.
struct Writer<'a> {
    buffer: &'a mut [u8],
    head: usize,
    end: usize,
}

/// Returns the flags that any row has, or else the size that the buffer would need.
#[inline]
pub fn write(results: &Results, buffer: &mut [u8]) -> Result<u8, usize> {
    let start = HEAD_BYTES * count_columns(&results.column);
    let (end, mut any) = (start + results.flags.len(), 0);
    for (byte, flags) in buffer.get_mut(start..end).into_iter().flatten().zip(&results.flags) {
        *byte = bits(*flags);
        any |= *byte;
    }
    let mut writer = Writer { buffer, head: 0, end };
    writer.column(&results.column);
    if writer.end <= writer.buffer.len() { Ok(any) } else { Err(writer.end) }
}

/// The same, in a buffer of their own size.
pub fn to_bytes(results: &Results) -> Vec<u8> {
    let mut bytes = vec![0; write(results, &mut []).expect_err("there is a head")];
    write(results, &mut bytes).expect("they fit");
    bytes
}

/// In the order of `Results.Flag`.
#[inline]
fn bits(RowFlags { unseen, invalid, is_null, is_failed }: RowFlags) -> u8 {
    u8::from(unseen) | u8::from(invalid) << 1 | u8::from(is_null) << 2 | u8::from(is_failed) << 3
}

#[inline]
fn count_columns(column: &ResultColumn) -> usize {
    if column.children.is_empty() {
        1
    } else {
        1 + column.children.iter().map(count_columns).sum::<usize>()
    }
}

impl Writer<'_> {
    fn column(&mut self, ResultColumn { nulls, values, children }: &ResultColumn) {
        let (values, text): (&[u8], &[u8]) = match values {
            ResultValues::Doubles(numbers) => (cast_slice(numbers), &[]),
            ResultValues::Ints(numbers) => (cast_slice(numbers), &[]),
            ResultValues::Longs(numbers) => (cast_slice(numbers), &[]),
            ResultValues::Texts { spans, bytes, .. } => (cast_slice(spans), bytes),
            ResultValues::Offsets(offsets) => (cast_slice(offsets), &[]),
            ResultValues::Fields => (&[], &[]),
        };
        let has_nulls = nulls.iter().fold(0, |any, it| any | it) != 0;
        let nulls_at = if has_nulls { self.put(nulls) } else { 0 };
        let head = [nulls.len(), nulls_at, self.put(values), self.put(text), self.end];
        if let Some(place) = self.buffer.get_mut(self.head..self.head + HEAD_BYTES) {
            place.copy_from_slice(cast_slice(&head.map(|it| it as u32)));
        }
        self.head += HEAD_BYTES;
        children.iter().for_each(|child| self.column(child));
    }

    /// Appends bytes at a multiple of 8, and returns where they start.
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> usize {
        let start = self.end.next_multiple_of(8);
        self.end = start + bytes.len();
        match (self.buffer.get_mut(start..self.end), <&[u8; 8]>::try_from(bytes)) {
            // Spares a single row a call of memcpy.
            (Some(place), Ok(word)) => place.copy_from_slice(word),
            (Some([]) | None, _) => {}
            (Some(place), _) => place.copy_from_slice(bytes),
        }
        start
    }
}
