//! The inputs of a graph: one wide tensor, or one for each column of a data frame, under its name.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Builder, Feature, FeatureKind, Origin, Precision, Schema};

use super::cells::result;
use super::tensor::INT32;
use super::tensor::{Cell, Kind, Tensor};
use super::wire::Message;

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

/// A graph with the features, and a tensor for each input. `unstated` finds the width of a lone input that
/// states none.
pub(super) fn read<'a>(
    inputs: &[Message<'a>],
    unstated: impl Fn() -> Result<usize>,
) -> Result<(Builder, Vec<Tensor<'a>>)> {
    let mut graph = Builder::new(Origin::default(), Schema::new(Vec::new(), Precision::Single))?;
    let mut tensors = Vec::new();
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
        let schema = graph.schema_mut();
        let positions =
            schema.features.len()..limits::FEATURES.check(schema.features.len() + width)?;
        let has_name = width == 1 && inputs.len() > 1;
        schema.has_names &= has_name;
        // Text gets its levels from the encoders that read it.
        let held = if kind == Kind::Text { FeatureKind::Unused } else { FeatureKind::Numeric };
        let name_of = |at| if has_name { name.to_owned() } else { format!("f{at}") };

        if kind == Kind::Double {
            schema.precision = Precision::Double;
        }
        let add = |at| graph.add_feature(Feature::new(name_of(at), held.clone()));
        let vals = positions.map(add).collect::<Result<Vec<_>>>()?;
        let cell = |val| if kind == Kind::Text { Cell::Text(val, None) } else { result(kind, val) };
        let mut tensor = Tensor::row(kind, vals.into_iter().map(cell).collect());
        tensor.shape.truncate(if is_column { 1 } else { 2 });
        tensors.push(tensor);
    }
    Ok((graph, tensors))
}
