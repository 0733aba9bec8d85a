//! A node of an ONNX graph, with its attributes. The field numbers are those of `onnx.proto`.

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::tensor::{
    self as values, BOOL, Cell, DOUBLE, FLOAT, INT32, INT64, Kind, MOST_AXES, UINT8,
};
use super::wire::Message;

const CONVERT_AGAIN: &str =
    "convert the model with skl2onnx or onnxmltools, or give the trainer's own file";

pub(super) fn refuse(what: std::fmt::Arguments<'_>) -> Error {
    Error::unsupported(format_args!("an ONNX tree ensemble with {what}"), CONVERT_AGAIN)
}

mod node {
    pub const INPUT: u64 = 1;
    pub const OUTPUT: u64 = 2;
    pub const OPERATOR: u64 = 4;
    pub const ATTRIBUTE: u64 = 5;
    pub const DOMAIN: u64 = 7;
}

mod attribute {
    pub const NAME: u64 = 1;
    pub const FLOAT: u64 = 2;
    pub const INTEGER: u64 = 3;
    pub const TEXT: u64 = 4;
    pub const TENSOR: u64 = 5;
    pub const FLOATS: u64 = 7;
    pub const INTEGERS: u64 = 8;
    pub const TEXTS: u64 = 9;
}

mod tensor {
    pub const SHAPE: u64 = 1;
    pub const TYPE: u64 = 2;
    pub const FLOATS: u64 = 4;
    pub const SMALL_INTEGERS: u64 = 5;
    pub const TEXTS: u64 = 6;
    pub const INTEGERS: u64 = 7;
    pub const NAME: u64 = 8;
    pub const RAW: u64 = 9;
    pub const DOUBLES: u64 = 10;
    pub const LOCATION: u64 = 14;
}

#[derive(Clone, Copy)]
pub(super) struct Operator<'a> {
    pub name: &'a str,
    pub is_standard: bool,
    node: Message<'a>,
}

/// Collects at most `most` items of the list `name`.
struct Collector<'a, T> {
    name: &'a str,
    most: usize,
    items: Vec<T>,
}

impl<T> Collector<'_, T> {
    #[inline]
    fn push(&mut self, item: Option<T>) -> Result<()> {
        limits::NODES.check(self.items.len() + 1)?;
        match item {
            Some(item) if self.items.len() < self.most => {
                self.items.push(item);
                Ok(())
            }
            _ => Err(wrong_list(self.name)),
        }
    }

    fn finish(mut self) -> Vec<T> {
        self.items.shrink_to_fit();
        self.items
    }
}

pub(super) fn wrong_list(name: &str) -> Error {
    Error::malformed(format!("the list {name} has a wrong length or value"))
}

/// Checks that a list is as long as the others.
pub(super) fn exactly<T>(name: &str, items: Vec<T>, count: usize) -> Result<Vec<T>> {
    if items.len() == count { Ok(items) } else { Err(wrong_list(name)) }
}

impl<'a> Operator<'a> {
    pub fn new(node: Message<'a>) -> Result<Self> {
        let is_standard = ["", "ai.onnx", "ai.onnx.ml"].contains(&node.text(node::DOMAIN)?);
        Ok(Self { name: node.text(node::OPERATOR)?, is_standard, node })
    }

