"""Pipelines on frames that are not clean float64: narrow types, `None`, and repeated values."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn import preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder, StandardScaler

from .maker import Maker, recipe
from .parts import by_column, classifier, one_hot, regressor

COUNTS = ["age", "visits", "rating"]


def visitors(**types: Any) -> pd.DataFrame:
    """Columns whose values repeat, so that many rows lie on thresholds."""
    rng, count = np.random.default_rng(5), 400
    rows = pd.DataFrame(
        {
            "age": rng.integers(18, 90, count),
            "visits": rng.poisson(2, count) * rng.integers(0, 3, count),
            "rating": rng.normal(5, 2, count).clip(0).round(1),
            "plan": rng.choice(np.array(["basic", "plus", "pro", None]), count),
            "shop": rng.integers(0, 200, count),
        }
    )
    real = np.sin(rows.age / 3) + np.cos(rows.visits) + np.sin(rows.rating * 3) + rows.shop % 3
    real += rows.plan.isna() * 2
    rows = rows.assign(real=real, binary=(real > real.median()).astype(int))
    return rows.assign(grade=np.digitize(real, [0.5, 2])).astype(types)


def fit_most(it: Maker, model: Any, rows: pd.DataFrame, target: Any, **how: Any) -> None:
    """Fits on most of the rows, and writes the answers for some of those and for the others."""
    model.fit(how.get("prepare", lambda own: own)(rows[:300]), target[:300])
    it.write(model, list(rows), rows=rows[260:], **how)


def _counts(it: Maker, number_type: Any, *steps: Any) -> None:
    rows = visitors()
    fit_most(it, make_pipeline(*steps), rows[COUNTS].astype(number_type), rows.real, tolerance=1e-5)


def _boosted() -> Any:
    return regressor("XGB", n_estimators=12, max_depth=4)


@recipe("1.5 pickle-4 xgboost 2.1", "1.10 joblib xgboost 3.4")
def float32_scaled(it: Maker) -> None:
    """The two releases round differently, and only the thresholds and the sums show float32."""
    _counts(it, np.float32, StandardScaler(), _boosted())


@recipe("1.10 joblib xgboost 3.4")
def float32_stack_apart(it: Maker) -> None:
    """The thresholds that show float32 lie inside a model that was saved beside its scaler."""
    rows = visitors()
    table = rows[COUNTS].astype(np.float32)
    scaler = StandardScaler().fit(table[:300])
    stack = StackingRegressor([("trees", _boosted())], regressor("DecisionTree"), cv=2)
    saved = {"scaler": scaler, "model": stack}
    how = {"saved": saved, "named": True, "options": "steps=scaler,model", "tolerance": 1e-5}
    fit_most(it, stack, table, rows.real, prepare=scaler.transform, **how)


@recipe("1.10 joblib")
def float32_whole_forest(it: Maker) -> None:
    """Whole numbers say nothing of their type, so the midpoints must."""
    rows = visitors()
    forest = regressor("RandomForest", n_estimators=8, max_depth=7, min_samples_leaf=2)
    table = rows[["age", "shop"]].astype(np.float32)
    fit_most(it, make_pipeline(StandardScaler(), forest), table, rows.real)


@recipe("1.10 joblib")
def float32_fitted_arrays(it: Maker) -> None:
    steps = SimpleImputer(), preprocessing.RobustScaler(), preprocessing.MinMaxScaler()
    _counts(it, np.float32, *steps, regressor("HistGradientBoosting"))


@recipe("1.10 joblib xgboost 3.4")
def float32_beside_integers(it: Maker) -> None:
    rows = visitors(rating=np.float32)
    fit_most(it, make_pipeline(StandardScaler(), _boosted()), rows[COUNTS], rows.real)


@recipe("1.10 joblib xgboost 3.4")
def float32_logarithm(it: Maker) -> None:
    _counts(it, np.float32, FunctionTransformer(np.log1p), StandardScaler(), _boosted())


@recipe("1.10 joblib xgboost 3.4")
def int8_logarithm(it: Maker) -> None:
    rows = visitors(age=np.int8, visits=np.int8)
    model = make_pipeline(FunctionTransformer(np.log1p), _boosted())
    fit_most(it, model, rows[["age", "visits"]], rows.real)


@recipe("1.10 joblib")
def roots_and_quantiles(it: Maker) -> None:
    rows = visitors()
    bell = preprocessing.QuantileTransformer(n_quantiles=30, output_distribution="normal")
    steps = by_column((FunctionTransformer(np.cbrt), ["age"]), (bell, ["rating"]))
    fit_most(it, make_pipeline(steps, regressor("HistGradientBoosting")), rows[COUNTS], rows.real)


@recipe("1.10 joblib xgboost 3.4")
def narrow_codes(it: Maker) -> None:
    """Codes past 127 wrap around, and a scaler of float32 codes computes in float32."""
    rows = visitors()
    unknown = {"handle_unknown": "use_encoded_value", "unknown_value": -1}
    single = make_pipeline(OrdinalEncoder(dtype=np.float32, **unknown), StandardScaler())
    steps = by_column((OrdinalEncoder(dtype=np.int8, **unknown), ["shop"]), (single, ["age"]))
    fit_most(it, make_pipeline(steps, _boosted()), rows[["shop", "age"]], rows.real)


@recipe("1.5 pickle-4")
def none_as_level(it: Maker) -> None:
    rows = visitors()
    steps = SimpleImputer(strategy="constant"), one_hot(handle_unknown="ignore")
    fit_most(it, make_pipeline(*steps, Ridge()), rows[["plan"]], rows.real)


@recipe("1.5 pickle-4")
def rounded_levels(it: Maker) -> None:
    """pandas holds long integers with gaps as floats, and so the encoder's levels are rounded."""
    rows = visitors()
    accounts = (rows[["visits"]].rename(columns={"visits": "account"}) * 4096 + 2**60 + 1).astype(
        object
    )
    model = make_pipeline(one_hot(handle_unknown="ignore"), Ridge())
    fit_most(it, model, accounts, rows.real, prepare=lambda own: own.astype(float))


