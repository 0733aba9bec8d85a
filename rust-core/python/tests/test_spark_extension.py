"""The examples of the README and of docs/spark.md. They need PySpark and `mvn package`.

An extension must be there when the JVM starts, so each test runs a program of its own.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scoredata
from cases import ROOT, Case
from pyarrow import parquet

JAR = ROOT / "java-udf/target/scoredata.jar"
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:```text\n(.*?)```)?", re.DOTALL)
PIPELINE = Case("sk110_churn")


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """A working folder with the JAR and the demo's files."""
    pytest.importorskip("pyspark")
    if not JAR.exists():
        pytest.skip("the JAR is not built")
    demo = ROOT / "hive-scripts/demo"
    for file in [JAR, demo / "wage.zip", demo / "adult_data_set/adult.csv.gz"]:
        shutil.copy(file, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "spark-defaults.conf").write_text(
        "spark.ui.enabled false\nspark.driver.host 127.0.0.1\nspark.sql.shuffle.partitions 2\n"
        f"spark.connect.grpc.binding.address 127.0.0.1\nspark.connect.grpc.binding.port {port}\n"
    )
    return tmp_path


def output(program: str, folder: Path) -> str:
    settings = {"SPARK_CONF_DIR": str(folder), "SPARK_LOCAL_IP": "127.0.0.1"}
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=folder,
        env=os.environ | settings | {"PYSPARK_PYTHON": sys.executable},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return re.sub(r"^(only showing top.*?rows?)?\n?", "", done.stdout, flags=re.MULTILINE)


def sections() -> dict[str, list[tuple[str, str]]]:
    """The examples under each heading, with what they print."""
    parts = (ROOT / "docs/spark.md").read_text().split("\n## ")
    return {part.split("\n")[0]: EXAMPLE.findall(part) for part in parts}


def check(examples: list[tuple[str, str]], folder: Path, before: str = "") -> None:
    program, shown = ("".join(part) for part in zip(*examples))
    assert shown and output(before + program, folder) == shown


def test_the_readme_scores_a_pipeline_in_three_lines(folder: Path) -> None:
    (start, add, query) = EXAMPLE.findall((ROOT / "README.md").read_text())[0][0].splitlines()
    shutil.copy(PIPELINE.path, folder / "churn.pkl")
    rows = PIPELINE.rows()
    parquet.write_table(rows.append_column("id", [range(len(rows))]), folder / "customers")
    table = "spark.read.parquet('customers').createOrReplaceTempView('customers')"
    printed = f"print(*[row[1] for row in {query.removesuffix('.show()')}.collect()])"
    program = ["from pyspark.sql import SparkSession", start, add, table, printed]
    PIPELINE.check(np.array(output("\n".join(program), folder).split(), float), "score")


def test_the_page_prints_what_it_shows(folder: Path) -> None:
    apart = ("Spark Connect", "The Hive functions")
    check([it for name, all_ in sections().items() if name not in apart for it in all_], folder)


def test_so_do_its_hive_functions(folder: Path) -> None:
    check(sections()["The Hive functions"], folder)


def test_so_does_a_client_of_spark_connect(folder: Path) -> None:
    pytest.importorskip("grpc")
    pytest.importorskip("pyspark", minversion="4")
    port = (folder / "spark-defaults.conf").read_text().split()[-1]
    server = (
        "import scoredata\nfrom pyspark.sql import SparkSession\n"
        "server = SparkSession.builder.config(map=scoredata.spark_config('scoredata.jar') | {"
        "'spark.plugins': 'org.apache.spark.sql.connect.SparkConnectPlugin',"
        "'spark.sql.artifact.isolation.enabled': True}).getOrCreate()\n"
        # This process has a classic session now, so the client is made by its own class.
        "import os\nos.environ['SPARK_CONNECT_MODE_ENABLED'] = '1'\n"
        "from pyspark.sql.connect.session import SparkSession\n"
    )
    examples = [
        (code.replace("server:15002", f"127.0.0.1:{port}"), shown)
        for code, shown in sections()["Spark Connect"]
    ]
    other = (
        f"other = SparkSession('sc://127.0.0.1:{port}')\n"
        "try:\n    other.sql(\"SELECT scoredata_info('wage.zip')\").collect()\n"
        "except Exception as refusal:\n    print(type(refusal).__name__, str(refusal)[:51])\n"
        # A client that is still open when Python exits waits for gRPC for ever.
        "other.stop()\nspark.stop()\n"
    )
    refusal = "AnalysisException scoredata_info: 'wage.zip' is neither an added file\n"
    check([*examples, (other, refusal)], folder, server)


def test_a_package_without_the_jar_says_so() -> None:
    with pytest.raises(scoredata.Error, match=r"give the path of scoredata\.jar"):
        scoredata.spark_config()
