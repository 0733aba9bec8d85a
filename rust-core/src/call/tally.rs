//! Counts of rows and of the flawed values that the options let through.

use std::fmt::{self, Display};
use std::ops::AddAssign;

use crate::error::counted;
use crate::input::{RowFlags, Tolerated};

/// What a run met.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// All rows.
    pub rows: u64,
    /// Rows with an unseen level.
    pub unseen_rows: u64,
    /// Rows with an invalid number.
    pub invalid_rows: u64,
    /// Rows whose result is NULL.
    pub null_results: u64,
    values: Tolerated,
}

impl Tally {
    pub(super) fn of(rows: &[RowFlags], values: Tolerated) -> Self {
        let mut tally = Self { values, ..Self::default() };
        for flags in rows {
            tally.rows += 1;
            tally.unseen_rows += u64::from(flags.unseen);
            tally.invalid_rows += u64::from(flags.invalid);
            tally.null_results += u64::from(flags.is_null);
        }
        tally
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.rows += other.rows;
        self.unseen_rows += other.unseen_rows;
        self.invalid_rows += other.invalid_rows;
        self.null_results += other.null_results;
        self.values += other.values;
    }
}

impl Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "scored {}", counted(self.rows, "row"))?;
        let details = [
            (self.values.null, "missing value"),
            (self.values.unseen, "unseen level"),
            (self.values.invalid, "invalid number"),
            (self.null_results, "NULL result"),
        ];
        let mut met = details.into_iter().filter(|&(count, _)| count > 0);
        met.try_for_each(|(count, noun)| write!(out, "; {}", counted(count, noun)))
    }
}
