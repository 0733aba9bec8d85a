//! Restates splits and checks on prepared slots as ones on the slots that those come from. No other
//! code rewrites a split, and this changes no bit of any answer.

use foldhash::HashMap;

use super::assembly::Source;
use super::{Assembly, Check, Derived, Gap, LevelSet, Map, SlotKind, Test, Tree};
use crate::error::Result;
use crate::limits;

/// Longer chains of functions fold only in part, which bounds the work for one split.
const MOST_LINKS: usize = 24;
const NO_NULL: &str = "the pipeline raises an error for a missing value there";

/// A slot as a function of an earlier one.
struct Chain<'a> {
    root: usize,
    /// The last comes first.
    links: Vec<&'a Derived>,
    /// The number of positions, if the root holds levels. Otherwise every link keeps order.
    levels: Option<usize>,
}

impl Chain<'_> {
    fn of(&self, x: f64) -> f64 {
        self.links.iter().rev().fold(x, |x, link| link.of(x))
    }

    fn last_where(&self, holds: impl Fn(f64) -> bool) -> f64 {
        last_where(f64::NEG_INFINITY, |x| holds(self.of(x)))
    }
}

/// The last number from `low` on that `holds`, which numbers do up to some point; NaN if none does.
pub fn last_where(low: f64, holds: impl Fn(f64) -> bool) -> f64 {
    // These integers are in the order of the numbers, and the mapping is its own inverse.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let number = |rank: i64| f64::from_bits(flip(rank) as u64);
    let ends = [low, f64::INFINITY];
    match ends.map(&holds) {
        [false, _] => return f64::NAN,
        [_, true] => return f64::INFINITY,
        _ => {}
    }
    let [mut low, mut high] = ends.map(|end| flip(end.to_bits() as i64));
    while low + 1 < high {
        let middle = low.midpoint(high);
        *(if holds(number(middle)) { &mut low } else { &mut high }) = middle;
    }
    number(low)
}

impl Assembly {
    pub(super) fn fold(&mut self) -> Result<()> {
        self.fold_splits()?;
        self.fold_checks()?;
        self.merge_indicators()
    }

    /// A slot as a function of the numeric raw column in the slot `raw`, if it is one.
    pub fn function_of(&self, slot: usize, raw: usize) -> Option<impl Fn(f64) -> f64> {
        let chain = self.links(slot);
        (chain.root == raw && self.kind(raw) == SlotKind::Number).then_some(move |x| chain.of(x))
    }

