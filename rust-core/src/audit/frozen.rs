//! Finds columns, and whole rows, that have stopped varying.

use super::chance::{share, surely_above};
use super::distribution::Distribution;
use super::numbers::Numbers;
use super::words::{percent, short};
use crate::error::quote;

/// A number that fills this share of the baseline may fill a batch, as 0 does on a day without
/// rain. A level must be more common for that.
const USUAL_NUMBER: f64 = 0.5;
const USUAL_LEVEL: f64 = 0.9;
/// So few whole numbers are flags or codes, and count as levels.
const MOST_CODES: usize = 5;
/// This many rows would have had another value, and no more than this part of them has.
const LEAST_OTHERS: f64 = 30.0;
const MOST_LEFT: f64 = 0.02;
/// The few values of a column that is mostly NULL may all come from one event.
const LEAST_FILLED: f64 = 0.2;
/// One row is repeated once it makes this share of all, and this many times what it can have made.
const LEAST_REPEATED: f64 = 0.1;
const LEAST_GROWTH: f64 = 5.0;
const LEAST_COPIES: u64 = 20;

/// Says what a column is stuck at, if it is.
pub fn column(now: &Distribution, before: &Distribution) -> Option<String> {
    let (value, count, was) = match (&now.levels, &before.levels) {
        (Some(levels), Some(earlier)) => {
            let (level, &count) = levels.iter().max_by_key(|it| it.1)?;
            let was = earlier.get(level).copied().unwrap_or(0);
            (quote(level), count, share(was, before.values.count()))
        }
        _ => {
            let numbers = Numbers::of(&now.values).filter(|it| it.is_exact)?;
            let (number, count) = numbers.commonest();
            let value = if now.are_levels { "one level".into() } else { short(number, 6) };
            (value, count, Numbers::of(&before.values)?.share_at(number))
        }
    };
    let present = now.values.count();
    let expected = present as f64 * (1.0 - was);
    let are_codes = before.are_whole && before.values.bins().count() <= MOST_CODES;
    let is_frozen = was < if now.are_levels || are_codes { USUAL_LEVEL } else { USUAL_NUMBER }
        && expected >= LEAST_OTHERS
        && present.saturating_sub(count) as f64 <= MOST_LEFT * expected
        && share(count, now.rows()) >= LEAST_FILLED
        && before.most_alike() < before.values.count();
    is_frozen.then(|| {
        format!(
            "is frozen: it holds {value} in {count} of {} rows, against {} of the baseline's \
             values; exempt it if a batch's rows share it by design",
            now.rows(),
            percent(was)
        )
    })
}

/// Says that one row is repeated, given the `copies` of the commonest among `rows`, and the
/// baselines of the columns that vary within a batch.
pub fn row<'a>(
    copies: u64,
    rows: u64,
    columns: impl Iterator<Item = &'a Distribution>,
) -> Option<String> {
    // No row of the baseline was more common than any of its values.
    let commonest = |it: &Distribution| {
        it.share(|it| it.most_alike().max(it.nulls.saturating_add(it.rejected)))
    };
    let most = columns.map(commonest).reduce(f64::min)?;
    let usual = (LEAST_GROWTH * most).min((1.0 + most) / 2.0).max(LEAST_REPEATED);
    (copies >= LEAST_COPIES && surely_above(copies, rows, usual)).then(|| {
        format!(
            "one row is repeated: its features fill about {} of the {rows} rows; check the joins",
            percent(share(copies, rows))
        )
    })
}
