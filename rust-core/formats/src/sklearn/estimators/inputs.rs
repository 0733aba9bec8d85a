//! The columns that an estimator of scikit-learn takes, and the categories that it encodes itself.

use super::fitted::{labels, origin};
use crate::pickle::{Object, Scalar};
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{
    Column, Cuts, Derived, Feature, FeatureKind, LevelSet, ModelBuilder, Precision, Rule, Schema,
};

const NO_NULL: &str = "this estimator takes no missing values in its release of scikit-learn";

/// How an estimator's trees see one of its columns.
#[derive(Clone, Copy)]
pub(super) struct Input {
    /// The column of the model that splits read.
    pub column: usize,
    /// The number of its levels, if it is a category.
    levels: Option<u32>,
}

impl Input {
    /// The rule of a split that sends some levels left. Any other value counts as missing.
    pub fn rule(self, missing_left: bool, goes_left: impl FnMut(u32) -> bool) -> Result<Rule> {
        let levels = self.levels.ok_or_else(|| {
            let advice = "encode the categories in a step before the ensemble";
            Error::unsupported("a member that encodes categories of its own", advice)
        })?;
        Ok(Rule::Levels(LevelSet::from_fn(0..levels, missing_left, goes_left)))
    }
}

pub(super) struct Inputs {
    features: Vec<Feature>,
    /// The features that are categories of numbers, with those numbers.
    numbered: Vec<(usize, Vec<f64>, Precision)>,
    has_names: bool,
}

impl Inputs {
    pub fn new(estimator: Object<'_>, takes_null: bool) -> Result<Self> {
        let count = ["n_features_", "n_features", "_n_features"].map(|it| estimator.optional(it));
        let count = match count.into_iter().flatten().next() {
            Some(count) => count,
            None => estimator.attribute("n_features_in_")?,
        };
        Self::counted(estimator, count.size()?, takes_null)
    }

    pub fn counted(estimator: Object<'_>, count: usize, takes_null: bool) -> Result<Self> {
        limits::FEATURES.check(count)?;
        let names = match estimator.optional("feature_names_in_") {
            Some(names) => labels(names)?,
            None => (0..count).map(|position| format!("f{position}")).collect(),
        };
        if names.len() != count {
            return Err(Error::malformed("its features and their names differ in number"));
        }
        let refuses_null = (!takes_null).then_some(NO_NULL);
        let feature = |name| Feature { refuses_null, ..Feature::new(name, FeatureKind::Numeric) };
        let features = names.into_iter().map(feature).collect();
        let has_names = estimator.optional("feature_names_in_").is_some();
        Ok(Self { features, numbered: Vec::new(), has_names })
    }

    pub fn len(&self) -> usize {
        self.features.len()
    }

    /// The positions of the features that an estimator takes as categories.
    pub fn categorical(&self, estimator: Object<'_>) -> Result<Vec<usize>> {
        let Some(flags) = estimator.optional("is_categorical_") else { return Ok(Vec::new()) };
        let flags = flags.integers()?;
        if flags.len() != self.len() {
            return Err(Error::malformed("its lists of features differ in length"));
        }
        Ok((0..flags.len()).filter(|&feature| flags[feature] != 0).collect())
    }

    /// Makes categories of `features`, as an `OrdinalEncoder` that turns unknown values to NaN does.
    pub fn encode(&mut self, features: &[usize], encoder: Object<'_>) -> Result<()> {
        let lists = encoder.attribute("categories_")?.items()?;
        if lists.len() != features.len() {
            return Err(Error::malformed("its categories do not match its features"));
        }
        for (&feature, list) in features.iter().zip(lists) {
            let mut values = list.scalars()?;
            values.pop_if(|it| it.number().is_some_and(f64::is_nan));
            let is_number = |it: &&Scalar<'_>| matches!(it, Scalar::Int(_) | Scalar::Float(_));
            let numbers: Vec<_> =
                values.iter().filter(is_number).flat_map(|it| it.number()).collect();
            if numbers.len() == values.len() && numbers.is_sorted_by(|low, high| low < high) {
                let is_single = list.is_float32();
                let precision = if is_single { Precision::Single } else { Precision::Double };
                self.numbered.push((feature, numbers, precision));
                continue;
            }
            let mut names = labels(list)?;
            names.truncate(values.len());
            // Where the gaps of the training data were `None`, that is the level of NULL.
            if let (Some(Scalar::None), Some(name)) = (values.last(), names.last_mut()) {
                *name = "nan".into();
            }
            let feature = &mut self.features[feature];
            feature.kind = FeatureKind::Levels(names);
            (feature.unseen_apart, feature.takes_unseen) = (true, true);
            feature.has_typed_levels = matches!(values[..], [Scalar::Bool(_), ..]);
        }
        Ok(())
    }

    /// Makes a category of a feature whose values are codes below `count`.
    pub fn take_codes(&mut self, feature: usize, count: usize) {
        self.features[feature].kind = FeatureKind::Codes { count };
        self.features[feature].floors_codes = true;
    }

    /// Starts the model.
    pub fn start(
        self,
        estimator: Object<'_>,
        precision: Precision,
    ) -> Result<(ModelBuilder, Vec<Input>)> {
        let levels = |feature: &Feature| match &feature.kind {
            FeatureKind::Levels(names) => Some(names.len() as u32),
            FeatureKind::Codes { count } => Some(*count as u32),
            _ => None,
        };
        let input = |(column, feature)| Input { column, levels: levels(feature) };
        let mut inputs: Vec<_> = self.features.iter().enumerate().map(input).collect();
        // Only the histogram trees compare in float64, and only they split at percentiles.
        let cuts = if precision == Precision::Double { Cuts::AboveValues } else { Cuts::Midpoints };
        let schema =
            Schema { has_names: self.has_names, cuts, ..Schema::new(self.features, precision) };
        let mut builder = ModelBuilder::new(origin(estimator), schema)?;
        for (feature, values, precision) in self.numbered {
            let levels = Some(values.len() as u32);
            let slot =
                builder.add_derived(Derived::ValuePosition { feature, values, precision })?;
            let column = builder.add_column(Column { slot, player: feature })?;
            inputs[feature] = Input { column, levels };
        }
        Ok((builder, inputs))
    }
}
