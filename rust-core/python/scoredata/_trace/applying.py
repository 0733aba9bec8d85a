"""`apply` and `map` with a function, and the stand-ins for Python's own functions inside one."""

from __future__ import annotations

import datetime
import functools
import math
import operator
import re
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from . import letters, scalars, times
from .branches import Result, decide, explore
from .operations import inferred
from .patterns import Pattern
from .scalars import Scalar, Words, cell, is_scalar
from .stand import Stand
from .tape import State, is_users_function, missing, node, unknown
from .values import Value, lift, typed
from .whole import Count, Index, of_rows


class Row(Stand):
    """One row, as `apply` with `axis=1` hands it over. A cell is looked at only once it is asked for."""

    _real = pd.Series

    def __init__(self, cells: Mapping[Any, Any], is_numpys: bool = False):
        self._items, self._is_numpys = dict(cells), is_numpys

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, (list, pd.Index)):
            return Row({it: self._items[it] for it in key}, self._is_numpys)
        if key not in self._items and isinstance(key, int):
            key = list(self._items)[key]
        found = self._items[key]
        return cell(found, self._is_numpys) if type(found) is Value else found

    def __setitem__(self, key: Any, item: Any) -> None:
        self._items[key] = item

    def __iter__(self) -> Any:
        return (self[it] for it in self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, key: Any) -> bool:
        return key in self._items

    def _cells(self) -> list[Value]:
        return [lift(it) for it in self._items.values()]

    def _with(self, cells: list[Value], mask: Any) -> Any:
        return Row(dict(zip(self._items, cells)), self._is_numpys)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name in self._items and not hasattr(pd.Series, name):
            return self[name]
        own: dict[str, Callable[[], Any]] = {
            "get": lambda: lambda key, default=None: self[key] if key in self else default,
            "index": lambda: pd.Index(list(self._items)),
            "loc": lambda: self,
            "name": lambda: of_rows("the label of a row"),
        }
        own["iloc"] = lambda: list(self)
        own["values"] = lambda: Row(dict(enumerate(self._items.values())), self._is_numpys)
        if name in own:
            return own[name]()
        if name.startswith("_") or not hasattr(pd.Series, name):
            raise AttributeError(f"'Series' object has no attribute {name!r}")
        return functools.partial(self._as_frame, name)

    def _as_frame(self, name: str, *arguments: Any, **settings: Any) -> Any:
        """A method, by way of a frame of this one row."""
        frame = Stand.kinds["Frame"](list(self._items), self._cells())
        if name in Stand.kinds["Frame"].SUMMARIES:
            return Scalar(getattr(frame, name)(axis=1, **settings)._cells()[0], is_numpys=True)
        return self._with(getattr(frame, name)(*arguments, **settings)._cells(), None)


def _result(made: Any, expands: bool) -> Result:
    if isinstance(made, Row):
        return dict(zip(made._items, made._cells()))
    if (
        not isinstance(made, Stand)
        and isinstance(made, pd.Series)
        or (expands and type(made) is dict)
    ):
        return {label: lift(it) for label, it in made.items()}
    if expands and type(made) in (list, tuple):
        return {label: lift(it) for label, it in enumerate(made)}
    return {None: lift(made)}


def applied(
    function: Any, given: Callable[[], Sequence[Any]], expands: bool = False, **settings: Any
) -> Result:
    """What a function makes of the arguments that `given` makes anew for each path."""
    own = function.__wrapped__ if hasattr(function, "cache_info") else function
    own = IN_FUNCTIONS.get(id(own), State.tape.replaced.get(id(own), own))
    owner = getattr(own, "__self__", None)
    if getattr(own, "__objclass__", None) is str or getattr(own, "__qualname__", "").startswith(
        ("Timestamp.", "_Timestamp.", "datetime.", "date.")
    ):
        own = operator.methodcaller(own.__name__)
    elif type(owner) is str and own.__name__ == "join":
        own = functools.partial(letters.joined, owner)
    own = letters.with_literals(own) if is_users_function(own) else own
    found = explore(lambda: _result(own(*given(), **settings), expands), [function])
    return {label: inferred(value) for label, value in found.items()}


