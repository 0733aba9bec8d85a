//! The library behind the Java package `scoredata`. One copy serves every class loader of a JVM, so it
//! exports one function, which gives a loader's class the other methods.

mod batch;
mod boundary;
mod buffers;
mod call;
mod cells;
mod files;
mod handles;
mod java;
mod methods;
mod open_calls;
mod results;
mod types;

use jni::objects::{JClass, JObject};
use jni::refs::Global;
use jni::sys::jint;
use jni::{EnvUnowned, jni_mangle};
use once_cell::sync::OnceCell;

/// Gives a `NativeMethods` class its methods, unless it is of another protocol.
#[allow(unsafe_code)]
#[jni_mangle("scoredata.SharedLibrary")]
pub fn link(env: EnvUnowned, this: JObject, class: JClass, protocol: jint) -> bool {
    boundary::guard(env, |env| {
        if class.is_null() || protocol != methods::PROTOCOL {
            return Ok(false);
        }
        // The JVM unmaps a library with its class loader, which this keeps for good.
        static OWNER: OnceCell<Global<JObject<'static>>> = OnceCell::new();
        OWNER.get_or_try_init(|| env.new_global_ref(&this))?;
        for some in methods::ALL {
            // SAFETY: `native_method!` has checked the signatures, and in this protocol every
            // method is static. The code stays mapped, by `OWNER`.
            unsafe { env.register_native_methods(&class, some) }?;
        }
        Ok(true)
    })
}