@recipe("1.5 pickle-4")
def newton_cholesky(it: Maker) -> None:
    rows = visitors()
    fit_most(it, LogisticRegression(solver="newton-cholesky"), rows[COUNTS], rows.grade)


@recipe("1.5 pickle-4", "1.10 joblib")
def tied_probabilities(it: Maker) -> None:
    """The probabilities are 0 or 1, and only the decision functions tell the classes apart."""
    from sklearn.linear_model import SGDClassifier

    rows, member = visitors(), SGDClassifier(loss="modified_huber", random_state=0)
    model = OneVsRestClassifier(member).fit(rows[COUNTS], rows.grade)
    is_scored = np.isfinite(model.predict_proba(rows[COUNTS])).all(axis=1)
    it.write(model, COUNTS, rows=rows[COUNTS][is_scored][:100])


@recipe("1.10 joblib")
def threshold_of_first_class(it: Maker) -> None:
    from sklearn.model_selection import TunedThresholdClassifierCV

    rows, tuned = visitors(), TunedThresholdClassifierCV(classifier("RandomForest"), scoring="f1")
    fit_most(it, tuned, rows[COUNTS], rows.binary + 1)


@recipe("1.10 joblib xgboost 3.4")
def steep_calibration(it: Maker) -> None:
    rows, member = visitors(), classifier("XGB", learning_rate=0.001)
    model = CalibratedClassifierCV(member, method="isotonic", cv=2)
    fit_most(it, model, rows[COUNTS], rows.binary, tolerance=1e-6)


