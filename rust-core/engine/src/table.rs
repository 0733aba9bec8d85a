//! Evaluates all splits of many trees with one table lookup per feature.
//!
//! Each tree has some bits of the result, and each split clears some of them, depending on its
//! outcome. The bits that a feature's splits clear depend only on that feature's bin, so they are
//! precomputed for each bin when the model loads. Identical cache lines are stored once, which
//! keeps the table small enough for the processor's caches.

use foldhash::HashMap;

use super::bins::{Binner, Condition, Right};
use super::simd::{Lanes, Line, Portable, WORDS};

const FULL: Line = Line::splat(u32::MAX);

/// What one split does to a word of the table.
#[derive(Clone, Copy, Debug)]
pub struct Effect<'a> {
    pub condition: Condition<'a>,
    /// The word's position, counted across all lines.
    pub word: usize,
    /// The bits that the split clears when it sends a row left, and when it sends it right.
    pub clears: [u32; 2],
}

impl Effect<'_> {
    fn applied_to(&self, mut line: Line, goes_right: bool) -> Line {
        line.0[self.word % WORDS] &= !self.clears[usize::from(goes_right)];
        line
    }
}

/// A feature that the table reads, and where its bins start in the index.
#[derive(Clone, Copy, Debug)]
struct Term {
    place: u32,
    start: u32,
}

/// A table that yields `N` lines a row. The default one clears no bit.
#[derive(Debug, Default)]
pub struct LookupTable<const N: usize> {
    terms: Box<[Term]>,
    index: Box<[[u16; N]]>,
    lines: Box<[Line]>,
}

impl<const N: usize> LookupTable<N> {
    /// Builds the table, unless it would take more than `room` bytes.
    pub fn new(mut effects: Vec<Effect<'_>>, binner: &Binner, room: usize) -> Option<Self> {
        effects.sort_by_key(|effect| {
            let cut = if let Right::Above(cut) = effect.condition.right { cut } else { 0 };
            (effect.condition.place, effect.word / WORDS, cut)
        });
        let (mut terms, mut index, mut lines) = (Vec::new(), Vec::new(), Lines::new());
        for effects in effects.chunk_by(|a, b| a.condition.place == b.condition.place) {
            let (place, start) = (effects[0].condition.place, index.len());
            let end = start + binner.bin_count(place);
            if end * size_of::<[u16; N]>() + size_of_val(&*lines.distinct) > room {
                return None;
            }
            terms.push(Term { place: place as u32, start: start as u32 });
            index.resize(end, [0; N]);
            for effects in effects.chunk_by(|a, b| a.word / WORDS == b.word / WORDS) {
                let column = index[start..].iter_mut().map(|it| &mut it[effects[0].word / WORDS]);
                lines.fill(column, effects)?;
            }
        }
        let table = Self { terms: terms.into(), index: index.into(), lines: lines.distinct.into() };
        (table.bytes() <= room).then_some(table)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.terms) + size_of_val(&*self.index) + size_of_val(&*self.lines)
    }

    /// The bits that no split clears for this row.
    #[inline(always)]
    pub fn look_up<L: Lanes>(&self, lanes: L, bins: &[u32]) -> [L::Words; N] {
        let mut left = [lanes.load(FULL); N];
        for term in &self.terms {
            let numbers = &self.index[(term.start + bins[term.place as usize]) as usize];
            for part in 0..N {
                let line = self.lines[usize::from(numbers[part])];
                left[part] = lanes.and(left[part], lanes.load(line));
            }
        }
        left
    }
}

/// The distinct lines of a table being built. The first is full.
struct Lines {
    distinct: Vec<Line>,
    numbers: HashMap<Line, u16>,
}

impl Lines {
    fn new() -> Self {
        Self { distinct: vec![FULL], numbers: HashMap::from_iter([(FULL, 0)]) }
    }

    fn number_of(&mut self, line: Line) -> Option<u16> {
        let next = u16::try_from(self.distinct.len()).ok()?;
        Some(*self.numbers.entry(line).or_insert_with(|| {
            self.distinct.push(line);
            next
        }))
    }

    /// Numbers each bin's line under `effects`, which share a feature and are sorted by cut.
    fn fill<'a>(
        &mut self,
        numbers: impl Iterator<Item = &'a mut u16>,
        effects: &[Effect<'_>],
    ) -> Option<()> {
        let line_of = |bin: u32| {
            effects.iter().fold(FULL, |line, it| it.applied_to(line, it.condition.goes_right(bin)))
        };
        let mut numbers = numbers.zip(0..);
        let is_ordered = matches!(effects[0].condition.right, Right::Above(_));
        for (number, bin) in numbers.by_ref().take(if is_ordered { 1 } else { usize::MAX }) {
            *number = self.number_of(line_of(bin))?;
        }
        // As the bin increases, the splits change from left to right one at a time.
        let mut going_left = vec![FULL; effects.len() + 1];
        for (first, effect) in effects.iter().enumerate().rev() {
            going_left[first] = effect.applied_to(going_left[first + 1], false);
        }
        let (mut turned, mut going_right, mut current) = (0, FULL, None);
        for (number, bin) in numbers {
            for effect in effects[turned..].iter().take_while(|it| it.condition.goes_right(bin)) {
                (going_right, current) = (effect.applied_to(going_right, true), None);
                turned += 1;
            }
            let line = || Line(Portable.and(going_right.0, going_left[turned].0));
            current = current.or_else(|| self.number_of(line()));
            *number = current?;
        }
        Some(())
    }
}
