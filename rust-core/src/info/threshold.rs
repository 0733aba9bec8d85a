//! The threshold that picks a model's class. The names of these fields are keys of public JSON.

use serde::Serialize;

use crate::error::quote;
use crate::model::{FeatureKind, Threshold};
use crate::predictor::Predictor;

/// In words, only so many segments are listed.
const SHOWN_SEGMENTS: usize = 8;

/// The threshold in force. Without one, the trainer's rule holds: mostly the likelier class wins.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ThresholdInfo {
    /// The number from which a class is predicted.
    pub threshold: Option<f64>,
    /// That class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold_class: Option<String>,
    /// What it is held against: that class's `probability`, `calibrated probability` or `margin`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold_scale: Option<&'static str>,
    /// Whether it comes from the `option` or from the `model`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold_from: Option<&'static str>,
    /// The thresholds of the segments, where they differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub segment_thresholds: Vec<SegmentThreshold>,
}

/// The threshold of one segment's model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SegmentThreshold {
    /// The segment's name.
    pub segment: String,
    /// Its threshold.
    #[serde(flatten)]
    pub own: ThresholdInfo,
}

impl ThresholdInfo {
    /// Describes the threshold of a model's first output.
    pub fn of(predictor: &Predictor) -> Self {
        let (schema, output) = (predictor.model().schema(), predictor.model().output());
        let from = if predictor.has_chosen_threshold { "option" } else { "model" };
        let describe = |threshold: Option<Threshold>| Self {
            threshold: threshold.map(|it| it.value),
            threshold_class: threshold.and_then(|it| output.labels.get(it.class).cloned()),
            threshold_scale: threshold.map(|it| it.scale.name()),
            threshold_from: threshold.map(|_| from),
            segment_thresholds: Vec::new(),
        };
        let names = match schema.segment.as_ref().map(|it| &it.kind) {
            Some(FeatureKind::Levels(names)) => &names[..],
            _ => &[],
        };
        let has_any = output.segment_thresholds.iter().any(Option::is_some);
        let segments = names.iter().zip(&output.segment_thresholds).filter(|_| has_any);
        let segments = segments
            .map(|(name, own)| SegmentThreshold { segment: name.clone(), own: describe(*own) });
        Self { segment_thresholds: segments.collect(), ..describe(output.threshold) }
    }

    /// Whether both are the same threshold, wherever they come from.
    pub fn cuts_as(&self, other: &Self) -> bool {
        Self { threshold_from: other.threshold_from, ..self.clone() } == *other
    }

    /// The threshold for people, if there is one.
    pub fn in_words(&self) -> Option<String> {
        if !self.segment_thresholds.is_empty() {
            let each = self.segment_thresholds.iter().take(SHOWN_SEGMENTS).map(|it| {
                let own = it.own.in_words().unwrap_or_else(|| "none".into());
                format!("for {}, {own}", quote(&it.segment))
            });
            let more = (self.segment_thresholds.len() > SHOWN_SEGMENTS).then(|| "...".into());
            return Some(each.chain(more).collect::<Vec<_>>().join("; "));
        }
        let (class, scale) = (quote(self.threshold_class.as_ref()?), self.threshold_scale?);
        let from = if self.threshold_from == Some("option") { ", set by the option" } else { "" };
        Some(format!("{} on the {scale} of {class}{from}", self.threshold?))
    }
}
