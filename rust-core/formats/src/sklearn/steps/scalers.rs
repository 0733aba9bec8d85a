//! Steps that apply a function to each column by itself, and their inverses.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{
    ABS, ADD, BOX_COX, CLAMP, DIVIDE, EXP, FLOOR, INTERPOLATE, LOG1P, MULTIPLY, NORMAL_QUANTILE,
    NORMAL_SHARE, NUMPY_WAVE_F32, Points, ROUND, ROUNDED_WAVE, SHARE_BELOW, SQUARE, Shares,
    UNDO_YEO_JOHNSON, Unary, YEO_JOHNSON, YeoJohnson,
};
use scoredata_model::{Check, Gap, NumberType, Precision};

use super::functions::numpy_function;
use crate::pickle::Object;
use crate::sklearn::containers::named_steps;
use crate::sklearn::estimators::Release;
use crate::sklearn::frame::{
    Absent, Column, Frame, Input, Reader, flag, numbers_if_any, numbers_of, unknown_setting, word,
};
use crate::sklearn::typing::{Product, type_of};

/// How near to an end a value counts as that end, where quantiles are mapped to a bell curve.
const NEAR_END: f64 = 1e-7;

/// The fitted arrays that have the type of a scaler's input. Before 1.3 the last is always float64.
const TYPED: [&str; 4] = ["data_min_", "max_abs_", "center_", "lambdas_"];

/// The number of columns that a scaler takes.
fn width(step: Object<'_>) -> Result<usize> {
    let sized =
        ["n_features_in_", "scale_", "mean_", "center_", "lambdas_"].map(|it| step.optional(it));
    let count = match (sized, step.optional("quantiles_")) {
        ([Some(count), ..], _) => count.size()?,
        (_, Some(quantiles)) => quantiles.shape()?.last().copied().unwrap_or(0),
        (arrays, _) => arrays
            .into_iter()
            .flatten()
            .next()
            .ok_or_else(|| step.is_not("a fitted scaler"))?
            .items()?
            .len(),
    };
    scoredata_model::limits::FEATURES.check(count)
}

/// For each column, the functions that a scaler applies to an array of this type.
fn maps(step: Object<'_>, floating: NumberType, is_sparse: bool) -> Result<Vec<Vec<Unary>>> {
    let (count, release) = (width(step)?, Release::of(step));
    let precision =
        if floating == NumberType::DOUBLE { Precision::Double } else { Precision::Single };
    let mut maps = vec![Vec::new(); count];
    let mut add = |setting, name, map: &dyn Fn(f64) -> Unary| -> Result<()> {
        if flag(step, setting, true)? {
            maps.iter_mut()
                .zip(numbers_of(step, name, count)?)
                .for_each(|(maps, it)| maps.push(map(it)));
        }
        Ok(())
    };
    // From 1.8 on, a StandardScaler rounds its statistics to the array's type.
    let rounds = step.class_name() == "StandardScaler" && release >= Release(1, 8, 0);
    let rounded = |it| if rounds { floating.round(it) } else { it };
    let subtract = &|center| Unary::plus(-rounded(center));
    let own_type = step.optional("scale_").and_then(type_of).unwrap_or(NumberType::DOUBLE);
    let divide = &|scale| match is_sparse {
        true => Unary::times(own_type.round(1.0 / scale)),
        false => Unary::over(rounded(scale)),
    };
    let mut last = None;
    match step.class_name() {
        "StandardScaler" => {
            add("with_mean", "mean_", subtract)?;
            add("with_std", "scale_", divide)?;
        }
        "RobustScaler" => {
            add("with_centering", "center_", subtract)?;
            add("with_scaling", "scale_", divide)?;
        }
        "MaxAbsScaler" => {
            add("", "scale_", divide)?;
            last = flag(step, "clip", false)?.then_some(Unary::clamp(-1.0, 1.0));
        }
        "MinMaxScaler" => {
            add("", "scale_", &Unary::times).and(add("", "min_", &Unary::plus))?;
            let range = numbers_of(step, "feature_range", 2)?;
            last = flag(step, "clip", false)?.then_some(Unary::clamp(range[0], range[1]));
        }
        "PowerTransformer" => {
            match word(step, "method") {
                "box-cox" => add("", "lambdas_", &|power| BOX_COX.with([power]))?,
                "yeo-johnson" => {
                    let by_pow = release < Release(1, 9, 0);
                    let is_scalar = release < Release(1, 3, 0);
                    add("", "lambdas_", &|power| Unary {
                        constants: vec![power],
                        ..YEO_JOHNSON.given(YeoJohnson { by_pow, is_scalar, precision })
                    })?;
                }
                _ => return Err(unknown_setting(step, "method")),
            }
            if flag(step, "standardize", true)? {
                maps.iter_mut()
                    .zip(self::maps(step.attribute("_scaler")?, floating, false)?)
                    .for_each(|(maps, it)| maps.extend(it));
            }
        }
        "QuantileTransformer" => {
            return (0..count).map(|it| to_shares(step, it, count, precision)).collect();
        }
        _ => return Err(crate::sklearn::unknown(step)),
    }
    maps.iter_mut().for_each(|maps| maps.extend(last.clone()));
    Ok(maps)
}

