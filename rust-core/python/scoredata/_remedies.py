"""The options that may make a file give its estimator's numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ._estimator import last_step, marker_of
from ._model import Model
from ._native import Error
from ._rows import Rows

Remedy = tuple[str, Any, str]
"""An option, its value, and the cause that it stands for."""

MOST_MARKERS = 6
MOST_OFFSETS = 20
MOST_CLASSES = 20


def remedies(estimator: Any, rows: Rows, model: Model | None) -> Iterator[Remedy]:
    """The likeliest first. `model` is None if the file does not load as things stand."""
    columns = dict(_readable(rows))
    marked = "stood for missing in training, which the file does not record"
    if (marker := marker_of(last_step(estimator))) is not None:
        yield "missing", _short(marker), f"{marker:g} {marked}"
    yield "trees", "best", "the estimator stops at its best round"
    yield "trees", "all", "the estimator uses the rounds after its best one too"
    if (rounds := _best_rounds(last_step(estimator))) is not None:
        yield "trees", rounds, "the estimator stops at a round that the file does not mark"
    for width in ("float32", "float64"):
        yield "precision", width, f"the pipeline computes in {width} on these rows"
    yield "match", "loose", "the rows spell a category in another way than the file"
    yield "unseen", "missing", "the estimator scores a category that it never saw"
    if levels := _levels(rows, columns):
        yield "levels", levels, "the file has no usable names for the categories' codes"
    yield "levels", "codes", "the rows hold the categories' codes, not their names"
    yield "bind", "position", "the file does not name its features as the rows do"
    yield "missing", "none", "no number stands for missing"
    for marker in _markers(columns):
        yield "missing", _short(marker), f"{marker:g} {marked}"
    yield "null", "missing", "the estimator sends a gap down the missing branch"
    yield "invalid", "missing", "the estimator takes text that is no number for missing"
    if model is None:
        return
    yield "output", "margin", "the estimator gives the margin, before the link function"
    yield "output", "class", "the estimator gives the class, not its probability"
    yield "output", "calibrated", "the estimator gives the calibrated probability"
    for label in model.labels[:MOST_CLASSES]:
        yield "class_", label, "the estimator gives the probability of that class"
    features = set(model.features)
    spare = [name for at, name in enumerate(rows.names or []) if _is_number(columns.get(at))]
    for name in [name for name in spare if name not in features][:MOST_OFFSETS]:
        yield "offset", name, "that column is added to the margin, which the file does not record"


def _readable(rows: Rows) -> Iterator[tuple[int, pa.Array | pa.ChunkedArray]]:
    for position in range(rows.width):
        try:
            yield position, rows.column(position)
        except Error:
            continue


def _is_number(column: pa.Array | pa.ChunkedArray | None) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating)
    return column is not None and any(test(column.type) for test in tests)


def _markers(columns: dict[int, Any]) -> list[float]:
    """Zero, then the values that most often are the least or the greatest of a column."""
    counts: Counter[float] = Counter()
    for column in filter(_is_number, columns.values()):
        numbers = np.asarray(column, dtype=np.float64)
        numbers = numbers[~np.isnan(numbers)]
        for extreme in {numbers.min(), numbers.max()} if len(numbers) else ():
            counts[float(extreme)] += int((numbers == extreme).sum())
    likeliest = sorted(counts, key=lambda number: (not _is_nines(number), -counts[number]))
    return list(dict.fromkeys([0.0, *likeliest[:MOST_MARKERS]]))


def _is_nines(number: float) -> bool:
    return number == -1 or set(str(_short(abs(number)))) == {"9"}


def _short(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _levels(rows: Rows, columns: dict[int, Any]) -> dict[str, list[Any]]:
    levels = {}
    for position, column in columns.items():
        if rows.names and pa.types.is_dictionary(column.type):
            whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
            levels[rows.names[position]] = whole.dictionary.to_pylist()
    return levels


def _best_rounds(estimator: Any) -> int | None:
    """XGBoost counts its best round from 0. The other trainers save no rounds past theirs."""
    best = getattr(estimator, "best_iteration", None)
    return best + 1 if isinstance(best, int) else None
