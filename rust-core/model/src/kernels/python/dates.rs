//! The calendar, on plain numbers: a time is in microseconds since 1970 began, and a day in days.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::error::{Error, Result, quote};
use crate::kernels::text::{is_space, of_text};
use crate::kernels::{Data, timestamp};
use crate::lane::{NULL, Type};

const EPOCH: Date = jiff::civil::date(1970, 1, 1);
/// The calendar repeats every 400 years, weekdays and all.
const CYCLE_DAYS: i64 = 146_097;
const MONTHS: &str =
    "january february march april may june july august september october november december";

kernels! { DATES:
    /// A timestamp as a number.
    SINCE_EPOCH = each!(|time| time).takes(|it| it == [Type::Timestamp]);
    /// A number as a timestamp.
    AS_TIMESTAMP = each!(|time| time).gives(|_| Some(Type::Timestamp));
    /// The year of a day.
    YEAR_OF = each!(|day| part(day, |date, years| i64::from(date.year()) + years));
    /// Its month, from 1.
    MONTH_OF = each!(|day| part(day, |date, _| date.month().into()));
    /// Its place in the month, from 1.
    DAY_OF = each!(|day| part(day, |date, _| date.day().into()));
    /// The first day of a month, which is counted from January of the year 0.
    FIRST_DAY = each!(|month| first_day(month).unwrap_or(NULL));
    /// The time that a text spells in a format, or NULL if it spells none.
    PARSE_IN_FORMAT = of_text!(format: TimeFormat, |it| {
        read(&format.0, it, [1900, 1, 1, 0, 0, 0, 0, -1]).and_then(time_of).map(Datum::Lane)
    });
}

/// `of` is given a date in the first cycle from 1970, and the years that the day lies past that.
#[inline]
fn part(day: f64, of: impl Fn(Date, i64) -> i64) -> f64 {
    let (cycles, rest) = ((day as i64).div_euclid(CYCLE_DAYS), (day as i64).rem_euclid(CYCLE_DAYS));
    let start = Timestamp::from_second(rest * 86_400).ok().filter(|_| day.is_finite());
    start.map_or(NULL, |it| of(Offset::UTC.to_datetime(it).date(), 400 * cycles) as f64)
}

fn first_day(month: f64) -> Option<f64> {
    let month = Some(month).filter(|it| it.is_finite())? as i64;
    let (cycles, rest) = (month.div_euclid(4800), month.rem_euclid(4800));
    let first = Date::new((rest / 12) as i16, (rest % 12 + 1) as i8, 1).ok()?;
    Some(cycles as f64 * CYCLE_DAYS as f64 + (first.duration_since(EPOCH).as_hours() / 24) as f64)
}

/// A format of Python's `strptime`.
#[derive(Clone, Debug)]
pub struct TimeFormat(String);

impl TimeFormat {
    /// Checks the directives. That each occurs only once bounds the search for a reading.
    pub fn new(format: &str) -> Result<Self> {
        let mut unused = String::from("YymdHIMSfbBp");
        let takes = |part: &str| {
            part.chars().next().and_then(|it| unused.find(it)).map(|at| unused.remove(at)).is_some()
        };
        if format.len() > 100 || !format.split('%').skip(1).all(takes) {
            let what = format_args!("the time format {}", quote(format));
            return Err(Error::unsupported(what, "use %Y %y %m %b %B %d %H %I %p %M %S and %f"));
        }
        Ok(Self(format.to_owned()))
    }
}

impl Data for TimeFormat {
    fn size(&self) -> usize {
        self.0.size()
    }
}

/// Year, month, day, hour, minute, second, nanosecond, and the hour on a clock of twelve or -1.
type Fields = [i32; 8];

fn time_of([year, month, day, hour, minute, second, nanos, of_twelve]: Fields) -> Option<f64> {
    let hour = if of_twelve < 0 { hour } else { of_twelve % 12 + hour / 12 * 12 };
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    let seconds = i128::from(3600 * hour + 60 * minute + second);
    timestamp(date.duration_since(EPOCH).as_nanos() + seconds * 1_000_000_000 + i128::from(nanos))
}

/// Tries the longest reading of each directive first, as Python's regular expression does.
fn read(format: &str, text: &str, fields: Fields) -> Option<Fields> {
    let mut letters = format.chars();
    let directive = match letters.next() {
        None => return text.is_empty().then_some(fields),
        Some('%') => letters.next()?,
        Some(letter) if is_space(letter) => {
            let rest = text.strip_prefix(is_space)?.trim_start_matches(is_space);
            return read(format.trim_start_matches(is_space), rest, fields);
        }
        Some(letter) => {
            let rest = text.strip_prefix(|it: char| it.eq_ignore_ascii_case(&letter))?;
            return read(letters.as_str(), rest, fields);
        }
    };
    let go_on = |length: usize, field: usize, value: i32| {
        let mut fields = fields;
        fields[field] = value;
        read(letters.as_str(), &text[length..], fields)
    };
    let word = |word: &str, field, value| {
        text.get(..word.len()).filter(|it| it.eq_ignore_ascii_case(word))?;
        go_on(word.len(), field, value)
    };
    let (field, widths, range) = match directive {
        'p' => return word("am", 3, 0).or_else(|| word("pm", 3, 12)),
        'b' => return MONTHS.split(' ').zip(1..).find_map(|(it, month)| word(&it[..3], 1, month)),
        'B' => return MONTHS.split(' ').zip(1..).find_map(|(it, month)| word(it, 1, month)),
        'Y' => (0, 4..=4, 1..=9999),
        'y' => (0, 2..=2, 0..=99),
        'm' => (1, 1..=2, 1..=12),
        'd' => (2, 1..=2, 1..=31),
        'H' => (3, 1..=2, 0..=23),
        'M' => (4, 1..=2, 0..=59),
        'S' => (5, 1..=2, 0..=59),
        'f' => (6, 1..=9, 0..=999_999_999),
        _ => (7, 1..=2, 1..=12),
    };
    widths.rev().find_map(|width| {
        let digits = text.get(..width).filter(|it| it.bytes().all(|it| it.is_ascii_digit()))?;
        let number = digits.parse().ok().filter(|it| range.contains(it))?;
        let value = match directive {
            'y' => number + if number < 69 { 2000 } else { 1900 },
            'f' => number * 10_i32.pow(9 - width as u32),
            _ => number,
        };
        go_on(width, field, value)
    })
}
