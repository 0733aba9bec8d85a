"""Rows that the real ones may lack: at each gap, edge, branch and unseen level."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._model import Model, Numbers
from .._native import Error
from .._rows import rows_of
from .tape import Node, State
from .values import Value
from .writer import Writer

Edit = tuple[int, dict[int, Any]]
"""A real row's position, with other values for the columns at some positions."""

DAYS = ["1969-12-31", "1999-12-31", "2000-02-29", "2021-01-03", "2024-12-30", "2038-07-01"]
UNSEEN = ["unseen level", "", " Zürich-Straße  7 ", "0"]
DECISIONS = ("less", "at_most", "equal", "bucket")
MOST_DECISIONS, MOST_EDGES, MOST_CONSTANTS = 300, 600, 60
GRID, MIXED_ROWS = 24, 200


def scores(model: Model, rows: Any) -> tuple[Numbers, Any]:
    """A model's results, and which rows are no errors."""
    table = model._bind(rows)
    found, is_scored, start = [], np.ones(len(table), bool), 0
    named = table.rename_columns(model.features)
    stop = len(table)
    while start < len(table):
        try:
            own = model.predict(rows_of(named[start:stop]))
            found.append(own.reshape(len(own), len(model.info["outputs"])))
            start, stop = stop + (stop < len(table)), len(table)
        except Error as error:
            if not (place := re.match(r"row (\d+)", str(error))):
                raise
            stop = start + int(place[1])
            is_scored[stop] = False
    results = np.full((len(table), len(model.info["outputs"])), np.nan)
    results[is_scored] = np.concatenate(found)
    return results, is_scored


def built(rows: Any, edits: Sequence[Edit]) -> Any:
    """The rows, in the types that pandas would give them."""
    made = rows.iloc[[base for base, _ in edits]].reset_index(drop=True)
    for at in {at for _, changes in edits for at in changes}:
        name, dtype = made.columns[at], made.dtypes.iloc[at]
        items = [
            changes.get(at, old) for (_, changes), old in zip(edits, made[name].astype(object))
        ]
        column = pd.Series(items, dtype=object)
        if isinstance(dtype, pd.CategoricalDtype):
            new = [it for it in column.dropna().unique() if it not in dtype.categories]
            dtype = pd.CategoricalDtype([*dtype.categories, *new], dtype.ordered)
        elif isinstance(dtype, np.dtype) and dtype.kind in "biu" and column.isna().any():
            dtype = object if dtype.kind == "b" else float
        made[name] = column.astype(dtype)
    return made


@dataclass(frozen=True)
class Axis:
    """A column's values as whole steps, between which an edge can be found by halving."""

    steps: Any
    """Those of the real rows."""
    value: Callable[[int], Any]
    per_unit: float = 0
    """The steps in 1, if it is a column of numbers."""


def _axis(column: Any, value: Value, formats: Sequence[str]) -> Axis | None:
    present = column.dropna()
    if value.is_category or not len(present):
        return None
    if value.kind in ("int", "float"):
        numbers = present.to_numpy(float)
        numbers = numbers[np.abs(numbers) < 1e15]
        if value.kind == "int":
            limits = np.iinfo(value.number_type)
            return Axis(numbers, lambda it: min(max(it, limits.min), limits.max), 1)
        scale = 10.0 ** np.clip(6 - np.ceil(np.log10(np.abs(numbers).mean() + 1e-9)), 2, 12)
        return Axis(np.rint(numbers * scale), lambda it: type(value.example)(it / scale), scale)
    if value.kind != "time" and not formats:
        return None
    form = formats[0] if value.kind == "text" else None
    times = (
        pd.to_datetime(present[:1000], format=form, errors="coerce").dropna().dt.tz_localize(None)
    )
    days = times.to_numpy().astype("M8[D]").astype(float)

    def at_day(day: int) -> Any:
        time = pd.Timestamp(min(max(day, -90_000), 90_000), unit="D")
        if form or type(value.example) is datetime.date:
            return time.strftime(form) if form else time.date()
        return time.tz_localize(getattr(value.example, "tzinfo", None), True, "shift_forward")

    return Axis(days, at_day)


