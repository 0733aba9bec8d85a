"""Sums, extremes and other summaries across the columns of one row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .numbers import as_float, as_number, compute, fold, truth
from .tape import both, call, case, either, forbid, missing, negate, number, unknown
from .texts import join
from .values import Value, choose, is_missing, lift, typed

NAMES = ["sum", "prod", "mean", "min", "max", "std", "var", "median", "any", "all"]
NAMES += ["count", "argmax", "argmin"]
MOST_SORTED = 40


def summary(name: str, values: Sequence[Value], skips: bool, ddof: int = 0, **more: Any) -> Value:
    """`skips` says whether gaps are left out, as pandas does, or make the result missing."""
    least = more.pop("min_count", 0)
    if more:
        unknown(f"{name} with {', '.join(more)}")
    count = fold(np.add, [lift(0), *(typed(negate(is_missing(it)), "int") for it in values)])
    if name == "count":
        return count
    if name in ("any", "all"):
        made = number(name == "all")
        for it in values:
            own = truth(it).node
            own = case(is_missing(it), float(name == "all"), own) if skips else own
            made = both(made, own) if name == "all" else either(made, own)
        return typed(made, "bool")
    if name in ("min", "max") and values and all(it.kind == "time" for it in values):
        numbers = [typed(it.node, "float") for it in values]
        return values[0].at(summary(name, numbers, skips).node)
    if name == "sum" and values and all(it.kind == "text" for it in values):
        return join(*(choose(missing(it.node), "", it) for it in values))
    values = [as_number(it) for it in values]
    if name in ("sum", "prod"):
        total = _total(values, skips, name)
        return choose(call("less", count.node, least), np.nan, total) if least else total
    if name in ("min", "max"):
        functions = (np.fmin, np.fmax) if skips else (np.minimum, np.maximum)
        return fold(functions[name == "max"], values)
    if name in ("argmin", "argmax"):
        best = summary(name[3:], values, skips).node
        forbid(missing(best), f"is missing where {name} needs a number")
        made = number(0)
        for position, it in reversed(list(enumerate(values))):
            made = case(call("equal", it.node, best), position, made)
        return typed(made, "int")
    values = [as_float(it) for it in values]
    if name == "median":
        return _median(values, count, skips)
    narrow = fold(np.add, values).dtype
    count = Value(count.node, "float", narrow) if skips else lift(len(values))
    mean = compute(np.divide, _total(values, skips, "sum"), count)
    if name == "mean":
        return mean
    squares = [compute(np.square, compute(np.subtract, it, mean)) for it in values]
    freedom = compute(np.subtract, count, lift(ddof))
    variance = compute(np.divide, _total(squares, skips, "sum"), freedom)
    variance = choose(call("less", 0, freedom.node), variance, np.nan)
    return variance if name == "var" else compute(np.sqrt, variance)


def _total(values: Sequence[Value], skips: bool, name: str) -> Value:
    neutral = int(name == "prod")
    wide = [it if it.kind == "float" else typed(it.node, "int") for it in values]
    wide = [choose(missing(it.node), neutral, it) for it in wide] if skips else wide
    return fold(np.multiply if neutral else np.add, wide or [lift(neutral)])


def _median(values: Sequence[Value], count: Value, skips: bool) -> Value:
    if len(values) > MOST_SORTED:
        unknown(f"the median of more than {MOST_SORTED} columns")
    ranked = [choose(missing(it.node), np.inf, it) for it in values]
    for end in range(len(ranked)):
        for at in range(end, 0, -1):
            pair = ranked[at - 1 : at + 1]
            ranked[at - 1 : at + 1] = fold(np.minimum, pair), fold(np.maximum, pair)
    result = lift(np.nan)
    for size in range(1 if skips else len(values), len(values) + 1):
        middle = fold(np.add, [ranked[(size - 1) // 2], ranked[size // 2]])
        result = choose(
            call("equal", count.node, size), compute(np.divide, middle, lift(2)), result
        )
    return result
