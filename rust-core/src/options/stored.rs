//! The options that an exported file holds. Those of a query overrule them.

use super::{CompileOptions, OPTIONS, Options, RoundChoice};
use crate::error::{Error, Result, quote};
use crate::model::Schema;

/// The options that a file may hold. The others say how to read a file, or how to run it.
const STORABLE: &[&str] = &[
    "null",
    "unseen",
    "invalid",
    "output",
    "class",
    "target",
    "labels",
    "trees",
    "top",
    "direction",
    "findings",
    "threshold",
];

impl Options {
    /// These options, with those of a model's file that were not given.
    pub(crate) fn over_stored(&self, schema: &Schema) -> Result<Self> {
        let mut merged = self.clone();
        for (key, value) in &schema.options {
            let position = OPTIONS.iter().position(|it| it.name == key);
            let position = position.filter(|_| STORABLE.contains(&&**key)).ok_or_else(|| {
                let (key, all) = (quote(key), STORABLE.join(", "));
                Error::Option(format!("a file cannot hold the option {key}, only {all}"))
            })?;
            if self.given >> position & 1 == 0 {
                merged.set(key, value)?;
            }
        }
        Ok(Self { given: 0, ..merged })
    }
}

impl CompileOptions {
    /// These options, with those of a model's file that they leave open.
    pub(crate) fn over_stored(&self, schema: &Schema) -> Result<Self> {
        let (own, stored) = (self.clone(), Options::default().over_stored(schema)?);
        let threshold = own.threshold.map(|own| own.or_aimed_as(&stored));
        let stored = stored.compile;
        Ok(Self {
            rounds: if own.rounds == RoundChoice::Auto { stored.rounds } else { own.rounds },
            target: own.target.or(stored.target),
            labels: own.labels.or(stored.labels),
            threshold: threshold.or(stored.threshold),
            ..own
        })
    }
}
