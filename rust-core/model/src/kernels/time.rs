//! Kernels of dates and times. All are on a wall clock, without a time zone.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};

use super::kernel::Kernel;
use super::text::of_text;
use crate::lane::{NULL, Type};

kernels! { TIMES:
    /// The time that a text spells in ISO form without an offset, or NULL if it spells none.
    PARSE_TIME = of_text!(|it| parse(it).map(Datum::Lane)).gives(|_| Some(Type::Timestamp));
    /// The year.
    YEAR = part(each!(|time| of_date(time, Date::year)));
    /// The month, from 1.
    MONTH = part(each!(|time| of_date(time, |date| date.month().into())));
    /// The day of the week, from 0 for Monday.
    WEEKDAY = part(each!(|time| of_date(time, |it| it.weekday().to_monday_zero_offset().into())));
    /// The first time less the second, in microseconds.
    MICROSECONDS_BETWEEN = each!(|later, earlier| later - earlier).takes(are_times).overflowing();
}

const fn part(kernel: Kernel) -> Kernel {
    kernel.takes(are_times).gives(|_| Some(Type::Int))
}

fn are_times(types: &[Type]) -> bool {
    types.iter().all(|&it| it == Type::Timestamp)
}

fn of_date(time: f64, part: impl Fn(Date) -> i16) -> f64 {
    // The library's instants end a day before its dates do, so the last day goes by its number.
    let days = (time as i64).div_euclid(86_400_000_000);
    let date = jiff::Span::new().try_days(days).and_then(|it| EPOCH.date().checked_add(it));
    date.ok().filter(|_| !time.is_nan()).map_or(NULL, |date| part(date).into())
}

const EPOCH: DateTime = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);

fn parse(text: &str) -> Option<f64> {
    let text = Some(text.trim_ascii()).filter(|it| it.parse::<Timestamp>().is_err())?;
    timestamp(text.parse::<DateTime>().ok()?.duration_since(EPOCH).as_nanos())
}

/// The lane of the time so many nanoseconds after 1970 began, cut to microseconds. A lane holds
/// every time from 1685 to 2255, and whole seconds up to the year 9999.
pub fn timestamp(nanoseconds: i128) -> Option<f64> {
    let microseconds = nanoseconds.div_euclid(1000);
    Some(microseconds as f64).filter(|&lane| lane as i128 == microseconds)
}
