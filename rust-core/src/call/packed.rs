//! Features that come in one column: an ARRAY, a MAP, or one of Spark ML's vectors.

mod keys;

use std::ops::Range;
use std::sync::Arc;

pub use self::keys::Keys;
use super::Columns;
use crate::error::{Error, Result};
use crate::input::{Batch, ColumnType, Data, Value};
use crate::options::Bind;
use crate::scorer::Scorer;

enum Shape {
    Array,
    Map(Keys),
    Vector,
}

/// Turns the items of such a column into one value for each input of a model.
pub struct Unpacker {
    shape: Shape,
    item: ColumnType,
    inputs: usize,
}

/// Whether these are the fields of the struct in which Spark passes a vector.
fn is_vector(names: &[String], types: &[ColumnType]) -> bool {
    let [indices, values] = [ColumnType::Int(4), ColumnType::DOUBLE].map(ColumnType::list);
    names == ["type", "size", "indices", "values"]
        && types == [ColumnType::Int(1), ColumnType::Int(4), indices, values]
}

impl Unpacker {
    /// The unpacker for these columns, unless they are plain ones.
    pub(super) fn new(columns: &Columns, scorer: &Arc<Scorer>) -> Result<Option<Self>> {
        let (shape, item) = match (&columns.names, &columns.types[..]) {
            (None, [ColumnType::List(item)]) => (Shape::Array, (**item).clone()),
            (None, [ColumnType::Map(parts)]) if parts[0] == ColumnType::Text => {
                (Shape::Map(Keys::new(scorer)?), parts[1].clone())
            }
            (Some(names), types) if is_vector(names, types) => (Shape::Vector, ColumnType::DOUBLE),
            _ => return Ok(None),
        };
        let fault = match (&shape, scorer.options().bind) {
            (Shape::Map(_), Bind::Position) => Some("a MAP binds by name, not by position"),
            (Shape::Array | Shape::Vector, Bind::Name) => Some("an ARRAY or a vector has no names"),
            _ => None,
        };
        fault.map_or(Ok(()), |fault| {
            Err(Error::Binding(format!("{fault}; drop the option bind")))
        })?;
        let inputs = scorer.input_count();
        (0..inputs).try_for_each(|input| scorer.encoder().check_type(input, &item))?;
        Ok(Some(Self { shape, item, inputs }))
    }

    /// The type of each input's values.
    pub(super) fn types(&self) -> Vec<ColumnType> {
        vec![self.item.clone(); self.inputs]
    }

    /// The values of one row. The features of a NULL are all NULL.
    pub(super) fn row<'v>(&self, batch: &Batch<'v>, row: usize) -> Result<Vec<Value<'v>>> {
        let items = |array: usize| batch.arrays[array].items(row);
        let check = |what, length: usize| match length == self.inputs {
            true => Ok(()),
            false => Err(Error::Value(format!(
                "the model takes {} values, but the {what} has {length}",
                self.inputs
            ))),
        };
        let Some(last) = items(batch.arrays.len() - 1) else {
            return Ok(vec![Value::Null; self.inputs]);
        };
        match &self.shape {
            Shape::Array => check("ARRAY", last.len()).map(|()| last),
            Shape::Map(keys) => keys.values(&last),
            Shape::Vector => match [0, 1].map(|array| batch.arrays[array].value(row)) {
                [Value::Int(0), Value::Int(size)] => check("vector", size as usize)
                    .and_then(|()| sparse(&items(2).unwrap_or_default(), &last, self.inputs)),
                _ => check("vector", last.len()).map(|()| last),
            },
        }
    }

    /// Some rows as plain columns, and the positions of those among them that do not fit.
    pub(super) fn block<'v>(
        &self,
        batch: &Batch<'v>,
        rows: Range<usize>,
    ) -> (Batch<'v>, Vec<usize>) {
        let mut columns: Vec<_> =
            (0..self.inputs).map(|_| Vec::with_capacity(rows.len())).collect();
        let mut failed = Vec::new();
        for (position, row) in rows.clone().enumerate() {
            let values = self.row(batch, row).unwrap_or_else(|_| {
                failed.push(position);
                vec![Value::Null; self.inputs]
            });
            columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
        }
        let arrays = columns.into_iter().map(|values| Data::Values(values).into()).collect();
        (Batch { rows: rows.len(), arrays }, failed)
    }
}

/// The inputs of each model in turn, as plain columns. It fails for a row that does not fit.
pub(super) fn unpack_all<'v>(unpackers: &[Unpacker], batch: &Batch<'v>) -> Result<Batch<'v>> {
    let mut arrays = Vec::new();
    for unpacker in unpackers {
        let (plain, failed) = unpacker.block(batch, 0..batch.rows);
        failed.iter().try_for_each(|&row| unpacker.row(batch, row).map(drop))?;
        arrays.extend(plain.arrays);
    }
    Ok(Batch { rows: batch.rows, arrays })
}

/// What a sparse vector leaves out is 0, since Spark chooses the shorter form row by row. A model
/// to which zeros were missing says so by its marker.
fn sparse<'v>(
    indices: &[Value<'v>],
    present: &[Value<'v>],
    count: usize,
) -> Result<Vec<Value<'v>>> {
    if indices.len() != present.len() {
        return Err(Error::Value("the vector has not as many indices as values".into()));
    }
    let mut values = vec![Value::Double(0.0); count];
    for (index, &value) in indices.iter().zip(present) {
        let place =
            if let Value::Int(index) = index { values.get_mut(*index as usize) } else { None };
        *place.ok_or_else(|| Error::Value("the vector has an index past its size".into()))? = value;
    }
    Ok(values)
}
