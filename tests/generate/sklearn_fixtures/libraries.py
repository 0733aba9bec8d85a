"""The steps of the libraries around scikit-learn, and its own rarer ones."""

from __future__ import annotations

import importlib
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from sklearn import cluster, ensemble, feature_selection, preprocessing
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline, make_union

from .customers import NUMBERS, WHOLE
from .maker import Maker, recipe
from .parts import by_column, classifier, one_hot, regressor

LEVELS = ["plan", "city", "tier", "floor"]


def _engine(path: str, **settings: Any) -> Any:
    module, name = path.split(".")
    return getattr(importlib.import_module(f"feature_engine.{module}"), name)(**settings)


@recipe("1.9 joblib category_encoders 2.13")
def encoders(it: Maker) -> None:
    """Each encoder meets text, numbers, gaps that training had, and gaps that it had not."""
    library, nan = importlib.import_module("category_encoders"), "return_nan"
    settings: list[tuple[str, dict[str, Any]]] = [
        ("Ordinal", {"handle_missing": nan}),
        ("OneHot", {"handle_unknown": "indicator", "drop_invariant": True}),
        ("Target", {"handle_unknown": nan}),
        ("WOE", {}),
        ("Count", {"min_group_size": 42, "normalize": True}),
        ("MEstimate", {"handle_missing": nan}),
        ("JamesStein", {}),
        ("LeaveOneOut", {}),
        ("CatBoost", {"a": 3}),
        ("Binary", {}),
        ("Helmert", {"return_df": False}),
    ]
    steps = [getattr(library, f"{kind}Encoder")(cols=LEVELS, **own) for kind, own in settings]
    fill = SimpleImputer(strategy="constant", fill_value=-3)
    it.fit(make_pipeline(make_union(*steps), fill, LogisticRegression()), LEVELS, "binary")


@recipe("1.9 pickle-4 category_encoders 2.13")
def encoders_that_raise(it: Maker) -> None:
    library = importlib.import_module("category_encoders")
    steps = [
        library.TargetEncoder(cols=["plan"], handle_unknown="error", handle_missing="error"),
        library.OneHotEncoder(cols=["place"], min_group_size=20, use_cat_names=True),
        library.OrdinalEncoder(cols=["city"], handle_unknown="error"),
    ]
    model = make_pipeline(*steps, classifier("CatBoost", cat_features=["city"]))
    it.fit(model, ["ratio", "plan", "city", "place"], "binary")


@recipe("1.9 joblib feature_engine 1.9")
def engine_credit(it: Maker) -> None:
    steps = [
        _engine("imputation.AddMissingIndicator"),
        _engine("imputation.MeanMedianImputer", variables=["age"]),
        _engine("imputation.EndTailImputer", variables=["balance"]),
        _engine("imputation.CategoricalImputer", variables=["city"]),
        _engine("encoding.RareLabelEncoder", variables=["city", "place"], n_categories=2, tol=0.09),
        _engine("outliers.Winsorizer", variables=["balance"], tail="both", add_indicators=True),
        _engine("transformation.LogTransformer", variables=["income"]),
        _engine("transformation.YeoJohnsonTransformer", variables=["balance"]),
        _engine("discretisation.EqualFrequencyDiscretiser", variables=["age"], q=5),
        _engine(
            "discretisation.EqualWidthDiscretiser", variables=["ratio"], return_boundaries=True
        ),
        _engine("encoding.MeanEncoder", variables=["ratio"]),
        _engine("encoding.CountFrequencyEncoder", variables=["plan"], unseen="encode"),
        _engine("encoding.OrdinalEncoder", variables=["place"]),
        _engine("encoding.OneHotEncoder", variables=["city"], drop_last=True),
        _engine("selection.DropFeatures", features_to_drop=["age_na"]),
    ]
    model = make_pipeline(*steps, preprocessing.StandardScaler(), LogisticRegression())
    it.fit(model, [*NUMBERS, "plan", "city", "place"], "binary")


@recipe("1.9 pickle-5 feature_engine 1.9")
def engine_maths(it: Maker) -> None:
    lenient: dict[str, Any] = {"missing_values": "ignore"}
    summaries, relations = ["sum", "mean", "min", "max", "std"], ["sub", "div", "mod", "floordiv"]
    steps = [
        _engine(
            "creation.MathFeatures", variables=["age", "balance", "tier"], func=summaries, **lenient
        ),
        _engine("imputation.ArbitraryNumberImputer", arbitrary_number=-1),
        _engine(
            "creation.RelativeFeatures",
            variables=["age"],
            reference=["balance"],
            func=relations,
            fill_value=2,
        ),
        _engine("creation.CyclicalFeatures", variables=["tier"]),
        _engine("outliers.ArbitraryOutlierCapper", max_capping_dict={"income": 50000}),
        _engine("transformation.BoxCoxTransformer", variables=["income"]),
        _engine("transformation.ArcSinhTransformer", variables=["balance"], scale=100),
        _engine("discretisation.DecisionTreeDiscretiser", variables=["age"], precision=2),
        _engine(
            "discretisation.ArbitraryDiscretiser",
            binning_dict={"ratio": [0, 0.3, 1]},
            errors="raise",
        ),
        _engine("wrappers.SklearnTransformerWrapper", transformer=preprocessing.MinMaxScaler()),
    ]
    it.fit(make_pipeline(*steps, Ridge()), [*NUMBERS, "tier"], "real", tolerance=1e-9)


