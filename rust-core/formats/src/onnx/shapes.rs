//! The operators that choose and arrange values, and compute none.

use scoredata_model::error::Result;

use super::operator::Operator;
use super::tensor::Stage;
use super::tensor::{Kind, MOST_AXES, Tensor};

pub(super) const NAMES: [&str; 11] = [
    "Identity",
    "ZipMap",
    "Reshape",
    "Flatten",
    "Squeeze",
    "Unsqueeze",
    "Concat",
    "Gather",
    "ArrayFeatureExtractor",
    "Slice",
    "Split",
];

/// The operator's result, if it can be followed.
pub(super) fn apply<'a>(
    operator: Operator<'a>,
    inputs: &[&Tensor<'a>],
) -> Result<Option<Tensor<'a>>> {
    let axis = operator.integer("axis")?;
    let list = |name, position| listed(operator, name, inputs.get(position).copied());
    Ok(match (operator.name, inputs) {
        ("Identity" | "ZipMap", [only]) => Some((*only).clone()),
        ("Reshape", [data, shape]) => shape.constants().and_then(|it| data.reshape(&it)),
        ("Flatten", [data]) if axis.unwrap_or(1) == 1 => data.reshape(&[0.0, -1.0]),
        ("Squeeze", [data, ..]) => list("axes", 1)?.and_then(|axes| squeeze(data, &axes)),
        ("Unsqueeze", [data, ..]) => list("axes", 1)?.and_then(|axes| unsqueeze(data, &axes)),
        ("Concat", _) => axis.and_then(|axis| concat(inputs, axis)),
        ("Gather", [data, indices]) => (data.axis(axis.unwrap_or(0)).zip(indices.constants()))
            .and_then(|(axis, all)| data.gather(axis, &all, &indices.shape)),
        ("ArrayFeatureExtractor", [data, indices]) if data.shape.len() > 1 => {
            (data.axis(-1).zip(indices.constants()))
                .and_then(|(axis, all)| data.gather(axis, &all, &[all.len()]))
        }
        ("Slice", [data, ..]) if inputs.len() <= 4 => {
            let lists = [list("starts", 1)?, list("ends", 2)?, list("axes", 3)?];
            match lists.each_ref().map(Option::as_deref) {
                [Some(&[start]), Some(&[end]), Some(&[axis])] => slice(data, start, end, axis),
                _ => None,
            }
        }
        _ => None,
    })
}

/// The parts of a `Split` whose sizes are stated, or equal.
pub(super) fn split<'a>(
    operator: Operator<'a>,
    inputs: &[&Tensor<'a>],
) -> Result<Option<Vec<Tensor<'a>>>> {
    let (axis, count) = (operator.integer("axis")?.unwrap_or(0), operator.outputs().count());
    let [data, stated @ ..] = inputs else { return Ok(None) };
    let Some(length) = data.axis(axis).map(|axis| data.shape[axis]) else { return Ok(None) };
    let sizes = match stated.first() {
        Some(&stated) => listed(operator, "split", Some(stated))?,
        None if operator.has("split")? => Some(operator.integers("split", length)?),
        None => (1..=length).contains(&count).then(|| vec![length.div_ceil(count) as i64; count]),
    };
    let mut start = 0_i64;
    let part = |size: i64| {
        let from = start;
        start = from.checked_add(size).filter(|_| size > 0)?;
        slice(data, from, start, axis)
    };
    Ok(sizes
        .filter(|it| it.len() == count && count <= length)
        .and_then(|it| it.into_iter().map(part).collect()))
}

/// A list that older sets of operators give as an attribute, and newer ones as an input.
pub(super) fn listed(
    operator: Operator<'_>,
    name: &str,
    input: Option<&Tensor<'_>>,
) -> Result<Option<Vec<i64>>> {
    Ok(match input {
        Some(input) => input.constants().map(|all| all.into_iter().map(|it| it as i64).collect()),
        None => Some(operator.integers(name, MOST_AXES)?),
    })
}

fn squeeze<'a>(data: &Tensor<'a>, axes: &[i64]) -> Option<Tensor<'a>> {
    let &[axis] = axes else { return None };
    let (axis, mut shape) = (data.axis(axis)?, data.shape.clone());
    shape.remove(axis);
    data.reshaped(shape, data.rows.map(|rows| rows - usize::from(rows > axis)))
}

fn unsqueeze<'a>(data: &Tensor<'a>, axes: &[i64]) -> Option<Tensor<'a>> {
    let (&[axis], mut shape) = (axes, data.shape.clone()) else { return None };
    let axis = if axis < 0 { axis + 1 + shape.len() as i64 } else { axis };
    let axis = usize::try_from(axis).ok().filter(|&axis| axis <= shape.len())?;
    shape.insert(axis, 1);
    data.reshaped(shape, data.rows.map(|rows| rows + usize::from(rows >= axis)))
}

fn slice<'a>(data: &Tensor<'a>, start: i64, end: i64, axis: i64) -> Option<Tensor<'a>> {
    let axis = data.axis(axis)?;
    let length = data.shape[axis] as i64;
    let [start, end] =
        [start, end].map(|it| (if it < 0 { it + length } else { it }).clamp(0, length));
    let indices: Vec<f64> = (start..end).map(|it| it as f64).collect();
    data.gather(axis, &indices, &[indices.len()])
}

/// Joining `1 - p` and `p` is the last step of a binary classifier's link.
fn concat<'a>(parts: &[&Tensor<'a>], axis: i64) -> Option<Tensor<'a>> {
    let mut joined = Tensor::concat(parts, axis)?;
    if let ([first, second], 2, Kind::Float | Kind::Double) =
        (parts, joined.cells.len(), joined.kind)
        && let (Some(first), Some(mut link)) = (&first.link, second.link.clone())
        && first.margins == link.margins
        && first.stages.split_last() == Some((&Stage::OneMinus, &link.stages))
    {
        link.stages.push(Stage::BothClasses);
        joined.link = Some(link);
    }
    Some(joined)
}
