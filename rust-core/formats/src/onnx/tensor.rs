//! A value of the graph, as it is for one row, and the operators that only move its cells.

use std::rc::Rc;

use scoredata_model::Val;
use scoredata_model::error::Result;
use scoredata_model::limits;

// ONNX's numbers for the types of a tensor's elements.
pub(super) const FLOAT: i64 = 1;
pub(super) const UINT8: i64 = 2;
pub(super) const INT32: i64 = 6;
pub(super) const INT64: i64 = 7;
pub(super) const STRING: i64 = 8;
pub(super) const BOOL: i64 = 9;
pub(super) const DOUBLE: i64 = 11;

/// More axes than any converter gives a tensor.
pub(super) const MOST_AXES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Float,
    Double,
    Integer,
    Boolean,
    Text,
}

#[derive(Clone, PartialEq)]
pub(super) enum Cell<'a> {
    Constant(f64),
    Word(&'a str),
    Val(Val),
    /// A value that has yet to be rounded to float32. A split can do that for nothing.
    Rounded(Val),
    /// A raw column of text, in which one word may stand in for another.
    Text(Val, Option<Rc<[&'a str; 2]>>),
    /// The position of the first of the largest of these values.
    Winner(Rc<[Val]>),
}

/// How a tensor's values come from margins, where the graph shows that.
#[derive(Clone, PartialEq)]
pub(super) struct Trail {
    pub margins: Rc<[Val]>,
    pub stages: Vec<Stage>,
}

/// An operation of which links are made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Exp,
    Sigmoid,
    Softmax,
    Normalize,
    OneMinus,
    /// `1 - p` beside `p`.
    BothClasses,
}

#[derive(Clone)]
pub(super) struct Tensor<'a> {
    pub kind: Kind,
    pub shape: Vec<usize>,
    /// The axis that counts the rows, and so has the length 1 here. A constant has none.
    pub rows: Option<usize>,
    pub cells: Vec<Cell<'a>>,
    pub link: Option<Trail>,
}

impl Kind {
    pub fn of(code: i64) -> Option<Self> {
        match code {
            FLOAT => Some(Self::Float),
            DOUBLE => Some(Self::Double),
            INT32 | INT64 => Some(Self::Integer),
            BOOL => Some(Self::Boolean),
            STRING => Some(Self::Text),
            _ => None,
        }
    }
}

/// The number of cells in a tensor of this shape.
pub(super) fn size(shape: &[usize]) -> Result<usize> {
    limits::GRAPH_COLUMNS.check(shape.iter().fold(1, |all, &it| all.saturating_mul(it.max(1))))?;
    Ok(shape.iter().product())
}

impl<'a> Tensor<'a> {
    /// A matrix with a row for each row.
    pub fn row(kind: Kind, cells: Vec<Cell<'a>>) -> Self {
        Self { kind, shape: vec![1, cells.len()], rows: Some(0), cells, link: None }
    }

    /// A tensor of the same shape.
    pub fn with(&self, kind: Kind, cells: Vec<Cell<'a>>) -> Self {
        Self { kind, shape: self.shape.clone(), rows: self.rows, cells, link: None }
    }

    /// Whether it is a matrix with a row for each row.
    pub fn is_row(&self) -> bool {
        (self.shape.len(), self.rows) == (2, Some(0))
    }

    pub fn constants(&self) -> Option<Vec<f64>> {
        let number = |cell: &Cell| if let Cell::Constant(it) = cell { Some(*it) } else { None };
        self.cells.iter().map(number).collect::<Option<_>>().filter(|_| self.rows.is_none())
    }

    /// The one number that it holds, however often.
    pub fn scalar(&self) -> Option<f64> {
        let all = self.constants()?;
        all.first().copied().filter(|first| all.iter().all(|it| it == first))
    }

    /// An axis that may count from the end, unless it is that of the rows.
    pub fn axis(&self, axis: i64) -> Option<usize> {
        from_end(axis, self.shape.len()).filter(|&axis| Some(axis) != self.rows)
    }

    /// The number of cells from one position on an axis to the next.
    fn stride(&self, axis: usize) -> usize {
        self.shape[axis + 1..].iter().product()
    }

    /// The same cells in another shape. Only axes of length 1 may come before that of the rows.
    pub fn reshaped(&self, shape: Vec<usize>, rows: Option<usize>) -> Option<Self> {
        let leads = |shape: &[usize], rows: Option<usize>| {
            rows.is_none_or(|rows| shape.get(..=rows).is_some_and(|it| it.iter().all(|&n| n == 1)))
        };
        let fits = shape.len() <= MOST_AXES && size(&shape).ok()? == self.cells.len();
        (fits && leads(&shape, rows) && leads(&self.shape, self.rows)).then(|| Self {
            shape,
            rows,
            ..self.clone()
        })
    }

