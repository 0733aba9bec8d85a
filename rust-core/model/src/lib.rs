//! A trained model as one typed graph, whatever its format.
//!
//! A [`Model`] has a [`Schema`] of inputs, a [`Graph`] of nodes, and [`Output`]s that name some of its
//! values. A reader describes it to a [`Builder`], with [`kernels`] for all but forests and linear
//! functions. What it describes defines the answer, which [`Graph::evaluate`] computes plainly.
//! [`Model::optimized`] then makes it quick to run.

mod amend;
mod build;
pub mod combine;
pub mod error;
mod forest;
mod graph;
pub mod kernels;
mod lane;
pub mod limits;
mod model;
mod output;
mod passes;
mod prepared;
mod schema;
pub mod text;
mod texts;

pub use build::{Builder, ForestBuilder, IntoVal, Leaf, LeafValue, TreeNode, TreePlan};
pub use forest::{
    Child, Cuts, Forest, LevelSet, LinearLeaf, OffsetRule, Rounds, Rule, SlotKind, Split, Stopping,
    Sum, Test, Training, Tree, Zeros,
};
pub use graph::{
    Check, Concern, Curve, Failure, Gap, Graph, Linear, Node, Op, Size, Subgraph, Val,
};
pub use lane::{EXACT_INTEGERS, NAN, NULL, Precision, Type, last_where};
pub use model::{Format, Model, Origin, fingerprint};
pub use output::{Output, Task, Unit};
pub use passes::{PASSES, Pass};
pub use prepared::{Prepared, join_prepared};
pub use schema::{
    CastFill, Feature, FeatureKind, GAP, Inferred, Minds, NumberType, Schema, binary_digits,
    decimal_digits, looks_single, unnudged,
};
pub use texts::{TextList, TextTable};
