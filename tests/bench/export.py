"""Times an exported pipeline's `predict` beside the live pipeline's own, on one core and one frame."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import builds
import numpy as np
import page
import pandas as pd
from record import hardware
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from timing import best_pass, clocked, largest_difference
from xgboost import XGBClassifier

TRAINING_ROWS = 20_000


def customers(seed: int, count: int) -> pd.DataFrame:
    """A raw table. Its names and e-mail addresses are nearly all distinct."""
    draw = np.random.default_rng(seed)

    def some(*values: str) -> pd.Series:
        return pd.Series(draw.choice(values, count).tolist())

    joined = pd.Timestamp("2019-01-01") + pd.to_timedelta(draw.integers(0, 1500, count), unit="D")
    users = pd.Series(draw.integers(0, 10**7, count)).astype(str)
    return pd.DataFrame(
        {
            "age": draw.integers(18, 80, count),
            "income": np.where(draw.random(count) < 0.05, np.nan, draw.lognormal(10, 1, count)),
            "debt": draw.gamma(1, 9000, count).round(2),
            "plan": some("basic", "Plus", " plus", "FAMILY"),
            "job": some("Senior engineer", "Nurse", "Head of sales", "Driver", "Junior clerk"),
            "email": "user" + users + some("@mail.example", "@Corp.example", "@uni.example"),
            "joined": joined.strftime("%Y-%m-%d"),
            "seen": joined + pd.to_timedelta(draw.integers(0, 40_000_000, count), unit="s"),
        }
    )


def band(row: Any) -> str:
    if row["age"] < 30:
        return "young"
    return "strained" if row["debt"] > 0.4 * row["income"] else "settled"


class Features(TransformerMixin, BaseEstimator):
    """Ratios, dates and text. `extra` adds a function of each row, or work on distinct texts."""

    def __init__(self, extra: str):
        self.extra = extra

    def fit(self, X: pd.DataFrame, y: Any = None) -> "Features":
        self.usual_ = X.income.groupby(X.plan.str.strip().str.lower()).median()
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        X = X.assign(plan=X.plan.str.strip().str.lower())
        X["income"] = X.income.fillna(X.plan.map(self.usual_))
        X["burden"] = np.log1p(X.debt / X.income)
        X["days"] = (X.seen - pd.to_datetime(X.joined)).dt.days
        X["weekend"] = (X.seen.dt.day_of_week >= 5).astype(int)
        X["is_senior"] = X.job.str.contains("senior|head", case=False).astype(int)
        if self.extra == "apply by row":
            X["group"] = X.apply(band, axis=1)
        elif self.extra == "distinct texts":
            X["group"] = X.email.str.split("@").str[1].str.lower()
        else:
            X["group"] = np.where(X.age < 30, "young", "settled")
        return X


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--seconds", type=float, default=1, help="the least time for each figure")
    parser.add_argument("--installed", action="store_true", help="use the package that is there")
    parser.add_argument("--publish", action="store_true", help="write into docs/benchmarks.md")
    given = parser.parse_args()
    if not given.installed:
        sys.path.insert(0, str(builds.python_package()))
    import scoredata

    known, rows = customers(1, TRAINING_ROWS), customers(2, given.rows)
    risk = (
        known.debt / 9000 - known.age / 40 + (known.plan == "basic") + known.seen.dt.day_of_week / 6
    )
    churned = risk + np.random.default_rng(0).normal(size=len(known)) > 1
    models = {
        "XGBoost, 100 trees of depth 6": lambda: XGBClassifier(n_jobs=1),
        "RandomForest, 100 trees of depth 8": lambda: RandomForestClassifier(max_depth=8),
    }
    lines = []
    for extra in ("whole columns", "apply by row", "distinct texts"):
        for title, model in models.items():
            steps = make_column_transformer(
                (
                    make_pipeline(SimpleImputer(), StandardScaler()),
                    make_column_selector(dtype_include="number"),
                ),
                (OneHotEncoder(handle_unknown="ignore"), ["plan", "group"]),
            )
            pipeline = make_pipeline(Features(extra), steps, model()).fit(known, churned)
            with tempfile.TemporaryDirectory() as folder:
                scoredata.export(pipeline, Path(folder, "churn.scoredata"), known[:2000])
                exported = scoredata.load(Path(folder, "churn.scoredata"))
            (live, expected), (own, found) = (
                best_pass(clocked(lambda count, it=it: it(rows[:count])), len(rows), given.seconds)
                for it in (lambda X, it=pipeline: it.predict_proba(X)[:, 1], exported.predict)
            )
            shared = min(len(expected), len(found))
            if not largest_difference(found[:shared], expected[:shared]) <= 1e-5:
                raise SystemExit("the exported pipeline's scores are not the live one's")
            lines.append([extra, title, *map(page.figure, (own, live)), f"**{live / own:.1f}x**"])
    header = ["Own step", "Model", "Exported, ns", "Live pipeline, ns", "Ratio"]
    print(table := page.table(header, lines))
    if given.publish:
        page.publish("export", f"{table}\n`tests/bench/run export`, on {hardware()}.")


if __name__ == "__main__":
    main()
