//! The operations of Python, NumPy and pandas that a traced step may use, beyond the common ones.

mod dates;
mod numbers;
mod patterns;
#[cfg(test)]
mod tests;
mod texts;

pub use self::{dates::*, numbers::*, patterns::*, texts::*};
