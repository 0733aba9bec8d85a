//! The functions through which contributions are rescaled, so that they add up to the result.

use crate::model::kernels::{
    ABS, CLAMP, DIVIDE, EXP, INTERPOLATE, ISOTONIC, Kernel, LOG, LOG1P, LOGIT, MULTIPLY,
    NORMAL_SHARE, NORMALIZE, Params, SIGMOID, SIGMOID_F32, SOFTMAX, SOFTMAX_F32,
};
use crate::model::{Graph, Node, Op, TextTable};

/// Models' links and their inverses, the curves of calibration, and what normalizes probabilities.
static CURVES: [&Kernel; 10] = [
    &ABS,
    &LOG1P,
    &SIGMOID,
    &SIGMOID_F32,
    &EXP,
    &LOG,
    &LOGIT,
    &NORMAL_SHARE,
    &INTERPOLATE,
    &ISOTONIC,
];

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
    Quotient,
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
        // From 0 up, with an open end, a clamp is a network's rectifier.
        let is_bounded = || match [1, 2].map(|at| graph.constant(node.operands[at])) {
            [Some(low), Some(high)] => low != 0.0 || high.is_finite(),
            _ => false,
        };
        let rule = match kernel {
            _ if CURVES.contains(&kernel) || kernel == &CLAMP && is_bounded() => Rule::Curve,
            _ if kernel == &SOFTMAX || kernel == &SOFTMAX_F32 => Rule::Softmax,
            _ if kernel == &NORMALIZE => Rule::Shares,
            _ if kernel == &MULTIPLY => Rule::Product,
            _ if kernel == &DIVIDE => Rule::Quotient,
            _ => return None,
        };
        Some(Self { rule, kernel, params: params.clone(), result, results: node.results().len() })
    }

    fn at(&self, operands: &[f64]) -> Vec<f64> {
        let mut results = vec![0.0; self.results];
        self.kernel.evaluate(
            &self.params,
            (operands, &[]),
            &mut TextTable::default(),
            &mut results,
        );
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
            Rule::Quotient => slopes.extend([
                own[1].recip().midpoint(usual[1].recip()),
                -own[0].midpoint(usual[0]) / (own[1] * usual[1]),
            ]),
            // A probability changes by its logarithmic mean times the change of its logarithm, and
            // the changes of all classes cancel.
            Rule::Softmax => {
                let pairs = log_probabilities(own).zip(log_probabilities(usual));
                let means: Vec<f64> = pairs.map(logarithmic_mean).collect();
                let total: f64 = means.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                let slope =
                    |operand: usize| means[class] * (is_own(operand) - means[operand] / total);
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
        let [low, high] =
            [-step, step].map(|by| self.at(&[&[usual[0] + by], &usual[1..]].concat())[0]);
        Some((high - low) / (2.0 * step)).filter(|it| it.is_finite()).unwrap_or(0.0)
    }
}

/// The logarithms of a softmax, which stay apart where its probabilities round to 0.
fn log_probabilities(margins: &[f64]) -> impl Iterator<Item = f64> {
    let largest = margins.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let rest = libm::log(margins.iter().map(|it| libm::exp(it - largest)).sum());
    margins.iter().map(move |it| it - largest - rest)
}

/// The logarithmic mean of two numbers, given their logarithms.
fn logarithmic_mean((a, b): (f64, f64)) -> f64 {
    let gap = -(a - b).abs();
    libm::exp(a.max(b)) * if gap == 0.0 { 1.0 } else { libm::expm1(gap) / gap }
}