def of_cells(value: Value, function: Any, *arguments: Any, **settings: Any) -> Value:
    found = applied(function, lambda: [cell(value), *arguments], **settings)
    return found.get(None) or unknown("a function that gives several values here")


class _Builtin(type):
    """Stands for a built-in type, and converts stand-ins too."""

    _real: Any
    _convert: Any

    def __call__(cls, *arguments: Any, **settings: Any) -> Any:
        if any(map(is_scalar, arguments)):
            return cls._convert(*arguments)
        return cls._real(*arguments, **settings)

    def __instancecheck__(cls, thing: Any) -> bool:
        return isinstance(thing, cls._real)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls._real

    def __hash__(cls) -> int:
        return hash(cls._real)

    def __or__(cls, other: Any) -> Any:
        return cls._real | getattr(other, "_real", other)

    def __getattr__(cls, name: str) -> Any:
        found = getattr(cls._real, name)
        is_method = getattr(found, "__objclass__", None) is cls._real
        return (lambda thing, *more: getattr(thing, name)(*more)) if is_method else found


class _Type(_Builtin):
    def __call__(cls, *arguments: Any, **settings: Any) -> Any:
        found = arguments[0].__class__ if isinstance(arguments[0], Stand) else type(*arguments)
        return IN_FUNCTIONS.get(id(found), found)


def _builtin(real: type, convert: Any) -> Any:
    return _Builtin(
        real.__name__,
        (),
        {"_real": real, "_convert": staticmethod(convert), "dtype": np.dtype(real)},
    )


def length(thing: Any) -> Any:
    """`len`."""
    if is_scalar(thing) or isinstance(thing, Words):
        return scalars.length(thing)
    if isinstance(thing, Index):
        return Count(thing._mask)
    return thing.shape[0] if isinstance(thing, Stand) and type(thing) is not Row else len(thing)


def _extreme(real: Any, beats: Any) -> Any:
    """`min` or `max` of numbers, without a branch for each comparison."""

    def extreme(*items: Any, **settings: Any) -> Any:
        items = tuple(items[0]) if len(items) == 1 else items
        are_numbers = all(isinstance(it, (int, float)) for it in items)
        if settings or not are_numbers or not any(map(is_scalar, items)):
            return real(items, **settings)
        wrapped = [Scalar(lift(it)) for it in items]
        return functools.reduce(
            lambda best, it: Stand.functions["where"](beats(it, best), it, best), wrapped
        )

    return extreme


def _strptime(text: Any, form: str) -> Any:
    if not is_scalar(text):
        return datetime.datetime.strptime(text, form)  # noqa: DTZ007
    parsed = node("parse_time", text._text().text, texts=[form])
    if decide(missing(parsed)):
        raise ValueError("the text does not match the format")
    return Scalar(typed(parsed, "time"))


def _date(*fields: Any) -> Scalar:
    if len(fields) != 3:
        unknown("making a time of day")
    made = times.from_fields(lift(fields[0]), lift(fields[1]), lift(fields[2]), coerces=True)
    if decide(missing(made.node)):
        raise ValueError("there is no such date")
    return Scalar(made)


DATETIME, DATE = _builtin(datetime.datetime, _date), _builtin(datetime.date, _date)
DATETIME.strptime = _strptime
STR = _builtin(str, scalars.to_text)
IN_FUNCTIONS: dict[int, Any] = {
    id(str): STR,
    id(int): _builtin(int, scalars.to_int),
    id(float): _builtin(float, scalars.to_float),
    id(type): _Type("type", (), {"_real": type}),
    id(len): length,
    id(sum): letters.total,
    id(any): letters.some,
    id(all): letters.every,
    id(datetime.datetime): DATETIME,
    id(datetime.date): DATE,
    id(datetime): types.SimpleNamespace(**{**vars(datetime), "datetime": DATETIME, "date": DATE}),
    id(min): _extreme(min, np.less),
    id(max): _extreme(max, np.greater),
}
"""What the names of built-ins mean while a function of one row runs, by the built-in's identity."""


