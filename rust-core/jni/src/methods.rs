//! The native methods of `scoredata.bridge.NativeMethods`, whose Javadoc says what each does.

use jni::objects::{JByteArray, JByteBuffer, JClass, JIntArray, JLongArray, JObject, JString};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, native_method};
use scoredata_core::{Bind, Columns, Function, ModelArgument, Options, Plan};

use crate::boundary::{Result, guard, guard_without_env};
use crate::buffers::Buffers;
use crate::call::OpenCall;
use crate::files::JavaFiles;
use crate::java::{self, JStringArray, text};
use crate::open_calls::{self, CACHE};

/// Equal to `NativeMethods.PROTOCOL`.
pub const PROTOCOL: jint = 4;

/// The compiler holds each function to its signature here, and the JVM holds the class to it.
pub const ALL: &[NativeMethod] = &[
    native_method! { static raw fn binding_of(given: JString) -> JString },
    native_method! { static raw fn describe(function: JString) -> JString[] },
    native_method! {
        static raw fn open(
            owner: JObject,
            function: JString,
            follows_template: jboolean,
            doubts_padding: jboolean,
            arguments: JString[],
            files: JObject,
            column_names: JString[],
            column_types: JString[]
        ) -> jlong
    },
    native_method! { static raw fn check_order(owner: JObject, id: jlong, columns: JString[]) },
    native_method! { static raw fn used_columns(owner: JObject, id: jlong) -> jint[] },
    native_method! {
        static raw fn attach(owner: JObject, id: jlong, row: JByteBuffer, reply: JByteBuffer)
    },
    native_method! { static raw fn evaluate(owner: JObject, id: jlong) -> jint },
    native_method! { static raw fn score_batch(owner: JObject, id: jlong, rows: jint) },
    native_method! {
        static raw fn add(
            owner: JObject, id: jlong, state: jbyte[], rows: jbyte[], length: jint
        ) -> jbyte[]
    },
    native_method! {
        static raw fn merge(function: JString, first: jbyte[], second: jbyte[]) -> jbyte[]
    },
    native_method! { static raw fn finish(function: JString, state: jbyte[]) -> jbyte[] },
    native_method! { static raw fn release(owner: JObject, id: jlong) },
    native_method! { static raw fn statistics() -> jlong[] },
];

/// Any other name than a function's is a bug.
fn function(env: &Env, name: &JString) -> Result<&'static Function> {
    Ok(Function::named(&text(env, name)?).expect("the function exists"))
}

/// Checks a model argument, and tells its option `bind`.
fn binding_of<'a>(env: EnvUnowned<'a>, _: JClass, given: JString) -> JString<'a> {
    guard(env, |env| {
        let given = text(env, &given)?;
        if !ModelArgument::is_one(&given) {
            return Ok(JString::default());
        }
        Ok(env.new_string(
            match ModelArgument::parse(&given, Options::default())?.options.bind {
                Bind::Auto => "auto",
                Bind::Name => "name",
                Bind::Position => "position",
            },
        )?)
    })
}

/// What Java must know of a function before it has arguments.
fn describe<'a>(env: EnvUnowned<'a>, _: JClass, name: JString) -> JStringArray<'a> {
    guard(env, |env| {
        let it = function(env, &name)?;
        let (models, any_order) = (it.models().to_string(), it.takes_any_order.to_string());
        java::new_texts(env, &[it.result_type, &models, &any_order])
    })
}

/// Binds columns to models, and returns the handle of that call.
#[allow(clippy::too_many_arguments)]
fn open(
    env: EnvUnowned,
    _: JClass,
    owner: JObject,
    name: JString,
    follows_template: bool,
    doubts_padding: bool,
    arguments: JStringArray,
    files: JObject,
    column_names: JStringArray,
    column_types: JStringArray,
) -> jlong {
    guard(env, |env| {
        open_calls::release_abandoned(env);
        let function = function(env, &name)?;
        let mut presets =
            if follows_template { Options::h2o_template() } else { Options::default() };
        presets.doubts_padding = doubts_padding;
        let models = (java::texts(env, &arguments)?.iter())
            .map(|text| ModelArgument::parse(text, presets.clone()))
            .collect::<scoredata_core::Result<Vec<_>>>()?;
        let names = (!column_names.is_null()).then(|| java::texts(env, &column_names));
        let columns = Columns::of_sql(names.transpose()?, java::texts(env, &column_types)?);
        let files = &mut JavaFiles { env, files: &files };
        let plan = Plan::new(function, &models, &columns, files, &CACHE)?;
        open_calls::insert(env, &owner, OpenCall::new(plan)?)
    })
}

/// Refuses a list whose columns' names show that it is in another order than the model's.
fn check_order(env: EnvUnowned, _: JClass, _: JObject, id: jlong, columns: JStringArray) {
    guard(env, |env| {
        let columns = java::texts(env, &columns)?;
        let columns: Vec<_> = columns.iter().map(|it| (!it.is_empty()).then_some(&**it)).collect();
        open_calls::with(id, |call| Ok(call.plan.check_order(&columns)?))
    })
}

/// For each cell of a row, the column that fills it.
fn used_columns<'a>(env: EnvUnowned<'a>, _: JClass, _: JObject, id: jlong) -> JIntArray<'a> {
    guard(env, |env| {
        let columns: Vec<jint> = open_calls::with(id, |call| {
            Ok(call.plan.used_columns().iter().map(|&c| c as jint).collect())
        })?;
        let array = env.new_int_array(columns.len())?;
        array.set_region(env, 0, &columns)?;
        Ok(array)
    })
}

/// Gives a call the buffers that [`evaluate`] uses.
fn attach(env: EnvUnowned, _: JClass, _: JObject, id: jlong, row: JByteBuffer, reply: JByteBuffer) {
    guard(env, |env| {
        let buffers = Buffers::new(env, &row, &reply)?;
        open_calls::with(id, |call| {
            call.buffers = Some(buffers);
            Ok(())
        })
    })
}

/// Runs the row in a call's buffer.
fn evaluate(env: EnvUnowned, _: JClass, _: JObject, id: jlong) -> jint {
    guard_without_env(env, || open_calls::with(id, OpenCall::evaluate))
}

/// Scores the batch in a call's buffer.
fn score_batch(env: EnvUnowned, _: JClass, _: JObject, id: jlong, rows: jint) {
    guard_without_env(env, || open_calls::with(id, |call| call.score_batch(rows as usize)))
}

/// Adds rows to the state of an aggregate.
fn add<'a>(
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
        let state = open_calls::with(id, |call| call.add(&state, &rows[..length as usize]))?;
        Ok(env.byte_array_from_slice(&state)?)
    })
}

/// Makes one state of two.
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

/// Makes an aggregate's result.
fn finish<'a>(env: EnvUnowned<'a>, _: JClass, name: JString, state: JByteArray) -> JByteArray<'a> {
    guard(env, |env| {
        let report = function(env, &name)?.finish(&env.convert_byte_array(&state)?)?;
        Ok(env.byte_array_from_slice(&report)?)
    })
}

/// Frees a call.
fn release(env: EnvUnowned, _: JClass, _: JObject, id: jlong) {
    guard(env, |_| open_calls::release(id))
}

/// The numbers of open calls, of cached models and of models parsed so far.
fn statistics<'a>(env: EnvUnowned<'a>, _: JClass) -> JLongArray<'a> {
    guard(env, |env| {
        let counts =
            [open_calls::count(), CACHE.models(), CACHE.loads()].map(|count| count as jlong);
        let array = env.new_long_array(counts.len())?;
        array.set_region(env, 0, &counts)?;
        Ok(array)
    })
}
