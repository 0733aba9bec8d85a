//! Reads a skops file as the same plain data. It is a zip archive of arrays, and of a JSON document
//! in which each object names the loader that skops would build it with.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::de::{DeserializeOwned, Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::graph::{Graph, Id, Node};
use crate::folder::Folder;
use crate::json::{self, Document};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

const SCHEMA: &str = "schema.json";

#[derive(Deserialize)]
struct Described<'a> {
    #[serde(rename = "__class__", default)]
    class: String,
    #[serde(rename = "__module__", default)]
    module: String,
    #[serde(rename = "__loader__")]
    loader: String,
    #[serde(rename = "__id__")]
    id: Option<u64>,
    #[serde(rename = "__reduce__", borrow)]
    reduce: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    key_types: Option<&'a RawValue>,
    shape: Option<&'a RawValue>,
    file: Option<String>,
}

#[derive(Deserialize)]
struct List<'a>(#[serde(borrow, deserialize_with = "json::per_feature")] Vec<&'a RawValue>);

/// The entries of a JSON object, in order.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            limits::PICKLE_ITEMS.check(self.0.len()).map_err(A::Error::custom)?;
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// Reads an archive if it is a skops file. A `schema.json` of any other kind stays in the folder.
pub fn load_skops<'f>(folder: &mut Folder<'f>) -> Result<Option<Graph<'f>>> {
    let is_own = |path: &str| [".npy", ".npz", ".bin"].iter().any(|end| path.ends_with(end));
    if !folder.contains(SCHEMA) || !folder.paths().all(|path| path == SCHEMA || is_own(path)) {
        return Ok(None);
    }
    let (graph, text) = (Graph::new(folder.unpacked_size()), folder.text(SCHEMA)?);
    // This bounds the nesting, and so the recursion below.
    Document::new(&text)?;
    let (files, objects) = Default::default();
    let mut loader = Loader { graph, folder, files, objects, parsed_bytes: 0 };
    loader.graph.root =
        loader.object(Some(serde_json::from_str(&text).map_err(json::complaint)?))?;
    Ok(Some(loader.graph))
}

struct Loader<'f, 'a> {
    graph: Graph<'f>,
    folder: &'a mut Folder<'f>,
    files: HashMap<String, Id>,
    /// An object that is shared is described in full each time, under one number.
    objects: HashMap<u64, Id>,
    parsed_bytes: usize,
}

