//! Naive Bayes. A class's margin is its joint log-likelihood.

use std::f64::consts::TAU;

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{LESS, SQUARE, TRUNCATE, Unary};
use scoredata_model::{Builder, Gap, NULL, Val};

use super::estimators::class_labels;
use super::frame::{Input, Reader, numbers_of};
use super::member::{Methods, Predicted};
use crate::link::Link;
use crate::pickle::Object;

pub(super) const ATTRIBUTES: &str = "classes_ class_count_ class_prior_ class_log_prior_ epsilon_ \
    theta_ var_ sigma_ feature_count_ feature_log_prob_ feature_all_ category_count_ n_categories_";

fn misfit() -> Error {
    Error::malformed("its statistics do not suit its classes and columns")
}

/// The rows of a matrix that has one for each class.
fn rows(matrix: Object<'_>, classes: usize) -> Result<Vec<Vec<f64>>> {
    match *matrix.shape()? {
        [count, width @ (1..)] if count == classes => {
            Ok(matrix.numbers()?.chunks(width).map(<[_]>::to_vec).collect())
        }
        _ => Err(misfit()),
    }
}

pub(super) fn read<'a>(
    it: &mut Reader<'a>,
    model: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let (labels, kind) = (class_labels(model.attribute("classes_")?)?, model.class_name());
    let table = model.either("theta_", "feature_log_prob_")?;
    let width = if kind == "CategoricalNB" {
        table.items()?.len()
    } else {
        rows(table, labels.len())?[0].len()
    };
    let mut frame = it.given(input, width)?;
    let edge = model.optional("binarize").map(Object::number).transpose()?;
    let edge = edge.map(|edge| it.unite(&mut frame, None).floating().round(edge));
    let mut vals = it.fed(frame)?;
    if let Some(edge) = edge {
        vals = vals.iter().map(|&val| it.graph.binary(&LESS, edge, val)).collect::<Result<_>>()?;
    }
    let priors = match kind {
        "GaussianNB" => {
            numbers_of(model, "class_prior_", labels.len())?.into_iter().map(libm::log).collect()
        }
        "ComplementNB" => vec![0.0; labels.len()],
        _ => numbers_of(model, "class_log_prior_", labels.len())?,
    };
    let margins = match kind {
        "GaussianNB" => gaussian(&mut it.graph, model, &vals, &priors)?,
        "CategoricalNB" => categorical(it, table, &vals, &priors)?,
        _ => {
            let absent = |log: f64| {
                if kind == "BernoulliNB" { libm::log(1.0 - libm::exp(log)) } else { 0.0 }
            };
            let margin = |(logs, prior): (Vec<f64>, &f64)| {
                let terms = vals.iter().copied().zip(logs.iter().map(|&it| it - absent(it)));
                it.graph.linear(terms, prior + logs.iter().map(|&it| absent(it)).sum::<f64>())
            };
            rows(table, labels.len())?
                .into_iter()
                .zip(&priors)
                .map(margin)
                .collect::<Result<_>>()?
        }
    };
    let g = &mut it.graph;
    let mut output = match margins[..] {
        [first, second] => {
            let odds = g.sub(second, first)?;
            Link::new().sigmoid().both_classes().output(g, labels, vec![odds])?
        }
        _ => Link::new().softmax().output(g, labels, margins)?,
    };
    output.set_class(g.largest_margin(&output.margins)?);
    Ok(Predicted::of(output, Methods::Probabilities))
}

fn gaussian(g: &mut Builder, model: Object<'_>, vals: &[Val], priors: &[f64]) -> Result<Vec<Val>> {
    let means = rows(model.attribute("theta_")?, priors.len())?;
    let variances = rows(model.either("var_", "sigma_")?, priors.len())?;
    let mut margins = Vec::new();
    for ((means, variances), prior) in means.into_iter().zip(variances).zip(priors) {
        if variances.len() != vals.len() {
            return Err(misfit());
        }
        let term = |((&val, mean), &variance): ((&Val, f64), &f64)| {
            Ok((g.map(val, [Unary::plus(-mean), SQUARE.alone(), Unary::over(variance)])?, -0.5))
        };
        let terms: Vec<_> =
            vals.iter().zip(means).zip(&variances).map(term).collect::<Result<_>>()?;
        let spread: f64 = variances.iter().map(|it| libm::log(TAU * it)).sum();
        margins.push(g.linear(terms, prior - 0.5 * spread)?);
    }
    Ok(margins)
}

fn categorical(
    it: &mut Reader<'_>,
    tables: Object<'_>,
    vals: &[Val],
    priors: &[f64],
) -> Result<Vec<Val>> {
    let mut terms = vec![Vec::new(); priors.len()];
    for (table, &val) in tables.items()?.into_iter().zip(vals) {
        let (table, code) = (rows(table, priors.len())?, it.graph.call(&TRUNCATE, &[val])?);
        it.require(code, [0.0, table[0].len() as f64 - 1.0], Gap::Taken)?;
        for (terms, logs) in terms.iter_mut().zip(table) {
            terms.push((it.graph.apply(code, Unary::take(logs, NULL, NULL))?, 1.0));
        }
    }
    terms.into_iter().zip(priors).map(|(terms, &prior)| it.graph.linear(terms, prior)).collect()
}
