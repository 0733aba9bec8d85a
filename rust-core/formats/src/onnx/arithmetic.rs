//! The standard operators that compute: on each value, on pairs of them, and along an axis.

use std::rc::Rc;

use scoredata_model::error::Result;
use scoredata_model::kernels::{
    ABS, COALESCE, DIVIDE, EQUAL, EXP, IS_MISSING, LARGER, LOG, MULTIPLY, TANH, TRUNCATE, Unary,
};
use scoredata_model::{Check, Gap};

use super::cells::{Cells, is_exact, negation};
use super::flow::Operation;
use super::operator::Operator;
use super::shapes::listed;
use super::tensor::INT32;
use super::tensor::Stage;
use super::tensor::{Cell, Kind, Tensor, Trail, size};

#[rustfmt::skip]
pub(super) const NAMES: [&str; 31] = [
    "Cast", "Abs", "Neg", "Exp", "Log", "Sqrt", "Reciprocal", "Tanh", "Relu", "Sigmoid", "IsNaN",
    "Not", "Clip", "Pow", "Add", "Sum", "Sub", "Mul", "Div", "And", "Or", "Less", "LessOrEqual",
    "Greater", "GreaterOrEqual", "Equal", "Where", "ReduceSum", "ReduceMean", "ReduceProd", "ArgMax",
];
/// More steps than any converter's link has.
pub(super) const MOST_STEPS: usize = 16;

type Outcome<'a> = Result<Option<Tensor<'a>>>;

impl<'a> Cells<'a> {
    /// The operator's result, if it can be followed.
    pub(super) fn compute(
        &mut self,
        operator: Operator<'a>,
        inputs: &[&Tensor<'a>],
    ) -> Outcome<'a> {
        match (operator.name, inputs) {
            ("Cast", [data]) => self.convert(data, operator.integer("to")?.unwrap_or(0)),
            ("Clip", [data, bounds @ ..]) => {
                let bound = |position: usize, name, open| {
                    let stated =
                        bounds.get(position).map(|it| it.constants()?.pop().or(Some(open)));
                    Result::Ok(stated.unwrap_or(operator.number(name)?.or(Some(open))))
                };
                // A bound that is left out is the type's last finite number.
                let [low, high] =
                    if data.kind == Kind::Float { Check::SINGLE } else { Check::FINITE };
                let bounds = bound(0, "min", low)?.zip(bound(1, "max", high)?);
                bounds.map(|(low, high)| self.each(data, &[Unary::clamp(low, high)])).transpose()
            }
            ("ReduceSum" | "ReduceMean" | "ReduceProd" | "ArgMax", [data, axes @ ..]) => {
                self.reduce(operator, data, axes.first().copied())
            }
            ("Where", &[test, yes, no]) => self.choose([test, yes, no]),
            ("Sum", [first, rest @ ..]) => {
                rest.iter().try_fold(Some((*first).clone()), |total, next| {
                    let Some(total) = total else { return Ok(None) };
                    size(&[inputs.len(), total.cells.len()])?;
                    self.pair("Add", &total, next)
                })
            }
            (name, [data]) => self.single(name, data),
            (name, [a, b]) => self.pair(name, a, b),
            _ => Ok(None),
        }
    }

