//! Steps that fill gaps, or mark them.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{INDICATOR, IS_MISSING, Unary};
use scoredata_model::limits;
use scoredata_model::{FeatureKind, Gap, NULL, NumberType, Precision, Val};

use super::projections::row_dot;
use crate::pickle::{Object, Scalar};
use crate::sklearn::frame::{
    Absent, Column, Frame, Input, Reader, absent_column, as_number, flag, is_null, numbers_if_any,
    unknown_setting, word,
};
use crate::sklearn::linear::{self, Weights};
use crate::sklearn::typing::Slack;

/// What a step takes for a gap. pandas' `NA` stands for every kind of gap, and so does `None` here.
fn marker(step: Object<'_>) -> Result<Scalar<'_>> {
    let marker = step.attribute("missing_values")?;
    if marker.global().is_some_and(|name| name.parts() == ("pandas", "NA")) {
        return Ok(Scalar::None);
    }
    marker.scalar()
}

/// The value for each column, or `None` for one that is dropped, since training had nothing in it.
fn fills(step: Object<'_>) -> Result<Vec<Option<Scalar<'_>>>> {
    let fill_type = step.optional("_fill_dtype").and_then(Object::dtype);
    let is_single = fill_type.is_some_and(|it| it.is_float32());
    let is_whole = fill_type.is_some_and(|it| matches!(it.kind, 'i' | 'u'));
    let keeps_all = flag(step, "keep_empty_features", false)?;
    let fill = |value| match value {
        Scalar::Float(number) if number.is_nan() && !keeps_all => None,
        Scalar::Float(number) if is_single => Some(Scalar::Float(Precision::Single.round(number))),
        Scalar::Float(number) if is_whole => Some(Scalar::Float(number.trunc())),
        _ => Some(value),
    };
    Ok(step.attribute("statistics_")?.scalars()?.into_iter().map(fill).collect())
}

pub fn simple<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let (marker, fills) = (marker(step)?, fills(step)?);
    let (mut given, strategy) = (it.given(input, fills.len())?, word(step, "strategy"));
    let fitted = it.fitted_type(step, &["_fit_dtype"]);
    let mut common = it.unite(&mut given, fitted);
    if matches!(strategy, "mean" | "median") {
        common = common.floating();
    }
    let mut frame = Frame { columns: Vec::new(), ..given };
    for (mut column, fill) in given.columns.iter().cloned().zip(fills) {
        let Some(mut fill) = fill else { continue };
        if let (Scalar::Float(number), NumberType::Float(_)) = (&mut fill, common) {
            match strategy {
                "most_frequent" => it.note_values(&column, &[*number]),
                "median" => it.note_median(&column, *number),
                _ => {}
            }
            *number = common.round(*number);
        }
        (column.number_type, column.has_own_fill) = (common, strategy == "constant");
        column.fills.push((marker, fill));
        limits::CHAINED_IMPUTERS.check(column.fills.len())?;
        if it.graph.feature_mut(column.val).is_none() && column.levels.is_none() {
            column = column.to(it.number(&column)?);
        }
        if column.absent == Absent::Zeros && as_number(fill) == Some(0.0) {
            column.absent = Absent::Unknown;
        }
        frame.columns.push(column);
    }
    with_marks(it, step, &given, frame)
}

/// Appends the columns of an imputer's `add_indicator`.
fn with_marks<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    given: &Frame<'a>,
    frame: Frame<'a>,
) -> Result<Frame<'a>> {
    let Some(indicator) = step.optional("indicator_") else { return Ok(frame) };
    let (marks, is_sparse) = (marks(it, indicator, marker(step)?, given)?, frame.is_sparse);
    Ok(Frame::joined(vec![frame, marks], is_sparse).into_array().returned_by(step))
}

pub fn indicator<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let given = it.given_to(step, input)?;
    marks(it, step, marker(step)?, &given)
}

fn marks<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    marker: Scalar<'a>,
    given: &Frame<'a>,
) -> Result<Frame<'a>> {
    let marked: foldhash::HashSet<i64> =
        step.attribute("features_")?.integers()?.into_iter().collect();
    let (is_strict, mut made) = (flag(step, "error_on_new", true)?, Vec::new());
    for (column, position) in given.columns.iter().zip(0..) {
        if marked.contains(&position) {
            let name = it.name(format!("missingindicator_{}", column.full_name()))?;
            made.push(column.coded(mark(it, column, marker)?, NumberType::Bool).named(name));
        } else if is_strict {
            let val = mark(it, column, marker)?;
            it.require(val, [0.0, 0.0], Gap::Optional)?;
        }
    }
    let sparse = step.optional("sparse").and_then(Object::as_scalar).and_then(Scalar::number);
    let is_sparse = sparse.map_or(given.is_sparse, |sparse| sparse != 0.0);
    Ok(if is_sparse { Frame::sparse(made) } else { Frame::dense(made) })
}

