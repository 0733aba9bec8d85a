//! A group of up to 64 trees, compiled so that one row's leaves are found in all of them at once.

use super::leaves::{GROUP_TREES, Leaves, Picks};
use super::simd::{Lanes, Line, WORDS};
use super::split_bits::SplitBits;
use super::table::LookupTable;
use super::walk::Walk;

/// The lines that hold one 32-bit mask per tree.
pub const MASK_LINES: usize = GROUP_TREES / WORDS;

/// How a group finds each tree's exit.
#[derive(Debug)]
pub enum Router {
    /// Word `i` of the table holds the mask of tree `i`'s [crown](super::crown).
    Masks {
        table: LookupTable<MASK_LINES>,
        /// For each tree, the exits that are splits.
        inner_exits: Box<[Line; MASK_LINES]>,
        walk: Walk,
    },
    /// Byte `i / 16` of word `i % 16` numbers the leaf of tree `i`.
    Symmetric {
        table: LookupTable<1>,
        /// The bits that stand for a level.
        used: Line,
    },
}

/// A compiled group. Exit `n` of the tree at position `i` has the entry `64 * n + i`.
#[derive(Debug)]
pub struct Group {
    pub router: Router,
    pub leaves: Leaves,
}

impl Group {
    pub fn bytes(&self) -> usize {
        let router = match &self.router {
            Router::Masks { table, walk, .. } => table.bytes() + size_of::<Picks>() + walk.bytes(),
            Router::Symmetric { table, .. } => table.bytes(),
        };
        size_of::<Self>() + router + self.leaves.bytes()
    }

    /// Sets `picks` to the leaves that a row reaches. `keys` holds its bins, then its cursors.
    #[inline(always)]
    pub fn pick(&self, lanes: impl Lanes, split_bits: &SplitBits, keys: &[u32], picks: &mut Picks) {
        match &self.router {
            Router::Symmetric { table, used } => {
                let bytes = lanes.and(table.look_up(lanes, keys)[0], lanes.load(*used));
                for part in 0..MASK_LINES {
                    write_part(lanes, lanes.shift_right(bytes, 8 * part as u32), 0, part, picks);
                }
            }
            Router::Masks { table, inner_exits, walk } => {
                let masks = table.look_up(lanes, keys);
                for (part, &mask) in masks.iter().enumerate() {
                    // We find the set bit from the exponent of a float conversion, because not
                    // every instruction set can count zeros. A tree without a crown keeps all its
                    // bits, which convert to -1 and so give exit 0.
                    let exponents = lanes.shift_right(lanes.float_bits(mask), 23);
                    write_part(lanes, exponents, 127, part, picks);
                }
                if !walk.is_empty() {
                    let mut unfinished = 0;
                    for part in 0..MASK_LINES {
                        let bits = lanes.overlap(masks[part], lanes.load(inner_exits[part]));
                        unfinished |= u64::from(bits) << (part * WORDS);
                    }
                    let cursors = &keys[keys.len() - split_bits.cursor_count()..];
                    walk.finish(split_bits, cursors, unfinished, picks);
                }
            }
        }
    }
}

/// Sets one line of picks from words whose low byte is `bias` plus an exit's number.
#[inline(always)]
fn write_part<L: Lanes>(lanes: L, words: L::Words, bias: u32, part: usize, picks: &mut Picks) {
    const POSITIONS: Line = Line([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    let first = ((part * WORDS) as u32).wrapping_sub(bias * GROUP_TREES as u32);
    let trees = lanes.add(lanes.load(POSITIONS), lanes.load(Line::splat(first)));
    let numbers = lanes.and(words, lanes.load(Line::splat(0xff)));
    let entries = lanes.add(lanes.shift_left(numbers, GROUP_TREES.ilog2()), trees);
    picks.0.as_chunks_mut().0[part] = lanes.store(entries).0;
}
