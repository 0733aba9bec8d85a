"""A column's type, or the lack of one, decides how a pipeline rounds it."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scoredata
from lightgbm import LGBMRegressor
from sklearn.compose import ColumnTransformer
from sklearn.compose import make_column_transformer as by_column
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)
from trained import ROWS, assert_near, binned, booster, check_csv, check_typed, saved

RANDOM = np.random.default_rng(8)
ORDERS = pd.DataFrame(
    {
        "age": RANDOM.integers(18, 90, ROWS),
        "items": RANDOM.integers(0, 4, ROWS),
        "day": RANDOM.integers(1, 29, ROWS) + RANDOM.choice([20240100, 20240200], ROWS),
        "second": 1_700_000_000 + RANDOM.integers(0, 3600, ROWS),
        "share": RANDOM.random(ROWS).astype(np.float32),
        "rating": RANDOM.normal(5, 2, ROWS).round(1),
        "is_new": RANDOM.random(ROWS) < 0.3,
        "plan": RANDOM.choice(["basic", "plus", "pro"], ROWS),
    }
)
TARGET = np.sin(ORDERS[["age", "items", "day"]]).sum(axis=1) + np.sin(ORDERS.second / 70)
TARGET += ORDERS.share + ORDERS.rating / 4


def light() -> Any:
    return LGBMRegressor(n_estimators=20, n_jobs=1, verbose=-1)


def test_inner_quantiles_show_that_text_spells_float32(tmp_path: Path) -> None:
    random = np.random.default_rng(5)
    ratings = random.normal(5, 2, 2000).clip(1, 9).round(1)
    doubles = pd.DataFrame({"rating": ratings, "share": random.random(2000)})
    stored = doubles.astype({"rating": np.float32})
    pipeline = make_pipeline(KBinsDiscretizer(8, encode="ordinal"), Ridge()).fit(stored, ratings)
    (tmp_path / "bins.pkl").write_bytes(pickle.dumps(pipeline))
    model = scoredata.load(tmp_path / "bins.pkl")

    assert (pipeline.predict(stored) != pipeline.predict(doubles)).any()
    np.testing.assert_allclose(model.predict(stored.astype(str)), pipeline.predict(stored))
    np.testing.assert_allclose(model.predict(doubles), pipeline.predict(doubles))


@pytest.mark.parametrize("kind", [np.int64, np.float64])
def test_large_whole_numbers_are_no_sign_of_float32(kind: Any, tmp_path: Path) -> None:
    rows = ORDERS[["age", "day", "second"]].astype(kind)
    model = make_pipeline(SimpleImputer(), light()).fit(rows, TARGET)
    check_typed(model, rows, tmp_path)
    check_csv(model, rows, tmp_path)


@pytest.mark.parametrize("column", ["day", "second"])
def test_lightgbm_rounds_an_array_of_integers_but_not_a_frame(column: str, tmp_path: Path) -> None:
    for rows in ORDERS[["age", column]], ORDERS[["age", column]].to_numpy():
        check_typed(light().fit(rows, TARGET), rows, tmp_path)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_date_beside_float32_keeps_its_last_digit(gaps: float, tmp_path: Path) -> None:
    rows = ORDERS[["share"]].assign(day=ORDERS.day.mask(ORDERS.share < gaps))
    steps = by_column((MinMaxScaler(), ["share"]), (MinMaxScaler(), ["day"]))
    check_csv(make_pipeline(steps, SimpleImputer(), Ridge()).fit(rows, TARGET), rows, tmp_path)


@pytest.mark.parametrize("decimal", [".", ","])
def test_digits_show_a_file_of_float32(decimal: str, tmp_path: Path) -> None:
    """In float32, the largest count is not within the transformer's margin of the end."""
    rows = ORDERS[["items", "share"]].astype(np.float32)
    bell = QuantileTransformer(n_quantiles=50, output_distribution="normal")
    steps = by_column((bell, ["items"]), (StandardScaler(), ["share"]))
    check_csv(make_pipeline(steps, Ridge()).fit(rows, TARGET), rows, tmp_path, decimal)


