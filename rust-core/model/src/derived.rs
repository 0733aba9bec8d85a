//! Values that are computed from a row before the trees are walked.

use std::sync::Arc;

use super::counter::Counter;
use super::step::Context;
use super::{Map, Precision, SlotKind, Step, Sum, Tree};

/// A value computed from earlier slots. A slot that is called `feature` may be a derived one too.
#[derive(Clone, Debug)]
pub enum Derived {
    /// A numeric feature, but missing where its magnitude is at most `tolerance`.
    ZeroAsMissing {
        /// The feature's position.
        feature: usize,
        /// The largest magnitude that the trainer takes for zero.
        tolerance: f64,
    },
    /// 1 if a numeric feature equals `value`, missing if it is missing, else 0.
    Equals {
        /// The feature's position.
        feature: usize,
        /// The number to compare with.
        value: f64,
    },
    /// 1 if a slot has the bits of this number, else 0. It tells -0 from 0, and one NaN from
    /// another, which no split can, so it is never folded.
    Identical(usize, f64),
    /// The position of a hashed feature among `hashes`, or their count if it is none of them.
    HashPosition {
        /// The feature's position.
        feature: usize,
        /// Sorted hashes.
        hashes: Vec<u32>,
    },
    /// The position of a numeric feature among `values`, or their count if it is none of them.
    ValuePosition {
        /// The feature's position.
        feature: usize,
        /// Sorted numbers.
        values: Vec<f64>,
        /// The feature is rounded to this first.
        precision: Precision,
    },
    /// A statistic of the training rows that share some of this row's categories.
    Counter(Counter),
    /// A function of one slot.
    Mapped(usize, Map),
    /// Slots times their coefficients, added up in this order, and then a constant.
    Linear(Vec<(usize, f64)>, f64),
    /// Two slots, joined by an operator.
    Joined(usize, Operator, usize),
    /// One value of what output steps make of some slots.
    Stepped {
        /// The slots.
        slots: Vec<usize>,
        /// The steps.
        steps: Arc<[Step]>,
        /// The position among their results.
        position: usize,
    },
    /// One sum of a forest whose prediction is a later member's feature.
    Total {
        /// The slot of each column that the trees' splits name.
        slots: Vec<usize>,
        /// The trees, of which some add to the sum.
        trees: Arc<[Tree]>,
        /// The sum's position, as the trees know it, and the sum.
        sum: (usize, Sum),
    },
}

/// What makes one value of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Their product.
    Times,
    /// The first divided by the second.
    Over,
    /// The larger; missing if either is.
    Larger,
    /// The first, or the second where that is missing.
    Else,
    /// 1 if the first is less, else 0. Like the two that follow, it is 0 if either is missing.
    Below,
    /// 1 if the first is less or equal, else 0.
    AtMost,
    /// 1 if they are equal, else 0.
    Equal,
}

impl Derived {
    /// What the derived slot holds.
    pub fn kind(&self) -> SlotKind {
        match self {
            Self::ValuePosition { values, .. } => SlotKind::Level { count: values.len() + 1 },
            Self::HashPosition { hashes, .. } => SlotKind::Level { count: hashes.len() + 1 },
            Self::Mapped(_, Map::Code(count)) => SlotKind::Level { count: count.saturating_add(1) },
            _ => SlotKind::Number,
        }
    }

    /// The slots that the value is computed from.
    pub fn reads(&self) -> Vec<usize> {
        match self {
            Self::Counter(Counter { slots, .. })
            | Self::Stepped { slots, .. }
            | Self::Total { slots, .. } => slots.clone(),
            Self::Linear(terms, _) => terms.iter().map(|term| term.0).collect(),
            Self::Joined(first, _, second) => vec![*first, *second],
            Self::Identical(slot, _) => vec![*slot],
            _ => Vec::from_iter(self.only_read()),
        }
    }

    /// The slot that a function of one value reads.
    pub(super) fn only_read(&self) -> Option<usize> {
        match *self {
            Self::ZeroAsMissing { feature, .. }
            | Self::Equals { feature, .. }
            | Self::HashPosition { feature, .. }
            | Self::ValuePosition { feature, .. }
            | Self::Mapped(feature, _) => Some(feature),
            _ => None,
        }
    }

    /// The same value, where every slot has the number that `new` gives.
    pub(super) fn renumbered(mut self, new: impl Fn(usize) -> usize) -> Self {
        let change = |slot: &mut usize| *slot = new(*slot);
        match &mut self {
            Self::ZeroAsMissing { feature, .. }
            | Self::Equals { feature, .. }
            | Self::Identical(feature, _)
            | Self::HashPosition { feature, .. }
            | Self::ValuePosition { feature, .. }
            | Self::Mapped(feature, _) => change(feature),
            Self::Counter(Counter { slots, .. })
            | Self::Stepped { slots, .. }
            | Self::Total { slots, .. } => slots.iter_mut().for_each(change),
            Self::Linear(terms, _) => terms.iter_mut().for_each(|term| change(&mut term.0)),
            Self::Joined(first, _, second) => [first, second].into_iter().for_each(change),
        }
        self
    }

