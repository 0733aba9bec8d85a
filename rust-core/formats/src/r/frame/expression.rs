//! Restates the arithmetic of a formula or of `step_mutate` as nodes of the graph. Only a function
//! that treats each row alone is known.

use std::rc::Rc;

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{self as k, Kernel, Unary};
use scoredata_model::{Builder, NULL, Val, limits};

use super::columns::Column;
use super::reader::Reader;
use super::table::Frame;
use crate::r::data::{Call, Object};

const OF_ONE: [(&str, &Kernel); 12] = [
    ("abs", &k::ABS),
    ("sqrt", &k::SQRT),
    ("exp", &k::EXP),
    ("expm1", &k::EXPM1),
    ("log1p", &k::LOG1P),
    ("log2", &k::LOG2),
    ("log10", &k::LOG10),
    ("sin", &k::SIN),
    ("cos", &k::COS),
    ("tanh", &k::TANH),
    ("floor", &k::FLOOR),
    ("trunc", &k::TRUNCATE),
];

struct Scope<'r> {
    r: &'r mut Reader,
    frame: &'r mut Frame,
    depth: usize,
}

/// The column that an expression gives. Its names are the frame's columns.
pub fn evaluate(r: &mut Reader, frame: &mut Frame, expression: Object<'_>) -> Result<Column> {
    Scope { r, frame, depth: 0 }.column(expression)
}

/// `log(x, base)`, by the function that R picks for that base.
pub fn logarithm(g: &mut Builder, x: Val, base: f64) -> Result<Val> {
    match base {
        2.0 => g.call(&k::LOG2, &[x]),
        10.0 => g.call(&k::LOG10, &[x]),
        std::f64::consts::E => g.call(&k::LOG, &[x]),
        _ => g.map(x, [k::LOG.alone(), Unary::over(libm::log(base))]),
    }
}

/// An argument that is written as TRUE or FALSE.
pub(super) fn truth(argument: Object<'_>) -> Option<bool> {
    match argument.symbol().as_deref() {
        Some(name @ ("T" | "F")) => Some(name == "T"),
        _ => argument.number().ok().filter(|_| argument.is_logical()).map(|it| it == 1.0),
    }
}

