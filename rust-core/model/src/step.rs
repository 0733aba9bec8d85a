//! The arithmetic between the sums of trees and a prediction.
//!
//! `libm` stands in for the platform's `exp` and `log`, so that every host gives the same bits.

use std::ops::Range;

use super::{Map, Precision};
use crate::error::{Error, Result};

/// One operation on a list of values. Unless it says otherwise, it acts on each value alone.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Adds a constant of its own to each value.
    Add(Vec<f64>),
    /// Multiplies each value by a constant of its own.
    Multiply(Vec<f64>),
    /// Divides by a constant.
    Divide(f64),
    /// Divides by the number of rounds that count.
    DivideByRounds,
    /// Adds the row's offset, rounded to this precision.
    AddOffset(Precision),
    /// Rounds to float32.
    ToSingle,
    /// Raises to at least the first bound, and lowers to at most the second.
    Clamp(f64, f64),
    /// `1 - x`.
    OneMinus,
    /// `1 / x`.
    Reciprocal,
    /// Raises to a constant power.
    Power(f64),
    /// `exp(x)`.
    Exp,
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
    /// [`Step::Sigmoid`], with each operation rounded to float32.
    SigmoidSingle,
    /// `log(x / (1 - x))`.
    Logit,
    /// `log(1 + exp(x))`.
    Softplus,
    /// `x * |x|`.
    SignedSquare,
    /// 1 if `x > 0`, else 0.
    IsPositive,
    /// Any function of one value.
    Map(Map),
    /// 1 for the first of the largest values, and 0 for the others.
    Winner,
    /// Exponentiates the values, and divides by their sum.
    Softmax,
    /// [`Step::Softmax`], with each operation but the summing rounded to float32.
    SoftmaxSingle,
    /// Divides the values by their sum, if that is positive.
    Normalize,
    /// The least value at which the weights of the values up to it make half of all these weights.
    WeightedMedian(Vec<f64>),
    /// Turns the single value `p` into the two values `1 - p` and `p`.
    Complement,
    /// Reverses the order of the values.
    Reverse,
    /// Sorts the values, the smallest first.
    Sort,
    /// Makes each value but the first the one before it plus a gap: this constant and its own
    /// [`Step::Softplus`]. Each operation is rounded to float32.
    RiseSingle(f32),
    /// Keeps only the values in this range.
    Keep(Range<usize>),
    /// Replaces the values by the predictions of several members, joined in this order.
    Each(Vec<Member>),
    /// Replaces the values by linear combinations: for each result, one coefficient per value, and
    /// the intercept last.
    Linear(Vec<Vec<f64>>),
}

/// One member of an ensemble.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// The sums that belong to it.
    pub sums: Range<usize>,
    /// What turns those into its prediction.
    pub steps: Vec<Step>,
}

/// What steps read besides the values.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub rounds: usize,
    /// The length of a column.
    pub rows: usize,
    /// Each row's offset, or none.
    pub offsets: &'a [f64],
}

