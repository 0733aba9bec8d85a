//! From a user's columns and values to an encoded row. The model's feature type decides each
//! conversion, never the column's type.

mod batch;
mod binding;
mod block;
mod column_type;
mod converter;
mod doubts;
mod encoder;
mod hashed;
mod level_index;
mod levels_file;
mod messages;
mod number;
mod row;
mod rules;
mod short_text;
#[cfg(test)]
mod tests;
mod value;

pub use crate::error::list;
pub use batch::{Array, Batch, Data, Texts};
pub use binding::{bind_by_name, bind_by_position, check_order, fold_name, list_names};
pub use block::Block;
pub use column_type::ColumnType;
pub use converter::InputKind;
pub use encoder::Encoder;
pub(crate) use levels_file::Entries;
pub use levels_file::LevelsFile;
pub use number::spells_single;
pub use row::{Fault, Row, RowFlags, Status, Tolerated};
pub use value::{Flaw, Value};
