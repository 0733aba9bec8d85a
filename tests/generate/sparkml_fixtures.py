"""Spark ML fixtures: saved pipelines, with the answers of their own `transform`."""

import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyspark
from fixture import Fixture, Run
from pyspark.ml import Pipeline, classification, evaluation, feature, regression, tuning
from pyspark.ml.linalg import Vectors
from pyspark.sql import SparkSession
from sample import LEVELS, NUMERIC, scoring_rows

MAJOR, MINOR = (int(part) for part in pyspark.__version__.split(".")[:2])
PREFIX = {2: "sparkml2_", 3: "sparkml_"}.get(MAJOR, f"sparkml{MAJOR}{MINOR or ''}_")
NAMED = ["plan", "city"]
FILLED = [f"{name}_filled" for name in NUMERIC]
GRADES = {0: "low", 1: "mid", 2: "high"}


@dataclass(frozen=True)
class Recipe:
    """A pipeline. Spark raises on NULL and on unseen levels unless its stages say otherwise."""

    features: list[str]
    stages: list[Any]
    takes_all: bool = False
    refusal: str = ""
    alone: bool = False
    """Whether to save the last stage alone, which reads a vector."""
    edges: Sequence[dict[str, Any]] = ()
    """Edits of ordinary rows, on which Spark may raise. `np.nan` is NULL, and `"NaN"` is NaN."""


def _assembler(columns: Sequence[str], output: str = "features", **more: Any) -> Any:
    return feature.VectorAssembler(inputCols=list(columns), outputCol=output, **more)


def _indexer(column: str, invalid: str = "error") -> Any:
    return feature.StringIndexer(inputCol=column, outputCol=f"{column}_i", handleInvalid=invalid)


def _one_hot(columns: Sequence[str], **more: Any) -> Any:
    kind = feature.OneHotEncoderEstimator if MAJOR == 2 else feature.OneHotEncoder
    inputs, outputs = ([f"{name}_{end}" for name in columns] for end in ("i", "hot"))
    return kind(inputCols=inputs, outputCols=outputs, **more)


def _scaled(scaler: Any, model: Any, **more: Any) -> Recipe:
    scaling = scaler(inputCol="raw", outputCol="features", **more)
    return Recipe(NUMERIC, [_assembler(NUMERIC, "raw"), scaling, model])


def _recipes(run: Run) -> Iterator[tuple[str, Recipe]]:
    """Those that every release makes."""
    grown = {"maxDepth": run.depth + 1, "seed": run.seed}
    imputer = feature.Imputer(inputCols=NUMERIC, outputCols=FILLED)
    keeping = [imputer, *(_indexer(name, "keep") for name in NAMED)]
    boosted = classification.GBTClassifier(labelCol="binary", maxIter=run.rounds, **grown)
    joined = _assembler([*FILLED, "plan_hot", "city_hot"])
    stages = [*keeping, _one_hot(NAMED), joined, boosted]
    yield "gbt_one_hot", Recipe(NUMERIC + NAMED, stages, takes_all=True)

    forest = classification.RandomForestClassifier(labelCol="word_i", numTrees=run.rounds, **grown)
    by_count = [GRADES[grade] for grade in run.data.dropna().grade.value_counts().index]
    naming = feature.IndexToString(inputCol="prediction", outputCol="named", labels=by_count)
    joined = _assembler([*NUMERIC, "city_i", "shop_i"])
    indexers = [_indexer("word"), _indexer("city", "skip"), _indexer("shop")]
    stages = [*indexers, joined, forest.setMaxBins(64), naming]
    yield "forest_labels", Recipe([*NUMERIC, "city", "shop"], stages)

    logistic = classification.LogisticRegression(labelCol="binary", maxIter=5, threshold=0.3)
    yield "logistic_scaled", _scaled(feature.MinMaxScaler, logistic, min=-1.0, max=2.0)


def _old_recipes() -> Iterator[tuple[str, Recipe]]:
    """Before Spark 3 an encoder could be a transformer, which stores no size."""
    encoder = feature.OneHotEncoder(inputCol="plan_i", outputCol="plan_hot")
    scaler = feature.MaxAbsScaler(inputCol="raw", outputCol="features")
    linear = regression.LinearRegression(labelCol="real", maxIter=5)
    stages = [_indexer("plan"), encoder, _assembler([*NUMERIC, "plan_hot"], "raw"), scaler, linear]
    yield "plain_encoder", Recipe([*NUMERIC, "plan"], stages)


