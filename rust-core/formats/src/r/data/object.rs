//! One object of a file: its attributes, its class and its parts.

use std::borrow::Cow;
use std::fmt::Display;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::kind;
use super::stream::{Heap, Node, letters};
use crate::bytes::Bytes;

/// The mark of a text in Latin-1.
const LATIN: u32 = 1 << 14;
/// The letters in which Windows-1252 differs from Latin-1. R reads both as the former.
const WESTERN: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub(super) heap: &'a Heap<'a>,
    pub(super) node: Node,
    /// What messages call it. That never comes from the file.
    name: &'static str,
}

impl<'a> Object<'a> {
    /// What the file holds. For `save`, that is a list of the variables.
    pub fn root(heap: &'a Heap<'a>) -> Self {
        Self { heap, node: Node::default(), name: "model" }.at(heap.links[0])
    }

    /// Another object, without the wrappers in which ALTREP notes that a vector is sorted.
    fn at(self, node: u32) -> Self {
        let plain = |node: u32| Self { node: self.heap.nodes[node as usize], ..self };
        let (mut object, attributes) = (plain(node), plain(node).node.attributes);
        let link = |of: Self, at| plain(of.links().get(at).copied().unwrap_or(0));
        while object.node.kind == kind::ALTERNATIVE
            && link(link(object, 0), 1).symbol().is_some_and(|it| it.starts_with("wrap_"))
        {
            let state = link(object, 1);
            object = match state.node.kind {
                kind::PAIR => link(state, 1),
                kind::LIST => link(state, 0),
                _ => break,
            };
        }
        Self { node: Node { attributes, ..object.node }, ..object }
    }

