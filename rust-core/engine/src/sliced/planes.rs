//! Transposes between one number per row and one bitmask of rows per bit of those numbers.

use crate::simd::{Lanes, Line, WORDS};

/// The bits of a word.
pub const BITS: usize = u32::BITS as usize;
/// The rows of a plane.
pub const BLOCK_ROWS: usize = BITS * WORDS;
/// The plane of all rows.
pub const ONES: Line = Line::splat(u32::MAX);

/// A word for each row, in the rows' order.
pub type Numbers = [Line; BITS];
/// A byte for each row. Byte `i` of each word is of a row in quarter `i` of the block.
pub type Bytes = [Line; 8];

/// In each run of `2 * width` bits, trades the upper half of `low` for the lower half of `high`.
#[inline(always)]
fn trade<L: Lanes>(lanes: L, words: &mut [L::Words], low: usize, high: usize, width: u32) {
    let lower_halves = lanes.splat(u32::MAX / ((1 << width) + 1));
    let upper = lanes.shift_right(words[low], width);
    let difference = lanes.and(lanes.xor(upper, words[high]), lower_halves);
    words[high] = lanes.xor(words[high], difference);
    words[low] = lanes.xor(words[low], lanes.shift_left(difference, width));
}

/// In every byte, bit `i` of line `j` becomes bit `j` of line `i`.
#[inline(always)]
fn transpose_bits<L: Lanes>(lanes: L, words: &mut [L::Words; 8]) {
    for low in 0..4 {
        trade(lanes, words, low, low + 4, 4);
    }
    for pair in 0..4 {
        trade(lanes, words, pair + (pair & 2), pair + (pair & 2) + 2, 2);
    }
    for pair in 0..4 {
        trade(lanes, words, 2 * pair, 2 * pair + 1, 1);
    }
}

/// The planes of the eight bits from `first_bit` up.
#[inline(always)]
pub fn of_byte<L: Lanes>(lanes: L, numbers: &Numbers, first_bit: u32) -> [L::Words; 8] {
    let mut words = [lanes.splat(0); 8];
    for (first, word) in words.iter_mut().enumerate() {
        for place in 0..4 {
            let shifted = lanes.shift_right(lanes.load(numbers[first + 8 * place]), first_bit);
            let byte = lanes.and(shifted, lanes.splat(0xff));
            *word = lanes.or(*word, lanes.shift_left(byte, 8 * place as u32));
        }
    }
    transpose_bits(lanes, &mut words);
    words
}

/// The bytes whose bits are `planes`.
#[inline(always)]
pub fn to_bytes<L: Lanes>(lanes: L, mut planes: [L::Words; 8]) -> Bytes {
    transpose_bits(lanes, &mut planes);
    let mut bytes = Bytes::default();
    for (line, words) in bytes.iter_mut().zip(planes) {
        *line = lanes.store(words);
    }
    bytes
}

/// Sets the numbers to those that have these two bytes.
#[inline(always)]
pub fn join(lanes: impl Lanes, low: &Bytes, high: &Bytes, numbers: &mut Numbers) {
    for (first, (low, high)) in low.iter().zip(high).enumerate() {
        for place in 0..4 {
            let low =
                lanes.and(lanes.shift_right(lanes.load(*low), 8 * place as u32), lanes.splat(0xff));
            let high = lanes
                .and(lanes.shift_right(lanes.load(*high), 8 * place as u32), lanes.splat(0xff));
            numbers[first + 8 * place] = lanes.store(lanes.or(low, lanes.shift_left(high, 8)));
        }
    }
}

/// Replaces the numbers by the planes of their bits. Only the first `bits` need be right.
#[inline(always)]
pub fn transpose<L: Lanes>(lanes: L, numbers: &mut Numbers, bits: usize) {
    for first in 0..8 {
        let mut words = [lanes.splat(0); 4];
        for (place, word) in words.iter_mut().enumerate() {
            *word = lanes.load(numbers[first + 8 * place]);
        }
        trade(lanes, &mut words, 0, 2, 16);
        trade(lanes, &mut words, 1, 3, 16);
        trade(lanes, &mut words, 0, 1, 8);
        trade(lanes, &mut words, 2, 3, 8);
        for (place, &word) in words.iter().enumerate() {
            numbers[first + 8 * place] = lanes.store(word);
        }
    }
    for lines in numbers.as_chunks_mut::<8>().0.iter_mut().take(bits.div_ceil(8)) {
        let mut words = [lanes.splat(0); 8];
        for (word, line) in words.iter_mut().zip(&*lines) {
            *word = lanes.load(*line);
        }
        transpose_bits(lanes, &mut words);
        for (&word, line) in words.iter().zip(lines) {
            *line = lanes.store(word);
        }
    }
}
