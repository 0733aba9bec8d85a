//! The inputs of a graph: one wide tensor, or one for each column of a data frame, under its name.

use super::cells::result;
use super::operator::INT32;
use super::tensor::{Cell, Kind, Tensor};
use super::wire::Message;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Feature, FeatureKind, Precision, Schema};

/// The fields of a declared input or output, and those within its type.
pub(super) const NAME: u64 = 1;
const TYPE: u64 = 2;
const TENSOR_TYPE: u64 = 1;
const ELEMENT_TYPE: u64 = 1;
const SHAPE: u64 = 2;
const DIMENSION: u64 = 1;
const DIMENSION_SIZE: u64 = 1;

/// Whether an input holds integers of 32 bits.
pub(super) fn is_short(input: &Message<'_>) -> bool {
    let code = input.message(TYPE).and_then(|it| it.message(TENSOR_TYPE)?.integer(ELEMENT_TYPE));
    code == Ok(Some(INT32))
}

pub(super) fn no_width() -> Error {
    Error::unsupported("an ONNX input that states no width", "convert the model with a fixed one")
}

/// The features, and a tensor for each input. `unstated` finds the width of a lone input that
/// states none.
pub(super) fn read<'a>(
    inputs: &[Message<'a>],
    unstated: impl Fn() -> Result<usize>,
) -> Result<(Schema, Vec<Tensor<'a>>)> {
    let (mut schema, mut tensors) = (Schema::new(Vec::new(), Precision::Single), Vec::new());
    for input in inputs {
        let (name, tensor) = (input.text(NAME)?, input.message(TYPE)?.message(TENSOR_TYPE)?);
        let axes: Vec<_> =
            tensor.message(SHAPE)?.messages(DIMENSION).take(3).collect::<Result<_>>()?;
        let kind = tensor.integer(ELEMENT_TYPE)?.and_then(Kind::of).filter(|_| axes.len() < 3);
        let kind = kind.ok_or_else(|| {
            let what = format_args!("the type of the ONNX input {}", quote(name));
            Error::unsupported(what, "convert the model with matrices of numbers or text as inputs")
        })?;
        let is_column = axes.len() == 1 && inputs.len() > 1;
        let stated = axes.get(1).copied().unwrap_or_default().integer(DIMENSION_SIZE)?;
        let width = match stated.and_then(|size| usize::try_from(size).ok()) {
            Some(stated @ 1..) => stated,
            _ if is_column => 1,
            _ if inputs.len() == 1 => unstated()?,
            _ => return Err(no_width()),
        };
        let slots = schema.features.len()..limits::FEATURES.check(schema.features.len() + width)?;
        let has_name = width == 1 && inputs.len() > 1;
        schema.has_names &= has_name;
        // Text gets its levels from the encoders that read it.
        let held = if kind == Kind::Text { FeatureKind::Unused } else { FeatureKind::Numeric };
        let name_of = |at| if has_name { name.to_owned() } else { format!("f{at}") };
        schema.features.extend(slots.clone().map(|at| Feature::new(name_of(at), held.clone())));
        if kind == Kind::Double {
            schema.precision = Precision::Double;
        }
        let cell =
            |slot| if kind == Kind::Text { Cell::Text(slot, None) } else { result(kind, slot) };
        let mut tensor = Tensor::row(kind, slots.map(cell).collect());
        tensor.shape.truncate(if is_column { 1 } else { 2 });
        tensors.push(tensor);
    }
    Ok((schema, tensors))
}
