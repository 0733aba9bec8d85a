//! Makes a baseline of an audit's rows, and gives an audit the baseline and rules of its options.

use super::baseline::Baseline;
use super::chance::share;
use super::distribution::Distribution;
use super::rules::Rule;
use super::state::{Audit, Tally};
use crate::error::{Error, Result, quote};
use crate::scorer::Scorer;

/// Two columns are in order if one of them is the lower in this share of the rows where they differ.
const ORDERED: f64 = 0.9;

impl Audit {
    /// The distributions of the rows so far.
    pub fn baseline(&self) -> Baseline {
        let rows = self.rows.saturating_sub(self.header_rows);
        let features = self.inputs.iter().map(|tally| distribution(tally, rows)).collect();
        let score = Distribution {
            name: "score".into(),
            values: self.score_values.clone(),
            mean: self.scores.summary().mean,
            ..Distribution::default()
        };
        let preparation = Some(self.preparation.clone());
        Baseline { model: self.model.clone(), preparation, rows, features, score }
    }

    /// Reads the files of the options `baseline` and `rules`.
    pub(super) fn read_files(&mut self, scorer: &Scorer) -> Result<()> {
        for (option, name) in scorer.options().kept_files() {
            let file = || scorer.file(option).ok_or_else(|| Error::File("it is absent".into()));
            let read = match option {
                "baseline" => file().and_then(|it| self.read_baseline(it)),
                "rules" => file().and_then(|it| self.read_rules(it)),
                _ => Ok(()),
            };
            read.map_err(|error| error.at(quote(name)))?;
        }
        Ok(())
    }

    fn read_baseline(&mut self, file: &[u8]) -> Result<()> {
        let baseline = Baseline::from_json(file)?;
        baseline.check_suits(self).map(|()| self.against = Some(baseline))
    }

    fn read_rules(&mut self, file: &[u8]) -> Result<()> {
        let inputs = self.inputs.iter().map(|it| (&*it.profile.name, it.profile.takes_numbers()));
        let rules = Rule::parse_all(file, &inputs.collect::<Vec<_>>())?;
        self.inputs.iter_mut().zip(rules).for_each(|(tally, rule)| tally.rule = rule);
        Ok(())
    }
}

fn distribution(tally: &Tally, rows: u64) -> Distribution {
    let is_ordered = |&(_, [lower, higher]): &(usize, [u64; 2])| {
        share(lower.max(higher), lower.saturating_add(higher)) >= ORDERED
    };
    Distribution {
        name: tally.profile.name.clone(),
        nulls: rows.saturating_sub(tally.own.accepted).saturating_sub(tally.own.rejected),
        rejected: tally.own.rejected,
        are_levels: !tally.profile.takes_numbers(),
        values: tally.values.clone(),
        mean: tally.sum.mean(),
        are_whole: tally.profile.takes_numbers() && !tally.has_fractions,
        levels: tally.levels.counts.clone(),
        order: tally.rivals.iter().map(|it| (it.column, it.order)).filter(is_ordered).collect(),
    }
}

impl Baseline {
    /// Fails unless an audit can be held against this baseline.
    pub fn check_suits(&self, audit: &Audit) -> Result<()> {
        let kinds = self.features.iter().map(|it| it.are_levels);
        self.check_made_with(&audit.model, &audit.preparation)?;
        let fault = if !kinds.eq(audit.inputs.iter().map(|it| !it.profile.takes_numbers())) {
            "the baseline was made with other options; make it again with these"
        } else if self.rows == 0 {
            "the baseline has no rows"
        } else {
            return Ok(());
        };
        Err(Error::Value(fault.into()))
    }
}
