//! What an ORC file says of itself at its end: its compression, its stripes and its types.
//!
//! The numbers that pick a message's fields are their tags in the format's `orc_proto.proto`.

use std::io::{Error, Result};
use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use parquet::file::reader::Length;

use super::damaged;
use super::message::Message;
use super::stream::{Codec, Stream};
use crate::SharedFile;

const MOST_DEPTH: usize = 64;
const MOST_TYPES: usize = 1 << 20;

pub struct Footer {
    pub codec: Option<Codec>,
    pub rows: u64,
    pub stripes: Vec<Place>,
    pub columns: Vec<Node>,
    /// Whether Java wrote the file, whose zones know no history before 1900.
    pub is_from_java: bool,
    /// Whether days before October 1582 are those of the Julian calendar.
    pub is_julian: bool,
}

/// Where a stripe lies.
pub struct Place {
    pub streams: Range<u64>,
    pub footer: Range<u64>,
    pub rows: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    Decimal(u8, i8),
    String,
    Char,
    Binary,
    Date,
    /// A clock reading.
    Timestamp,
    Instant,
    /// Spark's TIMESTAMP_NTZ, which it stores as a long.
    Micros,
    List,
    Map,
    Struct,
    Union,
}

/// A column, or a part of a nested one.
pub struct Node {
    /// Its position among all types of the file.
    pub id: usize,
    pub name: String,
    pub kind: Kind,
    pub children: Vec<Node>,
    /// The number of its values that are not NULL, if the statistics tell.
    pub values: Option<u64>,
    /// About the memory that those values take.
    pub bytes: u64,
    /// If so, its streams hold a mask in place of its values.
    pub is_encrypted: bool,
    unit: TimeUnit,
}

impl Footer {
    pub fn read(file: &SharedFile) -> Result<Self> {
        let before = |end: u64, length: u64| match end.checked_sub(length) {
            Some(start) => Ok(start..end),
            None => Err(damaged("its footer is longer than the file")),
        };
        let last = before(file.len(), 1)?;
        let place = before(last.start, Stream::new(file, last, None).byte()?.into())?;
        let postscript = Stream::new(file, place.clone(), None).whole()?;
        let postscript = Message::parse(&postscript).unwrap_or_default();
        let is_marked = postscript.texts(8000).all(|magic| magic == b"ORC");
        let Some(length) = postscript.optional(1).filter(|_| is_marked) else {
            return Err(damaged("it has no footer, as if it were cut short"));
        };
        if postscript.numbers(4)?.first().is_some_and(|&major| major > 0) {
            return Err(Error::other("this version of ORC is not read; write version 0.12"));
        }
        let codec = Codec::new(postscript.number(2), postscript.optional(3))?;
        let place = before(place.start, length)?;
        let footer = Stream::new(file, place.clone(), codec).whole()?;
        let footer = Message::parse(&footer)?;
        let is_from_java = footer.number(9) == 0;
        Ok(Self {
            codec,
            rows: footer.number(6),
            stripes: stripes(&footer, place.start)?,
            columns: Types::of(&footer)?.columns()?,
            is_from_java,
            is_julian: footer.number(11) == 1 || footer.number(11) == 0 && is_from_java,
        })
    }
}

fn stripes(footer: &Message<'_>, end: u64) -> Result<Vec<Place>> {
    let (mut places, mut reached, mut rows) = (Vec::new(), 0, 0_u128);
    for stripe in footer.messages(3) {
        let stripe = stripe?;
        let [start, index, data, length, count] = [1, 2, 3, 4, 5].map(|tag| stripe.number(tag));
        let middle = start.saturating_add(index).saturating_add(data);
        let own = middle..middle.saturating_add(length);
        if start < reached || own.end > end {
            return Err(damaged("a stripe lies outside the file, or on another"));
        }
        (reached, rows) = (own.end, rows + u128::from(count));
        places.push(Place { streams: start..middle, footer: own, rows: count as usize });
    }
    if footer.optional(6).is_some_and(|all| u128::from(all) != rows) {
        return Err(damaged("its stripes do not add up to its count of rows"));
    }
    Ok(places)
}

/// The file's types, in which each is followed by its children.
struct Types<'a> {
    types: Vec<&'a [u8]>,
    statistics: Vec<&'a [u8]>,
    encrypted: Vec<u64>,
    next: usize,
}

impl<'a> Types<'a> {
    fn of(footer: &Message<'a>) -> Result<Self> {
        let encryption = footer.message(10)?;
        let encrypted = encryption.messages(3).map(|variant| Ok(variant?.number(1)));
        Ok(Self {
            types: footer.texts(4).take(MOST_TYPES).collect(),
            statistics: footer.texts(7).take(MOST_TYPES).collect(),
            encrypted: encrypted.take(MOST_TYPES).collect::<Result<_>>()?,
            next: 0,
        })
    }

    fn columns(mut self) -> Result<Vec<Node>> {
        match self.node(0, String::new(), 0)? {
            Node { kind: Kind::Struct, children, .. } => Ok(children),
            _ => Err(Error::other("the ORC file holds bare values, and no columns")),
        }
    }

