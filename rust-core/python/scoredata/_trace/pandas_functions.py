"""What pandas' own functions and constructors do with stand-ins."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from . import loops, nearby, numbers, operations, parsing, tables, times
from .accessors import Times
from .applying import Row
from .arrays import Array
from .branches import is_looping
from .columns import Column
from .frames import Frame, side_by_side
from .joins import Keys
from .labelled import constant
from .stand import Stand, combine, holds_stand
from .tape import Node, refuse, unknown
from .values import OBJECT, Value, by_parts, is_missing, lift, typed
from .whole import Index, Whole, of_rows


class Dummies:
    """The columns that `get_dummies` made of the real rows, and when a level has none of them."""

    names: set[str] = set()  # noqa: RUF012 - one trace runs at a time
    starts: set[str] = set()  # noqa: RUF012
    """How the names of each call's columns start."""
    new_levels: list[Node] = []  # noqa: RUF012

    @classmethod
    def overlooked(cls, absent: set[str]) -> set[str]:
        """Those of some absent columns that a level would have made, had the real rows held it."""
        names = {it for it in absent if it.startswith(tuple(cls.starts))}
        ends = {it.partition("_")[2] for it in names if "" in cls.starts} - {""}
        return (names | ends) - cls.names


def _rows(index: Any) -> Node | None:
    if index is not None and not isinstance(index, Index):
        unknown("an index other than that of the given rows")
    return None if index is None else index._mask


def series(
    data: Any = None, index: Any = None, dtype: Any = None, name: Any = None, copy: Any = None
) -> Any:
    if type(data) is list and is_looping():
        if type(data[0]) is tuple:
            return Keys(Frame(range(len(data[0])), map(lift, data[0])))
        data = loops.of_one_row(data)
    if type(data) in (dict, list, tuple):
        items = (
            data if type(data) is dict else zip(range(len(data)) if index is None else index, data)
        )
        return Row(dict(items))
    mask = data._mask if isinstance(data, Stand) else _rows(index)
    value = Column(lift(0))._spread(np.nan if data is None else data)[0]
    own = getattr(data, "name", None) if name is None else name
    made = Column(value if type(data) is Column else operations.inferred(lift(value)), own, mask)
    return made if dtype is None else made.astype(dtype)


def frame(
    data: Any = None, index: Any = None, columns: Any = None, dtype: Any = None, copy: Any = None
) -> Any:
    made = Frame([], [], _rows(index))
    if type(data) is list and is_looping():
        data = loops.of_one_row(data)
    if isinstance(data, Whole):
        data._as_value()
    if type(data) in (Frame, Column):
        made = data.to_frame() if type(data) is Column else data.copy()
        is_unnamed = type(data) is Column and data.name is None
        made = made.set_axis(columns, axis=1) if is_unnamed and columns is not None else made
    elif type(data) is dict:
        for name, it in data.items():
            made[name] = it
    elif isinstance(data, Array) and not data._axis:
        made = Frame(range(len(data._cells())), map(operations.inferred, data._cells()), data._mask)
        made = made if columns is None else made.set_axis(columns, axis=1)
    elif data is not None:
        if holds_stand(data) or np.ndim(data):
            unknown("a DataFrame of this")
        made = made.reindex(columns=columns, fill_value=data)
    if columns is not None and list(columns) != list(made.columns):
        made = made.reindex(columns=columns)
    return made if dtype is None else made.astype(dtype)


def categorical(values: Any, categories: Any = None, ordered: Any = None, dtype: Any = None) -> Any:
    constant(categories, "the categories")
    return series(values).astype(dtype or pd.CategoricalDtype(categories, bool(ordered)))


def concat(objs: Any, axis: Any = 0, **settings: Any) -> Any:
    if axis not in (1, "columns"):
        of_rows("concat along the rows")._as_value()
    if type(objs) is dict or "keys" in settings:
        names, parts = (
            (list(objs), objs.values()) if type(objs) is dict else (settings["keys"], objs)
        )
        return side_by_side(parts).set_axis(names, axis=1)
    made = side_by_side(objs)
    return made.set_axis(range(made.shape[1]), axis=1) if settings.get("ignore_index") else made


def to_datetime(arg: Any, errors: str = "raise", **settings: Any) -> Any:
    if type(arg) is dict or isinstance(arg, Frame):
        if sorted(arg) != ["day", "month", "year"]:
            unknown("to_datetime of columns other than year, month and day")
        return combine(
            lambda year, month, day: times.from_fields(
                lift(year), lift(month), lift(day), coerces=errors == "coerce"
            ),
            arg["year"],
            arg["month"],
            arg["day"],
        )
    made = arg._each(parsing.to_time, errors, **settings)
    return Times(series(made)) if isinstance(made, Array) else made