@recipe("1.9 joblib feature_engine 1.9")
def engine_constant(it: Maker) -> None:
    """A constant column gets no bins, so each of its values becomes a gap."""
    steps = [
        _engine("imputation.MeanMedianImputer"),
        _engine("outliers.ArbitraryOutlierCapper", max_capping_dict={"age": 1}),
        _engine("discretisation.EqualFrequencyDiscretiser", q=4),
        SimpleImputer(strategy="constant", fill_value=3, keep_empty_features=True),
    ]
    it.fit(make_pipeline(*steps, Ridge(fit_intercept=False)), ["age", "ratio"], "real")


@recipe("1.9 joblib feature_engine 1.9")
def engine_levels_to_trees(it: Maker) -> None:
    """LightGBM takes the grouped levels as its own categories."""
    steps = [
        _engine("encoding.RareLabelEncoder", n_categories=2, tol=0.1, missing_values="ignore"),
        _engine("preprocessing.MatchCategories", missing_values="ignore"),
    ]
    trees = classifier("LGBM", min_data_per_group=5, cat_smooth=1)
    it.fit(make_pipeline(*steps, trees), ["ratio", "city", "place"], "binary")


@recipe("1.9 joblib feature_engine 1.9")
def engine_hours(it: Maker) -> None:
    """The trees split between hours whose sines differ only in their last bits."""
    hours = np.arange(480) % 24
    table, periods = pd.DataFrame({"hour": hours}), {"hour": 24}
    waves = _engine("creation.CyclicalFeatures", max_values=periods, drop_original=True)
    trees = regressor("HistGradientBoosting", max_iter=12, max_bins=255, max_features=0.5)
    target = np.random.default_rng(it.run.seed).normal(size=24)[hours]
    model = make_pipeline(waves, trees).fit(table, target)
    it.write(model, list(table), rows=table[:24])


def _times(it: Maker, step: str) -> pd.Series:
    offsets = np.random.default_rng(it.run.seed).integers(0, 24 * 1500, len(it.data))
    return pd.Series(pd.Timestamp("2019-12-25") + pd.to_timedelta(offsets, "h")).dt.floor(step)


@recipe("1.9 joblib feature_engine 1.9")
def engine_dates(it: Maker) -> None:
    ends = pd.to_datetime(["2020-02-29", "2020-12-31", "2021-01-01", "2021-04-01", "1969-06-30"])
    closed = _times(it, "h") + pd.to_timedelta(it.data.income.round(), "s")
    table = pd.DataFrame({"opened": _times(it, "D")[::-1].to_numpy(), "closed": closed})
    table.loc[:4, "closed"] = ends
    table = table.astype("datetime64[s]").astype(str)
    steps = [
        _engine("datetime.DatetimeSubtraction", variables="closed", reference="opened"),
        _engine("datetime.DatetimeOrdinal", variables="opened", start_date="2019-01-01"),
        _engine("datetime.DatetimeFeatures", variables="closed", features_to_extract="all"),
    ]
    model = make_pipeline(*steps, preprocessing.StandardScaler(), Ridge()).fit(table, it.data.real)
    it.write(model, list(table), rows=table[:40], tolerance=1e-9)


@recipe("1.9 pickle-2")
def dates_as_levels(it: Maker) -> None:
    month = _times(it, "D").dt.to_period("Y").dt.start_time
    table = pd.DataFrame(
        {
            "day": month.dt.date,
            "moment": (month + pd.Timedelta("90min"))[::-1].to_numpy(),
            "rate": it.data.tier.map(lambda tier: Decimal(tier) / 40),
            "band": pd.cut(it.data.ratio, [-np.inf, 1e-5, 0.25, 0.5, 1], right=False),
        }
    )
    model = make_pipeline(by_column(*((one_hot(), [name]) for name in table)), Ridge())
    it.write(model.fit(table, it.data.real), list(table), rows=table[:30], tolerance=1e-9)


@recipe("1.9 joblib")
def splines_and_clusters(it: Maker) -> None:
    def function(name: str, **keywords: Any) -> Any:
        return preprocessing.FunctionTransformer(getattr(np, name), kw_args=keywords)

    spline = preprocessing.SplineTransformer
    scaled = make_pipeline(preprocessing.StandardScaler(), cluster.KMeans(3, random_state=0))
    steps = by_column(
        (spline(handle_missing="zeros"), ["age"]),
        (spline(4, 2, knots="quantile", extrapolation="linear", include_bias=False), ["income"]),
        (spline(extrapolation="periodic"), ["ratio"]),
        (spline(3, 1, extrapolation="continue"), ["ratio"]),
        (scaled, WHOLE),
        (function("clip", a_min=0.2, a_max=0.7), ["ratio"]),
        (function("round", decimals=1), ["ratio"]),
        (function("nan_to_num", nan=-5), ["balance"]),
    )
    it.fit(make_pipeline(steps, Ridge()), NUMBERS, "real", tolerance=1e-9, exact=False)


@recipe("1.9 joblib")
def selected_by_boosters(it: Maker) -> None:
    rankers = [
        regressor("XGB"),
        regressor("XGB", importance_type="total_cover"),
        regressor("LGBM"),
        regressor("LGBM", importance_type="gain"),
        regressor("CatBoost"),
        LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0),
        ensemble.AdaBoostRegressor(n_estimators=3, random_state=0),
    ]
    chosen = make_union(*map(feature_selection.SelectFromModel, rankers))
    steps = by_column((SimpleImputer(), NUMBERS), (one_hot(sparse=False), ["plan"]))
    it.fit(make_pipeline(steps, chosen, Ridge()), [*NUMBERS, "plan"], "binary", tolerance=1e-9)
