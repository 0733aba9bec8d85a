"""Files of several models: the options `segment` and `combine`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from fixture import Array
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

from .customers import NUMBERS, WHOLE
from .maker import Maker, recipe
from .parts import by_column, classifier, one_hot, regressor

MIXED = ["age", "income", "place"]
FOLDS = 3


@dataclass
class Segments:
    """What a user's own loop over the segments computes."""

    column: str
    models: dict[Any, Any]

    def _each(self, rows: pd.DataFrame, answer: Any) -> Array:
        groups = rows.groupby(self.column, dropna=False).indices
        parts = [answer(self.models[key], rows.iloc[at]) for key, at in groups.items()]
        return np.concatenate(parts)[np.argsort(np.concatenate(list(groups.values())))]

    def predict(self, rows: pd.DataFrame) -> Array:
        return self._each(rows, lambda model, own: model.predict(_columns_for(model, own)))


@dataclass
class SegmentClassifiers(Segments):
    @property
    def classes_(self) -> Array:
        return np.unique(np.concatenate([model.classes_ for model in self.models.values()]))

    def predict_proba(self, rows: pd.DataFrame) -> Array:
        def shares(model: Any, own: pd.DataFrame) -> Array:
            known = model.predict_proba(_columns_for(model, own))
            frame = pd.DataFrame(known, columns=model.classes_)
            return frame.reindex(columns=self.classes_, fill_value=0.0).to_numpy()

        return self._each(rows, shares)


@dataclass
class Mean:
    """What a user's own loop over the folds computes."""

    models: list[Any]

    def _mean(self, method: str, rows: Any) -> Array:
        answers = [getattr(it, method)(_columns_for(it, rows)) for it in self.models]
        return np.mean(answers, axis=0, dtype=float)

    def predict(self, rows: Any) -> Array:
        return self._mean("predict", rows)


class MeanClassifier(Mean):
    @property
    def classes_(self) -> Array:
        return np.asarray(self.models[0].classes_)

    def predict_proba(self, rows: Any) -> Array:
        return self._mean("predict_proba", rows)

    def predict(self, rows: Any) -> Array:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]


def _columns_for(model: Any, rows: Any) -> Any:
    if hasattr(model, "feature_names_in_") and isinstance(rows, pd.DataFrame):
        rows = rows[list(model.feature_names_in_)]
    is_lightgbm = type(model).__name__.startswith("LGBM") and "place" in rows
    return rows.astype({"place": "category"}) if is_lightgbm else rows


def _fitted(model: Any, rows: pd.DataFrame, columns: list[str], target: str) -> Any:
    return model.fit(_columns_for(model, rows[columns]), rows[target])


def _folds(rows: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows[np.arange(len(rows)) % FOLDS != fold] for fold in range(FOLDS)]


def _pipeline(encoder: Any, model: Any) -> Any:
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_pipeline(by_column((numbers, ["age", "income"]), (encoder, ["place"])), model)


def _lightgbm(make: Any) -> Any:
    return make("LGBM", min_child_samples=5, min_data_per_group=5, cat_smooth=1)


@recipe("1.10 joblib")
def segments_of_pipelines(it: Maker) -> None:
    """Each has its own levels, its own rule for the others and for NULL, and its own columns."""
    basic, plus, pro = (rows for _, rows in it.data.groupby("plan"))
    lenient = _pipeline(one_hot(handle_unknown="ignore"), classifier("RandomForest"))
    strict = _pipeline(OrdinalEncoder(), classifier("GradientBoosting"))
    models = {
        "basic": _fitted(lenient, basic[basic.place != "Malmö"], MIXED, "churn"),
        "plus": _fitted(strict, plus[plus.place != "Kraków"], MIXED, "churn"),
        "pro": _fitted(LogisticRegression(), pro, ["ratio"], "churn"),
    }
    it.write(
        SegmentClassifiers("plan", models),
        [*MIXED, "ratio", "plan"],
        saved=models,
        named=True,
        options="segment=plan",
        refused_without="segment",
    )


@recipe("1.10 pickle-5 lightgbm 4.7")
def segments_by_number(it: Maker) -> None:
    """The keys are NumPy's integers, and the column is a feature too."""
    columns = [*NUMBERS, "tier"]
    models = {
        np.int64(tier): _fitted(_lightgbm(regressor), rows, columns, "real")
        for tier, rows in it.data.groupby("tier")
    }
    saved = {"models": models, "version": 2}
    it.write(Segments("tier", models), columns, saved=saved, named=True, options="segment=tier")


@recipe("1.10 joblib-zlib")
def segments_of_folds(it: Maker) -> None:
    """One segment has not seen every class."""
    data = it.data[(it.data.plan != "pro") | (it.data.rating != "low")]
    models = {
        plan: [_fitted(classifier("DecisionTree"), own, WHOLE, "rating") for own in _folds(rows)]
        for plan, rows in data.groupby("plan")
    }
    means = SegmentClassifiers("plan", {key: MeanClassifier(own) for key, own in models.items()})
    it.write(means, [*WHOLE, "plan"], saved=models, named=True, options="segment=plan&combine=mean")


@recipe("1.10 joblib")
def folds_of_pipelines(it: Maker) -> None:
    """Each lacks another level, and plain data lies beside them."""
    models = [
        _fitted(
            _pipeline(one_hot(handle_unknown="ignore"), regressor("GradientBoosting")),
            rows[rows.place != absent],
            MIXED,
            "real",
        )
        for rows, absent in zip(_folds(it.data), ["Cork", "Malmö", "Kraków"])
    ]
    saved = {f"fold{at}": model for at, model in enumerate(models)} | {"cv_score": 0.8}
    it.write(
        Mean(models),
        MIXED,
        saved=saved,
        named=True,
        options="combine=mean",
        refused_without="combine",
    )


@recipe("1.10 pickle-5 catboost 1.2")
def folds_of_boosters(it: Maker) -> None:
    """LightGBM knows a level by its name, and CatBoost by its hash."""
    catboost = classifier("CatBoost", cat_features=["place"], one_hot_max_size=9)
    kinds = [_lightgbm(classifier), catboost]
    models = [_fitted(kind, rows, MIXED, "churn") for kind, rows in zip(kinds, _folds(it.data))]
    options = "combine=mean&unseen=missing"
    it.write(MeanClassifier(models), MIXED, saved=models, named=True, options=options)


@recipe("1.10 joblib xgboost 3.4")
def folds_after_steps(it: Maker) -> None:
    scaler = StandardScaler().fit(it.data[NUMBERS])
    models = [
        classifier("XGB").fit(scaler.transform(rows[NUMBERS]), rows.binary)
        for rows in _folds(it.data)
    ]
    it.write(
        MeanClassifier(models),
        NUMBERS,
        prepare=scaler.transform,
        saved={"scaler": scaler, "models": models},
        named=True,
        options="steps=scaler,models&combine=mean",
        tolerance=1e-6,
    )
