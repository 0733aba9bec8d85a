//! Runs a model's graph. A [`Program`] computes its values a column at a time, and hands each forest
//! to an [`Engine`].
//!
//! Engines find each tree's leaf and add the leaves up. All give the same bits, since all add in the
//! trainer's order wherever the order can matter. docs/architecture.md describes them.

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
