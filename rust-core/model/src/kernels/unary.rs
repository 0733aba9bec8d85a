//! Functions of one value, for a reader that learns of them before it has the value.

use super::arithmetic::{ADD, CLAMP, DIVIDE, MULTIPLY, RECIPROCAL, SQRT, SQUARE};
use super::kernel::{Data, Kernel, Params, Shape, Site};
use super::logic::{COALESCE, INDICATOR, REPLACE};
use super::maths::POWER;
use super::tables::{BUCKET, ByCode, Edges, KnownNumbers, POSITION, TAKE, TO_CODE};
use crate::lane::{Precision, Type};
use crate::texts::TextTable;

/// A call that lacks only its first operand.
#[derive(Clone, Debug)]
pub struct Unary {
    /// What is called.
    pub kernel: &'static Kernel,
    /// Its parameters.
    pub params: Params,
    /// Its other operands.
    pub constants: Vec<f64>,
}

impl Kernel {
    /// This kernel of one operand.
    pub fn alone(&'static self) -> Unary {
        self.with([])
    }

    /// This kernel with its later operands.
    pub fn with<const N: usize>(&'static self, constants: [f64; N]) -> Unary {
        Unary { kernel: self, params: Params::default(), constants: constants.into() }
    }

    /// This kernel of one operand, with its data.
    pub fn given(&'static self, data: impl Data) -> Unary {
        Unary { params: Params::new(data), ..self.alone() }
    }
}

impl Unary {
    /// Adds a constant.
    pub fn plus(term: f64) -> Self {
        ADD.with([term])
    }

    /// Multiplies by a constant.
    pub fn times(factor: f64) -> Self {
        MULTIPLY.with([factor])
    }

    /// Divides by a constant.
    pub fn over(divisor: f64) -> Self {
        DIVIDE.with([divisor])
    }

    /// Raises to a constant power, exactly where that is a square, a root or a reciprocal.
    pub fn power(exponent: f64) -> Self {
        match exponent {
            0.5 => SQRT.alone(),
            2.0 => SQUARE.alone(),
            -1.0 => RECIPROCAL.alone(),
            _ => POWER.with([exponent]),
        }
    }

    /// Raises to at least `low`, and lowers to at most `high`.
    pub fn clamp(low: f64, high: f64) -> Self {
        CLAMP.with([low, high])
    }

    /// Replaces a missing value.
    pub fn fill(value: f64) -> Self {
        COALESCE.with([value])
    }

    /// Replaces one number by another, or by NULL.
    pub fn replace(from: f64, to: f64) -> Self {
        REPLACE.with([from, to])
    }

    /// The number of these sorted edges that a value has reached.
    pub fn bucket(edges: Vec<f64>) -> Self {
        BUCKET.given(Edges(edges))
    }

    /// Truncates to a code below `count`. Any other number becomes `count`.
    pub fn to_code(count: usize) -> Self {
        TO_CODE.with([count as f64])
    }

    /// The position among sorted numbers, once rounded; their count for any other number.
    pub fn position(sorted: Vec<f64>, precision: Precision) -> Self {
        POSITION.given(KnownNumbers { sorted, precision })
    }

    /// A number for each of the first codes, one for every later code, and one for NULL.
    pub fn take(values: Vec<f64>, beyond: f64, missing: f64) -> Self {
        TAKE.given(ByCode { values, beyond, missing })
    }

    /// 1 for this code, 0 for any other, and `missing` for NULL.
    pub fn indicator(code: usize, missing: f64) -> Self {
        INDICATOR.with([code as f64, missing])
    }

    /// Whether it calls this kernel.
    pub fn is(&self, kernel: &Kernel) -> bool {
        self.kernel == kernel
    }

    /// The result for one number.
    pub fn of(&self, x: f64) -> f64 {
        let (lanes, mut result) = ([&[x], &self.constants[..]].concat(), [0.0]);
        self.kernel.evaluate(&self.params, (&lanes, &[]), &mut TextTable::default(), &mut result);
        result[0]
    }

    /// How the result follows a number.
    pub fn shape(&self) -> Shape {
        let constants: Vec<_> =
            [None].into_iter().chain(self.constants.iter().copied().map(Some)).collect();
        let types = vec![Type::F64; constants.len()];
        self.kernel.shape(Site { params: &self.params, types: &types, constants: &constants })
    }
}
