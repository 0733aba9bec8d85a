//! Arithmetic on single cells. Each result is rounded as its tensor's type demands.

use foldhash::HashMap;

use super::tensor::{Cell, Kind};
use scoredata_model::error::{Error, Result};
use scoredata_model::{Assembly, Check, Derived, Gap, Map, Operator, Step};

/// The integers that a float64 holds without rounding a neighbour onto them.
const EXACT: [f64; 2] = [-9_007_199_254_740_991.0, 9_007_199_254_740_991.0];
const SHORT: [f64; 2] = [i32::MIN as f64, i32::MAX as f64];

/// The slots that a graph's nodes have made so far.
pub(super) struct Cells<'a> {
    pub assembly: Assembly,
    /// For a slot that is 1 where a column of text is one word, and else 0: the column and the word.
    pub matches: HashMap<usize, (usize, &'a str)>,
    /// Whether some tensor holds integers of 32 bits, whose arithmetic may overflow.
    pub has_short_integers: bool,
    rounded: HashMap<usize, usize>,
}

impl<'a> Cells<'a> {
    pub fn new(assembly: Assembly, has_short_integers: bool) -> Self {
        let (matches, rounded) = Default::default();
        Self { assembly, matches, has_short_integers, rounded }
    }

    /// The slot that holds a cell's number.
    pub fn slot(&mut self, cell: &Cell<'a>) -> Result<usize> {
        match *cell {
            Cell::Slot(slot) => Ok(slot),
            Cell::Constant(value) => self.assembly.prepare(Derived::Linear(Vec::new(), value)),
            Cell::Rounded(slot) => match self.rounded.get(&slot) {
                Some(&rounded) => Ok(rounded),
                None => {
                    let rounded = self.assembly.map(slot, [Map::ToSingle])?;
                    Ok(*self.rounded.entry(slot).or_insert(rounded))
                }
            },
            Cell::Winner(ref all) => {
                let slots = all.to_vec();
                slots.iter().try_for_each(|&it| self.require_number(it, Gap::Refused, "ArgMax"))?;
                let positions = (0..all.len()).map(|at| at as f64).chain([0.0]).collect();
                let steps = [Step::Winner, Step::Linear(vec![positions])].into();
                self.assembly.prepare(Derived::Stepped { slots, steps, position: 0 })
            }
            Cell::Word(_) | Cell::Text(..) => {
                Err(Error::unsupported("an ONNX graph that computes with text", "encode it first"))
            }
        }
    }

    pub fn slots(&mut self, cells: &[Cell<'a>]) -> Result<Vec<usize>> {
        cells.iter().map(|cell| self.slot(cell)).collect()
    }

    /// Makes a missing value an error, which is blamed on an operator.
    pub fn require_number(&mut self, slot: usize, gap: Gap, operator: &str) -> Result<()> {
        let step = format!("ONNX's {operator}").into();
        self.assembly.require(Check { slot, range: Check::ANY, gap, step })
    }

    /// Makes it an error if a slot is outside a range or missing, where an operator would give NaN.
    pub fn require_within(&mut self, slot: usize, range: [f64; 2], operator: &str) -> Result<()> {
        let step = format!("ONNX's {operator} gives no number, so scoredata").into();
        self.assembly.require(Check { slot, range, gap: Gap::Refused, step })
    }

    /// Makes it an error if an integer may have been rounded, or does not fit 32 bits if `is_short`.
    pub fn require_exact(&mut self, cell: &Cell<'a>, is_short: bool, operator: &str) -> Result<()> {
        let (range, bits) = if is_short { (SHORT, 32) } else { (EXACT, 53) };
        let step =
            format!("ONNX's {operator} is followed for integers of {bits} bits, so scoredata");
        let slot = self.slot(cell)?;
        self.assembly.require(Check { slot, range, gap: Gap::Taken, step: step.into() })
    }

    /// The result of arithmetic on integers, which have no -0.
    pub fn whole(&mut self, cell: &Cell<'a>, operator: &str) -> Result<Cell<'a>> {
        self.require_exact(cell, self.has_short_integers, operator)?;
        self.map(Kind::Integer, cell, [Map::Add(0.0)])
    }

    pub fn map(
        &mut self,
        kind: Kind,
        cell: &Cell<'a>,
        maps: impl IntoIterator<Item = Map>,
    ) -> Result<Cell<'a>> {
        let maps = maps.into_iter();
        if let Cell::Constant(value) = *cell {
            let rounding = (kind == Kind::Float).then_some(Map::ToSingle);
            return Ok(Cell::Constant(maps.chain(rounding).fold(value, |x, map| map.of(x))));
        }
        let slot = self.slot(cell)?;
        Ok(result(kind, self.assembly.map(slot, maps)?))
    }

    pub fn linear(
        &mut self,
        kind: Kind,
        terms: Vec<(usize, f64)>,
        constant: f64,
    ) -> Result<Cell<'a>> {
        Ok(result(kind, self.assembly.prepare(Derived::Linear(terms, constant))?))
    }

