//! Features that come in one column: an ARRAY, a MAP, or one of Spark ML's vectors.

mod keys;

use std::sync::Arc;

use self::keys::Keys;
use super::Columns;
use super::bind::value_type;
use crate::error::{Error, Result};
use crate::input::{Value, ValueType};
use crate::options::Bind;
use crate::scorer::Scorer;

/// The fields of the struct in which Spark passes a vector.
const VECTOR: [(&str, &str); 4] =
    [("type", "tinyint"), ("size", "int"), ("indices", "array<int>"), ("values", "array<double>")];

enum Shape {
    Array,
    Map(Keys),
    Vector,
}

/// Turns the items of such a column into one value for each input of a model.
pub struct Unpacker {
    shape: Shape,
    item: ValueType,
    scorer: Arc<Scorer>,
}

impl Unpacker {
    /// The unpacker for these columns, unless they are plain ones.
    pub(super) fn new(columns: &Columns, scorer: &Arc<Scorer>) -> Result<Option<Self>> {
        let inside = |kind: &'_ str, start: &str| {
            Some(kind.strip_prefix(start)?.strip_suffix('>')?.to_owned())
        };
        let (shape, item) = match (&columns.names, &columns.types[..]) {
            (None, [(_, kind)]) => match (inside(kind, "array<"), inside(kind, "map<string,")) {
                (Some(item), _) => (Shape::Array, item),
                (_, Some(item)) => (Shape::Map(Keys::new(scorer.model().schema())?), item),
                _ => return Ok(None),
            },
            (Some(names), types)
                if names.iter().zip(types).map(|(a, b)| (&**a, &*b.1)).eq(VECTOR) =>
            {
                (Shape::Vector, "double".into())
            }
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
        let encoder = scorer.encoder();
        (0..encoder.input_count())
            .try_for_each(|it| encoder.check_type(it, value_type(&item), &item))?;
        Ok(Some(Self { shape, item: value_type(&item), scorer: Arc::clone(scorer) }))
    }

    /// The type of each input's values.
    pub(super) fn types(&self) -> Vec<ValueType> {
        vec![self.item; self.scorer.encoder().input_count()]
    }

    /// The features of a NULL column are all NULL.
    pub fn unpack<'v>(&self, items: Option<Vec<Value<'v>>>) -> Result<Vec<Value<'v>>> {
        let count = self.scorer.encoder().input_count();
        let Some(mut items) = items else { return Ok(vec![Value::Null; count]) };
        let check = |what, length: usize| match length == count {
            true => Ok(()),
            false => Err(Error::Value(format!(
                "the model takes {count} values, but the {what} has {length}"
            ))),
        };
        match (&self.shape, &items[..]) {
            (Shape::Array, _) => check("ARRAY", items.len()).map(|()| items),
            (Shape::Map(keys), _) => keys.values(&items),
            (Shape::Vector, [Value::Int(0), Value::Int(size), entries @ ..]) => {
                check("vector", *size as usize).and_then(|()| sparse(entries, count))
            }
            (Shape::Vector, _) => {
                items.drain(..items.len().min(2));
                check("vector", items.len()).map(|()| items)
            }
        }
    }
}

/// What a sparse vector leaves out is 0, since Spark chooses the shorter form row by row. A model
/// to which zeros were missing says so by its marker.
fn sparse<'v>(entries: &[Value<'v>], count: usize) -> Result<Vec<Value<'v>>> {
    let mut values = vec![Value::Double(0.0); count];
    let (indices, present) = entries.split_at(entries.len() / 2);
    for (index, &value) in indices.iter().zip(present) {
        let place =
            if let Value::Int(index) = index { values.get_mut(*index as usize) } else { None };
        *place.ok_or_else(|| Error::Value("the vector has an index past its size".into()))? = value;
    }
    Ok(values)
}
