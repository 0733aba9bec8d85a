"""Pipelines whose scores hang on the last bits of a float32 function or a matrix product.

The functions depend on the processor. Make those called `wide_bits` on one with AVX-512, and
`plain_bits` under `NPY_DISABLE_CPU_FEATURES=X86_V4`.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PowerTransformer, StandardScaler

from .maker import Maker, recipe
from .parts import by_column, regressor


def _has_avx512() -> bool:
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return "X86_V4" in found or "AVX512_SKX" in found


def _balances() -> pd.DataFrame:
    return pd.DataFrame({"balance": np.random.default_rng(3).normal(0.3, 1, 200)}, dtype=np.float32)


def _beside_thresholds(it: Maker, table: pd.DataFrame, trees: Any) -> None:
    """Scores the training values, and the float32 values next to them."""
    model = make_pipeline(PowerTransformer(), trees).fit(table, np.sin(table.balance * 40))
    beside = [np.nextafter(table, np.float32(end)) for end in (-9, 9)]
    rows = pd.concat([table, *beside], ignore_index=True)
    it.write(model, list(table), rows=rows, tolerance=1e-5)


@recipe("1.10 joblib")
def wide_bits_of_functions(it: Maker) -> None:
    """A linear model in float64 passes on each bit of its inputs."""
    if _has_avx512():
        functions = [np.log, np.exp, np.log1p, np.expm1, np.cbrt]
        rng = np.random.default_rng(3)
        values = [rng.lognormal(0, 3, 200), rng.normal(0, 2, 200)]
        values += [rng.lognormal(0, 3, 200) - 0.5, rng.normal(0, 2, 200), rng.normal(0, 99, 200)]
        table = pd.DataFrame({f.__name__: own for f, own in zip(functions, values)}, dtype="f4")
        steps = by_column(*[(FunctionTransformer(f), [f.__name__]) for f in functions])
        made = steps.fit_transform(table).astype(float)
        model = make_pipeline(steps, LinearRegression().fit(made, made.sum(axis=1)))
        it.write(model, list(table), rows=table, options="precision=float32", tolerance=1e-12)


@recipe("1.10 joblib xgboost 3.4")
def wide_bits_on_values(it: Maker) -> None:
    """Each threshold is a training value, and shows which functions made it."""
    if _has_avx512():
        _beside_thresholds(it, _balances(), regressor("XGB", n_estimators=20, max_depth=6))


@recipe("1.5 joblib xgboost 2.1")
def wide_bits_on_decimals(it: Maker) -> None:
    """This release uses NumPy's `power`, which gives each threshold from a short decimal."""
    if _has_avx512():
        _beside_thresholds(it, _balances().round(2), regressor("XGB", n_estimators=20, max_depth=6))


@recipe("1.10 joblib")
def wide_bits_on_percentiles(it: Maker) -> None:
    """Some thresholds are training values, and the others are midpoints."""
    if _has_avx512():
        trees = regressor("HistGradientBoosting", max_iter=20, max_bins=127, min_samples_leaf=2)
        _beside_thresholds(it, _balances(), trees)


@recipe("1.10 joblib xgboost 3.4")
def plain_bits_on_values(it: Maker) -> None:
    """The C library's functions made the thresholds."""
    if not _has_avx512():
        table, trees = _balances(), regressor("XGB", n_estimators=20, max_depth=6)
        model = make_pipeline(PowerTransformer(), trees).fit(table, np.sin(table.balance * 40))
        it.write(model, list(table), rows=table, tolerance=1e-5)


def _projected(it: Maker, number_type: Any, trees: Any) -> None:
    """This solver gives training other last bits than it gives scoring, and each row is repeated."""
    rng = np.random.default_rng(3)
    answers = rng.integers(0, 3, (400, 4)) * [1, 2.5, 0.3, 7]
    table = pd.DataFrame(answers, columns=list("abcd"), dtype=number_type)
    model = make_pipeline(StandardScaler(), PCA(3, svd_solver="full"), trees)
    model.fit(table, rng.normal(size=400))
    it.write(model, list(table), rows=table.drop_duplicates(), tolerance=1e-5)


@recipe("1.10 joblib")
def projected_bits_in_float64(it: Maker) -> None:
    _projected(it, np.float64, regressor("HistGradientBoosting", max_iter=12, max_bins=31))


@recipe("1.10 joblib xgboost 3.4")
def projected_bits_in_float32(it: Maker) -> None:
    _projected(it, np.float32, regressor("XGB", n_estimators=12, max_depth=6))
