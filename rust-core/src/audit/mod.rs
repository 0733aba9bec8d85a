//! How well rows fit a model, judged from the model file and, if there is one, a [`Baseline`].
//! A *fault* is broken data; a *notice* is a shift in sound data.
//!
//! An [`Auditor`] counts rows into an [`Audit`]. An audit's size depends on the model alone, and it
//! carries what its [`Report`] needs of the model, the baseline and the rules, so that merging and
//! reporting need no file. It holds whole counts, exact sums and extremes only, so the report does
//! not depend on how the rows were ordered or divided.

mod auditor;
mod baseline;
mod calendar;
mod chance;
mod contents;
mod counting;
mod distribution;
mod exchanges;
mod factors;
mod faults;
mod fit;
mod frozen;
mod gaps;
mod gate;
mod limits;
mod markers;
mod notices;
mod numbers;
mod observed;
mod probes;
mod profile;
mod ratios;
mod report;
mod rules;
mod signs;
mod state;
mod swaps;
mod units;
mod views;
mod words;

pub use crate::summary::ScoreSummary;
pub use auditor::Auditor;
pub use baseline::Baseline;
pub(crate) use baseline::preparation;
pub use report::{FeatureReport, Report};
pub use rules::check_rules;
pub use state::Audit;
