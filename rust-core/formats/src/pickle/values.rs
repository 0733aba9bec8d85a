//! An object as one plain value.

use scoredata_model::error::{Result, quote};

use super::graph::Node;
use super::object::{Object, Place};

/// A value of Python's own, or a scalar of NumPy's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'a str),
}

impl Scalar<'_> {
    /// Its value if it is a number, as truth is in Python.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Bool(truth) => Some(u8::from(truth).into()),
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            Self::None | Self::Text(_) => None,
        }
    }

    /// Its value if it is a whole number.
    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(number),
            _ => self.number().filter(|&it| it as i64 as f64 == it).map(|it| it as i64),
        }
    }

    /// Whether it is `None` or NaN.
    pub fn is_gap(self) -> bool {
        self == Self::None || self.number().is_some_and(f64::is_nan)
    }

    /// The value as Python prints it.
    pub fn printed(self) -> String {
        match self {
            Self::Text(text) => text.to_owned(),
            Self::Float(number) if number.is_nan() => "nan".into(),
            Self::Float(_) => {
                let text = self.describe();
                let exponent =
                    text.split_once('e').and_then(|it| Some((it.0, it.1.parse::<i32>().ok()?)));
                exponent
                    .map_or(text.clone(), |(digits, exponent)| format!("{digits}e{exponent:+03}"))
            }
            _ => self.describe(),
        }
    }

    pub(super) fn describe(self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Bool(truth) => if truth { "True" } else { "False" }.into(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Text(text) => quote(text),
        }
    }
}

/// An interval as pandas prints it. `closed` names the ends that belong to it.
pub fn interval(low: Scalar<'_>, high: Scalar<'_>, closed: &str) -> String {
    let open = if matches!(closed, "left" | "both") { '[' } else { '(' };
    let close = if matches!(closed, "right" | "both") { ']' } else { ')' };
    format!("{open}{}, {}{close}", low.printed(), high.printed())
}

impl<'a> Object<'a> {
    /// Its value, if it is a plain one.
    pub fn as_scalar(self) -> Option<Scalar<'a>> {
        let place = match self.place {
            Place::Cells(cells) if cells.shape.is_empty() => match cells.data(self.graph) {
                Some(data) => return cells.values(data).next()?,
                None => self.part(cells).place,
            },
            place => place,
        };
        let text = |text: &'a [u8]| self.scan(text.len() / 4).ok().map(|()| text);
        Some(match place {
            Place::Node(Node::None) => Scalar::None,
            Place::Node(&Node::Bool(truth)) => Scalar::Bool(truth),
            Place::Node(&Node::Int(number)) | Place::Int(number) => Scalar::Int(number),
            Place::Node(&Node::Float(number)) => Scalar::Float(number),
            Place::Node(Node::Text(it)) => text(it.as_bytes()).map(|_| Scalar::Text(it))?,
            Place::Node(Node::OldText(it)) => Scalar::Text(str::from_utf8(text(it)?).ok()?),
            _ => return None,
        })
    }

    /// Its text, if it is one.
    pub fn as_text(self) -> Option<&'a str> {
        match self.as_scalar()? {
            Scalar::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_none(self) -> bool {
        matches!(self.place, Place::Node(Node::None))
    }

    pub fn scalar(self) -> Result<Scalar<'a>> {
        self.as_scalar().ok_or_else(|| self.is_not("a number or a text"))
    }

    pub fn number(self) -> Result<f64> {
        self.as_scalar().and_then(Scalar::number).ok_or_else(|| self.is_not("a number"))
    }

    pub fn integer(self) -> Result<i64> {
        self.as_scalar().and_then(Scalar::integer).ok_or_else(|| self.is_not("a whole number"))
    }

    /// Whether it is a number of Python's own that takes the type of the array that it meets, as it
    /// does from NumPy 2 on.
    pub fn is_weak_number(self) -> bool {
        self.dtype().is_none() && !self.graph.is_from_numpy_1()
    }

    /// A count or a position.
    pub fn size(self) -> Result<usize> {
        self.integer()?.try_into().map_err(|_| self.is_not("a count"))
    }

    /// As in Python, `None` and zero are false.
    pub fn boolean(self) -> Result<bool> {
        let number = self.as_scalar().and_then(Scalar::number).or(self.is_none().then_some(0.0));
        number.map(|number| number != 0.0).ok_or_else(|| self.is_not("True or False"))
    }

    pub fn text(self) -> Result<&'a str> {
        self.as_text().ok_or_else(|| self.is_not("a text"))
    }

    /// The content of bytes, a bytearray, or an array of bytes.
    pub fn bytes(self) -> Result<&'a [u8]> {
        let bytes = match self.place {
            Place::Node(Node::Bytes(bytes) | Node::OldText(bytes)) => Some(&**bytes),
            Place::Cells(cells) if cells.dtype.width == 1 => cells.data(self.graph),
            _ => None,
        };
        let bytes = bytes.ok_or_else(|| self.is_not("bytes"))?;
        self.scan(bytes.len()).map(|()| bytes)
    }
}
