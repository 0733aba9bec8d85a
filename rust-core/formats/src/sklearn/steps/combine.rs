//! Steps whose every column is computed from several.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{ABS, NULL_NEAR_ZERO, Unary};
use scoredata_model::limits;
use scoredata_model::{Gap, NumberType, Precision, Val};

use crate::pickle::Object;
use crate::sklearn::estimators::Release;
use crate::sklearn::frame::{
    Absent, Column, Frame, Input, Reader, absent_column, flag, numbers_of, unknown_setting, word,
};
use crate::sklearn::typing::Slack;

/// PCA and its kin.
pub fn project<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let components = step.attribute("components_")?;
    let &[count, width @ (1..)] = components.shape()? else {
        return Err(components.is_not("a matrix"));
    };
    let frame = it.given(input, width)?;
    let (frame, floating) =
        it.floats(frame, Gap::Optional, it.fitted_type(step, &["components_"]))?;
    let means = if step.has("mean_") { numbers_of(step, "mean_", width)? } else { Vec::new() };
    let count_seen = step.optional("n_samples_").filter(|_| floating == NumberType::DOUBLE);
    if let Some(rows) = count_seen.map(Object::number).transpose()? {
        frame
            .columns
            .iter()
            .zip(&means)
            .for_each(|(column, mean)| it.note_sum(column, mean * rows));
    }
    let whitens = flag(step, "whiten", false)?;
    let variances =
        if whitens { numbers_of(step, "explained_variance_", count)? } else { Vec::new() };
    let explained = step.optional("explained_variance_").map_or(Ok(Vec::new()), Object::numbers)?;
    let components = components.numbers()?;
    let sizes = usual_sizes(&components, &explained, &means, width);
    // Before 1.5 the means are subtracted first.
    let (mut vals, mut made) = (frame.vals(), Vec::new());
    let centers_first = Release::of(step) < Release(1, 5, 0);
    for ((val, column), mean) in vals.iter_mut().zip(&frame.columns).zip(&means) {
        it.graph.note_mean(*val, *mean);
        *val = it.computed(column, centers_first.then_some(Unary::plus(-mean)))?.val;
    }
    for (position, component) in components.chunks_exact(width).enumerate() {
        let product = |total, (by, mean): (&f64, &f64)| floating.round(total + by * mean);
        let center = component.iter().zip(&means).fold(0.0, product);
        let center = (!centers_first && !means.is_empty()).then_some(Unary::plus(-center));
        let scale = variances.get(position).map(|it| floating.round(it.sqrt()).max(f64::EPSILON));
        let name = it.name(format!("{}{position}", it.step.to_lowercase()))?;
        let made_of = frame.columns[0].to(dot(it, &vals, component, floating)?).named(name);
        // BLAS adds the terms in an order that depends on the processor.
        let terms = component.iter().zip(&sizes).zip(&frame.columns);
        let terms = terms.map(|((&by, &size), column)| (by, size, column.slack));
        let made_of = Column { slack: Slack::of_terms(terms, floating), ..made_of };
        made.push(it.computed(&made_of, center.into_iter().chain(scale.map(Unary::over)))?);
    }
    Ok(Frame::dense(made))
}

/// How large each column of a projection usually is. What the components leave unexplained varies
/// less than any of them.
fn usual_sizes(components: &[f64], explained: &[f64], means: &[f64], width: usize) -> Vec<f64> {
    let rest = explained.iter().copied().reduce(f64::min).unwrap_or(0.0) / width as f64;
    let mut variances = vec![rest; width];
    for (component, variance) in components.chunks_exact(width).zip(explained) {
        variances.iter_mut().zip(component).for_each(|(sum, by)| *sum += variance * by * by);
    }
    let means = means.iter().chain(std::iter::repeat(&0.0));
    variances.iter().zip(means).map(|(it, mean)| it.max(0.0).sqrt() + mean.abs()).collect()
}

/// A dot product as BLAS computes it in this type: in order, with one rounding for each term.
pub(super) fn dot(
    it: &mut Reader<'_>,
    vals: &[Val],
    by: &[f64],
    floating: NumberType,
) -> Result<Val> {
    let (g, terms) = (&mut it.graph, (vals.to_vec(), by.to_vec()));
    match floating {
        NumberType::DOUBLE => g.linear_in(Precision::Double, terms, 0.0),
        NumberType::SINGLE => g.linear_in(Precision::Single, terms, 0.0),
        _ => vals.iter().zip(by).try_fold(g.constant(0.0)?, |total, (&val, &by)| {
            let total = g.linear([(total, 1.0), (val, by)], 0.0)?;
            g.map(total, floating.cast())
        }),
    }
}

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
