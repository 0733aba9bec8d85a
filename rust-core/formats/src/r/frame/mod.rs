//! Data frames whose columns are values of the graph, and what R's formulas make of them.

mod columns;
mod contrasts;
mod expression;
mod factor;
mod formula;
mod polynomial;
mod reader;
mod table;

pub(super) use self::columns::{Column, Factor};
pub(super) use self::contrasts::Coding;
pub(super) use self::expression::{evaluate, logarithm};
pub(super) use self::formula::Terms;
pub(super) use self::reader::Reader;
pub(super) use self::table::Frame;
