//! H2O's exports: the MOJO, a zip archive, and the POJO, Java source that is read as text.
//!
//! h2o-genmodel is the specification. Both readers describe the trainer's columns to [`columns`],
//! hand its splits to [`forest`], and name their arithmetic to [`output`].

mod columns;
mod forest;
mod mojo;
mod output;
mod pojo;

pub(super) use self::mojo::{archive::MANIFEST, read as read_mojo};
pub use self::pojo::{is_pojo, read as read_pojo};
use scoredata_model::error::{Error, quote};

/// The refusal of a model of the algorithm that H2O calls `id`.
fn unsupported_algorithm(id: &str) -> Error {
    let (name, advice) = match id {
        "glm" => ("the POJO of a GLM".into(), "export it with download_mojo()"),
        "deeplearning" => {
            ("the POJO of a deep learning model".into(), "export it with download_mojo()")
        }
        "gblinear" => ("H2O's linear XGBoost (gblinear)".into(), "score it with h2o-genmodel"),
        _ => (format!("an H2O {} model", quote(id)), "score it with h2o-genmodel"),
    };
    Error::unsupported(name, advice)
}
