//! The builder's words for the usual nodes.

use std::sync::Arc;

use super::Builder;
use crate::error::{Error, Result};
use crate::graph::{Check, Gap, Linear, Op, Val};
use crate::kernels::{ADD, CASE, COALESCE, DIVIDE, MULTIPLY, SUBTRACT, TEXT};
use crate::kernels::{Kernel, KnownTexts, LOOKUP, Params, Unary};
use crate::lane::{EXACT_INTEGERS, Precision, Type};
use crate::limits;

/// An operand: a value, or a constant that becomes one.
pub trait IntoVal {
    /// The value.
    fn into_val(self, builder: &mut Builder) -> Result<Val>;
}

impl IntoVal for Val {
    fn into_val(self, _: &mut Builder) -> Result<Val> {
        Ok(self)
    }
}

impl IntoVal for f64 {
    fn into_val(self, builder: &mut Builder) -> Result<Val> {
        builder.typed_constant(self, Type::F64)
    }
}

impl IntoVal for i32 {
    fn into_val(self, builder: &mut Builder) -> Result<Val> {
        builder.typed_constant(self.into(), Type::Int)
    }
}

impl IntoVal for &str {
    fn into_val(self, builder: &mut Builder) -> Result<Val> {
        Ok(builder.call_with(&TEXT, Params::new(self.to_owned()), &[])?[0])
    }
}

impl Builder {
    /// The same number or text in every row.
    pub fn constant(&mut self, constant: impl IntoVal) -> Result<Val> {
        constant.into_val(self)
    }

    /// Calls a kernel, and returns all its results. A row fails if an integer may have been rounded.
    pub fn call_with(
        &mut self,
        kernel: &'static Kernel,
        params: Params,
        operands: &[Val],
    ) -> Result<Vec<Val>> {
        let results = self.push(Op::Call(kernel, params), operands)?;
        if kernel.may_overflow {
            let message =
                Some("gives an integer of more than 53 bits, which is not followed".into());
            self.require(
                results[0],
                Check { message, ..Check::new(EXACT_INTEGERS, Gap::Taken, "") },
            )?;
        }
        Ok(results)
    }

    /// Calls a kernel that has no data, and one result.
    pub fn call(&mut self, kernel: &'static Kernel, operands: &[Val]) -> Result<Val> {
        Ok(self.call_all(kernel, operands)?[0])
    }

    /// Calls a kernel that has no data, and returns all its results.
    pub fn call_all(&mut self, kernel: &'static Kernel, operands: &[Val]) -> Result<Vec<Val>> {
        self.call_with(kernel, Params::default(), operands)
    }

    /// Calls a kernel of two operands.
    pub fn binary(
        &mut self,
        kernel: &'static Kernel,
        a: impl IntoVal,
        b: impl IntoVal,
    ) -> Result<Val> {
        let operands = [a.into_val(self)?, b.into_val(self)?];
        self.call(kernel, &operands)
    }

    /// `a + b`, in float64.
    pub fn add(&mut self, a: impl IntoVal, b: impl IntoVal) -> Result<Val> {
        self.binary(&ADD, a, b)
    }

    /// `a - b`, in float64.
    pub fn sub(&mut self, a: impl IntoVal, b: impl IntoVal) -> Result<Val> {
        self.binary(&SUBTRACT, a, b)
    }

    /// `a * b`, in float64.
    pub fn mul(&mut self, a: impl IntoVal, b: impl IntoVal) -> Result<Val> {
        self.binary(&MULTIPLY, a, b)
    }

    /// `a / b`, in float64.
    pub fn div(&mut self, a: impl IntoVal, b: impl IntoVal) -> Result<Val> {
        self.binary(&DIVIDE, a, b)
    }

    /// `a`, or `b` where that is missing.
    pub fn coalesce(&mut self, a: impl IntoVal, b: impl IntoVal) -> Result<Val> {
        self.binary(&COALESCE, a, b)
    }

    /// `yes` where a condition is true, and otherwise `no`. Both are computed for every row.
    pub fn case(&mut self, condition: Val, yes: impl IntoVal, no: impl IntoVal) -> Result<Val> {
        let operands = [condition, yes.into_val(self)?, no.into_val(self)?];
        self.call(&CASE, &operands)
    }

    /// Applies functions to a value, one after the other.
    pub fn map(&mut self, value: Val, functions: impl IntoIterator<Item = Unary>) -> Result<Val> {
        functions.into_iter().try_fold(value, |value, function| self.apply(value, function))
    }

    /// Applies one function to a value.
    pub fn apply(&mut self, value: Val, Unary { kernel, params, constants }: Unary) -> Result<Val> {
        let constants = constants.into_iter().map(|it| self.constant(it));
        let operands = [Ok(value)].into_iter().chain(constants).collect::<Result<Vec<_>>>()?;
        Ok(self.call_with(kernel, params, &operands)?[0])
    }

    /// The position of a text among `levels`, or their count if it is none of them.
    pub fn lookup(&mut self, text: Val, levels: &[impl AsRef<str>]) -> Result<Val> {
        limits::LEVEL_NAMES.check(levels.len())?;
        self.apply(text, LOOKUP.given(KnownTexts::new(levels)))
    }

    /// An indicator for each of the first `count` codes. NULL gives `missing` in all.
    pub fn one_hot(&mut self, code: Val, count: usize, missing: f64) -> Result<Vec<Val>> {
        let levels = 0..limits::FEATURES.check(count)?;
        levels.map(|level| self.apply(code, Unary::indicator(level, missing))).collect()
    }

    /// Values times their weights, added up in this order in float64, and then a constant.
    pub fn linear(
        &mut self,
        terms: impl IntoIterator<Item = (Val, f64)>,
        constant: f64,
    ) -> Result<Val> {
        self.linear_in(Precision::Double, terms.into_iter().unzip(), constant)
    }

    /// The same, with the total rounded to a precision after each term.
    pub fn linear_in(
        &mut self,
        precision: Precision,
        (operands, weights): (Vec<Val>, Vec<f64>),
        constant: f64,
    ) -> Result<Val> {
        self.weigh(Linear { weights, constant, precision, is_fused: false }, &operands)
    }

    /// Any linear function of some values.
    pub fn weigh(&mut self, linear: Linear, operands: &[Val]) -> Result<Val> {
        Ok(self.push(Op::Linear(Arc::new(linear)), operands)?[0])
    }

    /// Makes a row fail unless a value passes a check. Where that amounts to refusing NULL in a raw
    /// column, the option `null` applies.
    pub fn require(&mut self, value: Val, check: Check) -> Result<()> {
        self.push(Op::Require(check), &[value]).map(drop)
    }

    /// A forest's sum, divided by the number of its rounds that count.
    pub fn per_round(&mut self, sum: Val) -> Result<Val> {
        let node = self.graph.node_of(sum);
        let rounds = node.results().next_back().filter(|_| node.op.is_forest());
        self.div(sum, rounds.ok_or_else(|| Error::malformed("it averages no trees"))?)
    }
}
