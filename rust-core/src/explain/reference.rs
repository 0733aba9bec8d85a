//! The point that contributions are measured from: the file's means, and else a baseline's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;

use crate::additive::{self, Margin, Sample};
use crate::audit::Baseline;
use crate::error::{Error, Result};
use crate::input::{InputKind, Value, list_names};
use crate::scorer::Scorer;
use crate::summary::Histogram;

/// So many evenly spaced points stand for the numbers in one bin of a histogram.
const POINTS: u8 = 8;

/// What reasons need of a baseline.
#[derive(Deserialize)]
struct Stored {
    model: String,
    features: Vec<Column>,
}

/// A released baseline has neither the mean nor the levels' names.
#[derive(Deserialize)]
struct Column {
    nulls: u64,
    are_levels: bool,
    values: Histogram,
    mean: Option<f64>,
    levels: Option<BTreeMap<String, u64>>,
}

/// The scorer's margins, ready for rows.
pub(super) fn margins(scorer: &Scorer) -> Result<Arc<[Margin]>> {
    let mut margins = additive::margins(scorer.predictor())?;
    let lacking: BTreeSet<usize> = margins.iter().flat_map(Margin::lacking_means).collect();
    let samples = if lacking.is_empty() { Vec::new() } else { samples(scorer, &lacking)? };
    margins.iter_mut().try_for_each(|it| it.complete(scorer.predictor(), &samples))?;
    Ok(margins.into())
}

/// A sample for each feature. It is empty unless the feature is `lacking` its mean.
fn samples(scorer: &Scorer, lacking: &BTreeSet<usize>) -> Result<Vec<Sample>> {
    let features = &scorer.model().schema().features;
    let Some(json) = scorer.file("baseline") else {
        return Err(Error::Option(format!(
            "reasons are measured from the average training row, and the model's file holds no \
             mean for {}; add {}, with what scoredata_baseline or scoredata audit --json gives for \
             the training rows, or write the model with scoredata.export",
            list_names(lacking.iter().map(|&it| &*features[it].name)),
            scorer.options().spelling.of("baseline", "FILE"),
        )));
    };
    let Stored { model, features: columns } = read(json).map_err(|it| it.at("the baseline"))?;
    if model != scorer.digest() || columns.len() != scorer.input_count() {
        let fault = "the baseline was made with another model or other options; make it again";
        return Err(Error::Value(fault.into()));
    }
    let sample = |(input, column): (usize, &Column)| {
        lacking.contains(&input).then(|| column.sample(scorer, input)).flatten().unwrap_or_default()
    };
    Ok(columns.iter().enumerate().map(sample).collect())
}

fn read(json: &[u8]) -> Result<Stored> {
    let stored = serde_json::to_value(Baseline::from_json(json)?).and_then(serde_json::from_value);
    stored.map_err(|cause| Error::Value(cause.to_string()))
}

impl Column {
    /// The column's encoded values, if the baseline holds enough of them.
    fn sample(&self, scorer: &Scorer, input: usize) -> Option<Sample> {
        let (encoder, is_exact) = (scorer.encoder(), self.values.is_exact());
        let mut values: Vec<_> = match encoder.kind(input) {
            InputKind::Text => return None,
            _ if is_exact => {
                self.values.bins().map(|(ends, rows)| (ends[0], rows as f64)).collect()
            }
            _ if self.are_levels => {
                let levels = self.levels.as_ref()?.iter().filter_map(|(name, &rows)| {
                    Some((encoder.convert(input, Value::Text(name.as_bytes())).ok()?, rows as f64))
                });
                let is_whole = |all: &Vec<(f64, f64)>| {
                    all.iter().map(|it| it.1).sum::<f64>() >= self.values.count() as f64
                };
                Some(levels.collect()).filter(is_whole)?
            }
            _ => self.points(),
        };
        values.push((scorer.row().values()[input], self.nulls as f64));
        Some(Sample { values, is_exact: is_exact || self.are_levels })
    }

    /// Points in each bin, which are moved so that they have the column's mean where that is known.
    fn points(&self) -> Vec<(f64, f64)> {
        let total = |of: fn([f64; 2]) -> f64| {
            self.values.bins().map(|(ends, rows)| of(ends) * rows as f64).sum::<f64>()
        };
        let (lowest, room) = (total(|it| it[0]), total(|it| it[1] - it[0]));
        let middle = self.mean.map(|mean| (mean * self.values.count() as f64 - lowest) / room);
        let middle = middle.filter(|it| it.is_finite()).unwrap_or(0.5);
        let (spread, count) = (2.0 * middle.min(1.0 - middle).max(0.0), f64::from(POINTS));
        let points = |([low, high], rows): ([f64; 2], u64)| {
            (0..POINTS).map(move |point| {
                let share = middle + spread * ((f64::from(point) + 0.5) / count - 0.5);
                (low + share * (high - low), rows as f64 / count)
            })
        };
        self.values.bins().flat_map(points).collect()
    }
}
