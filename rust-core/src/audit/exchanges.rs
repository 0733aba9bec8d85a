//! Finds pairs of columns that a baseline shows to have changed places.

use super::baseline::Baseline;
use super::chance::share;
use super::distribution::Distribution;
use super::numbers::Numbers;
use super::state::Tally;
use crate::input::InputKind;

/// The stability index of a column with a stranger's baseline, and with its own, past chance.
const STRANGE_INDEX: f64 = 0.5;
const FAMILIAR_INDEX: f64 = 0.1;
/// The shares of foreign values in two columns add up to this, and to a quarter of that if swapped.
const LEAST_FOREIGN: f64 = 0.5;
const MUCH_FEWER: f64 = 4.0;
const LEAST_ROWS: u64 = 30;

/// One column, with the numbers of its rows and of its baseline.
struct Column<'a> {
    now: &'a Distribution,
    before: &'a Distribution,
    numbers: Option<[Numbers; 2]>,
    is_strange: bool,
    /// The share of its values that are foreign to its own baseline.
    foreign: f64,
}

/// The pairs of inputs that seem swapped, the likeliest first. An input may be in several.
pub fn find(inputs: &[Tally], [now, before]: [&Baseline; 2]) -> Vec<[usize; 2]> {
    let columns: Vec<_> = now.features.iter().zip(&before.features).map(Column::new).collect();
    let mut pairs = Vec::new();
    for (first, tally) in inputs.iter().enumerate() {
        // Named levels are encoded by their positions, which mean nothing to another feature.
        let kind = Some(tally.profile.kind).filter(|&it| it != InputKind::Level);
        let rivals = tally.rivals.iter().map(|it| it.column);
        for second in rivals.filter(|&it| it > first && Some(inputs[it].profile.kind) == kind) {
            let pair = [&columns[first], &columns[second]];
            let foreign = crossed_foreign(pair);
            let given = pair[0].foreign + pair[1].foreign;
            let rank = if are_twins(pair) {
                0.0
            } else if foreign.is_some_and(|it| it <= LEAST_FOREIGN) && is_reversed(pair, second) {
                1.0
            } else if let Some(foreign) = foreign.filter(|it| it * MUCH_FEWER <= given)
                && given >= LEAST_FOREIGN
                && pair.iter().all(|it| it.is_strange)
            {
                4.0 + foreign - given
            } else {
                continue;
            };
            pairs.push((rank, [first, second]));
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs.into_iter().map(|it| it.1).collect()
}

impl<'a> Column<'a> {
    fn new((now, before): (&'a Distribution, &'a Distribution)) -> Self {
        let numbers = |it: &Distribution| {
            Numbers::of(&it.values).filter(|numbers| !it.are_levels && numbers.count >= LEAST_ROWS)
        };
        let numbers = numbers(now).zip(numbers(before)).map(<[_; 2]>::from);
        let is_strange =
            now.stability(before).is_some_and(|it| it.index > STRANGE_INDEX + it.by_chance);
        let foreign = numbers.as_ref().map_or(0.0, |[now, before]| now.foreign_to(before));
        Self { now, before, numbers, is_strange, foreign }
    }
}

/// The sum of the shares of foreign values, were each column in the other's place.
fn crossed_foreign(pair: [&Column<'_>; 2]) -> Option<f64> {
    let [first, second] = [pair[0].numbers.as_ref()?, pair[1].numbers.as_ref()?];
    Some(first[0].foreign_to(&second[1]) + second[0].foreign_to(&first[1]))
}

/// Whether each column is like the other's baseline, and unlike its own.
fn are_twins(pair: [&Column<'_>; 2]) -> bool {
    (0..2).all(|side| {
        let crossed = || pair[side].now.stability(pair[1 - side].before);
        pair[side].is_strange
            && crossed().is_some_and(|it| it.index < FAMILIAR_INDEX + it.by_chance / 2.0)
    })
}

/// Whether the column that was the lower in each row is now the higher. That counts only where
/// their ranges alone did not order them, as with a temperature and its dew point. A season may well
/// take one column past another that it has nothing to do with.
fn is_reversed(pair: [&Column<'_>; 2], second: usize) -> bool {
    let lower_share = |it: &Distribution| {
        let &(_, [lower, higher]) = it.order.iter().find(|it| it.0 == second)?;
        let rows = lower.saturating_add(higher);
        (rows >= LEAST_ROWS).then(|| share(lower, rows))
    };
    let (Some(now), Some(was)) = (lower_share(pair[0].now), lower_share(pair[0].before)) else {
        return false;
    };
    if (now > 0.5) == (was > 0.5) {
        return false;
    }
    // How often the second would be lower, and higher, in two rows drawn at random.
    let (mut passed, mut sides) = ([0.0; 2], [0.0; 2]);
    for counts in pair[0].before.values.beside(&pair[1].before.values) {
        let counts = counts.map(|it| it as f64);
        sides = [sides[0] + counts[0] * passed[1], sides[1] + counts[1] * passed[0]];
        passed = [passed[0] + counts[0], passed[1] + counts[1]];
    }
    let by_chance = sides[usize::from(was > 0.5)] / (sides[0] + sides[1]);
    by_chance >= (MUCH_FEWER * was.min(1.0 - was)).max(0.02)
}
