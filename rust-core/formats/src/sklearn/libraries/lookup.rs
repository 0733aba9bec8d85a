//! A column as pandas' `map` and `isin` see it. Unlike scikit-learn, they take `None` for NaN.

use scoredata_model::error::Result;
use scoredata_model::kernels::IS_MISSING;
use scoredata_model::{Check, Gap, NULL, NumberType, Precision, Val, looks_single};

use crate::pickle::Scalar;
use crate::sklearn::category::Category;
use crate::sklearn::frame::{Column, Reader};

/// What a value is to a list of keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    /// The key at this position, which may be a gap.
    Key(usize),
    /// A gap that is no key.
    Gap,
    Unknown,
}

/// The values for which a step raises no error.
#[derive(Clone, Copy)]
pub struct Takes {
    pub unknown: bool,
    pub gaps: bool,
}

impl Takes {
    pub const ALL: Self = Self { unknown: true, gaps: true };
}

pub struct Lookup<'a> {
    column: Column<'a>,
    category: Category,
    keys: usize,
}

impl<'a> Lookup<'a> {
    /// A gap among the keys says that the step met gaps in training.
    pub fn new(
        it: &mut Reader<'a>,
        column: &Column<'a>,
        keys: &[Scalar<'a>],
        takes: Takes,
    ) -> Result<Self> {
        // Gaps that got past an imputer of NaN were `None`.
        let is_imputed = column.fills.iter().any(|it| it.0.is_gap() && it.0 != Scalar::None);
        let were_none = is_imputed && keys.iter().any(|key| key.is_gap());
        let gap = if were_none { Scalar::None } else { Scalar::Float(f64::NAN) };
        let values = keys.iter().map(|&key| if key.is_gap() { gap } else { key });
        let values: Vec<_> = values.chain([gap]).collect();
        let numbers = || keys.iter().filter_map(|key| key.number()).filter(|it| !it.is_nan());
        let is_single = numbers().any(looks_single) && numbers().all(|it| it as f32 as f64 == it);
        let precision = if is_single { Precision::Single } else { Precision::Double };
        let names = values.iter().map(|value| value.printed()).collect();
        let category = it.category_among(column, (&values, names), precision, takes.unknown)?;
        if !takes.gaps {
            let present =
                it.coded(&category, |at| if values[at].is_gap() { NULL } else { 1.0 }, 1.0)?;
            it.require(present, Check::ANY, Gap::Optional)?;
        }
        Ok(Self { column: column.clone(), category, keys: keys.len() })
    }

    /// The value that holds a number for each kind of value.
    pub fn val(&self, it: &mut Reader<'a>, code: impl Fn(Found) -> f64) -> Result<Val> {
        let found = |at| if at < self.keys { Found::Key(at) } else { Found::Gap };
        it.coded(&self.category, |at| code(found(at)), code(Found::Unknown))
    }

    /// The column of those numbers.
    pub fn column(&self, it: &mut Reader<'a>, code: impl Fn(Found) -> f64) -> Result<Column<'a>> {
        let is_whole = (0..self.keys).all(|at| code(Found::Key(at)).fract() == 0.0);
        let number_type = if is_whole { NumberType::Int(8) } else { NumberType::DOUBLE };
        Ok(self.column.coded(self.val(it, code)?, number_type))
    }

    /// The column that holds 1 for one key, and 0 for any other value.
    pub fn indicator(&self, it: &mut Reader<'a>, key: usize) -> Result<Column<'a>> {
        Ok(self.column.coded(it.indicator(&self.category, key)?, NumberType::Int(8)))
    }
}

/// The value that holds 1 where a column has a gap, whatever later steps take the column for.
pub fn gaps<'a>(it: &mut Reader<'a>, column: &Column<'a>) -> Result<Val> {
    if !column.fills.is_empty() {
        return Lookup::new(it, column, &[], Takes::ALL)?.val(it, |it| f64::from(it == Found::Gap));
    }
    it.watched.push(column.val);
    it.graph.call(&IS_MISSING, &[column.val])
}
