"""Models with several outputs. `score` is the second, and `score_NAME` each of them."""

import importlib
import pickle
from typing import Any

import numpy as np
import pandas as pd
from fixture import Array, Fixture
from recipes import CATBOOST, ROWS, XGBOOST, Maker, main, recipe, unnamed
from sample import LEVELS, NUMERIC

SHARES = [0.1, 0.5, 0.9]


def _write(
    it: Maker, form: str, rows: pd.DataFrame, values: Array, names: list[Any], **notes: Any
) -> None:
    fixture, values = it.fixture(form, options="target=1", **notes), np.asarray(values)[:ROWS]
    each = {f"score_{name}": column for name, column in zip(names, values.T, strict=True)}
    fixture.write_expected(values[:, 1], **each)
    fixture.write_rows(rows[:ROWS].astype(object))


def _reals(data: pd.DataFrame) -> Array:
    return np.asarray(data[["real", "positive", "share"]])


def _labels(data: pd.DataFrame) -> Array:
    return np.stack([data.binary, data.grade > 0], axis=1).astype(int)


def _xgboost(it: Maker, data: pd.DataFrame, target: Any, names: list[Any], **settings: Any) -> None:
    model = it.library.XGBRegressor(**XGBOOST | settings).fit(data[NUMERIC], target)
    model.save_model(it.path("json"))
    _write(it, "json", data[NUMERIC], model.predict(data[NUMERIC]), names)


@recipe("xgboost", "3.2")
def xgb_targets(it: Maker, data: pd.DataFrame) -> None:
    _xgboost(it, data, _reals(data), [0, 1, 2])


@recipe("xgboost", "3.2")
def xgb_targets_in_leaves(it: Maker, data: pd.DataFrame) -> None:
    _xgboost(it, data, _reals(data), [0, 1, 2], multi_strategy="multi_output_tree")


@recipe("xgboost", "3.2")
def xgb_quantiles(it: Maker, data: pd.DataFrame) -> None:
    _xgboost(it, data, data.real, SHARES, objective="reg:quantileerror", quantile_alpha=SHARES)


@recipe("xgboost", "3.4")
def xgb34_quantiles(it: Maker, data: pd.DataFrame) -> None:
    """These lie so close that the trees' own values cross."""
    shares = [0.48, 0.5, 0.52]
    settings = {"objective": "reg:quantileerror", "quantile_alpha": shares, "max_depth": 5}
    _xgboost(it, data, data.real, shares, **settings)


@recipe("xgboost", "3.4")
def xgb34_expectiles(it: Maker, data: pd.DataFrame) -> None:
    _xgboost(it, data, data.real, SHARES, objective="reg:expectileerror", expectile_alpha=SHARES)


@recipe("xgboost", "3.2")
def xgb_labels(it: Maker, data: pd.DataFrame) -> None:
    model = it.library.XGBClassifier(**XGBOOST).fit(data[NUMERIC], _labels(data))
    model.save_model(it.path("ubj"))
    _write(it, "ubj", data[NUMERIC], model.predict_proba(data[NUMERIC]), [0, 1], task="binary")


@recipe("xgboost", "1.7")
def xgb17_targets_binary(it: Maker, data: pd.DataFrame) -> None:
    rows = data[NUMERIC].to_numpy()
    model = it.library.XGBRegressor(**XGBOOST).fit(rows, _reals(data))
    model.save_model(it.path("bin"))
    _write(it, "bin", unnamed(data[NUMERIC]), model.predict(rows), [0, 1, 2])


def _catboost(it: Maker, rows: pd.DataFrame, target: Any, loss: str, form: str) -> Any:
    kind = "CatBoostClassifier" if loss == "MultiLogloss" else "CatBoostRegressor"
    model = getattr(it.library, kind)(**CATBOOST, loss_function=loss, allow_writing_files=False)
    model.fit(rows, target, cat_features=[name for name in rows if name in LEVELS])
    for key in ("model_guid", "train_finish_time", "training"):  # these differ between runs
        del model.get_metadata()[key]
    model.save_model(str(it.path(form)), format=form)
    return model


@recipe("catboost", "1.2")
def cat_targets(it: Maker, data: pd.DataFrame) -> None:
    model = _catboost(it, data[NUMERIC], _reals(data), "MultiRMSE", "cbm")
    _write(it, "cbm", data[NUMERIC], model.predict(data[NUMERIC]), [0, 1, 2])


