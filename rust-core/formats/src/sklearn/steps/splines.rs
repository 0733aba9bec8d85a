//! `SplineTransformer`, which gives each column's B-splines.

use scoredata_model::error::Result;
use scoredata_model::kernels::{B_SPLINE, LESS, MODULO, Spline, Unary};
use scoredata_model::{Builder, Gap, NumberType, Val};

use crate::pickle::Object;
use crate::sklearn::frame::{Absent, Column, Frame, Input, Reader, flag, unknown_setting, word};
use crate::sklearn::typing::Slack;

pub fn splines<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Frame<'a>> {
    let (fitted, beyond) = (step.attribute("bsplines_")?.items()?, word(step, "extrapolation"));
    let degree = step.attribute("degree")?.size()?;
    match (beyond, degree) {
        // At these degrees the library's result depends on its release, or on a column's position.
        ("linear", ..=1) | ("constant", 0) => return Err(unknown_setting(step, "degree")),
        ("constant" | "linear" | "continue" | "periodic" | "error", _) => {}
        _ => return Err(unknown_setting(step, "extrapolation")),
    }
    let takes_gaps = word(step, "handle_missing") == "zeros";
    let frame = it.given(input, fitted.len())?;
    let (frame, floating) =
        it.floats(frame, if takes_gaps { Gap::Taken } else { Gap::Optional }, None)?;
    let is_sparse = flag(step, "sparse_output", false)?;
    let (absent, mut made) = (if is_sparse { Absent::Unknown } else { Absent::None }, Vec::new());
    for (column, fitted) in frame.columns.iter().zip(fitted) {
        // From SciPy 1.18 on, a spline only wraps another object.
        let fitted =
            if fitted.has("t") || fitted.has("_t") { fitted } else { fitted.state_item(0)? };
        let (knots, matrix) = (fitted.either("_t", "t")?.numbers()?, fitted.either("_c", "c")?);
        let &[_, count @ (1..)] = matrix.shape()? else { return Err(matrix.is_not("a matrix")) };
        let (weights, kept) =
            (matrix.numbers()?, count - usize::from(!flag(step, "include_bias", true)?));
        for position in 0..kept {
            let own = weights.iter().copied().skip(position).step_by(count).collect();
            let spline = Spline::new(knots.clone(), own, degree);
            let spline = spline.ok_or_else(|| unknown_setting(step, "degree"))?;
            if beyond == "error" {
                it.require(column.val, spline.ends(), Gap::Taken)?;
            }
            // Only the outermost splines go on beyond an end.
            let reaches = [position < degree, position + degree >= count];
            let val = height(&mut it.graph, column.val, spline, (beyond, reaches))?;
            let last = takes_gaps.then(|| Unary::fill(0.0)).into_iter().chain(floating.cast());
            let (val, slack) = (it.graph.map(val, last)?, Slack::of_sum(1.0, NumberType::DOUBLE));
            let name = it.name(format!("{}_sp_{position}", column.name))?;
            made.push(Column { name, absent, slack, is_pristine: false, ..column.to(val) });
        }
    }
    Ok(Frame { columns: made, is_sparse, is_array: true, empty_type: None })
}

fn height(
    g: &mut Builder,
    x: Val,
    spline: Spline,
    (beyond, reaches): (&str, [bool; 2]),
) -> Result<Val> {
    let ends @ [low, high] = spline.ends();
    let wrapping = match beyond {
        "periodic" if low < high => {
            vec![Unary::plus(-low), MODULO.with([high - low]), Unary::plus(low)]
        }
        "periodic" => vec![Unary::times(0.0)],
        _ => Vec::new(),
    };
    let mut val = g.map(x, wrapping.into_iter().chain([B_SPLINE.given(spline.clone())]))?;
    if matches!(beyond, "constant" | "linear") {
        let are_beyond = [g.binary(&LESS, x, low)?, g.binary(&LESS, high, x)?];
        for ((end, is_beyond), reaches) in ends.into_iter().zip(are_beyond).zip(reaches) {
            let there = match spline.slope().filter(|_| beyond == "linear") {
                _ if !reaches => g.constant(0.0)?,
                None => g.constant(spline.height(end))?,
                Some(slope) => {
                    let (slope, start) = (slope.height(end), spline.height(end));
                    g.map(x, [Unary::plus(-end), Unary::times(slope), Unary::plus(start)])?
                }
            };
            val = g.case(is_beyond, there, val)?;
        }
    }
    Ok(val)
}
