//! The library behind `scoredata.bridge`. One copy serves every class loader of a JVM, so it
//! exports one function, which gives a loader's class the other methods.

// Exporting and registering methods counts as unsafe, as do the views in `buffers`.
#![allow(unsafe_code)]

mod answer;
mod argument;
mod audit;
mod boundary;
mod buffers;
mod cache;
mod call;
mod columns;
mod function;
mod handles;
mod java;
mod methods;
mod open_calls;
mod reply;
mod row;

use jni::objects::{JClass, JObject};
use jni::sys::jint;
use jni::{EnvUnowned, jni_mangle};

/// Gives a `NativeMethods` class its methods, unless it is of another protocol.
#[jni_mangle("scoredata.bridge.SharedLibrary")]
pub fn link(env: EnvUnowned, _: JObject, class: JClass, protocol: jint) -> bool {
    boundary::guard(env, |env| {
        if protocol != methods::PROTOCOL {
            return Ok(false);
        }
        // SAFETY: `native_method!` has checked the signatures, and in this protocol every method
        // is static. The code stays mapped, as the JVM's MBean server holds its class loader.
        unsafe { env.register_native_methods(&class, methods::ALL) }?;
        Ok(true)
    })
}
