//! The objects of one file. They refer to each other by index, so sharing and cycles cost nothing.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::fmt;

use scoredata_model::error::{Error, Result, shorten};
use scoredata_model::limits;

use super::dtype::Dtype;

/// A small file may be read as often as one of this size.
const LEAST_BYTES: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Id(u32);

impl Id {
    pub const NONE: Self = Self(0);
}

pub(super) enum Node<'f> {
    None,
    Bool(bool),
    Int(i64),
    /// A value that no reader needs, such as an integer of more than 64 bits.
    Opaque,
    Float(f64),
    Text(Cow<'f, str>),
    Bytes(Cow<'f, [u8]>),
    /// A string of Python 2, which may be meant as text or as bytes.
    OldText(Cow<'f, [u8]>),
    List(Vec<Id>),
    Tuple(Vec<Id>),
    Set(Vec<Id>),
    /// Keys and values in turn.
    Dict(Vec<Id>),
    /// A class or function: the texts of its module and its name.
    Global(Id, Id),
    Instance(Box<Instance>),
    Dtype(Box<Layout>),
    Array(Box<Array>),
}

/// What calling a class or function would have made.
pub(super) struct Instance {
    pub class: Id,
    pub arguments: Id,
    pub state: Id,
    /// What was appended to it.
    pub items: Vec<Id>,
    /// The keys and values that were set in it, in turn.
    pub entries: Vec<Id>,
}

/// The name of a class or function. Code that was pickled by value is in `__main__`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub module: &'a str,
    pub name: &'a str,
}

impl<'a> Name<'a> {
    /// The first part of the module's name, which stays when a release moves a class.
    pub fn package(self) -> &'a str {
        match self.module.split('.').next().unwrap_or_default() {
            "__builtin__" => "builtins",
            "copy_reg" => "copyreg",
            package => package,
        }
    }

    /// The package and the name, to match on.
    pub fn parts(self) -> (&'a str, &'a str) {
        (self.package(), self.name)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", shorten(self.module), shorten(self.name))
    }
}

pub(super) struct Layout {
    pub dtype: Dtype,
    pub has_objects: bool,
    pub fields: Vec<Field>,
    /// The nanoseconds of one step of a `datetime64`.
    pub tick: Option<i64>,
}

/// One part of each record.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub name: Id,
    pub dtype: Dtype,
    pub offset: usize,
}

pub(super) struct Array {
    pub dtype: Dtype,
    /// Where the fields of its records are described.
    pub layout: Id,
    pub shape: Vec<usize>,
    /// All cells in row-major order: their bytes, or a tuple of objects and texts.
    pub data: Id,
}

pub struct Graph<'f> {
    nodes: Vec<Node<'f>>,
    pub(super) root: Id,
    file_bytes: usize,
    copied_bytes: usize,
    objects_read: Cell<usize>,
    values_read: Cell<usize>,
    /// The limit that a reader has met, for those of its questions that cannot fail.
    pub(super) exceeded: OnceCell<Error>,
    is_from_numpy_1: OnceCell<bool>,
}

impl<'f> Graph<'f> {
    pub(super) fn new(file_bytes: usize) -> Self {
        Self {
            nodes: vec![Node::None],
            root: Id::NONE,
            file_bytes,
            copied_bytes: 0,
            objects_read: Cell::new(0),
            values_read: Cell::new(0),
            exceeded: OnceCell::new(),
            is_from_numpy_1: OnceCell::new(),
        }
    }

    /// Accounts for reading some objects, and the cells or bytes in them, at a depth.
    pub(super) fn visit(&self, objects: usize, cells: usize, depth: usize) -> Result<()> {
        let add = |total: &Cell<usize>, more| {
            total.set(total.get().saturating_add(more));
            total.get()
        };
        limits::PICKLE_READS
            .check(add(&self.values_read, objects + cells) / self.file_bytes.max(LEAST_BYTES))
            .and_then(|_| limits::PICKLE_VISITS.check(add(&self.objects_read, objects)))
            .and_then(|_| limits::NESTING.check(depth))
            .map(drop)
            .map_err(|error| self.exceeded.get_or_init(|| error).clone())
    }

    /// Whether the file names a module that NumPy 2 renamed.
    pub(super) fn is_from_numpy_1(&self) -> bool {
        let is_old = |node: &Node<'_>| match node {
            &Node::Global(module, _) => {
                self.text(module).is_some_and(|it| it.starts_with("numpy.core"))
            }
            _ => false,
        };
        *self.is_from_numpy_1.get_or_init(|| self.nodes.iter().any(is_old))
    }

    /// Accounts for bytes that are about to be copied.
    pub(super) fn copy(&mut self, bytes: usize) -> Result<()> {
        self.copied_bytes = limits::FILE_BYTES.check(self.copied_bytes.saturating_add(bytes))?;
        Ok(())
    }

    pub(super) fn add(&mut self, node: Node<'f>) -> Result<Id> {
        let id = Id(limits::PICKLE_OBJECTS.check(self.nodes.len())? as u32);
        self.nodes.push(node);
        Ok(id)
    }

    pub(super) fn add_text(&mut self, text: impl Into<Cow<'f, str>>) -> Result<Id> {
        self.add(Node::Text(text.into()))
    }

    pub(super) fn add_instance(&mut self, class: Id, arguments: Id) -> Result<Id> {
        let (items, entries) = (Vec::new(), Vec::new());
        let instance = Instance { class, arguments, state: Id::NONE, items, entries };
        self.copy(size_of::<Instance>())?;
        self.add(Node::Instance(Box::new(instance)))
    }

    pub(super) fn node(&self, id: Id) -> &Node<'f> {
        &self.nodes[id.0 as usize]
    }

    pub(super) fn node_mut(&mut self, id: Id) -> &mut Node<'f> {
        &mut self.nodes[id.0 as usize]
    }

    pub(super) fn text(&self, id: Id) -> Option<&str> {
        match self.node(id) {
            Node::Text(text) => Some(text),
            Node::OldText(bytes) if bytes.len() <= 1 << 12 => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    pub(super) fn bytes(&self, id: Id) -> Option<&[u8]> {
        match self.node(id) {
            Node::Bytes(bytes) | Node::OldText(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub(super) fn size(&self, id: Id) -> Option<usize> {
        match *self.node(id) {
            Node::Int(number) => number.try_into().ok(),
            Node::Bool(truth) => Some(truth.into()),
            _ => None,
        }
    }

    /// The items of a list or tuple. Anything else has none.
    pub(super) fn items(&self, id: Id) -> &[Id] {
        match self.node(id) {
            Node::List(items) | Node::Tuple(items) => items,
            _ => &[],
        }
    }

    /// The keys and values of a dict. Anything else has none.
    pub(super) fn pairs(&self, id: Id) -> &[[Id; 2]] {
        match self.node(id) {
            Node::Dict(entries) => entries.as_chunks().0,
            _ => &[],
        }
    }

    pub(super) fn name(&self, id: Id) -> Option<Name<'_>> {
        let &Node::Global(module, name) = self.node(id) else { return None };
        // A longer text names nothing, and would be slow to search each time.
        let text = |id| self.text(id).filter(|text| text.len() <= 1 << 9);
        Some(Name { module: text(module)?, name: text(name)? })
    }
}