def test_long_decimals_show_that_short_ones_are_not_float32(tmp_path: Path) -> None:
    rows = ORDERS[["share", "rating"]].assign(weight=np.sqrt(ORDERS.age))
    model = make_pipeline(PolynomialFeatures(), PCA(3), booster()).fit(rows, TARGET)
    check_csv(model, rows, tmp_path)


def test_later_bins_show_the_type_of_a_scaler(tmp_path: Path) -> None:
    rows = ORDERS[["age", "items"]].astype(np.float32)
    model = make_pipeline(StandardScaler(), KBinsDiscretizer(6), Ridge()).fit(rows, TARGET)
    found = scoredata.load(saved(model, tmp_path)).predict(rows.astype(int).astype(str))
    assert_near(found, model.predict(rows))


def test_later_means_show_the_type_of_a_scaler(tmp_path: Path) -> None:
    rows = ORDERS[["age", "items", "plan"]].astype({"age": np.float32, "items": np.float32})
    steps = by_column((StandardScaler(), ["age", "items"]), (OneHotEncoder(), ["plan"]))
    model = make_pipeline(steps, PCA(3), booster()).fit(rows, TARGET)
    found = scoredata.load(saved(model, tmp_path)).predict(ORDERS[list(rows)].astype(str))
    assert_near(found, model.predict(rows))


def test_a_later_step_shows_that_polars_columns_became_float64(tmp_path: Path) -> None:
    rows = pl.from_pandas(ORDERS[["age", "share", "rating"]].astype(np.float32))
    model = make_pipeline(StandardScaler(), PCA(3), booster()).fit(rows, TARGET)
    check_typed(model, rows, tmp_path)


def test_truths_beside_float32_pass_through_as_objects(tmp_path: Path) -> None:
    rows = ORDERS[["age", "share", "is_new"]].astype({"age": np.float32})
    steps = by_column((StandardScaler(), ["age"]), remainder="passthrough")
    model = make_pipeline(steps, MinMaxScaler(), PCA(3), booster()).fit(rows, TARGET)
    check_typed(model, rows, tmp_path)


def test_thresholds_show_that_squares_overflowed(tmp_path: Path) -> None:
    rows = ORDERS[["age"]].astype(np.int8)
    model = make_pipeline(FunctionTransformer(np.square), booster()).fit(rows, TARGET)
    check_csv(model, rows, tmp_path)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_curve_that_falls_before_it_rises(kind: Any, tmp_path: Path) -> None:
    rows = ORDERS[["age", "share"]].assign(price=(np.exp(ORDERS.rating) * 99).round(2)).astype(kind)
    model = make_pipeline(StandardScaler(), FunctionTransformer(np.abs), booster())
    check_typed(model.fit(rows, TARGET), rows, tmp_path)
    check_csv(model, rows, tmp_path)


def test_a_logarithm_that_is_nearly_always_rounded_correctly_stays_float32(tmp_path: Path) -> None:
    rows = ORDERS[["age"]].astype(np.float32)
    model = make_pipeline(FunctionTransformer(np.log1p), booster(n_estimators=60))
    check_typed(model.fit(rows, TARGET), rows, tmp_path)


def test_mlflow_has_one_name_for_small_integers(tmp_path: Path) -> None:
    rows = ORDERS[["age", "share"]].astype({"age": np.int8})
    model = make_pipeline(StandardScaler(), booster()).fit(rows, TARGET)
    inputs = '[{"type": "integer", "name": "age"}, {"type": "float", "name": "share"}]'
    flavors = f"flavors:\n  sklearn:\n    pickled_model: {saved(model, tmp_path).name}\n"
    (tmp_path / "MLmodel").write_text(f"{flavors}signature:\n  inputs: '{inputs}'\n")
    assert_near(scoredata.load(tmp_path).predict(rows), model.predict(rows))


