//! The parts of an XGBoost file that scoring needs, alike in all its formats.

use std::borrow::Cow;

use scoredata_model::error::{Error, Result, quote};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer};

use super::ubjson;
use crate::json::{self, Name};
use crate::numbers::Numbers;

#[derive(Deserialize)]
pub(super) struct File<'a> {
    #[serde(borrow)]
    pub learner: Learner<'a>,
    pub version: [u32; 3],
}

#[derive(Deserialize)]
pub(super) struct Learner<'a> {
    #[serde(default)]
    pub attributes: Attributes,
    #[serde(default, deserialize_with = "json::per_feature")]
    pub feature_names: Vec<String>,
    #[serde(default, borrow, deserialize_with = "json::per_feature")]
    pub feature_types: Vec<Cow<'a, str>>,
    #[serde(borrow)]
    pub gradient_booster: Booster<'a>,
    pub learner_model_param: Parameters,
    pub objective: Loss,
}

#[derive(Default, Deserialize)]
pub(super) struct Attributes {
    pub best_iteration: Option<String>,
    pub best_ntree_limit: Option<String>,
    /// R's name for `best_ntree_limit`.
    pub best_ntreelimit: Option<String>,
    /// JSON of its own.
    pub scikit_learn: Option<String>,
    /// The binary format keeps the [`Loss`] here, as JSON.
    pub objective: Option<String>,
}

/// What the scikit-learn interface of XGBoost 1.x stores of itself. Later ones store only a mark.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Estimator {
    #[serde(rename = "classes_", deserialize_with = "json::per_class")]
    pub classes: Vec<Name>,
    pub missing: Option<Name>,
    pub num_parallel_tree: Option<usize>,
    pub best_ntree_limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Parameters {
    pub base_score: String,
    pub num_class: String,
    pub num_feature: String,
    pub num_target: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct Loss {
    pub name: String,
    pub reg_loss_param: Option<LossParameters>,
    #[serde(alias = "expectile_loss_param")]
    pub quantile_loss_param: Option<Quantiles>,
}

#[derive(Deserialize)]
pub(super) struct Quantiles {
    /// A list, in brackets.
    #[serde(alias = "expectile_alpha")]
    pub quantile_alpha: String,
}

#[derive(Deserialize)]
pub(super) struct LossParameters {
    pub scale_pos_weight: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Booster<'a> {
    pub name: String,
    #[serde(borrow)]
    pub model: Option<Forest<'a>>,
    /// A `dart` booster wraps a plain one.
    #[serde(borrow)]
    pub gbtree: Option<Wrapped<'a>>,
    #[serde(default, borrow)]
    pub weight_drop: List<'a>,
}

#[derive(Deserialize)]
pub(super) struct Wrapped<'a> {
    #[serde(borrow)]
    pub model: Option<Forest<'a>>,
}

/// Every field may be absent, as in `gblinear`, which is then refused by its name.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Forest<'a> {
    pub gbtree_model_param: ForestParameters,
    #[serde(borrow, deserialize_with = "json::per_tree")]
    pub trees: Vec<Tree<'a>>,
    #[serde(deserialize_with = "json::per_tree")]
    pub tree_info: Vec<usize>,
    #[serde(borrow)]
    pub iteration_indptr: List<'a>,
    #[serde(borrow)]
    pub weight_drop: List<'a>,
    #[serde(borrow)]
    pub cats: Categories<'a>,
}

#[derive(Default, Deserialize)]
pub(super) struct ForestParameters {
    pub num_trees: String,
    pub num_parallel_tree: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct Categories<'a> {
    #[serde(borrow, deserialize_with = "json::per_feature")]
    pub enc: Vec<StoredLevels<'a>>,
}

/// Either the bytes of names with their offsets, or numbers of one type.
#[derive(Deserialize)]
pub(super) struct StoredLevels<'a> {
    #[serde(default, borrow)]
    pub offsets: List<'a>,
    #[serde(borrow)]
    pub values: List<'a>,
    #[serde(rename = "type")]
    pub number_type: Option<u8>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Tree<'a> {
    pub left_children: List<'a>,
    pub right_children: List<'a>,
    pub split_indices: List<'a>,
    pub split_conditions: List<'a>,
    pub default_left: List<'a>,
    #[serde(default)]
    pub split_type: List<'a>,
    #[serde(default)]
    pub sum_hessian: List<'a>,
    #[serde(default)]
    pub loss_changes: List<'a>,
    #[serde(default)]
    pub base_weights: List<'a>,
    #[serde(default)]
    pub leaf_weights: List<'a>,
    #[serde(default)]
    pub categories: List<'a>,
    #[serde(default)]
    pub categories_nodes: List<'a>,
    #[serde(default)]
    pub categories_sizes: List<'a>,
    pub tree_param: TreeParameters,
}

#[derive(Default, Deserialize)]
pub(super) struct TreeParameters {
    pub size_leaf_vector: String,
}

/// A list of numbers, counted but not yet decoded, so that its size can be checked first.
#[derive(Clone, Copy, Default)]
pub(super) struct List<'a> {
    pub len: usize,
    plain: Numbers<'a>,
    /// UBJSON.
    binary: &'a [u8],
}

impl<'de: 'a, 'a> Deserialize<'de> for List<'a> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        if source.is_human_readable() {
            return Numbers::deserialize(source).map(Self::from);
        }
        let binary = <&[u8]>::deserialize(source)?;
        let len = ubjson::count(binary).map_err(serde::de::Error::custom)?;
        Ok(Self { len, plain: Numbers::default(), binary })
    }
}

impl<'a> From<Numbers<'a>> for List<'a> {
    fn from(plain: Numbers<'a>) -> Self {
        Self { len: plain.len(), plain, binary: &[] }
    }
}

impl List<'_> {
    pub fn floats(self) -> Result<Vec<f32>> {
        if self.binary.is_empty() { self.plain.floats() } else { self.decode() }
    }

    pub fn integers<T: TryFrom<i64> + DeserializeOwned>(self) -> Result<Vec<T>> {
        if self.binary.is_empty() { self.plain.integers() } else { self.decode() }
    }

    fn decode<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        ubjson::from_slice(self.binary).map_err(json::complaint)
    }
}

/// Reads a parameter, all of which XGBoost writes as strings.
pub(super) fn count(name: &str, text: &str) -> Result<usize> {
    text.trim().parse().map_err(|_| Error::malformed(format!("{name} is {}", quote(text))))
}
