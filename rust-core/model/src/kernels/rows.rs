//! Kernels that take several values of a row together, such as those of all classes.

use super::kernel::{Data, Params, Site};
use super::loops::Row;
use super::maths::exp_single;
use crate::lane::Type;

kernels! { ROWS:
    /// Exponentiates the values, and divides by their sum.
    SOFTMAX = row!(softmax, as_many).inexact();
    /// [`SOFTMAX`], with each operation but the summing rounded to float32.
    SOFTMAX_F32 = row!(softmax_single, as_many).gives(|_| Some(Type::F32)).inexact();
    /// Divides the values by their sum, if that is positive.
    NORMALIZE = row!(normalize, as_many);
    /// The position of the first of the largest values.
    ARGMAX = row!(argmax, only_one).gives(position);
    /// The position of the last of them.
    LAST_ARGMAX = row!(last_argmax, only_one).gives(position);
    /// The values, the smallest first.
    SORT = row!(sort, as_many);
    /// The least value at which the weights of the values up to it make half of all weights.
    WEIGHTED_MEDIAN = row!(weighted_median with Weights, |params, count| {
        only_one(params, count).filter(|_| params.get().is_some_and(|Weights(it)| it.len() == count))
    });
    /// The first operand plus a gap: the third, and the softplus of the second. Each operation is
    /// rounded to float32.
    RISE_F32 = each!(|below, x, least| {
        let softplus = (x as f32).max(0.0) + libm::log1pf(libm::expf(-(x as f32).abs()));
        f64::from(below as f32 + (least as f32 + softplus))
    })
    .gives(|_| Some(Type::F32))
    .inexact();
}

/// One weight for each operand.
#[derive(Clone, Debug)]
pub struct Weights(pub Vec<f64>);

impl Data for Weights {
    fn size(&self) -> usize {
        self.0.len()
    }
}

fn as_many(_: &Params, count: usize) -> Option<usize> {
    (count > 0).then_some(count)
}

fn only_one(_: &Params, count: usize) -> Option<usize> {
    (count > 0).then_some(1)
}

fn position(site: Site<'_>) -> Option<Type> {
    Some(Type::Code(site.types.len()))
}

#[inline(always)]
fn fill(out: &mut [f64], values: impl Iterator<Item = f64>) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out = value);
}

#[inline(always)]
fn total(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |total, value| total + value)
}

#[inline(always)]
fn divide_by_total(values: &mut [f64]) {
    let total = total(values);
    if total > 0.0 {
        values.iter_mut().for_each(|value| *value /= total);
    }
}

/// Copies the row, and returns its largest value.
#[inline(always)]
fn largest_of(row: impl Row, copy: &mut [f64]) -> f64 {
    fill(copy, row.iter());
    copy.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

#[inline]
fn softmax(row: impl Row, out: &mut [f64]) {
    let largest = largest_of(row, out);
    out.iter_mut().for_each(|x| *x = libm::exp(*x - largest));
    divide_by_total(out);
}

#[inline]
fn softmax_single(row: impl Row, out: &mut [f64]) {
    let largest = largest_of(row, out) as f32;
    out.iter_mut().for_each(|x| *x = exp_single(*x as f32 - largest).into());
    let total = total(out) as f32;
    out.iter_mut().for_each(|x| *x = f64::from(*x as f32 / total));
}

#[inline]
fn normalize(row: impl Row, out: &mut [f64]) {
    fill(out, row.iter());
    divide_by_total(out);
}

/// The first of the largest values, with its position.
#[inline(always)]
pub(super) fn first_largest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    let larger = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.enumerate().reduce(larger).unwrap_or_default()
}

#[inline]
fn argmax(row: impl Row, out: &mut [f64]) {
    out[0] = first_largest(row.iter()).0 as f64;
}

#[inline]
fn last_argmax(row: impl Row, out: &mut [f64]) {
    let (first, most) = first_largest(row.iter());
    out[0] = row.iter().rposition(|value| value == most).unwrap_or(first) as f64;
}

fn sort(row: impl Row, out: &mut [f64]) {
    fill(out, row.iter());
    out.sort_unstable_by(f64::total_cmp);
}

fn weighted_median(Weights(weights): &Weights, row: impl Row, out: &mut [f64]) {
    let mut sorted: Vec<_> = row.iter().zip(weights.iter().copied()).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (half, mut reached) = (0.5 * sorted.iter().fold(0.0, |total, it| total + it.1), 0.0);
    let median = sorted.iter().find(|(_, weight)| {
        reached += weight;
        reached >= half
    });
    out[0] = median.unwrap_or(&sorted[0]).0;
}
