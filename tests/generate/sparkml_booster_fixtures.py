"""Spark ML pipelines that end in XGBoost or LightGBM, with the answers of their own `transform`.

The stages of the JVM are driven from Python, so each library needs only its JARs: put them in the
folder that the variable BOOSTER_JARS names.
"""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyspark
from fixture import Fixture, Run
from pyspark.ml import Pipeline, PipelineModel, feature
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.ml.util import JavaMLWritable
from pyspark.ml.wrapper import JavaTransformer
from pyspark.sql import SparkSession
from sample import NUMERIC
from sparkml_fixtures import data_frame, write_answers
from xgboost.spark import SparkXGBClassifier, SparkXGBRegressor

XGBOOST = "ml.dmlc.xgboost4j.scala.spark.XGBoost"
LIGHTGBM = "com.microsoft.azure.synapse.ml.lightgbm.LightGBM"
FEATURES = [*NUMERIC, "plan", "city"]


class JvmModel(JavaTransformer, JavaMLWritable):  # type: ignore[misc]
    """A fitted stage that has no class in Python."""

    def _transfer_params_to_java(self) -> None:
        """Its parameters are in the JVM already."""


def _on_jvm(name: str, **settings: Any) -> Any:
    def fit(training: Any) -> Any:
        stage = JavaTransformer._new_java_obj(name)
        for key, value in settings.items():
            stage = getattr(stage, f"set{key}")(value)
        return JvmModel(stage.fit(training._jdf))

    return fit


def _recipes(run: Run) -> Iterator[tuple[str, bool, Any]]:
    """The name, whether levels are one-hot coded, which makes some rows sparse, and the `fit`."""
    small = {"n_estimators": run.rounds, "max_depth": run.depth + 1}
    yield "xgb_python_classes", True, SparkXGBClassifier(label_col="grade", **small).fit
    stopped = SparkXGBRegressor(
        label_col="real",
        validation_indicator_col="held",
        early_stopping_rounds=2,
        missing=0.0,
        n_estimators=30,
        max_depth=3,
        learning_rate=1.5,
    )
    yield "xgb_python_stopped", True, stopped.fit
    small = {"NumRound": run.rounds, "MaxDepth": run.depth + 1, "RabitTrackerHostIp": "127.0.0.1"}
    yield "xgb_jvm_binary", False, _on_jvm(XGBOOST + "Classifier", LabelCol="binary", **small)
    zeros = _on_jvm(XGBOOST + "Regressor", LabelCol="real", Missing=0.0, **small)
    yield "xgb_jvm_zeros", True, zeros
    small = {"NumIterations": run.rounds, "NumLeaves": 8, "NumTasks": 1, "Verbosity": -1}
    yield (
        "lgb_synapse_categories",
        False,
        _on_jvm(LIGHTGBM + "Classifier", LabelCol="binary", **small),
    )
    counts = _on_jvm(LIGHTGBM + "Regressor", LabelCol="counts", Objective="poisson", **small)
    yield "lgb_synapse_sparse", True, counts


def _preparation(is_one_hot: bool) -> list[Any]:
    codes, hot = ["plan_i", "city_i"], ["plan_hot", "city_hot"]
    stages = [
        feature.StringIndexer(inputCols=["plan", "city"], outputCols=codes, handleInvalid="keep")
    ]
    stages += [feature.OneHotEncoder(inputCols=codes, outputCols=hot)] * is_one_hot
    columns = NUMERIC + (hot if is_one_hot else codes)
    return [
        *stages,
        feature.VectorAssembler(inputCols=columns, outputCol="features", handleInvalid="keep"),
    ]


def _make(run: Run, spark: SparkSession, recipe: tuple[str, bool, Any], scratch: Path) -> None:
    name, is_one_hot, fit = recipe
    data = run.data[[*FEATURES, "binary", "grade", "real", "counts"]]
    training = data_frame(spark, data, scratch / "training.csv")
    training = training.withColumn("held", training.ratio > 0.7)
    steps = Pipeline(stages=_preparation(is_one_hot)).fit(training)
    last = fit(steps.transform(training))
    model = PipelineModel([*steps.stages, last])
    if isinstance(last, JvmModel):
        last._to_java = lambda: last._java_obj
    model.save(str(scratch / "saved"))
    path = run.model_path(f"sparkml_{name}", "zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted((scratch / "saved").rglob("[!._]*")):
            if file.is_file():
                entry = zipfile.ZipInfo(file.relative_to(scratch / "saved").as_posix())
                archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    strange = data[FEATURES][:3].assign(plan="gold", city=[np.nan, "Ulm", "Cork"])
    rows = pd.concat([data[FEATURES][: 50 * run.scale], strange])
    fixture = Fixture(path, "pyspark", pyspark.__version__, "sparkml", "regression")
    prepared = steps.transform(data_frame(spark, rows, scratch / "rows.csv"))
    if "xgb_jvm" in name:
        # XGBoost4J 3.0 to 3.4 trains on a sparse vector's values, but misplaces them to predict.
        prepared = prepared.withColumn("features", array_to_vector(vector_to_array("features")))
    write_answers(fixture, last.transform(prepared))
    fixture.notes |= {"model_has_feature_names": True, "by_default": True}
    fixture.write_rows(rows)


def main() -> None:
    run = Run.from_arguments()
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "1"}
    settings["spark.driver.extraJavaOptions"] = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
    settings["spark.driver.extraClassPath"] = os.environ["BOOSTER_JARS"] + "/*"
    builder = SparkSession.builder.master("local[1]")
    for key, value in settings.items():
        builder = builder.config(key, value)
    with builder.getOrCreate() as spark:
        spark.sparkContext.setLogLevel("OFF")
        for recipe in _recipes(run):
            if run.wants(f"sparkml_{recipe[0]}"):
                with tempfile.TemporaryDirectory() as scratch:
                    _make(run, spark, recipe, Path(scratch))


if __name__ == "__main__":
    main()
