//! How values are stored. One row's value of a node is always one `f64`, called a *lane*. The
//! value's type says whether that is a number, a category's position, a time or a string's index.

/// A missing value. Most kernels treat every NaN as missing.
pub const NULL: f64 = f64::NAN;

/// A NaN in the user's data, for a library that distinguishes NaN from [`NULL`]. It is a NaN with
/// other bits.
pub const NAN: f64 = f64::from_bits(NULL.to_bits() | 1);

/// The range of integers that a lane holds exactly, and to which no other integer rounds.
pub const EXACT_INTEGERS: [f64; 2] = [-9_007_199_254_740_991.0, 9_007_199_254_740_991.0];

/// What the lanes of a value mean. A value of any type may be [`NULL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// 0 or 1.
    Bool,
    /// A whole number within [`EXACT_INTEGERS`].
    Int,
    /// A float32, widened.
    F32,
    /// A float64.
    F64,
    /// A text's number in a [`TextTable`](crate::TextTable).
    Text,
    /// Microseconds since 1970-01-01 00:00:00, on a wall clock.
    Timestamp,
    /// The position of a level, which is below this count.
    Code(usize),
}

impl Type {
    /// Whether the lanes are the numbers themselves.
    pub fn is_number(self) -> bool {
        !matches!(self, Self::Text | Self::Timestamp)
    }

    /// Whether they are whole numbers.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::Code(_))
    }

    /// The type that holds the values of both, if there is one. No lane changes on the way.
    pub fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self),
            _ if self.is_whole() && other.is_whole() => Some(Self::Int),
            _ => (self.is_number() && other.is_number()).then_some(Self::F64),
        }
    }
}

/// The width of a trainer's arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Precision {
    /// float32.
    Single,
    /// float64.
    #[default]
    Double,
}

impl Precision {
    /// Rounds `value` to this precision.
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Single => f64::from(value as f32),
            Self::Double => value,
        }
    }

    pub(crate) fn lane_type(self) -> Type {
        if self == Self::Single { Type::F32 } else { Type::F64 }
    }
}

/// Finds the largest number from `low` on for which `holds` is true, by binary search. `holds` must
/// be true up to some point, and false after it. Returns NaN if it is false at `low`.
pub fn last_where(low: f64, holds: impl Fn(f64) -> bool) -> f64 {
    // Maps a float's bits to an integer with the same order. The mapping is its own inverse.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let number = |rank: i64| f64::from_bits(flip(rank) as u64);
    let ends = [low, f64::INFINITY];
    match ends.map(&holds) {
        [false, _] => return f64::NAN,
        [_, true] => return f64::INFINITY,
        _ => {}
    }
    let [mut low, mut high] = ends.map(|end| flip(end.to_bits() as i64));
    while low + 1 < high {
        let middle = low.midpoint(high);
        *(if holds(number(middle)) { &mut low } else { &mut high }) = middle;
    }
    number(low)
}
