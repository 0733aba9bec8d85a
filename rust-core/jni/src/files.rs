//! The files that a query has added, through `scoredata.ModelFiles`.

use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};
use scoredata_core::{Error, Files, quote};

use crate::boundary::Result;
use crate::java::{self, text_of};

pub struct JavaFiles<'a, 'env> {
    pub env: &'a mut Env<'env>,
    pub files: &'a JObject<'a>,
}

impl JavaFiles<'_, '_> {
    /// Runs `action` on the `ModelFile` of a name. An exception stays pending, and is thrown on.
    fn with<T>(
        &mut self,
        name: &str,
        action: impl FnOnce(&mut Env, &JObject) -> Result<T>,
    ) -> scoredata_core::Result<T> {
        let outcome = self.env.with_local_frame(8, |env| {
            let (name, kind) =
                (env.new_string(name)?, jni_sig!("(Ljava/lang/String;)Lscoredata/ModelFile;"));
            let file = env.call_method(self.files, jni_str!("find"), kind, &[(&name).into()])?;
            action(env, &file.l()?)
        });
        outcome.map_err(|failure| Error::File(failure.to_string()))
    }
}

impl Files for JavaFiles<'_, '_> {
    fn title(&mut self, name: &str) -> scoredata_core::Result<String> {
        self.with(name, |env, file| text_of(env, file, jni_str!("name")).map(quote))
    }

    fn digest(&mut self, name: &str) -> scoredata_core::Result<Option<String>> {
        self.with(name, |env, file| text_of(env, file, jni_str!("sha256")).map(Some))
    }

    fn read(&mut self, name: &str) -> scoredata_core::Result<Vec<u8>> {
        let kind = jni_sig!("()Ljava/io/InputStream;");
        self.with(name, |env, file| {
            let size = env.call_method(file, jni_str!("size"), jni_sig!("()J"), &[])?.j()?;
            let stream = env.call_method(file, jni_str!("open"), kind, &[])?.l()?;
            let content = java::read_all(env, &stream, size.try_into().unwrap_or(0));
            if !env.exception_check() {
                env.call_method(&stream, jni_str!("close"), jni_sig!("()V"), &[])?;
            }
            content
        })
    }
}
