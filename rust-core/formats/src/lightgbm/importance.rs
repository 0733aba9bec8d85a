//! The importances of features, as an estimator's `feature_importances_` gives them.

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::section::{Parts, Section};

/// The splits on each feature or else their gains, in the first `rounds`.
pub(crate) fn importances(text: &str, rounds: usize, by_gain: bool) -> Result<Vec<f64>> {
    let parts = Parts::of(text)?;
    let header = Section::new(parts.header)?;
    let width = limits::FEATURES.check(header.count("max_feature_idx")?.saturating_add(1))?;
    let mut totals = vec![0.0; width];
    for tree in
        parts.trees.into_iter().take(rounds.saturating_mul(header.count("num_tree_per_iteration")?))
    {
        let tree = Section::new(tree)?;
        let splits = limits::NODES.check(tree.count("num_leaves")?.saturating_sub(1))?;
        if splits == 0 {
            continue;
        }
        let (features, gains) =
            (tree.list::<usize>("split_feature", splits)?, tree.list::<f32>("split_gain", splits)?);
        for (feature, gain) in features.into_iter().zip(gains).filter(|it| it.1 > 0.0) {
            let total = totals.get_mut(feature);
            *total.ok_or_else(|| Error::malformed("a split reads no feature"))? +=
                if by_gain { gain.into() } else { 1.0 };
        }
    }
    Ok(totals)
}
