//! What the digits of a column of text show of the type that it was written from.

use scoredata_core::{ColumnType, spells_single};

use crate::decimal::Mark;

/// So many long numbers, none of which has more digits than a float32 needs, are no chance.
const FEWEST_LONG: usize = 20;

/// What the numbers in a column look like.
#[derive(Clone, Copy, PartialEq)]
pub enum Digits {
    /// Float32 values, as programs print them.
    Singles,
    /// Fractions that no float32 is, or is printed as.
    Decimals,
    /// Whole numbers that no float32 is, or is printed as, such as the date 20240131.
    Large,
    /// Short floats that are the same in every width, such as `7.0` and `2.5`.
    Exact,
    /// Anything else.
    Other,
}

impl Digits {
    /// Studies the cells that are not missing.
    pub fn of<'a>(cells: impl Iterator<Item = &'a [u8]>, mark: Mark) -> Self {
        let (mut fractions, mut long, mut are_single, mut are_exact) = (0, 0, true, true);
        let (mut count, plain) = (0, &mut Vec::new());
        for cell in cells {
            let Some(number) = number_of(cell, mark, plain) else { return Self::Other };
            let (is_fraction, is_single) = (number.fract() != 0.0, spells_single(number));
            let is_exact = f64::from(number as f32) == number;
            if !is_single && !is_exact {
                return if is_fraction { Self::Decimals } else { Self::Large };
            }
            let mantissa = cell.iter().take_while(|it| !b"eE".contains(it));
            let digits = mantissa.filter(|it| it.is_ascii_digit()).skip_while(|&&it| it == b'0');
            count += 1;
            fractions += usize::from(is_fraction);
            long += usize::from(is_fraction && digits.count() >= 8 && !cell.ends_with(b"0"));
            are_single &= is_single;
            are_exact &= is_exact && cell.iter().any(|it| b".,eE".contains(it));
        }
        match are_single {
            // Of prices, only the few largest have eight digits.
            true if long >= FEWEST_LONG.max(fractions / 10) => Self::Singles,
            true if are_exact && count > 0 => Self::Exact,
            _ => Self::Other,
        }
    }

    pub fn column_type(self) -> ColumnType {
        match self {
            Self::Singles => ColumnType::Float(4),
            Self::Decimals => ColumnType::Decimal { precision: 38, scale: 18 },
            Self::Large => ColumnType::Float(8),
            Self::Exact | Self::Other => ColumnType::Text,
        }
    }
}

/// Takes exact floats for float32 in a file whose long fractions all are. One such column must be
/// full for that, since pandas makes float64 of integers with gaps.
pub fn settle(columns: &mut [Digits], is_full: impl Fn(usize) -> bool) {
    let shows_cast = |(at, &digits): (usize, &Digits)| digits == Digits::Exact && is_full(at);
    if columns.contains(&Digits::Singles)
        && !columns.contains(&Digits::Decimals)
        && columns.iter().enumerate().any(shows_cast)
    {
        let exact = columns.iter_mut().filter(|it| **it == Digits::Exact);
        exact.for_each(|digits| *digits = Digits::Singles);
    }
}

/// The finite number that a cell spells. `plain` is room for another spelling of it.
pub fn number_of(cell: &[u8], mark: Mark, plain: &mut Vec<u8>) -> Option<f64> {
    let cell = match mark {
        Mark::Point => cell,
        Mark::Comma => mark.respell(cell, plain).then_some(&**plain)?,
    };
    str::from_utf8(cell).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}