def _tree_recipes(run: Run) -> Iterator[tuple[str, Recipe]]:
    grown = {"maxDepth": run.depth + 1, "seed": run.seed}
    tree = regression.DecisionTreeRegressor(labelCol="real", **grown)
    yield "tree_alone", Recipe(NUMERIC, [_assembler(NUMERIC), tree], alone=True)

    boosted = regression.GBTRegressor(labelCol="real", maxIter=run.rounds, **grown)
    edges = [[-np.inf, 30, 50, 65, np.inf], [-np.inf, -500, 0.5, 700, np.inf]]
    buckets = feature.Bucketizer(
        splitsArray=edges, inputCols=["age", "balance"], outputCols=["age_i", "balance_i"]
    )
    high = feature.Binarizer(threshold=0.5, inputCol="ratio", outputCol="high")
    joined = _assembler(["age_hot", "balance_i", "high", "income"])
    yield "buckets", Recipe(NUMERIC, [buckets, _one_hot(["age"]), high, joined, boosted])

    forest = regression.RandomForestRegressor(labelCol="real", numTrees=run.rounds, **grown)
    indexer = feature.VectorIndexer(maxCategories=40, inputCol="raw", outputCol="features")
    stages = [_assembler(["shop", "income", "ratio"], "raw"), indexer, forest.setMaxBins(64)]
    indexer.setHandleInvalid("keep")
    yield "vector_indexer", Recipe(["shop", "income", "ratio"], stages)

    voter = classification.DecisionTreeClassifier(labelCol="grade", **grown)
    voter.setThresholds([0.8, 0.05, 0.15])
    yield "thresholds", _scaled(feature.RobustScaler, voter, withCentering=True)


def _linear_recipes() -> Iterator[tuple[str, Recipe]]:
    classes = classification.LogisticRegression(labelCol="grade", maxIter=8, elasticNetParam=1.0)
    indexer = feature.StringIndexer(
        inputCols=NAMED, outputCols=["plan_i", "city_i"], handleInvalid="keep"
    )
    imputer = feature.Imputer(inputCols=NUMERIC, outputCols=FILLED, strategy="median")
    marked = feature.Imputer(inputCol="balance_filled", outputCol="nonzero", missingValue=0.0)
    joined = _assembler(["city_hot", "plan_hot", *FILLED, "nonzero"], "raw")
    scaler = feature.StandardScaler(inputCol="raw", outputCol="features", withMean=True)
    preparing = Pipeline(stages=[indexer, imputer, marked])
    encoder = _one_hot(NAMED, handleInvalid="keep", dropLast=False)
    stages = [preparing, encoder, joined, scaler, classes.setRegParam(0.05)]
    yield "multinomial_nested", Recipe(NUMERIC + NAMED, stages, takes_all=True)

    linear = regression.LinearRegression(labelCol="real")
    weights = Vectors.dense([1.0, 1e-3, 1e-2, 50.0])
    stages = [
        _assembler(NUMERIC, "raw"),
        feature.ElementwiseProduct(scalingVec=weights, inputCol="raw", outputCol="weighed"),
        feature.PCA(k=3, inputCol="weighed", outputCol="turned"),
        feature.VectorSlicer(indices=[2, 0], inputCol="turned", outputCol="sliced"),
        _assembler(["sliced", "ratio"], "more"),
        feature.VarianceThresholdSelector(
            featuresCol="more", outputCol="features", varianceThreshold=1.0
        ),
        linear,
    ]
    grid = tuning.ParamGridBuilder().addGrid(linear.regParam, [0.0, 5.0]).build()
    judge = evaluation.RegressionEvaluator(labelCol="real")
    search = tuning.CrossValidator(
        estimator=Pipeline(stages=stages), estimatorParamMaps=grid, evaluator=judge, numFolds=2
    )
    yield "cross_validated", Recipe(NUMERIC, [search], alone=True)

    counts = regression.GeneralizedLinearRegression(labelCol="positive", family="gamma", link="log")
    judge = evaluation.RegressionEvaluator(labelCol="positive")
    split = tuning.TrainValidationSplit(estimator=counts, estimatorParamMaps=[{}], evaluator=judge)
    yield "gamma_validated", _scaled(feature.MaxAbsScaler, split)

    formula = feature.RFormula(formula="real ~ plan + age + ratio + plan:ratio")
    yield "formula", Recipe(["plan", "age", "ratio"], [formula, regression.LinearRegression()])

    query = feature.SQLTransformer(statement="SELECT *, age * 2 AS twice FROM __THIS__")
    stages = [query, _assembler(["twice"]), regression.LinearRegression(labelCol="real")]
    yield "refuse_sql", Recipe(["age"], stages, refusal="SQLTransformer")


def _edges(columns: Sequence[str], *values: Any) -> list[dict[str, Any]]:
    return [{name: value} for name in columns for value in values]


