//! Results that Python gives.

use super::*;
use crate::kernels::{Data, Kernel, MODULO, Params};
use crate::lane::Type;
use crate::texts::TextTable;

fn of_text(kernel: &Kernel, data: impl Data, text: &str) -> Option<String> {
    let (texts, mut result) = (&mut TextTable::default(), [0.0]);
    let lanes = [texts.lane(text)];
    kernel.evaluate(&Params::new(data), (&lanes, &[Type::Text]), texts, &mut result);
    match kernel == &PARSE_IN_FORMAT {
        true => (!result[0].is_nan()).then(|| (result[0] / 1e6).to_string()),
        false => texts.get(result[0]).map(String::from),
    }
}

#[test]
fn division_and_rounding_are_pythons() {
    for (kernel, a, b, expected) in [
        (&FLOOR_DIVIDE, 1.0, 0.1, 9.0),
        (&FLOOR_DIVIDE, -7.0, 2.0, -4.0),
        (&FLOOR_DIVIDE, -1.0, f64::INFINITY, -1.0),
        (&MODULO, -7.0, 2.0, 1.0),
        (&MODULO, 7.0, -2.0, -1.0),
        (&ROUND_DECIMAL, 2.675, 2.0, 2.67),
        (&ROUND_DECIMAL, 0.125, 2.0, 0.12),
    ] {
        assert_eq!(kernel.with([b]).of(a), expected, "{kernel:?} of {a} and {b}");
    }
}

#[test]
fn the_calendar_reaches_from_the_year_1_to_9999() {
    for (day, date) in
        [(-719_162.0, [1, 1, 1]), (19_782.0, [2024, 2, 29]), (2_932_896.0, [9999, 12, 31])]
    {
        let [year, month, place] = date.map(f64::from);
        assert_eq!(
            [&YEAR_OF, &MONTH_OF, &DAY_OF].map(|it| it.alone().of(day)),
            [year, month, place]
        );
        assert_eq!(FIRST_DAY.alone().of(12.0 * year + month - 1.0), day - place + 1.0);
    }
}

#[test]
fn times_are_read_as_strptime_reads_them() {
    for (format, text, seconds) in [
        ("%d/%m/%Y", "1/2/1970", Some("2678400")),
        ("%Y%m%d", "1970131", Some("2592000")),
        ("%d %b %y %I:%M %p", "01  JAN 70 12:30 pm", Some("45000")),
        ("%Y-%m-%d %S.%f", "1970-01-01 01.5", Some("1.5")),
        ("%Y-%m-%d", "2023-02-29", None),
        ("%Y-%m-%d", "2023-02-28 ", None),
        ("%B", "ma€", None),
    ] {
        let format = TimeFormat::new(format).unwrap();
        assert_eq!(of_text(&PARSE_IN_FORMAT, format, text).as_deref(), seconds, "{text}");
    }
    assert!(["%z", "%d%d", "%"].iter().all(|it| TimeFormat::new(it).is_err()));
}

#[test]
fn slices_and_splits_count_code_points() {
    assert_eq!(of_text(&SLICE, Span(-3, i64::MAX), "Zürich").as_deref(), Some("ich"));
    assert_eq!(of_text(&SLICE, Span(1, -4), "Zürich").as_deref(), Some("ü"));
    assert_eq!(of_text(&SLICE, Span(4, i64::MIN), "Zürich").as_deref(), Some(""));
    for (separator, cuts, from_end, item, expected) in [
        ("", 1, false, 1, Some("b c ")),
        ("", 1, true, 0, Some(" a  b")),
        ("", usize::MAX, false, -1, Some("c")),
        (" ", usize::MAX, false, 2, Some("")),
        ("b", 1, true, -3, None),
    ] {
        let split = Split { separator: separator.into(), cuts, from_end, item };
        assert_eq!(of_text(&PART, split, " a  b c ").as_deref(), expected);
    }
}

#[test]
fn no_replacement_grows_a_text_without_bound() {
    let doubling = || Pattern::new("(a)", usize::MAX, vec![("a".into(), Some(1))]).unwrap();
    assert_eq!(of_text(&SUBSTITUTE, doubling(), "banana").as_deref(), Some("baanaanaa"));
    assert_eq!(of_text(&SUBSTITUTE, doubling(), &"a".repeat(MOST_GROWN_BYTES)), None);
    assert!(Pattern::new("((a{999}){999}){999}", 0, Vec::new()).is_err());
}