impl<'f> Loader<'f, '_> {
    /// Parses one level of the document.
    fn parse<'t, T: Deserialize<'t>>(&mut self, part: Option<&'t RawValue>) -> Result<T> {
        let text = part.ok_or_else(|| Error::malformed("an object lacks its content"))?.get();
        self.parsed_bytes = limits::SKOPS_BYTES.check(self.parsed_bytes + text.len())?;
        serde_json::from_str(text).map_err(json::complaint)
    }

    fn member<'t>(&mut self, of: Option<&'t RawValue>, key: &str) -> Result<Option<&'t RawValue>> {
        Ok(self.parse::<Entries<'t>>(of)?.0.into_iter().find(|it| it.0 == key).map(|it| it.1))
    }

    fn object(&mut self, part: Option<&RawValue>) -> Result<Id> {
        let described: Described<'_> = self.parse(part)?;
        if let Some(&known) = described.id.and_then(|id| self.objects.get(&id)) {
            return Ok(known);
        }
        let id = self.build(&described)?;
        self.objects.extend(described.id.map(|number| (number, id)));
        Ok(id)
    }

    fn objects(&mut self, list: Option<&RawValue>) -> Result<Vec<Id>> {
        self.parse::<List<'_>>(list)?.0.into_iter().map(|it| self.object(Some(it))).collect()
    }

    fn build(&mut self, it: &Described<'_>) -> Result<Id> {
        let node = match (it.loader.as_str(), it.class.as_str()) {
            ("JsonNode", _) => literal(&self.parse::<String>(it.content)?)?,
            ("ListNode", "list") => Node::List(self.objects(it.content)?),
            ("TupleNode", _) => Node::Tuple(self.objects(it.content)?),
            ("SetNode", _) => Node::Set(self.objects(it.content)?),
            ("DictNode", "dict" | "OrderedDict" | "Bunch") => Node::Dict(self.entries(it)?),
            ("DefaultDictNode", _) => {
                return self.member(it.content, "main").and_then(|main| self.object(main));
            }
            ("TypeNode" | "FunctionNode", _) if it.content.is_none() => return self.class(it),
            ("NdArrayNode", _) if it.file.is_none() => self.array_of_objects(it)?,
            ("NdArrayNode", _) => return self.file(it, |graph, file| graph.read_npy(file)),
            ("BytesNode" | "BytearrayNode", _) => {
                return self.file(it, |_, file| Ok(Node::Bytes(file)));
            }
            ("DTypeNode", _) => {
                let empty = self.object(it.content)?;
                let Node::Array(array) = self.graph.node(empty) else { return Ok(empty) };
                return Ok(array.layout);
            }
            _ => return self.instance(it),
        };
        self.graph.add(node)
    }

    fn class(&mut self, it: &Described<'_>) -> Result<Id> {
        let module = self.graph.add_text(it.module.clone())?;
        let name = self.graph.add_text(it.class.clone())?;
        self.graph.add(Node::Global(module, name))
    }

    /// What an unknown loader would build has its class, and nothing else.
    fn instance(&mut self, it: &Described<'_>) -> Result<Id> {
        let arguments = match it.loader.as_str() {
            "TreeNode" => self.member(it.reduce, "args").and_then(|args| self.object(args))?,
            "ConstructorFromReduceNode" => self.object(it.content)?,
            "SliceNode" => {
                let ends = ["start", "stop", "step"].into_iter().map(|key| {
                    let end = self.member(it.content, key)?.map_or("null", RawValue::get);
                    self.graph.add(literal(end)?)
                });
                let ends = ends.collect::<Result<_>>()?;
                self.graph.add(Node::Tuple(ends))?
            }
            _ => Id::NONE,
        };
        let class = self.class(it)?;
        let instance = self.graph.add_instance(class, arguments)?;
        if matches!(it.loader.as_str(), "ObjectNode" | "TreeNode") && it.content.is_some() {
            let state = self.object(it.content)?;
            self.graph.set_state(instance, state)?;
        }
        Ok(instance)
    }

    /// JSON has made a text of each key, and a list beside them gives their types.
    fn entries(&mut self, it: &Described<'_>) -> Result<Vec<Id>> {
        let (types, mut entries) = (self.object(it.key_types)?, Vec::new());
        for (position, (key, value)) in
            self.parse::<Entries<'_>>(it.content)?.0.into_iter().enumerate()
        {
            let kind = self.graph.items(types).get(position).and_then(|&it| self.graph.name(it));
            let is_text = kind.is_none_or(|kind| kind.name.starts_with("str"));
            let key = if is_text { Node::Text(key.into()) } else { literal(&key)? };
            entries.extend([self.graph.add(key)?, self.object(Some(value))?]);
        }
        Ok(entries)
    }

    fn array_of_objects(&mut self, it: &Described<'_>) -> Result<Node<'f>> {
        let shape = self.object(it.shape)?;
        let shape = self.graph.shape(shape).ok_or_else(|| Error::malformed("a shape is amiss"))?;
        let mut cells = self.objects(it.content)?;
        for _ in 1..shape.len() {
            let count: usize = cells.iter().map(|&row| self.graph.items(row).len()).sum();
            self.graph.copy(limits::PICKLE_OBJECTS.check(count)? * size_of::<Id>())?;
            cells = cells.iter().flat_map(|&row| self.graph.items(row)).copied().collect();
        }
        let data = self.graph.add(Node::Tuple(cells))?;
        self.graph.array(Id::NONE, shape, false, data)
    }

    fn file(
        &mut self,
        it: &Described<'_>,
        read: fn(&mut Graph<'f>, Cow<'f, [u8]>) -> Result<Node<'f>>,
    ) -> Result<Id> {
        let path = it.file.clone().unwrap_or_default();
        if let Some(&known) = self.files.get(&path) {
            return Ok(known);
        }
        let node = read(&mut self.graph, self.folder.take(&path)?);
        let id = self.graph.add(node.map_err(|error| error.at(quote(&path)))?)?;
        self.files.insert(path, id);
        Ok(id)
    }
}

/// A plain value, as Python writes it in JSON.
fn literal(text: &str) -> Result<Node<'static>> {
    fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
        serde_json::from_str(text).map_err(json::complaint)
    }
    Ok(match text {
        "null" => Node::None,
        "true" | "false" => Node::Bool(text == "true"),
        _ if text.starts_with('"') => Node::Text(parse::<String>(text)?.into()),
        _ if text.bytes().all(|it| it.is_ascii_digit() || it == b'-') => {
            text.parse().map_or(Node::Opaque, Node::Int)
        }
        _ => text.parse().map_or(Node::Opaque, Node::Float),
    })
}
