//! Stores the values of one tree's leaves, and fetches them for a block of rows.

use super::planes::{BITS, Bytes, Numbers};
use super::totals::{BYTE_LEAVES, Queue, Totals, add_picked};
use crate::leaves::Entry;
use crate::simd::{Doubles, Lanes, Line, WORDS, table_of};
use scoredata_model::{Forest, Precision};

/// A table of leaves that is small enough to be indexed by a byte.
#[derive(Debug)]
pub enum Few {
    Singles(Box<[Line]>),
    /// The low and the high words, since a register holds twice as many of those.
    Doubles([Box<[Line]>; 2]),
}

/// What the picks of a tree stand for, if they are whole words.
#[derive(Debug)]
pub enum Many {
    Singles(Box<[u32]>),
    Doubles(Box<[f64]>),
    /// Positions among the leaves of the forest's tree at this position.
    InModel(usize, Box<[u32]>),
}

#[derive(Debug)]
pub enum Leaves {
    Few(Few),
    Many(Many),
}

impl Leaves {
    pub fn new(
        forest: &Forest,
        position: usize,
        entries: &[Entry<'_>],
        keeps_singles: bool,
    ) -> Self {
        let tree = &forest.trees()[position];
        let leaves =
            entries.iter().map(|it| if it.node.is_leaf() { it.node.position() } else { 0 });
        let values = leaves.clone().map(|leaf| tree.leaf_values(leaf)[0]);
        let singles = values.clone().map(|value| (value as f32).to_bits());
        let words = |shift| table_of(values.clone().map(|value| (value.to_bits() >> shift) as u32));
        let are_few = entries.len() <= BYTE_LEAVES;
        match forest.sums()[tree.sum()].precision {
            Precision::Single if keeps_singles && are_few => {
                Self::Few(Few::Singles(table_of(singles)))
            }
            Precision::Single if keeps_singles => Self::Many(Many::Singles(singles.collect())),
            Precision::Double if tree.width() == 1 && are_few => {
                Self::Few(Few::Doubles([0, 32].map(words)))
            }
            Precision::Double if tree.width() == 1 => Self::Many(Many::Doubles(values.collect())),
            _ => Self::Many(Many::InModel(position, leaves.map(|leaf| leaf as u32).collect())),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Few(Few::Singles(values)) => size_of_val(&**values),
            Self::Few(Few::Doubles([lows, _])) => 2 * size_of_val(&**lows),
            Self::Many(Many::Singles(words) | Many::InModel(_, words)) => size_of_val(&**words),
            Self::Many(Many::Doubles(values)) => size_of_val(&**values),
        }
    }

    /// Whether the instructions are best left out of the lookup, and the tree queued.
    #[inline(always)]
    pub fn are_queued<L: Lanes>(&self) -> bool {
        match self {
            Self::Few(Few::Singles(values)) => values.len() * WORDS > L::PICKS,
            Self::Few(Few::Doubles([lows, _])) => 2 * lows.len() * WORDS > L::PICKS,
            Self::Many(_) => false,
        }
    }
}

impl Many {
    pub fn add(&self, forest: &Forest, sum: usize, picks: &[u32], totals: &mut Totals) {
        match self {
            Self::Singles(values) => {
                add_picked(values, picks, Line::words_mut(totals.singles(sum)))
            }
            Self::Doubles(values) => {
                add_picked(values, picks, Doubles::values_mut(totals.doubles(sum)))
            }
            Self::InModel(tree, leaves) => {
                totals.add_vectors(forest, &forest.trees()[*tree], leaves, picks)
            }
        }
    }
}

/// The trees that wait, of either precision.
pub type Queues = (Queue<u32>, Queue<f64>);

impl Few {
    /// Adds leaves that are not [queued](Leaves::are_queued).
    #[inline(always)]
    pub fn add<L: Lanes>(&self, lanes: L, sum: usize, picks: &Bytes, totals: &mut Totals) {
        match self {
            Self::Singles(values) => match (values.len() * WORDS, totals.singles(sum)) {
                (16, totals) if L::PICKS >= 16 => add_singles::<16>(lanes, values, picks, totals),
                (32, totals) if L::PICKS >= 32 => add_singles::<32>(lanes, values, picks, totals),
                (64, totals) if L::PICKS >= 64 => add_singles::<64>(lanes, values, picks, totals),
                (128, totals) if L::PICKS >= 128 => {
                    add_singles::<128>(lanes, values, picks, totals)
                }
                (256, totals) if L::PICKS >= 256 => {
                    add_singles::<256>(lanes, values, picks, totals)
                }
                _ => unreachable!("such leaves are queued"),
            },
            Self::Doubles(words) => match (words[0].len() * WORDS, totals.doubles(sum)) {
                (16, totals) if L::PICKS >= 32 => add_doubles::<16>(lanes, words, picks, totals),
                (32, totals) if L::PICKS >= 64 => add_doubles::<32>(lanes, words, picks, totals),
                (64, totals) if L::PICKS >= 128 => add_doubles::<64>(lanes, words, picks, totals),
                (128, totals) if L::PICKS >= 256 => add_doubles::<128>(lanes, words, picks, totals),
                _ => unreachable!("such leaves are queued"),
            },
        }
    }

