//! `scoredata_outputs`: the score of each of a model's outputs, by name.

use crate::call::Reply;
use crate::call::function::{Function, Given, Kind, Scalar};
use crate::error::Result;

pub const FUNCTION: Function = Function::new(
    "scoredata_outputs",
    "map<string,double>",
    Kind::Scalar(|_| Ok(Box::new(Outputs))),
);

struct Outputs;

impl Scalar for Outputs {
    fn write(&mut self, mut given: Given<'_, '_>, reply: &mut Reply) -> Result<()> {
        let outputs = given.scorer.model().outputs();
        reply.items(outputs.len());
        for (position, output) in outputs.iter().enumerate() {
            reply.put(&output.name).put(given.scored.scores(position)[0]);
        }
        Ok(())
    }
}
