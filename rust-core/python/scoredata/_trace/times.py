"""Dates, times and durations, for one row. All are numbers of microseconds on a wall clock."""

from __future__ import annotations

import calendar
import datetime
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from . import numbers, tables
from .tape import Node, both, call, case, forbid, missing, negate, node, refuse, unknown
from .texts import Text, join, spell
from .values import OBJECT, Value, lane, lift, typed

SECOND, DAY = 1e6, 86_400e6
ORDERINGS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")
FORMATS = {"Y": ("year", 4), "m": ("month", 2), "d": ("day", 2), "H": ("hour", 2)}
FORMATS |= {"M": ("minute", 2), "S": ("second", 2), "j": ("dayofyear", 3)}
CLOCK = "Give the date as a column of the table, or fix it in fit"


def _over(x: Node, unit: float) -> Node:
    return call("floor_divide", x, unit)


def _rest(x: Node, unit: float) -> Node:
    return call("subtract", x, call("multiply", _over(x, unit), unit))


def _months(day: Node) -> Node:
    return call(
        "add", call("multiply", node("year", day), 12), call("subtract", node("month", day), 1)
    )


def _month_length(months: Node) -> Node:
    return call("subtract", node("first_day", call("add", months, 1)), node("first_day", months))


def _weekday(day: Node) -> Node:
    return _rest(call("add", day, 3), 7)


def _of_year(day: Node) -> Node:
    first = node("first_day", call("multiply", node("year", day), 12))
    return call("add", call("subtract", day, first), 1)


def _thursday(day: Node) -> Node:
    return call("add", call("subtract", day, _weekday(day)), 3)


def _is_last(day: Node) -> Node:
    return call("equal", node("day", call("add", day, 1)), 1)


def _is_first(day: Node) -> Node:
    return call("equal", node("day", day), 1)


def _in_months(day: Node, *months: int) -> Node:
    return tables.is_in(typed(node("month", day), "int"), months).node


OF_DAY: dict[str, tuple[Callable[[Node], Node], int]] = {
    "year": (lambda day: node("year", day), 0),
    "month": (lambda day: node("month", day), 12),
    "day": (lambda day: node("day", day), 31),
    "quarter": (lambda day: _over(call("add", node("month", day), 2), 3), 4),
    "iso_year": (lambda day: node("year", _thursday(day)), 0),
    "iso_day": (lambda day: call("add", _weekday(day), 1), 7),
    "week": (lambda day: _over(call("add", _of_year(_thursday(day)), 6), 7), 53),
}
OF_DAY |= dict.fromkeys(["weekday", "dayofweek", "day_of_week"], (_weekday, 6))
OF_DAY |= dict.fromkeys(["dayofyear", "day_of_year"], (_of_year, 366))
OF_DAY |= dict.fromkeys(
    ["days_in_month", "daysinmonth"], (lambda it: _month_length(_months(it)), 31)
)
OF_TIME = {"hour": (3600e6, 24), "minute": (60e6, 60), "second": (SECOND, 60)}
FLAGS: dict[str, Callable[[Node], Node]] = {
    "is_month_start": _is_first,
    "is_month_end": _is_last,
    "is_quarter_start": lambda day: both(_is_first(day), _in_months(day, 1, 4, 7, 10)),
    "is_quarter_end": lambda day: both(_is_last(day), _in_months(day, 3, 6, 9, 12)),
    "is_year_start": lambda day: both(_is_first(day), _in_months(day, 1)),
    "is_year_end": lambda day: both(_is_last(day), _in_months(day, 12)),
    "is_leap_year": lambda day: call(
        "equal", _month_length(call("add", call("multiply", node("year", day), 12), 1)), 29
    ),
}


def part(value: Value, name: str) -> Value | None:
    """An attribute of `Series.dt`, if it is known."""
    time, day, most = value.node, _over(value.node, DAY), 0
    if value.kind == "span":
        made = {"days": day, "seconds": _over(_rest(time, DAY), SECOND)}.get(name)
        return typed(made, "int") if made else None
    if name in FLAGS:
        return typed(FLAGS[name](day), "bool")
    if name == "date":
        return Value(call("multiply", day, DAY), "time", OBJECT, pd.NaT)
    if name in OF_DAY:
        made, most = OF_DAY[name][0](day), OF_DAY[name][1]
    elif name in OF_TIME:
        unit, most = OF_TIME[name]
        made = _rest(_over(time, unit), most)
    else:
        return None
    domain = np.arange(most + 1, dtype="int32") if most else None
    return Value(made, "int", np.dtype("int32"), domain=domain)


def _part(value: Value, name: str) -> Value:
    return part(value, name) or unknown(f"{name} of a duration")


def floor(value: Value, freq: Any) -> Value:
    unit = pd.tseries.frequencies.to_offset(freq).nanos / 1000
    example = (
        None
        if value.example is None
        else pd.Timestamp(value.example).floor(freq)
        if value.kind == "time"
        else None
    )
    return value.at(call("multiply", _over(value.node, unit), unit), example=example)


def strftime(value: Value, date_format: str) -> Value:
    pieces: list[Any] = []
    for at, piece in enumerate(re.split("%(.)", date_format)):
        if at % 2 == 0:
            pieces.append(piece)
        elif piece in FORMATS:
            name, width = FORMATS[piece]
            pieces.append(Text(spell(_part(value, name))).rjust(width, "0"))
        elif piece in "AaBb":
            days = calendar.day_name if piece == "A" else calendar.day_abbr
            months = calendar.month_name if piece == "B" else calendar.month_abbr
            name, names = ("weekday", days) if piece in "Aa" else ("month", months)
            pieces.append(tables.from_codes(_part(value, name).node, list(names)))
        else:
            unknown(f"strftime with %{piece}")
    return join(*pieces)


