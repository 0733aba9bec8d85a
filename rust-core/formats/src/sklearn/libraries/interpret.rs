//! InterpretML's explainable boosting: a sum of tables, each over the bins of one or a few features.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{NULL, Val, limits, looks_single};

use super::lookup::{Found, Lookup, Takes};
use super::weighted_mean;
use crate::link::Link;
use crate::pickle::{Object, Scalar};
use crate::sklearn::estimators::class_labels;
use crate::sklearn::frame::{Column, Input, Reader, absent_column, unknown_setting, word};
use crate::sklearn::member::{Methods, Predicted};

pub const ATTRIBUTES: &str = "bag_weights_ bagged_intercept_ bagged_scores_ best_iteration_ \
    bin_weights_ bins_ classes_ feature_bounds_ feature_types_in_ has_fitted_ histogram_edges_ \
    histogram_weights_ histogram_counts_ intercept_ link_ link_param_ max_target_ min_target_ \
    noise_scale_binning_ noise_scale_boosting_ standard_deviations_ term_features_ term_names_ \
    term_scores_ unique_val_counts_ zero_val_counts_ breakpoint_iteration_ n_samples_";

pub fn knows(name: &str) -> bool {
    let task = name.trim_start_matches("DP").strip_prefix("ExplainableBoosting");
    matches!(task, Some("Classifier" | "Regressor"))
}

fn misfit() -> Error {
    Error::malformed("its terms do not suit its bins")
}

/// The value that a level's name stands for. The library turns numbers into text, without `.0`.
fn value_of(name: &str) -> Scalar<'_> {
    let values = [
        name.parse().ok().map(Scalar::Int),
        name.parse().ok().filter(|it: &f64| it.is_finite()).map(Scalar::Float),
        Some(Scalar::Bool(name == "True")),
    ];
    values.into_iter().flatten().find(|it| it.printed() == name).unwrap_or(Scalar::Text(name))
}

/// The position of a value's bin among `count`. Gaps have the first, and unknown levels the last.
fn bin<'a>(
    it: &mut Reader<'a>,
    column: &Column<'a>,
    bins: Object<'a>,
    count: usize,
) -> Result<Val> {
    if !bins.is_dict() {
        let cuts = bins.numbers()?;
        if cuts.len() + 3 != count || !cuts.is_sorted() {
            return Err(misfit());
        }
        // A cut lies halfway between two training values, so it shows whether those were float32.
        let singles = cuts.iter().filter(|&&it| looks_single(it)).map(|&it| f64::from(it as f32));
        it.note_own_values(column, &Vec::from_iter(singles));
        return Ok(it
            .mapped(column, [Unary::bucket(cuts), Unary::plus(1.0), Unary::fill(0.0)])?
            .val);
    }
    let (mut keys, places): (Vec<_>, Vec<_>) = bins.numbers_by_key()?.into_iter().unzip();
    if !places.iter().all(|&it| it.fract() == 0.0 && 0.0 <= it && it < count as f64) {
        return Err(misfit());
    }
    let values =
        keys.iter().map(|&key| if let Scalar::Text(name) = key { value_of(name) } else { key });
    let values: Vec<_> = values.collect();
    let numbers = values.iter().filter_map(|it| it.number().map(f64::to_bits));
    if numbers.collect::<foldhash::HashSet<_>>().len() == keys.len() {
        keys = values;
    }
    Lookup::new(it, column, &keys, Takes::ALL)?.val(it, |found| match found {
        Found::Key(at) => places[at],
        Found::Gap => 0.0,
        Found::Unknown => count as f64 - 1.0,
    })
}

pub fn read<'a>(it: &mut Reader<'a>, model: Object<'a>, input: Input<'_, 'a>) -> Result<Predicted> {
    let labels = model.optional("classes_").map_or(Ok(Vec::new()), class_labels)?;
    let link = match (word(model, "link_"), labels.len()) {
        ("identity", 0) => Link::new(),
        ("log", 0) => Link::new().exp(),
        ("logit", 2) => Link::new().sigmoid().both_classes(),
        // Before 0.5 both were called logit.
        ("mlogit" | "logit", 3..) => Link::new().softmax(),
        _ => return Err(unknown_setting(model, "link_")),
    };
    let bins = model.attribute("bins_")?.items()?;
    let frame = it.given(input, bins.len())?;
    let intercepts = model.attribute("intercept_")?.numbers()?;
    let width = limits::CLASSES.check(intercepts.len())?;
    let mut terms = vec![Vec::new(); width];
    let tables = model.attribute("term_scores_")?.items()?;
    let weights = model.optional("bin_weights_").map_or(Ok(Vec::new()), Object::items)?;
    let mut weights = weights.into_iter().map(Object::numbers);
    for (features, table) in model.attribute("term_features_")?.items()?.into_iter().zip(tables) {
        let (features, shape, scores) = (features.integers()?, table.shape()?, table.numbers()?);
        let sides = shape.get(..features.len()).ok_or_else(misfit)?;
        let mut stride = sides.iter().product::<usize>();
        if stride == 0 || stride.checked_mul(width) != Some(scores.len()) {
            return Err(misfit());
        }
        let mut parts = Vec::new();
        for (&feature, &side) in features.iter().zip(sides) {
            let column = frame.columns.get(feature as usize).ok_or_else(absent_column)?;
            // A feature has coarser bins for terms of more features.
            let levels = bins[feature as usize].items()?;
            let level = levels.get(features.len() - 1).or(levels.last()).ok_or_else(misfit)?;
            stride /= side;
            parts.push((bin(it, column, *level, side)?, stride as f64));
        }
        let cell = if let [(only, _)] = parts[..] { only } else { it.graph.linear(parts, 0.0)? };
        let weights = weights.next().and_then(Result::ok).unwrap_or_default();
        for (class, terms) in terms.iter_mut().enumerate() {
            let own: Vec<f64> = scores.iter().copied().skip(class).step_by(width).collect();
            let mean = weighted_mean(&own, &weights);
            let term = it.graph.apply(cell, Unary::take(own, NULL, NULL))?;
            it.graph.note_mean(term, mean);
            terms.push((term, 1.0));
        }
    }
    let g = &mut it.graph;
    let margins = terms.into_iter().zip(intercepts).map(|(terms, start)| g.linear(terms, start));
    let margins = margins.collect::<Result<Vec<_>>>()?;
    let mut output = link.output(g, labels, margins)?;
    if output.labels.is_empty() {
        return Ok(Predicted::of(output, Methods::Probabilities));
    }
    output.set_class(g.largest_margin(&output.margins)?);
    Ok(Predicted::of(output, Methods::Both))
}
