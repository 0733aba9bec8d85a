//! The few vector operations that the kernels are written in, and their portable form.

use std::array::from_fn;

/// The words in a [`Line`].
pub const WORDS: usize = 16;

/// One cache line of words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub struct Line(pub [u32; WORDS]);

impl Line {
    #[inline(always)]
    pub const fn splat(word: u32) -> Self {
        Self([word; WORDS])
    }
}

/// A float64 for each word of a line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Doubles(pub [f64; WORDS]);

/// The keys that one step of a search compares at once.
pub const FAN: usize = 16;

/// A node of a search tree.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Keys(pub [f64; FAN]);

/// An instruction set. Each operation but `count_below` works on every word of a line apart.
pub trait Lanes: Copy {
    /// A line, as the registers hold it.
    type Words: Copy;
    /// The largest table for which [`Lanes::pick`] beats a load for each word.
    const PICKS: usize;

    fn load(self, line: Line) -> Self::Words;
    fn store(self, words: Self::Words) -> Line;
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Wraps around.
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn shift_left(self, words: Self::Words, bits: u32) -> Self::Words;
    fn shift_right(self, words: Self::Words, bits: u32) -> Self::Words;
    /// The bits of the float32 that is nearest to each word, read as signed.
    fn float_bits(self, words: Self::Words) -> Self::Words;
    /// One bit per word, set where the two have a bit in common.
    fn overlap(self, a: Self::Words, b: Self::Words) -> u16;
    /// How many keys are less than `value`.
    fn count_below(self, keys: &Keys, value: f64) -> usize;
    /// The bits of the float32 that is nearest to each value.
    fn narrow(self, values: &[f64; WORDS]) -> Self::Words;
    /// Reads the words as float32, as the next two do.
    fn add_floats(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Adds one to the counts where `a` is less than `b`.
    fn count_less(self, counts: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
    /// One bit per word, set where the two are equal.
    fn equal(self, a: Self::Words, b: Self::Words) -> u16;
    /// The words at these positions, modulo `SIZE`, which is a power of two from 8 up.
    fn pick<const SIZE: usize>(self, table: &[Line], positions: Self::Words) -> Self::Words;
    /// Adds to each total the float64 that has these two words.
    fn add_doubles(self, low: Self::Words, high: Self::Words, totals: &mut Doubles);
    /// Starts to fetch a value's cache line.
    fn prefetch(self, value: &f64);

    #[inline(always)]
    fn splat(self, word: u32) -> Self::Words {
        self.load(Line::splat(word))
    }
}

/// Plain loops, which the compiler vectorizes for SSE2 or NEON.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Lanes for Portable {
    type Words = [u32; WORDS];
    const PICKS: usize = 0;

    #[inline(always)]
    fn load(self, line: Line) -> Self::Words {
        line.0
    }

    #[inline(always)]
    fn store(self, words: Self::Words) -> Line {
        Line(words)
    }

    #[inline(always)]
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words {
        from_fn(|word| a[word] & b[word])
    }

    #[inline(always)]
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words {
        from_fn(|word| a[word].wrapping_add(b[word]))
    }

    #[inline(always)]
    fn shift_left(self, words: Self::Words, bits: u32) -> Self::Words {
        from_fn(|word| words[word] << bits)
    }

    #[inline(always)]
    fn shift_right(self, words: Self::Words, bits: u32) -> Self::Words {
        from_fn(|word| words[word] >> bits)
    }

    #[inline(always)]
    fn float_bits(self, words: Self::Words) -> Self::Words {
        from_fn(|word| (words[word] as i32 as f32).to_bits())
    }

    #[inline(always)]
    fn overlap(self, a: Self::Words, b: Self::Words) -> u16 {
        let mut bits = 0;
        for word in 0..WORDS {
            bits |= u32::from(a[word] & b[word] != 0) << word;
        }
        bits as u16
    }

    #[inline(always)]
    fn count_below(self, keys: &Keys, value: f64) -> usize {
        let mut count = 0;
        for key in keys.0 {
            count += usize::from(key < value);
        }
        count
    }

    #[inline(always)]
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words {
        from_fn(|word| a[word] | b[word])
    }

    #[inline(always)]
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words {
        from_fn(|word| a[word] ^ b[word])
    }

    #[inline(always)]
    fn narrow(self, values: &[f64; WORDS]) -> Self::Words {
        from_fn(|word| (values[word] as f32).to_bits())
    }

    #[inline(always)]
    fn add_floats(self, a: Self::Words, b: Self::Words) -> Self::Words {
        from_fn(|word| (f32::from_bits(a[word]) + f32::from_bits(b[word])).to_bits())
    }

    #[inline(always)]
    fn count_less(self, counts: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        from_fn(|word| counts[word] + u32::from(f32::from_bits(a[word]) < f32::from_bits(b[word])))
    }

    #[inline(always)]
    fn equal(self, a: Self::Words, b: Self::Words) -> u16 {
        let mut bits = 0;
        for word in 0..WORDS {
            bits |= u32::from(f32::from_bits(a[word]) == f32::from_bits(b[word])) << word;
        }
        bits as u16
    }

    #[inline(always)]
    fn pick<const SIZE: usize>(self, table: &[Line], positions: Self::Words) -> Self::Words {
        from_fn(|word| Line::words(table)[positions[word] as usize % SIZE])
    }

    #[inline(always)]
    fn add_doubles(self, low: Self::Words, high: Self::Words, totals: &mut Doubles) {
        for (word, total) in totals.0.iter_mut().enumerate() {
            *total += f64::from_bits(u64::from(high[word]) << 32 | u64::from(low[word]));
        }
    }

    #[inline(always)]
    fn prefetch(self, _: &f64) {}
}
