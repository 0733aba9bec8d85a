"""NumPy's functions of numbers, for one row."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .tape import Node, both, call, case, either, forbid, missing, negate, node, number, unknown
from .values import (
    BOOL,
    FLOAT,
    NUMERIC,
    Value,
    by_parts,
    choose,
    common_type,
    is_missing,
    lift,
    rounded,
    sample,
    typed,
)

EXACT = 2.0**53 - 1
INEXACT = {"exp", "expm1", "log", "log1p", "log2", "log10", "cbrt", "tanh", "sin", "cos", "tan"}
INEXACT |= {"arcsin", "arccos", "arcsinh", "arctan2", "hypot", "power", "boxcox"}
STORED = {"add", "subtract", "multiply", "divide", "floor_divide", "remainder", "maximum"}
STORED |= {"absolute", "sqrt", "square", "floor", "trunc", "rint"}


def _minus(x: Node) -> Node:
    return call("multiply", x, -1)


def _smaller(a: Node, b: Node) -> Node:
    if b.op == "number" and b.is_solid:
        return call("clamp", a, np.nan, b)
    return _minus(call("maximum", _minus(a), _minus(b)))


def _larger(a: Node, b: Node) -> Node:
    is_bound = b.op == "number" and b.is_solid
    return call("clamp", a, b, np.nan) if is_bound else call("maximum", a, b)


def _is_infinite(x: Node) -> Node:
    return call("equal", call("absolute", x), np.inf)


def _unlike(a: Node, b: Node) -> Node:
    return negate(call("equal", a, b))


COMPOSED: dict[str, Callable[..., Node]] = {
    "negative": _minus,
    "positive": lambda x: x,
    "fabs": lambda x: call("absolute", x),
    "ceil": lambda x: _minus(call("floor", _minus(x))),
    "sign": lambda x: case(
        call("less", 0, x), 1, case(call("less", x, 0), -1, call("absolute", x))
    ),
    "reciprocal": lambda x: call("divide", 1, x),
    "minimum": _smaller,
    "maximum": _larger,
    "fmax": lambda a, b: call("coalesce", call("coalesce", _larger(a, b), a), b),
    "fmin": lambda a, b: call("coalesce", call("coalesce", _smaller(a, b), a), b),
    "arctan": lambda x: call("arctan2", x, 1),
    "exp2": lambda x: call("power", 2, x),
    "float_power": lambda a, b: call("power", a, b),
    "expit": lambda x: call("divide", 1, call("add", call("exp", _minus(x)), 1)),
    "logit": lambda x: call("log", call("divide", x, call("subtract", 1, x))),
    "boxcox1p": lambda x, power: call("boxcox", call("add", x, 1), power),
    "isnan": missing,
    "isinf": _is_infinite,
    "isfinite": lambda x: call("less", call("absolute", x), np.inf),
    "less": lambda a, b: call("less", a, b),
    "less_equal": lambda a, b: call("at_most", a, b),
    "greater": lambda a, b: call("less", b, a),
    "greater_equal": lambda a, b: call("at_most", b, a),
    "equal": lambda a, b: call("equal", a, b),
    "not_equal": _unlike,
}
COMPOSED |= dict.fromkeys(["radians", "deg2rad"], lambda x: call("multiply", x, math.pi / 180))
COMPOSED |= dict.fromkeys(["degrees", "rad2deg"], lambda x: call("multiply", x, 180 / math.pi))
LOGICAL: dict[str, Callable[..., Node]] = {"and": both, "or": either, "xor": _unlike}


@by_parts
def as_number(value: Value, coerces: bool = False) -> Value:
    """A value as a number, which a text must spell unless it `coerces`."""
    if value.kind in ("time", "span"):
        unknown("a date or a duration where a number is needed")
    if value.kind != "text":
        return value.plain
    parsed = node("parse_number", value.node)
    if not coerces:
        is_nan = node("matches", value.node, texts=[r"\A\s*[+-]?[nN][aA][nN]\s*\z"])
        flaw = both(both(missing(parsed), negate(missing(value.node))), negate(is_nan))
        forbid(flaw, "gives text that is no number")
    return typed(parsed, "float")


@by_parts
def truth(value: Value) -> Value:
    """What `bool` makes of a value. NaN is true, and None is not."""
    if value.kind == "bool" and value.node.is_solid:
        return typed(value.node, "bool")
    is_true = _unlike(value.node, node("text", texts=[""]) if value.kind == "text" else number(0))
    if value.gap is pd.NA:
        forbid(missing(value.node), "is missing where a truth is needed")
    return typed(
        both(negate(missing(value.node)), is_true) if value.gap is None else is_true, "bool"
    )


def condition(value: Value) -> Node:
    """A value as a mask of pandas, in which a gap is false."""
    if value.kind != "bool":
        return truth(value).node
    return value.node if value.node.is_solid else call("equal", value.node, 1)


def with_gaps(result: Value, operands: Sequence[Value]) -> Value:
    """A comparison as pandas' nullable types make it, if an operand has such a type."""
    if not any(it.is_nullable for it in operands):
        return result
    made = case(either(*map(is_missing, operands)), np.nan, result.node)
    return Value(made, "bool", pd.BooleanDtype(), pd.NA)


