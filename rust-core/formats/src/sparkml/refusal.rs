//! The refusal that the readers of metadata and of data share.

use scoredata_model::error::Error;

/// The error for a sound file that is not laid out as those of the known releases are.
pub fn unknown_layout(what: impl std::fmt::Display) -> Error {
    Error::unsupported(what, "upgrade scoredata, or save the model with Spark 2.4 to 4.3")
}
