"""Stand-ins for one cell, as `apply` and `map` hand them to a function."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from . import nearby, numbers, operations, texts, times
from .branches import OTHER, Running, decide, pin
from .patterns import Pattern, alphabet
from .stand import Stand
from .tape import Node, both, call, forbid, missing, negate, node, number, unknown
from .values import FLOAT, NUMERIC, OBJECT, Splices, Value, lift, typed
from .whole import Whole

DIVISIONS = (np.true_divide, np.floor_divide, np.remainder)
MOST_MISSES, MOST_WORDS, MOST_POSITION = 6, 32, 64


def cell(value: Value, is_numpys: bool = False) -> Any:
    """A value as a function gets it. A gap among anything but floats is the real object."""
    if value.parts:
        return cell(value.parts[1] if decide(value.parts[0]) else value.parts[2])
    is_nan = value.kind in ("int", "float") and isinstance(value.gap, float)
    if value.kind == "gap" or (not is_nan and decide(missing(value.node))):
        return value.gap
    if value.kind == "bool":
        return (np.bool_ if is_numpys else bool)(decide(numbers.condition(value)))
    if value.kind in NUMERIC and not is_numpys:
        value = typed(value.node, value.kind, domain=None)
    return Scalar(replace(value, dtype=OBJECT) if value.kind == "text" else value.plain, is_numpys)


def is_scalar(thing: Any) -> bool:
    return type(thing) is Scalar


class Scalar(Stand):
    """A number, a truth, a text, a time or a duration."""

    REAL: ClassVar[dict[str, type]] = {"bool": bool, "int": int, "float": float, "text": str}
    REAL |= {"time": pd.Timestamp, "span": pd.Timedelta}

    def __init__(self, value: Value, is_numpys: bool = False):
        self._value, self._is_numpys = value, is_numpys
        self._real = self.REAL.get(value.kind, object)

    def _as_value(self) -> Value:
        return self._value

    def _cells(self) -> list[Value]:
        return [self._value]

    def _with(self, cells: list[Value], mask: Node | None) -> Any:
        return Scalar(cells[0], self._is_numpys)

    def _pinned(self) -> Any:
        """The constant that it is on this path, if it is one that the code has at hand."""
        return pin(self._value, nearby.constants) if Running.path else OTHER

    def _operate(self, function: Any, *operands: Any) -> Any:
        other = operands[operands[0] is self and len(operands) - 1]
        if function in (np.equal, np.not_equal) and not isinstance(other, (Stand, Whole)):
            if not Running.path or other is None or not pd.api.types.is_scalar(other):
                return function is np.not_equal
            own = self._compared(other)
            if own is not OTHER:
                return (own == other) == (function is np.equal)
        is_pythons = not self._is_numpys and self._value.kind in NUMERIC
        if is_pythons and function in DIVISIONS and decide(_is_zero(lift(operands[1]))):
            raise ZeroDivisionError("division by zero")
        if is_pythons and function in (np.add, np.subtract, np.multiply, np.negative):
            operands = tuple(map(_widened, operands))
        return super()._operate(function, *operands)

    def _compared(self, other: Any) -> Any:
        """Its constant on this path, if that is known. After some comparisons in a row, as in a
        search of a list, all that are left are decided at once."""
        path, own = Running.path, self._value.node
        if path and own not in path.pinned and isinstance(other, str):
            path.misses[own] = path.misses.get(own, 0) + 1
            if path.misses[own] > MOST_MISSES:
                pin(self._value, lambda roots: nearby.constants(roots, in_lists=True))
        if not path or own not in path.pinned:
            return OTHER
        tried = (it.keys for it in path.choices[: path.made] if it.value and it.subject is own)
        is_ruled_out = path.pinned[own] is OTHER and any(other in keys for keys in tried)
        return object() if is_ruled_out else path.pinned[own]

    def __array_ufunc__(self, function: Any, method: str, *operands: Any, **more: Any) -> Any:
        arrays = [
            it
            for it in operands
            if not isinstance(it, Stand) and isinstance(it, np.ndarray) and it.ndim
        ]
        if arrays and function is np.equal:
            own = pin(self._value, lambda _: arrays[0].ravel().tolist())
            return np.zeros(arrays[0].shape, bool) if own is OTHER else arrays[0] == own
        made = super().__array_ufunc__(function, method, *operands, **more)
        return Scalar(made._value, is_numpys=True) if is_scalar(made) else made

    def __hash__(self) -> int:
        own = self._pinned()
        return id(self._value.node) if own is OTHER else hash(own)

    def __bool__(self) -> bool:
        return self._value.kind == "time" or decide(numbers.truth(self._value).node)

    def __index__(self) -> int:
        if self._value.kind not in ("int", "bool"):
            unknown("a number that is handed to compiled code")
        own = pin(self._value, lambda _: range(MOST_POSITION))
        if own is OTHER:
            forbid(number(1), f"is used as a position, which is followed from 0 to {MOST_POSITION}")
            raise IndexError("the position is out of range")
        return int(own)

    def __float__(self) -> float:
        unknown("a number that is handed to compiled code")

    def __round__(self, places: int | None = None) -> Any:
        if places is None:
            return to_int(self._operate(np.rint, self))
        if self._is_numpys or places < 0 or self._value.kind != "float":
            return super().__round__(places)
        return Scalar(typed(call("round", self._value.node, places), "float"))

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __format__(self, spec: str) -> str:
        if self._value.kind == "time" and spec:
            return Splices.mark(times.strftime(self._value, spec).node)
        made = to_text(self)
        if re.fullmatch("0[0-9]+d?", spec) and self._value.kind == "int":
            made = made.zfill(int(spec.rstrip("d")))
        elif spec not in ("", "d", "s"):
            unknown(f"the format {spec}")
        return Splices.mark(lift(made).node)

    def __str__(self) -> str:
        return format(self)

    def _text(self) -> texts.Text:
        if self._value.kind != "text":
            raise TypeError(f"object of type {self._real.__name__!r} is no text")
        return texts.Text(self._value.node)

    def __contains__(self, part: Any) -> bool:
        return decide(numbers.condition(texts.holds(self._text().text, lift(part))))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return Scalar(self._text().slice(key.start, key.stop, key.step))
        return _present(self._text().get(key))

    def __len__(self) -> int:
        return unknown("a text that is handed to compiled code")

    def __iter__(self) -> Any:
        return Letters(self._text().text)

    def __getattr__(self, name: str) -> Any:
        value = self._value
        if value.kind == "text" and hasattr(str, name) and not name.startswith("_"):
            if method := _text_method(self._text(), name):
                return lambda *arguments, **settings: _wrapped(method(*arguments, **settings))
        elif value.kind in ("time", "span") and hasattr(self._real, name):
            if name == "isocalendar":
                parts = ("iso_year", "week", "iso_day")
                return lambda: Calendar(cell(times.part(value, it) or value) for it in parts)
            if name in ("toordinal", "timestamp"):
                unit, start = (times.DAY, 719_163) if name == "toordinal" else (times.SECOND, 0)
                own = Scalar(typed(value.node, "float"))
                return lambda: to_int(own // unit + start) if start else own / unit
            if name in times.METHODS:
                return lambda *arguments: Scalar(times.METHODS[name](value, *arguments))
            if part := times.part(
                value, {"weekofyear": "week", "isoweekday": "iso_day"}.get(name, name)
            ):
                found = Scalar(typed(part.node, part.kind, domain=part.domain))
                return (
                    (lambda: found) if callable(getattr(datetime.datetime, name, None)) else found
                )
        elif name == "is_integer" and value.kind in NUMERIC:
            return lambda: self % 1 == 0
        elif name in ("astype", "round", "item"):
            return {
                "astype": lambda it: self._each(operations.cast, it),
                "round": super().__round__,
                "item": lambda: self,
            }[name]
        return super().__getattr__(name)


def _is_zero(value: Value) -> Node:
    is_constant = value.node.op == "number"
    return lift(value.node.numbers[0] == 0).node if is_constant else call("equal", value.node, 0)


def _widened(thing: Any) -> Any:
    """To Python, a truth is an integer."""
    is_truth = is_scalar(thing) and thing._value.kind == "bool"
    return Scalar(typed(thing._value.node, "int")) if is_truth else thing


class Calendar(tuple[Any, ...]):
    """What `isocalendar` gives."""

    year, week, weekday = (property(lambda self, at=at: self[at]) for at in range(3))  # type: ignore[misc]


class Letters:
    """The characters of a text. It gives all that there are, and only to a function that awaits them."""

    is_awaited = False
    running: Letters | None = None

    def __init__(self, text: Node):
        self.text, self.current = text, ""
        self._all = iter(alphabet()[:0xD800] + alphabet()[0xE000:0x20000])

    @staticmethod
    def await_one() -> None:
        Letters.is_awaited, Letters.running = True, None

    def __iter__(self) -> Letters:
        return self

    def __next__(self) -> str:
        if not self.current:
            if not Letters.is_awaited:
                unknown(
                    "a loop over the characters of a text, but for a generator in sum, any, all or join,"
                )
            Letters.is_awaited, Letters.running = False, self
        self.current = next(self._all)
        return self.current


class Words:
    """The list that `split` gives."""

    def __init__(self, parts: texts.Parts):
        self._parts = parts

    def __getitem__(self, position: Any) -> Any:
        return (
            _present(self._parts.item(position))
            if type(position) is int
            else unknown("a slice of split's result")
        )

    def __bool__(self) -> bool:
        return decide(call("less", 0, self._parts.count().node))

    def __iter__(self) -> Any:
        for position in range(MOST_WORDS):
            if decide(missing(self._parts.item(position).node)):
                return
            yield Scalar(self._parts.item(position))
        forbid(number(1), f"has more than {MOST_WORDS} parts, which a loop is not followed for")


def _wrapped(made: Any) -> Any:
    if type(made) is tuple:
        return tuple(map(Scalar, made))
    return Words(made) if isinstance(made, texts.Parts) else Scalar(made)


def _present(item: Value) -> Scalar:
    if decide(missing(item.node)):
        raise IndexError("index out of range")
    return Scalar(item)


def _text_method(text: texts.Text, name: str) -> Callable[..., Any] | None:
    def split(sep: Any = None, maxsplit: int = -1) -> texts.Parts:
        return texts.Parts(text.text, sep or "", maxsplit, name == "rsplit")

    def substitute(old: str, new: str, count: int = -1) -> Value:
        return typed(Pattern(text.text, re.escape(old)).substitute(new, count, True), "text")

    def count(sub: str) -> Value:
        return typed(Pattern(text.text, re.escape(sub)).count(), "int")

    own: dict[str, Any] = {"split": split, "rsplit": split, "replace": substitute, "count": count}
    own |= {"partition": lambda sep: texts.partition(text.text, sep)}
    return own.get(name) or text.method(name)


def length(thing: Any) -> Any:
    return Scalar(thing._parts.count() if isinstance(thing, Words) else thing._text().len())


def to_text(thing: Scalar) -> Any:
    value = thing._value
    if value.kind == "time":
        return Scalar(
            times.strftime(value, "%Y-%m-%d" if value.dtype == OBJECT else "%Y-%m-%d %H:%M:%S")
        )
    spelled = texts.spell(value)
    return Scalar(
        typed(
            node("coalesce", spelled, lift("nan").node) if value.kind in NUMERIC else spelled,
            "text",
        )
    )


def to_float(thing: Scalar) -> Scalar:
    value = thing._value
    if value.kind not in ("text", *NUMERIC):
        raise TypeError("float() takes a string or a number")
    made = numbers.as_number(value, coerces=True).node
    if value.kind == "text":
        is_nan = node("matches", value.node, texts=[r"\A\s*[+-]?[nN][aA][nN]\s*\z"])
        if decide(both(missing(made), negate(is_nan))):
            raise ValueError("could not convert string to float")
    return Scalar(Value(made, "float", FLOAT))


def to_int(thing: Scalar) -> Scalar:
    value = thing._value
    if value.kind == "text" and not decide(
        node("matches", value.node, texts=[r"\A\s*[+-]?[0-9]+\s*\z"])
    ):
        raise ValueError("invalid literal for int()")
    made = numbers.as_number(value, coerces=True)
    if value.kind != "text" and decide(missing(made.node)):
        raise ValueError("cannot convert float NaN to integer")
    return Scalar(numbers.to_type(made, np.dtype("int64")))