    /// Queues the leaves. `is_last` says that the next tree will not join them.
    #[inline(always)]
    pub fn queue(
        &self,
        sum: usize,
        picks: &Bytes,
        is_last: bool,
        queues: &mut Queues,
        totals: &mut Totals,
    ) {
        match self {
            Self::Singles(values) => {
                let values = Line::words(values).iter().copied();
                queues.0.push(picks, values, is_last, Line::words_mut(totals.singles(sum)));
            }
            Self::Doubles([lows, highs]) => {
                let words = Line::words(lows).iter().zip(Line::words(highs));
                let values = words
                    .map(|(&low, &high)| f64::from_bits(u64::from(high) << 32 | u64::from(low)));
                queues.1.push(picks, values, is_last, Doubles::values_mut(totals.doubles(sum)));
            }
        }
    }
}

#[inline(always)]
fn add_singles<const SIZE: usize>(
    lanes: impl Lanes,
    values: &[Line],
    picks: &Bytes,
    totals: &mut Numbers,
) {
    let values = copy_of::<SIZE>(values);
    for (first, picks) in picks.iter().enumerate() {
        for place in 0..4 {
            let picks = lanes.shift_right(lanes.load(*picks), 8 * place as u32);
            let total = &mut totals[first + 8 * place];
            *total = lanes
                .store(lanes.add_floats(lanes.load(*total), lanes.pick::<SIZE>(&values, picks)));
        }
    }
}

#[inline(always)]
fn add_doubles<const SIZE: usize>(
    lanes: impl Lanes,
    [lows, highs]: &[Box<[Line]>; 2],
    picks: &Bytes,
    totals: &mut [Doubles; BITS],
) {
    let (lows, highs) = (copy_of::<SIZE>(lows), copy_of::<SIZE>(highs));
    for (first, picks) in picks.iter().enumerate() {
        for place in 0..4 {
            let picks = lanes.shift_right(lanes.load(*picks), 8 * place as u32);
            let (low, high) = (lanes.pick::<SIZE>(&lows, picks), lanes.pick::<SIZE>(&highs, picks));
            lanes.add_doubles(low, high, &mut totals[first + 8 * place]);
        }
    }
}

/// A table where no store can reach it, so that it stays in registers.
#[inline(always)]
fn copy_of<const SIZE: usize>(table: &[Line]) -> [Line; BYTE_LEAVES / WORDS] {
    let mut copy = [Line::default(); BYTE_LEAVES / WORDS];
    copy[..SIZE / WORDS].copy_from_slice(&table[..SIZE / WORDS]);
    copy
}
