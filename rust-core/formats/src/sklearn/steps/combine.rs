//! Steps whose every column is computed from several.

use scoredata_model::Gap;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{ABS, NULL_NEAR_ZERO, Unary};
use scoredata_model::limits;

use super::projections::dot;
use crate::pickle::Object;
use crate::sklearn::frame::{
    Absent, Column, Frame, Input, Reader, absent_column, flag, unknown_setting, word,
};

pub fn polynomial<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let frame = match step.optional("n_input_features_") {
        Some(count) => it.given(input, count.size()?)?,
        None => it.given_to(step, input)?,
    };
    let (frame, floating) = it.floats(frame, Gap::Optional, None)?;
    let (least, most) = match step.attribute("degree")?.integers()?[..] {
        [most @ 0..100] => (0, most),
        [least, most @ 0..100] => (least, most),
        _ => return Err(unknown_setting(step, "degree")),
    };
    let (is_distinct, mut made) = (flag(step, "interaction_only", false)?, Vec::new());
    if flag(step, "include_bias", true)? {
        let one = frame.columns.first().ok_or_else(absent_column)?.to(it.graph.constant(1.0)?);
        made.push(one.named("1".into()));
    }
    // Each term of the last degree, with its first factor, that factor's power, and the rest of its
    // name. A new one is a factor times such a term.
    let plain = |(first, column): (usize, &Column<'a>)| (first, 1, String::new(), column.clone());
    let mut terms: Vec<_> = frame.columns.iter().enumerate().map(plain).collect();
    for degree in 1..=most {
        made.extend(terms.iter().filter(|_| degree >= least).map(|term| term.3.clone()));
        let mut next = Vec::new();
        for (first, factor) in frame.columns.iter().enumerate().filter(|_| degree < most) {
            let later = terms.partition_point(|term| term.0 < first + usize::from(is_distinct));
            for (own, power, rest, term) in &terms[later..] {
                let val = it.graph.mul(term.val, factor.val)?;
                let val = it.graph.map(val, floating.cast())?;
                let (power, rest) = match *own == first {
                    true => (power + 1, rest.clone()),
                    false => (1, format!(" {}", term.full_name())),
                };
                let raised = if power > 1 { format!("^{power}") } else { String::new() };
                let absent =
                    if term.absent == factor.absent { term.absent } else { Absent::Unknown };
                let term = factor.to(val).named(it.name(factor.full_name() + &raised + &rest)?);
                next.push((first, power, rest, Column { absent, is_pristine: false, ..term }));
            }
        }
        limits::FEATURES.check(made.len())?;
        terms = next;
    }
    if step.optional("n_output_features_").map(Object::size).transpose()? != Some(made.len()) {
        return Err(Error::malformed("its number of terms does not suit its degree"));
    }
    Ok(Frame { columns: made, ..frame })
}

/// Divides each row by its length, unless that is about zero.
pub fn normalize<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let frame = it.given_to(step, input)?;
    let (mut frame, floating) = it.floats(frame, Gap::Optional, None)?;
    let (size, root) = match word(step, "norm") {
        "l1" => (ABS.alone(), None),
        "l2" => (Unary::power(2.0), Some(Unary::power(0.5))),
        _ => return Err(unknown_setting(step, "norm")),
    };
    let sizes = frame
        .vals()
        .into_iter()
        .map(|val| it.graph.map(val, [size.clone()].into_iter().chain(floating.cast())));
    let sizes = sizes.collect::<Result<Vec<_>>>()?;
    let total = dot(it, &sizes, &vec![1.0; sizes.len()], floating)?;
    let feature = it.graph.map(total, root.into_iter().chain(floating.cast()))?;
    let length =
        it.graph.map(feature, [NULL_NEAR_ZERO.with([10.0 * f64::EPSILON]), Unary::fill(1.0)])?;
    for column in &mut frame.columns {
        let share = it.graph.div(column.val, length)?;
        column.val = it.graph.map(share, floating.cast())?;
        // The order in which NumPy adds a row depends on the processor.
        (column.slack, column.is_pristine) = (column.slack.inexact(floating), false);
    }
    Ok(frame)
}
