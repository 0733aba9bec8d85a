"""What NumPy's functions do with stand-ins."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from . import across, applying, numbers, operations, tables
from .arrays import Array, Places, as_array, moved
from .scalars import cell
from .stand import Stand, combine, holds_stand, mask_of
from .tape import IN_FIT, call, case, missing, refuse, unknown
from .texts import Text
from .values import OBJECT, Value, choose, is_missing, lift, typed
from .whole import Count, Index, Whole, of_rows

MOVES = """hstack vstack column_stack stack concatenate append transpose reshape ravel squeeze
    expand_dims atleast_1d atleast_2d delete take swapaxes moveaxis"""


def _arrays(function: Callable[..., Value], *operands: Any) -> Any:
    return combine(function, *(as_array(it) if isinstance(it, Stand) else it for it in operands))


def _constant(thing: Any, what: str) -> Any:
    if isinstance(thing, Whole):
        thing._as_value()
    return refuse(f"{what} come from the rows at hand", IN_FIT) if holds_stand(thing) else thing


def where(condition: Any, *choices: Any) -> Any:
    if choices:
        return _arrays(operations.where, condition, *choices)
    if condition.ndim == 1:
        return (Index(mask_of(condition)),)
    numbers = Array.of([lift(at) for at in range(condition.shape[1])])
    places = Places([of_rows("a row's position"), numbers])
    places.mask = as_array(condition)
    return places


def along_axis(func1d: Any, axis: int, arr: Any, *args: Any, **settings: Any) -> Any:
    if axis in (0, -2):
        return moved(
            np.column_stack, [func1d(arr[:, at], *args, **settings) for at in range(arr.shape[1])]
        )
    frame = Stand.kinds["Frame"](range(arr.shape[1]), arr._cells(), arr._mask)
    return as_array(frame.apply(func1d, 1, args=args, **settings))


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    if not holds_stand([choicelist, default]) and any(isinstance(it, str) for it in choicelist):
        flags = [np.arange(len(condlist) + 1) == at for at in range(len(condlist))]
        *choicelist, default = np.select(flags, choicelist, default).tolist()
    for condition, choice in reversed(list(zip(condlist, choicelist))):
        default = where(condition, choice, default)
    return default


def clip(a: Any, a_min: Any = None, a_max: Any = None, **more: Any) -> Any:
    made = (
        a.clip(more.pop("min", a_min), more.pop("max", a_max))
        if a._rank
        else combine(numbers.clip, a, a_min, a_max)
    )
    return more["out"]._become(made) if more.get("out") is not None else made


def nan_to_num(
    x: Any, copy: bool = True, nan: float = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    def mend(value: Value) -> Value:
        if value.kind not in ("int", "float"):
            return value
        most = float(np.finfo(value.number_type if value.kind == "float" else float).max)
        ends = {
            np.inf: most if posinf is None else posinf,
            -np.inf: -most if neginf is None else neginf,
        }
        for end, stead in ends.items():
            value = choose(call("equal", value.node, end), stead, value)
        return choose(missing(value.node), nan, value)

    return _arrays(mend, x) if copy else x._become(_arrays(mend, x))


def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    bins = _constant(bins, "the edges")
    return _arrays(
        lambda it: typed(call("coalesce", tables.bucket(it, bins, right), len(bins)), "int"), x
    )


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    xp, fp = (np.asarray(_constant(it, "the points"), float) for it in (xp, fp))
    with np.errstate(all="ignore"):
        slopes = np.diff(fp) / np.diff(xp)

    def curve(value: Value) -> Value:
        code = tables.bucket(value, xp, False)
        slope, start, height = (
            tables.take(code, it, np.nan, np.nan) for it in ([0, *slopes, 0], [0, *xp], [0, *fp])
        )
        made = call("add", call("multiply", slope, call("subtract", value.node, start)), height)
        made = case(call("less", xp[-1], value.node), fp[-1] if right is None else right, made)
        return typed(
            case(call("less", value.node, xp[0]), fp[0] if left is None else left, made), "float"
        )

    return _arrays(curve, x)


def dot(a: Any, b: Any) -> Any:
    if not isinstance(a, Stand) or holds_stand(b) or a.ndim != 2 or as_array(a)._axis:
        unknown("a product of matrices, other than of the rows with constants,")
    weights = np.asarray(b.loc[a.columns] if hasattr(b, "loc") and hasattr(a, "columns") else b)
    sums = [(as_array(a) * it).sum(axis=1) for it in weights.reshape(len(weights), -1).T]
    if weights.ndim == 1 and hasattr(a, "columns"):
        return Stand.kinds["Column"](sums[0]._cells()[0], mask=a._mask)
    return sums[0] if weights.ndim == 1 else moved(np.column_stack, sums)


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    """A constant array, of which one size is the number of rows."""
    sizes = list(shape) if type(shape) in (list, tuple) else [shape]
    axes = [at for at, it in enumerate(sizes) if isinstance(it, Count)]
    if len(axes) != 1 or holds_stand(fill_value):
        unknown("this constant array")
    own = np.full(1, fill_value, getattr(dtype, "_real", dtype))
    value = operations.inferred(lift(own[0]))
    value = operations.cast(value, OBJECT) if own.dtype.kind in "OU" else value
    grid = np.full([1 if at in axes else it for at, it in enumerate(sizes)], value, object)
    return Array(grid, axes[0], sizes[axes[0]]._mask)


def _like(fill: Any) -> Callable[..., Any]:
    return lambda a, dtype=None: full(a.shape, fill, dtype or as_array(a).dtype)


def _summary(name: str, skips: bool) -> Callable[..., Any]:
    def summary(a: Any, axis: Any = None, **more: Any) -> Any:
        if type(a) in (list, tuple) and not any(getattr(it, "_rank", 0) for it in a):
            return Stand.kinds["Scalar"](
                across.summary(name, [lift(it) for it in a], skips, **more), True
            )
        if isinstance(a, Stand) and type(a) is not Array:
            settings = {"ddof": 0, **more} if name in ("std", "var") else more
            if name != "median" and not name.startswith("arg"):
                return getattr(a, name)(axis=axis, **settings)
        return as_array(a)._summary(name, axis, skips=skips, **more)

    return summary


def vectorized(function: Any, *operands: Any) -> Any:
    """A call of `numpy.vectorize`'s result."""

    def each(*given: Any) -> Value:
        arguments = lambda: [cell(it) if type(it) is Value else it for it in given]
        return applying.applied(function.pyfunc, arguments)[None]

    made = _arrays(each, *operands)
    return made.astype(function.otypes[0]) if function.otypes else made


