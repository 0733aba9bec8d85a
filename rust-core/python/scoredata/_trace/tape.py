"""The record of one trace: nodes, checks, and the first thing that could not be followed."""

from __future__ import annotations

import linecache
import math
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType, FunctionType, MethodType
from typing import Any, NoReturn

from .._native import Error

IN_SQL = "Compute that column before the pipeline, as in SQL, or use what docs/export.md lists"
IN_FIT = "Compute it in fit, keep it in an attribute, and use that in transform"
NOT_THE_USERS = {"scoredata", "pandas", "numpy", "scipy", "sklearn", "pyarrow", "joblib"}
STANDARD_LIBRARY = (sysconfig.get_paths()["stdlib"], "<frozen ")
TRUTHS = {"less", "at_most", "equal", "and", "or", "not", "is_missing"}
MOST_NODES = 1_000_000


class Refusal(Error):
    """A step cannot be exported."""


@dataclass(frozen=True)
class Place:
    """A line of the user's code, if one was running, and the step that it belongs to."""

    step: str = ""
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        line = self.file and f"{os.path.basename(self.file)}, line {self.line}"
        return ", ".join(filter(None, [self.step, line])) or "the pipeline"

    def refusal(self, what: str, advice: str) -> Refusal:
        source = linecache.getline(self.file, self.line).strip()
        source = source and f"\n    {source}"
        return Refusal(f"cannot export {self}: {what}.{source}\n{advice}.")


@dataclass(frozen=True, eq=False)
class Node:
    """One operation of the stored format. Equal operations are one object."""

    op: str
    of: tuple[Node, ...] = ()
    numbers: tuple[float, ...] = ()
    texts: tuple[str, ...] = ()
    part: Any = None
    """The fitted object that it calls."""
    place: Place = Place()
    is_solid: bool = False
    """Whether it is known never to be missing."""

    def __repr__(self) -> str:
        return f"<{self.op}>"


@dataclass
class Tape:
    """What the trace that is running has recorded."""

    nodes: dict[Any, Node] = field(default_factory=dict)
    checks: dict[Node, None] = field(default_factory=dict)
    reach: Node | None = None
    """Which rows the running code applies to, if not to all."""
    step: str = ""
    refusal: Refusal | None = None
    """It is kept here too, since the user's code may catch it."""
    guards: frozenset[int] = frozenset()
    """Which of the questions about all rows lead to an error if a row says yes."""
    questions: int = 0
    absent: set[str] = field(default_factory=set)
    """The columns that the code has found absent, or has made of a constant."""
    top: FrameType | None = None
    replaced: dict[int, Any] = field(default_factory=dict)
    """What takes the place of a function or a class, by its identity."""


class State:
    """The tape of the trace that is running."""

    tape = Tape()


def is_users(frame: FrameType) -> bool:
    """Whether a frame runs code that is traced: the user's, or that of a third party's step."""
    return _is_users(frame.f_globals, frame.f_code.co_filename)


def is_users_function(thing: Any) -> bool:
    own = thing.__func__ if type(thing) is MethodType else thing
    return type(own) is FunctionType and _is_users(own.__globals__, own.__code__.co_filename)


def is_users_module(module: Any) -> bool:
    return _is_users(vars(module), vars(module).get("__file__") or "<frozen ")


def _is_users(names: dict[str, Any], file: str) -> bool:
    package = str(names.get("__name__")).partition(".")[0]
    is_standard = file.startswith(STANDARD_LIBRARY) and "-packages" not in file
    return package not in NOT_THE_USERS and not is_standard


