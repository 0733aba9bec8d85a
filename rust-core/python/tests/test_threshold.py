"""The option `threshold`, and the thresholds that estimators and files hold."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scoredata
import skl2onnx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.svm import LinearSVC

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(2000, 3)), columns=["a", "b", "c"])
Y = np.where(X.a + X.b + RANDOM.normal(size=2000) > 1, "bad", "good")
PLAIN = LogisticRegression().fit(X, Y)


@pytest.fixture
def load(tmp_path: Path) -> Any:
    def saved(content: Any, **options: Any) -> scoredata.Model:
        (tmp_path / "model.pkl").write_bytes(pickle.dumps(content))
        return scoredata.load(tmp_path / "model.pkl", **options)

    return saved


def fixed(threshold: float, label: str = "good", estimator: Any = PLAIN, **more: Any) -> Any:
    return FixedThresholdClassifier(estimator, threshold=threshold, pos_label=label, **more).fit(
        X, Y
    )


def shown(info: dict[str, Any]) -> list[Any]:
    return [info[f"threshold{key}"] for key in ("", "_class", "_scale", "_from")]


def test_the_option_replaces_any_threshold_of_the_file(load: Any) -> None:
    for content in PLAIN, fixed(0.2, "bad"), {"model": PLAIN, "threshold": 0.4}:
        model = load(content, threshold=0.9)
        assert (model.predict_label(X) == fixed(0.9).predict(X)).all()
        assert shown(model.info) == [0.9, "good", "probability", "option"]
        model = load(content, threshold=0.15, class_="bad")
        assert (model.predict_label(X) == fixed(0.15, "bad").predict(X)).all()


def test_a_calibrated_classifier_is_cut_on_its_calibrated_probability(load: Any) -> None:
    calibrated = CalibratedClassifierCV(LinearSVC()).fit(X, Y)
    wanted = np.where(calibrated.predict_proba(X)[:, 1] >= 0.8, "good", "bad")
    assert (load(calibrated, threshold=0.8).predict_label(X) == wanted).all()


def test_a_tuned_threshold_is_shown_with_its_class_and_scale(load: Any) -> None:
    tuned = TunedThresholdClassifierCV(PLAIN, cv=2).fit(X, Y)
    assert shown(load(tuned).info) == [tuned.best_threshold_, "good", "probability", "model"]
    margin = fixed(0.7, "bad", LinearSVC())
    assert shown(load(margin).info) == [0.7, "bad", "margin", "model"]
    assert (load(margin).predict_label(X) == margin.predict(X)).all()


def test_a_copy_of_the_models_threshold_changes_nothing(load: Any) -> None:
    estimator = fixed(0.2, "bad")
    model = load({"model": estimator, "threshold": 0.2})
    assert (model.predict_label(X) == estimator.predict(X)).all()


def test_segments_and_folds(load: Any) -> None:
    rows = X.assign(part=np.where(X.c > 0, "north", "south"))
    parts = {"north": fixed(0.2, "bad"), "south": fixed(0.6)}
    model = load(parts, segment="part")
    each = [[it["segment"], *shown(it)[:2]] for it in model.info["segment_thresholds"]]
    assert each == [["north", 0.2, "bad"], ["south", 0.6, "good"]]
    wanted = np.where(X.c > 0, parts["north"].predict(X), parts["south"].predict(X))
    assert (model.predict_label(rows) == wanted).all()
    model = load(parts, segment="part", threshold=0.9)
    assert (model.predict_label(rows) == fixed(0.9).predict(X)).all()
    assert "segment_thresholds" not in model.info

    folds = [LogisticRegression().fit(X[at::40], Y[at::40]) for at in range(3)]
    mean = np.mean([it.predict_proba(X)[:, 1] for it in folds], axis=0)
    found = load(folds, combine="mean", threshold=0.9).predict_label(X)
    assert (found == np.where(mean >= 0.9, "good", "bad")).all()
    found = load([fixed(0.2, "bad")] * 2, combine="mean").predict_label(X)
    assert (found == fixed(0.2, "bad").predict(X)).all()


@pytest.mark.parametrize(
    "estimator", [LinearSVC(), RidgeClassifier(), VotingClassifier([("a", PLAIN), ("b", PLAIN)])]
)
def test_a_model_without_probabilities_is_refused(load: Any, estimator: Any) -> None:
    estimator.fit(X, Y)
    with pytest.raises(scoredata.Error, match="this model gives none"):
        load(estimator, threshold=0.3)
    with pytest.raises(scoredata.Error, match="this model gives none"):
        load([estimator] * 2, combine="mean", threshold=0.3)
    with pytest.raises(scoredata.Error, match=r"the file holds 'threshold' \(0.3\)"):
        load({"model": estimator, "threshold": 0.3})


@pytest.mark.parametrize(
    "estimator", [SGDClassifier(), RidgeClassifier(), GradientBoostingClassifier(n_estimators=3)]
)
def test_raw_scores_in_onnx_are_refused(tmp_path: Path, estimator: Any) -> None:
    rows = X.to_numpy(np.float32)
    options = {"raw_scores": True} if hasattr(estimator, "n_estimators") else None
    graph = skl2onnx.to_onnx(estimator.fit(rows, Y), rows[:1], options=options)
    (tmp_path / "model.onnx").write_bytes(graph.SerializeToString())
    with pytest.raises(scoredata.Error, match="this model gives none"):
        scoredata.load(tmp_path / "model.onnx", threshold=0.3)


def test_an_export_stores_it(tmp_path: Path) -> None:
    path = tmp_path / "model.scoredata"
    scoredata.export(PLAIN, path, X, threshold=0.9)
    for options in {}, {"class_": "bad"}:
        assert (scoredata.load(path, **options).predict_label(X) == fixed(0.9).predict(X)).all()
    assert (scoredata.load(path, threshold=0.2).predict_label(X) == fixed(0.2).predict(X)).all()
    assert scoredata.verify(PLAIN, path, X).rows == len(X)

    scoredata.export(PLAIN, path, X, threshold=0.1, class_="bad")
    assert shown(scoredata.load(path).info)[:2] == [0.1, "bad"]
    found = scoredata.load(path, threshold=0.3).predict_label(X)
    assert (found == fixed(0.3, "bad").predict(X)).all()
    with pytest.raises(scoredata.Error, match="this model gives none"):
        scoredata.export(LinearSVC().fit(X, Y), tmp_path / "other.scoredata", X, threshold=0.3)
    assert not (tmp_path / "other.scoredata").exists()
