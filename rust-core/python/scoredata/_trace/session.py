"""One export from start to end: a live run, the trace, and the proof."""

from __future__ import annotations

import copy
import pickle
import random
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._estimator import last_step
from .._native import Error
from .._verify import Agreement
from . import loops, tables
from .arrays import as_array
from .frames import Frame
from .hooks import LIBRARIES, Record, hooked, package_of, recording
from .made_up import MadeUp, scores
from .odd_rows import OddRows
from .pandas_functions import Dummies
from .patches import patched
from .prepared import described
from .proof import Proof, main_method
from .steps import Walk
from .tape import IN_SQL, Node, Place, Refusal, State, Tape, node, place_of
from .values import Splices, Value, describe
from .writer import Writer, loaded, needed

MOST_GUARDS = 500


def exported(
    estimator: Any, rows: Any, tolerance: float, options: Sequence[tuple[str, str]]
) -> tuple[bytes, Agreement]:
    """The content of a file that has been proved."""
    is_matrix = isinstance(rows, np.ndarray) and rows.ndim == 2
    if is_matrix:
        rows = pd.DataFrame(rows, columns=[f"f{at}" for at in range(rows.shape[1])])
    if not isinstance(rows, pd.DataFrame) or rows.empty or rows.columns.has_duplicates:
        raise Error(
            "export needs some rows, as a pandas DataFrame with distinct columns or a NumPy matrix"
        )

    def prepare(frame: Any) -> Any:
        return frame.to_numpy().copy() if is_matrix else frame.copy()

    # A step may keep what it is given, and must not be left with a stand-in.
    with suppress(TypeError, pickle.PicklingError):
        estimator = copy.deepcopy(estimator)
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return _Session(estimator, rows, prepare).run(tolerance, options)
    except Refusal as refusal:
        raise Error(str(refusal)) from refusal.__cause__
    finally:
        State.tape = Tape()


class _Session:
    def __init__(self, estimator: Any, rows: Any, prepare: Callable[[Any], Any]):
        self.estimator, self.rows, self.prepare = estimator, rows, prepare
        self.avoided: Refusal | None = None
        """What was refused in a branch for certain rows, which are now errors instead."""
        self.methods = [main_method(estimator)]
        is_own = any(
            package_of(type(it)) not in LIBRARIES for it in (estimator, last_step(estimator))
        )
        if is_own and self.methods == ["predict_proba"] and hasattr(estimator, "predict"):
            self.methods.append("predict")

    def run(self, tolerance: float, options: Sequence[tuple[str, str]]) -> tuple[bytes, Agreement]:
        with recording() as record:
            for method in self.methods:
                getattr(self.estimator, method)(self.prepare(self.rows))
        writer, walk, last = self._trace(record)
        checks = State.tape.checks
        try:
            model = loaded(writer.content(last, checks))
        except Error as error:
            raise Refusal(
                str(error).replace("the export", "cannot export the pipeline", 1)
            ) from None
        proof = Proof(
            self.estimator, self.prepare, self.rows, writer, walk.checkpoints, model, tolerance
        )
        if self.avoided and not scores(model, self.rows)[1].all():
            raise self.avoided
        agreement = proof.on_real_rows()
        OddRows(proof).run(MadeUp(self.rows, writer, needed([last, *checks])), Dummies.new_levels)
        facts = described(model, self.estimator, self.rows, self.prepare)
        content = writer.content(last, checks, options, facts)
        loaded(content)
        return content, agreement

    def _trace(self, record: Record) -> tuple[Writer, Walk, Node]:
        guards: frozenset[int] = frozenset()
        while True:
            tape = State.tape = Tape(guards=guards, top=sys._getframe())
            Splices.nodes, Splices.unread = [], set()
            Dummies.names, Dummies.starts, Dummies.new_levels = record.dummies, set(), []
            columns = [(str(name), _raw(at, it)) for at, (name, it) in enumerate(self.rows.items())]
            walk, chance = Walk(record), _chance()
            try:
                with hooked(walk.handle), patched():
                    last = self._run(walk, columns)
            except Exception as error:  # noqa: BLE001 - the user's code may raise anything
                what = f"it cannot be recorded ({type(error).__name__}: {error})"
                refusal = tape.refusal or place_of(error).refusal(what, IN_SQL)
                if tape.questions in (0, *guards) or len(guards) == MOST_GUARDS:
                    raise refusal from None if tape.refusal else error
                guards, self.avoided = guards | {tape.questions}, self.avoided or tape.refusal
                continue
            if tape.refusal:
                raise tape.refusal
            if overlooked := Dummies.overlooked(tape.absent):
                record.dummies |= overlooked
                continue
            if _chance() != chance:
                raise Place().refusal("it draws random numbers", "Leave that out when it predicts")
            name = getattr(self.estimator, "__name__", type(last_step(self.estimator)).__name__)
            return Writer(columns, name), walk, last

    def _stand_in(self, columns: list[tuple[str, Value]]) -> Any:
        frame = Frame(self.rows.columns, [it for _, it in columns])
        return frame if isinstance(self.prepare(self.rows[:0]), pd.DataFrame) else as_array(frame)

    def _run(self, walk: Walk, columns: list[tuple[str, Value]]) -> Node:
        """The node of the file's outputs. That is the estimator's own, unless code follows it."""
        methods = [getattr(self.estimator, it) for it in self.methods]
        first, *decided = (loops.cells_of(loops.run(it, self._stand_in(columns))) for it in methods)
        nodes = tuple(it.node for it in first)
        called, labels = (
            walk.predictions.get(nodes),
            getattr(self.estimator, "classes_", range(len(nodes))),
        )
        choice = [tables.position(it[0], list(labels)) for it in decided]
        if called and all(_is_class_of(called, it, len(nodes)) for it in choice):
            return called
        if self.methods[0] == "predict_proba" and len(nodes) > 1:
            return node("classes", *nodes, *choice, texts=map(str, labels))
        return node("regression", *nodes)


def _is_class_of(called: Node, choice: Node, count: int) -> bool:
    """Whether the position of a predicted label is the class that an estimator chose."""
    is_table = choice.op == "take" and list(choice.numbers[:count]) == list(range(count))
    own = node("class", called, numbers=[0])
    table = tables.position(tables.from_codes(own, range(count)), range(count))
    return choice is table or (is_table and choice.of[0] is own)


def _raw(position: int, column: Any) -> Value:
    value = describe(node("input", numbers=[position]), column)
    if value.kind == "span":
        what = f"the column {column.name!r} holds durations, which a table does not pass"
        return replace(value, node=node("unusable", texts=[what, "Give it as a number"]))
    return value


def _chance() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))
