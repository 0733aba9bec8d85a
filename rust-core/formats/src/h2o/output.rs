//! The arithmetic by which each of H2O's algorithms turns its sums into a prediction.

use super::columns::Layout;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Calibration, Decision, Output, Precision, Step, Task};

/// The steps from sums to margins, and from margins to the value or the probabilities.
pub struct Arithmetic {
    pub margin: Vec<Step>,
    pub link: Vec<Step>,
}

/// The inverse of the log link. H2O caps it.
pub fn capped_exp() -> Vec<Step> {
    vec![Step::Exp, Step::Clamp(0.0, 1e19)]
}

impl Arithmetic {
    /// A GBM with one sum. The start and the offset come after the trees.
    pub fn boosted(start: f64, has_offset: bool, link: Vec<Step>) -> Self {
        let offset = has_offset.then_some(Step::AddOffset(Precision::Double));
        Self { margin: [Step::Add(vec![start])].into_iter().chain(offset).collect(), link }
    }

    /// A multinomial GBM with two classes. Its sum is for the first, and the second mirrors it.
    pub fn mirrored(start: f64, has_offset: bool) -> Self {
        let link = vec![Step::Multiply(vec![2.0]), Step::Sigmoid, Step::Complement];
        let mut arithmetic = Self::boosted(start, has_offset, link);
        arithmetic.margin.push(Step::Multiply(vec![-1.0]));
        arithmetic
    }

    /// A GBM with a sum for each class.
    pub fn softmax() -> Self {
        Self { margin: Vec::new(), link: vec![Step::Softmax] }
    }

    /// A DRF with one sum, which for a classifier is that of the first class.
    pub fn mean(is_binary: bool) -> Self {
        let both_classes = [Step::Complement, Step::Reverse].into_iter().filter(|_| is_binary);
        let margin = [Step::DivideByRounds].into_iter().chain(both_classes).collect();
        Self { margin, link: Vec::new() }
    }

    /// A DRF with a sum for each class.
    pub fn votes() -> Self {
        Self { margin: Vec::new(), link: vec![Step::Normalize] }
    }

    /// An isolation forest. Its margin is the mean length of a path, and its score places the
    /// total length between the shortest and the longest that training met.
    pub fn isolation(rounds: usize, shortest: f64, longest: f64) -> Self {
        let link = if longest > shortest {
            // Lengths are whole numbers, so rounding recovers their total exactly.
            let negated_total = [Step::Multiply(vec![-(rounds as f64)]), Step::ToSingle];
            [negated_total, [Step::Add(vec![longest]), Step::Divide(longest - shortest)]].concat()
        } else {
            vec![Step::Clamp(1.0, 1.0)]
        };
        Self { margin: vec![Step::DivideByRounds], link }
    }

    /// An XGBoost model with `classes` classes, whose regression has the log link or none.
    pub fn xgboost(classes: usize, has_log_link: bool) -> Self {
        let link = match classes {
            1 if has_log_link => vec![Step::Exp, Step::ToSingle],
            1 => Vec::new(),
            2 => vec![Step::SigmoidSingle, Step::Complement, Step::ToSingle],
            _ => vec![Step::SoftmaxSingle],
        };
        Self { margin: Vec::new(), link }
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
        self.link.extend([Step::Multiply(factors), Step::Normalize]);
        Ok(())
    }

    /// The output of a model with these classes, which may be none.
    pub fn output(
        self,
        labels: Vec<String>,
        decision: Decision,
        calibration: Option<Calibration>,
    ) -> Output {
        let task = match labels.len() {
            0 => Task::Regression,
            2 => Task::Binary,
            _ => Task::Multiclass,
        };
        Output { task, labels, margin: self.margin, link: self.link, decision, calibration }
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
