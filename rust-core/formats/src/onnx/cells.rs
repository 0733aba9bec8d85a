//! Arithmetic on single cells. Each result is rounded as its tensor's type demands.

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{ABS, ADD, AT_MOST, DIVIDE, Kernel, LESS, SUBTRACT, TO_F32, Unary};
use scoredata_model::{Builder, Check, EXACT_INTEGERS, Gap, Val};

use super::tensor::{Cell, Kind};

const SHORT: [f64; 2] = [i32::MIN as f64, i32::MAX as f64];

/// The values that a graph's nodes have made so far.
pub(super) struct Cells<'a> {
    pub graph: Builder,
    /// For a value that is 1 where a column of text is one word, and else 0: the column and the word.
    pub matches: HashMap<Val, (Val, &'a str)>,
    /// Whether some tensor holds integers of 32 bits, whose arithmetic may overflow.
    pub has_short_integers: bool,
}

impl<'a> Cells<'a> {
    pub fn new(graph: Builder, has_short_integers: bool) -> Self {
        Self { graph, matches: HashMap::default(), has_short_integers }
    }

    /// The value that holds a cell's number.
    pub fn val(&mut self, cell: &Cell<'a>) -> Result<Val> {
        match *cell {
            Cell::Val(val) => Ok(val),
            Cell::Constant(value) => self.graph.constant(value),
            Cell::Rounded(val) => self.graph.call(&TO_F32, &[val]),
            Cell::Winner(ref all) => {
                let vals = all.to_vec();
                vals.iter().try_for_each(|&it| self.require_number(it, Gap::Refused, "ArgMax"))?;
                self.graph.argmax(&vals)
            }
            Cell::Word(_) | Cell::Text(..) => {
                Err(Error::unsupported("an ONNX graph that computes with text", "encode it first"))
            }
        }
    }

    pub fn vals(&mut self, cells: &[Cell<'a>]) -> Result<Vec<Val>> {
        cells.iter().map(|cell| self.val(cell)).collect()
    }

    /// Makes a missing value an error, which is blamed on an operator.
    pub fn require_number(&mut self, val: Val, gap: Gap, operator: &str) -> Result<()> {
        self.graph.require(val, Check::new(Check::ANY, gap, format!("ONNX's {operator}")))
    }

    /// Makes it an error if a value is outside a range or missing, where an operator would give NaN.
    pub fn require_within(&mut self, val: Val, range: [f64; 2], operator: &str) -> Result<()> {
        let step = format!("ONNX's {operator} gives no number, so scoredata");
        self.graph.require(val, Check::new(range, Gap::Refused, step))
    }

    /// Makes it an error if an integer may have been rounded, or does not fit 32 bits if `is_short`.
    pub fn require_exact(&mut self, cell: &Cell<'a>, is_short: bool, operator: &str) -> Result<()> {
        let (range, bits) = if is_short { (SHORT, 32) } else { (EXACT_INTEGERS, 53) };
        let step =
            format!("ONNX's {operator} is followed for integers of {bits} bits, so scoredata");
        let val = self.val(cell)?;
        self.graph.require(val, Check::new(range, Gap::Taken, step))
    }

    /// The result of arithmetic on integers, which have no -0.
    pub fn whole(&mut self, cell: &Cell<'a>, operator: &str) -> Result<Cell<'a>> {
        self.require_exact(cell, self.has_short_integers, operator)?;
        self.map(Kind::Integer, cell, [Unary::plus(0.0)])
    }

    pub fn map(
        &mut self,
        kind: Kind,
        cell: &Cell<'a>,
        maps: impl IntoIterator<Item = Unary>,
    ) -> Result<Cell<'a>> {
        let maps = maps.into_iter();
        if let Cell::Constant(value) = *cell {
            let rounding = (kind == Kind::Float).then_some(TO_F32.alone());
            return Ok(Cell::Constant(maps.chain(rounding).fold(value, |x, map| map.of(x))));
        }
        let val = self.val(cell)?;
        Ok(result(kind, self.graph.map(val, maps)?))
    }

    pub fn linear(
        &mut self,
        kind: Kind,
        terms: Vec<(Val, f64)>,
        constant: f64,
    ) -> Result<Cell<'a>> {
        Ok(result(kind, self.graph.linear(terms, constant)?))
    }

