//! The functions through which contributions are rescaled, so that they add up to the result.

use crate::model::kernels::{
    CLAMP, EXP, INTERPOLATE, ISOTONIC, Kernel, LOG, LOGIT, MULTIPLY, NORMAL_SHARE, NORMALIZE,
    Params, SIGMOID, SIGMOID_F32, SOFTMAX, SOFTMAX_F32,
};
use crate::model::{Graph, Node, Op, TextTable};

/// The inverses of models' links, and the curves of calibration.
static CURVES: [&Kernel; 8] =
    [&SIGMOID, &SIGMOID_F32, &EXP, &LOG, &LOGIT, &NORMAL_SHARE, &INTERPOLATE, &ISOTONIC];

/// A value that is nearer than this share to its reference takes the slope of a wider secant.
const NEAR: f64 = 1e-7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    /// A function of the first operand.
    Curve,
    Softmax,
    /// Each operand's share of their total.
    Shares,
    Product,
}

/// One result of a call.
#[derive(Debug)]
pub(super) struct Link {
    rule: Rule,
    kernel: &'static Kernel,
    params: Params,
    result: usize,
    results: usize,
}

impl Link {
    /// The link that gives one of a node's results, if it is one.
    pub fn of(graph: &Graph, node: &Node, result: usize) -> Option<Self> {
        let &Op::Call(kernel, ref params) = &node.op else { return None };
        // A clamp with an open end is a network's rectifier.
        let is_bounded = || {
            node.operands[1..].iter().all(|&it| graph.constant(it).is_some_and(f64::is_finite))
        };
        let rule = match kernel {
            _ if CURVES.contains(&kernel) || kernel == &CLAMP && is_bounded() => Rule::Curve,
            _ if kernel == &SOFTMAX || kernel == &SOFTMAX_F32 => Rule::Softmax,
            _ if kernel == &NORMALIZE => Rule::Shares,
            _ if kernel == &MULTIPLY => Rule::Product,
            _ => return None,
        };
        Some(Self { rule, kernel, params: params.clone(), result, results: node.results().len() })
    }

    /// Whether it joins columns to an interaction, instead of changing what a model says.
    pub fn is_product(&self) -> bool {
        self.rule == Rule::Product
    }

    fn at(&self, operands: &[f64]) -> Vec<f64> {
        let mut results = vec![0.0; self.results];
        self.kernel.evaluate(&self.params, (operands, &[]), &mut TextTable::default(), &mut results);
        results
    }

    /// Returns the result at the operands' references, and appends a slope for each operand. Their
    /// distances from their references, times the slopes, add up to that of the result, `value`.
    pub fn rescale(&self, value: f64, own: &[f64], usual: &[f64], slopes: &mut Vec<f64>) -> f64 {
        let (before, class) = (self.at(usual), self.result);
        let is_own = |operand: usize| f64::from(operand == class);
        match self.rule {
            Rule::Curve => {
                slopes.push(self.secant([own[0], value], usual, before[0]));
                slopes.extend(own[1..].iter().map(|_| 0.0));
            }
            // These are the Shapley values of two factors.
            Rule::Product => slopes.extend([1, 0].map(|it| own[it].midpoint(usual[it]))),
            // A probability changes by its logarithmic mean times the change of its logarithm, and
            // the changes of all classes cancel.
            Rule::Softmax => {
                let pairs = self.at(own).into_iter().zip(&before);
                let means: Vec<f64> = pairs.map(|(now, &was)| logarithmic_mean(now, was)).collect();
                let total: f64 = means.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                let slope = |operand: usize| means[class] * (is_own(operand) - means[operand] / total);
                slopes.extend((0..own.len()).map(slope));
            }
            Rule::Shares => {
                let total = own.iter().sum::<f64>().midpoint(usual.iter().sum());
                let share = value.midpoint(before[class]);
                slopes.extend((0..own.len()).map(|operand| (is_own(operand) - share) / total));
            }
        }
        before[class]
    }

    /// The slope from the reference to a point of the curve.
    fn secant(&self, [x, height]: [f64; 2], usual: &[f64], reference: f64) -> f64 {
        let step = NEAR * usual[0].abs().max(NEAR);
        if (x - usual[0]).abs() > step {
            return (height - reference) / (x - usual[0]);
        }
        let step = 1e-3 * usual[0].abs().max(1e-3);
        let [low, high] = [-step, step].map(|by| self.at(&[&[usual[0] + by], &usual[1..]].concat())[0]);
        Some((high - low) / (2.0 * step)).filter(|it| it.is_finite()).unwrap_or(0.0)
    }
}

fn logarithmic_mean(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= NEAR * a.max(b) {
        return a.midpoint(b);
    }
    // A probability that has rounded to 0 still has a logarithm.
    let [low, high] = [a, b].map(|it| libm::log(it.max(f64::MIN_POSITIVE)));
    if low == high { 0.0 } else { (a - b) / (low - high) }
}
