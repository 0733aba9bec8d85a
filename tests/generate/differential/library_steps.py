"""Random steps of the libraries around scikit-learn."""

import importlib
from typing import Any

import numpy as np
import pandas as pd
from sklearn import cluster, feature_selection, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn_fixtures.parts import classifier, regressor

from .frames import Frame
from .tables import Dice

ENCODERS: dict[str, dict[str, Any]] = {
    "Ordinal": {"index_start": [0], "handle_unknown": [-7, "error"], "handle_missing": [-9]},
    "OneHot": {
        "use_cat_names": [True],
        "handle_unknown": ["indicator", "return_nan"],
        "handle_missing": ["indicator", "ignore"],
    },
    "Target": {"smoothing": [1.0]},
    "WOE": {"randomized": [True]},
    "Count": {"normalize": [True], "handle_unknown": [5, "error"]},
    "MEstimate": {"m": [30.0]},
    "JamesStein": {"model": ["pooled", "beta"]},
    "LeaveOneOut": {"sigma": [0.1]},
    "CatBoost": {"a": [5]},
    "Binary": {"handle_unknown": ["indicator"]},
    "BaseN": {"base": [3]},
    "Gray": {},
    "Quantile": {},
    "Sum": {},
    "Helmert": {},
    "BackwardDifference": {},
}
SHARED: dict[str, Any] = {
    "handle_unknown": ["value", "return_nan", "error"],
    "handle_missing": ["value", "return_nan", "error"],
    "drop_invariant": [True],
    "min_group_size": [20, 0.1],
    "return_df": [True, False],
}


def _numbers(frame: Frame) -> list[str]:
    kinds = frame.rows.dtypes.items()
    return [str(name) for name, kind in kinds if name not in frame.levels and kind.kind in "iuf"]


def _some(dice: Dice, names: list[str]) -> list[str]:
    return [name for name in names if dice.chance(0.6)] or names[:1]


def encoder(dice: Dice, columns: list[str]) -> Any:
    kind = dice.pick(*ENCODERS)
    make = getattr(importlib.import_module("category_encoders"), kind + "Encoder")
    return make(cols=columns, **dice.some(SHARED) | dice.some(ENCODERS[kind]))


def category_encoders(dice: Dice, frame: Frame) -> list[Any]:
    levels, step = frame.levels, encoder(dice, frame.levels)
    if dice.chance(0.3):
        fill = SimpleImputer(strategy="most_frequent").set_output(transform="pandas")
        parts = [("fill", fill, levels)]
        first = ColumnTransformer(parts, remainder="passthrough", verbose_feature_names_out=False)
        return [first.set_output(transform="pandas"), step]
    if dice.chance(0.3):
        return [ColumnTransformer([("levels", step, levels)], remainder="passthrough")]
    return [step]


def _engine(dice: Dice, path: str, options: dict[str, Any] | None = None, **fixed: Any) -> Any:
    module, name = path.split(".")
    make = getattr(importlib.import_module(f"feature_engine.{module}"), name)
    return make(**fixed | dice.some(options or {}))


def _engine_encoder(dice: Dice, names: list[str]) -> Any:
    lenient = {"missing_values": ["ignore"], "unseen": ["encode", "encode", "raise"]}
    path, options = dice.pick(
        ("OrdinalEncoder", lenient | {"encoding_method": ["arbitrary"]}),
        ("CountFrequencyEncoder", lenient | {"encoding_method": ["frequency"]}),
        ("MeanEncoder", lenient | {"smoothing": ["auto"]}),
        ("WoEEncoder", {"fill_value": [0.01]}),
        ("OneHotEncoder", {"top_categories": [2], "drop_last": [True]}),
    )
    return _engine(dice, f"encoding.{path}", options, variables=names, ignore_format=True)


def _engine_numbers(dice: Dice, names: list[str]) -> list[Any]:
    own, gaps = _some(dice, names), {"missing_values": ["ignore"]}
    caps = {
        "capping_method": ["iqr", "quantiles", "mad"],
        "tail": ["left", "both"],
        "add_indicators": [True],
    }
    summaries = [["sum", "min"], ["mean", "std"], ["max", "prod", "var"], ["median"], np.sum]
    relations = [["add", "div"], ["sub", "mul"], ["mod", "floordiv"]]
    kind = dice.pick("EqualFrequency", "EqualWidth", "GeometricWidth")
    if dice.chance(0.15):
        cut = _engine(
            dice, f"discretisation.{kind}Discretiser", variables=own, return_boundaries=True
        )
        return [cut, _engine_encoder(dice, own)]
    path, options, fixed = dice.pick(
        ("outliers.Winsorizer", caps | gaps, {}),
        ("outliers.Winsorizer", caps | gaps, {}),
        (f"discretisation.{kind}Discretiser", {"return_object": [True]}, {}),
        ("discretisation.DecisionTreeDiscretiser", {"precision": [2]}, {"cv": 2}),
        ("transformation.LogCpTransformer", {"base": ["10"]}, {}),
        (f"transformation.{dice.pick('Log', 'BoxCox', 'Reciprocal')}Transformer", {}, {}),
        ("transformation.YeoJohnsonTransformer", {}, {}),
        ("transformation.PowerTransformer", {}, {"exp": dice.pick(2, 3)}),
        ("transformation.ArcSinhTransformer", {"loc": [1.5], "scale": [3.0]}, {}),
        ("scaling.MeanNormalizationScaler", {}, {}),
        ("creation.CyclicalFeatures", {}, {}),
        ("creation.MathFeatures", gaps, {"variables": names, "func": dice.pick(*summaries)}),
        (
            "creation.RelativeFeatures",
            gaps | {"fill_value": [-1]},
            {"reference": names[-1:], "func": dice.pick(*relations)},
        ),
        ("wrappers.SklearnTransformerWrapper", {}, {"transformer": preprocessing.RobustScaler()}),
    )
    return [_engine(dice, path, options, **{"variables": own} | fixed)]


