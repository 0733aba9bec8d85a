//! The table of kernels: everything that a graph computes, apart from forests and linear functions.
//!
//! A new operation is one entry of a `kernels!` block, in the file of its family. `each!` makes both
//! the function of one row and the loop over columns from one closure. No kernel rounds, casts or
//! reorders unless it says so: float32 arithmetic is an operation followed by [`TO_F32`].

#[macro_use]
mod kernel;
#[macro_use]
mod loops;

mod arithmetic;
mod counters;
mod curves;
mod features;
mod logic;
mod maths;
pub mod pmml;
pub mod python;
mod rows;
mod singles;
mod surrogates;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod tie_break;
mod time;
mod unary;
mod waves;

pub use self::features::*;
pub use self::kernel::{Body, Data, Datum, Kernel, Operand, Params, Shape, Site};
pub use self::singles::*;
pub use self::surrogates::*;
pub use self::unary::Unary;
pub use self::waves::*;
pub use self::{arithmetic::*, counters::*, curves::*, logic::*, maths::*, rows::*};
pub use self::{tables::*, text::*, tie_break::*, time::*};

/// Every kernel.
pub fn all() -> impl Iterator<Item = &'static Kernel> {
    let families = [
        ARITHMETIC,
        COUNTING,
        CURVES,
        FEATURES,
        LOGIC,
        MATHS,
        ROWS,
        SINGLES,
        STAND_INS,
        TABLES,
        TEXTS,
        TIES,
        TIMES,
        WAVES,
        pmml::PMML,
        python::DATES,
        python::NUMBERS,
        python::PATTERNS,
        python::STRINGS,
    ];
    families.into_iter().flatten().copied()
}
