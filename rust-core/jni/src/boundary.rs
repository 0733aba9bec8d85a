//! Where errors and panics become Java exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::strings::JNIString;
use jni::{Env, EnvUnowned, Outcome, jni_str};
use scoredata_core::limits;

pub type Result<T> = std::result::Result<T, Failure>;

/// Why a native method did not return.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Core(#[from] scoredata_core::Error),
    #[error("the native handle is not open")]
    StaleHandle,
    #[error("the native handle is in use by another thread")]
    BusyHandle,
    #[error("more than {0} calls are open at once in this JVM")]
    TooManyHandles(usize),
    #[error("a file is larger than the limit of {} MiB", limits::FILE_BYTES.most >> 20)]
    LargeFile,
    #[error("the results of one batch are larger than 2 GiB; pass fewer rows at a time")]
    LargeResults,
    #[error("a call to the JVM failed: {0}")]
    Java(#[from] jni::errors::Error),
    #[error("internal error, please report it: {0}")]
    Panic(String),
}

impl Failure {
    fn of_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        Self::Panic(text.unwrap_or("no message").to_owned())
    }
}

/// Runs the body of a native method. If it fails or panics, the method throws.
pub fn guard<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    match env.with_env(body).into_outcome() {
        Outcome::Ok(value) => value,
        Outcome::Err(failure) => throw(env, failure),
        Outcome::Panic(payload) => throw(env, Failure::of_panic(payload)),
    }
}

/// [`guard`] for the path of a row, which is spared the thread-local bookkeeping of an [`Env`].
#[inline]
pub fn guard_without_env<T: Default>(env: EnvUnowned, body: impl FnOnce() -> Result<T>) -> T {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => value,
        Ok(Err(failure)) => throw(env, failure),
        Err(payload) => throw(env, Failure::of_panic(payload)),
    }
}

/// Returns the value that the JVM ignores. An exception that is already pending is kept.
#[cold]
fn throw<T: Default>(mut env: EnvUnowned, failure: Failure) -> T {
    // Throwing reports the new exception as its error.
    let _ = env.with_env(|env| {
        if env.exception_check() {
            return Ok(());
        }
        // Given only a name, `throw_new` would ask the thread's context class loader, whose copy of
        // the class may be another connection's.
        let class = env.find_class(jni_str!("scoredata/ScoreDataException"))?;
        env.throw_new(&class, JNIString::from(failure.to_string()))
    });
    T::default()
}