impl Scope<'_> {
    fn column(&mut self, expression: Object<'_>) -> Result<Column> {
        let Some(call) = expression.call() else { return self.atom(expression) };
        self.depth = limits::R_NESTING.check(self.depth + 1)?;
        let column = self.of_call(&call);
        self.depth -= 1;
        column
    }

    fn number(&mut self, expression: Object<'_>) -> Result<Val> {
        let column = self.column(expression)?;
        self.r.number(&column)
    }

    fn atom(&mut self, atom: Object<'_>) -> Result<Column> {
        let number = match atom.symbol() {
            Some(name) if name == "pi" && self.depth > 0 && !self.frame.has("pi") => {
                std::f64::consts::PI
            }
            Some(name) => return self.frame.column(self.r, &name),
            None => atom.number().map_err(|_| {
                let what = "an expression that holds data, or that gives text,";
                Error::unsupported(what, "compute that column before the model is fitted")
            })?,
        };
        let value = self.r.g.constant(number)?;
        Ok(if atom.is_logical() { Column::Logical(value) } else { Column::Number(value) })
    }

    fn of_call(&mut self, call: &Call<'_>) -> Result<Column> {
        match (&*call.function, &call.arguments[..]) {
            ("(" | "I" | "offset" | "+", &[(_, x)]) => self.column(x),
            ("factor" | "as.factor" | "ordered" | "as.ordered" | "as.character" | "relevel", _) => {
                self.labels(call)
            }
            ("as.numeric" | "as.double", &[(_, x)]) => match self.column(x)? {
                // A factor would give its codes, and the file does not say whether it was one.
                Column::Number(it) | Column::Logical(it) => {
                    self.r.number(&Column::Number(it)).map(Column::Number)
                }
                _ => Err(call.refusal(" of a column that may have been a factor")),
            },
            ("==" | "!=", &[(_, x), (_, text)]) if text.is_text() => self.is_level(call, x, text),
            ("<" | ">" | "<=" | ">=" | "==" | "!=" | "&" | "|", &[(_, a), (_, b)]) => {
                let operands = [self.number(a)?, self.number(b)?];
                condition(&mut self.r.g, &call.function, operands).map(Column::Logical)
            }
            ("!", &[(_, x)]) => {
                let x = self.number(x)?;
                self.r.g.apply(x, Unary::indicator(0, NULL)).map(Column::Logical)
            }
            ("is.na", &[(_, x)]) => self.is_missing(x),
            ("ifelse" | "if_else", _) => self.choice(call),
            ("log", _) => self.log(call).map(Column::Number),
            ("scale", _) => self.scale(call).map(Column::Number),
            ("$" | "[[" | "[", _) => Err(Error::unsupported(
                "a formula that reads a data frame with $ or [",
                "write the columns' own names, and pass the frame as data",
            )),
            _ => self.arithmetic(call).map(Column::Number),
        }
    }

    fn labels(&mut self, call: &Call<'_>) -> Result<Column> {
        // The others only choose or order the levels, which whatever reads the column has stored.
        let [x, levels, labels, _] = match &*call.function {
            "relevel" => call.matched(["x", "ref"]).map(|[x, _]| [x, None, None, None])?,
            _ => call.matched(["x", "levels", "labels", "ordered"])?,
        };
        let (Some(x), None) = (x, labels) else { return Err(call.refusal(" with labels")) };
        let (of, was_listed) = match self.column(x)? {
            Column::Labels { of, is_listed } => (of, is_listed),
            column => (Rc::new(column), false),
        };
        Ok(Column::Labels { of, is_listed: was_listed || levels.is_some() })
    }

    fn is_level(&mut self, call: &Call<'_>, x: Object<'_>, text: Object<'_>) -> Result<Column> {
        let (column, levels) = (self.column(x)?, text.texts()?);
        if levels.len() != 1 {
            return Err(call.refusal(" with these arguments"));
        }
        let code = self.r.recode(&column, levels.into(), Some(1))?.code;
        let wanted = usize::from(call.function == "!=");
        self.r.g.apply(code, Unary::indicator(wanted, NULL)).map(Column::Logical)
    }

    fn is_missing(&mut self, x: Object<'_>) -> Result<Column> {
        let column = self.column(x)?;
        let value = self.r.coded(&column)?;
        self.r.g.call(&k::IS_MISSING, &[value]).map(Column::Logical)
    }

    fn choice(&mut self, call: &Call<'_>) -> Result<Column> {
        let [test, yes, no] = call.all(["test", "yes", "no"])?;
        let (test, yes, no) = (self.number(test)?, self.column(yes)?, self.column(no)?);
        let are_logical = matches!((&yes, &no), (Column::Logical(_), Column::Logical(_)));
        let (yes, no, g) = (self.r.number(&yes)?, self.r.number(&no)?, &mut self.r.g);
        let is_false = g.binary(&k::EQUAL, test, 0.0)?;
        let chosen = g.case(is_false, no, yes)?;
        let value = unless_missing(g, &[test], chosen)?;
        Ok(if are_logical { Column::Logical(value) } else { Column::Number(value) })
    }

    fn log(&mut self, call: &Call<'_>) -> Result<Val> {
        let [Some(x), base] = call.matched(["x", "base"])? else { return Err(call.refusal("")) };
        let base = base.map_or(Ok(std::f64::consts::E), Object::number);
        let base = base.map_err(|_| call.refusal(" with a computed base"))?;
        let x = self.number(x)?;
        logarithm(&mut self.r.g, x, base)
    }

    /// R writes the training data's mean and deviation into the call, if it is a whole term.
    fn scale(&mut self, call: &Call<'_>) -> Result<Val> {
        let stored =
            |argument: Option<Object<'_>>, neutral| match argument.map(|it| (it, truth(it))) {
                Some((_, Some(false))) => Some(neutral),
                Some((it, None)) => it.number().ok(),
                _ => None,
            };
        let [x, center, scale] = call.matched(["x", "center", "scale"])?;
        let (Some(x), Some(center), Some(scale)) = (x, stored(center, 0.0), stored(scale, 1.0))
        else {
            return Err(call.refusal(", whose result here depends on the other rows,"));
        };
        let x = self.number(x)?;
        self.r.g.map(x, [Unary::plus(-center), Unary::over(scale)])
    }

    fn arithmetic(&mut self, call: &Call<'_>) -> Result<Val> {
        let name = &*call.function;
        match (&call.arguments[..], OF_ONE.iter().find(|it| it.0 == name)) {
            (&[(_, x)], Some((_, kernel))) => {
                self.number(x).and_then(|x| self.r.g.call(kernel, &[x]))
            }
            (&[(_, x)], _) if name == "-" => self.number(x).and_then(|x| self.r.g.mul(x, -1.0)),
            (&[(_, x), (_, exponent)], _) if name == "^" && exponent.number() == Ok(2.0) => {
                self.number(x).and_then(|x| self.r.g.call(&k::SQUARE, &[x]))
            }
            (&[(None, a), (None, b)], _) => {
                let (kernel, sign) = match name {
                    "+" => (&k::ADD, None),
                    "-" => (&k::SUBTRACT, None),
                    "*" => (&k::MULTIPLY, None),
                    "/" => (&k::DIVIDE, None),
                    "^" => (&k::POWER, None),
                    "pmax" => (&k::LARGER, None),
                    "pmin" => (&k::LARGER, Some(Unary::times(-1.0))),
                    _ => return Err(call.refusal("")),
                };
                let ([a, b], g) = ([self.number(a)?, self.number(b)?], &mut self.r.g);
                let operands = [g.map(a, sign.clone())?, g.map(b, sign.clone())?];
                g.call(kernel, &operands).and_then(|it| g.map(it, sign))
            }
            _ => Err(call.refusal("")),
        }
    }
}

fn unless_missing(g: &mut Builder, operands: &[Val], value: Val) -> Result<Val> {
    operands.iter().try_fold(value, |value, &operand| {
        let is_missing = g.call(&k::IS_MISSING, &[operand])?;
        g.case(is_missing, NULL, value)
    })
}

/// A comparison is NA if an operand is. So are `&` and `|`, unless the other operand settles them.
fn condition(g: &mut Builder, sign: &str, [a, b]: [Val; 2]) -> Result<Val> {
    let plain = match sign {
        "<" => g.binary(&k::LESS, a, b)?,
        ">" => g.binary(&k::LESS, b, a)?,
        "<=" => g.binary(&k::AT_MOST, a, b)?,
        ">=" => g.binary(&k::AT_MOST, b, a)?,
        "==" => g.binary(&k::EQUAL, a, b)?,
        "!=" => g.binary(&k::EQUAL, a, b).and_then(|it| g.sub(1.0, it))?,
        _ => {
            let (settling, is_false) = (f64::from(sign == "|"), Unary::indicator(0, NULL));
            let open = g.constant(1.0 - settling)?;
            let open = unless_missing(g, &[a, b], open)?;
            return [a, b].into_iter().try_fold(open, |value, operand| {
                let is_false = g.apply(operand, is_false.clone())?;
                let settles = g.binary(&k::EQUAL, is_false, 1.0 - settling)?;
                g.case(settles, settling, value)
            });
        }
    };
    unless_missing(g, &[a, b], plain)
}
