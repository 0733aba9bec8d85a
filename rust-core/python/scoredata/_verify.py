"""Holds a saved file to the estimator that it came from."""

from __future__ import annotations

import heapq
import itertools
import reprlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from ._estimator import Answers, answers_of, marker_of
from ._model import Model, Numbers, Path, load
from ._native import Error
from ._remedies import Remedy, remedies
from ._rows import Rows, rows_of

MOST_ADDED_OPTIONS = 3
MOST_TRIALS = 120
SHOWN_ROWS = 5
PROBE_ROWS = 2_000


@dataclass(frozen=True)
class Agreement:
    """What `verify` found."""

    rows: int
    largest_difference: float
    """Relative, as `tolerance` is."""


class Mismatch(Error):
    """The file does not give the estimator's numbers."""

    __module__ = "scoredata"

    def __init__(
        self, message: str, rows: list[int] | None = None, options: dict[str, Any] | None = None
    ):
        super().__init__(message)
        self.rows = rows or []
        """The positions of the rows that differ."""
        self.options = options or {}
        """What to add to the options so that all rows agree, if that was found."""


@dataclass
class Trial:
    """How a file did under some options."""

    model: Model | None = None
    failure: Error | None = None
    differences: Numbers = field(default_factory=lambda: np.empty(0))
    wrong: npt.NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    examples: str = ""

    @property
    def distance(self) -> tuple[bool, bool, int]:
        """Sorts trials by how far they got."""
        return self.model is None, self.failure is not None, len(self.wrong)

    @property
    def agrees(self) -> bool:
        return not any(self.distance)


@dataclass(frozen=True)
class Check:
    """A file, with rows and what its estimator says of them."""

    estimator: Any
    path: Path
    rows: Rows
    answers: Answers
    tolerance: float

    def run(self, options: dict[str, Any]) -> Trial:
        trial = Trial()
        try:
            trial.model = load(self.path, **options)
            self._compare(trial.model, trial)
        except Error as failure:
            trial.failure = failure
        return trial

    def _compare(self, model: Model, trial: Trial) -> None:
        expected, classes = self.answers.numbers, self.answers.classes
        if _has_classes(model) and expected.shape[1] > 1:
            found = model.predict_proba(self.rows)
        else:
            found = model.predict(self.rows)
            found = found.reshape(len(found), -1) if found.ndim == 1 and len(found) else found
            if classes is not None and expected.shape[1] == 2:
                # A classifier whose file holds one number, as after XGBoost's binary:logitraw.
                expected, classes = expected[:, 1:], None
        if found.shape != expected.shape:
            shapes = f"the shape {found.shape}, the estimator's {expected.shape}"
            raise Error(f"the file's results have {shapes}")
        trial.differences = _differences(found, expected)
        is_wrong = trial.differences > self.tolerance
        # Under the option threshold, the classes are meant to differ from the estimator's.
        has_own_classes = _has_classes(model) and model.info.get("threshold_from") != "option"
        if not is_wrong.any() and classes is not None and has_own_classes:
            places = {label: place for place, label in enumerate(model.labels)}
            chosen = np.array([places.get(label, -1) for label in model.predict_label(self.rows)])
            # Where two classes tie, the last bit decides.
            each = np.arange(len(found))
            lead = np.abs(expected[each, chosen] - expected[each, classes.astype(int)])
            is_wrong = (chosen != classes) & (lead > self.tolerance)
            found, expected = chosen[:, None], classes[:, None].astype(int)
            title = "the class of row"
        else:
            title = "row"
        trial.wrong = np.flatnonzero(is_wrong)
        trial.examples = "".join(
            f"\n  {title} {row}: the file gives {_show(found[row])}, "
            f"the estimator {_show(expected[row])}"
            for row in trial.wrong[:SHOWN_ROWS]
        )

    def search(self, options: dict[str, Any], start: Trial) -> list[Remedy]:
        """Adds one option after another, from the trial that got furthest, until all rows agree."""
        count = itertools.count()
        queue: list[tuple[Any, int, list[Remedy], Trial]] = [(start.distance, 0, [], start)]
        while queue:
            _, _, added, trial = heapq.heappop(queue)
            for remedy in remedies(self.estimator, self.rows, trial.model):
                if remedy[0] in _options(added):
                    continue
                if (number := next(count)) == MOST_TRIALS:
                    return []
                tried = [*added, remedy]
                after = self.run(options | _options(tried))
                if after.agrees:
                    return tried
                is_new = after.distance == trial.distance and after.distance[1]
                is_new = is_new and str(after.failure) != str(trial.failure)
                if len(tried) < MOST_ADDED_OPTIONS and (is_new or after.distance < trial.distance):
                    heapq.heappush(queue, (after.distance, number + 1, tried, after))
        return []


