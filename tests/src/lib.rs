//! Models with their trainers' own answers, for tests.
//!
//! [`cases`] lists `tests/fixtures` and, if the variable `SCOREDATA_CORPUS` names a folder, also
//! the cases in its subfolders `cases` and `public`. The variable `CASE` keeps only those whose
//! name contains it.

pub mod archive;
mod case;
mod exercise;
pub mod hostile;
pub mod hostile_r;
mod rows;
pub mod synthetic;
mod table;

pub use case::{Case, cases, check_each, fixture, fixtures};
pub use exercise::exercise;
pub use rows::{encode, score_of, scores_of};
pub use table::Table;

/// Whether `actual` lies within `tolerance` of `expected`, relative to `max(1, |expected|)`.
pub fn is_close(actual: f64, expected: f64, tolerance: f64) -> bool {
    if !expected.is_finite() {
        return actual == expected || (actual.is_nan() && expected.is_nan());
    }
    (actual - expected).abs() <= tolerance * expected.abs().max(1.0)
}
