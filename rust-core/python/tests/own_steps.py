"""Steps as people write them for their own pipelines."""

import logging
import time

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import LabelEncoder, OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_array, check_is_fitted

LOG = logging.getLogger(__name__)


class Step(TransformerMixin, BaseEstimator):
    def __init__(self, columns=None):
        self.columns = columns

    def fit(self, X, y=None):
        self.learn(X, y)
        self.fitted_ = True
        return self

    def learn(self, X, y):
        pass


class Select(Step):
    def transform(self, X):
        assert isinstance(X, pd.DataFrame)
        if absent := set(self.columns) - set(X.columns):
            raise KeyError(absent)
        return X[self.columns]


class Ratios(Step):
    def transform(self, X):
        start, X = time.time(), X.copy()
        X["burden"] = X["debt"] / (X["income"] + 1)
        X.loc[X["visits"] > 0, "per_visit"] = X.loc[X["visits"] > 0, "debt"] / X["visits"]
        X.loc[X.age < 21, ["debt", "income"]] = 0
        X["age"] += 1
        X.drop(columns=["id"], inplace=True, errors="ignore")
        LOG.debug("%s rows of %s, %s gaps, %.1f s" % (len(X), X.shape, X.isna().sum(), 0))  # noqa
        LOG.debug(f"took {time.time() - start:.2f} s")
        return X.rename(columns=str.lower)


class Dates(Step):
    def learn(self, X, y):
        self.latest_ = pd.to_datetime(X["opened"]).max()

    def transform(self, X):
        X = X.copy()
        for name in ["opened", "seen"]:
            X[name] = pd.to_datetime(X[name], errors="coerce")
            for part in ("year", "month", "dayofweek"):
                X[f"{name}_{part}"] = getattr(X[name].dt, part)
        X["tenure"] = (self.latest_ - X["opened"]).dt.days / 30.44
        return X.drop(["opened", "seen"], axis=1)


class Words(Step):
    def transform(self, X):
        X = X.assign(city=lambda it: it.city.str.strip().str.title())
        X[["user", "host"]] = X["email"].str.split("@", expand=True)
        X["is_senior"] = X["job"].str.contains("senior|head", case=False, na=False).astype(int)
        X["title"] = X["name"].str.extract(r", (\w+)\.")
        del X["user"]
        return X


class GroupMedians(Step):
    def learn(self, X, y):
        self.medians_, self.overall_ = X.groupby("plan")["income"].median(), X["income"].median()

    def transform(self, X):
        X = X.copy()
        if X["income"].isna().any():
            gaps = X["income"].isna()
            X.loc[gaps, "income"] = X.loc[gaps, "plan"].map(self.medians_)
        return X.fillna({"income": self.overall_})


class GroupMediansByRow(Step):
    def learn(self, X, y):
        self.medians_ = X.groupby(["plan", "phone"])["income"].median().to_dict()

    def fill(self, row):
        if pd.isnull(row["income"]):
            return self.medians_.get((row["plan"], row["phone"]), 0.0)
        return row["income"]

    def transform(self, X):
        return X.assign(income=X.apply(self.fill, axis=1))


class Merged(Step):
    def learn(self, X, y):
        groups = X.groupby(self.columns)
        self.table_ = groups.agg(usual=("debt", "mean"), size=("age", "size")).reset_index()
        self.ages_ = X.groupby("plan")["age"].mean().rename("plan_age")

    def transform(self, X):
        X = X.merge(self.table_, on=self.columns, how="left").join(self.ages_, on="plan")
        return X.assign(above=X.debt - X.usual)


class TargetMeans(Step):
    def learn(self, X, y):
        self.prior_ = y.mean()
        self.maps_ = {name: y.groupby(X[name]).mean().to_dict() for name in self.columns}
        self.shares_ = X["job"].value_counts(normalize=True)

    def transform(self, X):
        out = pd.DataFrame(index=X.index)
        for name, means in self.maps_.items():
            out[name + "_mean"] = X[name].map(means).fillna(self.prior_)
        out["job_share"] = X["job"].map(self.shares_).astype("float32")
        return pd.concat([X.select_dtypes(include=np.number), out], axis=1)


class RareLevels(Step):
    def learn(self, X, y):
        self.common_ = {name: list(X[name].value_counts().index[:3]) for name in X}

    def transform(self, X):
        X = X.copy()
        for name in X.columns:
            X[name] = np.where(X[name].isin(self.common_[name]), X[name], "Rare")
        return X

    def get_feature_names_out(self, input_features=None):
        return np.array(list(self.common_), object)


