//! A reader's view of one object: its class, and the way to its attributes.

use std::fmt::Display;

use scoredata_model::error::{Error, Result, quote};

use super::array::Cells;
use super::graph::{Graph, Id, Instance, Name, Node};

impl Graph<'_> {
    /// Hands the file's object to a reader. The reader may recurse freely: it is stopped once it
    /// has gone too deep, or has read shared objects too often.
    pub fn read<'a, T>(&'a self, reader: impl FnOnce(Object<'a>) -> Result<T>) -> Result<T> {
        let result = reader(Object::root(self));
        self.exceeded.get().cloned().map_or(result, Err)
    }
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub(super) graph: &'a Graph<'a>,
    pub(super) place: Place<'a>,
    /// The key of the attribute that it is, or is part of, for messages.
    label: Id,
    /// The steps that led here from the file's own object.
    depth: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Node(&'a Node<'a>),
    Cells(Cells<'a>),
    /// A member of a range.
    Int(i64),
}

impl<'a> Object<'a> {
    pub(super) fn root(graph: &'a Graph<'a>) -> Self {
        Self { graph, place: Place::Int(0), label: Id::NONE, depth: 0 }.child(graph.root)
    }

    pub(super) fn child(self, id: Id) -> Self {
        let place = match self.graph.node(id) {
            Node::Array(array) => Place::Cells(Cells::of(array)),
            node => Place::Node(node),
        };
        Self { place, depth: self.depth + 1, ..self }
    }

    /// A part of an array. A cell that holds an object is that object.
    pub(super) fn part(self, cells: Cells<'a>) -> Self {
        match cells.object(self.graph) {
            Some(id) if cells.shape.is_empty() => self.child(id),
            _ => Self { place: Place::Cells(cells), ..self },
        }
    }

    /// Accounts for reading it, and so many objects in it.
    pub(super) fn visit(self, objects: usize) -> Result<()> {
        self.graph.visit(1 + objects, 0, self.depth as usize)
    }

    /// Accounts for reading it, and so many cells or bytes in it.
    pub(super) fn scan(self, cells: usize) -> Result<()> {
        self.graph.visit(1, cells, self.depth as usize)
    }

    pub(super) fn instance(self) -> Option<&'a Instance> {
        match self.place {
            Place::Node(Node::Instance(instance)) => Some(instance),
            _ => None,
        }
    }

    /// The class of an instance, or the function whose call would have made it.
    pub fn class(self) -> Option<Name<'a>> {
        self.graph.name(self.instance()?.class)
    }

    /// The last part of that name; empty for what is no instance.
    pub fn class_name(self) -> &'a str {
        self.class().map_or("", |class| class.name)
    }

    /// The name of what is itself a class or function, such as `numpy.log1p`.
    pub fn global(self) -> Option<Name<'a>> {
        let Place::Node(&Node::Global(module, name)) = self.place else { return None };
        Some(Name { module: self.graph.text(module)?, name: self.graph.text(name)? })
    }

    /// What the class of an instance would have been called with, such as the ends of a slice.
    pub fn arguments(self) -> Result<Vec<Self>> {
        let instance = self.instance().ok_or_else(|| self.is_not("an instance"))?;
        self.children(self.graph.items(instance.arguments))
    }

    /// The whole state of an instance, for a class that does not keep it as attributes.
    pub fn state(self) -> Option<Self> {
        self.visit(0).ok()?;
        Some(self.child(self.instance()?.state)).filter(|state| !state.is_none())
    }

    /// The keys and values that serve as attributes. A class with slots keeps two dicts.
    fn named(self) -> impl DoubleEndedIterator<Item = &'a [Id; 2]> {
        let graph = self.graph;
        let lists = match self.place {
            Place::Node(Node::Dict(entries)) => [entries.as_chunks().0, &[], &[]],
            Place::Node(Node::Instance(it)) => match *graph.items(it.state) {
                [dict, slots] => [graph.pairs(dict), graph.pairs(slots), it.entries.as_chunks().0],
                _ => [graph.pairs(it.state), &[], it.entries.as_chunks().0],
            },
            _ => [&[][..]; 3],
        };
        let is_allowed = self.visit(lists.iter().map(|list| list.len()).sum()).is_ok();
        lists.into_iter().filter(move |_| is_allowed).flatten()
    }

    fn find(self, name: &str) -> Option<Self> {
        let &[label, value] = self.named().rfind(|pair| self.graph.text(pair[0]) == Some(name))?;
        Some(Self { label, ..self.child(value) })
    }

    /// An attribute of an instance, or the value of a dict under a text. It may be Python's `None`.
    pub fn attribute(self, name: &str) -> Result<Self> {
        self.find(name).ok_or_else(|| {
            let what = format_args!("{} without {}", self.describe(), quote(name));
            Error::unsupported(what, "fit it before saving it, with a release that is supported")
        })
    }

    /// An attribute, unless it is absent or Python's `None`.
    pub fn optional(self, name: &str) -> Option<Self> {
        self.find(name).filter(|value| !value.is_none())
    }

    /// An attribute that not every release has, or else the one that the others have instead.
    pub fn either(self, first: &str, second: &str) -> Result<Self> {
        self.optional(first).map_or_else(|| self.attribute(second), Ok)
    }

    pub fn has(self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn attribute_names(self) -> impl Iterator<Item = &'a str> {
        self.named().filter_map(move |pair| self.graph.text(pair[0]))
    }

    /// What it is, for a message: `sklearn.svm._classes.SVC`, `a list`, `'passthrough'`.
    pub fn describe(self) -> String {
        if let Some(name) = self.class().or(self.global()) {
            return name.to_string();
        }
        if let Some(scalar) = self.as_scalar() {
            return scalar.describe();
        }
        match self.place {
            Place::Cells(_) => "an array",
            Place::Node(Node::List(_)) => "a list",
            Place::Node(Node::Tuple(_)) => "a tuple",
            Place::Node(Node::Set(_)) => "a set",
            Place::Node(Node::Dict(_)) => "a dict",
            Place::Node(Node::Bytes(_) | Node::OldText(_)) => "bytes",
            _ => "an object without a name",
        }
        .into()
    }

    /// The error for an object that is not what a reader needs, such as `a number`.
    pub fn is_not(self, expected: impl Display) -> Error {
        let holder = self.graph.text(self.label).map_or("the pickle".into(), quote);
        let found = self.describe();
        Error::Unsupported(format!("{holder} holds {found}, where only {expected} is supported"))
    }
}
