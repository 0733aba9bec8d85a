"""Reasons against those of the shap package, and prepared columns against scikit-learn's."""

import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scoredata
from cases import ROOT
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler

FOLDER = ROOT / "tests" / "samples" / "reasons"
TRAINING = pd.read_csv(FOLDER / "training.tsv", sep="\t", na_values="\\N")
TABLE = TRAINING[["age", "income", "debt", "years", "home"]]
LOANS = next(
    it for it in json.loads((FOLDER / "expected.json").read_text()) if it["model"] == "loans.pkl"
)
SHAP, PREPARED = pd.DataFrame(LOANS["reasons"]), pd.DataFrame(LOANS["prepared"])
ROWS = TABLE[: len(SHAP)]


def reasons_of(model: scoredata.Model) -> Any:
    return pd.DataFrame(model.explain(ROWS), columns=[*model.reasons, "bias"])


def test_a_baseline_and_groups_travel_with_a_pickled_model() -> None:
    groups = {"Means": ["income", "debt"]}
    model = scoredata.load(
        FOLDER / "loans.pkl", baseline=FOLDER / "baseline.json", groups=groups, direction="up"
    )
    expected = SHAP.assign(income=SHAP.income + SHAP.debt).drop(columns="debt")
    expected = expected.rename(columns={"income": "Means"})
    expected = expected.where(expected > 0).assign(bias=SHAP.bias)
    pd.testing.assert_frame_equal(reasons_of(pickle.loads(pickle.dumps(model))), expected)


def test_without_means_the_error_says_what_to_add() -> None:
    model = scoredata.load(FOLDER / "loans.pkl")
    assert model.info["needs_baseline"]
    with pytest.raises(scoredata.Error, match='no mean for home; add baseline="FILE"'):
        model.explain(ROWS)


def test_prepared_columns_are_scikit_learns() -> None:
    model = scoredata.load(FOLDER / "loans.pkl")
    pd.testing.assert_frame_equal(pd.DataFrame(model.prepared(ROWS)), PREPARED)
    assert list(model.prepared(ROWS[:0])) == list(PREPARED)
    assert model.predict(ROWS).shape == (len(ROWS),)


def test_an_export_holds_its_means_and_names(tmp_path: Path) -> None:
    pipeline = pickle.loads((FOLDER / "loans.pkl").read_bytes())
    scoredata.export(pipeline, tmp_path / "loans.scoredata", TABLE)
    model = scoredata.load(tmp_path / "loans.scoredata")
    pd.testing.assert_frame_equal(reasons_of(model), SHAP)
    pd.testing.assert_frame_equal(pd.DataFrame(model.prepared(ROWS)), PREPARED)


def ratios(frame: Any) -> Any:
    return pd.DataFrame({"burden": frame.debt / frame.income, "log_age": np.log(frame.age)})


def test_a_column_that_a_step_makes_of_two_is_shared_between_them(tmp_path: Path) -> None:
    pipeline = make_pipeline(FunctionTransformer(ratios), LogisticRegression())
    pipeline.fit(TABLE, TABLE.debt > 15)
    scoredata.export(pipeline, tmp_path / "ratios.scoredata", TABLE)
    found = reasons_of(scoredata.load(tmp_path / "ratios.scoredata"))
    terms = (ratios(ROWS) - ratios(TABLE).mean()) * pipeline[-1].coef_[0]
    expected = np.column_stack([terms.log_age, terms.burden / 2, terms.burden / 2])
    np.testing.assert_allclose(found[["age", "income", "debt"]], expected, atol=1e-12)
    np.testing.assert_allclose(found.sum(axis=1), pipeline.decision_function(ROWS))


def saved(thing: Any, path: Path) -> Path:
    path.write_bytes(pickle.dumps(thing))
    return path


def test_rows_that_an_encoder_ignores_count_in_the_mean(tmp_path: Path) -> None:
    homes = TABLE[["home"]].fillna("rent")
    encoder = OneHotEncoder(categories=[["family", "own"]], handle_unknown="ignore")
    pipeline = make_pipeline(encoder, LogisticRegression()).fit(homes, TABLE.debt > 15)
    path = saved(pipeline, tmp_path / "homes.pkl")
    found = scoredata.load(path, baseline=scoredata.audit(path, homes)).explain(homes)
    margins = pipeline.decision_function(homes)
    np.testing.assert_allclose(found[:, 0], margins - margins.mean(), atol=1e-9)


def test_a_baseline_of_prepared_columns_is_not_taken_for_one_of_raw_ones(tmp_path: Path) -> None:
    raw = TABLE[["age", "debt"]]
    scaler = MinMaxScaler().set_output(transform="pandas").fit(raw)
    path = saved(LogisticRegression().fit(scaler.transform(raw), raw.debt > 15), tmp_path / "m.pkl")
    baseline, steps = (
        scoredata.audit(path, scaler.transform(raw)),
        saved(scaler, tmp_path / "s.pkl"),
    )
    with pytest.raises(scoredata.Error, match="other options"):
        scoredata.load(path, prepare=[steps], baseline=baseline).explain(raw)


def difference(frame: Any) -> Any:
    return pd.DataFrame({"net": 0.1 * frame.age - frame.debt})


def test_a_scaled_difference_is_credited_by_its_weights(tmp_path: Path) -> None:
    pipeline = make_pipeline(
        FunctionTransformer(difference), StandardScaler(), LogisticRegression()
    )
    pipeline.fit(TABLE, TABLE.debt > 15)
    scoredata.export(pipeline, tmp_path / "net.scoredata", TABLE)
    found = reasons_of(scoredata.load(tmp_path / "net.scoredata"))
    slope = pipeline[-1].coef_[0, 0] / pipeline[1].scale_[0]
    np.testing.assert_allclose(found.age, 0.1 * slope * (ROWS.age - TABLE.age.mean()), atol=1e-9)


def test_an_imputed_ratio_is_explained(tmp_path: Path) -> None:
    pipeline = make_pipeline(FunctionTransformer(ratios), SimpleImputer(), LogisticRegression())
    pipeline.fit(TABLE, TABLE.debt > 15)
    scoredata.export(pipeline, tmp_path / "ratios.scoredata", TABLE)
    found = reasons_of(scoredata.load(tmp_path / "ratios.scoredata"))
    np.testing.assert_allclose(found.bias, pipeline.decision_function(TABLE).mean())
    np.testing.assert_allclose(found.sum(axis=1), pipeline.decision_function(ROWS))


def test_a_model_that_lacks_only_its_baseline_is_no_finding(tmp_path: Path) -> None:
    raw, labels = TABLE[["age", "debt"]], TABLE.debt > 15
    old, new = (
        saved(make_pipeline(it, LogisticRegression()).fit(raw, labels), tmp_path / f"{at}.pkl")
        for at, it in enumerate([StandardScaler(), MinMaxScaler()])
    )
    report = scoredata.compare(old, new, raw)
    assert report["findings"] == [] and any("baseline" in it for it in report["notes"])
