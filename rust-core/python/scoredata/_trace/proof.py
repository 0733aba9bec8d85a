"""Holds the file to the live pipeline, on the real rows and on made-up ones.

Besides the predictions, each traced column is compared where a fitted object takes it. That finds a
difference which these rows' predictions would hide, and names the line.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._estimator import Answers, answers_of, last_step
from .._model import Model
from .._native import Error
from .._rows import rows_of
from .._verify import Agreement, Check, Mismatch, Trial, _differences
from .hooks import LIBRARIES, Record, package_of, recording
from .parts import Checkpoint
from .tables import position
from .tape import IN_FIT, IN_SQL, Node, Place
from .values import Value, lane
from .writer import Writer

ALONE_ROWS = 4
MOST_PROBED = 5_000


@dataclass
class Difference:
    """A row on which the file and the live pipeline part."""

    row: int
    place: Place
    what: str

    def mismatch(self, where: str, rows: Sequence[int] = (), advice: str = IN_SQL) -> Mismatch:
        return Mismatch(str(self.place.refusal(f"{where}, {self.what}", advice)), list(rows))


@dataclass
class Proof:
    """A trace, with what it was made from."""

    estimator: Any
    prepare: Callable[[Any], Any]
    """Makes of a frame what the estimator takes."""
    rows: Any
    writer: Writer
    checkpoints: Sequence[Checkpoint]
    model: Model
    tolerance: float
    largest: float = 0.0

    def _live(self, rows: Any) -> tuple[Answers, Record]:
        with recording({id(it.instance) for it in self.checkpoints}) as record:
            return answers_of(_Fresh(self.estimator, self.prepare).view(), rows), record

    def _compare(self, rows: Any, answers: Answers, record: Record) -> list[Difference]:
        found = self._compare_columns(rows, record)
        trial = Trial()
        Check(self.estimator, "", rows_of(rows), answers, self.tolerance)._compare(
            self.model, trial
        )
        self.largest = float(trial.differences.max())
        example = trial.examples.partition(": ")[2].partition("\n")[0]
        what = f"the predictions differ: {example}"
        return found + [Difference(int(it), Place(), what) for it in trial.wrong]

    def _compare_columns(self, rows: Any, record: Record) -> list[Difference]:
        wanted: dict[Node, tuple[str, Value, Any, Any]] = {}
        for point in self.checkpoints:
            call = record.find(point.instance, point.method, point.turn)
            given: Any = call and call.given
            if given is None or given.shape[0] != len(rows):
                continue
            for at, name, value in (it for it in point.columns if it[0] < (*given.shape, 1)[1]):
                column = _column(given, at)
                own, lanes = _lanes(value, column)
                wanted.setdefault(own, (name, value, column, lanes))
        nodes = list(wanted)[:MOST_PROBED]
        found, differences = self.writer.probe(nodes).predict(rows) if nodes else None, []
        for at, own in enumerate(nodes):
            name, value, column, lanes = wanted[own]
            assert found is not None
            limit = self.tolerance if value.kind == "float" else 0
            for row in np.flatnonzero(_differences(found[:, [at]], lanes[:, None]) > limit):
                traced = "" if value.kind == "text" else f", but {found[row, at]:.9g} as traced"
                what = f"the column {name!r} is {column.iloc[row]!r} in the pipeline{traced or ', but not as traced'}"
                differences.append(Difference(int(row), value.node.place, what))
        return differences

    def on_real_rows(self) -> Agreement:
        answers, record = self._live(self.rows)
        try:
            differences = self._compare(self.rows, answers, record)
        except Error as error:
            raise Mismatch(
                f"cannot export the pipeline, since the file would not score {error}"
            ) from error
        agreement = Agreement(len(self.rows), self.largest)
        if differences:
            if not np.allclose(
                self._live(self.rows)[0].numbers, answers.numbers, 1e-9, equal_nan=True
            ):
                what = "two runs on the same rows differ, so it depends on chance or on the clock"
                raise Place().refusal(what, "Leave that out when it predicts")
            wrong, first = sorted({it.row for it in differences}), differences[0]
            where = f"on {len(wrong)} of {len(self.rows)} rows, such as row {first.row}"
            if self.attempt(self.alone(first.row)) == []:
                raise first.mismatch(f"it depends on other rows: {where}", wrong, IN_FIT)
            raise first.mismatch(where, wrong)
        gaps = self.rows.isna().sum(axis=1).to_numpy()
        for row in {
            *np.linspace(0, len(gaps) - 1, ALONE_ROWS).astype(int),
            gaps.argmin(),
            gaps.argmax(),
        }:
            if alone := self.attempt(self.alone(row)):
                where = f"it depends on other rows: if row {row} is scored alone"
                raise alone[0].mismatch(where, [int(row)], IN_FIT)
        return agreement

    def alone(self, row: int) -> Any:
        return self.rows.iloc[[row]].reset_index(drop=True)

    def attempt(self, rows: Any) -> list[Difference] | None:
        """How some rows differ, or None if the pipeline raises an error for them."""
        try:
            answers, record = self._live(rows)
        except Exception:  # noqa: BLE001 - the user's code may raise anything
            return None
        return self._compare(rows, answers, record)


class _Fresh:
    """An estimator that gets a copy of the rows in each call, since its steps may change them."""

    def __init__(self, estimator: Any, prepare: Callable[[Any], Any]):
        self._estimator, self._prepare = estimator, prepare

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._estimator, name)
        return (lambda rows: found(self._prepare(rows))) if callable(found) else found

    def view(self) -> Any:
        method = main_method(self._estimator)
        last = last_step(self._estimator)
        if (
            method == "predict"
            and hasattr(last, "classes_")
            and package_of(type(last)) in LIBRARIES
        ):
            # The score of a classifier without probabilities is the position of its class.
            return lambda rows: pd.Index(last.classes_).get_indexer(self.predict(rows))
        return self if method == "predict_proba" else getattr(self, method)


def main_method(estimator: Any) -> str:
    """The method whose numbers a file gives."""
    last = estimator
    while hasattr(last, "steps"):
        last = last.steps[-1][1]
    if type(last).__name__ == "IsolationForest":
        return "decision_function"
    for name in ("predict_proba", "predict", "__call__"):
        if hasattr(estimator, name):
            return name
    raise Error(
        f"a {type(estimator).__name__} predicts nothing; pass a fitted pipeline, an estimator or a function"
    )


def _column(given: Any, at: int) -> Any:
    if hasattr(given, "toarray"):
        return pd.Series(given.tocsr()[:, [at]].toarray().ravel())
    if given.ndim == 1:
        return pd.Series(given)
    return given.iloc[:, at] if hasattr(given, "iloc") else pd.Series(np.asarray(given)[:, at])


def _lanes(value: Value, column: Any) -> tuple[Node, Any]:
    """A node of numbers for a value, and the numbers that it must give for a real column."""
    if value.kind == "text":
        codes, levels = pd.factorize(column.astype(object))
        return position(value, list(levels)), np.where(codes < 0, np.nan, codes)
    if value.kind == "time":
        return value.node, np.array([lane(it) for it in column], float)
    return value.node, pd.to_numeric(
        column.astype(object) if column.dtype == "category" else column, errors="coerce"
    ).to_numpy(float, na_value=np.nan)
