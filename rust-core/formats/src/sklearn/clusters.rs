//! k-means: as a step it gives the distance to each center, and as a model the nearest one.

use scoredata_model::error::Result;
use scoredata_model::kernels::{SQRT, SQUARE, Unary};
use scoredata_model::{Gap, NumberType, Val};

use super::frame::{Column, Frame, Input, Reader};
use super::linear::decided;
use super::member::{Methods, Predicted};
use super::typing::Slack;
use crate::outputs::numbered_labels;
use crate::pickle::Object;

pub(super) const ATTRIBUTES: &str =
    "cluster_centers_ labels_ inertia_ n_iter_ n_steps_ counts_ init_size_ random_state_";

/// The input, and for each center the square of the distance to it and that of its length.
fn squares<'a>(
    it: &mut Reader<'a>,
    model: Object<'a>,
    input: Input<'_, 'a>,
    gap: Gap,
) -> Result<(Frame<'a>, Vec<(Val, f64)>)> {
    let centers = model.attribute("cluster_centers_")?;
    let &[(1..), width @ (1..)] = centers.shape()? else { return Err(centers.is_not("a matrix")) };
    let frame = it.given(input, width)?;
    let (frame, _) = it.floats(frame, gap, it.fitted_type(model, &["cluster_centers_"]))?;
    let (g, mut squares) = (&mut it.graph, Vec::new());
    for center in centers.numbers()?.chunks(width) {
        let term = |(column, at): (&Column<'a>, &f64)| {
            Ok((g.map(column.val, [Unary::plus(-at), SQUARE.alone()])?, 1.0))
        };
        let terms: Vec<_> = frame.columns.iter().zip(center).map(term).collect::<Result<_>>()?;
        squares.push((g.linear(terms, 0.0)?, center.iter().map(|it| it * it).sum()));
    }
    Ok((frame, squares))
}

pub(super) fn distances<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let (frame, squares) = squares(it, step, input, Gap::Optional)?;
    let (first, mut made) = (&frame.columns[0], Vec::new());
    for (position, (square, length)) in squares.into_iter().enumerate() {
        let name = it.name(format!("{}{position}", step.class_name().to_lowercase()))?;
        let val = it.graph.map(square, first.number_type.cast())?;
        // The library expands the square, in float64 and by BLAS.
        let slack = Slack::of_sum(length.sqrt(), NumberType::DOUBLE);
        made.push(it.computed(&Column { slack, ..first.to(val).named(name) }, [SQRT.alone()])?);
    }
    Ok(Frame::dense(made))
}

pub(super) fn nearest<'a>(
    it: &mut Reader<'a>,
    model: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let (frame, squares) = squares(it, model, input, Gap::Refused)?;
    it.note_feed(frame.columns.iter().map(|it| (it.full_name(), it.val)).collect())?;
    let g = &mut it.graph;
    let margins = match squares[..] {
        [_] => return Err(model.is_not("a model of two or more clusters")),
        [(first, _), (second, _)] => vec![g.sub(first, second)?],
        _ => squares.iter().map(|it| g.mul(it.0, -1.0)).collect::<Result<_>>()?,
    };
    let output = decided(squares.len() == 2).output(g, numbered_labels(squares.len()), margins)?;
    Ok(Predicted::of(output, Methods::Decision))
}