@recipe("1.10 joblib")
def names_and_threshold(it: Maker) -> None:
    from sklearn.model_selection import FixedThresholdClassifier

    rows = visitors()
    model = LogisticRegression().fit(rows[COUNTS][:300].to_numpy(), rows.binary[:300])
    saved = {"model": model, "feature_names": COUNTS, "meta": {"threshold": 0.45, "auc": 0.6}}
    whole = FixedThresholdClassifier(model, threshold=0.45)
    fit_most(it, whole, rows[COUNTS], rows.binary, saved=saved, named=True)


@recipe("1.10 joblib")
def means_beside(it: Maker) -> None:
    rows = visitors()
    means = rows[COUNTS].mean().to_numpy()
    model = Ridge().fit(rows[COUNTS] - means, rows.real)
    notes = {"saved": {"model": model, "mean": means}, "refused_without": "'mean'"}
    it.write(model, COUNTS, rows=rows[COUNTS][:20], options="steps=model", **notes)


@recipe("1.10 joblib xgboost 3.4")
def made_dense(it: Maker) -> None:
    rows, encoder = visitors(), one_hot(handle_unknown="ignore")
    table = rows[["visits"]]
    options = f"prepare={it.save(encoder.fit(table), 'encoder').name}"
    how = {"prepare": lambda own: encoder.transform(own).toarray(), "named": True}
    fit_most(it, _boosted(), table, rows.real, options=options, **how)


@recipe("1.10 joblib xgboost 3.4")
def sparse_counts(it: Maker) -> None:
    rows = visitors()
    table = pd.DataFrame({"visits": rows.visits, "shop": rows.shop % 3, "age": rows.age % 4})
    how = {"prepare": lambda own: scipy.sparse.csr_matrix(own.to_numpy(float)), "named": False}
    fit_most(it, _boosted(), table, rows.real, options="missing=0", **how)


@recipe("1.10 joblib")
def named_like_stand_ins(it: Maker) -> None:
    rows = visitors()
    table = rows[COUNTS].set_axis(["f0", "f1", "f2"], axis=1)
    scaler = StandardScaler().fit(table[["f2", "f0"]])

    def prepared(own: pd.DataFrame) -> pd.DataFrame:
        return own.assign(**dict(zip(["f2", "f0"], scaler.transform(own[["f2", "f0"]]).T)))

    options = f"prepare={it.save(scaler, 'scaler').name}"
    fit_most(it, Ridge(), table, rows.real, prepare=prepared, options=options)


@recipe("1.10 joblib")
def named_like_a_level(it: Maker) -> None:
    rows = visitors()
    table = rows[["age", "plan"]].rename(columns={"age": "plan_months"})
    model = regressor("RandomForest")
    fit_most(
        it, model, table, rows.real, prepare=pd.get_dummies, options="dummies=plan,-plan_months"
    )


@recipe("1.10 joblib")
def int8_logarithm_linear(it: Maker) -> None:
    """Nothing in the file shows that the logarithms were float16."""
    rows = visitors(age=np.int8, visits=np.int8)
    model = make_pipeline(FunctionTransformer(np.log1p), Ridge())
    fit_most(it, model, rows[["age", "visits"]], rows.real, needs_types=True, tolerance=1e-5)


@recipe("1.10 joblib")
def float32_stump(it: Maker) -> None:
    """One midpoint is too little evidence, yet the two widths send a value on it different ways."""
    for last in range(50, 90):
        ages = pd.DataFrame({"age": [20, 21, 39, 41, 47, last]})
        model = make_pipeline(StandardScaler(), regressor("DecisionTree", min_samples_leaf=1))
        model.fit(ages.astype(np.float32), ages.age > 40)
        rows = pd.DataFrame({"age": [39, 40, 41]}, dtype=np.float32)
        if (model.predict(rows) != model.predict(rows.astype(float))).any():
            return it.write(model, ["age"], rows=rows, needs_types=True)
    raise AssertionError("the two widths agree")
