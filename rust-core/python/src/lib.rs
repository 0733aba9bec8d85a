//! The module `scoredata._native`: the call layer, over Arrow's C interface. `_native.pyi` gives its
//! Python types. Whatever may take long runs without the interpreter's lock.

#![cfg(feature = "extension")]

mod files;
mod reviews;
mod scorer;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::create_exception!(
    scoredata,
    Error,
    PyValueError,
    "A model, an option, a column or a value cannot be scored. The message gives the way out."
);

fn raise(error: scoredata_core::Error) -> PyErr {
    Error::new_err(error.to_string())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Error, files::read, scorer::Argument, scorer::Scorer};

    #[pymodule_export]
    use super::reviews::{Review, find_column};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
