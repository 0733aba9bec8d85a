//! A level that a step has made, and what makes it equal to a value in a pickle.

use std::rc::Rc;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};

use crate::pickle::Scalar;

/// One level. It is never a gap.
#[derive(Clone, Debug)]
pub(super) struct Level {
    pub name: Rc<str>,
    /// Its value, unless it is a text.
    pub number: Option<f64>,
}

/// What makes two values equal in Python, where 1, 1.0 and `True` are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key<'k> {
    Gap,
    Number(u64),
    Text(&'k str),
}

impl<'k> Key<'k> {
    pub fn of(value: Scalar<'k>) -> Self {
        match (value, value.number()) {
            (Scalar::Text(text), _) => Self::Text(text),
            (_, Some(number)) if !number.is_nan() => Self::Number((number + 0.0).to_bits()),
            _ => Self::Gap,
        }
    }
}

impl Level {
    pub fn of(value: Scalar<'_>) -> Self {
        Self { name: value.printed().into(), number: value.number() }
    }

    pub fn key(&self) -> Key<'_> {
        Key::of(self.number.map_or(Scalar::Text(&self.name), Scalar::Float))
    }
}

/// The position among `values` of each level.
pub(super) fn positions(levels: &[Level], values: &[Scalar<'_>]) -> Result<Vec<Option<usize>>> {
    let places: HashMap<_, _> = values.iter().map(|&it| Key::of(it)).zip(0..).collect();
    let found: Vec<_> = levels.iter().map(|it| places.get(&it.key()).copied()).collect();
    // The names of bins are printed anew here. One that differs must not pass for an unknown level.
    let is_bin = |text: &str| text.starts_with('(') && text.ends_with(']');
    let mut is_met = vec![false; values.len()];
    found.iter().flatten().for_each(|&place| is_met[place] = true);
    let is_lost = |(value, is_met): &(&Scalar<'_>, bool)| matches!(value, Scalar::Text(text) if is_bin(text) && !is_met);
    match values.iter().zip(is_met).find(is_lost) {
        Some((value, _)) if levels.iter().any(|it| is_bin(&it.name)) => Err(Error::unsupported(
            format_args!("the bin {}, which no earlier step makes,", quote(value.printed())),
            "let the discretiser return numbers",
        )),
        _ => Ok(found),
    }
}
