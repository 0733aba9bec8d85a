"""Files that hold code or an unknown step, each to be refused by its name."""

from __future__ import annotations

from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import KNNImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from .maker import Maker, recipe
from .parts import by_column, classifier

COLUMNS = ["ratio", "tier"]


class Doubler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A user's own step."""

    def fit(self, _rows: Any, _target: Any = None) -> Doubler:
        return self

    def transform(self, rows: Any) -> Any:
        return rows * 2


def halve(rows: Any) -> Any:
    return rows / 2


def _before_tree(it: Maker, step: Any) -> Any:
    steps = [("own", by_column((step, COLUMNS))), ("tree", classifier("DecisionTree", max_depth=1))]
    return Pipeline(steps).fit(it.data[COLUMNS][:30], it.data.binary[:30])


@recipe("1.10 cloudpickle")
def refuse_lambda(it: Maker) -> None:
    # A lambda of this file would store the file's path.
    step = FunctionTransformer(eval("lambda rows: rows * 2", {}))
    it.refuse(_before_tree(it, step), "lambda")


@recipe("1.4 pickle-4")
def refuse_function(it: Maker) -> None:
    it.refuse(_before_tree(it, FunctionTransformer(halve)), "halve")


@recipe("1.1 joblib")
def refuse_class(it: Maker) -> None:
    it.refuse(_before_tree(it, Doubler()), "Doubler")


@recipe("1.10 skops")
def refuse_neighbours(it: Maker) -> None:
    it.refuse(_before_tree(it, KNNImputer()), "KNNImputer")


@recipe("1.4 joblib")
def refuse_svc(it: Maker) -> None:
    it.refuse(SVC().fit(it.data[COLUMNS][:30], it.data.binary[:30]), "SVC")


@recipe("1.10 pickle-5")
def refuse_new_attribute(it: Maker) -> None:
    """What a later release adds to a fitted step may change its result."""
    model = _before_tree(it, StandardScaler())
    model["own"].transformers_[0][1].shift_ = 1.0
    it.refuse(model, "shift_")


@recipe("1.9 joblib")
def refuse_several(it: Maker) -> None:
    steps = by_column((Doubler(), ["ratio"]), (FunctionTransformer(halve), ["tier"]))
    model = Pipeline([("own", steps), ("fill", KNNImputer()), ("model", SVC())])
    it.refuse(model.fit(it.data[COLUMNS][:30], it.data.binary[:30]), "4 steps stand in the way")
