//! Takes a row through the probes of one input. Each probe is one bit of a mask.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ratios::Ratios;
use super::views::{View, Viewed};
use crate::model::{Forest, SlotKind, Test};

/// How the training rows divided at a split.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Probe {
    pub rows: f64,
    pub left_share: f64,
    pub threshold: Option<f64>,
    pub missing_left: bool,
    /// The features that decide whether a row gets to the split.
    pub given: Vec<usize>,
}

impl Probe {
    /// The share of the training rows that took the branch for NULL.
    pub fn missing_share(&self) -> f64 {
        if self.missing_left { self.left_share } else { 1.0 - self.left_share }
    }
}

/// A set of probes.
pub type Mask = u16;

/// Where a probe lies in the model.
#[derive(Clone, Debug)]
pub struct Site {
    pub tree: usize,
    pub split: usize,
    /// The splits above it, and whether the way goes left at each.
    pub way: Vec<(usize, bool)>,
    /// The share of the training rows that got here.
    pub reach: f64,
}

/// Which probes on one slot send a value left.
#[derive(Debug, Default)]
struct SlotProbes {
    missing: Mask,
    thresholds: Vec<(f64, Mask)>,
    by_level: Vec<Mask>,
}

/// The probes of one input, laid out so that a value is put to all at once.
#[derive(Debug, Default)]
pub struct Probes {
    sites: Vec<Site>,
    /// The slot that each reads, if that holds the input's own value.
    slots: Vec<Option<usize>>,
    /// The input's own slot, or slots derived from it.
    by_slot: Vec<(View, SlotProbes)>,
}

impl Probes {
    pub fn new(viewed: &Viewed, sites: Vec<Site>) -> Self {
        let forest = &viewed.forest;
        let mut by_slot = BTreeMap::<usize, SlotProbes>::new();
        for (probe, site) in sites.iter().enumerate() {
            let tree = &forest.trees()[site.tree];
            let split = &tree.splits()[site.split];
            let slot = forest.slot_of(split);
            let probes = by_slot.entry(slot).or_default();
            probes.missing |= Mask::from(split.missing_left) << probe;
            if let Test::AtMost(threshold) = split.test {
                probes.thresholds.push((threshold, 1 << probe));
            } else if let SlotKind::Level { count } = forest.slot_kind(slot) {
                probes.by_level.resize(count, 0);
                for (level, mask) in probes.by_level.iter_mut().enumerate() {
                    *mask |= Mask::from(tree.goes_left(split, level as f64)) << probe;
                }
            }
        }
        let slot = |site: &Site| forest.slot_of(&forest.trees()[site.tree].splits()[site.split]);
        let is_plain = |&slot: &usize| viewed.views[slot].as_ref().is_some_and(|it| it.is_plain);
        let slots = sites.iter().map(|site| Some(slot(site)).filter(is_plain)).collect();
        let by_slot =
            by_slot.into_iter().filter_map(|(slot, it)| Some((viewed.views[slot].clone()?, it)));
        Self { slots, sites, by_slot: by_slot.collect() }
    }

    /// The probes that a row of slots gets to.
    pub fn reached(&self, forest: &Forest, slots: &[f64]) -> Mask {
        self.sites.iter().enumerate().fold(0, |mask, (probe, site)| {
            let tree = &forest.trees()[site.tree];
            // Stopping at the first wrong turn would cost more in mispredictions than it saves.
            let gets_there = site.way.iter().fold(true, |so_far, &(split, is_left)| {
                let split = &tree.splits()[split];
                so_far & (tree.goes_left(split, slots[forest.slot_of(split)]) == is_left)
            });
            mask | Mask::from(gets_there) << probe
        })
    }

    /// Counts a row's value at each probe that it has `reached`.
    #[inline]
    pub fn count_ratios(
        &self,
        reached: Mask,
        (value, slots): (f64, &[f64]),
        probes: &[Probe],
        ratios: &mut [Ratios],
    ) {
        let all = self.slots.iter().zip(probes).zip(ratios).enumerate();
        for (_, ((&slot, probe), ratios)) in all.filter(|(at, _)| reached >> at & 1 == 1) {
            ratios.add(slot.map_or(value, |slot| slots[slot]), probe.threshold);
        }
    }

    /// The probes that send a value of the input left.
    #[inline]
    pub fn left(&self, value: f64) -> Mask {
        self.by_slot.iter().fold(0, |mask, (View { curve, .. }, probes)| {
            mask | probes.left(if curve.is_identity() { value } else { curve.of(value) })
        })
    }
}

impl SlotProbes {
    #[inline]
    fn left(&self, value: f64) -> Mask {
        if value.is_nan() {
            self.missing
        } else if self.by_level.is_empty() {
            let passed = self.thresholds.iter().map(|&(most, bit)| Mask::from(value <= most) * bit);
            passed.fold(0, |mask, bit| mask | bit)
        } else {
            self.by_level.get(value as usize).copied().unwrap_or(self.missing)
        }
    }
}

/// Adds one to the count of each probe in the mask.
#[inline]
pub fn count(mut mask: Mask, counts: &mut [u64]) {
    for count in counts {
        *count += u64::from(mask & 1);
        mask >>= 1;
    }
}
