//! Replaces each value of a row by its *bin*, a small integer that is enough to decide every split
//! on that value.
//!
//! Bin 0 means missing. A category's bin is its position plus one. A number's bin is the count of
//! the forest's thresholds below it, plus one. So later code does not need to distinguish `<` from
//! `<=`, or float32 from float64.

use super::simd::{FAN, Keys, Lanes, Portable};
use scoredata_model::{Forest, LevelSet, SlotKind, Split, Test, Tree};

/// A slot's thresholds as a static search tree. The bottom tier holds them in order, and each key
/// in a higher tier is the last key of the node below it. Every tier ends in infinity.
#[derive(Debug)]
struct Thresholds {
    slot: usize,
    count: usize,
    /// The root, then the tiers below it.
    nodes: Box<[Keys]>,
    /// Where each tier below the root starts.
    tiers: Box<[usize]>,
}

impl Thresholds {
    fn new(slot: usize, mut values: Vec<f64>) -> Self {
        values.retain(|value| !value.is_nan());
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let count = values.len();
        values.push(f64::INFINITY);
        let mut from_bottom: Vec<Vec<Keys>> = Vec::new();
        while from_bottom.last().is_none_or(|tier| tier.len() > 1) {
            values.resize(values.len().next_multiple_of(FAN), f64::INFINITY);
            let tier: Vec<Keys> = values.as_chunks().0.iter().copied().map(Keys).collect();
            values = tier.iter().map(|keys| keys.0[FAN - 1]).collect();
            from_bottom.push(tier);
        }
        let (mut nodes, mut tiers) = (Vec::new(), Vec::new());
        for tier in from_bottom.iter().rev() {
            tiers.push(nodes.len());
            nodes.extend(tier);
        }
        Self { slot, count, nodes: nodes.into(), tiers: tiers[1..].into() }
    }

    #[inline(always)]
    fn count_below(&self, lanes: impl Lanes, value: f64) -> usize {
        let mut position = lanes.count_below(&self.nodes[0], value);
        for start in &self.tiers {
            position = position * FAN + lanes.count_below(&self.nodes[start + position], value);
        }
        position
    }
}

/// Which bins go right at a split, apart from the bin for missing values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Right<'a> {
    /// The bins above this one.
    Above(u32),
    /// The bins of the levels that are not in this set.
    Outside(&'a LevelSet),
}

/// A split, expressed as a test on bins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition<'a> {
    /// The position of the bin in a binned row.
    pub place: usize,
    pub right: Right<'a>,
    pub missing_left: bool,
}

impl Condition<'_> {
    #[inline]
    pub fn goes_right(&self, bin: u32) -> bool {
        match self.right {
            _ if bin == 0 => !self.missing_left,
            Right::Above(cut) => bin > cut,
            Right::Outside(levels) => !levels.contains(bin - 1),
        }
    }
}

/// Computes the bins of the slots that splits read. Numeric slots come first, then categorical
/// ones.
#[derive(Debug, Default)]
pub struct Binner {
    numbers: Vec<Thresholds>,
    /// Each category's slot and number of levels.
    categories: Vec<(usize, u32)>,
    place_of_slot: Vec<u32>,
}

impl Binner {
    pub fn new(forest: &Forest) -> Self {
        let mut used: Vec<Option<Vec<f64>>> = vec![None; forest.slot_count()];
        for split in forest.trees().iter().flat_map(Tree::splits) {
            let thresholds = used[forest.slot_of(split)].get_or_insert_default();
            if let Test::AtMost(threshold) = split.test {
                thresholds.push(threshold);
            }
        }
        let (mut numbers, mut categories) = (Vec::new(), Vec::new());
        for (slot, thresholds) in used.into_iter().enumerate() {
            match (thresholds, forest.slot_kind(slot)) {
                (None, _) | (_, SlotKind::Unread) => {}
                (Some(values), SlotKind::Number) => numbers.push(Thresholds::new(slot, values)),
                (Some(_), SlotKind::Level { count }) => categories.push((slot, count as u32)),
            }
        }
        let mut place_of_slot = vec![0; forest.slot_count()];
        let slots = numbers.iter().map(|it| it.slot).chain(categories.iter().map(|it| it.0));
        slots.zip(0..).for_each(|(slot, place)| place_of_slot[slot] = place);
        Self { numbers, categories, place_of_slot }
    }

    /// The length of a binned row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.numbers.len() + self.categories.len()
    }

    pub fn is_category(&self, place: usize) -> bool {
        place >= self.numbers.len()
    }

    /// The number of bins at a position of a binned row, including the bin for missing values.
    pub fn bin_count(&self, place: usize) -> usize {
        match place.checked_sub(self.numbers.len()) {
            None => self.numbers[place].count + 2,
            Some(category) => self.categories[category].1 as usize + 1,
        }
    }

    pub fn bytes(&self) -> usize {
        let searches = self.numbers.iter().map(|it| size_of_val(it) + size_of_val(&*it.nodes));
        searches.sum::<usize>() + size_of_val(&*self.categories) + size_of_val(&*self.place_of_slot)
    }

    /// The total number of bins over all categorical splits of a tree, which is the work needed to
    /// tabulate them.
    pub fn level_tests(&self, forest: &Forest, tree: &Tree) -> usize {
        let places = tree.splits().iter().map(|split| self.place(forest, split));
        places.filter(|&place| self.is_category(place)).map(|place| self.bin_count(place)).sum()
    }

    pub fn place(&self, forest: &Forest, split: &Split) -> usize {
        self.place_of_slot[forest.slot_of(split)] as usize
    }

    pub fn condition<'a>(&self, forest: &Forest, tree: &'a Tree, split: &Split) -> Condition<'a> {
        let place = self.place(forest, split);
        let right = match split.test {
            Test::AtMost(threshold) if threshold.is_nan() => Right::Above(0),
            Test::AtMost(threshold) => {
                Right::Above(self.numbers[place].count_below(Portable, threshold) as u32 + 1)
            }
            Test::Levels(set) => Right::Outside(&tree.level_sets()[set as usize]),
        };
        Condition { place, right, missing_left: split.missing_left }
    }

    /// Computes the bins of one row. Its values are `stride` apart in `slots`.
    #[inline(always)]
    pub fn bin_row(&self, lanes: impl Lanes, slots: &[f64], stride: usize, bins: &mut [u32]) {
        let (of_numbers, of_categories) = bins.split_at_mut(self.numbers.len());
        for (bin, thresholds) in of_numbers.iter_mut().zip(&self.numbers) {
            let value = slots[thresholds.slot * stride];
            *bin = thresholds.count_below(lanes, value) as u32 + u32::from(!value.is_nan());
        }
        for (bin, &(slot, levels)) in of_categories.iter_mut().zip(&self.categories) {
            // The cast turns NaN into 0.
            *bin = ((slots[slot * stride] + 1.0) as u32).min(levels);
        }
    }
}