def to_numeric(arg: Any, errors: str = "raise", downcast: Any = None) -> Any:
    if errors not in ("raise", "coerce") or downcast == "float":
        refuse("to_numeric chooses its type by the rows at hand", "Use astype")

    @by_parts
    def convert(value: Value) -> Value:
        if value.kind == "text" and errors == "raise":
            value = tables.replaced(value, {"": np.nan})
        made = numbers.as_number(value, errors == "coerce")
        return typed(made.node, made.kind) if made.dtype == OBJECT else made

    return arg._each(convert)


def cut(x: Any, bins: Any, *given: Any, **settings: Any) -> Any:
    return series(x)._each(tables.cut, constant(bins, "the edges"), *given, **settings)


def isna(obj: Any) -> Any:
    return obj._each(lambda it: typed(is_missing(it), "bool"))


def get_dummies(
    data: Any,
    prefix: Any = None,
    prefix_sep: Any = "_",
    dummy_na: bool = False,
    columns: Any = None,
    **settings: Any,
) -> Any:
    if not isinstance(data, Frame):
        return _indicators(
            series(data), "" if prefix is None else f"{prefix}{prefix_sep}", dummy_na, **settings
        )
    if columns is None:
        columns = [name for name, it in data.items() if it.dtype.kind in "OU"]
    prefixes = (
        prefix
        if type(prefix) is dict
        else dict(
            zip(columns, [prefix] * len(columns) if isinstance(prefix, str) else prefix or columns)
        )
    )
    made = [
        _indicators(data[it], f"{prefixes[it]}{prefix_sep}", dummy_na, **settings) for it in columns
    ]
    made = [it.drop(columns=[name for name in it if name in data.columns]) for it in made]
    return side_by_side([data.drop(columns=list(columns)), *made])


def _indicators(
    column: Column,
    start: str,
    of_gaps: bool,
    drop_first: bool = False,
    dtype: Any = None,
    sparse: bool = False,
) -> Frame:
    value = column._value
    if value.is_category and value.dtype.categories is not None:
        levels = list(value.dtype.categories)
    elif drop_first:
        what = "get_dummies with drop_first drops the first level among the rows at hand, so it depends on other rows"
        refuse(what, "Leave drop_first out in transform, and reindex to the columns of training")
    else:
        Dummies.starts.add(start)
        levels = _likely_levels(value, start)
        Dummies.new_levels.append(tables.is_new(value, levels))
    names = [f"{start}{it}" if start else it for it in levels]
    cells = [tables.indicator(value, levels, at) for at in range(len(levels))]
    if of_gaps:
        names, cells = (
            [*names, f"{start}nan" if start else np.nan],
            [*cells, typed(is_missing(value), "bool")],
        )
    made = Frame(names[drop_first:], cells[drop_first:], column._mask)
    return made if dtype is None else made.astype(dtype)


def tags(column: Column, sep: str) -> Frame:
    """`str.get_dummies`."""
    Dummies.starts.add("")
    levels, text = _likely_levels(column._value, ""), sep + column.astype(object) + sep
    found = (text.str.contains(f"{sep}{it}{sep}", regex=False, na=False) for it in levels)
    return Frame(levels, [it.astype(int)._value for it in found], column._mask)


def _likely_levels(value: Value, start: str) -> list[Any]:
    """The levels that the real rows had, and those whose indicators the code or a later step names.
    The frame is then that of a batch with all of them, and another level has no indicator."""
    names = {*Dummies.names, *(it for it in nearby.constants(in_lists=True) if isinstance(it, str))}
    own = Dummies.names if not start else ()
    ends = {
        it[len(start) :] for it in (own or names) if it.startswith(start) and it != f"{start}nan"
    }
    if value.kind == "text":
        return sorted(ends)
    found = []
    for end in ends:
        try:
            found.append(ast.literal_eval(end))
        except (ValueError, SyntaxError):
            continue
    return sorted(it for it in found if type(it) in (bool, int, float))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "concat": concat,
    "to_datetime": to_datetime,
    "to_numeric": to_numeric,
    "to_timedelta": lambda arg, unit=None: arg._each(times.to_span, unit),
    "cut": cut,
    "qcut": lambda *_, **__: of_rows("qcut"),
    "factorize": lambda *_, **__: of_rows("factorize"),
    "unique": lambda *_, **__: of_rows("unique"),
    "get_dummies": get_dummies,
    "merge": lambda left, *given, **settings: left.merge(*given, **settings),
    "isna": isna,
    "isnull": isna,
    "notna": lambda obj: ~isna(obj),
    "notnull": lambda obj: ~isna(obj),
}
CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    "DataFrame": frame,
    "Series": series,
    "Categorical": categorical,
    "Timestamp": lambda it: it._each(parsing.to_time),
    "DatetimeIndex": lambda it: Times(series(it)._each(parsing.to_time)),
}
Stand.functions["tags"] = tags