    fn node(&mut self, id: u64, name: String, depth: usize) -> Result<Node> {
        let misfit = || damaged("its types do not form a tree");
        let id = Some(self.next).filter(|&next| next as u64 == id).ok_or_else(misfit)?;
        self.next += 1;
        if depth > MOST_DEPTH {
            return Err(Error::other(format!("a type is nested more than {MOST_DEPTH} deep")));
        }
        let own = Message::parse(self.types.get(id).ok_or_else(misfit)?)?;
        let (kind, subtypes) = (kind(&own)?, own.numbers(2)?);
        let names: Vec<String> = match kind {
            Kind::Struct => own.texts(3).map(|it| String::from_utf8_lossy(it).into()).collect(),
            Kind::List => vec!["item".into()],
            Kind::Map => vec!["keys".into(), "values".into()],
            Kind::Union => (0..subtypes.len().min(128)).map(|it| format!("field{it}")).collect(),
            _ => Vec::new(),
        };
        if names.len() != subtypes.len() {
            return Err(misfit());
        }
        let children = subtypes.into_iter().zip(names).map(|it| self.node(it.0, it.1, depth + 1));
        let children = children.collect::<Result<_>>()?;
        let statistics = Message::parse(self.statistics.get(id).copied().unwrap_or_default())?;
        // The sums of the lengths of strings and of binaries are signed, which doubles them.
        let text = (statistics.message(4)?.number(3) | statistics.message(8)?.number(1)) / 2;
        let (values, is_encrypted) =
            (statistics.optional(1), self.encrypted.contains(&(id as u64)));
        let bytes = values.unwrap_or(0).saturating_mul(8).saturating_add(text);
        let unit = TimeUnit::Microsecond;
        Ok(Node { id, name, kind, children, values, bytes, is_encrypted, unit })
    }
}

fn kind(own: &Message<'_>) -> Result<Kind> {
    let is_clock = |attribute: Message<'_>| attribute.texts(2).any(|it| it == b"timestamp_ntz");
    Ok(match own.number(1) {
        0 => Kind::Boolean,
        1 => Kind::Byte,
        2 => Kind::Short,
        3 => Kind::Int,
        4 if own.messages(7).flatten().any(is_clock) => Kind::Micros,
        4 => Kind::Long,
        5 => Kind::Float,
        6 => Kind::Double,
        7 | 16 => Kind::String,
        8 => Kind::Binary,
        9 => Kind::Timestamp,
        10 => Kind::List,
        11 => Kind::Map,
        12 => Kind::Struct,
        13 => Kind::Union,
        14 => match (own.number(5), own.number(6)) {
            // Hive 0.11 declared no precision.
            (0, _) => Kind::Decimal(38, 18),
            (digits @ ..=38, scale) if scale <= digits => Kind::Decimal(digits as u8, scale as i8),
            _ => return Err(damaged("a decimal has too many digits")),
        },
        15 => Kind::Date,
        17 => Kind::Char,
        18 => Kind::Instant,
        // Geometries and geographies.
        19 | 20 => Kind::Binary,
        other => return Err(damaged(format_args!("it has the unknown type {other}"))),
    })
}

impl Node {
    /// This node, and all below it.
    pub fn subtree(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::subtree)).collect()
    }

    /// Has the timestamps with these `ids` decoded in nanoseconds.
    pub fn use_nanos(&mut self, ids: &[usize]) {
        if ids.contains(&self.id) {
            self.unit = TimeUnit::Nanosecond;
        }
        self.children.iter_mut().for_each(|child| child.use_nanos(ids));
    }

    /// The node in Arrow's terms. A union is a struct of its tag and its variants.
    pub fn field(&self) -> FieldRef {
        let mut fields: Vec<_> = self.children.iter().map(Self::field).collect();
        let kind = match self.kind {
            Kind::Boolean => DataType::Boolean,
            Kind::Byte => DataType::Int8,
            Kind::Short => DataType::Int16,
            Kind::Int => DataType::Int32,
            Kind::Long => DataType::Int64,
            Kind::Float => DataType::Float32,
            Kind::Double => DataType::Float64,
            Kind::Decimal(digits, scale) => DataType::Decimal128(digits, scale),
            Kind::String | Kind::Char => DataType::Utf8,
            Kind::Binary => DataType::Binary,
            Kind::Date => DataType::Date32,
            Kind::Timestamp | Kind::Micros => DataType::Timestamp(self.unit, None),
            Kind::Instant => DataType::Timestamp(self.unit, Some("UTC".into())),
            Kind::List => DataType::List(fields.remove(0)),
            Kind::Map => {
                fields[0] = Field::clone(&fields[0]).with_nullable(false).into();
                DataType::Map(Field::new_struct("entries", fields, false).into(), false)
            }
            Kind::Struct => DataType::Struct(fields.into()),
            Kind::Union => {
                fields.insert(0, Field::new("tag", DataType::Int8, true).into());
                DataType::Struct(fields.into())
            }
        };
        Arc::new(Field::new(&self.name, kind, true))
    }
}
