//! How well scores agree with labels.
//!
//! [`Metrics`] takes any scores. An [`Evaluator`] feeds it those of one or two models, whose classes
//! it knows, and gathers them by group in an [`Evaluation`].

mod classes;
mod digest;
mod evaluation;
mod evaluator;
mod limit;
mod measures;
mod observe;
mod ranking;
mod report;
mod rows;
mod state;
mod truths;

pub use evaluation::Evaluation;
pub use evaluator::Evaluator;
pub use limit::Limit;
pub(crate) use limit::{Amount, too_few};
pub use measures::{Contrast, Group, Grouped, MEASURES, Measure, Measures, Quality};
pub use ranking::Decile;
pub use report::{Confusion, Report};
pub use state::Metrics;
pub use truths::{Role, Truths, find_column};
