//! What changes when one model replaces another: in their files, and on rows.
//!
//! A [`Comparer`] counts rows into a [`Comparison`], whose size follows the models alone. It carries
//! what its [`Report`] needs to know of them, so that merging and reporting need neither.

mod comparer;
mod files;
mod limit;
mod report;
mod side;
mod state;

pub use comparer::Comparer;
pub use limit::Limit;
pub use report::{FeatureChange, Flip, Report};
pub use state::{Comparison, Mover, Reason};
