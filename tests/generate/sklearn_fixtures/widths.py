"""Pipelines in which one step's width, or its kind of matrix, decides what a later one gives."""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

from .frames import fit_most, visitors
from .maker import Maker, recipe
from .parts import by_column, one_hot, regressor


def _binned() -> object:
    return regressor("HistGradientBoosting", max_iter=12, max_depth=6)


@recipe("1.10 joblib")
def projection_of_unequal_columns(it: Maker) -> None:
    """The first component's rounding errors are larger than the second's values."""
    rows = visitors()
    table = pd.DataFrame({"turnover": rows.shop * 1e5, "visits": rows.visits / 64})
    model = make_pipeline(TruncatedSVD(2, random_state=0), _binned())
    fit_most(it, model, table.astype(np.float32), rows.visits % 2, tolerance=1e-5)


@recipe("1.10 joblib")
def float32_weighted(it: Maker) -> None:
    """A weight is the only arithmetic, and is applied in float32."""
    rows = visitors(rating=np.float32)
    steps = by_column(("passthrough", ["rating"]), transformer_weights={"part0": 0.7})
    fit_most(it, make_pipeline(steps, _binned()), rows[["rating"]], rows.real, tolerance=1e-5)


@recipe("1.10 joblib")
def float64_beside_float32(it: Maker) -> None:
    """Only the thresholds show that the prices were float64."""
    rows = visitors(rating=np.float32)
    prices = (rows.shop * 53.17 + 0.01).round(2).mask(rows.visits == 3)
    table = pd.DataFrame({"rating": rows.rating / 7, "price": prices})
    steps = by_column(
        (StandardScaler(), ["rating"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["price"]),
    )
    fit_most(it, make_pipeline(steps, _binned()), table, rows.real)


@recipe("1.10 joblib")
def encoder_without_columns(it: Maker) -> None:
    """The encoder drops its only column, and still makes the joined array float64."""
    rows = visitors(rating=np.float32).assign(country="IE")
    steps = by_column((SimpleImputer(), ["rating"]), (one_hot(drop="first"), ["country"]))
    model = make_pipeline(steps, StandardScaler(), _binned())
    fit_most(it, model, rows[["rating", "country"]], rows.real)


@recipe("1.10 joblib")
def none_past_imputer(it: Maker) -> None:
    """The imputer leaves None alone, and pandas 3 hands it to the encoder as NaN."""
    rows = visitors()
    plans = rows.plan.astype(object).where(rows.plan.notna(), None).to_frame()
    model = make_pipeline(SimpleImputer(strategy="constant"), one_hot(sparse=False), Ridge())
    fit_most(it, model.set_output(transform="pandas"), plans, rows.real)


@recipe("1.10 joblib")
def sparse_gaps(it: Maker) -> None:
    """A forest takes NaN in a dense array, and raises for it in a sparse matrix."""
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    parts = (one_hot(sparse=True, handle_unknown="ignore"), ["city"]), (codes, ["plan"])
    model = make_pipeline(by_column(*parts, sparse_threshold=1), regressor("RandomForest"))
    it.fit(model, ["city", "plan"], "real")
