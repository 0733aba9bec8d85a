//! The one way in for hosts. They bring files and columns; this layer decides everything else.
//!
//! A [`Plan`] makes every check that needs no row. Each thread then starts its own [`Call`], which
//! takes batches or single rows and returns [`Results`].

mod argument;
mod bind;
mod cache;
mod disk;
mod files;
mod flat;
mod function;
mod functions;
mod packed;
mod plan;
mod results;
mod run;
mod sql;
mod tally;

pub use argument::ModelArgument;
pub use bind::Columns;
pub use cache::Cache;
pub use disk::Disk;
pub use files::Files;
pub use flat::Extras;
pub use function::Function;
pub use plan::Plan;
pub use results::{ResultColumn, ResultValues, Results, Span};
pub use run::Call;
pub use tally::Tally;
