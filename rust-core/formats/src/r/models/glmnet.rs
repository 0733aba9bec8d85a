//! glmnet, which holds a column of coefficients for each penalty on a path.

use std::collections::BTreeMap;

use scoredata_model::error::{Error, Result};
use scoredata_model::{Output, Val, limits};

use super::family;
use crate::link::Link;
use crate::r::data::{Numbers, Object};
use crate::r::frame::{Frame, Reader};

pub(super) const CLASSES: &str = "elnet lognet fishnet multnet glmnetfit";

/// A sparse matrix by column, with a row for each feature.
struct Coefficients<'a> {
    starts: Numbers<'a>,
    rows: Numbers<'a>,
    values: Numbers<'a>,
}

struct Path<'a> {
    model: Object<'a>,
    lambdas: Numbers<'a>,
    intercepts: Numbers<'a>,
    /// One matrix, or one for each class.
    coefficients: Vec<Coefficients<'a>>,
    features: Vec<Val>,
}

/// The model at one penalty.
pub(super) fn read(
    r: &mut Reader,
    model: Object<'_>,
    frame: &mut Frame,
    lambda: Option<f64>,
) -> Result<Output> {
    let advice = "give the model one penalty, as a number";
    let lambda = lambda.ok_or_else(|| Error::unsupported("glmnet without a penalty", advice))?;
    let path = Path::new(r, model, frame)?;
    path.output(r, &path.shares(lambda)?)
}

/// `cv.glmnet`, at the penalty that its `predict` takes.
pub(super) fn read_validated(
    r: &mut Reader,
    model: Object<'_>,
    frame: &mut Frame,
) -> Result<Output> {
    read(r, model.field("glmnet.fit")?, frame, Some(model.field("lambda.1se")?.number()?))
}

/// The model at each of its penalties, named as the columns that `predict` gives.
pub(super) fn read_path(
    r: &mut Reader,
    model: Object<'_>,
    frame: &mut Frame,
) -> Result<Vec<Output>> {
    let path = Path::new(r, model, frame)?;
    let output = |at| Ok(Output { name: format!("s{at}"), ..path.output(r, &[(at, 1.0)])? });
    (0..limits::CLASSES.check(path.lambdas.len())?).map(output).collect()
}

impl<'a> Path<'a> {
    fn new(r: &mut Reader, model: Object<'a>, frame: &mut Frame) -> Result<Self> {
        if model.flag("offset") {
            let advice = "fit it without one, or with glm() and offset(...) in the formula";
            return Err(Error::unsupported("glmnet with an offset", advice));
        }
        let (beta, origin) = (model.field("beta")?, r.g.origin_mut());
        (origin.algorithm, origin.objective) = ("glmnet".into(), Some(model.class()));
        let matrices = if beta.is_list() { beta.items()? } else { vec![beta] };
        limits::CLASSES.check(matrices.len())?;
        let names = matrices.first().map(|it| it.axis_names(0)).transpose()?.flatten();
        let names = names.ok_or_else(|| beta.is_not("a matrix with names"))?;
        let coefficients = matrices.into_iter().map(|matrix| {
            let [starts, rows, values] = ["p", "i", "x"].map(|it| matrix.slot(it)?.numbers());
            Ok(Coefficients { starts: starts?, rows: rows?, values: values? })
        });
        Ok(Self {
            model,
            coefficients: coefficients.collect::<Result<_>>()?,
            lambdas: model.field("lambda")?.numbers()?,
            intercepts: model.field("a0")?.numbers()?,
            features: frame.numbers(r, &names)?,
        })
    }

    /// The places on the path between which a penalty lies, each with its share. The path falls.
    fn shares(&self, lambda: f64) -> Result<Vec<(usize, f64)>> {
        let above = self.lambdas.iter().take_while(|&it| it > lambda).count();
        if above == 0 || above == self.lambdas.len() || self.lambdas.at(above)? == lambda {
            return Ok(vec![(above.min(self.lambdas.len().saturating_sub(1)), 1.0)]);
        }
        let (high, low) = (self.lambdas.at(above - 1)?, self.lambdas.at(above)?);
        let share = (lambda - low) / (high - low);
        Ok(vec![(above - 1, share), (above, 1.0 - share)])
    }

    fn margin(&self, r: &mut Reader, class: usize, shares: &[(usize, f64)]) -> Result<Val> {
        let Coefficients { starts, rows, values } = self.coefficients[class];
        let (mut weights, mut intercept) = (BTreeMap::<usize, f64>::new(), 0.0);
        for &(column, share) in shares {
            intercept += share * self.intercepts.at(column * self.coefficients.len() + class)?;
            for at in starts.index(column, 0)?..starts.index(column + 1, 0)? {
                r.g.spend(1)?;
                *weights.entry(rows.index(at, 0)?).or_default() += share * values.at(at)?;
            }
        }
        let terms = weights.into_iter().map(|(row, by)| Some((*self.features.get(row)?, by)));
        let terms: Option<Vec<_>> = terms.collect();
        let terms = terms.ok_or_else(|| Error::malformed("a coefficient has no feature"))?;
        // NA counts only in a feature that the penalty has left in.
        let margin = r.linear(&terms, intercept)?;
        r.omit(margin).map(|()| margin)
    }

    fn output(&self, r: &mut Reader, shares: &[(usize, f64)]) -> Result<Output> {
        let margins = (0..self.coefficients.len()).map(|class| self.margin(r, class, shares));
        let margins = margins.collect::<Result<Vec<_>>>()?;
        let labels = self.model.get("classnames").map_or(Ok(Vec::new()), Object::texts)?;
        let link = match (&*self.model.class(), &margins[..]) {
            ("elnet", _) => Link::new(),
            ("fishnet", _) => Link::new().exp(),
            ("lognet", _) => Link::new().sigmoid().both_classes(),
            ("multnet", _) => Link::new().softmax(),
            ("glmnetfit", &[margin]) => {
                return family::output(&mut r.g, self.model.field("family")?, margin, labels);
            }
            _ => {
                let advice = "the families of glm, and multinomial, are read";
                return Err(Error::unsupported("this family of glmnet", advice));
            }
        };
        link.output(&mut r.g, labels, margins)
    }
}
