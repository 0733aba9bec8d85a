"""Models that sklearn2pmml and Nyoka export. The expected values are the trainer's own."""

import warnings
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np
import nyoka
import pandas as pd
from fixture import Fixture, Run
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    KBinsDiscretizer,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    StandardScaler,
)
from sklearn.svm import SVC
from sklearn2pmml import sklearn2pmml
from sklearn2pmml.decoration import CategoricalDomain, ContinuousDomain
from sklearn2pmml.pipeline import PMMLPipeline
from sklearn2pmml.preprocessing import ExpressionTransformer
from xgboost import XGBClassifier

WHOLE, WITH_GAPS = ["income", "ratio"], ["age", "balance"]
SCORED_ROWS = 60


@dataclass(frozen=True)
class Recipe:
    """An estimator, the column that it predicts, and what is done to the columns that it reads."""

    estimator: Any
    target: str
    columns: list[str]
    steps: list[tuple[Any, list[str]]] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    writer: str = "sklearn2pmml"
    tolerance: float = 1e-12


def recipes(run: Run) -> dict[str, Recipe]:
    size = {"n_estimators": run.rounds, "max_depth": run.depth, "random_state": run.seed}
    light = size | {"n_jobs": 1, "verbose": -1}
    numbers, mixed = WHOLE + WITH_GAPS, [*WHOLE, *WITH_GAPS, "plan", "city"]

    def scaled() -> list[tuple[Any, list[str]]]:
        return [(make_pipeline(SimpleImputer(), StandardScaler()), numbers)]

    def categories() -> list[tuple[Any, list[str]]]:
        own = [(CategoricalDomain(dtype="category"), [it]) for it in ("plan", "city")]
        return [(ContinuousDomain(with_data=False), numbers), *own]

    return {
        "pmml_forest": Recipe(
            ensemble.RandomForestClassifier(**size),
            "binary",
            [*WHOLE, "plan", "shop"],
            [
                (ContinuousDomain(), WHOLE),
                (make_pipeline(CategoricalDomain(), OneHotEncoder()), ["plan"]),
                (SimpleImputer(strategy="median"), ["shop"]),
            ],
        ),
        "pmml_forest_gaps": Recipe(
            ensemble.RandomForestRegressor(**size),
            "real",
            numbers,
            options={"compact": False, "allow_missing": True},
        ),
        "pmml_boosting": Recipe(
            ensemble.GradientBoostingClassifier(**size),
            "grade",
            [*WHOLE, "place"],
            [("passthrough", WHOLE), (OrdinalEncoder(), ["place"])],
            options={"compact": False},
        ),
        "pmml_xgb": Recipe(
            XGBClassifier(**size, enable_categorical=True, n_jobs=1),
            "binary",
            mixed,
            categories(),
            tolerance=1e-5,
        ),
        "pmml_lgb": Recipe(LGBMClassifier(**light), "grade", mixed, categories()),
        "pmml_logistic": Recipe(
            LogisticRegression(),
            "grade",
            [*numbers, "plan"],
            [
                (make_pipeline(SimpleImputer(), StandardScaler(), PolynomialFeatures()), WITH_GAPS),
                (ExpressionTransformer("numpy.log(X[0]) if X[1] > 0.5 else X[1] ** 2"), WHOLE),
                (KBinsDiscretizer(3), ["ratio"]),
                (OneHotEncoder(handle_unknown="ignore"), ["plan"]),
            ],
        ),
        "pmml_network": Recipe(
            MLPRegressor(hidden_layer_sizes=(4, 3), max_iter=20, random_state=run.seed),
            "real",
            numbers,
            scaled(),
        ),
        "pmml_svm": Recipe(SVC(), "grade", numbers, scaled()),
        "pmml_bayes": Recipe(GaussianNB(), "grade", numbers, scaled()),
        "pmml_clusters": Recipe(KMeans(3, random_state=run.seed), "grade", numbers, scaled()),
        "pmml_nyoka_lgb": Recipe(LGBMRegressor(**light), "real", WHOLE, writer="nyoka"),
        "pmml_nyoka_forest": Recipe(
            ensemble.RandomForestClassifier(**size), "grade", WHOLE, writer="nyoka"
        ),
    }


def make(run: Run, name: str, recipe: Recipe) -> None:
    warnings.simplefilter("ignore")
    estimator, path = recipe.estimator, run.model_path(name, "pmml")
    # A support vector machine stores most of its rows.
    data = run.data[: SCORED_ROWS * run.scale] if isinstance(estimator, SVC) else run.data
    rows = data[recipe.columns].astype({"shop": float} if "shop" in recipe.columns else {})
    steps = [("model", estimator)]
    if recipe.steps:
        named = [(f"part{at}", *step) for at, step in enumerate(recipe.steps)]
        columns = ColumnTransformer(named, sparse_threshold=0)
        if isinstance(estimator, XGBClassifier | LGBMClassifier):
            columns.set_output(transform="pandas")
        steps.insert(0, ("columns", columns))
    scored = rows[: SCORED_ROWS * run.scale]
    if recipe.writer == "nyoka":
        pipeline = Pipeline(steps).fit(rows, data[recipe.target])
        export = nyoka.lgb_to_pmml if "lgb" in name else nyoka.skl_to_pmml
        export(pipeline, recipe.columns, recipe.target, str(path))
    else:
        pipeline = PMMLPipeline(steps).fit(rows, data[recipe.target])
        pipeline.configure(**recipe.options)
        if not isinstance(estimator, KMeans):
            pipeline.verify(scored[:5])
        sklearn2pmml(pipeline, str(path))

    predicted = pipeline.predict(scored)
    task = {"real": "regression", "binary": "binary", "grade": "multiclass"}[recipe.target]
    notes = {"by_default": True, "tolerance": recipe.tolerance}
    fixture = Fixture(path, recipe.writer, version(recipe.writer), "pmml", task, notes=notes)
    if task == "regression":
        fixture.write_expected(predicted)
    elif hasattr(pipeline, "predict_proba"):
        fixture.write_expected(pipeline.predict_proba(scored), predicted)
    else:
        fixture.write_expected(np.eye(3)[predicted], predicted)
    fixture.write_rows(pd.DataFrame(scored))
