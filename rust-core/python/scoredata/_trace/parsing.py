"""`pandas.to_datetime`, for one row."""

from __future__ import annotations

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.tslibs.parsing import guess_datetime_format

from . import tables
from .tape import Node, both, call, case, forbid, missing, negate, node, refuse, unknown
from .texts import spell
from .times import steady, to_span
from .values import Value, by_parts, choose, lift, typed

NO_TIMES = ["", "NaT", "nat", "NAT", "nan", "NaN", "NAN"]
OFFSET = r"(?:Z|([+-])([0-9]{2}):?([0-9]{2}))\z"


@by_parts
def to_time(value: Value, errors: str = "raise", **settings: Any) -> Value:
    """`pandas.to_datetime`."""
    others = set(settings) - {"format", "dayfirst", "utc", "unit", "cache", "infer_datetime_format"}
    if others or errors not in ("raise", "coerce"):
        unknown(f"to_datetime with {', '.join(others) or errors}")
    value, form = value.plain, settings.get("format")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        examples = pd.Series([value.example], dtype=None if value.example is None else value.dtype)
        dtype = pd.to_datetime(examples, errors="coerce", **settings).dtype
        if value.kind in ("time", "gap"):
            return Value(
                (steady(value) if settings.get("utc") else value).node,
                "time",
                dtype,
                pd.NaT,
                value.example,
            )
        if value.kind != "text" and not form:
            return Value(to_span(value, settings.get("unit")).node, "time", dtype, pd.NaT)
        if value.kind != "text":
            value = typed(spell(typed(value.node, "int")), "text")
        guess = guess_datetime_format(str(value.example), dayfirst=settings.get("dayfirst", False))
    if not form and not settings.get("dayfirst") and re.match("%d.%m", guess or ""):
        what = "to_datetime guesses from other rows that the day comes first"
        refuse(what, "Give it a format, or dayfirst=True")
    parsed = _parse(value.node, form, guess or "%Y-%m-%d", errors == "coerce", settings)
    if pd.isna(pd.to_datetime(pd.Series(["9999-12-31"]), errors="coerce")[0]):
        # Before release 3, pandas holds only the years from 1677 to 2262.
        is_held = call("less", call("absolute", parsed), 2.0**63 / 1000)
        parsed = case(is_held, parsed, np.nan)
    if errors == "raise":
        is_stated = negate(tables.is_in(value, [*NO_TIMES, value.gap]).node)
        forbid(
            both(is_stated, missing(parsed)), "gives text that is no date in the expected format"
        )
    return Value(parsed, "time", dtype, pd.NaT)


def _parse(text: Node, form: Any, guess: str, coerces: bool, settings: dict[str, Any]) -> Node:
    is_stated = form not in (None, "mixed", "ISO8601")
    used, given, offset = form if is_stated else guess, text, None
    if used.endswith("%z"):
        used, text = used[:-2], node("substitute", text, numbers=[1], texts=[OFFSET, ""])
        offset = _offset(given)
        if not settings.get("utc"):
            forbid(call("less", 0, call("absolute", offset)), "has an offset, which needs utc=True")
    parsed = node("parse_time", text, texts=[used])
    if not is_stated:
        # pandas takes the format from a batch's first row, so another has no one answer.
        iso = node("parse_iso_time", text)
        if form or not coerces:
            parsed = call("coalesce", parsed, iso)
        if coerces:
            has_digits = node("matches", text, texts=["[0-9]"]) if form else negate(missing(iso))
            forbid(both(missing(parsed), has_digits), "is a date in another format than the first")
    return parsed if offset is None else call("subtract", parsed, offset)


def _offset(text: Node) -> Node:
    sign, hours, minutes = (node("extract", text, numbers=[it], texts=[OFFSET]) for it in (1, 2, 3))
    total = call(
        "add", call("multiply", node("parse_number", hours), 60), node("parse_number", minutes)
    )
    unit = choose(call("equal", sign, lift("-").node), -60e6, 60e6).node
    return call("coalesce", call("multiply", total, unit), 0)
