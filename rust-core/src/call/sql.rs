//! The Rust values that have a counterpart in SQL.

use std::collections::BTreeMap;

use super::results::{ResultColumn, ResultValues, Span, mistyped};
use crate::input::ColumnType;

/// A value that can be a result, or a part of one.
pub(super) trait Sql {
    /// Its type.
    fn column_type() -> ColumnType;

    /// Appends it to a column of that type.
    fn append_to(&self, column: &mut ResultColumn);
}

impl ResultColumn {
    /// A column that holds one value.
    pub(super) fn of<T: Sql>(value: &T) -> Self {
        let mut column = Self::new(&T::column_type());
        column.push(value);
        column
    }

    /// Appends a value.
    #[inline]
    pub(super) fn push(&mut self, value: impl Sql) {
        value.append_to(self);
    }
}

macro_rules! plain {
    ($type:ty, $kind:expr, $values:pat => $list:ident) => {
        impl Sql for $type {
            fn column_type() -> ColumnType {
                $kind
            }

            #[inline]
            fn append_to(&self, column: &mut ResultColumn) {
                let $values = &mut column.values else { mistyped() };
                $list.push(*self as _);
                column.nulls.push(0);
            }
        }
    };
}
plain!(f64, ColumnType::DOUBLE, ResultValues::Doubles(numbers) => numbers);
plain!(i32, ColumnType::Int(4), ResultValues::Ints(numbers) => numbers);
plain!(u64, ColumnType::Int(8), ResultValues::Longs(numbers) => numbers);
// A text that the column holds already.
plain!(Span, ColumnType::Text, ResultValues::Texts { spans, .. } => spans);

impl Sql for str {
    fn column_type() -> ColumnType {
        ColumnType::Text
    }

    fn append_to(&self, column: &mut ResultColumn) {
        column.store(self).append_to(column);
    }
}

impl Sql for String {
    fn column_type() -> ColumnType {
        ColumnType::Text
    }

    fn append_to(&self, column: &mut ResultColumn) {
        column.push(self.as_str());
    }
}

impl<T: Sql> Sql for Option<T> {
    fn column_type() -> ColumnType {
        T::column_type()
    }

    #[inline]
    fn append_to(&self, column: &mut ResultColumn) {
        match self {
            Some(value) => column.push(value),
            None => column.push_null(),
        }
    }
}

impl<T: Sql + ?Sized> Sql for &T {
    fn column_type() -> ColumnType {
        T::column_type()
    }

    #[inline]
    fn append_to(&self, column: &mut ResultColumn) {
        (**self).append_to(column);
    }
}

impl<T: Sql> Sql for Vec<T> {
    fn column_type() -> ColumnType {
        ColumnType::list(T::column_type())
    }

    fn append_to(&self, column: &mut ResultColumn) {
        let [items] = column.push_items(self.len());
        self.iter().for_each(|item| items.push(item));
    }
}

impl<Key: Sql, Item: Sql> Sql for BTreeMap<Key, Item> {
    fn column_type() -> ColumnType {
        ColumnType::map(Key::column_type(), Item::column_type())
    }

    fn append_to(&self, column: &mut ResultColumn) {
        let [keys, items] = column.push_items(self.len());
        self.keys().for_each(|key| keys.push(key));
        self.values().for_each(|item| items.push(item));
    }
}

/// The type of the field that a function reads.
pub(super) fn type_of_field<Struct, Field: Sql>(_: fn(&Struct) -> &Field) -> ColumnType {
    Field::column_type()
}

/// Makes a type the SQL struct of these fields.
macro_rules! sql_struct {
    ($type:ty: $($field:ident)+) => {
        impl $crate::call::sql::Sql for $type {
            fn column_type() -> $crate::input::ColumnType {
                $crate::input::ColumnType::of_fields([$(
                    (stringify!($field), $crate::call::sql::type_of_field(|it: &Self| &it.$field))
                ),+])
            }

            fn append_to(&self, column: &mut $crate::call::ResultColumn) {
                let [$($field),+] = column.push_struct();
                $($field.push(&self.$field);)+
            }
        }
    };
}
pub(super) use sql_struct;
