//! A column whose value is the name of a folder, as in `day=2026-01-31`.

use std::ffi::OsStr;

use percent_encoding::percent_decode;
use scoredata_core::Value;

/// How Hive and Spark, and how Flink, name the folder of NULL.
const NULLS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "__DEFAULT_PARTITION__"];

/// The column that one folder adds to the files below it.
#[derive(Clone, Debug)]
pub struct Partition {
    pub name: String,
    /// `None` is NULL.
    pub text: Option<String>,
}

impl Partition {
    /// The column of a folder with this name, if it has one.
    pub fn of(folder: &OsStr) -> Result<Option<Self>, &'static str> {
        let folder = folder.as_encoded_bytes();
        let Some(sign) = memchr::memchr(b'=', folder) else { return Ok(None) };
        let plain = |text| match percent_decode(text).decode_utf8() {
            Ok(text) => Ok(text.into_owned()),
            Err(_) => Err("the partition's name is not UTF-8; rename the folder"),
        };
        let text = Some(plain(&folder[sign + 1..])?).filter(|it| !NULLS.contains(&it.as_str()));
        Ok(Some(Self { name: plain(&folder[..sign])?, text }))
    }

    /// A program names the folder, so the way in which the files spell their cells has no say.
    pub fn value(&self) -> Value<'_> {
        self.text.as_ref().map_or(Value::Null, |text| Value::Field(text.as_bytes()))
    }
}
