//! Which trees make a round, and how many rounds XGBoost's own prediction uses.

use super::document::{Attributes, Estimator, Forest, count};
use scoredata_model::Stopping;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

/// Before this release an estimator stops at a limit of its own, and ignores the booster's mark.
const ESTIMATOR_HEEDS_MARK_SINCE: [u32; 3] = [1, 4, 0];
/// An estimator's booster, saved by itself, looks like one from `xgboost.train`.
const INTERFACES: [&str; 2] = ["XGBClassifier, XGBRegressor or R", "Python's Booster.predict"];

pub(super) struct Rounds {
    /// The position of each round's first tree, ascending from 0.
    starts: Vec<usize>,
    /// The number of rounds up to the best one, and what the trainer makes of it.
    pub best: Option<(usize, Stopping)>,
}

impl Rounds {
    pub fn new(
        forest: &Forest<'_>,
        stored: &Attributes,
        estimator: Option<&Estimator>,
        version: [u32; 3],
    ) -> Result<Self> {
        let best = stored.best_iteration.as_deref().map(|it| count("best_iteration", it));
        let mut best = best.transpose()?.map(|iteration| iteration.saturating_add(1));
        let (starts, parallel) = starts(forest, stored, estimator, best)?;
        let stopping = match estimator {
            None => Stopping::InDoubt(INTERFACES),
            Some(_) if version >= ESTIMATOR_HEEDS_MARK_SINCE => Stopping::AtBest,
            Some(Estimator { best_ntree_limit: Some(trees @ 1..), .. }) => {
                best = Some(trees.div_ceil(parallel));
                Stopping::AtBest
            }
            Some(_) => Stopping::Ignored,
        };
        // A model that was cut down after training can keep the mark of a round that it lost.
        let rounds = starts.partition_point(|&start| start < forest.trees.len());
        Ok(Self { starts, best: best.filter(|&best| best <= rounds).map(|best| (best, stopping)) })
    }

    /// The round of the tree at `position`.
    pub fn of(&self, position: usize) -> usize {
        self.starts.partition_point(|&start| start <= position) - 1
    }
}

/// Where each round starts, and how many trees it grew side by side for one class.
fn starts(
    forest: &Forest<'_>,
    stored: &Attributes,
    estimator: Option<&Estimator>,
    best: Option<usize>,
) -> Result<(Vec<usize>, usize)> {
    let groups = forest.tree_info.iter().max().map_or(1, |last| last.saturating_add(1));
    let tree_limit = stored.best_ntree_limit.as_ref().or(stored.best_ntreelimit.as_ref());
    // Before 1.6 no parameter of the booster says so.
    let parallel = match (&forest.gbtree_model_param.num_parallel_tree, tree_limit.zip(best)) {
        (Some(parallel), _) => count("num_parallel_tree", parallel)?,
        _ if groups > 1 => forest.tree_info.iter().take_while(|&&group| group == 0).count(),
        (None, Some((trees, rounds))) => count("best_ntree_limit", trees)? / rounds,
        (None, None) => estimator.and_then(|it| it.num_parallel_tree).unwrap_or(1),
    };
    let parallel = parallel.max(1);
    if forest.iteration_indptr.len == 0 {
        let starts = (0..forest.trees.len()).step_by(groups.saturating_mul(parallel));
        return Ok((starts.collect(), parallel));
    }
    limits::TREES.check(forest.iteration_indptr.len - 1)?;
    let starts: Vec<usize> = forest.iteration_indptr.integers()?;
    if starts[0] != 0 || !starts.is_sorted() || starts.last() != Some(&forest.trees.len()) {
        return Err(Error::malformed("its rounds do not match its trees"));
    }
    Ok((starts, parallel))
}
