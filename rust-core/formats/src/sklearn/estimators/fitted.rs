//! What all fitted estimators have in common: a release, attributes, and perhaps classes.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Format, Origin};

use crate::pickle::{Object, Scalar};

/// Attributes that only describe the input, whichever class has them.
const DESCRIPTIVE: &str = "n_features_ n_features_in_ feature_names_ feature_names_in_";

/// Methods that an attribute of the same name would replace.
const METHODS: [&str; 4] = ["predict", "predict_proba", "decision_function", "transform"];

/// A release's major, minor and patch number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32, pub u32);

impl Release {
    /// The release of scikit-learn that saved an estimator. Those before 0.18 do not say, and nor
    /// do the classes of other packages: they count as 0.0.0.
    pub fn of(estimator: Object<'_>) -> Self {
        Self::parse(version(estimator).unwrap_or_default())
    }

    /// Reads the likes of `0.22.2.post1`, `1.4.0rc1` and `1.9.dev0`.
    pub fn parse(text: &str) -> Self {
        let number = |part: &str| part.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
        let mut parts = text.split('.').map(number);
        let mut next = || parts.next().flatten().unwrap_or(0);
        Self(next(), next(), next())
    }
}

fn version(estimator: Object<'_>) -> Option<&str> {
    estimator.optional("_sklearn_version")?.as_text().filter(|text| text.len() < 32)
}

/// Refuses a fitted attribute, which is a public one that ends in `_`, unless it is among the
/// words of `known`. A newer release may have added it, and may predict with it. Refuses a
/// method that the user replaced, too.
pub fn check_attributes(estimator: Object<'_>, known: &str) -> Result<()> {
    if let Some(method) = estimator.attribute_names().find(|name| METHODS.contains(name)) {
        let what = format_args!("{} with a {method} of its own", estimator.describe());
        return Err(Error::unsupported(what, "delete that attribute, and save it again"));
    }
    let is_known = |name| DESCRIPTIVE.split(' ').chain(known.split(' ')).any(|it| it == name);
    let is_fitted = |name: &str| name.ends_with('_') && !name.starts_with('_');
    match estimator.attribute_names().find(|&name| is_fitted(name) && !is_known(name)) {
        None => Ok(()),
        Some(name) => Err(Error::unsupported(
            format_args!("the fitted attribute {} of {}", quote(name), estimator.describe()),
            "it may change the predictions, so upgrade scoredata, or delete it if it is your own",
        )),
    }
}

/// The names of classes or categories, as Python prints them.
pub fn labels(values: Object<'_>) -> Result<Vec<String>> {
    let is_single = values.is_float32();
    let name = |value| match value {
        Scalar::None => "None".to_owned(),
        Scalar::Bool(truth) => if truth { "True" } else { "False" }.to_owned(),
        Scalar::Int(number) => number.to_string(),
        Scalar::Float(number) if number.is_nan() => "nan".to_owned(),
        Scalar::Float(number) if is_single => format!("{:?}", number as f32),
        Scalar::Float(number) => format!("{number:?}"),
        Scalar::Text(text) => text.to_owned(),
    };
    let is_unsigned = values.dtype().is_some_and(|it| it.kind == 'u');
    let values = values.scalars()?;
    limits::LEVEL_NAMES.check(values.len())?;
    // Those past 2^63 are read as float64.
    if is_unsigned
        && values.windows(2).any(|it| matches!(it[0], Scalar::Float(_)) && it[0] == it[1])
    {
        let what = "a pair of categories past 2^63 that differ only in their last digits";
        return Err(Error::unsupported(what, "train on them as text"));
    }
    Ok(values.into_iter().map(name).collect())
}

pub(super) fn is_classifier(estimator: Object<'_>) -> bool {
    estimator.class_name().ends_with("Classifier")
}

pub fn origin(estimator: Object<'_>) -> Origin {
    let objective = estimator.optional("loss").or(estimator.optional("criterion"));
    Origin {
        format: Format::named("sklearn"),
        algorithm: estimator.class_name().to_owned(),
        objective: objective.and_then(Object::as_text).map(scoredata_model::error::shorten),
        version: version(estimator).map(str::to_owned),
    }
}

/// The names of a classifier's classes.
pub fn class_labels(classes: Object<'_>) -> Result<Vec<String>> {
    let labels = labels(classes)?;
    if limits::CLASSES.check(labels.len())? < 2 { Err(one_class()) } else { Ok(labels) }
}

pub(super) fn one_class() -> Error {
    Error::unsupported("a classifier that met only one class", "train it on two or more")
}

/// Adds numbers in the order that NumPy does: in eight chains, and a long list by halves.
pub fn numpy_sum(values: &[f64]) -> f64 {
    if values.len() > 128 {
        let (low, high) = values.split_at(values.len() / 16 * 8);
        return numpy_sum(low) + numpy_sum(high);
    }
    let (blocks, rest) = values.as_chunks::<8>();
    let chain = |at: usize| blocks.iter().fold(0.0, |total, block| total + block[at]);
    let four = |at| (chain(at) + chain(at + 1)) + (chain(at + 2) + chain(at + 3));
    rest.iter().fold(four(0) + four(4), |total, value| total + value)
}
