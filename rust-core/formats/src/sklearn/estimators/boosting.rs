//! Gradient boosting, and the losses that it shares with its histogram variant.

use super::fitted::{Release, classification, is_classifier, numpy_sum};
use super::inputs::Inputs;
use super::tree::{self, Tree};
use crate::pickle::Object;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Decision, LeafValue, Model, Output, Precision, Step};

pub(super) const ATTRIBUTES: &str = "classes_ n_classes_ estimators_ init_ loss_ max_features_ \
    n_estimators_ n_trees_per_iteration_ oob_improvement_ oob_score_ oob_scores_ train_score_";

/// What a loss makes of the margins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    Identity,
    Log,
    Logit,
    HalfLogit,
    Softmax,
}

impl Link {
    pub fn of(estimator: Object<'_>) -> Result<Self> {
        let loss = estimator.either("loss_", "_loss")?;
        let name = |object: Object<'_>| {
            object.class().filter(|class| class.package() == "sklearn").map(|it| it.name.to_owned())
        };
        // Newer losses hold their link. Older ones are known by their own names.
        let name = name(loss).and_then(|own| loss.optional("link").map_or(Some(own), name));
        Ok(match name.as_deref().unwrap_or_default() {
            "IdentityLink"
            | "LeastSquares"
            | "LeastSquaresError"
            | "LeastAbsoluteDeviation"
            | "LeastAbsoluteError"
            | "HuberLossFunction"
            | "QuantileLossFunction" => Self::Identity,
            "LogLink" | "Poisson" => Self::Log,
            "LogitLink" | "BinomialDeviance" | "BinaryCrossEntropy" => Self::Logit,
            "HalfLogitLink" | "ExponentialLoss" => Self::HalfLogit,
            "MultinomialLogit" | "MultinomialDeviance" | "CategoricalCrossEntropy" => Self::Softmax,
            _ => return Err(loss.is_not("one of scikit-learn's own losses")),
        })
    }

    pub fn output(self, estimator: Object<'_>) -> Result<Output> {
        let link = match self {
            Self::Identity => vec![],
            Self::Log => vec![Step::Exp],
            Self::Logit => vec![Step::Sigmoid, Step::Complement],
            Self::HalfLogit => vec![Step::Multiply(vec![2.0]), Step::Sigmoid, Step::Complement],
            Self::Softmax => vec![Step::Softmax],
        };
        match is_classifier(estimator) {
            true => classification(estimator.attribute("classes_")?, link),
            false => Ok(Output { link, ..Output::regression() }),
        }
    }
}

pub(super) fn read(estimator: Object<'_>) -> Result<Model> {
    let (release, link) = (Release::of(estimator), Link::of(estimator)?);
    let mut output = link.output(estimator)?;
    if link == Link::HalfLogit || link == Link::Logit && release >= Release(1, 4, 0) {
        output.decision = Decision::AtLeast(0.5);
    }
    let sums = if link == Link::Softmax { output.labels.len() } else { 1 };
    let (mut builder, inputs) =
        Inputs::new(estimator, false)?.start(estimator, Precision::Single)?;
    let starts = starts(estimator.attribute("init_")?, link, sums, release)?;
    if starts.len() != sums {
        return Err(Error::malformed("its first estimate does not suit its classes"));
    }
    for start in starts {
        builder.add_sum(start, Precision::Double)?;
    }
    let rate = estimator.attribute("learning_rate")?.number()?;
    for (round, members) in tree::members(estimator)?.0.into_iter().enumerate() {
        let members = Some(members.items()?).filter(|it| it.len() == sums);
        for (sum, member) in members.ok_or_else(tree::misfit)?.into_iter().enumerate() {
            let tree = Tree::new(member)?;
            tree.check_shape(1, 1)?;
            tree.add(&mut builder, &inputs, (sum, round), |leaf| {
                Ok(LeafValue::One(rate * tree.values(leaf.node)[0]))
            })?;
        }
    }
    builder.finish(output)
}

/// The margins before the first tree. Before 0.21 the first estimator held them as they are.
fn starts(first: Object<'_>, link: Link, sums: usize, release: Release) -> Result<Vec<f64>> {
    let numbers = |name| first.attribute(name)?.numbers();
    let strategy = first.optional("_strategy").or(first.optional("strategy"));
    let class = first.class().filter(|class| class.package() == "sklearn").map(|it| it.name);
    let shares = match (class.or(first.as_text()), strategy.and_then(Object::as_text)) {
        (Some("zero" | "ZeroEstimator"), _) => return Ok(vec![0.0; sums]),
        (Some("DummyRegressor"), _) => return numbers("constant_"),
        (Some("MeanEstimator"), _) => return numbers("mean"),
        (Some("QuantileEstimator"), _) => return numbers("quantile"),
        (Some("LogOddsEstimator" | "ScaledLogOddsEstimator"), _) => return numbers("prior"),
        (Some("PriorProbabilityEstimator"), _) => return numbers("priors"),
        (Some("DummyClassifier"), Some("prior")) => numbers("class_prior_")?,
        (Some("DummyClassifier"), Some("uniform")) => {
            vec![1.0 / sums.max(2) as f64; sums.max(2)]
        }
        _ => return Err(first.is_not("a constant first estimate, such as the default,")),
    };
    let least = if release < Release(1, 8, 0) { f32::EPSILON.into() } else { f64::EPSILON };
    let shares: Vec<f64> = shares.iter().map(|share| share.clamp(least, 1.0 - least)).collect();
    let logarithms: Vec<f64> = shares.iter().map(|&share| libm::log(share)).collect();
    Ok(match (link, &shares[..]) {
        (Link::Logit, &[_, share]) => vec![libm::log(share / (1.0 - share))],
        (Link::HalfLogit, &[_, share]) => vec![0.5 * libm::log(share / (1.0 - share))],
        _ if release < Release(1, 4, 0) => logarithms,
        _ => {
            let middle = libm::exp(numpy_sum(&logarithms) / shares.len() as f64);
            shares.iter().map(|share| libm::log(share / middle)).collect()
        }
    })
}
