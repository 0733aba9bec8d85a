//! The native methods of `scoredata.NativeMethods`, whose Javadoc says what each does.

mod planning;
mod running;

use jni::objects::JString;
use jni::sys::jint;
use jni::{Env, NativeMethod};
use scoredata_core::Function;

use crate::boundary::Result;
use crate::java::text;

/// Equal to `NativeMethods.PROTOCOL`.
pub const PROTOCOL: jint = 5;

/// The compiler holds each function to its signature in these, and the JVM holds the class to it.
pub const ALL: [&[NativeMethod]; 2] = [planning::ALL, running::ALL];

/// Any other name than a function's is a bug.
fn function(env: &Env, name: &JString) -> Result<&'static Function> {
    Ok(Function::named(&text(env, name)?).expect("the function exists"))
}
