//! Makes plain data of what `saveRDS` and `save` write. Nothing is evaluated: a function, a formula
//! or a promise is only more data.

mod call;
mod kind;
mod object;
mod stream;
mod vectors;

pub(super) use self::call::Call;
pub(super) use self::object::Object;
pub(super) use self::stream::Heap;
pub(crate) use self::stream::is_saved_object;
pub(super) use self::vectors::Numbers;
