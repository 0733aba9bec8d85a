"""Pickled pipelines: random preparation, estimator and wrapper."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn import ensemble, linear_model, model_selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler
from sklearn_fixtures.parts import classifier, regressor
from sklearn_fixtures.saving import save

from .frames import LEVELS, Frame
from .sklearn_steps import preparation
from .tables import Array, Dice, Table, scored, training
from .trial import Trial

TREES = ["DecisionTree", "RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"]
SAVERS = ["pickle-2", "pickle-4", "pickle-5", "cloudpickle", "joblib", "joblib-zlib"]


def member(dice: Dice, is_real: bool) -> Any:
    kind = dice.pick(
        *TREES, "XGB", "XGB", "XGB", "LGBM", "CatBoost", "linear", "linear", "AdaBoost", "Bagging"
    )
    small = regressor if is_real else classifier
    if kind == "linear" and is_real:
        return dice.pick(
            linear_model.Ridge(), linear_model.Lasso(0.01), linear_model.GammaRegressor()
        )
    if kind == "linear":
        return linear_model.LogisticRegression(max_iter=20, fit_intercept=dice.chance(0.8))
    if kind in ("AdaBoost", "Bagging"):
        settings = dice.some(
            {"max_features": [0.7]} if kind == "Bagging" else {"learning_rate": [0.4]}
        )
        make = getattr(ensemble, kind + ("Regressor" if is_real else "Classifier"))
        return make(small("DecisionTree", max_depth=2), n_estimators=3, random_state=0, **settings)
    rounds = {"HistGradientBoosting": "max_iter", "CatBoost": "iterations"}.get(
        kind, "n_estimators"
    )
    settings = {} if kind == "DecisionTree" else {rounds: dice.pick(5, 20)}
    settings |= {"max_bins": dice.pick(20, 255)} if kind.startswith("Hist") else {}
    return small(
        kind, **{"depth" if kind == "CatBoost" else "max_depth": dice.between(3, 8)}, **settings
    )


def _estimator(dice: Dice, is_real: bool) -> Any:
    first, second = member(dice, is_real), member(dice, is_real)
    members, weights = [("a", first), ("b", second)], dice.pick(None, [2, 0.5])
    stacking = {"cv": 2, "passthrough": dice.chance(0.3)}
    if dice.chance(0.6):
        return first
    if is_real:
        return dice.pick(
            ensemble.VotingRegressor(members, weights=weights),
            ensemble.StackingRegressor(members, linear_model.Ridge(), **stacking),
            TransformedTargetRegressor(first, func=np.log, inverse_func=np.exp),
            TransformedTargetRegressor(first, transformer=MinMaxScaler((1, 2))),
        )
    return dice.pick(
        ensemble.VotingClassifier(members, voting="soft", weights=weights),
        ensemble.StackingClassifier(members, **stacking),
        CalibratedClassifierCV(first, cv=2, ensemble=dice.chance(0.5)),
        CalibratedClassifierCV(first, cv=2, method="isotonic"),
        OneVsRestClassifier(first),
    )


def _answered(predict: Any, rows: pd.DataFrame) -> list[pd.Index]:
    """The rows on which the pipeline does not raise, as far as halving them a few times shows."""
    try:
        predict(rows)
    except Exception:  # noqa: BLE001  # the boosters raise errors of their own classes
        half = len(rows) // 2
        return (
            [] if half < 40 else _answered(predict, rows[:half]) + _answered(predict, rows[half:])
        )
    return [rows.index]


def _holds_na(rows: pd.DataFrame) -> bool:
    return any(value is pd.NA for value in rows.to_numpy(object).ravel())


def split_rows(predict: Any, frame: Frame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scored rows that the pipeline takes, and some on which it raises."""
    rows, known = scored(frame.rows), training(frame.rows)
    marks = [rows.isna(), ~rows[frame.levels].isin(known[frame.levels].to_dict("list"))]
    kinds = pd.concat(marks, axis=1).apply(lambda row: row.to_numpy(bool).tobytes(), axis=1)
    groups = [group for _, group in rows.groupby(kinds.to_numpy())]
    taken = [index for group in groups for index in _answered(predict, group)]
    is_taken = rows.index.isin(np.concatenate(taken))
    others = rows[~is_taken].groupby(kinds[~is_taken].to_numpy()).head(1)[:3]
    # Beside a sound row, a gap keeps its column's type.
    pairs = [pd.concat([others[at : at + 1], rows[is_taken][:1]]) for at in range(len(others))]
    # Many steps raise for pd.NA where they take NaN, and a table's NULL is both.
    is_failing = [not _answered(predict, pair) and not _holds_na(pair) for pair in pairs]
    return rows[is_taken], others[np.array(is_failing, bool)]


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix


