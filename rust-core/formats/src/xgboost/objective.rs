//! What each of XGBoost's objectives does to the base score and to the margin.

use super::document::Loss;
use crate::outputs;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Step, Target, Task};

/// From this release on, `binary:logitraw` stores its base score as a margin.
const RAW_BASE_SINCE: [u32; 3] = [1, 3, 1];
/// From this release on, a base probability is kept this far from 0 and 1.
const BOUNDED_BASE_SINCE: ([u32; 3], f32) = ([3, 2, 0], 1e-6);
/// From this release on, a row's quantiles are sorted.
const SORTED_SINCE: [u32; 3] = [3, 4, 0];
/// Neighbouring expectiles lie at least this far apart.
const LEAST_GAP: f32 = 1e-6;

/// The scale on which a file stores its base score.
#[derive(Clone, Copy)]
enum Scale {
    Margin,
    Probability {
        least: f32,
    },
    Positive,
    /// Expectiles. Each margin but the first stands for the gap from the one before.
    Rising,
}

pub(super) struct Objective {
    task: Task,
    link: Vec<Step>,
    base_scale: Scale,
    sorts: bool,
}

impl Objective {
    pub fn named(name: &str, version: [u32; 3]) -> Result<Self> {
        use Step::{Exp, IsPositive, SigmoidSingle, Softmax, SoftmaxSingle, ToSingle};
        let (since, least) = BOUNDED_BASE_SINCE;
        let probability = Scale::Probability { least: if version >= since { least } else { 0.0 } };
        let (task, link, base_scale) = match name {
            "binary:logitraw" if version < RAW_BASE_SINCE => {
                (Task::Regression, vec![], probability)
            }
            "reg:squarederror"
            | "reg:linear"
            | "reg:squaredlogerror"
            | "reg:pseudohubererror"
            | "reg:absoluteerror"
            | "reg:quantileerror"
            | "binary:logitraw"
            | "rank:pairwise"
            | "rank:ndcg"
            | "rank:map" => (Task::Regression, vec![], Scale::Margin),
            "reg:expectileerror" => (Task::Regression, vec![], Scale::Rising),
            "reg:logistic" => (Task::Regression, vec![SigmoidSingle], probability),
            "count:poisson" | "reg:gamma" | "reg:tweedie" | "survival:cox" | "survival:aft" => {
                (Task::Regression, vec![Exp, ToSingle], Scale::Positive)
            }
            "binary:logistic" => (Task::Binary, vec![SigmoidSingle], probability),
            "binary:hinge" => (Task::Binary, vec![IsPositive], Scale::Margin),
            "multi:softprob" => (Task::Multiclass, vec![SoftmaxSingle], Scale::Margin),
            // Its class is that of the largest margin, which rounding must not turn into a tie.
            "multi:softmax" => (Task::Multiclass, vec![Softmax], Scale::Margin),
            _ => {
                return Err(Error::unsupported(
                    format_args!("XGBoost's objective {}", quote(name)),
                    "train with one of the objectives that XGBoost 3.4 has built in",
                ));
            }
        };
        // Before 1.0 a file held the margin itself.
        Ok(Self {
            task,
            link,
            base_scale: if version[0] == 0 { Scale::Margin } else { base_scale },
            sorts: name == "reg:quantileerror" && version >= SORTED_SINCE,
        })
    }

    /// The margin that each of `sums` starts from. `base_score` is a number, or a list in brackets.
    pub fn starts(&self, base_score: &str, sums: usize) -> Result<Vec<f32>> {
        let items = base_score.trim().trim_matches(['[', ']']).split(',').take(sums + 1);
        let start = |item: &str| Some(self.margin(fast_float2::parse(item.trim()).ok()?));
        let starts: Option<Vec<f32>> = items.map(|it| start(it).filter(|x| !x.is_nan())).collect();
        let mut starts = match starts {
            Some(starts) if starts.len() == sums => starts,
            Some(starts) if starts.len() == 1 => vec![starts[0]; sums],
            _ => return Err(Error::malformed(format!("base_score is {}", quote(base_score)))),
        };
        if let Scale::Rising = self.base_scale {
            for sum in (1..sums).rev() {
                let gap = (starts[sum] - starts[sum - 1] - LEAST_GAP).max(LEAST_GAP);
                starts[sum] = gap + libm::logf(-libm::expm1f(-gap));
            }
        }
        Ok(starts)
    }

    /// Quantiles are named by their shares.
    pub fn targets(&self, sums: usize, loss: &Loss) -> Vec<Target> {
        let shares = loss.quantile_loss_param.as_ref().map_or("", |it| &it.quantile_alpha);
        let shares = shares.trim_matches(['[', ']', '(', ')']).split(',').take(sums + 1);
        let names = shares.filter_map(|it| Some(it.trim().parse::<f32>().ok()?.to_string()));
        let mut targets = outputs::of_task(self.task, &self.link, sums, names.collect());
        for (own, target) in targets.iter_mut().enumerate() {
            let (step, end) = match self.base_scale {
                Scale::Rising if own > 0 => (Step::RiseSingle(LEAST_GAP), own + 1),
                _ if self.sorts && sums > 1 => (Step::Sort, sums),
                _ => continue,
            };
            target.sums = 0..end;
            target.output.margin = vec![step, Step::Keep(own..own + 1)];
        }
        targets
    }

    fn margin(&self, base: f32) -> f32 {
        let log = |value: f32| libm::log(value.into()) as f32;
        match self.base_scale {
            Scale::Margin | Scale::Rising => base,
            Scale::Probability { least } => -log(1.0 / base.clamp(least, 1.0 - least) - 1.0),
            Scale::Positive => log(base),
        }
    }
}

/// The leading rounds in which all rows weigh the same. A node's weight is a sum of the loss's
/// second derivatives: some losses have a constant one, and some until the rows' margins part.
pub(super) fn counting_rounds(loss: &Loss) -> usize {
    let positive_weight = loss.reg_loss_param.as_ref().and_then(|it| it.scale_pos_weight.as_ref());
    match loss.name.as_str() {
        _ if positive_weight.is_some_and(|weight| weight.parse() != Ok(1.0)) => 0,
        "reg:squarederror" | "reg:linear" | "reg:absoluteerror" | "reg:quantileerror" => usize::MAX,
        "reg:logistic" | "binary:logistic" | "binary:logitraw" | "binary:hinge"
        | "multi:softprob" | "multi:softmax" => 1,
        _ => 0,
    }
}
