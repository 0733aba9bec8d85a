"""Pipelines in which one step's width, or its kind of matrix, decides what a later one gives."""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn import impute
from sklearn.decomposition import TruncatedSVD
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    OrdinalEncoder,
    PowerTransformer,
    RobustScaler,
    SplineTransformer,
    StandardScaler,
)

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


@recipe("1.10 joblib xgboost 3.4")
def rounded_midpoints(it: Maker) -> None:
    """XGBoost's exact method rounds each midpoint to float32, which is no sign of float32 steps."""
    rng = np.random.default_rng(2)
    table = pd.DataFrame({f"count{at}": rng.integers(0, 150, 400) for at in range(6)})
    booster = regressor("XGB", n_estimators=20, max_depth=6, tree_method="exact")
    model = make_pipeline(StandardScaler(), booster)
    fit_most(it, model, table, np.sin(table / 9).sum(axis=1), tolerance=1e-5)


@recipe("1.10 joblib")
def float32_widened(it: Maker) -> None:
    """All steps compute in float64, and only a few thresholds show that a column was float32."""
    rows = visitors(rating=np.float32)
    trees = regressor("HistGradientBoosting", max_iter=12, max_depth=6, max_bins=4)
    model = make_pipeline(SimpleImputer(), FunctionTransformer(np.cbrt), StandardScaler(), trees)
    printed = rows[["rating", "age"]].astype({"rating": str}).astype({"rating": float})

    def stored(own: pd.DataFrame) -> pd.DataFrame:
        return own.astype({"rating": np.float32})

    fit_most(it, model, printed, rows.real, prepare=stored)


@recipe("1.10 joblib xgboost 3.4")
def float32_imputed_by_regression(it: Maker) -> None:
    """The values that a regression fills in are repeated, so thresholds lie on them."""
    rows = visitors()
    table = pd.DataFrame({"age": rows.age, "score": rows.rating - rows.age * 0.37 + 20})
    table = table.assign(score=table.score.mask(rows.shop % 2 == 0)).astype(np.float32)
    booster = regressor("XGB", n_estimators=12, max_depth=6, colsample_bytree=0.5)
    model = make_pipeline(impute.IterativeImputer(max_iter=2), booster)
    fit_most(it, model, table, rows.real + 3 * table.score.isna(), tolerance=1e-5)


@recipe("1.10 joblib xgboost 3.4")
def float32_before_regression(it: Maker) -> None:
    """The thresholds show float32 arithmetic through an imputer that joins the columns."""
    rows = visitors()
    table = rows[["age", "shop"]].astype(np.float32)
    table = table.assign(shop=table.shop.mask(rows.visits == 3))
    steps = by_column((StandardScaler(), ["age"]), remainder="passthrough")
    booster = regressor("XGB", n_estimators=12, max_depth=6)
    model = make_pipeline(steps, impute.IterativeImputer(max_iter=2), booster)
    fit_most(it, model, table.assign(rating=rows.rating), rows.real, tolerance=1e-5)


@recipe("1.10 joblib")
def equal_sines(it: Maker) -> None:
    """Two hours have the same sine but for its last bit, and a threshold lies between them."""
    hours = visitors().shop % 24
    table = pd.DataFrame({"angle": 2 * np.pi * hours / 24})
    fit_most(
        it,
        make_pipeline(
            FunctionTransformer(np.sin),
            regressor("HistGradientBoosting", max_iter=12, min_samples_leaf=2),
        ),
        table,
        hours,
    )


@recipe("1.10 joblib")
def round_sum_beside_float32(it: Maker) -> None:
    """The ratings add up to a whole number, which shows that they were not float32 like the rest."""
    rows = visitors()
    rating = rows.rating.copy()
    rating[0] = round(rating[0] + (-rating[:300].sum()) % 1, 1)
    table = pd.DataFrame({"share": (rows.shop / 7).astype(np.float32), "rating": rating})
    steps = by_column((StandardScaler(), ["share"]), (StandardScaler(), ["rating"]))
    model = make_pipeline(steps, regressor("DecisionTree", max_depth=4, min_samples_leaf=1))
    model.fit(table[:300], np.sin(rating[:300] * 3))
    # Every second one of these lies halfway between two ratings, where the thresholds are.
    halves = pd.DataFrame({"share": np.float32(1), "rating": (np.arange(200) / 20).round(2)})
    it.write(model, list(table), rows=halves)


