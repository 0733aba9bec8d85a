//! Calls into the libraries of formats and codecs, which panic on some damaged files.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use scoredata_shell::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Reads from the file `name`. A panic becomes an error, and prints nothing of its own.
pub fn guarded<T, Cause: Display>(
    name: &str,
    call: impl FnOnce() -> Result<T, Cause>,
) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                usual(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    match outcome {
        Ok(outcome) => outcome.map_err(|cause| Error::reading(name, cause)),
        Err(_) => Err(Error::reading(name, "the file is damaged")),
    }
}
