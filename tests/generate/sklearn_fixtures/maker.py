"""The list of recipes, and the writing of one fixture."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from fixture import Array, Fixture, Run

from .customers import edited_rows, rows_at_jumps
from .saving import save


def _series(package: str) -> str:
    """The first two numbers of the installed release."""
    if not importlib.util.find_spec(package):
        return ""
    return ".".join(importlib.import_module(package).__version__.split(".")[:2])


@dataclass
class Variant:
    """A release of scikit-learn, a way to save, and perhaps another package and its release."""

    release: str
    saver: str
    package: str = ""
    package_release: str = ""

    def is_installed(self) -> bool:
        is_there = not self.package or _series(self.package) == self.package_release
        return is_there and _series("sklearn") == self.release

    def name(self, recipe_name: str) -> str:
        suffix = f"_{_series(self.package)}" if self.package else ""
        return f"sk{_series('sklearn')}_{recipe_name}{suffix}".replace(".", "")


RECIPES: list[tuple[Callable[[Maker], None], list[Variant]]] = []


def recipe(*variants: str) -> Callable[[Callable[[Maker], None]], None]:
    """Registers a fixture for each variant, such as `1.1 joblib-zlib xgboost 1.3`."""
    return lambda make: RECIPES.append((make, [Variant(*it.split()) for it in variants]))


@dataclass
class Maker:
    """The means to write one fixture."""

    run: Run
    name: str
    saver: str

    @property
    def data(self) -> pd.DataFrame:
        return self.run.data

    def save(self, thing: Any, stem: str = "model") -> Path:
        return save(thing, self.run.model_path(self.name, "pkl").with_name(stem), self.saver)

    def fit(self, model: Any, columns: Sequence[str], target: Any, **how: Any) -> None:
        """Fits a model on some columns, and writes it."""
        self.write(model.fit(self.data[columns], self.data[target]), columns, **how)

    def refuse(self, thing: Any, words: str) -> None:
        self._fixture(self.save(thing), "regression", [], {}).write_refusal(words)

    def write(
        self,
        model: Any,
        columns: Sequence[str],
        *,
        prepare: Callable[[pd.DataFrame], Any] = lambda rows: rows,
        saved: Any = None,
        named: bool | None = None,
        rows: pd.DataFrame | None = None,
        exact: bool = True,
        null: Any = np.nan,
        **notes: Any,
    ) -> None:
        """Writes a fitted model's answers, and in `failing.tsv` the rows on which it raises.

        `prepare` makes its input of the rows. `saved` is a file, or what to save in its place.
        `named` is whether the file knows the columns' names. Without `exact`, rows keep a little
        away from thresholds, as a logarithm or a matrix product may differ in its last bit.
        `rows` replace the usual ones, which are edited from the customers.
        """
        table, has_classes = (
            self.data[columns] if rows is None else rows,
            hasattr(model, "predict_proba"),
        )

        def values(rows: pd.DataFrame) -> Array:
            return np.asarray(
                (model.predict_proba if has_classes else model.predict)(prepare(rows))
            )

        def is_taken(row: pd.DataFrame) -> bool:
            try:
                return bool(np.isfinite(values(row)).all())
            except Exception:  # noqa: BLE001  # the boosters raise errors of their own classes
                return False

        failing = table[:0]
        if rows is None:
            rows = edited_rows(table, null)
            taken = np.array([is_taken(rows[at : at + 1]) for at in range(len(rows))])
            failing, rows = rows[~taken], rows[taken]
            rows = pd.concat([rows, rows_at_jumps(table, rows, values, 70 if exact else 25)])

        output, chosen, labels, more = values(rows), None, [], {}
        if has_classes:
            labels = [str(label) for label in model.classes_]
            chosen = np.array(
                [labels.index(str(it)) for it in model.predict(prepare(rows)).ravel()]
            )
        elif output.ndim > 1 and output.shape[1] > 1:
            more = {f"score_{at}": column for at, column in enumerate(output.T)}
            output, notes = output[:, 1], {"options": "target=1", **notes}
        assert len(np.unique(output)) > 1, f"{self.name} is constant"
        task = {0: "regression", 2: "binary"}.get(len(labels), "multiclass")
        path = saved if isinstance(saved, Path) else self.save(model if saved is None else saved)
        fixture = self._fixture(path, task, labels, notes)
        fixture.write_expected(output, chosen, **more)
        named = _knows_names(model) if named is None else named
        header = list(columns) if named else [f"f{at}" for at in range(len(columns))]
        fixture.write_rows(_cells(rows, table, header))
        path.with_name("failing.tsv").unlink(missing_ok=True)
        if len(failing):
            fixture.write_table("failing.tsv", header, _cells(failing, table, header).to_numpy())

    def _fixture(self, path: Path, task: str, labels: list[str], notes: dict[str, Any]) -> Fixture:
        notes = {**notes, "by_default": True, "saver": self.saver}
        return Fixture(path, "sklearn", sklearn.__version__, "sklearn", task, labels, notes)


def _knows_names(model: Any) -> bool:
    first = model.steps[0][1] if hasattr(model, "steps") else model
    return hasattr(model, "feature_names_in_") or hasattr(first, "transformers_")


def _cells(rows: pd.DataFrame, table: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """The rows as a table's columns hold them: whole numbers without a point, and one NULL."""

    def cell(value: Any, kind: str) -> Any:
        return np.nan if pd.isna(value) else int(value) if kind == "i" else value

    cells = [[cell(value, table[name].dtype.kind) for value in rows[name]] for name in rows]
    return pd.DataFrame(cells, index=header, dtype=object).T