class MadeUp:
    """Makes up rows for the nodes of a trace."""

    def __init__(self, rows: Any, writer: Writer, wanted: set[Node]):
        self._rows, self._writer, self._random = rows, writer, np.random.default_rng(0)
        self._behind: dict[Node, frozenset[int]] = {}
        for it in (it for it in State.tape.nodes.values() if it in wanted):
            own = frozenset(map(int, it.numbers if it.op == "input" else ()))
            self._behind[it] = own.union(*(self._behind[operand] for operand in it.of))
        self._users: dict[int, list[Node]] = {}
        for it, behind in self._behind.items():
            for at in behind if len(behind) < 4 else ():
                self._users.setdefault(at, []).append(it)
        self._axes = {}
        for at, nodes in self._users.items():
            formats = [
                it.texts[0] for it in nodes if it.op == "parse_time" and it.of[0].op == "input"
            ]
            axis = _axis(rows.iloc[:, at], writer.columns[at][1], formats)
            self._axes.update({at: axis} if axis and len(axis.steps) else {})

    def _base(self) -> int:
        return int(self._random.integers(len(self._rows)))

    def _some(self, items: Iterable[Any], most: int) -> list[Any]:
        items = list(dict.fromkeys(items))
        return [items[at] for at in sorted(self._random.permutation(len(items))[:most])]

    def gaps(self) -> list[Edit]:
        return [
            (self._base(), {at: self._writer.columns[at][1].gap})
            for at in self._users
            for _ in range(3)
        ]

    def others(self) -> list[Edit]:
        single = [(self._base(), {at: it}) for at in self._users for it in self._values(at)]
        edges = self._edges()
        pool = [changes for _, changes in single + edges] or [{}]
        picks = self._random.integers(len(pool), size=(MIXED_ROWS, 3))
        return (
            single
            + edges
            + [(self._base(), {**pool[a], **pool[b], **pool[c]}) for a, b, c in picks]
        )

    def _values(self, at: int) -> list[Any]:
        """The constants that a column meets, and values unlike those of the real rows."""
        value, axis = self._writer.columns[at][1], self._axes.get(at)
        users = set(self._users[at])
        nodes = [
            own for it in self._users[at] for own in (it, *it.of) if own in users or not own.of
        ]
        if axis and axis.per_unit:
            numbers = (
                own
                for it in nodes
                if it.op in ("number", "position", "bucket")
                for own in it.numbers
            )
            steps = [
                round(it * axis.per_unit)
                for it in self._some(numbers, MOST_CONSTANTS)
                if abs(it) < 1e12
            ]
            steps += [0, -int(axis.per_unit), int(axis.steps.max()) * 3]
            return [axis.value(it + beside) for it in dict.fromkeys(steps) for beside in (-1, 0, 1)]
        if axis:
            days = [axis.value(int(it)) for it in np.array(DAYS, "M8[D]").astype(int)]
            return days + (["no date"] if value.kind == "text" else [])
        if value.kind != "text" or not isinstance(value.example, str):
            return [False, True] if value.kind == "bool" else []
        texts = (own for it in nodes if it.op in ("text", "lookup", "find") for own in it.texts)
        own = value.example
        return [
            *self._some(texts, MOST_CONSTANTS),
            *UNSEEN,
            own.swapcase(),
            f" {own} ",
            own[:-1],
            own * 2,
        ]

    def _edges(self) -> list[Edit]:
        """The rows on both sides of where a decision turns, found by halving."""
        decisions = [
            it
            for it, behind in self._behind.items()
            if it.op in DECISIONS and behind & {*self._axes}
        ]
        decisions = self._some(decisions, MOST_DECISIONS)
        if not decisions:
            return []
        probe, lines = self._writer.probe(decisions), []
        for at, axis in self._axes.items():
            steps = np.quantile(axis.steps, np.linspace(0, 1, GRID))
            width = steps[-1] - steps[0] + 10
            steps = np.unique(np.rint([steps[0] - 2 * width, *steps, steps[-1] + 2 * width]))
            if any(at in self._behind[it] for it in decisions):
                lines += [
                    (base, at, int(step)) for base in (self._base(), self._base()) for step in steps
                ]

        def edits(points: Iterable[tuple[int, int, int]]) -> list[Edit]:
            return [(base, {at: self._axes[at].value(step)}) for base, at, step in points]

        def run(points: Iterable[tuple[int, int, int]]) -> Numbers:
            return np.nan_to_num(scores(probe, built(self._rows, edits(points)))[0], nan=-1)

        found, turns = run(lines), {}
        for row, which in zip(*np.nonzero(found[1:] != found[:-1])):
            if lines[row][:2] == lines[row + 1][:2] and lines[row][2] < lines[row + 1][2]:
                turns[which, lines[row][1], found[row, which]] = [*lines[row], lines[row + 1][2]]
        keys = self._some(turns, MOST_EDGES)
        while open_keys := [it for it in keys if turns[it][3] - turns[it][2] > 1]:
            middles = [
                (turns[it][0], it[1], (turns[it][2] + turns[it][3]) // 2) for it in open_keys
            ]
            for key, middle, results in zip(open_keys, middles, run(middles)):
                turns[key][2 if results[key[0]] == key[2] else 3] = middle[2]
        return edits(dict.fromkeys((*turns[it][:2], step) for it in keys for step in turns[it][2:]))
