"""What an operator or a change of type means for values of any kind."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from . import numbers, parsing, tables, texts, times
from .tape import call, case, forbid, missing, node, number, unknown
from .values import OBJECT, TEXT, Value, by_parts, choose, is_gap, lift, typed

EQUALITIES = ("equal", "not_equal")


def apply(function: Any, *operands: Any) -> Value:
    """A ufunc of values and constants."""
    name = function.__name__
    for at, operand in enumerate(operands):
        if isinstance(operand, pd.offsets.BaseOffset) and name in ("add", "subtract"):
            return times.shifted(lift(operands[1 - at]), operand, 1 if name == "add" else -1)
    values = [lift(it) for it in operands]
    kinds = {it.kind for it in values}
    if name in EQUALITIES and "mixed" in kinds:
        mixed, other = sorted(values, key=lambda it: not it.parts)
        return by_parts(lambda part: apply(function, part, other))(mixed)
    if name in times.ORDERINGS and name not in EQUALITIES and any(it.is_category for it in values):
        model = next(it for it in values if it.is_category)
        ranks = [tables.position(it, list(tables.categories(model))) for it in values]
        return numbers.compute(function, *(typed(it, "int") for it in ranks))
    if kinds & {"time", "span"}:
        return times.arithmetic(function, *values)
    if "text" not in kinds or name.startswith("logical"):
        return numbers.compute(function, *values)
    if name == "add":
        return texts.join(*values)
    if kinds == {"text"} and name in times.ORDERINGS:
        made = texts.compare(name, values[0].node, values[1].node)
    elif name in EQUALITIES:
        node("operands", *(it.node for it in values))
        made = number(name == "not_equal")
    else:
        unknown(f"{name} of text")
    return numbers.with_gaps(typed(made, "bool"), values)


def real_type(dtype: Any) -> Any:
    """A type as pandas names it. While a function is traced, `int` and the like have stand-ins."""
    return pd.api.types.pandas_dtype(getattr(dtype, "_real", dtype))


def cast(value: Value, wanted: Any) -> Value:
    """`astype`."""
    dtype = real_type(wanted)
    if isinstance(dtype, pd.CategoricalDtype):
        return tables.as_category(value, dtype)
    if dtype == OBJECT:
        return replace(value, dtype=OBJECT)
    if dtype.kind in "OU":
        return as_text(value, getattr(wanted, "_real", wanted))
    if dtype.kind == "M" or (dtype.kind == "m" and value.kind == "span"):
        time = parsing.to_time(value) if dtype.kind == "M" else value
        unit = getattr(dtype, "unit", None) or np.datetime_data(dtype)[0]
        if unit not in ("ns", "us", "ms", "s", "D"):
            unknown(f"astype({dtype})")
        return replace(time if unit in ("ns", "us") else times.floor(time, unit), dtype=dtype)
    if dtype.kind not in "biuf":
        unknown(f"astype({dtype})")
    return numbers.to_type(
        times.to_count(value) if value.kind in ("time", "span") else value, dtype
    )


@by_parts
def as_text(value: Value, wanted: Any = str) -> Value:
    """pandas is asked what a gap becomes, since that has changed between its releases."""
    held = OBJECT if value.kind == "text" and value.dtype == OBJECT else None
    gap = pd.Series([value.gap], dtype=value.dtype if value.is_nullable else held).astype(wanted)
    if value.kind == "time":
        # pandas spells all times of a batch as finely as the finest needs.
        first = pd.Timestamp(value.example)
        is_day = pd.isna(first) or first == first.normalize()
        flaw = call("less", times.floor(value, "D" if is_day else "s").node, value.node)
        forbid(flaw, "is a finer time than the first, so that its text depends on other rows")
        made = times.strftime(value, "%Y-%m-%d" if is_day else "%Y-%m-%d %H:%M:%S").node
    else:
        made = texts.spell(value)
    if not is_gap(gap[0]):
        made = case(missing(made), lift(gap[0]).node, made)
    example = value.example if value.example is None else str(value.example)
    return Value(made, "text", gap.dtype, getattr(gap.dtype, "na_value", np.nan), example)


def inferred(value: Value) -> Value:
    """A value in the type that pandas gives a new column of it."""
    if value.kind == "text" and value.dtype == OBJECT and TEXT != OBJECT:
        return replace(value, dtype=TEXT, gap=np.nan, is_constant=False)
    return replace(value, is_constant=False)


def in_one_array(values: list[Value], by_pandas: bool = True) -> list[Value]:
    """Values in the type that they share in an array. To pandas, truths are no numbers."""
    kinds = {it.kind for it in values}
    is_plain = all(isinstance(it.dtype, np.dtype) and it.dtype != OBJECT for it in values)
    if len(values) == 1 and values[0].kind in ("int", "float") and values[0].dtype != OBJECT:
        return [replace(values[0], dtype=values[0].number_type, gap=np.nan)]
    if is_plain and len({it.dtype for it in values}) <= 1:
        return values
    if is_plain and kinds <= {"int", "float", "gap", *([] if by_pandas else ["bool"])}:
        dtype = np.result_type(*(it.dtype for it in values))
        return [
            numbers.to_type(it, dtype)
            if dtype.kind == "f"
            else replace(it, dtype=dtype, kind="int")
            for it in values
        ]
    return [replace(it, dtype=OBJECT) for it in values]


def where(condition: Any, yes: Any, no: Any) -> Value:
    """`numpy.where`, which makes text of a number beside a constant text."""
    yes, no = lift(yes), lift(no)
    if yes.is_constant and no.is_constant and "text" in (yes.kind, no.kind):
        yes, no = map(lift, np.where([True, False], yes.example, no.example).tolist())
    made = choose(numbers.truth(lift(condition)).node, yes.plain, no.plain)
    return replace(made, dtype=OBJECT) if made.kind == "text" else made


def as_numpy_text(value: Value) -> Value:
    """`astype(str)` of an array, which spells a gap out."""
    made = by_parts(
        lambda it: typed(case(missing(it.node), lift(str(it.gap)).node, texts.spell(it)), "text")
    )(value)
    return replace(made, dtype=OBJECT)


def require_finite(values: list[Value], takes_gaps: bool) -> None:
    for value in values:
        if value.kind in ("int", "float"):
            forbid(call("equal", call("absolute", value.node), np.inf), "is infinite")
            forbid(number(0) if takes_gaps else missing(value.node), "is missing")
