//! A model: its inputs, one graph, and its outputs.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::error::{list, quote};
use crate::forest::{Forest, OffsetRule, Rounds};
use crate::graph::{Graph, Op, Val};
use crate::kernels::{REPLACE, TO_F32};
use crate::output::Output;
use crate::schema::Schema;

/// The kind of file that a model was read from. Each reader declares its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    /// The name by which users see the format.
    pub name: &'static str,
    /// What to tell a user who needs node weights that the file lacks.
    pub lacks_weights: &'static str,
}

impl Format {
    /// A format that usually stores node weights.
    pub const fn named(name: &'static str) -> Self {
        Self { name, lacks_weights: "this file stores none; save the model again with its trainer" }
    }
}

/// Where a model came from. It describes the model, and has no effect on a score.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The kind of file.
    pub format: Format,
    /// The trainer's word for the algorithm, such as `gbm` or `dart`.
    pub algorithm: String,
    /// The trainer's word for the objective or distribution, if the file has one.
    pub objective: Option<String>,
    /// The trainer's release, if the file has it.
    pub version: Option<String>,
}

/// A validated model, which a [`Builder`](crate::Builder) makes.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) origin: Origin,
    pub(crate) fingerprint: String,
    pub(crate) schema: Schema,
    pub(crate) graph: Graph,
    /// Never empty.
    pub(crate) outputs: Vec<Output>,
    pub(crate) offset_rule: Option<OffsetRule>,
}

impl Model {
    /// Where the model came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The SHA-256 of the model's file, in hex.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The inputs that the model takes.
    #[inline]
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What it computes from them.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Everything that the model predicts.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The first output, which is mostly the only one.
    #[inline]
    pub fn output(&self) -> &Output {
        &self.outputs[0]
    }

    /// The names of the outputs, for a message.
    pub fn output_names(&self) -> String {
        list(self.outputs.iter().take(20).map(|output| quote(&output.name)))
    }

    /// The rounds of the forest. Of several, none of which an option can shorten, the longest counts.
    pub fn rounds(&self) -> Rounds {
        let all = self.graph.forests().into_iter().map(|forest| forest.rounds);
        all.max_by_key(|rounds| rounds.count).unwrap_or_default()
    }

    /// The number of trees in all forests.
    pub fn tree_count(&self) -> usize {
        self.graph.forests().iter().map(|forest| forest.trees().len()).sum()
    }

    /// Whether the features reach the outputs only through trees.
    pub fn is_only_trees(&self) -> bool {
        let all: Vec<Val> = self.outputs.iter().flat_map(|it| &it.values).copied().collect();
        !self.graph.bypasses_forests(&all, self.schema.features.len())
    }

    /// Each forest outside a branch, with the feature that each of its slots holds, if it holds one
    /// as it is. Rounding to float32 and a marker for missing do not count as a change.
    pub fn forests_with_features(&self) -> Vec<(&Arc<Forest>, Vec<Option<usize>>)> {
        let feature = |&(mut value): &Val| loop {
            let node = self.graph.node_of(value);
            match node.op {
                Op::Input(input) => {
                    return Some(input).filter(|&it| it < self.schema.features.len());
                }
                Op::Call(kernel, _) if kernel == &TO_F32 => {}
                Op::Call(kernel, _) if kernel == &REPLACE => {
                    self.graph.constant(node.operands[2]).filter(|to| to.is_nan())?;
                }
                _ => return None,
            }
            value = node.operands[0];
        };
        let forests = self.graph.nodes().iter().filter_map(|node| match &node.op {
            Op::Forest(forest) => Some((forest, node.operands.iter().map(feature).collect())),
            _ => None,
        });
        forests.collect()
    }

    /// The same model, known by the content of its file.
    pub fn with_fingerprint_of(self, file: &[u8]) -> Self {
        Self { fingerprint: fingerprint(file), ..self }
    }
}

/// The SHA-256 of a file, in hex.
pub fn fingerprint(file: &[u8]) -> String {
    Sha256::digest(file).iter().map(|byte| format!("{byte:02x}")).collect()
}
