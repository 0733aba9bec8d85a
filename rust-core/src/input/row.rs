//! An encoded row.

use super::Flaw;
use crate::engine::Inputs;
use crate::error::Error;
use crate::model::TextList;

/// Why a row cannot be scored.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The position of its row.
    pub row: usize,
    /// The position of its array, unless the row as a whole is at fault.
    pub array: Option<usize>,
    /// What is wrong.
    pub error: Error,
}

/// How many values an option let through, or turned to NULL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tolerated {
    /// NULL values.
    pub null: u64,
    /// Categories that the model does not know.
    pub unseen: u64,
    /// Text that is no number.
    pub invalid: u64,
}

impl std::ops::AddAssign for Tolerated {
    fn add_assign(&mut self, other: Self) {
        self.null += other.null;
        self.unseen += other.unseen;
        self.invalid += other.invalid;
    }
}

impl Tolerated {
    pub(super) fn count(&mut self, flaw: Flaw) {
        match flaw {
            Flaw::Null => self.null += 1,
            Flaw::Unseen | Flaw::Ambiguous => self.unseen += 1,
            Flaw::Invalid => self.invalid += 1,
        }
    }
}

/// What the options made of one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowFlags {
    /// An unseen level was let through.
    pub unseen: bool,
    /// Text that is no number was let through.
    pub invalid: bool,
    /// The result is NULL.
    pub is_null: bool,
    /// The row cannot be scored. No other flag is then set.
    pub is_failed: bool,
}

/// Whether a row has a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has one.
    Fine,
    /// The options make it NULL.
    Null,
    /// It cannot be scored.
    Failed,
}

impl RowFlags {
    /// Those of a row that cannot be scored.
    pub const FAILED: Self =
        Self { unseen: false, invalid: false, is_null: false, is_failed: true };

    /// Whether the row has a result.
    #[inline]
    pub fn status(self) -> Status {
        match self {
            Self { is_failed: true, .. } => Status::Failed,
            Self { is_null: true, .. } => Status::Null,
            _ => Status::Fine,
        }
    }
}

/// A reusable row of encoded values, which an [`Encoder`](super::Encoder) fills.
#[derive(Debug)]
pub struct Row {
    pub(super) values: Vec<f64>,
    pub(super) flags: RowFlags,
    /// What the values of the inputs of text stand for.
    pub(super) texts: TextList,
}

impl Clone for Row {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), flags: self.flags, texts: self.texts.clone() }
    }

    /// Keeps the memory of the values.
    fn clone_from(&mut self, other: &Self) {
        self.values.clone_from(&other.values);
        (self.flags, self.texts) = (other.flags, other.texts.clone());
    }
}

impl Row {
    /// One number per input: NaN if it is missing, and a category's position among the levels.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether the options make this row's result NULL.
    #[inline]
    pub fn is_null(&self) -> bool {
        self.flags.is_null
    }

    /// What the options made of the row.
    #[inline]
    pub fn flags(&self) -> RowFlags {
        self.flags
    }

    /// The row as a program takes it.
    #[inline]
    pub fn inputs(&self) -> Inputs<'_> {
        Inputs { rows: 1, lanes: &self.values, texts: &self.texts }
    }

    pub(crate) fn flags_mut(&mut self) -> &mut RowFlags {
        &mut self.flags
    }

    #[inline]
    pub(crate) fn flags_ref(&self) -> &RowFlags {
        &self.flags
    }
}
