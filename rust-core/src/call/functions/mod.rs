//! The SQL functions, one to a file.

mod audit;
mod baseline;
mod compare;
mod explain;
mod info;
mod leaves;
mod metrics;
mod named;
mod outputs;
mod predict;
mod prepared;
mod problem;
mod score;
mod try_score;

use super::Function;

static ALL: &[Function] = &[
    audit::FUNCTION,
    baseline::FUNCTION,
    compare::FUNCTION,
    explain::FUNCTION,
    info::FUNCTION,
    leaves::FUNCTION,
    metrics::FUNCTION,
    outputs::FUNCTION,
    predict::FUNCTION,
    prepared::FUNCTION,
    problem::FUNCTION,
    score::FUNCTION,
    try_score::FUNCTION,
];

impl Function {
    /// The function of this name, such as `scoredata_predict`.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|function| function.name == name)
    }
}