@recipe("catboost", "1.2")
def cat_quantiles(it: Maker, data: pd.DataFrame) -> None:
    model = _catboost(it, data[NUMERIC], data.real, "MultiQuantile:alpha=0.1,0.5,0.9", "json")
    _write(it, "json", data[NUMERIC], model.predict(data[NUMERIC]), SHARES)


@recipe("catboost", "1.2")
def cat_uncertainty(it: Maker, data: pd.DataFrame) -> None:
    model = _catboost(it, data[NUMERIC], data.real, "RMSEWithUncertainty", "cbm")
    _write(it, "cbm", data[NUMERIC], model.predict(data[NUMERIC]), ["mean", "variance"])


@recipe("catboost", "1.2")
def cat_labels(it: Maker, data: pd.DataFrame) -> None:
    model = _catboost(it, data[NUMERIC], _labels(data), "MultiLogloss", "cbm")
    _write(it, "cbm", data[NUMERIC], model.predict_proba(data[NUMERIC]), [0, 1], task="binary")


def _categories(data: pd.DataFrame) -> pd.DataFrame:
    return data[["plan", "ratio", "place"]]


@recipe("catboost", "1.2")
def cat_targets_counted(it: Maker, data: pd.DataFrame) -> None:
    """A category has a table of counts for each target."""
    rows = _categories(data)
    model = _catboost(it, rows, data[["real", "income"]].rank(), "MultiRMSE", "cbm")
    _write(it, "cbm", rows, model.predict(rows), [0, 1])


@recipe("catboost", "1.2")
def cat_labels_counted(it: Maker, data: pd.DataFrame) -> None:
    rows = _categories(data)
    model = _catboost(it, rows, _labels(data), "MultiLogloss", "cbm")
    _write(it, "cbm", rows, model.predict_proba(rows), [0, 1], task="binary")


@recipe("catboost", "1.2")
def cat_refuse_targets_counted(it: Maker, data: pd.DataFrame) -> None:
    _catboost(it, data[["plan"]], data[["real", "income"]].rank(), "MultiRMSE", "json")
    it.fixture("json").write_refusal("as .cbm")


def _pickled(it: Maker, kind: str, loss: str, data: pd.DataFrame) -> tuple[Fixture, Array]:
    model = getattr(it.library, kind)()
    model.set_params(**CATBOOST, loss_function=loss, allow_writing_files=False)
    model.fit(it.library.Pool(data[NUMERIC], data.positive, group_id=np.arange(len(data)) // 20))
    for key in ("model_guid", "train_finish_time", "training"):
        del model.get_metadata()[key]
    it.path("pkl").write_bytes(pickle.dumps(model))
    notes = {"by_default": True}
    fixture = Fixture(
        it.path("pkl"), "catboost", it.library.__version__, "sklearn", "regression", (), notes
    )
    return fixture, model.predict(data[NUMERIC][:ROWS])


@recipe("catboost", "1.2")
def cat_plain_class_uncertainty(it: Maker, data: pd.DataFrame) -> None:
    """The class that `catboost.train` returns applies no link."""
    fixture, values = _pickled(it, "CatBoost", "RMSEWithUncertainty", data)
    fixture.notes["options"] = "target=1"
    fixture.write_expected(values[:, 1], score_mean=values[:, 0], score_log_deviation=values[:, 1])
    fixture.write_rows(data[NUMERIC][:ROWS])


def _counts(it: Maker, kind: str, data: pd.DataFrame) -> None:
    fixture, values = _pickled(it, kind, "Poisson", data)
    fixture.write_expected(values)
    fixture.write_rows(data[NUMERIC][:ROWS])


@recipe("catboost", "1.2")
def cat_ranker_class_poisson(it: Maker, data: pd.DataFrame) -> None:
    _counts(it, "CatBoostRanker", data)


@recipe("catboost", "1.2")
def cat_regressor_class_poisson(it: Maker, data: pd.DataFrame) -> None:
    _counts(it, "CatBoostRegressor", data)


@recipe("skl2onnx", "1")
def onnx_targets(it: Maker, data: pd.DataFrame) -> None:
    rows = data[NUMERIC].fillna(0).astype(np.float32)
    forest = importlib.import_module("sklearn.ensemble").RandomForestRegressor
    model = forest(3, max_depth=3, random_state=1).fit(rows.to_numpy(), _reals(data))
    converted = it.library.to_onnx(model, rows[:1].to_numpy(), name="trees").SerializeToString()
    it.path("onnx").write_bytes(converted)
    session = importlib.import_module("onnxruntime").InferenceSession(converted)
    _write(it, "onnx", unnamed(rows), session.run(None, {"X": rows.to_numpy()})[0], [0, 1, 2])


if __name__ == "__main__":
    main()
