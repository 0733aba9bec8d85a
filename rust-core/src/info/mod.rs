//! What a model is and needs. The names of these fields are the keys of a public JSON format.

mod importance;
mod threshold;

use serde::Serialize;

pub use self::threshold::{SegmentThreshold, ThresholdInfo};
use crate::additive::margins;
use crate::engine::EngineReport;
use crate::model::{Feature, FeatureKind, Tree};
use crate::predictor::Predictor;

/// The description of a compiled model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The kind of file, such as `h2o-mojo`.
    pub format: &'static str,
    /// The trainer's word for the algorithm.
    pub algorithm: String,
    /// The trainer's word for the objective or distribution.
    pub objective: Option<String>,
    /// The trainer's release.
    pub trainer_version: Option<String>,
    /// `regression`, `binary`, `multiclass` or `anomaly`.
    pub task: &'static str,
    /// The names of the outputs; `score` alone, unless the model predicts several things.
    pub outputs: Vec<String>,
    /// The names of further outputs, which are computed only where the option `target` names one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub optional_outputs: Vec<String>,
    /// The names of the classes.
    pub labels: Vec<String>,
    /// The threshold in force.
    #[serde(flatten)]
    pub threshold: ThresholdInfo,
    /// Whether the file holds a calibration.
    pub calibrated: bool,
    /// The features, in the model's order.
    pub features: Vec<FeatureInfo>,
    /// The column that picks a model, which follows the features. Its levels are the segments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub segment: Option<FeatureInfo>,
    /// The name of the offset column, which follows the features.
    pub offset: Option<String>,
    /// What importance is a share of: the `variance` of the trees' outputs over the training rows
    /// or, without node weights, the number of `splits`.
    pub importance_measure: &'static str,
    /// Whether contributions can be computed.
    pub explainable: bool,
    /// Whether its explanations need the option `baseline`, since the file lacks some means.
    pub needs_baseline: bool,
    /// The size of the forest.
    pub sizes: Sizes,
    /// What the model was compiled to.
    pub engine: EngineReport,
    /// The SHA-256 of the file, in hex.
    pub fingerprint: String,
}

/// The description of a feature.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FeatureInfo {
    /// The name in the training data.
    pub name: String,
    /// `numeric`; `categorical`, with named levels; `codes`, a category that takes numbers;
    /// `unnamed`, one that needs the option `levels`; `hashed`, one that takes any text;
    /// `text` or `time`, which the model computes with; or `unused`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// The names of the levels, if the file has them.
    pub levels: Option<Vec<String>>,
    /// The number of splits that read the feature.
    pub splits: usize,
    /// The feature's share of [`Info::importance_measure`].
    pub importance: Option<f64>,
}

/// The size of a forest. All but `stored_rounds` and `best_rounds` follow the option `trees`.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Sizes {
    /// The number of trees.
    pub trees: usize,
    /// The number of boosting rounds that count.
    pub rounds: usize,
    /// The number of boosting rounds in the file.
    pub stored_rounds: usize,
    /// The number of rounds up to the best one, if the file marks it.
    pub best_rounds: Option<usize>,
    /// The number of splits in all trees.
    pub splits: usize,
    /// The number of leaves in all trees.
    pub leaves: usize,
    /// The number of splits on the longest path.
    pub depth: usize,
}

impl Info {
    /// Describes a compiled model.
    pub fn of(predictor: &Predictor) -> Self {
        let model = predictor.model();
        let (origin, output) = (model.origin(), model.output());
        let (features, importance_measure) = describe_features(predictor);
        let (forests, rounds) = (model.graph().forests(), model.rounds());
        let margins = margins(predictor);
        let trees = || forests.iter().flat_map(|forest| forest.trees());
        Self {
            format: origin.format.name,
            algorithm: origin.algorithm.clone(),
            objective: origin.objective.clone(),
            trainer_version: origin.version.clone(),
            task: output.task.name(),
            outputs: model.outputs().iter().map(|output| output.name.clone()).collect(),
            optional_outputs: predictor.optional_outputs.clone(),
            labels: output.labels.clone(),
            threshold: ThresholdInfo::of(predictor),
            calibrated: !output.calibrated.is_empty(),
            features,
            segment: model.schema().segment.as_ref().map(|it| FeatureInfo::of(it, 0, None)),
            offset: model.schema().offset.as_ref().map(|offset| offset.name.clone()),
            importance_measure,
            explainable: margins.is_ok(),
            needs_baseline: margins.iter().flatten().any(|it| !it.lacking_means().is_empty()),
            sizes: Sizes {
                trees: trees().count(),
                rounds: rounds.count,
                stored_rounds: rounds.stored,
                best_rounds: rounds.best,
                splits: trees().map(|tree| tree.splits().len()).sum(),
                leaves: trees().map(Tree::leaf_count).sum(),
                depth: trees().map(Tree::depth).max().unwrap_or(0),
            },
            engine: predictor.engine().clone(),
            fingerprint: model.fingerprint().to_owned(),
        }
    }

    /// The description as one line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain fields always serialize")
    }
}

fn describe_features(predictor: &Predictor) -> (Vec<FeatureInfo>, &'static str) {
    let (model, splits) = (predictor.model(), importance::split_counts(predictor));
    let (amounts, measure) = match importance::variances(predictor) {
        // A coefficient says nothing of importance without the spread of its feature.
        _ if !model.is_only_trees() => (vec![f64::NAN; splits.len()], "none"),
        Some(variances) => (variances, "variance"),
        None => (splits.iter().map(|&count| count as f64).collect(), "splits"),
    };
    let total = amounts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let features = model.schema().features.iter().zip(splits).zip(amounts);
    let described = features.map(|((feature, splits), amount)| {
        FeatureInfo::of(feature, splits, (!amount.is_nan()).then(|| amount / total))
    });
    (described.collect(), measure)
}

impl FeatureInfo {
    fn of(feature: &Feature, splits: usize, importance: Option<f64>) -> Self {
        let (kind, levels) = match &feature.kind {
            FeatureKind::Unused => ("unused", None),
            FeatureKind::Numeric => ("numeric", None),
            FeatureKind::Levels(levels) => ("categorical", Some(levels.clone())),
            FeatureKind::Codes { .. } => ("codes", None),
            FeatureKind::Unnamed { .. } => ("unnamed", None),
            FeatureKind::Hashed { .. } => ("hashed", None),
            FeatureKind::Text => ("text", None),
            FeatureKind::Time => ("time", None),
        };
        Self { name: feature.name.clone(), kind, levels, splits, importance }
    }
}
