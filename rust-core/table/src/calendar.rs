//! Zones and calendars, as the Java programs that write tables mean them.

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

pub const NANOS_A_SECOND: i64 = 1_000_000_000;
pub const SECONDS_A_DAY: i64 = 86_400;
/// 15 October 1582, in days since 1970.
pub const FIRST_GREGORIAN_DAY: i64 = -141_427;

/// The zone that Java calls `name`.
pub fn zone(name: &str) -> Result<TimeZone, String> {
    // Java also writes fixed offsets, as in `GMT+09:00`, whose sign POSIX would reverse.
    let offset = name.trim_start_matches(['G', 'M', 'T', 'U', 'C']);
    let text = if offset.starts_with(['+', '-']) { offset } else { name };
    (DateTimeParser::new().parse_time_zone(if name == "Z" { "UTC" } else { text }))
        .map_err(|_| format!("its times are in the unknown zone {name:?}"))
}

/// By how many seconds a zone's clock is ahead at an instant, in seconds since 1970.
pub fn offset(zone: &TimeZone, seconds: i64) -> i64 {
    let [least, most] = [Timestamp::MIN, Timestamp::MAX].map(Timestamp::as_second);
    let instant = Timestamp::from_second(seconds.clamp(least, most));
    instant.map_or(0, |instant| zone.to_offset(instant).seconds().into())
}

/// The day whose Gregorian date is the one that Java's older classes give `day`. Those use the
/// Julian calendar before its reform.
pub fn from_julian(day: i64) -> i64 {
    if !(i32::MIN.into()..FIRST_GREGORIAN_DAY).contains(&day) {
        return day;
    }
    // Julian years since March of 4801 BC. The Gregorian calendar drops three leap days in 400.
    let years = (4 * (day + 2_472_670) + 3).div_euclid(1461);
    day + 38 - years.div_euclid(100) + years.div_euclid(400)
}
