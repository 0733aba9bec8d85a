//! Encodes a batch a column at a time. A tight loop converts the sound values and leaves NaN for
//! the others, which then take the path of a single row.

use std::ops::Range;

use super::converter::Converter;
use super::rules::Rules;
use super::{Array, Batch, Data, Encoder, Flaw, Row, RowFlags, Status, Texts, Tolerated, Value};
use crate::engine::Inputs;
use crate::model::TextList;

/// Reusable memory for some encoded rows.
#[derive(Debug, Default)]
pub struct Block {
    /// One column for each input.
    pub values: Vec<f64>,
    /// What the options made of each row.
    pub flags: Vec<RowFlags>,
    /// The flawed values that the options accepted.
    pub tolerated: Tolerated,
    entries: Vec<f64>,
    texts: TextList,
}

impl Block {
    /// The rows as a program takes them.
    #[inline]
    pub fn inputs(&self) -> Inputs<'_> {
        Inputs { rows: self.flags.len(), lanes: &self.values, texts: &self.texts }
    }

    /// Makes `row` one of these rows. It needs their texts only once.
    pub fn copy_row(&self, position: usize, needs_texts: bool, row: &mut Row) {
        if needs_texts {
            row.texts.clone_from(&self.texts);
        }
        let values = self.values[position..].iter().step_by(self.flags.len());
        row.values.iter_mut().zip(values).for_each(|(number, value)| *number = *value);
        row.flags = self.flags[position];
    }
}

impl Encoder {
    /// Encodes some rows of a batch whose arrays are in the model's order, and marks those that fail.
    pub fn encode_block(&self, batch: &Batch<'_>, rows: Range<usize>, block: &mut Block) {
        assert_eq!(batch.arrays.len(), self.input_count(), "the batch's width");
        let Block { values, flags, tolerated, entries, texts } = block;
        texts.clear();
        values.resize(rows.len() * self.input_count(), 0.0);
        flags.clear();
        flags.resize(rows.len(), RowFlags::default());
        *tolerated = Tolerated::default();
        let mut has_failures = false;
        let columns = batch.arrays.iter().zip(values.chunks_exact_mut(rows.len()));
        for (input, (array, column)) in columns.enumerate() {
            convert(self.converter(input), self.rules(), array, rows.start, column, entries);
            if matches!(self.converter(input), Converter::Text) {
                for (row, lane) in rows.clone().zip(&mut *column) {
                    *lane = self.keep_text(input, array.value(row), *lane, texts);
                }
            }
            let gaps = column.iter().filter(|value| value.is_nan()).count();
            let is_numeric = matches!(array.data, Data::Int(_) | Data::Float(_) | Data::Double(_));
            if gaps == 0 || is_numeric && self.takes_gaps_as_they_are(input) {
                tolerated.null += gaps as u64;
                continue;
            }
            let cells = rows.clone().zip(column.iter_mut().zip(&mut *flags));
            for (row, (number, flags)) in cells.filter(|(_, (number, _))| number.is_nan()) {
                *number =
                    self.encode(input, array.value(row), flags, tolerated).unwrap_or_else(|_| {
                        (flags.is_failed, has_failures) = (true, true);
                        self.converter(input).missing()
                    });
            }
        }

        if has_failures {
            flags.iter_mut().filter(|it| it.is_failed).for_each(|it| *it = RowFlags::FAILED);
        }
    }

    /// Marks the rows that are fine, but hold a value in doubt, as failed.
    #[inline]
    pub(crate) fn doubt_block(&self, Block { values, flags, .. }: &mut Block) {
        for doubt in &self.doubts {
            let column = &values[doubt.feature * flags.len()..];
            for (flags, &value) in flags.iter_mut().zip(column) {
                if doubt.holds(value) && flags.status() == Status::Fine {
                    *flags = RowFlags::FAILED;
                }
            }
        }
    }
}

