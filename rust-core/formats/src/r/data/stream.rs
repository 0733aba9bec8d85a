//! R's serialization format. Vectors stay where they lie in the file, so training data costs nothing.

use std::cell::Cell;

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::kind;
use crate::bytes::Bytes;

const HAS_ATTRIBUTES: u32 = 1 << 9;
const HAS_TAG: u32 = 1 << 10;
/// The length that stands for NA in a text, and for one of over 31 bits in a vector.
const NO_LENGTH: u32 = u32::MAX;
/// What may be read of any file, besides the allowance for its size.
const FREE_READS: usize = 1 << 22;

/// One object. Its content starts in the file if it is plain, and otherwise among the links.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub kind: u8,
    pub start: u32,
    pub len: u32,
    pub attributes: u32,
}

/// All objects of a file. The first is NULL.
pub struct Heap<'a> {
    pub(super) file: &'a [u8],
    pub(super) nodes: Vec<Node>,
    /// The objects that others hold. The first is the file's own.
    pub(super) links: Vec<u32>,
    /// Whether unmarked text is in Windows-1252 or Latin-1.
    pub(super) is_western: bool,
    /// The values that have been read, where a shared one counts each time.
    reads: Cell<usize>,
}

/// How the next object is written. Byte code has a notation of its own.
#[derive(Clone, Copy)]
enum Form {
    Item,
    Constants,
    Constant,
}

/// Objects that have yet to be read.
#[derive(Clone, Copy)]
enum Pending {
    Links { next: u32, count: u32, form: Form },
    AttributesOf(u32),
}

/// Reads without recursion, since a formula nests as deeply as it has terms.
struct Parser<'a> {
    heap: Heap<'a>,
    rest: Bytes<'a>,
    pending: Vec<Pending>,
    /// The symbols and environments, which are written only once.
    shared: Vec<u32>,
}

fn without_mark(file: &[u8]) -> &[u8] {
    match file {
        [b'R', b'D', b'X' | b'A' | b'B', b'2' | b'3', b'\n', rest @ ..] => rest,
        _ => file,
    }
}

/// Whether R wrote this file, in any of its notations.
pub fn is_saved_object(file: &[u8]) -> bool {
    matches!(
        without_mark(file),
        [b'X', b'\n', 0, 0, 0, ..]
            | [b'B', b'\n', 2 | 3, 0, 0, 0, ..]
            | [b'A', b'\n', b'2' | b'3', b'\n', b'1'..=b'9', ..]
    )
}

impl<'a> Heap<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let Some(rest) = without_mark(file).strip_prefix(b"X\n") else {
            let what = "an R object that was saved with ascii = TRUE or xdr = FALSE";
            return Err(Error::unsupported(what, "save it again with saveRDS(model, file)"));
        };
        let (nodes, reads) = (vec![Node::default()], Cell::new(0));
        let heap = Self { file, nodes, links: Vec::new(), is_western: false, reads };
        let rest = Bytes::new(rest);
        let mut parser = Parser { heap, rest, pending: Vec::new(), shared: Vec::new() };
        parser.header()?;
        parser.expect(1, Form::Item)?;
        parser.run()?;
        Ok(parser.heap)
    }

    /// Counts values that are read. Once there were too many, it fails for good.
    pub fn charge(&self, values: usize) -> Result<()> {
        self.reads.set(self.reads.get().saturating_add(values));
        let reads = limits::R_VALUES.check(self.reads.get())?;
        limits::R_READS.check(reads.saturating_sub(FREE_READS) / self.file.len())?;
        Ok(())
    }
}

