//! A stripe's own footer: where each column's streams lie, and how they are encoded.

use std::collections::HashMap;
use std::io::Result;
use std::ops::Range;

use super::damaged;
use super::footer::Footer;
use super::message::Message;
use super::runs::{Encoding, Runs};
use super::stream::Stream;
use crate::SharedFile;

/// What a stream holds, numbered as in the file.
#[derive(Clone, Copy)]
pub enum Role {
    Present = 0,
    Data = 1,
    Lengths = 2,
    Dictionary = 3,
    Secondary = 5,
}

pub struct Stripe<'a> {
    file: &'a SharedFile,
    pub footer: &'a Footer,
    /// By a type's id and a role.
    streams: HashMap<[u64; 2], Range<u64>>,
    /// For each type, its encoding and the size of its dictionary.
    encodings: Vec<[u64; 2]>,
    /// The name of the zone in which the writer's clock stood.
    pub zone: Option<String>,
}

impl<'a> Stripe<'a> {
    pub fn open(file: &'a SharedFile, footer: &'a Footer, position: usize) -> Result<Self> {
        let place = &footer.stripes[position];
        let own = Stream::new(file, place.footer.clone(), footer.codec).whole()?;
        let own = Message::parse(&own)?;
        let misfit = || damaged("a stripe's streams do not fit it");
        let (mut streams, mut start) = (HashMap::new(), place.streams.start);
        for stream in own.messages(1) {
            let stream = stream?;
            let (role, end) = (stream.number(1), start.saturating_add(stream.number(3)));
            let is_read = role <= Role::Secondary as u64;
            if is_read && streams.insert([stream.number(2), role], start..end).is_some() {
                return Err(misfit());
            }
            start = end;
        }
        if start != place.streams.end {
            return Err(misfit());
        }
        let encodings = own.messages(2).map(|it| it.map(|it| [it.number(1), it.number(2)]));
        let zone = own.texts(3).find(|name| !name.is_empty());
        let zone = zone.map(|name| String::from_utf8_lossy(name).into());
        Ok(Self { file, footer, streams, encodings: encodings.collect::<Result<_>>()?, zone })
    }

    /// A stream that is absent is empty.
    pub fn stream(&self, id: usize, role: Role) -> Stream {
        let range = self.streams.get(&[id as u64, role as u64]).cloned().unwrap_or_default();
        Stream::new(self.file, range, self.footer.codec)
    }

    /// Which values are not NULL. A column without any NULL need not say so.
    pub fn present(&self, id: usize) -> Option<Runs> {
        self.streams.get(&[id as u64, Role::Present as u64]).filter(|it| !it.is_empty())?;
        Some(Runs::new(self.stream(id, Role::Present), Encoding::Booleans))
    }

    fn encoding(&self, id: usize) -> Result<[u64; 2]> {
        let known = self.encodings.get(id).filter(|[kind, _]| *kind < 4);
        known.copied().ok_or_else(|| damaged("a column has no known encoding"))
    }

    pub fn integers(&self, id: usize, role: Role) -> Result<Runs> {
        let encoding = if self.encoding(id)?[0] < 2 { Encoding::First } else { Encoding::Second };
        Ok(Runs::new(self.stream(id, role), encoding))
    }

    /// The number of a column's distinct strings, if it stores each of them once.
    pub fn dictionary_size(&self, id: usize) -> Result<Option<u64>> {
        self.encoding(id).map(|[kind, size]| (kind % 2 == 1).then_some(size))
    }
}
