"""Looking values up: `map`, `isin`, `replace`, categories and bins."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .numbers import as_number
from .tape import IN_FIT, Node, both, call, case, forbid, missing, negate, node, number, refuse
from .values import (
    NUMERIC,
    OBJECT,
    USUAL,
    Value,
    by_parts,
    choose,
    is_gap,
    is_missing,
    kind_of,
    lane,
    lift,
    typed,
)


def fits(value: Value, key: Any) -> bool:
    """Whether a value can equal a constant."""
    kind = kind_of(key)
    return kind != "gap" and (kind == value.kind or {kind, value.kind} <= {*NUMERIC})


def position(value: Value, keys: Sequence[Any]) -> Node:
    """The place of a value among some keys: their count if it is none of them, or missing."""
    convert: Any = str if value.kind == "text" else lane
    places = {convert(key): at for at, key in enumerate(keys) if fits(value, key)}
    if value.node.op == "pick":
        found = [places.get(it, len(keys)) for it in value.node.texts]
        return take(value.node.of[0], found, np.nan, np.nan)
    if value.kind == "text":
        return take(node("lookup", value.node, texts=places), places.values(), len(keys), np.nan)
    ranked = sorted(places)
    found = [places[it] for it in ranked]
    return take(node("position", value.node, numbers=ranked), found, len(keys), np.nan)


def take(code: Node, table: Iterable[Any], beyond: float, gap: float) -> Node:
    """A number for each code. Of two tables in a row it makes one."""
    numbers = [*table, beyond, gap]
    if code.op != "take":
        return node("take", code, numbers=numbers)
    last = len(numbers) - 2
    joined = [gap if np.isnan(it) else numbers[min(int(it), last)] for it in code.numbers]
    return node("take", code.of[0], numbers=joined)


def from_codes(
    code: Node, results: Sequence[Any], beyond: Any = np.nan, gap: Any = np.nan
) -> Value:
    """A constant or a value for each code."""
    every = [*results, beyond, gap]
    every = [it.example if type(it) is Value and it.is_constant else it for it in every]
    kinds = [it.node if type(it) is Value else kind_of(it) for it in every]
    families = ["float" if it in NUMERIC else it for it in kinds]
    groups = list(dict.fromkeys(it for it in families if it != "gap"))
    made = lift(np.nan)
    for group in groups:
        own = [it if family == group else None for it, family in zip(every, families)]
        first = next(it for it in own if it is not None)
        part = lift(first) if isinstance(group, Node) or group == "other" else _table(code, own)
        flags = [family == group for family in families]
        is_whole = group is groups[0] and not isinstance(group, Node)
        made = part if is_whole else choose(take(code, flags[:-2], *flags[-2:]), part, made)
    gaps = [it for it, family in zip(every, families) if family == "gap"]
    return replace(made, gap=gaps[0]) if gaps and made.dtype == OBJECT else made


def _table(code: Node, every: Sequence[Any]) -> Value:
    present = [it for it in every if it is not None]
    if kind_of(present[0]) == "text":
        places = {text: at for at, text in enumerate(dict.fromkeys(map(str, present)))}
        found = [np.nan if it is None else places[str(it)] for it in every]
        picked = node("pick", take(code, found[:-2], *found[-2:]), texts=places)
        return typed(picked, "text", example=str(present[0]))
    lanes, kinds = [lane(it) for it in every], {kind_of(it) for it in present}
    kind = kinds.pop() if len(kinds) == 1 else "float" if "float" in kinds else "int"
    made = typed(take(code, lanes[:-2], *lanes[-2:]), kind)
    if kind != "float" or any(type(it) is not np.float32 for it in present):
        return made
    return replace(made, dtype=np.dtype("float32"))


@by_parts
def mapped(value: Value, table: Mapping[Any, Any], default: Any = np.nan) -> Value:
    """`Series.map` with a dict."""
    keys = [key for key in table if fits(value, key)]
    gaps = [key for key in table if is_gap(key)]
    own = [key for key in gaps if value.dtype != OBJECT or (key is None) == (value.gap is None)]
    gap = table[own[0]] if own else default
    return from_codes(position(value, keys), [table[key] for key in keys], default, gap)


@by_parts
def is_in(value: Value, items: Sequence[Any]) -> Value:
    if value.kind == "time":
        items = [pd.Timestamp(it) if isinstance(it, str) else it for it in items]
    found = mapped(value, dict.fromkeys(items, True), False)
    return typed(found.node, "bool")


@by_parts
def replaced(value: Value, table: Mapping[Any, Any]) -> Value:
    """`Series.replace` with a dict."""
    table = {key: it for key, it in table.items() if is_gap(key) or fits(value, key)}
    if not table:
        return value
    gaps = [it for key, it in table.items() if is_gap(key)]
    table = {key: it for key, it in table.items() if not is_gap(key)}
    made = choose(is_in(value, list(table)).node, mapped(value, table), value) if table else value
    made = choose(is_missing(value), gaps[0], made) if gaps else made
    if made.parts and USUAL["text"] == OBJECT and value.example in table:
        # Before release 3, pandas makes numbers of a column once no text is left in it.
        return replace(made, dtype=lift(table[value.example]).dtype)
    return made


def categories(value: Value) -> Any:
    if not value.is_category:
        raise AttributeError("Can only use .cat accessor with a 'category' dtype")
    if value.dtype.categories is None:
        refuse("the categories come from the rows at hand, so they depend on other rows", IN_FIT)
    return value.dtype.categories


def codes(value: Value) -> Value:
    """`cat.codes`."""
    count = len(categories(value))
    found = position(value, list(categories(value)))
    forbid(call("equal", found, count), "is none of the categories that the exported rows had")
    dtype = pd.Categorical([], dtype=value.dtype).codes.dtype
    return Value(take(found, range(count), -1, -1), "int", dtype)


def as_category(value: Value, dtype: Any) -> Value:
    """Values outside the categories become gaps. Without categories, each value is one."""
    if dtype.categories is None:
        return value if value.is_category else replace(value, dtype=dtype, gap=np.nan)
    levels = list(dtype.categories)
    found = by_parts(lambda it: typed(position(it, levels), "int"))(value)
    return of_codes(found.node, dtype)


def of_codes(code: Node, dtype: Any) -> Value:
    return replace(from_codes(code, list(dtype.categories)), dtype=dtype, gap=np.nan)


def bucket(value: Value, edges: Any, right: bool) -> Node:
    """The number of edges below a value, and of those equal to it unless `right`."""
    edges = np.array([lane(it) for it in edges])
    if value.kind not in ("time", "span"):
        value = as_number(value)
    if (np.diff(edges) < 0).any() or np.isnan(edges).any():
        refuse("the edges of the bins do not rise", "Sort them")
    # No number lies above infinity.
    reached = np.nextafter(edges[edges < np.inf], np.inf) if right else edges
    return node("bucket", value.node, numbers=reached)


def cut(value: Value, bins: Any, right: bool = True, labels: Any = None, **more: Any) -> Value:
    """`pandas.cut`. pandas itself names the bins, from one value at each edge."""
    if np.ndim(bins) == 0:
        refuse("cut with a number of bins takes their edges from other rows", IN_FIT)
    if more.pop("retbins", False):
        refuse("cut with retbins cannot be recorded", "Leave it out")
    if isinstance(bins, pd.IntervalIndex):
        if (bins.left[1:] != bins.right[:-1]).any() or bins.closed not in ("left", "right"):
            refuse("cut with intervals that do not adjoin cannot be recorded", "Give it edges")
        code = bucket(value, [bins.left[0], *bins.right], bins.closed == "right")
        found = take(code, [np.nan, *range(len(bins))], np.nan, np.nan)
        return of_codes(found, pd.CategoricalDtype(bins, ordered=True))
    edges = pd.Index(bins).unique()
    inside = pd.cut(pd.Series(edges[1:] if right else edges[:-1]), bins, right, labels, **more)
    code = bucket(value, edges, right)
    if more.get("include_lowest") and right:
        code = case(call("equal", value.node, lane(edges[0])), 1, code)
    if labels is False:
        return from_codes(code, [np.nan, *inside.astype(int)])
    return of_codes(take(code, [np.nan, *inside.cat.codes], np.nan, np.nan), inside.dtype)


def indicator(value: Value, levels: Sequence[Any], which: int) -> Value:
    """Whether a value is one level of some."""
    found = by_parts(lambda it: typed(position(it, levels), "int"))(value).node
    return typed(call("equal", found, which), "bool")


def is_new(value: Value, levels: Sequence[Any]) -> Node:
    return both(negate(is_missing(value)), negate(is_in(value, levels).node))


def joint_position(values: Sequence[Value], keys: Sequence[Sequence[Any]]) -> Node:
    """The place of some values among tuples of keys, or their count. Gaps match, as in a merge."""
    code, own_codes = number(0), np.zeros(len(keys))
    for at, value in enumerate(values):
        column = [None if is_gap(key[at]) else key[at] for key in keys]
        places = {level: place for place, level in enumerate(dict.fromkeys(column))}
        size = len(places) + 1
        found = take(
            position(value, list(places)), range(size), size - 1, places.get(None, size - 1)
        )
        code = call("add", call("multiply", code, size), found) if at else found
        own_codes = own_codes * size + [places[level] for level in column]
    if own_codes.max(initial=0) >= 2**53:
        refuse("a merge has too many combinations of keys")
    return position(typed(code, "float"), own_codes.tolist()) if len(values) > 1 else code


def fill(value: Value, other: Any) -> Value:
    other = lift(other)
    if (
        value.kind == "time"
        and other.kind == "text"
        and other.is_constant
        and value.dtype != OBJECT
    ):
        other = lift(pd.Timestamp(other.example))
    if value.kind == "bool" and other.kind == "bool":
        return value.at(case(missing(value.node), other.node, value.node))
    return choose(is_missing(value), other, value)
