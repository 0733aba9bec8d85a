//! An XML document as a flat list of elements. No entity is expanded, nothing outside the file is
//! read, and no step recurses.

use std::fmt::Display;
use std::ops::Range;

use foldhash::HashMap;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use scoredata_model::error::{Error, Result, quote, shorten};
use scoredata_model::limits;
use scoredata_model::text::Encoding;

/// The attributes that vendors mark with `x-`, and that are either read or have no part in a score.
const VENDOR_ATTRIBUTES: [&str; 7] = [
    "mathContext",
    "missingPredictionTreatment",
    "missingThreshold",
    "invalidValueReplacement",
    "missing",
    "reportField",
    "importance",
];

/// The refusal of something that the file holds.
pub fn refuse(what: impl Display) -> Error {
    let advice = "score the file with a PMML evaluator, or use the trainer's own file";
    Error::unsupported(format_args!("in PMML, {what}"), advice)
}

/// The encoding that a document's first line declares.
pub fn declared_encoding(head: &str) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_str(head).read_event() else { return None };
    Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
}

#[derive(Default)]
pub struct Document {
    /// In the order of their start tags, without any `Extension`.
    tags: Vec<Tag>,
    /// The name and the value of each.
    attributes: Vec<(u32, Range<u32>)>,
    names: Vec<Box<str>>,
    /// All values and texts, end to end.
    letters: String,
}

struct Tag {
    name: u32,
    first_attribute: u32,
    /// The position after its last descendant.
    end: u32,
    /// What lies before its first child.
    text: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    document: &'a Document,
    position: usize,
}

/// A document that is being read.
#[derive(Default)]
struct Draft {
    document: Document,
    numbers: HashMap<Box<str>, u32>,
    open: Vec<usize>,
    /// The elements that are open inside an `Extension`, with that.
    skipped: usize,
}

fn damaged(cause: impl Display) -> Error {
    Error::malformed(format!("its XML is not well formed ({})", shorten(cause.to_string())))
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        let (mut reader, mut draft) = (Reader::from_str(text), Draft::default());
        loop {
            let outcome = match reader.read_event() {
                Ok(Event::Eof) => break,
                Ok(event) => draft.take(event),
                Err(cause) => Err(damaged(cause)),
            };
            outcome.map_err(|error| {
                let before = text.bytes().take(reader.buffer_position() as usize);
                error.at(format_args!("line {}", before.filter(|&it| it == b'\n').count() + 1))
            })?;
        }
        if draft.document.tags.is_empty() || !draft.open.is_empty() {
            return Err(Error::malformed("it ends early"));
        }
        Ok(draft.document)
    }

    pub fn root(&self) -> Element<'_> {
        Element { document: self, position: 0 }
    }

    fn letters(&self, range: &Range<u32>) -> &str {
        &self.letters[range.start as usize..range.end as usize]
    }

    fn keep(&mut self, text: &str) -> Result<Range<u32>> {
        let start = self.letters.len();
        let end = limits::FILE_BYTES.check(start + limits::STRING_BYTES.check(text.len())?)?;
        self.letters.push_str(text);
        Ok(start as u32..end as u32)
    }
}

impl Draft {
    fn take(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Start(tag) => self.start(&tag),
            Event::Empty(tag) => self.start(&tag).map(|()| self.end()),
            Event::End(_) => {
                self.end();
                Ok(())
            }
            Event::Text(text) => self.text(&text.xml10_content()),
            Event::CData(text) => self.text(&text.xml10_content()),
            Event::GeneralRef(name) => {
                self.text(&unescape(&format!("&{};", &*name)).map_err(damaged)?)
            }
            Event::DocType(_) => Err(Error::unsupported(
                "XML with a DOCTYPE, which can declare entities and name other files,",
                "remove it",
            )),
            _ => Ok(()),
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        // A tree's nodes lie inside one another.
        let depth = self.open.len() + self.skipped;
        limits::DEPTH.check(depth.saturating_sub(limits::NESTING.most))?;
        let name = tag.local_name().into_inner();
        if self.skipped > 0 || name == "Extension" {
            self.skipped += 1;
            return Ok(());
        } else if self.open.is_empty() && !self.document.tags.is_empty() {
            return Err(damaged("it has a second root"));
        }
        let (name, first) = (self.number(name)?, self.document.attributes.len());
        for (count, attribute) in (1..).zip(tag.attributes()) {
            limits::XML_ATTRIBUTES.check(count)?;
            let attribute = attribute.map_err(damaged)?;
            let key = attribute.key.into_inner();
            let key = match key.strip_prefix("x-") {
                Some(bare) if VENDOR_ATTRIBUTES.contains(&bare) => bare,
                Some(_) => return Err(refuse(format_args!("the attribute {}", quote(key)))),
                None => key,
            };
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)?;
            let pair = (self.number(key)?, self.document.keep(&value)?);
            self.document.attributes.push(pair);
        }
        let text = self.document.keep("")?;
        let Document { tags, attributes, .. } = &mut self.document;
        limits::XML_PARTS.check(tags.len() + attributes.len())?;
        self.open.push(tags.len());
        tags.push(Tag { name, first_attribute: first as u32, end: 0, text });
        Ok(())
    }

    fn end(&mut self) {
        if self.skipped > 0 {
            self.skipped -= 1;
        } else if let Some(position) = self.open.pop() {
            self.document.tags[position].end = self.document.tags.len() as u32;
        }
    }

    fn text(&mut self, text: &str) -> Result<()> {
        let last = self.document.tags.len().wrapping_sub(1);
        if self.skipped == 0 && self.open.last() == Some(&last) {
            self.document.tags[last].text.end = self.document.keep(text)?.end;
        }
        Ok(())
    }

    fn number(&mut self, name: &str) -> Result<u32> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        let number = limits::PMML_FIELDS.check(self.numbers.len())? as u32;
        self.numbers.insert(name.into(), number);
        self.document.names.push(name.into());
        Ok(number)
    }
}

impl<'a> Element<'a> {
    fn tag(self) -> &'a Tag {
        &self.document.tags[self.position]
    }

    /// The name, without any prefix.
    pub fn name(self) -> &'a str {
        &self.document.names[self.tag().name as usize]
    }

    pub fn text(self) -> &'a str {
        self.document.letters(&self.tag().text)
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let Document { tags, attributes, names, .. } = self.document;
        let next = tags.get(self.position + 1).map(|it| it.first_attribute as usize);
        let own =
            &attributes[self.tag().first_attribute as usize..next.unwrap_or(attributes.len())];
        own.iter().map(move |(name, value)| (&*names[*name as usize], self.document.letters(value)))
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.tag().end as usize;
        let at = move |position| (position < end).then_some(Self { position, ..self });
        std::iter::successors(at(self.position + 1), move |child| at(child.tag().end as usize))
    }

    /// This element and all inside it, in the file's order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.position..self.tag().end as usize).map(move |position| Self { position, ..self })
    }

    /// What reading it costs: one for each element inside, and for every eight letters.
    pub fn size(self) -> usize {
        let end = self.tag().end as usize;
        let letters = self.document.tags[end - 1].text.end - self.tag().text.start;
        end - self.position + letters as usize / 8
    }
}
