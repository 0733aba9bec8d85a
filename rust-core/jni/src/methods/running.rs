//! The native methods that take rows, or the state of an aggregate.

use jni::objects::{JByteArray, JByteBuffer, JClass, JObject, JString};
use jni::sys::{jint, jlong};
use jni::{EnvUnowned, NativeMethod, native_method};

use super::function;
use crate::boundary::{guard, guard_without_env};
use crate::buffers::Buffers;
use crate::call::OpenCall;
use crate::java::text;
use crate::{open_calls, results};

pub const ALL: &[NativeMethod] = &[
    native_method! {
        static raw fn attach(owner: JObject, id: jlong, rows: JByteBuffer, reply: JByteBuffer)
    },
    native_method! { static raw fn run_row(owner: JObject, id: jlong) -> jint },
    native_method! { static raw fn run_batch(owner: JObject, id: jlong, rows: jint) -> jint },
    native_method! { static raw fn refuse_row(owner: JObject, id: jlong, why: JString) -> jint },
    native_method! { static raw fn reply(owner: JObject, id: jlong) -> jint },
    native_method! { static raw fn problem(owner: JObject, id: jlong, row: jint) -> JString },
    native_method! {
        static raw fn add_rows(
            owner: JObject, id: jlong, state: jbyte[], rows: jbyte[], length: jint
        ) -> jbyte[]
    },
    native_method! {
        static raw fn add_batch(owner: JObject, id: jlong, state: jbyte[], rows: jint) -> jbyte[]
    },
    native_method! {
        static raw fn merge(function: JString, first: jbyte[], second: jbyte[]) -> jbyte[]
    },
    native_method! { static raw fn finish(function: JString, state: jbyte[]) -> jbyte[] },
];

fn attach(
    env: EnvUnowned,
    _: JClass,
    _: JObject,
    id: jlong,
    rows: JByteBuffer,
    reply: JByteBuffer,
) {
    guard(env, |env| {
        let buffers = Buffers::new(env, &rows, &reply)?;
        open_calls::with(id, |call| {
            call.buffers = Some(buffers);
            Ok(())
        })
    })
}

fn run_row(env: EnvUnowned, _: JClass, _: JObject, id: jlong) -> jint {
    guard_without_env(env, || open_calls::with(id, OpenCall::run_row))
}

fn run_batch(env: EnvUnowned, _: JClass, _: JObject, id: jlong, rows: jint) -> jint {
    guard_without_env(env, || open_calls::with(id, |call| call.run_batch(count(rows))))
}

fn refuse_row(env: EnvUnowned, _: JClass, _: JObject, id: jlong, why: JString) -> jint {
    guard(env, |env| open_calls::with(id, |call| call.refuse_row(text(env, &why)?)))
}

fn reply(env: EnvUnowned, _: JClass, _: JObject, id: jlong) -> jint {
    guard_without_env(env, || open_calls::with(id, OpenCall::reply))
}

fn problem<'a>(env: EnvUnowned<'a>, _: JClass, _: JObject, id: jlong, row: jint) -> JString<'a> {
    guard(
        env,
        |env| Ok(env.new_string(open_calls::with(id, |call| Ok(call.problem(count(row))))?)?),
    )
}

fn add_rows<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    _: JObject,
    id: jlong,
    state: JByteArray,
    rows: JByteArray,
    length: jint,
) -> JByteArray<'a> {
    guard(env, |env| {
        let (state, rows) = (env.convert_byte_array(&state)?, env.convert_byte_array(&rows)?);
        let state = open_calls::with(id, |call| call.add_rows(&state, &rows[..count(length)]))?;
        Ok(env.byte_array_from_slice(&state)?)
    })
}

fn add_batch<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    _: JObject,
    id: jlong,
    state: JByteArray,
    rows: jint,
) -> JByteArray<'a> {
    guard(env, |env| {
        let state = env.convert_byte_array(&state)?;
        let state = open_calls::with(id, |call| call.add_batch(&state, count(rows)))?;
        Ok(env.byte_array_from_slice(&state)?)
    })
}

fn merge<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    name: JString,
    first: JByteArray,
    second: JByteArray,
) -> JByteArray<'a> {
    guard(env, |env| {
        let (first, second) = (env.convert_byte_array(&first)?, env.convert_byte_array(&second)?);
        let merged = function(env, &name)?.merge(&first, &second)?;
        Ok(env.byte_array_from_slice(&merged)?)
    })
}

fn finish<'a>(env: EnvUnowned<'a>, _: JClass, name: JString, state: JByteArray) -> JByteArray<'a> {
    guard(env, |env| {
        let report = function(env, &name)?.finish(&env.convert_byte_array(&state)?)?;
        Ok(env.byte_array_from_slice(&results::to_bytes(&report))?)
    })
}

fn count(number: jint) -> usize {
    number.try_into().expect("a count is not negative")
}
