"""Intel's oneDAL, which converts a booster of XGBoost, LightGBM or CatBoost."""

from collections.abc import Callable

import catboost
import daal4py
import lightgbm
import numpy as np
import xgboost
from case import Case
from timing import Array


def predictor(case: Case) -> Callable[[Array], Array]:
    """The converted model's `predict`, on one thread."""
    daal4py.daalinit(1)
    booster: object
    if case.workload.trainer == "xgboost":
        booster = xgboost.Booster(model_file=case.model)
    elif case.workload.trainer == "lightgbm":
        booster = lightgbm.Booster(model_file=case.model)
    else:
        booster = catboost.CatBoostRegressor().load_model(str(case.model.with_suffix(".cbm")))
    model = daal4py.mb.convert_model(booster)
    return lambda rows: np.asarray(model.predict(rows))


def batch(case: Case) -> Callable[[int], Array]:
    """On a whole matrix of float32, which is its own type."""
    predict, rows = predictor(case), case.matrix.astype(np.float32)
    return lambda count: predict(rows[:count])
