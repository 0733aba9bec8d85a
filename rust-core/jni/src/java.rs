//! Java's strings, arrays and streams as Rust values.

use jni::objects::{JIntArray, JObject, JObjectArray, JString};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};
use scoredata_core::limits;

use crate::boundary::{Failure, Result};

pub type JStringArray<'local> = JObjectArray<'local, JString<'local>>;

pub fn text(env: &Env, string: &JString) -> Result<String> {
    Ok(string.try_to_string(env)?)
}

/// The string that a method without parameters returns.
pub fn text_of(env: &mut Env, object: &JObject, method: &JNIStr) -> Result<String> {
    let string = env.call_method(object, method, jni_sig!("()Ljava/lang/String;"), &[])?.l()?;
    let string = env.cast_local::<JString>(string)?;
    text(env, &string)
}

pub fn texts(env: &mut Env, array: &JStringArray) -> Result<Vec<String>> {
    // A frame for each, because a model can have more columns than a frame has references.
    (0..array.len(env)?)
        .map(|index| {
            env.with_local_frame(4, |env| {
                let element = array.get_element(env, index)?;
                text(env, &element)
            })
        })
        .collect()
}

pub fn new_texts<'local>(env: &mut Env<'local>, texts: &[&str]) -> Result<JStringArray<'local>> {
    let array = JStringArray::new(env, texts.len(), JString::null())?;
    for (index, text) in texts.iter().enumerate() {
        env.with_local_frame(4, |env| -> Result<()> {
            let element = env.new_string(text)?;
            Ok(array.set_element(env, index, element)?)
        })?;
    }
    Ok(array)
}

/// An array of positions, with -1 for none.
pub fn new_positions<'local>(
    env: &mut Env<'local>,
    positions: impl IntoIterator<Item = Option<usize>>,
) -> Result<JIntArray<'local>> {
    let positions: Vec<_> = positions.into_iter().map(|it| it.map_or(-1, |at| at as i32)).collect();
    let array = env.new_int_array(positions.len())?;
    array.set_region(env, 0, &positions)?;
    Ok(array)
}

/// The rest of an `InputStream`, which never lies on the Java heap as a whole. `size` is the
/// number of bytes to expect.
pub fn read_all(env: &mut Env, stream: &JObject, size: usize) -> Result<Vec<u8>> {
    const CHUNK: usize = 1 << 16;
    let array = env.new_byte_array(CHUNK)?;
    let (mut chunk, mut content) =
        (vec![0; CHUNK], Vec::with_capacity(size.min(limits::FILE_BYTES.most)));
    loop {
        let arguments = [(&array).into()];
        let read = env.call_method(stream, jni_str!("read"), jni_sig!("([B)I"), &arguments)?;
        let Ok(count) = usize::try_from(read.i()?) else { return Ok(content) };
        if content.len() + count > limits::FILE_BYTES.most {
            return Err(Failure::LargeFile);
        }
        array.get_region(env, 0, &mut chunk[..count])?;
        content.extend_from_slice(bytemuck::cast_slice(&chunk[..count]));
    }
}
