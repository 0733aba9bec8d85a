//! `poly`, which makes several columns of one.

use scoredata_model::error::Result;
use scoredata_model::kernels::Unary;
use scoredata_model::{Val, limits};

use super::expression::{evaluate, truth};
use super::reader::Reader;
use super::table::Frame;
use crate::r::data::{Call, Object};

/// Each column, with what R puts after the term's name. The coefficients of training give orthogonal
/// polynomials by a recurrence.
pub(super) fn polynomial(
    r: &mut Reader,
    frame: &mut Frame,
    call: &Call<'_>,
) -> Result<Vec<(String, Val)>> {
    let refusal = || call.refusal(" with these arguments");
    let [x, degree, fitted, raw] = call.matched(["x", "degree", "coefs", "raw"])?;
    let x = evaluate(r, frame, x.ok_or_else(refusal)?)?;
    let (x, g) = (r.number(&x)?, &mut r.g);
    let mut columns = Vec::new();
    match (fitted.filter(|it| !it.is_null()), raw.map_or(Some(false), truth)) {
        (None, Some(true)) => {
            let degree = degree.map_or(Ok(1), Object::count).map_err(|_| refusal())?;
            for power in 1..=limits::NESTING.check(degree)? {
                columns.push(g.map(x, (power > 1).then(|| Unary::power(power as f64)))?);
            }
        }
        (Some(fitted), Some(false)) => {
            let part = |name| fitted.get(name).ok_or_else(refusal)?.numbers();
            let (centers, norms) = (part("alpha")?, part("norm2")?);
            let (mut before, mut last) = (g.constant(0.0)?, g.constant(1.0)?);
            for degree in 0..limits::NESTING.check(centers.len())? {
                let centered = g.sub(x, centers.at(degree)?)?;
                let grown = g.mul(centered, last)?;
                let known = g.mul(norms.at(degree + 1)? / norms.at(degree)?, before)?;
                (before, last) = (last, g.sub(grown, known)?);
                columns.push(g.div(last, norms.at(degree + 2)?.sqrt())?);
            }
        }
        _ => return Err(refusal()),
    }
    let is_lone = columns.len() == 1;
    let name = |degree: usize| if is_lone { String::new() } else { degree.to_string() };
    Ok((1..).map(name).zip(columns).collect())
}