def _bucketizer(column: str, edges: list[float], invalid: str) -> Any:
    names = {"inputCol": column, "outputCol": f"{column}_i"}
    return feature.Bucketizer(splits=edges, handleInvalid=invalid, **names)


def _edge_recipes(run: Run) -> Iterator[tuple[str, Recipe]]:
    """NULL, NaN and -0, which the stages tell apart."""
    linear = regression.LinearRegression(labelCol="real", regParam=0.01)
    stages = [
        _bucketizer("balance", [-np.inf, -500, 0, 700, np.inf], "keep"),
        _bucketizer("ratio", [0, 0.5, 1], "error"),
        feature.Imputer(inputCol="age", outputCol="age_filled", missingValue=30.0),
        _assembler(["balance_i", "ratio_i", "age_filled"]),
        linear,
    ]
    columns = ["balance", "ratio", "age"]
    edges = _edges(columns, np.nan, "NaN", -0.0, 1.0, 30.0)
    yield "edges_refused", Recipe(columns, stages, edges=edges)

    stages = [
        _bucketizer("age", [-np.inf, 30, 50, np.inf], "keep"),
        _one_hot(["age"], handleInvalid="keep", dropLast=False),
        _bucketizer("ratio", [0, 0.3, 0.6, 1], "error"),
        feature.Imputer(inputCol="income", outputCol="income_filled", missingValue=0.0),
        _assembler(["balance"], "alone", handleInvalid="keep"),
        feature.Binarizer(threshold=-300.0, inputCol="alone", outputCol="solvent"),
        _assembler(["age_hot", "ratio_i", "income_filled", "solvent"], handleInvalid="keep"),
        regression.GBTRegressor(labelCol="real", maxIter=run.rounds, maxDepth=5, seed=run.seed),
    ]
    yield "edges_kept", Recipe(NUMERIC, stages, edges=_edges(NUMERIC, np.nan, "NaN", 0.0) * 3)

    columns = ["step", "tenth", "word", "age", "income"]
    marks = {"inputCols": ["age", "income"], "outputCols": ["old", "rich"]}
    stages = [
        *(_indexer(name, "keep") for name in columns[:3]),
        feature.Binarizer(threshold=50.0, **marks),
        _assembler(["step", "step_i", "tenth", "tenth_i", "word_i", "old", "rich"]),
        linear,
    ]
    edges = _edges(["step"], -0.0, 0.0, 9.0) + _edges(["word"], np.nan, "nan")
    yield "edges_indexed", Recipe(columns, stages, edges=edges + _edges(["age"], np.nan, "NaN"))

    lasso = regression.LinearRegression(labelCol="real", regParam=1.0, elasticNetParam=1.0)
    lasso.setSolver("l-bfgs")  # The other solver stores its zeros.
    stages = [_assembler(["share", *NUMERIC], handleInvalid="keep"), lasso]
    yield "edges_sparse", Recipe(["share", *NUMERIC], stages, edges=_edges(NUMERIC, np.nan))

    stages = [
        _bucketizer("age", [-np.inf, 30, 50, np.inf], "keep"),
        _assembler(["binary", "ratio"], "raw"),
        feature.VectorIndexer(maxCategories=2, inputCol="raw", outputCol="indexed"),
        feature.Interaction(inputCols=["age_i", "indexed"], outputCol="features"),
        linear,
    ]
    edges = _edges(["age"], "NaN", np.nan)
    yield "edges_interacting", Recipe(["age", "binary", "ratio"], stages, edges=edges)


def data_frame(spark: SparkSession, table: pd.DataFrame, path: Path) -> Any:
    """Going through a file needs no Python worker. Levels are text or integers, the rest doubles."""
    kinds = dict.fromkeys([*LEVELS, "word"], "STRING") | {"shop": "INT", "tenth": "FLOAT"}
    table.to_csv(path, index=False, header=False)
    schema = ", ".join(f"{name} {kinds.get(name, 'DOUBLE')}" for name in table.columns)
    return spark.read.csv(str(path), schema=schema)


def _pack(folder: Path, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("part-*")):
            entry = zipfile.ZipInfo(file.relative_to(folder).as_posix())
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)


