//! Recovers the hashes of the levels that training saw from the keys of the counters' tables.
//!
//! A key is a polynomial in its parts, with odd coefficients. So once all parts but one are
//! guessed, the last follows; and the guess was right if that fits in 32 bits, like a hash.

use std::collections::{HashMap, HashSet};

use scoredata_model::{Counter, KeyPart, Tallies};

/// The most keys that are solved, each for one guess, in tables of several parts.
const MOST_TRIES: usize = 1 << 25;

/// Adds the levels that `counters` have counted to `known`, which holds hashes by feature.
pub(super) fn add_counted(known: &mut HashMap<usize, Vec<u32>>, counters: &[Counter]) {
    let mut distinct = HashSet::new();
    let tables = counters.iter().map(|counter| &*counter.tallies);
    let mut tables: Vec<_> = tables.filter(|&it| distinct.insert(std::ptr::from_ref(it))).collect();
    tables.sort_by_key(|table| table.key().len());
    // Any table counts all training rows, so it lists every level of its features.
    let (mut complete, mut tries_left) = (HashSet::new(), MOST_TRIES);
    for table in tables {
        let is_open = |part: &KeyPart| part.level().is_some_and(|it| !complete.contains(&it));
        let mut open = table.key().iter().enumerate().filter(|(_, part)| is_open(part));
        let (Some((position, part)), None) = (open.next(), open.next()) else { continue };
        if let Some((feature, hashes)) =
            part.level().zip(solve(table, position, known, &mut tries_left))
        {
            known.entry(feature).or_default().extend(hashes);
            complete.insert(feature);
        }
    }
}

/// The hashes that the part at `position` has in a table's keys, unless that takes too many tries.
fn solve(
    table: &Tallies,
    position: usize,
    known: &HashMap<usize, Vec<u32>>,
    tries_left: &mut usize,
) -> Option<HashSet<u32>> {
    let mut guesses = vec![0_u64];
    for (at, part) in table.key().iter().enumerate().filter(|&(at, _)| at != position) {
        let values: Vec<u64> = match part.level() {
            Some(feature) => known.get(&feature)?.iter().map(|&it| KeyPart::widen(it)).collect(),
            None => vec![0, 1],
        };
        let tries =
            guesses.len().saturating_mul(values.len()).saturating_mul(table.keys().len().max(8));
        *tries_left = tries_left.checked_sub(tries)?;
        let terms = values.iter().map(|value| value.wrapping_mul(table.coefficient(at)));
        guesses =
            terms.flat_map(|term| guesses.iter().map(move |it| it.wrapping_add(term))).collect();
    }
    // Newton's method finds the inverse of an odd number.
    let factor = table.coefficient(position);
    let refine = |x: u64, _| x.wrapping_mul(2_u64.wrapping_sub(factor.wrapping_mul(x)));
    let inverse = (0..5).fold(factor, refine);
    let hash = |key: u64, guess: &u64| {
        Some(i32::try_from(key.wrapping_sub(*guess).wrapping_mul(inverse) as i64).ok()? as u32)
    };
    Some(table.keys().filter_map(|key| guesses.iter().find_map(|guess| hash(key, guess))).collect())
}
