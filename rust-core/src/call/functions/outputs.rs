//! `scoredata_outputs`: the score of each of a model's outputs, by name.

use super::named::{Named, map_type};
use crate::call::function::{Function, Kind};

pub const FUNCTION: Function = Function::new(
    "scoredata_outputs",
    map_type,
    Kind::Scalar(|scorer, results| {
        Ok(Box::new(Named::new(scorer.output_names(), results, |scored, output, values| {
            values.extend(scored.scores(output).iter().copied().map(Some));
        })))
    }),
);