    /// Every function of one value that leads to `slot`, and the slot that the first reads.
    fn links(&self, slot: usize) -> Chain<'_> {
        let mut chain = Chain { root: slot, links: Vec::new(), levels: None };
        while let Source::Derived(link) = &self.slots[chain.root]
            && let Some(read) = link.only_read().filter(|_| chain.links.len() < MOST_LINKS)
        {
            chain.links.push(link);
            chain.root = read;
        }
        chain
    }

    /// The longest chain to `slot` that can be folded.
    fn chain(&self, slot: usize) -> Chain<'_> {
        let mut links = self.links(slot).links;
        let reads = links.iter().filter_map(|link| link.only_read());
        let roots: Vec<usize> = [slot].into_iter().chain(reads).collect();
        let levels = |root: usize| match self.kind(root) {
            SlotKind::Level { count } => Some(count),
            SlotKind::Number => None,
        };
        let keeps_order =
            |it: &&&Derived| matches!(it, Derived::Mapped(_, map) if map.keeps_order());
        let length = (roots.iter().rposition(|&root| levels(root).is_some()))
            .unwrap_or_else(|| links.iter().take_while(keeps_order).count());
        links.truncate(length);
        Chain { root: roots[length], links, levels: levels(roots[length]) }
    }

    fn fold_splits(&mut self) -> Result<()> {
        let mut trees = std::mem::take(&mut self.model.trees);
        let chains: Vec<_> = self.model.columns.iter().map(|it| self.chain(it.slot)).collect();
        let (mut thresholds, mut sets) = (HashMap::default(), HashMap::default());
        let (mut tested, mut bytes) = (0, 0);
        for tree in &mut trees {
            let mut level_sets = Vec::new();
            for position in 0..tree.splits.len() {
                let split = tree.splits[position];
                let chain = &chains[split.column as usize];
                let goes_left = |x: f64| tree.goes_left(&split, x);
                let mut level_set = |count: usize| {
                    tested = limits::ENCODED_LEVELS.check(tested + count)?;
                    let others = goes_left(chain.of(count.saturating_sub(1) as f64));
                    let is_in = |level: u32| goes_left(chain.of(level.into()));
                    Result::<_>::Ok(LevelSet::from_fn(0..count as u32, others, is_in))
                };
                let key = |threshold: f64| (split.column, threshold.to_bits(), split.missing_left);
                let test = match (split.test, chain.levels) {
                    (Test::AtMost(it), None) if chain.links.is_empty() => Ok(it),
                    (Test::AtMost(it), None) => Ok(*thresholds
                        .entry(key(it))
                        .or_insert_with(|| chain.last_where(goes_left))),
                    (Test::AtMost(it), Some(count)) => Err(match sets.get(&key(it)) {
                        Some(set) => LevelSet::clone(set),
                        None => sets.entry(key(it)).or_insert(level_set(count)?).clone(),
                    }),
                    (Test::Levels(_), Some(count)) if !chain.links.is_empty() => {
                        Err(level_set(count)?)
                    }
                    (Test::Levels(set), _) => Err(tree.level_sets[set as usize].clone()),
                };
                let missing_left = goes_left(chain.of(f64::NAN));
                let split = &mut tree.splits[position];
                split.missing_left = missing_left;
                split.test = test.map(Test::AtMost).unwrap_or_else(|set| {
                    level_sets.push(set);
                    Test::Levels(level_sets.len() as u32 - 1)
                });
            }
            bytes += level_sets.iter().map(LevelSet::heap_bytes).sum::<usize>();
            limits::LEVEL_SET_BYTES.check(bytes)?;
            *tree = Tree { level_sets, ..std::mem::take(tree) };
        }
        let roots: Vec<usize> = chains.iter().map(|chain| chain.root).collect();
        self.model.columns.iter_mut().zip(roots).for_each(|(column, root)| column.slot = root);
        self.model.trees = trees;
        Ok(())
    }

    fn fold_checks(&mut self) -> Result<()> {
        // These come first, as a row that is dropped raises no error.
        let mut kept: Vec<_> = self.checks.extract_if(.., |it| it.gap == Gap::Dropped).collect();
        let mut tested = 0;
        let mut places = HashMap::<usize, usize>::default();
        for mut check in std::mem::take(&mut self.checks) {
            let whole = self.links(check.slot);
            let refusing = check.fails(whole.of(f64::NAN)).then_some(whole.root);
            let chain = self.chain(check.slot);
            let is_raw = matches!(self.slots[chain.root], Source::Feature(_));
            let gap = match check.gap {
                _ if !check.fails(chain.of(f64::NAN)) => Gap::Taken,
                Gap::Optional if is_raw => Gap::Taken,
                _ => Gap::Refused,
            };
            let [low, high] = check.range;
            let range = match chain.levels {
                Some(count) => {
                    tested = limits::ENCODED_LEVELS.check(tested + count)?;
                    (0..count).all(|it| !check.fails(chain.of(it as f64))).then_some(Check::ANY)
                }
                None => {
                    Some(match [chain.last_where(|x| x < low), chain.last_where(|x| x <= high)] {
                        [below, last] if below == f64::INFINITY || last.is_nan() => [1.0, 0.0],
                        [below, last] if below.is_nan() => [f64::NEG_INFINITY, last],
                        [below, last] => [below.next_up(), last],
                    })
                }
            };
            if let Some(range) = range {
                check = Check { slot: chain.root, range, gap, step: check.step };
            }
            if let Some(feature) = refusing.and_then(|slot| self.feature_mut(slot)) {
                feature.refuses_null.get_or_insert(NO_NULL);
            }
            if (check.range, check.gap) == (Check::ANY, Gap::Taken) {
                continue;
            }
            match places.get(&check.slot).map(|&place| &mut kept[place]) {
                Some(Check { range: [low, high], gap, step, .. }) => {
                    (*low, *high) = (low.max(check.range[0]), high.min(check.range[1]));
                    if check.gap > *gap {
                        (*gap, *step) = (check.gap, check.step);
                    }
                }
                None => {
                    places.insert(check.slot, kept.len());
                    kept.push(check);
                }
            }
        }
        self.checks = kept;
        Ok(())
    }

    /// Replaces the terms that a linear function has for one category's indicators by one table.
    /// At most one of them is not zero, so the total keeps its bits.
    fn merge_indicators(&mut self) -> Result<()> {
        for slot in 0..self.slots.len() {
            let Source::Derived(Derived::Linear(terms, constant)) = &self.slots[slot] else {
                continue;
            };
            let indicator = |&(slot, by): &(usize, f64)| match self.slots[slot] {
                Source::Derived(Derived::Mapped(
                    root,
                    Map::Indicator { position, missing: 0.0 },
                )) if by.is_finite() && matches!(self.kind(root), SlotKind::Level { .. }) => {
                    Some((root, position)).filter(|_| position < limits::LEVELS.most)
                }
                _ => None,
            };
            let follows = |a: &_, b: &_| {
                indicator(a).zip(indicator(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.1)
            };
            let runs = terms.chunk_by(follows).map(|run| (run.to_vec(), run.iter().map(indicator)));
            let runs: Vec<(_, Vec<_>)> =
                runs.map(|(run, it)| (run, it.flatten().collect())).collect();
            let (constant, mut merged) = (*constant, Vec::new());
            for (run, indicators) in runs {
                let [(root, _), .., (_, last)] = indicators[..] else {
                    merged.extend(run);
                    continue;
                };
                self.spend(last)?;
                let mut values = vec![0.0; last + 1];
                indicators.iter().zip(run).for_each(|(it, (_, by))| values[it.1] = by);
                merged.push((
                    self.map(root, [Map::Table { values, beyond: 0.0, missing: 0.0 }])?,
                    1.0,
                ));
            }
            self.slots[slot] = Source::Derived(Derived::Linear(merged, constant));
        }
        Ok(())
    }
}