def _logic(name: str, values: Sequence[Value]) -> Value:
    family, _, op = name.partition("_")
    if family == "logical":
        values = [truth(it) for it in values]
    if name == "invert" or op == "not":
        if values[0].kind != "bool":
            unknown("~ of anything but booleans")
        if not values[0].is_nullable:
            forbid(missing(values[0].node), "is missing where ~ needs a truth")
        return with_gaps(typed(negate(values[0].node), "bool"), values)
    if any(it.kind != "bool" for it in values):
        for it in values:
            is_wide = either(call("less", it.node, 0), call("less", 1, it.node))
            forbid(is_wide, "is neither 0 nor 1, where &, | or ^ is followed only for those")
    result = typed(LOGICAL[op](*map(condition, values)), "bool")
    if not any(it.is_nullable for it in values) or op == "xor":
        return with_gaps(result, values)
    decides = either(*(call("equal", it.node, float(op == "or")) for it in values))
    unsure = with_gaps(result, values)
    return unsure.at(case(decides, result.node, unsure.node))


def compute(function: Any, *given: Value) -> Value:
    """A ufunc's result, in the type that NumPy gives it."""
    name = {"true_divide": "divide"}.get(function.__name__, function.__name__)
    if name == "invert" or name.startswith(("logical_", "bitwise_")):
        return _logic(name, given)
    values = [as_number(it) if it.parts else it.plain for it in given]
    if any(it.kind not in (*NUMERIC, "gap") for it in values):
        node("operands", *(it.node for it in values))
        unknown(f"{name} of {' and '.join(it.kind for it in values)}")
    with np.errstate(all="ignore"):
        dtype = np.asarray(function(*map(sample, values))).dtype
        domain = _domain(function, values)
    nodes = [rounded(it, common_type(values) if dtype == BOOL else dtype) for it in values]
    if name == "power" and nodes[1].op == "number" and nodes[1].numbers[0] in (2, 0.5, 1):
        name, nodes = {2.0: "square", 0.5: "sqrt", 1.0: "positive"}[nodes[1].numbers[0]], nodes[:1]
    if dtype == BOOL and name in ("add", "multiply"):
        made = LOGICAL["or" if name == "add" else "and"](*nodes)
    elif name in COMPOSED:
        made = COMPOSED[name](*nodes)
    elif name in STORED or name in INEXACT:
        made = node(
            name, *nodes, texts=[dtype.name] if name in INEXACT and dtype.kind == "f" else []
        )
    else:
        unknown(f"the function {name}")
    if dtype == BOOL:
        is_test = name.startswith("is")
        return with_gaps(typed(made, "bool"), [] if is_test else values)
    made = _in_type(made, dtype, name)
    if name in ("sin", "cos") and domain is not None:
        made = _tabulated(values[0], domain, made)
    result = Value(made, "float" if dtype.kind == "f" else "int", dtype, domain=domain)
    if any(it.is_nullable for it in values):
        return replace(result, dtype=pd.array(np.ones(1, dtype)).dtype, gap=pd.NA)
    return result


def _domain(function: Any, values: Sequence[Value]) -> Any:
    varying = [it for it in values if not it.is_constant]
    if len(varying) != 1 or varying[0].domain is None or varying[0].domain.dtype == object:
        return None
    is_whole_power = function is np.power and varying[0].kind != "float"
    return (
        None
        if is_whole_power
        else function(*(sample(it) if it.is_constant else it.domain for it in values))
    )


