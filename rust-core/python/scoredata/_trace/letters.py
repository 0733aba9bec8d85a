"""Loops over the characters of a text, as in `sum(it.isdigit() for it in text)`, and `join`.

Such a loop is run over the whole alphabet, which shows what each character adds to the result.
"""

from __future__ import annotations

import types
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import numbers, texts
from .branches import OTHER, decide
from .patterns import class_of_letters
from .scalars import Letters, Scalar, Words, is_scalar
from .tape import Node, forbid, negate, node, unknown, watched_by
from .values import lift, typed


def _by_letter(items: Iterable[Any]) -> tuple[Node | None, Any]:
    """The text whose characters a generator runs over, and what each gives; or else its items."""
    own = iter(items)
    Letters.await_one()
    try:
        first = next(own, OTHER)
    finally:
        Letters.is_awaited = False
    letters = Letters.running
    if letters is None:
        return None, _chained(first, own)
    forbid(
        node("matches", letters.text, texts=[r"[\x{20000}-\x{10ffff}]"]),
        "holds a rare character that a loop is not followed for",
    )
    with watched_by(None):
        found = [] if first is OTHER else [(letters.current, first)]
        found += [(letters.current, it) for it in own]
    if (
        Letters.running is not letters
        or len({it for it, _ in found}) < len(found)
        or any(is_scalar(it) for _, it in found)
    ):
        unknown("this loop over the characters of a text")
    return letters.text, found


def _chained(first: Any, others: Iterator[Any]) -> Iterator[Any]:
    if first is not OTHER:
        yield first
        yield from others


def total(items: Iterable[Any], start: Any = 0) -> Any:
    text, found = _by_letter(items)
    if text is None:
        return sum(found, start)
    groups = defaultdict(list)
    for letter, it in found:
        groups[it].append(letter)
    counts = (
        (it, node("match_count", text, texts=[class_of_letters(own)]))
        for it, own in groups.items()
        if it
    )
    return sum((Scalar(typed(count, "int")) * (it + 0) for it, count in counts), start)


def _quantifier(real: Callable[[Any], bool]) -> Callable[[Any], Any]:
    def quantifier(items: Iterable[Any]) -> Any:
        text, found = _by_letter(items)
        if text is None:
            return real(found)
        telling = class_of_letters([letter for letter, it in found if bool(it) == (real is any)])
        holds = node("matches", text, texts=[telling])
        return Scalar(typed(holds if real is any else negate(holds), "bool"))

    return quantifier


some, every = _quantifier(any), _quantifier(all)


def joined(separator: str, items: Any) -> Any:
    if isinstance(items, Words):
        return Scalar(items._parts.joined(separator))
    text, found = _by_letter(items)
    if text is not None:
        kept = [letter for letter, _ in found]
        if separator:
            unknown("joining characters with a separator")
        rest = node("substitute", text, numbers=[-1], texts=[f"[^{class_of_letters(kept)}]+", ""])
        changes = {ord(letter): it for letter, it in found if it != letter}
        return Scalar(texts.Text(rest).translate(changes) if changes else typed(rest, "text"))
    pieces = [it for part in found for it in (separator, part)][1:]
    if not all(isinstance(it, str) for it in pieces):
        raise TypeError("join takes only texts")
    return Scalar(texts.join(*pieces)) if any(map(is_scalar, pieces)) else "".join(pieces)


class Literal(str):
    """A text in a function's code, whose `join` and `in` take stand-ins too."""

    __slots__ = ()

    def join(self, items: Any) -> Any:
        return joined(str(self), items)

    def __contains__(self, part: Any) -> bool:
        if not is_scalar(part):
            return super().__contains__(part)
        return decide(numbers.condition(texts.holds(lift(self).node, lift(part))))


def _with_literals(code: types.CodeType) -> types.CodeType:
    def own(it: Any) -> Any:
        return (
            Literal(it)
            if type(it) is str
            else _with_literals(it)
            if type(it) is types.CodeType
            else it
        )

    return code.replace(co_consts=tuple(map(own, code.co_consts)))


def with_literals(function: Any) -> Any:
    """A copy of a function, in whose code each text is a `Literal`."""
    if isinstance(function, types.MethodType):
        return types.MethodType(with_literals(function.__func__), function.__self__)
    if type(function) is not types.FunctionType:
        return function
    code = _with_literals(function.__code__)
    made = types.FunctionType(
        code, function.__globals__, None, function.__defaults__, function.__closure__
    )
    made.__kwdefaults__, made.__dict__ = function.__kwdefaults__, function.__dict__
    return made
