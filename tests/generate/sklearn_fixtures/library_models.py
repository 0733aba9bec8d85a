"""The models of the libraries around scikit-learn, and its own rarer ones."""

from __future__ import annotations

import importlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import cluster, ensemble, naive_bayes, neural_network, preprocessing
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from .customers import NUMBERS, WHOLE
from .maker import Maker, recipe

MIXED = [*NUMBERS, "plan", "city", "tier"]


@dataclass
class Shares:
    """A function that gives the second class's probability, as a classifier."""

    share: Callable[[pd.DataFrame], Any]
    classes_ = (0, 1)

    def predict_proba(self, rows: pd.DataFrame) -> Any:
        share = np.asarray(self.share(rows))
        return np.stack([1 - share, share], axis=1)

    def predict(self, rows: pd.DataFrame) -> Any:
        return self.predict_proba(rows).argmax(axis=1)


def _scorecard(it: Maker) -> Any:
    library = importlib.import_module("optbinning")
    own = {
        "city": {"cat_cutoff": 0.09},
        "plan": {"user_splits": np.array([["basic"], ["plus", "pro"]], dtype=object)},
    }
    process = library.BinningProcess(
        MIXED,
        categorical_variables=["tier"],
        special_codes={"empty": [0], "hidden": -999},
        binning_fit_params=own,
        binning_transform_params={"age": {"metric_missing": 0.5}},
        max_n_prebins=6,
    )
    scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
    card = library.Scorecard(process, LogisticRegression(), "pdo_odds", scaling, True)
    return card.fit(it.data[MIXED], it.data.binary, metric_special="empirical")


@recipe("1.9 joblib-zlib optbinning 1.0")
def scorecard(it: Maker) -> None:
    card = _scorecard(it)
    it.write(Shares(lambda rows: card.predict_proba(rows)[:, 1]), MIXED, saved=card, named=True)


@recipe("1.9 gzip optbinning 1.0")
def scorecard_points(it: Maker) -> None:
    card = _scorecard(it)
    points = SimpleNamespace(predict=card.score)
    it.write(points, MIXED, saved=card, named=True, options="target=points")


@recipe("1.9 gzip statsmodels 0.15")
def formula(it: Maker) -> None:
    columns = ["age", "income", "ratio", "plan", "place", "member", "tier"]
    text = (
        "binary ~ age + I(age ** 2 / 100) + np.log(income + 1) + ratio * plan + member"
        " + C(place, Treatment('Cork')) + C(tier):ratio"
    )
    probit = importlib.import_module("statsmodels.formula.api").glm
    families = importlib.import_module("statsmodels.api").families
    family = families.Binomial(families.links.Probit())
    results = probit(text, it.data[[*columns, "binary"]][:250], family=family).fit()
    it.write(Shares(results.predict), columns, saved=results, named=True, tolerance=1e-9)


@recipe("1.9 gzip statsmodels 0.15")
def counts_with_constant(it: Maker) -> None:
    """The constant is no input, and the last parameter no coefficient."""
    api, columns = importlib.import_module("statsmodels.api"), ["ratio", "tier"]

    def design(rows: pd.DataFrame) -> pd.DataFrame:
        return api.add_constant(rows, prepend=False, has_constant="add")

    results = api.NegativeBinomial(it.data.counts[:100], design(it.data[columns][:100])).fit(disp=0)
    it.write(results, columns, prepare=design, named=True, rows=it.data[columns][:20])


@recipe("1.9 joblib-zlib interpret 0.7")
def explainable_boosting(it: Maker) -> None:
    model = importlib.import_module("interpret.glassbox").ExplainableBoostingClassifier(
        feature_types=["continuous"] * 4 + ["nominal"] * 3,
        interactions=[(0, 5), (1, 3), (0, 1, 4)],
        max_bins=16,
        max_interaction_bins=6,
        outer_bags=1,
        max_rounds=20,
        n_jobs=1,
    )
    it.fit(model, MIXED, "churn")


def _automl(it: Maker, learner: str, target: str) -> None:
    model, columns = importlib.import_module("flaml").AutoML(), ["plan", "city", *NUMBERS]
    start = {learner: {"n_estimators": 6, "num_leaves" if learner == "lgbm" else "max_leaves": 12}}
    how = {"max_iter": 1, "n_jobs": 1, "verbose": 0, "eval_method": "holdout"}
    model.fit(
        it.data[columns], it.data[target], estimator_list=[learner], starting_points=start, **how
    )
    it.write(model, columns, named=True)


@recipe("1.9 joblib-zlib flaml 2.8")
def automl_levels(it: Maker) -> None:
    _automl(it, "lgbm", "rating")


@recipe("1.9 joblib-zlib flaml 2.8")
def automl_codes(it: Maker) -> None:
    _automl(it, "rf", "churn")


@recipe("1.4 joblib-zlib pycaret 3.3")
def caret(it: Maker) -> None:
    """`predict_model` makes float32 of the numbers, as `setup` did."""
    experiment = importlib.import_module("pycaret.classification").ClassificationExperiment()
    columns = ["age", "plan", "place", "ratio", "city", "member"]
    experiment.setup(
        it.data[[*columns, "churn"]],
        target="churn",
        normalize=True,
        rare_to_value=0.06,
        max_encoding_ohe=7,
        remove_multicollinearity=True,
        fix_imbalance=True,
        session_id=1,
        n_jobs=1,
        verbose=False,
        html=False,
        system_log=False,
    )
    last = experiment.create_model(
        "lr", cross_validation=False, verbose=False, probability_threshold=0.4
    )
    with tempfile.TemporaryDirectory() as scratch:
        model, _ = experiment.save_model(last, f"{scratch}/model", verbose=False)
    scorer = SimpleNamespace(
        classes_=["leaves", "stays"],
        predict_proba=model.predict_proba,
        predict=lambda rows: np.asarray(model.predict(rows)),
    )
    it.write(scorer, columns, saved=model, named=True, tolerance=1e-6)


@recipe("1.9 joblib-zlib")
def networks_and_bayes(it: Maker) -> None:
    bins = preprocessing.KBinsDiscretizer(4, encode="ordinal")
    members = [
        *(
            neural_network.MLPClassifier((5, 3), activation, max_iter=30, random_state=0)
            for activation in ("relu", "tanh", "logistic")
        ),
        naive_bayes.GaussianNB(),
        naive_bayes.MultinomialNB(),
        naive_bayes.ComplementNB(),
        naive_bayes.BernoulliNB(binarize=0.3),
        make_pipeline(bins, naive_bayes.CategoricalNB()),
    ]
    vote = ensemble.VotingClassifier(
        [(f"m{at}", it) for at, it in enumerate(members)], voting="soft"
    )
    model = make_pipeline(preprocessing.MinMaxScaler(clip=True), vote)
    it.fit(model, [*WHOLE, "tier"], "rating", exact=False)


@recipe("1.9 joblib")
def nearest_cluster(it: Maker) -> None:
    model = make_pipeline(preprocessing.StandardScaler(), cluster.KMeans(4, random_state=0))
    model.fit(it.data[WHOLE])
    scorer = SimpleNamespace(
        classes_=range(4),
        predict=model.predict,
        predict_proba=lambda rows: np.eye(4)[model.predict(rows)],
    )
    it.write(scorer, WHOLE, saved=model, named=True, exact=False)