impl Step {
    /// Applies the step to the columns in `values[from..]`, which may become more or fewer.
    #[inline]
    pub(super) fn apply(&self, values: &mut Vec<f64>, from: usize, context: Context<'_>) {
        let (own, rows) = (&mut values[from..], context.rows);
        match self {
            Self::Add(terms) => by_column(own, rows, terms, |x, term| x + term),
            Self::Multiply(factors) => by_column(own, rows, factors, |x, by| x * by),
            Self::Divide(divisor) => map(own, |x| x / divisor),
            Self::DivideByRounds => map(own, |x| x / context.rounds.max(1) as f64),
            Self::AddOffset(precision) => {
                let offsets = context.offsets.iter().cycle();
                own.iter_mut().zip(offsets).for_each(|(x, &offset)| *x += precision.round(offset));
            }
            Self::ToSingle => map(own, |x| f64::from(x as f32)),
            Self::Clamp(low, high) => map(own, |x| x.clamp(*low, *high)),
            Self::OneMinus => map(own, |x| 1.0 - x),
            Self::Reciprocal => map(own, f64::recip),
            Self::Power(exponent) => map(own, |x| libm::pow(x, *exponent)),
            Self::Exp => map(own, libm::exp),
            Self::Sigmoid => map(own, |x| 1.0 / (1.0 + libm::exp(-x))),
            Self::SigmoidSingle => map(own, |x| f64::from(1.0 / (1.0 + exp_single(-x as f32)))),
            Self::Logit => map(own, |x| libm::log(x / (1.0 - x))),
            Self::Softplus => map(own, |x| libm::log1p(libm::exp(x))),
            Self::SignedSquare => map(own, |x| x * x.abs()),
            Self::IsPositive => map(own, |x| f64::from(x > 0.0)),
            Self::Map(function) => function.apply(own),
            Self::Winner => by_row(own, rows, winner),
            Self::Softmax => by_row(own, rows, softmax),
            Self::SoftmaxSingle => by_row(own, rows, softmax_single),
            Self::Normalize => by_row(own, rows, normalize),
            Self::WeightedMedian(weights) => {
                by_row(own, rows, |row| row[0] = weighted_median(row, weights));
                values.truncate(from + rows);
            }
            Self::Complement if rows == 1 => values.insert(from, 1.0 - values[from]),
            Self::Complement => {
                values.extend_from_within(from..);
                map(&mut values[from..from + rows], |x| 1.0 - x);
            }
            Self::Reverse => by_row(own, rows, <[f64]>::reverse),
            Self::Sort => by_row(own, rows, |row| row.sort_unstable_by(f64::total_cmp)),
            Self::RiseSingle(least) => by_row(own, rows, |row| rise_single(row, *least)),
            Self::Keep(range) => {
                values.truncate(from + range.end * rows);
                values.drain(from..from + range.start * rows);
            }
            Self::Each(members) => each(members, values, from, context),
            Self::Linear(coefficients) => linear(coefficients, values, from, rows),
        }
    }

    /// Whether the step puts the outputs of a model in order, so that none has a margin of its own.
    pub fn orders(&self) -> bool {
        matches!(self, Self::Sort | Self::RiseSingle(_))
    }

    /// The number of values that `steps` make of `width` values, if they suit that many.
    pub fn width_after(steps: &[Step], width: usize) -> Result<usize> {
        steps.iter().try_fold(width, |width, step| {
            let after = match step {
                Self::Add(each) | Self::Multiply(each) => (each.len() == width).then_some(width),
                Self::Clamp(low, high) => (low <= high).then_some(width),
                Self::WeightedMedian(weights) => (width == weights.len() && width > 0).then_some(1),
                Self::Complement => (width == 1).then_some(2),
                Self::Keep(range) => (range.end <= width && !range.is_empty()).then(|| range.len()),
                Self::Each(members) => (members.iter())
                    .map(|Member { sums, steps }| {
                        let fits = !sums.is_empty() && sums.end <= width;
                        Self::width_after(steps, sums.len()).ok().filter(|_| fits)
                    })
                    .sum(),
                Self::Linear(rows) => {
                    let fits = rows.iter().all(|row| row.len() == width + 1);
                    (fits && !rows.is_empty()).then_some(rows.len())
                }
                _ => Some(width),
            };
            after.ok_or_else(|| Error::malformed("its output does not suit its number of classes"))
        })
    }
}

fn each(members: &[Member], values: &mut Vec<f64>, from: usize, context: Context<'_>) {
    let (end, rows) = (values.len(), context.rows);
    for Member { sums, steps } in members {
        let member_from = values.len();
        values.extend_from_within(from + sums.start * rows..from + sums.end * rows);
        steps.iter().for_each(|step| step.apply(values, member_from, context));
    }
    values.drain(from..end);
}

