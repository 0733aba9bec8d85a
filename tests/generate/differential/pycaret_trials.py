"""PyCaret's pipelines, held to `predict_model`. They need an environment of their own."""

import tempfile
from pathlib import Path

import pandas as pd
from pycaret.classification import ClassificationExperiment
from pycaret.regression import RegressionExperiment

from .libraries_trials import Fitted, Task, draw_with
from .library_steps import add_dates
from .tables import Array, Dice, training
from .trial import Trial

SETTINGS = {
    "normalize": [True],
    "normalize_method": ["minmax", "robust"],
    "numeric_imputation": ["median"],
    "categorical_imputation": ["none"],
    "rare_to_value": [0.012, 0.1],
    "remove_multicollinearity": [True],
    "low_variance_threshold": [0.01],
    "max_encoding_ohe": [3],
}
RARE = ["transformation", "pca", "polynomial_features", "remove_outliers", "feature_selection"]


def _fit(task: Task) -> Fitted:
    if task.dice.chance(0.3):
        add_dates(task.dice, task.frame)
    dice, rows = task.dice, training(task.frame.rows)
    experiment = RegressionExperiment() if task.is_real else ClassificationExperiment()
    settings = dice.some(SETTINGS) | {name: True for name in RARE if dice.chance(0.12)}
    settings |= {"feature_selection_estimator": "rf", "n_features_to_select": 0.6}
    quietly = {"verbose": False, "html": False, "system_log": False}
    experiment.setup(
        rows.assign(y=task.target), target="y", n_jobs=1, session_id=1, **quietly | settings
    )
    kind, size = dice.pick(
        ("lr", {}),
        ("dt", {}),
        *((it, {"n_estimators": 5}) for it in ("rf", "gbr" if task.is_real else "gbc", "lightgbm")),
    )
    model = experiment.create_model(kind, cross_validation=False, verbose=False, **size)
    with tempfile.TemporaryDirectory() as scratch:
        pipeline, _ = experiment.save_model(model, f"{scratch}/model", verbose=False)

    def predict(rows: pd.DataFrame) -> Array:
        how = {} if task.is_real else {"raw_score": True}
        made = experiment.predict_model(model, rows, round=15, verbose=False, **how)
        scores = made.prediction_label if task.is_real else made.filter(like="prediction_score")
        return scores.to_numpy()

    return Fitted(pipeline, predict, f"PyCaret {kind} {settings}", is_narrow=True)


def draw(dice: Dice, folder: Path) -> Trial:
    return draw_with(_fit, dice, folder)
