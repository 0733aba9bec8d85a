//! Reads the batch that `Batch.java` writes.
//!
//! A batch is laid out like a [row](crate::cells). An ordinary cell is a constant. Any other has
//! the offset of a byte for each row as its detail, or 0 if no row is NULL; and as its payload two
//! offsets, whose meaning depends on its tag.

use bytemuck::cast_slice;
use scoredata_core::{Array, Batch, Data, Texts, Value};

use crate::cells::{CELL_BYTES, Cells};

const INTS: u32 = 16;
const LONGS: u32 = 17;
const FLOATS: u32 = 18;
const DOUBLES: u32 = 19;
/// The starts, and the ends.
const TEXTS: u32 = 20;
const PADDED_TEXTS: u32 = 21;
const CELLS: u32 = 22;
/// The positions; and the cell of the entries' column, which their 4-byte count follows.
const DICTIONARY: u32 = 23;

/// The batch in `bytes`, with an array for each of the `slots`. It panics if they break the layout.
pub fn read<'a>(bytes: &'a [u8], slots: &[usize], rows: usize) -> Batch<'a> {
    Batch {
        rows,
        arrays: slots.iter().map(|&slot| column(bytes, slot * CELL_BYTES, rows)).collect(),
    }
}

fn column(bytes: &[u8], start: usize, rows: usize) -> Array<'_> {
    let head = Cells::new(bytes, start, 1);
    let (tag, nulls, payload) = head.parts(0);
    let [first, second] = [payload as u32, (payload >> 32) as u32].map(|it| it as usize);
    let part = |start: usize, size: usize| &bytes[start..][..rows * size];
    let data = match tag {
        INTS => Data::Int(cast_slice(part(first, 4)).iter().map(|&it: &i32| it.into()).collect()),
        LONGS => Data::Int(cast_slice(part(first, 8)).into()),
        FLOATS => Data::Float(cast_slice(part(first, 4)).into()),
        DOUBLES => Data::Double(cast_slice(part(first, 8)).into()),
        TEXTS | PADDED_TEXTS => {
            let kind = if tag == TEXTS { Value::Text } else { Value::Padded };
            let [starts, ends] = [first, second].map(|start| cast_slice(part(start, 4)));
            Data::Text(Texts { kind, starts, ends, bytes })
        }
        CELLS => return gather((0..rows).map(|row| (Cells::new(bytes, first, rows), row))),
        DICTIONARY => {
            assert!(second > start, "a dictionary follows its column");
            let count: u32 = cast_slice(&bytes[second + CELL_BYTES..][..4])[0];
            Data::Indexed(
                cast_slice(part(first, 4)).into(),
                column(bytes, second, count as usize).into(),
            )
        }
        _ if head.items(0).is_some() => return gather((0..rows).map(|_| (head, 0))),
        _ => return Data::Constant(head.value(0)).into(),
    };
    Array { nulls: if nulls == 0 { &[] } else { part(nulls as usize, 1) }.into(), data }
}

/// A column of these cells, each of which is given by its position among some others.
fn gather<'a>(cells: impl Iterator<Item = (Cells<'a>, usize)> + Clone) -> Array<'a> {
    if cells.clone().all(|(cells, at)| cells.items(at).is_none()) {
        return cells.map(|(cells, at)| cells.value(at)).collect();
    }
    let (mut nulls, mut offsets, mut all) = (Vec::new(), vec![0], Vec::new());
    for (cells, at) in cells {
        match cells.items(at) {
            Some(items) => all.extend(items.values()),
            None => assert!(cells.value(at) == Value::Null, "an array was not put as one"),
        }
        nulls.push(cells.items(at).is_none().into());
        offsets.push(all.len().try_into().expect("a batch has under 2^32 items"));
    }
    Array {
        nulls: nulls.into(),
        data: Data::Items(offsets.into(), Box::new(Data::Values(all).into())),
    }
}

/// Rows that each follow their 4-byte size, as an aggregate collects them.
pub fn of_rows<'a>(mut bytes: &'a [u8], slots: &[usize]) -> Batch<'a> {
    let (width, mut rows) = (slots.iter().max().map_or(0, |last| last + 1), Vec::new());
    while let Some((size, rest)) = bytes.split_first_chunk() {
        let row;
        (row, bytes) = rest.split_at(u32::from_le_bytes(*size) as usize);
        rows.push(Cells::new(row, 0, width));
    }
    let array = |&slot: &usize| gather(rows.iter().map(|&row| (row, slot)));
    Batch { rows: rows.len(), arrays: slots.iter().map(array).collect() }
}
