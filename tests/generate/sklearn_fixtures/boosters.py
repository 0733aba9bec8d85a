"""XGBoost, LightGBM and CatBoost in pickles, alone and after scikit-learn's steps."""

import importlib
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from sample import with_categories
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

from .customers import NUMBERS
from .maker import Maker, recipe
from .parts import by_column, classifier, one_hot, regressor

MIXED = ["age", "plan", "income", "balance", "place"]


def _noisy_holdout(it: Maker, target: str) -> Any:
    """So few rows that training stops early."""
    return [(it.data[NUMBERS][:25].fillna(0), it.data[target][:25])]


@recipe("0.22 pickle-3 xgboost 0.90", "1.1 joblib xgboost 1.3")
def xgb_text_classes(it: Maker) -> None:
    """Only old releases take text classes, and `fit` takes the rule for stopping."""
    model = classifier("XGB", n_estimators=30, learning_rate=1, max_depth=2, missing=0.0)
    stopping = {"eval_set": _noisy_holdout(it, "rating"), "early_stopping_rounds": 2}
    model.fit(it.data[NUMBERS][25:].fillna(0), it.data.rating[25:], verbose=False, **stopping)
    # Release 0.90 takes no NaN beside its marker, so NULL has to become the marker.
    it.write(model, NUMBERS, prepare=lambda rows: rows.fillna(0), named=True)


@recipe("1.1 pickle-4 xgboost 1.7", "1.10 joblib-zlib xgboost 3.4")
def xgb_stopped(it: Maker) -> None:
    settings = {"n_estimators": 30, "learning_rate": 1, "early_stopping_rounds": 2}
    model = regressor("XGB", missing=-999.0, **settings)
    model.fit(
        it.data[NUMBERS][25:], it.data.real[25:], eval_set=_noisy_holdout(it, "real"), verbose=0
    )
    assert model.best_iteration < 27
    it.write(model, NUMBERS, named=True)


@recipe("0.22 pickle-2 xgboost 1.0", "1.4 pickle-4 xgboost 2.1")
def xgb_booster(it: Maker) -> None:
    """A booster uses all its rounds, though it knows the best."""
    xgboost = importlib.import_module("xgboost")
    table, target = it.data[NUMBERS], it.data.real
    holdout = [(xgboost.DMatrix(table[:25], target[:25]), "holdout")]
    settings = {"eta": 1, "max_depth": 3, "nthread": 1}
    stopping = {"evals": holdout, "early_stopping_rounds": 2, "verbose_eval": False}
    booster = xgboost.train(settings, xgboost.DMatrix(table[25:], target[25:]), 30, **stopping)
    it.write(booster, NUMBERS, prepare=xgboost.DMatrix, named=True, options="trees=all")


@recipe("0.22 joblib xgboost 1.0", "1.10 cloudpickle xgboost 3.4")
def xgb_after_sparse(it: Maker) -> None:
    """The sparse matrix leaves out zeros, which XGBoost then takes for missing."""
    parts = (
        ("passthrough", ["balance", "age"]),
        (one_hot(handle_unknown="ignore"), ["place", "plan"]),
    )
    model = make_pipeline(by_column(*parts, sparse_threshold=1), classifier("XGB"))
    it.fit(model, MIXED, "binary")


@recipe("1.4 joblib xgboost 2.1")
def xgb_after_dense(it: Maker) -> None:
    parts = (StandardScaler(), ["age", "income"]), (one_hot(handle_unknown="ignore"), ["plan"])
    steps = by_column(*parts, ("drop", ["place"]), remainder="passthrough")
    it.fit(make_pipeline(steps, classifier("XGB", n_estimators=3)), MIXED, "grade")


@recipe("1.4 pickle-4 xgboost 2.1")
def xgb_after_dicts(it: Maker) -> None:
    def records(rows: pd.DataFrame) -> Any:
        return rows.to_dict("records")

    model = make_pipeline(DictVectorizer(), regressor("XGB"))
    model.fit(records(it.data[MIXED]), it.data.real)
    it.write(model, MIXED, prepare=records, named=True)


@recipe("0.22 pickle-3 lightgbm 2.3", "1.1 joblib lightgbm 3.3", "1.10 skops lightgbm 4.7")
def lgb_categories(it: Maker) -> None:
    model = classifier("LGBM", min_data_per_group=5, cat_smooth=1)
    model.fit(with_categories(it.data[MIXED]), it.data.churn)
    it.write(model, MIXED, prepare=with_categories, named=True, options="unseen=missing")


@recipe("1.10 joblib lightgbm 4.7")
def lgb_levels_by_member(it: Maker) -> None:
    """One member takes a category as it is, and the other through an encoder."""
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    encoded = make_pipeline(by_column((codes, ["place"])), classifier("GradientBoosting"))
    members = [("own", classifier("LGBM", min_data_per_group=5, cat_smooth=1)), ("codes", encoded)]
    model = VotingClassifier(members, voting="soft")
    model.fit(with_categories(it.data[MIXED]), it.data.churn)
    it.write(model, MIXED, prepare=with_categories, named=True, options="unseen=missing")


@recipe("1.4 pickle-5 lightgbm 4.3")
def lgb_booster(it: Maker) -> None:
    lightgbm = importlib.import_module("lightgbm")
    table, target = it.data[NUMBERS], it.data.real
    booster = lightgbm.train(
        {"learning_rate": 1, "num_leaves": 6, "num_threads": 1, "verbose": -1},
        lightgbm.Dataset(table[25:], target[25:]),
        valid_sets=[lightgbm.Dataset(table[:25], target[:25])],
        callbacks=[lightgbm.early_stopping(2, verbose=False)],
        keep_training_booster=True,
    )
    it.write(booster, NUMBERS, named=True)


@recipe("1.4 joblib-zlib lightgbm 4.3")
def lgb_after_sparse(it: Maker) -> None:
    """Unlike XGBoost, LightGBM takes what the matrix leaves out for zero."""
    parts = (
        (one_hot(handle_unknown="ignore"), ["place", "plan"]),
        ("passthrough", ["balance", "age"]),
    )
    model = make_pipeline(by_column(*parts, sparse_threshold=1), classifier("LGBM", n_estimators=3))
    it.fit(model, MIXED, "rating")


@recipe("0.22 pickle-4 catboost 0.24", "1.10 joblib catboost 1.2")
def cat_text_classes(it: Maker) -> None:
    model = classifier(
        "CatBoost", cat_features=["plan", "place"], one_hot_max_size=9, iterations=12
    ).fit(it.data[MIXED], it.data.churn)
    it.write(model, MIXED, named=True)


@recipe("1.10 pickle-5 catboost 1.2")
def cat_after_steps(it: Maker) -> None:
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    steps = by_column(
        (SimpleImputer(), ["age"]), (codes, ["plan", "place"]), remainder="passthrough"
    )
    pipeline = make_pipeline(steps, regressor("CatBoost")).fit(it.data[MIXED], it.data.real)
    # CatBoost lacks the tags by which new releases of scikit-learn tell that it is fitted.
    by_steps = SimpleNamespace(predict=lambda rows: pipeline[-1].predict(steps.transform(rows)))
    it.write(by_steps, MIXED, saved=pipeline, named=True)
