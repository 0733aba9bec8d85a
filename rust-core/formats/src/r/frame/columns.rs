//! The types of R's columns. NA is NULL in all of them.

use std::rc::Rc;

use scoredata_model::Val;

/// An input stays unused until something reads it, so a dropped column may hold anything.
#[derive(Clone)]
pub enum Column {
    /// An input of unknown type.
    Raw(Val),
    /// An input that was a factor or text in training.
    Stored {
        input: Val,
        levels: Rc<[String]>,
        is_ordered: bool,
        /// Whether an unseen level reaches the steps, which may have a rule for it.
        is_open: bool,
    },
    Number(Val),
    /// 0 or 1.
    Logical(Val),
    Factor(Factor),
    /// What `factor()` makes of a column. Its levels depend on the rows, so only their names count.
    Labels {
        of: Rc<Column>,
        /// Whether the call lists levels, so that it makes NA of any other.
        is_listed: bool,
    },
}

#[derive(Clone)]
pub struct Factor {
    /// The position of the level, from 0.
    pub code: Val,
    pub levels: Rc<[String]>,
    pub is_ordered: bool,
    /// The input whose unseen levels have the code after the last level's, if any have.
    pub source: Option<Val>,
}

impl Column {
    pub fn is_ordered(&self) -> bool {
        match self {
            Self::Stored { is_ordered, .. } | Self::Factor(Factor { is_ordered, .. }) => {
                *is_ordered
            }
            _ => false,
        }
    }

    /// The levels, if they are known.
    pub fn levels(&self) -> Option<Rc<[String]>> {
        match self {
            Self::Stored { levels, .. } | Self::Factor(Factor { levels, .. }) => {
                Some(levels.clone())
            }
            _ => None,
        }
    }
}

/// The number that a level stands for, if it stands for one.
pub(super) fn level_number(level: &str) -> Option<f64> {
    match level {
        "FALSE" => Some(0.0),
        "TRUE" => Some(1.0),
        _ => level.parse().ok().filter(|it: &f64| !it.is_nan()),
    }
}
