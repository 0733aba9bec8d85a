//! What a command asks of a table.

use crate::{Flags, Wanted};

/// What a command asks of the tables that it reads.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The user's flags.
    pub flags: &'a Flags,
    /// The columns to bind.
    pub wanted: Wanted<'a>,
    /// The most rows that the command wants in a batch.
    pub batch_rows: usize,
    /// Whether each row must have a result, so that none may be left out on a guess.
    pub positions_matter: bool,
    /// Whether text without even a header is a table of no rows.
    pub may_be_empty: bool,
    /// Whether to draw a progress bar, if stderr is a terminal.
    pub shows_progress: bool,
}
