//! Tells the features that come from a date, such as the month. All rows of a night share them, and
//! they leave the baseline's range by design. A baseline holds no dates, so only names can tell.

use super::distribution::Distribution;

const PARTS: [&str; 24] = [
    "year",
    "yr",
    "quarter",
    "qtr",
    "season",
    "month",
    "mnth",
    "mon",
    "week",
    "wk",
    "weekofyear",
    "day",
    "dom",
    "mday",
    "dayofmonth",
    "weekday",
    "dow",
    "wday",
    "dayofweek",
    "weekend",
    "workday",
    "workingday",
    "holiday",
    "yearmonth",
];
/// These may have too many values for a histogram to keep apart.
const DAYS: [&str; 6] = ["date", "dt", "doy", "yday", "dayofyear", "timestamp"];
/// With these, the name is that of something else, such as `orders_per_day` or `hour_of_day`.
const OTHERS: [&str; 9] =
    ["per", "last", "past", "prev", "since", "time", "hour", "birth", "nights"];

/// Whether a feature of this name and baseline is a part of the date.
pub fn is_part_of_date(name: &str, before: &Distribution) -> bool {
    let words = words(name);
    let has = |list: &[&str]| words.iter().any(|it| list.contains(&it.as_str()));
    let has_few_values = before.are_levels || before.values.is_exact();
    !has(&OTHERS)
        && (has(&DAYS) || has(&["day"]) && has(&["year"]) || has(&PARTS) && has_few_values)
}

/// The words of `order_month`, `OrderMonth` or `month12`, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let is_within = |first: &char, second: &char| {
        first.is_alphabetic()
            && second.is_alphabetic()
            && !(first.is_lowercase() && second.is_uppercase())
    };
    letters.chunk_by(is_within).map(|word| String::from_iter(word).to_lowercase()).collect()
}
