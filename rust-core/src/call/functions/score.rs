//! `scoredata`: the score of a row.

use crate::call::Reply;
use crate::call::function::{Function, Given, Kind, Scalar};
use crate::error::Result;

pub const FUNCTION: Function = Function::new(
    "scoredata",
    "double",
    Kind::Scalar(|it| it.check_one_target().map(|()| Box::new(Score) as _)),
);

struct Score;

impl Scalar for Score {
    fn write(&mut self, mut given: Given<'_, '_>, reply: &mut Reply) -> Result<()> {
        reply.put(given.scored.scores(0)[0]);
        Ok(())
    }
}
