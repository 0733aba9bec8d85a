//! What the tool's parts share.

mod error;
pub mod hive_text;
pub mod hql;
mod terminal;

pub use error::{Error, Result};
pub use terminal::{Stdout, print, report, visible};
