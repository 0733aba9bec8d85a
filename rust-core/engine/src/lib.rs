//! Runs a model's graph. A [`Program`] computes the graph's values one column at a time, and passes
//! each forest to an [`Engine`].
//!
//! An engine finds the leaf that a row reaches in each tree, and adds up the leaves. All engines
//! give identical results, because they add in the training library's order wherever the order can
//! matter. docs/architecture.md describes them.
//!
//! These words recur:
//!
//! - A *slot* is one input of a forest.
//! - A *line* is a 64-byte cache line, used as a vector of sixteen 32-bit words.
//! - A *bin* is a value's rank among its slot's thresholds, or its category's position.
//! - An *exit* is a node at which a fast engine leaves a tree. It is a leaf, or a split from which
//!   a walk continues.
//! - A *pick* is the index of the node that a row has reached in a tree.

mod bins;
mod choice;
mod compile;
mod crown;
mod engine;
mod engines;
mod exact;
mod group;
mod kernel;
mod leaves;
mod program;
mod reference;
pub mod shap;
mod simd;
mod sliced;
mod split_bits;
mod symmetric;
mod table;
#[cfg(test)]
mod tests;
mod walk;

pub use choice::EngineChoice;
pub use engine::{Engine, EngineReport};
pub use engines::Engines;
pub use program::{Inputs, Place, Program, Request, Scratch, Visit};
pub use simd::Instructions;