def verify(
    estimator: Any, path: Path, rows: Any, *, tolerance: float = 1e-5, **options: Any
) -> Agreement:
    """Proves that a saved file, under these options, gives the estimator's numbers on these rows.

    `estimator` is a fitted estimator or booster, a function of the rows, or its predictions. A
    difference counts relative to the prediction, or to the mean magnitude of all if that is more.
    Raises `Mismatch`, with the rows that differ and the options that make them agree.
    """
    if not 0 <= tolerance < np.inf:
        raise Error(f"the tolerance must be a number from 0, not {tolerance}")
    check = Check(estimator, path, rows_of(rows), answers_of(estimator, rows), tolerance)
    trial = check.run(options)
    if trial.model and trial.agrees:
        _check_marker(check, trial.model, options)
        return Agreement(len(trial.differences), float(trial.differences.max()))
    added = check.search(options, trial)
    if trial.failure and not added and not trial.model:
        raise trial.failure
    if trial.failure:
        fault = f"the file does not score these rows: {trial.failure}"
    else:
        fault = f"{len(trial.wrong)} of {len(trial.differences)} rows differ:{trial.examples}"
    advice = _advice(added) if added else _guess(check, trial)
    raise Mismatch(f"{fault}\n{advice}", trial.wrong.tolist(), _options(added))


def _check_marker(check: Check, model: Model, options: dict[str, Any]) -> None:
    """Rows without the estimator's marker for missing agree by luck, so it is put into some."""
    marker = marker_of(getattr(check.estimator, "best_estimator_", check.estimator))
    if marker is None:
        return
    table, random = model._bind(check.rows).slice(0, PROBE_ROWS), np.random.default_rng(0)
    table = pa.concat_tables([table] * (PROBE_ROWS // len(table)))
    columns = table.columns
    for position, feature in enumerate(model.info["features"]):
        kind = columns[position].type
        if feature["type"] == "numeric" and pa.types.is_primitive(kind):
            numbers = np.asarray(columns[position], dtype=np.float64)
            columns[position] = np.where(random.random(len(table)) < 0.3, marker, numbers)
    probes, loose = Rows(None, len(columns), columns.__getitem__), options | {"bind": "position"}
    method = Model.predict_proba if _has_classes(model) else Model.predict
    without, with_it = (load(check.path, **loose | more) for more in ({}, {"missing": marker}))
    if not np.array_equal(method(without, probes), method(with_it, probes), equal_nan=True):
        remedy = next(remedies(check.estimator, check.rows, model))
        fault = f"these rows agree, but rows that hold {marker:g} would not."
        raise Mismatch(f"{fault}\nAdd {_spell(remedy)}: {remedy[2]}.", [], _options([remedy]))


def _has_classes(model: Model) -> bool:
    return bool(model.labels) and len(model.info["outputs"]) == 1


def _differences(found: Numbers, expected: Numbers) -> Numbers:
    """Each row's largest relative difference."""
    sizes = np.where(np.isfinite(expected), np.abs(expected), 0)
    scale = np.maximum(np.maximum(sizes, sizes.mean(axis=0)), np.finfo(np.float64).tiny)
    is_same = (found == expected) | np.isnan(found) & np.isnan(expected)
    with np.errstate(invalid="ignore", over="ignore"):
        relative = np.where(is_same, 0, np.abs(found - expected) / scale)
    largest: Numbers = np.where(np.isnan(relative), np.inf, relative).max(axis=1)
    return largest


def _options(added: list[Remedy]) -> dict[str, Any]:
    return {key: value for key, value, _ in added}


def _spell(remedy: Remedy) -> str:
    key, value, _ = remedy
    return f"{key}={reprlib.repr(value) if isinstance(value, dict) else repr(value)}"


def _advice(added: list[Remedy]) -> str:
    causes = "; ".join(cause for _, _, cause in added)
    return f"All rows agree with {', '.join(map(_spell, added))}: {causes}."


def _guess(check: Check, trial: Trial) -> str:
    if trial.failure or not trial.model:
        return "No option makes all rows agree."
    if trial.differences.max() <= check.tolerance:
        return "The probabilities agree, so the estimator has a threshold that the file lacks."
    is_few = len(trial.wrong) < len(trial.differences) / 10
    if is_few and pa.float32() in trial.model._bind(check.rows).schema.types:
        return (
            "No option makes them agree. Some columns are float32, and the last bits of a "
            "logarithm or a matrix product in float32 depend on the processor. Fit the pipeline "
            "on float64 columns."
        )
    return (
        "No option makes them agree. The file may be of another fit, or lack a step that the "
        "estimator takes before or after the model."
    )


def _show(numbers: npt.NDArray[Any]) -> str:
    shown = ", ".join(f"{number:.9g}" for number in numbers[:SHOWN_ROWS])
    return shown if len(numbers) == 1 else f"[{shown}{', ...' * (len(numbers) > SHOWN_ROWS)}]"
