//! Reads many values by position, with one vector comparison in place of a bounds check for each.

#![expect(unsafe_code)]

/// `N` positions that all lie within a slice.
#[derive(Clone, Copy)]
pub struct Gather<'a, T, const N: usize> {
    values: &'a [T],
    positions: &'a [u32; N],
}

impl<'a, T: Copy, const N: usize> Gather<'a, T, N> {
    /// Panics if a position lies outside `values`.
    #[inline(always)]
    pub fn new(values: &'a [T], positions: &'a [u32; N]) -> Self {
        let (end, mut highest) = (u32::try_from(values.len()).unwrap_or(u32::MAX), 0);
        for &position in positions {
            highest = highest.max(position);
        }
        assert!(highest < end, "a position lies outside its table");
        Self { values, positions }
    }

    /// The value at the position with this number.
    #[inline(always)]
    pub fn get(self, number: usize) -> T {
        // SAFETY: `new` checked every position, and neither borrow lets anything change since.
        unsafe { *self.values.get_unchecked(self.positions[number] as usize) }
    }
}

#[cfg(test)]
mod tests {
    use super::Gather;

    #[test]
    #[should_panic(expected = "outside its table")]
    fn a_position_past_the_end_is_caught_before_any_read() {
        Gather::new(&[1.5, 2.5], &[0, 2, 1]);
    }
}
