"""Folders that MLflow saved, zipped. The values are those of the model that MLflow loads."""

import importlib
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fixture import Fixture
from recipes import CATBOOST, LIGHTGBM, ROWS, XGBOOST, Maker, main, recipe
from sample import NUMERIC
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

STOPPING = {"learning_rate": 1, "max_depth": 3, "n_jobs": 1}


def _save(it: Maker, flavour: str, model: Any, rows: pd.DataFrame, **settings: Any) -> Any:
    """Returns the model as it is loaded again. Only the signature gets the columns' names."""
    module = importlib.import_module(f"mlflow.{flavour}")
    settings |= {"signature": it.library.models.infer_signature(rows), "pip_requirements": []}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        if flavour == "pyfunc":
            module.save_model(folder, python_model=model, **settings)
        else:
            module.save_model(model, str(folder), **settings)
        with zipfile.ZipFile(it.path("zip"), "w") as archive:
            for file in sorted(path for path in folder.rglob("*") if path.is_file()):
                entry = zipfile.ZipInfo(str(file.relative_to(scratch)))
                archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
        return module.load_model(str(folder))


def _fixture(it: Maker, task: str = "regression", labels: Any = ()) -> Fixture:
    names, notes = [str(label) for label in labels], {"by_default": True}
    return Fixture(it.path("zip"), "mlflow", it.library.__version__, "mlflow", task, names, notes)


def _write(it: Maker, rows: pd.DataFrame, values: Any, classes: Any = ()) -> None:
    fixture = _fixture(it, "binary" if len(classes) else "regression", classes)
    fixture.write_expected(np.asarray(values)[:ROWS])
    fixture.write_rows(rows[:ROWS][rows.columns[::-1]].astype(object))


def _classifier(it: Maker, flavour: str, model: Any, data: pd.DataFrame, **settings: Any) -> None:
    rows = data[NUMERIC]
    model.fit(rows.to_numpy(), np.array(["stays", "leaves"])[data.binary])
    loaded = _save(it, flavour, model, rows, **settings)
    _write(it, rows, loaded.predict_proba(rows.to_numpy()), loaded.classes_)


@recipe("mlflow", "3")
def mlflow_skops(it: Maker, data: pd.DataFrame) -> None:
    forest = RandomForestClassifier(3, max_depth=3, random_state=0)
    trusted = ["numpy.dtype", "sklearn.tree._tree.Tree"]
    _classifier(
        it, "sklearn", make_pipeline(SimpleImputer(), forest), data, skops_trusted_types=trusted
    )


@recipe("mlflow", "3")
def mlflow_cloudpickle(it: Maker, data: pd.DataFrame) -> None:
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    _classifier(it, "sklearn", model, data, serialization_format="cloudpickle")


@recipe("mlflow", "3")
def mlflow_lgb_estimator(it: Maker, data: pd.DataFrame) -> None:
    model = importlib.import_module("lightgbm").LGBMClassifier(n_estimators=4, **LIGHTGBM)
    _classifier(it, "lightgbm", model, data)


@recipe("mlflow", "3")
def mlflow_lgb_booster(it: Maker, data: pd.DataFrame) -> None:
    lightgbm, rows = importlib.import_module("lightgbm"), data[NUMERIC]
    booster = lightgbm.train(LIGHTGBM, lightgbm.Dataset(rows.to_numpy(), data.real), 4)
    _write(it, rows, _save(it, "lightgbm", booster, rows).predict(rows))


@recipe("mlflow", "3")
def mlflow_cat(it: Maker, data: pd.DataFrame) -> None:
    catboost = importlib.import_module("catboost")
    _classifier(
        it, "catboost", catboost.CatBoostClassifier(**CATBOOST, allow_writing_files=False), data
    )


@recipe("mlflow", "3")
def mlflow_cat_plain_class(it: Maker, data: pd.DataFrame) -> None:
    """The class that `catboost.train` returns applies no link."""
    settings = CATBOOST | {"loss_function": "Poisson", "allow_writing_files": False}
    model, rows = importlib.import_module("catboost").CatBoost(settings), data[NUMERIC]
    _write(it, rows, _save(it, "catboost", model.fit(rows, data.positive), rows).predict(rows))


def _stopped(data: pd.DataFrame) -> Any:
    settings = XGBOOST | STOPPING | {"n_estimators": 30, "early_stopping_rounds": 2}
    model, rows = (
        importlib.import_module("xgboost").XGBRegressor(**settings),
        data[NUMERIC].to_numpy(),
    )
    model.fit(rows[25:], data.real[25:], eval_set=[(rows[:25], data.real[:25])], verbose=False)
    assert model.best_iteration < 27
    return model


@recipe("mlflow", "3")
def mlflow_xgb_estimator(it: Maker, data: pd.DataFrame) -> None:
    rows = data[NUMERIC]
    _write(it, rows, _save(it, "xgboost", _stopped(data), rows).predict(rows.to_numpy()))


@recipe("mlflow", "3")
def mlflow_xgb_booster(it: Maker, data: pd.DataFrame) -> None:
    """MLflow loads a Booster, which uses the rounds after the best one too."""
    rows = data[NUMERIC]
    loaded = _save(it, "xgboost", _stopped(data).get_booster(), rows)
    _write(it, rows, loaded.predict(importlib.import_module("xgboost").DMatrix(rows.to_numpy())))


@recipe("mlflow", "3")
def mlflow_onnx(it: Maker, data: pd.DataFrame) -> None:
    rows = data[NUMERIC].dropna().astype(np.float32)
    tree = importlib.import_module("sklearn.tree").DecisionTreeRegressor(
        max_depth=4, random_state=0
    )
    tree.fit(rows.to_numpy(), data.real[rows.index])
    converted = importlib.import_module("skl2onnx").to_onnx(tree, rows.to_numpy()[:1], name="tree")
    loaded = _save(it, "onnx", converted, rows).SerializeToString()
    session = importlib.import_module("onnxruntime").InferenceSession(loaded)
    _write(it, rows, session.run(None, {"X": rows.to_numpy()})[0])


@recipe("mlflow", "3")
def mlflow_refuse_pyfunc(it: Maker, data: pd.DataFrame) -> None:
    # A lambda of this file would store the file's path.
    _save(it, "pyfunc", eval("lambda model_input: model_input.age * 2", {}), data[NUMERIC])
    _fixture(it).write_refusal("pyfunc")


if __name__ == "__main__":
    main()