def _of_text(method: str, value: Value) -> Value:
    return value.at(getattr(Text(value.node), method)().node)


def _is_close(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    a, b = (as_array(it) if isinstance(it, Stand) else it for it in (a, b))
    return (abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)


def _is_in(element: Any, test_elements: Any, invert: bool = False) -> Any:
    items = list(np.ravel(_constant(test_elements, "the values to look for")))
    found = _arrays(
        lambda it: typed(case(is_missing(it), 0, tables.is_in(it, items).node), "bool"), element
    )
    return ~found if invert else found


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": where,
    "select": select,
    "apply_along_axis": along_axis,
    "clip": clip,
    "nan_to_num": nan_to_num,
    "digitize": digitize,
    "searchsorted": lambda a, v, side="left": digitize(v, a, side == "left"),
    "interp": interp,
    "dot": dot,
    "isin": _is_in,
    "isclose": _is_close,
    "isposinf": lambda x: x == np.inf,
    "isneginf": lambda x: x == -np.inf,
    "copy": lambda a: as_array(a).copy(),
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim if a._rank else 0,
    "count_nonzero": lambda a, axis=None: (as_array(a) != 0).sum(axis=axis),
    "zeros_like": _like(0),
    "empty_like": _like(0),
    "ones_like": _like(1),
    "full_like": lambda a, fill_value, dtype=None: _like(fill_value)(a, dtype),
    "average": lambda a, axis=None, weights=None: (
        np.mean(a, axis)
        if weights is None
        else (as_array(a) * np.reshape(weights, (-1, 1) if axis == 0 else -1)).sum(axis)
        / np.sum(weights)
    ),
    "norm": lambda x, axis=None, **more: np.sqrt(np.square(as_array(x)).sum(axis, **more)),
}
FUNCTIONS |= dict.fromkeys(
    ["round", "around", "round_"], lambda a, decimals=0: a._each(numbers.round_to, decimals)
)
FUNCTIONS |= {name: functools.partial(moved, getattr(np, name)) for name in MOVES.split()}
for _name in set(across.NAMES) - {"count"}:
    FUNCTIONS[_name], FUNCTIONS[f"nan{_name}"] = _summary(_name, False), _summary(_name, True)
FUNCTIONS |= {"amax": FUNCTIONS["max"], "amin": FUNCTIONS["min"]}
for _name in ("lower", "upper", "strip"):
    FUNCTIONS[_name] = functools.partial(_arrays, functools.partial(_of_text, _name))
Stand.functions.update(FUNCTIONS)
