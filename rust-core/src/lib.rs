//! Reads the files of trained models, and scores rows as their trainers do.
//!
//! The library prints nothing and starts no threads. A host [plans](Plan) a call once, and each of
//! its threads then runs it on batches of columns:
//!
//! ```
//! use scoredata_core::{Batch, Cache, Columns, Data, Disk, Function};
//! use scoredata_core::{ModelArgument, Options, Plan, Value};
//!
//! let name = "../tests/fixtures/h2o_gbm_stump_level_mojo/model.zip".into();
//! let model = ModelArgument { name, options: Options::parse("unseen=null")? };
//! let columns = Columns::of_text(&["id".into(), "Plan".into()]);
//! let function = Function::named("scoredata").unwrap();
//! let plan = Plan::new(function, &[model], &columns, &mut Disk, &Cache::new())?;
//! assert_eq!(plan.used_columns(), [1]);
//!
//! let plans = Data::Values(vec![Value::Text(b"plus"), Value::Text(b"gold")]);
//! let batch = Batch { rows: 2, arrays: vec![plans.into()] };
//! let mut call = plan.start()?;
//! let results = call.run(&batch);
//! assert!(matches!(results.column.value(0), Value::Double(_)));
//! assert_eq!(results.column.value(1), Value::Null);
//! # Ok::<(), scoredata_core::Error>(())
//! ```

mod additive;
pub mod audit;
mod call;
pub mod compare;
mod explain;
pub mod file_name;
pub mod info;
mod input;
pub mod metrics;
mod options;
mod predictor;
mod reasons;
mod scorer;
mod scoring;
mod summary;
mod verdicts;

use scoredata_engine::{self as engine, shap};
use scoredata_formats as formats;
use scoredata_model::{self as model, error};
pub use scoredata_model::{limits, text};

pub use call::{
    Cache, Call, Columns, Disk, Extras, Files, Function, ModelArgument, Plan, ResultColumn,
    ResultValues, Results, Span, Tally,
};
pub use error::{Error, Result, counted, quote};
pub use formats::{Recipe, check_model, check_step};
pub use input::{
    Array, Batch, ColumnType, Data, Encoder, Fault, Flaw, InputKind, LevelsFile, RowFlags, Status,
    Texts, Value, bind_by_name, bind_by_position, fold_name, list, list_names, spells_single,
};
pub use model::{NumberType, Schema, Task};
pub use options::{Bind, OPTIONS, Options, Spelling};
pub use predictor::Predictor;
pub use reasons::{GroupsFile, Reason};
pub use scorer::Scorer;
pub use scoring::{Predicted, Scored, Workspace};

/// The layers below a call, for this project's own tests and benchmarks.
#[doc(hidden)]
pub mod internals {
    pub use crate::engine::{EngineChoice, Inputs, Instructions};
    pub use crate::explain::Explainer;
    pub use crate::formats::{read_model, read_prepared};
    pub use crate::input::Row;
    pub use crate::model::{Model, TextList, fingerprint};
    pub use crate::reasons::BIAS;
}