    pub fn add(&mut self, kind: Kind, a: &Cell<'a>, b: &Cell<'a>, sign: f64) -> Result<Cell<'a>> {
        match (a, b) {
            (_, &Cell::Constant(b)) => self.map(kind, a, [Map::Add(sign * b)]),
            (&Cell::Constant(a), _) => self.map(kind, b, [Map::Multiply(sign), Map::Add(a)]),
            _ => {
                let terms = vec![(self.slot(a)?, 1.0), (self.slot(b)?, sign)];
                self.linear(kind, terms, -0.0)
            }
        }
    }

    pub fn join(
        &mut self,
        kind: Kind,
        a: &Cell<'a>,
        how: Operator,
        b: &Cell<'a>,
    ) -> Result<Cell<'a>> {
        match (a, how, b) {
            (cell, Operator::Times, &Cell::Constant(by))
            | (&Cell::Constant(by), Operator::Times, cell) => {
                self.map(kind, cell, [Map::Multiply(by)])
            }
            (_, Operator::Over, &Cell::Constant(by)) => self.map(kind, a, [Map::Divide(by)]),
            (&Cell::Constant(a), _, &Cell::Constant(b)) => {
                self.map(kind, &Cell::Constant(how.of(a, b)), [])
            }
            _ => {
                let joined = Derived::Joined(self.slot(a)?, how, self.slot(b)?);
                Ok(result(kind, self.assembly.prepare(joined)?))
            }
        }
    }

    /// 1 if `a < b`, or with `or_equal` if `a <= b`. Like every comparison, it is 0 for NaN.
    pub fn less(&mut self, a: &Cell<'a>, b: &Cell<'a>, or_equal: bool) -> Result<Cell<'a>> {
        // A bucket can be folded into a split, but no edge lies past infinity.
        let (cell, edge, is_below) = match (a, b) {
            (_, &Cell::Constant(b)) if b.is_finite() => (a, b, true),
            (&Cell::Constant(a), _) if a.is_finite() => (b, a, false),
            _ => {
                let how = if or_equal { Operator::AtMost } else { Operator::Below };
                return self.join(Kind::Boolean, a, how, b);
            }
        };
        let edge = if or_equal == is_below { edge.next_up() } else { edge };
        let sides = if is_below { [negation(0.0)] } else { [Map::Fill(0.0)] };
        self.map(Kind::Boolean, cell, [Map::Bucket(vec![edge])].into_iter().chain(sides))
    }

    /// Divides each cell by the norm of all, of order 1 or 2, unless that is 0.
    pub fn normalize(
        &mut self,
        kind: Kind,
        cells: &[Cell<'a>],
        order: f64,
    ) -> Result<Vec<Cell<'a>>> {
        let slots = self.slots(cells)?;
        let assembly = &mut self.assembly;
        let term = |&slot: &usize| Ok((assembly.map(slot, [Map::Abs, Map::Power(order)])?, 1.0));
        let terms = slots.iter().map(term).collect::<Result<_>>()?;
        let total = assembly.prepare(Derived::Linear(terms, 0.0))?;
        let total = assembly.map(total, (kind == Kind::Float).then_some(Map::ToSingle))?;
        let norm =
            Cell::Slot(assembly.map(total, [Map::Power(1.0 / order), Map::Replace(0.0, 1.0)])?);
        cells.iter().map(|cell| self.join(kind, cell, Operator::Over, &norm)).collect()
    }
}

/// Whether a cell is a constant that equals no integer but itself, however those are rounded.
pub(super) fn is_exact(cell: &Cell<'_>) -> bool {
    matches!(cell, Cell::Constant(it) if (EXACT[0]..=EXACT[1]).contains(it))
}

/// Swaps 0 and 1.
pub(super) fn negation(missing: f64) -> Map {
    Map::Table { values: vec![1.0], beyond: 0.0, missing }
}

pub(super) fn result<'a>(kind: Kind, slot: usize) -> Cell<'a> {
    if kind == Kind::Float { Cell::Rounded(slot) } else { Cell::Slot(slot) }
}
