//! Steps that multiply by a matrix, with the roundings of the trainer's product.

use scoredata_model::error::Result;
use scoredata_model::kernels::{TO_F32, Unary};
use scoredata_model::{Gap, Linear, NumberType, Precision, Val};

use crate::pickle::Object;
use crate::sklearn::estimators::Release;
use crate::sklearn::frame::{Column, Frame, Input, Reader, flag, numbers_if_any, numbers_of, word};
use crate::sklearn::typing::Slack;

/// Larger projections are not worth an operation for each coefficient.
const MOST_STEPWISE: usize = 4096;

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
        for (column, mean) in frame.columns.iter().zip(&means) {
            it.note_sum(column, mean * rows);
            it.note_mean(column, *mean);
        }
    }
    let whitens = flag(step, "whiten", false)?;
    let variances =
        if whitens { numbers_of(step, "explained_variance_", count)? } else { Vec::new() };
    let explained = numbers_if_any(step, "explained_variance_")?;
    let components = components.numbers()?;
    let sizes = usual_sizes(&components, &explained, &means, width);
    // Before 1.5 the means are subtracted first.
    let (mut vals, mut made) = (frame.vals(), Vec::new());
    let centers_first = Release::of(step) < Release(1, 5, 0);
    for ((val, column), mean) in vals.iter_mut().zip(&frame.columns).zip(&means) {
        it.graph.note_mean(*val, *mean);
        *val = it.computed(column, centers_first.then_some(Unary::plus(-mean)))?.val;
    }
    // BLAS multiplies two matrices alike on all processors, but not a matrix and a vector.
    let is_blas = count > 1 && !frame.is_sparse;
    let is_small = components.len() <= MOST_STEPWISE;
    let is_single = floating == NumberType::SINGLE;
    let is_fused = is_blas && is_small && !is_single && it.typing.compares_doubles;
    // These solvers hand training other roundings than `transform` gives. A threshold then says
    // nothing of the branch that its value takes, so nothing is gained by moving it.
    let trains_apart = ["full", "arpack", "randomized"].contains(&word(step, "_fit_svd_solver"));
    let meets_vector = if frame.is_sparse { !means.is_empty() } else { count == 1 };
    let is_unsteady = meets_vector && (is_single || trains_apart);
    // A bound on float32 errors, summed over all columns, would move thresholds past many rows.
    let carried = |(it, &size): (&Column<'a>, &f64)| match it.slack.is_coarse() {
        true => 0.0,
        false => it.slack.at(size),
    };
    let carried: Vec<f64> = frame.columns.iter().zip(&sizes).map(carried).collect();
    for (position, component) in components.chunks_exact(width).enumerate() {
        let product = |total, (&by, &mean): (&f64, &f64)| floating.round(by.mul_add(mean, total));
        let center = component.iter().zip(&means).fold(0.0, product);
        let center = (!centers_first && !means.is_empty()).then_some(Unary::plus(-center));
        let scale = variances.get(position).map(|it| floating.round(it.sqrt()).max(f64::EPSILON));
        let name = it.name(format!("{}{position}", it.step.to_lowercase()))?;
        let total = if is_fused {
            fused_dot(it, &vals, component)?
        } else if frame.is_sparse && is_small && is_single {
            sparse_dot(it, &vals, component)?
        } else {
            dot(it, &vals, component, floating)?
        };
        let terms = |sizes: &[f64]| -> f64 {
            component.iter().zip(sizes).map(|(by, size)| (by * size).abs()).sum()
        };
        let own = match is_fused || is_blas && is_single {
            _ if is_unsteady && frame.is_sparse => {
                Slack::of_sum(terms(&means), floating).unsteady()
            }
            _ if is_unsteady => Slack::of_sum(terms(&sizes), floating).unsteady(),
            _ if trains_apart => Slack::default(),
            true if centers_first => Slack::default(),
            true => Slack::of_constant(terms(&means), floating),
            false => Slack::of_sum(terms(&sizes), floating),
        };
        let slack = own.plus(terms(&carried));
        let made_of = Column { slack, ..frame.columns[0].to(total).named(name) };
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

/// A dot product with one of a matrix's rows. Four float32 terms are added in pairs.
pub(super) fn row_dot(
    it: &mut Reader<'_>,
    vals: &[Val],
    by: &[f64],
    floating: NumberType,
) -> Result<Val> {
    if (vals.len(), floating) != (4, NumberType::SINGLE) {
        return dot(it, vals, by, floating);
    }
    let pairs = [sparse_dot(it, &vals[..2], &by[..2])?, sparse_dot(it, &vals[2..], &by[2..])?];
    dot(it, &pairs, &[1.0; 2], floating)
}

/// A dot product in float64 to the last bit, for which [`dot`] rounds each product once too often.
fn fused_dot(it: &mut Reader<'_>, vals: &[Val], by: &[f64]) -> Result<Val> {
    let (weights, precision) = (by.to_vec(), Precision::Double);
    it.graph.weigh(Linear { weights, constant: 0.0, precision, is_fused: true }, vals)
}

/// A dot product as SciPy computes it for a sparse row of float32 values, rounding each product.
fn sparse_dot(it: &mut Reader<'_>, vals: &[Val], by: &[f64]) -> Result<Val> {
    let product = |(&val, &by)| it.graph.map(val, [Unary::times(by), TO_F32.alone()]);
    let products = vals.iter().zip(by).map(product).collect::<Result<Vec<_>>>()?;
    dot(it, &products, &vec![1.0; by.len()], NumberType::SINGLE)
}
