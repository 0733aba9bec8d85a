//! Finds numbers that have changed their sign.

use super::chance::{share, surely_above};
use super::distribution::Distribution;
use super::numbers::Numbers;
use super::words::short;

/// This many values must show it.
const LEAST_VALUES: u64 = 10;
const NEARLY_ALL: f64 = 0.95;
/// A season takes the median no further than this part of the range beyond the range's end.
const SEASON: f64 = 1.0 / 3.0;
/// Sound rows may have this share outside the usual range, and the other sign has a quarter of theirs.
const USUAL_STRAYS: f64 = 0.005;
const MUCH_FEWER: u64 = 4;

/// Says that the sign has changed, if it has.
pub fn find(now: &Distribution, before: &Distribution) -> Option<String> {
    let [numbers, earlier] = [Numbers::of(&now.values)?, Numbers::of(&before.values)?];
    let negated = [numbers.negated(), earlier.negated()];
    let has_changed = has_turned_negative(&numbers, &earlier)
        || has_turned_negative(&negated[0], &negated[1])
        || is_mirrored(&numbers, &negated[0], &earlier);
    has_changed.then(|| {
        let [[low, high], [first, last]] =
            [numbers.usual, earlier.usual].map(|ends| ends.map(|it| short(it, 3)));
        format!(
            "seems to have changed its sign: its values run from about {low} to {high}, and the \
             baseline's from {first} to {last}"
        )
    })
}

/// Whether nearly all numbers are negative, as the baseline's never were, or never so far.
fn has_turned_negative(now: &Numbers, before: &Numbers) -> bool {
    let negative = now.count_where(|[_, high]| high < 0.0);
    let signed = negative + now.count_where(|[low, _]| low > 0.0);
    let [lowest, highest] = before.range();
    let never_was = lowest >= 0.0 && highest > 0.0;
    let is_far = before.median > 0.0
        && before.usual[0] - now.median > SEASON * before.span()
        && before.excess(-now.median) < before.excess(now.median) / 2.0;
    negative >= LEAST_VALUES && share(negative, signed) >= NEARLY_ALL && (never_was || is_far)
}

/// Whether numbers of both signs have their long tail on the wrong side.
fn is_mirrored(now: &Numbers, negated: &Numbers, before: &Numbers) -> bool {
    let [first, last] = before.usual;
    let [strays, fewer] =
        [now, negated].map(|it| it.count_where(|[low, high]| high < first || low > last));
    let usual = USUAL_STRAYS.max(5.0 / before.count as f64);
    strays >= LEAST_VALUES
        && surely_above(strays, now.count, usual)
        && fewer <= strays / MUCH_FEWER
        && now.is_as_varied(before, 2.0)
}