    fn links(self) -> &'a [u32] {
        use kind::*;
        match self.node.kind {
            PAIR..=CALL | DOTS | LIST..=POINTER | ALTERNATIVE => {
                &self.heap.links[self.node.start as usize..][..self.node.len as usize]
            }
            _ => &[],
        }
    }

    /// The object at this place of one that holds others, or else NULL.
    pub(super) fn part(self, place: usize) -> Self {
        self.at(self.links().get(place).copied().unwrap_or(0))
    }

    pub(super) fn parts(self) -> impl Iterator<Item = Self> {
        self.links().iter().map(move |&node| self.at(node))
    }

    /// Counts values that are gone through without any charge to the graph.
    pub fn charge(self, values: usize) -> Result<()> {
        self.heap.charge(values)
    }

    pub fn is_null(self) -> bool {
        self.node.kind == kind::NULL
    }

    /// The error for an object that is not what its place calls for.
    pub fn is_not(self, wanted: impl Display) -> Error {
        Error::malformed(format!("its {} is not {wanted}", self.name))
    }

    /// The texts that lie at the object's place in the file. NA and those in an unknown encoding
    /// are `None`.
    pub(super) fn stored_texts(self) -> impl Iterator<Item = Option<Cow<'a, str>>> {
        let mut rest = Bytes::new(&self.heap.file[self.node.start as usize..]);
        (0..self.node.len).map(move |_| {
            let (flags, bytes) = letters(&mut rest).ok()??;
            self.heap.charge(1 + bytes.len()).ok()?;
            let is_marked = flags >> 12 & 0b100_1110 != 0;
            if flags & LATIN == 0 && (is_marked || !self.heap.is_western) {
                return str::from_utf8(bytes).ok().map(Cow::Borrowed);
            }
            let letter = |&byte: &u8| WESTERN.chars().nth(byte.wrapping_sub(0x80).into());
            Some(bytes.iter().map(|byte| letter(byte).unwrap_or((*byte).into())).collect())
        })
    }

    pub fn symbol(self) -> Option<Cow<'a, str>> {
        (self.node.kind == kind::SYMBOL).then(|| self.stored_texts().next()?)?
    }

    /// The tags and values of a pairlist or a call.
    pub(super) fn cells(self) -> impl Iterator<Item = (Option<Cow<'a, str>>, Self)> {
        let is_cell = |it: &Self| matches!(it.node.kind, kind::PAIR | kind::CALL);
        std::iter::successors(Some(self), |cell| Some(cell.part(2)))
            .take_while(move |it| is_cell(it) && self.heap.charge(1).is_ok())
            .map(|cell| (cell.part(0).symbol(), cell.part(1)))
    }

    fn named(self, name: &'static str) -> Option<Self> {
        Some(Self { name, ..self }).filter(|it| !it.is_null())
    }

    fn tagged(self, name: &'static str) -> Option<Self> {
        self.cells().find(|(tag, _)| tag.as_deref() == Some(name))?.1.named(name)
    }

    pub fn attribute(self, name: &'static str) -> Option<Self> {
        self.at(self.node.attributes).tagged(name)
    }

    /// An attribute that must be there, such as a slot of an S4 object.
    pub fn slot(self, name: &'static str) -> Result<Self> {
        self.attribute(name).ok_or_else(|| self.lacks(name))
    }

    /// The part of a list, a call or an environment with just this name, unless that is NULL.
    pub fn get(self, name: &'static str) -> Option<Self> {
        match self.node.kind {
            kind::LIST => {
                let names = self.attribute("names")?.maybe_texts().ok()?;
                self.part(names.iter().position(|it| it.as_deref() == Some(name))?).named(name)
            }
            kind::ENVIRONMENT => {
                self.heap.charge(self.part(2).links().len()).ok()?;
                self.part(2).parts().chain([self.part(1)]).find_map(|chain| chain.tagged(name))
            }
            _ => self.tagged(name),
        }
    }

    /// A part that must be there.
    pub fn field(self, name: &'static str) -> Result<Self> {
        self.get(name).ok_or_else(|| self.lacks(name))
    }

    fn lacks(self, name: &str) -> Error {
        let what = format_args!("a {} without its part {name}", self.name);
        Error::unsupported(what, "save the whole model as it was fitted")
    }

    pub fn is_list(self) -> bool {
        matches!(self.node.kind, kind::LIST | kind::PAIR)
    }

    /// The items of a list or a pairlist. NULL has none.
    pub fn items(self) -> Result<Vec<Self>> {
        let most = limits::R_ITEMS.most + 1;
        let items: Vec<_> = match self.node.kind {
            kind::LIST => self.parts().take(most).collect(),
            kind::PAIR | kind::NULL => self.cells().map(|(_, item)| item).take(most).collect(),
            _ => return Err(self.is_not("a list")),
        };
        self.charge(limits::R_ITEMS.check(items.len())?).map(|()| items)
    }

    /// The name of each item, which is empty if it has none.
    pub fn names(self) -> Result<Vec<String>> {
        let names = match self.attribute("names") {
            _ if self.node.kind == kind::PAIR => self.cells().map(|(tag, _)| tag).collect(),
            Some(names) => names.maybe_texts()?,
            None => Vec::new(),
        };
        Ok(names.into_iter().map(|it| it.unwrap_or_default().into_owned()).collect())
    }

    /// The items of a list, with their names.
    pub fn entries(self) -> Result<Vec<(String, Self)>> {
        let items = self.items()?;
        Ok(self.names()?.into_iter().chain(std::iter::repeat(String::new())).zip(items).collect())
    }

    /// The same by name, for a list that may be absent.
    pub fn map(list: Option<Self>) -> Result<HashMap<String, Self>> {
        Ok(list.map_or(Ok(Vec::new()), Self::entries)?.into_iter().rev().collect())
    }

    /// The classes, the most particular first. Those that butcher adds change no prediction.
    pub fn classes(self) -> Vec<String> {
        let mut all = self.attribute("class").and_then(|it| it.texts().ok()).unwrap_or_default();
        all.retain(|class| !class.starts_with("butchered_"));
        all
    }

    /// The most particular class, or the empty text.
    pub fn class(self) -> String {
        self.classes().into_iter().next().unwrap_or_default()
    }

    pub fn inherits(self, class: &str) -> bool {
        self.classes().iter().any(|it| it == class)
    }

    /// The class of ALTREP that saved a vector, and what it saved.
    pub fn alternative(self) -> Option<(Cow<'a, str>, Self)> {
        let class = self.part(0).part(1).symbol();
        Some((class.filter(|_| self.node.kind == kind::ALTERNATIVE)?, self.part(1)))
    }
}
