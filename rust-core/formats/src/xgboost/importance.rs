//! The importances of features, as an estimator's `feature_importances_` gives them.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

use super::document::{File, count};
use super::{Snapshot, forest_of, ubjson};
use crate::json::{self, Document};

/// `snapshot` is the state of a pickled booster, and `kind` the setting `importance_type`.
pub(crate) fn importances(snapshot: &[u8], kind: &str) -> Result<Vec<f32>> {
    let text = str::from_utf8(snapshot).ok().filter(|text| text.starts_with("{\""));
    let document = text.map(|it| Document::new(it.trim_end_matches('\0'))).transpose()?;
    let Snapshot { model: File { mut learner, .. } } = match &document {
        Some(document) => document.parse()?,
        None if ubjson::is_ubjson(snapshot) => {
            ubjson::from_slice(snapshot).map_err(json::complaint)?
        }
        None => {
            let what = "selecting features by a booster in XGBoost's old format";
            return Err(Error::unsupported(what, "select with RFE, or list the columns"));
        }
    };
    let width = count("num_feature", &learner.learner_model_param.num_feature)?;
    let mut totals = vec![(0.0_f32, 0.0_f32); limits::FEATURES.check(width)?];
    for tree in forest_of(&mut learner.gradient_booster)?.trees {
        let amounts = match kind {
            "gain" | "total_gain" | "weight" => tree.loss_changes.floats()?,
            "cover" | "total_cover" => tree.sum_hessian.floats()?,
            _ => {
                let what = format_args!("the importance_type {}", quote(kind));
                return Err(Error::unsupported(what, "use gain, weight or cover"));
            }
        };
        let (features, children) =
            (tree.split_indices.integers::<i64>()?, tree.left_children.integers::<i64>()?);
        if [amounts.len(), features.len()] != [children.len(); 2] {
            return Err(Error::malformed("a tree's lists differ in length"));
        }
        let splits = features.into_iter().zip(amounts).zip(children).filter(|it| it.1 >= 0);
        for ((feature, amount), _) in splits {
            let total = totals.get_mut(feature as usize);
            let total = total.ok_or_else(|| Error::malformed("a split reads no feature"))?;
            *total = (total.0 + amount, total.1 + 1.0);
        }
    }
    let score = |(amount, splits): (f32, f32)| match kind {
        "weight" => splits,
        "gain" | "cover" => amount / splits.max(1.0),
        _ => amount,
    };
    let scores: Vec<f32> = totals.into_iter().map(score).collect();
    let total = Some(scores.iter().sum::<f32>()).filter(|&it| it != 0.0).unwrap_or(1.0);
    Ok(scores.into_iter().map(|score| score / total).collect())
}