    pub fn add(&mut self, kind: Kind, a: &Cell<'a>, b: &Cell<'a>, sign: f64) -> Result<Cell<'a>> {
        match (a, b) {
            (_, &Cell::Constant(b)) => self.map(kind, a, [Unary::plus(sign * b)]),
            (&Cell::Constant(a), _) => self.map(kind, b, [Unary::times(sign), Unary::plus(a)]),
            _ => self.join(kind, a, if sign < 0.0 { &SUBTRACT } else { &ADD }, b),
        }
    }

    pub fn join(
        &mut self,
        kind: Kind,
        a: &Cell<'a>,
        how: &'static Kernel,
        b: &Cell<'a>,
    ) -> Result<Cell<'a>> {
        if let (&Cell::Constant(a), &Cell::Constant(b)) = (a, b) {
            return self.map(kind, &Cell::Constant(a), [how.with([b])]);
        }
        let operands = [self.val(a)?, self.val(b)?];
        Ok(result(kind, self.graph.call(how, &operands)?))
    }

    /// 1 if `a < b`, or with `or_equal` if `a <= b`. Like every comparison, it is 0 for NaN.
    pub fn less(&mut self, a: &Cell<'a>, b: &Cell<'a>, or_equal: bool) -> Result<Cell<'a>> {
        // A bucket can be folded into a split, but no edge lies past infinity.
        let (cell, edge, is_below) = match (a, b) {
            (_, &Cell::Constant(b)) if b.is_finite() => (a, b, true),
            (&Cell::Constant(a), _) if a.is_finite() => (b, a, false),
            _ => {
                let how = if or_equal { &AT_MOST } else { &LESS };
                return self.join(Kind::Boolean, a, how, b);
            }
        };
        let edge = if or_equal == is_below { edge.next_up() } else { edge };
        let sides = if is_below { [negation(0.0)] } else { [Unary::fill(0.0)] };
        self.map(Kind::Boolean, cell, [Unary::bucket(vec![edge])].into_iter().chain(sides))
    }

    /// Divides each cell by the norm of all, of order 1 or 2, unless that is 0.
    pub fn normalize(
        &mut self,
        kind: Kind,
        cells: &[Cell<'a>],
        order: f64,
    ) -> Result<Vec<Cell<'a>>> {
        let vals = self.vals(cells)?;
        let graph = &mut self.graph;
        let term = |&val: &Val| Ok((graph.map(val, [ABS.alone(), Unary::power(order)])?, 1.0));
        let terms = vals.iter().map(term).collect::<Result<Vec<_>>>()?;
        let total = graph.linear(terms, 0.0)?;
        let total = graph.map(total, (kind == Kind::Float).then_some(TO_F32.alone()))?;
        let norm =
            Cell::Val(graph.map(total, [Unary::power(1.0 / order), Unary::replace(0.0, 1.0)])?);
        cells.iter().map(|cell| self.join(kind, cell, &DIVIDE, &norm)).collect()
    }
}

/// Whether a cell is a constant that equals no integer but itself, however those are rounded.
pub(super) fn is_exact(cell: &Cell<'_>) -> bool {
    matches!(cell, Cell::Constant(it) if (EXACT_INTEGERS[0]..=EXACT_INTEGERS[1]).contains(it))
}

/// Swaps 0 and 1.
pub(super) fn negation(missing: f64) -> Unary {
    Unary::take(vec![1.0], 0.0, missing)
}

pub(super) fn result<'a>(kind: Kind, val: Val) -> Cell<'a> {
    if kind == Kind::Float { Cell::Rounded(val) } else { Cell::Val(val) }
}
