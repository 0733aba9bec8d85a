//! The steps of a recipe that compute with numbers, each in the order of R's own operations.

use scoredata_model::error::Result;
use scoredata_model::kernels::{ABS, LESS, LOG, POWER, SQRT, Unary};
use scoredata_model::{Builder, Output, Val};

use crate::r::data::Object;
use crate::r::frame::{Column, Frame, Reader, logarithm};

/// A power nearer to 0 than this gives the logarithm.
const LEAST_POWER: f64 = 0.001;

pub(super) fn box_cox(g: &mut Builder, x: Val, power: f64) -> Result<Val> {
    match power.abs() < LEAST_POWER {
        _ if power.is_nan() => Ok(x),
        true => g.call(&LOG, &[x]),
        false => g.map(x, [POWER.with([power]), Unary::plus(-1.0), Unary::over(power)]),
    }
}

pub(super) fn yeo_johnson(g: &mut Builder, x: Val, power: f64) -> Result<Val> {
    if power.is_nan() {
        return Ok(x);
    }
    let (size, is_negative) =
        (g.map(x, [ABS.alone(), Unary::plus(1.0)])?, g.binary(&LESS, x, 0.0)?);
    let (above, below) = (box_cox(g, size, power)?, box_cox(g, size, 2.0 - power)?);
    let below = g.mul(below, -1.0)?;
    g.case(is_negative, below, above)
}

/// Adds a column of each name: the values times the next column of a matrix.
pub(super) fn rotate(
    r: &mut Reader,
    frame: &mut Frame,
    values: &[Val],
    matrix: Object<'_>,
    names: impl Iterator<Item = String>,
) -> Result<()> {
    let (weights, [rows, _]) = matrix.matrix()?;
    if rows != values.len() {
        return Err(Output::misfit());
    }
    for (column, name) in names.enumerate() {
        let terms = values.iter().zip(column * rows..).map(|(&it, at)| Ok((it, weights.at(at)?)));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        frame.set(&name, Column::Number(r.g.linear(terms, 0.0)?));
    }
    Ok(())
}

/// Changes each column that a part of the step has a number for.
pub(super) fn each(
    r: &mut Reader,
    numbers: Option<Object<'_>>,
    frame: &mut Frame,
    change: impl Fn(&mut Reader, Val, f64) -> Result<Val>,
) -> Result<()> {
    let numbers = numbers.map_or(Ok(Vec::new()), Object::named_numbers)?;
    numbers.into_iter().try_for_each(|(name, it)| frame.change(r, &name, |r, x| change(r, x, it)))
}

/// Applies a function that leaves a sparse vector sparse.
fn sparsely(r: &mut Reader, x: Val, function: Unary) -> Result<Val> {
    let value = r.g.apply(x, function)?;
    r.sparse.extend(r.sparse.contains(&x).then_some(value));
    Ok(value)
}

pub(super) fn center(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    each(r, step.get("means"), frame, |r, x, mean| r.g.sub(x, mean))
}

pub(super) fn scale(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    each(r, step.get("sds"), frame, |r, x, deviation| sparsely(r, x, Unary::over(deviation)))
}

pub(super) fn impute(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let fills = step.get("means").or_else(|| step.get("medians"));
    each(r, fills, frame, |r, x, fill| sparsely(r, x, Unary::fill(fill)))
}

/// The names in the step's part `columns`.
pub(super) fn columns(step: Object<'_>) -> Result<Vec<String>> {
    step.get("columns").map_or(Ok(Vec::new()), Object::texts)
}

pub(super) fn sqrt(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    columns(step)?
        .iter()
        .try_for_each(|it| frame.change(r, it, |r, x| sparsely(r, x, SQRT.alone())))
}

pub(super) fn log(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let (base, is_signed) = (step.field("base")?.number()?, step.flag("signed"));
    let offset = step.get("offset").map_or(Ok(0.0), Object::number)?;
    let log = |Reader { g, .. }: &mut Reader, x| {
        if !is_signed {
            return g.add(x, offset).and_then(|it| logarithm(g, it, base));
        }
        let size = g.map(x, [ABS.alone(), Unary::clamp(1.0, f64::INFINITY)])?;
        let (log, is_negative) = (logarithm(g, size, base)?, g.binary(&LESS, x, 0.0)?);
        let negated = g.sub(0.0, log)?;
        g.case(is_negative, negated, log)
    };
    columns(step)?.iter().try_for_each(|name| frame.change(r, name, log))
}

pub(super) fn range(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let (from, to) = (step.field("min")?.number()?, step.field("max")?.number()?);
    let clips = step.get("clipping").is_none() || step.flag("clipping");
    let ranges = step.field("ranges")?;
    for (at, name) in ranges.axis_names(1)?.unwrap_or_default().iter().enumerate() {
        let [low, high] = [ranges.numbers()?.at(2 * at)?, ranges.numbers()?.at(2 * at + 1)?];
        let all = [
            Unary::plus(-low),
            Unary::times(to - from),
            Unary::over(high - low),
            Unary::plus(from),
        ];
        let all = all.into_iter().chain(clips.then(|| Unary::clamp(from, to)));
        frame.change(r, name, |r, x| r.g.map(x, all))?;
    }
    Ok(())
}

pub(super) fn pca(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let (fitted, count) = (step.field("res")?, step.field("num_comp")?.count()?);
    let rotation = fitted.field("rotation")?;
    let names = rotation.axis_names(0)?.filter(|_| count > 0).unwrap_or_default();
    if names.is_empty() {
        return Ok(());
    }
    let mut values = frame.numbers(r, &names)?;
    let minus: fn(f64) -> Unary = |mean| Unary::plus(-mean);
    for (part, function) in [("center", minus), ("scale", Unary::over)] {
        let Some(numbers) = fitted.get(part).filter(|it| !it.is_logical()) else { continue };
        for (at, value) in values.iter_mut().enumerate() {
            *value = r.g.apply(*value, function(numbers.numbers()?.at(at)?))?;
        }
    }
    let (prefix, width) = (step.word("prefix"), count.to_string().len());
    r.g.spend(count.saturating_mul(prefix.len()))?;
    rotate(r, frame, &values, rotation, (1..=count).map(|it| format!("{prefix}{it:0width$}")))
}