def users_frames() -> Iterator[FrameType]:
    """The traced frames that are running, from the innermost."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame is not State.tape.top:
        if is_users(frame):
            yield frame
        frame = frame.f_back


def here() -> Place:
    for frame in users_frames():
        return Place(State.tape.step, frame.f_code.co_filename, frame.f_lineno)
    return Place(State.tape.step)


def place_of(error: BaseException) -> Place:
    """The innermost traced line that an error went through."""
    place, entry = Place(State.tape.step), error.__traceback__
    while entry:
        if is_users(entry.tb_frame):
            place = Place(place.step, entry.tb_frame.f_code.co_filename, entry.tb_lineno)
        entry = entry.tb_next
    return place


def refuse(what: str, advice: str = IN_SQL, place: Place | None = None) -> NoReturn:
    refusal = (place or here()).refusal(what, advice)
    State.tape.refusal = State.tape.refusal or refusal
    raise refusal


def unknown(what: str) -> NoReturn:
    refuse(f"{what} cannot be recorded")


def node(
    op: str, *of: Node, numbers: Iterable[Any] = (), texts: Iterable[str] = (), part: Any = None
) -> Node:
    for operand in of:
        if operand.op == "unusable":
            refuse(operand.texts[0], operand.texts[1])
    floats, words = tuple(map(float, numbers)), tuple(map(str, texts))
    key, nodes = (op, of, tuple(map(repr, floats)), words, id(part)), State.tape.nodes
    if key not in nodes:
        if len(nodes) > MOST_NODES:
            refuse("it makes more than a million operations")
        is_solid = (
            op in TRUTHS
            or (op in ("number", "take") and not any(map(math.isnan, floats)))
            or (op == "text" and bool(words))
            or (op == "coalesce" and of[1].is_solid)
            or (op == "case" and of[1].is_solid and of[2].is_solid)
        )
        nodes[key] = Node(op, of, floats, words, part, here(), is_solid)
    return nodes[key]


def number(value: Any) -> Node:
    return node("number", numbers=[value])


def call(op: str, *operands: Node | float) -> Node:
    """A node whose operands may be plain numbers."""
    return node(op, *(it if isinstance(it, Node) else number(it) for it in operands))


def known(condition: Node) -> bool | None:
    """A condition's truth, if it is the same in every row."""
    return condition.numbers[0] == 1 if condition.op == "number" else None


def both(first: Node | None, second: Node) -> Node:
    if first is None or first is second or known(first) or known(second) is False:
        return second
    return first if known(first) is False or known(second) else node("and", first, second)


def either(*conditions: Node) -> Node:
    result = number(0)
    for it in conditions:
        if known(it) is not False:
            result = it if known(result) is False else node("or", result, it)
    return result


def negate(condition: Node) -> Node:
    if condition.op == "not" and condition.of[0].op in TRUTHS:
        return condition.of[0]
    return node("not", condition) if known(condition) is None else number(not known(condition))


def case(condition: Node, yes: Node | float, no: Node | float) -> Node:
    yes, no = (it if isinstance(it, Node) else number(it) for it in (yes, no))
    if yes is no or known(condition) is not None:
        return yes if known(condition) else no
    if condition.op == "is_missing" and condition.of[0] is no:
        return node("coalesce", no, yes)
    return node("case", condition, yes, no)


def missing(value: Node) -> Node:
    if value.is_solid or value.op in ("number", "text"):
        return number(not value.is_solid)
    return node("is_missing", value)


def forbid(flaw: Node, what: str, place: Place | None = None) -> None:
    """Makes a row an error where `flaw` holds, if the running code applies to it."""
    flaw = both(State.tape.reach, flaw)
    if known(flaw) is not False:
        State.tape.checks[node("forbid", flaw, texts=[f"{what} ({place or here()})"])] = None


@contextmanager
def only(condition: Node | None) -> Iterator[None]:
    """Says that the code inside applies only to some rows."""
    tape, before = State.tape, State.tape.reach
    tape.reach = before if condition is None else both(before, condition)
    try:
        yield
    finally:
        tape.reach = before


def some_row(condition: Node) -> bool:
    """Answers whether a condition holds in some row of the batch.

    The answer is yes, which suits code that then mends such rows. If that makes the code raise an
    error, the trace starts again with this question as a guard, and such a row is an error.
    """
    tape = State.tape
    if known(condition) is not None:
        return bool(known(condition))
    tape.questions += 1
    if tape.questions not in tape.guards:
        return True
    forbid(condition, "fails a check of the pipeline's own")
    return False


@contextmanager
def watched_by(function: Any) -> Iterator[None]:
    """Has a function, or none, told of each call in this thread."""
    before, tracer = sys.getprofile(), sys.gettrace()
    sys.setprofile(function)
    sys.settrace(function and tracer)
    try:
        yield
    finally:
        sys.settrace(tracer)
        sys.setprofile(before)
