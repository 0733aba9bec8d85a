//! Why a command ends early, and the exit status that says so.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

/// The result of a command, or of a step in one.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command ended early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad data, a bad model, or a file that cannot be read or written: status 1.
    #[error("{0}")]
    Failed(String),
    /// Arguments that ask for something impossible: status 2, as for those that do not parse.
    #[error("{0}")]
    Usage(String),
    /// Whoever read stdout has stopped, as `head` does: a quiet end with status 0.
    #[error("the output was closed")]
    ClosedPipe,
}

impl Error {
    /// A failure that says itself where it arose.
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    /// A failure in `place`, such as a file or a line of one.
    pub fn at(place: impl Display, cause: impl Display) -> Self {
        Self::Failed(format!("{place}: {cause}"))
    }

    /// A failed read of `place`.
    pub fn reading(place: impl Display, cause: impl Display) -> Self {
        Self::Failed(format!("cannot read {place}: {cause}"))
    }

    /// A failed write of the command's output to `place`.
    pub fn writing(place: impl Display, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(format!("cannot write to {place}: {cause}")),
        }
    }

    /// The status that the process ends with.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Failed(_) => 1,
            Self::Usage(_) => 2,
        })
    }
}