@recipe("1.10 joblib")
def wrapped_splines(it: Maker) -> None:
    """SciPy 1.18 keeps a spline's knots in an inner object."""
    rows = visitors()
    fit_most(it, make_pipeline(SplineTransformer(), Ridge()), rows[["age", "rating"]], rows.real)


@recipe("1.10 joblib")
def text_fill_among_numbers(it: Maker) -> None:
    """The imputer was given objects, and so would fill a gap with text."""
    rows = visitors()
    model = make_pipeline(SimpleImputer(strategy="constant"), Ridge())
    fit_most(it, model, rows[["age", "rating"]], rows.real, prepare=lambda own: own.astype(object))


@recipe("1.10 joblib xgboost 3.4")
def float64_power(it: Maker) -> None:
    """Float32 arithmetic would allow for more error at each threshold, which is no evidence of it."""
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"balance": rng.normal(0, 5e5, 400)})
    booster = regressor("XGB", n_estimators=20, max_depth=6)
    model = make_pipeline(PowerTransformer(), booster).fit(table, rng.normal(size=400))
    it.write(model, list(table), rows=table, tolerance=1e-5)


@recipe("1.10 joblib xgboost 3.4")
def scaled_indicators_made_dense(it: Maker) -> None:
    """The user's code makes the matrix dense, which only thresholds on scaled indicators show."""
    rows = visitors()
    table = pd.DataFrame({"shop": "s" + (rows.shop % 9).astype(str)})
    steps = make_pipeline(one_hot(sparse=True), StandardScaler(with_mean=False)).fit(table)
    dense = FunctionTransformer(lambda matrix: matrix.toarray(), accept_sparse=True)
    booster = regressor("XGB", n_estimators=8, max_depth=3)
    model = make_pipeline(steps, dense, booster).fit(table, rows.shop % 9)
    saved = {"prepare": steps, "model": booster}
    it.write(
        model, ["shop"], rows=table[:40], saved=saved, options="steps=prepare,model", tolerance=1e-5
    )


@recipe("1.10 joblib")
def float32_uniform_bins(it: Maker) -> None:
    """Ratings lie on the edges, and only the edges' type shows that they were scaled in float32."""
    table = pd.DataFrame({"rating": np.arange(400) % 121 / 10}, dtype=np.float32)
    bins = KBinsDiscretizer(20, encode="ordinal", strategy="uniform")
    model = make_pipeline(RobustScaler(with_centering=False), bins, Ridge())
    model.fit(table, table.rating)
    printed = table[:121].astype(str).astype(float)
    it.write(model, ["rating"], rows=printed, prepare=lambda own: own.astype("f4"), tolerance=1e-5)


@recipe("1.10 joblib xgboost 3.4")
def scaled_indicators_left_sparse(it: Maker) -> None:
    """A rare level scales so high that its threshold rounds to 0, which is no sign of zeros."""
    table = pd.DataFrame({"plan": ["trial"] * 2 + ["basic", "plus"] * 1500})
    steps = make_pipeline(one_hot(sparse=True), StandardScaler(with_mean=False))
    booster = regressor("XGB", n_estimators=8, max_depth=3, tree_method="exact")
    model = make_pipeline(steps, booster).fit(
        table, table.plan.map({"trial": 99, "basic": 1, "plus": 2})
    )
    saved = {"prepare": steps, "model": booster}
    it.write(
        model, ["plan"], rows=table[:6], saved=saved, options="steps=prepare,model", tolerance=1e-5
    )