    pub fn inputs(self) -> impl Iterator<Item = Result<&'a str>> {
        self.node.messages(node::INPUT).map(|name| name?.as_text())
    }

    pub fn outputs(self) -> impl Iterator<Item = Result<&'a str>> {
        self.node.messages(node::OUTPUT).map(|name| name?.as_text())
    }

    pub fn integer(self, name: &str) -> Result<Option<i64>> {
        self.attribute(name)?.integer(attribute::INTEGER)
    }

    pub fn has(self, name: &str) -> Result<bool> {
        Ok(!self.attribute(name)?.0.is_empty())
    }

    /// A float or an integer. Some writers leave out a value that is 0.
    pub fn number(self, name: &str) -> Result<Option<f64>> {
        let found = self.attribute(name)?;
        let float = found.message(attribute::FLOAT)?.0.try_into().ok().map(f32::from_le_bytes);
        let integer = found.integer(attribute::INTEGER)?.unwrap_or(0);
        Ok(self.has(name)?.then(|| float.map_or(integer as f64, f64::from)))
    }

    pub fn stored(self, name: &str) -> Result<Stored<'a>> {
        self.attribute(name)?.message(attribute::TENSOR).map(Stored)
    }

    /// A list of at most `most` words or numbers.
    pub fn cells(self, name: &str, most: usize) -> Result<Vec<Cell<'a>>> {
        let mut cells = self.texts(name, most, |it| str::from_utf8(it).ok().map(Cell::Word))?;
        cells.extend(self.numbers(name, most)?.into_iter().map(Cell::Constant));
        Ok(cells)
    }

    pub fn text(self, name: &str) -> Result<&'a str> {
        self.attribute(name)?.text(attribute::TEXT)
    }

    /// A list of at most `most` integers.
    pub fn integers<T: TryFrom<i64>>(self, name: &str, most: usize) -> Result<Vec<T>> {
        let mut list = Collector { name, most, items: Vec::new() };
        let push = |value| list.push(T::try_from(value).ok());
        self.attribute(name)?.each_integer(attribute::INTEGERS, push)?;
        Ok(list.finish())
    }

    /// A list of exactly `count` integers.
    pub fn column<T: TryFrom<i64>>(self, name: &str, count: usize) -> Result<Vec<T>> {
        exactly(name, self.integers(name, count)?, count)
    }

    /// A list of at most `most` strings, each converted.
    pub fn texts<T>(
        self,
        name: &str,
        most: usize,
        convert: impl Fn(&'a [u8]) -> Option<T>,
    ) -> Result<Vec<T>> {
        let mut list = Collector { name, most, items: Vec::new() };
        for text in self.attribute(name)?.messages(attribute::TEXTS) {
            list.push(convert(text?.0))?;
        }
        Ok(list.finish())
    }

    /// At most `most` numbers: a list or a tensor, also under `name_as_tensor`.
    pub fn numbers(self, name: &str, most: usize) -> Result<Vec<f64>> {
        let mut list = Collector { name, most, items: Vec::new() };
        for found in [self.attribute(name)?, self.attribute(&format!("{name}_as_tensor"))?] {
            let push = |bytes| list.push(Some(f32::from_le_bytes(bytes).into()));
            found.each_fixed(attribute::FLOATS, push)?;
            found.each_integer(attribute::INTEGERS, |value| list.push(Some(value as f64)))?;
            Stored(found.message(attribute::TENSOR)?).each(|value| list.push(Some(value)))?;
        }
        Ok(list.finish())
    }

    /// An attribute, which is empty if it is absent.
    fn attribute(self, name: &str) -> Result<Message<'a>> {
        for (position, found) in self.node.messages(node::ATTRIBUTE).enumerate() {
            limits::GRAPH_PARTS.check(position)?;
            let found = found?;
            if found.text(attribute::NAME)? == name {
                return Ok(found);
            }
        }
        Ok(Message::default())
    }
}

/// A tensor that the file holds.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a>(pub Message<'a>);

impl<'a> Stored<'a> {
    pub fn name(self) -> Result<&'a str> {
        self.0.text(tensor::NAME)
    }

    pub fn tensor(self) -> Result<values::Tensor<'a>> {
        let mut shape =
            Collector { name: "of a tensor's axes", most: MOST_AXES, items: Vec::new() };
        self.0.each_integer(tensor::SHAPE, |length| match shape.items.len() {
            MOST_AXES => Err(Error::unsupported(
                format_args!("an ONNX tensor with more than {MOST_AXES} axes"),
                "give the trainer's own file",
            )),
            _ => shape.push(length.try_into().ok()),
        })?;
        let (name, most) = ("of a tensor's values", values::size(&shape.items)?);
        let mut cells = Collector { name, most, items: Vec::new() };
        let kind = self.0.integer(tensor::TYPE)?.and_then(Kind::of).unwrap_or(Kind::Integer);
        if kind == Kind::Text {
            for text in self.0.messages(tensor::TEXTS) {
                cells.push(Some(Cell::Word(text?.as_text()?)))?;
            }
        } else {
            self.each(|value| cells.push(Some(Cell::Constant(value))))?;
        }
        let cells = exactly(name, cells.finish(), most)?;
        Ok(values::Tensor { kind, shape: shape.items, rows: None, cells, link: None })
    }

    fn each(self, mut visit: impl FnMut(f64) -> Result<()>) -> Result<()> {
        if self.0.integer(tensor::LOCATION)? == Some(1) {
            let what = "an ONNX model with its data in another file";
            return Err(Error::unsupported(what, "save it with save_as_external_data=False"));
        }
        match self.0.integer(tensor::TYPE)? {
            None => Ok(()),
            Some(FLOAT) => [tensor::FLOATS, tensor::RAW].into_iter().try_for_each(|field| {
                self.0.each_fixed(field, |bytes| visit(f32::from_le_bytes(bytes).into()))
            }),
            Some(DOUBLE) => [tensor::DOUBLES, tensor::RAW].into_iter().try_for_each(|field| {
                self.0.each_fixed(field, |bytes| visit(f64::from_le_bytes(bytes)))
            }),
            Some(INT32) => {
                self.0.each_integer(tensor::SMALL_INTEGERS, |value| visit(value as f64))?;
                self.0.each_fixed(tensor::RAW, |bytes| visit(i32::from_le_bytes(bytes).into()))
            }
            Some(INT64) => {
                self.0.each_integer(tensor::INTEGERS, |value| visit(value as f64))?;
                self.0.each_fixed(tensor::RAW, |bytes| visit(i64::from_le_bytes(bytes) as f64))
            }
            Some(UINT8 | BOOL) => {
                self.0.each_integer(tensor::SMALL_INTEGERS, |value| visit(value as f64))?;
                self.0.each_fixed(tensor::RAW, |[byte]| visit(byte.into()))
            }
            Some(other) => Err(Error::unsupported(
                format_args!("an ONNX tensor of type {other}"),
                "convert the model with float or double inputs",
            )),
        }
    }
}
