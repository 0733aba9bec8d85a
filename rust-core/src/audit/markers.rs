//! Finds a number, such as -999, that has taken the place of NULL.

use super::chance::{share, surely_above};
use super::distribution::Distribution;
use super::numbers::Numbers;
use super::words::{percent, short};

/// A marker that is not far off must be in this many rows.
const LEAST_ROWS: u64 = 3;
/// A source may have several, such as -997, -998 and -999.
const MOST_MARKERS: usize = 3;
/// NULL is missed once the baseline had this share of it.
const SOME_NULLS: f64 = 0.01;
/// A value inside the range must have grown this many times, where NULL had this share.
const LEAST_GROWTH: f64 = 5.0;
const MANY_NULLS: f64 = 0.2;
/// The ends of the integer types.
const INTEGER_ENDS: [f64; 5] = [-32768.0, 32767.0, 65535.0, -2147483648.0, 2147483647.0];

/// Says which number is a marker, if one is. `extremes` are the exact ones of `now`.
pub fn find(now: &Distribution, before: &Distribution, extremes: [f64; 2]) -> Option<String> {
    let [numbers, earlier] = [Numbers::of(&now.values)?, Numbers::of(&before.values)?];
    let were_null = if now.nulls == 0 { before.share(|it| it.nulls) } else { 0.0 };
    let counts = [numbers.bins.first()?.1, numbers.bins.last()?.1];
    let is_marker = |&(value, count): &(f64, u64)| {
        is_code(value) && is_alone(value, &numbers, &earlier) && is_astray(value, count, &earlier)
            || were_null >= SOME_NULLS && count >= LEAST_ROWS && is_stand_in(value, &earlier)
    };
    let (value, count) = extremes.into_iter().zip(counts).find(is_marker).or_else(|| {
        let (value, count) = numbers.commonest();
        let was = earlier.share_at(value) * (1.0 - were_null);
        let has_leapt = share(count, now.rows()) >= were_null / 2.0
            && surely_above(count, now.rows(), (LEAST_GROWTH * was).max(were_null / 4.0));
        // A column with one value is frozen instead.
        (were_null >= MANY_NULLS && has_leapt && count < now.rows()).then_some((value, count))
    })?;
    Some(format!(
        "seems to hold {} as a marker for NULL, in {count} of {} rows; NULL went from {} in the \
         baseline to {}",
        short(value, 10),
        now.rows(),
        percent(before.share(|it| it.nulls)),
        percent(now.share(|it| it.nulls))
    ))
}

/// Whether a number is all nines, such as -99, 9999 or 999.9, or the end of an integer type.
fn is_code(value: f64) -> bool {
    let is_nines = |digits: String| digits.bytes().all(|it| matches!(it, b'9' | b'.'));
    let spellings = [value.abs().to_string(), (value.abs() as f32).to_string()];
    value.abs() >= 99.0 && spellings.into_iter().any(is_nines) || INTEGER_ENDS.contains(&value)
}

/// Whether few other values are near. A column that has moved as a whole may end in 99 by chance.
fn is_alone(value: f64, now: &Numbers, earlier: &Numbers) -> bool {
    let is_near = |it: &&([f64; 2], u64)| (it.0[0] - value).abs() < earlier.excess(value) / 2.0;
    now.bins.iter().filter(is_near).count() <= MOST_MARKERS
}

/// Whether a value lies too far from the earlier ones to be a real one.
fn is_astray(value: f64, count: u64, earlier: &Numbers) -> bool {
    let [lowest, highest] = earlier.range();
    value < 0.0 && lowest >= 0.0
        || (lowest - value).max(value - highest) > highest - lowest
        || count >= LEAST_ROWS && earlier.excess(value) > earlier.span() / 2.0
}

/// Whether a new value is one that people write for NULL.
fn is_stand_in(value: f64, earlier: &Numbers) -> bool {
    let is_apart = earlier.excess(value) > earlier.span() / 10.0;
    ([0.0, -1.0, -9.0].contains(&value) || is_code(value))
        && (is_apart || value < 0.0 && earlier.range()[0] == 0.0)
}