pub fn scale<'a>(it: &mut Reader<'a>, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
    let frame = it.given(input, width(step)?)?;
    let typed = &TYPED[..TYPED.len() - usize::from(Release::of(step) < Release(1, 3, 0))];
    let (mut frame, floating) = it.floats(frame, Gap::Taken, it.fitted_type(step, typed))?;
    note_statistics(it, step, &frame)?;
    let maps = maps(step, floating, frame.is_sparse)?;
    if frame.is_sparse && step.has("quantiles_") {
        return Err(Error::unsupported(
            "a QuantileTransformer on a sparse matrix",
            "make it dense",
        ));
    }
    let means = numbers_if_any(step, "mean_")?;
    let centers = step.has("lambdas_") && flag(step, "standardize", true)?;
    for (position, (column, maps)) in frame.columns.iter_mut().zip(maps).enumerate() {
        let mean =
            means.get(position).map(|&mean| maps.iter().fold(mean, |mean, map| map.of(mean)));
        if maps.first().is_some_and(|it| it.is(&BOX_COX)) {
            it.require(column.val, [0_f64.next_up(), f64::MAX], Gap::Taken)?;
        }
        *column = it.computed(column, maps)?;
        if let Some(mean) = mean.or(centers.then_some(0.0)) {
            it.graph.note_mean(column.val, mean);
        }
    }
    let is_centered = flag(step, "with_mean", true)?;
    let statistics = means.into_iter().zip(numbers_if_any(step, "scale_")?);
    for (column, both) in frame.columns.iter().zip(statistics) {
        it.note_standardized(column, both.into(), is_centered);
    }
    Ok(frame)
}

/// Notes what a scaler's statistics show of the types of its columns.
fn note_statistics<'a>(it: &mut Reader<'a>, step: Object<'a>, frame: &Frame<'a>) -> Result<()> {
    let all = |name| numbers_if_any(step, name);
    let (quantiles, count) = (all("quantiles_")?, frame.columns.len());
    let ends = [&quantiles[..], &quantiles[quantiles.len().saturating_sub(count)..]];
    for values in [&all("data_min_")?[..], &all("data_max_")?, &all("max_abs_")?, ends[0], ends[1]]
    {
        frame
            .columns
            .iter()
            .zip(values)
            .for_each(|(column, &value)| it.note_values(column, &[value]));
    }
    for (position, column) in frame.columns.iter().enumerate() {
        it.note_quantiles(column, quantiles.iter().copied().skip(position).step_by(count));
    }
    for (column, median) in frame.columns.iter().zip(all("center_")?) {
        it.note_median(column, median);
    }
    let counts = all("n_samples_seen_")?;
    for ((column, mean), count) in
        frame.columns.iter().zip(all("mean_")?).zip(counts.iter().cycle())
    {
        it.note_sum(column, mean * count);
        it.note_mean(column, mean);
    }
    Ok(())
}

/// A column's quantiles, each with its share, and whether shares are mapped to a bell curve.
fn quantiles(step: Object<'_>, column: usize, count: usize) -> Result<(Vec<(f64, f64)>, bool)> {
    let shares = step.attribute("references_")?.numbers()?;
    let rows = step.attribute("quantiles_")?.items()?;
    if rows.len() != shares.len()
        || rows.is_empty()
        || step.attribute("quantiles_")?.shape()?.last() != Some(&count)
    {
        return Err(Error::malformed("its quantiles do not suit its columns"));
    }
    let all = numbers_of(step, "quantiles_", shares.len() * count)?;
    let points = all.into_iter().skip(column).step_by(count).zip(shares).collect();
    match word(step, "output_distribution") {
        "uniform" => Ok((points, false)),
        "normal" => Ok((points, true)),
        _ => Err(unknown_setting(step, "output_distribution")),
    }
}

/// The curve through `points`, but at its end's height within `near` of either end.
fn pinned(points: Vec<(f64, f64)>, near: f64, heights: [f64; 2]) -> Unary {
    let [low, high] = [points[0].0, points[points.len() - 1].0];
    let [low, high] = [(low + near).max(low.next_up()), (high - near).min(high.next_down())];
    let curve = INTERPOLATE.given(Points(points.clone()));
    let mut pinned = vec![(low.next_down(), heights[0])];
    if low <= high {
        let inner = points.into_iter().filter(|point| low < point.0 && point.0 < high);
        pinned.extend(
            [(low, curve.of(low))].into_iter().chain(inner).chain([(high, curve.of(high))]),
        );
    }
    pinned.push((high.next_up().max(low), heights[1]));
    INTERPOLATE.given(Points(pinned))
}

fn to_shares(
    step: Object<'_>,
    column: usize,
    count: usize,
    precision: Precision,
) -> Result<Vec<Unary>> {
    let (quantiles, is_normal) = quantiles(step, column, count)?;
    let near = if is_normal { NEAR_END } else { 0.0 };
    let mut maps = vec![SHARE_BELOW.given(Shares::new(quantiles, near, precision))];
    if is_normal {
        let least = NEAR_END - f64::EPSILON;
        let [low, high] = [least, 1.0 - least].map(|share| NORMAL_QUANTILE.alone().of(share));
        maps.extend([NORMAL_QUANTILE.alone(), Unary::clamp(low, high)]);
    }
    Ok(maps)
}

