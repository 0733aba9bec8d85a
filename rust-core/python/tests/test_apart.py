"""What the user's own code did around a model: a sparse matrix, indicators, a saved setting."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scoredata
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer as by_column
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, RobustScaler
from trained import ROWS, assert_near, booster, check_typed, saved

RANDOM = np.random.default_rng(9)
COUNTS = RANDOM.poisson(0.5, (ROWS, 12)).astype(float)
WEIGHTS = COUNTS * RANDOM.random(COUNTS.shape)
CALLERS = pd.DataFrame(
    {
        "calls": RANDOM.poisson(1.2, ROWS),
        "city": RANDOM.choice([f"c{at}" for at in range(25)], ROWS),
        "plan": RANDOM.choice(["basic", "pro plus", "pro_max"], ROWS),
    }
)
SPEND = (CALLERS.calls == 1) + CALLERS.calls + 2 * (CALLERS.plan == "pro plus")


def total(values: Any) -> Any:
    return values[:, 0] - values[:, 1] + values[:, 2:5].sum(axis=1) / 2 + values[:, 11]


@pytest.mark.parametrize(
    ("values", "steps"),
    [(WEIGHTS, []), (WEIGHTS * np.sign(np.sin(99 * WEIGHTS)), []), (COUNTS, [MaxAbsScaler()])],
)
def test_a_zero_fails_where_most_were_absent(values: Any, steps: Any, tmp_path: Path) -> None:
    matrix = scipy.sparse.csr_matrix(values)
    model = make_pipeline(*steps, booster()).fit(matrix, total(values))
    with pytest.raises(ValueError, match="sparse matrix"):
        scoredata.load(saved(model, tmp_path)).predict(values)
    found = scoredata.load(tmp_path / "model.pkl", missing=0).predict(values)
    assert_near(found, model.predict(matrix))


def test_a_midpoint_of_signed_counts_is_no_sign_of_zeros(tmp_path: Path) -> None:
    values = COUNTS * np.random.default_rng(2).choice([-1, 1], COUNTS.shape)
    model = booster(tree_method="exact")
    check_typed(model.fit(values, total(values)), values, tmp_path)
    matrix = scipy.sparse.csr_matrix(values)
    path = saved(model.fit(matrix, total(values)), tmp_path)
    with pytest.raises(ValueError, match="sparse matrix"):
        scoredata.load(path).predict(values)
    assert_near(scoredata.load(path, missing=0).predict(values), model.predict(matrix))


@pytest.mark.parametrize("values", [COUNTS, WEIGHTS])
def test_zeros_beside_some_gaps_are_numbers(values: Any, tmp_path: Path) -> None:
    gapped = np.where(np.random.default_rng(1).random(values.shape) < 0.05, np.nan, values)
    check_typed(booster().fit(gapped, total(values)), gapped, tmp_path)


def gapped_loans(zeros: Any) -> tuple[pd.DataFrame, Any]:
    """Every column has gaps, and only the last has zeros."""
    random = np.random.default_rng(3)
    rows = pd.DataFrame(random.integers(18, 80, (ROWS, 3)), columns=["a", "b", "c"])
    rows["owed"] = zeros
    gaps = random.random(rows.shape) < 0.1
    return rows.mask(gaps), np.log1p(rows).sum(axis=1) + 5 * gaps[:, :-1].sum(axis=1)


def test_an_estimator_that_was_fitted_on_a_table_takes_zeros(tmp_path: Path) -> None:
    rows, target = gapped_loans(WEIGHTS[:, 0] * 100)
    check_typed(booster().fit(rows, target), rows, tmp_path)
    check_typed(booster(missing=0).fit(rows.fillna(0), target), rows.fillna(0), tmp_path)


def test_a_split_at_the_first_multiple_shows_zeros(tmp_path: Path) -> None:
    rows, target = gapped_loans(6 * np.random.default_rng(4).integers(0, 13, ROWS))
    model = booster().fit(rows, target)
    model.save_model(tmp_path / "model.json")
    assert_near(scoredata.load(tmp_path / "model.json").predict(rows), model.predict(rows))


@pytest.mark.parametrize("method", ["hist", "exact"])
def test_every_column_of_a_sparse_matrix_lacks_its_zeros(method: str, tmp_path: Path) -> None:
    steps = by_column((OneHotEncoder(), ["city", "plan"]), (RobustScaler(), ["calls"]))
    matrix = steps.fit_transform(CALLERS)
    model = booster(tree_method=method).fit(matrix, SPEND)
    path = saved({"steps": steps, "model": model}, tmp_path)
    assert_near(scoredata.load(path, steps="steps,model").predict(CALLERS), model.predict(matrix))


def test_trees_that_met_no_gap_show_that_the_matrix_was_made_dense(tmp_path: Path) -> None:
    rows = CALLERS[["city"]].assign(balance=(WEIGHTS[:, 0] - WEIGHTS[:, 1]) * 70)
    steps = by_column((OneHotEncoder(), ["city"]), remainder="passthrough")
    dense = steps.fit_transform(rows).toarray()
    model = booster(tree_method="exact", max_depth=2).fit(dense, np.sin(rows.balance / 30))
    path = saved({"steps": steps, "model": model}, tmp_path)
    assert_near(scoredata.load(path, steps="steps,model").predict(rows), model.predict(dense))


def test_lightgbm_names_an_indicator_without_its_spaces(tmp_path: Path) -> None:
    rows = CALLERS[["calls", "plan"]]
    model = LGBMRegressor(n_estimators=9, n_jobs=1, verbose=-1).fit(pd.get_dummies(rows), SPEND)
    found = scoredata.load(saved(model, tmp_path), dummies="plan").predict(rows)
    assert_near(found, model.predict(pd.get_dummies(rows)))


def test_settings_of_the_users_own_code_are_refused(tmp_path: Path) -> None:
    model = Ridge().fit(COUNTS, total(COUNTS))
    for key in "fill_value", "log_target":
        with pytest.raises(ValueError, match=key):
            scoredata.load(saved({"model": model, "params": {key: 1}}, tmp_path))
    params = {"scale_pos_weight": 3.5, "imputer__fill_value": 0, "intercept_scaling": 1}
    path = saved({"model": model, "params": params}, tmp_path)
    assert_near(scoredata.load(path).predict(COUNTS), model.predict(COUNTS))


def test_neighbouring_identifiers_past_the_signed_range_are_refused(tmp_path: Path) -> None:
    shops = pd.DataFrame({"shop": np.array([2**63 + 1, 2**63 + 2] * 5, np.uint64)})
    model = make_pipeline(OneHotEncoder(), Ridge()).fit(shops, [0, 1] * 5)
    with pytest.raises(ValueError, match="train on them as text"):
        scoredata.load(saved(model, tmp_path))