def _tabulated(angle: Value, results: Any, otherwise: Node) -> Node:
    """NumPy's own results for likely angles. Those of two months may differ only in the last bit,
    which maths libraries do not agree on, and a tree may split between them."""
    angles, places = np.unique(angle.domain, return_index=True)
    keep = ~np.isnan(angles)
    found = node("position", angle.node, numbers=angles[keep])
    table = node("take", found, numbers=[*results[places][keep], np.nan, np.nan])
    return call("coalesce", table, otherwise)


def _in_type(made: Node, dtype: Any, name: str) -> Node:
    """Rounds or wraps a result as its type does, or else makes a row fail where it would."""
    if dtype.kind == "f":
        return made if dtype.itemsize == 8 else node(dtype.name, made)
    if name not in ("add", "subtract", "multiply", "power", "square", "negative", "astype"):
        return made
    limits = np.iinfo(dtype)
    if dtype.itemsize < 4:
        if name in ("power", "astype"):
            forbid(call("less", 2.0**31, call("absolute", made)), "overflows an integer")
        return call("wrap", made, limits.min, 2.0**limits.bits)
    if dtype != np.int64 or name in ("multiply", "power", "square"):
        is_low = call("less", made, max(limits.min, -EXACT))
        forbid(either(is_low, call("less", min(limits.max, EXACT), made)), "overflows an integer")
    # An integer has no -0, which would turn the sign of a later division.
    return call("add", made, 0) if name in ("multiply", "negative", "astype") else made


def to_type(value: Value, dtype: Any) -> Value:
    """`astype` to one of NumPy's or pandas' types of numbers."""
    target = getattr(dtype, "numpy_dtype", dtype)
    gap = getattr(dtype, "na_value", np.nan)
    if target == BOOL:
        is_true = truth(replace(value, gap=np.nan) if gap is pd.NA else value).node
        return Value(
            case(is_missing(value), np.nan, is_true) if gap is pd.NA else is_true,
            "bool",
            dtype,
            gap,
        )
    if value.kind == "text" and target.kind != "f":
        is_whole = node("matches", value.node, texts=[r"\A\s*[+-]?[0-9]+\s*\z"])
        forbid(both(negate(missing(value.node)), negate(is_whole)), "gives text that is no integer")
    value = as_number(value)
    if target.kind == "f":
        domain = None if value.domain is None else value.domain.astype(target)
        return Value(rounded(value, target), "float", dtype, gap, domain=domain)
    made = value.node
    if gap is not pd.NA:
        forbid(missing(made), "is missing, and so cannot become an integer")
    if value.kind == "float":
        forbid(call("less", EXACT, call("absolute", made)), "is too large for an integer")
        made = call("trunc", made)
    if not np.can_cast(value.number_type, target):
        made = _in_type(made, target, "astype")
    return Value(made, "int", dtype, gap, domain=None if value.kind == "float" else value.domain)


def clip(value: Value, low: Any = None, high: Any = None, skips_gaps: bool = True) -> Value:
    """To pandas, a missing bound is none. To NumPy it makes the result missing."""
    for bound, function in ((lift(low), np.maximum), (lift(high), np.minimum)):
        if bound.kind != "gap":
            bounded = compute(function, value, bound)
            is_open = missing(bound.node) if skips_gaps else number(0)
            value = choose(is_open, value, bounded)
    return value


def round_to(value: Value, places: int = 0) -> Value:
    """NumPy's rounding, which scales first."""
    if value.kind not in ("int", "float") or (value.kind == "int" and places >= 0):
        return value
    if not places:
        return compute(np.rint, value)
    scale, steps = lift(10.0 ** abs(places)), [np.multiply, np.divide][:: 1 if places > 0 else -1]
    made = compute(steps[1], compute(np.rint, compute(steps[0], value, scale)), scale)
    return value.at(made.node)


def fold(function: Any, values: Sequence[Value]) -> Value:
    return functools.reduce(lambda a, b: compute(function, a, b), values)


def as_float(value: Value) -> Value:
    return value if value.kind == "float" else to_type(value, FLOAT)
