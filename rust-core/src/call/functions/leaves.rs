//! `scoredata_leaves`: the leaf that a row reaches in each tree.

use crate::call::Reply;
use crate::call::function::{Function, Given, Kind, Scalar};
use crate::error::Result;

pub const FUNCTION: Function = Function::new(
    "scoredata_leaves",
    "array<int>",
    Kind::Scalar(|_| Ok(Box::new(Leaves(Vec::new())))),
);

struct Leaves(Vec<i32>);

impl Scalar for Leaves {
    fn write(&mut self, mut given: Given<'_, '_>, reply: &mut Reply) -> Result<()> {
        given.scored.leaves(0, &mut self.0);
        reply.put(&self.0);
        Ok(())
    }
}
