//! Represents a trained model of any format as one typed graph.
//!
//! A [`Model`] has a [`Schema`] of inputs, a [`Graph`] of nodes, and [`Output`]s that name some of
//! the graph's values. A format's reader describes the model to a [`Builder`], using [`kernels`]
//! for everything except forests and linear functions. [`Graph::evaluate`] runs that graph in the
//! simplest way, which defines the correct result. [`Model::optimized`] rewrites it to run faster.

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
pub use output::{Output, Scale, Task, Threshold, Unit};
pub use passes::{PASSES, Pass};
pub use prepared::{Prepared, Source, join_prepared};
pub use schema::{
    CastFill, Feature, FeatureKind, GAP, Inferred, Minds, NumberType, Schema, binary_digits,
    decimal_digits, looks_single, unnudged,
};
pub use texts::{TextList, TextTable};