def test_a_row_that_blas_leaves_to_chance_is_an_error(tmp_path: Path) -> None:
    rows = ORDERS[["age", "share", "rating"]].astype(np.float32)
    model = make_pipeline(PCA(1), booster()).fit(rows, TARGET)
    with pytest.raises(ValueError, match="within a rounding error of a tree's threshold"):
        scoredata.load(saved(model, tmp_path)).predict(rows)

    found = scoredata.load(tmp_path / "model.pkl", invalid="null").predict(rows)
    is_scored = ~np.isnan(found)
    assert is_scored.mean() > 0.8
    assert_near(found[is_scored], model.predict(rows)[is_scored])


def test_a_float64_projection_has_the_last_bits_of_blas(tmp_path: Path) -> None:
    rows = ORDERS[["age", "rating", "items"]]
    model = make_pipeline(StandardScaler(), PCA(2), binned()).fit(rows, TARGET)
    check_typed(model, rows, tmp_path)


@pytest.mark.parametrize("steps", [[], [StandardScaler()]])
def test_large_training_values_are_no_sign_of_float32(steps: Any, tmp_path: Path) -> None:
    rows = ORDERS[["age", "day", "second"]]
    check_typed(make_pipeline(*steps, binned()).fit(rows, TARGET), rows, tmp_path)


def test_large_midpoints_are_no_sign_of_float64(tmp_path: Path) -> None:
    rows = ORDERS[["age", "day", "second", "rating"]].astype(np.float32)
    forest = RandomForestRegressor(8, random_state=0)
    check_typed(make_pipeline(StandardScaler(), forest).fit(rows, TARGET), rows, tmp_path)


@pytest.mark.parametrize("trees", [booster(), RandomForestRegressor(4, random_state=0)])
@pytest.mark.parametrize("first", [np.abs, np.square])
def test_a_type_that_reaches_no_threshold_explains_none(
    first: Any, trees: Any, tmp_path: Path
) -> None:
    rows = ORDERS[["age"]].astype(np.int32).assign(price=np.exp(ORDERS.rating).round(2))
    model = make_pipeline(FunctionTransformer(first), FunctionTransformer(np.log1p), trees)
    check_typed(model.fit(rows, TARGET), rows, tmp_path)


def test_a_centred_median_is_zero_to_lightgbm(tmp_path: Path) -> None:
    random = np.random.default_rng(3)
    rows = pd.DataFrame(random.poisson(np.arange(2, 14), (ROWS, 12))).add_prefix("calls")
    target = (rows == rows.median()).sum(axis=1)
    model = make_pipeline(PowerTransformer(), RobustScaler(), light()).fit(rows, target)
    check_typed(model, rows, tmp_path)


def test_an_imputers_marks_have_the_type_of_its_columns(tmp_path: Path) -> None:
    rows = ORDERS[["age"]].mask(ORDERS.is_new, axis=0)
    steps = SimpleImputer(add_indicator=True), FunctionTransformer(np.log1p)
    model = make_pipeline(*steps, Ridge()).set_output(transform="pandas")
    check_typed(model.fit(rows, TARGET + 9 * ORDERS.is_new), rows, tmp_path)


def test_weighted_bytes_overflow(tmp_path: Path) -> None:
    rows = ORDERS[["age", "items"]].astype(np.int8)
    steps = ColumnTransformer([("all", "passthrough", list(rows))], transformer_weights={"all": 2})
    check_typed(make_pipeline(steps, MinMaxScaler(), light()).fit(rows, TARGET), rows, tmp_path)


def test_four_float32_terms_fill_a_gap_as_in_training(tmp_path: Path) -> None:
    rows = ORDERS[["age", "day", "items", "rating"]].astype(np.float32)
    rows["spend"] = (rows.age + rows.day % 100).mask(ORDERS.is_new)
    model = make_pipeline(IterativeImputer(max_iter=2), booster()).fit(rows, TARGET)
    check_typed(model, rows, tmp_path)
