"""What an exported file says of the columns that its final estimator is fed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._model import Model

COMPARED_ROWS = 100


def described(
    model: Model, estimator: Any, rows: Any, prepare: Callable[[Any], Any]
) -> dict[str, object]:
    """The manifest's entries for their names, and for the means that reasons are measured from."""
    needs_means = model.info["needs_baseline"] or not model.info["explainable"]
    prepared = pd.DataFrame(model.prepared(rows if needs_means else rows[:COMPARED_ROWS]))
    facts: dict[str, object] = {}
    if names := _names(estimator, prepare(rows[:COMPARED_ROWS]), prepared[:COMPARED_ROWS]):
        facts["prepared_names"] = prepared.columns = names
    if needs_means:
        facts["prepared_means"] = _means(prepared)
    # With these, a step's sum of several columns is credited to each by its own weight.
    numeric = {it["name"] for it in model.info["features"] if it["type"] == "numeric"}
    numbers = rows.select_dtypes(["number", "bool"]).rename(columns=str)
    facts["column_means"] = _means(numbers[[it for it in numbers if it in numeric]])
    return facts


def _names(pipeline: Any, rows: Any, prepared: Any) -> list[str]:
    """The pipeline's own names, if it has some and they are those of these columns."""
    try:
        steps = pipeline[:-1]
        names, made = [str(it) for it in steps.get_feature_names_out()], steps.transform(rows)
        made = np.asarray(made.toarray() if hasattr(made, "toarray") else made, dtype=float)
    except Exception:  # noqa: BLE001 - it may be no pipeline, and a user's step may raise anything
        return []
    fits = made.shape == prepared.shape == (len(rows), len(set(names)))
    return names if fits and np.allclose(made, prepared, 1e-4, 1e-6, equal_nan=True) else []


def _means(frame: Any) -> list[tuple[str, float]]:
    means = frame.astype(float).mean().items()
    return [(str(name), float(mean)) for name, mean in means if np.isfinite(mean)]
