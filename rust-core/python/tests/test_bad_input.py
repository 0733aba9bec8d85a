"""What cannot be scored is refused, in words that give the way out."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scoredata
from cases import Case
from scipy import sparse

MIXED = Case("h2o_gbm_bernoulli_mojo")
ROW = {"age": [35], "plan": ["basic"], "spend": [5.6], "store": ["s24"], "visits": [2]}
ROW |= {"region": ["west, far"]}
TWO = pd.concat([pd.DataFrame(ROW)] * 2, ignore_index=True)
SWAPPED = ["visits", "plan", "spend", "store", "age", "region"]


def refusal(message: str, kind: type[Exception] = scoredata.Error) -> Any:
    return pytest.raises(kind, match=re.escape(message))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROW | {"plan": ["gold"]}, "row 0: feature 'plan' has the unseen level 'gold'"),
        (ROW | {"plan": ["gold"]}, 'use unseen="missing"'),
        (ROW | {"age": ["old"]}, "invalid number 'old'"),
        (ROW | {"age": [[1]]}, "feature 'age' (number 1 of 6) cannot take the type List"),
        (ROW | {"age": [pd.Timedelta(1)]}, "cannot take the type Duration"),
        (ROW | {"age": [object()]}, "cannot read the column 'age'"),
        (ROW | {"age": [1, "a"]}, "cannot read the column 'age'"),
        (ROW | {"age": [10**30]}, "cannot read the column 'age'"),
        (ROW | {"age": np.array([1j])}, "cannot read the column 'age'"),
        (ROW | {"age": 35}, "cannot read the column 'age'"),
        (ROW | {"plan": "b"}, "it is one string"),
        (ROW | {"plan": ["\ud800"]}, "cannot read the column 'plan'"),
        (ROW | {"age": [1, 2]}, "differ in length"),
        (ROW | {"age": {35}}, "a set is no list of values"),
        (ROW | {"plan": pd.DataFrame({"basic": [1]})}, "a DataFrame is no list of values"),
        (ROW | {"age": {0: 35}, "visits": {1: 2}}, "label their rows differently"),
        (ROW | {"age": {0: 35}, "visits": pd.Series([2], [1])}, "label their rows differently"),
        ({**TWO, "age": TWO.age[::-1]}, "label their rows differently"),
        ([TWO.iloc[0], TWO[SWAPPED].iloc[1]], "the column 'visits' is given as value 1"),
        (list(TWO[SWAPPED].itertuples(index=False)), "the column 'visits' is given as value 1"),
        (ROW | {"AGE": [1]}, "two columns, 'age' and 'AGE'"),
        (pd.DataFrame(ROW).drop(columns="age"), "no column is named 'age'"),
        (pd.DataFrame(ROW).assign(age=pd.cut([1], [0, 2])), "cannot take the type"),
        (pl.DataFrame(ROW).with_columns(age=pl.Series([object()])), "the column 'age'"),
        (pa.table(ROW | {"age": [[1]]})[:0], "cannot take the type"),
        (np.zeros((2, 5)), "takes 6 values but got 5"),
        (np.zeros(6), "their shape is (6,)"),
        ([[1, 2], [3]], "must form a matrix"),
    ],
)
def test_bad_rows(rows: Any, message: str) -> None:
    with refusal(message):
        scoredata.load(MIXED.path).predict(rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (None, "from a NoneType"),
        ("rows.csv", "from a str"),
        (pd.Series([1.0]), "pass a DataFrame"),
        (pa.array([1.0]), "no table"),
        (sparse.csr_matrix((1, 6)), "missing=0"),
    ],
)
def test_what_holds_no_rows(rows: Any, message: str) -> None:
    with refusal(message, TypeError):
        scoredata.load(MIXED.path).predict(rows)


def test_rows_are_counted_across_batches() -> None:
    rows = pd.DataFrame(ROW).iloc[np.zeros(40_000, int)].reset_index(drop=True)
    rows.loc[39_000, "plan"] = "gold"
    with refusal("row 39000: "):
        scoredata.load(MIXED.path).predict(rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unsen": "missing"}, "unknown option 'unsen'"),
        ({"unseen": True}, "missing, null, error, not 'True'"),
        ({"class_": "maybe"}, "no class 'maybe'"),
        ({"labels": ["a,b", "c"]}, "no name with a comma"),
        ({"levels": Path("absent.json")}, "cannot read absent.json"),
        ({"levels": {"age": 3}}, "'age'"),
    ],
)
def test_bad_options(options: dict[str, Any], message: str) -> None:
    with refusal(message):
        scoredata.load(MIXED.path, **options)


def test_bad_files(tmp_path: Path) -> None:
    path = tmp_path / "model.zip"
    with refusal(f"cannot read {path}"):
        scoredata.load(path)
    for content in [b"", b"no model", MIXED.path.read_bytes()[:500]]:
        path.write_bytes(content)
        with refusal(str(path)):
            scoredata.load(path)


def test_results_that_a_model_does_not_have() -> None:
    regression, pojo = Case("xgb_squarederror"), Case("h2o_gbm_gaussian_pojo")
    with refusal("has no classes"):
        regression.load().predict_proba(regression.rows())
    with refusal("MOJO"):
        pojo.load().explain(pojo.rows())
    with refusal('class_="LABEL"'):
        Case("lgb_multiclass").load(output="margin")
