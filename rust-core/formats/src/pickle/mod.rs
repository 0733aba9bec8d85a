//! Reads a pickle as plain data. Nothing that it names is imported or called.
//!
//! Where Python would call a function, the [`Graph`] keeps the function's name and its arguments.
//! Only the calls that build Python's and NumPy's own containers are understood here; what a model's
//! classes mean is up to the reader that is handed an [`Object`].

mod array;
mod arrow;
mod calls;
mod containers;
mod dtype;
mod graph;
mod literals;
mod machine;
mod npy;
mod numpy;
mod object;
mod pandas;
mod skops;
mod spelled;
#[cfg(test)]
mod tests;
mod values;

pub(super) use self::graph::Graph;
pub(super) use self::machine::load;
pub(super) use self::object::Object;
pub(super) use self::skops::load_skops;
pub(super) use self::values::{Scalar, interval};

pub(super) fn is_pickle(file: &[u8]) -> bool {
    // Protocols 0 and 1 have no mark: these are how they start an instance, a dict and a list.
    let starts: [&[u8]; 7] =
        [b"ccopy_reg\n", b"(ccopy_reg\n", b"(dp0\n", b"(dp1\n", b"(lp0\n", b"}q\0", b"]q\0"];
    matches!(file, [0x80, 2..=5, ..]) || starts.iter().any(|start| file.starts_with(start))
}
