//! The type of an array's cells.

/// The type of an array's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    /// NumPy's letter: `b` for truth, `i`, `u`, `f`, `U` and `S` for text, `O` for objects, `V` for
    /// records, and so on.
    pub kind: char,
    /// The bytes of one cell.
    pub width: usize,
    pub(super) is_big_endian: bool,
}

impl Dtype {
    pub(super) const OBJECT: Self = Self { kind: 'O', width: 8, is_big_endian: false };

    /// Reads a code such as `f8` or `<U12`.
    pub(super) fn parse(code: &str) -> Option<Self> {
        let mut letters = code.trim_start_matches(['<', '>', '|', '=']).chars();
        let kind = letters.next()?;
        let digits = letters.as_str().split('[').next()?;
        let count: usize = if kind == 'O' { 8 } else { digits.parse().ok()? };
        let width = count.checked_mul(if kind == 'U' { 4 } else { 1 })?;
        Some(Self { kind, width, is_big_endian: code.starts_with('>') })
    }

    pub fn is_float32(self) -> bool {
        (self.kind, self.width) == ('f', 4)
    }
}
