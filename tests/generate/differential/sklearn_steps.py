"""Random preparation for scikit-learn's pipelines."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import decomposition, feature_selection, impute, preprocessing
from sklearn.compose import make_column_selector
from sklearn.pipeline import make_pipeline, make_union
from sklearn_fixtures.parts import by_column, one_hot, regressor

from .tables import Dice

Step = Callable[[Dice], Any]


def _imputer(dice: Dice) -> Any:
    settings = dice.some({"add_indicator": [True], "keep_empty_features": [True]})
    if dice.chance(0.15):
        order = dice.pick("ascending", "roman", "random")
        return impute.IterativeImputer(
            max_iter=2, imputation_order=order, random_state=0, **settings
        )
    strategy = dice.pick("mean", "median", "most_frequent", "constant")
    return impute.SimpleImputer(strategy=strategy, fill_value=dice.pick(None, -1), **settings)


def _switches(dice: Dice, *names: str) -> dict[str, Any]:
    return dice.some(dict.fromkeys(names, (False, True)))


SCALERS: list[Step] = [
    lambda _: preprocessing.StandardScaler(),
    lambda dice: preprocessing.StandardScaler(**_switches(dice, "with_mean", "with_std")),
    lambda dice: preprocessing.MinMaxScaler(dice.pick((0, 1), (-3, 2)), **_switches(dice, "clip")),
    lambda dice: preprocessing.RobustScaler(**_switches(dice, "with_centering", "with_scaling")),
    lambda _: preprocessing.MaxAbsScaler(),
]
CURVES: list[Step] = [
    lambda dice: preprocessing.Binarizer(threshold=dice.pick(0, 1, 0.5)),
    lambda dice: preprocessing.KBinsDiscretizer(
        dice.between(2, 6),
        encode=dice.pick("onehot", "onehot-dense", "ordinal"),
        strategy=dice.pick("uniform", "quantile"),
    ),
    lambda dice: preprocessing.PowerTransformer(**_switches(dice, "standardize")),
    lambda dice: preprocessing.QuantileTransformer(
        n_quantiles=dice.pick(5, 50), output_distribution=dice.pick("uniform", "normal")
    ),
    lambda dice: preprocessing.PolynomialFeatures(
        **_switches(dice, "interaction_only", "include_bias")
    ),
    lambda dice: preprocessing.FunctionTransformer(
        dice.pick(np.log1p, np.log1p, np.sqrt, np.cbrt, np.abs, np.square, None),
        validate=dice.chance(0.3),
    ),
    lambda dice: impute.MissingIndicator(features=dice.pick("all", "missing-only")),
]
SELECTORS: list[Step] = [
    lambda _: feature_selection.VarianceThreshold(),
    lambda dice: feature_selection.SelectKBest(
        feature_selection.f_regression, k=dice.pick(2, 3, "all")
    ),
    lambda _: feature_selection.SelectPercentile(feature_selection.f_regression, percentile=60),
    lambda dice: feature_selection.SelectFromModel(
        regressor("DecisionTree"),
        **dice.some({"threshold": ["median", "0.5*mean"], "max_features": [2]}),
    ),
    lambda dice: decomposition.PCA(dice.between(1, 2), whiten=dice.chance(0.3), random_state=0),
    lambda _: decomposition.TruncatedSVD(2, random_state=0),
]


def _chain(steps: list[Any]) -> Any:
    return make_pipeline(*steps) if len(steps) > 1 else steps[0] if steps else "passthrough"


def for_numbers(dice: Dice) -> Any:
    steps = [_imputer(dice)] * dice.chance(0.7)
    shaping = [dice.pick(*SCALERS)(dice)] * dice.chance(0.7)
    shaping += [dice.pick(*CURVES)(dice)] * dice.chance(0.4)
    steps += shaping[:: dice.pick(1, -1)]
    if steps and dice.chance(0.1):
        return make_union(_chain(steps), _imputer(dice))
    return _chain(steps)


def _encoder(dice: Dice) -> Any:
    rare = (
        dice.some({"min_frequency": [0.1, 40], "max_categories": [2, 4]})
        if dice.chance(0.4)
        else {}
    )
    rare |= dice.some({"dtype": [np.float32, np.float32, np.int8, int]})
    if dice.chance(0.6):
        unknown = dice.pick("error", "ignore", "ignore", "infrequent_if_exist")
        drop = dice.pick(None, None, "first", "if_binary")
        return one_hot(sparse=dice.chance(0.6), handle_unknown=unknown, drop=drop, **rare)
    if dice.chance(0.2) and hasattr(preprocessing, "TargetEncoder"):
        return preprocessing.TargetEncoder(random_state=0)
    settings = dice.some({"encoded_missing_value": [-2]}) | rare
    if dice.chance(0.6):
        settings |= {"handle_unknown": "use_encoded_value", "unknown_value": dice.pick(-1, np.nan)}
    return preprocessing.OrdinalEncoder(**settings)


def for_levels(dice: Dice) -> Any:
    imputer = impute.SimpleImputer(strategy=dice.pick("most_frequent", "constant"))
    scaler = preprocessing.StandardScaler(with_mean=False)
    return _chain([imputer] * dice.chance(0.5) + [_encoder(dice)] + [scaler] * dice.chance(0.15))


def _choice(dice: Dice, frame: pd.DataFrame, names: list[str]) -> Any:
    """One of the ways to say which columns a step takes."""
    positions = [frame.columns.get_loc(name) for name in names]
    pattern = make_column_selector("|".join(f"^{name}$" for name in names))
    return dice.pick(names, names, pd.Index(names), positions, frame.columns.isin(names), pattern)


def preparation(dice: Dice, frame: pd.DataFrame, levels: list[str]) -> list[Any]:
    """The steps that make numbers of a frame, whose columns `levels` are categories."""
    numbers = [name for name in frame if name not in levels]
    if not levels and dice.chance(0.5):
        steps = [for_numbers(dice)] * dice.chance(0.6)
    else:
        cut = dice.between(1, len(numbers))
        groups = [(for_numbers, numbers[:cut]), (for_numbers, numbers[cut:][: dice.between(0, 3)])]
        groups += [(for_levels, levels[::2]), (for_levels, levels[1::2])]
        parts = [(make(dice), _choice(dice, frame, names)) for make, names in groups if names]
        settings = dice.some({"sparse_threshold": [0, 1], "transformer_weights": [{"part0": 2}]})
        remainder = dice.pick("drop", "passthrough", "passthrough", preprocessing.StandardScaler())
        steps = [by_column(*parts[:: dice.pick(1, -1)], remainder=remainder, **settings)]
    steps += [_imputer(dice)] * dice.chance(0.1)
    steps += [dice.pick(*SCALERS)(dice)] * dice.chance(0.15)
    return steps + [dice.pick(*SELECTORS)(dice)] * dice.chance(0.2)
