//! `scoredata_prepared`: what the final estimator is fed, by name.

use super::named::{Named, map_type};
use crate::call::function::{Function, Kind};

pub const FUNCTION: Function = Function::new(
    "scoredata_prepared",
    map_type,
    Kind::Scalar(|scorer, results| {
        Ok(Box::new(Named::new(scorer.prepared_names(), results, |scored, column, values| {
            values.extend(scored.prepared(column).iter().map(|&it| (!it.is_nan()).then_some(it)));
        })))
    }),
)
.showing_prepared();
