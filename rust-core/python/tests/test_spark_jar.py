"""The JAR from PySpark, classic and through Spark Connect. It needs PySpark and `mvn package`."""

import shutil
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from cases import ROOT, Case

pyspark = pytest.importorskip("pyspark")
sql = pytest.importorskip("pyspark.sql")
JAR = ROOT / "java-udf/target/scoredata.jar"
REGISTER = "CREATE TEMPORARY FUNCTION scoredata AS 'scoredata.hive.ScoreDataUDF'"
HAS_CONNECT = int(pyspark.__version__.split(".")[0]) >= 4
NUMERIC = Case("xgb_squarederror")

pytestmark = pytest.mark.skipif(not JAR.exists(), reason="the JAR is not built")


@pytest.fixture(scope="module")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Any]:
    folder = tmp_path_factory.mktemp("spark")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "spark.master": "local[1]",
        "spark.ui.enabled": False,
        "spark.driver.host": "127.0.0.1",
        "spark.sql.warehouse.dir": str(folder),
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:jar;create=true",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin" if HAS_CONNECT else "",
        # As the Connect server sets it when it runs alone.
        "spark.sql.artifact.isolation.enabled": True,
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    session = sql.SparkSession.builder.config(map=settings).enableHiveSupport().getOrCreate()
    session.conf.set("spark.sql.pyspark.jvmStacktrace.enabled", True)
    # Another test may have started the JVM, so `spark.jars` would come too late.
    session.sql(f"ADD JAR {JAR}")
    session.sql(REGISTER)
    yield session
    session.stop()


def check(session: Any, case: Case, model: str) -> None:
    frame = session.createDataFrame(case.rows().to_pandas())
    rows = frame.selectExpr(f"scoredata('{model}', struct(*))").collect()
    case.check(np.array([row[0] for row in rows]), "score")


def test_the_applications_file_is_found(spark: Any) -> None:
    spark.sparkContext.addFile(str(NUMERIC.path))
    check(spark, NUMERIC, NUMERIC.path.name)


def test_a_query_with_parameters_is_checked(spark: Any, tmp_path: Path) -> None:
    spark.sql(f"ADD FILE {shutil.copy(NUMERIC.path, tmp_path / 'named.json')}")
    spark.createDataFrame(NUMERIC.rows().to_pandas()).createOrReplaceTempView("rows")
    query = "SELECT :note, scoredata(:model, {}, balance, ratio) FROM rows"
    values = {"note": "longer than its marker", "model": "named.json"}
    rows = spark.sql(query.format("age, income"), values).collect()
    NUMERIC.check(np.array([row[1] for row in rows]), "score")
    with pytest.raises(Exception, match="'income' is given as value 1"):
        spark.sql(query.format("income, age"), values)


def test_the_assemblers_sparse_rows_hold_zeros(spark: Any, tmp_path: Path) -> None:
    xgboost = pytest.importorskip("xgboost")
    feature = pytest.importorskip("pyspark.ml.feature")
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 8)) * (random.random((300, 8)) < 0.4)
    trainer = xgboost.XGBRegressor(n_estimators=10).fit(rows, rows.sum(axis=1))
    trainer.save_model(tmp_path / "dense.json")
    spark.sparkContext.addFile(str(tmp_path / "dense.json"))
    frame = spark.createDataFrame(rows.tolist())
    vectors = feature.VectorAssembler(inputCols=frame.columns, outputCol="v").transform(frame)
    found = vectors.selectExpr("v", "scoredata('dense.json', v)").collect()
    assert {type(row[0]).__name__ for row in found} == {"DenseVector", "SparseVector"}
    np.testing.assert_allclose([row[1] for row in found], trainer.predict(rows), 1e-5, 1e-5)


def test_a_refusal_can_be_read_as_the_troubleshooting_page_says(spark: Any) -> None:
    with pytest.raises(Exception, match="is neither an added file"):
        spark.sql("SELECT scoredata('absent.json', 1)")


@pytest.mark.skipif(not HAS_CONNECT, reason="only PySpark 4 brings the server")
def test_each_connect_client_scores_with_its_own_file(spark: Any, tmp_path: Path) -> None:
    pytest.importorskip("grpc")
    connect = pytest.importorskip("pyspark.sql.connect.session")
    address = f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}"
    clients = []
    for case in [NUMERIC, Case("xgb_poisson")]:
        client, folder = connect.SparkSession(address), tmp_path / case.name
        folder.mkdir()
        client.addArtifact(str(shutil.copy(case.path, folder / "sent.json")), file=True)
        client.sql(f"ADD FILE {shutil.copy(case.path, folder / 'added.json')}")
        client.addArtifact(str(JAR))
        client.sql(REGISTER)
        clients.append((client, case))
    for client, case in clients:
        check(client, case, "sent.json")
        check(client, case, "added.json")
        with pytest.raises(Exception, match="is neither an added file"):
            client.sql("SELECT scoredata('absent.json', 1)").collect()
    for client, _ in clients:
        client.stop()
