"""A recorded node with the type that pandas would give it."""

from __future__ import annotations

import datetime
import decimal
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .tape import IN_SQL, Node, case, known, missing, negate, node, number, only, unknown

OBJECT, BOOL, INT, FLOAT = map(np.dtype, ("object", "bool", "int64", "float64"))
TEXT = pd.Series(["text"]).dtype
"""What pandas makes of new texts: `object`, or `str` from release 3."""
NUMERIC = ("bool", "int", "float")
USUAL = {"bool": BOOL, "int": INT, "float": FLOAT, "gap": FLOAT, "text": TEXT}
USUAL |= {"time": np.dtype("M8[us]"), "span": np.dtype("m8[us]")}
INFERRED = {"string": "text", "empty": "text", "boolean": "bool", "integer": "int"}
INFERRED |= dict.fromkeys(["floating", "decimal", "mixed-integer-float"], "float")
INFERRED |= dict.fromkeys(["date", "datetime", "datetime64"], "time")
INFERRED |= {"timedelta": "span", "timedelta64": "span", "interval": "text"}


@dataclass(frozen=True, eq=False)
class Value:
    """One column, or one row's cell of it."""

    node: Node
    """Times and spans are in microseconds. A category holds its values, never its codes."""
    kind: str
    """bool, int, float, text, time or span; gap if always missing; mixed or other."""
    dtype: Any
    gap: Any = np.nan
    """The object that stands where it is missing."""
    example: Any = None
    is_constant: bool = False
    """Whether it is `example` in every row."""
    domain: Any = None
    """The few numbers that it is likely to hold."""
    parts: tuple[Node, Value, Value] | None = None
    """If it is mixed: a condition, the value where that holds, and the value elsewhere."""

    def at(self, other: Node, **changes: Any) -> Value:
        """Another node of the same type."""
        return replace(self, node=other, **{"is_constant": False, "domain": None, **changes})

    @property
    def is_category(self) -> bool:
        return isinstance(self.dtype, pd.CategoricalDtype)

    @property
    def is_nullable(self) -> bool:
        """Whether its gaps are `pd.NA`, which comparisons pass on."""
        return getattr(self.dtype, "na_value", None) is pd.NA

    @property
    def number_type(self) -> Any:
        """NumPy's type for it, if it is a number."""
        own = getattr(self.dtype, "numpy_dtype", self.dtype)
        return own if isinstance(own, np.dtype) and own.kind in "biuf" else USUAL[self.kind]

    @property
    def plain(self) -> Value:
        """The same values, as no category."""
        return replace(self, dtype=USUAL[self.kind]) if self.is_category else self


def typed(of: Node, kind: str, **more: Any) -> Value:
    return Value(of, kind, USUAL[kind], pd.NaT if kind in ("time", "span") else np.nan, **more)


def is_gap(thing: Any) -> bool:
    return thing is None or (pd.api.types.is_scalar(thing) and bool(pd.isna(thing)))


def kind_of(thing: Any) -> str:
    kinds: list[tuple[Any, str]] = [
        ((str, pd.Interval), "text"),
        ((bool, np.bool_), "bool"),
        ((datetime.timedelta, np.timedelta64), "span"),
        ((int, np.integer), "int"),
        ((float, np.floating, decimal.Decimal), "float"),
        ((datetime.date, np.datetime64), "time"),
    ]
    found = (kind for types, kind in kinds if isinstance(thing, types))
    return "gap" if is_gap(thing) else next(found, "other")


def lane(thing: Any) -> float:
    """The number that stands for anything but a text."""
    kind = kind_of(thing)
    if kind == "time":
        return float(pd.Timestamp(thing).tz_localize(None).to_numpy().astype("M8[us]").astype(INT))
    if kind == "span":
        return float(pd.Timedelta(thing).to_numpy().astype("m8[us]").astype(INT))
    return np.nan if kind == "gap" else float(thing)


def lift(thing: Any) -> Value:
    """A value, or a constant as one."""
    if type(thing) is Value:
        return thing
    if hasattr(type(thing), "_as_value"):
        found: Value = thing._as_value()
        return found
    if isinstance(thing, np.ndarray) and thing.size == 1:
        thing = thing.ravel()[0]
    kind = kind_of(thing)
    if kind == "other":
        unknown(f"a value of the type {type(thing).__name__}")
    if kind == "text" and (spliced := Splices.expand(str(thing))):
        return typed(spliced, "text")
    of = node("text", texts=[thing]) if kind == "text" else number(lane(thing))
    value = typed(of, kind, example=thing, is_constant=True)
    if kind == "time":
        return replace(value, dtype=pd.Series([pd.Timestamp(thing)]).dtype)
    if isinstance(thing, np.generic) and kind in NUMERIC:
        return replace(value, dtype=thing.dtype)
    return replace(value, gap=thing) if kind == "gap" else value