pub fn binarize<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let mut frame = it.given_to(step, input)?;
    let edge = it.unite(&mut frame, None).floating().round(step.attribute("threshold")?.number()?);
    let frame = it.numbers(frame, Gap::Optional)?;
    let made = frame
        .columns
        .iter()
        .map(|column| it.computed(column, [Unary::bucket(vec![edge.next_up()])]));
    made.collect::<Result<_>>().map(if frame.is_sparse { Frame::sparse } else { Frame::dense })
}

pub fn function<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let maps = numpy_function(step, "func", "kw_args")?;
    let mut frame = it.given_to(step, input)?;
    let validates = flag(step, "validate", false)?;
    if validates || frame.is_array && !maps.is_empty() {
        it.unite(&mut frame, None);
    }
    for column in &mut frame.columns {
        if validates {
            let val = it.number(column)?;
            it.require(val, Check::FINITE, Gap::Optional)?;
            column.number_type = match column.number_type {
                NumberType::Object => NumberType::DOUBLE,
                number_type => number_type,
            };
        }
        let Some(map) = maps.first() else { continue };
        it.note_function(column);
        let has_keywords = maps.len() > 1 || map.is(&CLAMP);
        // These give integers of integers, which may overflow.
        let keeps_type = map.is(&SQUARE) || map.is(&ABS) || map.is(&MULTIPLY);
        if map.is(&SQUARE) {
            it.note_product(column, Product::Square);
        }
        if keeps_type || has_keywords {
            it.note_integers(column);
        }
        if has_keywords {
            let is_changed =
                map.constants.iter().any(|it| it.fract().abs() > 0.0) || !map.is(&CLAMP);
            if column.number_type.is_whole() && is_changed {
                column.number_type = NumberType::DOUBLE;
            }
        } else if !keeps_type {
            it.note_elementwise(column);
            column.number_type = column.number_type.least_float();
        }
        let is_pristine = column.is_pristine && !has_keywords;
        let own = match map.is(&ROUNDED_WAVE) && column.number_type != NumberType::DOUBLE {
            true => vec![NUMPY_WAVE_F32.with([map.constants[0]])],
            false => maps.clone(),
        };
        *column = Column { is_pristine, ..it.computed(column, own)? };
        if column.absent == Absent::Zeros && (has_keywords || map.is(&FLOOR) || map.is(&ROUND)) {
            column.absent = Absent::Unknown;
        }
    }
    Ok(frame)
}

/// The functions that undo a step on a single column, such as a transformed target.
pub fn inverse(step: Object<'_>) -> Result<Vec<Unary>> {
    match step.class().map(|class| class.parts()) {
        _ if super::is_idle(step) => Ok(Vec::new()),
        Some(("sklearn", "FunctionTransformer")) => {
            numpy_function(step, "inverse_func", "inv_kw_args")
        }
        Some(("sklearn", "Pipeline")) => {
            let steps = named_steps(step.attribute("steps")?)?.into_iter().rev();
            let undone = steps.map(|(place, step)| inverse(step).map_err(|error| error.at(place)));
            Ok(undone.collect::<Result<Vec<_>>>()?.concat())
        }
        Some(("sklearn", "QuantileTransformer")) => {
            let (points, is_normal) = quantiles(step, 0, 1)?;
            let ends = [points[0].0, points[points.len() - 1].0];
            let points = points.into_iter().map(|(value, share)| (share, value)).collect();
            let curve = pinned(points, if is_normal { NEAR_END } else { 0.0 }, ends);
            Ok(is_normal.then_some(NORMAL_SHARE.alone()).into_iter().chain([curve]).collect())
        }
        Some(("sklearn", _)) => match &maps(step, NumberType::DOUBLE, false)?[..] {
            [maps] => Ok(maps.iter().rev().flat_map(undo).collect()),
            _ => Err(Error::unsupported("several transformed targets", "fit a model for each")),
        },
        _ => Err(crate::sklearn::unknown(step)),
    }
}

/// Undoes one of a scaler's functions. Clipping stays done.
fn undo(map: &Unary) -> Vec<Unary> {
    match map.constants[..] {
        [term] if map.is(&ADD) => vec![Unary::plus(-term)],
        [factor] if map.is(&MULTIPLY) => vec![Unary::over(factor)],
        [divisor] if map.is(&DIVIDE) => vec![Unary::times(divisor)],
        [power] if map.is(&YEO_JOHNSON) => vec![UNDO_YEO_JOHNSON.with([power])],
        [0.0] if map.is(&BOX_COX) => vec![EXP.alone()],
        [power] if map.is(&BOX_COX) => {
            vec![Unary::times(power), LOG1P.alone(), Unary::over(power), EXP.alone()]
        }
        _ => Vec::new(),
    }
}
