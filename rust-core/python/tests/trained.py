"""Checks of a model that a test has just trained, against that model's own predictions."""

import io
import pickle
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scoredata
from cases import TOOL
from sklearn.ensemble import HistGradientBoostingRegressor
from xgboost import XGBRegressor

ROWS = 1500


def booster(**settings: Any) -> Any:
    return XGBRegressor(**{"n_estimators": 20, "max_depth": 5, "n_jobs": 1} | settings)


def binned(**settings: Any) -> Any:
    return HistGradientBoostingRegressor(max_iter=15, min_samples_leaf=5, **settings)


def saved(model: Any, folder: Path) -> Path:
    path = folder / "model.pkl"
    path.write_bytes(pickle.dumps(model))
    return path


def assert_near(found: Any, expected: Any) -> None:
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


def check_typed(model: Any, rows: Any, folder: Path) -> None:
    assert_near(scoredata.load(saved(model, folder)).predict(rows), model.predict(rows))


def check_csv(model: Any, rows: pd.DataFrame, folder: Path, decimal: str = ".") -> None:
    """Scores the rows with the tool, from a file as pandas writes it."""
    separator = "," if decimal == "." else ";"
    text = rows.to_csv(index=False, sep=separator, decimal=decimal).encode()
    command = [str(TOOL), "score", str(saved(model, folder)), "--keep", "none"]
    scores = io.BytesIO(subprocess.check_output(command, input=text))
    assert_near(pd.read_csv(scores, sep=separator, decimal=decimal).score, model.predict(rows))