impl Parser<'_> {
    fn word(&mut self) -> Result<u32> {
        self.rest.array().map(u32::from_be_bytes)
    }

    fn header(&mut self) -> Result<()> {
        let [version, _writer, _oldest_reader] = [self.word()?, self.word()?, self.word()?];
        if !(2..=3).contains(&version) {
            let what = format_args!("version {version} of R's format");
            return Err(Error::unsupported(what, "save it with version = 3"));
        }
        if version == 3 {
            let length = self.word()? as usize;
            let encoding = self.rest.take(length)?;
            self.heap.is_western = matches!(encoding, b"CP1252" | b"latin1" | b"ISO-8859-1");
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        while let Some(pending) = self.pending.pop() {
            limits::R_DEPTH.check(self.pending.len())?;
            match pending {
                Pending::Links { count: 0, .. } => {}
                Pending::Links { next, count, form } => {
                    if count > 1 {
                        self.pending.push(Pending::Links {
                            next: next + 1,
                            count: count - 1,
                            form,
                        });
                    }
                    self.heap.links[next as usize] = match form {
                        Form::Item => self.item()?,
                        Form::Constants => self.list(kind::LIST, Form::Constant)?,
                        Form::Constant => self.constant()?,
                    };
                }
                Pending::AttributesOf(node) => {
                    self.heap.nodes[node as usize].attributes = self.item()?;
                }
            }
        }
        Ok(())
    }

    /// Makes room for objects that come next, and returns the first link.
    fn expect(&mut self, count: u32, form: Form) -> Result<u32> {
        let next = self.reserve(count)?;
        self.pending.push(Pending::Links { next, count, form });
        Ok(next)
    }

    fn reserve(&mut self, count: u32) -> Result<u32> {
        let first = self.heap.links.len();
        let all = limits::R_OBJECTS.check(first + count as usize)?;
        // Every object takes four bytes, and at most one link in three stays empty.
        if all > self.heap.file.len() / 2 {
            return Err(Error::malformed("it declares more objects than it holds"));
        }
        self.heap.links.resize(all, 0);
        Ok(first as u32)
    }

    fn add(&mut self, kind: u8, start: u32, len: u32) -> Result<u32> {
        self.heap.nodes.push(Node { kind, start, len, attributes: 0 });
        Ok(limits::R_OBJECTS.check(self.heap.nodes.len())? as u32 - 1)
    }

    /// Has the attributes of the next node read before all that is pending so far.
    fn expect_attributes(&mut self, has_any: bool) {
        self.pending.extend(has_any.then_some(Pending::AttributesOf(self.heap.nodes.len() as u32)));
    }

    fn item(&mut self) -> Result<u32> {
        use kind::*;
        let flags = self.word()?;
        let (of, has_attributes) = (flags as u8, flags & HAS_ATTRIBUTES != 0);
        let node = match of {
            NOTHING => return Ok(0),
            BASE | EMPTY | 250..=GLOBAL => return self.add(of, 0, 0),
            REFERENCE => {
                let number = if flags >> 8 == 0 { self.word()? } else { flags >> 8 };
                let known = self.shared.get((number as usize).wrapping_sub(1)).copied();
                return known.ok_or_else(|| Error::malformed("it refers to an absent object"));
            }
            PAIR | CLOSURE | PROMISE | CALL | DOTS => {
                return self.cell(of, [has_attributes, flags & HAS_TAG != 0], Form::Item);
            }
            SYMBOL => self.texts(of, 1)?,
            PERSISTENT | PACKAGE | NAMESPACE => {
                let [_, count] = [self.word()?, self.word()?];
                self.texts(of, count)?
            }
            // An environment's parent, frame and table; or a vector's class and state.
            ENVIRONMENT | ALTERNATIVE => {
                self.rest.take(if of == ENVIRONMENT { 4 } else { 0 })?;
                self.expect_attributes(true);
                self.holder(of, if of == ENVIRONMENT { 3 } else { 2 })?
            }
            _ => {
                self.expect_attributes(has_attributes);
                self.content(of)?
            }
        };
        if matches!(of, SYMBOL | PERSISTENT | PACKAGE | NAMESPACE | ENVIRONMENT | POINTER | WEAK) {
            self.shared.push(node);
        }
        Ok(node)
    }

    /// An object whose attributes follow it.
    fn content(&mut self, of: u8) -> Result<u32> {
        use kind::*;
        let width = match of {
            LIST | EXPRESSIONS => return self.list(of, Form::Item),
            TEXTS => return self.length().and_then(|count| self.texts(of, count)),
            POINTER => return self.holder(of, 2),
            WEAK | S4 => return self.add(of, 0, 0),
            BYTE_CODE => return self.word().and_then(|_repeats| self.byte_code()),
            RAW | SPECIAL | BUILTIN | LETTERS => 1,
            LOGICALS | INTEGERS => 4,
            DOUBLES => 8,
            COMPLEX => 16,
            _ => return Err(Error::malformed(format!("it holds an object of the type {of}"))),
        };
        let (count, start) = (self.length()?, self.position());
        self.rest.take(count as usize * width)?;
        self.add(of, start, count)
    }

    fn position(&self) -> u32 {
        (self.heap.file.len() - self.rest.remaining()) as u32
    }

    fn length(&mut self) -> Result<u32> {
        let length = self.word()?;
        Ok(limits::FILE_BYTES.check(length as usize)? as u32)
    }

    fn holder(&mut self, of: u8, count: u32) -> Result<u32> {
        let start = self.expect(count, Form::Item)?;
        self.add(of, start, count)
    }

    fn list(&mut self, of: u8, form: Form) -> Result<u32> {
        let count = self.length()?;
        let start = self.expect(count, form)?;
        self.add(of, start, count)
    }

    fn texts(&mut self, of: u8, count: u32) -> Result<u32> {
        let start = self.position();
        (0..count).try_for_each(|_| letters(&mut self.rest).map(drop))?;
        self.add(of, start, count)
    }

    /// A tag, a value and the rest of a list. A closure has its environment, arguments and body there.
    fn cell(&mut self, of: u8, [has_attributes, has_tag]: [bool; 2], form: Form) -> Result<u32> {
        let next = self.reserve(3)?;
        self.pending.push(Pending::Links { next: next + 1, count: 2, form });
        self.pending.extend(has_tag.then_some(Pending::Links { next, count: 1, form: Form::Item }));
        self.expect_attributes(has_attributes);
        self.add(of, next, 3)
    }

    fn byte_code(&mut self) -> Result<u32> {
        let constants = self.expect(1, Form::Constants)?;
        self.expect(1, Form::Item)?;
        self.add(kind::BYTE_CODE, constants, 1)
    }

    fn constant(&mut self) -> Result<u32> {
        use kind::*;
        let mut of = self.word()?;
        if of == u32::from(REPEATED) {
            [_, of] = [self.word()?, self.word()?];
        }
        match u8::try_from(of) {
            Ok(BYTE_CODE) => self.byte_code(),
            // What is repeated has been read in another place, which is enough to search it.
            Ok(REPEAT) => self.word().map(|_| 0),
            Ok(of @ (PAIR | CALL)) => self.cell(of, [false, true], Form::Constant),
            Ok(PAIR_WITH_ATTRIBUTES) => self.cell(PAIR, [true; 2], Form::Constant),
            Ok(CALL_WITH_ATTRIBUTES) => self.cell(CALL, [true; 2], Form::Constant),
            _ => self.item(),
        }
    }
}

/// One text with its flags, or `None` for NA.
pub(super) fn letters<'a>(rest: &mut Bytes<'a>) -> Result<Option<(u32, &'a [u8])>> {
    let [flags, length] = [rest.array()?, rest.array()?].map(u32::from_be_bytes);
    if flags as u8 != kind::LETTERS || flags & HAS_ATTRIBUTES != 0 {
        return Err(Error::malformed("a vector of texts holds something else"));
    }
    Ok(if length == NO_LENGTH { None } else { Some((flags, rest.take(length as usize)?)) })
}
