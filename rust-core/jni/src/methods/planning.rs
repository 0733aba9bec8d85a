//! The native methods that need no row.

use std::sync::Arc;

use jni::objects::{JByteArray, JClass, JIntArray, JLongArray, JObject, JObjectArray, JString};
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod, jni_sig, jni_str, native_method};
use scoredata_core::{Bind, Disk, Files, ModelArgument, Options, Plan, limits};

use super::function;
use crate::boundary::{Result, guard};
use crate::call::OpenCall;
use crate::files::JavaFiles;
use crate::java::{self, JStringArray, text};
use crate::open_calls::{self, CACHE};
use crate::types;

pub const ALL: &[NativeMethod] = &[
    native_method! { static raw fn read_argument(given: JString, takes_paths: jboolean) -> JString[] },
    native_method! { static raw fn check_options(query: JString) -> jint },
    native_method! { static raw fn describe(function: JString) -> jbyte[] },
    native_method! { static raw fn most_file_bytes() -> jlong },
    native_method! { static raw fn read_folder(path: JString) -> jbyte[] },
    native_method! { static raw fn columns_of(model: JObject, files: JObject) -> JString[] },
    native_method! {
        static raw fn open(
            owner: JObject,
            function: JString,
            models: JObject[],
            files: JObject,
            columns: jbyte[],
            are_named: jboolean
        ) -> jlong
    },
    native_method! { static raw fn fork(owner: JObject, id: jlong, new_owner: JObject) -> jlong },
    native_method! { static raw fn used_columns(owner: JObject, id: jlong) -> jint[] },
    native_method! { static raw fn check_order(owner: JObject, id: jlong, columns: JString[]) },
    native_method! { static raw fn bind_keys(owner: JObject, id: jlong, keys: JString[]) -> jint[] },
    native_method! { static raw fn release(owner: JObject, id: jlong) },
    native_method! { static raw fn statistics() -> jlong[] },
];

/// Reads a `scoredata.ModelArgument`.
fn model_argument(env: &mut Env, model: &JObject) -> Result<ModelArgument> {
    let name = java::text_of(env, model, jni_str!("name"))?;
    let query = java::text_of(env, model, jni_str!("query"))?;
    let presets = env.call_method(model, jni_str!("presets"), jni_sig!("()I"), &[])?.i()?;
    let mut options = if presets & 1 != 0 { Options::h2o_template() } else { Options::default() };
    options.doubts_padding = presets & 2 != 0;
    Ok(ModelArgument { name, options: options.with_query(&query)? })
}

fn read_argument<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    given: JString,
    takes_paths: bool,
) -> JStringArray<'a> {
    guard(env, |env| {
        let given = text(env, &given)?;
        if !ModelArgument::is_one(&given) {
            return Ok(JStringArray::default());
        } else if !takes_paths {
            ModelArgument::parse(&given, Options::default())?;
        }
        java::new_texts(env, &<[_; 2]>::from(ModelArgument::split(&given)))
    })
}

fn check_options(env: EnvUnowned, _: JClass, query: JString) -> jint {
    guard(env, |env| {
        Ok(match Options::parse(&text(env, &query)?)?.bind {
            Bind::Auto => 0,
            Bind::Name => 1,
            Bind::Position => 2,
        })
    })
}

fn describe<'a>(env: EnvUnowned<'a>, _: JClass, name: JString) -> JByteArray<'a> {
    guard(env, |env| {
        let it = function(env, &name)?;
        let mut facts = vec![it.models() as u8];
        facts.extend([it.is_aggregate(), it.takes_any_order, it.reports_failures].map(u8::from));
        types::write(&(it.result_type)(), &mut facts);
        Ok(env.byte_array_from_slice(&facts)?)
    })
}

fn most_file_bytes(_: EnvUnowned, _: JClass) -> jlong {
    limits::FILE_BYTES.most as jlong
}

fn read_folder<'a>(env: EnvUnowned<'a>, _: JClass, path: JString) -> JByteArray<'a> {
    guard(env, |env| {
        let archive = Disk.read(&text(env, &path)?)?;
        Ok(env.byte_array_from_slice(&archive)?)
    })
}

fn columns_of<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    model: JObject,
    files: JObject,
) -> JStringArray<'a> {
    guard(env, |env| {
        let model = model_argument(env, &model)?;
        let predictor = model.predictor(&mut JavaFiles { env, files: &files }, &CACHE)?;
        java::new_texts(env, &predictor.model().schema().input_names().collect::<Vec<_>>())
    })
}

#[allow(clippy::too_many_arguments)]
fn open(
    env: EnvUnowned,
    _: JClass,
    owner: JObject,
    name: JString,
    models: JObjectArray,
    files: JObject,
    columns: JByteArray,
    are_named: bool,
) -> jlong {
    guard(env, |env| {
        open_calls::release_abandoned(env);
        let function = function(env, &name)?;
        let mut arguments = Vec::new();
        for index in 0..models.len(env)? {
            let model = models.get_element(env, index)?;
            arguments.push(model_argument(env, &model)?);
        }
        let columns = types::read_columns(&env.convert_byte_array(&columns)?, are_named);
        let files = &mut JavaFiles { env, files: &files };
        let plan = Plan::new(function, &arguments, &columns, files, &CACHE)?;
        open_calls::insert(env, &owner, OpenCall::new(Arc::new(plan))?)
    })
}

fn fork(env: EnvUnowned, _: JClass, _: JObject, id: jlong, new_owner: JObject) -> jlong {
    guard(env, |env| {
        open_calls::release_abandoned(env);
        let plan = open_calls::with(id, |call| Ok(Arc::clone(&call.plan)))?;
        open_calls::insert(env, &new_owner, OpenCall::new(plan)?)
    })
}

fn used_columns<'a>(env: EnvUnowned<'a>, _: JClass, _: JObject, id: jlong) -> JIntArray<'a> {
    guard(env, |env| {
        let columns = open_calls::with(id, |call| Ok(call.columns.clone()))?;
        java::new_positions(env, columns.into_iter().map(Some))
    })
}

fn check_order(env: EnvUnowned, _: JClass, _: JObject, id: jlong, columns: JStringArray) {
    guard(env, |env| {
        let columns = java::texts(env, &columns)?;
        let columns: Vec<_> = columns.iter().map(|it| (!it.is_empty()).then_some(&**it)).collect();
        open_calls::with(id, |call| Ok(call.plan.check_order(&columns)?))
    })
}

fn bind_keys<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    _: JObject,
    id: jlong,
    keys: JStringArray,
) -> JIntArray<'a> {
    guard(env, |env| {
        let keys = java::texts(env, &keys)?;
        java::new_positions(env, open_calls::with(id, |call| Ok(call.plan.bind_keys(&keys)?))?)
    })
}

fn release(env: EnvUnowned, _: JClass, _: JObject, id: jlong) {
    guard(env, |_| open_calls::release(id))
}

fn statistics<'a>(env: EnvUnowned<'a>, _: JClass) -> JLongArray<'a> {
    guard(env, |env| {
        let counts =
            [open_calls::count(), CACHE.models(), CACHE.loads()].map(|count| count as jlong);
        let array = env.new_long_array(counts.len())?;
        array.set_region(env, 0, &counts)?;
        Ok(array)
    })
}
