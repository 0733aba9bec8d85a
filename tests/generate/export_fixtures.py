"""Fixtures that `scoredata.export` writes: pipelines with their own code, dates and text.

It needs the Python package. The expected values are the live pipelines' own.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import scoredata
import sklearn
import xgboost
from fixture import Fixture, Run
from scipy.special import boxcox
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

SCORED_ROWS = 60
FROZEN = "export_version_1"
"""It shows that later releases read this version of the format, so it is never made again."""


def customers(seed: int, count: int) -> pd.DataFrame:
    draw = np.random.default_rng(seed)

    def some(*values: str) -> pd.Series:
        return pd.Series(draw.choice(values, count).tolist())

    joined = pd.Timestamp("2019-01-01") + pd.to_timedelta(draw.integers(0, 1500, count), unit="D")
    rows = pd.DataFrame(
        {
            "age": draw.integers(18, 80, count),
            "spend": draw.gamma(4, 15, count).round(2),
            "plan": some("basic", "Plus", " plus", "FAMILY"),
            "email": some("ann", "b.ek", "c99")
            + "@"
            + some("mail.example", "Corp.example", "ü.test"),
            "joined": joined.strftime("%d/%m/%Y"),
            "seen": joined + pd.to_timedelta(draw.integers(0, 40_000_000, count), unit="s"),
        }
    )
    for name in ("spend", "email", "seen"):
        rows[name] = rows[name].mask(draw.random(count) < 0.08)
    return rows


class Features(TransformerMixin, BaseEstimator):
    def fit(self, X: pd.DataFrame, y: Any = None) -> Features:
        self.usual_ = X.spend.groupby(X.plan.str.strip().str.lower()).median()
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        X = X.assign(plan=X.plan.str.strip().str.lower())
        X["days"] = (X.seen - pd.to_datetime(X.joined, format="%d/%m/%Y")).dt.days
        X["weekend"] = (X.seen.dt.day_of_week >= 5).astype(int)
        X["share"] = X.spend / X.plan.map(self.usual_)
        X["host"] = X.email.str.split("@").str[1].str.lower().fillna("none")
        X["stage"] = X.age.apply(lambda it: "young" if it < 30 else "old" if it > 60 else "middle")
        return X.drop(columns=["email", "joined", "seen"])


def encoded(model: Any, **settings: Any) -> Any:
    steps = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        (OneHotEncoder(handle_unknown="ignore"), ["plan", "host", "stage"]),
        **settings,
    )
    return make_pipeline(Features(), steps, model)


def with_categories(model: Any) -> Any:
    categories = dict.fromkeys(["plan", "host", "stage"], "category")
    return make_pipeline(Features(), FunctionTransformer(lambda X: X.astype(categories)), model)


def many_operations(X: pd.DataFrame) -> pd.DataFrame:
    """Columns that between them use the stored operations."""
    x, text, day = X.age / 100, X.email.fillna("?").astype(object), X.seen.fillna("2020-02-29")
    functions = [np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10, np.cbrt, np.tanh, np.sin]
    functions += [np.cos, np.tan, np.arcsin, np.arccos, np.arcsinh, np.arctan, np.sqrt, np.square]
    texts = [
        text.str.upper(),
        text.str.title(),
        text.str.strip("ae"),
        text.str[1:-3],
        text + X.plan,
    ]
    texts += [text.str.translate({97: "xx"}), text.str.replace(r"(\w)\.", r"\1\1", regex=True)]
    texts += [text.str.extract("@(.*)e")[0], text.str.lower().str.rsplit(".", n=1).str[0]]
    texts += [X.age.astype(str), X.spend.astype(str), day.dt.day_name()]
    columns = [*(function(x) for function in functions), boxcox(x, 0.3)]
    columns += [it.str.len() + it.str.count("[a-m5-9]") + it.str.find("E") for it in texts]
    columns += [X.age // 7, X.age % 7, x**1.5, np.hypot(x, 2), np.maximum(x, X.spend / 99)]
    columns += [(x - 1).abs().clip(0.3), np.floor(9 * x), (9 * x).astype(int), np.rint(9 * x)]
    columns += [x.astype("float32"), x.astype("float16"), X.age.astype("int8") * 3]
    columns += [X.spend.apply(lambda it: round(it, 1)), X.age.isin([20, 30]), text < "b"]
    columns += [(x <= 0.3) | ~X.spend.isna() & (x > 0.6), text.str.split(".").str.len()]
    columns += [
        X.apply(lambda it: it.plan[1] in it.plan[2:], axis=1),
        pd.to_numeric(X.joined.str[:2]),
    ]
    columns += [pd.cut(X.age, [0, 30, 50], labels=False), np.where(x > 0.5, x, 2)]
    columns += [day.dt.year - 2020, day.dt.month, day.dt.day, day.dt.day_of_year]
    columns += [
        pd.to_datetime(X.joined, dayfirst=True).dt.day,
        text.map(lambda it: bool(re.match("c", it))),
    ]
    return pd.DataFrame(dict(enumerate(columns))).astype(float).fillna(0).add_prefix("made")


def write(run: Run, name: str, task: str, make: Callable[[], Any]) -> None:
    if not run.wants(name) or (name == FROZEN and (run.out / name).exists()):
        return
    known, new = customers(run.seed, 600 * run.scale), customers(run.seed + 1, SCORED_ROWS)
    risk = known.spend.fillna(60) / 30 - known.age / 20 + (known.plan == "basic")
    risk += known.seen.dt.day_of_week.fillna(0) / 4 + known.email.str.contains("Corp", na=False)
    risk += np.random.default_rng(run.seed).normal(size=len(known))
    labels = {"binary": ["stays", "leaves"], "multiclass": ["low", "mid", "top"]}.get(task)
    pipeline = make().fit(known, pd.qcut(risk, len(labels), labels).astype(str) if labels else risk)
    path = run.model_path(name, "scoredata")
    scoredata.export(pipeline, path, known)

    new.loc[:2, "plan"], new.loc[3:5, "email"] = "gold", "d@new.example"
    features = [
        {"name": it, "type": "numeric" if it in ("age", "spend") else "categorical"} for it in new
    ]
    classes = list(pipeline.classes_) if labels else []
    notes = {"by_default": True, "features": features}
    fixture = Fixture(path, "sklearn", sklearn.__version__, "scoredata", task, classes, notes)
    fixture.write_rows(new.astype(object).where(new.notna(), np.nan))
    fixture.write_expected(pipeline.predict_proba(new) if labels else pipeline.predict(new))
    failing = new[:2].assign(joined=["31/02/2021", "soon"]).astype(object)
    fixture.write_table("failing.tsv", list(new), failing.where(failing.notna(), np.nan).to_numpy())


def main() -> None:
    run = Run.from_arguments()
    trees = {"n_estimators": 2 * run.rounds, "max_depth": run.depth, "random_state": 0, "n_jobs": 1}
    write(run, "export_churn", "binary", lambda: encoded(RandomForestClassifier(**trees)))
    write(
        run,
        "export_xgb_sparse",
        "regression",
        lambda: encoded(xgboost.XGBRegressor(**trees), sparse_threshold=1),
    )
    write(
        run,
        "export_lgb_categories",
        "multiclass",
        lambda: with_categories(lightgbm.LGBMClassifier(**trees, verbose=-1)),
    )
    operations = make_pipeline(
        FunctionTransformer(many_operations), StandardScaler(), LogisticRegression()
    )
    members = [("operations", operations), ("forest", encoded(RandomForestClassifier(**trees)))]
    write(run, FROZEN, "binary", lambda: VotingClassifier(members, voting="soft"))


if __name__ == "__main__":
    main()
