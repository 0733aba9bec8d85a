//! The standard's functions of numbers.

use std::f64::consts::TAU;

use scoredata_model::error::Result;
use scoredata_model::kernels::pmml::{BELOW, ROUND_HALF_UP};
use scoredata_model::kernels::{
    ABS, ACOS, ADD, ASIN, ATAN, ATAN2, COS, COSH, DIVIDE, ERF, EXP, EXPM1, FLOOR, HYPOT, Kernel,
    LOG, LOG1P, LOG10, MULTIPLY, NORMAL_QUANTILE, NORMAL_SHARE, POWER, ROUND, SIN, SINH, SQRT,
    SQUARE, SUBTRACT, TAN, TANH, TO_F32, Unary,
};
use scoredata_model::{NULL, Val};

use super::context::Context;
use super::value::DataType::{self, Double, Float, Integer};
use super::value::Value;
use super::xml::Element;

/// The functions that give a double: name, kernel and number of arguments.
static OF_DOUBLES: [(&str, &Kernel, usize); 20] = [
    ("ln", &LOG, 1),
    ("log10", &LOG10, 1),
    ("ln1p", &LOG1P, 1),
    ("exp", &EXP, 1),
    ("expm1", &EXPM1, 1),
    ("sqrt", &SQRT, 1),
    ("rint", &ROUND, 1),
    ("sin", &SIN, 1),
    ("cos", &COS, 1),
    ("tan", &TAN, 1),
    ("asin", &ASIN, 1),
    ("acos", &ACOS, 1),
    ("atan", &ATAN, 1),
    ("sinh", &SINH, 1),
    ("cosh", &COSH, 1),
    ("tanh", &TANH, 1),
    ("erf", &ERF, 1),
    ("stdNormalCDF", &NORMAL_SHARE, 1),
    ("atan2", &ATAN2, 2),
    ("hypot", &HYPOT, 2),
];

impl<'a> Context<'a> {
    /// The result of a function of numbers, with a fault where it is no number.
    pub fn of_numbers(&mut self, apply: Element<'a>, arguments: &[Value<'a>]) -> Result<Value<'a>> {
        let (name, mut faults, mut lanes) = (apply.word("function", ""), Vec::new(), Vec::new());
        let widest =
            arguments.iter().map(|it| it.of).max().unwrap_or(Double).clamp(Integer, Double);
        for argument in arguments {
            let number = self.as_number(argument)?;
            faults.push(number.fault);
            lanes.push(self.narrowed(number.val, widest)?);
        }
        let known = OF_DOUBLES.iter().find(|it| (it.0, it.2) == (name, lanes.len()));
        let (result, of) = match (name, &lanes[..], known) {
            (.., Some(known)) => (self.g.call(known.1, &lanes)?, Double),
            ("min" | "max" | "sum" | "avg" | "product", [_, ..], _) => {
                let of = if name == "avg" && widest == Integer { Double } else { widest };
                let all = self.aggregate(name, &lanes, of)?;
                return Ok(Value::new(all, of).with_fault(self.any(faults)?));
            }
            ("+", [_, _], _) => (self.g.call(&ADD, &lanes)?, widest),
            ("-", [_, _], _) => (self.g.call(&SUBTRACT, &lanes)?, widest),
            ("*", [_, _], _) => (self.g.call(&MULTIPLY, &lanes)?, widest),
            ("/", [_, _], _) => (self.g.call(&DIVIDE, &lanes)?, widest),
            ("pow", [_, _], _) => (self.g.call(&POWER, &lanes)?, widest),
            ("modulo", &[a, b], _) => {
                let quotient = self.g.div(a, b)?;
                let times = self.g.call(&FLOOR, &[quotient])?;
                let whole = self.g.mul(times, b)?;
                (self.g.sub(a, whole)?, widest)
            }
            ("threshold", &[a, b], _) => (self.g.binary(&BELOW, b, a)?, widest),
            ("abs", [_], _) => (self.g.call(&ABS, &lanes)?, widest),
            ("floor", [_], _) => (self.g.call(&FLOOR, &lanes)?, Integer),
            ("round", [_], _) => (self.g.call(&ROUND_HALF_UP, &lanes)?, Integer),
            ("ceil", &[x], _) => {
                let steps = [Unary::times(-1.0), FLOOR.alone(), Unary::times(-1.0)];
                (self.g.map(x, steps)?, Integer)
            }
            ("stdNormalIDF", [_], _) => (self.g.call(&NORMAL_QUANTILE, &lanes)?, Double),
            ("stdNormalPDF", &[x], _) => (self.density(x)?, Double),
            ("normalCDF" | "normalPDF" | "normalIDF", &[x, mean, deviation], _) => {
                (self.normal(name, x, mean, deviation)?, Double)
            }
            _ => return Err(apply.refused_for("function")),
        };
        let result = self.narrowed(result, of)?;
        // The others give no NaN for finite numbers, so their rows are spared the test.
        if !matches!(name, "+" | "-" | "*" | "abs" | "floor" | "ceil" | "round" | "exp") {
            faults.push(Some(self.lost(result, &lanes)?));
        }
        if matches!(name, "/" | "pow") && of == Integer {
            // Some evaluators drop the remainder, and others keep it.
            let finite = self.g.apply(result, Unary::replace(f64::INFINITY, 0.5))?;
            let finite = self.g.apply(finite, Unary::replace(f64::NEG_INFINITY, 0.5))?;
            faults.push(self.misfit(finite, Integer)?);
        }
        Ok(Value::new(result, of).with_fault(self.any(faults)?))
    }

    fn narrowed(&mut self, number: Val, of: DataType) -> Result<Val> {
        self.g.map(number, (of == Float).then(|| TO_F32.alone()))
    }

    /// Missing values are left out.
    fn aggregate(&mut self, name: &str, numbers: &[Val], of: DataType) -> Result<Val> {
        let (mut all, mut gaps) = (self.g.constant(NULL)?, Vec::new());
        for &next in numbers {
            let both = match name {
                "min" | "max" => {
                    let (low, high) = if name == "min" { (next, all) } else { (all, next) };
                    let is_beyond = self.g.binary(&BELOW, low, high)?;
                    self.choose(is_beyond, next, all)?
                }
                "product" => self.g.mul(all, next)?,
                _ => self.g.add(all, next)?,
            };
            let (both, one) = (self.narrowed(both, of)?, self.g.coalesce(all, next)?);
            all = self.g.coalesce(both, one)?;
            gaps.push((self.is_missing(next)?, -1.0));
        }
        if name == "avg" {
            let count = self.g.linear(gaps, numbers.len() as f64)?;
            all = self.g.div(all, count)?;
        }
        self.narrowed(all, of)
    }

    fn density(&mut self, z: Val) -> Result<Val> {
        self.g.map(z, [SQUARE.alone(), Unary::times(-0.5), EXP.alone(), Unary::over(TAU.sqrt())])
    }

    fn normal(&mut self, name: &str, x: Val, mean: Val, deviation: Val) -> Result<Val> {
        if name == "normalIDF" {
            let z = self.g.call(&NORMAL_QUANTILE, &[x])?;
            let distance = self.g.mul(z, deviation)?;
            return self.g.add(distance, mean);
        }
        let distance = self.g.sub(x, mean)?;
        let z = self.g.div(distance, deviation)?;
        if name == "normalCDF" {
            return self.g.call(&NORMAL_SHARE, &[z]);
        }
        let density = self.density(z)?;
        self.g.div(density, deviation)
    }
}
