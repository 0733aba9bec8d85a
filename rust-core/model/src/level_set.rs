//! A set of category levels.

use std::ops::Range;

/// A set of level positions. It stores bits for one range only, so that singling out one level
/// of a million costs one word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LevelSet {
    first_word: u32,
    /// Whether the levels that no word covers are in the set. A set bit means the opposite.
    others: bool,
    words: Box<[u64]>,
}

impl LevelSet {
    /// The set of just these levels. The caller has checked them against
    /// [`limits::LEVELS`](crate::limits::LEVELS).
    pub fn of(levels: &[u32]) -> Self {
        let first_word = levels.iter().min().map_or(0, |level| level / 64);
        let end_word = levels.iter().max().map_or(0, |level| level / 64 + 1);
        let mut words = vec![0; (end_word - first_word) as usize];
        for level in levels {
            words[(level / 64 - first_word) as usize] |= 1 << (level % 64);
        }
        Self { first_word, others: false, words: words.into() }
    }

    /// The levels of `range` for which `contains` holds, and all other levels if `others` is true.
    pub fn from_fn(range: Range<u32>, others: bool, mut contains: impl FnMut(u32) -> bool) -> Self {
        let exceptions: Vec<u32> = range.filter(|&level| contains(level) != others).collect();
        Self { others, ..Self::of(&exceptions) }
    }

    /// The levels whose bits are set, counted from the lowest bit of the first word.
    pub fn from_words(words: &[u64]) -> Self {
        let end = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        let first = words.iter().position(|&word| word != 0).unwrap_or(0);
        Self { first_word: first as u32, others: false, words: words[first..end].into() }
    }

    /// The levels `first + i` for each `i < count` whose bit is set. `byte(k)` gives the bits of
    /// `8 * k..8 * k + 8`, the lowest first. The caller has checked the levels as for [`Self::of`].
    pub fn from_bits(first: u32, count: u32, byte: impl Fn(usize) -> u8) -> Self {
        let lead = first % 64;
        let mut words = vec![0; (lead + count).div_ceil(64) as usize];
        for from in (0..count).step_by(8) {
            let bits = byte(from as usize / 8) & u8::MAX >> (from + 8).saturating_sub(count);
            let (word, shift) = (((lead + from) / 64) as usize, (lead + from) % 64);
            let shifted = u128::from(bits) << shift;
            words[word] |= shifted as u64;
            if shifted >> 64 != 0 {
                words[word + 1] |= (shifted >> 64) as u64;
            }
        }
        Self { first_word: first / 64, others: false, words: words.into() }
    }

    /// Every level that is not in this set.
    pub fn inverted(self) -> Self {
        Self { others: !self.others, ..self }
    }

    /// The levels below `end` that are not in this set.
    pub fn complement_below(&self, end: u32) -> Self {
        let word = |at: u32| {
            let stored = self.words.get(at.wrapping_sub(self.first_word) as usize).unwrap_or(&0);
            let absent = if self.others { *stored } else { !stored };
            absent & u64::MAX >> (64 * (at + 1)).saturating_sub(end)
        };
        Self::from_words(&(0..end.div_ceil(64)).map(word).collect::<Vec<_>>())
    }

    /// Whether `level` is in the set.
    #[inline]
    pub fn contains(&self, level: u32) -> bool {
        let word = self.words.get((level / 64).wrapping_sub(self.first_word) as usize);
        word.is_some_and(|word| word >> (level % 64) & 1 == 1) != self.others
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(set: &LevelSet) -> Vec<u32> {
        (0..300).filter(|&level| set.contains(level)).collect()
    }

    #[test]
    fn holds_the_listed_levels_and_no_others() {
        assert_eq!(members(&LevelSet::of(&[200, 64, 127])), [64, 127, 200]);
        assert!(members(&LevelSet::of(&[])).is_empty());
        assert_eq!(LevelSet::from_words(&[0, 5, 0]), LevelSet::of(&[64, 66]));
    }

    #[test]
    fn bits_may_straddle_words_and_end_inside_a_byte() {
        let set = LevelSet::from_bits(125, 11, |byte| [0b1000_1101, 0b1111_1100][byte]);
        assert_eq!(members(&set), [125, 127, 128, 132, 135]);
    }

    #[test]
    fn levels_outside_the_range_take_the_stated_side() {
        let set = LevelSet::from_fn(70..73, true, |level| level == 71);
        assert_eq!(members(&set.inverted()), [70, 72]);
    }
}
