"""Estimators that hold others."""

import importlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn import ensemble, model_selection, multioutput
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .customers import NUMBERS, WHOLE
from .maker import Maker, recipe
from .parts import RELEASE, by_column, classifier, one_hot, regressor

PLAIN = [*WHOLE, "tier"]


@recipe("0.22 pickle-4", "1.10 joblib")
def grid_search(it: Maker) -> None:
    steps = by_column((SimpleImputer(), ["age", "income"]), (one_hot(), ["plan"]))
    model = make_pipeline(steps, classifier("DecisionTree"))
    grid = {
        "decisiontreeclassifier__max_depth": [1, 4],
        "decisiontreeclassifier__max_features": [None],
    }
    search = model_selection.GridSearchCV(model, grid, cv=2, scoring="roc_auc")
    it.fit(search, ["plan", "age", "income"], "binary", named=True)


@recipe("1.4 pickle-4")
def random_search(it: Maker) -> None:
    """The search keeps SciPy's distributions, which scoring does not need."""
    depths = {"max_depth": importlib.import_module("scipy.stats").randint(2, 5)}
    folds = model_selection.KFold(2)
    search = model_selection.RandomizedSearchCV(
        regressor("ExtraTrees"), depths, n_iter=2, cv=folds, random_state=0
    )
    it.fit(make_pipeline(SimpleImputer(), search), NUMBERS, "real")


@recipe("0.22 joblib", "1.10 pickle-5")
def calibrated_sigmoid(it: Maker) -> None:
    member = classifier("GradientBoosting", n_estimators=2, max_depth=2)
    it.fit(CalibratedClassifierCV(member, cv=2), PLAIN, "churn")


@recipe("1.4 joblib-zlib")
def calibrated_isotonic(it: Maker) -> None:
    member = classifier("RandomForest", n_estimators=2, max_depth=3)
    it.fit(CalibratedClassifierCV(member, method="isotonic", cv=2), PLAIN, "rating")


@recipe("1.10 joblib-zlib")
def calibrated_each_way(it: Maker) -> None:
    """From 1.10 on, calibrators read probabilities, and a decision function only without those."""
    boosting = classifier("GradientBoosting", n_estimators=1, max_depth=2)
    ways = [
        (classifier("DecisionTree"), "sigmoid"),
        (boosting, "isotonic"),
        (boosting, "temperature"),
    ]
    members = [
        (f"m{at}", CalibratedClassifierCV(member, method=method, cv=2, ensemble=False))
        for at, (member, method) in enumerate([*ways, (RidgeClassifier(), "temperature")])
    ]
    it.fit(ensemble.VotingClassifier(members, voting="soft"), PLAIN, "rating", tolerance=1e-9)


@recipe("1.1 cloudpickle")
def voting(it: Maker) -> None:
    members = [
        ("tree", classifier("DecisionTree")),
        ("gone", "drop"),
        ("line", make_pipeline(StandardScaler(), LogisticRegression())),
        ("boost", classifier("HistGradientBoosting", max_iter=2)),
    ]
    it.fit(
        ensemble.VotingClassifier(members, voting="soft", weights=[2, 9, 1, 0.5]), PLAIN, "rating"
    )


@recipe("1.10 joblib-zlib")
def hard_votes(it: Maker) -> None:
    """Each member votes by its own rule, and the score is the share of the votes."""
    members = [(kind, classifier(kind)) for kind in ("DecisionTree", "GradientBoosting")]
    model = ensemble.VotingClassifier(members).fit(it.data[PLAIN], it.data.churn)
    shares = SimpleNamespace(
        classes_=model.classes_,
        predict=model.predict,
        predict_proba=lambda rows: np.eye(2)[model.transform(rows)].mean(axis=1),
    )
    it.write(shares, PLAIN, saved=model, named=True)


@recipe("0.22 pickle-4", "1.10 joblib-gzip")
def stacking(it: Maker) -> None:
    members = [("tree", classifier("DecisionTree")), ("boost", classifier("GradientBoosting"))]
    model = ensemble.StackingClassifier(members, cv=2)
    it.fit(model, PLAIN, "churn" if RELEASE < (1, 0) else "rating")


@recipe("1.4 pickle-5")
def stacking_passthrough(it: Maker) -> None:
    members = [("tree", regressor("DecisionTree")), ("line", Ridge())]
    model = ensemble.StackingRegressor(members, regressor("RandomForest"), cv=2, passthrough=True)
    it.fit(model, PLAIN, "real", exact=False)


@recipe("1.1 joblib-zlib")
def one_versus_rest(it: Maker) -> None:
    it.fit(OneVsRestClassifier(classifier("GradientBoosting", n_estimators=2)), PLAIN, "rating")


@recipe("1.4 joblib-zlib", "1.10 joblib-zlib")
def one_versus_rest_ties(it: Maker) -> None:
    """Of classes that tie, the last wins before 1.8, and the first since."""
    table = pd.DataFrame({"tier": [1, 1, 2, 2, 3, 3, 10, 10], "member": False})
    model = OneVsRestClassifier(classifier("DecisionTree", min_samples_leaf=1))
    it.write(model.fit(table, [0, 1, 1, 2, 0, 2, 2, 2]), ["tier", "member"])


@recipe("1.10 joblib-zlib")
def halving_search(it: Maker) -> None:
    importlib.import_module("sklearn.experimental.enable_halving_search_cv")
    depths = {"max_depth": [2, 3]}
    search = model_selection.HalvingGridSearchCV(
        regressor("DecisionTree"), depths, cv=2, random_state=0
    )
    it.fit(search, PLAIN, "real")


@recipe("1.10 pickle-4")
def several_outputs(it: Maker) -> None:
    model = multioutput.MultiOutputRegressor(regressor("DecisionTree", max_depth=3))
    it.fit(model, NUMBERS, ["real", "positive", "share"])


@recipe("1.4 joblib")
def target_logarithm(it: Maker) -> None:
    model = TransformedTargetRegressor(
        regressor("RandomForest"), func=np.log1p, inverse_func=np.expm1
    )
    it.fit(model, PLAIN, "positive")


@recipe("1.10 skops")
def target_scaled(it: Maker) -> None:
    model = TransformedTargetRegressor(regressor("DecisionTree"), transformer=StandardScaler())
    it.fit(model, PLAIN, "real")


@recipe("1.10 pickle-5")
def threshold_fixed(it: Maker) -> None:
    model = model_selection.FixedThresholdClassifier(
        classifier("RandomForest"), threshold=0.3, pos_label="leaves"
    )
    it.fit(model, PLAIN, "churn")


@recipe("1.10 joblib")
def threshold_tuned(it: Maker) -> None:
    model = model_selection.TunedThresholdClassifierCV(
        classifier("RandomForest"), scoring="f1", cv=2
    )
    it.fit(model, PLAIN, "binary")


@recipe("0.22 joblib", "1.4 pickle-4")
def resampled(it: Maker) -> None:
    """imbalanced-learn's samplers act only in training."""
    over, under, pipeline = (
        importlib.import_module(f"imblearn.{name}")
        for name in ("over_sampling", "under_sampling", "pipeline")
    )
    steps = by_column((SimpleImputer(), NUMBERS), (one_hot(sparse=False), ["plan"]))
    samplers = (
        under.RandomUnderSampler(sampling_strategy={0: 60, 1: 40}, random_state=0),
        over.SMOTE(random_state=0),
    )
    model = pipeline.make_pipeline(steps, *samplers, classifier("RandomForest"))
    it.fit(model, [*NUMBERS, "plan"], "binary")
