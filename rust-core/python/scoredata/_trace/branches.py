"""Follows a function of one row through each of its branches, by running it once for each."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from . import tables
from .tape import (
    IN_SQL,
    Node,
    Refusal,
    State,
    both,
    call,
    forbid,
    here,
    is_users,
    known,
    negate,
    number,
    only,
    place_of,
    refuse,
    unknown,
)
from .values import Splices, Value, choose, lift

MOST_PATHS = 20_000
MOST_CHOICES = 400
SIMPLER = "Split it into several functions, or use numpy.select or map with a dict"
OURS = re.compile("Scalar|Words|Row|Match|stand-in")
"""What shows that an error comes of a stand-in, and not of the value that it stands for."""
OTHER = object()
"""Stands for any value but those that were tried."""


@dataclass(frozen=True)
class Choice:
    """A point at which paths part: by a condition, or by which of some keys a value is."""

    subject: Node
    value: Value | None = None
    keys: Sequence[Any] = ()


@dataclass
class Path:
    """One run of a function."""

    taken: list[int]
    """The answer at each choice. The first ones are given."""
    choices: list[Choice]
    roots: Sequence[Any] = ()
    made: int = 0
    truths: dict[Node, bool] = field(default_factory=dict)
    pinned: dict[Node, Any] = field(default_factory=dict)
    misses: dict[Node, int] = field(default_factory=dict)

    def answer(self, subject: Node, new: Callable[[], Choice]) -> tuple[Choice, int]:
        if self.made == len(self.taken):
            if self.made == MOST_CHOICES:
                refuse(f"a function takes more than {MOST_CHOICES} decisions for one row", SIMPLER)
            self.choices.append(new())
            self.taken.append(0)
        choice, answer = self.choices[self.made], self.taken[self.made]
        if choice.subject is not subject:
            refuse("a function does not do the same each time, as if it remembered other rows")
        self.made += 1
        return choice, answer


class Running:
    """The path that is being followed, and what else is in force meanwhile."""

    path: Path | None = None
    loop: Path | None = None
    """The path of a step that loops over the rows."""
    surround: Callable[[], Any]


def _path() -> Path:
    return Running.path or unknown("a decision on one value outside apply or map")


def decide(condition: Node) -> bool:
    """Whether a condition holds on this path."""
    if known(condition) is not None:
        return bool(known(condition))
    if condition.op == "not":
        return not decide(condition.of[0])
    path = _path()
    if condition not in path.truths:
        holds = path.truths[condition] = bool(path.answer(condition, lambda: Choice(condition))[1])
        State.tape.reach = both(State.tape.reach, condition if holds else negate(condition))
    return path.truths[condition]


def pin(value: Value, candidates: Callable[[Sequence[Any]], Sequence[Any]]) -> Any:
    """Which of some constants a value is on this path, or `OTHER`."""
    path = _path()
    if value.is_constant:
        return value.example
    before = path.pinned.get(value.node, OTHER)
    if before is not OTHER:
        return before

    def new() -> Choice:
        keys = [it for it in candidates(path.roots) if tables.fits(value, it)]
        tried = {
            key
            for it in path.choices
            if it.value and it.value.node is value.node
            for key in it.keys
        }
        return Choice(value.node, value, [it for it in dict.fromkeys(keys) if it not in tried])

    choice, answer = path.answer(value.node, new)
    if answer:
        is_it = call("equal", value.node, lift(choice.keys[answer - 1]).node)
    else:
        is_it = negate(tables.is_in(value, choice.keys).node)
    State.tape.reach = both(State.tape.reach, is_it)
    path.pinned[value.node] = choice.keys[answer - 1] if answer else OTHER
    return path.pinned[value.node]


def is_looping() -> bool:
    return Running.path is not None and Running.path is Running.loop


def _on_errors(frame: FrameType, event: str, given: Any) -> Any:
    """Sees each error in traced code, even one that the code catches."""
    if (
        event == "exception"
        and isinstance(given[1], (TypeError, AttributeError))
        and OURS.search(str(given[1]))
    ):
        what = f"this use of a value cannot be recorded ({given[1]})"
        State.tape.refusal = State.tape.refusal or here().refusal(what, IN_SQL)
    frame.f_trace_lines = False
    return _on_errors if is_users(frame) else None


@contextmanager
def _on(path: Path) -> Iterator[None]:
    before, tracer, Running.path = Running.path, sys.gettrace(), path
    sys.settrace(_on_errors)
    try:
        with only(None):
            yield
    finally:
        sys.settrace(tracer)
        Running.path = before


Result = dict[Any, Value]
"""What a function returns: one value under the key None, or several under their labels."""


def explore(run: Callable[[], Result], roots: Sequence[Any]) -> Result:
    """What a function gives, whichever way a row goes. A row that makes it raise is an error."""
    errors: list[Exception] = []
    count = 0

    def attempt(path: Path) -> Result | None:
        nonlocal count
        if (count := count + 1) > MOST_PATHS:
            refuse(f"a function has more than {MOST_PATHS} ways through it", SIMPLER)
        with _on(path):
            try:
                result = run()
            except Refusal:
                raise
            except Exception as error:  # noqa: BLE001 - the user's code may raise anything
                if isinstance(error, (TypeError, AttributeError)) and OURS.search(str(error)):
                    refuse(
                        f"this use of a value cannot be recorded ({error})", place=place_of(error)
                    )
                forbid(
                    number(1), f"makes the pipeline raise {type(error).__name__}", place_of(error)
                )
                errors.append(error)
                Splices.unread.clear()
                return None
        if Splices.unread:
            unknown("this use of a formatted string")
        return result

    def follow(taken: list[int], choices: list[Choice]) -> Result | None:
        path, given = Path(taken, choices, roots), len(taken)
        result = attempt(path)
        for depth in reversed(range(given, len(path.taken))):
            choice, before = path.choices[depth], path.taken[:depth]
            answers = range(1, len(choice.keys) + 1 if choice.value else 2)
            others = [follow([*before, it], path.choices[: depth + 1]) for it in answers]
            result = _merge(choice, [result, *others])
        return result

    with Running.surround():
        result = follow([], [])
    if result is None:
        raise errors[0]
    return result


def _merge(choice: Choice, results: list[Result | None]) -> Result | None:
    given = [it for it in results if it is not None]
    if len(given) < 2:
        return given[0] if given else None
    merged = {}
    for label in dict.fromkeys(label for it in given for label in it):
        first, *others = (
            (given[0] if it is None else it).get(label, lift(np.nan)) for it in results
        )
        if choice.value:
            table = {key: it for key, it in zip(choice.keys, others) if it.node is not first.node}
            merged[label] = tables.mapped(choice.value, table, first) if table else first
        elif others[0].node is first.node and others[0].kind == first.kind:
            merged[label] = first
        else:
            merged[label] = choose(choice.subject, others[0], first)
    return merged
