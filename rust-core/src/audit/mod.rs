//! How well rows fit a model, judged from the model file and, if there is one, a [`Baseline`].
//! A *fault* is broken data; a *notice* is a shift in sound data.
//!
//! An [`Auditor`] counts rows into an [`Audit`]. An audit's size depends on the model alone, and it
//! carries what its [`Report`] needs to know of the model, so that merging and reporting need none.
//! It holds whole counts and extremes only, so the report does not depend on how the rows were
//! ordered or divided.

mod auditor;
mod baseline;
mod faults;
mod fit;
mod gaps;
mod notices;
mod probes;
mod profile;
mod ratios;
mod report;
mod state;
mod swaps;
mod units;
mod views;
mod words;

pub use crate::summary::ScoreSummary;
pub use auditor::Auditor;
pub use baseline::Baseline;
pub use report::{FeatureReport, Report};
pub use state::Audit;