def _maths(function: Any, fails: Callable[[Any], Any] | None = None) -> Callable[..., Any]:
    def traced(*operands: Any) -> Any:
        if fails and fails(operands[0]):
            raise ValueError("math domain error")
        return Scalar(lift(function(*operands)))

    return traced


MATHS: dict[str, Callable[..., Any]] = {
    "log": _maths(
        lambda x, base=None: np.log(x) / math.log(base) if base else np.log(x), lambda x: x <= 0
    ),
    "log2": _maths(np.log2, lambda x: x <= 0),
    "log10": _maths(np.log10, lambda x: x <= 0),
    "log1p": _maths(np.log1p, lambda x: x <= -1),
    "sqrt": _maths(np.sqrt, lambda x: x < 0),
    "asin": _maths(np.arcsin, lambda x: abs(x) > 1),
    "acos": _maths(np.arccos, lambda x: abs(x) > 1),
    "atan": _maths(np.arctan),
    "atan2": _maths(np.arctan2),
    "pow": _maths(np.float_power),
    "floor": _maths(lambda x: scalars.to_int(np.floor(x))),
    "ceil": _maths(lambda x: scalars.to_int(np.ceil(x))),
    "trunc": scalars.to_int,
}
for _name in "exp expm1 sin cos tan tanh fabs hypot radians degrees isnan isinf isfinite".split():
    MATHS[_name] = _maths(getattr(np, _name))


class Match:
    """A match of a regular expression in a stand-in."""

    def __init__(self, pattern: Pattern, start: bool, end: bool):
        self._pattern, self._ends = pattern, (start, end)

    def group(self, which: Any = 0) -> Any:
        found = self._pattern.group(
            self._pattern.compiled.groupindex.get(which, which), *self._ends
        )
        return None if decide(missing(found)) else Scalar(typed(found, "text"))

    __getitem__ = group

    def groups(self) -> tuple[Any, ...]:
        return tuple(self.group(it + 1) for it in range(self._pattern.compiled.groups))


class Matches(Words):
    """The list that `findall` gives, of which the length and the first item are followed."""

    def __init__(self, pattern: Pattern):
        self._pattern, self._parts = pattern, self  # type: ignore[assignment]

    def count(self) -> Value:
        return typed(self._pattern.count(), "int")

    def item(self, position: int) -> Value:
        if position or self._pattern.compiled.groups > 1:
            unknown("any but the first item of findall")
        return typed(self._pattern.group(self._pattern.compiled.groups), "text")


def _search(start: bool, end: bool) -> Callable[..., Match | None]:
    def search(pattern: Any, string: Any, flags: int = 0) -> Match | None:
        own = Pattern(string._text().text, getattr(pattern, "_real", pattern), flags)
        return Match(own, start, end) if decide(own.search(start, end)) else None

    return search


def _substitute(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Scalar:
    own = Pattern(string._text().text, getattr(pattern, "_real", pattern), flags)
    return Scalar(typed(own.substitute(repl, count or -1), "text"))


EXPRESSIONS: dict[str, Callable[..., Any]] = {
    "search": _search(False, False),
    "match": _search(True, False),
    "fullmatch": _search(True, True),
    "sub": _substitute,
    "findall": lambda pattern, string, flags=0: Matches(
        Pattern(string._text().text, getattr(pattern, "_real", pattern), flags)
    ),
}


class Compiled:
    """A compiled regular expression that takes stand-ins too."""

    def __init__(self, real: re.Pattern[str]):
        self._real = real

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._real, name)
        if name not in EXPRESSIONS:
            return found
        return lambda *given, **more: (
            EXPRESSIONS[name](self._real, *given, **more)
            if any(map(is_scalar, given))
            else found(*given, **more)
        )
