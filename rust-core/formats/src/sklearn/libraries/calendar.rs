//! Columns of dates and times, and the numbers that pandas takes from them.

use jiff::civil::{DateTime, date};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{CALENDAR_FIELD, CalendarField};
use scoredata_model::{Check, FeatureKind, Gap, NumberType, Type, Val};

use crate::sklearn::frame::{Column, Reader};

/// A field by the name that pandas or feature-engine has for it.
fn field(name: &str) -> Option<fn(DateTime) -> i32> {
    fn is_last(it: DateTime) -> bool {
        it.day() == it.days_in_month()
    }
    Some(match name {
        "year" => |it| it.year().into(),
        "semester" => |it| (i32::from(it.month()) + 5) / 6,
        "quarter" => |it| (i32::from(it.month()) + 2) / 3,
        "month" => |it| it.month().into(),
        "week" => |it| it.iso_week_date().week().into(),
        "day" | "day_of_month" => |it| it.day().into(),
        "dayofweek" | "day_of_week" | "weekday" => |it| it.weekday().to_monday_zero_offset().into(),
        "dayofyear" | "day_of_year" => |it| it.day_of_year().into(),
        "hour" => |it| it.hour().into(),
        "minute" => |it| it.minute().into(),
        "second" => |it| it.second().into(),
        "weekend" => |it| (it.weekday().to_monday_zero_offset() > 4).into(),
        "month_start" => |it| (it.day() == 1).into(),
        "month_end" => |it| is_last(it).into(),
        "quarter_start" => |it| (it.day() == 1 && it.month() % 3 == 1).into(),
        "quarter_end" => |it| (is_last(it) && it.month() % 3 == 0).into(),
        "year_start" => |it| (it.day_of_year() == 1).into(),
        "year_end" => |it| (is_last(it) && it.month() == 12).into(),
        "leap_year" => |it| it.in_leap_year().into(),
        "days_in_month" => |it| it.days_in_month().into(),
        "ordinal" => |it| (it.date().duration_since(date(1, 1, 1)).as_hours() / 24 + 1) as i32,
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// The value of a raw column as a time. A step that `is_strict` raises an error for a gap.
    pub(super) fn time(&mut self, column: &Column<'a>, is_strict: bool) -> Result<Val> {
        let is_unused = |kind: &FeatureKind| matches!(kind, FeatureKind::Unused);
        if let Some(feature) = self.graph.feature_mut(column.val).filter(|it| is_unused(&it.kind)) {
            feature.kind = FeatureKind::Time;
        }
        if self.graph.type_of(column.val) != Type::Timestamp || !column.fills.is_empty() {
            let what = format_args!("the column {} as a time, and also", quote(&*column.name));
            return Err(Error::unsupported(
                format_args!("{what} as the input of another step,"),
                "take its parts first, and drop it",
            ));
        }
        if is_strict {
            self.require(column.val, Check::ANY, Gap::Optional)?;
        }
        Ok(column.val)
    }

    /// One field of a column of times. It is missing where the time is.
    pub(super) fn time_field(&mut self, column: &Column<'a>, name: &str) -> Result<Column<'a>> {
        let field = field(name).ok_or_else(|| {
            let what = format_args!("the part {} of a date", quote(name));
            Error::unsupported(what, "compute it in SQL")
        })?;
        let time = self.time(column, false)?;
        let val = self.graph.apply(time, CALENDAR_FIELD.given(CalendarField(field)))?;
        Ok(column.coded(val, NumberType::Int(8)))
    }
}
