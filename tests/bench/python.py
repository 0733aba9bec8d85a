"""Times the Python package: `predict` beside XGBoost's and oneDAL's, and whole PySpark jobs."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import builds
import numpy as np
import onedal_peer
import page
import pandas as pd
import workloads
from case import FLOAT32, REORDERED_FLOAT32, Case
from record import hardware
from tables import FEATURES, NULL
from timing import Array, best_pass, clocked, largest_difference
from workloads import WORKLOADS
from xgboost import XGBRegressor

WORKLOAD = WORKLOADS["xgb_300x6"]
DEEP = WORKLOADS["xgb_500x10"]
DISTINCT_ROWS = 100_000
JOB_ROWS = 2_000_000
ROUNDS = 3


def trainer(case: Case) -> XGBRegressor:
    """The workload's estimator, on one thread."""
    estimator = XGBRegressor(n_jobs=1)
    estimator.load_model(case.model)
    return estimator


def check(scores: Array, expected: Array, scorer: str, within: float = FLOAT32) -> None:
    """End the run unless every row has XGBoost's score."""
    if len(scores) != len(expected) or not largest_difference(scores, expected) <= within:
        raise SystemExit(f"the scores of {scorer} are not XGBoost's")


def frames(case: Case, frame: pd.DataFrame) -> str:
    """One call on all rows, on one core, from the user's container to a NumPy array."""
    import scoredata

    matrix, lines = np.ascontiguousarray(frame, dtype=np.float32), []
    for own in (case, replace(case, workload=DEEP)):
        calls = [
            trainer(own).predict,
            onedal_peer.predictor(own),
            scoredata.load(own.model).predict,
        ]
        for name, rows in [("DataFrame", frame), ("Matrix of float32", matrix)]:
            (xgboost, expected), (onedal, converted), (ours, scores) = (
                best_pass(clocked(lambda count, it=it, rows=rows: it(rows[:count])), len(rows), 1)
                for it in calls
            )
            for found, within in [(scores, FLOAT32), (converted, REORDERED_FLOAT32)]:
                check(found[: len(expected)], expected[: len(found)], "a `predict`", within)
            peers = [f"{page.figure(ns)} (**{ns / ours:.1f}x**)" for ns in (xgboost, onedal)]
            lines.append([f"`{own.workload.name}`", name, page.figure(ours), *peers])
    return page.table(["Workload", "Rows", "`predict`, ns", "XGBoost, ns", "oneDAL, ns"], lines)


def scorers(spark: Any, case: Case, jar: Path) -> dict[str, Any]:
    """Each way to a column of scores, the peer first."""
    import scoredata
    from pyspark.sql import functions

    shared = spark.sparkContext.broadcast(trainer(case))

    @functions.pandas_udf("double")
    def with_trainer(batches: Iterator[pd.DataFrame]) -> Iterator[pd.Series]:
        return (pd.Series(shared.value.predict(batch)) for batch in batches)

    spark.sql(f"ADD JAR '{jar}'")
    spark.sparkContext.addFile(str(case.model))
    spark.sql("CREATE TEMPORARY FUNCTION scoredata AS 'scoredata.hive.ScoreDataUDF'")
    row = functions.struct(*FEATURES)
    return {
        "A pandas UDF with XGBoost inside": with_trainer(row),
        "`spark_udf`": scoredata.spark_udf(spark, case.model)(row),
        "The JAR": functions.call_function("scoredata", functions.lit(case.model.name), row),
    }


def jobs(case: Case, frame: pd.DataFrame, count: int, jar: Path) -> str:
    """Read Parquet, score, and write each row's key and score, on all cores. Wall time counts."""
    from pyspark.sql import SparkSession

    cores, keys = len(os.sched_getaffinity(0)), np.arange(count)
    (source := case.scratch / "flights").mkdir()
    for number, part in enumerate(np.array_split(keys, cores)):
        rows = frame.iloc[part % len(frame)].assign(key=part)
        rows.to_parquet(source / f"{number}.parquet", index=False)
    expected, scored = trainer(case).predict(frame)[keys % len(frame)], case.scratch / "scored"

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    builder = SparkSession.builder.master(f"local[{cores}]").config("spark.ui.enabled", False)
    builder = builder.config("spark.ui.showConsoleProgress", False)
    with chdir(case.scratch), builder.enableHiveSupport().getOrCreate() as spark:
        columns, best = scorers(spark, case, jar), {}
        # The first round also warms the JVM and starts the workers.
        for name, column in [*columns.items()] * ROUNDS:
            start = time.perf_counter()
            results = spark.read.parquet(str(source)).select("key", column.alias("score"))
            results.write.mode("overwrite").parquet(str(scored))
            best[name] = min(time.perf_counter() - start, best.get(name, np.inf))
            check(pd.read_parquet(scored).sort_values("key")["score"].to_numpy(), expected, name)
        title = f"{count:,} rows, Spark {spark.version}, {cores} cores"
    peer = next(iter(best.values()))
    lines = [[name, page.figure(it), f"**{peer / it:.1f}x**"] for name, it in best.items()]
    return page.table([title, "Seconds", "Ratio"], lines)


def main() -> None:
    """Run the chosen parts, and print their tables."""
    parser = argparse.ArgumentParser("tests/bench/run python", description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, default=builds.ROOT / "target/bench/workloads", help="for models")
    add(
        "--part",
        nargs="*",
        choices=["frames", "pyspark"],
        default=["frames", "pyspark"],
        help="default: both; with none, it only builds",
    )
    add("--rows", type=int, default=JOB_ROWS, help="rows of a job (%(default)s)")
    add("--package", type=Path, help="a folder that holds the package, in place of a build")
    add("--jar", type=Path, help="the JAR, in place of a build")
    add("--publish", action="store_true", help="write into docs/benchmarks.md")
    arguments = parser.parse_args()
    jar = (arguments.jar or builds.product_jar()).resolve()
    sys.path.insert(0, package := str((arguments.package or builds.python_package()).resolve()))
    os.environ["PYTHONPATH"] = package
    workloads.build(folder := arguments.folder.resolve(), [WORKLOAD, DEEP])
    with tempfile.TemporaryDirectory() as scratch:
        case = Case(WORKLOAD, folder, Path(scratch), min(DISTINCT_ROWS, arguments.rows))
        frame = pd.read_csv(case.rows_file, sep="\t", na_values=[NULL])
        for part in arguments.part:
            table = (
                frames(case, frame) if part == "frames" else jobs(case, frame, arguments.rows, jar)
            )
            print(table)
            if arguments.publish:
                page.publish(part, f"{table}\n`tests/bench/run python`, on {hardware()}.")


if __name__ == "__main__":
    main()
