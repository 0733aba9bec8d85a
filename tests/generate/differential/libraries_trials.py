"""Pickles of the libraries around scikit-learn."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import linear_model, naive_bayes, neural_network
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn_fixtures.saving import save

from . import library_steps
from .frames import LEVELS, Frame
from .sklearn_trials import SAVERS, described, member, split_rows
from .tables import Array, Dice, Table, training
from .trial import Trial


@dataclass
class Task:
    """A table and its target."""

    dice: Dice
    frame: Frame
    target: Array
    is_real: bool


@dataclass
class Fitted:
    """What is saved, and the library's own way to score rows with it."""

    model: Any
    predict: Callable[[pd.DataFrame], Any]
    description: str
    flags: list[str] = field(default_factory=list)
    is_narrow: bool = False
    """Whether the library computes in float32, whatever the table holds."""


def _fitted(task: Task, model: Any, /, **how: Any) -> Fitted:
    model.fit(training(task.frame.rows), task.target, **how)
    return Fitted(model, model.predict if task.is_real else model.predict_proba, described(model))


def _before_model(task: Task, steps: list[Any]) -> Fitted:
    scaling = task.dice.pick([], [], [StandardScaler()], [SimpleImputer()])
    return _fitted(task, make_pipeline(*steps, *scaling, member(task.dice, task.is_real)))


def _category_encoders(task: Task) -> Fitted:
    if not task.frame.levels:
        raise ValueError("there is nothing to encode")
    return _before_model(task, library_steps.category_encoders(task.dice, task.frame))


def _feature_engine(task: Task) -> Fitted:
    steps = library_steps.feature_engine(task.dice, task.frame)
    dates = library_steps.with_dates(task.dice, task.frame) if task.dice.chance(0.2) else []
    return _before_model(task, dates + steps)


def _optbinning(task: Task) -> Fitted:
    dice, process = task.dice, library_steps.binning(task.dice, task.frame)
    if dice.chance(0.4):
        return _before_model(task, [process])
    scaling = {"scaling_method": "min_max", "scaling_method_params": {"min": 300, "max": 850}}
    last = linear_model.Ridge() if task.is_real else linear_model.LogisticRegression()
    settings = dice.pick({}, scaling) | dice.some({"intercept_based": [True]})
    card = importlib.import_module("optbinning").Scorecard(process, last, **settings)
    asked = dice.some({"metric_missing": ["empirical"], "metric_special": ["empirical", 1]})
    fitted = _fitted(task, card, **asked)
    points = Fitted(card, card.score, fitted.description, ["--target", "points"])
    return dice.pick(fitted, points)


def _statsmodels(task: Task) -> Fitted:
    dice, rows, api = task.dice, task.frame.rows, importlib.import_module("statsmodels.api")
    families, links = api.families, api.families.links
    kind, how = (
        dice.pick(
            ("OLS", {}),
            ("Poisson", {}),
            ("GLM", {"family": families.Gamma(links.Log())}),
            ("GLM", {"family": families.Tweedie(links.Power(0.5), 1.5)}),
        )
        if task.is_real
        else dice.pick(
            ("Logit", {}),
            ("Probit", {}),
            ("GLM", {"family": families.Binomial(dice.pick(links.CLogLog(), links.LogLog()))}),
        )
    )
    make, numbers = getattr(api, kind), [name for name in rows if name not in task.frame.levels]
    quietly = {"disp": 0} if kind in ("Logit", "Probit", "Poisson") else {}
    if dice.chance(0.3):

        def design(rows: pd.DataFrame) -> pd.DataFrame:
            return api.add_constant(rows[numbers].astype(float), has_constant="add")

        results = make(task.target, design(training(rows)), missing="drop", **how).fit(**quietly)
        return Fitted(results, lambda rows: results.predict(design(rows)), f"{kind} {how}")
    forms = ["{}", "{}", "np.log1p(np.abs({}))", "I({} ** 2 / 3)", "Q('{}')"]
    terms = [dice.pick(*forms).format(name) for name in numbers]
    terms += [dice.pick("C({})", "C({}, Treatment(1))").format(it) for it in task.frame.levels]
    formula = "y ~ " + " + ".join(terms) + dice.pick("", " - 1", f" + {terms[0]}:{terms[-1]}")
    results = make.from_formula(formula, training(rows).assign(y=task.target), **how).fit(**quietly)
    return Fitted(results, results.predict, f"{kind} {how} {formula}")