def _saved_apart(dice: Dice, steps: list[Any], last: Any) -> tuple[Any, Any, list[str]]:
    """A dict of the preparation and the model, between which the user's code may change the matrix."""
    first = make_pipeline(*steps)
    change = dice.pick(None, _dense)
    whole = make_pipeline(first, FunctionTransformer(change, accept_sparse=True), last)
    return whole, {"prepare": first, "model": last, "version": 3}, ["--steps", "prepare,model"]


def described(model: Any) -> str:
    """The model on one line, without what is unset or made up."""
    text = " ".join(model.__repr__(N_CHAR_MAX=10**5).split())
    return re.sub(r"\w+=None, |\('[a-z0-9-]+', |Pipeline\(steps=|<sklearn[^>]*>", "", text)


def _attempt(dice: Dice, folder: Path) -> Trial:
    table, task = Table.draw(dice, LEVELS), dice.pick("positive", "binary", "multiclass")
    frame, is_real = Frame.draw(dice, table), task == "positive"
    steps, last = preparation(dice, frame.rows, frame.levels), _estimator(dice, is_real)
    model = make_pipeline(*steps, last) if steps else last
    saved, flags = model, list[str]()
    if steps and dice.chance(0.1):
        model, saved, flags = _saved_apart(dice, steps, last)
    elif steps and dice.chance(0.15):
        model.set_output(transform="pandas")
    elif dice.chance(0.05):
        model = saved = model_selection.GridSearchCV(model, {}, cv=2, error_score="raise")
    model.fit(frame.given(training(frame.rows)), table.target(task))
    if not hasattr(model, "feature_names_in_"):
        raise ValueError("the columns have no names to bind by")

    def predict(rows: pd.DataFrame) -> Array:
        return np.asarray((model.predict if is_real else model.predict_proba)(frame.given(rows)))

    rows, failing = split_rows(predict, frame)
    expected, description = predict(rows), described(model)
    if flags and len(failing):
        # The file does not hold the code between its parts. A forest takes NaN if that densifies.
        model.set_params(functiontransformer__func=_dense)
        failing = failing[failing.index.isin(split_rows(predict, frame)[1].index)]
    if not np.abs(expected).max() < 1e12:
        raise ValueError("the model diverged")
    is_narrow = (
        "XGB" in description or "float32" in description or not frame.form.startswith("as read")
    )
    path, settings = (
        save(saved, folder / "model", dice.pick(*SAVERS)),
        {"model": description, "frame": frame.form},
    )
    trial = Trial(path, rows, expected, 1e-5 if is_narrow else 1e-7, settings, flags)
    trial.failing, trial.routes = failing, ["parquet", "csv"]
    return trial


def draw(dice: Dice, folder: Path) -> Trial:
    """Draws again where scikit-learn rejects the combination, as with gaps and no imputer."""
    for _ in range(100):
        try:
            return _attempt(dice, folder)
        except Exception:  # noqa: BLE001, S112  # the boosters raise errors of their own classes
            continue
    return _attempt(dice, folder)
