//! Looks up sixteen indexes in a table at once.
//!
//! This avoids gather instructions. On many processors they are several times slower than plain
//! loads, especially on Intel's since the microcode patch against Downfall.

#![expect(unsafe_code)]

use std::slice::{from_raw_parts, from_raw_parts_mut};

use super::{Doubles, Lanes, Line, WORDS};

/// The most words that any instruction set looks up in registers.
const MOST_IN_REGISTERS: usize = 256;

/// The lines of a table with this many words.
pub fn table_lines(words: usize) -> usize {
    if words <= MOST_IN_REGISTERS { words.next_power_of_two() } else { words }.div_ceil(WORDS)
}

/// A table of words, padded with zeros.
pub fn table_of(words: impl ExactSizeIterator<Item = u32>) -> Box<[Line]> {
    let mut table = vec![Line::default(); table_lines(words.len())];
    Line::words_mut(&mut table).iter_mut().zip(words).for_each(|(to, word)| *to = word);
    table.into()
}

/// Sets `found` to the words at these positions of a table.
#[inline(always)]
pub fn look_up<L: Lanes>(lanes: L, table: &[Line], positions: &[Line], found: &mut [Line]) {
    match table.len() * WORDS {
        16 if L::PICKS >= 16 => pick_all::<16>(lanes, table, positions, found),
        32 if L::PICKS >= 32 => pick_all::<32>(lanes, table, positions, found),
        64 if L::PICKS >= 64 => pick_all::<64>(lanes, table, positions, found),
        128 if L::PICKS >= 128 => pick_all::<128>(lanes, table, positions, found),
        256 if L::PICKS >= 256 => pick_all::<256>(lanes, table, positions, found),
        _ => load_all(Line::words(table), positions, found),
    }
}

#[inline(always)]
fn pick_all<const SIZE: usize>(
    lanes: impl Lanes,
    table: &[Line],
    positions: &[Line],
    found: &mut [Line],
) {
    for (found, positions) in found.iter_mut().zip(positions) {
        *found = lanes.store(lanes.pick::<SIZE>(table, lanes.load(*positions)));
    }
}

/// Never inlined, because the compiler might then use a gather instruction.
#[inline(never)]
fn load_all(table: &[u32], positions: &[Line], found: &mut [Line]) {
    for (found, positions) in found.iter_mut().zip(positions) {
        for word in 0..WORDS {
            found.0[word] = table[positions.0[word] as usize];
        }
    }
}

impl Line {
    #[inline(always)]
    pub fn words(lines: &[Self]) -> &[u32] {
        // SAFETY: a line is its words, with no padding.
        unsafe { from_raw_parts(lines.as_ptr().cast(), lines.len() * WORDS) }
    }

    #[inline(always)]
    pub fn words_mut(lines: &mut [Self]) -> &mut [u32] {
        // SAFETY: a line is its words, with no padding.
        unsafe { from_raw_parts_mut(lines.as_mut_ptr().cast(), lines.len() * WORDS) }
    }
}

impl Doubles {
    #[inline(always)]
    pub fn values(lines: &[Self]) -> &[f64] {
        // SAFETY: the type is its values, with no padding.
        unsafe { from_raw_parts(lines.as_ptr().cast(), lines.len() * WORDS) }
    }

    #[inline(always)]
    pub fn values_mut(lines: &mut [Self]) -> &mut [f64] {
        // SAFETY: the type is its values, with no padding.
        unsafe { from_raw_parts_mut(lines.as_mut_ptr().cast(), lines.len() * WORDS) }
    }
}