    /// `Reshape`, in which 0 keeps a length and -1 takes what is left.
    pub fn reshape(&self, lengths: &[f64]) -> Option<Self> {
        let length = |(axis, &length): (usize, &f64)| match length {
            0.0 => self.shape.get(axis).copied(),
            _ => Some(length.abs() as usize),
        };
        let mut shape = lengths.iter().enumerate().map(length).collect::<Option<Vec<_>>>()?;
        let open = lengths.iter().position(|&length| length == -1.0);
        if let Some(open) = open {
            shape[open] = self.cells.len().checked_div(size(&shape).ok()?)?;
        }
        let rows = self.rows.map(|rows| match open {
            Some(open) if lengths.get(rows) != Some(&0.0) && shape[open] == 1 => open,
            _ => 0,
        });
        self.reshaped(shape, rows)
    }

    /// Replaces an axis by the positions on it that `indices` holds.
    pub fn gather(&self, axis: usize, indices: &[f64], shape: &[usize]) -> Option<Self> {
        let (length, stride) = (self.shape[axis], self.stride(axis));
        let new = [&self.shape[..axis], shape, &self.shape[axis + 1..]].concat();
        let mut cells = Vec::with_capacity(size(&new).ok().filter(|_| new.len() <= MOST_AXES)?);
        for block in self.cells.chunks((length * stride).max(1)) {
            for &index in indices {
                cells.extend_from_slice(
                    &block[from_end(index as i64, length)? * stride..][..stride],
                );
            }
        }
        let rows = self.rows.map(|rows| if rows > axis { rows + shape.len() - 1 } else { rows });
        let is_whole = cells.len() == new.iter().product::<usize>();
        is_whole.then_some(Self { kind: self.kind, shape: new, rows, cells, link: None })
    }

    pub fn concat(parts: &[&Self], axis: i64) -> Option<Self> {
        let (first, axis) = (parts.first()?, parts.first()?.axis(axis)?);
        let mut shape = first.shape.clone();
        let others = |it: &Self| {
            [it.shape.get(..axis), it.shape.get(axis + 1..)].map(|it| it.map(Vec::from))
        };
        let fits =
            |it: &&Self| (it.kind, it.rows, others(it)) == (first.kind, first.rows, others(first));
        shape[axis] =
            parts.iter().all(fits).then(|| parts.iter().map(|it| it.shape[axis]).sum())?;
        let mut cells = Vec::with_capacity(size(&shape).ok()?);
        for block in 0..shape[..axis].iter().product::<usize>().min(cells.capacity()) {
            for part in parts.iter().filter(|part| !part.cells.is_empty()) {
                let length = part.shape[axis] * part.stride(axis);
                cells.extend_from_slice(&part.cells[block * length..][..length]);
            }
        }
        Some(Self { shape, ..first.with(first.kind, cells) })
    }

    /// The lines along an axis, and a tensor without cells that has one place for each.
    pub fn lines(&self, axis: usize, keeps_axis: bool) -> (Vec<Vec<Cell<'a>>>, Self) {
        let (length, stride) = (self.shape[axis], self.stride(axis));
        let blocks = self.cells.chunks((length * stride).max(1));
        let lines = blocks.flat_map(|block| {
            (0..stride).map(move |at| block[at..].iter().step_by(stride).cloned().collect())
        });
        let mut empty = self.with(self.kind, Vec::new());
        empty.shape.splice(axis..=axis, keeps_axis.then_some(1));
        empty.rows = self.rows.map(|rows| rows - usize::from(rows > axis && !keeps_axis));
        (lines.collect(), empty)
    }

    /// The operands, each stretched to the shape of the result.
    pub fn broadcast<const N: usize>(parts: [&Self; N]) -> Option<[Self; N]> {
        let rank = parts.iter().map(|part| part.shape.len()).max()?;
        let shapes =
            parts.map(|part| [vec![1; rank - part.shape.len()], part.shape.clone()].concat());
        let longest = |axis| shapes.iter().map(|it| it[axis]).find(|&it| it != 1).unwrap_or(1);
        let shape: Vec<usize> = (0..rank).map(longest).collect();
        let mut axes = parts.iter().filter_map(|it| Some(it.rows? + rank - it.shape.len()));
        let rows = axes.next();
        let fits =
            |own: &Vec<usize>| own.iter().zip(&shape).all(|(own, all)| [1, *all].contains(own));
        if axes.any(|it| Some(it) != rows)
            || rows.is_some_and(|it| shape[it] != 1)
            || !shapes.iter().all(fits)
        {
            return None;
        }
        let count = size(&shape).ok()?;
        Some(std::array::from_fn(|part| {
            let cell = |mut rest: usize| {
                let (mut at, mut stride) = (0, 1);
                for (all, own) in shape.iter().zip(&shapes[part]).rev() {
                    (at, stride, rest) = (at + rest % own * stride, stride * own, rest / all);
                }
                parts[part].cells[at].clone()
            };
            let (kind, cells) = (parts[part].kind, (0..count).map(cell).collect());
            Self { kind, shape: shape.clone(), rows, cells, link: None }
        }))
    }
}

fn from_end(position: i64, length: usize) -> Option<usize> {
    let position = if position < 0 { position + length as i64 } else { position };
    usize::try_from(position).ok().filter(|&position| position < length)
}