    /// The value for one row.
    pub fn compute(&self, slots: &[f64]) -> f64 {
        let mut value = [0.0];
        self.fill(slots, &mut value, &mut Vec::new(), true);
        value[0]
    }

    /// What a function of one value makes of `x`.
    #[inline]
    pub(super) fn of(&self, x: f64) -> f64 {
        match self {
            Self::Mapped(_, map) => map.of(x),
            Self::ZeroAsMissing { tolerance, .. } if x.abs() <= *tolerance => f64::NAN,
            Self::HashPosition { hashes, .. } => {
                hashes.binary_search(&(x as u32)).unwrap_or(hashes.len()) as f64
            }
            _ if x.is_nan() => x,
            Self::Equals { value, .. } => f64::from(x == *value),
            Self::ValuePosition { values, precision, .. } => {
                let value = precision.round(x);
                let position = values.partition_point(|&known| known < value);
                (if values.get(position) == Some(&value) { position } else { values.len() }) as f64
            }
            _ => x,
        }
    }

    /// Computes a column from the earlier ones. Counters keep their rows of tallies in `found`,
    /// and search for them only if `is_first`.
    #[inline]
    pub(super) fn fill(&self, all: &[f64], out: &mut [f64], found: &mut Vec<u32>, is_first: bool) {
        let rows = out.len();
        let column = |slot: usize| &all[slot * rows..][..rows];
        match self {
            Self::Counter(counter) => {
                if is_first {
                    counter.tallies.find(&counter.slots, all, rows, found);
                }
                out.iter_mut().zip(found).for_each(|(x, start)| *x = counter.compute(*start));
            }
            Self::Mapped(slot, map) => {
                out.copy_from_slice(column(*slot));
                map.apply(out);
            }
            Self::Linear(terms, constant) => {
                out.fill(-0.0); // Adding to this changes no number, not even the sign of a zero.
                for &(slot, by) in terms {
                    out.iter_mut().zip(column(slot)).for_each(|(total, x)| *total += x * by);
                }
                out.iter_mut().for_each(|total| *total += constant);
            }
            Self::Joined(first, operator, second) => {
                let pairs = column(*first).iter().zip(column(*second));
                out.iter_mut().zip(pairs).for_each(|(x, (&a, &b))| *x = operator.of(a, b));
            }
            Self::Identical(slot, number) => {
                let is_it = |x: &f64| f64::from(x.to_bits() == number.to_bits());
                out.iter_mut().zip(column(*slot)).for_each(|(result, x)| *result = is_it(x));
            }
            Self::Stepped { slots, steps, position } => {
                let mut values: Vec<f64> =
                    slots.iter().flat_map(|&it| column(it)).copied().collect();
                let context = Context { rounds: 1, rows, offsets: &[] };
                steps.iter().for_each(|step| step.apply(&mut values, 0, context));
                out.copy_from_slice(&values[position * rows..][..rows]);
            }
            Self::Total { slots, trees, sum: (position, sum) } => {
                out.fill(sum.start);
                let output =
                    |tree: &Tree| position.checked_sub(tree.sum).filter(|&it| it < tree.width);
                for (tree, output) in trees.iter().filter_map(|it| Some((it, output(it)?))) {
                    for (row, total) in out.iter_mut().enumerate() {
                        let leaf = tree.walk(|split| column(slots[split.column as usize])[row]);
                        *total = sum.precision.round(*total + tree.leaf_values(leaf)[output]);
                    }
                }
            }
            Self::ZeroAsMissing { feature, .. }
            | Self::Equals { feature, .. }
            | Self::HashPosition { feature, .. }
            | Self::ValuePosition { feature, .. } => {
                out.iter_mut().zip(column(*feature)).for_each(|(result, &x)| *result = self.of(x));
            }
        }
    }
}

impl Operator {
    /// The result for two values.
    #[inline]
    pub fn of(self, first: f64, second: f64) -> f64 {
        match self {
            Self::Times => first * second,
            Self::Over => first / second,
            Self::Larger if first >= second || first.is_nan() => first,
            Self::Else if !first.is_nan() => first,
            Self::Larger | Self::Else => second,
            Self::Below => (first < second).into(),
            Self::AtMost => (first <= second).into(),
            Self::Equal => (first == second).into(),
        }
    }
}