class Winsorizer(Step):
    def learn(self, X, y):
        self.low_, self.high_ = np.nanpercentile(np.asarray(X, float), [5, 95], axis=0)

    def transform(self, X):
        check_is_fitted(self)
        X = check_array(X, copy=True)
        for at in range(X.shape[1]):
            X[X[:, at] > self.high_[at], at] = self.high_[at]
        return np.maximum(X, self.low_)

    def get_feature_names_out(self, input_features=None):
        return np.array([f"capped{at}" for at in range(len(self.low_))], object)


class Combined(Step):
    def transform(self, X):
        return np.c_[X, X[:, 0] / X[:, 1], np.log1p(X[:, 2])]


class Dummies(Step):
    def learn(self, X, y):
        self.names_ = pd.get_dummies(X, columns=self.columns).columns

    def transform(self, X):
        return pd.get_dummies(X, columns=self.columns).reindex(columns=self.names_, fill_value=0)


class DummiesByLoop(Step):
    def learn(self, X, y):
        self.names_ = pd.get_dummies(X, dummy_na=True).columns.tolist()

    def transform(self, X):
        X = pd.get_dummies(X, dummy_na=True, dtype=int)
        for name in self.names_:
            if name not in X.columns:
                X[name] = 0
        return X[self.names_]


class Labels(Step):
    def learn(self, X, y):
        self.encoders_ = {it: LabelEncoder().fit([*X[it].fillna("?"), "?"]) for it in self.columns}

    def transform(self, X):
        X = X.copy()
        for name, encoder in self.encoders_.items():
            known = X[name].fillna("?").apply(lambda it: it if it in encoder.classes_ else "?")  # noqa
            X[name] = encoder.transform(known)
        return X


class Holder(Step):
    def learn(self, X, y):
        self.scaler_ = StandardScaler().fit(X[["age", "debt"]])
        self.encoder_ = OneHotEncoder(handle_unknown="ignore").fit(X[self.columns])

    def transform(self, X):
        X = X.copy()
        X[["age", "debt"]] = self.scaler_.transform(X[["age", "debt"]])
        coded = self.encoder_.transform(X[self.columns]).toarray()
        coded = pd.DataFrame(coded, columns=self.encoder_.get_feature_names_out(), index=X.index)
        return X[["age", "debt"]].join(coded)


class Categories(Step):
    def learn(self, X, y):
        self.levels_ = {name: sorted(X[name].dropna().unique()) for name in self.columns}

    def transform(self, X):
        X = X.copy()
        for name, levels in self.levels_.items():
            X[name] = pd.Categorical(X[name].where(X[name].isin(levels)), categories=levels)
        return X


class Checked(Step):
    def transform(self, X):
        if X.empty or len(X) == 0:
            raise ValueError("no rows")
        if (X["age"] < 0).any() or not X["visits"].between(0, 99).all():
            raise ValueError("out of range")
        if X[["age", "debt"]].isnull().sum().sum() > 0:
            raise ValueError("gaps")
        return X


class FramedScaler(StandardScaler):
    def transform(self, X):
        return pd.DataFrame(super().transform(X), columns=X.columns, index=X.index)


def points(row):
    total = 0
    if row.age < 25:
        total += 2
    elif row.age > 70:
        total += 1
    if row.city in ("Bern", "Riga") and not row.member:
        total += 3
    try:
        total += float(row.charges) / row.visits
    except (ValueError, ZeroDivisionError):
        total -= 1
    return total


class Blend(RegressorMixin, BaseEstimator):
    def __init__(self, models):
        self.models = models

    def fit(self, X, y):
        self.fitted_ = [it.fit(X, np.log1p(y)) for it in self.models]
        return self

    def predict(self, X):
        return np.expm1(np.mean([it.predict(X) for it in self.fitted_], axis=0)).clip(0)


class Cutoff(ClassifierMixin, BaseEstimator):
    def __init__(self, model):
        self.model = model

    def fit(self, X, y):
        self.classes_ = self.model.fit(X, y).classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)

    def predict(self, X):
        return (self.predict_proba(X)[:, 1] >= 0.3).astype(int)


class Segments(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, parts = np.array([0, 1]), X.groupby("plan")[["age", "debt"]]
        self.models_ = {plan: LogisticRegression().fit(it, y[it.index]) for plan, it in parts}
        return self

    def predict_proba(self, X):
        out = np.zeros((len(X), 2))
        for plan, model in self.models_.items():
            chosen = (X.plan == plan).to_numpy()
            if chosen.any():
                out[chosen] = model.predict_proba(X.loc[chosen, ["age", "debt"]])
        return out

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
