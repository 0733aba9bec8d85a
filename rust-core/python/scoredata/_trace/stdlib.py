"""Stand-ins for Python's built-ins, and for `math`, `re` and `datetime`, inside a function of one row."""

from __future__ import annotations

import datetime
import functools
import math
import re
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from . import letters, scalars, times
from .branches import decide
from .patterns import Pattern
from .scalars import Scalar, Words, is_scalar
from .stand import Stand
from .tape import missing, node, unknown
from .values import Value, lift, typed
from .whole import Count, Index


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
    has_rows = isinstance(thing, Stand) and type(thing) is not Stand.kinds["Row"]
    return thing.shape[0] if has_rows else len(thing)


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
        return datetime.datetime.strptime(text, form)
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
_ALIKE = "exp expm1 sin cos tan tanh fabs hypot radians degrees isnan isinf isfinite"
for _name in _ALIKE.split():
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