class Splices:
    """Python builds an f-string from real texts, so a value goes in as a mark that is read back.

    A change of case or of white space spoils a mark, and a mark that is never read back is refused.
    """

    START, END = " \U0010fffdAb", "\U0010fffd "
    nodes: list[Node] = []  # noqa: RUF012 - one trace runs at a time
    unread: set[int] = set()  # noqa: RUF012

    @classmethod
    def mark(cls, text: Node) -> str:
        cls.nodes.append(text)
        cls.unread.add(len(cls.nodes) - 1)
        return f"{cls.START}{len(cls.nodes) - 1}{cls.END}"

    @classmethod
    def expand(cls, text: str) -> Node | None:
        if cls.END[0] not in text:
            return None
        first, *others = text.split(cls.START)
        pieces: list[Any] = [first]
        for other in others:
            position, end, rest = other.partition(cls.END)
            pieces += [cls.nodes[int(position)] if end and position.isdigit() else other, rest]
            cls.unread.discard(int(position) if position.isdigit() else -1)
        if any(isinstance(it, str) and cls.END[0] in it for it in pieces):
            unknown("a change to a formatted string")
        nodes = [node("text", texts=[it]) if isinstance(it, str) else it for it in pieces if it]
        return functools.reduce(lambda a, b: node("join", a, b), nodes)


def describe(of: Node, column: Any) -> Value:
    """A node with the type of a real column."""
    present = column.dropna()
    held = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else present
    kind = INFERRED.get(pd.api.types.infer_dtype(held), "other")
    gaps = column[column.isna()].iloc[:1].tolist()
    usual = pd.NaT if kind in ("time", "span") else np.nan
    gap = gaps[0] if gaps else getattr(column.dtype, "na_value", usual)
    if kind == "other":
        what = f"the column {column.name!r} holds values of several or unusual types"
        of = node("unusable", texts=[what, "Give it one type: numbers, text, booleans or dates"])
    is_small = kind in ("int", "float") and len(present) and present.isin(range(367)).all()
    domain = np.arange(367).astype(present.to_numpy().dtype) if is_small else None
    example = present.iloc[0] if len(present) else None
    return Value(of, kind, column.dtype, gap, example, domain=domain)


def by_parts(function: Callable[..., Value]) -> Callable[..., Value]:
    """Lets a function of one kind of value take a mixed one, a part at a time."""

    @functools.wraps(function)
    def each(value: Value, *arguments: Any, **settings: Any) -> Value:
        if not value.parts:
            return function(value, *arguments, **settings)
        condition, *parts = value.parts
        made = []
        for reach, part in zip([condition, negate(condition)], parts):
            with only(reach):
                made.append(each(part, *arguments, **settings))
        return choose(condition, *made)

    return each


def is_missing(value: Value) -> Node:
    if value.parts:
        return case(value.parts[0], *map(is_missing, value.parts[1:]))
    return missing(value.node)


def common_type(values: Sequence[Value]) -> Any:
    """NumPy's type for some numbers together. Python's own constants give way."""
    return np.result_type(*(sample(it) for it in values))


def sample(value: Value) -> Any:
    """Something that NumPy takes for being of the same type."""
    if value.kind == "gap":
        return np.nan
    if value.is_constant and not isinstance(value.example, decimal.Decimal):
        return value.example
    return np.ones(1, value.number_type)


def rounded(value: Value, dtype: Any) -> Node:
    """A number's node, as NumPy has it once it is in an array of a type that can hold it."""
    if dtype.kind != "f" or dtype.itemsize == 8:
        return value.node
    if value.node.op == "number":
        return number(dtype.type(value.node.numbers[0]))
    return value.node if np.can_cast(value.number_type, dtype) else node(dtype.name, value.node)


def as_kind(value: Value, kind: str) -> Node:
    """A value's node, where a gap takes the kind of the values beside it."""
    return node("text") if (value.kind, kind) == ("gap", "text") else value.node


def choose(condition: Node, yes: Any, no: Any) -> Value:
    """`yes` where a condition holds, and `no` elsewhere."""
    yes, no = lift(yes), lift(no)
    if known(condition) is not None:
        yes = no = yes if known(condition) else no
    present = [it for it in (no, yes) if it.kind != "gap"] or [no]
    kinds, model = {it.kind for it in present}, min(present, key=lambda it: it.is_constant)
    gap = next((it.gap for it in (yes, no) if it.kind == "gap"), model.gap)
    if kinds <= {*NUMERIC} and not model.is_category:
        dtype = common_type([yes, no])
        kind = {"b": "bool", "f": "float"}.get(dtype.kind, "int")
        kind = "bool" if kinds == {"bool"} else kind
        made = case(condition, rounded(yes, dtype), rounded(no, dtype))
        return Value(made, kind, model.dtype if model.is_nullable else dtype, model.gap)
    if kinds & {"mixed", "other"} or (len(kinds) > 1 and not kinds <= {*NUMERIC}):
        what = "a column holds both text and numbers, or other values of several types"
        unusable = node("unusable", texts=[what, f"Give it one type with astype. Or: {IN_SQL}"])
        return Value(unusable, "mixed", OBJECT, parts=(condition, yes, no))
    made = case(condition, as_kind(yes, model.kind), as_kind(no, model.kind))
    result: Value = model.at(made, gap=gap if model.dtype == OBJECT else model.gap)
    return result
