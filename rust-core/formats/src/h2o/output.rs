//! The arithmetic by which each of H2O's algorithms turns its sums into a prediction.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{ADD, BREAK_TIE, MULTIPLY, NORMALIZE, Params, TieBreak, Unary};
use scoredata_model::{Builder, Output, Val};

use super::columns::Layout;
use crate::link::Link;

/// The ways from sums to margins, and from margins to the value or the probabilities.
#[derive(Default)]
pub struct Arithmetic {
    pub margin: Link,
    pub link: Link,
}

/// How a classifier picks its class.
pub enum Decision {
    /// The first of the most probable classes.
    MostProbable,
    /// The second of two classes if its probability is at least this.
    AtLeast(f64),
    /// The most probable class, or the one that H2O draws if several are.
    BrokenTies(TieBreak),
}

/// The inverse of the log link. H2O caps it.
pub fn capped_exp() -> Link {
    Link::new().exp().clamp(0.0, 1e19)
}

/// Adds the model's offset to a margin, if it has one.
pub fn plus_offset(g: &mut Builder, margin: Val) -> Result<Val> {
    g.offset().map_or(Ok(margin), |offset| g.add(margin, offset))
}

impl Arithmetic {
    /// That of a model whose sums are its margins.
    pub fn of(link: Link) -> Self {
        Self { margin: Link::new(), link }
    }

    /// A GBM with one sum. The start and the offset come after the trees.
    pub fn boosted(start: f64, link: Link) -> Self {
        Self { margin: Link::new().each_with(&ADD, vec![start]).each(plus_offset), link }
    }

    /// A multinomial GBM with two classes. Its sum is for the first, and the second mirrors it.
    pub fn mirrored(start: f64) -> Self {
        let Self { margin, link } =
            Self::boosted(start, Link::new().times(2.0).sigmoid().both_classes());
        Self { margin: margin.times(-1.0), link }
    }

    /// A GBM with a sum for each class.
    pub fn softmax() -> Self {
        Self::of(Link::new().softmax())
    }

    /// A DRF with one sum, which for a classifier is that of the first class.
    pub fn mean(is_binary: bool) -> Self {
        let margin = Link::new().per_round();
        let reversed = |_: &mut Builder, both: &[Val]| Ok(both.iter().rev().copied().collect());
        Self {
            margin: if is_binary { margin.both_classes().then(reversed) } else { margin },
            link: Link::new(),
        }
    }

    /// A DRF with a sum for each class.
    pub fn votes() -> Self {
        Self::of(Link::new().all(&NORMALIZE))
    }

    /// An isolation forest. Its margin is the mean length of a path, and its score places the
    /// total length between the shortest and the longest that training met.
    pub fn isolation(rounds: usize, shortest: f64, longest: f64) -> Self {
        let link = if longest > shortest {
            // Lengths are whole numbers, so rounding recovers their total exactly.
            let negated_total = Link::new().times(-(rounds as f64)).single();
            negated_total.map([Unary::plus(longest), Unary::over(longest - shortest)])
        } else {
            Link::new().clamp(1.0, 1.0)
        };
        Self { margin: Link::new().per_round(), link }
    }

    /// An XGBoost model with `classes` classes, whose regression has the log link or none.
    pub fn xgboost(classes: usize, has_log_link: bool) -> Self {
        Self::of(match classes {
            1 if has_log_link => Link::new().exp().single(),
            1 => Link::new(),
            2 => Link::new().sigmoid_single().both_classes().single(),
            _ => Link::new().softmax_single(),
        })
    }

    /// Undoes `balance_classes`, which took the classes' shares from `priors` to `sampled`.
    pub fn unbalance(&mut self, priors: Option<&[f64]>, sampled: Option<&[f64]>) -> Result<()> {
        let (Some(priors), Some(sampled)) = (priors, sampled) else {
            return Err(Error::malformed("it balances classes, but lacks their shares"));
        };
        let factor = |(&prior, &sampled): (&f64, &f64)| {
            if prior == 0.0 || sampled == 0.0 { 1.0 } else { prior / sampled }
        };
        let factors = priors.iter().zip(sampled).map(factor).collect();
        self.link = std::mem::take(&mut self.link).each_with(&MULTIPLY, factors).all(&NORMALIZE);
        Ok(())
    }

    /// The output of a model with these classes, which may be none.
    pub fn output(&self, g: &mut Builder, labels: Vec<String>, sums: &[Val]) -> Result<Output> {
        let margins = self.margin.apply(g, sums)?;
        self.link.output(g, labels, margins)
    }
}

impl Decision {
    /// Makes a model's output pick its class in this way.
    pub fn apply(self, g: &mut Builder, output: &mut Output) -> Result<()> {
        match self {
            Self::MostProbable => {}
            Self::AtLeast(threshold) => g.set_threshold(output, threshold)?,
            Self::BrokenTies(rule) => {
                let operands = [&output.values, &g.inputs()[..g.schema().features.len()]].concat();
                output.set_class(g.call_with(&BREAK_TIE, Params::new(rule), &operands)?[0]);
            }
        }
        Ok(())
    }
}

/// The names of `classes` classes, given the levels of the response. A regression has one class.
pub fn labels(classes: usize, domain: Option<Vec<String>>) -> Result<Vec<String>> {
    match (classes, domain) {
        (1, _) => Ok(Vec::new()),
        // A quasibinomial response is numeric, and its values are not stored.
        (2, None) => Ok(vec!["0".into(), "1".into()]),
        (2.., Some(labels)) if labels.len() == classes => Ok(labels),
        _ => Err(Error::malformed("its response does not have the stated number of classes")),
    }
}

/// How H2O's tree algorithms pick one of `classes` classes.
pub fn decision(
    classes: usize,
    threshold: f64,
    priors: Option<Vec<f64>>,
    layout: &Layout,
) -> Decision {
    match classes {
        0 | 1 => Decision::MostProbable,
        2 => Decision::AtLeast(threshold),
        _ => Decision::BrokenTies(layout.tie_break(priors)),
    }
}
