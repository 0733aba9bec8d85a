//! How much a model uses each feature, judged from its trees alone.

use crate::model::{Child, Forest, Tree};
use crate::predictor::Predictor;
use crate::shap::{mean, shares, split_means};

/// Each tree with its forest, and the features that share each of that forest's players.
fn trees(predictor: &Predictor) -> impl Iterator<Item = (&Forest, &[Vec<usize>], &Tree)> {
    let forests = predictor.engines().all().iter().map(|engine| engine.forest()).enumerate();
    forests.flat_map(move |(at, it)| {
        it.trees().iter().map(move |tree| (it, predictor.credits(at), tree))
    })
}

/// For each feature, the number of splits that read it.
pub fn split_counts(predictor: &Predictor) -> Vec<usize> {
    let mut counts = vec![0; predictor.model().schema().features.len()];
    for (forest, credits, tree) in trees(predictor) {
        let features = tree.splits().iter().flat_map(|split| &credits[forest.player_of(split)]);
        features.for_each(|&feature| counts[feature] += 1);
    }
    counts
}

/// For each feature, the variance of the trees' outputs over the training rows that its splits
/// account for. It is `None` if the model cannot tell.
pub fn variances(predictor: &Predictor) -> Option<Vec<f64>> {
    let forests = predictor.model().graph().forests();
    if forests.iter().any(|forest| !forest.has_weights() || forest.has_linear_leaves()) {
        return None;
    }
    let mut variances = vec![0.0; predictor.model().schema().features.len()];
    for (forest, credits, tree) in trees(predictor) {
        let whole = tree.weight(tree.root()).filter(|&whole| whole > 0.0).unwrap_or(1.0);
        for output in 0..tree.width() {
            let means = split_means(tree, output);
            for (position, split) in tree.splits().iter().enumerate() {
                let node = Child::of_split(position);
                let [left, right] = split.children.map(|child| mean(tree, output, &means, child));
                let between = shares(tree, node).iter().product::<f64>() * (left - right).powi(2);
                let variance = between * tree.weight(node)? / whole;
                let features = &credits[forest.player_of(split)];
                for &feature in features {
                    variances[feature] += variance / features.len() as f64;
                }
            }
        }
    }
    variances.iter().sum::<f64>().is_finite().then_some(variances)
}
