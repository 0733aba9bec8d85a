//! The parts of a CatBoost model that scoring needs, as its JSON has them.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::json::{self, Name};
use crate::numbers::Numbers;

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct File<'a> {
    pub features_info: Features<'a>,
    pub model_info: Option<Info>,
    #[serde(default, deserialize_with = "json::per_tree")]
    pub oblivious_trees: Vec<SymmetricTree<'a>>,
    /// Each is a [`Branch`], read when its turn comes.
    #[serde(default, deserialize_with = "json::per_tree")]
    pub trees: Vec<&'a RawValue>,
    pub ctr_data: Option<BTreeMap<String, CounterTable<'a>>>,
    pub scale_and_bias: Option<(f64, Bias<'a>)>,
    /// How the binary format holds trees that are not symmetric.
    #[serde(skip)]
    pub stepped: Option<SteppedTrees<'a>>,
}

/// A list, or in early releases one number.
#[derive(Deserialize)]
#[serde(from = "&'a RawValue", bound(deserialize = "'de: 'a"))]
pub(super) struct Bias<'a>(pub Numbers<'a>);

impl<'a> From<&'a RawValue> for Bias<'a> {
    fn from(value: &'a RawValue) -> Self {
        Self(Numbers::one_or_many(value))
    }
}

/// The nodes of all trees, end to end.
pub(super) struct SteppedTrees<'a> {
    /// The nodes of each tree.
    pub trees: Vec<Range<usize>>,
    pub splits: &'a [[u8; 4]],
    /// How far on each node's two children lie. On a side with 0, the node is its own leaf.
    pub steps: &'a [[u8; 4]],
    /// Where each node's values start.
    pub leaves: &'a [[u8; 4]],
    pub width: usize,
    pub values: &'a [[u8; 8]],
    pub weights: &'a [[u8; 8]],
}

#[derive(Default, Deserialize)]
pub(super) struct Info {
    pub params: Option<Parameters>,
    /// A sum of models has no parameters, but this: a [`Loss`] as JSON text.
    pub loss_function: Option<Name>,
    #[serde(alias = "multiclass_params")]
    pub class_params: Option<Classes>,
    pub binclass_probability_threshold: Option<Name>,
    pub catboost_version_info: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Parameters {
    pub loss_function: Option<Loss>,
    pub data_processing_options: Option<Weighting>,
    pub cat_feature_params: Option<Counting>,
}

/// The counters that training could choose from.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Counting {
    #[serde(deserialize_with = "json::per_class")]
    pub simple_ctrs: Vec<CtrSettings>,
    #[serde(deserialize_with = "json::per_class")]
    pub combinations_ctrs: Vec<CtrSettings>,
    pub per_feature_ctrs: Option<BTreeMap<String, Vec<CtrSettings>>>,
}

#[derive(Deserialize)]
pub(super) struct CtrSettings {
    pub ctr_type: Option<String>,
    pub target_binarization: Option<Binarization>,
}

/// How a target is cut into classes.
#[derive(Deserialize, PartialEq)]
pub(super) struct Binarization {
    border_count: Option<u32>,
    border_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Weighting {
    #[serde(deserialize_with = "json::per_class")]
    pub class_weights: Vec<f64>,
}

#[derive(Deserialize)]
pub(super) struct Loss {
    #[serde(rename = "type")]
    pub name: String,
    pub params: Option<LossSettings>,
}

#[derive(Deserialize)]
pub(super) struct LossSettings {
    pub alpha: Option<Name>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Classes {
    #[serde(deserialize_with = "json::per_class")]
    pub class_names: Vec<Name>,
    /// For each value of a leaf, the position of its class, or the label if there are no names.
    #[serde(deserialize_with = "json::per_class")]
    pub class_to_label: Vec<f64>,
    pub classes_count: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Features<'a> {
    #[serde(deserialize_with = "json::per_feature")]
    pub float_features: Vec<Feature<'a>>,
    #[serde(deserialize_with = "json::per_feature")]
    pub categorical_features: Vec<Feature<'a>>,
    #[serde(deserialize_with = "json::per_feature")]
    pub ctrs: Vec<Ctr<'a>>,
    pub text_features: Option<IgnoredAny>,
    pub embedding_features: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Feature<'a> {
    pub flat_feature_index: usize,
    pub feature_id: Option<String>,
    pub feature_name: Option<String>,
    #[serde(default)]
    pub borders: Numbers<'a>,
    #[serde(default)]
    pub has_nans: bool,
    pub nan_value_treatment: Option<&'a str>,
    /// The hashes that one-hot splits single out.
    #[serde(default)]
    pub values: Numbers<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Ctr<'a> {
    pub identifier: String,
    pub ctr_type: &'a str,
    #[serde(deserialize_with = "json::per_level")]
    pub elements: Vec<Element<'a>>,
    pub borders: Numbers<'a>,
    pub target_border_idx: u32,
    pub prior_numerator: f32,
    #[serde(rename = "prior_denomerator")]
    pub prior_denominator: f32,
    pub shift: f32,
    pub scale: f32,
}

#[derive(Deserialize)]
pub(super) struct Element<'a> {
    pub combination_element: &'a str,
    #[serde(rename = "cat_feature_index", alias = "float_feature_index")]
    pub index: usize,
    pub border: Option<f32>,
    pub value: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct CounterTable<'a> {
    /// Each key in quotes, followed by its counts.
    #[serde(borrow)]
    pub hash_map: Numbers<'a>,
    pub hash_stride: usize,
    pub counter_denominator: f64,
    #[serde(skip)]
    pub packed: Option<PackedTable<'a>>,
}

/// A table in the binary format: buckets of a key and a row's position, and the rows of counts.
type PackedTable<'a> = (&'a [[u8; 12]], &'a [[u8; 4]]);

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct SymmetricTree<'a> {
    pub leaf_values: Numbers<'a>,
    #[serde(default)]
    pub leaf_weights: Numbers<'a>,
    #[serde(deserialize_with = "json::per_level")]
    pub splits: Vec<Split>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Split {
    /// The position among all borders of numbers, then one-hot values, then borders of counters.
    pub split_index: usize,
    pub border: Option<f32>,
    /// The binary format does not repeat the border.
    #[serde(skip)]
    pub is_bare: bool,
}

/// A node of a tree that is not symmetric.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Branch<'a> {
    /// Boxed, since the parser keeps several copies of a node on the stack for each level.
    pub split: Option<Box<Split>>,
    pub left: Option<Box<Branch<'a>>>,
    pub right: Option<Box<Branch<'a>>>,
    pub value: Option<&'a RawValue>,
    pub weight: Option<f64>,
}