fn linear(coefficients: &[Vec<f64>], values: &mut Vec<f64>, from: usize, rows: usize) {
    let end = values.len();
    values.resize(end + coefficients.len() * rows, 0.0);
    let (terms, results) = values[from..].split_at_mut(end - from);
    for (totals, coefficients) in results.chunks_exact_mut(rows).zip(coefficients) {
        for (column, by) in terms.chunks_exact(rows).zip(coefficients) {
            totals.iter_mut().zip(column).for_each(|(total, x)| *total += x * by);
        }
        map(totals, |total| total + coefficients[coefficients.len() - 1]);
    }
    values.drain(from..end);
}

#[inline]
fn by_column(values: &mut [f64], rows: usize, each: &[f64], function: impl Fn(f64, f64) -> f64) {
    for (column, &constant) in values.chunks_exact_mut(rows).zip(each) {
        map(column, |x| function(x, constant));
    }
}

/// Lets `function` change each row's values, side by side.
#[inline]
fn by_row(values: &mut [f64], rows: usize, function: impl Fn(&mut [f64])) {
    if rows == 1 {
        return function(values);
    }
    let mut own = vec![0.0; values.len() / rows];
    for row in 0..rows {
        own.iter_mut().zip(values[row..].iter().step_by(rows)).for_each(|(x, value)| *x = *value);
        function(&mut own);
        own.iter().zip(values[row..].iter_mut().step_by(rows)).for_each(|(x, value)| *value = *x);
    }
}

#[inline]
fn map(values: &mut [f64], function: impl Fn(f64) -> f64) {
    values.iter_mut().for_each(|value| *value = function(*value));
}

fn winner(values: &mut [f64]) {
    let first =
        (0..values.len()).fold(0, |best, it| if values[it] > values[best] { it } else { best });
    values
        .iter_mut()
        .enumerate()
        .for_each(|(position, value)| *value = f64::from(position == first));
}

fn weighted_median(values: &[f64], weights: &[f64]) -> f64 {
    let mut sorted: Vec<_> = values.iter().copied().zip(weights.iter().copied()).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (half, mut reached) = (0.5 * sorted.iter().fold(0.0, |total, it| total + it.1), 0.0);
    let median = sorted.iter().find(|(_, weight)| {
        reached += weight;
        reached >= half
    });
    median.unwrap_or(&sorted[0]).0
}

fn softmax(values: &mut [f64]) {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    map(values, |x| libm::exp(x - largest));
    normalize(values);
}

/// `exp` in float32, by the method of glibc and musl, whose last bit XGBoost's results have: a
/// power of two in steps of 1/32, times a cubic. A steep calibration magnifies that bit.
fn exp_single(x: f32) -> f32 {
    const CUBIC: [f64; 3] =
        [0.055_503_615_593_415_35, 0.240_228_452_244_572_2, 0.693_147_180_691_620_3];
    let steps = f64::from(x).clamp(-110.0, 110.0) * (32.0 * std::f64::consts::LOG2_E);
    let whole = steps.round_ties_even();
    let rest = (steps - whole) / 32.0;
    let cubic = (CUBIC[0] * rest + CUBIC[1]) * (rest * rest) + (CUBIC[2] * rest + 1.0);
    (cubic * libm::exp2(whole / 32.0)) as f32
}

fn softmax_single(values: &mut [f64]) {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max) as f32;
    map(values, |x| f64::from(exp_single(x as f32 - largest)));
    let total = values.iter().fold(0.0, |total, value| total + value) as f32;
    map(values, |x| f64::from(x as f32 / total));
}

fn rise_single(values: &mut [f64], least: f32) {
    for position in 1..values.len() {
        let x = values[position] as f32;
        let softplus = x.max(0.0) + libm::log1pf(libm::expf(-x.abs()));
        values[position] = f64::from(values[position - 1] as f32 + (least + softplus));
    }
}

fn normalize(values: &mut [f64]) {
    let total = values.iter().fold(0.0, |total, value| total + value);
    if total > 0.0 {
        map(values, |value| value / total);
    }
}
