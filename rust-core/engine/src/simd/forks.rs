//! The innermost loop of the sliced engine. Its bounds are checked once per tree, when it is built.

#![expect(unsafe_code)]

use super::{Lanes, Line};

/// The bitmask of the rows that pass a split: `planes[high] & (planes[high + 1] | planes[low])`.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub high: usize,
    pub low: usize,
}

impl Question {
    #[inline(always)]
    pub fn rows<L: Lanes>(self, lanes: L, planes: &[Line]) -> L::Words {
        rows(lanes, &planes[self.high], &planes[self.high + 1], &planes[self.low])
    }
}

#[inline(always)]
fn rows<L: Lanes>(lanes: L, high: &Line, next: &Line, low: &Line) -> L::Words {
    lanes.and(lanes.load(*high), lanes.or(lanes.load(*next), lanes.load(*low)))
}

/// Positions of lines, in bytes.
#[derive(Clone, Copy, Debug)]
struct Fork {
    from: u32,
    high: u32,
    low: u32,
}

/// A tree's splits, as operations on bitmasks of rows. All rows start at exit 0. Each *fork* is a
/// split that divides one exit's bitmask in two, and moves one part to a new exit.
#[derive(Debug)]
pub struct Forks {
    forks: Box<[Fork]>,
    /// No fork reads this plane or a later one.
    end_plane: usize,
}

impl Forks {
    /// Takes each fork's exit and question. Panics if that exit does not exist yet.
    pub fn new(forks: impl Iterator<Item = (usize, Question)>) -> Self {
        let mut end_plane = 0;
        // Cutting a position short leaves it aligned, and only makes it smaller.
        let offset = |line: usize| line.wrapping_mul(size_of::<Line>()) as u32;
        let checked = forks.enumerate().map(|(earlier, (from, Question { high, low }))| {
            assert!(from <= earlier, "a fork divides an exit that does not exist");
            end_plane = end_plane.max(high.saturating_add(2)).max(low.saturating_add(1));
            Fork { from: offset(from), high: offset(high), low: offset(low) }
        });
        Self { forks: checked.collect(), end_plane }
    }

    #[inline(always)]
    pub fn exit_count(&self) -> usize {
        self.forks.len() + 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.forks)
    }

    /// Fills the first lines of `reach` with the bitmask of the rows at each exit.
    #[inline(always)]
    pub fn follow(&self, lanes: impl Lanes, planes: &[Line], reach: &mut [Line]) {
        let (planes, reach) = (&planes[..self.end_plane], &mut reach[..self.exit_count()]);
        reach[0] = Line::splat(u32::MAX);
        let (planes, reach) = (planes.as_ptr(), reach.as_mut_ptr());
        for (earlier, fork) in self.forks.iter().enumerate() {
            // SAFETY: `new` found each offset to be that of a whole line, below `end_plane` or the
            // count of exits, and the slices were just cut to those lengths.
            unsafe {
                let (high, low) = (planes.byte_add(fork.high as _), planes.byte_add(fork.low as _));
                let from = reach.byte_add(fork.from as _);
                let here = lanes.load(*from);
                let moving = lanes.and(here, rows(lanes, &*high, &*high.add(1), &*low));
                *from = lanes.store(lanes.xor(here, moving));
                *reach.add(earlier + 1) = lanes.store(moving);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Forks, Line, Question};
    use crate::simd::Portable;

    #[test]
    #[should_panic(expected = "out of range")]
    fn a_plane_past_the_end_is_caught_before_any_read() {
        let forks = Forks::new([(0, Question { high: 1, low: 0 })].into_iter());
        forks.follow(Portable, &[Line::default(); 2], &mut [Line::default(); 2]);
    }
}
