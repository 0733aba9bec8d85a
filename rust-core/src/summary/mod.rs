//! What the aggregates share: summaries of many numbers that merge, and their form in transit.

mod histogram;
mod moments;
mod sealed;

pub use histogram::Histogram;
pub use moments::{Extremes, Mean, Moments, ScoreSummary};
pub use sealed::{seal, unseal};

/// Adds each second count to its first.
pub fn add_counts<'a>(counts: impl IntoIterator<Item = (&'a mut u64, &'a u64)>) {
    counts.into_iter().for_each(|(count, more)| *count = count.saturating_add(*more));
}