/// The value that holds 1 where a column has a gap, and 0 elsewhere.
fn mark<'a>(it: &mut Reader<'a>, column: &Column<'a>, marker: Scalar<'a>) -> Result<Val> {
    let kind = it.graph.feature_mut(column.val).map(|feature| &feature.kind);
    let is_open = matches!(kind, Some(FeatureKind::Unused | FeatureKind::Levels(_)));
    match marker {
        // This holds whatever a later step makes of the raw column.
        _ if is_null(marker) && is_open && column.fills.is_empty() => {
            it.watched.push(column.val);
            it.graph.map(column.val, [IS_MISSING.alone()])
        }
        _ if is_null(marker) => Ok(it.mapped(column, [IS_MISSING.alone()])?.val),
        Scalar::Text(text) => {
            let values = (&[marker][..], vec![text.to_owned()]);
            let category = it.category_among(column, values, Precision::Double, true)?;
            it.indicator(&category, 0)
        }
        _ => {
            let (feature, value) = (it.number(column)?, as_number(marker).unwrap_or(f64::NAN));
            it.graph.apply(feature, INDICATOR.with([value, NULL]))
        }
    }
}

/// Starts from a simple imputer's values, and replaces each gap's by a prediction from the other
/// columns, in the order and for the rounds of training.
pub fn iterative<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    if flag(step, "sample_posterior", false)? {
        return Err(unknown_setting(step, "sample_posterior"));
    }
    let first = step.attribute("initial_imputer_")?;
    let (marker, fills) = (as_number(marker(step)?).unwrap_or(f64::NAN), fills(first)?);
    let given = it.given(input, fills.len())?;
    let gap = if marker.is_nan() { Gap::Taken } else { Gap::Optional };
    let (given, floating) = it.floats(given, gap, it.fitted_type(first, &["_fit_dtype"]))?;
    let keeps_empty = flag(step, "keep_empty_features", false)?;
    let empty = step.optional("_is_empty_feature").filter(|_| keeps_empty).map(Object::integers);
    let empty = empty.transpose()?.unwrap_or_default();
    let (mut stated, mut usual, mut frame) = (Vec::new(), Vec::new(), Frame::default());
    for (position, (column, fill)) in given.columns.iter().zip(fills).enumerate() {
        let Some(fill) = fill.and_then(as_number) else { continue };
        let gaps =
            it.mapped(column, (!marker.is_nan()).then_some(Unary::replace(marker, f64::NAN)))?;
        let is_fixed = empty.get(position).is_some_and(|&it| it != 0);
        let filled = it.mapped(&gaps, [Unary::fill(floating.round(fill))])?;
        stated.push(if is_fixed { filled.val } else { gaps.val });
        usual.push(fill.abs());
        frame.columns.push(filled);
    }
    let (lows, highs) = (numbers_if_any(step, "_min_value")?, numbers_if_any(step, "_max_value")?);
    let sequence = step.optional("imputation_sequence_").map(Object::items).transpose()?;
    let mut sums = vec![0.0; usual.len()];
    for triplet in sequence.unwrap_or_default() {
        let parts = if triplet.is_sequence() { triplet.items()? } else { triplet.arguments()? };
        let [filled, others, estimator] = parts[..] else {
            return Err(triplet.is_not("a triplet"));
        };
        let filled = filled.size()?;
        let &stated = stated.get(filled).ok_or_else(absent_column)?;
        let positions: Vec<_> = others.integers()?.into_iter().map(|it| it as usize).collect();
        let others = frame.pick(positions.iter().copied())?;
        let predicted = match linear::plain_regression(it, estimator)? {
            Some(weights) => {
                let terms = weights.by.iter().zip(positions).map(|(by, at)| by.abs() * usual[at]);
                sums[filled] = terms.sum();
                weighted(it, &others, weights)?
            }
            None => predicted(it, estimator, &others)?,
        };
        let bound = |all: &[f64]| all.get(filled).or(all.first()).copied().unwrap_or(f64::NAN);
        let clamp = Unary::clamp(bound(&lows), bound(&highs));
        let predicted = it.graph.map(predicted, [clamp].into_iter().chain(floating.cast()))?;
        let column = &mut frame.columns[filled];
        column.is_pristine = false;
        // Thresholds show a column's type only while it is a function of one raw column.
        if it.members.is_final() {
            column.val = it.graph.coalesce(stated, predicted)?;
        }
    }
    // The order of the terms depends on the processor. Small ones vanish in the intercept, though,
    // and their sums lie so close together that a moved threshold would catch others.
    for ((column, sum), usual) in frame.columns.iter_mut().zip(sums).zip(usual) {
        if sum > usual / 4.0 && column.slack == Slack::default() {
            column.slack = Slack::of_sum(sum, floating);
        }
    }
    with_marks(it, step, &given, frame)
}

fn predicted<'a>(it: &mut Reader<'a>, estimator: Object<'a>, given: &Frame<'a>) -> Result<Val> {
    match it.quietly(|it| it.predict(estimator, Some(given)))?.only()?.values[..] {
        [value] => Ok(value),
        _ => Err(Error::unsupported("imputing with a classifier", "use a regressor")),
    }
}

/// A linear regression's prediction with the trainer's roundings, since a later threshold may lie on
/// it.
fn weighted<'a>(
    it: &mut Reader<'a>,
    given: &Frame<'a>,
    Weights { by, intercept, number_type }: Weights,
) -> Result<Val> {
    let given = it.given(Some(given), by.len())?;
    let given = it.numbers(given, Gap::Refused)?;
    let floating = given.columns.iter().fold(number_type, |all, it| all.with(it.number_type));
    let total = row_dot(it, &given.vals(), &by, floating)?;
    it.graph.map(total, [Unary::plus(intercept)])
}
