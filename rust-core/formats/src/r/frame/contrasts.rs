//! The columns that a factor becomes in a model matrix.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;
use scoredata_model::{NULL, Val};

use super::columns::Factor;
use super::reader::Reader;
use crate::r::data::Object;

/// Past this, R's polynomial contrasts hold so much rounding that they cannot be computed again.
const MOST_POLYNOMIAL_LEVELS: usize = 15;

#[derive(Clone, Copy)]
pub enum Coding<'a> {
    /// An indicator for every level.
    OneHot,
    /// One for every level but the first.
    Treatment,
    /// One for every level but the last.
    Sas,
    Sum,
    Helmert,
    Polynomial,
    /// A row for each level.
    Matrix(Object<'a>),
}

impl<'a> Coding<'a> {
    /// What a model has stored, or else R's default.
    pub fn of(stored: Option<Object<'a>>, is_ordered: bool) -> Result<Self> {
        let Some(stored) = stored else {
            return Ok(if is_ordered { Self::Polynomial } else { Self::Treatment });
        };
        if stored.matrix().is_ok() {
            return Ok(Self::Matrix(stored));
        }
        Ok(match &*stored.texts().map_or("function".into(), |it| it.concat()) {
            "contr_one_hot" => Self::OneHot,
            "contr.treatment" => Self::Treatment,
            "contr.SAS" => Self::Sas,
            "contr.sum" => Self::Sum,
            "contr.helmert" => Self::Helmert,
            "contr.poly" => Self::Polynomial,
            other => {
                let what = format_args!("the contrast {}", quote(other));
                return Err(Error::unsupported(what, "give it as a matrix, or use one of stats"));
            }
        })
    }

    /// Each column, with what R puts after the factor's name.
    pub fn columns(self, r: &mut Reader, factor: &Factor) -> Result<Vec<(String, Val)>> {
        let (count, code) = (factor.levels.len(), factor.code);
        let last =
            count.checked_sub(1).ok_or_else(|| Error::malformed("a factor has no levels"))?;
        let numbered = |column: usize| (column + 1).to_string();
        let mut table = |name: String, value: &dyn Fn(usize) -> Result<f64>| {
            let values = (0..count).map(value).collect::<Result<_>>()?;
            Ok((name, r.g.apply(code, Unary::take(values, NULL, NULL))?))
        };
        let levels = match self {
            Self::OneHot => 0..count,
            Self::Treatment => 1..count,
            Self::Sas => 0..last,
            Self::Sum => {
                let of = |column, level| Ok(f64::from(level == column) - f64::from(level == last));
                return (0..last).map(|it| table(numbered(it), &|level| of(it, level))).collect();
            }
            Self::Helmert => {
                let of = |column: usize, level: usize| match level == column + 1 {
                    true => Ok(level as f64),
                    false => Ok(-f64::from(level <= column)),
                };
                return (0..last).map(|it| table(numbered(it), &|level| of(it, level))).collect();
            }
            Self::Polynomial => {
                let name = |degree| match degree {
                    1..=3 => [".L", ".Q", ".C"][degree - 1].to_owned(),
                    _ => format!("^{degree}"),
                };
                let all = polynomials(count)?.into_iter().enumerate().skip(1);
                let all = all.map(|(degree, it)| table(name(degree), &|at| Ok(it[at]))).collect();
                r.has_polynomial_contrasts = true;
                return all;
            }
            Self::Matrix(matrix) => {
                let ((values, [rows, columns]), names) = (matrix.matrix()?, matrix.axis_names(1)?);
                if rows != count {
                    return Err(matrix.is_not("a matrix with a row for each level"));
                }
                let name = |at| names.as_ref().and_then(|it| it.get(at)).cloned();
                let column = |at| {
                    table(name(at).unwrap_or(numbered(at)), &|level| values.at(at * rows + level))
                };
                return (0..columns).map(column).collect();
            }
        };
        levels.map(|level| Ok((factor.levels[level].clone(), r.indicator(code, level)?))).collect()
    }
}

/// The orthonormal polynomials of each degree, at evenly spaced points.
fn polynomials(count: usize) -> Result<Vec<Vec<f64>>> {
    if count > MOST_POLYNOMIAL_LEVELS {
        let what = format_args!("an ordered factor of over {MOST_POLYNOMIAL_LEVELS} levels");
        return Err(Error::unsupported(what, "make the factor unordered"));
    }
    let points = count as f64;
    // The weight of a degree in the three-term recurrence of the discrete Chebyshev polynomials.
    let weight = |degree: usize| {
        let square = (degree * degree) as f64;
        (square * (points * points - square) / (16.0 * square - 4.0)).abs().sqrt()
    };
    let mut all = vec![vec![points.sqrt().recip(); count]];
    for degree in 1..count {
        let (before, last) = (&all[degree.saturating_sub(2)], &all[degree - 1]);
        let at = |at: usize| {
            let x = at as f64 - (points - 1.0) / 2.0;
            (x * last[at] - weight(degree - 1) * before[at]) / weight(degree)
        };
        all.push((0..count).map(at).collect());
    }
    Ok(all)
}