    pub(super) fn each(&mut self, data: &Tensor<'a>, maps: &[Unary]) -> Result<Tensor<'a>> {
        let cells = data.cells.iter().map(|cell| self.map(data.kind, cell, maps.iter().cloned()));
        Ok(data.with(data.kind, cells.collect::<Result<_>>()?))
    }

    /// The link of what `step` makes of a tensor.
    pub(super) fn linked(&mut self, data: &Tensor<'a>, step: Stage) -> Result<Option<Trail>> {
        let mut link = match &data.link {
            Some(link) => link.clone(),
            None => Trail { margins: self.vals(&data.cells)?.into(), stages: Vec::new() },
        };
        link.stages.push(step);
        Ok(Some(link).filter(|link| link.stages.len() <= MOST_STEPS))
    }

    /// The operator `Cast`. What it makes of a number that its type cannot hold is not defined.
    fn convert(&mut self, data: &Tensor<'a>, code: i64) -> Outcome<'a> {
        let Some(kind) = Kind::of(code) else { return Ok(None) };
        let result = self.cast(data, kind)?;
        let is_fractional = matches!(data.kind, Kind::Float | Kind::Double);
        let is_short = code == INT32;
        self.has_short_integers |= is_short;
        if kind == Kind::Integer && (is_fractional || is_short && data.kind == kind) {
            for cell in result.iter().flat_map(|it| &it.cells) {
                self.require_exact(cell, is_short, "Cast")?;
            }
        }
        Ok(result)
    }

    pub(super) fn cast(&mut self, data: &Tensor<'a>, kind: Kind) -> Outcome<'a> {
        let cell = |cell: &Cell<'a>| match (cell, data.kind, kind) {
            (&Cell::Val(val), Kind::Double | Kind::Integer, Kind::Float) => Ok(Cell::Rounded(val)),
            (Cell::Constant(_), _, Kind::Float) => self.map(kind, cell, []),
            (Cell::Val(val), _, Kind::Boolean) if self.matches.contains_key(val) => {
                Ok(cell.clone())
            }
            (_, _, Kind::Boolean) => self.map(
                kind,
                cell,
                [ABS.alone(), Unary::bucket(vec![0_f64.next_up()]), Unary::fill(1.0)],
            ),
            (_, Kind::Float | Kind::Double, Kind::Integer) => {
                let val = self.val(cell)?;
                self.require_number(val, Gap::Refused, "Cast to an integer")?;
                self.map(kind, cell, [TRUNCATE.alone(), Unary::plus(0.0)])
            }
            _ => Ok(cell.clone()),
        };
        match (data.kind, kind) {
            (from, to) if from == to => Ok(Some(data.clone())),
            (Kind::Text, _) | (_, Kind::Text) => Ok(None),
            _ => {
                let link = data.link.clone().filter(|_| matches!(kind, Kind::Float | Kind::Double));
                let cells = data.cells.iter().map(cell).collect::<Result<_>>()?;
                Ok(Some(Tensor { link, ..data.with(kind, cells) }))
            }
        }
    }

    pub(super) fn single(&mut self, name: &str, data: &Tensor<'a>) -> Outcome<'a> {
        let sigmoid = Operation::Sigmoid.maps();
        let (maps, step): (&[Unary], _) = match name {
            "Abs" => (&[ABS.alone()], None),
            "Neg" => (&[Unary::times(-1.0)], None),
            "Exp" => (&[EXP.alone()], Some(Stage::Exp)),
            "Log" => (&[LOG.alone()], None),
            "Sqrt" => (&[Unary::power(0.5)], None),
            "Reciprocal" => (&[Unary::power(-1.0)], None),
            "Tanh" => (&[TANH.alone()], None),
            "Relu" => (&[Unary::clamp(0.0, f64::INFINITY)], None),
            "Sigmoid" => (&sigmoid, Some(Stage::Sigmoid)),
            "IsNaN" => (&[IS_MISSING.alone()], None),
            "Not" => (&[negation(0.0)], None),
            _ => return Ok(None),
        };
        let mut result = self.each(data, maps)?;
        for (given, cell) in data.cells.iter().zip(&mut result.cells) {
            match data.kind {
                Kind::Integer => *cell = self.whole(cell, name)?,
                Kind::Boolean => self.require_truth(given, name)?,
                _ => {}
            }
        }
        result.kind = if name == "IsNaN" { Kind::Boolean } else { data.kind };
        result.link = step.map(|step| self.linked(data, step)).transpose()?.flatten();
        Ok(Some(result))
    }

    /// A tensor of booleans has no NULL, and logic no answer for one.
    fn require_truth(&mut self, cell: &Cell<'a>, operator: &str) -> Result<()> {
        match *cell {
            Cell::Val(val) if self.graph.feature_mut(val).is_some() => {
                self.require_number(val, Gap::Optional, operator)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn pair(
        &mut self,
        name: &str,
        first: &Tensor<'a>,
        second: &Tensor<'a>,
    ) -> Outcome<'a> {
        let Some([a, b]) = Tensor::broadcast([first, second]) else { return Ok(None) };
        let compares = name == "Equal" || name.starts_with("Less") || name.starts_with("Greater");
        let (kind, mut cells) = (if compares { Kind::Boolean } else { a.kind }, Vec::new());
        for (a, b) in a.cells.iter().zip(&b.cells) {
            // Rounding keeps the order of two integers, unless both are large.
            let is_safe = compares && (is_exact(a) || is_exact(b));
            for operand in [a, b] {
                match first.kind {
                    Kind::Boolean => self.require_truth(operand, name)?,
                    Kind::Integer if is_safe || is_exact(operand) => {}
                    Kind::Integer if compares && matches!(operand, Cell::Constant(_)) => {}
                    Kind::Integer => self.require_exact(operand, false, name)?,
                    _ => {}
                }
            }
            let cell = match (name, b) {
                ("Add", _) => self.add(kind, a, b, 1.0)?,
                ("Sub", _) => self.add(kind, a, b, -1.0)?,
                ("Mul" | "And", _) => self.join(kind, a, &MULTIPLY, b)?,
                ("Div", _) if kind != Kind::Integer => self.join(kind, a, &DIVIDE, b)?,
                ("Or", _) => self.join(kind, a, &LARGER, b)?,
                ("Pow", &Cell::Constant(power)) if kind != Kind::Integer => {
                    let first = match power {
                        0.0 => Some(Unary::fill(1.0)),
                        0.5 => Some(Unary::replace(f64::NEG_INFINITY, f64::INFINITY)),
                        _ => None,
                    };
                    self.map(kind, a, first.into_iter().chain([Unary::power(power)]))?
                }
                ("Less" | "LessOrEqual", _) => self.less(a, b, name != "Less")?,
                ("Greater" | "GreaterOrEqual", _) => self.less(b, a, name != "Greater")?,
                ("Equal", _) => self.join(kind, a, &EQUAL, b)?,
                _ => return Ok(None),
            };
            cells.push(if kind == Kind::Integer { self.whole(&cell, name)? } else { cell });
        }
        let is_complement = name == "Sub" && first.scalar() == Some(1.0) && second.link.is_some();
        let keeps_link = is_complement && cells.len() == second.cells.len();
        let link = if keeps_link { self.linked(second, Stage::OneMinus)? } else { None };
        Ok(Some(Tensor { link, ..a.with(kind, cells) }))
    }

    fn choose(&mut self, inputs: [&Tensor<'a>; 3]) -> Outcome<'a> {
        let Some([test, yes, no]) = Tensor::broadcast(inputs) else { return Ok(None) };
        let mut cells = Vec::new();
        for ((test, a), b) in test.cells.iter().zip(&yes.cells).zip(&no.cells) {
            cells.push(match (test, a, b) {
                // This is how skl2onnx writes an imputer of text.
                (Cell::Val(test), Cell::Word(fill), &Cell::Text(column, None)) => {
                    let Some(&(_, gap)) = self.matches.get(test).filter(|it| it.0 == column) else {
                        return Ok(None);
                    };
                    Cell::Text(column, Some(Rc::new([gap, fill])))
                }
                _ => {
                    self.require_truth(test, "Where")?;
                    let mut only = |cell, [if_false, beyond]: [f64; 2]| {
                        let mask = Unary::take(vec![if_false], beyond, f64::NAN);
                        let mask = self.map(Kind::Double, test, [mask])?;
                        self.join(Kind::Double, cell, &MULTIPLY, &mask)
                    };
                    let (a, b) = (only(a, [f64::NAN, 1.0])?, only(b, [1.0, f64::NAN])?);
                    self.join(Kind::Double, &a, &COALESCE, &b)?
                }
            });
        }
        Ok(Some(no.with(no.kind, cells)))
    }

    fn reduce(
        &mut self,
        operator: Operator<'a>,
        data: &Tensor<'a>,
        axes: Option<&Tensor>,
    ) -> Outcome<'a> {
        let axes = match operator.name {
            "ArgMax" if operator.integer("select_last_index")?.unwrap_or(0) != 0 => None,
            "ArgMax" => Some(vec![operator.integer("axis")?.unwrap_or(0)]),
            _ => listed(operator, "axes", axes)?,
        };
        let axis = if let Some(&[axis]) = axes.as_deref() { data.axis(axis) } else { None };
        let is_fractional = matches!(data.kind, Kind::Float | Kind::Double);
        let Some(axis) = axis.filter(|_| is_fractional && !data.cells.is_empty()) else {
            return Ok(None);
        };
        let (lines, mut result) = data.lines(axis, operator.number("keepdims")? != Some(0.0));
        for line in lines {
            result.cells.push(match operator.name {
                "ArgMax" => {
                    result.kind = Kind::Integer;
                    Cell::Winner(self.vals(&line)?.into())
                }
                "ReduceProd" => (line[1..].iter()).try_fold(line[0].clone(), |all, it| {
                    self.join(data.kind, &all, &MULTIPLY, it)
                })?,
                name => {
                    let terms = self.vals(&line)?.into_iter().map(|val| (val, 1.0));
                    let sum = self.linear(data.kind, terms.collect(), 0.0)?;
                    match name {
                        "ReduceMean" => {
                            self.map(data.kind, &sum, [Unary::over(line.len() as f64)])?
                        }
                        _ => sum,
                    }
                }
            });
        }
        Ok(Some(result))
    }
}