def _interpret(task: Task) -> Fitted:
    name = "ExplainableBoosting" + ("Regressor" if task.is_real else "Classifier")
    small = {"outer_bags": 1, "max_rounds": 8, "smoothing_rounds": 0, "n_jobs": 1}
    settings = task.dice.some({"max_bins": [16], "interactions": [0, [(0, 1)]]})
    if task.is_real and task.dice.chance(0.4):
        settings["objective"] = "poisson_deviance"
    make = getattr(importlib.import_module("interpret.glassbox"), name)
    return _fitted(task, make(interaction_smoothing_rounds=0, **small | settings))


def _flaml(task: Task) -> Fitted:
    dice, kind = task.dice, "regression" if task.is_real else "classification"
    learners = ["lgbm", "xgboost", "xgb_limitdepth", "rf", "extra_tree", "sgd", "catboost"]
    learner = dice.pick(*learners, "enet" if task.is_real else "lrl2")
    if dice.chance(0.2):
        library_steps.add_dates(dice, task.frame)
    how = {"max_iter": 2, "n_jobs": 1, "verbose": 0, "eval_method": "holdout"}
    how["custom_hp"] = {"catboost": {"n_estimators": {"domain": 8}}}
    model = importlib.import_module("flaml").AutoML()
    fitted = _fitted(task, model, task=kind, estimator_list=[learner], **how)
    return Fitted(model, fitted.predict, f"AutoML {learner}")


def _sklearn(task: Task) -> Fitted:
    dice, steps = task.dice, library_steps.more_sklearn(task.dice, task.frame, task.is_real)
    make = neural_network.MLPRegressor if task.is_real else neural_network.MLPClassifier
    network = make((5, 3), dice.pick("relu", "tanh", "logistic"), max_iter=5, random_state=0)
    bayes = [] if task.is_real else [naive_bayes.GaussianNB(), naive_bayes.BernoulliNB()]
    return _fitted(
        task, make_pipeline(*steps, dice.pick(network, member(dice, task.is_real), *bayes))
    )


LIBRARIES = [
    _category_encoders,
    _feature_engine,
    _optbinning,
    _statsmodels,
    _feature_engine,
    _interpret,
    _flaml,
    _sklearn,
]


def _attempt(dice: Dice, folder: Path, fit: Callable[[Task], Fitted]) -> Trial:
    table, kind = Table.draw(dice, LEVELS), dice.pick("positive", "binary", "binary", "multiclass")
    frame = Frame.draw(dice, table)
    frame.is_polars = False
    fitted = fit(Task(dice, frame, table.target(kind), kind == "positive"))

    def predict(rows: pd.DataFrame) -> Array:
        values = np.asarray(fitted.predict(rows.copy()), float)
        if not np.abs(values).max() < 1e12:
            raise ValueError("the model has no number for some row")
        return values

    rows, failing = split_rows(predict, frame)
    is_narrow = fitted.is_narrow or "xgb" in fitted.description.lower()
    is_narrow |= not frame.form.startswith("as read")
    settings = {"model": fitted.description, "frame": frame.form}
    path = save(fitted.model, folder / "model", dice.pick(*SAVERS))
    trial = Trial(path, rows, predict(rows), 1e-5 if is_narrow else 1e-7, settings, fitted.flags)
    trial.failing, trial.routes = failing, ["parquet", "csv"]
    width = "float32" if np.dtype(np.float32) in list(rows.dtypes) else "float64"
    trial.remedies["--precision float32"] = ["--precision", width]
    # These steps keep no sign of narrow columns, and neither does text.
    is_mute = any(it in fitted.description for it in ("RelativeFeatures", "CyclicalFeatures"))
    if is_mute and frame.form.startswith(("downcast", "float32", "narrow", "mixed")):
        trial.routes = ["parquet"]
    return trial


def draw_with(fit: Callable[[Task], Fitted], dice: Dice, folder: Path) -> Trial:
    """Draws again where the library rejects the combination."""
    for _ in range(100):
        try:
            return _attempt(dice, folder, fit)
        except Exception:  # noqa: BLE001, S112  # each library raises errors of its own classes
            continue
    return _attempt(dice, folder, fit)


def draw(dice: Dice, folder: Path) -> Trial:
    return draw_with(dice.pick(*LIBRARIES), dice, folder)
