//! The steps that prepare features. To add one, write its function and give it a row of the table.

mod columns;
mod combine;
mod encoders;
mod functions;
mod importances;
mod imputers;
mod projections;
mod scalers;
mod selectors;
mod splines;

pub(super) use self::columns::is_idle;
pub(super) use self::scalers::inverse;
pub(super) use self::selectors::ATTRIBUTES as SELECTOR_ATTRIBUTES;
use scoredata_model::error::Result;

use super::frame::{Frame, Input, Reader, Transform};
use super::{clusters, libraries};
use crate::pickle::Object;

/// The reader of a step's class, and the fitted attributes that any release has given it.
fn reader(step: Object<'_>) -> Option<(Transform, &'static str)> {
    let (package, name) = step.class()?.parts();
    Some(match name {
        "Pipeline" if package == "imblearn" || package == "feature_engine" => {
            (columns::pipeline, "")
        }
        "Columns" if package == "scoredata" => (super::traced::columns, ""),
        _ if package != "sklearn" => return libraries::step(step),
        "Pipeline" => (columns::pipeline, ""),
        "ColumnTransformer" => (columns::by_column, "transformers_ sparse_output_ output_indices_"),
        "FeatureUnion" => (columns::union, ""),
        "DictVectorizer" => (encoders::vectorize, "vocabulary_"),
        "OneHotEncoder" => (encoders::one_hot, "categories_ drop_idx_"),
        "OrdinalEncoder" => (encoders::ordinal, "categories_"),
        "TargetEncoder" => {
            (encoders::target, "categories_ classes_ encodings_ target_mean_ target_type_")
        }
        "SimpleImputer" => (imputers::simple, "statistics_ indicator_"),
        "MissingIndicator" => (imputers::indicator, "features_"),
        "IterativeImputer" => (
            imputers::iterative,
            "initial_imputer_ imputation_sequence_ indicator_ n_iter_ n_features_with_missing_ \
             random_state_",
        ),
        "StandardScaler" | "MinMaxScaler" | "RobustScaler" | "MaxAbsScaler" => (
            scalers::scale,
            "mean_ var_ scale_ min_ center_ max_abs_ data_min_ data_max_ data_range_ n_samples_seen_",
        ),
        "PowerTransformer" => (scalers::scale, "lambdas_"),
        "QuantileTransformer" => (scalers::scale, "n_quantiles_ quantiles_ references_"),
        "FunctionTransformer" => (scalers::function, ""),
        "Binarizer" => (scalers::binarize, ""),
        "KBinsDiscretizer" => (encoders::discretize, "bin_edges_ n_bins_"),
        "SplineTransformer" => (splines::splines, "bsplines_ n_features_out_"),
        "KMeans" | "MiniBatchKMeans" => (clusters::distances, clusters::ATTRIBUTES),
        "Normalizer" => (combine::normalize, ""),
        "PolynomialFeatures" => (combine::polynomial, "n_input_features_ n_output_features_"),
        "PCA" | "IncrementalPCA" | "TruncatedSVD" => (
            projections::project,
            "components_ mean_ var_ explained_variance_ explained_variance_ratio_ singular_values_ \
             noise_variance_ n_components_ n_samples_ n_samples_seen_ batch_size_",
        ),
        _ if selectors::CLASSES.contains(&name) => (selectors::select, selectors::ATTRIBUTES),
        _ => return None,
    })
}

/// Whether an object is of a class that prepares features.
pub(super) fn knows(step: Object<'_>) -> bool {
    reader(step).is_some()
}

impl<'a> Reader<'a> {
    /// What a step makes of its input.
    pub fn transform(&mut self, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
        let (transform, attributes) = reader(step).ok_or_else(|| super::unknown(step))?;
        self.begin(step, attributes)?;
        self.take_named(step, input)?;
        self.has_steps = true;
        transform(self, step, input)
    }

    /// What a dict of encoders makes of the columns that are its keys.
    pub fn encode_by_key(&mut self, encoders: Object<'a>) -> Result<Frame<'a>> {
        encoders::by_key(self, encoders)
    }
}
