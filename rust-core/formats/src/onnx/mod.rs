//! ONNX: tree ensembles and linear models, with the nodes that converters put around them.
//!
//! One row is followed through the [`graph`]. Each value is a [`tensor`] whose [`cells`] are
//! constants or the model's slots, so that an operator either moves cells or adds slots.

mod arithmetic;
mod cells;
mod ending;
mod ensemble;
mod flow;
mod forest;
mod graph;
mod inputs;
mod linear;
mod operator;
mod output;
mod preparation;
mod shapes;
mod tensor;
mod tree;
mod wire;

use self::graph::Graph;
use self::operator::Operator;
use self::wire::Message;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Format, Model, Origin};

const PRODUCER: u64 = 2;
const GRAPH: u64 = 7;
const OPERATOR_SET: u64 = 8;
const SET_DOMAIN: u64 = 1;
const SET_VERSION: u64 = 2;
const NEWEST_ML_SET: i64 = 5;

/// A model starts with its small `ir_version`, and then one of its other fields.
pub(super) fn is_onnx(file: &[u8]) -> bool {
    matches!(file, [0x08, 1..0x80, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a | 0x42, ..])
}

pub(super) fn read(file: &[u8]) -> Result<Model> {
    check_operator_sets(Message(file))?;
    let is_from_skl2onnx = Message(file).text(PRODUCER)? == "skl2onnx";
    let (graph, outputs) = Graph::run(Message(file).message(GRAPH)?, is_from_skl2onnx)?;
    graph.finish(outputs)
}

/// The origin of a model that is named after this operator.
fn origin(operator: Operator<'_>) -> Origin {
    let lacks_weights = "an ONNX file stores none; use the trainer's own model file";
    let format = Format { name: "onnx", lacks_weights };
    Origin { format, algorithm: operator.name.to_owned(), objective: None, version: None }
}

fn check_operator_sets(model: Message<'_>) -> Result<()> {
    for (position, set) in model.messages(OPERATOR_SET).enumerate() {
        limits::GRAPH_PARTS.check(position)?;
        let set = set?;
        let version = set.integer(SET_VERSION)?.unwrap_or(0);
        if set.text(SET_DOMAIN)? == "ai.onnx.ml" && version > NEWEST_ML_SET {
            return Err(Error::unsupported(
                format_args!("version {version} of the operator set ai.onnx.ml"),
                "convert the model with target_opset={\"ai.onnx.ml\": 3}, or upgrade scoredata",
            ));
        }
    }
    Ok(())
}
