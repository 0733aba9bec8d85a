"""`spark_udf` in a default session, whose workers are other processes. It needs PySpark."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scoredata
from cases import Case

sql = pytest.importorskip("pyspark.sql")
functions = pytest.importorskip("pyspark.sql.functions")
MIXED = Case("h2o_gbm_bernoulli_mojo")


@pytest.fixture(scope="module")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Any]:
    builder = sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
    builder = builder.config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("tables")))
    session = builder.config("spark.driver.host", "127.0.0.1").getOrCreate()
    yield session
    session.stop()


def frame_of(spark: Any, case: Case) -> Any:
    rows = case.rows()
    return spark.createDataFrame(
        [tuple(row.values()) for row in rows.to_pylist()], rows.schema.names
    )


def scores(frame: Any, column: Any) -> list[Any]:
    return [row.score for row in frame.withColumn("score", column).collect()]


@pytest.mark.parametrize("name", [MIXED.name, "cat_combinations", "xgb_categories", "lgb_booleans"])
def test_a_struct_binds_by_name(spark: Any, name: str) -> None:
    case = Case(name)
    frame, score = frame_of(spark, case), scoredata.spark_udf(spark, case.load())
    frame = frame.select(functions.array(functions.lit(1)).alias("spare"), *frame.columns[::-1])
    found = scores(frame, score(functions.struct("*")))
    case.check(np.array(found), "score")
    assert found == case.load().predict(case.rows()).tolist()


def test_the_model_travels_and_columns_bind_by_position(spark: Any, tmp_path: Path) -> None:
    path = Path(shutil.copy(MIXED.path, tmp_path))
    score = scoredata.spark_udf(spark, path, unseen="missing")
    path.unlink()
    MIXED.check(np.array(scores(frame_of(spark, MIXED), score(*MIXED.load().features))), "score")


def test_a_list_whose_names_show_another_order_is_refused(spark: Any) -> None:
    frame, score = frame_of(spark, MIXED), scoredata.spark_udf(spark, MIXED.load())
    rest = ["plan", "spend", "store", "visits", "region"]
    aliased = (frame.age + 1).alias("visits")
    for first in ["VISITS", frame.visits, functions.col("t.visits"), aliased]:
        for function in [score, score.asNondeterministic()]:  # type: ignore[attr-defined]
            with pytest.raises(scoredata.Error, match='given as value 1.*bind="position"'):
                function(first, *rest)
    MIXED.check(np.array(scores(frame, score(frame.age + 0 * functions.lit(1), *rest))), "score")
    renamed = frame.toDF(*frame.columns[::-1])
    meant = scoredata.spark_udf(spark, MIXED.load(bind="position"))
    MIXED.check(np.array(scores(renamed, meant(*renamed.columns))), "score")


def test_a_registered_function_takes_a_list_by_position(spark: Any) -> None:
    frame_of(spark, MIXED).createOrReplaceTempView("customers")
    query = f"SELECT churn({', '.join(MIXED.load().features)}) FROM customers"
    spark.udf.register("churn", scoredata.spark_udf(spark, MIXED.load()))
    MIXED.check(np.array([row[0] for row in spark.sql(query).collect()]), "score")


def test_a_char_is_its_level_or_an_error(spark: Any) -> None:
    case = Case("h2o_gbm_stump_level_mojo")
    spark.sql("CREATE TABLE chars (plan CHAR(8)) USING parquet")
    spark.sql("INSERT INTO chars VALUES ('basic')")
    frame, row = spark.table("chars"), case.rows()["plan"].to_pylist().index("basic")
    expected = [case.table("expected.tsv")["score"][row].as_py()]
    assert scores(frame, scoredata.spark_udf(spark, case.path)("plan")) == expected
    lenient = scoredata.spark_udf(spark, case.load(unseen="missing"))
    with pytest.raises(Exception, match=re.escape("pass rtrim(column)")):
        scores(frame, lenient(functions.struct("*")))
    assert scores(frame, lenient(functions.rtrim("plan"))) == expected


def test_an_unseen_level_fails_or_gives_null(spark: Any) -> None:
    frame = frame_of(spark, MIXED).limit(1).withColumn("plan", functions.lit("gold"))
    frame.createOrReplaceTempView("customers")
    spark.udf.register("churn", scoredata.spark_udf(spark, MIXED.path, unseen="null"))
    assert spark.sql("SELECT churn(struct(*)) FROM customers").collect()[0][0] is None
    with pytest.raises(Exception, match="Error: feature 'plan' has the unseen level 'gold'"):
        scores(frame, scoredata.spark_udf(spark, MIXED.path)(functions.struct("*")))


def test_long_integers_beside_a_null_are_never_rounded(spark: Any) -> None:
    case, ids = Case("xgb_categories"), [2**53, 2**53 + 1]
    model = case.load(levels={"plan": [*ids, 0]})
    rows = {name: values * 3 for name, values in case.rows()[:1].to_pydict().items()}
    rows["plan"] = [*ids, None]
    expected = model.predict(rows).tolist()
    assert expected[0] != expected[1]
    frame = spark.createDataFrame(list(zip(*rows.values())), list(rows))
    column = scoredata.spark_udf(spark, model)(functions.struct("*"))
    if hasattr(functions, "arrow_udf"):
        assert scores(frame, column) == expected
    else:
        with pytest.raises(Exception, match=re.escape("numbers past 2^53")):
            scores(frame, column)


def test_a_timestamp_is_the_sessions_clock_reading(spark: Any) -> None:
    case, readings = Case("xgb_categories"), ["2024-03-01 09:00:00", "2024-03-01 00:00:00"]
    model = case.load(levels={"plan": [*readings, "pro"]})
    local, utc = (
        model.predict(case.rows().to_pandas().assign(plan=it)).tolist() for it in readings
    )
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    frame = frame_of(spark, case).withColumn("plan", functions.lit(readings[0]).cast("timestamp"))
    assert scores(frame, scoredata.spark_udf(spark, model)(functions.struct("*"))) == local != utc


def test_the_driver_refuses_what_no_row_is_needed_for(spark: Any) -> None:
    with pytest.raises(scoredata.Error, match="3 outputs"):
        scoredata.spark_udf(spark, Case("xgb_targets").path)
    with pytest.raises(TypeError, match="give them to load"):
        scoredata.spark_udf(spark, MIXED.load(), unseen="null")


def test_stored_quantiles_show_that_text_spells_a_float(spark: Any, tmp_path: Path) -> None:
    ml = pytest.importorskip("pyspark.ml")
    rates = [(at % 19 / 10, float(at % 19)) for at in range(200)]
    frame = spark.createDataFrame(rates, "rate float, label double")
    stages = [
        ml.feature.QuantileDiscretizer(numBuckets=8, inputCol="rate", outputCol="bin"),
        ml.feature.VectorAssembler(inputCols=["bin"], outputCol="features"),
        ml.regression.LinearRegression(),
    ]
    model = ml.Pipeline(stages=stages).fit(frame)
    model.save(str(tmp_path / "model"))
    found = scoredata.load(tmp_path / "model").predict({"rate": [str(it) for it, _ in rates]})
    np.testing.assert_allclose(found, [row.prediction for row in model.transform(frame).collect()])