METHODS: dict[str, Callable[..., Value]] = {
    "normalize": lambda value: floor(value, "D"),
    "floor": floor,
    "strftime": strftime,
    "day_name": lambda value: strftime(value, "%A"),
    "month_name": lambda value: strftime(value, "%B"),
    "total_seconds": lambda value: typed(call("divide", value.node, SECOND), "float"),
    "tz_localize": lambda value, tz: steady(_in_zone(value, tz)),
    "tz_convert": lambda value, tz: _in_zone(_converted(steady(value), tz), tz),
}


def _converted(value: Value, zone: Any) -> Value:
    """A time in UTC on the clock of a zone, by a table of when that clock is set."""
    instants = pd.date_range("1970", "2100", freq="15min", tz="UTC")
    utc, local = (
        it.tz_localize(None).to_numpy().astype("M8[us]").astype(float)
        for it in (instants, instants.tz_convert(zone or "UTC"))
    )
    changes = np.flatnonzero(np.diff(local - utc, prepend=np.inf))
    period = node("bucket", value.node, numbers=[*utc[changes], utc[-1]])
    offset = tables.take(period, [np.nan, *(local - utc)[changes]], np.nan, 0)
    forbid(missing(offset), "is before 1970 or after 2099, where a time zone is not followed")
    return value.at(call("add", value.node, offset))


def _in_zone(value: Value, zone: Any) -> Value:
    plain = pd.Series([], dtype=value.dtype).dt.tz_localize(None)
    return value.at(value.node, dtype=plain.dt.tz_localize(zone).dtype)


def steady(value: Value) -> Value:
    """A time whose clock never jumps."""
    zone = getattr(value.dtype, "tz", None)
    if zone is not None and zone.utcoffset(None) != datetime.timedelta(0):
        refuse(f"arithmetic in the time zone {zone} cannot be recorded", "Use UTC, or no zone")
    return value


def arithmetic(function: Any, *given: Value) -> Value:
    """A ufunc of which an operand is a time or a duration."""
    name = function.__name__
    values = [
        lift(pd.Timestamp(it.example)) if it.kind == "text" and it.is_constant else it
        for it in given
    ]
    model = next(it for it in values if it.kind in ("time", "span"))
    kinds = [model.kind if it.kind == "gap" else it.kind for it in values]
    lanes = [typed(steady(it).node, "float") for it in values]
    if name in ("isnat", "isnan"):
        return typed(missing(model.node), "bool")
    if "text" in kinds:
        unknown(f"{name} of a time and a text")
    made = numbers.compute(function, *lanes)
    if name in ORDERINGS or (kinds == ["span", "span"] and name.endswith("divide")):
        return made
    if name == "subtract" and kinds == ["time", "time"]:
        return typed(made.node, "span")
    if name in ("add", "subtract", "maximum", "minimum", "absolute", "negative"):
        return next((it for it in values if it.kind == "time"), model).at(made.node)
    if name in ("multiply", "divide", "true_divide") and "time" not in kinds:
        return model.at(call("trunc", made.node))
    unknown(f"{name} of times")


def shifted(value: Value, offset: Any, sign: int) -> Value:
    """A time plus or minus a `DateOffset`."""
    if isinstance(offset, (pd.offsets.Tick, pd.offsets.Day)):
        return value.at(call("add", steady(value).node, sign * offset.nanos / 1000))
    day = _over(value.node, DAY)
    if type(offset) is pd.offsets.MonthEnd and sign * offset.n in (0, 1):
        after = node("first_day", call("add", _months(call("add", day, sign * offset.n)), 1))
        days = call("subtract", after, call("add", day, 1))
        return value.at(call("add", value.node, call("multiply", days, DAY)))
    steps = {key: sign * offset.n * it for key, it in offset.kwds.items()}
    if type(offset) is not pd.DateOffset or not steps or any(it[-1] != "s" for it in steps):
        unknown(f"the offset {offset}")
    months = call("add", _months(day), 12 * steps.pop("years", 0) + steps.pop("months", 0))
    place = numbers.COMPOSED["minimum"](node("day", day), _month_length(months))
    days = call("subtract", call("add", node("first_day", months), place), call("add", day, 1))
    moved = call("add", value.node, call("multiply", days, DAY))
    return value.at(call("add", moved, lane(datetime.timedelta(**steps))))


def to_count(value: Value) -> Value:
    """`astype("int64")`, in the unit of the column."""
    forbid(missing(value.node), "is a missing time, which cannot become an integer")
    unit: Any = getattr(value.dtype, "unit", None) or np.datetime_data(value.dtype)[0]
    micros = np.timedelta64(1, unit) / np.timedelta64(1, "us")
    time = steady(value).node
    return typed(call("multiply", time, 1000) if unit == "ns" else _over(time, micros), "int")


def from_fields(year: Value, month: Value, day: Value, coerces: bool = False) -> Value:
    months = call("add", call("multiply", year.node, 12), call("subtract", month.node, 1))
    days = call("add", node("first_day", months), call("subtract", day.node, 1))
    is_sound = both(
        call("equal", node("day", days), day.node), call("equal", node("month", days), month.node)
    )
    if not coerces:
        forbid(negate(is_sound), "gives no date")
    return typed(case(is_sound, call("multiply", days, DAY), np.nan), "time")


def to_span(value: Value, unit: Any = None) -> Value:
    if value.kind == "span":
        return value
    scale = pd.Timedelta(1, unit=unit or "ns") / pd.Timedelta(1, unit="us")
    return typed(call("rint", call("multiply", numbers.as_number(value).node, scale)), "span")
