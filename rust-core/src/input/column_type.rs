//! The types of the columns that hosts pass, and of the results that they get.

use std::fmt::{self, Display};

use crate::model::NumberType;

/// The type of a column. It is displayed in SQL's notation, and widths are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// That of a bare NULL.
    Void,
    /// None is declared: each value has its own.
    Any,
    /// True or false.
    Bool,
    /// A signed integer.
    Int(u8),
    /// An unsigned integer.
    Unsigned(u8),
    /// A floating-point number.
    Float(u8),
    /// A decimal number.
    Decimal {
        /// Its digits.
        precision: u8,
        /// Those of them that follow the point.
        scale: i8,
    },
    /// A string.
    Text,
    /// A date.
    Date,
    /// A wall-clock time.
    Timestamp,
    /// An array of these items.
    List(Box<Self>),
    /// A map of these keys and values.
    Map(Box<[Self; 2]>),
    /// Named fields.
    Struct(Vec<(String, Self)>),
    /// One that no model takes, under the host's word for it.
    Other(String),
}

impl ColumnType {
    /// SQL's DOUBLE.
    pub const DOUBLE: Self = Self::Float(8);

    /// An array of `item`.
    pub fn list(item: Self) -> Self {
        Self::List(Box::new(item))
    }

    /// A map from `key` to `value`.
    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(Box::new([key, value]))
    }

    /// A struct of these fields.
    pub fn of_fields(fields: impl IntoIterator<Item = (impl Into<String>, Self)>) -> Self {
        Self::Struct(fields.into_iter().map(|(name, kind)| (name.into(), kind)).collect())
    }

    /// What such a column is to NumPy, if it holds numbers or booleans. A decimal is an object.
    pub fn number(&self) -> Option<NumberType> {
        Some(match *self {
            Self::Bool => NumberType::Bool,
            Self::Int(width) => NumberType::Int(width),
            Self::Unsigned(width) => NumberType::Unsigned(width),
            Self::Float(width) => NumberType::Float(width),
            Self::Decimal { .. } => NumberType::Object,
            _ => return None,
        })
    }

    /// Whether it is a date or a timestamp.
    pub fn is_time(&self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }

    /// Whether each row of such a column is one [`Value`](super::Value).
    pub fn is_plain(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Map(_) | Self::Struct(_) | Self::Other(_))
    }
}

impl Display for ColumnType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Void => "void",
            Self::Any => "any",
            Self::Bool => "boolean",
            Self::Int(1) => "tinyint",
            Self::Int(2) => "smallint",
            Self::Int(4) => "int",
            Self::Int(_) => "bigint",
            Self::Unsigned(width) => return write!(out, "unsigned {}", Self::Int(*width)),
            Self::Float(8) => "double",
            Self::Float(_) => "float",
            Self::Decimal { precision, scale } => {
                return write!(out, "decimal({precision},{scale})");
            }
            Self::Text => "string",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::List(item) => return write!(out, "array<{item}>"),
            Self::Map(parts) => return write!(out, "map<{},{}>", parts[0], parts[1]),
            Self::Struct(fields) => {
                let fields: Vec<_> = fields.iter().map(|it| format!("{}:{}", it.0, it.1)).collect();
                return write!(out, "struct<{}>", fields.join(","));
            }
            Self::Other(word) => word,
        })
    }
}