def _edge_rows(
    run: Run, recipe: Recipe, scores: Callable[[pd.DataFrame], Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that Spark scores, and those on which it raises."""

    def raises(row: dict[str, Any]) -> bool:
        try:
            scores(pd.DataFrame([row], dtype=object)).collect()
        except Exception:  # noqa: BLE001  # each release has classes of its own
            return True
        return False

    pool = _columns(run).dropna()[recipe.features].to_dict("records")
    rows = [row | edit for row, edit in zip(pool, [{}] * 8 + list(recipe.edges), strict=False)]
    fails = np.array([at >= 8 and raises(row) for at, row in enumerate(rows)])
    table = pd.DataFrame(rows, dtype=object)
    return table[~fails], table[fails]


def _columns(run: Run) -> pd.DataFrame:
    """`step` holds both zeros, and `tenth` the values of a FLOAT."""
    data = run.data.drop(columns=["place", "path"])
    tenth = data.ratio.round(1).astype(np.float32).astype(float)
    return data.assign(word=data.grade.map(GRADES), step=(data.balance / 900).round(), tenth=tenth)


def _rows(run: Run, recipe: Recipe, last: Any) -> pd.DataFrame:
    found = re.findall(r"feature (\d+) <= (\S+)\)", getattr(last, "toDebugString", ""))
    splits = [(NUMERIC[int(at)], float(value)) for at, value in found] if recipe.alone else []
    rows = scoring_rows(run.data, recipe.features, splits, [30.0, 0.5], run.scale)
    rows = pd.concat([rows, run.data[recipe.features].dropna().tail(15)], ignore_index=True)
    if recipe.takes_all:
        return rows
    if any(isinstance(stage, feature.VectorIndexer) for stage in recipe.stages):
        return rows.dropna()
    return rows.dropna()[lambda it: ~it.isin(["elsewhere", 9999]).any(axis=1)]


def write_answers(fixture: Fixture, scored: Any) -> None:
    answers = scored.collect()
    predictions = np.array([answer.prediction for answer in answers])
    if "probability" not in scored.columns:
        fixture.write_expected(predictions)
        return
    output = np.array([answer.probability.toArray() for answer in answers])
    fixture.task = "binary" if output.shape[1] == 2 else "multiclass"
    if "named" in scored.columns:
        names = {int(answer.prediction): answer.named for answer in answers}
        fixture.labels = [names[index] for index in range(output.shape[1])]
    fixture.write_expected(output, predictions.astype(int))


def _make(run: Run, spark: SparkSession, name: str, recipe: Recipe, scratch: Path) -> None:
    data = _columns(run)
    if recipe.edges:
        data["word"] = data.word.replace("mid", "nan")
    training = data_frame(
        spark, data if recipe.takes_all else data.dropna(), scratch / "training.csv"
    )
    model = Pipeline(stages=recipe.stages).fit(training)
    last = model.stages[-1]
    (last if recipe.alone else model).save(str(scratch / "saved"))
    path = run.model_path(name, "zip")
    _pack(scratch / "saved", path)
    fixture = Fixture(path, "pyspark", pyspark.__version__, "sparkml", "regression")
    if recipe.refusal:
        fixture.write_refusal(recipe.refusal)
        return

    def scores(rows: pd.DataFrame) -> Any:
        return model.transform(data_frame(spark, rows, scratch / "rows.csv"))

    if recipe.edges:
        rows, failing = _edge_rows(run, recipe, scores)
        if len(failing):
            fixture.write_table("failing.tsv", recipe.features, failing.to_numpy())
    else:
        rows = _rows(run, recipe, last)
    scored = scores(rows)
    assert scored.count() == len(rows), f"{name} dropped rows"
    write_answers(fixture, scored)
    has_names = not (recipe.alone and len(recipe.stages) > 1)
    fixture.notes |= {"model_has_feature_names": has_names, "by_default": True}
    unnamed = [f"f{index}" for index in range(len(recipe.features))]
    fixture.write_rows(rows if has_names else rows.set_axis(unnamed, axis=1))


def main() -> None:
    run = Run.from_arguments()
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "1"}
    settings["spark.driver.extraJavaOptions"] = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
    builder = SparkSession.builder.master("local[1]")
    for key, value in settings.items():
        builder = builder.config(key, value)
    with builder.getOrCreate() as spark:
        spark.sparkContext.setLogLevel("OFF")
        recipes = [*_recipes(run)]
        recipes += [*_old_recipes()] if MAJOR == 2 else []
        if MAJOR > 2:
            # A run into another folder is a wider check, for which later releases make everything.
            makes_all = MAJOR == 3 or run.out.name != "fixtures"
            others = [*_tree_recipes(run), *_linear_recipes(), *_edge_recipes(run)]
            recipes += [it for it in others if makes_all or (MINOR and it[0] == "edges_indexed")]
        for name, recipe in recipes:
            if run.wants(PREFIX + name):
                with tempfile.TemporaryDirectory() as scratch:
                    _make(run, spark, PREFIX + name, recipe, Path(scratch))


if __name__ == "__main__":
    main()
