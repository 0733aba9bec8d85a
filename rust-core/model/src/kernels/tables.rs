//! From numbers to codes, and from codes to numbers.

use super::kernel::{Data, Shape};
use crate::lane::{Precision, Type};

kernels! { TABLES:
    /// The number that a code stands for, such as its ordinal or its target's mean.
    TAKE = each!(table: ByCode, |code| match code.is_nan() {
        true => table.missing,
        false => *table.values.get(code as usize).unwrap_or(&table.beyond),
    });
    /// Truncates to a code below the second operand, a constant. Any other number gives that count.
    TO_CODE = each!(|x, count| match x > -1.0 && x < count {
        true => x.trunc().abs(),
        false if x.is_nan() => x,
        false => count,
    })
    .gives(|site| Some(Type::Code((site.constants[1]? as usize).saturating_add(1))));
    /// The position of a number among some, or their count if it is none of them.
    POSITION = each!(known: KnownNumbers, |x| known.position(x))
        .gives(|site| Some(Type::Code(site.params.get::<KnownNumbers>()?.sorted.len() + 1)));
    /// The number of edges that the value has reached.
    BUCKET = each!(edges: Edges, |x| match x.is_nan() {
        true => x,
        false => edges.0.partition_point(|&edge| edge <= x) as f64,
    })
    .gives(|_| Some(Type::Int))
    .shaped(|site| match site.params.get::<Edges>().is_some_and(|edges| edges.0.is_sorted()) {
        true => Shape::Monotone,
        false => Shape::Other,
    });
}

/// A number for each code.
#[derive(Clone, Debug)]
pub struct ByCode {
    /// The numbers of the first codes.
    pub values: Vec<f64>,
    /// That of every later code, and so of an unseen level.
    pub beyond: f64,
    /// That of a missing value.
    pub missing: f64,
}

/// The numbers that are a category's levels.
#[derive(Clone, Debug)]
pub struct KnownNumbers {
    /// The numbers, from the lowest up.
    pub sorted: Vec<f64>,
    /// A value is rounded to this before it is looked up.
    pub precision: Precision,
}

/// The edges between buckets, from the lowest up.
#[derive(Clone, Debug)]
pub struct Edges(pub Vec<f64>);

impl KnownNumbers {
    #[inline]
    fn position(&self, x: f64) -> f64 {
        let (value, sorted) = (self.precision.round(x), &self.sorted);
        let position = sorted.partition_point(|&known| known < value);
        match sorted.get(position) == Some(&value) {
            true => position as f64,
            false if x.is_nan() => x,
            false => sorted.len() as f64,
        }
    }
}

impl Data for ByCode {
    fn size(&self) -> usize {
        self.values.len()
    }
}

impl Data for KnownNumbers {
    fn size(&self) -> usize {
        self.sorted.len()
    }
}

impl Data for Edges {
    fn size(&self) -> usize {
        self.0.len()
    }
}