def feature_engine(dice: Dice, frame: Frame) -> list[Any]:
    numbers, levels, steps = _numbers(frame), frame.levels, []
    if dice.chance(0.4):
        steps.append(_engine(dice, "imputation.AddMissingIndicator", {"missing_only": [False]}))
    if dice.chance(0.85):
        kind = dice.pick("MeanMedian", "MeanMedian", "EndTail", "ArbitraryNumber")
        steps.append(_engine(dice, f"imputation.{kind}Imputer", variables=numbers))
    own = {"variables": levels, "ignore_format": True}
    if levels and dice.chance(0.8):
        options = {"imputation_method": ["frequent"]}
        steps.append(_engine(dice, "imputation.CategoricalImputer", options, **own))
    if levels and dice.chance(0.5):
        # This step keeps NaN but replaces None and NA, and a table's NULL is all three.
        has_nan = "nullable" not in frame.form and frame.form.endswith(("NaN", "category"))
        options = {"missing_values": ["ignore" if has_nan else "raise"], "tol": [0.012, 0.15]}
        steps.append(_engine(dice, "encoding.RareLabelEncoder", options, n_categories=2, **own))
    if levels:
        steps.append(_engine_encoder(dice, levels) if dice.chance(0.8) else encoder(dice, levels))
    for _ in range(dice.between(1, 2)):
        steps += _engine_numbers(dice, numbers)
    if dice.chance(0.3):
        kind = dice.pick("Constant", "Correlated")
        steps.append(_engine(dice, f"selection.Drop{kind}Features", missing_values="ignore"))
    return steps


def binning(dice: Dice, frame: Frame) -> Any:
    own: dict[str, Any] = {"cat_cutoff": [0.1], "cat_unknown": [0.25, 1]}
    asked: dict[str, Any] = {"metric_missing": ["empirical", 0.5], "metric_special": ["empirical"]}
    names = list(frame.rows)
    settings = dice.some(
        {
            "special_codes": [[0, 1], {"low": [0, 18], "seven": 7}],
            "selection_criteria": [{"quality_score": {"strategy": "highest", "top": 2}}],
            "binning_fit_params": [{name: dice.some(own) for name in frame.levels}],
            "binning_transform_params": [{name: dice.some(asked) for name in names}],
        }
    )
    make = importlib.import_module("optbinning").BinningProcess
    return make(names, categorical_variables=frame.levels, max_n_prebins=6, **settings)


def more_sklearn(dice: Dice, frame: Frame, is_real: bool) -> list[Any]:
    beyond = ["linear", "continue", "periodic"]
    splines = {
        "extrapolation": beyond,
        "knots": ["quantile"],
        "degree": [2],
        "include_bias": [False],
    }
    ranker = (regressor if is_real else classifier)(dice.pick("XGB", "LGBM", "CatBoost"))
    step = dice.pick(
        preprocessing.SplineTransformer(**dice.some(splines)),
        cluster.KMeans(3, n_init=1, random_state=0),
        preprocessing.FunctionTransformer(np.clip, kw_args={"a_min": -0.3, "a_max": 1}),
        preprocessing.FunctionTransformer(np.round, kw_args={"decimals": 1}),
        feature_selection.SelectFromModel(ranker, threshold=dice.pick(None, "median")),
    )
    parts = [
        ("levels", preprocessing.OneHotEncoder(handle_unknown="ignore"), frame.levels),
        ("numbers", SimpleImputer(), _numbers(frame)),
    ]
    return [ColumnTransformer(parts, sparse_threshold=0), preprocessing.StandardScaler(), step]


def add_dates(dice: Dice, frame: Frame) -> None:
    for name in ("opened", "closed"):
        seconds = dice.numbers.integers(-(10**8), 2 * 10**9, len(frame.rows))
        frame.rows[name] = pd.to_datetime(seconds, unit="s").floor(dice.pick("s", "D"))


def with_dates(dice: Dice, frame: Frame) -> list[Any]:
    """Adds two columns of times to the frame, and gives the steps that make numbers of them."""
    add_dates(dice, frame)
    units = {"output_unit": ["h", "W", "M", "Y"]}
    fields = {"features_to_extract": ["all"]}
    return [
        _engine(
            dice, "datetime.DatetimeSubtraction", units, variables="closed", reference="opened"
        ),
        _engine(dice, "datetime.DatetimeFeatures", fields, variables=["opened", "closed"]),
    ]
