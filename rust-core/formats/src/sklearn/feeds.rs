//! What a pipeline's estimators are fed, which `scoredata_prepared` shows.

use scoredata_model::error::Result;
use scoredata_model::{Gap, Prepared, Val, join_prepared};

use super::frame::{Frame, Reader};

impl<'a> Reader<'a> {
    /// The frame as the numbers that an estimator is fed, none of which may be missing.
    pub fn fed(&mut self, frame: Frame<'a>) -> Result<Vec<Val>> {
        let frame = self.numbers(frame, Gap::Refused)?;
        self.note_feed(frame.columns.iter().map(|it| (it.full_name(), it.val)).collect())?;
        Ok(frame.vals())
    }

    /// Notes what an estimator is fed, unless it only prepares a feature or repeats the last one.
    pub fn note_feed(&mut self, columns: Prepared) -> Result<()> {
        if !self.is_quiet && self.feeds.last() != Some(&columns) {
            self.graph.spend(columns.iter().map(|it| 4 + it.0.len() / 8).sum())?;
            self.feeds.push(columns);
        }
        Ok(())
    }

    /// What all estimators have been fed.
    pub fn take_feeds(&mut self) -> Prepared {
        let all = std::mem::take(&mut self.feeds).into_iter().enumerate();
        join_prepared(all.map(|(position, own)| (position.to_string(), own)).collect())
    }
}
