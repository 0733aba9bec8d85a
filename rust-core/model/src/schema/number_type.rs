//! NumPy's types of numbers, which decide how a pipeline's steps round.

use crate::kernels::{TO_F16, TO_F32, Unary, WRAP};

/// The type of a numeric column. Widths are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberType {
    /// True or false.
    Bool,
    /// A signed integer.
    Int(u8),
    /// An unsigned integer.
    Unsigned(u8),
    /// A floating-point number.
    Float(u8),
    /// Python's own numbers, in an array of objects.
    Object,
}

impl NumberType {
    /// float16.
    pub const HALF: Self = Self::Float(2);
    /// float32.
    pub const SINGLE: Self = Self::Float(4);
    /// float64.
    pub const DOUBLE: Self = Self::Float(8);

    /// The type of an array that holds columns of both types, as `numpy.result_type` gives it.
    pub fn with(self, other: Self) -> Self {
        use NumberType::{Bool, Float, Int, Object, Unsigned};
        match (self, other) {
            (Object, _) | (_, Object) => Object,
            (Bool, other) | (other, Bool) => other,
            (Int(a), Int(b)) => Int(a.max(b)),
            (Unsigned(a), Unsigned(b)) => Unsigned(a.max(b)),
            (Float(a), Float(b)) => Float(a.max(b)),
            (Int(_), Unsigned(8)) | (Unsigned(8), Int(_)) => Self::DOUBLE,
            (Int(a), Unsigned(b)) | (Unsigned(b), Int(a)) => Int(a.max(2 * b)),
            (Float(a), Int(b) | Unsigned(b)) | (Int(b) | Unsigned(b), Float(a)) => {
                Float(a.max(2 * b).min(8))
            }
        }
    }

    /// The type in which a step of scikit-learn computes: a float's own, and otherwise float64.
    pub fn floating(self) -> Self {
        if matches!(self, Self::Float(_)) { self } else { Self::DOUBLE }
    }

    /// The type of what a function such as `numpy.log` gives: the least float that holds this one.
    pub fn least_float(self) -> Self {
        self.with(Self::HALF).floating()
    }

    /// Whether it holds only whole numbers.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Bool | Self::Int(_) | Self::Unsigned(_))
    }

    /// The conversion of a float64 to this type, unless it changes nothing that matters.
    pub fn cast(self) -> Option<Unary> {
        let count = |width: u8| libm::ldexp(1.0, 8 * i32::from(width));
        match self {
            Self::SINGLE => Some(TO_F32.alone()),
            Self::HALF => Some(TO_F16.alone()),
            Self::Int(width @ ..8) => Some(WRAP.with([-count(width) / 2.0, count(width)])),
            Self::Unsigned(width @ ..8) => Some(WRAP.with([0.0, count(width)])),
            _ => None,
        }
    }

    /// A float64, converted to this type.
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Bool => f64::from(value != 0.0),
            Self::SINGLE => f64::from(value as f32),
            _ => self.cast().map_or(value, |cast| cast.of(value)),
        }
    }

    /// The binary digits of a number of this type.
    pub fn digits(self) -> u32 {
        match self {
            Self::HALF => 11,
            Self::SINGLE => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        }
    }
}

/// The binary digits that a number needs, from its first 1 to its last.
pub fn binary_digits(number: f64) -> u32 {
    f64::MANTISSA_DIGITS - (number.to_bits() | 1 << 52).trailing_zeros()
}

/// The decimal digits of the shortest text that gives a number.
pub fn decimal_digits(number: f64) -> usize {
    format!("{number:e}").bytes().take_while(|&it| it != b'e').filter(u8::is_ascii_digit).count()
}

/// A threshold without the last bit that LightGBM adds to a midpoint.
pub fn unnudged(threshold: f64) -> f64 {
    let below = threshold.next_down();
    if binary_digits(below) < binary_digits(threshold).min(45) { below } else { threshold }
}

/// Whether a number is a float32, or lies between two, and is too odd to be so by chance.
pub fn looks_single(number: f64) -> bool {
    binary_digits(number) <= 26 && number.fract() != 0.0 && decimal_digits(number) > 10
}
