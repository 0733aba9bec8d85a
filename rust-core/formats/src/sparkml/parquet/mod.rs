//! The part of Parquet in which Spark saves a stage's data.
//!
//! The `parquet` crate reserves memory by the sizes that a file declares, and follows a schema to
//! any depth by recursion. Either would let a damaged model end the host's JVM.

mod pages;
mod thrift;

use std::borrow::Cow;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

use self::pages::{Entries, Item};
use self::thrift::Value;
use super::refusal::unknown_layout;
use crate::bytes::Bytes;

const MARK: &[u8] = b"PAR1";
const ENCRYPTED_MARK: &[u8] = b"PARE";
/// The groups that Parquet puts around the items of a list or a map. Paths leave them out.
const WRAPPERS: [&str; 6] = ["list", "element", "bag", "array", "key_value", "map"];
/// Spark's schemas nest half as deep.
const MOST_DEPTH: usize = 12;

fn damaged() -> Error {
    Error::malformed("a Parquet file cannot be read")
}

/// What has been decoded from all files of one model.
#[derive(Default)]
pub struct Spent {
    bytes: usize,
    values: usize,
}

impl Spent {
    fn bytes(&mut self, count: usize) -> Result<()> {
        self.bytes = limits::FILE_BYTES.check(self.bytes.saturating_add(count))?;
        Ok(())
    }

    pub fn values(&mut self, count: usize) -> Result<()> {
        self.values = limits::PARQUET_VALUES.check(self.values.saturating_add(count))?;
        Ok(())
    }
}

/// A column's place in a row group, and its highest levels of repetition and definition.
#[derive(Clone, Copy, Default)]
struct Leaf {
    position: usize,
    repeated: u8,
    defined: u8,
}

struct Part<'a> {
    file: &'a [u8],
    footer: Value<'a>,
    leaves: HashMap<String, Leaf>,
}

/// The rows of several files, in order. A column's path is as in `nodeData.split.featureIndex`.
pub struct Table<'a> {
    parts: Vec<Part<'a>>,
    pub spent: &'a mut Spent,
}

/// A list for each row.
pub struct Lists<T> {
    values: Vec<T>,
    starts: Vec<u32>,
}

impl<T> Lists<T> {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// A row's list, which is empty past the last row.
    pub fn get(&self, row: usize) -> &[T] {
        let start = |row| self.starts.get(row).map_or(self.values.len(), |&it| it as usize);
        &self.values[start(row)..start(row + 1)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.len()).map(|row| self.get(row))
    }
}

impl<'a> Table<'a> {
    pub fn new(files: &'a [Cow<'_, [u8]>], spent: &'a mut Spent) -> Result<Self> {
        let parts = files.iter().map(|file| Part::new(file, spent)).collect::<Result<_>>()?;
        Ok(Self { parts, spent })
    }

    pub fn has(&self, path: &str) -> bool {
        self.parts.iter().any(|part| part.leaves.contains_key(path))
    }

    /// All values of a column that are not NULL.
    pub fn values<T: Item>(&mut self, path: &str) -> Result<Vec<T>> {
        Ok(self.entries(path)?.values)
    }

    /// The one number in a column.
    pub fn number(&mut self, path: &str) -> Result<f64> {
        match self.values(path)?[..] {
            [only] => Ok(only),
            _ => Err(wrong_column(path)),
        }
    }

    /// The lists of a column: with `depth` 0 each row's, and with 1 those inside a row's list.
    pub fn lists<T: Item>(&mut self, path: &str, depth: u8) -> Result<Lists<T>> {
        let Entries { values, marks } = self.entries(path)?;
        let (mut starts, mut count) = (Vec::new(), 0);
        for (repeated, has_value) in marks {
            starts.extend((repeated <= depth).then_some(count));
            count += u32::from(has_value);
        }
        Ok(Lists { values, starts })
    }

    fn entries<T: Item>(&mut self, path: &str) -> Result<Entries<T>> {
        let mut entries = Entries { values: Vec::new(), marks: Vec::new() };
        let absent = || unknown_layout(format_args!("data without the column {}", quote(path)));
        for Part { file, footer, leaves } in &self.parts {
            let leaf = leaves.get(path).ok_or_else(absent)?;
            for group in footer.list(4)? {
                self.spent.values(1)?;
                let chunk = group.list(1)?.get(leaf.position).ok_or_else(damaged)?;
                entries.add(file, chunk.field(3)?, leaf, self.spent)?;
            }
        }
        Ok(entries)
    }
}

pub fn wrong_column(path: &str) -> Error {
    Error::malformed(format!("the column {} of its data is wrong", quote(path)))
}

impl<'a> Part<'a> {
    fn new(file: &'a [u8], spent: &mut Spent) -> Result<Self> {
        if file.ends_with(ENCRYPTED_MARK) {
            return Err(Error::unsupported(
                "encrypted Parquet",
                "save the model without encryption",
            ));
        }
        let body = file.strip_suffix(MARK).filter(|_| file.starts_with(MARK));
        let (body, length) = body.and_then(<[u8]>::split_last_chunk).ok_or_else(damaged)?;
        let length = u32::from_le_bytes(*length) as usize;
        // A byte of the footer can become a value of five words.
        spent.values(length.saturating_mul(5))?;
        let start = body.len().checked_sub(length).ok_or_else(damaged)?;
        let footer = Value::read(&mut Bytes::new(&body[start..]))?;
        let leaves = leaves(footer.list(2)?, spent)?;
        Ok(Self { file, footer, leaves })
    }
}

/// The columns of a schema, which lists its tree in preorder.
fn leaves(schema: &[Value<'_>], spent: &mut Spent) -> Result<HashMap<String, Leaf>> {
    let (root, elements) = schema.split_first().ok_or_else(damaged)?;
    let (mut leaves, mut position) = (HashMap::default(), 0);
    let mut open = vec![(root.size(5)?, String::new(), Leaf::default())];
    for element in elements {
        while open.pop_if(|group| group.0 == 0).is_some() {}
        let (left, parent, above) = open.last_mut().ok_or_else(damaged)?;
        *left -= 1;
        let (name, repetition) = (element.text(4)?, element.size(3)?);
        let path = match parent.as_str() {
            "" => name.to_owned(),
            _ if WRAPPERS.contains(&name) => parent.clone(),
            _ => format!("{parent}.{name}"),
        };
        spent.bytes(path.len())?;
        let repeated = above.repeated + u8::from(repetition == 2);
        let leaf = Leaf { position, repeated, defined: above.defined + u8::from(repetition != 0) };
        match element.size(5) {
            Ok(_) if open.len() > MOST_DEPTH => return Err(damaged()),
            Ok(children @ 1..) => open.push((children, path, leaf)),
            _ => {
                leaves.insert(path, leaf);
                position += 1;
            }
        }
    }
    Ok(leaves)
}
