//! The point that contributions are measured from: the file's means, and else a baseline's.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::additive::{self, Margin, Sample};
use crate::audit::{Baseline, preparation};
use crate::error::{Error, Result};
use crate::input::{InputKind, Value, list_names};
use crate::scorer::Scorer;
use crate::summary::Histogram;

/// So many evenly spaced points stand for the numbers in one bin of a histogram.
const POINTS: u8 = 8;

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
    let baseline = Baseline::from_json(json).map_err(|it| it.at("the baseline"))?;
    baseline.check_made_with(scorer.digest(), &preparation(scorer.options()))?;
    let of_feature = |input: usize| match lacking.contains(&input) {
        true => sample(scorer, &baseline, input),
        false => Ok(Sample::default()),
    };
    (0..features.len()).map(of_feature).collect()
}

/// An input's encoded values. There are none if the baseline holds too little of them.
fn sample(scorer: &Scorer, baseline: &Baseline, input: usize) -> Result<Sample> {
    let Some((histogram, are_levels)) = baseline.values(input) else {
        return Err(Error::Value("the baseline was made with other options; make it again".into()));
    };
    let (encoder, is_exact) = (scorer.encoder(), histogram.is_exact());
    let mut values: Vec<_> = match encoder.kind(input) {
        InputKind::Text => return Ok(Sample::default()),
        _ if is_exact => histogram.bins().map(|(ends, rows)| (ends[0], rows as f64)).collect(),
        _ if are_levels => {
            let levels =
                baseline.levels(input).into_iter().flatten().filter_map(|(name, &rows)| {
                    Some((encoder.convert(input, Value::Text(name.as_bytes())).ok()?, rows as f64))
                });
            let levels: Vec<_> = levels.collect();
            if levels.iter().map(|it| it.1).sum::<f64>() < histogram.count() as f64 {
                return Ok(Sample::default());
            }
            levels
        }
        _ => points(histogram, baseline.mean(input)),
    };
    values.push((scorer.row().values()[input], baseline.nulls(input) as f64));
    let unseen = encoder.unseen_lane(input).filter(|_| are_levels);
    values.extend(unseen.map(|lane| (lane, baseline.rejected(input) as f64)));
    Ok(Sample { values, is_exact: is_exact || are_levels })
}

/// Points in each bin, which are moved so that they have the column's mean where that is known.
fn points(histogram: &Histogram, mean: Option<f64>) -> Vec<(f64, f64)> {
    let total = |of: fn([f64; 2]) -> f64| {
        histogram.bins().map(|(ends, rows)| of(ends) * rows as f64).sum::<f64>()
    };
    let (lowest, room) = (total(|it| it[0]), total(|it| it[1] - it[0]));
    let middle = mean.map(|mean| (mean * histogram.count() as f64 - lowest) / room);
    let middle = middle.filter(|it| it.is_finite()).unwrap_or(0.5);
    let (spread, count) = (2.0 * middle.min(1.0 - middle).max(0.0), f64::from(POINTS));
    let points = |([low, high], rows): ([f64; 2], u64)| {
        (0..POINTS).map(move |point| {
            let share = middle + spread * ((f64::from(point) + 0.5) / count - 0.5);
            (low + share * (high - low), rows as f64 / count)
        })
    };
    histogram.bins().flat_map(points).collect()
}
