//! What a field or an expression holds.

use std::rc::Rc;

use foldhash::HashMap;
use scoredata_model::error::Result;
use scoredata_model::{Val, limits};

use super::element::number;
use super::xml::Element;

/// Of two types of numbers, the later holds the result of their arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DataType {
    Boolean,
    Integer,
    Float,
    Double,
    Text,
    Time,
}

/// What equal values share, however they are spelled.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Text(Box<str>),
}

/// Distinct values of one type, each with its first spelling.
#[derive(Clone)]
pub struct Levels {
    pub of: DataType,
    pub names: Vec<String>,
    positions: HashMap<Key, usize>,
    /// Whether the code after the last level occurs too, and stands for any other value.
    pub is_open: bool,
}

#[derive(Clone)]
pub struct Value<'a> {
    /// The value itself, or its position among `levels` if there are any.
    pub val: Val,
    pub of: DataType,
    pub levels: Option<Rc<Levels>>,
    /// 1 for the rows in which it cannot be computed. They fail only if the value is used.
    pub fault: Option<Val>,
    /// Its spelling, if it is a constant.
    pub literal: Option<&'a str>,
}

impl DataType {
    /// The type that an element declares, if it declares one.
    pub fn declared_by(element: Element<'_>) -> Result<Option<Self>> {
        Ok(Some(match element.get("dataType") {
            None => return Ok(None),
            Some("boolean") => Self::Boolean,
            Some("integer") => Self::Integer,
            Some("float") => Self::Float,
            Some("double") => Self::Double,
            Some("string") => Self::Text,
            Some("date" | "dateTime") => Self::Time,
            Some(_) => return Err(element.refused_for("dataType")),
        }))
    }

    /// The type of a constant that declares none.
    pub fn spelled_by(text: &str) -> Self {
        match number(text) {
            _ if text.trim_ascii().parse::<i64>().is_ok() => Self::Integer,
            Some(_) => Self::Double,
            None => Self::Text,
        }
    }

    pub fn is_number(self) -> bool {
        self <= Self::Double
    }

    /// The number that a text spells, to a field of this type.
    pub fn number(self, text: &str) -> Option<f64> {
        let is = |word: &str| text.trim_ascii().eq_ignore_ascii_case(word);
        let number = match self {
            Self::Float => number(text)
                .and_then(|_| fast_float2::parse::<f32, _>(text.trim_ascii()).ok().map(f64::from)),
            _ => number(text),
        };
        number.or_else(|| (is("true") || is("false")).then(|| is("true").into()))
    }

    fn key(self, text: &str) -> Option<Key> {
        match self {
            Self::Text | Self::Time => Some(Key::Text(text.into())),
            _ => self
                .number(text)
                .filter(|it| !it.is_nan())
                .map(|it| Key::Number((it + 0.0).to_bits())),
        }
    }
}

impl Levels {
    /// A name that spells no value of the type is left out, since no value could equal it.
    pub fn new(of: DataType, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut all = Self { of, names: Vec::new(), positions: HashMap::default(), is_open: false };
        names.into_iter().try_for_each(|name| all.add(name.as_ref()).map(drop))?;
        Ok(all)
    }

    /// The position of a value, which is added if it is new.
    pub fn add(&mut self, name: &str) -> Result<Option<usize>> {
        let Some(key) = self.of.key(name) else { return Ok(None) };
        let count = limits::LEVEL_NAMES.check(self.names.len())?;
        let position = *self.positions.entry(key).or_insert(count);
        if position == count {
            self.names.push(name.to_owned());
        }
        Ok(Some(position))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(&self.of.key(name)?).copied()
    }

    /// What going through them costs: one for each, and for every eight letters.
    pub fn size(&self) -> usize {
        self.names.iter().map(|name| 1 + name.len() / 8).sum()
    }

    /// The number of codes that occur.
    pub fn codes(&self) -> usize {
        self.names.len() + usize::from(self.is_open)
    }
}

impl Value<'_> {
    pub fn new(val: Val, of: DataType) -> Self {
        Self { val, of, levels: None, fault: None, literal: None }
    }

    pub fn coded(code: Val, levels: Rc<Levels>) -> Self {
        Self { val: code, of: levels.of, levels: Some(levels), fault: None, literal: None }
    }

    pub fn with_fault(self, fault: Option<Val>) -> Self {
        Self { fault, ..self }
    }
}