/// Fills `out` from the rows of `array` that start at `first`. `entries` is scratch.
fn convert(
    converter: &Converter,
    rules: &Rules,
    array: &Array<'_>,
    first: usize,
    out: &mut [f64],
    entries: &mut Vec<f64>,
) {
    let rows = first..first + out.len();
    let number = |found: Result<f64, Flaw>| found.unwrap_or(f64::NAN);
    let one = |value| number(converter.convert(value, rules));
    let is_plain =
        matches!(converter, Converter::Numeric | Converter::Single) && rules.marker.is_nan();
    // Below this, a whole number is its own code.
    let codes_end = match *converter {
        Converter::Truncated { count, .. } if rules.marker.is_nan() => count,
        Converter::Positions { last, unseen_from } if rules.marker.is_nan() => {
            last.min(unseen_from)
        }
        _ => 0.0,
    };
    let coded = |number: f64, value| {
        let code = f64::from(number as u32);
        if code == number && code < codes_end { code } else { one(value) }
    };
    match &array.data {
        Data::Constant(value) => out.fill(one(*value)),
        Data::Double(numbers) if is_plain => out.copy_from_slice(&numbers[rows.clone()]),
        Data::Float(numbers) if is_plain => fill(out, &numbers[rows.clone()], f64::from),
        Data::Int(numbers) if is_plain => fill(out, &numbers[rows.clone()], |it| it as f64),
        Data::Int(numbers) if matches!(converter, Converter::Named { .. }) => {
            fill_remembering(out, &numbers[rows.clone()], |it| one(Value::Int(it)));
        }
        Data::Double(numbers) => {
            fill(out, &numbers[rows.clone()], |it| coded(it, Value::Double(it)))
        }
        Data::Float(numbers) => {
            fill(out, &numbers[rows.clone()], |it| coded(it.into(), Value::Float(it)))
        }
        Data::Int(numbers) => {
            fill(out, &numbers[rows.clone()], |it| coded(it as f64, Value::Int(it)))
        }
        Data::Values(values) => fill(out, &values[rows.clone()], one),
        Data::Items(..) => out.fill(f64::NAN),
        Data::Text(texts) => {
            let any =
                |row| if array.is_null(row) { f64::NAN } else { one((texts.kind)(texts.get(row))) };
            match (converter, (texts.kind)(&[])) {
                (
                    Converter::Named { index, .. },
                    Value::Text(_) | Value::Field(_) | Value::Padded(_),
                ) if rules.marked_code.is_nan() => match index.one_probe() {
                    Some(table) => {
                        let code = |from: &[u8], length| table.code_of_prefix(from, length);
                        fill_levels(out, texts, first, code, &any);
                    }
                    None => {
                        let code = |from: &[u8], length| index.short_code(from.get(..length)?);
                        fill_levels(out, texts, first, code, &any);
                    }
                },
                _ => out.iter_mut().zip(rows.clone()).for_each(|(out, row)| *out = any(row)),
            }
        }
        Data::Indexed(positions, values) => match values.len() {
            Some(count) if count <= 2 * out.len() => {
                entries.resize(count, 0.0);
                convert(converter, rules, values, 0, entries, &mut Vec::new());
                let entry = |it: u32| entries.get(it as usize).copied().unwrap_or(f64::NAN);
                fill(out, &positions[rows.clone()], entry);
            }
            _ => {
                out.iter_mut().zip(rows.clone()).for_each(|(out, row)| *out = one(array.value(row)))
            }
        },
    }
    if !array.nulls.is_empty() {
        for (out, &is_null) in out.iter_mut().zip(&array.nulls[rows]) {
            *out = if is_null != 0 { f64::NAN } else { *out };
        }
    }
}

#[inline]
fn fill<T: Copy>(out: &mut [f64], values: &[T], convert: impl Fn(T) -> f64) {
    out.iter_mut().zip(values).for_each(|(out, &value)| *out = convert(value));
}

/// Fills in the codes of short, exact names, and asks `other` about the other rows. It stands apart
/// so that its loop has the registers to itself.
#[inline(never)]
fn fill_levels(
    out: &mut [f64],
    texts: &Texts<'_>,
    first: usize,
    code_of_prefix: impl Fn(&[u8], usize) -> Option<f64>,
    other: &dyn Fn(usize) -> f64,
) {
    let rows = first..first + out.len();
    let places = texts.starts[rows.clone()].iter().zip(&texts.ends[rows.clone()]);
    for ((out, (&start, &end)), row) in out.iter_mut().zip(places).zip(rows) {
        // A NULL row's place may be anywhere.
        let from = texts.bytes.get(start as usize..).unwrap_or_default();
        *out = match code_of_prefix(from, end.wrapping_sub(start) as usize) {
            Some(code) => code,
            None => other(row),
        };
    }
}

/// As [`fill`], but converts each small number only once.
fn fill_remembering(out: &mut [f64], numbers: &[i64], convert: impl Fn(i64) -> f64) {
    let mut known = [f64::NAN; 256];
    for (out, &number) in out.iter_mut().zip(numbers) {
        *out = match usize::try_from(number).ok().and_then(|at| known.get_mut(at)) {
            Some(known) if known.is_nan() => {
                *known = convert(number);
                *known
            }
            Some(known) => *known,
            None => convert(number),
        };
    }
}
